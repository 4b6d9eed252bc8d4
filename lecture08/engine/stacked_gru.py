"""The stacked engine for the review classifier: classifiers.py's training for many trials at once.

Each trial gets the same initial weights, batches and dropout masks as it would there. For that,
it draws from a random generator of its own, called its *stream*, in the same order.
"""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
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
from lecture08.engine.stack import Adam, Layout, Shapes, Weights, uniform

import numpy as np
import torch
from torch import Tensor


class Paused(NamedTuple):
    """A checkpoint: all that a trial needs to carry on where it stopped."""

    adam: Sequence[Weights]  # the last epoch's weights, and then Adam's `mean` and `square`
    stream: Tensor  # the state of the trial's random generator
    outcome: Outcome

    @property
    def epochs_done(self) -> int:
        return len(self.outcome["correct"])


@dataclass
class StackState:
    """A stack in the middle of its training."""

    adam: Adam  # also holds the present weights, and their layout
    streams: list[torch.Generator]
    best_weights: Tensor  # flat; each trial's weights after its best epoch so far
    correct: Tensor  # [trial, epoch, validation review]
    finite: Tensor  # [trial, epoch]: whether the outputs on those reviews were all finite
    first_epoch: int = 0  # the number of epochs that were done before a pause


def shapes(vocab_size: int, hidden: int, embedding: int = EMBEDDING) -> Shapes:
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
    """The weights that a new GRUClassifier has after set_seed(trial.seed)."""
    stream = torch.Generator().manual_seed(trial.seed)
    weights = {}
    for name, shape in shapes(vocab_size, trial.hidden, embedding).items():
        if name == "embedding":
            weights[name] = torch.empty(shape).normal_(generator=stream)
        else:
            weights[name] = uniform(shape, trial.hidden, stream)
    return weights


def dropout_masks(
    trials: Sequence[GRUTrial], streams: Sequence[torch.Generator], review_count: int, hidden: int
) -> Tensor:
    """The factors [trial, review, hidden] that nn.Dropout would draw for one batch."""
    masks = torch.ones(len(trials), review_count, hidden)
    for mask, trial, stream in zip(masks, trials, streams, strict=True):
        if trial.dropout > 0:
            keep_chance = 1 - trial.dropout
            kept_units = torch.empty(review_count, trial.hidden)
            kept_units.bernoulli_(keep_chance, generator=stream)
            torch.div(kept_units, keep_chance, out=mask[:, : trial.hidden])
    return masks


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
        self.tokens = np.zeros((len(train), self.lengths.max()), dtype=np.int64)  # [review, step]
        for row, (tokens, _) in zip(self.tokens, train, strict=True):
            row[: len(tokens)] = tokens
        self.dev = Scorer(dev, device)
        self.vocab_size = vocab_size
        self.embedding = embedding
        self.batch_size = batch_size
        self.batches_per_epoch = math.ceil(len(train) / batch_size)
        self.device = device

    def layout(self, trials: Sequence[GRUTrial]) -> Layout:
        hidden = max(padded(trial.hidden) for trial in trials)
        return Layout(shapes(self.vocab_size, hidden, self.embedding), len(trials))

    def epoch(
        self, trials: Sequence[GRUTrial], streams: Sequence[torch.Generator], hidden: int
    ) -> Iterator[tuple[Batch, Tensor]]:
        """Yield one epoch's batches, each with its dropout masks. `hidden` is the padded width."""
        shuffles = [torch.randperm(len(self.labels), generator=stream) for stream in streams]
        trial_index = np.arange(len(trials))[:, None]
        for batch_rows in torch.stack(shuffles).split(self.batch_size, dim=1):
            rows = batch_rows.numpy()  # [trial, review]: rows of the training set
            masks = dropout_masks(trials, streams, rows.shape[1], hidden).numpy()

            # make_batch needs the longest reviews first. Each review keeps its own mask.
            longest_first = np.argsort(-self.lengths[rows], axis=1, kind="stable")
            rows = rows[trial_index, longest_first]
            masks = masks[trial_index, longest_first]

            dropout = torch.from_numpy(masks).to(self.device, non_blocking=True)
            tokens, lengths, labels = self.tokens[rows], self.lengths[rows], self.labels[rows]
            yield make_batch(tokens, lengths, labels, self.vocab_size, self.device), dropout

    def train(
        self,
        trials: Sequence[GRUTrial],
        stop: threading.Event,
        paused: Sequence[Paused] = (),
        add_progress: Callable[[float], None] = lambda _: None,
    ) -> list[Paused]:
        """Train trials that have the same number of epochs, and return a checkpoint of each.

        They start afresh, or from `paused`, which has a checkpoint for each, all at the same epoch.
        After every batch, `add_progress` is given that batch's share of the work. If `stop` is
        set, training gives up and returns [].

        Nothing in the loop reads a value back from the device, which would make a GPU wait.
        """
        state = self.resume(trials, paused) if paused else self.start(trials)
        adam = state.adam
        w = adam.layout.views(adam.weights)
        grad = adam.layout.views(adam.grad)
        hidden = w["w_hh"].shape[-1]
        epochs = range(state.first_epoch, trials[0].epochs)
        batch_count = len(epochs) * self.batches_per_epoch

        for epoch in epochs:
            lrs = [trial.lr * WARMUP if epoch < trial.warmup else trial.lr for trial in trials]
            adam.set_rates(lrs, [trial.weight_decay for trial in trials])
            for batch, dropout in self.epoch(trials, state.streams, hidden):
                if stop.is_set():
                    return []
                adam.grad.zero_()
                gradient(w, grad, batch, dropout)
                adam.step()
                add_progress(1 / batch_count)

            state.correct[:, epoch], state.finite[:, epoch] = self.dev(w)
            best_epoch = state.correct.sum(dim=2).argmax(dim=1)  # [trial]; the first, in a tie
            improved = adam.layout.spread(best_epoch == epoch)
            state.best_weights = torch.where(improved, adam.weights, state.best_weights)
        return self.pause(trials, state)

    def start(self, trials: Sequence[GRUTrial]) -> StackState:
        """The state of the trials before their first epoch."""
        weights = [initial_weights(trial, self.vocab_size, self.embedding) for trial in trials]
        return self.new_state(trials, weights)

    def new_state(self, trials: Sequence[GRUTrial], weights: Sequence[Weights]) -> StackState:
        layout = self.layout(trials)
        flat = layout.pack(weights, self.device)
        size = (len(trials), trials[0].epochs)  # [trial, epoch]
        dev_size = len(self.dev.labels)
        return StackState(
            adam=Adam(layout, flat),
            streams=[torch.Generator().manual_seed(trial.seed + 1) for trial in trials],
            best_weights=flat.clone(),
            correct=torch.zeros((*size, dev_size), dtype=torch.bool, device=self.device),
            finite=torch.zeros(size, dtype=torch.bool, device=self.device),
        )

    def resume(self, trials: Sequence[GRUTrial], paused: Sequence[Paused]) -> StackState:
        """The state of the trials as it was at their checkpoints. This undoes `pause`."""
        weights, means, squares = zip(*(pause.adam for pause in paused), strict=True)
        state = self.new_state(trials, weights)
        state.first_epoch = paused[0].epochs_done

        layout = state.adam.layout
        state.adam.mean.copy_(layout.pack(means, self.device))
        # Adding, where a copy would do, keeps the padding just above zero, as Adam wants it.
        state.adam.square.add_(layout.pack(squares, self.device))
        state.adam.steps = state.first_epoch * self.batches_per_epoch

        best_weights = [weights_of(pause.outcome) for pause in paused]
        state.best_weights = layout.pack(best_weights, self.device)
        for i, pause in enumerate(paused):
            state.streams[i].set_state(pause.stream)
            state.correct[i, : state.first_epoch] = torch.from_numpy(pause.outcome["correct"])
            epochs_before_diverging = int(pause.outcome["sound_epochs"])
            state.finite[i, :epochs_before_diverging] = True
        return state

    def pause(self, trials: Sequence[GRUTrial], state: StackState) -> list[Paused]:
        """A checkpoint of each trial, on the CPU and without the padding."""
        layout = state.adam.layout
        trial_shapes = [shapes(self.vocab_size, trial.hidden, self.embedding) for trial in trials]
        best_weights = layout.unpack(state.best_weights, trial_shapes)
        weights = layout.unpack(state.adam.weights, trial_shapes)
        means = layout.unpack(state.adam.mean, trial_shapes)
        squares = layout.unpack(state.adam.square, trial_shapes)
        correct = state.correct.cpu().numpy()
        finite = state.finite.cpu().numpy()
        return [
            Paused(
                adam=(weights[i], means[i], squares[i]),
                stream=state.streams[i].get_state(),
                outcome=outcome(correct[i], finite[i], best_weights[i]),
            )
            for i in range(len(trials))
        ]

    def train_in_helper(
        self, trials: Sequence[GRUTrial], paused: Sequence[Paused], resumable: bool
    ) -> list[Paused]:
        """`train` for a helper process. It sends Adam's state back only if that will be used."""
        never_stop = threading.Event()
        checkpoints = self.train(trials, never_stop, paused)
        if resumable:
            return checkpoints
        return [checkpoint._replace(adam=()) for checkpoint in checkpoints]

    def score(self, trials: Sequence[GRUTrial], kept: Sequence[Outcome], on: Scorer) -> np.ndarray:
        """Score the trials' best weights, which are in their outcomes `kept`.

        Returns correct[trial, review] for the reviews of the Scorer `on`.
        """
        layout = self.layout(trials)
        flat = layout.pack([weights_of(trained) for trained in kept], self.device)
        correct, _ = on(layout.views(flat))
        return correct.cpu().numpy()
