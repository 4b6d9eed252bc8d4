"""The released interface of the stacked MLP, which had two ReLU layers of one width."""

import threading
from collections.abc import Sequence
from functools import partial

from lecture08.engine import stacked_mlp
from lecture08.engine.cache import Outcome
from lecture08.engine.stack import Weights
from lecture08.engine.stacked_mlp import MLPTrial
from lecture08.released.code import make_mlp

from torch import Tensor

RELUS = None, None


def shapes(width: int) -> dict[str, tuple[int, ...]]:
    return stacked_mlp.parameter_shapes(width, width)


def forward(w: Weights, x: Tensor) -> tuple[Tensor, ...]:
    hidden, _, output = stacked_mlp.run_layers(w, x, RELUS)
    return *hidden, output


def backward(
    w: Weights, grad: Weights, x: Tensor, first: Tensor, second: Tensor, d_out: Tensor
) -> None:
    stacked_mlp.backpropagate(w, grad, x, [first, second], RELUS, d_out)


def train(
    trials: Sequence[MLPTrial], x: Tensor, y: Tensor, queries: Tensor, stop: threading.Event
) -> list[Outcome]:
    makers = [partial(make_mlp, trial.width) for trial in trials]
    return stacked_mlp.train_networks(trials, makers, x, y, queries, stop)
