"""A result is held against its noise before it gets a verdict or a reason."""

import toy_reviews
from helpers import TINY, everything, full_size, ids, lines_of, numbers, said, script
from lecture08.chapters.halving.results import early_agreement, is_clearly_better
from lecture08.chapters.reviews import overlap
from lecture08.files import reviews
from lecture08.show import sentences

import numpy as np
import pytest
import scipy.stats
from pytest import approx

pytestmark = pytest.mark.usefixtures("shared_cache")


def trial_that_misses(*examples):
    correct = np.ones((1, 500), bool)
    correct[0, list(examples)] = False
    return dict(curve=correct.mean(axis=1), _correct=correct)


def test_one_example_in_500_is_no_lead_and_twenty_are():
    best = trial_that_misses(*range(28))
    assert not is_clearly_better(best, trial_that_misses(*range(10, 39)))
    assert is_clearly_better(best, trial_that_misses(*range(48)))


@pytest.mark.slow
@full_size("06")
def test_06_calls_a_tie_a_tie_and_marks_its_curve(lesson):
    found = lesson("06")
    results = found["results"]
    best, winner = results["hindsight"], results["winners"]["halving"]
    assert 0 < best["dev"] - winner["dev"] < 0.01 and "slow starter:" not in everything(found)
    assert numbers(said(found, "kept_equal")) == approx([100 * winner["dev"], 100 * best["dev"]])
    [(_, marked)] = lines_of(lesson.figures["curves"].axes[0])["ends highest"]
    assert marked == approx(np.maximum.accumulate(best["curve"]))

    # The winner of 27 draws from the recorded trials, by a plain simulation.
    dev, test = np.transpose([(trial["dev"], trial["test"]) for trial in results["trials"]])
    draws = np.random.default_rng(0).integers(len(dev), size=(5000, 27))
    finishing_all = np.mean([test[row[dev[row].argmax()]] for row in draws])
    assert numbers(said(found, "stopping_is_free"))[0] == approx(100 * finishing_all, abs=0.1)


@pytest.mark.parametrize("seed", range(3))
def test_early_agreement_is_spearmans_with_ties(seed):
    curves = np.random.default_rng(seed).integers(5, size=(40, 3)).cumsum(axis=1) / 20
    expected = scipy.stats.spearmanr(curves[:, 0], curves[:, -1]).statistic
    assert early_agreement(curves, [(27, 1), (9, 3)]) == approx(expected)


@pytest.mark.slow
@full_size("03")
def test_03_gives_no_share_from_a_few_trials_and_says_to_widen_a_range(lesson, no_figures):
    few = lesson("03", "--budget 5 --sweep 0")
    assert few["results"]["matters"] == [] and "no_clear_effect" in ids(few)
    assert "clearest" not in ids(lesson("03", "--budget 10 --sweep 0"))
    found = lesson("03")
    [widen] = [block for block in found["report"] if block["id"] == "widen_high"]
    assert not widen.get("detail") and numbers(said(found, "edge_climbs_high")) == [0.0001, 1]


@pytest.mark.slow
@full_size("05")
def test_05_says_to_widen_the_grid_at_its_winner(lesson, no_figures):
    found = lesson("05")
    [edge] = [block for block in found["report"] if block["id"] == "edge"]
    assert not edge.get("detail") and "widen" in edge["text"]
    assert numbers(edge["text"]) == [max(found["results"]["widths"])]


@pytest.mark.parametrize("seed", range(12))
def test_00_never_calls_its_winner_overfitted(lesson, no_figures, seed):
    found = lesson("00", f"--validation-size 3 --seed {seed}")
    results = found["results"]
    assert not results["best_shown"] or results["best_shown"]["fit"] == "neither"
    # A good degree misses by little more than the noise, which is 0.25.
    if results["by_validation"]["test"] > 0.45:
        assert "a small one can mislead" in found["takeaway"]
    if results["by_validation"]["test"] < 0.3:
        assert "mislead" not in everything(found)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("words", [8, 1])
def test_reviews_that_are_equal_by_chance_are_no_fault(monkeypatch, seed, words):
    for name in ("NEGATIVE", "POSITIVE", "OPENERS", "SUBJECTS", "ADVERBS", "CLOSERS"):
        monkeypatch.setattr(toy_reviews, name, getattr(toy_reviews, name)[:words])
    knobs = script("03")["Knobs"](seed=seed, train_size=5000)
    assert overlap.faults_of(reviews.load(knobs, toy_reviews)) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("number", "flags"),
    [("03", f"{TINY} --sweep 0"), ("04", TINY), ("06", "--quick"), ("10", "--quick")],
)
def test_sets_from_one_seed_are_a_fault(lesson, no_figures, monkeypatch, number, flags):
    make_dataset = toy_reviews.make_dataset
    monkeypatch.setattr(toy_reviews, "make_dataset", lambda n, seed: make_dataset(n, 0))
    found = lesson(number, flags)
    assert [fault["id"] for fault in found["faults"]] == ["sets_overlap"]
    sizes = found["results"]["data"]
    train, dev = ({text for text, _ in make_dataset(sizes[part], 0)} for part in ("train", "dev"))
    assert numbers(found["faults"][0]["text"]) == [len(train & dev)]


@pytest.mark.slow
def test_10s_library_example_agrees_with_the_lessons_own_comparison():
    example = {}
    exec(sentences.load("10")["snippet"]["code"], example)
    ours = script("10")["compare"](*(np.array(runs, float) for runs in example["correct"].values()))
    assert (example["low"], example["high"]) == approx((ours.low, ours.high), abs=0.008)
    assert example["low"] < 0 < example["high"]
