"""The last step to the reader: the numbers in a sentence, in their order, against known values."""

import re

from helpers import ids, said, script

import numpy as np
import pytest
from pytest import approx

pytestmark = pytest.mark.usefixtures("no_figures", "shared_cache")


def numbers(text):
    found = re.findall(r"(?<![\w.])[-+]?\d[\d,]*(?:\.\d+)?", text)
    return [float(each.replace(",", "")) for each in found]


def block(found, key):
    return next(each for each in found["report"] if each["id"] == key)


def test_00_quotes_the_errors_of_the_scripts_own_run(lesson):
    found, names = lesson("00"), script("00")
    run = names["experiment"](names["Knobs"]())
    worse, better = run.by_training.test_error, run.by_validation.test_error
    assert numbers(said(found, "tested_validation")) == approx(
        [worse / better, worse, better], 0.05
    )
    assert [(each["train"], each["validation"]) for each in found["results"]["curve"]] == [
        (trial.training_error, trial.validation_error) for trial in run.trials
    ]
    assert [each["fit"] for each in found["results"]["shown"]] == [
        "underfits",
        "neither",
        "overfits",
    ]
    assert found["results"]["best_place"] == "middle"


@pytest.mark.slow
def test_01_quotes_what_a_plain_simulation_finds(lesson, edited):
    found = lesson("01", "--sides 5 --repeats 400")
    [row], knobs = found["results"]["budgets"], found["knobs"]
    x, y = np.random.default_rng(1).random((2, 20_000, 25))
    bests = script("01")["objective"](x, y, knobs["peak"], knobs["width"]).max(axis=1)
    wins = np.mean(bests > row["grid_best"])
    trials, mean, _, share = numbers(said(found, "budget_random"))
    assert (trials, row["grid_x"]) == (25, 5)
    assert (mean, share / 100) == approx((bests.mean(), wins), abs=0.015)
    inside = np.mean((row["random_low"] < bests) & (bests < row["random_high"]))
    assert inside == approx(0.8, abs=0.08)
    assert {"one_axis_random", "both_axes_grid"} <= set(ids(found))

    lucky = "x, y = rng.random(), rng.random()", "x, y = rng.normal(0.73, 1e-3), rng.random()"
    [row] = edited("01", "--sides 3 --repeats 10", lucky)["results"]["budgets"]
    assert row["random_win_rate"] == 1


def test_02_quotes_the_closed_forms(lesson):
    found = lesson("02")  # 0.001 to 0.1 is a tenth of the length, and two of five factors of ten
    assert numbers(said(found, "good_log_uniform")) == [10, 40]
    assert numbers(block(found, "because_uniform_is_large")["text"]) == [90]
    assert numbers(said(found, "needed")) == [29, 6]
    drawn = [numbers(" ".join(row)) for row in block(found, "drawn")["rows"]]
    assert drawn == [approx([0.1, 9.9, 90], abs=0.6), approx([40, 40, 20], abs=0.6)]
    uniform, log = numbers(lesson("02", "--good 0.1 1")["takeaway"])[-2:]
    assert (uniform, log) == (90, 20)


def test_08_quotes_each_estimate_under_its_own_name(edited):
    known = "np.array([0.9, 0.58, 0.7, 0.6] if signal else [0.66, 0.5, 0.55, 0.5])"
    change = "tuned_score, nested_score, corrected_score, truth", f"*rng.normal({known}, 1e-4)"
    found = edited("08", "--quick --configs 100", change)
    assert numbers(said(found, "nesting_costs")) == [6]  # five folds, and the search itself
    assert numbers(said(found, "nearer_nested")) == [60, 58, 90]
    assert numbers(said(found, "all_three")) == [60, 30, -2, 10]
    assert "tuned" in said(found, "furthest_high")
    verdicts = [each for each in found["observations"] if each["id"] in ("too_high", "too_low")]
    assert [(each["id"], numbers(each["text"])[1:]) for each in verdicts[-3:]] == [
        ("too_high", [90, 60]),
        ("too_low", [58, 60]),
        ("too_high", [70, 60]),
    ]


def test_10_quotes_each_side_under_its_own_name(edited):
    known = "Comparison([0.86, 0.94], [0.79, 0.81], 0.9, 0.8, -0.13, -0.07)"
    found = edited("10", "--quick --seeds 2 --budget 2", ("compare(shared_a, shared_b)", known))
    assert numbers(block(found, "trained_once")["text"]) == [0.001, 86, 79]
    assert numbers(said(found, "seeds_differ")) == [8, 86, 94]
    assert numbers(said(found, "shared_means")) == [90, 80]
    wins = said(found, "shared_wins")
    assert wins.startswith("A ") and numbers(wins) == [10, 7, 13]
