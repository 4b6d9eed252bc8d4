"""Lesson 00: its fits against a plain least squares, its claim across seeds, and its faults."""

import re

from helpers import everything, said, script

import numpy as np
import pytest
from pytest import approx

pytestmark = pytest.mark.usefixtures("no_figures")


def test_the_errors_are_those_of_a_plain_least_squares(lesson):
    found, rng = lesson("00", "--degrees 0 1 3 7 --seed 5"), np.random.default_rng(5)
    sets = []
    for size in (15, 100, 1000):
        x = np.linspace(0, 1, size) if size == 15 else rng.random(size)
        sets.append((x, np.sin(2 * np.pi * x) + rng.normal(0, 0.25, size)))

    def errors(degree):
        weights = np.linalg.lstsq(np.vander(sets[0][0], degree + 1), sets[0][1], rcond=None)[0]
        return [np.sqrt(np.mean((np.polyval(weights, x) - y) ** 2)) for x, y in sets]

    r = found["results"]
    for row in r["curve"]:
        assert [row["train"], row["validation"]] == approx(errors(row["degree"])[:2])
    assert r["by_training"]["degree"] == 7
    assert r["by_validation"]["degree"] == min((0, 1, 3, 7), key=lambda d: errors(d)[1])
    for choice in (r["by_training"], r["by_validation"]):
        assert choice["test"] == approx(errors(choice["degree"])[2])


def test_the_reader_sees_those_numbers(lesson):
    found = lesson("00")
    r = found["results"]
    worse, better = r["by_training"]["test"], r["by_validation"]["test"]
    numbers = map(float, re.findall(r"\d+(?:\.\d+)?", said(found, "tested_validation")))
    assert list(numbers) == approx([worse / better, worse, better], rel=0.05)
    assert said(found, "degrees_differ").startswith(f"Degree {r['by_validation']['degree']}.")


@pytest.mark.slow
def test_choosing_by_training_error_is_clearly_worse_under_nearly_every_seed():
    names, ratios = script("00"), []
    for seed in range(200):
        run = names["experiment"](names["Knobs"](seed=seed))
        ratios.append(run.by_training.test_error / run.by_validation.test_error)
    print(f"\nat least 1.8 in {np.sum(np.array(ratios) >= 1.8)}; median {np.median(ratios):.1f}")
    assert np.sum(np.array(ratios) >= 1.8) >= 190


@pytest.mark.parametrize(
    "flags",
    ["--degrees 3", "--degrees 0 30", "--train-size 2", "--noise 0 --train-size 3", "--noise 100"],
)
def test_odd_knobs_give_a_whole_lesson_with_no_fault(lesson, flags):
    found = lesson("00", flags)
    assert not found["faults"] and not re.search(r"nan|inf|–", everything(found))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "function", "fault"),
    [
        ("np.sqrt(np.mean(misses**2))", "np.mean(misses)", "error", "misses_cancel"),
        ("points.y, degree)", "points.y, 3)", "fit", "ignores_degree"),
        ("fit(train, degree)", "fit(validation, degree)", "search", "trains_on_validation"),
        ("error(model, validation)", "error(model, train)", "search", "validates_on_training"),
        (
            "degrees, train, validation)\n",
            "degrees, train, train)\n",
            "experiment",
            "validates_on_training",
        ),
        (
            "degrees, train, validation)\n",
            "degrees, train, test)\n",
            "experiment",
            "sees_test_rows",
        ),
        ("winner.model, test)", "winner.model, validation)", "experiment", "tests_on_seen"),
        ("winner = min(", "winner = max(", "experiment", "not_lowest"),
        ("np.sqrt(np.mean(misses**2))", "np.mean(np.abs(misses))", None, None),
        ("np.sin(2 * np.pi * x)", "np.abs(x - 0.5)", None, None),
    ],
)
def test_a_fault_is_named_and_a_right_rewrite_is_not(edited, old, new, function, fault):
    found = edited("00", "", (old, new))
    expected = [(function, fault)] if fault else []
    assert [(each["function"], each["id"]) for each in found["faults"]] == expected


def test_a_curve_that_is_not_a_number_is_refused(edited, capsys):
    with pytest.raises(SystemExit, match="2"):
        edited("00", "", ("np.sin(2 * np.pi * x)", "x * np.nan"))
    assert "true_curve" in capsys.readouterr().err
