"""Signal or noise in lesson 05's map. Errors span factors of ten, so all is done on their logs."""

import math
from collections.abc import Iterable, Sequence
from itertools import combinations, product

from lecture08 import stats
from lecture08.report import Results

import numpy as np
import scipy

KNOBS = "width", "lr", "batch_size", "epochs"


def analyse(cells: Sequence[Results], best: Results, axes: Results) -> Results:
    """Compare the seeds' maps, at the winner's batch size and number of epochs."""
    plane = {
        (cell["width"], cell["lr"]): cell["val_mse_by_seed"]
        for cell in cells
        if (cell["batch_size"], cell["epochs"]) == (best["batch_size"], best["epochs"])
    }
    maps = np.array([[plane[width, lr] for lr in axes["lr"]] for width in axes["width"]])
    errors = np.nan_to_num(np.array(list(plane.values())), nan=math.inf)  # [cell, seed]
    ranks = scipy.stats.rankdata(errors, method="min", axis=0).astype(int)
    tops, places = errors.argmin(axis=0), list(plane)
    winners = [
        dict(seed=seed + 1, width=places[top][0], lr=places[top][1], ranks=ranks[top].tolist())
        for seed, top in enumerate(tops)
    ]
    return dict(
        _maps=maps,
        cells=len(plane),
        seed_winners=winners,
        distinct=len(set(tops)),
        worst_rank=int(ranks[tops].max()),
        neighbours=neighbours(np.log(maps)),
        effects=effects(cells),
    )


def neighbours(logs: np.ndarray) -> Results | None:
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
    excess = stats.mean(np.subtract(between, within))
    apart, reseeded = np.mean(between), np.mean(within)
    share = reseeded / apart if apart else math.nan
    factors = dict(between=np.exp(apart), within=np.exp(reseeded), seed_share=share)
    return factors | dict(excess=excess, blocks=len(between))


def effects(cells: Sequence[Results]) -> list[Results]:
    """For each axis: does it change the error, given the other axes? (Analysis of variance.)"""
    sound = [cell for cell in cells if cell["status"] == "ok"]
    logs = np.log([cell["val_mse_by_seed"] for cell in sound])  # [cell, seed]
    values = {name: sorted({cell[name] for cell in sound}) for name in KNOBS}
    member = {
        name: np.equal.outer([cell[name] for cell in sound], values[name])
        for name in KNOBS
        if len(values[name]) > 1
    }

    def unexplained(names: Iterable[str]) -> tuple[float, int]:
        """The sum of squares that these axes leave, and its degrees of freedom."""
        design = np.hstack([np.ones((len(sound), 1)), *(member[name] for name in names)])
        weights, _, rank, _ = np.linalg.lstsq(design, logs.mean(axis=1), rcond=None)
        return np.sum((logs - (design @ weights)[:, None]) ** 2), logs.size - int(rank)

    (noise, spare), found = unexplained(member), []
    for name in member:
        without, more = unexplained(other for other in member if other != name)
        p, degrees = 1.0, more - spare
        if noise > 0 and spare and degrees:
            p = scipy.stats.f.sf((without - noise) / degrees / (noise / spare), degrees, spare)
        means = [logs[rows].mean() for rows in member[name].T]
        best, worst = (values[name][i] for i in (np.argmin(means), np.argmax(means)))
        found.append(dict(axis=name, best=best, worst=worst, factor=np.exp(np.ptp(means)), p=p))
        found[-1]["matters"] = p < (1 - stats.CONFIDENCE) / len(member)
    return found


def retrained(fresh: dict[str, Results], baseline: float) -> Results:
    """Each winner's test error on fresh seeds, as a ratio: the grid's to the baseline's, and
    the other winners' to the grid's. There is no ratio where a network diverged."""
    rows = {}
    for method, cell in fresh.items():
        logs, grid, gap = cell["_log_test"], fresh.get("grid"), None
        if grid and cell["status"] == grid["status"] == "ok":
            gap = stats.mean(logs - np.log(baseline + 1e-30))
            gap = gap if cell is grid else stats.difference(logs, grid["_log_test"])
        rows[method] = dict(
            val_mse=cell["val_mse"],
            test_mse=np.exp(logs.mean()),
            lowest=np.exp(logs.min()),
            highest=np.exp(logs.max()),
            ratio=gap and {part: np.exp(gap[part]) for part in ("value", "low", "high")},
            same_cell=bool(grid)
            and cell is not grid
            and all(cell[n] == fresh["grid"][n] for n in KNOBS),
        )
    return rows
