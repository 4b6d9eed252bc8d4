"""What lesson 04 says."""

from collections.abc import Sequence
from functools import partial

from lecture08.chapters.reviews import baseline
from lecture08.chapters.winners_curse import figures
from lecture08.chapters.winners_curse.models import Knobs
from lecture08.chapters.winners_curse.results import Results, Theory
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


def judge(accuracy: float, row: Theory, key: str = "curse") -> Block:
    if row["exact"] < stats.ROUNDS_TO_NOTHING:
        return say("no_curse")
    return say(key, accuracy=accuracy, seems=accuracy + row["exact"], **row)


def models(results: Results) -> Report:
    yield from baseline.describe_if_own(results["data"])
    yield from details(training_note(results))
    if results["lesson_03"]["flags"]:
        yield say("other_knobs", flags=results["lesson_03"]["flags"])
    if results["lesson_03"]["code"]:
        yield say("other_code", names=results["lesson_03"]["code"])
    if lost := sum(trial["status"] == "diverged" for trial in results["trials"]):
        yield say("left_out" if "practice" in results else "all_diverged", lost=lost)


def single_split(results: Results) -> Report:
    yield ask("in_practice")
    yield table("winners", results["winners"].values())
    yield note("brackets")
    yield say(
        f"gap_{stats.verdict(results['mean_gap'], 'above', 'below')}", gap=results["mean_gap"]
    )


def departures(results: Results) -> Report:
    causes, epochs = results["why"], results["epochs"]
    yield ask("why")
    yield say("theory_says", **causes)
    yield say(f"unequal_{stats.verdict(causes['inequality'], 'raises', 'lowers')}", **causes)
    yield say(f"shared_{stats.verdict(causes['sharing'], 'raises', 'lowers')}", **causes)
    yield say(f"epochs_{stats.verdict(epochs['extra'], 'raise', 'lower')}", **epochs)


def largest(results: Results) -> Theory:
    """The case with the most optimism: the most models, on the smallest validation set."""
    return max(results["theory"], key=lambda row: (row["exact"], row["candidates"]))


def in_theory(knobs: Knobs, results: Results, key: str) -> Block:
    """The largest optimism. If the script's simulation departs from the theory, then that."""
    if results["as_theory"]:
        return judge(knobs.accuracy, largest(results), key)
    furthest = max(results["theory"], key=lambda row: abs(row["simulated"] - row["exact"]))
    return say("not_as_theory", **furthest)


def equal_models(knobs: Knobs, results: Results) -> Report:
    row = largest(results)
    cursed = row["exact"] >= stats.ROUNDS_TO_NOTHING
    yield setting("equal_models", count=row["candidates"], n=row["dev_size"])
    yield ask("in_theory")
    draw = partial(figures.theory, knobs.accuracy, row)
    finding = say("found_curse" if cursed else "found_no_curse", **row)
    yield figure("theory", draw, about=say("about_theory", **row), finding=finding)
    yield in_theory(knobs, results, "curse")
    both = cross_table("theory", results["theory"], "candidates", "dev_size"), note("theory_note")
    if not results["as_theory"]:
        yield from both
        return
    if cursed:
        yield why("because_luckiest_wins")
    elif row["candidates"] == 1:
        yield why("because_no_choice")
    yield from details(cross_table("exact", results["theory"], "candidates", "dev_size"), *both)


def less_than_in_theory(knobs: Knobs, results: Results) -> list[Block]:
    """The reasons that the run shows, if real networks have much less optimism than the theory."""
    causes, row = results["why"], largest(results)
    if not results["as_theory"] or causes["real"]["high"] > 0.8 * row["exact"]:
        return []
    reasons = []
    if causes["models"] < row["candidates"] / 2:
        reasons.append(why("because_fewer_models"))
    if stats.verdict(causes["inequality"], "raises", "lowers") == "lowers":
        reasons.append(why("because_weak_models"))
    variances = [accuracy * (1 - accuracy) for accuracy in (causes["best"], knobs.accuracy)]
    if causes["best"] > 0.5 and variances[0] < 0.7 * variances[1]:
        reasons.append(why("because_less_room"))
    if stats.verdict(causes["sharing"], "raises", "lowers") == "lowers":
        reasons.append(why("because_shared_luck"))
    return [why("because_less_than_theory"), *reasons] if reasons else []


def trained_models(knobs: Knobs, results: Results, bias: str) -> Report:
    causes = results["why"]
    yield setting("trained_models", count=causes["models"], n=causes["n"])
    yield ask("trained", count=causes["models"])
    draw, about = partial(figures.practice, results), say("about_practice", **causes)
    yield figure("practice", draw, about=about, finding=say(f"found_bias_{bias}", **causes))
    yield from models(results)
    pool = say("held_out_pool" if knobs.data else "fresh_pool", size=results["pool"])
    yield from [pool] if knobs.data else details(pool)
    yield say(f"bias_{bias}", **causes)
    if bias == "seen":
        reasons = why("because_picked_again"), *less_than_in_theory(knobs, results)
        yield joined("because_of_real_models", *reasons)
    yield from details(
        cross_table("measured", results["practice"], "candidates", "dev_size"),
        cross_table("practice", results["practice"], "candidates", "dev_size"),
    )


def side_of(gap: Estimate, above: str) -> str:
    """A little below zero may be noise. Far below it, the script is not picking lucky models."""
    below = "below" if stats.beyond_noise(gap) else "tie"
    return stats.verdict(gap, above, below)


def the_cure(results: Results, faulty: Sequence[str]) -> Report:
    cure = results["cure"]
    untouched = stats.verdict(cure["untouched"], "off", "off")
    if {"optimism_on_test", "with_a_test_set"}.intersection(faulty):
        untouched = "faulty"
    elif untouched == "off" and stats.beyond_noise(cure["untouched"]):
        untouched = "biased"
    yield setting("a_test_set", n=cure["n"])
    yield ask("cure")
    finding = say("found_cured") if untouched == "tie" else say("found_test_bias", **cure)
    yield figure("cure", partial(figures.cure, results), finding=finding)
    yield say(f"untouched_{untouched}", **cure)
    if untouched in ("tie", "off"):
        yield why("because_fresh_luck")
    yield say(f"peeked_{side_of(cure['chosen_on_test'], 'biased')}", **cure)
    yield from details(
        note("lead_interval", name="untouched_bias", gap=cure["untouched"]),
        note("lead_interval", name="peeked_bias", gap=cure["chosen_on_test"]),
    )


def report(knobs: Knobs, results: Results, faulty: Sequence[str] = ()) -> Report:
    """`faulty` names the script's functions that failed a check."""
    yield from equal_models(knobs, results)
    if "practice" not in results:
        if "trials" in results:
            yield from models(results)
        yield takeaway(in_theory(knobs, results, "takeaway_theory"))
        return

    causes = results["why"]
    bias = side_of(causes["real"], "seen")
    yield from trained_models(knobs, results, bias)
    yield from the_cure(results, faulty)
    yield from details(*single_split(results))
    if results["as_theory"] and not faulty:  # otherwise the edit is why they depart from it
        yield from details(*departures(results))
    if bias == "seen":
        yield takeaway(say("takeaway_bias", **causes), say("takeaway_test_set"))
    elif bias == "below":
        yield takeaway(say("bias_below", **causes))
    else:
        theory = in_theory(knobs, results, "takeaway_theory")
        yield takeaway(say("takeaway_no_bias", **causes), theory)
