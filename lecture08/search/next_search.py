"""Where a search should look next. Lessons 03 and 05 and the audit all decide it here."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Literal

from lecture08.knobs import Range
from lecture08.search.diagnosis import Influence, positions
from lecture08.search.space import Axis, Config, Listed, Log, Scale

import numpy as np
from numpy.typing import ArrayLike

EDGE = 0.1  # A value within this share of a range's end is at its edge.
ZOOM = 0.25  # A finer search reaches this share of the old range to each side of the winner.
BINS = 5  # To see a knob's trend, the trials are cut into this many bins along it.
STILL_RISING = 0.15  # The score still rises if the last bin gains this share of the whole rise.
MIN_IMPORTANCE = 0.2  # From this on, a knob's own trend stands out from the others' noise.
BEST_FEW = 5  # This many best trials at one end show an edge, even if the trend is noisy.
NO_LIMITS = (-math.inf, math.inf)

# A range of learning rates that covers these cannot be blamed if a search learned nothing.
LOWEST_USUAL_RATE = 1e-5
HIGHEST_USUAL_RATE = 1

End = Literal["low", "high"]


def edge(axis: Axis, value: object, limits: Range = NO_LIMITS) -> End | None:
    """The end of the range that the value is at, if the range could go further there."""
    if isinstance(axis, Listed) or axis.low == axis.high or not isinstance(value, int | float):
        return None
    floor, ceiling = limits
    position = axis.position(value)
    if position < EDGE and axis.low > floor and axis.low != 0:
        return "low"
    if position > 1 - EDGE and axis.high < ceiling:
        return "high"
    return None


def climbing(configs: Sequence[Config], scores: ArrayLike, name: str, axis: Axis) -> End | None:
    """The end of a knob's range at which the score is at its highest, and still rising."""
    if isinstance(axis, Listed):
        return None
    x = positions([config.get(name) for config in configs], axis)
    present = ~np.isnan(x)
    x = x[present]
    y = np.asarray(scores, dtype=float)[present]
    distinct = sorted(set(x))
    if len(distinct) < 2:
        return None
    if len(distinct) <= BINS:
        bins = [y[x == value] for value in distinct]
    else:
        bins = np.array_split(y[x.argsort(kind="stable")], min(BINS, len(y) // 2))
    medians = np.array([np.median(scores_in_bin) for scores_in_bin in bins])
    clear_rise = STILL_RISING * np.ptp(medians)
    if medians[0] == medians.max() and medians[0] - medians[1] > clear_rise:
        return "low"
    if medians[-1] == medians.max() and medians[-1] - medians[-2] > clear_rise:
        return "high"
    return None


def crowded_end(configs: Sequence[Config], scores: ArrayLike, name: str, axis: Axis) -> End | None:
    """The end of a grid's range at whose very last value all of the best few trials lie."""
    if isinstance(axis, Listed):
        return None
    x = positions([config.get(name) for config in configs], axis)
    y = np.asarray(scores, dtype=float)
    if len(y) <= BEST_FEW or np.isnan(x).all():
        return None
    of_the_best = x[y >= np.sort(y)[-BEST_FEW]]
    if np.all(of_the_best == np.nanmin(x)):
        return "low"
    return "high" if np.all(of_the_best == np.nanmax(x)) else None


def still_climbing(
    configs: Sequence[Config], scores: ArrayLike, axes: Mapping[str, Axis], influence: Influence
) -> dict[str, End]:
    """The knobs that matter most, and whose range stops before the score does."""
    major = [
        name for name in influence["matters"] if influence["importance"][name] >= MIN_IMPORTANCE
    ]
    ends = {name: climbing(configs, scores, name, axes[name]) for name in major}
    return {name: end for name, end in ends.items() if end}


def wider(axis: Scale, ends: Collection[End], limits: Range = NO_LIMITS) -> Scale:
    """The range, reaching further at these ends.

    A linear range grows by its own length. A log range grows by a factor of 100, or by a factor of
    3 if it holds whole numbers.
    """
    low, high = axis.warp(axis.low), axis.warp(axis.high)
    reach = high - low  # On a log axis, this is in powers of ten.
    if isinstance(axis, Log):
        reach = math.log10(3) if axis.integer else 2
    if "low" in ends:
        low -= reach
    if "high" in ends:
        high += reach
    return between(axis, low, high, limits)


def narrower(axis: Scale, good: Sequence[float], margin: float, limits: Range) -> Scale:
    """The range of the good values, with this share of the old range more at each end."""
    reach = margin * (axis.warp(axis.high) - axis.warp(axis.low))
    return between(axis, axis.warp(min(good)) - reach, axis.warp(max(good)) + reach, limits)


def next_range(
    axis: Scale,
    ends: Collection[End],
    good: Sequence[float] = (),
    margin: float = ZOOM,
    limits: Range = NO_LIMITS,
) -> Scale | None:
    """The range for the next search, or None if there is no reason or no room to change it.

    It reaches further at the `ends` that stop too soon. Only if there are none does it close in on
    the `good` values.
    """
    if ends:
        new = wider(axis, ends, limits)
        return new if new.low < axis.low or new.high > axis.high else None
    return narrower(axis, good, margin, limits) if good else None


def suspect_ends(rates: Scale) -> list[End]:
    """Where the good learning rates may lie, if a search over these learned nothing."""
    ends: list[End] = []
    if rates.low > LOWEST_USUAL_RATE:
        ends.append("low")
    if rates.high < HIGHEST_USUAL_RATE:
        ends.append("high")
    return ends


def between(axis: Scale, start: float, end: float, limits: Range) -> Scale:
    """The axis between two points of its own scale, in round numbers and within the limits."""
    low, high = axis.unwarp(start), axis.unwarp(end)
    if axis.integer:
        low, high = math.floor(round(low, 6)), math.ceil(round(high, 6))
    else:
        low, high = float(f"{low:.3g}"), float(f"{high:.3g}")
    floor, ceiling = limits
    low, high = max(low, floor), min(high, ceiling)
    return replace(axis, low=low, high=high) if low < high else axis
