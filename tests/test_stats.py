import math

from lecture08 import noise, replay, resampling, space, stats
from lecture08.errors import LessonError
from lecture08.space import Linear, Listed, Log

import numpy as np
import pytest
import scipy
from pytest import approx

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
        (stats.mean(a), scipy.stats.ttest_1samp(a, 0).confidence_interval()),
        (
            stats.difference(a, b),
            scipy.stats.ttest_ind(a, b, equal_var=False).confidence_interval(),
        ),
        (stats.rate(14, 20), scipy.stats.binomtest(14, 20).proportion_ci(method="wilson")),
    ]
    for ours, theirs in pairs:
        assert (ours["low"], ours["high"]) == approx(tuple(theirs))


def test_equal_sides_are_seldom_told_apart_and_one_sample_never_is():
    samples = np.random.default_rng(0).normal(size=(1000, 2, 4))
    calls = [stats.verdict(stats.difference(a, b), "a", "b") for a, b in samples]
    assert 0.93 < calls.count("tie") / 1000 < 0.98
    assert stats.verdict(stats.mean([5.0]), "a", "b") == "tie"


def test_trials_needed_is_the_least_that_is_enough():
    for p, chance in np.random.default_rng(0).uniform(0.001, 0.999, (200, 2)):
        n = stats.trials_needed(p, chance)
        assert 1 - (1 - p) ** (n - 1) < chance <= 1 - (1 - p) ** n
    assert (stats.trials_needed(0, 0.95), stats.trials_needed(1, 0.95)) == (None, 1)


def test_importance_sees_a_hump_that_correlation_misses():
    x = np.linspace(0, 1, 16)
    y = np.exp(-((x - 0.5) ** 2) / 0.1) + np.random.default_rng(0).normal(0, 0.05, 16)
    share, p = stats.importance(x, y, seed=0)
    assert abs(stats.correlation(x, y)) < 0.2
    assert share > 0.7 and p < 0.01


def test_importance_cannot_tell_noise():
    samples = np.random.default_rng(0).random((400, 2, 16))
    flukes = [stats.importance(x, y, 0, shuffles=199)[1] <= 0.05 for x, y in samples]
    assert 0.02 < np.mean(flukes) < 0.08
    assert stats.importance([1, 2, 3], [1, 2, 3], 0) == (0, 1)


def test_resampled_optimism_meets_the_theory_for_independent_models_and_vanishes_for_clones():
    rng = np.random.default_rng(0)
    independent = rng.random((16, 50_000)) < 0.8
    for correct, expected in ((independent, 0.0940462), (independent[[0] * 16], 0)):
        scores = resampling.validation_scores(correct, 50, 3000, rng)
        luck = resampling.optimism(scores, correct.mean(axis=1), resampling.choose(scores, 16, rng))
        assert luck.mean() == approx(expected, abs=0.004)


def test_neighbouring_cells_differ_only_where_there_is_signal():
    maps = np.random.default_rng(0).normal(size=(60, 10, 11, 3))

    def differ(logs):
        return noise.neighbours(logs)["excess"]["low"] > 0

    assert np.mean([differ(logs) for logs in maps]) < 0.1
    assert all(differ(logs + 3 * np.arange(10)[:, None, None]) for logs in maps[:10])


def test_a_strong_axis_neither_hides_a_weak_one_nor_invents_one():
    rng = np.random.default_rng(0)
    cells = space.grid(dict(width=range(4), lr=range(4), batch_size=range(3), epochs=[1]))
    for cell in cells:
        logs = 10 * cell["width"] + 0.5 * cell["lr"] + rng.normal(size=3)
        cell |= dict(status="ok", val_mse_by_seed=np.exp(logs))
    found = {effect["axis"]: effect["matters"] for effect in noise.effects(cells)}
    assert found == dict(width=True, lr=True, batch_size=False)


def test_halving_costs_63_epochs():
    assert replay.cost([(27, 1), (9, 3), (3, 9)]) == 27 + 9 * 2 + 3 * 6
