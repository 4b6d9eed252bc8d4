"""Lesson 04 on trained models."""

from helpers import TINY, edit, everything, script
from lecture08.chapters.winners_curse import resampling
from lecture08.files import catalogue

import numpy as np
import pytest
from pytest import approx

pytestmark = pytest.mark.usefixtures("shared_cache")


@pytest.mark.slow
def test_optimism_meets_the_theory_for_independent_models_and_vanishes_for_clones():
    rng, lesson = np.random.default_rng(0), script("04")
    knobs, independent = lesson["Knobs"](draws=3000), rng.random((50_000, 16)) < 0.8
    for correct, expected in ((independent, 0.0940462), (independent[:, [0] * 16], 0)):
        luck = lesson["trained_models"](knobs, correct, 50, rng)
        assert list(luck) == [1, 4, 16]
        assert np.mean(luck[16]) == approx(expected, abs=0.004)
        untouched, chosen_on_test = lesson["with_a_test_set"](knobs, correct, 50, rng)
        assert np.mean([untouched, chosen_on_test], axis=1) == approx([0, expected], abs=0.004)


def test_the_mean_correlation_is_numpys():
    rng = np.random.default_rng(0)
    correct = (rng.random((6, 300)) + rng.random(300)) < 1.2
    pairs = np.corrcoef(correct)[np.triu_indices(6, 1)]
    assert resampling.mean_correlation(correct) == approx(pairs.mean())


@pytest.mark.slow
def test_the_winners_are_lesson_03s_on_the_same_test_set(lesson):
    first, second = (lesson(number, TINY)["results"]["winners"] for number in ("03", "04"))
    for method, winner in second.items():
        assert (winner["dev"], winner["test"]) == (first[method]["dev"], first[method]["test"])
        assert winner["gap"]["value"] == approx(winner["dev"] - winner["test"])


@pytest.mark.slow
def test_an_edit_to_lesson_03_changes_nothing_and_the_lesson_says_so(edited, lesson, tmp_path):
    theirs = tmp_path / catalogue.script("03").name
    theirs.write_bytes(catalogue.script("03").read_bytes())
    edit(theirs, "rng.uniform(*knobs.dropout_range)", "0.1")
    found = edited("04", TINY)
    assert found["results"]["trials"] == lesson("04", TINY)["results"]["trials"]
    assert "Edits to other lessons' scripts do not change" in everything(found)
