"""Runs that tempt a lesson to say something false."""

import re
import shlex

import toy_reviews
from helpers import TINY_03, everything, ids, said
from lecture08.search import next_search, space
from lecture08.search.space import Log

import numpy as np
import pytest
from pytest import approx

pytestmark = pytest.mark.usefixtures("shared_cache")

SCORE = "    return 0.6 + bump + ripple"


def suggested(found):
    [line] = [block["text"] for block in found["report"] if block["kind"] == "command"]
    return shlex.join(shlex.split(line)[2:])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("score", "matters", "best"),
    [
        ("0.6 + 0.3 * np.exp(-((y - 0.4) ** 2) / width) + 0.01 * np.sin(6 * x)", "y", "0.40"),
        ("np.exp(-((x - 0.2) ** 2 + (y - 0.6) ** 2) / width)", "both", "x = 0.20, y = 0.60"),
        ("0.6 + ripple", "y", "0.26"),
        ("0.5", "neither", ""),
        ("np.where(x > 0.5, np.nan, x)", "x", "0.50"),
        ("math.nan if x > 0.5 else math.sin(9 * x)", "x", "0.17"),
    ],
)
def test_01_measures_an_edited_objective(edited, score, matters, best):
    found = edited("01", "--repeats 10", (SCORE, f"    return {score}"))
    assert best in said(found, f"shape_{matters}")
    assert not re.search(r"0\.73\b|nan", everything(found))
    assert ("x is what matters" in everything(found)) == (matters == "x")
    assert ("failed" in ids(found)) == ("nan" in score) and "edited_search" not in ids(found)


def test_01_follows_an_edited_random_search(edited):
    found = edited("01", "--quick", ("x, y = rng.random(), rng", "x, y = rng.random() / 2, rng"))
    assert "edited_search" in ids(found)
    assert found["results"]["budgets"][-1]["verdict"] == "grid"


def test_02_follows_an_edited_draw(edited):
    found = edited("02", "--quick", ("return 10**exponents", "return 10**exponents * 1e-5"))
    assert "edited_draws" in ids(found) and found["results"]["verdict"] == "uniform"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("number", "usual", "other", "words"),
    [
        ("01", "--quick", "--quick --peak 0.9", ("random search found", "grid search found")),
        ("02", "", "--good 0.1 1", ("search on a log scale", "a uniform draw is good")),
        ("04", "--theory-only", "--theory-only --candidates 1", ("15.8 points", "no optimism")),
        ("08", "--quick", "--quick --configs 1", ("is too high", "nothing is chosen")),
    ],
)
def test_the_takeaway_changes_sides(lesson, number, usual, other, words):
    first, second = (lesson(number, flags)["takeaway"] for flags in (usual, other))
    assert [[each in text for each in words] for text in (first, second)] == [
        [True, False],
        [False, True],
    ]


@pytest.mark.slow
def test_03_widens_a_range_in_which_nothing_learned(lesson):
    flags = f"{TINY_03} --lr-range 1e-5 1e-4 --budget 8"
    found = lesson("03", flags)
    assert "finer" not in ids(found) and any(key.startswith("edge_") for key in ids(found))
    low, high = lesson("03", suggested(found))["knobs"]["lr_range"]
    assert low <= 1e-5 and high >= 1e-2


@pytest.mark.parametrize(("top", "end"), [(-2, None), (1, "high"), (-6, "low"), (-1, None)])
def test_a_score_that_still_climbs_at_an_end_is_noticed(top, end):
    """A hump with its top at 10 ** top, seen from 1e-4 to 1."""
    axis, found = Log(1e-4, 1), []
    for seed in range(40):
        configs = space.sample({"lr": axis}, 30, seed)
        scores = [-((np.log10(config["lr"]) - top) ** 2) for config in configs]
        scores = np.exp(np.divide(scores, 6)) + np.random.default_rng(seed).normal(0, 0.01, 30)
        found.append(next_search.climbing(configs, scores, "lr", axis))
    assert found.count(end) >= 34


def test_03_prints_the_configuration_that_it_trained(lesson):
    found = lesson("03", f"{TINY_03} --budget 8 --grid-lr 0.0123456789")
    cells = set(everything(found).splitlines())
    for trial in [*found["results"]["trials"][1:], found["results"]["winners"]["grid"]]:
        assert {f"{value:.12g}" for value in trial["config"].values()} <= cells


def test_an_impossible_label_noise_is_refused(refused, monkeypatch):
    monkeypatch.setattr(toy_reviews, "LABEL_NOISE", 5)
    assert "LABEL_NOISE" in refused("03", TINY_03)


@pytest.mark.slow
def test_05_does_not_call_too_few_cells_noise(lesson):
    found = lesson("05", "--widths 8 64 24 --learning-rates 0.035 0.35 0.12 --epochs 20 200")
    assert "neighbours_untested" in ids(found)
    assert not {"neighbours_tie", "mostly_noise"} & set(ids(found))


@pytest.mark.slow
def test_05_calls_no_win_that_rounds_to_nothing_and_widens_its_grid(lesson):
    found = lesson("05", "--quick --learning-rates 0.0001 0.001 0.0003")
    assert not {"axis_matters", "zoom_better", "random_better", "neighbours_differ"} & set(
        ids(found)
    )
    assert "edge_nothing_learned" in ids(found)
    assert max(lesson("05", suggested(found))["results"]["learning_rates"]) > 0.05


@pytest.mark.slow
def test_05_on_a_straight_line(edited):
    found = edited("05", "--quick", ("COEFFICIENTS = 10, 2, 3, 4, 5, 6", "COEFFICIENTS = 1, 2"))
    assert "lines_exact" in ids(found) and not re.search(r"[\d,]{12}|e[-+]\d\d", everything(found))


@pytest.mark.slow
def test_05_standardised_errors_are_in_the_original_units(edited):
    """A network that always answers 0 then predicts the training points' mean."""
    zero = "nn.Linear(width, 1),", "nn.Linear(width, 1), nn.Threshold(1e30, 0),"
    r = edited("05", "--quick --standardize --widths 2 3 1 --epochs 1 --seeds 1", zero)["results"]
    assert r["winners"]["grid"]["val_mse"] == approx(r["constant_mse"])
    assert r["learning_rates"][0] == 0.001


def test_05_never_numbers_a_seed_as_if_it_were_the_flag(lesson):
    found = lesson("05", "--quick")
    titles = " ".join(ax.get_title() for ax in lesson.figures["seeds"].axes)
    assert not re.search(r"[Ss]eed \d\b", titles + everything(found))


@pytest.mark.slow
def test_07_claims_no_win_where_nothing_found_the_peak(lesson):
    found = lesson("07", "--objective peak --width 0.00001 --budget 12")
    assert "none_found" in ids(found) and "bayesian_lower" not in ids(found)
    assert "no method" in found["takeaway"]


@pytest.mark.slow
@pytest.mark.parametrize("shift", [-50, 50])
def test_07_measures_regret_from_an_edited_functions_own_minimum(edited, shift):
    r = edited("07", "--quick", ("return valley**2", f"return {shift} + valley**2"))["results"]
    assert r["floor"] == approx(shift, abs=1e-6)
    assert all(0 <= regret < 30 for regret in r["median_regret"].values())
