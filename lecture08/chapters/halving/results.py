"""Turn one real run of halving, and its finished learning curves, into lesson 06's results.

A *rung* is one round of halving. A *starter* is a configuration on the first rung.
"""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypedDict

from lecture08.chapters.halving import replay
from lecture08.chapters.halving.knobs import Knobs
from lecture08.chapters.halving.replay import Replay, Search
from lecture08.chapters.reviews import more_data
from lecture08.chapters.reviews.baseline import Tuned, baseline
from lecture08.chapters.reviews.more_data import MoreData
from lecture08.engine.protocol import DEFAULTS, Trainer, Trial
from lecture08.search import stats
from lecture08.search.checks import Meter

import numpy as np

Schedule = list[tuple[int, int]]  # for each rung: configurations, and the epochs each has had
Train = Callable[[list[int], int], list[float]]  # configurations' numbers, epochs -> scores


class Experiment(NamedTuple):
    """What the script's `experiment` returns."""

    trainer: Trainer
    schedule: Schedule
    rankings: list[list[int]]  # who was left on each rung, best first
    finished: list[Trial]  # every configuration, trained to the end


class Brackets(TypedDict):
    """Hyperband's schedules, boldest first, and the epochs that each costs."""

    brackets: list[Schedule]
    bracket_costs: list[int]


class Results(Brackets, Tuned):
    """The results in out/06.json."""

    schedule: Schedule
    epochs: dict[str, int]  # spent by each kind of search
    rivals: int  # the trials that random search can finish with halving's epochs
    survivors: list[list[int]]  # who was left on each rung, best first
    hindsight: Trial | None  # the best of halving's starters, had all been finished
    early_agreement: float  # the rank correlation of the first rung's scores with the final ones
    replay: Replay | None
    more_data: MoreData | None
    unused: list[str]  # hyperparameters that a model file never reads
    restarted: bool  # whether some survivors had to be trained again from the start


def epochs_trained(run: Experiment) -> int:
    """The new epochs that the trainer was asked for, apart from those that finish every curve."""
    finished_ids = {id(trial) for trial in run.finished}
    epochs_reached: dict[object, int] = {}
    for call in run.trainer.history:
        # Two configurations may be equal by chance. Within one call, each copy counts separately.
        copies: Counter[object] = Counter()
        for trial in call:
            if id(trial) in finished_ids:
                continue
            network = trial["_seed"]  # the same for every length of training
            copies[network] += 1
            key = network, copies[network]
            epochs_reached[key] = max(epochs_reached.get(key, 0), trial["_epochs"])
    return sum(epochs_reached.values())


def epochs_replayed(search: Search, curves: np.ndarray, plan: Schedule) -> int:
    """What the script's halving spends when it is given this plan."""
    starters, _ = plan[0]
    # np.resize repeats the curves if the plan has more starters than were recorded.
    meter = Meter(np.resize(curves, (starters, curves.shape[1])))
    search(plan, meter)
    return meter.spent


def add_test_scores(trainer: Trainer, trials: list[Trial]) -> None:
    """Give each trial its test accuracy, and which test reviews it gets right."""
    for trial, correct in zip(trials, trainer.score(trials, trainer.data.test), strict=True):
        trial["test"] = correct.mean()
        trial["_test"] = correct


def early_agreement(curves: np.ndarray, schedule: Schedule) -> float:
    """Spearman's rank correlation of the scores on the first rung with the final scores."""
    scores = np.nan_to_num(curves)  # [configuration, epoch]
    _, first_epochs = schedule[0]
    first_rung = min(first_epochs, curves.shape[1]) - 1
    return stats.correlation(stats.ranks(scores[:, first_rung]), stats.ranks(scores[:, -1]))


def is_clearly_better(trial: Trial, other: Trial) -> bool:
    """Whether a trial leads by more than the validation set's noise, each at its best epoch."""
    first, second = (each["_correct"][each["curve"].argmax()] for each in (trial, other))
    return stats.mean_interval(first.astype(int) - second)["low"] > 0


def analyse(knobs: Knobs, experiment: Experiment, brackets: Brackets, search: Search) -> Results:
    """Compare halving with random search, in the one real run and in many replays."""
    trainer, schedule, rankings, trials = experiment
    add_test_scores(trainer, trials)
    curves = replay.Recording(trials, knobs.max_epochs).curves
    cost = partial(epochs_replayed, search, curves)

    # Random search gets the epochs that halving really spent, which an edit may have raised.
    spent = max(epochs_trained(experiment), cost(schedule))
    affordable_trials = max(spent // knobs.max_epochs, 1)
    random_trials = min(affordable_trials, knobs.configs)
    plans = {"halving": schedule, "random": [(random_trials, knobs.max_epochs)]}
    first_on_last_rung = rankings[-1][:1]
    winners = {
        "halving": replay.best_of(trials, np.array(first_on_last_rung)),
        "random": replay.best_of(trials, np.arange(random_trials)),
    }
    guessing = trainer.data.facts["majority"]
    results = Results(
        **brackets,
        data=trainer.data.facts,
        schedule=schedule,
        epochs={"halving": spent, "random": random_trials * knobs.max_epochs},
        rivals=random_trials,
        survivors=rankings,
        trials=trials,
        winners=winners,
        hindsight=replay.best_of(trials, np.arange(knobs.configs)),
        early_agreement=early_agreement(curves, schedule),
        replay=replay.judge(search, cost, plans, trials, knobs.replays, knobs.seed, guessing),
        more_data=None,
        unused=[name for name in DEFAULTS if name not in trainer.read],
        restarted=trainer.restarted,
        **baseline(trainer.data, winners, cached=not knobs.no_cache),
        **trainer.summary(),
    )
    results["more_data"] = more_data.propose(knobs, trainer, results)
    return results
