"""A small convolutional network reads a handwritten digit of 8 by 8 pixels, and says which it is.

一个小型卷积神经网络，读入一张 8×8 像素的手写数字图片，判断它是几。

This is a model file. For a model of your own, write your own `load` and `train`.
"""

from collections.abc import Callable, Iterator

import torch
from sklearn.datasets import load_digits
from torch import Tensor, nn

# This model's defaults for the lessons' knobs. Its hidden size is its number of filters.
KNOBS = {
    "hidden_range": (4, 32),
    "grid_hidden": (8, 32),
    "hidden": (4, 16),
    "lr_range": (3e-4, 1.0),
    "grid_lr": (1e-3, 5e-2),
}


def load() -> tuple[Tensor, Tensor]:
    """Every image, as [image, channel, row, column] from 0 to 1, and the digit that each shows."""
    pixels, digits = load_digits(return_X_y=True)
    images = torch.tensor(pixels / 16, dtype=torch.float32).reshape(-1, 1, 8, 8)
    return images, torch.tensor(digits)


def network(filters: int, layers: int, dropout: float) -> nn.Module:
    model = nn.Sequential(nn.Conv2d(1, filters, 3, padding=1), nn.ReLU())
    for _ in range(layers - 1):
        model.extend([nn.Conv2d(filters, filters, 3, padding=1), nn.ReLU()])
    model.extend([nn.MaxPool2d(2), nn.Flatten(), nn.Dropout(dropout), nn.Linear(filters * 16, 10)])
    return model


def train(config: dict, x: Tensor, y: Tensor, seed: int, device: str) -> Iterator[Callable]:
    """Train on x and y for as long as the caller wants, and yield `predict` after each epoch."""
    torch.manual_seed(seed)
    x, y = x.to(device), y.to(device)
    model = network(config["hidden"], config.get("layers", 1), config["dropout"]).to(device)

    # fused=True updates all the parameters at once, which is quicker.
    options = dict(lr=config["lr"], weight_decay=config["weight_decay"], fused=True)
    optimizers = {
        "adam": torch.optim.AdamW(model.parameters(), **options),
        "sgd": torch.optim.SGD(model.parameters(), momentum=0.9, **options),
    }
    optimizer = optimizers[config.get("optimizer", "adam")]
    decay = {"constant": 1.0, "decaying": 0.8}[config.get("schedule", "constant")]
    schedule = torch.optim.lr_scheduler.ExponentialLR(optimizer, decay)  # once an epoch

    @torch.no_grad()
    def predict(images: Tensor) -> Tensor:
        model.eval()
        return model(images.to(device)).argmax(dim=1)

    while True:
        model.train()
        for batch in torch.randperm(len(x)).split(config.get("batch_size", 32)):
            loss = nn.functional.cross_entropy(model(x[batch]), y[batch])
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        schedule.step()
        yield predict
