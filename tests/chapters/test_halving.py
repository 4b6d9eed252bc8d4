"""Lesson 06: halving, and the replays that judge it."""

from helpers import script
from lecture08.chapters.halving import replay
from lecture08.search import stats

import numpy as np
import pytest

PLANS = dict(halving=[(27, 1), (9, 3), (3, 9)], random=[(7, 9)])


def test_halving_costs_63_epochs():
    assert script("06")["cost"](PLANS["halving"]) == 27 + 9 * 2 + 3 * 6


@pytest.mark.parametrize(("reverse", "side"), [(False, "halving"), (True, "random")])
def test_replays_favour_halving_exactly_when_early_scores_tell_the_truth(reverse, side):
    rng, trials = np.random.default_rng(0), []
    for final in np.linspace(0.6, 0.95, 60):
        early = (1.55 - final if reverse else final) / 2
        trials.append(dict(curve=[early] * 8 + [final], _test=rng.random(4000) < final))
    found = replay.judge(
        script("06")["successive_halving"], script("06")["cost"], PLANS, trials, 200, seed=0
    )
    assert stats.verdict(found["gap"], "halving", "random") == side
    assert (found["verdict"], found["best_cut_rate"]) == (side, float(reverse))
    if (
        not reverse
    ):  # halving then finds the best of its 27, which takes random search 27 full trials
        assert found["speedup"] == pytest.approx(27 * 9 / 63, rel=0.35)


def test_the_saving_does_not_hang_on_the_test_luck_of_the_best_network():
    trials = [
        dict(curve=[final] * 9, _test=np.arange(4000) < 4000 * min(final, 1.88 - final))
        for final in np.linspace(0.6, 0.95, 60)
    ]
    search, cost = script("06")["successive_halving"], script("06")["cost"]
    trials[-1]["_test"] = np.arange(4000) < 3600
    found = replay.judge(search, cost, PLANS, trials, 2000, seed=0)
    assert found["speedup"] == pytest.approx(27 * 9 / 63, rel=0.15)


def test_halving_never_promotes_a_diverged_trial():
    scores = np.array([np.nan, 0.2, 0.9, np.nan])
    ranked = script("06")["successive_halving"]([(4, 1), (2, 2)], lambda who, _: scores[who])
    assert list(ranked[-1]) == [2, 1]


def population(rng, count):
    """Learning curves whose early scores are a noisy guide to the last."""
    final = rng.uniform(0.6, 0.95, count)
    early = final - 0.2 + rng.normal(0, 0.08, count)
    curves = np.linspace(np.minimum(early, final), final, 9).T
    return [dict(curve=curve, _test=rng.random(300) < curve[-1]) for curve in curves]


@pytest.mark.slow
def test_the_replays_interval_covers_the_gap_of_the_population(monkeypatch):
    rng, search = np.random.default_rng(0), script("06")["successive_halving"]
    curves = np.array([trial["curve"] for trial in population(rng, 20_000)])
    gaps, cuts = [], []
    for _ in range(5000):
        drawn = curves[rng.integers(len(curves), size=27)]
        winner = search(PLANS["halving"], lambda who, epochs: drawn[who, epochs - 1])[-1][0]  # noqa: B023
        gaps.append(drawn[winner, -1] - drawn[:7, -1].max())
        cuts.append(drawn[winner, -1] < drawn[:, -1].max())
    monkeypatch.setattr(replay, "RESAMPLES", 60)
    found = [
        replay.judge(search, script("06")["cost"], PLANS, population(rng, 45), 200, seed)
        for seed in range(30)
    ]
    assert sum(f["gap"]["low"] <= np.mean(gaps) <= f["gap"]["high"] for f in found) >= 25
    assert np.median([f["gap"]["high"] - f["gap"]["low"] for f in found]) < 0.08
    assert sum(f["best_cut"]["low"] <= np.mean(cuts) <= f["best_cut"]["high"] for f in found) >= 25


def test_a_replay_sees_each_score_at_its_own_epoch():
    """Only at epochs 1 and 3 does the last configuration lead; one epoch on, the others do."""
    others = np.array([1, 4, 4, 7, 7, 7, 7, 7, 7]) / 10
    leader = np.array([2, 2, 5, 5, 9, 9, 9, 9, 9]) / 10
    curves, asked = np.array([others] * 26 + [leader]), []

    def search(plan, train):
        asked.extend(train([26], epochs)[0] for _, epochs in plan)
        return script("06")["successive_halving"](plan, train)

    assert replay.play(search, PLANS["halving"], curves)[-1][0] == 26
    assert asked == [0.2, 0.5, 0.9]
    trials = [dict(curve=curve, _test=[True]) for curve in curves]
    assert np.array_equal(replay.Recording(trials, 9).curves, curves)
