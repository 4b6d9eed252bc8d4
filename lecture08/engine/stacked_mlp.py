"""The stacked engine for lesson 05's network: polynomial.py's training for many trials at once.

Each trial gets the same initial weights and batches as it would there. The layers are read from
the script's own network, which may be any nn.Sequential of Linear layers with element-wise
activations between them.

Layers are numbered from 1, and layer i has the parameters "wi" and "bi". `d_name` is the gradient
of the loss with respect to `name`.
"""

import math
import threading
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from lecture08.engine.cache import Outcome
from lecture08.engine.mlp_trial import MLPTrial
from lecture08.engine.stack import Adam, Layout, Shapes, Weights
from lecture08.engine.watch import seeded
from lecture08.errors import LessonError

import torch
from torch import Tensor, nn

# These activations treat each unit alone, and have neither parameters nor randomness.
ELEMENTWISE = (
    nn.CELU,
    nn.ELU,
    nn.GELU,
    nn.Hardsigmoid,
    nn.Hardswish,
    nn.Hardtanh,
    nn.Identity,
    nn.LeakyReLU,
    nn.LogSigmoid,
    nn.Mish,
    nn.ReLU,
    nn.ReLU6,
    nn.SELU,
    nn.Sigmoid,
    nn.SiLU,
    nn.Softplus,
    nn.Softsign,
    nn.Tanh,
    nn.Tanhshrink,
)
# A layer is padded to a multiple of this many units.
WIDTH_MULTIPLE = 8
# The trained networks predict at this many points at a time.
QUERY_BATCH_SIZE = 64


class Architecture(NamedTuple):
    """What the networks of one stack have in common."""

    widths: tuple[int, ...]  # of the hidden layers, with their padding
    activations: str  # their repr


class Layers(NamedTuple):
    """A network, taken apart."""

    linear: list[nn.Linear]
    activations: list[nn.Sequential]  # what follows each Linear layer but the last

    def architecture(self) -> Architecture:
        widths = tuple(padded(layer.out_features) for layer in self.linear[:-1])
        return Architecture(widths, repr(self.activations))


class Activation(NamedTuple):
    """A hidden layer's activation, whose slopes come from autograd.

    ReLU needs neither autograd nor a mask, so None stands for it in place of an Activation.
    """

    module: nn.Module
    # [trial, 1, unit]: 1 at a trial's own units and 0 at its padding, where a sigmoid gives 0.5.
    mask: Tensor

    def __call__(self, sums: Tensor) -> tuple[Tensor, Tensor]:
        """The outputs for sums[trial, point, unit], and the activation's slopes there."""
        with torch.inference_mode(False), torch.enable_grad():
            inputs = sums.clone().requires_grad_()
            outputs = self.module(inputs.clone())  # The module may work in place.
            [slopes] = torch.autograd.grad(outputs, inputs, torch.ones_like(outputs))
        return outputs.detach() * self.mask, slopes * self.mask


def layers_of(network: nn.Module) -> Layers | None:
    """The network's layers, or None if it holds anything that a stack would not reproduce."""
    if type(network) is not nn.Sequential or any(map(is_customised, network.modules())):
        return None

    linear: list[nn.Linear] = []
    activations: list[nn.Sequential] = []
    for module in network:
        # A stack has no layer without a bias, and none that is used twice.
        if type(module) is nn.Linear and module.bias is not None and module not in linear:
            linear.append(module)
            activations.append(nn.Sequential())
        elif type(module) in ELEMENTWISE and linear:
            activations[-1].append(module)
        else:
            return None

    # There must be a hidden layer, and no activation after the output.
    if len(linear) < 2 or len(activations[-1]) > 0:
        return None
    if not sizes_fit(linear) or not has_ordinary_parameters(network, len(linear)):
        return None
    return Layers(linear, activations[:-1])


def is_customised(module: nn.Module) -> bool:
    """Whether the module has a hook, or a `forward` that is not its class's."""
    hooks = [value for name, value in vars(module).items() if name.endswith("_hooks")]
    return any(hooks) or "forward" in vars(module)


def sizes_fit(linear: Sequence[nn.Linear]) -> bool:
    """Whether the layers lead from one input to one output, each feeding the next."""
    size = 1
    for layer in linear:
        if layer.in_features != size or layer.out_features < 1:
            return False
        size = layer.out_features
    return size == 1


def has_ordinary_parameters(network: nn.Module, layer_count: int) -> bool:
    """Whether each layer has a weight and a bias of its own, unfrozen and of the default dtype."""
    parameters = list(network.parameters())
    for parameter in parameters:
        if not parameter.requires_grad or parameter.dtype != torch.get_default_dtype():
            return False
    return len(parameters) == 2 * layer_count


def padded(width: int) -> int:
    """The width that a layer is padded to.

    It depends on the layer alone, so that the other trials cannot change its rounding errors.
    """
    return math.ceil(width / WIDTH_MULTIPLE) * WIDTH_MULTIPLE


def parameter_shapes(*widths: int) -> Shapes:
    """The parameters, in order, of a network whose hidden layers have these widths.

    A weight is [outputs, inputs], as in nn.Linear. The first weight and all the biases are rows,
    [1, outputs], so that they broadcast over the points of a batch.
    """
    shapes: Shapes = {"w1": (1, widths[0]), "b1": (1, widths[0])}
    for layer, (inputs, outputs) in enumerate(pairwise([*widths, 1]), start=2):
        shapes[f"w{layer}"] = (outputs, inputs)
        shapes[f"b{layer}"] = (1, outputs)
    return shapes


def weights_of(network: Layers) -> Weights:
    """The network's parameters, shaped as `parameter_shapes` says."""
    weights: Weights = {}
    for layer, linear in enumerate(network.linear, start=1):
        weight = linear.weight.detach()
        weights[f"w{layer}"] = weight.T if layer == 1 else weight
        weights[f"b{layer}"] = linear.bias.detach()[None]
    return weights


def activations_of(networks: Sequence[Layers], w: Weights) -> list[Activation | None]:
    """The activation of each hidden layer of a stack, with None for a ReLU."""
    activations: list[Activation | None] = []
    for i, module in enumerate(networks[0].activations):
        if [type(part) for part in module] == [nn.ReLU]:
            activations.append(None)
        else:
            bias = w[f"b{i + 1}"]  # [trial, 1, unit]
            widths = torch.tensor([network.linear[i].out_features for network in networks])
            is_own_unit = torch.arange(bias.shape[2]) < widths[:, None, None]
            activations.append(Activation(module, mask=is_own_unit.to(bias)))
    return activations


def run_layers(
    w: Weights, x: Tensor, activations: Sequence[Activation | None]
) -> tuple[list[Tensor], list[Tensor | None], Tensor]:
    """The forward pass on x[trial, point, 1].

    Returns each hidden layer's outputs [trial, point, unit], its activation's slopes there (None
    for a ReLU), and the network's output [trial, point, 1].
    """
    hidden: list[Tensor] = []
    slopes: list[Tensor | None] = []
    for layer, activation in enumerate(activations, start=1):
        if layer == 1:  # With only one input, a plain product does the work of a matrix product.
            sums = torch.mul(x, w["w1"]).add_(w["b1"])
        else:
            sums = torch.baddbmm(w[f"b{layer}"], hidden[-1], w[f"w{layer}"].mT)
        if activation is None:
            hidden.append(sums.relu_())
            slopes.append(None)
        else:
            outputs, slope = activation(sums)
            hidden.append(outputs)
            slopes.append(slope)
    last = len(hidden) + 1  # the number of the output layer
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
    """Write the gradients into `grad`, given d_out[trial, point, 1], the gradient of the output.

    `hidden` and `slopes` come from `run_layers`, and are overwritten.
    """

    def slope_of(layer: int) -> Tensor:
        slope = slopes[layer - 1]
        if slope is None:  # A ReLU's slope is the sign of its output.
            return hidden[layer - 1].sign_()
        return slope

    last = len(hidden) + 1  # the number of the output layer
    torch.sum(d_out, dim=1, keepdim=True, out=grad[f"b{last}"])
    torch.sum(d_out * hidden[-1], dim=1, keepdim=True, out=grad[f"w{last}"])
    d_sums = slope_of(last - 1).mul_(w[f"w{last}"]).mul_(d_out)  # [trial, point, unit]

    for layer in reversed(range(2, last)):
        inputs = hidden[layer - 2]  # the outputs of the layer before
        torch.sum(d_sums, dim=1, keepdim=True, out=grad[f"b{layer}"])
        torch.bmm(d_sums.mT, inputs, out=grad[f"w{layer}"])
        d_sums = (d_sums @ w[f"w{layer}"]).mul_(slope_of(layer - 1))

    torch.sum(d_sums, dim=1, keepdim=True, out=grad["b1"])
    torch.sum(d_sums.mul_(x), dim=1, keepdim=True, out=grad["w1"])


def train_networks(
    trials: Sequence[MLPTrial],
    makers: Sequence[Callable[[], nn.Module]],
    x: Tensor,
    y: Tensor,
    queries: Tensor,
    stop: threading.Event | None = None,
    add_progress: Callable[[float], None] = lambda _: None,
) -> list[Outcome]:
    """Train trials that share a batch size and a number of epochs, on x[point, 1] and y[point, 1].

    `makers` build the trials' networks. Each outcome holds a trial's "losses"[epoch], and its
    "predictions"[query] at queries[query, 1]. At every epoch, `add_progress` is given that epoch's
    share of the work. If `stop` is set, training gives up and returns [].
    """
    batch_size = trials[0].batch_size
    networks, shuffles = draw_networks_and_shuffles(trials, makers, len(x))
    layout = layout_of(networks)
    flat = layout.pack([weights_of(network) for network in networks], str(x.device))
    adam = Adam(layout, flat)
    adam.set_rates([trial.lr for trial in trials])
    w = layout.views(flat)
    grad = layout.views(adam.grad)
    activations = activations_of(networks, w)

    shuffles = shuffles.to(x.device)
    shuffled_x = x[shuffles]  # [epoch, trial, point, 1]
    errors = -y[shuffles]  # Each step adds its outputs to this, which leaves output - y.
    for epoch_x, epoch_errors in zip(shuffled_x, errors, strict=True):
        if stop and stop.is_set():
            return []
        add_progress(1 / trials[0].epochs)
        x_batches = epoch_x.split(batch_size, dim=1)
        error_batches = epoch_errors.split(batch_size, dim=1)
        for batch_x, batch_errors in zip(x_batches, error_batches, strict=True):
            hidden, slopes, output = run_layers(w, batch_x, activations)
            batch_errors.add_(output)
            d_out = batch_errors * (2 / batch_x.shape[1])  # of the batch's mean squared error
            backpropagate(w, grad, batch_x, hidden, slopes, d_out)
            adam.step()

    losses = errors.square_().mean(dim=(2, 3)).T.cpu().numpy()  # [trial, epoch]
    predictions = predict(w, queries, activations).cpu().numpy()
    return [{"losses": losses[i], "predictions": predictions[i]} for i in range(len(trials))]


def draw_networks_and_shuffles(
    trials: Sequence[MLPTrial], makers: Sequence[Callable[[], nn.Module]], point_count: int
) -> tuple[list[Layers], Tensor]:
    """Each trial's untrained network, and the order of its points: shuffles[epoch, trial, point].

    Both come from the trial's seed, in the order that the plain engine draws them.
    """
    networks: list[Layers] = []
    sort_keys = []
    for trial, make in zip(trials, makers, strict=True):
        torch.default_generator.manual_seed(trial.seed)
        with seeded(trial.seed):
            network = layers_of(make())
        if network is None or not has_activations_of(network, networks):
            raise LessonError("make_mlp builds other layers each time; add --engine plain")
        networks.append(network)
        # Sorting a row of random numbers gives one epoch's order of the points.
        sort_keys.append(torch.rand(trials[0].epochs, point_count))
    return networks, torch.stack(sort_keys, dim=1).argsort()


def has_activations_of(network: Layers, stack: Sequence[Layers]) -> bool:
    """Whether the network has the same activations as those that are in the stack so far."""
    return not stack or network.architecture().activations == stack[0].architecture().activations


def layout_of(networks: Sequence[Layers]) -> Layout:
    """A layout in which each layer is as wide as it is in the widest of the networks."""
    widths_by_network = [network.architecture().widths for network in networks]
    widths = [max(layer_widths) for layer_widths in zip(*widths_by_network, strict=True)]
    return Layout(parameter_shapes(*widths), len(networks))


def predict(w: Weights, queries: Tensor, activations: Sequence[Activation | None]) -> Tensor:
    """The networks' outputs [trial, query] at queries[query, 1]."""
    trial_count = len(w["w1"])
    outputs = []
    for batch in queries.split(QUERY_BATCH_SIZE):
        _, _, output = run_layers(w, batch.expand(trial_count, -1, 1), activations)
        outputs.append(output)
    return torch.cat(outputs, dim=1)[..., 0]
