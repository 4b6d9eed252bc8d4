"""Choose what lesson 08 says, and in what order.

The lesson has three estimates of a tuned model's accuracy: "tuned" (the winner's own score),
"nested" and "bootstrap". An estimate's *bias* is how far it lies above the true accuracy.

A `row` is the `Averages` of one size of search, and the sentences quote the largest search. With
`**row`, a sentence can name that size (`configs`), the `truth`, and each estimate and its bias.
"""

from collections.abc import Sequence
from functools import partial

from lecture08.chapters.nested import figures
from lecture08.chapters.nested.fits import Fits
from lecture08.chapters.nested.knobs import Knobs
from lecture08.chapters.nested.results import Results
from lecture08.search import stats
from lecture08.search.stats import Estimate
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

ESTIMATES = "tuned", "nested", "bootstrap"
FEWER_ROWS_COST = 0.06  # Training on fewer rows can explain an estimate this far below the truth.
SMALL_BIAS = 0.02  # An estimate that is nearer than this to the truth is only a little off.
LEARNED = 0.55  # A model whose true accuracy is above this has learned something.
COIN_FLIP_ACCURACY = 0.5  # On labels that are coin flips, every model's true accuracy is this.


def largest_search(rows: Sequence[Row]) -> Row:
    """The row of the search that tried the most configurations."""
    return rows[-1]


def margin_of(bias: Estimate) -> float:
    """How far a bias's interval reaches on either side of its value."""
    return bias["high"] - bias["value"]


def verdict_on(row: Row, method: str) -> str:
    """Whether an estimate is "too_high", "too_low" or "honest"."""
    return stats.verdict(row[f"{method}_bias"], above="too_high", below="too_low", tie="honest")


def is_far_off(row: Row, method: str) -> bool:
    """Whether an estimate misses the truth by more than an unlucky seed can explain."""
    return verdict_on(row, method) != "honest" and stats.beyond_noise(row[f"{method}_bias"])


def unbiased_estimates(row: Row) -> list[str]:
    """The estimates that must average 50% on coin flips. With no choice to make, all must."""
    if row["configs"] == 1:
        return list(ESTIMATES)
    return ["nested"]


def compare_with_truth(row: Row, has_no_fault: bool) -> Report:
    """Compare each estimate with the truth. A cause is given only if the script has no fault."""
    for method in ESTIMATES:
        verdict = verdict_on(row, method)
        yield say(verdict, method=method, score=row[method], bias=row[f"{method}_bias"], **row)
        if not has_no_fault or verdict == "honest":
            continue
        on_coin_flips = row["truth"] == COIN_FLIP_ACCURACY
        has_a_choice = row["configs"] > 1
        if on_coin_flips and method in unbiased_estimates(row):
            yield say("not_by_chance" if is_far_off(row, method) else "by_chance")
        elif method == "bootstrap" and verdict == "too_high" and has_a_choice:
            # The bootstrap reuses predictions of models that trained on each other's rows.
            yield say("leak")


def name_furthest(row: Row, has_no_fault: bool) -> Report:
    """Say which estimate is furthest from the truth, if one clearly is."""
    biases = {method: row[f"{method}_bias"]["value"] for method in ESTIMATES}
    bias_fields = {f"{method}_off": bias for method, bias in biases.items()}
    yield say("all_three", **row, **bias_fields)

    biased = [method for method in ESTIMATES if verdict_on(row, method) != "honest"]
    worst = max(ESTIMATES, key=lambda method: abs(biases[method]))
    *_, second_distance, worst_distance = sorted(abs(bias) for bias in biases.values())
    is_clearly_worst = worst_distance - second_distance > margin_of(row[f"{worst}_bias"])
    if not biased:
        yield say("none_off")
    elif worst in biased and is_clearly_worst:
        yield say("furthest_high" if biases[worst] > 0 else "furthest_low", method=worst)
    else:
        yield say("no_furthest")

    shortfalls = [-biases[method] for method in biased if biases[method] < 0]
    falls_a_little_short = bool(shortfalls) and max(shortfalls) < FEWER_ROWS_COST
    has_learned = row["truth"] > LEARNED
    if has_no_fault and has_learned and falls_a_little_short:
        yield say("smaller_folds")


def cost_sentence(fits: Fits) -> Block:
    """Say how many models each estimate has to fit."""
    if not fits["counted"]:
        return say("cost_in_theory", **fits)
    return say("cost" if fits["bootstrap"] == fits["tuned"] else "cost_of_all", **fits)


def winners_own_score(results: Results) -> Report:
    """The first question: what does the winner of a search score on coin flips?"""
    row = largest_search(results["coin_flips"])
    verdict = verdict_on(row, "tuned")
    yield setting("the_search", n=row["configs"])
    yield setting("coin_flips" if results["fair_coin"] else "no_signal")
    yield ask("best_score")
    draw = partial(figures.draw_scores, "scores", results["coin_flips"], ["tuned"])
    yield figure("scores", draw, about=say("about_scores"), finding=say(f"found_{verdict}"))
    yield say(f"own_{verdict}", **row)
    if verdict == "too_high" and row["configs"] > 1:
        yield why("because_best_of_many", **row)
    elif verdict == "honest" and row["configs"] == 1:
        yield why("because_nothing_chosen")


def nested_score(knobs: Knobs, results: Results, has_no_fault: bool) -> Report:
    """The second question: what does nested cross-validation give on the same coin flips?"""
    row = largest_search(results["coin_flips"])
    verdict = verdict_on(row, "nested")
    yield setting("nesting")
    yield ask("nested_score")
    draw = partial(figures.draw_folds, knobs.folds)
    yield figure("folds", draw, finding=say("found_nested", **row))
    yield say(f"nested_{verdict}", **row)
    if verdict != "honest" and has_no_fault and results["fair_coin"]:
        yield say("not_by_chance" if is_far_off(row, "nested") else "by_chance")
    if not is_far_off(row, "nested"):
        yield why("because_held_out")
    fits = results["fits"][-1]  # of the largest search
    if fits["counted"]:
        yield say("nesting_costs", times=fits["nested"] / fits["tuned"])


def nearer_score(row: Row) -> str:
    """Which score is clearly nearer to the truth: "nested", the winner's "own", or "tie"."""
    tuned_bias = row["tuned_bias"]
    nested_bias = row["nested_bias"]
    margin = max(margin_of(tuned_bias), margin_of(nested_bias))
    nested_is_nearer_by = abs(tuned_bias["value"]) - abs(nested_bias["value"])
    return stats.ahead(nested_is_nearer_by, margin, above="nested", below="own")


def with_signal(knobs: Knobs, results: Results) -> Report:
    """The third question: which score is nearer to the truth if there is something to learn?"""
    row = largest_search(results["real_signal"])
    verdict = nearer_score(row)
    yield setting("real_signal" if knobs.signal and knobs.informative else "still_no_signal")
    yield ask("with_signal")
    draw = partial(figures.draw_scores, "signal", results["real_signal"], ["tuned", "nested"])
    yield figure("signal", draw, finding=say(f"found_nearer_{verdict}"))
    decimals = 0
    if verdict != "tie":
        decimals = percent_decimals(row["truth"], row["tuned"], row["nested"])
    yield say(f"nearer_{verdict}", **row, d=decimals)
    if verdict == "nested" and verdict_on(row, "tuned") == "too_high":
        reasons = [why("because_luck_remains")]
        if verdict_on(row, "nested") == "too_low" and row["truth"] > LEARNED:
            reasons.append(why("because_fewer_rows"))
        yield joined("because_of_luck", *reasons)
    elif verdict == "tie" and abs(row["tuned_bias"]["value"]) < SMALL_BIAS:
        yield why("because_little_luck")


def three_estimates(results: Results, has_no_fault: bool) -> Report:
    """All three estimates: on coin flips, what they cost, and with a real signal."""
    yield setting("three_estimates")
    yield ask("ask_coin_flips" if results["fair_coin"] else "ask_no_signal")
    yield table("scores", results["coin_flips"])
    yield from compare_with_truth(largest_search(results["coin_flips"]), has_no_fault)
    yield table("biases", results["coin_flips"])
    yield note("brackets")

    yield ask("price")
    yield cost_sentence(results["fits"][-1])  # of the largest search
    yield table("fits", results["fits"])

    yield ask("ask_real_signal")
    yield from name_furthest(largest_search(results["real_signal"]), has_no_fault)
    yield from compare_with_truth(largest_search(results["real_signal"]), has_no_fault)
    yield table("scores", results["real_signal"])
    yield table("biases", results["real_signal"])


def agrees_with_theory(row: Row) -> bool:
    """Whether the scores on coin flips are as the lesson expects.

    They may not be, if a student has edited the script.
    """
    if is_far_off(row, "nested"):
        return False
    if row["configs"] == 1:
        return not is_far_off(row, "tuned")
    return row["tuned_bias"]["high"] > SMALL_BIAS  # Choosing should have raised the score.


def conclude(row: Row, fair_coin: bool) -> Block:
    """The takeaway. If the run is not as theory says, it only states what was measured."""
    if not fair_coin or not agrees_with_theory(row):
        return takeaway(say("takeaway_measured", **row))
    if row["configs"] == 1:
        return takeaway(say("takeaway_one", **row))
    if verdict_on(row, "tuned") != "too_high":
        return takeaway(say("takeaway_unclear", **row))
    return takeaway(
        say("takeaway_fooled", **row),
        say("takeaway_nested", **row),
        why("because_judges_never_chose"),
    )


def report(knobs: Knobs, results: Results, has_no_fault: bool = True) -> Report:
    """The whole lesson, in order."""
    yield from winners_own_score(results)
    yield from nested_score(knobs, results, has_no_fault)
    yield from with_signal(knobs, results)
    yield from details(*three_estimates(results, has_no_fault))
    yield conclude(largest_search(results["coin_flips"]), results["fair_coin"])
