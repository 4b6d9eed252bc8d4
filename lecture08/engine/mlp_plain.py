"""The plain engine for lesson 05's network: one trial at a time, with the user's own code."""

from collections.abc import Callable

from lecture08 import polynomial
from lecture08.engine.cache import Outcome
from lecture08.engine.mlp_trial import MLPTrial
from lecture08.engine.watch import seeded

import torch
from torch import Tensor, nn


def train(
    make: Callable[[], nn.Module], trial: MLPTrial, x: Tensor, y: Tensor, queries: Tensor
) -> Outcome:
    """Train the network that `make` builds on x[point, 1] and y[point, 1].

    Returns its "losses"[epoch], and its "predictions"[query] at queries[query, 1].
    """
    torch.manual_seed(trial.seed)
    with seeded(trial.seed):
        model = make().to(x.device)
        losses = polynomial.train_mlp(model, x, y, trial.lr, trial.batch_size, trial.epochs)
    with torch.no_grad():
        predictions = model.eval()(queries)[:, 0]
    return {"losses": losses.cpu().numpy(), "predictions": predictions.cpu().numpy()}
