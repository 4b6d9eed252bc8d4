"""What lesson 06 says."""

from functools import partial

from lecture08.chapters.halving import figures
from lecture08.chapters.halving.replay import CLOSE, PATIENCE, Replay
from lecture08.chapters.halving.results import Knobs, Results
from lecture08.chapters.reviews import baseline, more_data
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

POOR_GUIDE = 0.7  # a rank correlation of early and final scores below this is a poor guide
OFTEN, NEARLY_ALWAYS = 0.5, 0.9  # shares of the replays
SMALL_LOSS = 0.02  # of accuracy


def the_plan(results: Results) -> Block:
    (starters, first_epochs), *later = results["schedule"]
    sentences = [setting("first_rung", n=starters, epochs=first_epochs)]
    for rung, (n, epochs) in enumerate(later):
        sentences.append(setting("later_rung" if rung else "next_rung", n=n, epochs=epochs))
    return joined("plan", *sentences, setting("we_finish_all"))


def cost_of(results: Results) -> Block:
    spent = results["epochs"]
    key = "same_cost" if spent["halving"] == spent["random"] else "near_cost"
    return say(key, **spent, n=results["rivals"])


def hindsight(results: Results) -> Block | None:
    """What became of the starter that would have ended best. None if there was no cut to judge."""
    best, found = results["hindsight"], results["winners"]["halving"]
    if len(results["schedule"]) == 1 or not (best and found):
        return None
    if found["dev"] >= best["dev"]:
        return say("kept_best", best=best, found=found)
    finalists = [results["trials"][number]["dev"] for number in results["survivors"][-1]]
    return say("passed_over" if best["dev"] in finalists else "cut_best", best=best, found=found)


def keeps_best(knobs: Knobs, results: Results) -> Report:
    result = hindsight(results)
    yield the_plan(results)
    if knobs.warmup:
        yield setting("warmup_note")
    yield ask("keeps_best")
    finding = say(f"found_{result.id}") if result else None
    draw = partial(figures.curves, knobs, results)
    yield figure("curves", draw, about=say("about_curves"), finding=finding)
    if lost := sum(trial["status"] == "diverged" for trial in results["trials"]):
        yield say("lost", lost=lost, n=len(results["trials"]))
    if len(results["schedule"]) == 1:
        yield say("no_cut")
    elif result:
        yield result
        if result.id == "kept_best" and knobs.configs > results["schedule"][-1][0]:
            yield why("because_ahead_early")
        elif result.id == "cut_best":
            yield why("because_slow_starter")
    if any(results["winners"].values()):
        yield from baseline.compare_if_unbeaten(results)
    if results["more_data"]:
        yield from more_data.advise(knobs, results["more_data"])
    yield from details(table("rungs", [{"n": n, "epochs": e} for n, e in results["schedule"]]))
    yield from details(cost_of(results))


def why_it_came_out(results: Results, replay: Replay) -> Report:
    counts = dict(many=results["schedule"][0][0], few=results["rivals"])
    if replay["verdict"] == "halving":
        yield why("because_sees_more", **counts)
    elif replay["verdict"] == "random" and replay["best_cut_rate"] > OFTEN:
        yield why("because_early_scores_mislead")
    elif replay["verdict"] == "tie" and replay["random_good"] > NEARLY_ALWAYS:
        yield why("because_few_are_enough", **counts)
    elif replay["verdict"] == "tie" and replay["best_cut_rate"] > OFTEN:
        yield why("because_gain_and_loss")


def many_runs(results: Results, replay: Replay, sound: bool) -> Report:
    spent, verdict, curves = results["epochs"], replay["verdict"], len(results["trials"])
    cost = cost_of(results)
    yield joined("the_rival", setting(f"rival_{cost.id}", **cost.values), setting("we_replay"))
    yield ask("many_runs")
    draw = partial(figures.budget, results, replay)
    yield figure("budget", draw, finding=say(f"found_{verdict}", spent=spent["halving"]))
    yield say(f"verdict_{verdict}", **replay)
    yield from why_it_came_out(results, replay)
    if sound and verdict != "tie":
        key = "saving" if replay["matching_epochs"] else "never_matched"
        yield from details(say(key, **replay, spent=spent["halving"], patience=PATIENCE))
    yield from details(
        note("replayed_briefly", n=curves),
        say("replayed", n=curves),
        say("good_ends", **replay, close=CLOSE),
        note("lead_interval", name="halving_minus_random", gap=replay["gap"]),
    )


def the_risk(knobs: Knobs, results: Results, replay: Replay) -> Report:
    yield ask("fails")
    agree = results["early_agreement"] >= POOR_GUIDE
    finding = say("found_good_guide" if agree else "found_poor_guide")
    yield figure("early", partial(figures.early, knobs, results), finding=finding)
    if replay["best_cut_rate"]:
        yield say("often_cut", **replay)
        cheap = replay["cost_of_cut"] < SMALL_LOSS
        cost = why("because_others_as_good" if cheap else "because_others_are_worse")
        yield joined("because_of_overtaking", why("because_overtaking"), cost)
    else:
        yield say("never_cut")
        yield why("because_always_ahead")
    if replay["best_cut"]["high"] - replay["best_cut"]["low"] > 0.2:
        yield say("cut_rough")
    if replay["best_cut"]["high"] > replay["best_cut"]["low"]:
        yield from details(say("cut_uncertain", **replay["best_cut"], n=len(results["trials"])))


def one_run(results: Results) -> Report:
    if winners := [{**w, "method": method} for method, w in results["winners"].items() if w]:
        yield ask("one_run")
        yield table("winners", winners)


def hyperband(results: Results) -> Report:
    brackets, costs = results["brackets"], results["bracket_costs"]
    starts = [bracket[0][0] for bracket in brackets]
    can_guess = len(brackets) > 1 and len(brackets[-1]) == 1
    if can_guess:
        yield setting("what_hyperband_is", n=len(brackets), low=min(costs), high=max(costs))
        yield ask("cautious", most=starts[0])
    rows = [
        {"rungs": list(zip(*bracket, strict=True)), "cost": cost}  # its counts, and its epochs
        for bracket, cost in zip(brackets, costs, strict=True)
    ]
    yield table("hyperband_table", rows)
    if can_guess:
        yield why("because_no_cuts_cost_more")
    yield from details(say("bracket_starts", n=len(brackets), starts=starts), note("paper_table"))


def conclude(results: Results) -> Block:
    if "trials" not in results:
        starts = [bracket[0][0] for bracket in results["brackets"]]
        return takeaway(say("takeaway_brackets", n=len(starts), most=starts[0], fewest=starts[-1]))
    replay, spent = results["replay"], results["epochs"]["halving"]
    if not replay:
        return takeaway(say("takeaway_diverged"))
    if len(results["schedule"]) == 1:
        return takeaway(say("no_cut"))
    verdict = "loses" if replay["verdict"] == "random" else replay["verdict"]
    sentences = [say(f"takeaway_{verdict}", **replay, spent=spent)]
    if verdict == "halving":
        sentences.append(why("because_stops_early"))
    elif verdict == "loses" and replay["best_cut_rate"] > OFTEN:
        sentences.append(why("because_stops_the_best"))
    if results["more_data"]:
        sentences.append(say("takeaway_more_data", **results["data"]))
    elif not baseline.any_has_learned(results):
        sentences.append(say("takeaway_nothing_learned"))
    return takeaway(*sentences)


def report(knobs: Knobs, results: Results, sound: bool = True) -> Report:
    """A script that is not `sound` has a fault."""
    if "trials" not in results:
        yield from hyperband(results)
        yield conclude(results)
        return
    yield from baseline.describe_if_own(results["data"])
    yield from details(training_note(results))
    if results["engine"] == "plain":
        yield note("plain_restarts")
    yield from keeps_best(knobs, results)
    if not results["replay"]:
        yield say("nothing_to_replay")
    elif len(results["schedule"]) > 1:
        yield from many_runs(results, results["replay"], sound)
        yield from the_risk(knobs, results, results["replay"])
    yield from details(*one_run(results), *hyperband(results))
    yield conclude(results)
