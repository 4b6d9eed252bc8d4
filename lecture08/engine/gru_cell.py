"""One step of nn.GRU for a stack of trials, forwards and backwards.

The letters are those of nn.GRU's documentation. `h` is the hidden state, and `x` the word:

    r = sigmoid(x_r + h_r)        the reset gate
    z = sigmoid(x_z + h_z)        the update gate
    n = tanh(x_n + r * h_n)       the candidate state
    next h = (1 - z) * n + z * h

Here x_r stands for W_ir x + b_ir, h_r for W_hr h + b_hr, and so on. The x terms depend only on the
word, so they are computed once for each word and then looked up in a table. `d_name` is the
gradient of the loss with respect to `name`. For speed, most operations work in place.

    h, n     [trial, review, hidden]
    gates    [trial, review, 3 * hidden]
    w_hh     [trial, 3 * hidden, hidden]
"""

from lecture08.engine.stack import Weights

import torch
from torch import Tensor


def word_table(w: Weights, embedded: Tensor) -> tuple[Tensor, Tensor]:
    """The terms that do not depend on `h`, for each word of embedded[trial, word, embedding].

    Returns gates[trial, word, 3 * hidden], which holds x_r + b_hr, x_z + b_hz and b_hn side by
    side, and x_n[trial, word, hidden]. x_n is kept apart because r does not multiply it.
    """
    hidden = w["w_hh"].shape[-1]
    w_ih = w["w_ih"].flatten(1, 2)  # [trial, 3 * hidden, embedding]
    b_ih = w["b_ih"].flatten(1)[:, None]  # [trial, 1, 3 * hidden]
    b_hh = w["b_hh"].flatten(1)[:, None]
    gates = torch.baddbmm(b_ih, embedded, w_ih.mT)
    x_n = gates[..., 2 * hidden :].clone()
    gates[..., 2 * hidden :] = 0
    gates.add_(b_hh)
    return gates, x_n


def forward(w_hh: Tensor, gates: Tensor, n: Tensor, h: Tensor, out: Tensor | None = None) -> Tensor:
    """Return the state that follows `h`, in `out` if that is given.

    `gates` and `n` arrive as rows of the two tensors of `word_table`. They are overwritten with
    what `backward` needs: `gates` with r, z and h_n side by side, and `n` with the candidate state.
    """
    hidden = h.shape[2]
    gates.baddbmm_(h, w_hh.mT)
    gates[..., : 2 * hidden].sigmoid_()
    r, z, h_n = gates.chunk(3, dim=2)
    n.addcmul_(r, h_n)
    # tanh(a) is 2 * sigmoid(2 * a) - 1, which torch computes in two thirds of the time.
    n.mul_(2).sigmoid_().mul_(2).sub_(1)
    return torch.lerp(n, h, z, out=out)


def backward(w_hh: Tensor, gates: Tensor, n: Tensor, h: Tensor, d_next: Tensor) -> Tensor:
    """Return the gradient of `h`, given `d_next`, the gradient of the state that follows it.

    `gates` and `n` arrive as `forward` left them. They are overwritten with the gradients of the
    rows of `word_table` that they began as. `d_next` is overwritten too.
    """
    r, z, h_n = gates.chunk(3, dim=2)
    d_h = d_next * z
    d_n = d_next - d_h  # d_next * (1 - z)

    # Back through the update gate's sigmoid: z becomes d_next * (h - n) * z * (1 - z).
    scratch = torch.sub(h, n, out=d_next).mul_(d_n)
    z.mul_(scratch)

    # Back through the tanh: n becomes d_n * (1 - n * n).
    d_x_n = torch.addcmul(d_n, d_n * n, n, value=-1, out=n)
    d_h_n = d_x_n * r

    # Back through the reset gate's sigmoid: r becomes d_x_n * h_n * r * (1 - r).
    torch.addcmul(h_n, h_n, r, value=-1, out=r).mul_(d_h_n)
    h_n.copy_(d_h_n)

    # Besides its direct part in the next state, h feeds all three gates.
    return d_h.baddbmm_(gates, w_hh)
