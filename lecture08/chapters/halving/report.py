"""Choose what lesson 06 says, and in what order.

A *rung* is one round of halving, and a *cut* stops the worse configurations after it. A *starter*
is a configuration on the first rung. A *replay* is a search on recorded learning curves.
A *bracket* is one of Hyperband's schedules.
"""

import math
from functools import partial

from lecture08.chapters.halving import figures
from lecture08.chapters.halving.knobs import Knobs
from lecture08.chapters.halving.replay import CLOSE, PATIENCE, Replay
from lecture08.chapters.halving.results import Brackets, Results, is_clearly_better
from lecture08.chapters.reviews import baseline, more_data
from lecture08.engine.protocol import DEFAULTS, count_diverged
from lecture08.search import stats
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

POOR_GUIDE = 0.7  # Early scores are a poor guide if their rank correlation is below this.
OFTEN = 0.5  # Something happens often if it does in more than this share of the replays.
NEARLY_ALWAYS = 0.9  # It happens nearly always if it does in more than this share.
SMALL_LOSS = 0.02  # Losing less accuracy than this counts as a small cost.


def has_cuts(results: Results) -> bool:
    """Whether halving stops anything. With one rung it is plain random search."""
    return len(results["schedule"]) > 1


def the_plan(results: Results) -> Block:
    """How halving begins. The picture of the method has the rest of its schedule."""
    count, epochs = results["schedule"][0]
    sentences = [setting("first_rung", n=count, epochs=epochs)]
    if has_cuts(results):
        sentences.append(setting("best_go_on"))
    return joined("plan", *sentences, setting("we_finish_all"))


def cost_sentence(results: Results) -> Block:
    """Say how many epochs halving spends, and how many trials random search gets for them."""
    spent = results["epochs"]
    key = "same_cost" if spent["halving"] == spent["random"] else "near_cost"
    return say(key, **spent, n=results["rivals"])


def fate_of_best_starter(results: Results) -> Block | None:
    """What became of the starter that would have ended best. None if there was no cut to judge."""
    best = results["hindsight"]
    winner = results["winners"]["halving"]
    if not (has_cuts(results) and best and winner):
        return None
    if winner["dev"] >= best["dev"]:
        return say("kept_best", best=best, found=winner)
    finalists = results["survivors"][-1]
    finalists_scores = [results["trials"][number]["dev"] for number in finalists]
    if best["dev"] in finalists_scores:
        key = "passed_over"
    else:
        key = "cut_best" if is_clearly_better(best, winner) else "kept_equal"
    return say(key, best=best, found=winner)


def keeps_best(knobs: Knobs, results: Results) -> Report:
    """The first question: does one real run keep the configuration that would have ended best?"""
    answer = fate_of_best_starter(results)
    yield the_plan(results)
    if knobs.warmup:
        yield setting("warmup_note")
    yield ask("keeps_best")
    finding = say(f"found_{answer.id}") if answer else None
    draw = partial(figures.draw_learning_curves, knobs, results)
    yield figure("curves", draw, about=say("about_curves"), finding=finding)

    diverged = count_diverged(results["trials"])
    if diverged:
        yield say("lost", lost=diverged, n=len(results["trials"]))
    if not has_cuts(results):
        yield say("no_cut")
    elif answer:
        yield answer
        finalists, _ = results["schedule"][-1]
        if answer.id == "kept_best" and knobs.configs > finalists:
            yield why("because_ahead_early")
        elif answer.id == "cut_best":
            yield why("because_slow_starter")
        elif answer.id == "kept_equal":
            yield why("because_gap_is_noise", **results["data"])

    if any(results["winners"].values()):
        yield from baseline.report_if_unbeaten(results)
    if results["more_data"]:
        yield from more_data.advise(knobs, results["more_data"])
    rungs = [{"n": count, "epochs": epochs} for count, epochs in results["schedule"]]
    yield from details(table("rungs", rungs), cost_sentence(results))


def stopping_costs(replay: Replay) -> bool:
    """Whether finishing all of halving's starters would find clearly better networks."""
    return stats.verdict(replay["loss"], above="costs", below="gains") == "costs"


def reason_for_verdict(results: Results, replay: Replay) -> Report:
    """The reason for the replays' verdict, if the numbers show one."""
    starters, _ = results["schedule"][0]
    random_trials = results["rivals"]
    verdict = replay["verdict"]
    if verdict == "halving":
        yield why("because_sees_more", many=starters, few=random_trials)
    elif verdict == "random" and stopping_costs(replay):
        yield why("because_early_scores_mislead")
    elif verdict == "tie" and replay["random_good"] > NEARLY_ALWAYS:
        yield why("because_few_are_enough", many=starters, few=random_trials)
    elif verdict == "tie" and replay["best_cut_rate"] > OFTEN and stopping_costs(replay):
        yield why("because_gain_and_loss")


def many_runs(results: Results, replay: Replay, has_no_fault: bool) -> Report:
    """The second question: which search finds the better network on average?"""
    spent = results["epochs"]["halving"]
    verdict = replay["verdict"]
    recorded = len(results["trials"])
    cost = cost_sentence(results)
    yield joined("the_rival", setting(f"rival_{cost.id}", **cost.values), setting("we_replay"))
    yield ask("many_runs")
    draw = partial(figures.draw_accuracy_by_budget, results, replay)
    yield figure("budget", draw, finding=say(f"found_{verdict}", spent=spent))
    yield say(f"verdict_{verdict}", **replay)
    yield from reason_for_verdict(results, replay)
    if has_no_fault and verdict != "tie":
        key = "saving" if replay["matching_epochs"] else "never_matched"
        yield from details(say(key, **replay, spent=spent, patience=PATIENCE))
    yield from details(
        note("replayed_briefly", n=recorded),
        say("replayed", n=recorded),
        say("good_ends", **replay, close=CLOSE),
        note("lead_interval", name="halving_minus_random", gap=replay["gap"]),
    )


def cost_of_stopping(knobs: Knobs, results: Results, replay: Replay) -> Report:
    """The third question: what does halving lose, against finishing all its starters?"""
    starters, _ = results["schedule"][0]
    spent = results["epochs"]["halving"]
    yield setting("finishing_all", n=starters, full=starters * knobs.max_epochs, spent=spent)
    yield ask("stopping_cost")
    rank_correlation = results["early_agreement"]  # of the first rung's scores with the final ones
    finding = None
    if math.isfinite(rank_correlation):  # There is none if all the early scores are equal.
        finding = say("found_good_guide" if rank_correlation >= POOR_GUIDE else "found_poor_guide")
    draw = partial(figures.draw_early_against_final, knobs, results)
    yield figure("early", draw, finding=finding)
    if stopping_costs(replay):
        yield say("stopping_costs", **replay)
        is_cheap = replay["loss"]["value"] < SMALL_LOSS
        cost = why("because_others_as_good" if is_cheap else "because_others_are_worse")
        yield joined("because_of_overtaking", why("because_overtaking"), cost)
        return
    yield say("stopping_is_free", **replay)
    if not replay["best_cut_rate"]:
        yield why("because_always_ahead")
    elif replay["loss"]["high"] < SMALL_LOSS:
        yield why("because_good_ones_go_on")
    else:
        yield say("loss_is_rough", **replay["loss"])


def how_often_best_is_cut(results: Results, replay: Replay) -> Report:
    """For --details: how often halving stops the top scorer, however slight its lead."""
    yield ask("fails")
    yield say("often_cut" if replay["best_cut_rate"] else "never_cut", **replay)
    if replay["best_cut"]["high"] > replay["best_cut"]["low"]:
        yield say("cut_uncertain", **replay["best_cut"], n=len(results["trials"]))


def one_run(results: Results) -> Report:
    """A table of the two searches' winners in the one real run."""
    rows = []
    for method, winner in results["winners"].items():
        if winner:
            rows.append({**winner, "method": method})
    if rows:
        yield ask("one_run")
        yield table("winners", rows, [name for name in DEFAULTS if name not in results["unused"]])


def starters_of(brackets: Brackets) -> list[int]:
    """How many configurations each bracket starts with."""
    return [schedule[0][0] for schedule in brackets["brackets"]]


def hyperband(brackets: Brackets) -> Report:
    """Hyperband's brackets, and the question of how many the most cautious one can start."""
    schedules = brackets["brackets"]
    costs = brackets["bracket_costs"]
    starters = starters_of(brackets)
    # The question takes it that there are several brackets, and that the last makes no cut.
    can_guess = len(schedules) > 1 and len(schedules[-1]) == 1
    if can_guess:
        yield setting("what_hyperband_is", n=len(schedules), low=min(costs), high=max(costs))
        yield ask("cautious", most=starters[0])
    rows = []
    for schedule, cost in zip(schedules, costs, strict=True):
        counts_and_epochs = list(zip(*schedule, strict=True))
        rows.append({"rungs": counts_and_epochs, "cost": cost})
    yield table("hyperband_table", rows)
    if can_guess:
        yield why("because_no_cuts_cost_more")
    yield from details(say("bracket_starts", n=len(starters), starts=starters), note("paper_table"))


def conclude(results: Results) -> Block:
    """The takeaway: the replays' verdict, its reason, and a warning if the data are too few."""
    replay = results["replay"]
    if not replay:
        return takeaway(say("takeaway_diverged"))
    if not has_cuts(results):
        return takeaway(say("no_cut"))
    verdict = "loses" if replay["verdict"] == "random" else replay["verdict"]
    sentences = [say(f"takeaway_{verdict}", **replay, spent=results["epochs"]["halving"])]
    if verdict == "halving":
        sentences.append(why("because_stops_early"))
    elif verdict == "loses" and stopping_costs(replay):
        sentences.append(why("because_stops_the_best"))
    if results["more_data"]:
        sentences.append(say("takeaway_more_data", **results["data"]))
    elif not baseline.any_has_learned(results):
        sentences.append(say("takeaway_nothing_learned"))
    return takeaway(*sentences)


def report_schedule(brackets: Brackets) -> Report:
    """The lesson under --schedule-only, which shows Hyperband's brackets and trains nothing."""
    yield from hyperband(brackets)
    starters = starters_of(brackets)
    yield takeaway(say("takeaway_brackets", n=len(starters), most=starters[0], fewest=starters[-1]))


def report_no_epochs(brackets: Brackets) -> Report:
    """The lesson for a model file that trains in one step, so that nothing can be stopped."""
    yield say("no_epochs")
    yield from hyperband(brackets)
    yield takeaway(say("takeaway_no_epochs"))


def report(knobs: Knobs, results: Results, has_no_fault: bool = True) -> Report:
    """The whole lesson, in order."""
    yield from baseline.describe_if_own(knobs, results["data"])
    if results["unused"]:
        yield say("never_read", knobs=results["unused"])
    yield from details(training_note(results))
    if results["restarted"]:
        yield note("plain_restarts")
    yield from keeps_best(knobs, results)
    if not results["replay"]:
        yield say("nothing_to_replay")
    elif has_cuts(results):
        yield from many_runs(results, results["replay"], has_no_fault)
        yield from cost_of_stopping(knobs, results, results["replay"])
        yield from details(*how_often_best_is_cut(results, results["replay"]))
    yield from details(*one_run(results), *hyperband(results))
    yield conclude(results)
