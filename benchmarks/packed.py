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
        embedded = self.embedding(tokens)
        packed = pack_padded_sequence(embedded, lengths, batch_first=True, enforce_sorted=False)
        _, last_states = self.gru(packed)  # one for each layer, and there is one layer
        return self.head(last_states[0])


@torch.no_grad()
def accuracy(network: Network, data: Data) -> float:
    tokens, lengths, labels = data
    predicted = network.eval()(tokens, lengths).argmax(dim=1)
    return float((predicted == labels).float().mean())


def train(
    config: dict[str, Any], words: int, data: Data, dev: Data, epochs: int
) -> tuple[float, Network]:
    """Train one config, and return its best validation accuracy and the network of that epoch."""
    network = Network(words, config["hidden"], config["dropout"])
    optimizer = torch.optim.AdamW(
        network.parameters(), config["lr"], weight_decay=config["weight_decay"]
    )
    tokens, lengths, labels = data
    best_score, best_network = -1.0, network
    for _ in range(epochs):
        network.train()
        for rows in torch.randperm(len(tokens)).split(32):
            optimizer.zero_grad()
            logits = network(tokens[rows], lengths[rows])
            nn.functional.cross_entropy(logits, labels[rows]).backward()
            optimizer.step()
        score = accuracy(network, dev)
        if score > best_score:
            best_score, best_network = score, copy.deepcopy(network)
    return best_score, best_network


def main() -> None:
    knobs = SearchKnobs()
    splits = reviews.load(knobs, toy_reviews)

    def tensors(part: reviews.Reviews) -> Data:
        rows = [torch.tensor(tokens) for tokens, _ in splits.encode(part)]
        lengths = [len(row) for row in rows]
        labels = [label for _, label in part]
        return pad_sequence(rows, batch_first=True), torch.tensor(lengths), torch.tensor(labels)

    data, dev, test = map(tensors, (splits.train, splits.dev, splits.test))
    setting = len(splits.vocab), data, dev, knobs.epochs
    torch.manual_seed(0)
    for method in ("grid", "random"):
        configs = [config for config in knobs.configs() if config["method"] == method]
        trials = [(*train(config, *setting), config) for config in configs]
        _, winner, best_config = max(trials, key=lambda trial: trial[0])  # by validation accuracy
        retrained = [train(best_config, *setting)[1] for _ in range(4)]
        print(method, [accuracy(network, test) for network in (winner, *retrained)])


if __name__ == "__main__":
    main()
