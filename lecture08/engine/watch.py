"""Watching a trial of edited code, to see whether its result depends on its cache key alone.

Nothing is proved beforehand. The trial runs, and its result may be cached, or come from a helper
process, only if it opened no file and left every value that it can reach as it found it.
"""

import os
import random
import sys
import tokenize
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from lecture08.engine import loaded

import numpy as np

# On Linux, libraries read these folders to learn about the machine.
SYSTEM_FOLDERS = ("/proc/", "/sys/", "/dev/")

# For each trial that is being watched now, the names of what it has used besides its own code.
dependency_lists: list[list[str]] = []


def note_dependency(name: str) -> None:
    """Note that the running trial has used something that is not in its cache key."""
    for dependencies in dependency_lists:
        dependencies.append(name)


def note_opened_file(event: str, arguments: tuple[Any, ...]) -> None:
    """An audit hook that notes the files which a trial opens through Python or NumPy."""
    if not dependency_lists or event != "open":
        return
    path_or_descriptor = arguments[0]
    if isinstance(path_or_descriptor, int):  # The file is already open.
        return
    file = os.fsdecode(path_or_descriptor)
    if file.startswith(SYSTEM_FOLDERS) or not loaded.is_local(os.path.abspath(file)):
        return
    for frame, _ in traceback.walk_stack(sys._getframe(1)):
        opened_by = frame.f_code.co_filename
        # Python reads source files to quote a line in a warning, and a library that is being
        # imported may read anything.
        if "<frozen importlib" in opened_by or opened_by == tokenize.__file__:
            return
        if loaded.is_local(opened_by):
            break
    note_dependency(file)


@cache
def install_audit_hook() -> None:
    """Install the hook on the first call only, since Python cannot remove one."""
    sys.addaudithook(note_opened_file)


@contextmanager
def opened_files() -> Iterator[list[str]]:
    """Yields a list, which names the user's files that are opened in the `with` block."""
    install_audit_hook()
    dependencies: list[str] = []
    dependency_lists.append(dependencies)
    try:
        yield dependencies
    finally:
        dependency_lists.pop()


@contextmanager
def watching(code: object) -> Iterator[list[str]]:
    """Watch the trial in the `with` block. `code` holds the edited module and function, if any.

    Yields a list. After the block, it names whatever else the trial depended on.

    A trial may set a global variable in one of the user's modules. That is undone afterwards, so
    that the next trial does not inherit it.
    """
    if not code:
        yield []
        return
    description = loaded.Description()
    digest_before = description.digest_or_none(code)
    globals_before = [(module, dict(vars(module))) for module in description.modules.values()]
    try:
        with opened_files() as dependencies:
            yield dependencies
    finally:
        for module, values in globals_before:
            vars(module).update(values)
    if loaded.Description().digest_or_none(code) != digest_before:
        dependencies.append("a variable that a trial changes")


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed Python's and NumPy's global generators for a `with` block, and restore them after."""
    python_state = random.getstate()
    numpy_state = np.random.get_state()
    random.seed(seed)
    np.random.seed(seed)
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)
