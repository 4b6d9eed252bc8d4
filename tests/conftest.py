import compileall
import gc
import linecache
import math
import os
import runpy
import shlex
import signal
import sys
from contextlib import suppress
from pathlib import Path

from helpers import ROOT, edit, record
from lecture08.files import catalogue

import pytest
from matplotlib.figure import Figure

# A suite that is started in the background ignores Ctrl-C, and its lessons would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_configure(config):
    """Before the workers start: they have a core each, and the lessons that they start, too."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MPLBACKEND="agg")
    os.environ["LECTURE08_STRICT"] = "1"  # an error in one of our own checks is not hidden
    compileall.compile_dir(ROOT / "lecture08", quiet=2)


def pytest_collection_finish():
    gc.freeze()  # or each full collection walks through all of torch and scikit-learn again
    gc.set_threshold(20_000)


def pytest_collection_modifyitems(items):
    """The longest tests start first, so that neither worker ends long after the other."""
    items.sort(key=lambda item: not item.get_closest_marker("xdist_group"))


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def no_helpers(monkeypatch):
    """The other core has a test of its own. Tests of the helpers ask for them."""
    monkeypatch.setattr("lecture08.engine.trials.WORTH_HELP", math.inf)


@pytest.fixture
def shared_cache(tmp_path_factory, monkeypatch):
    """Runs reuse each other's trials, in every worker. Their figures are not kept."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if base.name.startswith("popen") else base) / "cache"
    folder.mkdir(exist_ok=True)
    monkeypatch.setattr("lecture08.lesson.Album", lambda *_: None)
    with suppress(OSError):  # Windows may not allow links; then the tests only take longer
        Path(".lecture08-cache").symlink_to(folder, target_is_directory=True)


@pytest.fixture
def lesson(monkeypatch):
    """Run a lesson in this process and return its JSON.

    Figures are built but not rendered; `lesson.figures` holds the last run's, by name.
    """

    def keep(figure, path, **_):
        run.figures[path.stem.rpartition("_")[2]] = figure

    def run(number, flags="", path=None):
        path, run.figures = Path(path or catalogue.script(number)), {}
        monkeypatch.setattr(sys, "argv", [str(path), "--no-show", *shlex.split(flags)])
        runpy.run_path(str(path), run_name="__main__")
        return record(".", number if path.name.startswith(number) else path.stem)

    monkeypatch.setattr(Figure, "savefig", keep)
    return run


@pytest.fixture
def no_figures(monkeypatch):
    """For tests of the numbers alone."""
    monkeypatch.setattr("lecture08.show.steps.Presenter.draw", lambda *_: None)


@pytest.fixture
def edited(lesson, tmp_path):
    """Run a copy of a lesson's script with some (old, new) replacements made."""

    def run(number, flags, *changes, name=None):
        copy = tmp_path / (name or catalogue.script(number).name)
        copy.write_bytes(catalogue.script(number).read_bytes())
        for old, new in changes:
            edit(copy, old, new)
        linecache.clearcache()
        return lesson(number, flags, copy)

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
