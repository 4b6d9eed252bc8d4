"""The plain engine for the review classifier: one trial at a time, with the user's own code."""

from __future__ import annotations

import inspect
import pickle
from collections.abc import Callable
from contextlib import suppress
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple

from lecture08.engine import watch
from lecture08.engine.cache import Outcome
from lecture08.engine.code import module_of
from lecture08.engine.gru_trial import GRUTrial, outcome, weights_of
from lecture08.engine.protocol import Watched
from lecture08.errors import LessonError
from lecture08.files.reviews import Reviews, Splits
from lecture08.search.space import Config

import numpy as np

if TYPE_CHECKING:
    from torch import nn

# The trainer passes these arguments itself, so a configuration cannot set them.
SET_BY_TRAINER = {"vocab_size", "model", "data", "vocab", "epochs", "seed", "dev"}


class Trained(NamedTuple):
    """What a script's train_one returns."""

    model: nn.Module
    # From train_classifier: each epoch's validation accuracy, and which reviews it got right.
    history: list[tuple[float, list[bool]]]


# train_one(config, data, epochs, seed, device)
TrainOne = Callable[[Config, Splits, int, int, str], Trained]


class Setting(NamedTuple):
    """What all the trials of a search share."""

    classifiers: ModuleType | str  # the module, or its name
    train_one: TrainOne | None  # the script's, if it has one
    data: Splits
    device: str
    edited: bool  # whether the module or train_one has been edited


class Guarded(Splits):
    """Data that notes when a trial looks at the test set.

    The test set is not in a trial's cache key, so such a trial must not be cached.
    """

    def __getattribute__(self, name: str) -> Any:
        if name == "test":
            watch.note_dependency("data.test")
        return super().__getattribute__(name)


def train(setting: Setting, config: Config, trial: GRUTrial) -> Outcome:
    """Train one trial, and return its gru_trial.outcome. After an edit, that may also hold:

    "restored"  whether the model that came back scores what its best epoch did
    "read"      the names of the hyperparameters that an edited train_one read
    "_model"    the pickled model of an edited train_one, in place of its weights
    """
    with watch.seeded(trial.seed):
        classifiers = module_of(setting.classifiers)
        watched_config = Watched(config)
        if setting.train_one:
            model, history = call_train_one(setting.train_one, watched_config, setting, trial)
        else:
            model, history = train_as_lesson_03(classifiers, setting, trial)

        data = setting.data
        correct = correct_by_epoch(history, data)
        finite = np.isfinite([accuracy for accuracy, _ in history])
        train_one_edited = bool(trial.config)  # Only then does a trial have a `config` digest.
        weights = {} if train_one_edited else model.state_dict()
        kept = outcome(correct, finite, weights)

        # A trial is judged by its best epoch. An edit may no longer restore that epoch's weights.
        scored_on_validation = correct.shape[1] == len(data.dev)
        if setting.edited and finite.all() and scored_on_validation:
            correct_now = classifiers.evaluate(model, data.dev, data.vocab)[1]  # [review]
            best_epoch_score = correct.sum(axis=1).max()
            kept["restored"] = np.array(np.sum(correct_now) == best_epoch_score)

        if train_one_edited:
            import cloudpickle

            kept["read"] = np.array(sorted(watched_config.read), dtype=str)
            # Only train_one knows how to build this model, so its weights alone are of no use.
            with suppress(pickle.PicklingError, TypeError, RuntimeError):
                kept["_model"] = np.frombuffer(cloudpickle.dumps(model), np.uint8)
        return kept


def call_train_one(
    train_one: TrainOne, config: Config, setting: Setting, trial: GRUTrial
) -> Trained:
    """Call a script's train_one, and check what it returns."""
    import torch

    torch.manual_seed(trial.seed)  # An edit may have dropped train_one's own call of set_seed.
    data = Guarded(**vars(setting.data))
    result = train_one(config, data, trial.epochs, trial.seed, setting.device)
    is_pair = isinstance(result, tuple) and len(result) == 2
    if not is_pair or not hasattr(result[0], "parameters"):
        raise LessonError("train_one must return the model and train_classifier's history")
    return Trained(*result)


def train_as_lesson_03(classifiers: ModuleType, setting: Setting, trial: GRUTrial) -> Trained:
    """Do what lesson 03's train_one does, for a lesson that has none of its own."""
    data = setting.data
    model = build(classifiers, trial, data, setting.device)
    history = classifiers.train_classifier(
        model,
        data.train,
        data.vocab,
        epochs=trial.epochs,
        lr=trial.lr,
        weight_decay=trial.weight_decay,
        seed=trial.seed + 1,
        dev=data.dev,
        warmup=trial.warmup,
        **extra_arguments(trial, classifiers.train_classifier),
    )
    return Trained(model, history)


def build(classifiers: ModuleType, trial: GRUTrial, data: Splits, device: str) -> nn.Module:
    """The trial's model, with its initial weights."""
    classifiers.set_seed(trial.seed)
    extra = extra_arguments(trial, classifiers.GRUClassifier)
    model = classifiers.GRUClassifier(
        len(data.vocab), hidden=trial.hidden, dropout=trial.dropout, **extra
    )
    return model.to(device)


def settable_arguments(function: Callable[..., Any]) -> set[str]:
    """The arguments of GRUClassifier or train_classifier that a configuration may set."""
    return set(inspect.signature(function).parameters) - SET_BY_TRAINER


def extra_arguments(trial: GRUTrial, function: Callable[..., Any]) -> dict[str, Any]:
    """Those of the trial's extra hyperparameters, such as `layers`, that the function takes."""
    return {name: value for name, value in trial.more if name in settable_arguments(function)}


def correct_by_epoch(history: list[tuple[float, list[bool]]], data: Splits) -> np.ndarray:
    """correct[epoch, review] from train_classifier's history, which must hold scores."""
    correct = np.array([by_review for _, by_review in history], dtype=bool)
    # Scores on the test reviews are a mistake too. They pass here, and the lesson names the fault.
    if correct.ndim != 2 or correct.shape[1] not in (len(data.dev), len(data.test)):
        raise LessonError(
            "training must return a score on the validation reviews for each epoch: "
            "pass dev=data.dev to train_classifier, and return its history"
        )
    return correct


def score(
    setting: Setting, config: Config, trial: GRUTrial, kept: Outcome, reviews: Reviews
) -> Outcome:
    """Which of the reviews a finished trial gets right. `kept` is what `train` returned."""
    classifiers = module_of(setting.classifiers)
    if "_model" in kept:
        # This pickle was made in this run. The cache never saves one.
        model = pickle.loads(kept["_model"].tobytes())
    elif setting.train_one and trial.config:
        # An edited train_one's trial from the cache has no model. The same seed trains it again.
        with watch.seeded(trial.seed):
            model = call_train_one(setting.train_one, Watched(config), setting, trial).model
    else:
        model = build(classifiers, trial, setting.data, setting.device)
        model.load_state_dict(weights_of(kept))
    correct = classifiers.evaluate(model, reviews, setting.data.vocab)[1]  # [review]
    return {"correct": np.array(correct, dtype=bool)}
