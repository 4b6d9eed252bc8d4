"""A paragraph that a student can paste into a report. Each function gives a part of it."""

from lecture08.audit import words
from lecture08.audit.design import equal_trials
from lecture08.audit.reading import counts_of_halving, rows_of_trials
from lecture08.audit.results import Results
from lecture08.audit.verdicts import first_title, verdict_on_rivals, winners_settings
from lecture08.files.log_columns import short_name
from lecture08.files.search_log import SearchLog
from lecture08.search.space import Axis, Log, Scale
from lecture08.show.report import Block, Report, joined, say

MAX_KNOBS_NAMED = 30


def paragraph(results: Results) -> Block:
    return joined(
        "paragraph",
        *describe_budget(results),
        *describe_space(results),
        *describe_choice(results),
        *describe_evidence(results),
        *what_to_expect(results),
        *describe_comparison(results),
    )


def rows_per_trial(results: Results) -> int:
    """How many rows of the log make one trial: one, unless each fold has a row of its own."""
    return results["evidence"]["splits"] if results["_log"].folds.by_row else 1


def describe_budget(results: Results) -> Report:
    """What kind of search it was, and how many trials it ran."""
    log = results["_log"]
    if log.first_rung:
        yield say("paper_budget_halving", **counts_of_halving(log))
    else:
        # The paragraph names the kind only if the tool stated it, not if the audit guessed it.
        kind = results["kind"] if log.source.kind else "some"
        trials = len(rows_of_trials(log)) // rows_per_trial(results)
        used = results["used"] // rows_per_trial(results)
        yield say("paper_budget", search=f"paper_{kind}", trials=trials, used=used)
    if results["_other"]:
        yield say("paper_side", name=first_title(results))


def range_of(log: SearchLog, name: str, axis: Axis) -> str:
    """One knob's range as it was declared, or else as it was tried: "lr 0.001–0.1 (log)"."""
    declared = log.source.axes.get(name)
    if isinstance(declared, Scale):
        values = [declared.low, declared.high]
    else:
        values = words.values_of(equal_trials(log).configs, name)
    text = words.span(name, values) if values else short_name(name)
    return f"{text} (log)" if isinstance(axis, Log) else text


def describe_space(results: Results) -> Report:
    """The range of each hyperparameter."""
    if not results["hyperparameters"]:
        return
    axes = list(results["_axes"].items())
    ranges = [range_of(results["_log"], name, axis) for name, axis in axes[:MAX_KNOBS_NAMED]]
    if len(axes) > MAX_KNOBS_NAMED:
        ranges.append("…")
    yield say("paper_space", spans=ranges)


def describe_choice(results: Results) -> Report:
    """By which rule the winner was chosen, and what its settings are."""
    log = results["_log"]
    best = results["best"]
    rule = "own_rule" if log.source.chosen == best["row"] else results["direction"]
    yield say(f"paper_{rule}", column=log.score, best=best["mean"])
    if settings := winners_settings(results):
        yield say("paper_settings", values=settings)


def describe_evidence(results: Results) -> Report:
    """How the scores were measured, and how many trials are tied with the winner."""
    evidence = results["evidence"]
    runs = results["best"]["runs"]
    if evidence["kind"] == "folds":
        yield say("paper_folds", splits=evidence["splits"])
    if runs > rows_per_trial(results):
        yield say("paper_runs", runs=runs)
    if "other_epoch" in results["left_out"]:
        yield say("paper_epochs")
    if tied_rows := results["_tied_rivals"]:
        tied = len(tied_rows) // rows_per_trial(results)
        yield say("paper_tied", n=tied, worst=results["weakest_tied"])
        yield say(f"paper_by_{evidence['kind']}", **evidence)


def what_to_expect(results: Results) -> Report:
    """The winner's test score if it has one, and otherwise the estimate for new data."""
    log = results["_log"]
    split = log.misused_split  # "train" or "test", if that set chose the winner
    if split == "train":
        yield say("paper_train")
    elif split == "test":
        yield say("paper_chosen_on_test")

    if log.given_test_score is not None:
        yield say("paper_test_given", test=results["test_score"])
    elif results["test_score"] is not None:
        yield say("paper_test", column=log.test_score, test=results["test_score"])
    elif not split:  # A choice on the training or the test set supports no estimate.
        yield from describe_estimate(results)


def describe_estimate(results: Results) -> Report:
    """The interval for the winner's score on new data, and what it assumes."""
    interval = results["corrected_interval"]
    if not interval:
        yield say("paper_unknown")
        return
    from_repeats = results["evidence"]["kind"] == "repeats"
    yield say("paper_seeds" if from_repeats else "paper_interval", **interval)
    yield say("paper_no_leak")


def describe_comparison(results: Results) -> Report:
    """Which of several searches was better, if several were compared."""
    comparison = results["comparison"]
    if not comparison:
        return
    yield say("paper_rivals", names=list(results["_titles"].values()))
    yield from verdict_on_rivals(results, "paper")
    if not comparison["random"]:
        yield say("paper_rough")
