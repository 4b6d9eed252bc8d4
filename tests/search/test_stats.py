"""Search spaces and statistics, against SciPy, scikit-learn and brute force."""

import itertools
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
        (stats.rate_interval(14, 20), scipy.stats.binomtest(14, 20).proportion_ci(method="exact")),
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


@pytest.mark.parametrize("repeats", [2, 4, 5, 8, 20, 101])
def test_two_equal_methods_are_ranked_at_most_one_time_in_twenty(repeats):
    ranked = [
        stats.verdict(stats.rate_interval(w, repeats), "a", "b", 0.5) != "tie"
        for w in range(repeats + 1)
    ]
    assert scipy.stats.binom.pmf(range(repeats + 1), repeats, 0.5) @ ranked <= 0.05


def test_a_difference_that_rounds_to_nothing_is_no_win():
    assert stats.verdict(dict(value=2e-4, low=1e-4, high=3e-4), "a", "b") == "tie"
    noise = np.random.default_rng(0).random(20) * 1e-4
    assert stats.rank_test(0.3 + noise, 0.3002 + noise) == {"share": 1, "verdict": "tie"}
    assert stats.rank_test(0.1 + noise, 0.3 + noise)["verdict"] == "lower"


@pytest.mark.parametrize("replace", [True, False])
def test_chances_to_win_are_those_of_listing_every_draw(replace):
    scores = np.array([0.3, NAN, 0.7, 0.7, 0.1, 0.9])
    draws = list(
        itertools.product(range(6), repeat=3) if replace else itertools.permutations(range(6), 3)
    )
    winners = [draw[np.nan_to_num(scores[list(draw)], nan=-1).argmax()] for draw in draws]
    assert stats.chances_to_win(scores, 3, replace) == approx(
        np.bincount(winners, minlength=6) / len(draws)
    )
