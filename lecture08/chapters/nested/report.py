"""What lesson 08 says."""

from functools import partial

from lecture08.chapters.nested import figures
from lecture08.chapters.nested.results import Fits, Knobs, Results
from lecture08.search import stats
from lecture08.show.report import (
    Block,
    Report,
    Row,
    ask,
    details,
    figure,
    joined,
    note,
    say,
    setting,
    table,
    takeaway,
    why,
)
from lecture08.show.sentences import percent_decimals

METHODS = "tuned", "nested", "bootstrap"
LITTLE = 0.06  # an estimate may fall this far short of the truth for training on fewer rows
SMALL_BIAS = 0.02


def verdict_on(row: Row, method: str) -> str:
    return stats.verdict(row[f"{method}_bias"], "too_high", "too_low", tie="honest")


def is_far_off(row: Row, method: str) -> bool:
    return verdict_on(row, method) != "honest" and stats.beyond_noise(row[f"{method}_bias"])


def judge(row: Row, sound: bool) -> Report:
    """Each estimate against the truth. A cause is given only if the script has no fault."""
    for method in METHODS:
        verdict = verdict_on(row, method)
        yield say(verdict, method=method, score=row[method], bias=row[f"{method}_bias"], **row)
        unbiased = row["truth"] == 0.5 and (method == "nested" or row["configs"] == 1)
        if sound and verdict != "honest" and unbiased:
            yield say("not_by_chance" if is_far_off(row, method) else "by_chance")
        elif sound and verdict == "too_high" and method == "bootstrap" and row["configs"] > 1:
            yield say("leak")


def furthest(row: Row, sound: bool) -> Report:
    """Which estimate is furthest from the truth."""
    biases = {method: row[f"{method}_bias"]["value"] for method in METHODS}
    off = [method for method in METHODS if verdict_on(row, method) != "honest"]
    yield say("all_three", **row, **{f"{method}_off": bias for method, bias in biases.items()})
    sizes = sorted(map(abs, biases.values()))
    worst = max(METHODS, key=lambda method: abs(biases[method]))
    margin = row[f"{worst}_bias"]["high"] - biases[worst]
    if not off:
        yield say("none_off")
    elif worst in off and sizes[-1] - sizes[-2] > margin:
        yield say("furthest_high" if biases[worst] > 0 else "furthest_low", method=worst)
    else:
        yield say("no_furthest")
    short = [biases[method] for method in off if biases[method] < 0]
    if sound and row["truth"] > 0.55 and short and min(short) > -LITTLE:
        yield say("smaller_folds")


def conclude(row: Row, fair_coin: bool) -> Block:
    tuned = verdict_on(row, "tuned")
    usual = row["configs"] == 1 or row["tuned_bias"]["high"] > 0.02  # choosing may have raised it
    unbiased = ["nested", "tuned"] if row["configs"] == 1 else ["nested"]
    if not (fair_coin and usual) or any(is_far_off(row, method) for method in unbiased):
        return takeaway(say("takeaway_measured", **row))
    if tuned == "too_high" and row["configs"] > 1:
        fooled, nested = say("takeaway_fooled", **row), say("takeaway_nested", **row)
        return takeaway(fooled, nested, why("because_judges_never_chose"))
    return takeaway(say("takeaway_one" if row["configs"] == 1 else "takeaway_unclear", **row))


def price(fits: Fits) -> Block:
    if not fits["counted"]:
        return say("cost_in_theory", **fits)
    return say("cost" if fits["bootstrap"] == fits["tuned"] else "cost_of_all", **fits)


def best_score(results: Results) -> Report:
    row = results["coin_flips"][-1]
    verdict = verdict_on(row, "tuned")
    yield setting("the_search", n=row["configs"])
    yield setting("coin_flips" if results["fair_coin"] else "no_signal")
    yield ask("best_score")
    draw = partial(figures.scores, "scores", results["coin_flips"], ["tuned"])
    yield figure("scores", draw, about=say("about_scores"), finding=say(f"found_{verdict}"))
    yield say(f"own_{verdict}", **row)
    if verdict == "too_high" and row["configs"] > 1:
        yield why("because_best_of_many", **row)
    elif verdict == "honest" and row["configs"] == 1:
        yield why("because_nothing_chosen")


def nested_score(knobs: Knobs, results: Results, sound: bool) -> Report:
    row, fits = results["coin_flips"][-1], results["fits"][-1]
    verdict = verdict_on(row, "nested")
    yield setting("nesting")
    yield ask("nested_score")
    draw = partial(figures.nesting, knobs.folds)
    yield figure("folds", draw, finding=say("found_nested", **row))
    yield say(f"nested_{verdict}", **row)
    if verdict != "honest" and sound and results["fair_coin"]:
        yield say("not_by_chance" if is_far_off(row, "nested") else "by_chance")
    if not is_far_off(row, "nested"):
        yield why("because_held_out")
    if fits["counted"]:
        yield say("nesting_costs", times=fits["nested"] / fits["tuned"])


def nearer(row: Row) -> str:
    """Which score is clearly nearer to the truth, if either."""
    own, nested = row["tuned_bias"], row["nested_bias"]
    margin = max(bias["high"] - bias["value"] for bias in (own, nested))
    return stats.ahead(abs(own["value"]) - abs(nested["value"]), margin, "nested", "own")


def with_signal(knobs: Knobs, results: Results) -> Report:
    row = results["real_signal"][-1]
    verdict = nearer(row)
    yield setting("real_signal" if knobs.signal and knobs.informative else "still_no_signal")
    yield ask("with_signal")
    draw = partial(figures.scores, "signal", results["real_signal"], ["tuned", "nested"])
    yield figure("signal", draw, finding=say(f"found_nearer_{verdict}"))
    digits = percent_decimals(row["truth"], row["tuned"], row["nested"])
    yield say(f"nearer_{verdict}", **row, d=0 if verdict == "tie" else digits)
    if verdict == "nested" and verdict_on(row, "tuned") == "too_high":
        reasons = [why("because_luck_remains")]
        if verdict_on(row, "nested") == "too_low" and row["truth"] > 0.55:
            reasons.append(why("because_fewer_rows"))
        yield joined("because_of_luck", *reasons)
    elif verdict == "tie" and abs(row["tuned_bias"]["value"]) < SMALL_BIAS:
        yield why("because_little_luck")


def three_estimates(results: Results, sound: bool) -> Report:
    yield setting("three_estimates")
    yield ask("ask_coin_flips" if results["fair_coin"] else "ask_no_signal")
    yield table("scores", results["coin_flips"])
    yield from judge(results["coin_flips"][-1], sound)
    yield from (table("biases", results["coin_flips"]), note("brackets"))

    yield ask("price")
    yield from (price(results["fits"][-1]), table("fits", results["fits"]))

    yield ask("ask_real_signal")
    yield from furthest(results["real_signal"][-1], sound)
    yield from judge(results["real_signal"][-1], sound)
    yield from (table("scores", results["real_signal"]), table("biases", results["real_signal"]))


def report(knobs: Knobs, results: Results, sound: bool = True) -> Report:
    """A script that is not `sound` has a fault."""
    yield from best_score(results)
    yield from nested_score(knobs, results, sound)
    yield from with_signal(knobs, results)
    yield from details(*three_estimates(results, sound))
    yield conclude(results["coin_flips"][-1], results["fair_coin"])
