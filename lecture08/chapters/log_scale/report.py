"""Choose what the lesson says, and in what order.

Each question is a step: a setting, the question, a figure, the result and why. A string such as
"two_draws" is the key of a sentence in this folder's .toml file, and the keywords after it fill the
sentence's fields. In those sentences, `u` is uniform, `g` is log-uniform and `d` counts decimals.

A *draw* is one learning rate that is sampled at random. Its *kind* is uniform or log-uniform.
"""

from functools import partial

from lecture08.chapters.log_scale import figures
from lecture08.chapters.log_scale.knobs import Knobs
from lecture08.chapters.log_scale.results import Results, both_agree_with_theory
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


def report(knobs: Knobs, results: Results) -> Report:
    """The whole lesson: two questions, and then the takeaway."""
    outcome = outcome_of(results)
    yield from where_draws_land(knobs, results, outcome)
    yield from how_many_trials(knobs, results)
    yield takeaway(say(f"takeaway_{outcome}", u=results["uniform"], g=results["log_uniform"]))


def outcome_of(results: Results) -> str:
    """How the run came out. This is the last part of the key of several sentences.

    It is "measured" if the draws depart from the theory, so that the scale may not explain them,
    and "out_of_range" if no draw can be good. Otherwise it is the verdict.
    """
    uniform, log_uniform = results["uniform"], results["log_uniform"]
    if not both_agree_with_theory(uniform, log_uniform):
        return "measured"
    if uniform["chance"] == log_uniform["chance"] == 0:
        return "out_of_range"
    return results["verdict"]


def where_draws_land(knobs: Knobs, results: Results, outcome: str) -> Report:
    """The first question: what share of each kind of draw is a good rate?"""
    uniform, log_uniform = results["uniform"], results["log_uniform"]
    rows = [{"method": "uniform", **uniform}, {"method": "log_uniform", **log_uniform}]
    draw_figure = partial(figures.make_samples_figure, knobs, results)
    about = say("about_samples")
    yield setting("two_draws")
    yield ask("where")

    if outcome == "measured":  # The theory does not apply, so show the counts and give no reason.
        yield figure("samples", draw_figure, about=about)
        yield table("drawn", rows)
        yield verdict_sentence(results)
        return

    yield figure("samples", draw_figure, about=about, finding=say(f"found_{outcome}"))
    digits = percent_decimals(uniform["chance"], log_uniform["chance"])
    yield say(f"good_{outcome}", u=uniform["chance"], g=log_uniform["chance"], d=digits)
    yield reason_for(results, outcome)
    yield from details(table("drawn", rows), verdict_sentence(results), table("shares", rows))


def reason_for(results: Results, outcome: str) -> Block:
    """Why the run came out so. If most of the loser's draws miss on one side, that is quoted."""
    too_large = results["uniform"]["above_exact"]
    if outcome == "log_uniform" and too_large > 0.5:
        return why("because_uniform_is_large", above=too_large, d=percent_decimals(too_large))
    too_small = results["log_uniform"]["below_exact"]
    if outcome == "uniform" and too_small > 0.5:
        return why("because_log_is_small", below=too_small, d=percent_decimals(too_small))
    return why(f"because_{outcome}")


def verdict_sentence(results: Results) -> Block:
    """Say which kind of draw wins. --live shows this sentence too, above its sliders."""
    uniform, log_uniform = results["uniform"], results["log_uniform"]
    outcome = outcome_of(results)
    if outcome == "measured":
        return say("edited_draws", u=uniform, g=log_uniform, verdict=results["verdict"])
    if outcome == "out_of_range":
        return say("out_of_range")
    return say(f"verdict_{outcome}", u=uniform, g=log_uniform)


def how_many_trials(knobs: Knobs, results: Results) -> Report:
    """The second question: how many trials does each kind of draw need to find a good rate?"""
    uniform, log_uniform = results["uniform"], results["log_uniform"]
    if uniform["trials_needed"] is None or log_uniform["trials_needed"] is None:
        return
    curves = [
        Draws("uniform", BLUE, uniform["chance"], uniform["trials_needed"]),
        Draws("log_uniform", ORANGE, log_uniform["chance"], log_uniform["trials_needed"]),
    ]
    draw_figure = partial(chance_curves, "chance", curves, knobs.chance)
    yield ask("how_many")
    yield figure("chance", draw_figure, finding=say("found_needed", u=uniform, g=log_uniform))
    yield say("needed", u=uniform, g=log_uniform)
    if uniform["trials_needed"] != log_uniform["trials_needed"]:
        yield why("because_more_misses")
