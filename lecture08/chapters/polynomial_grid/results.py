"""Turn lesson 05's searches into its results. A *cell* is one combination of hyperparameters."""

from collections.abc import Mapping
from typing import NamedTuple

from lecture08.chapters.polynomial_grid import noise
from lecture08.chapters.polynomial_grid.knobs import Knobs
from lecture08.chapters.polynomial_grid.noise import Axes, Noise, Retrained
from lecture08.engine.mlp_trainer import Cell, MLPTrainer, Points, Units
from lecture08.engine.trials import Training
from lecture08.search import next_search, space
from lecture08.search.next_search import End

import numpy as np

ROUNDING_ERROR = 1e-20  # An MSE below this share of the mean of y² counts as 0.


class Search(NamedTuple):
    """The cells that one search trained, and its winner."""

    cells: list[Cell]
    best: Cell | None  # None if every cell diverged


class Experiment(NamedTuple):
    """What the script's `experiment` returns."""

    trainer: MLPTrainer
    axes: Axes
    searches: dict[str, Search]  # "grid", "random" and, if the grid has a winner, "zoom"


class Results(Training):
    """The results in out/05.json. Keys that start with "_" are not written there."""

    widths: list[int]
    learning_rates: list[float]
    trials: list[Cell]
    winners: dict[str, Cell | None]
    interpolation_mse: dict[str, float]  # the error of straight lines between the training points
    retrained: dict[str, Retrained]
    noise: Noise | None
    constant_mse: float  # the validation error of always answering the training points' mean
    largest_y: float
    standardized: bool  # whether the network saw y in other units
    climbing: dict[str, End]  # the axes whose error still falls at an end
    _axes: Axes
    _data: Mapping[str, Points]
    _retrained: dict[str, Cell]  # each search's winner, on fresh seeds


def trials_of(results: Results, method: str) -> list[Cell]:
    """The cells that one search trained."""
    return [trial for trial in results["trials"] if trial["method"] == method]


def climbing_ends(cells: list[Cell], grid_noise: Noise) -> dict[str, End]:
    """The axes that matter and along which the error still falls at an end, with that end."""
    finished = [cell for cell in cells if cell["status"] == "ok"]
    configs = [cell["config"] for cell in finished]
    scores = [-np.log(cell["val_mse"]) for cell in finished]  # so that higher is better
    ends = {}
    for effect in grid_noise["effects"]:
        if not effect["matters"]:
            continue
        name = effect["axis"]
        axis = space.infer([config[name] for config in configs])
        end = next_search.climbing(configs, scores, name, axis)
        if end:
            ends[name] = end
    return ends


def retrain_winners(knobs: Knobs, experiment: Experiment) -> dict[str, Cell]:
    """Train each search's winner again, with seeds that had no part in choosing it."""
    winners = {method: search.best for method, search in experiment.searches.items() if search.best}
    fresh_seeds = [("fresh", i) for i in range(knobs.retrains)]
    cells = experiment.trainer.map([cell["config"] for cell in winners.values()], fresh_seeds)
    return dict(zip(winners, cells, strict=True))


def interpolation_mse(data: Mapping[str, Points]) -> dict[str, float]:
    """The error of straight lines between the training points, on each part of the data."""
    train_x, train_y = data["train"]
    # If the curve is itself a straight line, all that is left is rounding error.
    negligible = ROUNDING_ERROR * np.mean(train_y**2)
    errors = {}
    for part, (x, y) in data.items():
        mse = float(np.mean((np.interp(x, train_x, train_y) - y) ** 2))
        errors[part] = mse if mse > negligible else 0.0
    return errors


def analyse(knobs: Knobs, experiment: Experiment) -> Results:
    """Retrain the winners, compare them with the baseline, and measure the grid's noise."""
    trainer, axes, searches = experiment
    trials = []
    for method, search in searches.items():
        for cell in search.cells:
            cell["method"] = method
            trials.append(cell)
    retrained = retrain_winners(knobs, experiment)
    lines_mse = interpolation_mse(trainer.data)
    _, train_y = trainer.data["train"]
    _, val_y = trainer.data["val"]
    grid = searches["grid"]
    grid_noise = noise.analyse(grid.cells, grid.best, axes) if grid.best else None
    return Results(
        widths=list(axes["width"]),
        learning_rates=list(axes["lr"]),
        trials=trials,
        winners={method: search.best for method, search in searches.items()},
        interpolation_mse=lines_mse,
        retrained=noise.retrained(retrained, lines_mse["test"]),
        noise=grid_noise,
        constant_mse=float(np.mean((val_y - train_y.mean()) ** 2)),
        largest_y=float(np.abs(train_y).max()),
        standardized=trainer.y_units != Units(),
        climbing=climbing_ends(grid.cells, grid_noise) if grid_noise else {},
        _axes=axes,
        _data=trainer.data,
        _retrained=retrained,
        **trainer.summary(),
    )
