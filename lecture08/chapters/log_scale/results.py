"""Compare the script's draws with the exact theory.

A *draw* is one learning rate that is sampled at random. Its *kind* is uniform or log-uniform.
`Results` is written to the JSON file, except for the keys that start with an underscore.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypedDict

from lecture08.chapters.log_scale.knobs import Knobs
from lecture08.search import stats

import numpy as np

TIE = 0.01  # Two chances within this fraction of the larger one are too close to call.


class Sample(NamedTuple):
    """What the script's experiment returns for one kind of draw."""

    rates: np.ndarray
    good_share: float


class Shares(TypedDict):
    """The shares of one kind of draw that fall below, among and above the good rates."""

    below_exact: float
    good_exact: float
    above_exact: float
    below_sampled: float
    good_sampled: float
    above_sampled: float
    as_named: bool  # whether the sampled shares agree with the exact ones. An edit can break this.
    chance: float  # the chance of a good draw: exact if they agree, and otherwise as sampled
    trials_needed: int | None  # None if no draw is good
    _sample: np.ndarray  # the rates that were drawn


class Results(TypedDict):
    uniform: Shares
    log_uniform: Shares
    verdict: str  # which kind of draw is good more often: "uniform", "log_uniform" or "tie"


def exact_shares(knobs: Knobs, transform: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """The shares below, among and above the good rates, if `transform(rate)` is uniform."""
    edges = np.clip([knobs.low, *knobs.good, knobs.high], knobs.low, knobs.high)
    lengths = np.diff(transform(edges))
    return lengths / lengths.sum()


def compare_with_theory(knobs: Knobs, sample: Sample, exact: np.ndarray, faulty: bool) -> Shares:
    """Put a sample's shares beside the exact ones, and decide which of them the lesson quotes."""
    rates = np.asarray(sample.rates)
    lowest_good, highest_good = knobs.good
    below_exact, good_exact, above_exact = exact
    below_sampled = float(np.mean(rates < lowest_good))
    above_sampled = float(np.mean(rates > highest_good))
    sampled = np.array([below_sampled, sample.good_share, above_sampled])

    # By Hoeffding's inequality, chance moves a share this far with probability under 2 exp(-20).
    margin = math.sqrt(10 / len(rates))
    agrees = not faulty and bool(np.abs(sampled - exact).max() < margin)
    chance = good_exact if agrees else sample.good_share
    return Shares(
        below_exact=below_exact,
        good_exact=good_exact,
        above_exact=above_exact,
        below_sampled=below_sampled,
        good_sampled=float(sample.good_share),
        above_sampled=above_sampled,
        as_named=agrees,
        chance=chance,
        trials_needed=stats.trials_needed(chance, knobs.chance),
        _sample=rates,
    )


def both_agree_with_theory(uniform: Shares, log_uniform: Shares) -> bool:
    return uniform["as_named"] and log_uniform["as_named"]


def better_kind(uniform: Shares, log_uniform: Shares, sample_size: int) -> str:
    """Which kind of draw is good more often: "uniform", "log_uniform" or "tie"."""
    larger_chance = max(uniform["chance"], log_uniform["chance"])
    tolerance = TIE * larger_chance
    if not both_agree_with_theory(uniform, log_uniform):
        # A sampled chance is noisy, so the gap must also exceed two standard errors.
        tolerance += 2 * math.sqrt(2 * larger_chance / sample_size)
    gap = uniform["chance"] - log_uniform["chance"]
    return stats.ahead(gap, tolerance, above="uniform", below="log_uniform")


def analyse(knobs: Knobs, samples: Mapping[str, Sample], faulty: Sequence[str] = ()) -> Results:
    """Turn the experiment's samples into results. `faulty` names functions that failed a check."""

    def shares_of(name: str, transform: Callable[[np.ndarray], np.ndarray]) -> Shares:
        exact = exact_shares(knobs, transform)
        return compare_with_theory(knobs, samples[name], exact, faulty=name in faulty)

    uniform = shares_of("uniform", lambda rates: rates)
    log_uniform = shares_of("log_uniform", np.log10)
    verdict = better_kind(uniform, log_uniform, knobs.samples)
    return Results(uniform=uniform, log_uniform=log_uniform, verdict=verdict)
