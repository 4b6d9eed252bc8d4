"""What lesson 08 says."""

from functools import partial

from lecture08.chapters.nested import figures
from lecture08.chapters.nested.results import Results
from lecture08.search import stats
from lecture08.show.report import (
    Block,
    Report,
    Row,
    ask,
    details,
    figure,
    note,
    say,
    table,
    takeaway,
)

METHODS = "tuned", "nested", "bootstrap"


def verdict_on(row: Row, method: str) -> str:
    return stats.verdict(row[f"{method}_bias"], "too_high", "too_low", tie="honest")


def judge(row: Row) -> Report:
    """Each estimate against the truth, for the largest search."""
    for method in METHODS:
        verdict = verdict_on(row, method)
        yield say(verdict, method=method, score=row[method], bias=row[f"{method}_bias"], **row)
        unbiased = row["truth"] == 0.5 and (method == "nested" or row["configs"] == 1)
        if verdict != "honest" and unbiased:
            yield say("by_chance")
        elif verdict == "too_high" and method == "bootstrap" and row["configs"] > 1:
            yield from details(say("leak"))
    if row["truth"] != 0.5 and any(verdict_on(row, method) == "too_low" for method in METHODS):
        yield say("smaller_folds")


def conclude(row: Row) -> Block:
    if verdict_on(row, "tuned") == "too_high" and row["configs"] > 1:
        return takeaway(say("takeaway_fooled", **row), say("takeaway_nested", **row))
    return takeaway(say("takeaway_one" if row["configs"] == 1 else "takeaway_unclear", **row))


def report(folds: int, results: Results) -> Report:
    yield note("three_estimates")
    yield ask("ask_coin_flips")
    yield figure("folds", partial(figures.nesting, folds))
    yield table("scores", results["coin_flips"])
    yield from judge(results["coin_flips"][-1])
    yield from details(table("biases", results["coin_flips"]), note("brackets"))

    yield ask("price")
    yield say("cost", **results["fits"][-1])
    yield from details(table("fits", results["fits"]))

    yield ask("ask_real_signal")
    yield figure("scores", partial(figures.scores, results))
    yield from judge(results["real_signal"][-1])
    yield from details(
        table("scores", results["real_signal"]), table("biases", results["real_signal"])
    )
    yield conclude(results["coin_flips"][-1])
