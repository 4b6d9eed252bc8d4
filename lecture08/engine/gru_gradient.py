"""The gradient of the cross-entropy loss for a stack of GRUs, each on a batch of its own.

At each *step*, a GRU reads one more token of each review. The tokens of all the trials' batches are
packed along one axis, by step, then by trial, then by review, much as in torch's PackedSequence.
Reviews that have ended are left out. A tensor with that axis is written [token, ...].

gru_cell.py explains the letters, and the word table.
"""

from typing import NamedTuple

from lecture08.engine import gru_cell
from lecture08.engine.stack import Weights

import numpy as np
import torch
from torch import Tensor

# Sums over words go in blocks of this size. A trial's rounding errors then do not depend on how
# many distinct words the other trials of its stack have.
WORD_BLOCK = 128
# The CPU's matrix kernels take this many rows at a time, so reviews are left out in such groups.
ROW_BLOCK = 4


class Batch(NamedTuple):
    """One batch of reviews for each trial, with their tokens packed."""

    active: list[int]  # for each step, how many reviews every trial is still reading
    words: Tensor  # [trial, word]: the distinct words of each trial's batch, then unused ones
    slots: Tensor  # [token]: where each token's word is in `words`, once that is flattened
    last: Tensor  # [trial, review]: where each review's last token is among the packed tokens
    labels: Tensor  # [trial, review, 2], one-hot


class Step(NamedTuple):
    """What the backward pass needs of one step. Each tensor is [trial, active review, ...]."""

    gates: Tensor
    n: Tensor
    h: Tensor  # the state before the step


def round_up(number: np.ndarray, multiple: int) -> np.ndarray:
    return (number + multiple - 1) // multiple * multiple


def make_batch(
    tokens: np.ndarray, lengths: np.ndarray, labels: np.ndarray, vocab_size: int, device: str
) -> Batch:
    """Pack tokens[trial, review, step]. `lengths` and `labels` are [trial, review].

    Each trial's reviews must come longest first, so that those still being read are the first few.
    """
    trial_count, review_count = lengths.shape
    trial = np.arange(trial_count)[:, None]  # [trial, 1]

    # A review stays active while any trial still reads a review in that position.
    longest = lengths.max(axis=0)  # [review]
    still_reading = longest[:, None] > np.arange(lengths.max())  # [review, step]
    active = np.minimum(round_up(still_reading.sum(axis=0), ROW_BLOCK), review_count)  # [step]

    step_starts = trial_count * (np.cumsum(active) - active)  # [step]
    last_step = lengths - 1  # [trial, review]
    trial_starts = step_starts[last_step] + trial * active[last_step]  # within that last step
    last = trial_starts + np.arange(review_count)

    # The word table needs only the words that a trial's batch uses, so list those first.
    used = np.zeros((trial_count, vocab_size), dtype=bool)
    used[trial, tokens.reshape(trial_count, -1)] = True
    max_distinct_words = used.sum(axis=1).max()
    word_count = min(vocab_size, int(round_up(max_distinct_words, WORD_BLOCK)))
    words = np.argsort(~used, axis=1, kind="stable")[:, :word_count]

    slot_of_word = used.cumsum(axis=1) - 1 + trial * word_count  # [trial, vocabulary]
    slot_of_token = slot_of_word[trial[..., None], tokens]  # [trial, review, step]
    slots = np.concatenate(
        [slot_of_token[:, :reviews, step].ravel() for step, reviews in enumerate(active)]
    )
    one_hot = np.eye(2, dtype=np.float32)[labels]

    def on_device(array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(device, non_blocking=True)

    return Batch(
        active=active.tolist(),
        words=on_device(words),
        slots=on_device(slots),
        last=on_device(last),
        labels=on_device(one_hot),
    )


def gradient(w: Weights, grad: Weights, batch: Batch, dropout: Tensor) -> None:
    """Add the gradient of each trial's mean loss on its batch to `grad`.

    `w` and `grad` have the shapes of stacked_gru.shapes, after an axis for the trial.
    dropout[trial, review, hidden] multiplies each review's last state.
    """
    # Look up every token in the word table.
    word_index = batch.words[..., None].expand(-1, -1, w["embedding"].shape[2])
    embedded = w["embedding"].gather(1, word_index)  # [trial, word, embedding]
    gates_table, n_table = gru_cell.word_table(w, embedded)
    gates = gates_table.flatten(0, 1).index_select(0, batch.slots)  # [token, 3 * hidden]
    n = n_table.flatten(0, 1).index_select(0, batch.slots)  # [token, hidden]

    # Forwards through time, and through the output layer.
    states, steps = forward_through_time(w, batch, gates, n, torch.zeros_like(dropout))
    last_states = states[batch.last].mul_(dropout)  # [trial, review, hidden]
    logits = torch.baddbmm(w["b_out"][:, None], last_states, w["w_out"].mT)  # [trial, review, 2]

    # Backwards through the loss and the output layer.
    review_count = logits.shape[1]
    d_logits = logits.softmax(dim=2).sub_(batch.labels).div_(review_count)
    grad["w_out"].baddbmm_(d_logits.mT, last_states)
    grad["b_out"].add_(d_logits.sum(dim=1))
    d_states = torch.zeros_like(states)  # [token, hidden]
    d_states[batch.last] = (d_logits @ w["w_out"]).mul_(dropout)

    # The steps are views of `gates` and `n`, so afterwards those two hold their own gradients.
    backward_through_time(w, grad, steps, split_by_step(d_states, batch))
    d_gates_table = sum_by_word(gates, batch)
    d_n_table = sum_by_word(n, batch)
    backward_through_word_table(w, grad, word_index, embedded, d_gates_table, d_n_table)


def split_by_step(packed: Tensor, batch: Batch) -> list[Tensor]:
    """Split packed[token, feature] into a view [trial, active review, feature] for each step."""
    trial_count = len(batch.words)
    parts = packed.split([trial_count * reviews for reviews in batch.active])
    return [
        part.view(trial_count, reviews, -1)
        for part, reviews in zip(parts, batch.active, strict=True)
    ]


def forward_through_time(
    w: Weights, batch: Batch, gates: Tensor, n: Tensor, h: Tensor
) -> tuple[Tensor, list[Step]]:
    """Read the reviews, from the first state `h`. Returns states[token, hidden], and the steps."""
    w_hh = w["w_hh"].flatten(1, 2)
    states = torch.empty_like(n)
    gates_by_step = split_by_step(gates, batch)
    n_by_step = split_by_step(n, batch)
    states_by_step = split_by_step(states, batch)
    steps = []
    for i, reviews in enumerate(batch.active):
        step = Step(gates_by_step[i], n_by_step[i], h[:, :reviews])
        h = gru_cell.forward(w_hh, step.gates, step.n, step.h, out=states_by_step[i])
        steps.append(step)
    return states, steps


def backward_through_time(
    w: Weights, grad: Weights, steps: list[Step], d_states_by_step: list[Tensor]
) -> None:
    """Add to the gradient of w_hh, and overwrite each step's gates and n with their gradients."""
    w_hh = w["w_hh"].flatten(1, 2)
    d_w_hh = grad["w_hh"].flatten(1, 2)
    d_h = None
    for step, d_next in zip(reversed(steps), reversed(d_states_by_step), strict=True):
        if d_h is not None:
            # The reviews that went on to the following step get a gradient back from there.
            d_next[:, : d_h.shape[1]].add_(d_h)
        d_h = gru_cell.backward(w_hh, step.gates, step.n, step.h, d_next)
        d_w_hh.baddbmm_(step.gates.mT, step.h)


def backward_through_word_table(
    w: Weights,
    grad: Weights,
    word_index: Tensor,  # [trial, word, embedding]: where `embedded` is in the embedding
    embedded: Tensor,  # [trial, word, embedding]
    d_gates_table: Tensor,  # [trial, word, 3 * hidden]
    d_n_table: Tensor,  # [trial, word, hidden]
) -> None:
    """Add to the gradients of the GRU's biases and input weights, and write the embedding's."""
    _, word_count, hidden = d_n_table.shape
    w_ih = w["w_ih"].flatten(1, 2)
    d_w_ih = grad["w_ih"].flatten(1, 2)
    for start in range(0, word_count, WORD_BLOCK):
        block = slice(start, start + WORD_BLOCK)
        d_x = d_gates_table[:, block]
        grad["b_hh"].flatten(1).add_(d_x.sum(dim=1))
        # The last third belongs to b_hn. With x_n's gradient in its place, d_x is that of all x.
        d_x[..., -hidden:] = d_n_table[:, block]
        grad["b_ih"].flatten(1).add_(d_x.sum(dim=1))
        d_w_ih.baddbmm_(d_x.mT, embedded[:, block])
        grad["embedding"].scatter_(1, word_index[:, block], d_x @ w_ih)


def sum_by_word(packed: Tensor, batch: Batch) -> Tensor:
    """Sum packed[token, feature] over the tokens of each word, to [trial, word, feature]."""
    trial_count, word_count = batch.words.shape
    sums = sum_rows(packed, batch.slots, trial_count * word_count)
    return sums.view(trial_count, word_count, -1)


def sum_rows(rows: Tensor, targets: Tensor, count: int) -> Tensor:
    """Add each rows[i] to row targets[i] of a new tensor that has `count` rows.

    This is what nn.Embedding's backward pass does. On a GPU, the order of the additions may vary.
    """
    return torch.ops.aten.embedding_dense_backward(
        rows, targets, count, padding_idx=-1, scale_grad_by_freq=False
    )
