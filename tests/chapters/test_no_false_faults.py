"""The shipped scripts have no fault, under 200 random settings."""

import runpy
from types import SimpleNamespace

from lecture08.chapters.bayesian.walk import Method, walk
from lecture08.chapters.grid_vs_random import faults as faults_01
from lecture08.chapters.halving import faults as faults_06
from lecture08.chapters.halving.results import Experiment
from lecture08.chapters.log_scale import faults as faults_02
from lecture08.chapters.nested import faults as faults_08
from lecture08.chapters.own_search.held_out import faults_of, rows_used
from lecture08.chapters.polynomial_grid import faults as faults_05
from lecture08.chapters.real_search import faults as faults_03
from lecture08.chapters.winners_curse import faults as faults_04
from lecture08.files import catalogue
from lecture08.script import Script

import numpy as np
import pytest


def log_range(rng, lowest, highest):
    low, high = np.sort(10 ** rng.uniform(lowest, highest, 2))
    return low, rng.choice([high, low * (1 + 10 ** rng.uniform(-8, 0))])


def lesson_01(script, knobs, rng):
    return faults_01.find(script, knobs(peak=rng.random(), sides=rng.integers(1, 41, 2)))


def lesson_02(script, knobs, rng):
    low, high = log_range(rng, -29, 29)
    return faults_02.find(script, knobs(low=low, high=high))


def lesson_03(script, knobs, rng):
    config = script.namespace["random_config"](knobs(lr_range=log_range(rng, -11, 9)), rng)
    return faults_03.find(script, config)


def lesson_04(script, knobs, rng):
    return faults_04.find(script, knobs(accuracy=rng.random(), candidates=rng.integers(1, 999, 3)))


def lesson_05(script, knobs, rng):
    trainer = SimpleNamespace(data=script.namespace["make_data"](knobs()))
    return faults_05.find(script, SimpleNamespace(trainer=trainer))


def lesson_06(script, knobs, rng):
    sizes = dict(
        configs=rng.integers(1, 99), eta=rng.integers(2, 9), max_epochs=rng.integers(1, 99)
    )
    own, names = knobs(**sizes, lr_range=log_range(rng, -11, 9)), script.namespace
    cuts = names["most_cuts"](own.max_epochs, own.eta)
    schedule = names["rungs"](own.configs, own.max_epochs, own.eta, cuts)
    return faults_06.find(script, own, Experiment(SimpleNamespace(history=[]), schedule, [], []))


def lesson_07(script, knobs, rng):
    names = "choose_problem", "bayesian_search", "expected_improvement"
    watched = walk(Method(*map(script.namespace.get, names)), script, rng)
    assert watched.rule == "expected_improvement"
    return watched.faults


def lesson_08(script, knobs, rng):
    return faults_08.find(script)


def lesson_09(script, knobs, rng):
    search = SimpleNamespace(cv_results_={"params": [{}, {}]})
    used = rows_used(script, knobs(rows=rng.integers(40, 500)), search)
    assert used.searched and used.scored
    return faults_of(used)


# How many settings each gets. Lesson 08's checks do not read the knobs.
SETTINGS = {"01": 20, "02": 50, "03": 20, "04": 20, "05": 20, "06": 30, "07": 20, "08": 1, "09": 19}


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("number", SETTINGS)
def test_no_setting_raises_a_fault(number):
    namespace = runpy.run_path(str(catalogue.script(number)))["experiment"].__globals__
    rng = np.random.default_rng(int(number))

    def knobs(**values):
        return namespace["Knobs"](seed=rng.integers(2**32), **values)

    for _ in range(SETTINGS[number]):
        assert globals()[f"lesson_{number}"](Script(namespace, number), knobs, rng) == []
