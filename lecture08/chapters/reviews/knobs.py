"""The knobs that the lessons on reviews share. A script repeats those that it is about.

The comment at the end of a knob's line is its help text.
"""

import difflib
import math
import sys
from dataclasses import KW_ONLY, dataclass, fields
from pathlib import Path
from typing import Any, ClassVar

from lecture08.engine import model_file
from lecture08.engine.model_file import ModelFile
from lecture08.engine.model_trainer import start_helper_early
from lecture08.engine.protocol import MAX_TRIALS
from lecture08.errors import LessonError, printable
from lecture08.files import catalogue
from lecture08.files.toml_file import TomlFile
from lecture08.knobs import (
    Planned,
    Range,
    TrainingKnobs,
    as_flag,
    as_words,
    at_most,
    checked,
    knobs_of,
)
from lecture08.outline import outline_of
from lecture08.search import space
from lecture08.search.space import Linear, Log, Scale

# These are the smallest and the largest value that each hyperparameter may have.
RATES = (1e-12, 1e30)
WIDTHS = (1, 512)
DROPOUTS = (0, 0.99)
DECAYS = (1e-12, 1e3)

# A trial records whether each epoch gets each validation review right. A run may keep this many.
MAX_PREDICTIONS = 500_000_000
FIXED_BY_FLAGS = "model", "data", "out"  # A model file's KNOBS cannot set these.
USUAL_WIDTH = 64  # The estimate of the time left assumes this hidden size, if no knob sets one.


class GRULimits(TrainingKnobs):
    """The limits of the knobs, in every lesson on reviews that has them."""

    model: str = ""  # It is a knob, with a flag, only in a script that lists it.

    LIMITS: ClassVar[dict[str, Range]] = {
        "train_size": (10, 50_000),
        "dev_size": (10, 50_000),
        "test_size": (10, 50_000),
        "lr_range": RATES,
        "grid_lr": RATES,
        "hidden_range": WIDTHS,
        "grid_hidden": WIDTHS,
        "dropout_range": DROPOUTS,
        "grid_dropout": DROPOUTS,
        "weight_decay_range": DECAYS,
        "grid_weight_decay": DECAYS,
        "epochs": (1, 200),
        "budget": (1, MAX_TRIALS),
    }


class ModelKnobs(GRULimits):
    """How a model file, and the course that names one, set the knobs."""

    @classmethod
    def with_course(cls, script: Path, given: dict[str, Any]) -> dict[str, Any]:
        """The `model` of the course.toml beside the script holds, unless a flag gives data."""
        course = TomlFile(script.with_name("course.toml"))
        if "model" not in course.content or given.keys() & {"model", "data"}:
            return given
        if "model" not in {field.name for field in fields(cls)}:
            course.refuse("model", f"needs a newer {script.name}; `lecture08 copy DIR` gives one")
        return given | {"model": str(course.file_named("model"))}

    @classmethod
    def presets(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Add the model file's KNOBS. --quick still shrinks all but the model's own sizes."""
        presets = super().presets(given)
        model_file.opened.cache_clear()
        if not (model := given.get("model", cls.model)):
            return presets
        if given.get("data", getattr(cls, "data", "")):
            raise LessonError("give --model or --data, not both: a model file loads its own data")
        if not any(given.get(flag) for flag in ("theory_only", "schedule_only", "live")):
            start_helper_early(model, jobs=1 if given.get("jobs") == "1" else cls.jobs)
        own = {
            name: value
            for name, value in cls.knobs_in(model_file.opened(model)).items()
            if name not in FIXED_BY_FLAGS and ("hidden" in name or name not in presets)
        }
        return presets | own

    @classmethod
    def knobs_in(cls, file: ModelFile) -> dict[str, Any]:
        """The file's KNOBS that this lesson has, checked. One that no lesson has is warned of."""
        own_fields = {field.name: field for field in knobs_of(cls)}
        known = set(own_fields)
        if not known.issuperset(file.knobs):
            known.update(*(outline_of(script).knobs for script in catalogue.scripts().values()))
        for name in file.knobs.keys() - known:
            [nearest] = difflib.get_close_matches(str(name).lower(), known, n=1, cutoff=0)
            line = f"{file.name}: no lesson has the knob {name!r}; the nearest is {nearest!r}"
            print(printable(f"warning: {line}"), file=sys.stderr)
        try:
            return {
                name: checked(own_fields[name], value, cls.limits().get(name))
                for name, value in file.knobs.items()
                if name in own_fields
            }
        except LessonError as error:
            raise file.error(f"has KNOBS in which {error}") from None

    def taken_from_model(self) -> list[str]:
        """The flags, with their values, that are as the model file's KNOBS give them."""
        taken = []
        for name, value in model_file.opened(self.model).knobs.items():
            if name in vars(self) and set(as_words(value)) == set(as_words(vars(self)[name])):
                taken.append(" ".join(as_flag(name, value)))
        return taken


@dataclass(frozen=True)
class FileKnobs(ModelKnobs):
    """The knobs for reading the user's own reviews from a file."""

    data: str = ""  # your own labelled reviews: CSV, TSV, JSON lines or .xlsx
    text_column: str = ""  # the file's column of reviews: its name, or its number from 1
    label_column: str = ""  # the file's column of labels: its name, or its number from 1
    _: KW_ONLY
    positive: tuple[str, ...] = ()  # the file's labels that count as positive
    negative: tuple[str, ...] = ()  # and as negative; with both given, any others are dropped


@dataclass(frozen=True)
class GRUKnobs(GRULimits):
    """The sizes of the data sets, and the ranges of a random search."""

    train_size: int = 500  # training examples
    dev_size: int = 1000  # validation examples, which choose
    test_size: int = 2000  # test examples, which judge
    lr_range: Range = (1e-4, 10**-1.5)  # learning rates, log-uniform
    hidden_range: tuple[int, int] = (16, 181)  # hidden sizes, log-uniform
    dropout_range: Range = (0.0, 0.5)  # dropout, uniform
    weight_decay_range: Range = (1e-5, 1e-1)  # weight decay, log-uniform

    def axes(self) -> dict[str, Scale]:
        """How a random search draws each hyperparameter."""
        return {
            "lr": Log(*self.lr_range),
            "hidden": Log(*self.hidden_range, integer=True),
            "dropout": Linear(*self.dropout_range),
            "weight_decay": Log(*self.weight_decay_range),
        }


@dataclass(frozen=True)
class ReviewKnobs(FileKnobs, GRUKnobs):
    """The knobs of a random search that can also read the user's own reviews."""


@dataclass(frozen=True)
class SearchKnobs(ReviewKnobs):
    """Lesson 03's two searches as shipped, which lesson 04 repeats."""

    grid_lr: tuple[float, ...] = (3e-4, 1e-2)  # the grid's learning rates
    grid_hidden: tuple[int, ...] = (32, 128)  # its hidden sizes
    grid_dropout: tuple[float, ...] = (0.0, 0.4)  # its dropouts
    grid_weight_decay: tuple[float, ...] = (1e-4, 1e-2)  # its weight decays
    budget: int = 16  # random trials
    epochs: int = 10  # a trial keeps its best epoch

    QUICK: ClassVar[dict[str, Any]] = dict(
        epochs=2,
        train_size=128,
        dev_size=100,
        test_size=200,
        grid_hidden=(16, 32),
        hidden_range=(12, 40),
    )

    def grid(self) -> dict[str, tuple[float, ...]]:
        """The grid's values of each hyperparameter."""
        return {name: getattr(self, f"grid_{name}") for name in self.axes()}

    def configs(self) -> list[space.Config]:
        """The grid's cells and then the random draws, each marked with its method."""
        seed = space.seed_for(self.seed, "random", 0)  # as in lesson 03's first repeat
        draws = space.sample(self.axes(), self.budget, seed)
        grid_configs = [config | {"method": "grid"} for config in space.grid(self.grid())]
        random_configs = [config | {"method": "random"} for config in draws]
        return grid_configs + random_configs

    def trials(self) -> int:
        """How many trials the two searches have together."""
        cells = math.prod(len(values) for values in self.grid().values())
        return cells + self.budget

    def planned(self) -> list[Planned]:
        return planned_searches(self, cells=self.trials() - self.budget)

    def check(self) -> None:
        check_size(self.trials(), self.epochs, self.dev_size, "the grid's cells + --budget")


def middle_width(knobs: object) -> float:
    """About the mean hidden size of log-uniform draws, for the estimate of the time left."""
    low, high = getattr(knobs, "hidden_range", (USUAL_WIDTH, USUAL_WIDTH))
    # This is halfway between the arithmetic and the geometric mean of the two ends.
    return (low + high + 2 * math.sqrt(low * high)) / 4


def planned_searches(knobs: Any, cells: int) -> list[Planned]:
    """What a grid and a random search will train, with any repeats and retraining of winners."""
    repeats = getattr(knobs, "repeats", 1)
    grid_widths = getattr(knobs, "grid_hidden", [USUAL_WIDTH])
    plan = []
    for width in grid_widths:
        plan.append(Planned(cells * repeats // len(grid_widths), width, knobs.epochs))
    random_trials = knobs.budget * repeats
    retrained_winners = 2 * getattr(knobs, "retrains", 0)
    plan.append(Planned(random_trials + retrained_winners, middle_width(knobs), knobs.epochs))
    return plan


def check_size(trials: int, epochs: int, dev_size: int, what: str) -> None:
    """Refuse a run whose trials' weights or predictions would take too much memory.

    `what` tells the user how the number of trials follows from the flags.
    """
    at_most(trials, MAX_TRIALS, what)
    at_most(trials * epochs * dev_size, MAX_PREDICTIONS, f"({what}) x --epochs x --dev-size")
