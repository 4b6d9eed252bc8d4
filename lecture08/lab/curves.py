"""Learning curves that were recorded from the lessons' GRU. `make curves` records them again."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

FILE = Path(__file__).with_suffix(".npz")
EPOCHS = 9
SIZES = {"train": 500, "dev": 500, "test": 1000}  # The number of reviews in each set.
AXES = {
    "lr": np.geomspace(1e-5, 10, 19),
    "hidden": np.geomspace(8, 64, 4).round(),
    "dropout": np.linspace(0, 0.6, 3),
    "weight_decay": np.geomspace(1e-4, 1, 3),
}


class Curves(NamedTuple):
    """Error rates by [lr, hidden, dropout, weight decay, epoch]. NaN once a run has diverged."""

    train: np.ndarray
    dev: np.ndarray
    test: np.ndarray


@cache
def load() -> Curves:
    """Read the error rates. The file holds the numbers of wrong answers, and -1 for NaN."""
    error_rates = []
    with np.load(FILE, allow_pickle=False) as recorded:
        for part, size in SIZES.items():
            wrong = recorded[part]
            error_rates.append(np.where(wrong < 0, np.nan, wrong / size))
    return Curves(*error_rates)
