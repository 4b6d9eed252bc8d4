"""Lesson 03: which data each number comes from, and how often its intervals hold."""

import itertools

import classifiers
import toy_reviews
from helpers import TINY_03, everything, ids, interval, script
from lecture08.chapters.real_search import fair
from lecture08.engine.gru_trainer import GRUTrainer
from lecture08.files import reviews
from lecture08.search import stats
from lecture08.search.space import seed_for

import numpy as np
import pytest
from pytest import approx
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

pytestmark = pytest.mark.usefixtures("shared_cache")


@pytest.mark.slow
def test_every_score_is_that_of_a_plain_loop_on_the_data_that_it_names(lesson):
    found = lesson("03", f"{TINY_03} --retrains 2 --engine plain --jobs 1")
    r, data = found["results"], reviews.load(script("03")["Knobs"](**found["knobs"]), toy_reviews)

    def scores(winner, stream):
        config = winner["config"]
        seed = seed_for(0, stream, [config[n] for n in ("lr", "hidden", "dropout", "weight_decay")])
        model, _ = script("03")["train_one"](
            config, data, found["knobs"]["epochs"], seed, r["device"]
        )
        return [classifiers.evaluate(model, part, data.vocab)[0] for part in (data.dev, data.test)]

    for i, (method, winner) in enumerate(r["winners"].items()):
        assert [winner["dev"], winner["test"]] == approx(scores(winner, 0))
        assert r["repeats"]["tests"][0][method] == winner["test"]
        fresh = [scores(winner, ("fresh", 2 * i + j))[1] for j in range(2)]
        assert r["retrained"][method] == approx(fresh)
    bag = make_pipeline(CountVectorizer(analyzer=str.split), LogisticRegression())
    bag.fit(*zip(*data.train, strict=True))
    theirs = [bag.score(*zip(*part, strict=True)) for part in (data.dev, data.test)]
    assert [r["baseline_dev"], r["baseline_test"]] == approx(theirs, abs=0.011)


@pytest.mark.parametrize(("by_seed", "by_review"), [(0.05, 0), (0, 0.9), (0.02, 0.5)])
def test_the_gap_of_two_equal_winners_is_seldom_called_real(by_seed, by_review):
    """`by_review` is how far a configuration's seeds all get the same reviews wrong."""
    rng, covered = np.random.default_rng(0), 0

    def winner():
        shared = rng.random(400) < by_review
        luck = np.where(shared, rng.random(400), rng.random((4, 400)))
        return luck < 0.8 + rng.normal(0, by_seed, (4, 1))

    for _ in range(400):
        gap = stats.gap_on_test(winner(), winner())
        covered += gap["low"] < 0 < gap["high"]
    assert covered / 400 > 0.92


def test_the_reported_gap_allows_for_the_test_set(lesson, no_figures, monkeypatch):
    """Every seed of a winner gets the same reviews right, so only the test set is uncertain."""
    grid, random = np.arange(200) < 160, np.arange(200) >= 30
    score = GRUTrainer.score

    def known_scores(trainer, trials, reviews):
        is_retraining = len(trials) == 8
        return (
            np.array([grid] * 4 + [random] * 4)
            if is_retraining
            else score(trainer, trials, reviews)
        )

    monkeypatch.setattr(GRUTrainer, "score", known_scores)
    found = lesson("03", TINY_03)
    margin = 1.96 * np.sqrt((70 / 200 - 0.05**2) / 200)  # They disagree on 70 reviews.
    assert found["results"]["retrained"]["gap"] == approx(interval(0.05, margin), abs=0.001)
    assert "winners_tie" in ids(found) and "+5.0 [-3.2, +13.2]" in everything(found)


@pytest.mark.parametrize(
    ("count", "grids"),
    [
        (6, [(0, 3), (1, 4), (2, 5)]),
        (5, [(0, 2), (0, 3), (1, 3), (1, 4), (2, 4)]),  # 2.5 apart
    ],
)
def test_the_fair_comparison_is_over_every_even_placement_and_every_draw(count, grids):
    rng = np.random.default_rng(0)
    dev = rng.random((count, 2))
    correct = rng.random((count, 2, 300)) < dev[..., None]
    found, test = fair.replay(list(range(count)), dev, correct, 2, seed=0), correct.mean(axis=2)
    winners = [test[list(pair)].flat[dev[list(pair)].argmax()] for pair in grids]
    randoms = [
        test.flat[max(draw, key=dev.ravel().__getitem__)]
        for draw in itertools.product(range(2 * count), repeat=4)
    ]
    assert [found[f"grid_{key}"] for key in ("worst", "mean", "best")] == approx(
        [min(winners), np.mean(winners), max(winners)]
    )
    assert found["random_mean"] == approx(np.mean(randoms))


def test_a_grid_that_tries_every_rate_wins_the_fair_comparison():
    dev = np.full((3, 8), 0.5)
    dev[1] = 0.5 + np.arange(8) / 16
    correct = np.random.default_rng(0).random((3, 8, 2000)) < dev[..., None]
    assert fair.replay([1, 2, 3], dev, correct, 3, seed=0)["verdict"] == "grid"


@pytest.mark.slow
def test_the_sweep_is_scored_on_the_test_set_and_can_be_left_out(lesson):
    r = lesson("03", f"{TINY_03} --grid-dropout 0 0.4 --sweep 3 --dev-size 101 --test-size 103")[
        "results"
    ]
    assert r["fair"]["rates"] == [1e-5, 0.003162, 1]
    for name, size in (("dev", 101), ("test", 103)):
        right = np.multiply(r["fair"][name], size)
        assert right == approx(right.round())
    assert lesson("03", TINY_03)["results"]["fair"] is None and "sweep" not in lesson.figures
