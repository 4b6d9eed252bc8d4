"""Choose what lesson 01 says, and in what order.

A `row` is the `Budget` that says how both searches do with n trials each. A grid's *side* is how
many values of each hyperparameter it tries. `method` holds the script's own functions.
"""

from functools import partial
from itertools import pairwise

from lecture08.chapters.grid_vs_random import figures
from lecture08.chapters.grid_vs_random.any_peak import Average
from lecture08.chapters.grid_vs_random.knobs import Knobs
from lecture08.chapters.grid_vs_random.results import Budget, Method, Results, points_tried
from lecture08.chapters.grid_vs_random.surface import TIE, Surface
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

NARROW = 0.25  # A peak is narrow if it covers less than this share of all configurations.
NEAR_THE_TOP = 0.05  # A score is at the top if it is within this share of the scores' range.


def verdict_sentence(row: Budget) -> Block:
    """Say which search wins with this budget. --live shows this sentence too."""
    return say(f"budget_{row['verdict']}", **row)


def effects_of_edits(results: Results) -> Report:
    """Say first if some trials fail, or if a search is not the one that the theory assumes."""
    if results["shape"]["failed"]:
        yield say("failed", **results["shape"])
    random_search_fits_theory = results["exact"]
    if not random_search_fits_theory:
        yield say("edited_search")
    if not results["even_grid"]:
        yield say("edited_grid")


def reason_for_winner(
    knobs: Knobs, method: Method, surface: Surface, results: Results
) -> Block | None:
    """Why the first budget came out as it did. None if the run shows no reason."""
    row = results["budgets"][0]
    shape = results["shape"]
    side = knobs.sides[0]
    x, y = points_tried(method.grid_search, surface, side, *knobs.grid_range)
    if len(x) == 0:
        return None

    if row["verdict"] == "grid":
        best = surface(x, y).argmax()
        return why("because_grid_hit", x=x[best], y=y[best])

    if row["verdict"] == "tie":
        tolerance = NEAR_THE_TOP * (shape["highest"] - shape["lowest"]) + TIE
        if shape["highest"] - row["grid_best"] <= tolerance:
            return why("because_both_at_top")
        return None

    main = shape["matters"]  # which hyperparameter matters: "x", "y", "both" or "neither"
    if side > 1 and main in ("x", "y"):
        values = x if main == "x" else y
        other = "y" if main == "x" else "x"
        # The grid's few values are to blame only if no value of the other would have saved it.
        if surface.best_with(main, values) < row["random_expected"]:
            return why("because_few_values", side=side, main=main, other=other)
    return why("because_grid_missed")


def describe_score(surface: Surface, results: Results) -> Block:
    """Say which hyperparameters matter, and whether the peak is narrow."""
    shape = results["shape"]
    sentences = [setting(f"what_matters_{shape['matters']}")]
    halfway = (shape["lowest"] + shape["highest"]) / 2
    share_under_peak = (surface.sorted_scores > halfway).mean()
    if shape["matters"] != "neither" and share_under_peak < NARROW:
        sentences.append(setting("narrow_peak"))
    return joined("the_score", *sentences, setting("neither_knows"))


def one_budget(
    knobs: Knobs, method: Method, surface: Surface, results: Results, reason: Block | None
) -> Report:
    """The first question: with the same budget, which search scores higher?"""
    row = results["budgets"][0]
    yield setting("two_searches", side=knobs.sides[0], n=row["n"])
    yield describe_score(surface, results)
    yield ask("one_budget")
    draw = partial(figures.draw_points_tried, knobs, method, surface)
    yield figure("points", draw, about=say("about_points"), finding=say(f"found_{row['verdict']}"))
    digits = decimals(row["grid_best"], row["random_expected"], least=2)
    yield say(f"first_{row['verdict']}", **row, d=digits)
    if reason:
        yield reason


def largest_fall(curve: list[Budget]) -> list[Budget]:
    """The two successive grids between which the best score falls most. Empty if it never does."""

    def drop(pair: tuple[Budget, Budget]) -> float:
        smaller, larger = pair
        return smaller["grid_best"] - larger["grid_best"]

    pair = max(pairwise(curve), key=drop)
    return list(pair) if drop(pair) > TIE else []


def larger_grid(
    knobs: Knobs, method: Method, surface: Surface, results: Results, faulty: bool
) -> Report:
    """The second question: does a larger grid always do better?"""
    fall = largest_fall(results["curve"])
    draw = partial(figures.draw_grid_by_budget, knobs, method, surface, results, fall)
    yield ask("more_budget")
    yield figure("budget", draw, finding=say("found_fall" if fall else "found_no_fall"))
    if fall:
        smaller, larger = fall
        yield say("grid_falls_faulty" if faulty else "grid_falls", a=smaller, b=larger)
        yield why("because_values_moved")
    else:
        largest_grid = results["curve"][-1]
        yield say("grid_holds", n=largest_grid["n"])


def how_many_trials(knobs: Knobs, results: Results) -> Report:
    """The third question: how many random trials are enough to reach the best configurations?"""
    needed = results["trials_needed"]
    assert needed is not None  # The limits keep --top above 0.
    curves = [Draws("random", ORANGE, knobs.top, needed)]
    draw = partial(chance_curves, "chance", curves, knobs.chance)
    yield setting("good_enough")
    yield ask("how_many")
    yield figure("chance", draw, finding=say("found_rule", n=needed))
    yield say("rule", n=needed)
    if knobs.top < 1:
        yield why("because_misses_multiply", miss=1 - knobs.top, n=needed, risk=1 - knobs.chance)


def every_budget(results: Results) -> Report:
    """For --details: who wins with each budget, and does a Sobol search beat random search?"""
    yield ask("who_wins")
    yield say(f"shape_{results['shape']['matters']}", **results["shape"])
    yield table("duels" if results["exact"] else "duels_measured", results["budgets"])
    yield table("budgets", results["budgets"])
    for row in results["budgets"]:
        yield verdict_sentence(row)
    largest = results["budgets"][-1]
    sobol_verdict = stats.verdict(
        largest["sobol_mean"],
        above="ahead",
        below="behind",
        par=largest["random_expected"],
        least=TIE,
    )
    yield say(f"sobol_{sobol_verdict}", **largest)


def winners_by_budget(case: str, rows: list[Average]) -> Report:
    """Give one sentence for each verdict, with the budgets at which it holds."""
    for verdict in ("random", "grid", "tie"):
        budgets = [row["n"] for row in rows if row["verdict"] == verdict]
        if budgets:
            yield say(f"{case}_{verdict}", n=budgets)


def any_peak(results: Results) -> Report:
    """For --details: who wins on average, if the peak could lie anywhere?"""
    script_case = "one_axis" if results["shape"]["matters"] == "x" else "own_objective"
    yield ask("any_peak")
    yield from winners_by_budget(script_case, results["one_axis"])
    yield from winners_by_budget("both_axes", results["both_axes"])
    script_rows = [{**row, "case": script_case} for row in results["one_axis"]]
    yield table("averaged", [*script_rows, *results["both_axes"]])


def idle_hyperparameters(results: Results) -> Report:
    """For --details: which search suffers from hyperparameters that do nothing?"""
    few = results["starving"][0]  # the searches' scores with the fewest hyperparameters
    many = results["starving"][-1]  # and with the most
    change = stats.ahead(few["grid"] - many["grid"], TIE, above="starves", below="gains")
    yield ask("idle_knobs", n=few["n"])
    yield figure("starving", partial(figures.draw_idle_hyperparameters, results))
    yield table("starving", results["starving"])
    yield say(f"idle_{change}", few=few, many=many)


def conclude(results: Results, reason: Block | None) -> Block:
    """The takeaway: who won with the first budget, and a short form of the `reason`."""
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
    knobs: Knobs, method: Method, surface: Surface, results: Results, faulty: bool
) -> Report:
    """The whole lesson. `faulty` says that the script failed a check."""
    reason = reason_for_winner(knobs, method, surface, results)
    yield from effects_of_edits(results)
    yield from one_budget(knobs, method, surface, results, reason)
    yield from larger_grid(knobs, method, surface, results, faulty)
    yield from how_many_trials(knobs, results)
    yield from details(*every_budget(results))
    yield from details(*any_peak(results))
    yield from details(*idle_hyperparameters(results))
    yield conclude(results, reason)
