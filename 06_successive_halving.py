"""A bad trial usually shows it early. What do we gain by stopping it, and what do we risk?

Successive halving starts many configurations of lesson 03's network, and trains each a little.
With eta = 3 it keeps the best third, trains those three times as long, and so on. Each stage is
called a rung, and the budget is counted in epochs, which are passes through the training set. The
risk is stopping a slow starter that would have ended best. Hyperband spreads that risk by running
halving several times, from a bold plan to a cautious one.

    python 06_successive_halving.py
    python 06_successive_halving.py --warmup 3    # what if the best ones start slowly?
    python 06_successive_halving.py --schedule-only --max-epochs 81
    python 06_successive_halving.py --model digits.py

Successive halving: Jamieson and Talwalkar (2016). Hyperband: Li et al. (2018).
"""

import math
from dataclasses import dataclass
from fractions import Fraction

import toy_reviews
from lecture08.chapters import halving as chapter
from lecture08.chapters.halving import Experiment, Schedule, Train, trainer_for
from lecture08.search.space import Config, rounded, seed_for

import numpy as np


@dataclass(frozen=True)
class Knobs(chapter.Knobs):
    """Edit these, or give them as flags. --help also lists the shared ones, such as --seed."""

    configs: int = 27  # configurations that halving starts with
    eta: int = 3  # each cut keeps the best 1 / eta
    max_epochs: int = 9  # the most that one configuration is trained
    warmup: int = 0  # epochs that the larger learning rates spend 100 times lower: slow starters
    lr_range: tuple[float, float] = (1e-5, 1.0)  # learning rates, log-uniform: few are good
    hidden_range: tuple[int, int] = (8, 48)  # hidden sizes, log-uniform
    dropout_range: tuple[float, float] = (0.0, 0.8)  # dropout, uniform
    weight_decay_range: tuple[float, float] = (1e-5, 1.0)  # weight decay, log-uniform
    train_size: int = 500  # training examples
    dev_size: int = 500  # validation examples, which choose
    test_size: int = 2000  # test examples, which judge
    recorded: int = 60  # configurations that are finished afterwards, halving's among them
    replays: int = 2000  # further searches that look up those curves' scores instead of training
    schedule_only: bool = False  # print Hyperband's brackets, and train nothing
    model: str = ""  # a model file, such as digits.py, to tune in place of the GRU


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    """Every factor of ten is equally likely."""
    return 10 ** rng.uniform(math.log10(low), math.log10(high))


def random_config(knobs: Knobs, rng: np.random.Generator) -> Config:
    """A fresh draw of every hyperparameter."""
    smallest, largest = knobs.hidden_range
    config = {
        "lr": log_uniform(rng, *knobs.lr_range),
        # Without the 0.5, round() would give the two end sizes half their share.
        "hidden": round(log_uniform(rng, smallest - 0.5, largest + 0.5)),
        "dropout": rng.uniform(*knobs.dropout_range),
        "weight_decay": log_uniform(rng, *knobs.weight_decay_range),
    }
    # For --warmup: rates above the middle of the range, on a log scale, start slowly.
    middle_rate = math.sqrt(knobs.lr_range[0] * knobs.lr_range[1])
    config["warmup"] = knobs.warmup if config["lr"] > middle_rate else 0
    return rounded(config)  # to four significant digits, which fit in a table


def most_cuts(max_epochs: int, eta: int) -> int:
    """How often the epochs can be divided by eta and still leave one."""
    cuts = 0
    while eta ** (cuts + 1) <= max_epochs:  # no logarithm: in floats, log(243, 3) is 4.999...
        cuts += 1
    return cuts


def rungs(configs: int, max_epochs: int, eta: int, cuts: int) -> Schedule:
    """(configurations, epochs that each has had) for every rung: [(27, 1), (9, 3), (3, 9)]."""
    schedule = []
    for rung in range(cuts + 1):
        survivors = max(configs // eta**rung, 1)
        epochs = max_epochs // eta ** (cuts - rung)
        schedule.append((survivors, epochs))
    return schedule


def successive_halving(schedule: Schedule, train: Train) -> list[list[int]]:
    """Who was left on each rung, best first. The winner is the first on the last rung.

    Configurations are numbered from 0. train(numbers, epochs) gives their validation scores.
    """
    starters, _ = schedule[0]
    survivors = list(range(starters))
    rankings = []
    for keep, epochs in schedule:
        survivors = survivors[:keep]  # the cut
        scores = np.array(train(survivors, epochs))
        best_first = np.argsort(-scores, kind="stable")  # a diverged trial's NaN sorts last
        survivors = [survivors[place] for place in best_first]
        rankings.append(survivors)
    return rankings


def cost(schedule: Schedule) -> int:
    """Epochs in all. A survivor carries on from where it stopped, so only new epochs count."""
    total, already_trained = 0, 0
    for survivors, epochs in schedule:
        total += survivors * (epochs - already_trained)
        already_trained = epochs
    return total


def hyperband(max_epochs: int, eta: int) -> list[Schedule]:
    """One schedule, or "bracket", for each number of cuts. The last has none: random search."""
    boldest = most_cuts(max_epochs, eta)
    brackets = []
    for cuts in range(boldest, -1, -1):
        # Each cut needs eta times the starters. Every rung costs about the same, so a
        # bracket with fewer rungs can afford more starters: that is the fraction.
        starters = math.ceil(Fraction(boldest + 1, cuts + 1) * eta**cuts)
        brackets.append(rungs(starters, max_epochs, eta, cuts))
    return brackets


def experiment(knobs: Knobs) -> Experiment:
    """Run halving once on real networks. Then finish every curve, to see what it cut."""
    trainer = trainer_for(knobs, toy_reviews, resumable=True)
    rng = np.random.default_rng(seed_for(knobs.seed, "halving"))
    # Halving uses the first knobs.configs of these. The rest only add curves to replay.
    configs = [random_config(knobs, rng) for _ in range(max(knobs.configs, knobs.recorded))]

    def train(numbers: list[int], epochs: int) -> list[float]:
        trials = trainer.train([configs[number] for number in numbers], epochs)
        return [trial["dev"] for trial in trials]

    cuts = most_cuts(knobs.max_epochs, knobs.eta)
    schedule = rungs(knobs.configs, knobs.max_epochs, knobs.eta, cuts)
    rankings = successive_halving(schedule, train)

    # The chapter replays many more searches on these curves, by looking scores up.
    finished = trainer.train(configs, knobs.max_epochs)
    return Experiment(trainer, schedule, rankings, finished)


if __name__ == "__main__":  # the chapter reads the flags, runs the experiment, and reports on it
    chapter.present(Knobs, experiment, successive_halving, cost, hyperband)
