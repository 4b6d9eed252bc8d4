"""What lesson 02's knobs allow, its checks, and its samples beside the exact shares."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypedDict

from lecture08.errors import LessonError
from lecture08.knobs import BaseKnobs, Range
from lecture08.script import Fault, Function, Script
from lecture08.search import checks, stats
from lecture08.search.checks import Finding
from lecture08.search.space import Linear, Log, Scale

import numpy as np

DRAWS = 10_000
TIE = 0.01  # chances within this fraction of each other are too close to call


class Knobs(BaseKnobs):
    low: float
    high: float
    good: Range
    samples: int
    chance: float
    live: bool

    LIMITS = dict(low=(1e-30, 1e30), high=(1e-30, 1e30), good=(1e-30, 1e30))
    LIMITS |= dict(samples=(1, 10_000_000), chance=(0.01, 0.9999))
    QUICK = dict(samples=10_000)

    def check(self) -> None:
        if self.low * (1 + 1e-9) >= self.high:
            raise LessonError(f"--low is {self.low:g}; it must be below --high ({self.high:g})")


def draws(function: Function, scale: Scale) -> Finding | None:
    rates = function(np.random.default_rng(0), scale.low, scale.high, DRAWS)
    return checks.spends(len(rates), DRAWS, "draws") or checks.draws_on_scale(rates, scale, "lr")


def faults_of(script: Script, knobs: Knobs) -> list[Fault]:
    linear, log = Linear(knobs.low, knobs.high), Log(knobs.low, knobs.high)
    return [
        *script.check("uniform(rng, low, high, count)", draws, linear),
        *script.check("log_uniform(rng, low, high, count)", draws, log),
    ]


class Sample(NamedTuple):
    rates: np.ndarray
    good_share: float


class Shares(TypedDict):
    """How much falls below, in and above the good interval."""

    below_exact: float
    good_exact: float
    above_exact: float
    below_sampled: float
    good_sampled: float
    above_sampled: float
    as_named: bool  # whether the draws agree with the exact shares; an edit may change them
    chance: float  # of a good draw: exact if they agree, and otherwise as sampled
    trials_needed: int | None
    _sample: np.ndarray


class Results(TypedDict):
    uniform: Shares
    log_uniform: Shares
    verdict: str


def impossible(script: Script, knobs: Knobs, results: Results) -> list[Fault]:
    """Each draw is below, among or above the good rates."""
    for found in results["uniform"], results["log_uniform"]:
        total = found["below_sampled"] + found["good_sampled"] + found["above_sampled"]
        on_an_edge = np.isin(found["_sample"], knobs.good).mean()  # which an edit may not count
        if not 0.99 - on_an_edge <= total <= 1.01:
            return script.impossible("shares_do_not_add_up", total=total)
    return []


def shares(
    knobs: Knobs, sample: Sample, scale: Callable[[np.ndarray], np.ndarray], sound: bool
) -> Shares:
    edges = np.clip([knobs.low, *knobs.good, knobs.high], knobs.low, knobs.high)
    lengths = np.diff(scale(edges))  # on the scale on which the draws are even
    exact = lengths / lengths.sum()
    rates = np.asarray(sample.rates)
    below, above = np.mean(rates < knobs.good[0]), np.mean(rates > knobs.good[1])
    sampled = np.array([below, sample.good_share, above])
    margin = math.sqrt(10 / len(rates))  # Hoeffding's
    as_named = sound and bool(np.abs(sampled - exact).max() < margin)
    chance = exact[1] if as_named else sample.good_share
    return Shares(
        below_exact=exact[0],
        good_exact=exact[1],
        above_exact=exact[2],
        below_sampled=sampled[0],
        good_sampled=sampled[1],
        above_sampled=sampled[2],
        as_named=as_named,
        chance=chance,
        trials_needed=stats.trials_needed(chance, knobs.chance),
        _sample=rates,
    )


def analyse(knobs: Knobs, samples: Mapping[str, Sample], faulty: Sequence[str] = ()) -> Results:
    linear = shares(knobs, samples["uniform"], np.asarray, "uniform" not in faulty)
    log = shares(knobs, samples["log_uniform"], np.log10, "log_uniform" not in faulty)
    larger = max(linear["chance"], log["chance"])
    noise = (
        0 if linear["as_named"] and log["as_named"] else 2 * math.sqrt(2 * larger / knobs.samples)
    )
    verdict = stats.ahead(
        linear["chance"] - log["chance"], TIE * larger + noise, "uniform", "log_uniform"
    )
    return Results(uniform=linear, log_uniform=log, verdict=verdict)
