"""polynomial.py's training for many trials at once: same weights, same batches."""

import math
import threading
from collections.abc import Sequence
from typing import NamedTuple

from lecture08.stack import Adam, Layout, Outcome, Weights, uniform

import torch
from torch import Tensor


class MLPTrial(NamedTuple):
    width: int
    lr: float
    batch_size: int
    epochs: int
    seed: int  # of the initial weights, and then of the batch order


def shapes(width: int) -> dict[str, tuple[int, ...]]:
    """The network's parameters in order, with the biases as rows."""
    row = (1, width)
    return {"w1": row, "b1": row, "w2": (width, width), "b2": row, "w3": row, "b3": (1, 1)}


def padded(width: int) -> int:
    """The width a trial is trained at. It must not depend on the trial's neighbours."""
    return math.ceil(width / 8) * 8


def forward(w: Weights, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Both hidden layers and the output, for x[trial, point, 1]."""
    first = torch.mul(x, w["w1"]).add_(w["b1"]).relu_()
    second = torch.baddbmm(w["b2"], first, w["w2"].mT).relu_()
    return first, second, (second * w["w3"]).sum(dim=2, keepdim=True).add_(w["b3"])


def backward(
    w: Weights, grad: Weights, x: Tensor, first: Tensor, second: Tensor, d_out: Tensor
) -> None:
    """Write the gradients into `grad`, given the gradient of the output."""
    torch.sum(d_out, dim=1, keepdim=True, out=grad["b3"])
    torch.sum(d_out * second, dim=1, keepdim=True, out=grad["w3"])
    d_second = second.sign_().mul_(w["w3"]).mul_(d_out)  # a ReLU's sign is its slope
    torch.sum(d_second, dim=1, keepdim=True, out=grad["b2"])
    torch.bmm(d_second.mT, first, out=grad["w2"])
    d_first = (d_second @ w["w2"]).mul_(first.sign_())
    torch.sum(d_first, dim=1, keepdim=True, out=grad["b1"])
    torch.sum(d_first.mul_(x), dim=1, keepdim=True, out=grad["w1"])


def train(
    trials: Sequence[MLPTrial], x: Tensor, y: Tensor, queries: Tensor, stop: threading.Event
) -> list[Outcome]:
    """Train trials that share a batch size and a number of epochs, and predict at `queries`."""
    batch_size, epochs = trials[0].batch_size, trials[0].epochs
    layout = Layout(shapes(max(padded(trial.width) for trial in trials)), len(trials))
    start, draws = [], []
    for trial in trials:
        stream = torch.Generator().manual_seed(trial.seed)
        start.append(
            {
                name: uniform(shape, 1 if name in ("w1", "b1") else trial.width, stream)
                for name, shape in shapes(trial.width).items()
            }
        )
        draws.append(torch.rand(epochs, len(x), generator=stream))
    flat = layout.pack(start, str(x.device))
    adam = Adam(layout, flat)
    adam.set_rates([trial.lr for trial in trials])
    w, grad = layout.views(flat), layout.views(adam.grad)

    shuffles = torch.stack(draws, dim=1).argsort().to(x.device)  # [epoch, trial, point]
    xs, errors = x[shuffles], -y[shuffles]
    for epoch_x, epoch_errors in zip(xs, errors, strict=True):
        if stop.is_set():
            return []
        batches = epoch_x.split(batch_size, dim=1), epoch_errors.split(batch_size, dim=1)
        for batch_x, error in zip(*batches, strict=True):
            first, second, output = forward(w, batch_x)
            error.add_(output)
            backward(w, grad, batch_x, first, second, error * (2 / batch_x.shape[1]))
            adam.step()

    losses = errors.square_().mean(dim=(2, 3)).T.cpu().numpy()
    parts = [forward(w, part.expand(len(trials), -1, 1))[2] for part in queries.split(64)]
    predictions = torch.cat(parts, dim=1)[..., 0].cpu().numpy()
    return [{"losses": a, "predictions": b} for a, b in zip(losses, predictions, strict=True)]
