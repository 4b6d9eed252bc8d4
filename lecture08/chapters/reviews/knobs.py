"""The knobs that the lessons on reviews share. A lesson restates those it is about."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

from lecture08.engine.gru_trainer import MAX_GRUS
from lecture08.knobs import Planned, Range, TrainingKnobs, at_most
from lecture08.search import space
from lecture08.search.space import Linear, Log, Scale

RATES, WIDTHS, DROPOUTS, DECAYS = (1e-12, 1e30), (1, 512), (0, 0.99), (1e-12, 1e3)


class GRULimits(TrainingKnobs):
    """What any lesson on reviews allows."""

    LIMITS: ClassVar[dict[str, Range]] = {
        **dict.fromkeys(["train_size", "dev_size", "test_size"], (10, 50_000)),
        **dict.fromkeys(["lr_range", "grid_lr"], RATES),
        **dict.fromkeys(["hidden_range", "grid_hidden"], WIDTHS),
        **dict.fromkeys(["dropout_range", "grid_dropout"], DROPOUTS),
        **dict.fromkeys(["weight_decay_range", "grid_weight_decay"], DECAYS),
        "epochs": (1, 200),
        "budget": (1, MAX_GRUS),
    }


@dataclass(frozen=True)
class FileKnobs(GRULimits):
    """The user's own reviews."""

    data: str = ""  # your own labelled reviews: CSV, TSV, JSON lines or .xlsx
    text_column: str = ""  # the file's column of reviews: its name, or its number from 1
    label_column: str = ""  # the file's column of labels: its name, or its number from 1
    _: KW_ONLY
    positive: tuple[str, ...] = ()  # the file's labels that count as positive
    negative: tuple[str, ...] = ()  # and as negative; with both given, any others are dropped


@dataclass(frozen=True)
class GRUKnobs(GRULimits):
    """The data and the ranges of a random search."""

    train_size: int = 500  # training reviews
    dev_size: int = 1000  # validation reviews, which choose
    test_size: int = 2000  # test reviews, which judge
    lr_range: Range = (1e-4, 10**-1.5)  # learning rates, log-uniform
    hidden_range: tuple[int, int] = (16, 181)  # hidden sizes, log-uniform
    dropout_range: Range = (0.0, 0.5)  # dropout, uniform
    weight_decay_range: Range = (1e-5, 1e-1)  # weight decay, log-uniform

    def axes(self) -> dict[str, Scale]:
        return axes_of(self)


def axes_of(knobs: Any) -> dict[str, Scale]:
    """How a random search draws each hyperparameter, from any knobs that have the four ranges."""
    return {
        "lr": Log(*knobs.lr_range),
        "hidden": Log(knobs.hidden_range[0], knobs.hidden_range[1], integer=True),
        "dropout": Linear(*knobs.dropout_range),
        "weight_decay": Log(*knobs.weight_decay_range),
    }


@dataclass(frozen=True)
class ReviewKnobs(FileKnobs, GRUKnobs):
    """The ranges, and the user's own reviews."""


@dataclass(frozen=True)
class SearchKnobs(ReviewKnobs):
    """Lesson 03's two searches as shipped, which lesson 04 repeats."""

    grid_lr: tuple[float, ...] = (3e-4, 1e-2)  # the grid's learning rates
    grid_hidden: tuple[int, ...] = (32, 128)  # its hidden sizes
    grid_dropout: tuple[float, ...] = (0.0, 0.4)  # its dropouts
    grid_weight_decay: tuple[float, ...] = (1e-4, 1e-2)  # its weight decays
    budget: int = 16  # random trials
    epochs: int = 10  # a trial keeps its best epoch

    QUICK: ClassVar[dict[str, Any]] = dict(epochs=2, train_size=128, dev_size=100, test_size=200)
    QUICK |= dict(grid_hidden=(16, 32), hidden_range=(12, 40))

    def grid(self) -> dict[str, tuple[float, ...]]:
        return {name: getattr(self, f"grid_{name}") for name in self.axes()}

    def configs(self, repeat: int = 0) -> list[space.Config]:
        """The grid's cells and then the random draws, each marked with its method."""
        random = space.sample(self.axes(), self.budget, space.seed_for(self.seed, "random", repeat))
        searches = {"grid": space.grid(self.grid()), "random": random}
        return [c | {"method": method} for method, configs in searches.items() for c in configs]

    def trials(self) -> int:
        """In both searches together."""
        return math.prod(map(len, self.grid().values())) + self.budget

    def planned(self) -> list[Planned]:
        return planned_searches(self, self.trials() - self.budget)

    def check(self) -> None:
        """Lesson 03's released copies add `repeats`, and lesson 04 `draws` and `pool`."""
        trials = self.trials() * getattr(self, "repeats", 1)
        check_size(
            trials, self.epochs, self.dev_size, "(the grid's cells + --budget) x any --repeats"
        )
        if not getattr(self, "theory_only", True):
            at_most(trials * getattr(self, "draws", 1), 20_000_000, "the trials x --draws")
            at_most(trials * getattr(self, "pool", 1), 200_000_000, "the trials x --pool")


def middle_width(knobs: object) -> float:
    low, high = getattr(knobs, "hidden_range", (64, 64))
    return (low + high + 2 * math.sqrt(low * high)) / 4  # about the mean of log-uniform draws


def planned_searches(knobs: Any, cells: int) -> list[Planned]:
    """A grid and a random search, with any repeats of them and retraining of their winners."""
    repeats, widths = getattr(knobs, "repeats", 1), getattr(knobs, "grid_hidden", [64])
    drawn = knobs.budget * repeats + 2 * getattr(knobs, "retrains", 0)
    grid = [Planned(cells * repeats // len(widths), width, knobs.epochs) for width in widths]
    return [*grid, Planned(drawn, middle_width(knobs), knobs.epochs)]


def check_size(trials: int, epochs: int, dev_size: int, what: str) -> None:
    """Every trial keeps its weights, and a mark for each epoch and validation review."""
    at_most(trials, MAX_GRUS, what)
    at_most(trials * epochs * dev_size, 500_000_000, f"({what}) x --epochs x --dev-size")
