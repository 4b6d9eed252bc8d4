"""Times what a lecturer waits for after a tweak: whole commands, each against a baseline."""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.workloads import JOBS, timed
from lecture08.files import catalogue
from lecture08.record import record_of
from lecture08.script import Script

CLASSIFIERS, MLP = "classifiers.py", catalogue.script("05").name
LAST_LAYER = "nn.Linear(width, 1),"
Edit = tuple[str, str, str]  # a file, some text in it, and what replaces that


@contextmanager
def copy(*edits: Edit) -> Iterator[Path]:
    """The scripts in a folder of their own, which starts with an empty cache."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for path in catalogue.FOLDER.glob("*.py"):
            shutil.copy(path, folder)
        for file, old, new in edits:
            text = (folder / file).read_text("utf-8")
            assert old in text
            (folder / file).write_text(text.replace(old, new), "utf-8")
        yield folder


def time_python(folder: Path, *line: str) -> float:
    command = [sys.executable, *line]
    return timed(lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True))


def time_lesson(folder: Path, number: str, *flags: str) -> float:
    return time_python(folder, catalogue.script(number).name, "--no-show", *flags)


def time_uncached(number: str, flags: str, *edits: Edit) -> float:
    with copy(*edits) as folder:
        return time_lesson(folder, number, *flags.split())


def against_unedited(number: str, flags: str, edits: dict[str, Edit]) -> None:
    """Time each edit against the unedited lesson.

    The unedited one runs before and after each edited one, since a machine's speed drifts.
    """
    before = time_uncached(number, flags)
    for name, edit in edits.items():
        edited = time_uncached(number, flags, edit)
        after = time_uncached(number, flags)
        usual = (before + after) / 2
        print(f"{number}, {name}: {edited:.1f} s against {usual:.1f} s = {edited / usual:.2f}x")
        before = after


def constants_and_layers(device: str) -> None:
    embedding = CLASSIFIERS, "EMBEDDING = 32", "EMBEDDING = 64"
    batches = {
        f"BATCH_SIZE = {n}": (CLASSIFIERS, "BATCH_SIZE = 32", f"BATCH_SIZE = {n}") for n in (64, 16)
    }
    against_unedited("03", f"--device {device}", {"EMBEDDING = 64": embedding, **batches})
    layers = {name: (MLP, "nn.ReLU()", f"nn.{name}()") for name in ("SiLU", "Tanh")}
    layers["a third layer"] = MLP, LAST_LAYER, f"nn.Linear(width, width), nn.ReLU(), {LAST_LAYER}"
    against_unedited("05", f"--device {device}", layers)


def cores(_: str) -> None:
    """Time edits that the stacked engine cannot follow, on one core and on several."""
    lstm = CLASSIFIERS, "= nn.GRU(", "= nn.LSTM("
    sgd = CLASSIFIERS, "optim.AdamW", "optim.SGD"
    for name, edit in (("an LSTM", lstm), ("SGD", sgd)):
        one, many = (time_uncached("03", f"--device cpu --jobs {n}", edit) for n in (1, JOBS))
        print(f"03, {name}: {one:.1f} s on one core, {many:.1f} s on {JOBS} = {one / many:.2f}x")
    against_unedited("03", "--device cpu", {"an LSTM": lstm})


def reruns(_: str) -> None:
    for number in ("03", "04", "05", "06"):
        with copy() as folder:
            first, *later = (time_lesson(folder, number) for _ in range(6))
        again = statistics.median(later)
        print(f"{number}: {first:.1f} s at first, {again:.1f} s again = {first / again:.1f}x")


def checks(_: str) -> None:
    """Time the checks for faults, which all go through Script.attempt, in cached runs."""
    attempt = Script.attempt
    spent = []  # the seconds of each attempt

    def timed_attempt(*arguments: Any) -> Any:
        started = time.perf_counter()
        result = attempt(*arguments)
        spent.append(time.perf_counter() - started)
        return result

    with (
        copy() as folder,
        chdir(folder),
        patch.object(Script, "attempt", timed_attempt),
    ):
        for number, path in catalogue.scripts().items():
            time_lesson(folder, number)  # fills the cache
            whole = time_lesson(folder, number)
            spent.clear()
            record_of(path)
            print(
                f"{number}: checks {sum(spent):.3f} s of {whole:.1f} s = {sum(spent) / whole:.1%}"
            )


def packed(device: str) -> None:
    """Time lesson 03 against the loop in packed.py, and then with its sweep."""
    flags = f"--device {device} --sweep 0"
    before = time_uncached("03", flags)
    theirs = time_python(catalogue.FOLDER, "-m", "benchmarks.packed")
    ours = (before + time_uncached("03", flags)) / 2
    print(
        f"03 --sweep 0: {ours:.1f} s against a packed loop's {theirs:.1f} s = {theirs / ours:.1f}x"
    )
    with_sweep = time_uncached("03", f"--device {device}")
    print(f"03 with its sweep: {with_sweep:.1f} s = {with_sweep / ours:.2f}x the time without")
