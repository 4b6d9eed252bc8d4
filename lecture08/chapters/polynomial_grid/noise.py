"""Signal or noise in lesson 05's map. Errors span factors of ten, so all is done on their logs."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations, product
from typing import Any, TypedDict

from lecture08.engine.mlp_trainer import KNOBS, Cell
from lecture08.search import diagnosis, stats
from lecture08.search.space import Config, Listed, label_of
from lecture08.search.stats import Estimate

import numpy as np

Axes = dict[str, Sequence[Any]]  # the grid's values of each hyperparameter
NOTICEABLE = 0.05  # errors that differ by a smaller share count as equal


class SeedWinner(TypedDict):
    seed: int
    width: int
    lr: float
    ranks: list[int]  # of that cell, under each seed


class Neighbours(TypedDict):
    between: float  # the usual factor between the errors of networks in neighbouring cells
    within: float  # and in one cell
    seed_share: float
    excess: Estimate
    blocks: int


class Effect(TypedDict):
    axis: str
    best: Any
    worst: Any
    factor: float  # between the errors there
    p: float
    matters: bool


class Noise(TypedDict):
    cells: int
    seed_winners: list[SeedWinner]
    distinct: int
    worst_rank: int
    neighbours: Neighbours | None
    effects: list[Effect]
    _maps: np.ndarray  # errors[width, lr, seed]


class Retrained(TypedDict):
    val_mse: float
    test_mse: float
    lowest: float
    highest: float
    ratio: Estimate | None
    same_cell: bool  # as the grid's winner


def config_of(cell: Mapping[str, Any]) -> Config:
    return cell.get("config") or {name: cell[name] for name in KNOBS}


def analyse(cells: Sequence[Cell], best: Cell, axes: Axes) -> Noise:
    """Compare the seeds' maps of width and learning rate, at the winner's other values."""
    plane = {
        (cell["width"], cell["lr"]): cell["val_mse_by_seed"]
        for cell in cells
        if config_of(cell) | {"width": best["width"], "lr": best["lr"]} == config_of(best)
    }
    maps = np.array([[plane[width, lr] for lr in axes["lr"]] for width in axes["width"]])
    errors = np.nan_to_num(np.array(list(plane.values())), nan=math.inf)  # [cell, seed]
    ranks = 1 + np.transpose([np.searchsorted(np.sort(seed), seed) for seed in errors.T])
    tops, places = errors.argmin(axis=0), list(plane)
    winners = [
        SeedWinner(
            seed=seed + 1, width=places[top][0], lr=places[top][1], ranks=ranks[top].tolist()
        )
        for seed, top in enumerate(tops)
    ]
    return Noise(
        _maps=maps,
        cells=len(plane),
        seed_winners=winners,
        distinct=len(set(tops)),
        worst_rank=int(ranks[tops].max()),
        neighbours=neighbours(np.log(maps)),
        effects=effects(cells),
    )


def neighbours(logs: np.ndarray) -> Neighbours | None:
    """Do networks in neighbouring cells of logs[width, lr, seed] differ more than those in one?

    The map is cut into 2 x 2 blocks that share no network, so each is an independent check.
    """
    if logs.shape[2] < 2:
        return None
    between, within = [], []
    for row, column in product(*(range(0, size, 2) for size in logs.shape[:2])):
        block = logs[row : row + 2, column : column + 2].reshape(-1, logs.shape[2])
        block = block[np.isfinite(block).all(axis=1)]
        if len(block) > 1:
            between.append(np.mean([abs(a[:, None] - b) for a, b in combinations(block, 2)]))
            within.append(np.mean([abs(a - b) for a, b in combinations(block.T, 2)]))
    if not between:
        return None
    excess = stats.mean_interval(np.subtract(between, within))
    apart, reseeded = np.mean(between), np.mean(within)
    share = reseeded / apart if apart else math.nan
    return Neighbours(
        between=np.exp(apart),
        within=np.exp(reseeded),
        seed_share=float(share),
        excess=excess,
        blocks=len(between),
    )


def effects(cells: Sequence[Cell]) -> list[Effect]:
    """For each axis: does it change the error? Every network is one trial of the diagnosis."""
    sound = [cell for cell in cells if cell["status"] == "ok"]
    configs = [config_of(cell) for cell in sound for _ in cell["val_mse_by_seed"]]
    logs = np.log([cell["val_mse_by_seed"] for cell in sound]).ravel()
    names = [*KNOBS, *(name for name in configs[0] if name not in KNOBS)]
    values = {name: {label_of(config[name]): config[name] for config in configs} for name in names}
    axes = {name: Listed(list(each.values())) for name, each in values.items() if len(each) > 1}
    influence = diagnosis.influence(configs, logs, axes, seed=0)
    found = []
    for name, axis in axes.items():
        labels = np.array([label_of(config[name]) for config in configs])
        means = [logs[labels == label].mean() for label in values[name]]
        found.append(
            Effect(
                axis=name,
                best=axis.values[int(np.argmin(means))],
                worst=axis.values[int(np.argmax(means))],
                factor=np.exp(np.ptp(means)),
                p=influence["importance_p"][name],
                matters=name in influence["matters"] and np.exp(np.ptp(means)) > 1 + NOTICEABLE,
            )
        )
    return found


def retrained(fresh: Mapping[str, Cell], baseline: float) -> dict[str, Retrained]:
    """Each winner's test error on fresh seeds, as a ratio: the grid's to the baseline's, and
    the other winners' to the grid's. There is no ratio where a network diverged."""
    rows = {}
    for method, cell in fresh.items():
        logs, grid, gap = cell["_log_test"], fresh.get("grid"), None
        if grid and cell["status"] == grid["status"] == "ok":
            gap = stats.mean_interval(logs - np.log(baseline + 1e-30))
            gap = gap if cell is grid else stats.difference_interval(logs, grid["_log_test"])
        rows[method] = Retrained(
            val_mse=cell["val_mse"],
            test_mse=np.exp(logs.mean()),
            lowest=np.exp(logs.min()),
            highest=np.exp(logs.max()),
            ratio=gap
            and Estimate(
                value=np.exp(gap["value"]), low=np.exp(gap["low"]), high=np.exp(gap["high"])
            ),
            same_cell=grid is not None and cell is not grid and config_of(cell) == config_of(grid),
        )
    return rows
