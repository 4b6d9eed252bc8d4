"""One trial of the review classifier, and what is kept of it. Both engines share these."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, NamedTuple

from lecture08.engine.cache import Outcome

import numpy as np

if TYPE_CHECKING:
    from lecture08.engine.stack import Weights

# These three are as in classifiers.py.
EMBEDDING = 32
BATCH_SIZE = 32
WARMUP = 0.01  # The learning rate is multiplied by this during the warm-up epochs.


class GRUTrial(NamedTuple):
    """Everything that sets one training run apart from another on the same data."""

    lr: float
    hidden: int
    dropout: float
    weight_decay: float
    epochs: int
    seed: int  # gives the initial weights; seed + 1 gives the batch order and the dropout
    warmup: int = 0  # the number of warm-up epochs
    config: str = ""  # a digest of the whole configuration, only if train_one has been edited
    more: tuple[tuple[str, Any], ...] = ()  # other arguments of the model or its training, by name


def padded(hidden: int) -> int:
    """The width that the stacked engine pads a trial to.

    It depends on the trial alone, so that the other trials cannot change its rounding errors.
    """
    multiple = 16 if hidden <= 64 else 32
    return math.ceil(hidden / multiple) * multiple


def outcome(correct: np.ndarray, finite: np.ndarray, weights: Weights) -> Outcome:
    """What is kept of a trial. finite[epoch] tells whether its outputs were all finite.

    "correct"       [epoch, review]: which validation reviews it got right
    "sound_epochs"  the number of epochs before it diverged, or of all epochs if it never did
    "weights.NAME"  each parameter, as it was after the best epoch
    """
    finite_so_far = finite.cumprod()
    arrays = {"correct": correct, "sound_epochs": np.array(finite_so_far.sum())}
    for name, value in weights.items():
        arrays[f"weights.{name}"] = value.cpu().numpy()
    return arrays


def weights_of(kept: Outcome) -> Weights:
    """The best epoch's weights in an `outcome`, as tensors."""
    import torch

    return {
        name.removeprefix("weights."): torch.from_numpy(value)
        for name, value in kept.items()
        if name.startswith("weights.")
    }
