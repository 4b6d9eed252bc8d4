"""Lesson 09's own search: which rows the script really held out, and the audit's check on them."""

from contextlib import suppress
from functools import partial
from typing import Any, Literal, NamedTuple, TypedDict

from lecture08.audit.results import Results
from lecture08.chapters.own_search.knobs import Knobs
from lecture08.script import Enough, Fault, Function, Script
from lecture08.search import checks, stats
from lecture08.search.stats import Estimate
from lecture08.show.report import Report, ask, say, why

import numpy as np


class HeldOut(TypedDict):
    """How the trials scored on the test set."""

    rows: int
    metric: Literal["accuracy", "r2"]  # An R² gets no interval.
    winner: Estimate
    tied: list[float]  # the scores of the trials that were tied with it
    others: list[float]


class Experiment(NamedTuple):
    """What the script's `experiment` returns."""

    search: Any  # a fitted scikit-learn search
    held_out_scores: list[float]  # each trial's score on rows that the search never saw
    held_out_rows: int


Table = list[tuple]  # the rows of an array x


class Rows(NamedTuple):
    """The tables of examples that the script's experiment searched on, fitted on, and scored."""

    searched: list[Table]
    fitted: list[Table]
    scored: list[Table]


def table_of(x: Any) -> Table:
    return [tuple(row) for row in np.asarray(x)]


def rows_used(script: Script, knobs: Knobs, search: Any) -> Rows:
    """Find out which rows the script's experiment uses for what.

    This runs the experiment again with stand-ins that record their rows. The search is not run
    again, and the experiment is stopped once it has scored its first model.
    """
    used = Rows(searched=[], fitted=[], scored=[])
    make_model = script.namespace.get("make_model")

    def recorded(tables: list[Table], method: Function, x: Any, *args: Any, **kwargs: Any) -> Any:
        tables.append(table_of(x))
        return method(x, *args, **kwargs)

    def recording_model() -> Any:
        if used.scored or not make_model:
            raise Enough
        model = make_model()
        model.fit = partial(recorded, used.fitted, model.fit)
        model.score = partial(recorded, used.scored, model.score)
        model.predict = partial(recorded, used.scored, model.predict)
        return model

    def finished_search(knobs: Knobs, x: Any, y: Any) -> Any:
        used.searched.append(table_of(x))
        return search

    def run_again(experiment: Function) -> None:
        stand_ins = dict(random_search=finished_search, make_model=recording_model)
        with script.replaced(**stand_ins), suppress(Enough):
            experiment(knobs)

    # Without this function to replace, the experiment would run its whole search again.
    if script.has("random_search(knobs, x, y)"):
        script.probe("experiment(knobs)", run_again)
    return used


def faults_of(used: Rows) -> list[Fault]:
    """The fault of testing on rows that the search or the model has seen, if the script has it.

    A script may also score its training rows, so one scored table of unseen rows clears it.
    """
    if not used.scored:
        return []
    for seen in (*used.searched, *used.fitted):
        # There is a finding for each scored table, and it is None if the table is unseen.
        first, *others = [checks.unseen(seen, scored) for scored in used.scored]
        if first and all(others):
            return [Fault(first.id, "experiment", first.evidence)]
    return []


def shared_metric(experiment: Experiment) -> Literal["accuracy", "r2"] | None:
    """The metric of both the search and the test scores. None if they may differ."""
    from sklearn.base import is_classifier

    search = experiment.search
    if not is_classifier(search):
        return "r2" if search.scoring in (None, "r2") else None
    right_answers = np.multiply(experiment.held_out_scores, experiment.held_out_rows)
    are_accuracies = np.allclose(right_answers, right_answers.round(), rtol=0)
    return "accuracy" if are_accuracies and search.scoring in (None, "accuracy") else None


def held_out_results(experiment: Experiment, results: Results) -> HeldOut | None:
    """The test scores of the winner and of the others. None if they do not match the search's."""
    _, scores, rows = experiment
    metric = shared_metric(experiment)
    audits_usual_score = results["score"] == "mean_test_score"
    has_every_trial = len(scores) == results["rows"]
    if metric is None or not audits_usual_score or not has_every_trial:
        return None
    best = results["best"]["row"]  # The audit numbers its rows, which are the trials, from 1.
    tied = results["tied"] or []
    others = [row for row in results["_log"].trials.rows if row != best and row not in tied]
    if metric == "accuracy":
        winner = stats.rate_interval(round(scores[best - 1] * rows), rows)
    else:
        winner = stats.t_interval(scores[best - 1], variance=0, degrees=0)
    return HeldOut(
        rows=rows,
        metric=metric,
        winner=winner,
        tied=[scores[row - 1] for row in tied],
        others=[scores[row - 1] for row in others],
    )


def side_of(estimate: float, interval: Estimate) -> Literal["above", "below", "within"]:
    """Where an estimate lies, compared with the interval."""
    if estimate > interval["high"]:
        return "above"
    if estimate < interval["low"]:
        return "below"
    return "within"


def check_of_audit(results: Results, held_out: HeldOut) -> Report:
    """The lesson's last step: does the test set bear out the winner's score, and the audit's?"""
    yield ask("checked", n=held_out["rows"])
    test_score = held_out["winner"]  # its value, and its interval from low to high
    best = results["best"]["score"]
    corrected = results["corrected"] if results["corrected_interval"] else None
    key = "held_out" if held_out["metric"] == "accuracy" else "held_out_r2"
    own = side_of(best, test_score)
    if corrected is None:  # The audit gave no estimate, so there is none to check.
        yield say(f"{key}_alone", **test_score, best=best, own=own)
    else:
        audit = side_of(corrected, test_score)
        yield say(key, **test_score, best=best, corrected=corrected, own=own, audit=audit)
    yield why("because_never_seen")
    if held_out["tied"] and held_out["others"]:
        yield say(f"{key}_tied", tied=np.mean(held_out["tied"]), others=np.mean(held_out["others"]))
