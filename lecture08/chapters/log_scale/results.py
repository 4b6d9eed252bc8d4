"""Compare the script's draws with the exact theory, and check the functions that drew them.

`Results` is written to the JSON file, except for the keys that start with an underscore.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypedDict

from lecture08.chapters.log_scale.knobs import Knobs
from lecture08.script import Fault, Function, Script
from lecture08.search import checks, stats
from lecture08.search.checks import Finding
from lecture08.search.space import Linear, Log, Scale

import numpy as np

TIE = 0.01  # Two chances within this fraction of the larger one are too close to call.
CHECK_DRAWS = 10_000  # A check asks the script's function for this many draws.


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
    as_named: bool  # whether the draws agree with the exact shares, which an edit may prevent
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


def better_draw(uniform: Shares, log_uniform: Shares, sample_size: int) -> str:
    """Which kind of draw is good more often: "uniform", "log_uniform" or "tie"."""
    larger_chance = max(uniform["chance"], log_uniform["chance"])
    tolerance = TIE * larger_chance
    if not both_agree_with_theory(uniform, log_uniform):
        # A sampled chance is noisy, so the gap must also exceed two standard errors.
        tolerance += 2 * math.sqrt(2 * larger_chance / sample_size)
    gap = uniform["chance"] - log_uniform["chance"]
    return stats.ahead(gap, tolerance, "uniform", "log_uniform")


def analyse(knobs: Knobs, samples: Mapping[str, Sample], faulty: Sequence[str] = ()) -> Results:
    """Turn the experiment's samples into results. `faulty` names functions that failed a check."""

    def shares_of(name: str, transform: Callable[[np.ndarray], np.ndarray]) -> Shares:
        exact = exact_shares(knobs, transform)
        return compare_with_theory(knobs, samples[name], exact, faulty=name in faulty)

    uniform = shares_of("uniform", lambda rates: rates)
    log_uniform = shares_of("log_uniform", np.log10)
    verdict = better_draw(uniform, log_uniform, knobs.samples)
    return Results(uniform=uniform, log_uniform=log_uniform, verdict=verdict)


def check_draws(draw: Function, scale: Scale) -> Finding | None:
    """The function must return as many rates as it is asked for, spread evenly on `scale`."""
    rates = draw(np.random.default_rng(0), scale.low, scale.high, CHECK_DRAWS)
    if wrong_count := checks.spends(len(rates), CHECK_DRAWS, "draws"):
        return wrong_count
    return checks.draws_on_scale(rates, scale, "lr")


def faults_of(script: Script, knobs: Knobs) -> list[Fault]:
    """Try out the script's functions. One that was renamed or takes other arguments is skipped."""
    linear = Linear(knobs.low, knobs.high)
    log = Log(knobs.low, knobs.high)
    return [
        *script.check("uniform(rng, low, high, count)", check_draws, linear),
        *script.check("log_uniform(rng, low, high, count)", check_draws, log),
    ]


def impossible(script: Script, knobs: Knobs, results: Results) -> list[Fault]:
    """Check the results: the shares below, among and above the good rates must add up to 1."""
    for shares in (results["uniform"], results["log_uniform"]):
        total = shares["below_sampled"] + shares["good_sampled"] + shares["above_sampled"]
        # An edit from <= to < leaves out the draws that equal an end, and that is no mistake.
        at_an_end = np.isin(shares["_sample"], knobs.good).mean()
        if not 0.99 - at_an_end <= total <= 1.01:
            return script.impossible("shares_do_not_add_up", total=total)
    return []
