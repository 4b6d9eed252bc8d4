"""The tuning challenge: a search is replayed many times on recorded learning curves.

A *replay* is one run of the student's `tune`. Its `train` trains nothing, but looks up the nearest
recorded curve. Each replay shifts the curves, so that another learning rate is the best. A *habit*
is a mistake that a search makes in many replays. `key` is the lecturer's secret, which seeds them.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from lecture08.lab import curves
from lecture08.lab.feedback import Function, as_number, shown, sorted_by_loss
from lecture08.search.space import Config, Linear, Log, Scale, seed_for

import numpy as np

SCALES: dict[str, Scale] = {
    "lr": Log(1e-6, 1.0),
    "hidden": Log(8, 64, integer=True),
    "dropout": Linear(0.0, 0.6),
    "weight_decay": Log(1e-4, 1.0),
}
BUDGET = 63  # A search may train this many epochs in all.
MAX_EPOCHS = curves.EPOCHS
REPLAYS = 500
BEST_RATE = 0.02  # This is roughly the best learning rate in the recorded curves.
GUESSING = 0.5  # This is the error rate of a model that has learned nothing.
TOLERANCE = 1e-9  # This allows for rounding errors.
# A lead over halving of this much test error is more than noise: about four standard errors.
CLEARLY_BETTER = 0.003
# The published scale: a mean test error and its marks. It is a straight line between two entries.
MARKS_BY_ERROR = {0.08: 20, 0.105: 12, 0.295: 4, 0.45: 0}
MOST_WITHOUT_CUTS = 16  # A search that trains every trial equally long earns at most this.

# What may be wrong with a search. Each is a habit if it shows in more than this share of the
# replays. The student is told only the first habit, so a cause is listed before its effects.
HABITS = {
    "overspends": 0.02,
    "outside_ranges": 0.02,
    "no_config": 0.02,
    "raises": 0.02,
    "reuses_a_dict": 0.95,
    "returns_the_last": 0.95,
    "returns_the_first": 0.95,
    "returns_a_loser": 0.2,
    "uniform_rates": 0.5,
    "returns_a_failure": 0.005,
    "leaves_budget": 0.5,
    "never_cuts": 0.5,
}
MIN_SHARE_SPENT = 0.7  # A replay that spends less of the budget counts as "leaves_budget".
# A search has "uniform_rates" if more than this share of its learning rates are above HIGH_RATE.
MAX_SHARE_OF_HIGH_RATES = 0.9
HIGH_RATE = 0.01

Trial = tuple[float, ...]  # A config's values, in the order of SCALES. Equal configs are one trial.


class Refused(ValueError):
    """A call that breaks the challenge's rules."""


class BrokenRule(NamedTuple):
    habit: str
    message: str


class Outcomes(NamedTuple):
    """What a search can learn of each recorded run, by [lr, hidden, dropout, weight decay]."""

    validation: np.ndarray  # The lowest error within each number of epochs, on a further axis.
    test: np.ndarray  # The error at the epoch with the lowest validation error.


@cache
def outcomes() -> Outcomes:
    recorded = curves.load()
    best_epoch = np.nan_to_num(recorded.dev, nan=math.inf).argmin(axis=-1)
    test = np.take_along_axis(recorded.test, best_epoch[..., None], axis=-1)[..., 0]
    return Outcomes(
        validation=np.minimum.accumulate(recorded.dev, axis=-1),
        test=np.nan_to_num(test, nan=GUESSING),
    )


@cache
def warped_ends(name: str) -> tuple[float, float]:
    """Return the first and the last recorded value, on the hyperparameter's own scale."""
    axis = curves.AXES[name]
    return SCALES[name].warp(axis[0]), SCALES[name].warp(axis[-1])


def nearest_index(name: str, value: float) -> int:
    """Return the index of the recorded value of a hyperparameter that is nearest to `value`."""
    low, high = warped_ends(name)
    position = (SCALES[name].warp(value) - low) / (high - low)
    last = len(curves.AXES[name]) - 1
    return min(max(round(position * last), 0), last)


class Replay:
    """One run of a search, on curves that are shifted so that the best learning rate is `rate`."""

    def __init__(self, rate: float) -> None:
        self.shift = BEST_RATE / rate
        self.spent = 0  # In epochs.
        self.epochs: dict[Trial, int] = {}  # How long each trial has been trained.
        self.losses: dict[Trial, float] = {}  # What `train` last returned for each trial.
        # Each dict that was given to `train`, with the values that it held at the time.
        self.calls: list[tuple[Config, Trial]] = []
        # The first rule that was broken. It counts even if the search catches the error.
        self.broken_rule: BrokenRule | None = None

    def refuse(self, habit: str, message: str) -> Refused:
        """Record a broken rule, and return the error for the caller to raise."""
        if self.broken_rule is None:
            self.broken_rule = BrokenRule(habit, message)
        return Refused(message)

    def trial_of(self, config: Any) -> Trial:
        """Return the config's values. Raise `Refused` if one is missing or out of range."""
        values = []
        for name, scale in SCALES.items():
            value = config.get(name) if isinstance(config, dict) else None
            if type(value) is not float:  # Most are floats, and as_number is slow.
                value = as_number(value)
            if value is None or not math.isfinite(value):
                message = f"a config needs a number for {name}: {shown(config)}"
                raise self.refuse("no_config", message)
            if scale.integer:
                value = round(value)
            lowest = scale.low * (1 - TOLERANCE)
            highest = scale.high * (1 + TOLERANCE)
            if not lowest <= value <= highest:
                allowed = f"{scale.low:g} to {scale.high:g}"
                message = f"{name} = {value:g} is outside its range, {allowed}"
                raise self.refuse("outside_ranges", message)
            values.append(value)
        return tuple(values)

    def nearest_run(self, trial: Trial) -> tuple[int, ...]:
        """Return the indices of the recorded run that stands in for a trial.

        A shifted rate may lie beyond the recorded ones. It then gets the lowest or the highest,
        at which the network learns nothing either.
        """
        config = dict(zip(SCALES, trial, strict=True))
        config["lr"] *= self.shift
        return tuple(nearest_index(name, value) for name, value in config.items())

    def train(self, config: Config, epochs: int) -> float:
        """Return the lowest validation error within `epochs`. Only a trial's new epochs cost."""
        trial = self.trial_of(config)
        if as_number(epochs) not in range(1, MAX_EPOCHS + 1):
            message = f"epochs = {shown(epochs)} is not a whole number from 1 to {MAX_EPOCHS}"
            raise self.refuse("outside_ranges", message)
        epochs_before = self.epochs.get(trial, 0)
        cost = max(int(epochs) - epochs_before, 0)
        if self.spent + cost > BUDGET:
            message = f"{self.spent} of {BUDGET} epochs are spent, and this call needs {cost} more"
            raise self.refuse("overspends", message)
        self.calls.append((config, trial))
        self.spent += cost
        self.epochs[trial] = epochs_before + cost
        curve = outcomes().validation[self.nearest_run(trial)]
        self.losses[trial] = float(curve[int(epochs) - 1])
        return self.losses[trial]

    def test_error(self, config: Config) -> float:
        return float(outcomes().test[self.nearest_run(self.trial_of(config))])

    def facts_about(self, chosen: Config) -> list[str]:
        """List what is true of the returned config, compared with the others that were tried."""
        trial = self.trial_of(chosen)
        tried = list(self.losses)
        if trial not in tried or len(tried) < 2:
            return []
        loss = self.losses[trial]
        ranked = sorted_by_loss(self.losses.values(), float)
        median = ranked[(len(ranked) - 1) // 2]
        has_failures = math.isnan(ranked[-1])  # A failed trial's loss is NaN, which ranks last.
        trials_in_this_dict = {values for config, values in self.calls if config is chosen}
        facts = {
            "reuses_a_dict": len(trials_in_this_dict) > 1,
            "returns_the_last": trial == tried[-1],
            "returns_the_first": trial == tried[0],
            "not_the_best": math.isnan(loss) or loss > ranked[0],
            # A NaN can spoil a sort, so only a replay without one shows that the choice is wrong.
            "no_failures": not has_failures,
            "returns_a_loser": not has_failures and loss > median,
            "returns_a_failure": math.isnan(loss),
        }
        return [name for name, holds in facts.items() if holds]


def replays(key: str) -> Iterator[tuple[Replay, np.random.Generator]]:
    """Yield each replay, with the generator for its search.

    The best rates cover the whole range evenly, in an order that the key decides.
    """
    rng = np.random.default_rng(seed_for(key, "replays"))
    positions = (rng.permutation(REPLAYS) + rng.random(REPLAYS)) / REPLAYS
    for position in positions:
        yield Replay(SCALES["lr"].at(position)), np.random.default_rng(rng.integers(2**63))


class Played(NamedTuple):
    """What a search did over all of the replays."""

    errors: np.ndarray  # The test error of each replay.
    habits: Counter[str]  # In how many replays each of HABITS, and each other fact, was seen.
    failure: Exception | None  # The first error that was raised.


def play(tune: Function, key: str) -> Played:
    """Run a search in every replay. One that raises or breaks a rule scores as guessing."""
    errors = []
    rates = []
    habits = Counter[str]()
    failure: Exception | None = None
    for replay, rng in replays(key):
        ranges = {name: (scale.low, scale.high) for name, scale in SCALES.items()}
        error = GUESSING
        try:
            chosen = tune(replay.train, ranges, BUDGET, MAX_EPOCHS, rng)
            error = replay.test_error(chosen)
            habits.update(replay.facts_about(chosen))
        except (NotImplementedError, MemoryError):
            raise
        except Exception as raised:
            if not replay.broken_rule:
                habits["raises"] += 1
            if failure is None:
                failure = raised

        if replay.broken_rule:
            habits[replay.broken_rule.habit] += 1
            error = GUESSING
            if failure is None:
                failure = Refused(replay.broken_rule.message)
        elif len(set(replay.epochs.values())) == 1:  # Every trial was trained equally long.
            habits["never_cuts"] += 1
        if replay.spent < MIN_SHARE_SPENT * BUDGET:
            habits["leaves_budget"] += 1
        errors.append(error)
        rates += [rate for rate, *_ in replay.epochs]  # A trial's first value is its lr.

    # One replay has too few trials to show the scale, so this is judged on all of them together.
    high_rates = [rate for rate in rates if rate > HIGH_RATE]
    if len(high_rates) > MAX_SHARE_OF_HIGH_RATES * len(rates):
        habits["uniform_rates"] = REPLAYS
    return Played(np.array(errors), habits, failure)


def is_a_habit(name: str, habits: Counter[str]) -> bool:
    """Whether a mistake was seen in enough of the replays to be named."""
    # Returning the last trial, say, is no mistake if that is usually the best one.
    may_be_harmless = name in ("reuses_a_dict", "returns_the_last", "returns_the_first")
    usually_returns_the_best = habits["not_the_best"] < REPLAYS / 4
    if may_be_harmless and usually_returns_the_best:
        return False
    # "returns_a_loser" is judged only in the replays in which no trial failed.
    out_of = habits["no_failures"] if name == "returns_a_loser" else REPLAYS
    return habits[name] > HABITS[name] * out_of


def main_mistake(habits: Counter[str]) -> str:
    """Return what to tell a student whose search did not earn full marks."""
    for name in HABITS:
        if is_a_habit(name, habits):
            return name
    return "behind_halving"


def marks_for(error: float) -> int:
    """Return the marks for a mean test error, on the scale `MARKS_BY_ERROR`, rounded down."""
    marks = np.interp(error, list(MARKS_BY_ERROR), list(MARKS_BY_ERROR.values()))
    return math.floor(marks + TOLERANCE)


def draw(rng: np.random.Generator, uniform: bool = False) -> Config:
    """Draw a config. With `uniform`, no hyperparameter is on a log scale."""
    config = {}
    for name, scale in SCALES.items():
        if uniform:
            scale = Linear(scale.low, scale.high, scale.integer)
        config[name] = scale.at(rng.random())
    return config


class Rung(NamedTuple):
    """A stage of a search: this many of the best configs are trained to this many epochs."""

    configs: int
    epochs: int


def baseline(
    train: Function, rng: np.random.Generator, rungs: Sequence[Rung], uniform: bool = False
) -> Config:
    """Run successive halving on random configs. With one rung, that is random search."""
    configs = [draw(rng, uniform) for _ in range(rungs[0].configs)]
    for rung in rungs:
        configs = sorted_by_loss(configs[: rung.configs], partial(train, epochs=rung.epochs))
    return configs[0]


ONE_RUNG = [Rung(configs=BUDGET // MAX_EPOCHS, epochs=MAX_EPOCHS)]
HALVING_RUNGS = [Rung(configs=27, epochs=1), Rung(configs=9, epochs=3), Rung(configs=3, epochs=9)]
# Each of these is called with `train` and `rng`.
BASELINES: dict[str, Function] = {
    "uniform": partial(baseline, rungs=ONE_RUNG, uniform=True),
    "log_uniform": partial(baseline, rungs=ONE_RUNG),
    "halving": partial(baseline, rungs=HALVING_RUNGS),
}


def play_baseline(name: str, key: str) -> Played:
    def tune(
        train: Function, ranges: dict, budget: int, max_epochs: int, rng: np.random.Generator
    ) -> Config:
        return BASELINES[name](train, rng)

    return play(tune, key)


@cache
def baselines(key: str) -> dict[str, float]:
    """Return the mean test error of each baseline."""
    return {name: float(play_baseline(name, key).errors.mean()) for name in BASELINES}
