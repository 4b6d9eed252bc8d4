"""The lessons against closed forms, quadrature and published numbers."""

import math
from functools import partial

from helpers import script
from lecture08.chapters import nested

import numpy as np
import pytest
from pytest import approx
from scipy import integrate, stats
from sklearn.metrics import accuracy_score, make_scorer
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_score
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer


def column(rows, key):
    return [row[key] for row in rows]


def test_grid_and_random_on_the_narrow_peak(lesson):
    r = lesson("01", "--repeats 300")["results"]
    rows = r["budgets"]
    assert column(rows, "n") == column(rows, "random_x") == [9, 16, 25]
    assert column(rows, "grid_x") == [3, 4, 5]
    assert column(rows, "grid_best") == approx([0.606573, 0.654373, 0.86032], abs=1e-6)
    assert column(rows, "random_expected") == approx([0.793726, 0.8417, 0.868675], abs=1e-5)
    assert column(rows, "random_win_rate") == approx([0.997129, 0.962279, 0.744576], abs=1e-4)
    assert [row["random_mean"]["value"] for row in rows] == approx([0.794, 0.842, 0.869], abs=0.02)
    assert column(r["one_axis"], "grid") == approx([0.721116, 0.756311, 0.789182], abs=1e-4)
    assert column(r["one_axis"], "random") == approx([0.789963, 0.838839, 0.866897], abs=1e-4)
    assert column(r["both_axes"], "grid") == approx([0.642339, 0.673537, 0.707333], abs=2e-4)
    assert column(r["both_axes"], "random") == approx([0.635032, 0.657099, 0.68061], abs=2e-4)
    assert r["trials_needed"] == 59

    def centred_grid(k):  # in closed form, averaged over the peak
        ripple = np.sin(6 * (np.arange(k) + 0.5) / k).max()
        return (
            0.6
            + 0.01 * ripple
            + 0.3 * k * math.sqrt(math.pi * 0.005) * math.erf(0.5 / k / 0.005**0.5)
        )

    assert [(row["knobs"], row["side"]) for row in r["starving"]] == [(2, 8), (3, 4), (6, 2)]
    assert column(r["starving"], "grid") == approx([centred_grid(k) for k in (8, 4, 2)], abs=1e-4)
    assert len(set(column(r["starving"], "random"))) == 1


def test_both_axes_matter_on_a_broad_peak(lesson):
    rows = lesson("01", "--quick --width 0.05")["results"]["both_axes"]
    assert column(rows, "grid") == approx([0.812689, 0.845661, 0.863475], abs=2e-4)
    assert column(rows, "random") == approx([0.764212, 0.805174, 0.832039], abs=2e-4)


def test_log_scale_shares(lesson):
    r = lesson("02")["results"]
    exact = {"uniform": [0.00099001, 0.09900099, 0.900009], "log_uniform": [0.4, 0.4, 0.2]}
    for method, shares in exact.items():
        parts = "below", "good", "above"
        assert [r[method][f"{part}_exact"] for part in parts] == approx(shares, abs=1e-7)
        assert [r[method][f"{part}_sampled"] for part in parts] == approx(shares, abs=0.006)
    assert (r["uniform"]["trials_needed"], r["log_uniform"]["trials_needed"]) == (29, 6)


def test_winners_curse(lesson):
    expected = [
        *(0, 0.05677653, 0.0940462, 0.12100191, 0.14179727, 0.15819385),
        *(0, 0.04050245, 0.06788038, 0.08832913, 0.10468729, 0.11814878),
        *(0, 0.02879727, 0.04862452, 0.0636969, 0.07596525, 0.08623969),
        *(0, 0.01296185, 0.02208666, 0.02915556, 0.03500749, 0.03998568),
    ]
    rows = lesson("04", "--theory-only")["results"]["theory"]
    assert column(rows, "exact") == approx(expected, abs=1e-7)
    assert column(rows, "simulated") == approx(expected, abs=0.005)


def test_hyperband_brackets(lesson):
    brackets = lesson("06", "--schedule-only --max-epochs 81")["results"]["brackets"]
    assert brackets[0] == [[81, 1], [27, 3], [9, 9], [3, 27], [1, 81]]
    assert brackets[1] == [[34, 3], [11, 9], [3, 27], [1, 81]]


@pytest.mark.parametrize("eta", [2, 3, 5, 10])
def test_hyperband_gains_a_bracket_exactly_at_each_power(eta):
    for power in range(1, 7):
        for most, count in ((eta**power - 1, power), (eta**power, power + 1)):
            brackets = script("06")["hyperband"](most, eta)
            assert len(brackets) == count
            assert all(b[0][1] >= 1 and b[-1][1] == most for b in brackets)


def test_branin_has_its_published_minima():
    minima = np.array([[-math.pi, 12.275], [math.pi, 2.275], [9.42478, 2.475]])
    assert script("07")["branin"]((minima + [5, 0]) / 15) == approx(0, abs=1e-9)
    assert script("07")["branin"](np.zeros(2)) + 0.397887 == approx(308.129, abs=1e-3)


def test_lesson_07s_peak_is_lesson_01s():
    points = np.random.default_rng(0).random((50, 2))
    score = script("01")["objective"](*points.T, 0.73, 0.005)
    assert script("07")["peak"](points, 0.005) == approx(0.91 - score)


@pytest.mark.parametrize(("mean", "std"), [(0, 1), (2, 0.5), (-1, 3)])
def test_expected_improvement_is_the_integral(mean, std):
    integral = integrate.quad(lambda y: (0.3 - y) * stats.norm.pdf(y, mean, std), -40, 0.3)[0]
    assert script("07")["expected_improvement"](mean, std, 0.3) == approx(integral)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_nesting_is_scikit_learns(seed):
    """GridSearchCV inside cross_val_score, over the features of a NearestCentroid."""
    lesson, rng = script("08"), np.random.default_rng(seed)
    knobs = lesson["Knobs"](rows=50, configs=(12,))
    x, y = lesson["make_data"](knobs, 50, 1.0, rng)
    configs = nested.random_configs(knobs, rng)
    model = make_pipeline(FunctionTransformer(np.compress), NearestCentroid())
    keep = [partial(np.compress, config.astype(bool), axis=1) for config in configs]

    def search(rows):
        folds = PredefinedSplit(np.arange(rows) % 5)
        grid = {"functiontransformer__func": keep}
        count_right = make_scorer(accuracy_score, normalize=False)
        return GridSearchCV(model, grid, cv=folds, scoring=count_right)

    tuned = lesson["cross_validate"](configs, x, y, 5).mean(axis=1)
    assert tuned == approx(search(50).fit(x, y).cv_results_["mean_test_score"] / 10)
    outer = cross_val_score(
        search(40), x, y, cv=PredefinedSplit(np.arange(50) % 5), scoring="accuracy"
    )
    assert lesson["nested"](configs, x, y, 5) == approx(outer.mean())


def test_bootstrap_correction_is_unbiased_on_independent_predictions():
    rng = np.random.default_rng(0)
    tables = rng.random((300, 50, 60)) < 0.5
    assert tables.mean(axis=2).max(axis=1).mean() > 0.62
    bootstrap = script("08")["bootstrap"]
    assert np.mean([bootstrap(table, 30, rng) for table in tables]) == approx(0.5, abs=0.012)


def test_fits_are_those_of_the_formula(lesson):
    [row] = lesson("08", "--configs 7 --folds 4 --repeats 2 --signal 0")["results"]["fits"]
    assert row["counted"] and (row["tuned"], row["nested"]) == (7 * 4 + 1, (4 + 1) * (7 * 4 + 1))
