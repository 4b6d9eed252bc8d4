"""A model file's examples: their classes, their three sets, and which of them a model gets right.

The sets hold (row, class): an example's number in the file's data, and its class's number.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from lecture08.engine.model_file import ModelFile
from lecture08.files.review_file import Facts

import numpy as np

Rows = list[tuple[int, int]]
SETS = 3
MOST_FOR_TRAINING = 2 / 3  # The training set takes at most this share of the examples.
MOST_NUMBERED_CLASSES = 20  # More different numbers than this may be a regression's target.


class Sizes(NamedTuple):
    train: int
    dev: int
    test: int


def count_of(rows: Any) -> int:
    """How many examples there are. A sparse matrix has no len."""
    return rows.shape[0] if hasattr(rows, "shape") else len(rows)


def take(rows: Any, numbers: Sequence[int]) -> Any:
    """A copy of these rows, of the same type, so that a model may change it freely."""
    if hasattr(rows, "iloc"):
        return rows.iloc[list(numbers)].reset_index(drop=True)
    if hasattr(rows, "shape"):
        return rows[np.array(numbers)]
    return [rows[number] for number in numbers]


def as_array(values: Any) -> np.ndarray:
    """Classes in any container as an array. A single column counts as a list."""
    array = np.asarray(values.detach().cpu() if hasattr(values, "detach") else values)
    return array[:, 0] if array.ndim == 2 and array.shape[1] == 1 else array


def has_fractions(values: np.ndarray) -> bool:
    return values.dtype.kind == "f" and bool(np.any(values % 1 > 0))


def missing_rows(values: np.ndarray) -> list[int]:
    """The rows that hold None, NaN or pandas' NA."""
    rows = enumerate(values.tolist())
    return [row for row, value in rows if value is None or str(value) in ("nan", "<NA>")]


def commonest_of(examples: Sequence[tuple[Any, int]]) -> int:
    """The class that most of the examples have."""
    return int(np.bincount([label for _, label in examples]).argmax())


def checked_classes(file: ModelFile) -> np.ndarray:
    """Each example's class. Data that cannot be split for a classifier are refused."""
    x, y = file.data
    if isinstance(x, str | dict) or not hasattr(x, "__getitem__") or not hasattr(y, "__len__"):
        raise file.error("must load x and y as arrays, tensors, data frames or lists")
    classes = as_array(y)
    if classes.ndim != 1:
        raise file.error(f"loads a y of shape {classes.shape}; it must have one class an example")
    if count_of(x) != len(classes):
        raise file.error(f"loads {count_of(x):,} examples, but {len(classes):,} classes for them")
    if missing := missing_rows(classes):
        raise file.error(f"loads no class for example {missing[0]}; leave such examples out")
    if classes.dtype.kind == "O" and len(set(map(type, classes))) > 1:
        raise file.error("loads classes of several types; they must be all numbers or all words")

    names, counts = np.unique(classes, return_counts=True)
    if len(names) < 2:
        raise file.error("loads fewer than two different classes")
    are_many_numbers = classes.dtype.kind in "fiu" and len(names) > MOST_NUMBERED_CLASSES
    if are_many_numbers and (has_fractions(names) or np.median(counts) < SETS):
        raise file.error(
            f"loads a y with {len(names):,} different numbers, like a regression's target; the "
            "lessons need classes, such as y > its median"
        )
    if counts.min() < SETS:
        rarest = names.tolist()[counts.argmin()]
        raise file.error(f"loads too few examples of class {rarest!r}; each needs {SETS} or more")
    return classes


def fitted(wanted: Sizes, examples: int, classes: int) -> Sizes:
    """The sizes that are wanted, shrunk to fit the data. Each set has room for every class."""
    train = min(wanted.train, int(MOST_FOR_TRAINING * examples), examples - 2 * classes)
    train = max(train, classes)
    rest = examples - train
    dev = min(wanted.dev, max(rest // 2, rest - wanted.test), rest - classes)
    dev = max(dev, classes)
    return Sizes(train, dev, max(min(wanted.test, rest - dev), classes))


def split(labels: np.ndarray, sizes: Sizes, seed: int) -> list[np.ndarray]:
    """The rows of the three sets, shuffled. Each has every class, in about its usual share."""
    rng = np.random.default_rng(seed)
    shuffled = rng.permutation(len(labels))
    one_of_each = []  # [class, set]
    place = np.full(len(labels), np.inf)  # from 0 to 1, evenly within each class
    for label in np.unique(labels):
        rows = shuffled[labels[shuffled] == label]
        one_of_each.append(rows[:SETS])
        others = rows[SETS:]
        place[others] = (np.arange(len(others)) + rng.random()) / max(len(others), 1)

    # Any stretch of this order has the classes in their usual shares. The test set comes first, so
    # that it changes little when the other sizes do.
    order = np.argsort(place, kind="stable")
    ends = np.cumsum([size - len(one_of_each) for size in reversed(sizes)])
    test, dev, train, _ = np.split(order, ends)
    parts = zip(np.transpose(one_of_each), [train, dev, test], strict=True)
    return [rng.permutation(np.concatenate(part)) for part in parts]


class ModelData:
    """The training, validation and test sets of a model file."""

    def __init__(self, file: ModelFile, wanted: Sizes, seed: int) -> None:
        self.file = file
        self.x, self.y = file.data
        self.classes = checked_classes(file)
        self.names, labels = np.unique(self.classes, return_inverse=True)
        sizes = fitted(wanted, len(labels), len(self.names))
        self.train, self.dev, self.test = (
            list(zip(rows.tolist(), labels[rows].tolist(), strict=True))
            for rows in split(labels, sizes, seed)
        )
        commonest = commonest_of(self.train)
        self.facts = Facts(
            model=file.path.name,
            rows=len(labels),
            classes=[str(name) for name in self.names],
            train=sizes.train,
            dev=sizes.dev,
            test=sizes.test,
            unused=len(labels) - sum(sizes),
            shrunk=any(size < most for size, most in zip(sizes, wanted, strict=True)),
            majority=float(np.mean([label == commonest for _, label in self.test])),
            ceiling=None,
        )

    def training_set(self) -> tuple[Any, Any]:
        rows = [row for row, _ in self.train]
        return take(self.x, rows), take(self.y, rows)

    def correct(self, predict: Callable[[Any], Any], examples: Rows) -> np.ndarray | None:
        """Which of the examples `predict` gets right. None if it gives NaN, as after diverging."""
        rows = [row for row, _ in examples]
        predicted = as_array(predict(take(self.x, rows)))
        if predicted.ndim > 1:
            raise self.file.error(
                f"has a predict that gives {predicted.shape[1]} numbers for each example, such as "
                "probabilities; it must give the one class, as argmax does"
            )
        if predicted.size != len(rows):
            raise self.file.error(
                f"has a predict that gives {predicted.size:,} answers for {len(rows):,} examples; "
                "it must give a class for each"
            )
        if predicted.dtype.kind == "f" and not np.isfinite(predicted).all():
            return None
        is_probability = has_fractions(predicted) and not has_fractions(self.names)
        if is_probability or set(predicted.tolist()).isdisjoint(self.names.tolist()):
            some = ", ".join(map(repr, self.names.tolist()[:3]))
            kind = "probabilities or scores" if is_probability else repr(predicted.tolist()[0])
            raise self.file.error(
                f"has a predict that gives {kind}; it must give classes as in y, such as {some}"
            )
        return np.asarray(predicted == self.classes[rows], dtype=bool)
