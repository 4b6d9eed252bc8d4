"""Every report ends in "my change improved accuracy". Is B really better than A?

A is the baseline, a small network, and B is the change: here, a larger hidden size. The claim can
go wrong in two ways. One run of each may differ by luck alone, so train each with several seeds and
give a confidence interval for the gap. And a hyperparameter that both share, such as the learning
rate, may suit only one of them. So tune each with the same budget, and compare them at their best.

    python 10_fair_comparison.py
    python 10_fair_comparison.py --hidden 1 64 --seeds 10    # does a real difference survive?
    python 10_fair_comparison.py --data mine.csv             # your own reviews, with their labels
    python 10_fair_comparison.py --model digits.py --a optimizer=sgd --b optimizer=adam

To compare something else, give --a and --b, or change one line in `contenders`.

After Melis, Dyer and Blunsom (2018), Dodge et al., "Show Your Work" (2019), and Bouthillier et al.,
"Accounting for Variance in Machine Learning Benchmarks" (2021).
"""

import math
from dataclasses import dataclass

import toy_reviews
from lecture08.chapters import fair_comparison as chapter
from lecture08.chapters.fair_comparison import Comparison, Experiment, settings, trainer_for
from lecture08.engine.protocol import Trainer
from lecture08.search.space import Config, rounded

import numpy as np
from scipy.special import stdtrit  # the same as scipy.stats.t.ppf, but quicker to import


@dataclass(frozen=True)
class Knobs(chapter.Knobs):
    """Edit these, or give them as flags. --help also lists the shared ones, such as --seed."""

    hidden: tuple[int, int] = (8, 64)  # hidden units of A and of B
    shared_lr: float = 1e-3  # the learning rate that both get at first
    seeds: int = 5  # runs of each, in one comparison
    budget: int = 8  # learning rates that each may try, when it is tuned
    lr_range: tuple[float, float] = (3e-4, 0.1)  # they are spread over this, on a log scale
    epochs: int = 10  # a run keeps its best epoch
    train_size: int = 500  # training examples
    dev_size: int = 500  # validation examples, which choose
    test_size: int = 2000  # test examples, which judge
    a: tuple[str, ...] = ()  # A's settings, such as dropout=0. Both then have B's hidden size.
    b: tuple[str, ...] = ()  # B's settings, such as dropout=0.5
    model: str = ""  # a model file, such as digits.py, to tune in place of the GRU


def contenders(knobs: Knobs) -> tuple[Config, Config]:
    """What is compared. Try b = a | {"dropout": 0.5}, or b = a | {"layers": 2}."""
    if knobs.a or knobs.b:
        same_size = {"hidden": knobs.hidden[1]}
        return same_size | settings(knobs.a), same_size | settings(knobs.b)
    a = {"hidden": knobs.hidden[0]}
    b = {"hidden": knobs.hidden[1]}
    return a, b


def run_seeds(trainer: Trainer, config: Config, epochs: int, seeds: range) -> np.ndarray:
    """Train once with each seed. correct[run, example] says if a run gets a test example right."""
    trials = trainer.train([config] * len(seeds), epochs, seeds)
    return trainer.score(trials, trainer.data.test)


def tune(trainer: Trainer, config: Config, rates: np.ndarray, epochs: int, seed: int) -> Config:
    """The config with the learning rate that is best on validation. No test example is seen."""
    candidates = [rounded(config | {"lr": rate}) for rate in rates]
    trials = trainer.train(candidates, epochs, [seed] * len(candidates))
    scores = np.nan_to_num([trial["dev"] for trial in trials])  # a diverged trial's NaN becomes 0
    return candidates[scores.argmax()]


def compare(correct_a: np.ndarray, correct_b: np.ndarray) -> Comparison:
    """Each side's mean test accuracy, and a 95% interval for B's minus A's."""
    runs_a = correct_a.mean(axis=1)  # each run's accuracy
    runs_b = correct_b.mean(axis=1)
    accuracy_a = runs_a.mean()  # the mean of all the seeds, never the best one
    accuracy_b = runs_b.mean()
    gap = accuracy_b - accuracy_a

    # Other seeds would give another gap, and so would other test examples. The variances add up.
    from_seeds_a = runs_a.var(ddof=1) / len(runs_a)
    from_seeds_b = runs_b.var(ddof=1) / len(runs_b)
    gap_by_example = correct_b.mean(axis=0) - correct_a.mean(axis=0)
    from_examples = gap_by_example.var(ddof=1) / len(gap_by_example)
    variance = from_seeds_a + from_seeds_b + from_examples

    # With many seeds the margin would be 1.96 * sqrt(variance). But a few seeds give only a rough
    # idea of the variance, so Student's t puts a larger number in place of 1.96. The fewer its
    # "degrees of freedom", the larger. Welch's formula counts them.
    doubt = from_seeds_a**2 / (len(runs_a) - 1) + from_seeds_b**2 / (len(runs_b) - 1)
    degrees = variance**2 / doubt if doubt > 0 else math.inf
    margin = stdtrit(degrees, 0.975) * math.sqrt(variance)
    return Comparison(runs_a, runs_b, accuracy_a, accuracy_b, gap - margin, gap + margin)


def experiment(knobs: Knobs) -> Experiment:
    trainer = trainer_for(knobs, toy_reviews)  # trainer.data has .train, .dev and .test
    a, b = contenders(knobs)
    epochs, runs = knobs.epochs, knobs.seeds

    # First, both at one learning rate. Each side has its own seeds, so the runs are not paired.
    shared_a = run_seeds(trainer, a | {"lr": knobs.shared_lr}, epochs, range(100, 100 + runs))
    shared_b = run_seeds(trainer, b | {"lr": knobs.shared_lr}, epochs, range(200, 200 + runs))
    shared = compare(shared_a, shared_b)

    # Then each at its own best rate. The run that won was partly lucky, so we train afresh.
    rates = np.geomspace(*knobs.lr_range, knobs.budget)
    best_a = tune(trainer, a, rates, epochs, seed=1)
    best_b = tune(trainer, b, rates, epochs, seed=2)
    tuned_a = run_seeds(trainer, best_a, epochs, range(300, 300 + runs))
    tuned_b = run_seeds(trainer, best_b, epochs, range(400, 400 + runs))
    tuned = compare(tuned_a, tuned_b)
    return Experiment(trainer, (a, b), shared, tuned)


if __name__ == "__main__":  # the chapter reads the flags, runs the experiment, and reports on it
    chapter.present(Knobs, experiment)
