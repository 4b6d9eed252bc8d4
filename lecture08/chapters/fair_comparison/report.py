"""Choose what lesson 10 says, and in what order.

A *side* is one of the two contenders, A or B. A *stage* is one of the two comparisons: "shared",
with both sides at the same learning rate, or "tuned", with each at its own best rate. `Outcome` in
results.py explains the outcomes, such as "melts" and "survives".
"""

from collections.abc import Iterable
from functools import partial

from lecture08.chapters.fair_comparison import figures
from lecture08.chapters.fair_comparison.contenders import differing_names
from lecture08.chapters.fair_comparison.knobs import Knobs
from lecture08.chapters.fair_comparison.results import (
    MOSTLY_GONE,
    NOTICEABLE,
    Results,
    Stage,
    gains_of,
)
from lecture08.chapters.reviews import baseline
from lecture08.search.space import Config, label_of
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
    training_note,
    why,
)

import numpy as np

TUNING_MATTERED = "melts", "shrinks", "reverses", "appears"  # These outcomes change the conclusion.


def distinct(values: Iterable[float]) -> list[float]:
    """The values without repeats. A sentence names one for each side only if the two differ."""
    return list(dict.fromkeys(values))


def lead_of(stage: Stage) -> dict[str, object]:
    """The fields for a sentence on a gap: who is first, who is second, and by how much."""
    gap = stage["gap"]
    if gap["value"] >= 0:
        first, second = "B", "A"
        ends = [gap["low"], gap["high"]]
    else:
        first, second = "A", "B"
        ends = [-gap["low"], -gap["high"]]
    low, high = sorted(ends)
    return dict(first=first, second=second, lead=abs(gap["value"]), low=low, high=high)


def has_learned(results: Results) -> bool:
    """Whether either side, in either comparison, beats always answering the commonest label."""
    shared, tuned = results["shared"], results["tuned"]
    best = max(shared["a"], shared["b"], tuned["a"], tuned["b"])
    return baseline.beats_majority(best, results["data"])


def are_twins(results: Results) -> bool:
    """Whether the contenders are the same, so that any win is a false alarm."""
    return not differing_names(results["contenders"].values())


def describe(config: Config, names: list[str]) -> str:
    """A contender's values of these hyperparameters, such as "dropout = 0.5"."""
    given = [f"{name} = {label_of(config[name])}" for name in names if name in config]
    if given:
        return ", ".join(given)
    return ", ".join(f"{name} = default" for name in names)


def the_contenders(results: Results) -> Block:
    """Introduce A and B by what sets them apart."""
    if are_twins(results):
        return setting("twins")
    a, b = results["contenders"].values()
    both_set_hidden = "hidden" in a and "hidden" in b
    only_hidden_differs = both_set_hidden and a | {"hidden": b["hidden"]} == b
    if only_hidden_differs:
        key = "b_is_larger" if b["hidden"] > a["hidden"] else "b_is_smaller"
        return joined("contenders", setting(key, a=a["hidden"], b=b["hidden"]))
    names = differing_names(results["contenders"].values())
    return setting("contenders", a=describe(a, names), b=describe(b, names))


def verdict_on(stage: Stage, stage_name: str) -> Report:
    """Both sides' means in the "shared" or the "tuned" comparison, and whether one wins."""
    yield say(f"{stage_name}_means", a=stage["a"], b=stage["b"])
    if not np.isfinite(stage["gap"]["low"]):
        key = "no_interval"
    elif stage["verdict"] == "tie":
        key = f"{stage_name}_tie"
    else:
        key = f"{stage_name}_wins"
    yield say(key, **lead_of(stage))


def effect_of_seed(results: Results) -> Report:
    """The first question: how much does a run change with its seed?"""
    runs = results["shared"]["runs"]
    shared_rates = distinct(results["shared_lr"].values())
    yield setting("trained_once", rate=shared_rates, a=runs["a"][0], b=runs["b"][0])
    yield ask("reseeded")

    noisier_side = max(runs, key=lambda name: np.ptp(runs[name]))
    low = min(runs[noisier_side])
    high = max(runs[noisier_side])
    draw = partial(figures.draw_runs, results)
    about = say("about_seeds")
    if high > low:
        spread = dict(side=noisier_side.upper(), low=low, high=high, spread=high - low)
        yield figure("seeds", draw, about=about, finding=say("found_seeds_differ", **spread))
        yield say("seeds_differ", **spread)
        yield why("because_seeds_differ")
    else:
        yield figure("seeds", draw, about=about)
        yield say("seeds_agree" if len(runs[noisier_side]) > 1 else "no_interval")


def several_seeds(results: Results) -> Report:
    """The second question: with several seeds, does one side clearly win at the shared rate?"""
    shared = results["shared"]
    yield setting("the_interval")
    yield ask("several_seeds", n=distinct(len(runs) for runs in shared["runs"].values()))
    draw = partial(figures.draw_shared_gap, shared)
    yield figure("shared_gap", draw, finding=say(f"found_gap_{shared['verdict']}"))
    yield from verdict_on(shared, "shared")
    if shared["verdict"] == "tie":
        yield why("because_gap_is_small")
    elif are_twins(results):
        yield why("because_false_alarm")
    else:
        yield why("because_gap_is_large")


def why_after_tuning(results: Results) -> Block | None:
    """The reason for the tuned comparison's verdict. None if the numbers show none."""
    verdict = results["tuned"]["verdict"]
    if are_twins(results):
        return why("because_twins" if verdict == "tie" else "because_false_alarm")

    gains = gains_of(results["shared"], results["tuned"])
    gained_less, gained_more = sorted(gains, key=lambda name: gains[name])
    if gains[gained_less] < -NOTICEABLE or not has_learned(results):
        return None  # Tuning found no good rate.

    outcome = results["outcome"]
    larger_gain = gains[gained_more]
    shared_rate = results["shared_lr"][gained_more]
    best_rate = results["best_lr"][gained_more]
    gained_from_new_rate = larger_gain > NOTICEABLE and best_rate != shared_rate
    if outcome in TUNING_MATTERED and gained_from_new_rate:
        key = "because_rate_too_small" if shared_rate < best_rate else "because_rate_too_large"
        return why(key, side=gained_more.upper(), other=gained_less.upper())
    if outcome == "survives":
        loser = "A" if verdict == "b" else "B"
        return why("because_no_rate_helps", side=loser)
    if outcome == "never":
        key = "because_rate_suited_both" if larger_gain < NOTICEABLE else "because_both_gained"
        return why(key)
    return None


def each_tuned(results: Results, has_no_fault: bool) -> Report:
    """The third question: who wins once each side has its own best learning rate?"""
    yield setting("now_tune")
    yield ask("each_tuned")
    verdict = "mistuned" if results["mistuned"] else results["tuned"]["verdict"]
    finding = say(f"found_tuned_{verdict}")
    yield figure("gap", partial(figures.draw_gaps, results), finding=finding)
    yield from verdict_on(results["tuned"], "tuned")
    reason = why_after_tuning(results)
    if reason:
        yield reason
    if not has_learned(results):
        yield say("majority_unbeaten")
    for name, curve in results["tuning"].items():
        rates = [point["lr"] for point in curve]  # lowest first
        if len(rates) > 1 and results["best_lr"][name] in (rates[0], rates[-1]):
            yield say("at_an_end", side=name.upper())
    if results["diverged"]:
        yield say("runs_diverged", n=results["diverged"])
    if has_no_fault:
        yield from details(note("coverage"))


def one_run(results: Results) -> Report:
    """What a single run of each side would have shown."""
    runs = results["shared"]["runs"]
    yield ask("one_run", rate=distinct(results["shared_lr"].values()))
    yield say("first_runs", a=runs["a"][0], b=runs["b"][0])


def which_rates(results: Results) -> Report:
    """The rate that tuning chose for each side, what it gained, and what it cost."""
    gains = gains_of(results["shared"], results["tuned"])
    yield ask("which_rates")
    yield figure("rates", partial(figures.draw_tuning, results))
    for name, curve in results["tuning"].items():
        side = name.upper()
        best_rate = results["best_lr"][name]
        if not curve:
            yield say("not_tuned", side=side)
        elif best_rate == results["shared_lr"][name]:
            yield say("tuned_to_shared", side=side, change=gains[name])
        else:
            yield say("tuned_to", side=side, rate=best_rate, change=gains[name])
    yield say("spent", **results["trials"])
    yield training_note(results)


def conclude(results: Results) -> Block:
    """The takeaway: the lead at the shared rate, and what tuning did to it."""
    shared, tuned = results["shared"], results["tuned"]
    if not has_learned(results):
        return takeaway(say("takeaway_unlearned"))
    if are_twins(results):
        for stage in (tuned, shared):
            if stage["verdict"] != "tie":
                return takeaway(say("takeaway_false_alarm", **lead_of(stage)))

    opening_key = "takeaway_no_lead" if shared["verdict"] == "tie" else "takeaway_lead"
    opening = say(opening_key, **lead_of(shared))
    outcome = results["outcome"]
    if results["best_lr"] == results["shared_lr"]:
        return takeaway(opening, say("takeaway_same_rates"))
    if outcome == "mistuned":
        made_worse = [name.upper() for name in results["mistuned"]]
        return takeaway(opening, say("takeaway_mistuned", sides=made_worse))

    ending_key = f"takeaway_{outcome}"
    gap_is_now_small = abs(tuned["gap"]["value"]) < MOSTLY_GONE * abs(shared["gap"]["value"])
    if outcome == "reverses" and gap_is_now_small:
        ending_key = "takeaway_tips"
    sentences = [opening, say(ending_key, **lead_of(tuned))]
    if outcome in TUNING_MATTERED:
        sentences.append(say("takeaway_tune_both"))
    return takeaway(*sentences)


def report(knobs: Knobs, results: Results, has_no_fault: bool) -> Report:
    """The whole lesson, in order."""
    yield from baseline.describe_if_own(knobs, results["data"])
    yield the_contenders(results)
    yield from effect_of_seed(results)
    yield from several_seeds(results)
    yield from each_tuned(results, has_no_fault)
    yield from details(*one_run(results), *which_rates(results))
    yield conclude(results)
