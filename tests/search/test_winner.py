"""The tests of a winner, against a published example and simulations with a known truth."""

import math

from lecture08.search import winner

import numpy as np
import pytest
import scipy.stats
from pytest import approx


def folds_of(rng, truths, splits=5, noise=0.02):
    """Each split has a difficulty, which all trials share, and each trial its own noise."""
    shared = rng.normal(0, 0.05, splits)
    return np.array(truths)[:, None] + shared + rng.normal(0, noise, (len(truths), splits))


def by_folds(rng, truths):
    folds = folds_of(rng, truths)
    return winner.by_folds(folds, folds.mean(axis=1).argmax(), 1 / 4).tied


def by_repeats(rng, truths):
    scores = rng.normal(np.repeat(truths, 3), 0.02)
    settings = np.repeat(range(len(truths)), 3).tolist()
    return winner.by_repeats(scores, settings, scores.argmax()).tied[::3]


def by_size(rng, truths):
    shares = rng.binomial(400, truths) / 400
    return winner.by_size(shares, shares.argmax(), 400).tied


@pytest.mark.parametrize("tied", [by_folds, by_repeats, by_size])
@pytest.mark.parametrize("trials", [2, 30])
def test_equal_trials_are_seldom_told_apart(tied, trials):
    rng = np.random.default_rng(0)
    ties = np.array([tied(rng, [0.8] * trials) for _ in range(1500)])
    assert np.mean(ties.sum(axis=1) == 1) < 0.062  # the winner is called real
    assert np.mean(~ties[:, 0]) < (0.12 if tied is by_folds else 0.05)


@pytest.mark.parametrize("tied", [by_folds, by_repeats, by_size])
def test_a_far_worse_trial_is_found_out(tied):
    rng = np.random.default_rng(0)
    assert np.mean([not tied(rng, [0.55] + [0.8] * 9)[0] for _ in range(300)]) > 0.95


def test_without_the_correction_it_is_the_paired_t_test():
    folds = folds_of(np.random.default_rng(0), [0.82, 0.8], splits=8)
    plain = scipy.stats.ttest_rel(*folds, alternative="greater")
    found = winner.by_folds(folds, 0, 0)
    assert (found.t[1], found.p[1]) == approx((plain.statistic, plain.pvalue))
    assert winner.by_folds(folds, 0, 1 / 7).t[1] == approx(plain.statistic / math.sqrt(1 + 8 / 7))


def test_repeats_of_two_settings_give_students_t_test():
    first, second = [0.9, 0.93, 0.91], [0.88, 0.9, 0.86, 0.89]
    found = winner.by_repeats(np.array(first + second), "aaabbbb", 1)
    assert found.p[-1] == approx(scipy.stats.ttest_ind(first, second, alternative="greater").pvalue)
    assert winner.by_repeats(np.array([0.9, 0.9, 0.8, 0.8]), "aabb", 0) is None  # no noise shows


def test_leaving_one_fold_out_by_hand():
    folds = np.array([[0.9, 0.5, 0.5], [0.6, 0.6, 0.6]])
    assert winner.leave_one_fold_out(folds, 3) == approx((0.6 + 0.5 + 0.5) / 3)
    again = np.hstack([folds, folds])  # a repeat must not vote on the same rows
    assert winner.leave_one_fold_out(again, 3) == approx((0.6 + 0.5 + 0.5) / 3)


def test_leaving_one_fold_out_removes_the_luck_of_equal_trials():
    rng = np.random.default_rng(0)
    searches = [rng.normal(0.5, 0.09, (30, 5)) for _ in range(1000)]
    assert np.mean([folds.mean(axis=1).max() for folds in searches]) > 0.57
    corrected = [winner.leave_one_fold_out(folds, 5) for folds in searches]
    assert np.mean(corrected) == approx(0.5, abs=0.005)
