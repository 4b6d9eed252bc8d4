"""Tune a real model: a grid search and a random search over a small network's hyperparameters.

The network, a GRU, reads a review word by word and says whether it is positive. We search its
learning rate, its hidden size (the number of units), and two guards against overfitting: dropout,
which switches off random units in training, and weight decay, which shrinks the parameters.

A search has three steps. List some configurations, train a model for each, and keep the one that
scores best on the validation ("dev") set. Grid and random search differ only in the first step.
The winner is then scored once on a test set, which had no part in the choice.

    python 03_hyperparameter_search.py
    python 03_hyperparameter_search.py --repeats 20      # which method wins more often?
    python 03_hyperparameter_search.py --data mine.csv   # your own reviews, with their labels
    python 03_hyperparameter_search.py --model digits.py # another model, on its own data

To search one more hyperparameter, add a line to grid_configs and a line to random_config, and use
it in train_one: GRUClassifier also takes layers=, and train_classifier takes batch_size=. The grid
then grows, so raise `budget` to match. The model is in classifiers.py, the data in toy_reviews.py.

After Bergstra and Bengio, "Random Search for Hyper-Parameter Optimization" (2012).
"""

import itertools
from dataclasses import dataclass
from math import log10

import toy_reviews
from lecture08.chapters import real_search as chapter
from lecture08.chapters.real_search import Experiment, Search, trainer_for
from lecture08.engine.gru_plain import Trained
from lecture08.engine.protocol import Trainer
from lecture08.files import reviews
from lecture08.search.space import Config, rounded, seed_for
from lecture08.show.progress import track

import numpy as np


@dataclass(frozen=True)
class Knobs(chapter.Knobs):
    """Edit these, or give them as flags. --help also lists the shared ones, such as --seed."""

    grid_lr: tuple[float, ...] = (3e-4, 1e-2)  # the grid's learning rates
    grid_hidden: tuple[int, ...] = (32, 128)  # its hidden sizes
    grid_dropout: tuple[float, ...] = (0.0, 0.4)  # its dropouts
    grid_weight_decay: tuple[float, ...] = (1e-4, 1e-2)  # its weight decays
    budget: int = 16  # random trials: as many as the grid has, to be fair
    lr_range: tuple[float, float] = (1e-4, 10**-1.5)  # random search's learning rates
    hidden_range: tuple[int, int] = (16, 181)  # its hidden sizes
    dropout_range: tuple[float, float] = (0.0, 0.5)  # its dropouts
    weight_decay_range: tuple[float, float] = (1e-5, 1e-1)  # its weight decays
    epochs: int = 10  # passes through the training set; a trial keeps its best
    train_size: int = 500  # training examples
    dev_size: int = 1000  # validation examples, which choose
    test_size: int = 2000  # test examples, which judge
    retrains: int = 4  # afterwards, the report retrains each winner this often to show the noise
    repeats: int = 1  # how often to run both searches
    sweep: int = 16  # learning rates in the second, fairer comparison; 0 leaves it out
    sweep_range: tuple[float, float] = (1e-5, 1.0)  # all that both searches know of the rate there
    model: str = ""  # a model file, such as digits.py, to tune in place of the GRU


def grid_configs(knobs: Knobs) -> list[Config]:
    """Every combination of the listed values. A config is a dict, such as {"lr": 0.01, ...}."""
    choices = {
        "dropout": knobs.grid_dropout,
        "hidden": knobs.grid_hidden,
        "lr": knobs.grid_lr,
        "weight_decay": knobs.grid_weight_decay,
    }
    configs = []
    for values in itertools.product(*choices.values()):
        configs.append(dict(zip(choices.keys(), values, strict=True)))
    return configs


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    """Every factor of ten is equally likely."""
    return 10 ** rng.uniform(log10(low), log10(high))


def random_config(knobs: Knobs, rng: np.random.Generator) -> Config:
    """A fresh draw of every hyperparameter.

    Draw on a log scale where a factor matters more than a difference, and uniformly where the
    range is narrow or includes 0. To draw from a list, use rng.choice([16, 32, 64]).
    """
    smallest, largest = knobs.hidden_range  # with 0.5 more at each end, rounding is fair to both
    return {
        "lr": log_uniform(rng, *knobs.lr_range),
        "hidden": round(log_uniform(rng, smallest - 0.5, largest + 0.5)),
        "dropout": rng.uniform(*knobs.dropout_range),
        "weight_decay": log_uniform(rng, *knobs.weight_decay_range),
    }


def train_one(config: Config, data: reviews.Splits, epochs: int, seed: int, device: str) -> Trained:
    """Build a new model and train it. It ends with the weights of its best epoch on data.dev.

    This is the GRU. With --model, that file's `train` takes its place.
    """
    import classifiers  # not at the top: it loads torch, which takes seconds

    classifiers.set_seed(seed)  # for the first weights
    model = classifiers.GRUClassifier(
        len(data.vocab),
        hidden=config["hidden"],
        dropout=config["dropout"],
    )
    history = classifiers.train_classifier(
        model.to(device),
        data.train,
        data.vocab,
        epochs=epochs,
        lr=config["lr"],
        weight_decay=config["weight_decay"],
        seed=seed + 1,  # for the order of the batches, and the dropout
        dev=data.dev,
    )
    return Trained(model, history)  # the history holds each epoch's validation score


def search(configs: list[Config], trainer: Trainer, epochs: int, repeat: int) -> Search:
    """Grid search and random search are this one function, given different configs."""
    # trainer.map does what this loop would, but many at once, and it remembers finished trials:
    #     for config in configs:
    #         model, history = train_one(config, data, epochs, seed, device)
    #         trials.append({"config": config, "dev": the best accuracy in history, "status": "ok"})
    trials = trainer.map(train_one, configs, epochs, repeat)  # each repeat has other seeds
    finished = [trial for trial in trials if trial["status"] == "ok"]  # not "diverged" to NaN
    if not finished:
        return Search(trials, best=None, test_accuracy=None)
    best = max(finished, key=lambda trial: trial["dev"])  # validation chooses
    test_accuracy = trainer.accuracy(best, trainer.data.test)  # the test set only judges
    return Search(trials, best, test_accuracy)


def experiment(knobs: Knobs) -> Experiment:
    trainer = trainer_for(knobs, toy_reviews)  # trainer.data has .train, .dev and .test
    grid_searches, random_searches = [], []
    for repeat in track(range(knobs.repeats), knobs.lang):  # track shows a progress bar
        rng = np.random.default_rng(seed_for(knobs.seed, "random", repeat))
        drawn = [random_config(knobs, rng) for _ in range(knobs.budget)]
        drawn = [rounded(config) for config in drawn]  # four significant digits fit in a table
        grid_searches.append(search(grid_configs(knobs), trainer, knobs.epochs, repeat))
        random_searches.append(search(drawn, trainer, knobs.epochs, repeat))
    return Experiment(trainer, grid_searches, random_searches)


if __name__ == "__main__":  # the chapter reads the flags, runs the experiment, and reports on it
    chapter.present(Knobs, experiment, random_config, train_one)
