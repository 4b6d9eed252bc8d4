"""What lesson 01 says."""

from functools import partial
from itertools import pairwise

from lecture08.chapters.grid_vs_random import figures
from lecture08.chapters.grid_vs_random.results import (
    TIE,
    Budget,
    Knobs,
    Method,
    Results,
    points_tried,
)
from lecture08.chapters.grid_vs_random.surface import Surface
from lecture08.search import stats
from lecture08.show.chances import Draws, chance_curves
from lecture08.show.plotting import ORANGE
from lecture08.show.report import (
    Block,
    Report,
    ask,
    details,
    figure,
    joined,
    say,
    setting,
    table,
    takeaway,
    why,
)
from lecture08.show.sentences import decimals

NARROW = 0.25  # a peak that covers less than this share of all configurations
NEAR_THE_TOP = 0.05  # of the way from the lowest score to the highest


def judge(row: Budget) -> Block:
    return say(f"budget_{row['verdict']}", **row)


def surprises(results: Results) -> Report:
    if results["shape"]["failed"]:
        yield say("failed", **results["shape"])
    if not results["exact"]:
        yield say("edited_search")
    if not results["even_grid"]:
        yield say("edited_grid")


def reason_for_winner(
    knobs: Knobs, method: Method, surface: Surface, results: Results
) -> Block | None:
    row, shape, side = results["budgets"][0], results["shape"], knobs.sides[0]
    x, y = points_tried(method.grid_search, surface, side, *knobs.grid_range)
    if not len(x):
        return None
    if row["verdict"] == "grid":
        best = surface(x, y).argmax()
        return why("because_grid_hit", x=x[best], y=y[best])
    if row["verdict"] == "tie":
        room = NEAR_THE_TOP * (shape["highest"] - shape["lowest"]) + TIE
        return why("because_both_at_top") if shape["highest"] - row["grid_best"] <= room else None
    if side > 1 and shape["matters"] in ("x", "y"):
        main = shape["matters"]
        values, other = (x, "y") if main == "x" else (y, "x")
        if surface.best_with(main, values) < row["random_expected"]:  # whatever the other is
            return why("because_few_values", side=side, main=main, other=other)
    return why("because_grid_missed")


def the_score(surface: Surface, results: Results) -> Block:
    shape = results["shape"]
    sentences = [setting(f"what_matters_{shape['matters']}")]
    halfway = (shape["lowest"] + shape["highest"]) / 2
    if shape["matters"] != "neither" and (surface.scores > halfway).mean() < NARROW:
        sentences.append(setting("narrow_peak"))
    return joined("the_score", *sentences, setting("neither_knows"))


def one_budget(
    knobs: Knobs, method: Method, surface: Surface, results: Results, reason: Block | None
) -> Report:
    row = results["budgets"][0]
    yield setting("two_searches", side=knobs.sides[0], n=row["n"])
    yield the_score(surface, results)
    yield ask("one_budget")
    draw = partial(figures.points, knobs, method, surface)
    yield figure("points", draw, about=say("about_points"), finding=say(f"found_{row['verdict']}"))
    digits = decimals(row["grid_best"], row["random_expected"], least=2)
    yield say(f"first_{row['verdict']}", **row, d=digits)
    if reason:
        yield reason


def larger_grid(
    knobs: Knobs, method: Method, surface: Surface, results: Results, sound: bool
) -> Report:
    pairs = pairwise(results["curve"])
    before, after = max(pairs, key=lambda pair: pair[0]["grid_best"] - pair[1]["grid_best"])
    falls = before["grid_best"] - after["grid_best"] > TIE
    draw = partial(
        figures.budget, knobs, method, surface, results, (before, after) if falls else ()
    )
    yield ask("more_budget")
    yield figure("budget", draw, finding=say("found_fall" if falls else "found_no_fall"))
    if falls:
        yield say("grid_falls" if sound else "grid_falls_faulty", a=before, b=after)
        yield why("because_values_moved")
    else:
        yield say("grid_holds", n=results["curve"][-1]["n"])


def how_many(knobs: Knobs, needed: int) -> Report:
    yield setting("good_enough")
    yield ask("how_many")
    draw = partial(
        chance_curves, "chance", [Draws("random", ORANGE, knobs.top, needed)], knobs.chance
    )
    yield figure("chance", draw, finding=say("found_rule", n=needed))
    yield say("rule", n=needed)
    if knobs.top < 1:
        yield why("because_misses_multiply", miss=1 - knobs.top, n=needed, risk=1 - knobs.chance)


def every_budget(results: Results) -> Report:
    yield ask("who_wins")
    yield say(f"shape_{results['shape']['matters']}", **results["shape"])
    yield table("duels" if results["exact"] else "duels_measured", results["budgets"])
    yield table("budgets", results["budgets"])
    yield from map(judge, results["budgets"])
    last = results["budgets"][-1]
    sobol = stats.verdict(last["sobol_mean"], "ahead", "behind", last["random_expected"], least=TIE)
    yield say(f"sobol_{sobol}", **last)


def any_peak(results: Results) -> Report:
    yield ask("any_peak")
    first = "one_axis" if results["shape"]["matters"] == "x" else "own_objective"
    for case, rows in ((first, results["one_axis"]), ("both_axes", results["both_axes"])):
        for verdict in ("random", "grid", "tie"):
            if budgets := [row["n"] for row in rows if row["verdict"] == verdict]:
                yield say(f"{case}_{verdict}", n=budgets)
    averages = [{**row, "case": first} for row in results["one_axis"]]
    yield table("averaged", [*averages, *results["both_axes"]])


def idle_hyperparameters(results: Results) -> Report:
    few, many = results["starving"][0], results["starving"][-1]
    change = stats.ahead(few["grid"] - many["grid"], TIE, "starves", "gains")
    yield ask("idle_knobs", n=few["n"])
    yield figure("starving", partial(figures.starving, results))
    yield table("starving", results["starving"])
    yield say(f"idle_{change}", few=few, many=many)


def conclude(results: Results, reason: Block | None) -> Block:
    row = results["budgets"][0]
    verdict = row["verdict"]
    if verdict == "grid" and not results["exact"]:
        verdict = "grid_measured"
    sentences = [say(f"takeaway_{verdict}", n=row["n"])]
    if reason and reason.id == "because_few_values":
        sentences.append(why("because_more_values"))
    elif reason and reason.id == "because_grid_hit":
        sentences.append(why("because_well_placed"))
    return takeaway(*sentences)


def report(
    knobs: Knobs, method: Method, surface: Surface, results: Results, sound: bool = True
) -> Report:
    """A script that is not `sound` has a fault."""
    reason = reason_for_winner(knobs, method, surface, results)
    yield from surprises(results)
    yield from one_budget(knobs, method, surface, results, reason)
    yield from larger_grid(knobs, method, surface, results, sound)
    yield from how_many(knobs, results["trials_needed"] or 1)
    yield from details(*every_budget(results), *any_peak(results), *idle_hyperparameters(results))
    yield conclude(results, reason)
