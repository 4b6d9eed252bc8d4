"""Trials of lesson 05's network, on either engine."""

import math
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from lecture08 import polynomial, stacked_mlp
from lecture08.knobs import TrainingKnobs
from lecture08.space import Config, seed_for
from lecture08.stack import Outcome
from lecture08.stacked_mlp import MLPTrial
from lecture08.trials import Trainer

import numpy as np
import torch

Record = dict[str, Any]
Points = tuple[np.ndarray, np.ndarray]  # x, y
BLOWN_UP = 100  # a fit this many times worse than predicting zero has diverged


class MLPTrainer(Trainer[MLPTrial]):
    """`data` holds the "train", "val" and "test" points."""

    MIRRORS = "ea0da197e893b41a102ff9c41c6aab12"

    def __init__(self, k: TrainingKnobs, data: dict[str, Points]) -> None:
        super().__init__(k, polynomial, [part.tolist() for xy in data.values() for part in xy])
        self.data = data
        self.x, self.y = map(self.column, data["train"])
        self.queries = self.column(np.concatenate([x for x, _ in data.values()]))

    def column(self, values: np.ndarray) -> torch.Tensor:
        return torch.tensor(values[:, None], dtype=torch.get_default_dtype(), device=self.device)

    def train(
        self,
        configs: Sequence[Config],
        seeds: Sequence[Any],
        watch: Callable[[Record], None] | None = None,
    ) -> list[Record]:
        """Train each configuration once for each seed. `watch` sees each as it is completed."""
        cells = []
        for config in configs:
            knobs = {name: config[name] for name in ("width", "lr", "batch_size", "epochs")}
            own = [seed_for(self.k.seed, seed, [*knobs.values()]) for seed in seeds]
            cells.append([MLPTrial(**knobs, seed=seed) for seed in own])
        owner = {trial: i for i, cell in enumerate(cells) for trial in cell}
        waiting = [len(set(cell)) for cell in cells]

        def each(trial: MLPTrial) -> None:
            waiting[i := owner[trial]] -= 1
            if watch and not waiting[i]:
                watch(self.record(configs[i], cells[i]))

        self.run(list(owner), each)
        return list(map(self.record, configs, cells))

    def record(self, config: Config, cell: list[MLPTrial]) -> Record:
        """A cell's errors, by seed and as geometric means. One diverged seed rules it out."""
        outcomes = [self.done[trial, ""] for trial in cell]
        predictions = np.array([each["predictions"] for each in outcomes], dtype=float)
        ends = np.cumsum([len(x) for x, _ in self.data.values()])[:-1]
        fits = dict(zip(self.data, np.split(predictions, ends, axis=1), strict=True))
        mse = {name: ((fits[name] - y) ** 2).mean(axis=1) for name, (_, y) in self.data.items()}
        limit = BLOWN_UP * (1 + np.mean(self.data["train"][1] ** 2))
        sound = np.isfinite(predictions).all(axis=1) & (mse["train"] < limit)
        logs = {name: np.where(sound, np.log(mse[name] + 1e-30), math.nan) for name in mse}
        return config | {
            "train_mse": np.exp(logs["train"].mean()),
            "val_mse": np.exp(logs["val"].mean()),
            "val_mse_by_seed": np.exp(logs["val"]),
            "status": "ok" if sound.all() else "diverged",
            "_log_test": logs["test"],
            "_losses": [each["losses"] for each in outcomes],
            "_fits": fits["val"],
        }

    def train_plain(self, trial: MLPTrial) -> Outcome:
        torch.manual_seed(trial.seed)
        model = polynomial.make_mlp(trial.width).to(self.device)
        losses = polynomial.train_mlp(
            model, self.x, self.y, trial.lr, trial.batch_size, trial.epochs
        )
        with torch.no_grad():
            predictions = model.eval()(self.queries)[:, 0]
        return {"losses": losses.cpu().numpy(), "predictions": predictions.cpu().numpy()}

    def train_stacked(self, trials: list[MLPTrial]) -> list[Outcome]:
        return stacked_mlp.train(trials, self.x, self.y, self.queries, self.stop)

    def shape(self, trial: MLPTrial) -> tuple[int, Hashable]:
        return stacked_mlp.padded(trial.width), (trial.batch_size, trial.epochs)

    def capacity(self, trial: MLPTrial) -> int:
        width, scale = stacked_mlp.padded(trial.width), 1 if self.device == "cpu" else 16
        return scale * min(4096 // width, 400_000 // width**2 + 1, 100_000 // trial.epochs)
