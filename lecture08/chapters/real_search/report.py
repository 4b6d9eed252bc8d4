"""What lesson 03 says."""

from lecture08.chapters.real_search import reading
from lecture08.chapters.real_search.knobs import Knobs
from lecture08.chapters.real_search.results import Results
from lecture08.chapters.reviews import baseline
from lecture08.search import stats
from lecture08.show.report import Report, ask, note, say, table, training_note


def report(knobs: Knobs, results: Results) -> Report:
    space = results["_space"]
    trials = {
        m: [trial for trial in results["trials"] if trial["method"] == m]
        for m in results["winners"]
    }
    yield from baseline.describe(results["data"])
    yield training_note(results)
    if results["unused"]:
        yield say("unused", knobs=results["unused"])
    for name, value in results["held"].items():
        yield say("held", knob=name, value=value)
    yield ask("which_search")
    yield table("searches", [reading.summary(method, own) for method, own in trials.items()])
    yield from reading.inequalities(space, len(trials["grid"]), len(trials["random"]))
    yield from reading.divergence(trials)
    if winners := [winner for winner in results["winners"].values() if winner]:
        yield table("winners", winners, space.names())
        yield note("brackets")
        yield from baseline.compare(results)

    yield ask("which_knob")
    yield table(
        "random_trials",
        sorted(trials["random"], key=lambda trial: trial["config"].get("lr", 0)),
        list(space.axes),
    )
    yield from reading.what_matters(results)

    yield ask("real_gap")
    if again := results["retrained"]:
        verdict = stats.verdict(again["gap"], "random", "grid")
        yield table(
            "retrained",
            [
                dict(method="grid", tests=list(again["grid"])),
                dict(method="random", tests=list(again["random"])),
            ],
        )
        yield say(f"retrained_{verdict}", gap=again["gap"])
    else:
        yield say("no_retraining")
    if knobs.repeats == 1:
        yield say("one_search")
    else:
        verdict = stats.verdict(results["repeats"]["random_win_rate"], "random", "grid", par=0.5)
        yield say("win_rate", **results["repeats"], **results["repeats"]["random_win_rate"])
        yield say(f"repeats_{verdict}")

    if results["winners"]["random"]:
        yield ask("what_next")
        yield from reading.where_next(knobs, space, results)
