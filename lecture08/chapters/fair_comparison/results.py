"""Turn lesson 10's two comparisons into its results, and name what tuning did to the lead.

A *side* is one of the two contenders, "a" or "b". A *run* is one training of a side, with one seed.
"""

from collections import defaultdict
from typing import Literal, NamedTuple, TypedDict

from lecture08.chapters.fair_comparison.knobs import Knobs
from lecture08.chapters.fair_comparison.sides import Side, rate_of, sort_trials
from lecture08.engine.protocol import Trainer, Trial, count_diverged
from lecture08.engine.trials import Training
from lecture08.files.review_file import Facts
from lecture08.search import stats
from lecture08.search.space import Config
from lecture08.search.stats import Estimate

import numpy as np

MOSTLY_GONE = 1 / 3  # A lead is mostly gone if tuning leaves less than this share of it.
NOTICEABLE = 0.02  # A smaller change of accuracy than this is not put down to tuning.

# What tuning did to the lead that one side had at the shared learning rate.
Outcome = Literal[
    "never",  # Neither comparison has a winner.
    "appears",  # Only the tuned comparison has a winner.
    "reverses",  # The other side wins after tuning.
    "melts",  # The lead is mostly gone, and the tuned comparison is a tie.
    "shrinks",  # The lead is mostly gone, but the same side still wins.
    "blurs",  # Much of the lead is left, but it is now within the noise.
    "survives",  # Much of the lead is left, and the same side still wins.
    "mistuned",  # Tuning made a side worse, so the tuned comparison shows nothing.
]


class Comparison(NamedTuple):
    """What the script's `compare` returns."""

    runs_a: np.ndarray  # each run's test accuracy
    runs_b: np.ndarray
    accuracy_a: float
    accuracy_b: float
    low: float  # the lower end of the interval for B's accuracy minus A's
    high: float


class Experiment(NamedTuple):
    """What the script's `experiment` returns."""

    trainer: Trainer
    contenders: tuple[Config, Config]
    shared: Comparison  # with both at the same learning rate
    tuned: Comparison  # with each at its own best rate


class Stage(TypedDict):
    """One comparison, as out/10.json holds it."""

    a: float  # the mean test accuracy
    b: float
    gap: Estimate  # b - a
    verdict: str  # "a", "b" or "tie"
    runs: dict[str, list[float]]
    spread: float  # the widest gap between two runs of the same side


class Point(TypedDict):
    """A learning rate that tuning tried, and its validation accuracy."""

    lr: float
    dev: float


class Results(Training):
    """The results in out/10.json. Each dict in it has the keys "a" and "b"."""

    data: Facts
    contenders: dict[str, Config]
    shared_lr: dict[str, float]
    shared: Stage  # the comparison with both sides at the same learning rate
    tuning: dict[str, list[Point]]
    trials: dict[str, int]  # how many trials each side's tuning spent
    best_lr: dict[str, float]
    tuned: Stage  # the comparison with each side at its own best rate
    outcome: Outcome
    mistuned: list[str]  # the sides that tuning made worse
    diverged: int


def sides_of(run: Experiment, knobs: Knobs) -> dict[str, Side]:
    """The trials that the script trained for "a" and for "b", sorted by what they were for."""
    contenders = dict(zip("ab", run.contenders, strict=True))
    shared_scores = {"a": run.shared.runs_a, "b": run.shared.runs_b}
    tuned_scores = {"a": run.tuned.runs_a, "b": run.tuned.runs_b}
    return sort_trials(run.trainer, contenders, shared_scores, tuned_scores, knobs.shared_lr)


def stage_of(comparison: Comparison) -> Stage:
    """The script's comparison in plain numbers, with its verdict."""
    a = float(comparison.accuracy_a)
    b = float(comparison.accuracy_b)
    gap = Estimate(value=b - a, low=float(comparison.low), high=float(comparison.high))
    runs = {"a": np.ravel(comparison.runs_a).tolist(), "b": np.ravel(comparison.runs_b).tolist()}
    spread = max(max(accuracies) - min(accuracies) for accuracies in runs.values())
    return Stage(
        a=a,
        b=b,
        gap=gap,
        verdict=stats.verdict(gap, above="b", below="a"),
        runs=runs,
        spread=spread,
    )


def curve_of(trials: list[Trial]) -> list[Point]:
    """The validation accuracy at each rate. NaN where training diverged."""
    by_rate = defaultdict(list)
    for trial in trials:
        by_rate[rate_of(trial)].append(trial["dev"])
    return [Point(lr=lr, dev=float(np.mean(by_rate[lr]))) for lr in sorted(by_rate)]


def outcome_of(shared: Stage, tuned: Stage) -> Outcome:
    """What became of the lead between the two comparisons."""
    ends_in_tie = tuned["verdict"] == "tie"
    if shared["verdict"] == "tie":
        return "never" if ends_in_tie else "appears"
    if not ends_in_tie and tuned["verdict"] != shared["verdict"]:
        return "reverses"
    share_left = tuned["gap"]["value"] / shared["gap"]["value"]
    if share_left < MOSTLY_GONE:
        return "melts" if ends_in_tie else "shrinks"
    return "blurs" if ends_in_tie else "survives"


def gains_of(shared: Stage, tuned: Stage) -> dict[str, float]:
    """What tuning added to each side's mean test accuracy."""
    return {"a": tuned["a"] - shared["a"], "b": tuned["b"] - shared["b"]}


def best_rate_of(side: Side) -> float:
    """The learning rate of a side's tuned runs. NaN if it has none."""
    return rate_of(side.tuned[0]) if side.tuned else np.nan


def is_mistuned(side: Side, gain: float) -> bool:
    """Whether the shared rate beats all that tuning tried, on validation and on the test set."""
    if not (side.shared and side.tuning and side.tuned):
        return False
    if best_rate_of(side) == side.shared_rate:
        return False
    best_tried = np.nan_to_num([trial["dev"] for trial in side.tuning]).max()
    worst_shared = np.nan_to_num([trial["dev"] for trial in side.shared]).min()
    return bool(best_tried < worst_shared and gain < -NOTICEABLE)


def analyse(run: Experiment, sides: dict[str, Side]) -> Results:
    """Put both comparisons and each side's tuning together, and name the outcome."""
    shared = stage_of(run.shared)
    tuned = stage_of(run.tuned)
    gains = gains_of(shared, tuned)
    mistuned = [name for name, side in sides.items() if is_mistuned(side, gains[name])]
    return Results(
        data=run.trainer.data.facts,
        contenders=dict(zip("ab", run.contenders, strict=True)),
        shared_lr={name: side.shared_rate for name, side in sides.items()},
        shared=shared,
        tuning={name: curve_of(side.tuning) for name, side in sides.items()},
        trials={name: len(side.tuning) for name, side in sides.items()},
        best_lr={name: best_rate_of(side) for name, side in sides.items()},
        tuned=tuned,
        outcome="mistuned" if mistuned else outcome_of(shared, tuned),
        mistuned=mistuned,
        diverged=count_diverged(*run.trainer.history),
        **run.trainer.summary(),
    )
