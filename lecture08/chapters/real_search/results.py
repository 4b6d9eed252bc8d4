"""From lesson 03's searches to its results: retraining, repeats, and what mattered."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypedDict

from lecture08.chapters.real_search.fair import Sweep, grid_has_room, run_sweep
from lecture08.chapters.real_search.knobs import Knobs
from lecture08.chapters.real_search.space import Space, space_of
from lecture08.chapters.reviews import more_data
from lecture08.chapters.reviews.baseline import Tuned, Winners, baseline
from lecture08.chapters.reviews.more_data import MoreData
from lecture08.engine.gru_plain import TrainOne
from lecture08.engine.protocol import DEFAULTS, Trainer, Trial
from lecture08.search import diagnosis, next_search, stats
from lecture08.search.diagnosis import Influence
from lecture08.search.next_search import End
from lecture08.search.space import Axis, Config, Linear, Log, is_number, native
from lecture08.search.stats import Estimate

import numpy as np

RandomConfig = Callable[[Any, np.random.Generator], Config]

SAMPLED_CONFIGS = 2000  # random_config is called this often, to learn its ranges and scales.
LEVEL = 0.005  # Accuracies that are closer than this are level.
NARROW_FACTOR = 3  # Within this factor, uniform and log-uniform draws look alike.


class Search(NamedTuple):
    trials: list[Trial]
    best: Trial | None  # None if every trial diverged
    test_accuracy: float | None


class Experiment(NamedTuple):
    trainer: Trainer
    grid_searches: list[Search]  # one for each repeat
    random_searches: list[Search]


class Retrained(TypedDict):
    grid: np.ndarray  # the test accuracy on each fresh seed
    random: np.ndarray
    gap: Estimate  # random minus grid


class Repeats(TypedDict):
    tests: list[dict[str, float]]  # for each repeat, each search's test accuracy
    wins: int  # the repeats that random search won
    ties: int
    losses: int
    random_win_rate: Estimate


class Results(Tuned, Influence):
    retrained: Retrained | None  # both winners, trained again on fresh seeds
    repeats: Repeats
    fair: Sweep | None  # both searches, replayed on a wide sweep of learning rates
    climbing: dict[str, End]  # the end of each random range that the best values reach
    unused: list[str]  # hyperparameters that are searched, but that train_one never reads
    held: Config  # those that train_one reads but a search leaves out, with their defaults
    more_data: MoreData | None  # a proposal to train on more of the user's file
    _space: Space


def trials_of(results: Results, method: str) -> list[Trial]:
    """The trials of the first "grid" search or of the first "random" search."""
    return [trial for trial in results["trials"] if trial["method"] == method]


def finished(trials: Sequence[Trial]) -> list[Trial]:
    """The trials that did not diverge."""
    return [trial for trial in trials if trial["status"] == "ok"]


def retrained_runs(retrained: Retrained) -> dict[str, list[float]]:
    """Each search's test accuracies on the fresh seeds."""
    return {"grid": list(retrained["grid"]), "random": list(retrained["random"])}


def retrain(
    knobs: Knobs, trainer: Trainer, train_one: TrainOne, winners: Winners
) -> Retrained | None:
    """Train both winners on fresh seeds. None if a search has no winner, or a run diverges."""
    if not winners["grid"] or not winners["random"]:
        return None
    configs = [winners["grid"]["config"]] * knobs.retrains
    configs += [winners["random"]["config"]] * knobs.retrains
    fresh_seeds = [("fresh", i) for i in range(len(configs))]
    trials = trainer.map(train_one, configs, knobs.epochs, fresh_seeds)
    if any(trial["status"] == "diverged" for trial in trials):
        return None
    grid, random = np.split(trainer.score(trials, trainer.data.test), 2)
    gap = stats.gap_on_test(grid, random)
    return Retrained(grid=grid.mean(axis=1), random=random.mean(axis=1), gap=gap)


def accuracy_or_zero(search: Search) -> float:
    """A search's test accuracy. One with no winner gets 0, so that it loses to any other."""
    return 0 if search.test_accuracy is None else search.test_accuracy


def count_wins(grid_searches: Sequence[Search], random_searches: Sequence[Search]) -> Repeats:
    """Count the repeats that random search wins. In its win rate, a tie counts as half a win."""
    tests = [
        {"grid": accuracy_or_zero(grid), "random": accuracy_or_zero(random)}
        for grid, random in zip(grid_searches, random_searches, strict=True)
    ]
    leads = np.array([pair["random"] - pair["grid"] for pair in tests])
    wins = int(np.sum(leads > 0))
    ties = int(np.sum(leads == 0))
    losses = int(np.sum(leads < 0))
    rate = stats.rate_interval(wins + ties / 2, len(tests))
    return Repeats(tests=tests, wins=wins, ties=ties, losses=losses, random_win_rate=rate)


def influence(space: Space, trials: Sequence[Trial], seed: int) -> Influence:
    """Measure how much each hyperparameter affects the validation score of these trials."""
    rows: Sequence[Any] = finished(trials)
    return diagnosis.influence(rows, [row["dev"] for row in rows], space.varied(), seed)


def poor_ends(trials: Sequence[Trial], name: str, margin: float) -> tuple[bool, bool]:
    """Whether the lowest third of a hyperparameter's values does poorly, and the highest third.

    A third does poorly if its mean accuracy is more than `margin` below that of the best third.
    """
    ordered = sorted(trials, key=lambda trial: trial["config"][name])
    thirds = np.array_split([trial["dev"] for trial in ordered], 3)
    low, middle, high = (third.mean() for third in thirds)
    good_enough = max(low, middle, high) - margin
    return low < good_enough, high < good_enough


def climbing_ends(space: Space, trials: Sequence[Trial], effects: Influence) -> dict[str, End]:
    """The ends of the important ranges at which the score still rises, or is as good as anywhere.

    The second holds only for the most important hyperparameter, since its effect hides the others'.
    """
    configs = [trial["config"] for trial in finished(trials)]
    scores = [trial["dev"] for trial in finished(trials)]
    ends = next_search.still_climbing(configs, scores, space.varied(), effects)
    for name in effects["matters"][:1]:
        if name in space.scales() and all(is_number(config.get(name)) for config in configs):
            low_is_poor, high_is_poor = poor_ends(finished(trials), name, LEVEL)
            if low_is_poor != high_is_poor:
                ends.setdefault(name, "high" if low_is_poor else "low")
    return ends


def looks_log_uniform(rates: Axis) -> bool:
    """Whether the rates are drawn log-uniformly, or from too narrow a range to tell."""
    if isinstance(rates, Linear):
        return rates.high < NARROW_FACTOR * rates.low
    return isinstance(rates, Log)


def took_best(search: Search) -> bool:
    """Whether the search's winner, if it has one, has its highest validation score."""
    if not search.best:
        return True
    scores = [trial["dev"] for trial in finished(search.trials)]
    return search.best["dev"] >= max(scores, default=0)


def winner_of(search: Search, trainer: Trainer) -> Trial | None:
    """The search's best trial, with its test accuracy and the test reviews that it gets right."""
    if not search.best or search.test_accuracy is None:
        return None
    [correct] = trainer.score([search.best], trainer.data.test)
    return search.best | {"test": search.test_accuracy, "_test": correct}


def held_at_default(space: Space, trainer: Trainer) -> Config:
    """The hyperparameters that train_one reads but that a search leaves out, with their values."""
    defaults = {}
    for name, default in DEFAULTS.items():
        if name in trainer.read and not space.in_both(name):
            defaults[name] = default
    return defaults


def analyse(
    knobs: Knobs, experiment: Experiment, random_config: RandomConfig, train_one: TrainOne
) -> Results:
    """Turn the script's searches into results. Only `count_wins` looks past the first repeat."""
    trainer, grid_searches, random_searches = experiment
    grid, random = grid_searches[0], random_searches[0]
    winners: Winners = {}
    for method, search in (("grid", grid), ("random", random)):
        for trial in search.trials:
            trial["method"] = method  # Both searches' trials go into one list in the results.
        winners[method] = winner_of(search, trainer)

    rng = np.random.default_rng(knobs.seed)
    sampled_configs = [native(random_config(knobs, rng)) for _ in range(SAMPLED_CONFIGS)]
    full_space = space_of(knobs, sampled_configs, [trial["config"] for trial in grid.trials])
    unused = [name for name in full_space.names() if name not in trainer.read]
    space = full_space.without(unused)

    sweep = None
    if knobs.sweep and space.in_both("lr") and not grid_has_room(knobs, space):
        sweep = run_sweep(knobs, trainer, train_one, sampled_configs, space)
    if sweep:
        chose_best = took_best(grid) and took_best(random)
        sweep["as_script"] = looks_log_uniform(space.axes["lr"]) and chose_best

    effects = influence(space, random.trials, knobs.seed)
    results = Results(
        data=trainer.data.facts,
        trials=grid.trials + random.trials,
        winners=winners,
        retrained=retrain(knobs, trainer, train_one, winners),
        repeats=count_wins(grid_searches, random_searches),
        fair=sweep,
        climbing=climbing_ends(space, random.trials, effects),
        unused=unused,
        held=held_at_default(full_space, trainer),
        more_data=None,
        _space=space,
        **baseline(trainer.data, winners, cached=not knobs.no_cache),
        **effects,
        **trainer.summary(),
    )
    results["more_data"] = more_data.propose(knobs, trainer, results)
    return results
