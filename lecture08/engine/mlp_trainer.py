"""MLPTrainer, which trains trials of lesson 05's network on either engine.

A *cell* is one configuration of lesson 05's grid. It is trained once for each seed, and each of
those runs is a trial.

The *plain* engine runs the user's own polynomial.py, one trial at a time. The *stacked* engine is
a fast copy of that file, which trains a *stack* of similar trials all at once.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple, NotRequired, TypedDict, cast

from lecture08.engine import fingerprints
from lecture08.engine.cache import Outcome
from lecture08.engine.code import Code
from lecture08.engine.mlp_trial import MLPTrial
from lecture08.engine.processes import RemoteCall
from lecture08.engine.trials import TRAINING, RemoteWork, Trainer
from lecture08.errors import LessonError
from lecture08.knobs import TrainingKnobs, at_most
from lecture08.search.space import MAX_CELLS, Config, label_of, native, seed_for

import numpy as np

if TYPE_CHECKING:
    from lecture08.engine.stacked_mlp import Architecture

    from torch import Tensor, nn

Points = tuple[np.ndarray, np.ndarray]  # x, y

# Every cell has these hyperparameters. Any others are passed to make_mlp.
KNOBS = ("width", "lr", "batch_size", "epochs")
# A Cell has these keys of its own, so no hyperparameter can have one of these names.
RESERVED = ("config", "status", "method")
# A fit has diverged if its training error is this many times (1 + that of predicting zero).
BLOWN_UP = 100
# This is added to an error before its logarithm is taken, since a perfect fit has an error of 0.
TINY_ERROR = 1e-30

# On the CPU, a stack holds at most about this many units and weights in its widest layer, and
# this many epochs, each summed over its trials. A GPU takes GPU_STACK_FACTOR times as many.
STACK_UNITS = 4096
STACK_WEIGHTS = 400_000
STACK_EPOCHS = 100_000
GPU_STACK_FACTOR = 16
# The time left is estimated with this batch size, if the lesson has no knob `batch_sizes`.
TYPICAL_BATCH_SIZE = 16


class Units(NamedTuple):
    """How x or y is standardised. The network sees (value - centre) / spread."""

    centre: float = 0
    spread: float = 1


AS_GIVEN = (Units(), Units())  # neither x nor y is standardised


class Cell(TypedDict):
    """A trained configuration. Errors are geometric means over its seeds; NaN if one diverged."""

    config: Config
    width: int
    lr: float
    batch_size: int
    epochs: int
    status: str  # "ok" or "diverged"
    train_mse: float
    val_mse: float
    val_mse_by_seed: np.ndarray
    method: NotRequired[str]  # the search that it belongs to
    _log_test: np.ndarray  # [seed]: the logarithm of the test error
    _losses: list[np.ndarray]  # [seed][epoch]: the training loss
    _fits: np.ndarray  # [seed, point]: the predictions at the validation points


class MLPTrainer(Trainer[MLPTrial]):
    """Trains networks that fit y to x, many at once, and remembers them.

    `data` holds the "train", "val" and "test" points. `make_mlp(width)` builds a network.
    The networks train on x and y in `units`, but every result is in the units of `data`.
    """

    MIRRORS = fingerprints.CURRENT["mirrored"]["polynomial.py"]
    FUNCTION = fingerprints.CURRENT["05"]["make_mlp"]

    def __init__(
        self,
        k: TrainingKnobs,
        data: Mapping[str, Points],
        make_mlp: Callable[..., nn.Module],
        units: tuple[Units, Units] = AS_GIVEN,  # of x and y
    ) -> None:
        x_units, y_units = units
        self.scaled_data: dict[str, Points] = {}
        data_key = []
        for name, (x, y) in data.items():
            scaled_x = (x - x_units.centre) / x_units.spread
            scaled_y = (y - y_units.centre) / y_units.spread
            self.scaled_data[name] = (scaled_x, scaled_y)
            data_key += [scaled_x.tolist(), scaled_y.tolist()]
        super().__init__(k, "lecture08.polynomial", data_key)

        self.data = data
        self.y_units = y_units
        self.make_mlp = make_mlp
        train_x, _ = data["train"]
        self.train_size = len(train_x)
        # The hyperparameters that the script has added, by their digest in MLPTrial.others.
        self.extras: dict[str, Config] = {"": {}}
        # What make_mlp builds, by the trial's `width` and `others`.
        self.architectures: dict[tuple[int, str], Architecture | None] = {}

    # The data as tensors. Each is made on first use, since a run from the cache loads no torch.

    @cached_property
    def x(self) -> Tensor:
        x, _ = self.scaled_data["train"]
        return self.column(x)

    @cached_property
    def y(self) -> Tensor:
        _, y = self.scaled_data["train"]
        return self.column(y)

    @cached_property
    def queries(self) -> Tensor:
        """Where each trained network predicts: the x of every part of the data, in order."""
        return self.column(np.concatenate([x for x, _ in self.scaled_data.values()]))

    def column(self, values: np.ndarray) -> Tensor:
        """The values as a tensor [point, 1] on the device."""
        import torch

        return torch.tensor(values[:, None], dtype=torch.get_default_dtype(), device=self.device)

    # Training.

    def map(
        self,
        configs: Sequence[Config],
        seeds: Sequence[object],
        watch: Callable[[Cell], None] | None = None,
    ) -> list[Cell]:
        """Train each configuration once for each seed. `watch` gets each cell as it is finished."""
        at_most(len(configs) * len(seeds), MAX_CELLS, "the number of cells x --seeds")
        cells = []
        for config in configs:
            for name in config:
                if name in RESERVED:
                    raise LessonError(f"a hyperparameter cannot be called {name!r}; rename it")
            hyperparameters = native(config)
            cells.append(hyperparameters | {"config": hyperparameters})
        return self.train(cells, seeds, watch)

    def train(
        self,
        configs: Sequence[Mapping[str, Any]],
        seeds: Sequence[object],
        watch: Callable[[Cell], None] | None = None,
    ) -> list[Cell]:
        """Like `map`, but `configs` may be finished cells, or any mappings with the four KNOBS.

        Further hyperparameters count only if they are also listed under the key "config".
        """
        trials_by_cell = []
        cell_of_trial = {}
        for cell, config in enumerate(configs):
            trials = [self.make_trial(config, seed) for seed in seeds]
            trials_by_cell.append(trials)
            for trial in trials:
                cell_of_trial[trial] = cell
        all_trials = list(cell_of_trial)
        self.use(self.code_for(all_trials))

        unfinished_by_cell = [len(set(trials)) for trials in trials_by_cell]

        def on_finished(trial: MLPTrial) -> None:
            cell = cell_of_trial[trial]
            unfinished_by_cell[cell] -= 1
            if watch and unfinished_by_cell[cell] == 0:
                watch(self.record(configs[cell], trials_by_cell[cell]))

        self.run(all_trials, on_finished)
        return [
            self.record(config, trials)
            for config, trials in zip(configs, trials_by_cell, strict=True)
        ]

    def make_trial(self, config: Mapping[str, Any], seed: object) -> MLPTrial:
        """Check a configuration, and turn it into a trial with a seed of its own."""
        for name in KNOBS:
            if name not in config:
                raise LessonError(f"a cell needs a {name!r}; to hold it fixed, give one value")
        usual = {name: config[name] for name in KNOBS}
        all_names = sorted(config.get("config", ()))
        extra = {name: config[name] for name in all_names if name not in KNOBS}
        extra_digest = self.config_digest(extra) if extra else ""
        self.extras[extra_digest] = extra

        extra_labels = [(name, label_of(value)) for name, value in extra.items()]
        trial_seed = seed_for(self.k.seed, seed, [*usual.values(), *extra_labels])
        return MLPTrial(**usual, seed=trial_seed, others=extra_digest)

    def code_for(self, trials: list[MLPTrial]) -> Code:
        """The training code as it is loaded now, and whether it can train these trials in stacks.

        An edited make_mlp can still be stacked, if the stacked engine can read all its networks.
        """
        code = self.examine_code(self.make_mlp)
        self.architectures.clear()
        if code.function_edited:
            nothing_else_edited = len(code.edited) == 1
            code.stackable = nothing_else_edited and all(
                self.architecture(trial) is not None for trial in trials
            )
        return code

    def record(self, config: Mapping[str, Any], cell: list[MLPTrial]) -> Cell:
        """The Cell of a configuration, given its finished trials, one for each seed."""
        outcomes = [self.done[trial, TRAINING] for trial in cell]
        centre, spread = self.y_units
        scaled = np.array([outcome["predictions"] for outcome in outcomes], dtype=float)
        predictions = scaled * spread + centre  # [seed, query]

        fits = {}  # for each part of the data, [seed, point]
        mse = {}  # for each part of the data, [seed]
        start = 0
        for name, (x, y) in self.data.items():
            fits[name] = predictions[:, start : start + len(x)]
            mse[name] = ((fits[name] - y) ** 2).mean(axis=1)
            start += len(x)

        _, train_y = self.data["train"]
        max_train_mse = BLOWN_UP * (1 + np.mean(train_y**2))
        finite = np.isfinite(predictions).all(axis=1)  # [seed]
        ok = finite & (mse["train"] < max_train_mse)  # [seed]: whether it did not diverge
        # One seed that diverged makes the means NaN, which rules the cell out.
        log_mse = {name: np.where(ok, np.log(mse[name] + TINY_ERROR), math.nan) for name in mse}
        scores = {
            "train_mse": np.exp(log_mse["train"].mean()),
            "val_mse": np.exp(log_mse["val"].mean()),
            "val_mse_by_seed": np.exp(log_mse["val"]),
            "status": "ok" if ok.all() else "diverged",
            "_log_test": log_mse["test"],
            "_losses": [outcome["losses"].astype(float) * spread**2 for outcome in outcomes],
            "_fits": fits["val"],
        }
        return cast(Cell, {**config, **scores})

    # The two engines.

    def maker(self, trial: MLPTrial) -> Callable[[], nn.Module]:
        """A function without arguments that builds the trial's network."""
        return partial(self.make_mlp, trial.width, **self.extras[trial.others])

    def makers(self, stack: list[MLPTrial]) -> list[Callable[[], nn.Module]]:
        return [self.maker(trial) for trial in stack]

    def architecture(self, trial: MLPTrial) -> Architecture | None:
        """The architecture of the trial's network, or None if the network cannot be stacked."""
        from lecture08.engine.stacked_mlp import layers_of

        import torch

        key = (trial.width, trial.others)
        if key not in self.architectures:
            make = self.maker(trial)
            with torch.random.fork_rng(devices=[]):  # Inspecting must not use up random numbers.
                layers = layers_of(make())
            self.architectures[key] = layers.architecture() if layers else None
        return self.architectures[key]

    def train_plain(self, trial: MLPTrial) -> Outcome:
        from lecture08.engine import mlp_plain

        return mlp_plain.train(self.maker(trial), trial, self.x, self.y, self.queries)

    def train_stacked(self, trials: list[MLPTrial]) -> list[Outcome]:
        from lecture08.engine.stacked_mlp import train_networks

        return train_networks(
            trials, self.makers(trials), self.x, self.y, self.queries, self.stop, self.add_progress
        )

    def remote_training(self) -> RemoteWork[MLPTrial]:
        from lecture08 import polynomial
        from lecture08.engine import mlp_plain, stacked_mlp

        tensors: dict[str, Any] = {"x": self.x, "y": self.y, "queries": self.queries}
        code = (polynomial, self.make_mlp, self.extras)
        if self.stacked:
            return RemoteCall(
                function=partial(stacked_mlp.train_networks, **tensors),
                arguments=lambda stack: (stack, self.makers(stack)),
                finish=lambda _, outcomes: outcomes,
                code=code,
            )
        return RemoteCall(  # Here each stack holds one trial.
            function=partial(mlp_plain.train, **tensors),
            arguments=lambda stack: (self.maker(stack[0]), stack[0]),
            finish=lambda _, outcome: [outcome],
            code=code,
        )

    def shape(self, trial: MLPTrial) -> tuple[int, Hashable]:
        architecture = self.architecture(trial)
        width = max(architecture.widths) if architecture else trial.width
        return width, (trial.batch_size, trial.epochs, architecture)

    def capacity(self, trial: MLPTrial) -> int:
        width, _ = self.shape(trial)
        on_cpu = min(
            STACK_UNITS // width,
            STACK_WEIGHTS // width**2 + 1,
            STACK_EPOCHS // trial.epochs,
        )
        return on_cpu if self.device == "cpu" else GPU_STACK_FACTOR * on_cpu

    # Estimates of time.

    def cost(self, trial: MLPTrial) -> float:
        steps_per_epoch = math.ceil(self.train_size / trial.batch_size)
        return self.seconds_for(trial.width, trial.epochs * steps_per_epoch)

    def planned_cost(self) -> float:
        batch_size = min(getattr(self.k, "batch_sizes", [TYPICAL_BATCH_SIZE]))
        steps_per_epoch = math.ceil(self.train_size / batch_size)
        return sum(
            count * self.seconds_for(width, epochs * steps_per_epoch)
            for count, width, epochs in self.k.planned()
        )

    def seconds_for(self, width: float, steps: float) -> float:
        """Roughly how long a trial takes. The numbers are rules of thumb for a slow laptop."""
        overhead_per_step = 1e-5 if self.stacked else 1e-3
        seconds_per_weight = 1.5e-8
        return steps * (overhead_per_step + seconds_per_weight * width**2)
