"""Choose what lesson 11 says, and in what order."""

import math
from functools import partial
from string import ascii_uppercase

from lecture08.chapters.reviews import baseline
from lecture08.chapters.tuning_a_network import figures
from lecture08.chapters.tuning_a_network.knobs import Knobs
from lecture08.chapters.tuning_a_network.results import Results, Round
from lecture08.chapters.tuning_a_network.runs_to_read import Run
from lecture08.search.learning_curves import LEAST_EPOCHS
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
    table,
    takeaway,
    training_note,
    why,
)
from lecture08.show.sentences import percent_decimals

import numpy as np

SMALL_GAP = 0.02  # Two accuracies that are closer than this are about equally good.
FAR = 2  # Two learning rates differ clearly if one is this many times the other.

# docs/project.md has the same table, and says where each source gives its range.
USUAL_RANGES = [
    dict(name="adam_rate", low=1e-4, high=1e-2, scale="log_scale", source="AlgoPerf"),
    dict(name="sgd_rate", low=1e-2, high=1, scale="log_scale", source="d2l"),
    dict(name="adamw_decay", low=5e-3, high=1, scale="log_scale", source="AlgoPerf"),
    dict(name="dropout_share", low=0, high=0.5, scale="even_scale", source="AlgoPerf, CS231n"),
]


def evidence_of(run: Run) -> Block:
    reading = run["_reading"]
    digits = percent_decimals(*reading.errors.values()) if "before" in reading.errors else 0
    return say(
        f"curves_{reading.evidence}", **reading.fields("of_error", f"{{:.{digits}%}}".format)
    )


def misleads(run: Run, results: Results) -> bool:
    """Whether the curves point away from the best rate that the search found."""
    if results["rounds"][-1]["edge"] or not anything_learned(results):
        return False  # The search has not found the good rates.
    best_rate = results["tuned"]["config"]["lr"]
    if run["shape"] == "too_low":
        return run["lr"] > best_rate * FAR
    return run["shape"] == "too_high" and run["lr"] < best_rate / FAR


def read_run(letter: str, run: Run, results: Results) -> Block:
    """A run's shape, the evidence for it, and what to change."""
    name = say("run_shows", letter=letter, shape=f"shape_{run['shape']}")
    advice = say("misleads" if misleads(run, results) else f"change_{run['shape']}")
    sentences = [name, evidence_of(run)]
    if run["examples"] < results["data"]["train"]:
        sentences.append(say("on_few", examples=run["examples"]))
    return joined("run_read", *sentences, advice)


def about_the_gap(results: Results) -> Block:
    """That a gap is no reason to reject a run, with two of these runs as proof if they are one."""
    runs = dict(zip(ascii_uppercase, results["curves"], strict=False))
    gaps = {
        letter: run["dev"][-1] - run["train"][-1]
        for letter, run in runs.items()
        if run["shape"] != "flat" and np.isfinite(run["dev"][-1])
    }
    if len(gaps) > 1:
        widest = max(gaps, key=lambda letter: gaps[letter])
        narrowest = min(gaps, key=lambda letter: gaps[letter])
        lead = runs[narrowest]["dev"].min() - runs[widest]["dev"].min()
        noise = math.sqrt(0.5 / results["data"]["dev"])  # the most that such a lead can have
        if runs[widest]["shape"] == "overfits" and lead > 2 * noise:
            return joined("gap_shown", say("gap_shown", wide=widest, narrow=narrowest), say("gap"))
    return say("gap")


def read_curves(results: Results) -> Report:
    """The first question: what do these curves tell us to change?"""
    if len(results["baseline"]["dev"]) < LEAST_EPOCHS:
        yield note("no_curves", n=len(results["baseline"]["dev"]))
        return
    runs = results["curves"]
    yield setting("the_curves", n=len(runs))
    yield ask("what_to_change")
    yield figure("curves", partial(figures.draw_curves, results), finding=say("found_curves"))
    for letter, run in zip(ascii_uppercase, runs, strict=False):
        yield read_run(letter, run, results)
    yield about_the_gap(results)
    yield why("because_two_curves")


def has_learned(results: Results, search_round: Round) -> bool:
    """Whether the best trial so far clearly beats always answering the commonest class."""
    return baseline.beats_majority(search_round["best"]["dev"], results["data"])


def later_rounds(results: Results) -> Block:
    """What widening the range brought."""
    first, *later = results["rounds"]
    before, best = first["best"], later[-1]["best"]
    if best is before:
        sentences = [say("nothing_better")]
    else:
        digits = percent_decimals(before["dev"], best["dev"])
        sentences = [say("found_better", **best, before=before["dev"], d=min(digits, 1))]
    scores = [point["dev"] for each in later for point in each["trials"]]
    if not all(baseline.beats_majority(score, results["data"]) for score in scores):
        sentences.append(say("some_fail"))
    return joined(sentences[0].id, *sentences)


def where_next(results: Results) -> Report:
    """The second question: after the first round, where should the search go on?"""
    first, last = results["rounds"][0], results["rounds"][-1]
    rates = [point["lr"] for point in first["trials"]]
    yield setting("the_first_round", n=len(rates), low=min(rates), high=max(rates))
    yield ask("where_next")
    place = (first["edge"] or "inside") if has_learned(results, first) else "unlearned"
    draw = partial(figures.draw_rounds, results)
    yield figure("rounds", draw, finding=say(f"found_first_{place}"))
    yield say(f"first_{place}", **first["best"])
    if place in ("low", "high"):
        yield why("because_edge")
    elif place == "inside":
        yield why("because_inside")

    if last is not first:
        yield later_rounds(results)
    if last["edge"] and has_learned(results, last):
        yield say("still_at_edge")


def why_verdict(results: Results) -> Report:
    default_rate = results["defaults"]["config"]["lr"]
    tuned_rate = results["tuned"]["config"]["lr"]
    tried = [point["lr"] for each in results["rounds"] for point in each["trials"]]
    if results["verdict"] == "tuned" and tuned_rate > FAR * default_rate:
        yield why("because_default_too_low")
    elif results["verdict"] == "tuned" and tuned_rate < default_rate / FAR:
        yield why("because_default_too_high")
    elif results["verdict"] == "defaults":
        if not min(tried) / FAR < default_rate < max(tried) * FAR:
            yield why("because_range_missed")
    elif results["verdict"] == "tie":
        is_close = abs(results["gap"]["value"]) < SMALL_GAP
        yield why("because_defaults_suit" if is_close else "because_too_noisy")


def anything_learned(results: Results) -> bool:
    best = max(results["defaults"]["test"], results["tuned"]["test"])
    return baseline.beats_majority(best, results["data"])


def against_the_defaults(results: Results) -> Report:
    """The third question: did tuning beat the defaults?"""
    verdict = results["verdict"]
    yield setting("the_last_comparison", n=len(results["tuned"]["runs"]))
    yield ask("beat_defaults")
    yield figure("test", partial(figures.draw_test, results), finding=say(f"found_test_{verdict}"))
    yield say(f"test_{verdict}", **means_of(results))
    yield say("the_gap", **results["gap"])
    if anything_learned(results):
        yield from why_verdict(results)


def means_of(results: Results) -> dict[str, float]:
    return {"defaults": results["defaults"]["test"], "tuned": results["tuned"]["test"]}


def further_questions(results: Results) -> Report:
    run = results["baseline"]
    yield ask("how_baseline")
    yield figure("baseline", partial(figures.draw_baseline, results))
    name = say("baseline_shows", shape=f"shape_{run['shape']}")
    key = "baseline_is_good" if run["shape"] == "good" else "baseline_is_not"
    yield joined(key, name, evidence_of(run))
    yield note("where_to_start")
    yield table("usual_ranges", USUAL_RANGES)
    yield note("about_ranges")
    yield training_note(results)


def report(knobs: Knobs, results: Results) -> Report:
    """The whole lesson, in order."""
    yield baseline.describe_model(knobs, results["data"])
    key = "the_baseline" if math.isfinite(results["baseline_dev"]) else "baseline_diverged"
    yield setting(key, rate=results["baseline"]["lr"], dev=results["baseline_dev"])
    yield from read_curves(results)
    yield from where_next(results)
    yield from against_the_defaults(results)
    yield from details(*further_questions(results))
    outcome = results["verdict"] if anything_learned(results) else "unlearned"
    yield takeaway(say(f"takeaway_{outcome}", **means_of(results)))
