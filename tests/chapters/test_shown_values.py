"""The last step to the reader: the numbers in a sentence, in their order, against known values."""

from helpers import TINY_03, ids, interval, numbers, said, script
from lecture08.chapters.bayesian.problems import curve
from lecture08.chapters.bayesian.walk import reason_for
from lecture08.chapters.winners_curse import resampling

import numpy as np
import pytest
from pytest import approx

pytestmark = pytest.mark.usefixtures("no_figures", "shared_cache")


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


def test_03_quotes_each_winners_lowest_and_highest_run(doctored):
    runs = dict(grid=np.array([0.8, 0.7, 0.9]), random=np.array([0.85, 0.95, 0.75]))
    found = doctored("03", {"retrained": runs | {"gap": interval(0.05, 0.2)}})
    assert numbers(said(found, "winners_tie")) == [70, 90, 75, 95]


@pytest.mark.parametrize(
    ("worst", "best", "random", "key"),
    [
        (0.6, 0.95, 0.9, "placed_better"),
        (0.6, 0.91, 0.9, "placed_as_good"),
        (0.6, 0.89, 0.9, "placed_tie"),
        (0.6, 0.8, 0.9, "placed_worse"),
        (0.89, 0.9, 0.9, "placed_anywhere"),
    ],
)
def test_03_holds_the_best_placed_grid_against_random_search(doctored, worst, best, random, key):
    changes = {"fair.grid_worst": worst, "fair.grid_best": best, "fair.random_mean": random}
    assert numbers(said(doctored("03", changes), key)) == approx([100 * worst, 100 * best])


@pytest.mark.parametrize(
    ("rates", "unequal"), [("1e-5 0.01", True), ("3e-4 1", True), ("3e-4 0.01", False)]
)
def test_03_says_when_either_end_of_the_grid_lies_outside_the_random_range(lesson, rates, unequal):
    found = lesson("03", f"{TINY_03} --grid-lr {rates}")
    about_ranges = [
        each["text"] for each in found["observations"] if each["id"] == "unequal_ranges"
    ]
    assert any("learning rate" in text for text in about_ranges) == unequal


def test_04_measures_what_choosing_an_epoch_adds():
    """Equal, independent epochs: the best of all 16 against the best of the 4 last ones."""
    rng = np.random.default_rng(0)
    models = [{"_correct": rng.random((4, 20_000)) < 0.8} for _ in range(4)]
    found = resampling.epoch_choice(models, 50, 3000, rng)
    optimism = rng.binomial(50, 0.8, (20_000, 16)) / 50 - 0.8
    among_all, among_last = optimism.max(axis=1).mean(), optimism[:, :4].max(axis=1).mean()
    assert [found["best"], found["last"]] == approx([among_all, among_last], abs=0.003)
    assert found["extra"]["value"] == approx(among_all - among_last, abs=0.004)


def test_05_quotes_the_grids_winner_against_the_lines(doctored):
    changes = {"retrained.grid.test_mse": 400, "retrained.random.test_mse": 900}
    changes |= {"interpolation_mse.test": 25, "retrained.grid.ratio": interval(16, 1)}
    found = doctored("05", changes)
    assert numbers(said(found, "lines_worse")) == [20, 5]


@pytest.mark.parametrize(("bend", "is_exact"), [(0, True), (1e-6, False)])
def test_05_calls_straight_lines_exact_only_on_a_straight_line(edited, bend, is_exact):
    line = "= 10, 2, 3, 4, 5, 6", f"= 1, 0.1, {bend}"
    found = edited("05", "--quick --epochs 2 --seeds 1 --retrains 2", line)
    assert ("lines_exact" in ids(found)) == is_exact


@pytest.mark.parametrize("level", [-10, 0, 10])
def test_07_says_why_a_point_was_tried_whatever_the_level_of_the_loss(level):
    line_mean, line_std = np.array([2.0, 1.0, 3.0]) + level, np.array([0.1, 0.2, 0.9])

    def reason(mean, std):
        return reason_for(np.append(line_mean, mean + level), np.append(line_std, std), level)

    assert [reason(1, 0.2), reason(3, 0.9), reason(2, 0.1)] == ["looks_low", "unsure", "neither"]


def test_07_quotes_how_far_a_walk_ends_from_the_bottom(edited):
    found = edited(
        "07", "--quick --repeats 1", ("    return (best - mean) *", "    return mean + 0 *")
    )
    steps = found["results"]["steps"]
    reached = min(steps[0]["best"], *(step["found"] for step in steps))
    bottom = curve(np.linspace(0, 1, 10_001)[:, None]).min()
    assert reached - bottom > 0.5
    assert numbers(said(found, "not_closed_in")) == approx([15, reached - bottom], rel=0.05)


@pytest.mark.parametrize(("repeats", "title"), [(3, "neither search"), (5, "ends closer")])
def test_07_titles_its_figure_with_a_verdict_only_after_enough_repeats(doctored, repeats, title):
    changes = {"against.random.verdict": "lower", "median_regret.bayesian": 0.001}
    assert title in block(doctored("07", changes, f"--repeats {repeats}"), "regret")["finding"]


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
