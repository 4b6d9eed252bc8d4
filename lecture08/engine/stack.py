"""The weights of many trials in one flat tensor, and an AdamW that steps them all at once."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

Weights = dict[str, Tensor]

BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8  # torch.optim's defaults


def uniform(shape: Sequence[int], fan_in: int, stream: torch.Generator) -> Tensor:
    """Initial weights, drawn as nn.Linear and nn.GRU draw theirs."""
    bound = 1 / math.sqrt(fan_in)
    return torch.empty(shape).uniform_(-bound, bound, generator=stream)


def corner(shape: Sequence[int]) -> tuple[slice, ...]:
    """Where a narrow trial's weights sit inside the padded ones."""
    return tuple(slice(size) for size in shape)


class Layout:
    """Lays out `count` trials, each padded with zeros to `shapes`, in one flat tensor.

    A padded unit outputs zero and receives a zero gradient, so the padding stays zero.
    """

    def __init__(self, shapes: dict[str, tuple[int, ...]], count: int) -> None:
        self.shapes = shapes
        self.count = count
        self.sizes = [count * math.prod(shape) for shape in shapes.values()]

    def views(self, flat: Tensor) -> Weights:
        """Each parameter as a [trial, ...] view of the flat tensor."""
        parts = zip(self.shapes.items(), flat.split(self.sizes), strict=True)
        return {name: part.view(self.count, *shape) for (name, shape), part in parts}

    def pack(self, trials: Sequence[Weights], device: str) -> Tensor:
        flat = torch.zeros(sum(self.sizes))
        for name, stacked in self.views(flat).items():
            for i, weights in enumerate(trials):
                stacked[i][corner(weights[name].shape)] = weights[name]
        return flat.to(device)

    def unpack(self, flat: Tensor, shapes: Sequence[dict[str, tuple[int, ...]]]) -> list[Weights]:
        views = self.views(flat.cpu())
        return [
            {name: views[name][i][corner(shape)].clone() for name, shape in own.items()}
            for i, own in enumerate(shapes)
        ]

    def spread(self, values: Tensor) -> Tensor:
        """One value a trial, repeated for each of that trial's weights."""
        return torch.cat(
            [values[:, None].expand(-1, size // self.count).flatten() for size in self.sizes]
        )


class Adam:
    """torch.optim.AdamW with a learning rate and a weight decay for each trial."""

    def __init__(self, layout: Layout, weights: Tensor) -> None:
        self.layout, self.weights = layout, weights
        self.grad, self.mean = torch.zeros_like(weights), torch.zeros_like(weights)
        # Next to zero, not zero: the CPU's square root is several times slower on zeros.
        self.square = torch.full_like(weights, 1e4 * torch.finfo(weights.dtype).tiny)
        self.steps = 0

    def set_rates(self, lrs: Sequence[float], decays: Sequence[float] = ()) -> None:
        def spread(values: list[float]) -> Tensor:
            return self.layout.spread(torch.tensor(values).to(self.weights, non_blocking=True))

        self.inverse_lr = spread([1 / lr for lr in lrs])
        shrink = [1 - lr * decay for lr, decay in zip(lrs, decays, strict=False)]
        self.shrink = spread(shrink) if shrink else None

    def step(self) -> None:
        """Apply the gradient in `self.grad`, which is used up."""
        self.steps += 1
        mean_bias, root_bias = 1 - BETA1**self.steps, math.sqrt(1 - BETA2**self.steps)
        if self.shrink is not None:
            self.weights.mul_(self.shrink)
        self.mean.lerp_(self.grad, 1 - BETA1)
        self.square.lerp_(self.grad.square_(), 1 - BETA2)
        scale = torch.sqrt(self.square, out=self.grad).add_(EPSILON * root_bias)
        self.weights.addcdiv_(self.mean, scale.mul_(self.inverse_lr), value=-root_bias / mean_bias)
