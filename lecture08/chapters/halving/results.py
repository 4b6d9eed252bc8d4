"""What lesson 06's knobs allow, and its results from one real run and its finished curves."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypedDict

from lecture08.chapters.halving import replay
from lecture08.chapters.halving.replay import Replay, Search
from lecture08.chapters.reviews import more_data
from lecture08.chapters.reviews.baseline import Tuned, baseline
from lecture08.chapters.reviews.knobs import FileKnobs, axes_of, middle_width
from lecture08.chapters.reviews.more_data import MoreData
from lecture08.engine.gru_trainer import GRUTrainer, Trial
from lecture08.knobs import Planned, Range, at_most
from lecture08.search import stats
from lecture08.search.checks import Meter
from lecture08.search.space import Config, sample, seed_for

import numpy as np

Schedule = list[tuple[int, int]]  # for each rung: configurations, and the epochs each has had
Train = Callable[[list[int], int], list[float]]  # configurations' numbers, epochs -> scores


class Knobs(FileKnobs):
    configs: int
    eta: int
    max_epochs: int
    warmup: int
    lr_range: Range
    hidden_range: tuple[int, int]
    dropout_range: Range
    weight_decay_range: Range
    train_size: int
    dev_size: int
    test_size: int
    recorded: int
    replays: int
    schedule_only: bool

    LIMITS = dict(configs=(1, 1000), eta=(2, 100), max_epochs=(1, 1_000_000))
    LIMITS |= dict(warmup=(0, 243), recorded=(2, 1000), replays=(100, 20_000))
    QUICK = dict(
        train_size=64, dev_size=100, test_size=200, hidden_range=(8, 16), replays=200, recorded=45
    )

    def planned(self) -> list[Planned]:
        finished = Planned(max(self.recorded, self.configs), middle_width(self), self.max_epochs)
        return [finished, finished._replace(trials=self.configs // self.eta)]  # and the rungs

    def check(self) -> None:
        if not self.schedule_only:
            at_most(self.max_epochs, 243, "--max-epochs, without --schedule-only,")
            marks = max(self.recorded, self.configs) * self.max_epochs * self.dev_size
            at_most(marks, 500_000_000, "--recorded x --max-epochs x --dev-size")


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
    early_agreement: float  # the rank correlation of the first rung's scores with the final ones
    replay: Replay | None
    more_data: MoreData | None


def random_configs(knobs: Knobs) -> list[Config]:
    """For released copies of the script, which have no random_config of their own."""
    axes = axes_of(knobs)
    configs = sample(axes, max(knobs.recorded, knobs.configs), seed_for(knobs.seed, "halving"))
    for config in configs:
        config["warmup"] = knobs.warmup if axes["lr"].position(config["lr"]) > 0.5 else 0
    return configs


def epochs_trained(run: Experiment) -> int:
    """The new epochs that the trainer was asked for, apart from those that finish every curve."""
    reached: dict[object, int] = {}
    finished = set(map(id, run.finished))
    for call in run.trainer.history:
        trials = [record for record in call if id(record) not in finished]
        copies: Counter[object] = Counter()  # two configurations may be the same by chance
        for trial in (record["_trial"] for record in trials):
            same = trial._replace(epochs=0)
            copies[same] += 1
            reached[same, copies[same]] = max(reached.get((same, copies[same]), 0), trial.epochs)
    return sum(reached.values())


def epochs_replayed(search: Search, curves: np.ndarray, plan: Schedule) -> int:
    """What the script's halving spends when it is given this plan."""
    meter = Meter(np.resize(curves, (plan[0][0], curves.shape[1])))
    search(plan, meter)
    return meter.spent


def analyse(knobs: Knobs, experiment: Experiment, brackets: Brackets, search: Search) -> Results:
    trainer, schedule, rankings, trials = experiment
    for trial, correct in zip(trials, trainer.score(trials, trainer.data.test), strict=True):
        trial["test"], trial["_test"] = correct.mean(), correct
    curves = replay.Recording(trials, knobs.max_epochs).curves
    cost = partial(epochs_replayed, search, curves)
    spent = max(epochs_trained(experiment), cost(schedule))
    rivals = min(max(spent // knobs.max_epochs, 1), knobs.configs)
    ranks = np.nan_to_num(curves).argsort(axis=0).argsort(axis=0)
    plans = {"halving": schedule, "random": [(rivals, knobs.max_epochs)]}
    winners = {
        "halving": replay.best_of(trials, np.array(rankings[-1][:1])),
        "random": replay.best_of(trials, np.arange(rivals)),
    }
    results = Results(
        **brackets,
        data=trainer.data.facts,
        schedule=schedule,
        epochs={"halving": spent, "random": rivals * knobs.max_epochs},
        rivals=rivals,
        survivors=rankings,
        trials=trials,
        winners=winners,
        hindsight=replay.best_of(trials, np.arange(knobs.configs)),
        early_agreement=stats.correlation(
            ranks[:, min(schedule[0][1], len(ranks.T)) - 1], ranks[:, -1]
        ),
        replay=replay.judge(search, cost, plans, trials, knobs.replays, knobs.seed),
        more_data=None,
        **baseline(trainer.data, winners, cached=not knobs.no_cache),
        **trainer.summary(),
    )
    results["more_data"] = more_data.propose(knobs, trainer, results)
    return results
