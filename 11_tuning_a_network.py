"""Tune a network from start to finish, in the order that works in practice.

First train the default configuration. That is the baseline, which tuning has to beat. Look at its
learning curves, since their shape tells you what to change. Then search one thing at a time, and
begin with the learning rate. If the best value lies at an edge of the range, search beyond that
edge. Last, train the winner and the defaults again with new seeds, and compare them on the test
set. Keep the defaults unless the winner is better by more than chance.

    python 11_tuning_a_network.py
    python 11_tuning_a_network.py --curve-rates 0.05 2   # what do these rates' curves look like?
    python 11_tuning_a_network.py --model mine.py        # your own model file

The model and its data are in digits.py. `lecture08 project DIR` gives you a search to take away.

After Godbole, Dahl, Gilmer, Shallue and Nado, "Deep Learning Tuning Playbook" (2023).
"""

from dataclasses import dataclass

from lecture08.chapters import tuning_a_network as chapter
from lecture08.chapters.tuning_a_network import Experiment, trainer_for
from lecture08.engine.protocol import Trainer, Trial
from lecture08.search.space import Config, rounded

import numpy as np


@dataclass(frozen=True)
class Knobs(chapter.Knobs):
    """Edit these, or give them as flags. --help also lists the shared ones, such as --seed."""

    default_lr: float = 1e-3  # the default learning rate, which is PyTorch's for Adam
    default_hidden: int = 16  # the default size of the model
    first_range: tuple[float, float] = (1e-4, 3e-3)  # the learning rates of the first round
    budget: int = 5  # trials in each round
    rounds: int = 3  # the most rounds
    seeds: int = 5  # runs of the winner and of the defaults, in the last comparison
    epochs: int = 10  # a trial keeps its best epoch
    train_size: int = 500  # training examples
    dev_size: int = 500  # validation examples, which choose
    test_size: int = 750  # test examples, which judge
    curve_rates: tuple[float, ...] = (2e-4, 0.15, 0.2, 0.3, 0.4, 0.5)  # we show 3 of their curves
    few_examples: int = 40  # one more run has only so many training examples
    model: str = "digits.py"  # the model file to tune


def default_config(knobs: Knobs) -> Config:
    """What we would train if we did no tuning at all."""
    return {
        "lr": knobs.default_lr,
        "hidden": knobs.default_hidden,
        "dropout": 0.0,
        "weight_decay": 0.01,
    }


def best_trial(trials: list[Trial]) -> Trial:
    """The trial with the best validation score. How well it fits the training set plays no part."""
    # trial["dev"] is the validation accuracy of the trial's best epoch: that is early stopping.
    # trial["curve"] and trial["train_curve"] have each epoch's validation and training accuracy.
    scores = [trial["dev"] for trial in trials]
    return trials[np.nan_to_num(scores).argmax()]  # a diverged trial's NaN becomes 0


def next_rates(tried: list[float], best: float, count: int) -> list[float]:
    """Rates beyond the edge at which the best one lies. If it lies inside, there are none."""
    lowest, highest = min(tried), max(tried)
    step = (highest / lowest) ** (1 / (len(tried) - 1))  # the factor between two neighbours
    if best == highest:
        return [highest * step**i for i in range(1, count + 1)]
    if best == lowest:
        return [lowest / step**i for i in range(1, count + 1)]
    return []


def tune_rate(trainer: Trainer, defaults: Config, knobs: Knobs) -> list[list[Trial]]:
    """Search the learning rate alone, and return the trials of each round."""
    rounds = []
    trials = []
    rates = list(np.geomspace(*knobs.first_range, knobs.budget))  # evenly, on a log scale
    for _ in range(knobs.rounds):
        configs = [rounded(defaults | {"lr": rate}) for rate in rates]
        rounds.append(trainer.train(configs, knobs.epochs))
        trials += rounds[-1]
        tried = [trial["lr"] for trial in trials]
        rates = next_rates(tried, best_trial(trials)["lr"], knobs.budget)
        if not rates:
            break
    return rounds


def retrain(trainer: Trainer, config: Config, epochs: int, seeds: range) -> np.ndarray:
    """Train once with each seed. correct[run, example] says if a run gets a test example right."""
    trials = trainer.train([config] * len(seeds), epochs, seeds)
    return trainer.score(trials, trainer.data.test)


def experiment(knobs: Knobs) -> Experiment:
    trainer = trainer_for(knobs)  # trainer.data has .train, .dev (validation) and .test

    # 1. The baseline.
    defaults = default_config(knobs)
    [baseline] = trainer.train([defaults], knobs.epochs)  # a list of one trial

    # 2. The search, on the validation set.
    rounds = tune_rate(trainer, defaults, knobs)
    winner = best_trial([trial for trials in rounds for trial in trials])
    tuned = defaults | {"lr": winner["lr"]}  # a copy of the defaults, with the winner's rate

    # 3. The verdict, on the test set. The run that won was partly lucky, so we train afresh.
    defaults_correct = retrain(trainer, defaults, knobs.epochs, range(100, 100 + knobs.seeds))
    tuned_correct = retrain(trainer, tuned, knobs.epochs, range(200, 200 + knobs.seeds))
    return Experiment(trainer, baseline, rounds, defaults, tuned, defaults_correct, tuned_correct)


if __name__ == "__main__":  # the chapter reads the flags, runs the experiment, and reports on it
    chapter.present(Knobs, experiment)
