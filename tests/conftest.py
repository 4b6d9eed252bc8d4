import compileall
import functools
import gc
import linecache
import math
import operator
import os
import runpy
import shlex
import signal
import sys
from contextlib import suppress
from pathlib import Path

from helpers import NUMBERS, ROOT, edit, record, script
from lecture08.files import catalogue
from lecture08.record import record_of

import pytest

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
    monkeypatch.setattr("lecture08.engine.processes.start_spare", lambda modules: None)


@pytest.fixture(scope="session")
def use_shared_cache(tmp_path_factory):
    """A function that lets the runs in the current folder reuse the trials of every worker."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if base.name.startswith("popen") else base) / "cache"
    folder.mkdir(exist_ok=True)

    def link():
        with suppress(OSError):  # Windows may not allow links; then the tests only take longer
            Path(".lecture08-cache").symlink_to(folder, target_is_directory=True)

    return link


@pytest.fixture
def shared_cache(use_shared_cache, monkeypatch):
    """Runs reuse each other's trials. Their figures are not kept."""
    monkeypatch.setattr("lecture08.lesson.Album", lambda *_: None)
    use_shared_cache()


@pytest.fixture(scope="session")
def records(tmp_path_factory, use_shared_cache):
    """Every lesson's record, with --quick."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("records"))
        patch.setattr("lecture08.engine.trials.WORTH_HELP", math.inf)
        use_shared_cache()
        return {n: record_of(catalogue.script(n), "--quick") for n in NUMBERS}


@pytest.fixture
def lesson(monkeypatch):
    """Run a lesson in this process and return its JSON.

    Figures are built but not rendered; `lesson.figures` holds the last run's, by name.
    """

    def keep(figures, name):
        run.figures[name] = figures.made[name]
        return b""

    def run(number, flags="", path=None):
        path, run.figures = Path(path or catalogue.script(number)), {}
        monkeypatch.setattr(sys, "argv", [str(path), "--no-show", *shlex.split(flags)])
        runpy.run_path(str(path), run_name="__main__")
        return record(".", number if path.name.startswith(number) else path.stem)

    monkeypatch.setattr("lecture08.show.plotting.Figures.render", keep)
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
def doctored(lesson, shared_cache, no_figures):
    """Run a lesson with --quick, with some of its results replaced before they are put into words.

    This reaches a verdict that real training gives only by luck, or only at full size. A change
    is a path into the results, such as "replay.verdict", and its new value.
    """

    def run(number, changes, flags=""):
        chapter = script(number)["chapter"]
        analyse = chapter.analyse

        def analyse_and_change(*arguments, **options):
            results = analyse(*arguments, **options)
            for path, value in changes.items():
                *tables, last = path.split(".")
                table = functools.reduce(operator.getitem, tables, results)
                assert last in table
                table[last] = value
            return results

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(chapter, "analyse", analyse_and_change)
            return lesson(number, f"--quick {flags}")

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
