"""Score a stack of GRUs on reviews, reading each shared opening only once."""

from collections.abc import Sequence
from itertools import accumulate

from lecture08.engine import gru_cell
from lecture08.engine.stack import Weights

import torch
from torch import Tensor

Encoded = Sequence[tuple[list[int], int]]  # each review's token numbers and label


class PrefixTree:
    """Reviews merged by their first words. A level holds the distinct prefixes of one length."""

    def __init__(self, reviews: Sequence[list[int]], device: str) -> None:
        levels: list[dict[tuple[int, int], int]] = [{} for _ in range(max(map(len, reviews)))]
        ends = []
        for tokens in reviews:
            node = 0
            for level, token in zip(levels, tokens, strict=False):
                node = level.setdefault((node, token), len(level))
            ends.append((len(tokens) - 1, node))
        starts = [0, *accumulate(map(len, levels))]
        self.levels = [torch.tensor(list(level)).T.contiguous().to(device) for level in levels]
        self.ends = torch.tensor([starts[depth] + node for depth, node in ends], device=device)

    def logits(self, w: Weights, table: tuple[Tensor, Tensor]) -> Tensor:
        w_hh = w["w_hh"].flatten(1, 2)
        h = w_hh.new_zeros(len(w_hh), 1, w_hh.shape[2])
        outputs = []
        for parents, tokens in self.levels:
            gates, n = (part.index_select(1, tokens) for part in table)
            h = gru_cell.forward(w_hh, gates, n, h.index_select(1, parents))
            outputs.append(h @ w["w_out"].mT)
        return torch.cat(outputs, dim=1)[:, self.ends] + w["b_out"][:, None]


class Scorer:
    """One set of reviews, ready to be scored many times."""

    def __init__(self, data: Encoded, device: str) -> None:
        size = 256 if device == "cpu" else 2048  # reviews a tree: it should fit the cache
        order = sorted(range(len(data)), key=lambda i: data[i][0])
        self.trees = [
            PrefixTree([data[i][0] for i in order[start : start + size]], device)
            for start in range(0, len(data), size)
        ]
        self.unsort = torch.tensor(order).argsort().to(device)
        self.labels = torch.tensor([label for _, label in data], device=device)

    def __call__(self, w: Weights) -> tuple[Tensor, Tensor]:
        """Which reviews each trial gets right, and whether its outputs are all finite."""
        table = gru_cell.word_table(w, w["embedding"])
        logits = torch.cat([tree.logits(w, table) for tree in self.trees], dim=1)[:, self.unsort]
        return logits.argmax(dim=2) == self.labels, logits.isfinite().flatten(1).all(dim=1)
