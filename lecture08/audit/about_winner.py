"""The report's first two answers: is the winner real, and how much of its score is luck?

*Luck* is the part of the winner's score that would not come back on new data. A trial is *tied* if
a test cannot rule it out. `say` and `note` name a sentence in audit.toml.
"""

from typing import Literal

from lecture08.audit import figures, reasons, words
from lecture08.audit.results import Results
from lecture08.audit.standing import could_be_shares
from lecture08.audit.verdicts import winners_settings
from lecture08.files.log_columns import is_score, short_name, split_of
from lecture08.show.report import Block, Report, details, joined, note, say, table

import numpy as np

MAX_TABLE_ROWS = 30
MAX_TABLE_KNOBS = 6
MAX_CELL_LENGTH = 30  # A value in the table is cut to this many characters.
MAX_SPANS = 3  # The sentence on the tied trials gives the ranges of this many knobs.
USUAL_FOLDS = (5, 10, 3, 4, 2)  # The most common numbers of folds come first.

Uncontested = Literal["one_trial", "last_one", "all_equal", "last_equal"]


def why_uncontested(results: Results) -> Uncontested | None:
    """If the winner has nothing to be compared with, the key of the sentence that says why."""
    log = results["_log"]
    if results["used"] == 1:
        return "last_one" if log.first_rung else "one_trial"
    if np.ptp(log.trials.scores) == 0:
        return "last_equal" if log.first_rung else "all_equal"
    return None


def describe_winner(results: Results) -> Report:
    """Name the winner, and any trial whose single score is better or the same."""
    log, best = results["_log"], results["best"]
    settings = winners_settings(results)
    is_optuna_export = log.tool == "optuna" and not log.source.tool
    if is_optuna_export and best["trial"] is not None:
        settings = [f"number = {best['trial']}", *settings]
    if interval := results["mean_interval"]:
        winners_rows = sorted([best["row"], *results["own_repeats"]])
        rows_fields = words.rows_fields(log, winners_rows, most=6)
        yield joined("winner", say("winner_mean", values=settings, **rows_fields, **interval))
    else:
        key = "winner" if settings else "winner_row"
        yield say(key, **words.row_fields(log, best["row"]), best=best["score"], values=settings)

    best_run = results["_luckiest"]
    if best_run["score"] != best["score"]:
        key = "own_rule" if log.source.chosen == best["row"] else "others_better"
        row = words.row_fields(log, best_run["row"])
        yield say(key, **row, best=best_run["score"], mean=best_run["mean"])

    equal_count = int(np.isclose(log.trials.scores, best["score"], rtol=1e-12, atol=0).sum())
    if 1 < equal_count < results["used"]:
        same_score = say("same_score", n=equal_count - 1)
        if results["tied"]:  # The sentence on the tied trials covers these.
            yield from details(same_score)
        else:
            yield same_score


def describe_ties(results: Results) -> Report:
    """The trials that cannot be ruled out, and any that is as good and much cheaper."""
    log, tied_rows = results["_log"], results["_tied_rivals"]
    if not tied_rows:
        if not results["better"]:
            yield say("none_tied")
        return
    configs = dict(zip(log.trials.rows, log.trials.configs, strict=True))
    knobs = figures.by_importance(results)
    spans = words.spans([configs[row] for row in tied_rows], knobs[:MAX_SPANS])
    other_trials = results["used"] - results["best"]["runs"]
    key = "tied" if spans else "tied_rows"
    rows = words.rows_fields(log, tied_rows, most=5)
    yield say(key, **rows, of=other_trials, spans=spans, worst=results["weakest_tied"])

    cheapest = results["cheapest"]
    if cheapest and cheapest["row"] != results["best"]["row"]:
        fields = {**cheapest, **words.row_fields(log, cheapest["row"])}
        yield say("cheapest", **fields, values=words.settings(configs[cheapest["row"]]))
    elif cheapest:
        yield from details(say("winner_cheapest", column=cheapest["column"]))

    lines = []
    for row in tied_rows[:MAX_TABLE_ROWS]:
        line: dict[str, object] = {"#": words.label(log, row)}
        for name in knobs[:MAX_TABLE_KNOBS]:
            line[short_name(name)] = words.shown(configs[row].get(name, "–"))[:MAX_CELL_LENGTH]
        lines.append(line)
    yield from details(table("tied_table", lines, list(lines[0])))


def describe_method(results: Results) -> Report:
    """Which test compared the trials, and what had to be assumed about the folds."""
    evidence = results["evidence"]
    splitter = results["_log"].source.splits
    if results["tied"] is not None:
        yield from details(note(f"by_{evidence['kind']}", **evidence))
    if evidence["kind"] == "folds" and splitter and splitter.guessed:
        yield say("guessed_sizes")
    if not evidence.get("assumed"):
        return
    splits, folds = evidence["splits"], evidence["folds"]
    assumed = say("assumed_folds", k=folds, repeats=splits // folds)
    if splits <= 5:  # So few splits are seldom repeats, so the assumption is a safe one.
        yield from details(assumed)
    else:
        yield assumed
    alternatives = [k for k in USUAL_FOLDS if splits % k == 0 and k != folds]
    if alternatives:
        yield note("give_folds", option=results["_options"].spell(cv_folds=alternatives[0]))


def best_trials(results: Results) -> Block:
    """A table of the best trials, with the test of each against the winner."""
    lines = []
    for trial in results["top"]:
        row = trial["row"]
        if results["tied"] is None or row in (results["best"]["row"], *results["own_repeats"]):
            verdict = None
        elif row in results["better"]:
            verdict = "better_on_average"
        else:
            verdict = "is_tied" if row in results["tied"] else "ruled_out"
        lines.append({**trial, "row": words.label(results["_log"], row), "verdict": verdict})
    return table("top", lines)


def is_winner_real(results: Results) -> Report:
    """The answer to "Is the winner really better than the other trials?"."""
    log, evidence = results["_log"], results["evidence"]
    yield from describe_winner(results)
    if uncontested := why_uncontested(results):
        yield say(uncontested)
    elif evidence.get("too_few"):
        yield say("too_few_folds", splits=evidence["splits"])
    elif results["tied"] is None:
        yield say("noise_unknown")
        if could_be_shares(log):
            yield note("give_dev_size", option=results["_options"].spell(dev_size=1000))
    else:
        yield from describe_ties(results)
        yield from reasons.of_standing(results)
    if results["better"]:
        yield say("beaten", **words.rows_fields(log, results["better"]))
    if results["own_repeats"]:
        yield from details(say("own_repeats", n=len(results["own_repeats"])))
    yield from describe_method(results)
    yield from details(best_trials(results))


def luck_of(results: Results) -> float:
    """By how much the winner's score is better than the estimate for new data, or else 0."""
    best, corrected = results["best"]["mean"], results["corrected"]
    if corrected is None or not results["corrected_interval"]:
        return 0
    luck = results["_log"].sign * (best - corrected)
    return luck if luck > 1e-9 * abs(best) else 0  # Anything smaller is rounding error.


def unused_test_column(results: Results) -> str | None:
    """A column that looks like a test score, if the user has named none."""
    log = results["_log"]
    if results["_options"].test_score or log.misused_split == "test":
        return None
    for name, values in log.source.columns.items():
        if name != log.score and split_of(name) == "test" and is_score(name, values):
            return name
    return None


def estimated_luck(results: Results) -> Block:
    """What the log itself says to expect on new data, or why it cannot say."""
    if why_uncontested(results) == "one_trial":
        return say("no_choice")
    if results["_log"].misused_split == "train":
        return say("luck_train")
    if results["_log"].first_rung:
        return say("luck_halving")

    interval = results["corrected_interval"]
    if not interval:
        if column := unused_test_column(results):
            option = results["_options"].spell(test_score=column)
            return joined("luck_unknown", say("give_test_score", option=option))
        return say("luck_unknown" if results["corrected"] is None else "folds_agree")
    if results["corrected"] is None:
        evidence = results["evidence"]
        key = "luck_overlap" if evidence.get("overlap") else f"luck_{evidence['kind']}"
        return say(key, **interval)
    luck = luck_of(results)
    return say("luck" if luck else "no_luck", amount=luck, **interval)


def leak_caveat(results: Results) -> Report:
    """Wherever the audit says what to expect, it adds that this assumes no leak."""
    if results["corrected_interval"] and results["_log"].misused_split != "train":
        yield say("if_no_leak")


def how_lucky(results: Results) -> Report:
    """The answer to "How much of the winner's score is luck?"."""
    log, evidence = results["_log"], results["evidence"]
    test = results["test_score"]
    best = results["best"]["mean"]
    if log.test_score and log.is_held_out(log.test_score):
        key = "not_tested" if test is None else "tested"
        yield say(key, column=log.test_score, test=test, best=best)
    elif log.given_test_score is not None:
        yield say("tested_given", test=test, best=best)

    if test is None:
        yield estimated_luck(results)
        if not why_uncontested(results) and results["_log"].misused_split != "train":
            yield from reasons.of_luck(results, shows_luck=luck_of(results) > 0)
        yield from leak_caveat(results)
    else:  # A real test score makes the estimate a detail.
        yield from details(estimated_luck(results), *leak_caveat(results))
    has_disjoint_folds = evidence["kind"] == "folds" and not evidence["overlap"]
    if results["corrected_interval"] and has_disjoint_folds:
        yield from details(note("luck_method"))
