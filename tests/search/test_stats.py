import math

from lecture08.errors import LessonError
from lecture08.search import space, stats
from lecture08.search.space import Linear, Listed, Log

import numpy as np
import pytest
import scipy
from pytest import approx
from sklearn.model_selection import ParameterGrid

NAN = math.nan


def test_nan_never_wins():
    assert stats.best_index([0.8, NAN, 0.9]) == 2
    assert stats.best_index([NAN, NAN]) is None
    assert -stats.best_so_far([-NAN, -0.5, -0.3])[1:] == approx([0.5, 0.3])


@pytest.mark.parametrize(
    ("steps", "count"), [((1, 1.6, 0.1), 6), ((0.1, 0.4, 0.1), 3), ((8, 64, 5), 12)]
)
def test_a_step_neither_gains_nor_loses_an_end(steps, count):
    values = space.stepped("--x", *steps)
    assert (len(values), values[0]) == (count, steps[0])


def test_decimal_steps_match_whole_number_ranges():
    for start, length, step in np.random.default_rng(0).integers(1, 200, (300, 3)).tolist():
        expected = [i / 1000 for i in range(start, start + length, step)]
        assert space.stepped("--x", start / 1000, (start + length) / 1000, step / 1000) == expected


def test_a_huge_grid_is_refused_before_it_is_built():
    with pytest.raises(LessonError, match="1,000,000,000"):
        space.grid(dict.fromkeys("abc", range(1000)))


@pytest.mark.parametrize("axis", [Linear(1, 10, True), Log(1, 10, True), Listed(range(1, 11))])
def test_a_whole_number_axis_draws_both_ends(axis):
    assert {c["x"] for c in space.sample({"x": axis}, 1000, 0)} == set(range(1, 11))


def test_log_samples_are_log_uniform_and_extend():
    axes = {"x": Log(1e-4, 1), "y": Linear(0, 1)}
    long = space.sample(axes, 2000, 1)
    assert space.sample(axes, 16, 1) == long[:16]
    assert scipy.stats.kstest([math.log10(c["x"]) for c in long], "uniform", (-4, 4)).pvalue > 0.001


def test_intervals_match_scipy():
    rng = np.random.default_rng(0)
    a, b = rng.normal(0, 1, 5), rng.normal(1, 3, 9)
    pairs = [
        (stats.mean_interval(a), scipy.stats.ttest_1samp(a, 0).confidence_interval()),
        (
            stats.difference_interval(a, b),
            scipy.stats.ttest_ind(a, b, equal_var=False).confidence_interval(),
        ),
        (stats.rate_interval(14, 20), scipy.stats.binomtest(14, 20).proportion_ci(method="wilson")),
    ]
    for ours, theirs in pairs:
        assert (ours["low"], ours["high"]) == approx(tuple(theirs))


def test_equal_sides_are_seldom_told_apart_and_one_sample_never_is():
    samples = np.random.default_rng(0).normal(size=(1000, 2, 4))
    calls = [stats.verdict(stats.difference_interval(a, b), "a", "b") for a, b in samples]
    assert 0.93 < calls.count("tie") / 1000 < 0.98
    assert stats.verdict(stats.mean_interval([5.0]), "a", "b") == "tie"


def test_trials_needed_is_the_least_that_is_enough():
    for p, chance in np.random.default_rng(0).uniform(0.001, 0.999, (200, 2)):
        n = stats.trials_needed(p, chance)
        assert 1 - (1 - p) ** (n - 1) < chance <= 1 - (1 - p) ** n
    assert (stats.trials_needed(0, 0.95), stats.trials_needed(1, 0.95)) == (None, 1)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    "axis",
    [Log(1e-5, 1), Linear(1e-5, 1), Log(16, 181, True), Linear(16, 181, True), Linear(-1, 1)],
)
def test_the_scale_of_a_sample_is_inferred(axis, seed):
    found = space.infer([config["x"] for config in space.sample({"x": axis}, 200, seed)])
    assert (type(found), found.integer) == (type(axis), axis.integer)


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ([1, 10, 100], Log),
        ([1, 2, 3, 4], Linear),
        ([16, 32, 64], Log),
        (["a", None], Listed),
        ([True, False], Listed),
        ([0.1, "auto"], Listed),
    ],
)
def test_the_scale_of_a_grid_is_inferred(values, kind):
    assert type(space.infer(values * 5)) is kind


def test_a_grid_is_scikit_learns():
    values = dict(b=[1, 2], a=["x", "y", "z"], c=[0.5])
    assert space.grid(values) == list(ParameterGrid(values))
