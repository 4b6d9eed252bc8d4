"""Scoring a stack of GRUs on reviews. Words that several reviews begin with are read only once."""

from collections.abc import Sequence
from itertools import accumulate

from lecture08.engine import gru_cell
from lecture08.engine.stack import Weights

import torch
from torch import Tensor

Encoded = Sequence[tuple[list[int], int]]  # each review's token numbers and label

# A tree holds this many reviews, so that its states fit the processor's cache.
TREE_SIZE_ON_CPU = 256
TREE_SIZE_ON_GPU = 2048


class PrefixTree:
    """Reviews as a trie. Level i has a node for each distinct prefix of i + 1 tokens."""

    def __init__(self, reviews: Sequence[list[int]], device: str) -> None:
        # Each level maps (parent, token) to a node. Nodes are numbered within their level.
        longest = max(len(tokens) for tokens in reviews)
        levels: list[dict[tuple[int, int], int]] = [{} for _ in range(longest)]
        last_nodes = []
        for tokens in reviews:
            node = 0  # the root
            for level, token in zip(levels, tokens, strict=False):
                # Go down to this token's child, which gets the level's next number if it is new.
                node = level.setdefault((node, token), len(level))
            last_nodes.append((len(tokens) - 1, node))

        # For each level, [2, node]: a row of the nodes' parents, and a row of their tokens.
        self.levels = [torch.tensor(list(level)).T.contiguous().to(device) for level in levels]
        # [review]: the node where each review ends, with the nodes numbered across all levels.
        level_starts = [0, *accumulate(len(level) for level in levels)]
        ends = [level_starts[depth] + node for depth, node in last_nodes]
        self.ends = torch.tensor(ends, device=device)

    def logits(self, w: Weights, table: tuple[Tensor, Tensor]) -> Tensor:
        """The outputs, [trial, review, 2]. `table` is gru_cell.word_table of the vocabulary."""
        gates_table, n_table = table
        w_hh = w["w_hh"].flatten(1, 2)
        trial_count, _, hidden = w_hh.shape
        h = w_hh.new_zeros(trial_count, 1, hidden)  # [trial, node, hidden], at first the root's
        outputs = []
        for parents, tokens in self.levels:
            gates = gates_table.index_select(1, tokens)
            n = n_table.index_select(1, tokens)
            h = gru_cell.forward(w_hh, gates, n, h.index_select(1, parents))
            outputs.append(h @ w["w_out"].mT)
        by_node = torch.cat(outputs, dim=1)  # [trial, node, 2]
        return by_node[:, self.ends] + w["b_out"][:, None]


class Scorer:
    """One set of reviews, prepared so that it can be scored many times."""

    def __init__(self, data: Encoded, device: str) -> None:
        tree_size = TREE_SIZE_ON_CPU if device == "cpu" else TREE_SIZE_ON_GPU
        reviews = [tokens for tokens, _ in data]
        # Sorting brings reviews that begin alike into the same tree.
        order = sorted(range(len(reviews)), key=lambda i: reviews[i])
        sorted_reviews = [reviews[i] for i in order]
        self.trees = [
            PrefixTree(sorted_reviews[start : start + tree_size], device)
            for start in range(0, len(reviews), tree_size)
        ]
        self.unsort = torch.tensor(order).argsort().to(device)  # restores the order of `data`
        self.labels = torch.tensor([label for _, label in data], device=device)

    def __call__(self, w: Weights) -> tuple[Tensor, Tensor]:
        """Returns correct[trial, review], and finite[trial]: whether all outputs are finite."""
        table = gru_cell.word_table(w, w["embedding"])
        sorted_logits = torch.cat([tree.logits(w, table) for tree in self.trees], dim=1)
        logits = sorted_logits[:, self.unsort]  # [trial, review, 2]
        correct = logits.argmax(dim=2) == self.labels
        finite = logits.isfinite().flatten(1).all(dim=1)
        return correct, finite
