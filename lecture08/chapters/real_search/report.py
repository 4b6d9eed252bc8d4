"""What lesson 03 says."""

from functools import partial

from lecture08.chapters.real_search import figures, reading, reasons
from lecture08.chapters.real_search.fair import CLOSE, WORTH_A_WIN, Fair, placement_matters
from lecture08.chapters.real_search.knobs import Knobs
from lecture08.chapters.real_search.results import Results
from lecture08.chapters.reviews import baseline, more_data
from lecture08.engine.gru_trainer import Trial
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

Trials = dict[str, list[Trial]]  # by search


def winners_verdict(results: Results) -> str | None:
    again = results["retrained"]
    return stats.verdict(again["gap"], "random", "grid") if again else None


def repeats_verdict(results: Results) -> str:
    return stats.verdict(results["repeats"]["random_win_rate"], "random", "grid", par=0.5)


def two_searches(results: Results, trials: Trials) -> Block:
    """What each search tries, with the learning rate as the example."""
    space = results["_space"]
    grid = [setting("the_grid", n=len(trials["grid"]))]
    random = [setting("the_random_search", n=len(trials["random"]))]
    rates, drawn = space.grid.get("lr", ()), space.axes.get("lr")
    if rates and all(map(is_number, rates)) and isinstance(drawn, Scale):
        grid.append(setting("grid_rates", rates=list(rates)))
        random.append(setting("random_rates", low=drawn.low, high=drawn.high))
    return joined("two_searches", *grid, *random)


def retrained(results: Results) -> Report:
    again = results["retrained"]
    if not again:
        yield say("no_retraining")
        return
    verdict = winners_verdict(results)
    grid, random = again["grid"].mean(), again["random"].mean()
    digits = 0 if verdict == "tie" else percent_decimals(grid, random)
    spans = {name: (min(runs), max(runs)) for name, runs in figures.retrained_runs(again).items()}
    yield say(f"winners_{verdict}", grid=grid, random=random, spans=spans, d=digits)
    yield from reasons.of_winners(results, verdict)


def which_search(knobs: Knobs, results: Results, trials: Trials) -> Report:
    space, again, verdict = results["_space"], results["retrained"], winners_verdict(results)
    yield setting("the_hyperparameters")
    yield two_searches(results, trials)
    yield setting("how_judged")
    yield ask("which_search")
    finding = say(f"found_winners_{verdict}") if verdict else None
    draw = partial(figures.progress, results)
    yield figure("progress", draw, about=say("about_progress"), finding=finding)
    yield from reading.inequalities(space, len(trials["grid"]), len(trials["random"]))
    yield from reading.divergence(trials)
    yield from retrained(results)
    if knobs.repeats > 1:
        yield say("win_rate", **results["repeats"], **results["repeats"]["random_win_rate"])
        yield say(f"repeats_{repeats_verdict(results)}")
    winners = [winner for winner in results["winners"].values() if winner]
    if winners:
        yield from baseline.compare_if_unbeaten(results)
    if results["more_data"]:
        yield from more_data.advise(knobs, results["more_data"])

    yield from details(table("searches", [reading.summary(m, own) for m, own in trials.items()]))
    if winners:
        yield from details(table("winners", winners, space.names()))
    if again:
        runs = figures.retrained_runs(again)
        yield from details(
            say(f"retrained_{verdict}", gap=again["gap"]),
            table("retrained", [{"method": name, "tests": runs[name]} for name in runs]),
            note("lead_interval", name="random_minus_grid", gap=again["gap"]),
        )
    if knobs.repeats == 1:
        yield from details(say("one_search"))


def which_hyperparameter(results: Results, trials: Trials) -> Report:
    yield ask("which_knob")
    if results["matters"]:
        name = results["matters"][0]
        finding = say("found_clearest", knob=name)
        result = say("clearest", knob=name, share=results["importance"][name])
    else:
        finding, result = say("found_no_effect"), say("no_clear_effect")
    draw = partial(figures.against_knobs, results)
    yield figure("knobs", draw, about=say("about_knobs"), finding=finding)
    yield result
    yield from reasons.of_importance(results)
    by_rate = sorted(trials["random"], key=lambda trial: trial["config"].get("lr", 0))
    yield from details(*reading.what_matters(results))
    yield from details(table("random_trials", by_rate, list(results["_space"].axes)))


def placement(fair: Fair) -> Report:
    if placement_matters(fair):
        lead = fair["grid_best"] - fair["random_mean"]
        best = stats.ahead(lead, 2 * WORTH_A_WIN, "better", "worse")
        if best == "tie" and lead > 0:
            best = "as_good"
        yield say(f"placed_{best}", **fair)
    elif fair["placements"] > 1:
        yield say("placed_anywhere", **fair)


def fair_question(knobs: Knobs, fair: Fair) -> Report:
    ends = dict(low=fair["rates"][0], high=fair["rates"][-1])
    yield setting("knowing_less", **ends, **fair)
    yield ask("fair_question", **ends)
    draw = partial(figures.sweep, fair, knobs.seed)
    yield figure("sweep", draw, finding=say(f"found_fair_{fair['verdict']}"))
    digits = percent_decimals(fair["grid_mean"], fair["random_mean"])
    yield say(f"average_{fair['verdict']}", **fair, d=min(digits, 2))
    yield from reasons.of_fair_comparison(fair)
    if not fair["as_script"]:
        yield say("fair_other_script")
    yield from details(
        note("sweep_note", **fair, count=len(fair["rates"])),
        say(f"fair_{fair['verdict']}", **fair),
        *placement(fair),
        say("fair_good", **fair, close=CLOSE),
        note("lead_interval", name="random_minus_grid", gap=fair["gap"]),
    )


def conclude(knobs: Knobs, results: Results) -> Block:
    if not any(results["winners"].values()):
        first = say("takeaway_diverged")
    elif results["more_data"]:
        first = say("takeaway_more_data", **results["data"])
    elif not baseline.any_has_learned(results):
        first = say("takeaway_nothing_learned")
    elif knobs.repeats > 1:
        first = say(f"takeaway_repeats_{repeats_verdict(results)}", **results["repeats"])
    else:
        first = say(f"takeaway_winners_{winners_verdict(results) or 'unknown'}")
    if (fair := results["fair"]) and fair["as_script"]:
        second = say(f"takeaway_wide_{fair['verdict']}")
        if fair["verdict"] == "random" and placement_matters(fair):
            return takeaway(first, second, why("because_few_rates"))
        return takeaway(first, second)
    if results["matters"]:
        return takeaway(first, say("takeaway_knob", knob=results["matters"][0]))
    return takeaway(first)


def report(knobs: Knobs, results: Results) -> Report:
    space = results["_space"]
    trials = {m: [t for t in results["trials"] if t["method"] == m] for m in results["winners"]}
    yield from baseline.describe(results["data"])
    yield from details(training_note(results))
    if results["unused"]:
        yield say("unused", knobs=results["unused"])
    for name, value in results["held"].items():
        yield say("held", knob=name, value=value)

    yield from which_search(knobs, results, trials)
    yield from which_hyperparameter(results, trials)
    if results["fair"]:
        yield from fair_question(knobs, results["fair"])
    elif knobs.sweep:
        swept = "lr" in space.axes and "lr" in space.grid
        yield say("sweep_diverged" if swept else "no_sweep")
    if results["winners"]["random"] and not results["more_data"]:
        learned = baseline.has_learned(results, "random")
        yield from details(ask("what_next"), *reading.where_next(knobs, space, results, learned))
    yield conclude(knobs, results)
