"""A *task* is a model, its data in three sets, and a score. Only its own trials are comparable.

A task's name finds its trials in a student's database. So it must never change between releases.
"""

import ast
import hashlib
import inspect
import math
import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from lecture08.engine import model_file, source
from lecture08.engine.model_data import as_array, count_of, has_fractions, missing_rows, take
from lecture08.errors import LessonError

import joblib
import numpy as np

Predict = Callable[[Any], Any]
RESAMPLES = 200  # of the bootstrap


def contents(value: Any) -> Iterator[bytes]:
    """The data's content, which unlike its pickle is the same in every process and version."""
    if hasattr(value, "columns"):
        for name in value.columns:
            yield from contents([name, np.asarray(value[name])])
    elif hasattr(value, "tocoo"):
        matrix = value.tocoo()
        yield from contents([matrix.row.astype(int), matrix.col.astype(int), matrix.data])
    elif isinstance(value, list | tuple):
        for item in value:
            yield from contents(item)
    elif isinstance(value, dict):
        yield from contents(list(value.items()))
    elif isinstance(value, str | int | float | None):
        yield repr(value).encode()
    elif hasattr(value, "shape"):
        array = as_array(value)
        if array.dtype.kind in "OU":
            yield from contents(array.tolist())
        else:
            yield from [repr(array.shape).encode(), array.tobytes()]
    else:
        yield joblib.hash(value).encode()


def name_of(*things: Any) -> str:
    """Eight letters and digits that change when any of the things does."""
    digest = hashlib.sha256()
    for piece in contents(things):
        digest.update(piece + b"\0")
    return digest.hexdigest()[:8]


def code_of(function: Callable[..., Any]) -> str:
    """A function's code, without its comments, its docstring and its layout."""
    return repr(source.structure(ast.parse(textwrap.dedent(inspect.getsource(function)))))


def hint_for(truth: np.ndarray) -> str:
    """What usually helps when a score refuses these labels."""
    if has_fractions(truth):
        return "For a regression, try metrics.mean_absolute_error"
    if truth.dtype.kind in "OU":
        return "Let load give the classes as the numbers 0, 1 and so on"
    return "If the score needs options, write a function that gives them"


class Task:
    """`train`, `val` and `test` are the row numbers of the three sets."""

    def __init__(
        self,
        model: ModuleType,
        x: Any,
        y: Any,
        groups_of: Callable[[Any, np.ndarray], Any],
        split: Callable[[np.ndarray, np.ndarray], Sequence[np.ndarray]],
        score: Callable[[np.ndarray, np.ndarray], Any],
        epochs: int,
    ) -> None:
        self.x, self.y, self.score, self.epochs = x, y, score, epochs
        self.file = Path(inspect.getfile(model)).resolve()
        self.truth = as_array(y)
        self.groups = as_array(groups_of(x, self.truth))
        self.check_data(model)
        self.train, self.val, self.test = map(np.asarray, split(self.truth, self.groups))
        self.check_split()

        self.score_name = getattr(score, "__name__", "score")
        truth = self.truth[self.train]
        try:
            self.perfect = float(score(truth, truth))
            shuffled = float(score(truth, np.random.RandomState(0).permutation(truth)))
        except ValueError as error:
            raise LessonError(
                f"SCORE in tune.py, {self.score_name}, does not suit this y: {error}. "
                + hint_for(truth)
            ) from None
        if not abs(self.perfect - shuffled) > 0:
            raise LessonError("SCORE in tune.py cannot tell the right answers from shuffled ones")
        self.higher_is_better = self.perfect > shuffled

        code = sorted(map(source.fingerprint, model_file.sources_of(self.file)))
        is_own_score = inspect.isfunction(score) and score.__module__ == "__main__"
        scoring = code_of(score) if is_own_score else self.score_name, f"{shuffled:.6g}"
        sets = [rows.astype(np.int64) for rows in (self.train, self.val, self.test)]
        self.name = name_of(code, x, self.truth, sets, scoring, epochs)

    def check_data(self, model: ModuleType) -> None:
        if not inspect.isgeneratorfunction(getattr(model, "train", None)):
            raise LessonError(f"{self.file.name} needs a function {model_file.WANTED['train']}")
        counts = count_of(self.x), len(self.truth), len(self.groups)
        if len(set(counts)) > 1:
            raise LessonError(
                "x has {:,} rows, y has {:,} and groups_of gives {:,}".format(*counts)
            )
        for name, values in ("y", self.truth), ("groups_of", self.groups):
            if missing := missing_rows(values):
                raise LessonError(f"{name} has no value for row {missing[0]}; leave such rows out")
        if len(set(self.groups.tolist())) < 5:
            raise LessonError("three sets need at least 5 rows, or 5 groups from groups_of")

    def check_split(self) -> None:
        groups = [set(self.groups[rows].tolist()) for rows in (self.train, self.val, self.test)]
        if not all(groups) or len(set.union(*groups)) < sum(map(len, groups)):
            raise LessonError("split in tune.py must give three sets that share no row or group")

    def examples(self, rows: np.ndarray) -> tuple[Any, Any]:
        """Copies of these rows of x and y, which a model may change freely."""
        return take(self.x, rows.tolist()), take(self.y, rows.tolist())

    def predictions(self, predict: Predict, rows: np.ndarray) -> np.ndarray:
        if not callable(predict):
            raise LessonError("train must yield a function predict(x), such as model.predict")
        predicted = as_array(predict(take(self.x, rows.tolist()))).copy()
        if predicted.shape != self.truth[rows].shape:
            raise LessonError(
                f"predict gives the shape {predicted.shape} for {len(rows):,} rows; it must give "
                "one class or number for each row, as y has"
            )
        return predicted

    def score_of(self, predicted: np.ndarray, rows: np.ndarray) -> float:
        """NaN if training has diverged."""
        if predicted.dtype.kind == "f" and not np.isfinite(predicted).all():
            return math.nan
        score = float(self.score(self.truth[rows], predicted))
        return score if math.isfinite(score) else math.nan

    def best_of(self, scores: Sequence[Any]) -> float:
        numbers = [score for score in scores if not math.isnan(score)]
        return (max if self.higher_is_better else min)(numbers, default=math.nan)

    def other_scores(self, predicted: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """What other samples of as many groups might have scored: the bootstrap.

        Every call draws the same samples, so two models' scores can be compared sample by sample.
        """
        rng = np.random.default_rng(0)
        truth = self.truth[rows]
        names, groups = np.unique(self.groups[rows], return_inverse=True)
        scores = []
        for _ in range(RESAMPLES):
            times = np.bincount(rng.integers(len(names), size=len(names)), minlength=len(names))
            drawn = np.repeat(np.arange(len(rows)), times[groups])
            try:
                scores.append(self.score(truth[drawn], predicted[drawn]))
            except ValueError:  # The sample may lack a class that the score needs.
                scores.append(math.nan)
        return np.array(scores, float)

    def guesses(self, rows: np.ndarray) -> np.ndarray:
        """The best constant answer for these rows: the commonest value in training, or the mean."""
        truth = self.truth[self.train]
        values, counts = np.unique(truth, return_counts=True, axis=0)
        answers = [values[counts.argmax()]]
        if truth.dtype.kind in "fiu":
            answers += [truth.mean(axis=0), np.median(truth, axis=0)]
        by_score = {}
        for answer in answers:
            predicted = np.array([answer] * len(rows))
            with suppress(ValueError):  # A mean of classes is no class.
                by_score[self.score_of(predicted, rows)] = predicted
        return by_score.get(self.best_of(list(by_score)), np.full(len(rows), math.nan))

    def guessing(self, rows: np.ndarray) -> float:
        """The score of that answer."""
        return self.score_of(self.guesses(rows), rows)


class Run:
    """One training of a model: its scores by epoch, and which epoch is the best."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.val_scores: list[float] = []
        self.train_scores: list[float] = []  # only of a run for the report
        self.val_predictions = self.test_predictions = np.array([])  # of the best epoch

    def score_on_validation(self, predict: Predict) -> None:
        """Score one more epoch."""
        predicted = self.task.predictions(predict, self.task.val)
        self.val_scores.append(self.task.score_of(predicted, self.task.val))
        if self.is_best_epoch:
            self.val_predictions = predicted

    @property
    def best_score(self) -> float:
        if not self.val_scores:
            raise LessonError("train ended without `yield predict`")
        best = self.task.best_of(self.val_scores)
        if math.isnan(best):
            raise FloatingPointError("training diverged in its first epoch, or the score is NaN")
        return best

    @property
    def best_epoch(self) -> int:
        """Counted from 1. Of equal epochs, the first is the best."""
        return self.val_scores.index(self.best_score) + 1

    @property
    def is_best_epoch(self) -> bool:
        return self.best_epoch == len(self.val_scores)

    def noise(self) -> float:
        """The standard error of the best validation score."""
        return float(np.nanstd(self.task.other_scores(self.val_predictions, self.task.val)))

    def summary(self) -> dict[str, float]:
        """What trials.csv has of a trial, beside its score."""
        return {"best_epoch": self.best_epoch, "val_stderr": self.noise()}
