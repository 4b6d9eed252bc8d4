"""Best against budget, and telling a random search from other kinds."""

import itertools

from lecture08.search import budget, contest, space
from lecture08.search.space import Linear, Log

import numpy as np
import optuna
import pytest
from pytest import approx

AXES = {"lr": Log(1e-5, 1), "dropout": Linear(0, 0.8)}


def quality(config):
    return -((np.log10(config["lr"]) + 2) ** 2) - 4 * (config["dropout"] - 0.3) ** 2


@pytest.mark.parametrize("seed", range(5))
def test_the_expected_best_is_the_mean_over_every_subset(seed):
    scores = np.random.default_rng(seed).integers(0, 6, 9) / 5
    for point in budget.expected_best(scores, range(1, 10)):
        bests = np.array([max(each) for each in itertools.combinations(scores, point["n"])])
        assert point["value"] == approx(bests.mean())
        assert np.mean((point["low"] <= bests) & (bests <= point["high"])) >= 0.8


def test_the_lead_changes_where_the_closed_form_says():
    risky = np.arange(1, 100) / 100  # the best of n is n / (n + 1)
    found = contest.compare({"steady": np.full(60, 0.87), "risky": risky}, seed=0)
    assert [(lead["group"], lead["start"]) for lead in found.leads] == [("steady", 1), ("risky", 7)]
    assert (found.winner, found.budget, found.gap["value"]) == ("risky", 60, approx(60 / 61 - 0.87))


def test_a_random_search_is_seldom_called_adaptive_and_never_a_grid():
    verdicts = []
    for seed in range(300):
        configs = space.sample(AXES, 40, seed)
        verdicts.append(budget.looks_adaptive(configs, np.array([*map(quality, configs)]), AXES))
        assert not budget.is_grid(configs)
    assert np.mean(verdicts) < 0.025


def test_optunas_default_sampler_mostly_looks_adaptive():
    def objective(trial):
        trial.suggest_float("lr", 1e-5, 1, log=True)
        trial.suggest_float("dropout", 0, 0.8)
        return quality(trial.params)

    verdicts = []
    for seed in range(5):
        sampler = optuna.samplers.TPESampler(seed=seed)
        study = optuna.create_study(direction="maximize", sampler=sampler)
        study.optimize(objective, n_trials=60)
        scores = np.array([trial.value for trial in study.trials])
        verdicts.append(budget.looks_adaptive([t.params for t in study.trials], scores, AXES))
    assert sum(verdicts) >= 4


def test_grids_are_recognised_even_with_a_knob_that_does_not_always_apply():
    rbf = space.grid({"kernel": ["rbf"], "C": [1, 10], "gamma": [0.1, 1]})
    assert budget.is_grid(rbf + space.grid({"kernel": ["linear"], "C": [1, 10, 100]}))
