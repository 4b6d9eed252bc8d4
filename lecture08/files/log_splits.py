"""Measuring the cross-validation of a fitted scikit-learn search.

The audit's test on fold scores needs the number of folds in one repeat, and the size of a test set
beside that of a training set. A search does not record those, so its splitter is run again.

A *split* is one pair of a training set and a test set, and `count` is the number of splits.
"""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any

from lecture08.files.log_sources import Splits

import numpy as np

# Without the real data, a splitter is run on made-up data of both these sizes.
FEW_ROWS = 1200
MANY_ROWS = 20 * FEW_ROWS
# If the two ratios of test to training rows differ by less than this share, size does not matter.
RATIO_TOLERANCE = 0.05
# Where size does matter and is unknown, a quarter of the rows are assumed to be for testing.
GUESSED_TEST_TO_TRAIN = 1 / 3
# Many fitted estimators keep the number of their training rows in one of these attributes.
ROW_COUNTS = ("n_samples_fit_", "shape_fit_", "n_samples_seen_", "n_samples_", "_n_samples")


def splits_of(search: Any, data: Sequence[Any]) -> Splits | None:
    """Describe a search's splits, if possible. `data` are the arguments of its fit, or empty."""
    cv: Any = getattr(search, "cv", None)
    count = getattr(search, "n_splits_", 0)
    if isinstance(cv, Iterable):  # This is a list of splits, or a generator that is used up.
        return measure(list(cv), count)

    if not hasattr(cv, "split") or "KFold" in type(cv).__name__:
        # None, a number and every KFold all mean k-fold cross-validation, whose sizes are known.
        folds = count // getattr(cv, "n_repeats", 1)
        if folds < 2:
            return None
        return Splits(folds, 1 / (folds - 1), overlap=False, guessed=False)

    if data:
        return measure(list(itertools.islice(cv.split(*data), count)), count)
    return splits_without_data(cv, count, getattr(search, "best_estimator_", None))


def splits_without_data(cv: Any, count: int, estimator: Any) -> Splits | None:
    """Describe the `count` splits of a splitter, when the data that it split are not at hand."""
    splitter = type(cv).__name__
    if splitter.startswith("Leave"):
        # For LeaveOneOut and its relatives, only one number of rows gives this number of splits.
        for rows in range(2, count + 2):
            if splits := measure_on_made_up_data(cv, count, rows):
                return splits
        return None

    # The estimator may know the number of rows. That is no help if the splitter counts groups.
    fitted_rows = rows_fitted(estimator)
    if fitted_rows and "Group" not in splitter:
        splits = measure_on_made_up_data(cv, count, fitted_rows)
        if splits:
            return splits

    on_few = measure_on_made_up_data(cv, count, FEW_ROWS)
    on_many = measure_on_made_up_data(cv, count, MANY_ROWS)
    if not on_many:
        return None
    if on_few:
        change_in_ratio = abs(on_few.test_to_train / on_many.test_to_train - 1)
        if change_in_ratio < RATIO_TOLERANCE:
            return on_many
    # Random test sets may miss each other among many rows, and yet overlap in the real data.
    overlap = on_many.overlap or hasattr(cv, "random_state")
    return Splits(count, GUESSED_TEST_TO_TRAIN, overlap, guessed=True)


def rows_fitted(estimator: Any) -> int | None:
    """Return how many rows an estimator or a pipeline was fitted on, if it remembers."""
    steps = [step for _, step in getattr(estimator, "steps", [])]
    for step in steps or [estimator]:
        attributes = getattr(step, "__dict__", {})
        if "tree_" in attributes:
            return int(step.tree_.n_node_samples[0])  # Every row passes through the root.
        for name in ROW_COUNTS:
            if name in attributes:
                return int(np.ravel(attributes[name])[0])
    return None


def measure_on_made_up_data(cv: Any, count: int, rows: int) -> Splits | None:
    """Run a splitter on rows of two classes. Return None unless it gives `count` splits."""
    features = np.zeros((rows, 1))
    labels = np.arange(rows) % 2
    data: list[np.ndarray] = [features, labels]
    if "Group" in type(cv).__name__:
        data.append(np.arange(rows))  # Each row is a group of its own.
    try:
        if cv.get_n_splits(*data) != count:
            return None
        return measure(list(cv.split(*data)), count)
    except (ValueError, TypeError, IndexError):  # The splitter needs the real data.
        return None


def measure(splits: Sequence[tuple[Any, Any]], count: int) -> Splits | None:
    """Describe pairs of training and test rows. Return None unless there are `count` of them."""
    if len(splits) != count or count < 2:
        return None
    train_sets = [as_indices(train) for train, _ in splits]
    test_sets = [as_indices(test) for _, test in splits]
    test_to_train = sum(map(len, test_sets)) / sum(map(len, train_sets))
    folds = folds_in_one_repeat(test_sets)
    if folds is None:
        return Splits(count, test_to_train, overlap=True, guessed=False)
    return Splits(folds, test_to_train, overlap=False, guessed=False)


def as_indices(rows: Any) -> np.ndarray:
    """Return the indices of some rows, which may be given as indices or as a boolean mask."""
    array = np.asarray(rows)
    return np.flatnonzero(array) if array.dtype == bool else array


def folds_in_one_repeat(test_sets: Sequence[np.ndarray]) -> int | None:
    """Return how many consecutive test sets make one repeat, or None if the test sets overlap.

    A repeat is all of the splits, or else a run of them that tests every row exactly once.
    """
    if are_disjoint(test_sets):
        return len(test_sets)
    count = len(test_sets)
    tested_rows = len(np.unique(np.concatenate(test_sets)))
    for folds in range(2, count):
        rows_in_first_repeat = sum(map(len, test_sets[:folds]))
        if count % folds != 0 or rows_in_first_repeat != tested_rows:
            continue
        repeats = [test_sets[start : start + folds] for start in range(0, count, folds)]
        if all(map(are_disjoint, repeats)):
            return folds
    return None


def are_disjoint(test_sets: Sequence[np.ndarray]) -> bool:
    rows = np.concatenate(test_sets)
    return len(np.unique(rows)) == len(rows)
