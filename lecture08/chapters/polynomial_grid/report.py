"""Choose what lesson 05 says, and in what order.

A *cell* is one combination of hyperparameters, and the *map* shows the error of each of the grid's
cells. The sentences quote root mean squared errors, which are in the units of y.
"""

import math
from functools import partial

from lecture08.chapters.polynomial_grid import figures, fine_print
from lecture08.chapters.polynomial_grid.edges import advise_on_edges, has_learned
from lecture08.chapters.polynomial_grid.fine_print import ratio_verdict
from lecture08.chapters.polynomial_grid.knobs import Knobs
from lecture08.chapters.polynomial_grid.noise import Noise
from lecture08.chapters.polynomial_grid.results import Results, trials_of
from lecture08.engine.mlp_trainer import Cell
from lecture08.show.report import (
    Block,
    Report,
    ask,
    details,
    figure,
    joined,
    note,
    say,
    setting,
    takeaway,
    why,
)

import numpy as np

LARGE_Y = 30  # A y beyond this is far from what a new network puts out.


def is_unscaled(results: Results) -> bool:
    """Whether the network had to learn large y as they are."""
    return results["largest_y"] > LARGE_Y and not results["standardized"]


def worst_rates(results: Results) -> Block:
    """The sentence that says at which end of the learning rates the grid does worst."""
    cells = trials_of(results, "grid")
    diverged_rates = [cell["lr"] for cell in cells if cell["status"] == "diverged"]
    finished_rates = [cell["lr"] for cell in cells if cell["status"] == "ok"]
    has_both_kinds = diverged_rates and finished_rates
    if has_both_kinds and np.mean(diverged_rates) > np.mean(finished_rates):
        return say("rates_diverge")
    effects = results["noise"]["effects"] if results["noise"] else []
    for effect in effects:
        if effect["axis"] == "lr" and effect["matters"]:
            key = "rates_too_small" if effect["worst"] < effect["best"] else "rates_too_large"
            return say(key, **effect, times=math.sqrt(effect["factor"]))
    return say("rates_unclear")


def the_map(knobs: Knobs, results: Results, dashboard_figure: partial[Block]) -> Report:
    """The first question: where on the map is the error highest?"""
    rates = results["learning_rates"]
    yield setting("the_map", cells=len(trials_of(results, "grid")), n=knobs.seeds)
    if is_unscaled(results):
        yield setting("the_scale", largest=results["largest_y"], low=min(rates), high=max(rates))
    yield ask("worst_rates")
    answer = worst_rates(results)
    yield dashboard_figure(finding=say(f"found_{answer.id}"))
    yield from fine_print.divergence(results, "grid")
    if results["winners"]["grid"]:
        yield answer
    if answer.id == "rates_too_small":
        yield why("because_short_steps")
    elif answer.id != "rates_unclear":
        yield why("because_long_steps")


def same_winner_each_seed(knobs: Knobs, results: Results, noise: Noise, best: Cell) -> Report:
    """The second question: does the same cell win under every seed?"""
    yield setting("the_winner", width=best["width"], lr=best["lr"])
    yield ask("signal")
    draw = partial(figures.seed_maps, results=results)
    about = say("about_seeds")
    if knobs.seeds == 1 or noise["cells"] == 1:
        yield figure("seeds", draw, about=about)
        yield say("one_seed" if knobs.seeds == 1 else "one_cell")
    elif noise["distinct"] == 1:  # The same cell wins under every seed.
        yield figure("seeds", draw, about=about, finding=say("found_same_winner"))
        yield say("same_winner", **noise, seeds=knobs.seeds)
        yield why("because_clear_lead")
    else:
        yield figure("seeds", draw, about=about, finding=say("found_winners_differ"))
        yield say("winners_differ", **noise, seeds=knobs.seeds)
        yield why("because_seed_reorders")
    yield from details(*fine_print.signal_or_noise(noise))


def underfits(results: Results, best: Cell) -> bool:
    """Whether the winner misses its training points by more than straight lines miss new ones."""
    return best["train_mse"] > results["interpolation_mse"]["val"]


def why_lines_win(results: Results, best: Cell) -> Report:
    """Explain why straight lines beat the winner, if the reason is that it underfits."""
    if not underfits(results, best):
        return
    reasons = [why("because_underfits")]
    if is_unscaled(results) and has_learned(results, best):
        reasons.append(why("because_of_scale"))
    yield joined("because_of_poor_fit", *reasons)


def verdict_against_lines(results: Results) -> str | None:
    """How the grid's winner compares with straight lines. None if they are exact or it diverged."""
    if results["interpolation_mse"]["test"] == 0:
        return None
    return ratio_verdict(results["retrained"]["grid"])


def against_lines(results: Results, best: Cell, has_no_fault: bool) -> Report:
    """The third question: does the winner beat straight lines between the training points?"""
    lines_mse = results["interpolation_mse"]
    winner = results["retrained"]["grid"]
    verdict = verdict_against_lines(results)
    yield setting("the_baseline")
    yield ask("any_good")
    finding = say(f"found_lines_{verdict}") if verdict else None
    yield figure("baseline", partial(figures.draw_baseline, results=results), finding=finding)
    if results["standardized"]:
        yield say("standardized")
    if lines_mse["test"] == 0:
        yield say("lines_exact")
    elif verdict is None:
        yield say("unstable", method="grid")
    else:
        winner_error = math.sqrt(winner["test_mse"])
        lines_error = math.sqrt(lines_mse["test"])
        yield say(f"lines_{verdict}", ours=winner_error, theirs=lines_error)
    if verdict == "worse":
        yield from why_lines_win(results, best)
    elif verdict == "better":
        yield why("because_lines_cut_corners")

    yield from details(say("interpolation", **lines_mse))
    if verdict:
        yield from details(*fine_print.compare_retrained("grid", winner))
    if has_no_fault and verdict == "worse" and is_unscaled(results):
        if underfits(results, best):
            yield from details(say("underfits", train_mse=best["train_mse"]))
        yield from details(say("why_worse", largest=results["largest_y"]))


def conclude(knobs: Knobs, results: Results, noise: Noise, best: Cell) -> Block:
    """The takeaway: a sentence on the seeds, and one on the baseline if there is a verdict."""
    if not has_learned(results, best):
        return takeaway(say("takeaway_flat"))
    if knobs.seeds == 1 or noise["cells"] == 1:
        on_seeds = say("takeaway_unchecked")
    else:
        key = "takeaway_stable" if noise["distinct"] == 1 else "takeaway_luck"
        on_seeds = say(key, **noise, seeds=knobs.seeds)

    verdict = verdict_against_lines(results)
    ratio = results["retrained"]["grid"]["ratio"]
    if verdict is None or ratio is None:
        return takeaway(on_seeds)
    data = "standardized_data" if results["standardized"] else "raw_data"
    on_baseline = say(f"takeaway_baseline_{verdict}", data=data, times=math.sqrt(ratio["value"]))
    return takeaway(on_seeds, on_baseline)


def report(
    knobs: Knobs, results: Results, dashboard_figure: partial[Block], has_no_fault: bool = True
) -> Report:
    """The whole lesson, in order.

    `dashboard_figure` makes the dashboard's figure block.
    """
    best = results["winners"]["grid"]
    noise = results["noise"]
    # An edited script may have trained another number of seeds than its knob says.
    seeds_trained = len(results["trials"][0]["val_mse_by_seed"])
    knobs = knobs.but(seeds=seeds_trained)
    yield from details(*fine_print.the_grid(results, knobs.seeds))
    yield from the_map(knobs, results, dashboard_figure)
    if not (best and noise):
        yield from fine_print.divergence(results, "random")
        yield takeaway(say("takeaway_no_cell"))
        return
    yield from same_winner_each_seed(knobs, results, noise, best)
    if has_no_fault:  # A faulty script's winner may not be the best cell, so it is no guide.
        yield from advise_on_edges(knobs, results, best)
    yield from against_lines(results, best, has_no_fault)

    yield from details(ask("which_cell"), *fine_print.winners_table(results, ["grid"], "winners"))
    if has_no_fault:
        yield from details(note("how_chosen"))
    yield from details(*fine_print.other_searches(results, noise, has_no_fault))
    yield conclude(knobs, results, noise, best)
