"""Where the lesson scripts are, in a checkout or an installed package, and how to launch one."""

import os
import re
import runpy
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path

from lecture08.errors import LessonError

PACKAGE = Path(__file__).parents[1]
FOLDER = PACKAGE / "lessons" if (PACKAGE / "lessons").is_dir() else PACKAGE.parent
HELPERS = "classifiers.py", "toy_reviews.py", "digits.py"  # These lie beside the scripts.
SHIPPED = (
    "00_what_is_tuning.py",
    "01_grid_vs_random.py",
    "02_log_scale.py",
    "03_hyperparameter_search.py",
    "04_winners_curse.py",
    "05_grid_polynomial_mlp.py",
    "06_successive_halving.py",
    "07_bayesian_optimization.py",
    "08_nested_cross_validation.py",
    "09_audit_your_search.py",
    "10_fair_comparison.py",
    "11_tuning_a_network.py",
)


def claim_to_number(path: Path) -> int:
    """0 for the strongest claim. The manual once gave lecturers 11 for a lesson of their own."""
    if path.name.startswith("11_") and not path.name.startswith("11_tuning_a_network"):
        return 0
    return 1 if path.name in SHIPPED else 2


def numbered_scripts(folder: Path) -> dict[str, list[Path]]:
    """The folder's NN_*.py files by number. Where several share one, the first is the lesson."""
    by_number: dict[str, list[Path]] = {}
    paths = filter(os.path.isfile, folder.glob("[0-9][0-9]_*.py"))
    for path in sorted(paths, key=lambda path: (claim_to_number(path), path.name)):
        by_number.setdefault(path.name[:2], []).append(path)
    return dict(sorted(by_number.items()))


def scripts(folder: Path = FOLDER) -> dict[str, Path]:
    """The shipped lessons by number, or those in a folder that `lecture08 copy` made."""
    by_number = {number: paths[0] for number, paths in numbered_scripts(folder).items()}
    if not by_number:
        raise LessonError(f"--from {folder} holds no lesson; `lecture08 copy DIR` makes a folder")
    return by_number


def number_in(name: str) -> str:
    """A lesson's two-digit number: "03" for "3", for "03" or for that lesson's file name."""
    return name.partition("_")[0].zfill(2)


def script(name: str, folder: Path = FOLDER) -> Path:
    """The script of the lesson that `name` stands for, such as "3" or "03"."""
    number = number_in(name)
    by_number = scripts(folder)
    if number in by_number:
        return by_number[number]
    if number in scripts():
        missing = scripts()[number].name
        raise LessonError(f"--from {folder} has no {missing}; `lecture08 copy DIR` adds it")
    raise LessonError(f"there is no lesson {name!r}; allowed: {', '.join(by_number)}")


def number_of(path: Path) -> str:
    """The script's lesson number, or "" if its folder does not count it as a lesson.

    A notebook gives its script's name without .py, since there is no such file.
    """
    number = path.name[:2]
    if not path.is_file() and re.match(r"\d\d_", path.name):
        return number
    with_that_number = numbered_scripts(path.parent).get(number)
    return number if with_that_number and with_that_number[0] == path else ""


def python_path() -> str:
    """The PYTHONPATH with which another process finds this package, installed or not."""
    return os.pathsep.join(filter(None, [str(PACKAGE.parent), os.environ.get("PYTHONPATH")]))


def launch(path: Path, flags: Sequence[str], command: str) -> None:
    """Run a lesson as `python` would, but in this process, so that killing it stops the lesson.

    `command` is how the lesson should spell its own command line.
    """
    os.environ["LECTURE08_COMMAND"] = command
    sys.argv = [str(path), *flags]
    sys.path.insert(0, str(path.parent))  # where it finds `classifiers`
    try:
        runpy.run_path(str(path), run_name="__main__")
    except Exception as error:
        if isinstance(error, LessonError | ModuleNotFoundError):
            raise
        trace = error.__traceback__  # The user's traceback begins at their script.
        while trace and trace.tb_frame.f_code.co_filename != str(path):
            trace = trace.tb_next
        traceback.print_exception(type(error), error, trace)
        raise SystemExit(1) from None
