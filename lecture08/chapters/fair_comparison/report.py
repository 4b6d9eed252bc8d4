"""What lesson 10 says."""

from functools import partial

from lecture08.chapters.fair_comparison import figures
from lecture08.chapters.fair_comparison.results import MELTED, NOTICEABLE, Results, Stage, gains_of
from lecture08.chapters.reviews import baseline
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

TUNING_MATTERED = "melts", "shrinks", "reverses", "appears"  # outcomes


def lead_of(stage: Stage) -> dict[str, object]:
    """The gap, from the side of whichever is ahead."""
    gap = stage["gap"]
    sign = 1 if gap["value"] >= 0 else -1
    low, high = sorted([sign * gap["low"], sign * gap["high"]])
    first, second = "BA" if sign > 0 else "AB"
    return dict(first=first, second=second, lead=abs(gap["value"]), low=low, high=high)


def the_contenders(results: Results) -> Block:
    a, b = results["contenders"].values()
    described = figures.descriptions(results)
    if not described["a"]:
        return setting("twins")
    if "hidden" in a and "hidden" in b and a | {"hidden": b["hidden"]} == b:
        key = "b_is_larger" if b["hidden"] > a["hidden"] else "b_is_smaller"
        return joined("contenders", setting(key, a=a["hidden"], b=b["hidden"]))
    return setting("contenders", **described)


def are_twins(results: Results) -> bool:
    return not figures.descriptions(results)["a"]


def verdict_on(stage: Stage, key: str) -> Report:
    yield say(f"{key}_means", a=stage["a"], b=stage["b"])
    kind = "tie" if stage["verdict"] == "tie" else "wins"
    yield say(
        f"{key}_{kind}" if np.isfinite(stage["gap"]["low"]) else "no_interval", **lead_of(stage)
    )


def reseeded(results: Results) -> Report:
    runs, rates = results["shared"]["runs"], list(dict.fromkeys(results["shared_lr"].values()))
    yield setting("trained_once", rate=rates, a=runs["a"][0], b=runs["b"][0])
    yield ask("reseeded")
    widest = max(runs, key=lambda name: np.ptp(runs[name]))
    low, high = min(runs[widest]), max(runs[widest])
    spread = dict(side=widest.upper(), low=low, high=high, spread=high - low)
    finding = say("found_seeds_differ", **spread) if high > low else None
    yield figure(
        "seeds", partial(figures.seeds, results), about=say("about_seeds"), finding=finding
    )
    if high > low:
        yield say("seeds_differ", **spread)
        yield why("because_seeds_differ")
    else:
        yield say("seeds_agree" if len(runs[widest]) > 1 else "no_interval")


def several_seeds(results: Results) -> Report:
    shared = results["shared"]
    yield setting("the_interval")
    yield ask("several_seeds", n=list(dict.fromkeys(map(len, shared["runs"].values()))))
    yield figure("gap", partial(figures.gap, shared), finding=say(f"found_gap_{shared['verdict']}"))
    yield from verdict_on(shared, "shared")
    if shared["verdict"] == "tie":
        yield why("because_gap_is_small")
    else:
        yield why("because_false_alarm" if are_twins(results) else "because_gap_is_large")


def why_after_tuning(results: Results) -> Block | None:
    gains, outcome = gains_of(results["shared"], results["tuned"]), results["outcome"]
    less, more = sorted(gains, key=gains.__getitem__)
    rate, best_rate = results["shared_lr"][more], results["best_lr"][more]
    if are_twins(results):
        return why(
            "because_twins" if results["tuned"]["verdict"] == "tie" else "because_false_alarm"
        )
    if gains[less] < -NOTICEABLE or not has_learned(results):  # then tuning found no good rate
        return None
    if outcome in TUNING_MATTERED and gains[more] > NOTICEABLE and best_rate != rate:
        key = "because_rate_too_small" if rate < best_rate else "because_rate_too_large"
        return why(key, side=more.upper(), other=less.upper())
    if outcome == "survives":
        return why("because_no_rate_helps", side="A" if results["tuned"]["verdict"] == "b" else "B")
    if outcome == "never":
        return why(
            "because_rate_suited_both" if gains[more] < NOTICEABLE else "because_both_gained"
        )
    return None


def each_tuned(results: Results, sound: bool) -> Report:
    yield setting("now_tune")
    yield ask("each_tuned")
    verdict = "mistuned" if results["mistuned"] else results["tuned"]["verdict"]
    finding = say(f"found_tuned_{verdict}")
    yield figure("rates", partial(figures.rates, results), finding=finding)
    yield from verdict_on(results["tuned"], "tuned")
    if reason := why_after_tuning(results):
        yield reason
    if not has_learned(results):
        yield say("majority_unbeaten")
    for name, curve in results["tuning"].items():
        if len(curve) > 1 and results["best_lr"][name] in (curve[0]["lr"], curve[-1]["lr"]):
            yield say("at_an_end", side=name.upper())
    if results["diverged"]:
        yield say("runs_diverged", n=results["diverged"])
    if sound:
        yield from details(note("coverage"))


def which_rates(results: Results) -> Report:
    gains = gains_of(results["shared"], results["tuned"])
    yield ask("which_rates")
    for name, curve in results["tuning"].items():
        side, rate = name.upper(), results["best_lr"][name]
        if curve and rate == results["shared_lr"][name]:
            yield say("tuned_to_shared", side=side, change=gains[name])
        elif curve:
            yield say("tuned_to", side=side, rate=rate, change=gains[name])
        else:
            yield say("not_tuned", side=side)
    yield from (say("spent", **results["trials"]), training_note(results))


def one_run(results: Results) -> Report:
    runs = results["shared"]["runs"]
    yield ask("one_run", rate=list(dict.fromkeys(results["shared_lr"].values())))
    yield say("first_runs", a=runs["a"][0], b=runs["b"][0])


def has_learned(results: Results) -> bool:
    best = max(
        stage[name] for stage in (results["shared"], results["tuned"]) for name in ("a", "b")
    )
    return baseline.beats_majority(best, results["data"])


def conclude(results: Results) -> Block:
    if not has_learned(results):
        return takeaway(say("takeaway_unlearned"))
    before, after, outcome = (
        lead_of(results["shared"]),
        lead_of(results["tuned"]),
        results["outcome"],
    )
    opening = "takeaway_no_lead" if results["shared"]["verdict"] == "tie" else "takeaway_lead"
    if are_twins(results) and {results["shared"]["verdict"], results["tuned"]["verdict"]} != {
        "tie"
    }:
        alarm = after if results["tuned"]["verdict"] != "tie" else before
        return takeaway(say("takeaway_false_alarm", **alarm))
    if results["best_lr"] == results["shared_lr"]:
        return takeaway(say(opening, **before), say("takeaway_same_rates"))
    if outcome == "mistuned":
        worse = [name.upper() for name in results["mistuned"]]
        return takeaway(say(opening, **before), say("takeaway_mistuned", sides=worse))
    small = abs(results["tuned"]["gap"]["value"]) < MELTED * abs(results["shared"]["gap"]["value"])
    ending = "tips" if outcome == "reverses" and small else outcome
    sentences = [say(opening, **before), say(f"takeaway_{ending}", **after)]
    if outcome in TUNING_MATTERED:
        sentences.append(say("takeaway_tune_both"))
    return takeaway(*sentences)


def report(results: Results, sound: bool) -> Report:
    yield from baseline.describe_if_own(results["data"])
    yield the_contenders(results)
    yield from reseeded(results)
    yield from several_seeds(results)
    yield from each_tuned(results, sound)
    yield from details(*one_run(results), *which_rates(results))
    yield conclude(results)
