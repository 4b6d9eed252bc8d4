"""Lessons on a file that teaches the networks nothing."""

import csv
import random

from helpers import TINY_03, ids, made_up_reviews

import pytest

SIZES = "--train-size 40 --dev-size 50 --test-size 50 --data r.csv"


def save(count):
    rng = random.Random(0)
    with open("r.csv", "w", newline="") as file:
        csv.writer(file).writerows((text, rng.randrange(2)) for text, _ in made_up_reviews(count))


@pytest.mark.slow
@pytest.mark.parametrize(("number", "flags"), [("03", TINY_03), ("06", "--quick")])
def test_the_advice_is_more_data_with_its_command_and_time(lesson, number, flags):
    save(300)
    found = lesson(number, f"{flags} {SIZES}")
    more, r = found["results"]["more_data"], found["results"]
    assert "more_data" in ids(found) and "finer" not in ids(found)
    assert more["train_size"] == 200 and "160 examples went unused" in found["takeaway"]
    assert 0 < more["seconds"] < 5 * r["seconds"]
    assert lesson(number, f"{flags} {SIZES}")["results"]["more_data"] == more  # from the cache

    [line] = [block["text"] for block in found["report"] if block["kind"] == "command"]
    again = lesson(number, line.partition(".py ")[2])["results"]
    assert (again["data"]["train"], again["data"]["unused"], again["more_data"]) == (200, 0, None)


@pytest.mark.slow
def test_exercises_say_which_data_they_are_for(lesson):
    save(100)
    for data in ("", "--data r.csv"):
        found = lesson("03", f"{TINY_03} {data}")
        marked = ["toy reviews" in each["question"] for each in found["exercises"]]
        assert marked == [bool(data), bool(data), False]  # the third holds for any data
        assert found["results"]["more_data"] is None
