"""Check what the script's functions do, so that a student's mistaken edit is named."""

from lecture08.chapters.log_scale.knobs import Knobs
from lecture08.chapters.log_scale.results import Results
from lecture08.script import Fault, Function, Script
from lecture08.search import checks
from lecture08.search.checks import Finding
from lecture08.search.space import Linear, Log, Scale

import numpy as np

CHECK_DRAWS = 10_000  # A check asks the script's function for this many learning rates.


def check_draws(draw: Function, scale: Scale) -> Finding | None:
    """The function must return as many rates as it is asked for, spread evenly on `scale`."""
    rates = draw(np.random.default_rng(0), scale.low, scale.high, CHECK_DRAWS)
    wrong_count = checks.spends(len(rates), CHECK_DRAWS, "draws")
    if wrong_count:
        return wrong_count
    return checks.draws_on_scale(rates, scale, "lr")


def find(script: Script, knobs: Knobs) -> list[Fault]:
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
        share_at_an_end = np.isin(shares["_sample"], knobs.good).mean()
        if not 0.99 - share_at_an_end <= total <= 1.01:
            return script.impossible("shares_do_not_add_up", total=total)
    return []
