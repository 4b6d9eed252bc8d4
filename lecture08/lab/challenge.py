"""The tuning challenge: a search is replayed many times on recorded learning curves."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

from lecture08.lab import curves
from lecture08.lab.feedback import Function, as_number, best_of, shown
from lecture08.search.space import Config, Linear, Log, Scale, seed_for

import numpy as np

SCALES: dict[str, Scale] = {
    "lr": Log(1e-6, 1.0),
    "hidden": Log(8, 64, integer=True),
    "dropout": Linear(0.0, 0.6),
    "weight_decay": Log(1e-4, 1.0),
}
BUDGET, MAX_EPOCHS, REPLAYS = 63, curves.EPOCHS, 500
BEST_RATE = 0.02  # about, in the recorded curves
GUESSING = 0.5
CLEARLY_BETTER = 0.003  # than halving: about four standard errors of the difference
# The published scale: mean test errors, and their marks. It is straight between them.
ERRORS, MARKS = (0.08, 0.105, 0.295, 0.45), (20, 12, 4, 0)
MOST_WITHOUT_CUTS = 16  # marks, for a search that trains every trial equally long
# What may be wrong with a search, and the share of the replays from which it is named. The first
# that applies is named, so a cause stands before what follows from it.
HABITS = dict.fromkeys(["overspends", "outside_ranges", "no_config", "raises"], 0.02)
HABITS |= dict(reuses_a_dict=0.95, returns_the_last=0.95, returns_the_first=0.95)
HABITS |= dict(returns_a_loser=0.2, uniform_rates=0.5, returns_a_failure=0.005)
HABITS |= dict(leaves_budget=0.5, never_cuts=0.5)


class Refused(ValueError):
    """A call that breaks the challenge's rules."""


@cache
def outcomes() -> tuple[np.ndarray, np.ndarray]:
    """The best validation error within each number of epochs, and the best epoch's test error."""
    recorded = curves.load()
    best = np.nan_to_num(recorded.dev, nan=math.inf).argmin(axis=-1)[..., None]
    test = np.take_along_axis(recorded.test, best, axis=-1)[..., 0]
    return np.minimum.accumulate(recorded.dev, axis=-1), np.nan_to_num(test, nan=GUESSING)


class Replay:
    """One search's world, in which the best learning rate is `rate`."""

    def __init__(self, rate: float) -> None:
        self.shift = BEST_RATE / rate
        self.reached: dict[tuple, int] = {}
        self.losses: dict[tuple, float] = {}
        self.given: list[tuple[Config, tuple]] = []  # each dict, and what it held then
        self.spent = 0
        self.broken: tuple[str, str] | None = None  # the first rule that it broke, and how

    def refuse(self, rule: str, message: str) -> Refused:
        self.broken = self.broken or (rule, message)
        return Refused(message)

    def values(self, config: Any) -> tuple[float, ...]:
        found = []
        for name, scale in SCALES.items():
            value = config.get(name) if isinstance(config, dict) else None
            value = value if type(value) is float else as_number(value)
            if value is None or not math.isfinite(value):
                raise self.refuse(
                    "no_config", f"a config needs a number for {name}: {shown(config)}"
                )
            value = round(value) if scale.integer else value
            if not scale.low * (1 - 1e-9) <= value <= scale.high * (1 + 1e-9):
                message = (
                    f"{name} = {value:g} is outside its range, {scale.low:g} to {scale.high:g}"
                )
                raise self.refuse("outside_ranges", message)
            found.append(value)
        return tuple(found)

    def cell(self, values: tuple[float, ...]) -> tuple[int, ...]:
        """The nearest recorded run. Beyond the recorded rates, as at their ends, none learns."""
        cell = []
        for name, value in zip(SCALES, values, strict=True):
            low, high, last = ENDS[name]
            place = (SCALES[name].warp(value * self.shift if name == "lr" else value) - low) / (
                high - low
            )
            cell.append(min(max(round(place * last), 0), last))
        return tuple(cell)

    def train(self, config: Config, epochs: int) -> float:
        values = self.values(config)
        if as_number(epochs) not in range(1, MAX_EPOCHS + 1):
            message = f"epochs = {shown(epochs)} is not a whole number from 1 to {MAX_EPOCHS}"
            raise self.refuse("outside_ranges", message)
        new = max(int(epochs) - self.reached.get(values, 0), 0)
        if self.spent + new > BUDGET:
            message = f"{self.spent} of {BUDGET} epochs are spent, and this call needs {new} more"
            raise self.refuse("overspends", message)
        self.given.append((config, values))
        self.spent += new
        self.reached[values] = self.reached.get(values, 0) + new
        self.losses[values] = float(outcomes()[0][self.cell(values)][int(epochs) - 1])
        return self.losses[values]

    def about(self, chosen: Config) -> dict[str, bool]:
        """How the returned config stands among those that were tried."""
        values, tried = self.values(chosen), list(self.losses)
        if values not in tried or len(tried) < 2:
            return {}
        own, losses = self.losses[values], best_of(self.losses.values(), float)
        has_failures = math.isnan(losses[-1])
        return {
            "reuses_a_dict": len({held for each, held in self.given if each is chosen}) > 1,
            "returns_the_last": values == tried[-1],
            "returns_the_first": values == tried[0],
            "not_the_best": not own <= losses[0],
            # A NaN can spoil a sort, so only a replay without one shows that the choice is wrong.
            "no_failures": not has_failures,
            "returns_a_loser": not has_failures and own > losses[(len(losses) - 1) // 2],
            "returns_a_failure": math.isnan(own),
        }

    def test_error(self, config: Config) -> float:
        return float(outcomes()[1][self.cell(self.values(config))])


ENDS = {
    name: (SCALES[name].warp(axis[0]), SCALES[name].warp(axis[-1]), len(axis) - 1)
    for name, axis in curves.AXES.items()
}


def replays(key: str) -> Iterator[tuple[Replay, np.random.Generator]]:
    """The best rates cover the whole range evenly, in an order that the key decides."""
    rng = np.random.default_rng(seed_for(key, "replays"))
    for place in (rng.permutation(REPLAYS) + rng.random(REPLAYS)) / REPLAYS:
        yield Replay(SCALES["lr"].at(place)), np.random.default_rng(rng.integers(2**63))


def play(tune: Function, key: str) -> dict[str, Any]:
    """Each replay's test error, and what the search did. `failure` is the first exception."""
    errors, rates, habits, failure = [], [], Counter[str](), None
    for replay, rng in replays(key):
        ranges = {name: (scale.low, scale.high) for name, scale in SCALES.items()}
        error = GUESSING
        try:
            chosen = tune(replay.train, ranges, BUDGET, MAX_EPOCHS, rng)
            error = replay.test_error(chosen)
            habits.update(name for name, holds in replay.about(chosen).items() if holds)
        except (NotImplementedError, MemoryError):
            raise
        except Exception as raised:
            habits["raises"] += not replay.broken
            failure = failure or raised
        if replay.broken:
            habits[replay.broken[0]] += 1
            error, failure = GUESSING, failure or Refused(replay.broken[1])
        habits["leaves_budget"] += replay.spent < 0.7 * BUDGET
        habits["never_cuts"] += len(set(replay.reached.values())) == 1 and not replay.broken
        errors.append(error)
        rates += [values[0] for values in replay.reached]
    habits["uniform_rates"] = REPLAYS * (sum(rate > 0.01 for rate in rates) > 0.9 * len(rates))
    return dict(errors=np.array(errors), habits=habits, failure=failure)


def is_a_habit(name: str, habits: Counter[str]) -> bool:
    is_about_order = name in ("reuses_a_dict", "returns_the_last", "returns_the_first")
    if is_about_order and habits["not_the_best"] < REPLAYS / 4:  # then it does no harm
        return False
    among = habits["no_failures"] if name == "returns_a_loser" else REPLAYS
    return habits[name] > HABITS[name] * among


def marks_for(error: float) -> int:
    return math.floor(np.interp(error, ERRORS, MARKS) + 1e-9)


def draw(rng: np.random.Generator, uniform: bool = False) -> Config:
    scales = {n: Linear(s.low, s.high, s.integer) for n, s in SCALES.items()} if uniform else SCALES
    return {name: scale.at(rng.random()) for name, scale in scales.items()}


def baseline(
    train: Function, *given: Any, rungs: tuple[tuple[int, int], ...], uniform: bool = False
) -> Config:
    configs = [draw(given[-1], uniform) for _ in range(rungs[0][0])]
    for keep, epochs in rungs:
        configs = best_of(configs[:keep], partial(train, epochs=epochs))
    return configs[0]


TO_THE_END = ((BUDGET // MAX_EPOCHS, MAX_EPOCHS),)
BASELINES: dict[str, Function] = {
    "uniform": partial(baseline, rungs=TO_THE_END, uniform=True),
    "log_uniform": partial(baseline, rungs=TO_THE_END),
    "halving": partial(baseline, rungs=((27, 1), (9, 3), (3, 9))),
}


@cache
def baselines(key: str) -> dict[str, float]:
    return {name: float(play(tune, key)["errors"].mean()) for name, tune in BASELINES.items()}
