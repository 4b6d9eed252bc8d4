"""The loop that trains lesson 05's network. The network itself is in the lesson's script.

Edit anything here. The lesson notices, and runs your code instead of its fast copy of the original.
"""

import torch
from torch import Tensor, nn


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
