"""Checks of lesson 06's functions."""

from contextlib import suppress
from types import SimpleNamespace

from lecture08.chapters.halving.results import Experiment, Knobs, Schedule, Train, epochs_trained
from lecture08.chapters.reviews.knobs import axes_of
from lecture08.chapters.reviews.stand_ins import MadeUpTrainer
from lecture08.script import Enough, Fault, Function, Script
from lecture08.search import checks
from lecture08.search.checks import Finding, Pick

import numpy as np

PLAN = [(27, 1), (9, 3), (3, 9)]


def log_uniform(function: Function, knobs: Knobs) -> Finding | None:
    rng, rates = np.random.default_rng(0), axes_of(knobs)["lr"]
    drawn = [function(rng, rates.low, rates.high) for _ in range(1000)]
    return checks.draws_on_scale(drawn, rates, "lr")


def cost(function: Function, schedule: Schedule) -> Finding | None:
    said, spent = function(list(schedule)), checks.epochs_in(schedule)
    return None if said == spent else Finding("wrong_cost", dict(said=said, spent=spent))


def experiment(function: Function, knobs: Knobs, script: Script) -> Finding | None:
    """Let it run its halving on made-up scores, and no further."""
    distinct = knobs.but(configs=8, recorded=8, lr_range=(1e-5, 1))
    halving = script.namespace["successive_halving"]

    def choose(validation: np.ndarray, test: np.ndarray) -> Pick:
        trainer, winners = MadeUpTrainer(validation, test), []

        def halve_and_stop(schedule: Schedule, train: Train) -> None:
            train(list(range(len(validation))), 1)  # so that the trainer meets them in this order
            winners.append(halving(schedule, train)[-1][0])
            raise Enough

        stand_ins = dict(
            GRUTrainer=lambda *arguments, **options: trainer,
            reviews=SimpleNamespace(load=lambda *arguments: trainer.data),
            successive_halving=halve_and_stop,
        )
        with script.replaced(**stand_ins), suppress(Enough):
            function(distinct)
        return Pick(winners[0])

    return checks.selection(choose)


def find(script: Script, knobs: Knobs, run: Experiment | None = None) -> list[Fault]:
    """`run` is None with --schedule-only, which uses few of the functions."""
    schedule = run.schedule if run else PLAN
    faults = script.check("cost(schedule)", cost, schedule)
    if not run:
        return faults

    def overspends(_: Function) -> Finding | None:
        spent, planned = epochs_trained(run), checks.epochs_in(schedule)
        return checks.spends(max(spent, planned), planned, "epochs")

    # A fault of successive_halving would show in the experiment too, and is named only once.
    halving = (
        script.check("successive_halving(schedule, train)", checks.cuts, schedule)
        or script.check("experiment(knobs)", overspends)
        or script.check("experiment(knobs)", experiment, knobs, script)
    )
    return script.check("log_uniform(rng, low, high)", log_uniform, knobs) + halving + faults
