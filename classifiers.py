"""A GRU that reads a review and says whether it is positive.

Edit anything here: the model, the loss, the optimiser. The lessons notice, and run your code
instead of their fast copy of the original.
"""

import copy
import math

from toy_reviews import PAD, Review, Vocab

import torch
from torch import Tensor, nn

EMBEDDING = 32  # numbers per word
BATCH_SIZE = 32  # reviews per step

Score = tuple[float, list[bool]]  # the accuracy, and which reviews were classified correctly


def set_seed(seed: int) -> None:
    """Fix the random numbers that initial weights, batch order and dropout are drawn from."""
    torch.manual_seed(seed)


class GRUClassifier(nn.Module):
    """Embed the words, read them in order, and classify the state after the last one."""

    def __init__(
        self, vocab_size: int, hidden: int = 64, dropout: float = 0.0, layers: int = 1
    ) -> None:
        super().__init__()
        hidden = int(hidden)  # nn.GRU refuses a NumPy integer
        self.embedding = nn.Embedding(vocab_size, EMBEDDING)
        self.gru = nn.GRU(EMBEDDING, hidden, layers, batch_first=True)
        self.dropout = nn.Dropout(dropout)  # nn.GRU's own dropout acts only between layers
        self.output = nn.Linear(hidden, 2)

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        states, _ = self.gru(self.embedding(tokens[:, : int(lengths.max())]))
        last = states[torch.arange(len(tokens)), lengths - 1]  # before any padding
        return self.output(self.dropout(last))


def encode(data: list[Review], vocab: Vocab, model: nn.Module) -> tuple[Tensor, Tensor, Tensor]:
    """Padded token numbers, lengths and labels, on the model's device."""
    device = next(model.parameters()).device
    rows = [vocab.encode(text) for text, _ in data]
    lengths = [len(row) for row in rows]
    longest = max(lengths)
    tokens = torch.tensor([row + [PAD] * (longest - len(row)) for row in rows], device=device)
    return tokens, torch.tensor(lengths), torch.tensor([label for _, label in data], device=device)


@torch.no_grad()
def evaluate(model: nn.Module, data: list[Review], vocab: Vocab) -> Score:
    """Score the model. The accuracy is NaN if its output is no longer a number."""
    model.eval()
    tokens, lengths, labels = encode(data, vocab, model)
    batches = zip(tokens.split(256), lengths.split(256), strict=True)
    logits = torch.cat([model(*batch) for batch in batches])
    correct = (logits.argmax(dim=1) == labels).tolist()
    return (sum(correct) / len(correct) if logits.isfinite().all() else math.nan), correct


def train_classifier(
    model: nn.Module,
    data: list[Review],
    vocab: Vocab,
    epochs: int = 10,
    lr: float = 1e-2,
    weight_decay: float = 1e-4,
    seed: int = 0,
    dev: list[Review] | None = None,
    warmup: int = 0,  # epochs at a hundredth of the learning rate (lesson 06)
    batch_size: int | None = None,  # BATCH_SIZE unless it is given
) -> list[Score]:
    """Train in place. Given `dev`, return each epoch's score on it and keep the best epoch."""
    set_seed(seed)
    tokens, lengths, labels = encode(data, vocab, model)
    optimizer = torch.optim.AdamW(model.parameters(), lr=lr, weight_decay=weight_decay)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda e: 0.01 if e < warmup else 1)
    history: list[Score] = []
    best_accuracy, best_weights = -1.0, None
    for _ in range(epochs):
        model.train()
        for batch in torch.randperm(len(data)).split(batch_size or BATCH_SIZE):
            loss = nn.functional.cross_entropy(model(tokens[batch], lengths[batch]), labels[batch])
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        schedule.step()
        if dev:
            accuracy, correct = evaluate(model, dev, vocab)
            history.append((accuracy, correct))
            if accuracy > best_accuracy:  # never true of NaN
                best_accuracy, best_weights = accuracy, copy.deepcopy(model.state_dict())
    if best_weights is not None:
        model.load_state_dict(best_weights)
    return history
