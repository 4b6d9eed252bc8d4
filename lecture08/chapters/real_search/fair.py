"""The fair question of lesson 03: what if neither search knew where the good learning rates are?

A few small networks are trained once at every rate of a sweep. Both searches are then replayed on
that table, exactly: an evenly spaced grid at every offset, and log-uniform random search over every
draw. That is theory, which describes the script only while its searches behave like these.
"""

from collections.abc import Sequence
from typing import TypedDict

from lecture08.chapters.real_search.knobs import NETWORKS, SMALL, Knobs
from lecture08.engine.gru_plain import TrainOne
from lecture08.engine.gru_trainer import GRUTrainer
from lecture08.search import stats
from lecture08.search.space import Config, rounded
from lecture08.search.stats import Estimate

import numpy as np

CLOSE = 0.05  # a search that ends this near the best network has found a good one
WORTH_A_WIN = 0.01  # a smaller gap is a tie, however sure we are of it
RESAMPLES = 400


class Fair(TypedDict):
    rates: list[float]
    networks: int
    grid_rates: int  # how many of the rates a grid tries, each with every network
    budget: int
    dev: np.ndarray  # [rate, network]
    test: np.ndarray
    grid_mean: float  # the winner's test accuracy, on average
    random_mean: float
    placements: int  # of the grid's evenly spaced rates
    grid_worst: float  # the winner's test accuracy, for the worst of those
    grid_best: float
    worst_rates: list[float]  # those of the worst placement
    best_rates: list[float]
    grid_good: float  # the share of searches that end CLOSE to the best network
    random_good: float
    gap: Estimate  # random minus grid
    verdict: str
    as_script: bool  # whether the script draws and chooses as these replays do


def placement_matters(fair: Fair) -> bool:
    return fair["grid_best"] - fair["grid_worst"] > 2 * WORTH_A_WIN


def small_networks(draws: Sequence[Config]) -> list[Config]:
    networks = [dict(config) for config in draws[:NETWORKS]]
    for i, network in enumerate(networks):
        if isinstance(network.get("hidden"), int):
            network["hidden"] = min(network["hidden"], SMALL - i)
    return networks


def placements(rates: int, grid_rates: int) -> np.ndarray:
    """[placement, line]: which rates an evenly spaced grid tries. 2 of 16 lie 8 apart."""
    offsets, lines = np.arange(rates)[:, None], np.arange(grid_rates)
    return np.unique((offsets + lines * rates) // grid_rates, axis=0)


def grid_chances(dev: np.ndarray, grid_rates: int) -> np.ndarray:
    """[placement, rate, network]: the chance of being that grid's winner. A tie goes by lot."""
    lines = placements(len(dev), grid_rates)
    tried = (lines[:, :, None] == np.arange(len(dev))).any(axis=1)
    scores = np.where(tried[:, :, None], np.nan_to_num(dev, nan=-1), -2)
    tops = scores == scores.max(axis=(1, 2), keepdims=True)
    return tops / tops.sum(axis=(1, 2), keepdims=True)


def chances(dev: np.ndarray, grid_rates: int) -> tuple[np.ndarray, np.ndarray]:
    """Each [rate, network]'s chance of winning a grid search, and a random search as large."""
    random = stats.chances_to_win(dev.ravel(), grid_rates * dev.shape[1]).reshape(dev.shape)
    return grid_chances(dev, grid_rates).mean(axis=0), random


def replay(
    rates: list[float], dev: np.ndarray, correct: np.ndarray, grid_rates: int, seed: int
) -> Fair:
    """From dev[rate, network] and correct[rate, network, test review]."""
    correct = np.where(np.isnan(dev)[..., None], np.float32(0.5), correct)  # no winner: guessing
    test = correct.mean(axis=2, dtype=float)
    grid, random = chances(dev, grid_rates)
    rng, gaps = np.random.default_rng(seed), []
    _, networks, reviews = correct.shape
    for _ in range(RESAMPLES):  # the networks and the test reviews are only a sample
        drawn = rng.integers(networks, size=networks)
        weights = np.bincount(rng.integers(reviews, size=reviews), minlength=reviews) / reviews
        again = (correct @ weights.astype(np.float32))[:, drawn]
        grid_again, random_again = chances(dev[:, drawn], grid_rates)
        gaps.append(np.sum((random_again - grid_again) * again))
    gap = stats.percentile_interval(float(np.sum((random - grid) * test)), gaps)
    good = test >= test.max() - CLOSE
    by_placement = np.sum(grid_chances(dev, grid_rates) * test, axis=(1, 2))
    tried = np.array(rates)[placements(len(rates), grid_rates)]
    return Fair(
        rates=rates,
        networks=networks,
        grid_rates=grid_rates,
        budget=grid_rates * networks,
        dev=dev,
        test=test,
        grid_mean=float(np.sum(grid * test)),
        random_mean=float(np.sum(random * test)),
        placements=len(by_placement),
        grid_worst=float(by_placement.min()),
        grid_best=float(by_placement.max()),
        worst_rates=tried[by_placement.argmin()].tolist(),
        best_rates=tried[by_placement.argmax()].tolist(),
        grid_good=float(grid[good].sum()),
        random_good=float(random[good].sum()),
        gap=gap,
        verdict=stats.verdict(gap, "random", "grid", least=WORTH_A_WIN),
        as_script=True,
    )


def sweep(
    knobs: Knobs, trainer: GRUTrainer, train_one: TrainOne, draws: Sequence[Config], grid_rates: int
) -> Fair | None:
    """None if every network diverged."""
    rates = [rounded({"lr": rate})["lr"] for rate in np.geomspace(*knobs.sweep_range, knobs.sweep)]
    networks = small_networks(draws)
    configs = [rounded(network | {"lr": rate}) for rate in rates for network in networks]
    trials = trainer.map(train_one, configs, knobs.epochs, "sweep")
    dev = np.reshape([trial["dev"] for trial in trials], (len(rates), len(networks)))
    if np.isnan(dev).all():
        return None
    correct = trainer.score(trials, trainer.data.test).reshape(*dev.shape, -1)
    return replay(rates, dev, correct, min(grid_rates, len(rates)), knobs.seed)
