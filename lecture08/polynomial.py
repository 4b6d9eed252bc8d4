"""Lesson 05's network and its training loop.

Edit anything here. The lesson notices, and trains your code one trial at a time instead of
using its fast copy of the original.
"""

import torch
from torch import Tensor, nn


def make_mlp(width: int) -> nn.Module:
    """A 1-width-width-1 network."""
    return nn.Sequential(
        nn.Linear(1, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 1)
    )


def train_mlp(
    model: nn.Module, x: Tensor, y: Tensor, lr: float, batch_size: int, epochs: int
) -> Tensor:
    """Train in place on columns x and y. Returns each epoch's mean loss."""
    optimizer = torch.optim.Adam(model.parameters(), lr=lr)
    shuffles = torch.rand(epochs, len(x)).argsort()
    losses = x.new_zeros(epochs)
    for epoch, order in enumerate(shuffles):
        for batch in order.split(batch_size):
            loss = nn.functional.mse_loss(model(x[batch]), y[batch])
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            losses[epoch] += loss.detach() * (len(batch) / len(x))
    return losses
