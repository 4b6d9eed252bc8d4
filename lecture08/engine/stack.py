"""The weights of many trials in one flat tensor, and an AdamW that steps them all at once.

Trials that are trained together in this way are called a *stack*.
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

Weights = dict[str, Tensor]  # by parameter name; for a stack, each tensor is [trial, ...]
Shapes = dict[str, tuple[int, ...]]  # the shape of each parameter of one trial

# These are torch.optim's defaults.
BETA1 = 0.9
BETA2 = 0.999
EPSILON = 1e-8


def uniform(shape: Sequence[int], fan_in: int, stream: torch.Generator) -> Tensor:
    """Initial weights, drawn as nn.Linear and nn.GRU draw theirs."""
    bound = 1 / math.sqrt(fan_in)
    return torch.empty(shape).uniform_(-bound, bound, generator=stream)


def corner(shape: Sequence[int]) -> tuple[slice, ...]:
    """The index of a trial's own weights in a padded tensor: [:3, :5] for the shape (3, 5)."""
    return tuple(slice(size) for size in shape)


class Layout:
    """Lays out `count` trials, each padded with zeros to `shapes`, in one flat tensor.

    The tensor holds the first parameter of every trial, then the second, and so on. A padded unit
    outputs zero and receives a zero gradient, so the padding stays zero during training.
    """

    def __init__(self, shapes: Shapes, count: int) -> None:
        self.shapes = shapes
        self.count = count
        self.sizes = [count * math.prod(shape) for shape in shapes.values()]

    def views(self, flat: Tensor) -> Weights:
        """Each parameter as a [trial, ...] view of the flat tensor."""
        views = {}
        for name, part in zip(self.shapes, flat.split(self.sizes), strict=True):
            views[name] = part.view(self.count, *self.shapes[name])
        return views

    def pack(self, trials: Sequence[Weights], device: str) -> Tensor:
        """Copy each trial's weights into a new flat tensor."""
        flat = torch.zeros(sum(self.sizes))
        for name, stacked in self.views(flat).items():
            for i, weights in enumerate(trials):
                stacked[i][corner(weights[name].shape)] = weights[name]
        return flat.to(device)

    def unpack(self, flat: Tensor, shapes: Sequence[Shapes]) -> list[Weights]:
        """Copy each trial's weights to the CPU, cut to its own `shapes`. This undoes `pack`."""
        views = self.views(flat.cpu())
        trials = []
        for i, trial_shapes in enumerate(shapes):
            weights = {}
            for name, shape in trial_shapes.items():
                weights[name] = views[name][i][corner(shape)].clone()
            trials.append(weights)
        return trials

    def spread(self, values: Tensor) -> Tensor:
        """Turn values[trial] into a flat tensor that has a trial's value at each of its weights."""
        parts = []
        for size in self.sizes:
            size_per_trial = size // self.count
            parts.append(values[:, None].expand(-1, size_per_trial).flatten())
        return torch.cat(parts)


class Adam:
    """torch.optim.AdamW on a flat tensor, with a learning rate and a weight decay for each trial.

    Call `set_rates` first. Then, for each step, put the gradient into `grad` and call `step`.
    """

    def __init__(self, layout: Layout, weights: Tensor) -> None:
        self.layout = layout
        self.weights = weights
        self.grad = torch.zeros_like(weights)
        self.mean = torch.zeros_like(weights)  # the running average of the gradient
        # The running average of the gradient's square. It starts just above zero, because the
        # CPU's square root is several times slower on zeros.
        almost_zero = 1e4 * torch.finfo(weights.dtype).tiny
        self.square = torch.full_like(weights, almost_zero)
        self.steps = 0

    def set_rates(self, lrs: Sequence[float], decays: Sequence[float] = ()) -> None:
        """Set each trial's learning rate and weight decay. Without `decays`, this is plain Adam."""
        self.inverse_lr = self.per_weight([1 / lr for lr in lrs])
        # Weight decay multiplies the weights by this factor at each step.
        factors = [1 - lr * decay for lr, decay in zip(lrs, decays, strict=False)]
        self.shrink = self.per_weight(factors) if factors else None

    def per_weight(self, per_trial: list[float]) -> Tensor:
        return self.layout.spread(torch.tensor(per_trial).to(self.weights, non_blocking=True))

    def step(self) -> None:
        """Apply the gradient in `self.grad`, which is overwritten on the way."""
        self.steps += 1
        mean_correction = 1 - BETA1**self.steps
        root_correction = math.sqrt(1 - BETA2**self.steps)
        if self.shrink is not None:
            self.weights.mul_(self.shrink)
        self.mean.lerp_(self.grad, 1 - BETA1)
        self.square.lerp_(self.grad.square_(), 1 - BETA2)
        # Adam's update, rearranged to take few passes over the weights, is
        #     lr * (mean / mean_correction) / (sqrt(square) / root_correction + EPSILON)
        denominator = torch.sqrt(self.square, out=self.grad)
        denominator.add_(EPSILON * root_correction).mul_(self.inverse_lr)
        self.weights.addcdiv_(self.mean, denominator, value=-root_correction / mean_correction)
