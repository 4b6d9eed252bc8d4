"""What the chapters may ask of a trainer of classifiers, and the trials that they get back.

GRUTrainer and ModelTrainer both follow this protocol.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, NoReturn, NotRequired, Protocol, TypedDict, cast

from lecture08.engine.cache import Outcome
from lecture08.engine.trials import Training
from lecture08.errors import LessonError
from lecture08.files.review_file import Facts
from lecture08.search.space import Config

import numpy as np

# Each example with its class. An example is a review's text, or a row's number in a model's data.
Examples = Sequence[tuple[Any, int]]

# A hyperparameter that a configuration lacks has this value, as in classifiers.py.
DEFAULTS: Config = {"lr": 1e-2, "hidden": 64, "dropout": 0.0, "weight_decay": 1e-4}
# A Trial has these keys of its own, so no hyperparameter can have one of these names.
RESERVED = ("config", "dev", "curve", "status", "method", "test")
# One run may train at most this many configurations.
MAX_TRIALS = 3000


class Trial(TypedDict):
    """A trained configuration. Each hyperparameter is also a key of its own, as in trial["lr"].

    Keys that start with "_" stay out of the JSON file.
    """

    config: NotRequired[Config]
    status: str  # "ok" or "diverged"
    dev: float  # the best epoch's validation accuracy; NaN if the trial diverged
    curve: np.ndarray  # the validation accuracy after each epoch that was asked for
    train_curve: NotRequired[np.ndarray]  # the same on the training set, if that was asked for
    lr: NotRequired[float]
    method: NotRequired[str]  # the search that it belongs to
    test: NotRequired[float]  # the test accuracy
    _test: NotRequired[np.ndarray]  # which test examples it gets right
    _correct: np.ndarray  # [epoch, example]: which validation examples it gets right
    _seed: int  # It differs between configurations, and stays the same with more epochs.
    _epochs: int  # how many were asked for
    _handle: Any  # by which its trainer finds it again


class Scoring(NamedTuple):
    """One call of a trainer's `score`."""

    trials: list[Trial]
    examples: Examples
    accuracies: np.ndarray


class Data(Protocol):
    @property
    def train(self) -> Examples: ...
    @property
    def dev(self) -> Examples: ...
    @property
    def test(self) -> Examples: ...
    @property
    def facts(self) -> Facts: ...


class Trainer(Protocol):
    # These three show a chapter what a script's method has really done.
    history: list[list[Trial]]  # what each call of `map` or `train` returned
    scorings: list[Scoring]
    read: set[str]  # the hyperparameters that training has looked at

    @property
    def data(self) -> Data: ...

    @property
    def restarted(self) -> bool:
        """Whether a trial that was given more epochs had to start again."""

    def train(
        self, configs: Sequence[Mapping[str, Any]], epochs: int, streams: Sequence[Any] = ()
    ) -> list[Trial]:
        """Train each configuration. Under another label in `streams`, it gets another seed."""

    def map(
        self, train_one: Any, configs: Sequence[Config], epochs: int, repeat: object = 0
    ) -> list[Trial]:
        """The same for lesson 03, which has a function of its own that trains the GRU."""

    def score(self, records: Sequence[Trial], examples: Any, /) -> np.ndarray:
        """correct[trial, example]: which of the examples each trial's best epoch gets right."""

    def accuracy(self, record: Trial, examples: Any, /) -> float: ...

    def seconds_with(self, train_size: int) -> float:
        """About how long all the trials so far would take on so many training examples."""

    def summary(self) -> Training: ...


class Watched(Config):
    """A configuration that notes which hyperparameters are read.

    One of the DEFAULTS can be read with [] even if it has been taken out of the search.
    """

    def __init__(self, config: Mapping[str, Any]) -> None:
        super().__init__(config)
        self.read: set[str] = set()
        self.optional: set[str] = set()  # what `get` looked for, and did not find

    def __getitem__(self, name: str) -> Any:
        self.read.add(name)
        if name not in self and name in DEFAULTS:
            return DEFAULTS[name]
        return super().__getitem__(name)

    def __missing__(self, name: str) -> NoReturn:
        error = KeyError(name)
        error.add_note(f"The config has {', '.join(self.keys())}. Read others with config.get.")
        raise error

    def get(self, name: str, default: Any = None) -> Any:
        (self.read if name in self else self.optional).add(name)
        return super().get(name, default)

    def pop(self, name: str, *default: Any) -> Any:
        if name in self:
            self.read.add(name)
        return super().pop(name, *default)

    def __iter__(self) -> Iterator[str]:
        # Since this is overridden, dict(config) and **config also count as reading every name.
        self.read.update(self.keys())
        return super().__iter__()

    def items(self) -> Any:
        return dict(self).items()

    def values(self) -> Any:
        return dict(self).values()


def check_names(config: Mapping[str, Any]) -> None:
    for name in config:
        if name in RESERVED:
            raise LessonError(f"a hyperparameter cannot be called {name!r}; rename it")


def learning_curve(outcome: Outcome, epochs: int) -> np.ndarray:
    """The validation accuracy after each epoch. It is NaN from where the trial diverged."""
    curve = outcome["correct"].mean(axis=1)
    epochs_before_diverging = outcome["sound_epochs"]
    curve[epochs_before_diverging:] = math.nan
    # A trial that stops early keeps its last accuracy for the rest of its epochs.
    missing_epochs = max(epochs - len(curve), 0)
    return np.pad(curve, (0, missing_epochs), mode="edge")


def trial_of(
    config: Mapping[str, Any], outcome: Outcome, epochs: int, seed: int, handle: object
) -> Trial:
    """The record of a trial. Its `outcome` holds "correct" [epoch, example] and "sound_epochs"."""
    curve = learning_curve(outcome, epochs)
    record = Trial(
        dev=curve.max(),
        curve=curve,
        status="diverged" if np.isnan(curve).any() else "ok",
        _correct=outcome["correct"],
        _seed=seed,
        _epochs=epochs,
        _handle=handle,
    )
    return cast(Trial, {**config, **record})


def count_diverged(*batches: Iterable[Mapping[str, Any]]) -> int:
    """How many of the trials in these lists have diverged."""
    return sum(trial["status"] == "diverged" for batch in batches for trial in batch)
