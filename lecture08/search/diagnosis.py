"""Which knobs matter in a table of trials, by forward selection in a linear regression.

A table is a list of configurations with one score each. A knob may be a number or a choice, and
may be missing from the trials that it does not apply to.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypedDict

from lecture08.search import stats
from lecture08.search.space import Axis, Config, Listed, Scale, is_number, label_of

import numpy as np
import scipy
from numpy.typing import ArrayLike

SPARE_TRIALS = 4  # No knob is said to matter unless the trials are this many more than the knobs.
MAX_KNOBS_COUNTED = 8  # That rule counts at most this many knobs.
MAX_TRIALS_FOR_PARABOLA = 100  # With more trials, a knob's curve is a polynomial of degree 4.
MAX_TRIALS_TO_SHUFFLE = 1000  # With more trials, the F test replaces the permutation test.
MAX_CHOICES = 20  # Beyond this many choices of a knob, the rarer ones count as one.
NEGLIGIBLE = 1e-7  # A vector that is shorter than this is only rounding error.


class Influence(TypedDict):
    correlation: dict[str, float]
    importance: dict[str, float]  # the share of the score's variance that the knob explains
    importance_p: dict[str, float]  # how often shuffled scores are explained as well
    matters: list[str]  # the knobs whose effect is beyond chance, the clearest first


class Fit(NamedTuple):
    """How well one knob explains the residuals of the scores."""

    adjusted_r2: float
    p: float  # by the permutation test, if there was one
    f_test_p: float  # It can be smaller than 1 / shuffles, so it can rank the clear knobs.


def positions(values: Sequence[object], axis: Scale) -> np.ndarray:
    """Where each value lies on the axis, from 0 to 1. NaN where the knob has no number."""
    warped = np.array([axis.warp(value) if is_number(value) else math.nan for value in values])
    low, high = axis.warp(axis.low), axis.warp(axis.high)
    if high > low:
        return (warped - low) / (high - low)
    return np.where(np.isnan(warped), math.nan, 0.5)


def scaled_to_unit_variance(x: np.ndarray) -> np.ndarray:
    """x over its standard deviation. If that is zero, x as it is."""
    deviation = x.std()
    return x / deviation if deviation else x


def design_matrix(values: Sequence[object], axis: Axis) -> np.ndarray:
    """[trial, feature] for one knob: the powers of a number, or an indicator for each choice."""
    if isinstance(axis, Listed):
        labels = list(map(label_of, values))
        common = [label for label, _ in Counter(labels).most_common(MAX_CHOICES)]
        return np.equal.outer(np.array(labels, object), np.array(common, object)).astype(float)
    x = positions(values, axis)
    present = ~np.isnan(x)
    centred = np.zeros(len(x))
    if present.any():
        centred[present] = x[present] - x[present].mean()
    degree = 4 if len(x) > MAX_TRIALS_FOR_PARABOLA else 2
    powers = np.vander(scaled_to_unit_variance(centred), degree + 1)
    powers[~present] = 0
    return powers


def features_of(configs: Sequence[Config], name: str, axis: Axis) -> np.ndarray:
    """A knob's design matrix, centred on the trials that it applies to, and zero elsewhere.

    Whether a knob applies is decided by another knob, which should get the credit for that.
    """
    features = design_matrix([config.get(name) for config in configs], axis)
    applies = np.array([name in config for config in configs])
    if not applies.any():
        return features
    centred = features - features[applies].mean(axis=0)
    centred[~applies] = 0
    return centred


def residuals(columns: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """What is left of the columns after regressing them on an orthonormal basis."""
    return columns - basis @ (basis.T @ columns)


def orthonormal(columns: np.ndarray) -> np.ndarray:
    """An orthonormal basis of the space that the columns span."""
    basis, singular_values, _ = np.linalg.svd(columns, full_matrices=False)
    return basis[:, singular_values > NEGLIGIBLE]


def shuffled_copies(
    residual: np.ndarray, explained: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """[trial, shuffle]: shuffled residuals, as unit vectors orthogonal to the basis `explained`."""
    copies = rng.permuted(np.tile(residual, (count, 1)), axis=1).T
    copies = residuals(copies, explained)
    copies /= np.maximum(np.linalg.norm(copies, axis=0), 1e-12)
    return copies


def fit(basis: np.ndarray, residual: np.ndarray, shuffled: np.ndarray | None, degrees: int) -> Fit:
    """Regress a `residual` of length 1, with these `degrees` of freedom, on a knob's basis."""
    features = basis.shape[1]
    if not 0 < features < degrees:
        return Fit(adjusted_r2=0.0, p=1.0, f_test_p=1.0)
    r2 = min(float(np.sum((residual @ basis) ** 2)), 1)
    adjusted_r2 = max(1 - (1 - r2) * degrees / (degrees - features), 0)
    f_test_p = float(scipy.special.betainc((degrees - features) / 2, features / 2, 1 - r2))
    if shuffled is None:
        return Fit(adjusted_r2, f_test_p, f_test_p)
    r2_by_chance = np.sum((basis.T @ shuffled) ** 2, axis=0)
    shuffles_as_good = int(np.sum(r2_by_chance >= r2 - 1e-12))
    return Fit(adjusted_r2, (1 + shuffles_as_good) / (1 + len(r2_by_chance)), f_test_p)


def influence(
    configs: Sequence[Config],
    scores: ArrayLike,
    axes: Mapping[str, Axis],
    seed: int,
    shuffles: int = 1999,
) -> Influence:
    """Which knobs explain more of the scores than they would of shuffled scores.

    The clearest knob is taken first, and the others are then tested on its residuals. So a
    strong knob neither hides a weak one nor lends its effect to one that happens to follow it.
    """
    y = np.asarray(scores, dtype=float)
    result = Influence(
        correlation={name: correlation(configs, y, name, axis) for name, axis in axes.items()},
        importance=dict.fromkeys(axes, 0.0),
        importance_p=dict.fromkeys(axes, 1.0),
        matters=[],
    )
    if len(y) < min(len(axes), MAX_KNOBS_COUNTED) + SPARE_TRIALS or np.ptp(y) == 0 or not axes:
        return result

    level = (1 - stats.CONFIDENCE) / len(axes)  # Bonferroni's correction for testing every knob
    # No p value can be below 1 / shuffles, so that has to be well under the level.
    shuffles = max(shuffles, math.ceil(5 / level))
    rng = np.random.default_rng(seed)
    candidates = {name: features_of(configs, name, axis) for name, axis in axes.items()}
    # `explained` is an orthonormal basis of the model so far, which at first has only the mean.
    explained = last_added = np.full((len(y), 1), 1 / math.sqrt(len(y)))
    y = residuals(y / np.abs(y).max(), explained)
    y /= np.linalg.norm(y)

    while candidates:
        residual = residuals(y, explained)
        length = np.linalg.norm(residual)
        if not length > NEGLIGIBLE:  # Unlike <=, this also stops at NaN.
            break
        shuffled = None
        if len(y) <= MAX_TRIALS_TO_SHUFFLE:
            shuffled = shuffled_copies(residual, explained, shuffles, rng)
        degrees = len(y) - explained.shape[1]

        fits = {}
        for name in candidates:
            candidates[name] = orthonormal(residuals(candidates[name], last_added))
            fits[name] = fit(candidates[name], residual / length, shuffled, degrees)
            result["importance_p"][name] = fits[name].p
            if not result["matters"]:  # A knob that is never chosen keeps what it explains alone.
                result["importance"][name] = fits[name].adjusted_r2

        significant = [name for name in fits if fits[name].p < level]
        if not significant:
            break
        clearest = min(significant, key=lambda name: (fits[name].f_test_p, -fits[name].adjusted_r2))
        result["matters"].append(clearest)
        result["importance"][clearest] = float(fits[clearest].adjusted_r2 * length**2)
        last_added = candidates.pop(clearest)
        explained = np.hstack([explained, last_added])
    return result


def correlation(configs: Sequence[Config], scores: np.ndarray, name: str, axis: Axis) -> float:
    """Pearson's r between a knob's position on its axis and the score. NaN for a choice."""
    if isinstance(axis, Listed):
        return math.nan
    x = positions([config.get(name) for config in configs], axis)
    present = ~np.isnan(x)
    return stats.correlation(x[present], scores[present])
