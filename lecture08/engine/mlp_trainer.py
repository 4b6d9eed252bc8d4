"""Trials of lesson 05's network, on either engine."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple, NotRequired, TypedDict, cast

from lecture08.engine import fingerprints
from lecture08.engine.cache import Outcome
from lecture08.engine.code import module_of
from lecture08.engine.mlp_trial import MLPTrial
from lecture08.engine.processes import Portable
from lecture08.engine.trials import Trainer
from lecture08.errors import LessonError
from lecture08.knobs import TrainingKnobs, at_most
from lecture08.search.space import MAX_CELLS, Config, label_of, native, seed_for

import numpy as np

if TYPE_CHECKING:
    from torch import Tensor, nn

Points = tuple[np.ndarray, np.ndarray]  # x, y
KNOBS = "width", "lr", "batch_size", "epochs"  # a cell's other keys are passed to make_mlp
BLOWN_UP = 100  # a fit this many times worse than predicting zero has diverged


class Units(NamedTuple):
    """A network sees (value - centre) / spread."""

    centre: float = 0
    spread: float = 1


AS_GIVEN = Units(), Units()


class Cell(TypedDict):
    """A trained configuration. Errors are geometric means over its seeds; NaN if one diverged."""

    config: NotRequired[Config]
    width: int
    lr: float
    batch_size: int
    epochs: int
    status: str  # "ok" or "diverged"
    train_mse: float
    val_mse: float
    val_mse_by_seed: np.ndarray
    method: NotRequired[str]  # the search that it belongs to
    _log_test: np.ndarray  # by seed
    _losses: list[np.ndarray]  # by seed and epoch
    _fits: np.ndarray  # by seed, at the validation points


class MLPTrainer(Trainer[MLPTrial]):
    """`data` holds the "train", "val" and "test" points. `make_mlp(width)` builds a network."""

    MIRRORS = fingerprints.CURRENT["mirrored"]["polynomial.py"]
    FUNCTION = fingerprints.CURRENT["05"]["make_mlp"]

    def __init__(
        self,
        k: TrainingKnobs,
        data: Mapping[str, Points],
        make_mlp: Callable[..., nn.Module] | None = None,
        units: tuple[Units, Units] = AS_GIVEN,  # of x and y
    ) -> None:
        (x_centre, x_spread), self.y_units = units
        seen = {
            name: ((x - x_centre) / x_spread, (y - self.y_units.centre) / self.y_units.spread)
            for name, (x, y) in data.items()
        }
        points = [part.tolist() for xy in seen.values() for part in xy]
        super().__init__(k, "lecture08.polynomial", points)
        self.data, self.make_mlp = data, make_mlp
        self.seen, self.size = seen, len(data["train"][0])
        self.others: dict[str, Config] = {"": {}}
        self.shapes: dict[tuple[int, str], tuple[tuple[int, ...], str] | None] = {}

    @cached_property
    def x(self) -> Tensor:
        """Made when first needed, as are the next two, since a cached run loads no torch."""
        return self.column(self.seen["train"][0])

    @cached_property
    def y(self) -> Tensor:
        return self.column(self.seen["train"][1])

    @cached_property
    def queries(self) -> Tensor:
        return self.column(np.concatenate([x for x, _ in self.seen.values()]))

    def column(self, values: np.ndarray) -> Tensor:
        import torch

        return torch.tensor(values[:, None], dtype=torch.get_default_dtype(), device=self.device)

    def map(
        self,
        configs: Sequence[Config],
        seeds: Sequence[object],
        watch: Callable[[Cell], None] | None = None,
    ) -> list[Cell]:
        """Train each configuration once for each seed. `watch` sees each as it is completed."""
        at_most(len(configs) * len(seeds), MAX_CELLS, "the number of cells x --seeds")
        if taken := [name for c in configs for name in c if name in ("config", "status", "method")]:
            raise LessonError(f"a hyperparameter cannot be called {taken[0]!r}; rename it")
        return self.train([c | {"config": c} for c in map(native, configs)], seeds, watch)

    def train(
        self,
        configs: Sequence[Mapping[str, Any]],
        seeds: Sequence[object],
        watch: Callable[[Cell], None] | None = None,
    ) -> list[Cell]:
        """Like `map`, for finished cells or anything else that has the four KNOBS."""
        cells = [[self.trial(config, seed) for seed in seeds] for config in configs]
        owner = {trial: i for i, cell in enumerate(cells) for trial in cell}
        waiting = [len(set(cell)) for cell in cells]
        code = self.judge(self.make_mlp)
        # An edit to the network alone is no obstacle, if the engine can read its layers.
        self.shapes.clear()
        if code.own_function:
            code.stackable = len(code.edited) == 1 and all(map(self.layout, owner))
        self.use(code)

        def each(trial: MLPTrial) -> None:
            i = owner[trial]
            waiting[i] -= 1
            if watch and not waiting[i]:
                watch(self.record(configs[i], cells[i]))

        self.run(list(owner), each)
        return list(map(self.record, configs, cells))

    def trial(self, config: Mapping[str, Any], seed: object) -> MLPTrial:
        if missing := [name for name in KNOBS if name not in config]:
            raise LessonError(f"a cell needs a {missing[0]!r}; to hold it fixed, give one value")
        usual = [config[name] for name in KNOBS]
        others = {
            name: config[name] for name in sorted(config.get("config", ())) if name not in KNOBS
        }
        key = self.identity(others) if others else ""
        self.others[key] = others
        labels = [(name, label_of(value)) for name, value in others.items()]
        return MLPTrial._make([*usual, seed_for(self.k.seed, seed, [*usual, *labels]), key])

    def record(self, config: Mapping[str, Any], cell: list[MLPTrial]) -> Cell:
        """A cell's errors, by seed and as geometric means. One diverged seed rules it out."""
        outcomes = [self.done[trial, ""] for trial in cell]
        predictions = np.array([each["predictions"] for each in outcomes], dtype=float)
        predictions = predictions * self.y_units.spread + self.y_units.centre
        ends = np.cumsum([len(x) for x, _ in self.data.values()])[:-1]
        fits = dict(zip(self.data, np.split(predictions, ends, axis=1), strict=True))
        mse = {name: ((fits[name] - y) ** 2).mean(axis=1) for name, (_, y) in self.data.items()}
        limit = BLOWN_UP * (1 + np.mean(self.data["train"][1] ** 2))
        sound = np.isfinite(predictions).all(axis=1) & (mse["train"] < limit)
        logs = {name: np.where(sound, np.log(mse[name] + 1e-30), math.nan) for name in mse}
        scores = {
            "train_mse": np.exp(logs["train"].mean()),
            "val_mse": np.exp(logs["val"].mean()),
            "val_mse_by_seed": np.exp(logs["val"]),
            "status": "ok" if sound.all() else "diverged",
            "_log_test": logs["test"],
            "_losses": [each["losses"].astype(float) * self.y_units.spread**2 for each in outcomes],
            "_fits": fits["val"],
        }
        return cast(Cell, {**config, **scores})

    def maker(self, trial: MLPTrial) -> Callable[[], nn.Module]:
        # A script from before make_mlp moved into it finds that at its old place.
        make_mlp = self.make_mlp or module_of(self.plain).make_mlp
        return partial(make_mlp, trial.width, **self.others[trial.others])

    def layout(self, trial: MLPTrial) -> tuple[tuple[int, ...], str] | None:
        """The padded widths and the activations of the trial's network, if it can be stacked."""
        from lecture08.engine.stacked_mlp import layers_of

        import torch

        key = trial.width, trial.others
        if key not in self.shapes:
            with torch.random.fork_rng(devices=[]):  # looking must not use up random numbers
                layers = layers_of(self.maker(trial)())
            self.shapes[key] = layers and layers.shape()
        return self.shapes[key]

    def train_plain(self, trial: MLPTrial) -> Outcome:
        from lecture08.engine import mlp_plain

        return mlp_plain.train(self.maker(trial), trial, self.x, self.y, self.queries)

    def train_stacked(self, trials: list[MLPTrial]) -> list[Outcome]:
        from lecture08.engine.stacked_mlp import train_networks

        makers = list(map(self.maker, trials))
        return train_networks(trials, makers, self.x, self.y, self.queries, self.stop, self.tick)

    def portable(self) -> Portable[list[MLPTrial], list[Outcome]]:
        from lecture08 import polynomial
        from lecture08.engine import mlp_plain, stacked_mlp

        points: dict[str, Any] = {"x": self.x, "y": self.y, "queries": self.queries}
        code = polynomial, self.make_mlp, self.others
        if self.stacked:
            run = partial(stacked_mlp.train_networks, **points)
            return Portable(
                run, lambda s: (s, list(map(self.maker, s))), lambda _, found: found, code
            )
        return Portable(
            partial(mlp_plain.train, **points),
            lambda one: (self.maker(one[0]), one[0]),
            lambda _, outcome: [outcome],
            code,
        )

    def cost(self, trial: MLPTrial) -> float:
        return self.seconds_for(trial.width, trial.epochs * math.ceil(self.size / trial.batch_size))

    def planned(self) -> float:
        steps = math.ceil(self.size / min(getattr(self.k, "batch_sizes", [16])))
        return sum(n * self.seconds_for(w, epochs * steps) for n, w, epochs in self.k.planned())

    def seconds_for(self, width: float, steps: float) -> float:
        return steps * ((1e-5 if self.stacked else 1e-3) + 1.5e-8 * width**2)

    def shape(self, trial: MLPTrial) -> tuple[int, Hashable]:
        layout = self.layout(trial)
        return max(layout[0]) if layout else trial.width, (trial.batch_size, trial.epochs, layout)

    def capacity(self, trial: MLPTrial) -> int:
        width, scale = self.shape(trial)[0], 1 if self.device == "cpu" else 16
        return scale * min(4096 // width, 400_000 // width**2 + 1, 100_000 // trial.epochs)
