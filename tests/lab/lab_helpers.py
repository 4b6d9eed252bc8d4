"""What the lab's tests share: answers to hand in, and ways to hand them in."""

import csv
import io
import json
import shlex
import sys
import zipfile
from pathlib import Path

from lecture08 import cli
from lecture08.lab import confinement

import pytest

ANSWERS = (Path(__file__).parent / "answers.py").read_text("utf-8")
# The model answers to `trials_needed` and `grid`, which are quick to check.
FIRST_TWO = (
    "import itertools, math\n" + ANSWERS[ANSWERS.index("def trials") : ANSWERS.index("def sample")]
)


def command(line, unconfined_if_need_be=True):
    """Run `lecture08` in this process, and return its exit status and all that it printed."""
    if line.startswith("grade") and unconfined_if_need_be and not confinement.landlock_version():
        line += " --unconfined"
    printed = io.StringIO()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", ["lecture08", *shlex.split(line)])
        patch.setattr(sys, "stdout", printed)
        patch.setattr(sys, "stderr", printed)
        try:
            cli.main()
        except SystemExit as stop:
            return stop.code, printed.getvalue()
    return 0, printed.getvalue()


def notebook(*sources):
    cells = [{"cell_type": "code", "source": code.splitlines(True)} for code in sources]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# Mine"}, *cells]})


def zipped(files):
    raw = io.BytesIO()
    with zipfile.ZipFile(raw, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return raw.getvalue()


def put(files, folder="class"):
    """Write files into a folder. `files` maps each path to its text or bytes."""
    for name, content in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_bytes(content if isinstance(content, bytes) else content.encode())


def grades(folder="out"):
    """Return the rows of grades.csv, by student."""
    with Path(folder, "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}
