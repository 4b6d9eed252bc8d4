"""Lesson 03's sweep: what if neither search knew where the good learning rates are?

The *sweep* trains a few small networks once at each of many learning rates, over a wide range.
out/03.json calls it "fair", and the keys of its sentences say "fair", "sweep" or "wide".

Both searches are then replayed on the sweep's scores, exactly: log-uniform random search over every
possible sample, and an evenly spaced grid in every *placement*, which is one choice of its rates
among the sweep's. That is theory, and holds for the script only while its searches are like these.
"""

import math
from collections.abc import Sequence
from typing import TypedDict

from lecture08.chapters.real_search.knobs import (
    PLAIN_SWEEP_NETWORKS,
    SWEEP_HIDDEN,
    SWEEP_NETWORKS,
    Knobs,
)
from lecture08.chapters.real_search.space import Space
from lecture08.engine.gru_plain import TrainOne
from lecture08.engine.protocol import Trainer
from lecture08.search import stats
from lecture08.search.space import Config, rounded
from lecture08.search.stats import Estimate

import numpy as np

CLOSE = 0.05  # A search that ends this near the best network has found a good one.
WORTH_A_WIN = 0.01  # A smaller gap between the searches is a tie, however sure we are of it.
PLACEMENT_GAP = 2 * WORTH_A_WIN  # One placement of the grid must differ by this much to count.
RESAMPLES = 400  # The bootstrap of the gap draws this many samples.

# In a replay these stand in for a validation accuracy, so that neither beats a finished trial.
DIVERGED = -1
NOT_TRIED = -2


class Sweep(TypedDict):
    """The sweep's scores, and how both searches do when they are replayed on them."""

    rates: list[float]
    networks: int
    grid_rates: int  # how many of the rates a grid tries, each with every network
    budget: int  # the trials of each search
    dev: np.ndarray  # accuracies, as [rate, network]
    test: np.ndarray
    grid_mean: float  # the winner's test accuracy, on average
    random_mean: float
    placements: int  # how many placements the grid has
    grid_worst: float  # the winner's test accuracy, with the worst placement
    grid_best: float
    worst_rates: list[float]  # the rates of the worst placement
    best_rates: list[float]
    grid_good: float  # the share of searches that end CLOSE to the best network
    random_good: float
    gap: Estimate  # random minus grid
    verdict: str  # "grid", "random" or "tie"
    as_script: bool  # whether the script samples its rates and picks its winners as the replays do


def placement_matters(sweep: Sweep) -> bool:
    """Whether the grid does clearly better in its best placement than in its worst."""
    return sweep["grid_best"] - sweep["grid_worst"] > PLACEMENT_GAP


def other_cells(space: Space) -> int:
    """How many of the grid's cells share one learning rate."""
    return math.prod(len(values) for name, values in space.grid.items() if name != "lr")


def grid_has_room(knobs: Knobs, space: Space) -> bool:
    """Whether the grid tries as many rates as random search does, or as the sweep would."""
    return other_cells(space) == 1 or len(space.grid["lr"]) >= knobs.sweep


def small_networks(random_configs: Sequence[Config]) -> list[Config]:
    """The first few random configurations, each cut down to a small hidden size of its own."""
    networks = [dict(config) for config in random_configs[:SWEEP_NETWORKS]]
    for i, network in enumerate(networks):
        if isinstance(network.get("hidden"), int):
            network["hidden"] = min(network["hidden"], SWEEP_HIDDEN - i)
    return networks


def placements(sweep_rates: int, grid_rates: int) -> np.ndarray:
    """Every way to space a grid's rates evenly among the sweep's, as rows of indices.

    For 2 rates among 16, the rows are [0, 8], [1, 9] and so on up to [7, 15].
    """
    offsets = np.arange(sweep_rates)[:, None]
    steps = np.arange(grid_rates) * sweep_rates
    return np.unique((offsets + steps) // grid_rates, axis=0)


def chances_by_placement(dev: np.ndarray, grid_rates: int) -> np.ndarray:
    """Each trial's chance of winning, as [placement, rate, network]. Tied trials share it."""
    rate_indices = placements(len(dev), grid_rates)
    is_tried = np.zeros((len(rate_indices), len(dev)), dtype=bool)  # [placement, rate]
    np.put_along_axis(is_tried, rate_indices, True, axis=1)
    scores = np.where(is_tried[:, :, None], np.nan_to_num(dev, nan=DIVERGED), NOT_TRIED)
    is_best = scores == scores.max(axis=(1, 2), keepdims=True)
    return is_best / is_best.sum(axis=(1, 2), keepdims=True)


def winning_chances(dev: np.ndarray, grid_rates: int, budget: int) -> tuple[np.ndarray, np.ndarray]:
    """Each [rate, network]'s chance of winning a grid search, and a random search of `budget`."""
    grid_chances = chances_by_placement(dev, grid_rates).mean(axis=0)
    random_chances = stats.chances_to_win(dev.ravel(), budget).reshape(dev.shape)
    return grid_chances, random_chances


def bootstrap_gaps(
    dev: np.ndarray, correct: np.ndarray, grid_rates: int, budget: int, seed: int
) -> list[float]:
    """Random search's lead over the grid, for each resample of the networks and test reviews."""
    rng = np.random.default_rng(seed)
    _, networks, reviews = correct.shape
    gaps = []
    for _ in range(RESAMPLES):
        drawn_networks = rng.integers(networks, size=networks)
        drawn_reviews = rng.integers(reviews, size=reviews)
        weights = np.bincount(drawn_reviews, minlength=reviews) / reviews
        test = (correct @ weights.astype(np.float32))[:, drawn_networks]
        grid_chances, random_chances = winning_chances(dev[:, drawn_networks], grid_rates, budget)
        gaps.append(np.sum((random_chances - grid_chances) * test))
    return gaps


def replay(
    rates: list[float],
    dev: np.ndarray,
    correct: np.ndarray,
    grid_rates: int,
    seed: int,
    guessing: float = 0.5,
    budget: int = 0,
) -> Sweep:
    """Replay both searches on dev[rate, network] and correct[rate, network, test example].

    Both have this `budget`, or else one trial for each network at each of the grid's rates.
    """
    # A network that diverged is scored as if it guessed.
    diverged = np.isnan(dev)
    correct = np.where(diverged[..., None], np.float32(guessing), correct)
    test = correct.mean(axis=2, dtype=float)
    _, networks = test.shape
    is_good = test >= test.max() - CLOSE

    budget = budget or grid_rates * networks
    grid_chances, random_chances = winning_chances(dev, grid_rates, budget)
    mean_gap = float(np.sum((random_chances - grid_chances) * test))
    gap = stats.percentile_interval(
        mean_gap, bootstrap_gaps(dev, correct, grid_rates, budget, seed)
    )

    test_by_placement = np.sum(chances_by_placement(dev, grid_rates) * test, axis=(1, 2))
    rates_by_placement = np.array(rates)[placements(len(rates), grid_rates)]
    return Sweep(
        rates=rates,
        networks=networks,
        grid_rates=grid_rates,
        budget=budget,
        dev=dev,
        test=test,
        grid_mean=float(np.sum(grid_chances * test)),
        random_mean=float(np.sum(random_chances * test)),
        placements=len(test_by_placement),
        grid_worst=float(test_by_placement.min()),
        grid_best=float(test_by_placement.max()),
        worst_rates=rates_by_placement[test_by_placement.argmin()].tolist(),
        best_rates=rates_by_placement[test_by_placement.argmax()].tolist(),
        grid_good=float(grid_chances[is_good].sum()),
        random_good=float(random_chances[is_good].sum()),
        gap=gap,
        verdict=stats.verdict(gap, above="random", below="grid", least=WORTH_A_WIN),
        as_script=True,  # `results.analyse` corrects this once it has looked at the script.
    )


def run_sweep(
    knobs: Knobs,
    trainer: Trainer,
    train_one: TrainOne,
    random_configs: Sequence[Config],
    space: Space,
) -> Sweep | None:
    """Train the small networks at every rate, and replay both searches. None if all diverge."""
    rates = [rounded({"lr": rate})["lr"] for rate in np.geomspace(*knobs.sweep_range, knobs.sweep)]
    networks = random_configs[:SWEEP_NETWORKS] if knobs.model else small_networks(random_configs)
    networks = networks[: other_cells(space)]
    if trainer.summary()["engine"] == "plain" and knobs.engine == "auto":
        networks = networks[:PLAIN_SWEEP_NETWORKS]
    configs = [rounded(network | {"lr": rate}) for rate in rates for network in networks]
    trials = trainer.map(train_one, configs, knobs.epochs, "sweep")
    dev = np.reshape([trial["dev"] for trial in trials], (len(rates), len(networks)))
    if np.isnan(dev).all():
        return None
    correct = trainer.score(trials, trainer.data.test).reshape(*dev.shape, -1)
    guessing = trainer.data.facts["majority"]
    grid_rates = len(space.grid["lr"])
    budget = grid_rates * other_cells(space)
    return replay(rates, dev, correct, grid_rates, knobs.seed, guessing, budget)
