"""From lesson 05's searches to its results."""

from collections.abc import Mapping
from typing import NamedTuple

from lecture08.chapters.polynomial_grid import noise
from lecture08.chapters.polynomial_grid.knobs import Knobs
from lecture08.chapters.polynomial_grid.noise import Axes, Noise, Retrained
from lecture08.engine.mlp_trainer import Cell, MLPTrainer, Points, Units
from lecture08.engine.trials import Training
from lecture08.search import next_search, space
from lecture08.search.next_search import End
from lecture08.search.space import Axis, Config, Linear, Listed

import numpy as np


class Search(NamedTuple):
    cells: list[Cell]
    best: Cell | None  # None if every cell diverged


class Experiment(NamedTuple):
    trainer: MLPTrainer
    axes: Axes
    searches: dict[str, Search]


class Results(Training):
    widths: list[int]
    learning_rates: list[float]
    trials: list[Cell]
    winners: dict[str, Cell | None]
    interpolation_mse: dict[str, float]  # of straight lines between the training points
    retrained: dict[str, Retrained]
    noise: Noise | None
    constant_mse: float  # on fresh x, of always answering the training points' mean
    largest_y: float
    standardized: bool  # whether the network saw y in other units
    climbing: dict[str, End]  # the axes whose error still falls at an end
    _axes: Axes
    _data: Mapping[str, Points]
    _retrained: dict[str, Cell]  # each search's winner, on fresh seeds


def random_cells(axes: Axes, count: int, seed: int) -> list[Config]:
    """For released copies of the script, which have no random_cells of their own."""
    ranges: dict[str, Axis] = {name: Listed(values) for name, values in axes.items()}
    ranges["width"] = Linear(min(axes["width"]), max(axes["width"]), integer=True)
    ranges["lr"] = Linear(min(axes["lr"]), max(axes["lr"]))
    if len(axes["lr"]) > 2:
        ranges["lr"] = space.infer(axes["lr"])
    return space.sample(ranges, count, seed)


def climbing(cells: list[Cell], found: Noise) -> dict[str, End]:
    sound = [cell for cell in cells if cell["status"] == "ok"]
    configs, scores = (
        [cell["config"] for cell in sound],
        [-np.log(cell["val_mse"]) for cell in sound],
    )
    ends = {}
    for name in (effect["axis"] for effect in found["effects"] if effect["matters"]):
        axis = space.infer([config[name] for config in configs])
        if end := next_search.climbing(configs, scores, name, axis):
            ends[name] = end
    return ends


def analyse(knobs: Knobs, experiment: Experiment) -> Results:
    trainer, axes, searches = experiment
    for method, search in searches.items():
        for cell in search.cells:
            cell["method"] = method
    chosen = {method: search.best for method, search in searches.items() if search.best}
    fresh_seeds = [("fresh", i) for i in range(knobs.retrains)]
    fresh = trainer.map([cell["config"] for cell in chosen.values()], fresh_seeds)
    lines = {
        name: float(np.mean((np.interp(x, *trainer.data["train"]) - y) ** 2))
        for name, (x, y) in trainer.data.items()
    }
    (_, train_y), (_, val_y) = trainer.data["train"], trainer.data["val"]
    rounding = 1e-20 * np.mean(train_y**2)  # straight lines fit a straight line exactly
    lines = {name: error if error > rounding else 0.0 for name, error in lines.items()}
    grid, again = searches["grid"], dict(zip(chosen, fresh, strict=True))
    found = noise.analyse(grid.cells, grid.best, axes) if grid.best else None
    return Results(
        widths=list(axes["width"]),
        learning_rates=list(axes["lr"]),
        trials=[cell for search in searches.values() for cell in search.cells],
        winners={method: search.best for method, search in searches.items()},
        interpolation_mse=lines,
        retrained=noise.retrained(again, lines["test"]),
        noise=found,
        constant_mse=float(np.mean((val_y - train_y.mean()) ** 2)),
        largest_y=float(np.abs(train_y).max()),
        standardized=trainer.y_units != Units(),
        climbing=climbing(grid.cells, found) if found else {},
        _axes=axes,
        _data=trainer.data,
        _retrained=again,
        **trainer.summary(),
    )
