"""Trials of the review classifier, on either engine."""

import math
from collections.abc import Hashable, Mapping, Sequence
from types import ModuleType
from typing import Any

from lecture08 import cache
from lecture08.gru_scoring import Scorer
from lecture08.knobs import TrainingKnobs
from lecture08.reviews import Reviews, Splits
from lecture08.space import Config, Linear, config_at, seed_for
from lecture08.stack import Outcome
from lecture08.stacked_gru import GRUTrial, Paused, StackedGRU, outcome, padded, weights_of
from lecture08.trials import Trainer

import numpy as np
import torch

Record = dict[str, Any]


class GRUTrainer(Trainer[GRUTrial]):
    """With `resumable`, a trial that is given more epochs carries on where it stopped."""

    MIRRORS = "20fac5e2f509e59d9b43cf36565a343a"

    def __init__(
        self, k: TrainingKnobs, classifiers: ModuleType, data: Splits, resumable: bool = False
    ) -> None:
        train, dev = data.encode(data.train), data.encode(data.dev)
        super().__init__(k, classifiers, (data.train, data.dev, train, dev, len(data.vocab)))
        self.classifiers, self.data, self.resumable = classifiers, data, resumable
        self.engine = StackedGRU(train, dev, len(data.vocab), self.device)
        self.paused: dict[GRUTrial, Paused] = {}

    def train(
        self, configs: Sequence[Config], epochs: int, streams: Sequence[Any] = ()
    ) -> list[Record]:
        """Train each configuration, and return it with its status and validation accuracy.

        `streams` names a random stream for each, so that one configuration can be trained twice.
        """
        trials = []
        for config, stream in zip(configs, streams or [0] * len(configs), strict=True):
            knobs = {name: config[name] for name in ("lr", "hidden", "dropout", "weight_decay")}
            seed, warmup = seed_for(self.k.seed, stream, [*knobs.values()]), config.get("warmup", 0)
            trials.append(GRUTrial(**knobs, epochs=epochs, seed=seed, warmup=warmup))
        records = []
        for config, trial, kept in zip(configs, trials, self.run(trials), strict=True):
            curve = kept["correct"].mean(axis=1)
            curve[kept["sound_epochs"] :] = math.nan
            ok = not np.isnan(curve).any()
            scores = {"dev": curve.max(), "curve": curve, "status": "ok" if ok else "diverged"}
            records.append(config | scores | {"_trial": trial, "_correct": kept["correct"]})
        return records

    def errors_at(self, axes: Mapping[str, Linear], points: np.ndarray, epochs: int) -> np.ndarray:
        """The validation error at points[repeat, trial, knob] of the unit cube.

        A diverged trial counts as guessing.
        """
        configs = [config_at(axes, point) for search in points for point in search]
        repeats = [repeat for repeat, search in enumerate(points) for _ in search]
        errors = [1 - trial["dev"] for trial in self.train(configs, epochs, repeats)]
        return np.nan_to_num(errors, nan=0.5).reshape(points.shape[:2])

    def diverged(self) -> int:
        """How many of the trials so far diverged."""
        kept = (each for (_, task), each in self.done.items() if not task)
        return sum(int(each["sound_epochs"]) < len(each["correct"]) for each in kept)

    def score(self, records: Sequence[Record], reviews: Reviews) -> np.ndarray:
        """correct[trial, review] for each trial's best epoch."""
        trials = [record["_trial"] for record in records]
        encoded = self.data.encode(reviews)
        scorer = Scorer(encoded, self.device)

        def work(stack: list[GRUTrial]) -> list[Outcome]:
            kept = [self.done[trial, ""] for trial in stack]
            if self.stacked:
                return [{"correct": row} for row in self.engine.score(stack, kept, scorer)]
            model = self.model(stack[0])
            model.load_state_dict(weights_of(kept[0]))
            correct = self.classifiers.evaluate(model, reviews, self.data.vocab)[1]
            return [{"correct": np.array(correct)}]

        task = cache.digest(reviews, encoded)
        self.fill(trials, task, work, "scoring")
        return np.array([self.done[trial, task]["correct"] for trial in trials])

    def model(self, trial: GRUTrial) -> torch.nn.Module:
        self.classifiers.set_seed(trial.seed)
        size = len(self.data.vocab)
        model = self.classifiers.GRUClassifier(size, hidden=trial.hidden, dropout=trial.dropout)
        return model.to(self.device)

    def train_plain(self, trial: GRUTrial) -> Outcome:
        model, data = self.model(trial), self.data
        history = self.classifiers.train_classifier(
            model,
            data.train,
            data.vocab,
            epochs=trial.epochs,
            lr=trial.lr,
            weight_decay=trial.weight_decay,
            seed=trial.seed + 1,
            dev=data.dev,
            warmup=trial.warmup,
        )
        finite = np.isfinite([accuracy for accuracy, _ in history])
        return outcome(np.array([correct for _, correct in history]), finite, model.state_dict())

    def train_stacked(self, trials: list[GRUTrial]) -> list[Outcome]:
        paused = [pause for trial in trials if (pause := self.pause_of(trial))]
        finished = self.engine.train(trials, self.stop, paused)
        if self.resumable:
            self.paused |= {t._replace(epochs=0): p for t, p in zip(trials, finished, strict=False)}
        return [pause.outcome for pause in finished]

    def pause_of(self, trial: GRUTrial) -> Paused | None:
        pause = self.paused.get(trial._replace(epochs=0))
        return pause if pause and len(pause.outcome["correct"]) < trial.epochs else None

    def shape(self, trial: GRUTrial) -> tuple[int, Hashable]:
        pause = self.pause_of(trial)
        return padded(trial.hidden), (trial.epochs, pause and len(pause.outcome["correct"]))

    def capacity(self, trial: GRUTrial) -> int:
        return (512 if self.device == "cpu" else 8192) // padded(trial.hidden)
