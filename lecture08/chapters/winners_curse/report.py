"""Choose what lesson 04 says, and in what order.

A winner's *optimism* is its score minus its true accuracy. `results["why"]` holds the case that the
lesson quotes: all the trained models, on the smallest validation set.
"""

from collections.abc import Sequence
from functools import partial

from lecture08.chapters.reviews import baseline
from lecture08.chapters.winners_curse import figures
from lecture08.chapters.winners_curse.knobs import Knobs
from lecture08.chapters.winners_curse.results import EqualOptimism, Results
from lecture08.engine.protocol import count_diverged
from lecture08.search import stats
from lecture08.search.stats import Estimate
from lecture08.show.report import (
    Block,
    Report,
    ask,
    cross_table,
    details,
    figure,
    joined,
    note,
    say,
    setting,
    table,
    takeaway,
    training_note,
    why,
)

# The lesson explains the gap if real models have at most this share of the theory's optimism.
MUCH_LESS = 0.8
# A best model whose score has under this share of the theory's variance can gain less by luck.
LESS_VARIANCE = 0.7
SMALL_POOL = 1000  # A smaller pool is too small to stand for the truth.


def curse_sentence(accuracy: float, row: EqualOptimism, key: str = "curse") -> Block:
    """Say how good the winner seems in theory, or that there is no curse. --live shows this too."""
    if row["exact"] < stats.ROUNDS_TO_NOTHING:
        return say("no_curse")
    return say(key, accuracy=accuracy, seems=accuracy + row["exact"], **row)


def describe_models(knobs: Knobs, results: Results) -> Report:
    """Describe the data, the training and any divergence."""
    if not knobs.model:  # A model file was introduced before the question.
        yield from baseline.describe_if_own(knobs, results["data"])
    if results["unused"]:
        yield note("never_read", knobs=results["unused"])
    yield from details(training_note(results))
    yield note("own_searches")
    diverged = count_diverged(results["trials"])
    if diverged:
        yield say("left_out" if "practice" in results else "all_diverged", lost=diverged)


def single_split(results: Results) -> Report:
    """For --details: validation minus test accuracy, on the one split that lesson 03 uses."""
    verdict = stats.verdict(results["mean_gap"], "above", "below")
    yield ask("in_practice")
    yield table("winners", results["winners"].values())
    yield note("brackets")
    yield say(f"gap_{verdict}", gap=results["mean_gap"])


def effect_of(change: Estimate) -> str:
    """What dropping an assumption does to the optimism: "raises", "lowers" or "tie"."""
    return stats.verdict(change, above="raises", below="lowers")


def departures_from_theory(results: Results) -> Report:
    """For --details: the effect of unequal models, of shared errors and of choosing an epoch."""
    causes = results["why"]
    epochs = results["epochs"]
    epochs_effect = stats.verdict(epochs["extra"], above="raise", below="lower")
    yield ask("why")
    yield say("theory_says", **causes)
    yield say(f"unequal_{effect_of(causes['inequality'])}", **causes)
    yield say(f"shared_{effect_of(causes['sharing'])}", **causes)
    if any(len(trial["_correct"]) > 1 for trial in results["trials"]):
        yield say(f"epochs_{epochs_effect}", **epochs)


def worst_case(results: Results) -> EqualOptimism:
    """The case with the most optimism: the most models, on the smallest validation set."""
    return max(results["theory"], key=lambda row: (row["exact"], row["candidates"]))


def theory_sentence(knobs: Knobs, results: Results, key: str) -> Block:
    """Give the worst case's optimism, or say where the script's simulation departs from theory."""
    if results["as_theory"]:
        return curse_sentence(knobs.accuracy, worst_case(results), key)
    furthest = max(results["theory"], key=lambda row: abs(row["simulated"] - row["exact"]))
    return say("not_as_theory", **furthest)


def equal_models(knobs: Knobs, results: Results) -> Report:
    """The first question: how good does the best of many equal models seem?"""
    row = worst_case(results)
    has_curse = row["exact"] >= stats.ROUNDS_TO_NOTHING
    yield setting("equal_models", count=row["candidates"], n=row["dev_size"])
    yield ask("in_theory")
    draw = partial(figures.draw_equal_models, knobs.accuracy, row)
    finding = say("found_curse" if has_curse else "found_no_curse", **row)
    yield figure("theory", draw, about=say("about_theory", **row), finding=finding)
    yield theory_sentence(knobs, results, "curse")

    simulated_table = cross_table("theory", results["theory"], "candidates", "dev_size")
    if not results["as_theory"]:
        yield simulated_table
        yield note("theory_note")
        return
    if has_curse:
        yield why("because_luckiest_wins")
    elif row["candidates"] == 1:
        yield why("because_no_choice")
    exact_table = cross_table("exact", results["theory"], "candidates", "dev_size")
    yield from details(exact_table, simulated_table, note("theory_note"))


def less_than_in_theory(knobs: Knobs, results: Results) -> list[Block]:
    """The reasons that the run shows, if real networks have much less optimism than the theory."""
    causes = results["why"]
    row = worst_case(results)
    may_be_near_theory = causes["real"]["high"] > MUCH_LESS * row["exact"]
    if not results["as_theory"] or may_be_near_theory:
        return []

    reasons = []
    if causes["models"] < row["candidates"] / 2:
        reasons.append(why("because_fewer_models"))
    if effect_of(causes["inequality"]) == "lowers":
        reasons.append(why("because_weak_models"))
    real_variance = causes["best"] * (1 - causes["best"])
    theory_variance = knobs.accuracy * (1 - knobs.accuracy)
    is_mostly_right = causes["best"] > 0.5  # Above this, a higher accuracy has less variance.
    if is_mostly_right and real_variance < LESS_VARIANCE * theory_variance:
        reasons.append(why("because_less_room"))
    if effect_of(causes["sharing"]) == "lowers":
        reasons.append(why("because_shared_luck"))
    if not reasons:
        return []
    return [why("because_less_than_theory"), *reasons]


def trained_models(knobs: Knobs, results: Results, bias_verdict: str) -> Report:
    """The second question: is the winner among trained networks too optimistic as well?"""
    causes = results["why"]
    if knobs.model:
        yield baseline.describe_model(knobs, results["data"])
    yield setting("trained_models", count=causes["models"], n=causes["n"])
    yield ask("trained", count=causes["models"])
    draw = partial(figures.draw_trained_models, results)
    about = say("about_practice", **causes)
    yield figure("practice", draw, about=about, finding=say(f"found_bias_{bias_verdict}", **causes))
    yield from describe_models(knobs, results)
    if knobs.data or knobs.model:
        yield say("held_out_pool", size=results["pool"])
    else:
        yield from details(say("fresh_pool", size=results["pool"]))
    if results["pool"] < SMALL_POOL:
        best = stats.rate_interval(round(causes["best"] * results["pool"]), results["pool"])
        yield say("small_pool", size=results["pool"], **best)
    yield say(f"bias_{bias_verdict}", **causes)
    if bias_verdict == "seen":
        reasons = [why("because_picked_again"), *less_than_in_theory(knobs, results)]
        yield joined("because_of_real_models", *reasons)
    yield from details(
        cross_table("measured", results["practice"], "candidates", "dev_size"),
        cross_table("practice", results["practice"], "candidates", "dev_size"),
    )


def optimism_verdict(optimism: Estimate, above: str) -> str:
    """The verdict on a winner's optimism: `above` if it is clearly positive, "below" or "tie".

    Picking the best cannot lower a score on average, so a little below zero counts as a tie. Far
    below it, the script is not picking the best.
    """
    below = "below" if stats.beyond_noise(optimism) else "tie"
    return stats.verdict(optimism, above, below)


def untouched_verdict(optimism: Estimate, faulty_functions: Sequence[str]) -> str:
    """The verdict on the untouched test score: "faulty", "tie", "off" or "biased".

    "off" means that its interval misses zero, but by so little that chance may be the cause.
    """
    if "optimism_on_test" in faulty_functions or "with_a_test_set" in faulty_functions:
        return "faulty"
    if stats.verdict(optimism, "above", "below") == "tie":
        return "tie"
    return "biased" if stats.beyond_noise(optimism) else "off"


def with_a_test_set(results: Results, faulty_functions: Sequence[str]) -> Report:
    """The third question: does an untouched test set remove the optimism?"""
    on_test = results["cure"]
    untouched = untouched_verdict(on_test["untouched"], faulty_functions)
    peeked = optimism_verdict(on_test["chosen_on_test"], above="biased")
    yield setting("a_test_set", n=on_test["n"])
    yield ask("cure")
    finding = say("found_cured") if untouched == "tie" else say("found_test_bias", **on_test)
    yield figure("cure", partial(figures.draw_validation_and_test, results), finding=finding)
    yield say(f"untouched_{untouched}", **on_test)
    if untouched in ("tie", "off"):
        yield why("because_fresh_luck")
    yield say(f"peeked_{peeked}", **on_test)
    yield from details(
        note("lead_interval", name="untouched_bias", gap=on_test["untouched"]),
        note("lead_interval", name="peeked_bias", gap=on_test["chosen_on_test"]),
    )


def conclude(knobs: Knobs, results: Results, bias_verdict: str) -> Block:
    """The takeaway of a run that has trained models."""
    causes = results["why"]
    if bias_verdict == "seen":
        return takeaway(say("takeaway_bias", **causes), say("takeaway_test_set"))
    if bias_verdict == "below":
        return takeaway(say("bias_below", **causes))
    in_theory = theory_sentence(knobs, results, "takeaway_theory")
    return takeaway(say("takeaway_no_bias", **causes), in_theory)


def report(knobs: Knobs, results: Results, faulty_functions: Sequence[str] = ()) -> Report:
    """The whole lesson. `faulty_functions` are those of the script that failed a check."""
    yield from equal_models(knobs, results)
    if "practice" not in results:  # The run had --theory-only, or every trial diverged.
        if "trials" in results:
            yield from describe_models(knobs, results)
        yield takeaway(theory_sentence(knobs, results, "takeaway_theory"))
        return

    bias_verdict = optimism_verdict(results["why"]["real"], above="seen")
    yield from trained_models(knobs, results, bias_verdict)
    yield from with_a_test_set(results, faulty_functions)
    yield from details(*single_split(results))
    # In a script with a mistake, that mistake may be why the models depart from the theory.
    if results["as_theory"] and not faulty_functions:
        yield from details(*departures_from_theory(results))
    yield conclude(knobs, results, bias_verdict)
