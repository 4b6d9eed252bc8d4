"""What lesson 05 says. It quotes root mean squared errors, which are in the units of y."""

import math
from functools import partial

from lecture08.chapters.polynomial_grid import dashboard, fine_print
from lecture08.chapters.polynomial_grid.edges import edges, learned
from lecture08.chapters.polynomial_grid.fine_print import ratio_verdict
from lecture08.chapters.polynomial_grid.knobs import Knobs
from lecture08.chapters.polynomial_grid.noise import Noise
from lecture08.chapters.polynomial_grid.results import Results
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

LARGE = 30  # a y beyond this is far from what a new network puts out


def is_unscaled(results: Results) -> bool:
    return results["largest_y"] > LARGE and not results["standardized"]


def worst_rates(results: Results, found: Noise | None) -> Block:
    """At which end of the learning rates the grid does worst."""
    cells = [trial for trial in results["trials"] if trial["method"] == "grid"]
    lost = [cell["lr"] for cell in cells if cell["status"] == "diverged"]
    finished = [cell["lr"] for cell in cells if cell["status"] == "ok"]
    if lost and finished and np.mean(lost) > np.mean(finished):
        return say("rates_diverge")
    for effect in found["effects"] if found else []:
        if effect["axis"] == "lr" and effect["matters"]:
            key = "rates_too_small" if effect["worst"] < effect["best"] else "rates_too_large"
            return say(key, **effect, times=math.sqrt(effect["factor"]))
    return say("rates_unclear")


def the_map(knobs: Knobs, results: Results, board: partial[Block]) -> Report:
    cells = [trial for trial in results["trials"] if trial["method"] == "grid"]
    rates = results["learning_rates"]
    yield setting("the_map", cells=len(cells), n=knobs.seeds)
    if is_unscaled(results):
        yield setting("the_scale", largest=results["largest_y"], low=min(rates), high=max(rates))
    yield ask("worst_rates")
    result = worst_rates(results, results["noise"])
    yield board(finding=say(f"found_{result.id}"))
    yield from fine_print.divergence(results, "grid")
    if results["winners"]["grid"]:
        yield result
    if result.id == "rates_too_small":
        yield why("because_short_steps")
    elif result.id != "rates_unclear":
        yield why("because_long_steps")


def same_cell(knobs: Knobs, results: Results, found: Noise, best: Cell) -> Report:
    yield setting("the_winner", width=best["width"], lr=best["lr"])
    yield ask("signal")
    draw, about = partial(dashboard.seed_maps, r=results), say("about_seeds")
    counts = dict(found, seeds=knobs.seeds)
    if knobs.seeds == 1 or found["cells"] == 1:
        yield figure("seeds", draw, about=about)
        yield say("one_seed" if knobs.seeds == 1 else "one_cell")
    elif found["distinct"] == 1:
        yield figure("seeds", draw, about=about, finding=say("found_same_winner"))
        yield say("same_winner", **counts)
        yield why("because_clear_lead")
    else:
        yield figure("seeds", draw, about=about, finding=say("found_winners_differ"))
        yield say("winners_differ", **counts)
        yield why("because_seed_reorders")
    yield from details(*fine_print.signal(found))


def why_lines_win(results: Results, best: Cell) -> Report:
    reasons = []
    if best["train_mse"] > results["interpolation_mse"]["val"]:
        reasons.append(why("because_underfits"))
        if is_unscaled(results) and learned(results, best):
            reasons.append(why("because_of_scale"))
    if reasons:
        yield joined("because_of_poor_fit", *reasons)


def against_lines(results: Results, best: Cell, sound: bool) -> Report:
    lines, row = results["interpolation_mse"], results["retrained"]["grid"]
    verdict = ratio_verdict(row) if lines["test"] else None
    yield setting("the_baseline")
    yield ask("any_good")
    finding = say(f"found_lines_{verdict}") if verdict else None
    yield figure("baseline", partial(dashboard.baseline, r=results), finding=finding)
    if results["standardized"]:
        yield say("standardized")
    if not lines["test"]:
        yield say("lines_exact")
    elif not verdict:
        yield say("unstable", method="grid")
    else:
        errors = dict(ours=math.sqrt(row["test_mse"]), theirs=math.sqrt(lines["test"]))
        yield say(f"lines_{verdict}", **errors)
    if verdict == "worse":
        yield from why_lines_win(results, best)
    elif verdict == "better":
        yield why("because_lines_cut_corners")

    yield from details(say("interpolation", **lines))
    if verdict:
        yield from details(*fine_print.retrained("grid", row))
    if sound and verdict == "worse" and is_unscaled(results):
        if best["train_mse"] > lines["val"]:
            yield from details(say("underfits", train_mse=best["train_mse"]))
        yield from details(say("why_worse", largest=results["largest_y"]))


def conclude(knobs: Knobs, results: Results, found: Noise, best: Cell) -> Block:
    if not learned(results, best):
        return takeaway(say("takeaway_flat"))
    if knobs.seeds == 1 or found["cells"] == 1:
        first = say("takeaway_unchecked")
    else:
        key = "takeaway_stable" if found["distinct"] == 1 else "takeaway_luck"
        first = say(key, **found, seeds=knobs.seeds)
    row = results["retrained"]["grid"]
    if not results["interpolation_mse"]["test"] or not row["ratio"]:
        return takeaway(first)
    data = "standardized_data" if results["standardized"] else "raw_data"
    times = math.sqrt(row["ratio"]["value"])
    return takeaway(first, say(f"takeaway_baseline_{ratio_verdict(row)}", data=data, times=times))


def report(knobs: Knobs, results: Results, board: partial[Block], sound: bool = True) -> Report:
    """`board` is the figure that has been filling in. A script that is not `sound` has a fault."""
    best, found = results["winners"]["grid"], results["noise"]
    knobs = knobs.but(seeds=len(results["trials"][0]["val_mse_by_seed"]))  # as they were trained
    yield from details(*fine_print.the_grid(results, knobs.seeds))
    yield from the_map(knobs, results, board)
    if not (best and found):
        yield from fine_print.divergence(results, "random")
        yield takeaway(say("takeaway_no_cell"))
        return
    if sound:  # a winner that is not the best says nothing of where to look
        yield from edges(knobs, results, best)
    yield from same_cell(knobs, results, found, best)
    yield from against_lines(results, best, sound)

    yield from details(ask("which_cell"), *fine_print.winners(results, ["grid"], "winners"))
    if sound:
        yield from details(note("how_chosen"))
    yield from details(*fine_print.other_searches(results, found, sound))
    yield conclude(knobs, results, found, best)
