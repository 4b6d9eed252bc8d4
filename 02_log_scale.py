"""Should learning rates be drawn uniformly, or uniformly in their logarithm?

The learning rate is the hyperparameter that sets the size of each training step. It acts by
factors: going from 0.001 to 0.01 changes training as much as going from 0.01 to 0.1. A uniform draw
does not know that. From 0.00001 to 1, it lands above 0.1 nine times in ten. To give every factor of
ten the same chance, draw the exponent uniformly instead. That is called searching on a log scale.

    python 02_log_scale.py
    python 02_log_scale.py --good 0.1 1    # what if the good rates are the large ones?
    python 02_log_scale.py --live

After Bergstra and Bengio, "Random Search for Hyper-Parameter Optimization" (2012).
"""

from dataclasses import dataclass

from lecture08.chapters import log_scale as chapter
from lecture08.chapters.log_scale import Sample

import numpy as np


@dataclass(frozen=True)
class Knobs(chapter.Knobs):
    """Edit these, or give them as flags. --help also lists the shared ones, such as --seed."""

    low: float = 1e-5  # the smallest learning rate drawn
    high: float = 1.0  # the largest
    good: tuple[float, float] = (1e-3, 1e-1)  # the learning rates that would train well
    samples: int = 100_000  # draws of each kind
    chance: float = 0.95  # the report asks how many draws give this chance of a good one
    live: bool = False  # open a window with sliders


def uniform(rng: np.random.Generator, low: float, high: float, count: int) -> np.ndarray:
    """Every stretch of equal length is equally likely."""
    return rng.uniform(low, high, count)


def log_uniform(rng: np.random.Generator, low: float, high: float, count: int) -> np.ndarray:
    """Every factor of ten is equally likely."""
    exponents = rng.uniform(np.log10(low), np.log10(high), count)  # from -5 to 0, say
    return 10**exponents


def share_between(rates: np.ndarray, start: float, end: float) -> float:
    inside = (start <= rates) & (rates <= end)
    return float(inside.mean())


def experiment(knobs: Knobs) -> dict[str, Sample]:
    """Draw learning rates both ways, and count how many are good."""
    rng = np.random.default_rng(knobs.seed)
    found = {}
    for name, draw in [("uniform", uniform), ("log_uniform", log_uniform)]:
        rates = draw(rng, knobs.low, knobs.high, knobs.samples)
        found[name] = Sample(rates, good_share=share_between(rates, *knobs.good))
    return found


if __name__ == "__main__":  # the chapter reads the flags, runs the experiment, and reports on it
    chapter.present(Knobs, experiment)
