"""A search's trials as columns of values, from a file or from the object that ran the search."""

import math
import os
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lecture08.errors import LessonError
from lecture08.files import log_columns, tables
from lecture08.knobs import at_most
from lecture08.search.space import label_of

import numpy as np

MAX_TRIALS, MAX_COLUMNS = 100_000, 2000
NUMBER = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?|inf|infinity)", re.I | re.A)
MISSING = {"", "nan", "n/a", "#n/a", "na", "null", "none", "<na>", "-", "--"}


@dataclass
class Source:
    """The columns, and what the object knew that a file would not say."""

    columns: dict[str, list[Any]]
    score: str = ""
    directions: dict[str, str] = field(default_factory=dict)
    folds: int = 0  # in one repeat of the cross-validation
    test_to_train: float = 0  # the ratio of their sizes in a split
    kind: str = ""  # "random", "grid" or "adaptive"


def number_in(cell: str, decimal_comma: bool) -> object:
    """A cell is text. It is never evaluated: only plain numbers, True and False are recognised."""
    text = unicodedata.normalize("NFKC", cell).replace("\u2212", "-")
    if text.casefold() in MISSING:
        return None
    if text.casefold() in ("true", "false"):
        return text.casefold() == "true"
    if decimal_comma:
        text = text.replace(",", ".")
    elif re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text):
        text = text.replace(",", "")
    digits = text.removesuffix("%").rstrip()
    if len(digits) > 40 or not NUMBER.fullmatch(digits):
        return cell
    if digits != text:
        return float(digits) / 100
    return int(digits) if digits.lstrip("+-").isdigit() and len(digits) < 16 else float(digits)


def from_file(path: Path) -> Source:
    header, rows = tables.read(path.expanduser(), log_columns.is_usual)
    if not any(header):
        raise LessonError("has no header; its first row must name the columns, as in: lr,val_acc")
    check_size(len(rows), len(header))
    if twice := [name for i, name in enumerate(header) if name and name in header[:i]]:
        raise LessonError(f"has two columns called {twice[0][:60]!r}; rename one")
    sample = [cell for row in rows[:2000] for cell in row.cells]
    points, commas = (
        sum(bool(re.fullmatch(rf"-?\d+{mark}\d+(e-?\d+|\s?%)?", c, re.I)) for c in sample)
        for mark in (r"\.", ",")
    )
    columns = {
        name: [number_in(row.cells[i], commas > points) for row in rows]
        for i, name in enumerate(header)
    }
    return Source(columns)


def check_size(trials: int, columns: int) -> None:
    at_most(trials, MAX_TRIALS, "has too many trials: their number")
    at_most(columns, MAX_COLUMNS, "has too many columns: their number")


def plain(value: Any) -> object:
    """A number, a truth value, text or None. Any other object is known by how it prints."""
    if value is np.ma.masked or value is None:
        return None
    if getattr(value, "ndim", None) == 0 and hasattr(value, "item"):  # NumPy's and torch's scalars
        value = value.item()
    if isinstance(value, float) and math.isnan(value):
        return None
    if isinstance(value, int | float):
        return value
    return number_in(" ".join(label_of(value).split()), decimal_comma=False)


def from_columns(columns: Iterable[tuple[object, Iterable[Any]]]) -> Source:
    found = {str(name): list(values) for name, values in columns}
    if len({len(values) for values in found.values()}) > 1:
        raise LessonError("has columns of different lengths")
    check_size(max(map(len, found.values()), default=0), len(found))
    return Source({name: list(map(plain, values)) for name, values in found.items()})


def from_records(records: Sequence[Mapping[str, Any]]) -> Source:
    flat = [tables.flattened(record) for record in records]
    names = list({name: None for record in flat for name in record})
    check_size(len(flat), len(names))
    return from_columns((name, [record.get(name) for record in flat]) for name in names)


def from_sklearn(search: Any) -> Source:
    source = from_columns(search.cv_results_.items())
    if isinstance(search.refit, str) and f"mean_test_{search.refit}" in source.columns:
        source.score = f"mean_test_{search.refit}"
    source.kind = "grid" if hasattr(search, "param_grid") else ""
    source.kind = "random" if hasattr(search, "param_distributions") else source.kind
    if hasattr(search.cv, "test_size") and hasattr(search.cv, "train_size"):  # a ShuffleSplit
        test, train = search.cv.test_size, search.cv.train_size
        if not any(isinstance(size, int) for size in (test, train)):
            test = test or (1 - train if train else 0.1)
            source.test_to_train = test / (train or 1 - test)
    elif not isinstance(search.cv, Iterable):  # a list of splits says no more than a file does
        source.folds = search.n_splits_ // getattr(search.cv, "n_repeats", 1)
    return source


def from_optuna(study: Any) -> Source:
    count = len(study.directions)
    names = ["value"] if count == 1 else [f"values_{i}" for i in range(count)]
    records = [
        {"number": trial.number, "state": trial.state.name}
        | dict(zip(names, trial.values or [None] * count, strict=True))
        | {f"params_{name}": value for name, value in trial.params.items()}
        | {f"user_attrs_{name}": value for name, value in trial.user_attrs.items()}
        for trial in study.trials
    ]
    source = from_records(records)
    directions = (direction.name.lower() for direction in study.directions)
    source.directions = dict(zip(names, directions, strict=True))
    kinds = {
        "RandomSampler": "random",
        "QMCSampler": "random",
        "GridSampler": "grid",
        "BruteForceSampler": "grid",
    }
    source.kind = kinds.get(type(study.sampler).__name__, "adaptive")
    return source


def source_of(search: Any) -> Source:
    if isinstance(search, str | os.PathLike):
        return from_file(Path(search))
    if hasattr(search, "cv_results_"):
        return from_sklearn(search)
    if hasattr(search, "directions") and hasattr(search, "trials"):
        return from_optuna(search)
    if isinstance(search, Mapping):  # such as cv_results_ itself
        return from_columns(search.items())
    if hasattr(search, "columns"):  # a data frame
        return from_columns((name, search[name]) for name in search.columns)
    if isinstance(search, Sequence) and all(isinstance(each, Mapping) for each in search):
        return from_records(search)
    if hasattr(search, "fit"):
        raise LessonError("has no results yet; call its fit method first")
    raise LessonError(
        f"is a {type(search).__name__}; allowed: a fitted scikit-learn search, an Optuna study, "
        "a data frame, a list of dicts, or a file's path"
    )
