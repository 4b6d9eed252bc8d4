"""classifiers.py's training for many trials at once: same weights, batches and dropout."""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from lecture08.engine.cache import Outcome
from lecture08.engine.gru_gradient import Batch, gradient, make_batch
from lecture08.engine.gru_scoring import Encoded, Scorer
from lecture08.engine.gru_trial import (
    BATCH_SIZE,
    EMBEDDING,
    WARMUP,
    GRUTrial,
    outcome,
    padded,
    weights_of,
)
from lecture08.engine.stack import Adam, Layout, Weights, uniform

import numpy as np
import torch
from torch import Tensor


class Paused(NamedTuple):
    """All that a trial needs to carry on where it stopped."""

    adam: Sequence[Weights]  # the weights, and Adam's two running averages
    stream: Tensor
    outcome: Outcome


def shapes(vocab_size: int, hidden: int, embedding: int = EMBEDDING) -> dict[str, tuple[int, ...]]:
    """GRUClassifier's parameters in order, with the three gates on an axis of their own."""
    return {
        "embedding": (vocab_size, embedding),
        "w_ih": (3, hidden, embedding),
        "w_hh": (3, hidden, hidden),
        "b_ih": (3, hidden),
        "b_hh": (3, hidden),
        "w_out": (2, hidden),
        "b_out": (2,),
    }


def initial_weights(trial: GRUTrial, vocab_size: int, embedding: int = EMBEDDING) -> Weights:
    stream = torch.Generator().manual_seed(trial.seed)
    (_, table), *rest = shapes(vocab_size, trial.hidden, embedding).items()
    weights = {"embedding": torch.empty(table).normal_(generator=stream)}
    return weights | {name: uniform(shape, trial.hidden, stream) for name, shape in rest}


class StackedGRU:
    """Trains stacks of trials on one training set, and scores them on one validation set."""

    def __init__(
        self,
        train: Encoded,
        dev: Encoded,
        vocab_size: int,
        device: str,
        embedding: int = EMBEDDING,
        batch_size: int = BATCH_SIZE,
    ) -> None:
        self.lengths = np.array([len(tokens) for tokens, _ in train])
        self.labels = np.array([label for _, label in train])
        self.tokens = np.zeros((len(train), self.lengths.max()), dtype=np.int64)
        for row, (tokens, _) in zip(self.tokens, train, strict=True):
            row[: len(tokens)] = tokens
        self.dev = Scorer(dev, device)
        self.vocab_size, self.embedding, self.batch_size = vocab_size, embedding, batch_size
        self.device = device

    def layout(self, trials: Sequence[GRUTrial]) -> Layout:
        hidden = max(padded(trial.hidden) for trial in trials)
        return Layout(shapes(self.vocab_size, hidden, self.embedding), len(trials))

    def epoch(
        self, trials: Sequence[GRUTrial], streams: Sequence[torch.Generator], hidden: int
    ) -> Iterator[tuple[Batch, Tensor]]:
        """Each step's batches and dropout masks, drawn in the order the plain loop draws them."""
        orders = torch.stack([torch.randperm(len(self.labels), generator=s) for s in streams])
        for order in orders.split(self.batch_size, dim=1):
            masks = torch.ones(*order.shape, hidden)
            for mask, trial, stream in zip(masks, trials, streams, strict=True):
                if trial.dropout > 0:
                    keep = torch.empty(len(mask), trial.hidden)
                    keep.bernoulli_(1 - trial.dropout, generator=stream)
                    torch.div(keep, 1 - trial.dropout, out=mask[:, : trial.hidden])
            longest_first = np.argsort(-self.lengths[order.numpy()], axis=1, kind="stable")
            where = np.arange(len(trials))[:, None], longest_first
            rows = order.numpy()[where]
            data = self.tokens[rows], self.lengths[rows], self.labels[rows]
            masks = torch.from_numpy(masks.numpy()[where]).to(self.device, non_blocking=True)
            yield make_batch(*data, self.vocab_size, self.device), masks

    def train(
        self,
        trials: Sequence[GRUTrial],
        stop: threading.Event,
        paused: Sequence[Paused] = (),
        tick: Callable[[float], None] = lambda _: None,
    ) -> list[Paused]:
        """Train trials of equal length, afresh or from pauses of equal length.

        `tick` is told each step's share of the work.
        """
        layout, device = self.layout(trials), self.device
        start = [p.adam[0] for p in paused] or [
            initial_weights(t, self.vocab_size, self.embedding) for t in trials
        ]
        flat = layout.pack(start, device)
        adam = Adam(layout, flat)
        streams = [torch.Generator().manual_seed(trial.seed + 1) for trial in trials]
        size = len(trials), trials[0].epochs
        correct = torch.zeros((*size, len(self.dev.labels)), dtype=torch.bool, device=device)
        finite = torch.zeros(size, dtype=torch.bool, device=device)
        best, first = flat.clone(), len(paused[0].outcome["correct"]) if paused else 0
        if paused:
            adam.mean.copy_(layout.pack([p.adam[1] for p in paused], device))
            adam.square.add_(layout.pack([p.adam[2] for p in paused], device))
            adam.steps = first * math.ceil(len(self.labels) / self.batch_size)
            best = layout.pack([weights_of(p.outcome) for p in paused], device)
            for i, pause in enumerate(paused):
                streams[i].set_state(pause.stream)
                correct[i, :first] = torch.from_numpy(pause.outcome["correct"])
                finite[i, : int(pause.outcome["sound_epochs"])] = True
        w, grad = layout.views(flat), layout.views(adam.grad)
        steps = (trials[0].epochs - first) * math.ceil(len(self.labels) / self.batch_size)

        for epoch in range(first, trials[0].epochs):
            lrs = [t.lr * (WARMUP if epoch < t.warmup else 1) for t in trials]
            adam.set_rates(lrs, [t.weight_decay for t in trials])
            for batch, dropout in self.epoch(trials, streams, w["w_hh"].shape[-1]):
                if stop.is_set():
                    return []
                adam.grad.zero_()
                gradient(w, grad, batch, dropout)
                adam.step()
                tick(1 / steps)
            correct[:, epoch], finite[:, epoch] = self.dev(w)
            improved = correct.sum(dim=2).argmax(dim=1) == epoch
            best = torch.where(layout.spread(improved), flat, best)

        own = [shapes(self.vocab_size, trial.hidden, self.embedding) for trial in trials]
        kept, *state = (layout.unpack(t, own) for t in (best, flat, adam.mean, adam.square))
        outcomes = map(outcome, correct.cpu().numpy(), finite.cpu().numpy(), kept)
        positions = [stream.get_state() for stream in streams]
        return list(map(Paused, zip(*state, strict=True), positions, outcomes))

    def train_elsewhere(
        self, trials: Sequence[GRUTrial], paused: Sequence[Paused], resumable: bool
    ) -> list[Paused]:
        """`train` in a helper process, which sends back no more than is needed."""
        finished = self.train(trials, threading.Event(), paused)
        return finished if resumable else [pause._replace(adam=()) for pause in finished]

    def score(self, trials: Sequence[GRUTrial], kept: Sequence[Outcome], on: Scorer) -> np.ndarray:
        """Which reviews each trial's best epoch gets right."""
        layout = self.layout(trials)
        flat = layout.pack([weights_of(each) for each in kept], self.device)
        return on(layout.views(flat))[0].cpu().numpy()
