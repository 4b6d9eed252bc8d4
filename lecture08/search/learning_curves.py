"""Reading a pair of learning curves. Lesson 11, a project's report and the page's game all use it.

It goes by the curves alone, and knows nothing of the learning rate that made them.
"""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

Shape = Literal["too_low", "too_high", "flat", "overfits", "good", "between"]

LEAST_EPOCHS = 4  # Fewer show no shape.
# Each of these is a share of the error that guessing makes.
NEAR_GUESSING = 0.85  # A training error above this has shown no learning.
LOW = 0.2  # An error below this is low.
FITTED = 0.1  # A training error below this has little left to gain.
SETBACK = 0.04  # A rise by more than this is a setback,
LARGE_SETBACK = 0.2  # and by more than this a large one.
STILL_FALLING = 0.03  # A fall by more than this in the last third shows that training is not done.
SMALL_GAP = 0.08  # between the validation and the training error
LARGE_GAP = 0.12


class Reading(NamedTuple):
    """A shape, and its evidence: the sentence curves_EVIDENCE, which quotes the `errors`."""

    shape: Shape
    evidence: str
    errors: dict[str, float]

    def fields(self, measure: str, show: Callable[[float], str]) -> dict[str, Any]:
        """The fields of that sentence, in the terms of the reader's chart.

        `measure` is the key of the chart's word, and `show` turns an error into the chart's number.
        """
        return {"measure": measure} | {name: show(error) for name, error in self.errors.items()}


def largest_rise(errors: np.ndarray) -> tuple[float, float]:
    """The largest climb of a curve from its lowest so far, as (from, to)."""
    lowest_so_far = np.minimum.accumulate(errors)
    epoch = np.argmax(errors - lowest_so_far)
    return lowest_so_far[epoch], errors[epoch]


def read_curves(
    train_errors: ArrayLike, dev_errors: ArrayLike, guessing: float, noise: float = 0
) -> Reading:
    """Name the shape of a run's training and validation errors, which have a value for each epoch.

    An error may be in any unit, if 0 is perfect. `guessing` is the error of always giving the same
    answer, and `noise` is the standard error of the validation error.
    """
    train, dev = np.asarray(train_errors, float), np.asarray(dev_errors, float)
    if not np.isfinite([train, dev]).all():
        return Reading("too_high", "diverged", {})
    ends = {"train": train[-1], "dev": dev[-1]}
    if not guessing > 0:  # There is nothing to measure the errors by.
        return Reading("between", "no_scale", ends)
    if len(train) < LEAST_EPOCHS:
        return Reading("between", "too_short", ends)

    third = max(len(train) // 3, 2)
    # Any run may stumble in its first epochs, so only the later ones show a setback.
    before, after = largest_rise(train[len(train) // 3 :])
    setback = (after - before) / guessing
    late_error = train[-third:].mean() / guessing
    late_fall = (train[-third - 1] - train[-1]) / guessing
    total_fall = (train[0] - train[-1]) / guessing
    # The smallest gap of the last epochs, so that one unlucky epoch does not make it large.
    gap = (dev - train)[-third:].min() / guessing
    dev_before, dev_after = dev.min(), dev[-1]
    dev_rise = (dev_after - dev_before) / guessing
    chance = 2 * noise / guessing  # The luck of the validation set can make a gap this large.

    never_learns = train.min() > NEAR_GUESSING * guessing and total_fall < 1 - NEAR_GUESSING
    if never_learns and setback <= LARGE_SETBACK:
        return Reading("flat", "flat", {})
    has_recovered = train[-1] < before - SETBACK * guessing
    fails_to_settle = setback > max(SETBACK, chance) and late_error > FITTED and not has_recovered
    if setback > LARGE_SETBACK or fails_to_settle:
        return Reading("too_high", "setback", {"before": before, "after": after})

    # A curve that wobbles on a plateau may also end lower than it was.
    is_still_falling = late_fall > max(STILL_FALLING, 2 * setback)
    if train[-1] > LOW * guessing:
        is_smooth = np.ptp(largest_rise(train)) <= SETBACK * guessing
        if is_still_falling and is_smooth:
            return Reading("too_low", "unfinished", {"train": train[-1]})
        return Reading("between", "unsteady" if is_still_falling else "stalled", ends)
    if dev_rise > max(LARGE_GAP, chance) and dev[-1] - train[-1] > LARGE_GAP * guessing:
        return Reading("overfits", "worsens", {"before": dev_before, "after": dev_after})
    if gap > max(LARGE_GAP, chance):
        return Reading("overfits", "wide_gap", ends)
    if is_still_falling:
        return Reading("between", "nearly_done", {"train": train[-1]})
    if dev[-1] - train[-1] > SMALL_GAP * guessing:
        return Reading("between", "some_gap", ends)
    dev_setback = np.ptp(largest_rise(dev)) / guessing
    if max(setback, dev_rise) > SETBACK or dev_setback > 2 * SETBACK:
        return Reading("between", "unsteady", ends)
    return Reading("good", "good", ends)
