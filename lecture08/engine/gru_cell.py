"""One step of nn.GRU for a stack of trials, forwards and backwards.

    r, z = sigmoid(x_rz + h_rz)      n = tanh(x_n + r * h_n)      h' = (1 - z) * n + z * h

The x terms depend only on the word, so they are looked up in a table. Tensors are
[trial, review, feature].
"""

from lecture08.engine.stack import Weights

import torch
from torch import Tensor


def word_table(w: Weights, embedded: Tensor) -> tuple[Tensor, Tensor]:
    """For each word: the start of the three gates' sums (x_rz and the biases), and x_n."""
    hidden = w["w_hh"].shape[-1]
    gates = torch.baddbmm(w["b_ih"].flatten(1)[:, None], embedded, w["w_ih"].flatten(1, 2).mT)
    x_n = gates[..., 2 * hidden :].clone()
    gates[..., 2 * hidden :] = 0
    return gates.add_(w["b_hh"].flatten(1)[:, None]), x_n


def forward(w_hh: Tensor, gates: Tensor, n: Tensor, h: Tensor, out: Tensor | None = None) -> Tensor:
    """The next state. `gates` and `n` arrive as table rows and leave as (r, z, h_n) and n."""
    r, z, h_n = gates.baddbmm_(h, w_hh.mT).chunk(3, dim=2)
    gates[..., : 2 * h.shape[2]].sigmoid_()
    n.addcmul_(r, h_n).mul_(2).sigmoid_().mul_(2).sub_(1)  # tanh, in two thirds of the time
    return torch.lerp(n, h, z, out=out)


def backward(w_hh: Tensor, gates: Tensor, n: Tensor, h: Tensor, d_next: Tensor) -> Tensor:
    """The gradient of `h`. `gates` and `n` are overwritten with those of their table rows."""
    r, z, h_n = gates.chunk(3, dim=2)
    d_h = d_next * z
    d_n = d_next - d_h
    torch.sub(h, n, out=d_next).mul_(d_n)
    z.mul_(d_next)  # through the sigmoid: d_next * (h - n) * z * (1 - z)
    torch.addcmul(d_n, d_n * n, n, value=-1, out=n)  # through the tanh: d_n * (1 - n * n)
    d_h_n = n * r
    torch.addcmul(h_n, h_n, r, value=-1, out=r).mul_(d_h_n)  # through the sigmoid again
    h_n.copy_(d_h_n)
    return d_h.baddbmm_(gates, w_hh)
