"""Confining a worker, and all that it starts, with Linux's Landlock.

The *worker* is the process that runs a student's code. Once confined, it can write only in its own
folder, can read only that, Python and the libraries, and can open no TCP connection.
"""

import functools
import os
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from lecture08.files.catalogue import PACKAGE

# Landlock has had versions since Linux 5.13. It can refuse connections from this one, Linux 6.7's.
FIRST_WITH_TCP = 4
SHARED_LIBRARIES = "/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache"
# Libraries look at these when they load. They describe the computer, and nobody's files.
ABOUT_THE_SYSTEM = (
    *("/proc/self", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat"),
    *("/sys/devices/system", "/sys/fs/cgroup", "/dev/urandom"),
    *("/etc/localtime", "/usr/share/zoneinfo", "/etc/mime.types"),
)


class Allowed(NamedTuple):
    """The files and folders that a confined worker may use, with all links followed."""

    to_read: list[Path]
    to_write: list[Path]


@functools.cache
def landlock_version() -> int:
    """Which Landlock this system has, or 0 if it has none."""
    try:
        import py_landlock  # It is installed only on Linux.
    except ImportError:
        return 0
    try:
        return py_landlock.get_abi_version()
    except (py_landlock.LandlockError, OSError):
        return 0


def python_and_its_libraries() -> list[Path]:
    """Python's own files, the folders that hold installed packages, and this package.

    The rest of sys.path is left out. It may have a clone, whose tests hold the model answers.
    """
    paths = [Path(sys.executable), Path(sysconfig.get_path("stdlib")), PACKAGE]
    for prefix in (sys.prefix, sys.base_prefix):
        paths += [Path(prefix, name) for name in ("lib", "lib64", "pyvenv.cfg")]
    paths += [Path(folder) for folder in sys.path if any(Path(folder).glob("*.dist-info"))]
    library_path = os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
    paths += [Path(folder) for folder in library_path if os.path.isabs(folder)]
    return paths


def existing(paths: Iterable[str | Path]) -> list[Path]:
    return [Path(path).resolve() for path in paths if os.path.exists(path)]


def confine(own_folder: Path) -> Allowed:
    """Confine this process for good. Call it before any thread starts, as that would stay free."""
    from py_landlock import AccessFs, Landlock

    to_write = existing([own_folder, os.devnull])
    to_read = existing([*python_and_its_libraries(), *SHARED_LIBRARIES, *ABOUT_THE_SYSTEM])
    reading = AccessFs.READ_FILE | AccessFs.READ_DIR | AccessFs.EXECUTE
    writing = ~(AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK | AccessFs.IOCTL_DEV)  # all but devices
    on_a_file = AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE | AccessFs.EXECUTE

    rules = Landlock(strict=False)  # An older Linux then enforces as much as it can.
    for paths, access in ((to_read, reading), (to_write, writing)):
        for path in paths:
            rules.add_path_rule(path, access=access if path.is_dir() else access & on_a_file)
    rules.apply()
    return Allowed(to_read=to_read + to_write, to_write=to_write)
