"""A grid over two hyperparameters gives a map of the error. How much of that map can we trust?

A small network learns a curve from 20 points. We train one for every cell of a grid over its hidden
size (here called its width) and its learning rate, and take the cell with the lowest validation
error. But a network's error also depends on its random seed. So each cell is trained with several
seeds, to see how much of the map would come out the same again. Last, we hold the winner against a
baseline, because the best cell of a grid may still be a poor model.

The code uses the mean squared error (MSE). The report quotes its square root, as lesson 00 does.

    python 05_grid_polynomial_mlp.py
    python 05_grid_polynomial_mlp.py --standardize    # change what the grid does not search
    python 05_grid_polynomial_mlp.py --learning-rates 0.001 0.1 0.01 --seeds 5

Edit make_mlp to try another network. Its training loop is in lecture08/polynomial.py.
"""

import itertools
from dataclasses import dataclass

from lecture08.chapters import polynomial_grid as chapter
from lecture08.chapters.polynomial_grid import Axes, Dashboard, Experiment, Network, Search, Watch
from lecture08.engine.mlp_trainer import Cell, MLPTrainer, Points, Units
from lecture08.search.space import Config, rounded, stepped

import numpy as np

COEFFICIENTS = 10, 2, 3, 4, 5, 6  # of 1, x, x², ...
TRAIN_X = np.arange(-5, 5, 0.5)


@dataclass(frozen=True)
class Knobs(chapter.Knobs):
    """Edit these, or give them as flags. --help also lists the shared ones, such as --seed."""

    widths: tuple[int, int, int] = (8, 64, 6)  # hidden sizes: start, stop (left out), step
    learning_rates: tuple[float, float, float] = (0.035, 0.35, 0.03)  # likewise
    batch_sizes: tuple[int, ...] = (16,)  # give several values and this is an axis too
    epochs: tuple[int, ...] = (200,)  # likewise
    seeds: int = 3  # networks trained for each cell
    retrains: int = 12  # afterwards, the report tests each winner on this many fresh seeds
    standardize: bool = False  # show the network x and y with mean 0 and standard deviation 1
    standardized_rates: tuple[float, float, float] = (0.001, 0.034, 0.003)  # its learning_rates


def polynomial(x: np.ndarray) -> np.ndarray:
    """What the network should learn: COEFFICIENTS[0] + COEFFICIENTS[1] * x + and so on."""
    return np.polynomial.polynomial.polyval(x, COEFFICIENTS)


def make_data(knobs: Knobs) -> dict[str, Points]:
    """The training points, and two sets of fresh x in the same interval: to choose, to judge."""
    rng = np.random.default_rng(knobs.seed)
    train_x = np.sort(np.array(TRAIN_X, dtype=float))
    chapter.check_points(train_x, polynomial)  # a clear error if an edit has left them unusable
    val_x = np.sort(rng.uniform(train_x[0], train_x[-1], 200))
    test_x = rng.uniform(train_x[0], train_x[-1], 200)
    return {
        "train": (train_x, polynomial(train_x)),
        "val": (val_x, polynomial(val_x)),
        "test": (test_x, polynomial(test_x)),
    }


def units_of(values: np.ndarray, standardize: bool) -> Units:
    """The network sees (value - centre) / spread. Errors are always in the original units."""
    if standardize and values.std() > 0:
        return Units(centre=values.mean(), spread=values.std())
    return Units(centre=0, spread=1)


def make_mlp(width: int) -> Network:
    """One number in, two hidden layers, one number out."""
    from torch import nn  # not at the top: loading torch takes seconds

    return nn.Sequential(
        nn.Linear(1, width),
        nn.ReLU(),
        nn.Linear(width, width),
        nn.ReLU(),
        nn.Linear(width, 1),
    )


def grid_axes(knobs: Knobs) -> Axes:
    """The values to try. To add an axis, add it here and as a parameter of make_mlp."""
    return {
        "width": stepped("--widths", *knobs.widths),  # like range(start, stop, step)
        "lr": stepped("--learning-rates", *knobs.learning_rates),
        "batch_size": knobs.batch_sizes,
        "epochs": knobs.epochs,
    }


def grid_cells(axes: Axes) -> list[Config]:
    """Every combination of the axes' values, each as a dict."""
    names = sorted(axes)
    cells = []
    for values in itertools.product(*[axes[name] for name in names]):
        cells.append(dict(zip(names, values, strict=True)))
    return cells


def random_cells(axes: Axes, count: int, rng: np.random.Generator) -> list[Config]:
    """Random cells from the grid's ranges, drawn uniformly because the grid is evenly spaced."""
    cells = []
    for _ in range(count):
        cell: Config = {}
        for name, values in axes.items():
            if name == "width":  # without the 0.5, the two end widths would get half a chance
                cell[name] = round(rng.uniform(min(values) - 0.5, max(values) + 0.5))
            elif name == "lr":
                cell[name] = rng.uniform(min(values), max(values))
            else:  # any other axis: one of its listed values, at random
                cell[name] = values[int(rng.random() * len(values))]
        cells.append(rounded(cell))  # to four significant digits, which fit in a table
    return cells


def finer_axes(knobs: Knobs, best: Cell) -> Axes:
    """Zoom in: half steps, up to one old step to each side of the best cell."""
    steps = [-1, -0.5, 0, 0.5, 1]
    widths = {round(best["width"] + step * knobs.widths[2]) for step in steps}
    rates = {best["lr"] + step * knobs.learning_rates[2] for step in steps}
    rates = {round(rate, 13) for rate in rates}  # 0.08, and not 0.08000000000000002
    axes: Axes = {name: [value] for name, value in best["config"].items()}  # all others stay
    axes["width"] = sorted(width for width in widths if width > 0)
    axes["lr"] = sorted(rate for rate in rates if rate > 0)
    return axes


def search(configs: list[Config], trainer: MLPTrainer, seeds: int, watch: Watch = None) -> Search:
    """Train every cell with every seed, and keep the lowest mean squared error (MSE)."""
    # Each cell is its config's dict, plus "config" itself, a "status", and "val_mse": the
    # geometric mean of its seeds' errors. trainer.map trains many at once, and remembers them.
    cells = trainer.map(configs, range(seeds), watch)
    finished = [cell for cell in cells if cell["status"] == "ok"]  # the others diverged
    # Choose on fresh x. The error on the training points would reward learning them by heart.
    best = min(finished, key=lambda cell: cell["val_mse"], default=None)
    return Search(cells, best)


def experiment(knobs: Knobs, dashboard: Dashboard) -> Experiment:
    """A grid, a random search with as many cells, and a finer grid around the grid's winner."""
    data, axes = make_data(knobs), grid_axes(knobs)
    train_x, train_y = data["train"]
    units = units_of(train_x, knobs.standardize), units_of(train_y, knobs.standardize)
    trainer = MLPTrainer(knobs, data, make_mlp, units)
    watch = dashboard(axes, data)  # only for display: it draws each cell as it finishes
    grid = search(grid_cells(axes), trainer, knobs.seeds, watch)
    drawn = random_cells(axes, len(grid.cells), np.random.default_rng(knobs.seed))
    searches = {"grid": grid, "random": search(drawn, trainer, knobs.seeds)}
    if grid.best:
        searches["zoom"] = search(grid_cells(finer_axes(knobs, grid.best)), trainer, knobs.seeds)
    return Experiment(trainer, axes, searches)


if __name__ == "__main__":  # the chapter reads the flags, runs the experiment, and reports on it
    chapter.present(Knobs, experiment)
