import runpy
import shlex
import sys

from helpers import record
from lecture08 import catalogue

import pytest
from matplotlib.figure import Figure


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def lesson(monkeypatch):
    """Run a lesson in this process and return its JSON. Figures are built but not rendered."""
    monkeypatch.setattr(Figure, "savefig", lambda *_: None)

    def run(number, flags="", path=None):
        path = str(path or catalogue.script(number))
        monkeypatch.setattr(sys, "argv", [path, "--no-show", *shlex.split(flags)])
        runpy.run_path(path, run_name="__main__")
        return record(".", number)

    return run


@pytest.fixture
def refused(lesson, capsys):
    """Run a lesson that must fail with one line and status 2, and return the line."""

    def run(*args, **options):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            lesson(*args, **options)
        error = capsys.readouterr().err
        assert stop.value.code == 2
        assert error.count("\n") == 1
        return error

    return run
