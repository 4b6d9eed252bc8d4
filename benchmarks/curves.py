"""Record the learning curves of the lab's challenge: python -m benchmarks.curves."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

import toy_reviews
from lecture08.chapters.reviews.knobs import GRUKnobs
from lecture08.engine.gru_trainer import GRUTrainer
from lecture08.files import reviews
from lecture08.lab import curves
from lecture08.search.space import Config

import numpy as np


def wrong_answers(configs: Sequence[Config]) -> dict[str, np.ndarray]:
    """Train the configs, and count their mistakes on each part of the data, as [config, epoch].

    The count is -1 once a run has diverged.
    """
    train, dev, test = curves.SIZES.values()
    knobs = GRUKnobs(train_size=train, dev_size=dev, test_size=test, device="cpu", no_cache=True)
    data = reviews.load(knobs, toy_reviews)
    # The trainer scores its validation set after each epoch, so that is made of all three parts.
    watched = replace(data, dev=data.train + data.dev + data.test)
    trials = GRUTrainer(knobs, "classifiers", watched).train(configs, curves.EPOCHS)
    is_wrong = ~np.array([trial["_correct"] for trial in trials])  # [config, epoch, review]
    parts = np.split(is_wrong, [train, train + dev], axis=2)
    diverged = np.isnan([trial["curve"] for trial in trials])
    counts = (np.where(diverged, -1, part.sum(axis=2)).astype(np.int16) for part in parts)
    return dict(zip(curves.SIZES, counts, strict=True))


def main() -> None:
    cells = itertools.product(*curves.AXES.values())
    counts_by_part = wrong_answers([dict(zip(curves.AXES, cell, strict=True)) for cell in cells])
    shape = [*map(len, curves.AXES.values()), curves.EPOCHS]
    train, dev, test = (counts.reshape(shape) for counts in counts_by_part.values())
    np.savez_compressed(curves.FILE, train=train, dev=dev, test=test)


if __name__ == "__main__":
    main()
