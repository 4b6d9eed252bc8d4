"""Checks of lesson 06's functions."""

from contextlib import suppress
from types import SimpleNamespace

from lecture08.chapters.halving.knobs import Knobs
from lecture08.chapters.halving.results import Experiment, Schedule, Train, epochs_trained
from lecture08.chapters.reviews.stand_ins import MadeUpTrainer
from lecture08.script import Enough, Fault, Function, Script
from lecture08.search import checks
from lecture08.search.checks import Finding, Pick
from lecture08.search.space import Log

import numpy as np

USUAL_SCHEDULE = [(27, 1), (9, 3), (3, 9)]  # With --schedule-only, `cost` is checked on this.


def check_log_uniform(function: Function, knobs: Knobs) -> Finding | None:
    """Check that `log_uniform` fills the range of learning rates evenly on a log scale."""
    rng = np.random.default_rng(0)
    rates = Log(*knobs.lr_range)
    drawn = [function(rng, rates.low, rates.high) for _ in range(1000)]
    return checks.draws_on_scale(drawn, rates, "lr")


def check_cost(function: Function, schedule: Schedule) -> Finding | None:
    """Check that `cost` gives the epochs that the schedule really spends."""
    claimed = function(list(schedule))
    spent = checks.epochs_in(schedule)
    if claimed == spent:
        return None
    return Finding("wrong_cost", dict(said=claimed, spent=spent))


def check_epochs_spent(_: Function, run: Experiment) -> Finding | None:
    """Check that the run trained no more epochs than its schedule has. Fewer are allowed."""
    spent = epochs_trained(run)
    planned = checks.epochs_in(run.schedule)
    if spent <= planned:
        return None
    return checks.spends(spent, planned, "epochs")


def check_experiment(function: Function, knobs: Knobs, script: Script) -> Finding | None:
    """Check that `experiment` chooses on validation scores.

    It is run with a trainer whose scores are made up, and stopped once halving has a winner.
    """
    # There are 8 made-up scores, and the wide range keeps the 8 configurations different.
    small_knobs = knobs.but(configs=8, recorded=8, lr_range=(1e-5, 1))
    halving = script.namespace["successive_halving"]

    def choose(validation: np.ndarray, test: np.ndarray) -> Pick:
        trainer = MadeUpTrainer(validation, test)
        winners = []

        def halve_and_stop(schedule: Schedule, train: Train) -> None:
            # The trainer hands its scores out in the order in which it first meets the configs.
            train(list(range(len(validation))), 1)
            rankings = halving(schedule, train)
            last_ranking = rankings[-1]
            winners.append(last_ranking[0])
            raise Enough

        stand_ins = dict(
            trainer_for=lambda *arguments, **options: trainer,
            GRUTrainer=lambda *arguments, **options: trainer,
            reviews=SimpleNamespace(load=lambda *arguments: trainer.data),
            successive_halving=halve_and_stop,
        )
        with script.replaced(**stand_ins), suppress(Enough):
            function(small_knobs)
        return Pick(winners[0])

    return checks.selection(choose)


def find(script: Script, knobs: Knobs, run: Experiment | None = None) -> list[Fault]:
    """The faults of the script's functions. With --schedule-only there is no `run`."""
    if run is None:
        return script.check("cost(schedule)", check_cost, USUAL_SCHEDULE)
    cost_faults = script.check("cost(schedule)", check_cost, run.schedule)
    # A fault of successive_halving would show in the experiment too, so only the first is named.
    halving_faults = (
        script.check("successive_halving(schedule, train)", checks.cuts, run.schedule)
        or script.check("experiment(knobs)", check_epochs_spent, run)
        or script.check("experiment(knobs)", check_experiment, knobs, script)
    )
    sampling_faults = script.check("log_uniform(rng, low, high)", check_log_uniform, knobs)
    return sampling_faults + halving_faults + cost_faults
