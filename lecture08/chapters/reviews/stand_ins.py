"""Made-up reviews and a trainer that trains nothing, on which a script's functions are checked."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

from lecture08.files.reviews import Reviews
from lecture08.script import Function
from lecture08.search import checks
from lecture08.search.checks import Finding
from lecture08.search.space import Config, native

import numpy as np


def made_up_reviews(part: str) -> Reviews:
    """Reviews whose text names the part of the data that they are from, such as "dev 7"."""
    return [(f"{part} {i}", i % 2) for i in range(100)]


def made_up_data() -> SimpleNamespace:
    """A stand-in for `Splits`."""
    return SimpleNamespace(
        train=made_up_reviews("train"),
        dev=made_up_reviews("dev"),
        test=made_up_reviews("test"),
        vocab=range(10),
    )


class MadeUpTrainer:
    """A stand-in for GRUTrainer that hands out the scores which it was given.

    Configurations are numbered in the order that they are first met, and number n scores
    validation[n] and test[n]. A *stream* names a seed. With `by_stream`, each seed of a
    configuration has its own number.
    """

    def __init__(self, validation: np.ndarray, test: np.ndarray, by_stream: bool = False) -> None:
        self.by_stream = by_stream
        self.data = made_up_data()
        self.scores = {"train": np.full(len(test), 0.99), "dev": validation, "test": test}
        self.met: dict[str, int] = {}  # the number of each configuration so far

    def number_of(self, config: Config, stream: object) -> int:
        key = repr((sorted(native(config).items()), stream))
        if key not in self.met:
            self.met[key] = len(self.met)
        return self.met[key]

    def train(self, configs: Sequence[Config], epochs: int, streams: Sequence = ()) -> list[Any]:
        trials = []
        for i, config in enumerate(configs):
            stream = streams[i] if self.by_stream else None
            number = self.number_of(config, stream)
            dev = self.scores["dev"][number]
            curve = np.full(epochs, dev)
            trial = dict(config=config, dev=dev, curve=curve, status="ok", _number=number)
            trials.append(config | trial)
        return trials

    def map(
        self, train_one: object, configs: Sequence[Config], epochs: int, repeat: object = 0
    ) -> list[Any]:
        return self.train(configs, epochs)

    def score(self, records: Sequence[Any], reviews: Reviews) -> np.ndarray:
        """Scores as [trial, review]. On each review, a trial gets its score for that part."""
        parts = [text.split()[0] for text, _ in reviews]
        by_review = np.array([self.scores[part] for part in parts])
        numbers = [record["_number"] for record in records]
        return by_review.T[numbers]

    def accuracy(self, record: Any, reviews: Reviews) -> float:
        return float(self.score([record], reviews).mean())


def repeats_a_seed(runs: int, seeds: int) -> Finding | None:
    """Check that so many runs had as many different seeds."""
    if seeds < runs:
        return Finding("one_seed", dict(runs=runs, seeds=seeds))
    return None


def check_run_seeds(function: Function, config: Config) -> Finding | None:
    """Check that the function gives each run its own seed, and returns all the runs."""
    scores = checks.VALIDATION
    trainer = MadeUpTrainer(scores, scores, by_stream=True)
    epochs = 3
    runs = np.atleast_2d(function(trainer, dict(config), epochs, range(len(scores))))
    different_seeds = len(trainer.met)
    finding = repeats_a_seed(runs=len(runs), seeds=different_seeds)
    if finding:
        return finding
    if runs.mean() > scores.mean() + 0.01:
        return Finding("best_seed", dict(said=runs.mean(), mean=scores.mean()))
    return None
