"""What lesson 02 says."""

from functools import partial

from lecture08.chapters.log_scale import figures
from lecture08.chapters.log_scale.results import Knobs, Results
from lecture08.show.chances import Draws, chance_curves
from lecture08.show.plotting import BLUE, ORANGE
from lecture08.show.report import (
    Block,
    Report,
    ask,
    details,
    figure,
    say,
    setting,
    table,
    takeaway,
    why,
)
from lecture08.show.sentences import percent_decimals


def judge(results: Results) -> Block:
    uniform, log = results["uniform"], results["log_uniform"]
    if not (uniform["as_named"] and log["as_named"]):
        return say("edited_draws", u=uniform, g=log, verdict=results["verdict"])
    if uniform["chance"] == log["chance"] == 0:
        return say("out_of_range")
    return say(f"verdict_{results['verdict']}", u=uniform, g=log)


def reason_for(results: Results, case: str) -> Block:
    uniform, log = results["uniform"], results["log_uniform"]
    if case == "log_uniform" and uniform["above_exact"] > 0.5:
        return why(
            "because_uniform_is_large",
            above=uniform["above_exact"],
            d=percent_decimals(uniform["above_exact"]),
        )
    if case == "uniform" and log["below_exact"] > 0.5:
        return why(
            "because_log_is_small", below=log["below_exact"], d=percent_decimals(log["below_exact"])
        )
    return why(f"because_{case}")


def where(knobs: Knobs, results: Results, case: str) -> Report:
    uniform, log = results["uniform"], results["log_uniform"]
    rows = [{"method": "uniform", **uniform}, {"method": "log_uniform", **log}]
    yield setting("two_draws")
    yield ask("where")
    draw = partial(figures.samples, knobs, results)
    finding = None if case == "measured" else say(f"found_{case}")
    yield figure("samples", draw, about=say("about_samples"), finding=finding)
    if case == "measured":
        yield from (table("drawn", rows), judge(results))
        return
    digits = 0 if case == "out_of_range" else percent_decimals(uniform["chance"], log["chance"])
    yield say(f"good_{case}", u=uniform["chance"], g=log["chance"], d=digits)
    yield reason_for(results, case)
    yield from details(table("drawn", rows), judge(results), table("shares", rows))


def how_many(knobs: Knobs, results: Results) -> Report:
    uniform, log = results["uniform"], results["log_uniform"]
    if not (uniform["trials_needed"] and log["trials_needed"]):
        return
    kinds = [
        Draws("uniform", BLUE, uniform["chance"], uniform["trials_needed"]),
        Draws("log_uniform", ORANGE, log["chance"], log["trials_needed"]),
    ]
    yield ask("how_many")
    draw = partial(chance_curves, "chance", kinds, knobs.chance)
    yield figure("chance", draw, finding=say("found_needed", u=uniform, g=log))
    yield say("needed", u=uniform, g=log)
    if uniform["trials_needed"] != log["trials_needed"]:
        yield why("because_more_misses")


def report(knobs: Knobs, results: Results) -> Report:
    uniform, log = results["uniform"], results["log_uniform"]
    case = results["verdict"] if uniform["chance"] or log["chance"] else "out_of_range"
    if not (uniform["as_named"] and log["as_named"]):  # then the scale need not be the reason
        case = "measured"
    yield from where(knobs, results, case)
    yield from how_many(knobs, results)
    yield takeaway(say(f"takeaway_{case}", u=uniform, g=log))
