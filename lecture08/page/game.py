"""The tuning game's tables, from the lab's recorded curves. The page only looks things up.

A *rival* is a search method that plays with the same budget as the player. A *reading* is what a
run's curves say of it: good, too_low or too_high (of its learning rate), or overfits.
"""

from functools import cache
from typing import Any

from lecture08.lab import challenge, curves
from lecture08.lab.feedback import Function, sorted_by_loss
from lecture08.search.space import Config, Log
from lecture08.show.sentences import plain

import numpy as np

RATES = np.geomspace(1e-6, 1, 19)  # that a player can choose, as far apart as the recorded ones
# The position of the best rate among the recorded ones.
BEST = int(np.argmin(np.abs(np.log(curves.AXES["lr"] / challenge.BEST_RATE))))
BEST_POSITIONS = 11, 5, 14, 8, 3, 16, 10, 6, 13  # where each game puts that rate among RATES
SEARCHES = 100  # of each rival, in each game
LEARNED_ERROR = 0.12  # a run whose validation error never falls below this has not learned the task
SETBACK = 0.05  # an error that rises by more than this from its lowest so far is more than noise
OVERFIT_GAP = 0.07  # a run overfits if its validation error ends this far above its training error


def grid(train: Function, rng: np.random.Generator) -> Config:
    """A grid search over evenly spaced rates. The other hyperparameters are drawn once."""
    others = challenge.draw(rng)
    count = challenge.BUDGET // challenge.MAX_EPOCHS
    configs = [others | {"lr": Log(1e-6, 1).at((i + 0.5) / count)} for i in range(count)]
    return sorted_by_loss(configs, lambda config: train(config, challenge.MAX_EPOCHS))[0]


RIVALS = {
    "grid": grid,
    "random": challenge.BASELINES["log_uniform"],
    "halving": challenge.BASELINES["halving"],
}


def accuracy_per_mille(errors: np.ndarray) -> list[Any]:
    """The accuracies, as whole numbers out of 1,000. A run that has diverged has -1."""
    return np.nan_to_num(1000 * (1 - errors), nan=-1).round().astype(int).tolist()


def rivals(best_position: int) -> dict[str, Any]:
    """Each rival's mean accuracy, and for every accuracy, how many of its searches did worse."""
    rng = np.random.default_rng(best_position)
    best_rate = RATES[best_position] * challenge.BEST_RATE / curves.AXES["lr"][BEST]
    by_rival = {}
    possible = accuracy_per_mille(possible_test_errors())
    for name, search in RIVALS.items():
        errors = []
        for _ in range(SEARCHES):
            replay = challenge.Replay(best_rate)
            errors.append(replay.test_error(search(replay.train, rng)))
        scores = np.array(accuracy_per_mille(np.array(errors)))
        beaten = [int(np.sum(scores < score)) for score in possible]
        by_rival[name] = {"mean": round(scores.mean()), "beaten": beaten}
    return by_rival


def possible_test_errors() -> np.ndarray:
    """Every test error that some recorded run has."""
    return np.unique(challenge.outcomes().test)


def largest_rise(errors: np.ndarray) -> np.ndarray:
    """How far each run's error ever climbs back from its lowest so far."""
    return (errors - np.minimum.accumulate(errors, axis=-1)).max(axis=-1)


def readings() -> np.ndarray:
    """What each recorded run suffers from, judged by its whole curve."""
    train, dev, _ = curves.load()  # errors, with the epoch on the last axis
    rate_position = np.indices(dev.shape[:-1])[0]  # the first axis is the learning rate's
    has_low_rate = rate_position < BEST
    has_learned = dev.min(axis=-1) < LEARNED_ERROR  # a run that diverged has not
    jumps_about = (largest_rise(train) > SETBACK) | (largest_rise(dev) > 2 * SETBACK)
    overfits = (dev[..., -1] - train[..., -1] > OVERFIT_GAP) | (largest_rise(dev) > SETBACK)
    return np.select(
        [jumps_about, ~has_learned & has_low_rate, ~has_learned, overfits],
        ["too_high", "too_low", "too_high", "overfits"],
        default="good",
    )


def examples() -> dict[str, dict[str, Any]]:
    """The most typical recorded run of each kind."""
    train, dev, _ = (np.nan_to_num(part, nan=0.5) for part in curves.load())
    kinds = readings()
    diverged = np.isnan(curves.load().dev[..., -1])
    share_fine_at_its_rate = np.mean(kinds != "too_high", axis=(1, 2, 3), keepdims=True)
    roughness = np.abs(np.diff(dev)).mean(axis=-1)
    gap = np.abs(dev[..., -1] - train[..., -1])
    how_typical = {
        # Its curves end high and close together, at a rate at which the other runs do well too.
        "good": share_fine_at_its_rate + train[..., 0] / 4 - dev[..., -1] - gap - largest_rise(dev),
        # It rises evenly, and ends a third wrong.
        "too_low": -np.abs(train[..., -1] - 0.33) - np.abs(np.diff(train)).std(axis=-1),
        # It jumps about, at a rate at which the other runs fail too.
        "too_high": np.where(diverged, -np.inf, roughness - share_fine_at_its_rate),
        # It gets the training set right, and slips on validation.
        "overfits": dev[..., -1] - dev.min(axis=-1) - 2 * train[..., -1],
    }
    example_by_kind = {}
    for kind, scores in how_typical.items():
        scores_of_this_kind = np.where(kinds == kind, scores, -np.inf)
        cell = np.unravel_index(scores_of_this_kind.argmax(), kinds.shape)
        rate = float(curves.AXES["lr"][cell[0]])
        example_by_kind[kind] = {
            "lr": rate,
            "train": accuracy_per_mille(train[cell]),
            "dev": accuracy_per_mille(dev[cell]),
        }
    return example_by_kind


@cache
def tables() -> dict[str, Any]:
    """All that game.js looks up. A game's `rows` give the recorded rate behind each of RATES."""
    recorded = curves.load()
    test_errors = challenge.outcomes().test
    last = len(curves.AXES["lr"]) - 1
    games = []
    for position in BEST_POSITIONS:
        rows = np.clip(np.arange(len(RATES)) - position + BEST, 0, last)
        games.append({"best": position, "rows": rows.tolist(), "rivals": rivals(position)})
    knobs = curves.AXES | {"lr": RATES}
    return {
        "budget": challenge.BUDGET,
        "epochs": challenge.MAX_EPOCHS,
        "searches": SEARCHES,
        "knobs": {name: [plain(value, 2) for value in axis] for name, axis in knobs.items()},
        "train": accuracy_per_mille(recorded.train),
        "dev": accuracy_per_mille(recorded.dev),
        "test": np.searchsorted(possible_test_errors(), test_errors).tolist(),  # into "scores"
        "scores": accuracy_per_mille(possible_test_errors()),
        "readings": readings().tolist(),
        "games": games,
    }
