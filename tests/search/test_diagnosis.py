"""The diagnosis of a table of trials, where the truth is known."""

from lecture08.search import diagnosis, space
from lecture08.search.space import Linear, Listed, Log

import numpy as np
import pytest
from pytest import approx
from sklearn.linear_model import LinearRegression

AXES = dict(lr=Log(1e-4, 1), size=Log(8, 256, True), drop=Linear(0, 1), kind=Listed("abc"))


def diagnose(score, n, seed, noise=1.0, axes=AXES):
    configs = space.sample(axes, n, seed)
    scores = [score(c) for c in configs] + noise * np.random.default_rng(seed + 1).normal(size=n)
    return diagnosis.influence(configs, scores, axes, seed, shuffles=399)


def hump(config):
    return -((np.log10(config["lr"]) + 2) ** 2)


def test_importance_is_the_adjusted_r2_of_a_parabola_and_sees_a_hump():
    x = np.linspace(0, 1, 16)
    y = np.exp(-((x - 0.5) ** 2) / 0.1) + np.random.default_rng(0).normal(0, 0.05, 16)
    found = diagnosis.influence([{"x": each} for each in x], y, {"x": Linear(0, 1)}, seed=0)
    r2 = LinearRegression().fit(np.vander(x, 3), y).score(np.vander(x, 3), y)
    assert found["importance"]["x"] == approx(1 - (1 - r2) * 15 / 13)
    assert abs(found["correlation"]["x"]) < 0.2 and found["matters"] == ["x"]


@pytest.mark.slow
@pytest.mark.parametrize(("n", "runs"), [(16, 400), (1200, 150)])
def test_among_several_idle_knobs_one_is_seldom_said_to_matter(n, runs):
    flukes = [bool(diagnose(lambda _: 0, n, 2 * seed)["matters"]) for seed in range(runs)]
    assert 0.01 < np.mean(flukes) < 0.085


def test_beside_a_knob_that_matters_an_idle_one_is_seldom_said_to():
    found = [diagnose(hump, 16, 2 * seed, noise=0.1)["matters"] for seed in range(300)]
    assert all("lr" in each for each in found)
    assert np.mean([len(each) > 1 for each in found]) < 0.07


def test_a_strong_knob_hides_neither_a_weak_number_nor_a_weak_choice():
    found = diagnose(lambda c: 30 * hump(c) + 3 * c["drop"] + 2 * (c["kind"] == "b"), 60, 0)
    assert found["matters"][0] == "lr" and set(found["matters"]) == {"lr", "drop", "kind"}


def test_a_knob_that_only_follows_another_is_seldom_credited():
    rng = np.random.default_rng(0)
    found = []
    axes = dict(cause=Linear(0, 1), follower=Linear(0, 1))
    for cause in rng.random((100, 80)):
        configs = [dict(cause=x, follower=x + rng.normal(0, 0.1)) for x in cause]
        found.append(diagnosis.influence(configs, cause + rng.normal(0, 0.03, 80), axes, 0, 399))
    assert sum(each["matters"] == ["cause"] for each in found) > 92


def test_a_conditional_knob_is_judged_where_it_applies():
    rng = np.random.default_rng(0)
    configs = [dict(kind="sgd", momentum=rng.random(), idle=rng.random()) for _ in range(30)]
    configs += [dict(kind="adam")] * 30
    scores = [c.get("momentum", 3) + rng.normal(0, 0.1) for c in configs]
    axes = {name: space.infer([c.get(name) for c in configs]) for name in configs[0]}
    found = diagnosis.influence(configs, scores, axes, 0)["matters"]
    assert "momentum" in found and "idle" not in found


@pytest.mark.parametrize("scores", [[], [1, 2, 3], [0.5] * 20])
def test_too_few_trials_or_equal_scores_tell_nothing(scores):
    found = diagnosis.influence(space.sample(AXES, len(scores), 0), scores, AXES, 0)
    assert found["matters"] == [] and set(found["importance"].values()) == {0}
