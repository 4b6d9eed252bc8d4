"""What lesson 06 says."""

from lecture08.chapters.halving.knobs import Knobs
from lecture08.chapters.halving.results import Results
from lecture08.chapters.reviews import baseline
from lecture08.search import stats
from lecture08.show.report import Report, ask, note, say, table, training_note


def report(knobs: Knobs, results: Results) -> Report:
    if "trials" in results:
        yield from baseline.describe(results["data"])
        yield training_note(results)
        if results["engine"] == "plain":
            yield note("plain_restarts")
        yield from report_halving(knobs, results)
    yield ask("hyperband")
    shown = [[f"{n} × {epochs}" for n, epochs in bracket] for bracket in results["brackets"]]
    costs = results["bracket_costs"]
    yield table(
        "hyperband_table",
        [dict(rungs=" → ".join(a), cost=b) for a, b in zip(shown, costs, strict=True)],
    )
    yield say(
        "bracket_starts", n=len(shown), starts=[bracket[0][0] for bracket in results["brackets"]]
    )
    yield note("paper_table")


def report_halving(knobs: Knobs, results: Results) -> Report:
    yield ask("one_run")
    yield table("rungs", [dict(n=n, epochs=epochs) for n, epochs in results["schedule"]])
    if knobs.warmup:
        yield note("warmup_note")
    spent = results["epochs"]
    yield say(
        "same_cost" if len({*spent.values()}) == 1 else "near_cost", **spent, n=results["rivals"]
    )
    if lost := sum(trial["status"] == "diverged" for trial in results["trials"]):
        yield say("lost", lost=lost, n=len(results["trials"]))
    if winners := [w | dict(method=m) for m, w in results["winners"].items() if w]:
        yield table("winners", winners)
        yield note("brackets")
        yield from baseline.compare(results)
    if len(results["schedule"]) == 1:
        yield say("no_cut")
        return
    if (best := results["hindsight"]) and (found := results["winners"]["halving"]):
        yield say(
            "kept_best" if found["dev"] == best["dev"] else "cut_best", best=best, found=found
        )
    if not (again := results["replay"]):
        yield say("nothing_to_replay")
        return
    yield ask("many_runs")
    yield say("replayed", n=len(results["trials"]))
    yield say(f"verdict_{stats.verdict(again['gap'], 'halving', 'random')}", **again)
    yield ask("fails")
    yield say("often_cut" if again["best_cut_rate"] else "never_cut", **again)
