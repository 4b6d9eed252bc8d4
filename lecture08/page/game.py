"""The tuning game's tables, from the lab's recorded curves. The page only looks things up.

A *rival* is a search method that plays with the same budget as the player.
"""

from functools import cache
from typing import Any

from lecture08.lab import challenge, curves
from lecture08.lab.feedback import Function, sorted_by_loss
from lecture08.search.learning_curves import Reading, read_curves
from lecture08.search.space import Config, Log
from lecture08.search.stats import share_noise
from lecture08.show.sentences import Text, plain

import numpy as np

RATES = np.geomspace(1e-6, 1, 19)  # that a player can choose, as far apart as the recorded ones
# The position of the best rate among the recorded ones.
BEST = int(np.argmin(np.abs(np.log(curves.AXES["lr"] / challenge.BEST_RATE))))
BEST_POSITIONS = 11, 5, 14, 8, 3, 16, 10, 6, 13  # where each game puts that rate among RATES
SEARCHES = 100  # of each rival, in each game
GUESSING = 0.5  # the error of always giving the same answer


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
    """Each rival's median, and for every accuracy, how many of its searches were below or level."""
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
        level = [int(np.sum(scores == score)) for score in possible]
        median = int(np.quantile(scores, 0.5, method="lower"))  # a score that some search had
        by_rival[name] = {"median": median, "beaten": beaten, "level": level}
    return by_rival


def possible_test_errors() -> np.ndarray:
    """Every test error that some recorded run has."""
    return np.unique(challenge.outcomes().test)


@cache
def readings() -> np.ndarray:
    """The Reading of each recorded run."""
    train, dev, _ = curves.load()  # errors, with the epoch on the last axis
    found = np.empty(dev.shape[:-1], dtype=object)
    for cell in np.ndindex(found.shape):
        noise = share_noise(dev[cell][-1], curves.SIZES["dev"])
        found[cell] = read_curves(train[cell], dev[cell], GUESSING, noise)
    return found


def shapes() -> np.ndarray:
    return np.vectorize(lambda reading: reading.shape, otypes=[object])(readings())


def readings_in_words(text: Text) -> list[Any]:
    """Each recorded run's shape and the evidence for it, in the accuracies that the chart has."""

    def in_words(reading: Reading) -> str:
        fields = reading.fields("of_accuracy", lambda error: f"{1 - error:.0%}")
        evidence = text(f"curves_{reading.evidence}", **fields)
        return text("shape_and_evidence", shape=f"shape_{reading.shape}", evidence=evidence)

    return np.vectorize(in_words, otypes=[object])(readings()).tolist()


def examples() -> dict[str, dict[str, Any]]:
    """The most typical recorded run of each kind."""
    train, dev, _ = (np.nan_to_num(part, nan=GUESSING) for part in curves.load())
    kinds = shapes()
    diverged = np.isnan(curves.load().dev[..., -1])
    share_fine_at_its_rate = np.mean(
        (kinds != "too_high") & (kinds != "flat"), axis=(1, 2, 3), keepdims=True
    )
    roughness = np.abs(np.diff(dev)).mean(axis=-1)
    gap = np.abs(dev[..., -1] - train[..., -1])
    how_typical = {
        # Its curves end high and close together, at a rate at which the other runs do well too.
        "good": share_fine_at_its_rate + train[..., 0] / 4 - dev[..., -1] - gap,
        # It rises evenly, and ends a third wrong.
        "too_low": -np.abs(train[..., -1] - 0.33) - np.abs(np.diff(train)).std(axis=-1),
        # It stays level, at the lowest rate.
        "flat": -np.abs(train - GUESSING).max(axis=-1) - np.indices(kinds.shape)[0],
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
        "games": games,
    }
