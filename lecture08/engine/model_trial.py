"""One trial of a model file, which can pause between two epochs and go on later."""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

from lecture08.engine import watch
from lecture08.engine.cache import Outcome
from lecture08.engine.model_data import ModelData, Sizes
from lecture08.engine.model_file import ModelFile
from lecture08.engine.protocol import Watched
from lecture08.search.space import Config

import numpy as np
from threadpoolctl import ThreadpoolController


class ModelTrial(NamedTuple):
    """Everything that sets one training run apart from another on the same data."""

    config: str  # a digest of the configuration
    seed: int
    epochs: int
    on_training: bool  # whether each epoch is also scored on the training set


class GlobalState(NamedTuple):
    """What a paused trial shares with the others: the global generators, and torch's grad mode."""

    python: Any
    numpy: Any
    torch: Any
    cuda: Any
    grad: bool


def global_state(device: str) -> GlobalState:
    import torch

    return GlobalState(
        python=random.getstate(),
        numpy=np.random.get_state(),
        torch=torch.get_rng_state(),
        cuda=torch.cuda.get_rng_state() if device == "cuda" else None,
        grad=torch.is_grad_enabled(),
    )


def set_global_state(state: GlobalState) -> None:
    import torch

    random.setstate(state.python)
    np.random.set_state(state.numpy)
    torch.set_rng_state(state.torch)
    if state.cuda is not None:
        torch.cuda.set_rng_state(state.cuda)
    torch.set_grad_enabled(state.grad)


@cache
def thread_pools(file: ModelFile) -> ThreadpoolController:
    """Those of the libraries that the file has loaded. Finding them is slow."""
    return ThreadpoolController()


class Training:
    """A trial in progress. Since `predict` holds for one epoch only, each is scored at once."""

    def __init__(self, data: ModelData, config: Config, trial: ModelTrial, device: str) -> None:
        import torch

        self.data, self.trial, self.device = data, trial, device
        self.config = Watched(config)
        self.predictors = data.file.epochs(self.config, *data.training_set(), trial.seed, device)
        self.on_dev: list[np.ndarray] = []  # for each epoch, which examples it got right
        self.on_train: list[np.ndarray] = []
        self.on_test = np.zeros(len(data.test), bool)  # the same, for the best epoch only
        self.diverged = False
        with watch.seeded(trial.seed):  # in case the model uses a generator that it does not seed
            torch.manual_seed(trial.seed)
            self.state = global_state(device)

    @contextmanager
    def resumed(self) -> Iterator[None]:
        """Run with this trial's own global state, and on one core, as every process does."""
        outside = global_state(self.device)
        set_global_state(self.state)
        try:
            with thread_pools(self.data.file).limit(limits=1):
                yield
        finally:
            self.state = global_state(self.device)
            set_global_state(outside)

    def run_to(self, epochs: int) -> Outcome:
        """Train until the trial has had so many epochs, or has ended by itself."""
        with self.resumed():
            while len(self.on_dev) < epochs and not self.diverged:
                predict = next(self.predictors, None)
                if predict is None:
                    break
                self.score_epoch(predict)
        return {
            "correct": np.array(self.on_dev),
            "sound_epochs": np.array(len(self.on_dev) - self.diverged),
            "train": np.array(self.on_train),
            "test": self.on_test,
            "read": np.array(sorted(self.config.read), dtype=str),
            "optional": np.array(sorted(self.config.optional), dtype=str),
        }

    def score_epoch(self, predict: Callable[[Any], Any]) -> None:
        data = self.data

        def correct_on(examples: list[tuple[int, int]]) -> np.ndarray:
            correct = data.correct(predict, examples)
            self.diverged |= correct is None
            return np.zeros(len(examples), bool) if correct is None else correct

        best_so_far = max((correct.sum() for correct in self.on_dev), default=-1)
        self.on_dev.append(correct_on(data.dev))
        if self.on_dev[-1].sum() > best_so_far and not self.diverged:
            self.on_test = correct_on(data.test)
        if self.trial.on_training:
            self.on_train.append(correct_on(data.train))

    def close(self) -> None:
        """End the user's `train`, which frees its model."""
        with self.resumed():
            self.predictors.close()


def train(data: ModelData, device: str, config: Config, trial: ModelTrial) -> Outcome:
    """Train one trial from start to end."""
    training = Training(data, config, trial, device)
    outcome = training.run_to(trial.epochs)
    training.close()
    return outcome


class SameData(NamedTuple):
    """Pickled in the lesson's process, this unpickles in a helper as the same ModelData.

    The helper imports the file and calls `load` itself, since that may also set the file up.
    """

    path: str
    key: str
    wanted: Sizes
    seed: int

    def __reduce__(self) -> tuple[Any, ...]:
        return load_again, tuple(self)


def load_again(path: str, key: str, wanted: Sizes, seed: int) -> ModelData:
    file = ModelFile(path)
    if file.key != key:
        raise RuntimeError("this process does not have the lesson's model and data")
    return ModelData(file, wanted, seed)
