"""Lesson 09's own search: which rows the script really held out, and the audit's check on them."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, TypedDict

from lecture08.audit.results import AuditKnobs, Results
from lecture08.errors import LessonError
from lecture08.script import Enough, Fault, Function, Script
from lecture08.search import checks, stats
from lecture08.search.stats import Estimate
from lecture08.show.report import Report, ask, say, why

import numpy as np


class Knobs(AuditKnobs):
    trials: int
    folds: int
    rows: int

    LIMITS = dict(trials=(1, 5000), folds=(2, 20), rows=(40, 500))
    LIMITS |= dict(c_range=(1e-12, 1e12), gamma_range=(1e-12, 1e12))
    QUICK = dict(trials=12)

    def check(self) -> None:
        super().check()
        if self.rows < 6 * self.folds:
            raise LessonError(
                f"--folds is {self.folds}; that needs --rows of {6 * self.folds} or more"
            )


class HeldOut(TypedDict):
    rows: int
    metric: str  # "accuracy", or "r2", which has no interval here
    winner: Estimate
    tied: list[float]  # the scores of the trials that were tied with it
    others: list[float]


class Experiment(NamedTuple):
    search: Any  # fitted
    held_out_scores: list[float]  # each trial's score on rows that the search never saw
    held_out_rows: int


class Rows(NamedTuple):
    """The tables of x that the script's experiment passed on."""

    searched: list[list[tuple]]
    fitted: list[list[tuple]]
    scored: list[list[tuple]]


def rows_used(script: Script, knobs: Knobs, search: Any) -> Rows:
    """Run the experiment again as far as its first test score, with the search already done."""
    used, make_model = Rows([], [], []), script.namespace.get("make_model")

    def keep(tables: list[list[tuple]], method: Function, x: Any, *rest: Any, **more: Any) -> Any:
        tables.append(list(map(tuple, np.asarray(x))))
        return method(x, *rest, **more)

    def watched_model() -> Any:
        if used.scored or not make_model:
            raise Enough
        model = make_model()
        model.fit = partial(keep, used.fitted, model.fit)
        model.score = partial(keep, used.scored, model.score)
        model.predict = partial(keep, used.scored, model.predict)
        return model

    def finished_search(knobs: Knobs, x: Any, y: Any) -> Any:
        return keep(used.searched, lambda x: search, x)

    def again(experiment: Function) -> None:
        stand_ins = dict(random_search=finished_search, make_model=watched_model)
        with script.replaced(**stand_ins), suppress(Enough):
            experiment(knobs)

    if script.has("random_search(knobs, x, y)"):  # or it would search again
        script.probe("experiment(knobs)", again)
    return used


def faults_of(used: Rows) -> list[Fault]:
    """A script may also score its training rows, so one table of unseen rows clears it."""
    for seen in (*used.searched, *used.fitted):
        found = [checks.unseen(seen, judging) for judging in used.scored]
        if found and all(found) and found[0]:
            return [Fault(found[0].id, "experiment", found[0].evidence)]
    return []


def held_out(experiment: Experiment, results: Results) -> HeldOut | None:
    """None where the search's score is not the kind that the test set gave."""
    from sklearn.base import is_classifier

    search, scores, rows = experiment
    right_answers = np.multiply(scores, rows)
    accuracy = is_classifier(search) and np.allclose(right_answers, right_answers.round(), rtol=0)
    usual = (None, "accuracy") if is_classifier(search) else (None, "r2")
    alike = search.scoring in usual and (accuracy or not is_classifier(search))
    if not alike or results["score"] != "mean_test_score" or len(scores) != results["rows"]:
        return None
    best, tied = results["best"]["row"], results["tied"] or []
    others: Sequence[int] = [r for r in results["_log"].trials.rows if r != best and r not in tied]
    unknown = stats.t_interval(scores[best - 1], variance=0, degrees=0)
    return HeldOut(
        rows=rows,
        metric="accuracy" if accuracy else "r2",
        winner=stats.rate_interval(round(right_answers[best - 1]), rows) if accuracy else unknown,
        tied=[scores[row - 1] for row in tied],
        others=[scores[row - 1] for row in others],
    )


def check(results: Results, held_out: HeldOut) -> Report:
    yield ask("checked", n=held_out["rows"])
    truth = held_out["winner"]

    def side(estimate: float) -> str:
        if estimate > truth["high"]:
            return "above"
        return "below" if estimate < truth["low"] else "within"

    best, corrected = results["best"]["score"], results["corrected"] or 0
    key = "held_out" if held_out["metric"] == "accuracy" else "held_out_r2"
    yield say(key, **truth, best=best, corrected=corrected, own=side(best), audit=side(corrected))
    yield why("because_never_seen")
    if held_out["tied"] and held_out["others"]:
        tied, others = np.mean(held_out["tied"]), np.mean(held_out["others"])
        yield say(f"{key}_tied", tied=tied, others=others)
