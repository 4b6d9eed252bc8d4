"""polynomial.py's training for many trials at once: same weights, same batches.

The layers are read from the script's own network, which may be any nn.Sequential of Linear layers
with element-wise activations between them.
"""

import math
import threading
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from lecture08.engine.cache import Outcome
from lecture08.engine.mlp_trial import MLPTrial
from lecture08.engine.stack import Adam, Layout, Weights
from lecture08.engine.watch import seeded
from lecture08.errors import LessonError

import torch
from torch import Tensor, nn

ELEMENTWISE = (
    *(nn.ReLU, nn.ReLU6, nn.LeakyReLU, nn.ELU, nn.CELU, nn.SELU, nn.GELU, nn.SiLU, nn.Mish),
    *(nn.Tanh, nn.Sigmoid, nn.Softplus, nn.Softsign, nn.LogSigmoid, nn.Tanhshrink, nn.Identity),
    *(nn.Hardtanh, nn.Hardsigmoid, nn.Hardswish),
)


class Layers(NamedTuple):
    linear: list[nn.Linear]
    activations: list[nn.Sequential]  # after each hidden layer

    def shape(self) -> tuple[tuple[int, ...], str]:
        """What the networks of one stack share: their padded widths and their activations."""
        widths = tuple(padded(layer.out_features) for layer in self.linear[:-1])
        return widths, repr(self.activations)


class Activation(NamedTuple):
    """Any activation but ReLU, which needs neither a mask nor autograd."""

    module: nn.Module
    real: Tensor  # [trial, 1, unit]: 0 at the padding, where a sigmoid would not give 0

    def __call__(self, sums: Tensor) -> tuple[Tensor, Tensor]:
        """The outputs, and the slopes there."""
        with torch.inference_mode(False), torch.enable_grad():
            inputs = sums.clone().requires_grad_()
            outputs = self.module(inputs.clone())  # a module may work in place
            [slopes] = torch.autograd.grad(outputs, inputs, torch.ones_like(outputs))
        return outputs.detach() * self.real, slopes * self.real


def layers_of(network: nn.Module) -> Layers | None:
    """The network's layers, or None if it holds anything that a stack would not reproduce."""
    if type(network) is not nn.Sequential or any(map(customised, network.modules())):
        return None
    found = Layers([], [])
    for module in network:
        if type(module) is nn.Linear and module.bias is not None and module not in found.linear:
            found.linear.append(module)
            found.activations.append(nn.Sequential())
        elif type(module) in ELEMENTWISE and found.linear:
            found.activations[-1].append(module)
        else:
            return None
    if len(found.linear) < 2 or len(found.activations.pop()):
        return None
    inputs = [layer.in_features for layer in found.linear]
    outputs = [layer.out_features for layer in found.linear]
    weights = list(network.parameters())
    ordinary = all(w.requires_grad and w.dtype == torch.get_default_dtype() for w in weights)
    chained = [*inputs, 1] == [1, *outputs] and min(outputs) > 0
    return found if chained and ordinary and len(weights) == 2 * len(inputs) else None


def customised(module: nn.Module) -> bool:
    hooks = (value for name, value in vars(module).items() if name.endswith("_hooks"))
    return any(hooks) or "forward" in vars(module)


def parameter_shapes(*widths: int) -> dict[str, tuple[int, ...]]:
    """The parameters in order. The biases, and the weights of the two ends, are rows."""
    found = {"w1": (1, widths[0]), "b1": (1, widths[0])}
    for i, (before, after) in enumerate(pairwise([*widths, 1]), start=2):
        found |= {f"w{i}": (after, before), f"b{i}": (1, after)}
    return dict(found)


def padded(width: int) -> int:
    """The width a layer is trained at. It must not depend on the trial's neighbours."""
    return math.ceil(width / 8) * 8


def run_layers(
    w: Weights, x: Tensor, activations: Sequence[Activation | None]
) -> tuple[list[Tensor], list[Tensor | None], Tensor]:
    """The hidden layers, their slopes and the output, for x[trial, point, 1]. None means ReLU."""
    hidden: list[Tensor] = []
    slopes: list[Tensor | None] = []
    for i, activation in enumerate(activations, start=1):
        if hidden:
            sums = torch.baddbmm(w[f"b{i}"], hidden[-1], w[f"w{i}"].mT)
        else:
            sums = torch.mul(x, w["w1"]).add_(w["b1"])
        outputs, slope = activation(sums) if activation else (sums.relu_(), None)
        hidden.append(outputs)
        slopes.append(slope)
    last = len(hidden) + 1
    output = (hidden[-1] * w[f"w{last}"]).sum(dim=2, keepdim=True).add_(w[f"b{last}"])
    return hidden, slopes, output


def backpropagate(
    w: Weights,
    grad: Weights,
    x: Tensor,
    hidden: Sequence[Tensor],
    slopes: Sequence[Tensor | None],
    d_out: Tensor,
) -> None:
    """Write the gradients into `grad`, given the gradient of the output."""

    def slope(layer: int) -> Tensor:
        known = slopes[layer - 1]
        return hidden[layer - 1].sign_() if known is None else known  # a ReLU's sign is its slope

    last = len(hidden) + 1
    torch.sum(d_out, dim=1, keepdim=True, out=grad[f"b{last}"])
    torch.sum(d_out * hidden[-1], dim=1, keepdim=True, out=grad[f"w{last}"])
    d_sums = slope(last - 1).mul_(w[f"w{last}"]).mul_(d_out)
    for i in range(last - 1, 1, -1):
        torch.sum(d_sums, dim=1, keepdim=True, out=grad[f"b{i}"])
        torch.bmm(d_sums.mT, hidden[i - 2], out=grad[f"w{i}"])
        d_sums = (d_sums @ w[f"w{i}"]).mul_(slope(i - 1))
    torch.sum(d_sums, dim=1, keepdim=True, out=grad["b1"])
    torch.sum(d_sums.mul_(x), dim=1, keepdim=True, out=grad["w1"])


def activations_of(networks: Sequence[Layers], w: Weights) -> list[Activation | None]:
    found: list[Activation | None] = []
    for i, module in enumerate(networks[0].activations):
        bias = w[f"b{i + 1}"]
        widths = torch.tensor([network.linear[i].out_features for network in networks])
        real = (torch.arange(bias.shape[2]) < widths[:, None, None]).to(bias)
        is_relu = [type(part) for part in module] == [nn.ReLU]
        found.append(None if is_relu else Activation(module, real))
    return found


def train_networks(
    trials: Sequence[MLPTrial],
    makers: Sequence[Callable[[], nn.Module]],
    x: Tensor,
    y: Tensor,
    queries: Tensor,
    stop: threading.Event | None = None,
    tick: Callable[[float], None] = lambda _: None,
) -> list[Outcome]:
    """Train trials that share a batch size and a number of epochs, and predict at `queries`."""
    batch_size, epochs = trials[0].batch_size, trials[0].epochs
    networks: list[Layers] = []
    draws = []
    for trial, make in zip(trials, makers, strict=True):
        torch.default_generator.manual_seed(trial.seed)
        with seeded(trial.seed):
            network = layers_of(make())
        if not network or (networks and network.shape()[1] != networks[0].shape()[1]):
            raise LessonError("make_mlp builds other layers each time; add --engine plain")
        networks.append(network)
        draws.append(torch.rand(epochs, len(x)))
    widths = map(max, zip(*(network.shape()[0] for network in networks), strict=True))
    layout = Layout(parameter_shapes(*widths), len(trials))
    flat = layout.pack([weights_of(network) for network in networks], str(x.device))
    adam = Adam(layout, flat)
    adam.set_rates([trial.lr for trial in trials])
    w, grad = layout.views(flat), layout.views(adam.grad)
    activations = activations_of(networks, w)

    shuffles = torch.stack(draws, dim=1).argsort().to(x.device)  # [epoch, trial, point]
    xs, errors = x[shuffles], -y[shuffles]
    for epoch_x, epoch_errors in zip(xs, errors, strict=True):
        if stop and stop.is_set():
            return []
        tick(1 / epochs)
        batches = epoch_x.split(batch_size, dim=1), epoch_errors.split(batch_size, dim=1)
        for batch_x, error in zip(*batches, strict=True):
            hidden, slopes, output = run_layers(w, batch_x, activations)
            error.add_(output)
            backpropagate(w, grad, batch_x, hidden, slopes, error * (2 / batch_x.shape[1]))
            adam.step()

    losses = errors.square_().mean(dim=(2, 3)).T.cpu().numpy()
    parts = [part.expand(len(trials), -1, 1) for part in queries.split(64)]
    outputs = [run_layers(w, part, activations)[2] for part in parts]
    predictions = torch.cat(outputs, dim=1)[..., 0].cpu().numpy()
    return [{"losses": a, "predictions": b} for a, b in zip(losses, predictions, strict=True)]


def weights_of(network: Layers) -> Weights:
    found: Weights = {}
    for i, layer in enumerate(network.linear, start=1):
        weight = layer.weight.detach()
        found |= {f"w{i}": weight.T if i == 1 else weight, f"b{i}": layer.bias.detach()[None]}
    return found
