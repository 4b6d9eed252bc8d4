import math

from lecture08.lab import challenge, curves
from lecture08.page import game
from lecture08.search.learning_curves import read_curves

import numpy as np
import pytest

CASES = [  # errors in per cent, where guessing makes 50
    ("48 45 42 39 36 33 31 29 27", "49 46 43 40 37 35 33 31 29", "too_low"),
    ("40 25 20 35 18 30 22 38 30", "42 28 24 37 22 33 25 40 33", "too_high"),
    ("40 30 nan nan nan nan", "40 30 nan nan nan nan", "too_high"),
    ("50 49 51 50 48 50 49 50 49", "51 50 50 52 49 50 51 50 50", "flat"),
    ("30 15 6 2 0 0 0 0 0", "35 22 18 17 17 18 18 18 19", "overfits"),
    ("30 15 9 6 4 2 1 1 0", "30 15 9 6 5 6 8 11 14", "overfits"),
    ("30 12 7 6 6 6 6 6 6", "30 12 7 6 6 6 6 6 6", "good"),  # They coincide at 94%.
    ("45 38 30 22 15 10 6 4 2", "46 39 31 24 17 12 8 6 5", "between"),  # It reaches 98%.
    ("30 12 5 2 1 1 1 1 1", "30 14 8 6 6 6 6 6 6", "between"),
    ("40 30 26 25 25 25 25 25 25", "40 30 26 25 25 25 25 25 25", "between"),
    ("30 1", "30 25", "between"),
]


def errors(words):
    return np.array(words.split(), float)


@pytest.mark.parametrize(("train", "dev", "shape"), CASES)
@pytest.mark.parametrize("unit", [0.01, 1, 3000])
def test_a_shape_is_read_in_any_unit(train, dev, shape, unit):
    assert read_curves(unit * errors(train), unit * errors(dev), unit * 50).shape == shape


def test_the_evidence_is_in_the_curves():
    reading = read_curves(errors(CASES[1][0]), errors(CASES[1][1]), 50)
    assert reading.fields("of_accuracy", lambda error: f"{100 - error:.0f}%") == dict(
        measure="of_accuracy", before="82%", after="62%"
    )


def test_a_gap_that_chance_can_make_is_no_overfitting():
    train, dev = errors("30 9 2 2 2 2"), errors("30 15 10 10 10 10")
    assert read_curves(train, dev, 50, noise=1).shape == "overfits"
    assert read_curves(train, dev, 50, noise=5).shape == "between"


def test_a_model_that_guesses_right_every_time_has_no_shape():
    assert read_curves(np.zeros(5), np.zeros(5), guessing=0).shape == "between"
    assert read_curves(np.ones(5), np.ones(5), guessing=math.nan).shape == "between"


def test_on_real_runs_the_reading_points_to_the_best_rate():
    shapes = game.shapes()
    rates = np.broadcast_to(curves.AXES["lr"][:, None, None, None], shapes.shape)
    assert np.mean(rates[shapes == "too_low"] < challenge.BEST_RATE) > 0.97
    assert np.mean(rates[shapes == "too_high"] > challenge.BEST_RATE) > 0.95


def test_a_wobble_on_a_plateau_is_not_too_low_a_rate():
    train = [3.2, 2.3, 2.3, 2.4, 1.8, 1.7, 1.75, 1.8, 1.7, 1.75, 1.85, 1.75, 1.72, 1.78, 1.6]
    assert read_curves(train, np.add(train, 0.15), guessing=3.95).shape == "between"
