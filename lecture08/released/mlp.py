"""The functions that lecture08.stacked_mlp had in commit 71240bd, for programs of that time.

Its networks always had two hidden layers of one width, each followed by a ReLU.
"""

import threading
from collections.abc import Sequence
from functools import partial

from lecture08.engine import stacked_mlp
from lecture08.engine.cache import Outcome
from lecture08.engine.mlp_trial import MLPTrial
from lecture08.engine.stack import Shapes, Weights
from lecture08.released.code import make_mlp

from torch import Tensor

# To the stacked engine, None stands for a ReLU, and also for a ReLU's slopes.
TWO_RELUS = (None, None)


def shapes(width: int) -> Shapes:
    """The shapes of one network's parameters."""
    return stacked_mlp.parameter_shapes(width, width)


def forward(w: Weights, x: Tensor) -> tuple[Tensor, ...]:
    """The outputs of the two hidden layers and of the network, for x[trial, point, 1]."""
    (first, second), _, output = stacked_mlp.run_layers(w, x, TWO_RELUS)
    return first, second, output


def backward(
    w: Weights, grad: Weights, x: Tensor, first: Tensor, second: Tensor, d_out: Tensor
) -> None:
    """Write the gradients into `grad`, given the two hidden layers and the output's gradient."""
    stacked_mlp.backpropagate(w, grad, x, [first, second], TWO_RELUS, d_out)


def train(
    trials: Sequence[MLPTrial], x: Tensor, y: Tensor, queries: Tensor, stop: threading.Event
) -> list[Outcome]:
    """Train one stack of trials, and return each one's losses and its predictions at `queries`."""
    makers = [partial(make_mlp, trial.width) for trial in trials]
    return stacked_mlp.train_networks(trials, makers, x, y, queries, stop)
