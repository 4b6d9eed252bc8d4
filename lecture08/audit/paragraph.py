"""A paragraph for a student's report: the space, the budget, the choice and the score."""

from lecture08.audit import words
from lecture08.audit.reading import counts_of_halving, misused_split, rows_of_trials
from lecture08.audit.results import Results
from lecture08.audit.verdicts import verdict_on_rivals, winners_settings
from lecture08.files.log_columns import short_name
from lecture08.search.space import Log, Scale
from lecture08.show.report import Block, Report, joined, say


def space_of(results: Results) -> list[str]:
    log, found = results["_log"], []
    for name, axis in list(results["_axes"].items())[:30]:
        configs = (log.first_rung or log.trials).configs
        if isinstance(declared := log.source.axes.get(name), Scale):
            configs = [{name: declared.low}, {name: declared.high}]
        [span] = words.spans(configs, [name]) or [short_name(name)]
        found.append(span + " (log)" * isinstance(axis, Log))
    return found + ["…"] * (len(results["_axes"]) > 30)


def what_to_expect(results: Results) -> Report:
    log, interval, split = results["_log"], results["corrected_interval"], misused_split(results)
    if split:
        yield say("paper_train" if split == "train" else "paper_chosen_on_test")
    if log.given_test_score is not None:
        yield say("paper_test_given", test=results["test_score"])
    elif results["test_score"] is not None:
        yield say("paper_test", column=log.test_score, test=results["test_score"])
    elif split:
        return
    elif not interval:
        yield say("paper_unknown")
    else:
        repeats = results["evidence"]["kind"] == "repeats"
        yield say("paper_seeds" if repeats else "paper_interval", **interval)
        yield say("paper_no_leak")


def comparison(results: Results) -> Report:
    if found := results["comparison"]:
        yield say("paper_rivals", names=list(results["_titles"].values()))
        yield from verdict_on_rivals(results, "paper")
        if not found["random"]:
            yield say("paper_rough")


def sentences(results: Results) -> Report:
    log, best, evidence = results["_log"], results["best"], results["evidence"]
    trials = len(rows_of_trials(log))
    kind = results["kind"] if log.source.kind else "some"
    rows_each = evidence["splits"] if log.folds.by_row else 1
    counts = dict(trials=trials // rows_each, used=results["used"] // rows_each)
    if log.first_rung:
        yield say("paper_budget_halving", **counts_of_halving(log))
    else:
        yield say("paper_budget", search=f"paper_{kind}", **counts)
    if results["_other"]:
        yield say("paper_side", name=next(iter(results["_titles"].values())))
    if results["hyperparameters"]:
        yield say("paper_space", spans=space_of(results))
    rule = "own_rule" if log.source.chosen == best["row"] else results["direction"]
    yield say(f"paper_{rule}", column=log.score, best=best["mean"])
    if values := winners_settings(results):
        yield say("paper_settings", values=values)
    if evidence["kind"] == "folds":
        yield say("paper_folds", splits=evidence["splits"])
    if best["runs"] > rows_each:
        yield say("paper_runs", runs=best["runs"])
    if "other_epoch" in log.left_out:
        yield say("paper_epochs")
    if rivals := len(set(results["tied"] or ()) - set(results["own_repeats"])):
        yield say("paper_tied", n=rivals // rows_each)
    yield from what_to_expect(results)
    yield from comparison(results)


def paragraph(results: Results) -> Block:
    return joined("paragraph", *sentences(results))
