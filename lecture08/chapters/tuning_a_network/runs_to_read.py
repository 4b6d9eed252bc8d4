"""The runs whose learning curves the class reads. They play no part in the search."""

from typing import TypedDict

from lecture08.chapters.tuning_a_network.knobs import CURVE_SEEDS, Knobs
from lecture08.engine.model_trainer import ModelTrainer
from lecture08.engine.protocol import Trainer, Trial
from lecture08.search.learning_curves import Reading, Shape, read_curves
from lecture08.search.space import Config
from lecture08.search.stats import share_noise

import numpy as np

# Of the runs at the `curve_rates`, the class sees one of each shape: the first few that occur.
SHAPES: list[Shape] = ["too_low", "too_high", "flat", "between", "overfits", "good"]
MOST_SHAPES = 3
LONGER = 4  # An epoch of few examples is short, so that run has this many times as many.


class Run(TypedDict):
    lr: float
    examples: int  # in its training set
    train: np.ndarray  # the error after each epoch
    dev: np.ndarray
    guessing: float  # the error of always answering the commonest class
    shape: Shape
    _reading: Reading


def trainer_for(knobs: Knobs) -> Trainer:
    """A trainer of the model file, which also scores each epoch on the training set."""
    return ModelTrainer(knobs, on_training=True)


def run_of(trial: Trial, trainer: Trainer) -> Run:
    train = 1 - trial["train_curve"]
    dev = 1 - trial["curve"][: len(train)]  # A model may have stopped early by itself.
    train = np.where(np.isnan(dev), np.nan, train)
    guessing = 1 - trainer.data.facts["majority"]
    noise = share_noise(dev[-1], len(trainer.data.dev))
    reading = read_curves(train, dev, guessing, noise)
    return Run(
        lr=trial["lr"],
        examples=len(trainer.data.train),
        train=train,
        dev=dev,
        guessing=guessing,
        shape=reading.shape,
        _reading=reading,
    )


def runs_to_read(knobs: Knobs, trainer: Trainer, defaults: Config, tuned: Config) -> list[Run]:
    """A few runs with other learning rates, and then the tuned model on few examples."""
    configs = [defaults | {"lr": rate} for rate in knobs.curve_rates]
    runs: list[Run] = []
    for seed in range(CURVE_SEEDS):
        trials = trainer.train(configs, knobs.epochs, [("curves", seed)] * len(configs))
        runs += [run_of(trial, trainer) for trial in trials]
        if {run["shape"] for run in runs}.issuperset(SHAPES[:MOST_SHAPES]):
            break
    runs.sort(key=lambda run: run["lr"])
    chosen = []
    for shape in SHAPES:
        alike = [run for run in runs if run["shape"] == shape]
        if alike:
            chosen.append(alike[0] if shape == "too_low" else alike[-1])

    few = trainer_for(knobs.but(train_size=knobs.few_examples, jobs=1))
    [trial] = few.train([tuned], LONGER * knobs.epochs)
    return [*chosen[:MOST_SHAPES], run_of(trial, few)]
