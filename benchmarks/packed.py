"""Lesson 03's trials as a careful user would write them: a plain loop, with packed sequences.

It shares no training code with the lessons. Run it as `python -m benchmarks.packed`.
"""

import copy
from typing import Any

import toy_reviews
from lecture08.chapters.reviews.knobs import SearchKnobs
from lecture08.files import reviews

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_sequence

Data = tuple[Tensor, Tensor, Tensor]  # tokens, lengths, labels


class Network(nn.Module):
    def __init__(self, words: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, 32)
        self.gru = nn.GRU(32, hidden, batch_first=True)
        self.head = nn.Sequential(nn.Dropout(dropout), nn.Linear(hidden, 2))

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        packed = pack_padded_sequence(self.embedding(tokens), lengths, True, enforce_sorted=False)
        return self.head(self.gru(packed)[1][0])


@torch.no_grad()
def accuracy(network: Network, data: Data) -> float:
    return float((network.eval()(*data[:2]).argmax(dim=1) == data[2]).float().mean())


def train(
    config: dict[str, Any], words: int, data: Data, dev: Data, epochs: int
) -> tuple[float, Network]:
    network = Network(words, config["hidden"], config["dropout"])
    optimizer = torch.optim.AdamW(
        network.parameters(), config["lr"], weight_decay=config["weight_decay"]
    )
    best = -1.0, network
    for _ in range(epochs):
        network.train()
        for rows in torch.randperm(len(data[0])).split(32):
            optimizer.zero_grad()
            nn.functional.cross_entropy(
                network(data[0][rows], data[1][rows]), data[2][rows]
            ).backward()
            optimizer.step()
        if (score := accuracy(network, dev)) > best[0]:
            best = score, copy.deepcopy(network)
    return best


def main() -> None:
    knobs = SearchKnobs()
    splits = reviews.load(knobs, toy_reviews)

    def tensors(part: reviews.Reviews) -> Data:
        rows = [torch.tensor(tokens) for tokens, _ in splits.encode(part)]
        lengths, labels = [len(row) for row in rows], [label for _, label in part]
        return pad_sequence(rows, batch_first=True), torch.tensor(lengths), torch.tensor(labels)

    data, dev, test = map(tensors, (splits.train, splits.dev, splits.test))
    setting = len(splits.vocab), data, dev, knobs.epochs
    torch.manual_seed(0)
    for method in ("grid", "random"):
        trials = [(*train(c, *setting), c) for c in knobs.configs() if c["method"] == method]
        _, network, config = max(trials, key=lambda trial: trial[0])
        again = [train(config, *setting)[1] for _ in range(4)]
        print(method, [accuracy(each, test) for each in (network, *again)])


if __name__ == "__main__":
    main()
