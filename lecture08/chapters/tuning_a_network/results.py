"""From lesson 11's experiment to its results. A *round* is one batch of the search's trials."""

from typing import Literal, NamedTuple, TypedDict

from lecture08.chapters.tuning_a_network.knobs import Knobs
from lecture08.chapters.tuning_a_network.runs_to_read import Run, run_of, runs_to_read
from lecture08.engine.protocol import Trainer, Trial
from lecture08.engine.trials import Training
from lecture08.files.review_file import Facts
from lecture08.search import stats
from lecture08.search.space import Config
from lecture08.search.stats import Estimate

import numpy as np


class Experiment(NamedTuple):
    """What the script's `experiment` returns."""

    trainer: Trainer
    baseline: Trial  # the first run of the defaults
    rounds: list[list[Trial]]
    defaults: Config
    tuned: Config
    defaults_correct: np.ndarray  # [run, test example]
    tuned_correct: np.ndarray


class Point(TypedDict):
    lr: float
    dev: float  # NaN if the trial diverged


class Round(TypedDict):
    trials: list[Point]
    best: Point  # of this round and the earlier ones
    edge: Literal["low", "high"] | None  # of all the rates so far, at which that lies


class Retrained(TypedDict):
    config: Config
    test: float  # the mean of the runs
    runs: list[float]  # each run's test accuracy


class Results(Training):
    data: Facts
    baseline: Run
    baseline_dev: float
    curves: list[Run]  # those that the class reads
    rounds: list[Round]
    defaults: Retrained
    tuned: Retrained
    gap: Estimate  # tuned minus defaults
    verdict: str  # "tuned", "defaults" or "tie"


def rounds_of(run: Experiment) -> list[Round]:
    rounds = []
    so_far: list[Point] = []
    for trials in run.rounds:
        points = [Point(lr=trial["lr"], dev=trial["dev"]) for trial in trials]
        so_far += points
        best = so_far[stats.best_index([point["dev"] for point in so_far]) or 0]
        rates = [point["lr"] for point in so_far]
        this_round = Round(trials=points, best=best, edge=None)
        if best["lr"] == max(rates):
            this_round["edge"] = "high"
        elif best["lr"] == min(rates):
            this_round["edge"] = "low"
        rounds.append(this_round)
    return rounds


def retrained(config: Config, correct: np.ndarray) -> Retrained:
    return Retrained(config=config, test=correct.mean(), runs=correct.mean(axis=1).tolist())


def analyse(knobs: Knobs, run: Experiment) -> Results:
    trainer = run.trainer
    defaults_correct = np.atleast_2d(run.defaults_correct)
    tuned_correct = np.atleast_2d(run.tuned_correct)
    gap = stats.gap_on_test(defaults_correct, tuned_correct)
    return Results(
        data=trainer.data.facts,
        baseline=run_of(run.baseline, trainer),
        baseline_dev=run.baseline["dev"],
        curves=runs_to_read(knobs, trainer, run.defaults, run.tuned),
        rounds=rounds_of(run),
        defaults=retrained(run.defaults, defaults_correct),
        tuned=retrained(run.tuned, tuned_correct),
        gap=gap,
        verdict=stats.verdict(gap, above="tuned", below="defaults"),
        **trainer.summary(),
    )
