"""What lesson 10's script trained for each side, and what became of the lead."""

from collections import defaultdict
from typing import NamedTuple, TypedDict

from lecture08.chapters.fair_comparison.sides import Side, rate_of, roles_of
from lecture08.chapters.reviews.knobs import RATES, WIDTHS, FileKnobs, check_size
from lecture08.engine.gru_trainer import GRUTrainer, Trial
from lecture08.engine.trials import Training
from lecture08.errors import LessonError
from lecture08.files.review_file import Facts
from lecture08.knobs import Planned, Range
from lecture08.search import stats
from lecture08.search.space import Config
from lecture08.search.stats import Estimate

import numpy as np

MELTED = 1 / 3  # of itself, that is left of a lead
NOTICEABLE = 0.02  # a change of accuracy


class Knobs(FileKnobs):
    hidden: tuple[int, int]
    shared_lr: float
    seeds: int
    budget: int
    lr_range: Range
    epochs: int
    train_size: int
    dev_size: int
    test_size: int

    LIMITS = dict(shared_lr=RATES, seeds=(2, 100), budget=(2, 200))
    QUICK = dict(hidden=(8, 16), seeds=3, budget=3, epochs=2, train_size=128)
    QUICK |= dict(dev_size=100, test_size=200)

    def planned(self) -> list[Planned]:
        return [Planned(2 * self.seeds + self.budget, width, self.epochs) for width in self.hidden]

    def check(self) -> None:
        if not all(WIDTHS[0] <= width <= WIDTHS[1] for width in self.hidden):
            raise LessonError(f"--hidden takes two whole numbers from {WIDTHS[0]} to {WIDTHS[1]}")
        trials = 4 * self.seeds + 2 * self.budget
        check_size(trials, self.epochs, self.dev_size, "4 x --seeds + 2 x --budget")


class Comparison(NamedTuple):
    runs_a: np.ndarray  # each run's test accuracy
    runs_b: np.ndarray
    accuracy_a: float
    accuracy_b: float
    low: float  # and high: the interval for B's accuracy minus A's
    high: float


class Experiment(NamedTuple):
    trainer: GRUTrainer
    contenders: tuple[Config, Config]
    shared: Comparison
    tuned: Comparison


class Stage(TypedDict):
    a: float
    b: float
    gap: Estimate  # b - a
    verdict: str  # "a", "b" or "tie"
    runs: dict[str, list[float]]
    spread: float  # between the highest and the lowest run of one side


class Point(TypedDict):
    lr: float
    dev: float


class Results(Training):
    data: Facts
    contenders: dict[str, Config]
    shared_lr: dict[str, float]
    shared: Stage
    tuning: dict[str, list[Point]]
    trials: dict[str, int]  # that each side's tuning spent
    best_lr: dict[str, float]
    tuned: Stage
    outcome: str
    mistuned: list[str]  # the sides that tuning made worse
    diverged: int


def sides_of(run: Experiment, knobs: Knobs) -> dict[str, Side]:
    shared, tuned = ((each.runs_a, each.runs_b) for each in (run.shared, run.tuned))
    return roles_of(run.trainer, run.contenders, shared, tuned, knobs.shared_lr)


def stage_of(found: Comparison) -> Stage:
    a, b = float(found.accuracy_a), float(found.accuracy_b)
    gap = Estimate(value=b - a, low=float(found.low), high=float(found.high))
    runs = {"a": np.ravel(found.runs_a).tolist(), "b": np.ravel(found.runs_b).tolist()}
    spread = max(max(each) - min(each) for each in runs.values())
    return Stage(a=a, b=b, gap=gap, verdict=stats.verdict(gap, "b", "a"), runs=runs, spread=spread)


def curve_of(trials: list[Trial]) -> list[Point]:
    """The validation accuracy at each rate. NaN where training diverged."""
    by_rate = defaultdict(list)
    for trial in trials:
        by_rate[rate_of(trial)].append(trial["dev"])
    return [Point(lr=lr, dev=float(np.mean(by_rate[lr]))) for lr in sorted(by_rate)]


def outcome_of(shared: Stage, tuned: Stage) -> str:
    before, after = shared["verdict"], tuned["verdict"]
    if before == "tie":
        return "never" if after == "tie" else "appears"
    if after not in (before, "tie"):
        return "reverses"
    left = tuned["gap"]["value"] / shared["gap"]["value"]
    if left < MELTED:
        return "melts" if after == "tie" else "shrinks"
    return "blurs" if after == "tie" else "survives"


def gains_of(shared: Stage, tuned: Stage) -> dict[str, float]:
    """What tuning added to each side's mean test accuracy."""
    return {"a": tuned["a"] - shared["a"], "b": tuned["b"] - shared["b"]}


def is_mistuned(side: Side, change: float) -> bool:
    """Whether the shared rate beats all that tuning tried, on validation and on the test set."""
    if not (side.shared and side.tuning and side.tuned) or rate_of(side.tuned[0]) == side.rate:
        return False
    best_tried = np.nan_to_num([trial["dev"] for trial in side.tuning]).max()
    worst_shared = np.nan_to_num([trial["dev"] for trial in side.shared]).min()
    return bool(best_tried < worst_shared and change < -NOTICEABLE)


def analyse(run: Experiment, sides: dict[str, Side]) -> Results:
    shared, tuned = stage_of(run.shared), stage_of(run.tuned)
    gains = gains_of(shared, tuned)
    mistuned = [name for name, side in sides.items() if is_mistuned(side, gains[name])]
    return Results(
        data=run.trainer.data.facts,
        contenders=dict(zip("ab", run.contenders, strict=True)),
        shared_lr={name: side.rate for name, side in sides.items()},
        shared=shared,
        tuning={name: curve_of(side.tuning) for name, side in sides.items()},
        trials={name: len(side.tuning) for name, side in sides.items()},
        best_lr={n: rate_of(side.tuned[0]) if side.tuned else np.nan for n, side in sides.items()},
        tuned=tuned,
        outcome="mistuned" if mistuned else outcome_of(shared, tuned),
        mistuned=mistuned,
        diverged=run.trainer.diverged(),
        **run.trainer.summary(),
    )
