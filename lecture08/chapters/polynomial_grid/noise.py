"""Measure how much of lesson 05's map is signal, and how much is noise from the seeds.

A *cell* is one combination of hyperparameters, and the *map* holds each cell's error by width and
learning rate. Errors span factors of ten, so all the sums are done on their logarithms.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product
from typing import Any, TypedDict

from lecture08.engine.mlp_trainer import KNOBS, Cell
from lecture08.search import diagnosis, stats
from lecture08.search.space import Config, Listed, label_of
from lecture08.search.stats import Estimate

import numpy as np

Axes = dict[str, Sequence[Any]]  # the grid's values of each hyperparameter
NOTICEABLE = 0.05  # Errors that differ by less than this share count as equal.
TINY = 1e-30  # This is added to an error that may be 0, so that the error has a logarithm.


class SeedWinner(TypedDict):
    """The cell that wins under one seed."""

    seed: int
    width: int
    lr: float
    ranks: list[int]  # that cell's rank under each seed


class Neighbours(TypedDict):
    """How much networks in neighbouring cells differ, against how much those in one cell do."""

    between: float  # the typical factor between the errors of networks in neighbouring cells
    within: float  # the typical factor between the errors of networks in one cell
    seed_share: float  # log(within) / log(between)
    excess: Estimate  # log(between) - log(within)
    blocks: int  # how many blocks of 2 x 2 cells were compared


class Effect(TypedDict):
    """What one axis of the grid does to the error."""

    axis: str
    best: Any  # the value with the lowest mean error
    worst: Any
    factor: float  # the error at the worst value, divided by that at the best
    p: float  # the p-value of the effect
    matters: bool


class Noise(TypedDict):
    """How much of the map changes with the seed."""

    cells: int
    seed_winners: list[SeedWinner]
    distinct: int  # how many different cells win
    worst_rank: int  # the lowest place to which one seed's winner falls under another seed
    neighbours: Neighbours | None
    effects: list[Effect]
    _maps: np.ndarray  # errors[width, lr, seed]


class Retrained(TypedDict):
    """A search's winner, trained again with fresh seeds."""

    val_mse: float
    test_mse: float
    lowest: float  # the best seed's test error
    highest: float
    ratio: Estimate | None  # test_mse over the grid winner's, or for that one, over the baseline's
    same_cell: bool  # whether another search chose the grid's winner again


def errors_on_map(cells: Sequence[Cell], best: Cell) -> dict[tuple[int, float], Any]:
    """Each seed's error by (width, lr), for the cells whose other values are the winner's."""
    errors = {}
    for cell in cells:
        moved_to_winner = cell["config"] | {"width": best["width"], "lr": best["lr"]}
        if moved_to_winner == best["config"]:
            errors[cell["width"], cell["lr"]] = cell["val_mse_by_seed"]
    return errors


def ranks_of(errors: np.ndarray) -> np.ndarray:
    """Each error's rank, from 1 for the lowest. Equal errors share the better rank."""
    return 1 + np.searchsorted(np.sort(errors), errors)


def analyse(cells: Sequence[Cell], best: Cell, axes: Axes) -> Noise:
    """Compare the seeds' maps of width and learning rate, at the winner's other values."""
    errors_at = errors_on_map(cells, best)
    maps = np.array([[errors_at[width, lr] for lr in axes["lr"]] for width in axes["width"]])

    # Both are indexed [cell, seed]. A network that diverged ranks last.
    errors = np.nan_to_num(np.array(list(errors_at.values())), nan=math.inf)
    ranks = np.transpose([ranks_of(of_one_seed) for of_one_seed in errors.T])

    positions = list(errors_at)
    winning_cells = errors.argmin(axis=0)
    seed_winners = []
    for seed, winner in enumerate(winning_cells, start=1):
        width, lr = positions[winner]
        seed_winners.append(SeedWinner(seed=seed, width=width, lr=lr, ranks=ranks[winner].tolist()))
    return Noise(
        _maps=maps,
        cells=len(errors_at),
        seed_winners=seed_winners,
        distinct=len(set(winning_cells)),
        worst_rank=int(ranks[winning_cells].max()),
        neighbours=neighbours(np.log(maps)),
        effects=effects(cells),
    )


def blocks_of(logs: np.ndarray) -> Iterator[np.ndarray]:
    """Cut logs[width, lr, seed] into blocks of 2 x 2 cells, each as block[cell, seed].

    Cells in which a network diverged are left out, and so are blocks with fewer than two cells.
    """
    rows, columns, seeds = logs.shape
    for row, column in product(range(0, rows, 2), range(0, columns, 2)):
        block = logs[row : row + 2, column : column + 2].reshape(-1, seeds)
        block = block[np.isfinite(block).all(axis=1)]
        if len(block) > 1:
            yield block


def neighbours(logs: np.ndarray) -> Neighbours | None:
    """Measure whether networks in neighbouring cells differ more than those in one cell.

    `logs` is indexed [width, lr, seed]. Its blocks share no network, so each is an independent
    sample. None if there is only one seed, or no block.
    """
    if logs.shape[2] < 2:
        return None
    between_cells = []
    within_cells = []
    for block in blocks_of(logs):
        # For each pair of cells, every seed of one is compared with every seed of the other.
        cell_gaps = [abs(cell[:, None] - other) for cell, other in combinations(block, 2)]
        seed_gaps = [abs(seed - other) for seed, other in combinations(block.T, 2)]
        between_cells.append(np.mean(cell_gaps))
        within_cells.append(np.mean(seed_gaps))
    if not between_cells:
        return None
    between = np.mean(between_cells)
    within = np.mean(within_cells)
    return Neighbours(
        between=np.exp(between),
        within=np.exp(within),
        seed_share=float(within / between) if between else math.nan,
        excess=stats.mean_interval(np.subtract(between_cells, within_cells)),
        blocks=len(between_cells),
    )


def varied_axes_of(configs: Sequence[Config]) -> dict[str, Listed]:
    """Each hyperparameter that has more than one value in these configs, with those values."""
    extra_names = [name for name in configs[0] if name not in KNOBS]
    axes = {}
    for name in [*KNOBS, *extra_names]:
        # Values are told apart by their labels, since a script's own may not be hashable.
        by_label = {label_of(config[name]): config[name] for config in configs}
        if len(by_label) > 1:
            axes[name] = Listed(list(by_label.values()))
    return axes


def effects(cells: Sequence[Cell]) -> list[Effect]:
    """Test whether each axis changes the error. Every network counts as one trial."""
    finished = [cell for cell in cells if cell["status"] == "ok"]
    configs = [cell["config"] for cell in finished for _ in cell["val_mse_by_seed"]]
    logs = np.log([cell["val_mse_by_seed"] for cell in finished]).ravel()
    axes = varied_axes_of(configs)
    influence = diagnosis.influence(configs, logs, axes, seed=0)

    axis_effects = []
    for name, axis in axes.items():
        labels = np.array([label_of(config[name]) for config in configs])
        means = [logs[labels == label_of(value)].mean() for value in axis.values]
        factor = np.exp(np.ptp(means))
        effect = Effect(
            axis=name,
            best=axis.values[int(np.argmin(means))],
            worst=axis.values[int(np.argmax(means))],
            factor=factor,
            p=influence["importance_p"][name],
            matters=name in influence["matters"] and factor > 1 + NOTICEABLE,
        )
        axis_effects.append(effect)
    return axis_effects


def error_ratio(cell: Cell, grid: Cell | None, baseline: float) -> Estimate | None:
    """A winner's test error, divided by that of what it should beat. None if either diverged."""
    if not grid or cell["status"] != "ok" or grid["status"] != "ok":
        return None
    if cell is grid:
        log_ratio = stats.mean_interval(cell["_log_test"] - np.log(baseline + TINY))
    else:
        log_ratio = stats.difference_interval(cell["_log_test"], grid["_log_test"])
    return Estimate(
        value=np.exp(log_ratio["value"]),
        low=np.exp(log_ratio["low"]),
        high=np.exp(log_ratio["high"]),
    )


def retrained(fresh: Mapping[str, Cell], baseline: float) -> dict[str, Retrained]:
    """Sum up each search's winner, as it was trained with fresh seeds.

    The ratio compares the grid's winner with the baseline's test error, and every other winner
    with the grid's.
    """
    grid = fresh.get("grid")
    winners = {}
    for method, cell in fresh.items():
        logs = cell["_log_test"]  # the logarithm of each seed's test error
        winners[method] = Retrained(
            val_mse=cell["val_mse"],
            test_mse=np.exp(logs.mean()),
            lowest=np.exp(logs.min()),
            highest=np.exp(logs.max()),
            ratio=error_ratio(cell, grid, baseline),
            same_cell=grid is not None and cell is not grid and cell["config"] == grid["config"],
        )
    return winners
