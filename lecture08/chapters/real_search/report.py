"""Choose what lesson 03 says, and in what order.

The third question rests on the *sweep* (fair.py), in which both searches are replayed over a wide
range of learning rates. It is `results["fair"]`, and the keys of its sentences say "fair", "sweep"
or "wide". A *placement* is one choice of the grid's evenly spaced rates among those of the sweep.
"""

from functools import partial

from lecture08.chapters.real_search import figures, reading, reasons
from lecture08.chapters.real_search.fair import (
    CLOSE,
    PLACEMENT_GAP,
    Sweep,
    grid_has_room,
    placement_matters,
)
from lecture08.chapters.real_search.knobs import Knobs
from lecture08.chapters.real_search.results import Results, finished, retrained_runs, trials_of
from lecture08.chapters.reviews import baseline, more_data
from lecture08.search import stats
from lecture08.search.space import Scale, is_number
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

TRIALS_FOR_A_SHARE = 12  # Fewer trials cannot say how much a hyperparameter explains.


def winners_verdict(results: Results) -> str | None:
    """Whose retrained winner tests better: "grid", "random" or "tie". None without retraining."""
    retrained = results["retrained"]
    if not retrained:
        return None
    return stats.verdict(retrained["gap"], above="random", below="grid")


def repeats_verdict(results: Results) -> str:
    """Which search wins more of the repeats: "grid", "random" or "tie"."""
    win_rate = results["repeats"]["random_win_rate"]
    return stats.verdict(win_rate, above="random", below="grid", par=0.5)


def describe_searches(results: Results) -> Block:
    """Say what each search tries, with the learning rate as the example."""
    grid_sentences = [setting("the_grid", n=len(trials_of(results, "grid")))]
    random_sentences = [setting("the_random_search", n=len(trials_of(results, "random")))]
    grid_rates = results["_space"].grid.get("lr", ())
    random_rates = results["_space"].axes.get("lr")
    grid_has_numbers = bool(grid_rates) and all(map(is_number, grid_rates))
    if grid_has_numbers and isinstance(random_rates, Scale):
        grid_sentences.append(setting("grid_rates", rates=list(grid_rates)))
        random_range = setting("random_rates", low=random_rates.low, high=random_rates.high)
        random_sentences.append(random_range)
    return joined("two_searches", *grid_sentences, *random_sentences)


def compare_winners(results: Results) -> Report:
    """Give the retrained winners' mean test accuracies, and the reason for the verdict."""
    retrained = results["retrained"]
    if not retrained:
        yield say("no_retraining")
        return
    verdict = winners_verdict(results)
    grid_mean = retrained["grid"].mean()
    random_mean = retrained["random"].mean()
    spans = {method: (min(runs), max(runs)) for method, runs in retrained_runs(retrained).items()}
    digits = percent_decimals(grid_mean, random_mean)
    if verdict == "tie":  # Then the sentence gives each span, whose two ends should differ.
        digits = min(max(percent_decimals(*span) for span in spans.values()), 1)
    is_steady = verdict == "tie" and any(low == high for low, high in spans.values())
    key = "winners_tie_steady" if is_steady else f"winners_{verdict}"
    sentence = say(key, grid=grid_mean, random=random_mean, spans=spans, d=digits)
    yield joined(f"winners_{verdict}", sentence)
    yield from reasons.of_winners(results, verdict)


def which_search(knobs: Knobs, results: Results) -> Report:
    """The first question: which search finds the better network?"""
    names = results["_space"].names()
    sentences = [setting("the_hyperparameters", names=names)]
    if knobs.model and "lr" in names:
        sentences.append(setting("the_rate"))
    yield joined("the_hyperparameters", *sentences)
    yield describe_searches(results)
    yield setting("how_judged")
    yield ask("which_search")
    verdict = winners_verdict(results)
    finding = say(f"found_winners_{verdict}") if verdict else None
    draw = partial(figures.draw_trials_and_winners, results)
    yield figure("progress", draw, about=say("about_progress"), finding=finding)

    trials = {method: trials_of(results, method) for method in results["winners"]}
    yield from reading.inequalities(
        results["_space"], cells=len(trials["grid"]), budget=len(trials["random"])
    )
    yield from reading.divergence(trials)
    yield from compare_winners(results)
    if knobs.repeats > 1:
        repeats = results["repeats"]  # random search's wins, ties and losses
        win_rate = repeats["random_win_rate"]  # its value, and its interval from low to high
        yield say("win_rate", **repeats, **win_rate)
        yield say(f"repeats_{repeats_verdict(results)}")
    if any(results["winners"].values()):
        yield from baseline.report_if_unbeaten(results)
    if results["more_data"]:
        yield from more_data.advise(knobs, results["more_data"])
    yield from details(*search_details(knobs, results))


def search_details(knobs: Knobs, results: Results) -> Report:
    """For --details: tables of the two searches, their winners and the retraining."""
    rows = [reading.summary(method, trials_of(results, method)) for method in results["winners"]]
    if "lr" in results["unused"]:
        rows = [{**row, "rates": None} for row in rows]
    yield table("searches", rows)
    winners = [winner for winner in results["winners"].values() if winner]
    if winners:
        yield table("winners", winners, results["_space"].names())
    retrained = results["retrained"]
    if retrained:
        runs = retrained_runs(retrained)
        yield say(f"retrained_{winners_verdict(results)}", gap=retrained["gap"])
        yield table("retrained", [{"method": method, "tests": runs[method]} for method in runs])
        yield note("lead_interval", name="random_minus_grid", gap=retrained["gap"])
    if knobs.repeats == 1:
        yield say("one_search")


def which_hyperparameter(knobs: Knobs, results: Results) -> Report:
    """The second question: which hyperparameter matters most?"""
    varied = list(results["_space"].varied())
    yield ask("sole_knob", knob=varied[0]) if len(varied) == 1 else ask("which_knob")
    if results["matters"]:  # It lists those with a clear effect, the most important first.
        name = results["matters"][0]
        finding = say("found_clearest", knob=name)
        is_rough = len(finished(trials_of(results, "random"))) < TRIALS_FOR_A_SHARE
        share = min(results["importance"][name], 0.99)  # Some of any score is noise.
        result = say("clearest_roughly" if is_rough else "clearest", knob=name, share=share)
        if len(varied) == 1:
            result = say("sole_matters")
    else:
        finding = say("found_no_effect")
        result = say("no_clear_effect")
    draw = partial(figures.draw_scores_against_knobs, results)
    yield figure("knobs", draw, about=say("about_knobs"), finding=finding)
    yield result
    yield from reasons.of_importance(results)
    yield from reading.advise_widening(knobs, results)
    by_rate = sorted(trials_of(results, "random"), key=lambda trial: trial["config"].get("lr", 0))
    yield from details(*reading.what_matters(results))
    yield from details(table("random_trials", by_rate, list(results["_space"].axes)))


def best_placement(sweep: Sweep) -> Report:
    """Give the grid's worst and best result, and compare its best placement with random search."""
    if placement_matters(sweep):
        lead = sweep["grid_best"] - sweep["random_mean"]
        verdict = stats.ahead(lead, PLACEMENT_GAP, above="better", below="worse")
        if verdict == "tie" and lead > 0:
            verdict = "as_good"
        yield say(f"placed_{verdict}", **sweep)
    elif sweep["placements"] > 1:
        yield say("placed_anywhere", **sweep)


def with_wide_range(knobs: Knobs, sweep: Sweep) -> Report:
    """The third question: which search wins if neither knows where the good rates are?"""
    rate_range = dict(low=sweep["rates"][0], high=sweep["rates"][-1])
    yield setting("knowing_less", **rate_range, **sweep)
    yield ask("fair_question", **rate_range)
    draw = partial(figures.draw_sweep, sweep, knobs.seed)
    yield figure("sweep", draw, finding=say(f"found_fair_{sweep['verdict']}"))
    digits = percent_decimals(sweep["grid_mean"], sweep["random_mean"])
    yield say(f"average_{sweep['verdict']}", **sweep, d=min(digits, 2))
    yield from reasons.of_sweep(sweep)
    if not sweep["as_script"]:  # The script was edited, and no longer searches as the replays do.
        yield say("fair_other_script")
    yield from details(
        note("sweep_note", **sweep, count=len(sweep["rates"])),
        say(f"fair_{sweep['verdict']}", **sweep),
        *best_placement(sweep),
        say("fair_good", **sweep, close=CLOSE),
        note("lead_interval", name="random_minus_grid", gap=sweep["gap"]),
    )


def outcome_sentence(knobs: Knobs, results: Results) -> Block:
    """Say which search won, or else what kept the run from showing that."""
    if not any(results["winners"].values()):
        return say("takeaway_diverged")
    if results["more_data"]:
        return say("takeaway_more_data", **results["data"])
    if not baseline.any_has_learned(results):
        return say("takeaway_nothing_learned")
    if knobs.repeats > 1:
        return say(f"takeaway_repeats_{repeats_verdict(results)}", **results["repeats"])
    if not results["retrained"]:
        return say("takeaway_winners_unknown")
    return say(f"takeaway_winners_{winners_verdict(results)}")


def conclude(knobs: Knobs, results: Results) -> Block:
    """The takeaway: the outcome, and then the sweep's verdict or else what mattered most."""
    sentences = [outcome_sentence(knobs, results)]
    sweep = results["fair"]
    if sweep and sweep["as_script"]:  # The replays say nothing of searches that work otherwise.
        sentences.append(say(f"takeaway_wide_{sweep['verdict']}"))
        if sweep["verdict"] == "random" and placement_matters(sweep):
            sentences.append(why("because_few_rates"))
    elif results["matters"] and len(results["_space"].varied()) > 1:
        most_important = results["matters"][0]
        sentences.append(say("takeaway_knob", knob=most_important))
    return takeaway(*sentences)


def report(
    knobs: Knobs, results: Results, train_one_edited: bool = False, grid_filled: bool = False
) -> Report:
    """The whole lesson."""
    space = results["_space"]
    yield from baseline.describe(knobs, results["data"])
    if knobs.model and train_one_edited:
        yield say("train_one_unused")
    yield from details(training_note(results))
    if results["unused"]:
        yield say("unused", knobs=results["unused"])
    if grid_filled:
        yield say("grid_filled")
    left_at_default = results["held"]
    for name, value in left_at_default.items():
        yield say("held", knob=name, value=value)

    yield from which_search(knobs, results)
    yield from which_hyperparameter(knobs, results)
    sweep = results["fair"]
    if sweep:
        yield from with_wide_range(knobs, sweep)
    elif knobs.sweep and not space.in_both("lr"):
        yield say("no_sweep")
    elif knobs.sweep and grid_has_room(knobs, space):
        yield say("grid_has_room", n=len(space.grid["lr"]))
    elif knobs.sweep:
        yield say("sweep_diverged")
    if results["winners"]["random"] and not results["more_data"]:
        learned = baseline.has_learned(results, "random")
        yield from details(ask("what_next"), *reading.where_next(knobs, space, results, learned))
    yield conclude(knobs, results)
