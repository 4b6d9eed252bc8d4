"""An audit's report: its questions in order, the later answers, and the takeaway.

`say`, `ask` and `note` name a sentence in audit.toml, and give the values of its {fields}. A
*finding* is a sentence that says what a figure shows.
"""

from functools import partial

from lecture08.audit import figures, finished, reasons, words
from lecture08.audit.about_winner import how_lucky, is_winner_real, luck_of, why_uncontested
from lecture08.audit.design import equal_trials
from lecture08.audit.paragraph import paragraph
from lecture08.audit.proposal import LEARNING_RATE
from lecture08.audit.reading import how_it_was_read
from lecture08.audit.results import Results
from lecture08.audit.verdicts import (
    verdict_on_rivals,
    which_is_better,
    winners_settings,
    winners_side,
)
from lecture08.files.log_columns import short_name
from lecture08.search import next_search
from lecture08.search.space import is_number
from lecture08.show.report import (
    Block,
    Report,
    ask,
    code,
    details,
    figure,
    note,
    say,
    table,
    takeaway,
)
from lecture08.show.scatter import short

# A learning rate is idle if it explains at most this share, over this range, in this many trials.
MAX_IDLE_SHARE = 0.02
MIN_IDLE_RANGE = 100
MIN_TRIALS_FOR_IDLE = 12


def report(results: Results) -> Report:
    """The whole report. Its last block is the takeaway."""
    yield from how_it_was_read(results)
    if results["_log"].finished:
        yield from finished.report(results)
        return

    yield ask("real")
    about = None if results["_log"].folds.scores is None else say("about_top_with_folds")
    yield figure("top", partial(figures.top, results), about=about, finding=finding_on_top(results))
    yield from is_winner_real(results)

    yield ask("how_lucky")
    yield from how_lucky(results)

    yield ask("which_knobs")
    if results["hyperparameters"]:
        finding = finding_on_hyperparameters(results)
        yield figure("knobs", partial(figures.knobs, results), finding=finding)
        yield from knobs_that_matter(results)
    else:
        yield say("no_knobs")

    yield ask("which_search" if results["comparison"] else "enough")
    yield figure("budget", partial(figures.budget, results), finding=finding_on_budget(results))
    if results["comparison"]:
        yield from which_is_better(results)
    else:
        yield from was_budget_enough(results)

    if results["next_ranges"]:
        yield ask("where_next")
        if figures.knobs_to_map(results):
            yield figure("map", partial(figures.knob_map, results), finding=say("found_map"))
        yield from where_next(results)

    yield from details(note("paper_heading"), paragraph(results))
    yield conclude(results)


def finding_on_top(results: Results) -> Block | None:
    noise_is_unknown = results["tied"] is None
    winner_is_beaten = bool(results["better"])
    if noise_is_unknown or why_uncontested(results) or winner_is_beaten:
        return None
    tied_count = len(results["_tied_rivals"])
    if not tied_count:
        return say("found_clear")
    return say("found_tied", n=tied_count, worst=results["weakest_tied"])


def finding_on_hyperparameters(results: Results) -> Block:
    if results["matters"]:
        main_knob = results["matters"][0]
        return say("found_matters", name=short(short_name(main_knob), 30))
    return say("found_no_effect")


def finding_on_budget(results: Results) -> Block | None:
    one_random_search = results["kind"] == "random" and not results["groups"]
    if one_random_search and results["budget_verdict"] in ("flat", "rising"):
        return say(f"found_budget_{results['budget_verdict']}")
    return None


def idle_rate_range(results: Results, name: str) -> float | None:
    """How many times the highest learning rate is the lowest, if that made no difference at all.

    A learning rate always matters over a wide range, so this one may never have reached the model.
    """
    if not LEARNING_RATE.fullmatch(short_name(name)):
        return None
    values = words.values_of(equal_trials(results["_log"]).configs, name)
    rates = [value for value in values if is_number(value) and value > 0]
    if len(rates) < MIN_TRIALS_FOR_IDLE or results["importance"][name] > MAX_IDLE_SHARE:
        return None
    factor = max(rates) / min(rates)
    return factor if factor >= MIN_IDLE_RANGE else None


def knobs_that_matter(results: Results) -> Report:
    """The answer to "Which hyperparameters matter?"."""
    shares = results["importance"]  # of the scores' variance that each knob explains
    matters = results["matters"]
    if results["_log"].first_rung:
        yield note("first_rung")
    if matters:
        names = [
            f"{short_name(name)[: words.MAX_NAME_LENGTH]} ({shares[name]:.0%})" for name in matters
        ]
        yield say("matter", names=words.some(names))
    if results["together"]:
        a, b = words.names_of(results["together"])
        yield say("together", a=a, b=b)
    others = [name for name in shares if name not in matters]
    if others:
        unclear = say("unclear", names=words.names_of(others))
        if matters:
            yield from details(unclear)
        else:
            yield unclear
    yield from reasons.of_importance(results)
    for name in others:
        if factor := idle_rate_range(results, name):
            yield say("idle_rate", name=short_name(name), factor=factor)
    rows = [
        {
            "name": short_name(name),
            "scale": f"{results['scales'][name]}_scale",
            "share": share if name in matters else None,
            "verdict": "does_matter" if name in matters else "cannot_tell",
        }
        for name, share in shares.items()
    ]
    yield from details(table("knobs_table", rows))


def was_budget_enough(results: Results) -> Report:
    """The answer to "Was the budget enough?", which only a random search has."""
    log, kind = results["_log"], results["kind"]
    if kind != "random":
        yield say(f"kind_{kind}")
    elif not log.groups:
        by_budget = {point["n"]: point for point in results["expected_best"]}
        at_half_budget = by_budget[max(results["used"] // 2, 1)]  # n, value, low and high
        at_full_budget = by_budget[results["used"]]
        key = f"budget_{results['budget_verdict']}"
        yield say(key, **at_half_budget, best=at_full_budget["value"])
        yield from reasons.of_budget(results)
    kind_was_guessed = not log.source.kind
    if kind == "random" and log.tool == "optuna" and kind_was_guessed:
        yield from details(note("optuna_default"))
    if "pruned" in results["left_out"]:
        yield from details(note("pruned_note"))


def where_next(results: Results) -> Report:
    """The answer to "If we search again, where should we look?"."""
    any_changed = False
    not_widened = []  # knobs at an edge, beyond which values may be illegal
    for column, proposal in results["next_ranges"].items():
        name = short_name(column)
        axis = results["_axes"][column]
        winners_value = results["best"]["config"].get(column)
        if proposal["wants_log"]:
            yield say("wants_log", name=name)
        if proposal["edge"]:
            yield say(f"edge_{proposal['edge']}", name=name)
            if proposal["change"] != "wider":
                not_widened.append(column)
        elif column in results["matters"] and next_search.edge(axis, winners_value):
            yield say("edge_maybe", name=name)
        if proposal["change"] != "same" or proposal["wants_log"]:
            any_changed = True

    if not_widened:
        yield say("try_beyond", names=words.names_of(not_widened))
    else:
        yield say("next_ranges" if any_changed else "same_ranges")
    yield code(results["code"])
    yield from reasons.of_next_ranges(results)
    objects_left_as_text = list(dict.fromkeys(results["_unknown"]))
    if objects_left_as_text:
        yield say("still_text", names=words.some(objects_left_as_text, most=4))


def winners_status(results: Results) -> str:
    """How the winner stands against the others, as the last word of a sentence's key."""
    if results["better"]:
        return "beaten"
    if why_uncontested(results):
        return "survivor"  # Only halving gets here, since `conclude` handles the other cases.
    if results["tied"] is None:
        return "unknown"
    return "tied" if results["_tied_rivals"] else "clear"


def takeaway_on_winner(results: Results) -> Block:
    best = results["best"]
    status = winners_status(results)
    fields = words.row_fields(results["_log"], best["row"])
    fields.update(best=best["mean"], n=len(results["_tied_rivals"]), worst=results["weakest_tied"])
    if not results["mean_interval"]:
        return say(f"takeaway_{status}", **fields)
    best_run_misleads = status == "clear" and results["_luckiest"]["score"] != best["score"]
    key = "takeaway_lucky_run" if best_run_misleads else "takeaway_mean"
    return say(key, **fields, values=winners_settings(results), how=f"and_{status}")


def takeaway_on_score(results: Results) -> Report:
    """Which score to report, and whether the one that chose the winner can be trusted."""
    split = results["_log"].misused_split  # "train" or "test", if that set chose the winner
    interval = results["corrected_interval"]
    if split:
        yield say(f"takeaway_chosen_on_{split}", column=results["score"])
    if results["test_score"] is not None:
        yield say("takeaway_test", test=results["test_score"])
    elif not split and interval and luck_of(results):
        yield say("takeaway_luck", **interval)


def takeaway_on_main_knob(results: Results) -> Block:
    column = results["matters"][0]
    name = short_name(column)[: words.MAX_ITEM_LENGTH]
    proposal = results["next_ranges"].get(column)
    if proposal and proposal["edge"]:
        return say(f"edge_{proposal['edge']}", name=name)
    if column in results["together"]:
        a, b = words.names_of(results["together"])
        return say("takeaway_together", a=a, b=b)
    return say("takeaway_matters", name=name)


def conclude(results: Results) -> Block:
    """The takeaway: the winner, its score, and then the comparison or the main hyperparameter."""
    uncontested = why_uncontested(results)
    if uncontested and not results["_log"].first_rung:
        return takeaway(say(uncontested), *verdict_on_rivals(results, "takeaway"))
    sentences = [takeaway_on_winner(results)]
    if side := winners_side(results):
        sentences.append(say("takeaway_side", name=side))
    sentences += takeaway_on_score(results)
    if results["comparison"]:
        sentences += verdict_on_rivals(results, "takeaway")
    elif results["matters"]:
        sentences.append(takeaway_on_main_knob(results))
    return takeaway(*sentences)
