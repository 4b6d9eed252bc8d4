"""From lesson 06's one real run, and its finished curves, to its results."""

from collections.abc import Callable
from typing import NamedTuple, TypedDict

from lecture08.chapters.halving import replay
from lecture08.chapters.halving.knobs import Knobs
from lecture08.chapters.halving.replay import Replay, Search
from lecture08.chapters.reviews import more_data
from lecture08.chapters.reviews.baseline import Tuned, baseline
from lecture08.chapters.reviews.knobs import axes_of
from lecture08.chapters.reviews.more_data import MoreData
from lecture08.engine.gru_trainer import GRUTrainer, Trial
from lecture08.search.space import Config, sample, seed_for

import numpy as np

Schedule = list[tuple[int, int]]  # for each rung: configurations, and the epochs each has had
Train = Callable[[list[int], int], list[float]]  # configurations' numbers, epochs -> scores


class Experiment(NamedTuple):
    trainer: GRUTrainer
    schedule: Schedule
    rankings: list[list[int]]  # who was left on each rung, best first
    finished: list[Trial]  # every configuration, trained to the end


class Brackets(TypedDict):
    brackets: list[Schedule]
    bracket_costs: list[int]


class Results(Brackets, Tuned):
    schedule: Schedule
    epochs: dict[str, int]  # spent by each kind of search
    rivals: int  # full trials that halving's epochs would buy
    survivors: list[list[int]]
    hindsight: Trial | None  # the best of halving's starters, had all been finished
    replay: Replay | None
    more_data: MoreData | None


def random_configs(knobs: Knobs) -> list[Config]:
    """Halving starts with the first of these. The rest only add curves to replay."""
    axes = axes_of(knobs)
    configs = sample(axes, max(knobs.recorded, knobs.configs), seed_for(knobs.seed, "halving"))
    for config in configs:
        config["warmup"] = knobs.warmup if axes["lr"].position(config["lr"]) > 0.5 else 0
    return configs


def analyse(
    knobs: Knobs,
    experiment: Experiment,
    brackets: Brackets,
    search: Search,
    cost: Callable[[Schedule], int],
) -> Results:
    trainer, schedule, rankings, trials = experiment
    for trial, correct in zip(trials, trainer.score(trials, trainer.data.test), strict=True):
        trial["test"], trial["_test"] = correct.mean(), correct
    rivals = min(max(cost(schedule) // knobs.max_epochs, 1), knobs.configs)
    plans = {"halving": schedule, "random": [(rivals, knobs.max_epochs)]}
    winners = {
        "halving": replay.best_of(trials, np.array(rankings[-1])),
        "random": replay.best_of(trials, np.arange(rivals)),
    }
    results = Results(
        **brackets,
        data=trainer.data.facts,
        schedule=schedule,
        epochs={method: cost(plan) for method, plan in plans.items()},
        rivals=rivals,
        survivors=rankings,
        trials=trials,
        winners=winners,
        hindsight=replay.best_of(trials, np.arange(knobs.configs)),
        replay=replay.judge(search, cost, plans, trials, knobs.replays, knobs.seed),
        more_data=None,
        **baseline(trainer.data, winners, cached=not knobs.no_cache),
        **trainer.summary(),
    )
    results["more_data"] = more_data.propose(knobs, trainer, results)
    return results
