"""No data can be spared for a test set. How do we tune, and still report an honest score?

Cross-validation scores a configuration without a test set: each part of the rows, a "fold", takes
a turn at being held out. But the best of many such scores is a lucky one, as in lesson 04. Nesting
treats the whole tuning as the thing to be scored. An outer loop holds out a fold, an inner loop
tunes on the other rows, and the held-out fold then scores the winner. What we tune here is which
features a simple classifier uses. For the model that you keep, tune once more on all the rows.

    python 08_nested_cross_validation.py
    python 08_nested_cross_validation.py --rows 400    # what if there were more data?

A cheaper cure, the "bootstrap", needs no more training: it chooses on a random resample of the
rows, and scores on those left out (Tsamardinos, Greasidou and Borboudakis, 2018).
"""

from dataclasses import dataclass

from lecture08.chapters import nested as chapter
from lecture08.chapters.nested import Estimates, Experiment
from lecture08.show.progress import track

import numpy as np
from numpy import ndarray


@dataclass(frozen=True)
class Knobs(chapter.Knobs):
    """Edit these, or give them as flags. --help also lists the shared ones, such as --seed."""

    rows: int = 60  # examples in a data set
    features: int = 40  # columns in a data set
    informative: int = 4  # how many of them carry signal, in the case that has any
    signal: float = 1.0  # distance between the classes in each of those, in standard deviations
    chosen: int = 3  # a configuration is a choice of this many features
    configs: tuple[int, ...] = (1, 3, 10, 30, 100)  # sizes of search: configurations tried
    folds: int = 5  # inner and outer
    bootstraps: int = 100  # resamples in the bootstrap correction
    repeats: int = 150  # data sets of each kind


def make_data(
    knobs: Knobs, rows: int, signal: float, rng: np.random.Generator
) -> tuple[ndarray, ndarray]:
    """x[row, feature], and coin-flip labels y. With no signal, x knows nothing of y."""
    x = rng.normal(size=(rows, knobs.features))
    y = rng.integers(2, size=rows)
    x[y == 1, : knobs.informative] += signal
    return x, y


def nearest_mean(configs: ndarray, x: ndarray, y: ndarray, new_x: ndarray) -> ndarray:
    """Learn each class's mean row, and give a new row the class whose mean is nearer.

    configs[config, feature] is 1 for a feature that the configuration uses, and 0 otherwise.
    Returns predictions[config, new row].
    """
    class_0, class_1 = x[y == 0], x[y == 1]
    mean_0 = class_0.sum(axis=0) / max(len(class_0), 1)  # very few rows may lack a class
    mean_1 = class_1.sum(axis=0) / max(len(class_1), 1)
    nearer_to_1 = (new_x - mean_0) ** 2 - (new_x - mean_1) ** 2  # [new row, feature]
    totals = configs @ nearer_to_1.T  # added up over the features that each configuration uses
    return (totals > 0).astype(int)  # positive means nearer to class 1


def split(rows: int, folds: int) -> list[ndarray]:
    """For each fold, True at the rows that it holds out. The rows are already in random order."""
    fold_of_row = np.arange(rows) % folds
    return [fold_of_row == fold for fold in range(folds)]


def cross_validate(configs: ndarray, x: ndarray, y: ndarray, folds: int) -> ndarray:
    """correct[config, row], where each row is predicted by a model that was not trained on it."""
    correct = np.zeros((len(configs), len(y)), dtype=bool)
    for held_out in split(len(y), folds):
        others = ~held_out
        predictions = nearest_mean(configs, x[others], y[others], x[held_out])
        correct[:, held_out] = predictions == y[held_out]
    return correct


def choose(configs: ndarray, correct: ndarray) -> ndarray:
    """The configuration that gets the most rows right, as a table of one row."""
    best = correct.sum(axis=1).argmax()
    return configs[best : best + 1]


def nested(configs: ndarray, x: ndarray, y: ndarray, folds: int) -> float:
    """The rows that score a winner have no part in choosing it."""
    right_answers = 0
    for held_out in split(len(y), folds):  # the outer loop
        train_x, train_y = x[~held_out], y[~held_out]
        correct = cross_validate(configs, train_x, train_y, folds)  # the inner loop
        winner = choose(configs, correct)
        predictions = nearest_mean(winner, train_x, train_y, x[held_out])
        right_answers += np.sum(predictions == y[held_out])
    return right_answers / len(y)


def bootstrap(correct: ndarray, resamples: int, rng: np.random.Generator) -> float:
    """Choose on a resample of the rows, and score on those that it left out. Nothing is trained.

    A resample draws as many rows as there are, with replacement, so about a third are left out.
    correct[config, row] is from cross_validate. For speed, all the resamples are done at once.
    """
    rows = correct.shape[1]
    drawn = rng.integers(rows, size=(resamples, rows))
    # times_drawn[resample, row]: [2, 0, 1] means row 0 twice, row 1 never and row 2 once.
    times_drawn = np.array([np.bincount(resample, minlength=rows) for resample in drawn])
    # right_on_drawn[resample, config]: right answers, where a row drawn twice counts twice.
    right_on_drawn = times_drawn @ correct.T.astype(float)
    winners = right_on_drawn.argmax(axis=1)  # the best configuration in each resample
    left_out = times_drawn == 0
    right_on_left_out = (correct[winners] & left_out).sum(axis=1)
    asked = left_out.sum(axis=1)
    usable = asked > 0  # skip the rare resample that leaves no row out
    return float(np.mean(right_on_left_out[usable] / asked[usable]))


def one_data_set(knobs: Knobs, signal: float, rng: np.random.Generator) -> list[Estimates]:
    """Three estimates of the tuned model's accuracy, and the truth, for each size of search."""
    x, y = make_data(knobs, knobs.rows, signal, rng)
    new_x, new_y = make_data(knobs, 500, signal, rng)  # only a simulation has these for free
    all_configs = chapter.random_configs(knobs, rng)
    estimates = []
    for count in knobs.configs:
        configs = all_configs[:count]
        correct = cross_validate(configs, x, y, knobs.folds)
        tuned_score = correct.mean(axis=1).max()  # tempting, but this score chose the winner
        nested_score = nested(configs, x, y, knobs.folds)
        corrected_score = bootstrap(correct, knobs.bootstraps, rng)  # a cheaper cure
        truth = np.mean(nearest_mean(choose(configs, correct), x, y, new_x) == new_y)
        estimates.append(Estimates(tuned_score, nested_score, corrected_score, truth))
    return estimates


def experiment(knobs: Knobs) -> Experiment:
    """One small data set is mostly luck, so we average over many of each kind."""
    rng = np.random.default_rng(knobs.seed)
    coin_flips, real_signal = [], []
    for _ in track(range(knobs.repeats), knobs.lang):  # track shows a progress bar
        coin_flips.append(one_data_set(knobs, 0, rng))
        real_signal.append(one_data_set(knobs, knobs.signal, rng))
    return Experiment(coin_flips, real_signal)


if __name__ == "__main__":  # the chapter reads the flags, runs the experiment, and reports on it
    chapter.present(Knobs, experiment)
