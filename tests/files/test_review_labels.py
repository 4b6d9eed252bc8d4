"""--data: which column holds the labels, and what they mean."""

import csv
import random
import shlex

import toy_reviews
from helpers import made_up_reviews
from lecture08.chapters.reviews.knobs import ReviewKnobs
from lecture08.errors import LessonError
from lecture08.files import catalogue, reviews
from lecture08.flags import parse

import pytest

TEXTS = [text for text, _ in made_up_reviews(120)]


def save(columns, header=True):
    """Write r.csv with these columns, and then the reviews. Each column repeats its values."""
    rows = []
    if header:
        rows.append([*columns, "text"])
    for i, text in enumerate(TEXTS):
        cells = [values[i % len(values)] for values in columns.values()]
        rows.append([*cells, text])
    with open("r.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def load(flags=""):
    knobs = parse(ReviewKnobs, catalogue.script("03"), ["--data", "r.csv", *shlex.split(flags)])
    return reviews.load(knobs, toy_reviews)


def meanings(data, values):
    """Return the class that each value was given, or None if its rows were dropped."""
    # The second word of a made-up review is the index of its row.
    kept = [*data.train, *data.dev, *data.test]
    class_of_row = {int(text.split()[1]): label for text, label in kept}
    classes = []
    for first_row in range(len(values)):
        rows = range(first_row, len(TEXTS), len(values))
        classes_of_value = {class_of_row.get(row) for row in rows}
        assert len(classes_of_value) == 1
        classes.append(classes_of_value.pop())
    return classes


def refusal(flags=""):
    with pytest.raises(LessonError) as error:
        load(flags)
    return str(error.value)


@pytest.mark.parametrize(
    ("name", "values", "classes"),
    [
        ("label", [2, 1], [1, 0]),
        ("label", [4, 5], [0, 1]),
        ("stars", [3, 5], [0, 1]),
        ("label", [10, 2], [1, 0]),
        ("label", ["negative", "great"], [0, 1]),
        ("label", ["__label__1", "__label__2"], [0, 1]),
        ("label", ["Positive", "neutral", "NEG"], [1, None, 0]),
        ("label", [-1, 0, 1], [0, None, 1]),
        ("标签", ["差评", "中评", "好评"], [0, None, 1]),
        ("mood", ["very negative", "negative", "neutral", "positive"], [0, 0, None, 1]),
        ("label", [1, 2, 3, 4, 5], [0, 0, None, 1, 1]),
        ("Star_Rating", [1, 2, 3, 4], [0, 0, None, 1]),
        ("verdict", ["1 star", "3 stars", "4.0 out of 5 stars"], [0, None, 1]),
    ],
)
def test_labels_that_leave_no_doubt(name, values, classes):
    save({name: values})
    assert meanings(load(), values) == classes


@pytest.mark.parametrize(
    ("name", "values", "classes"),
    [
        ("class", [1, 2, 3, 4], [0, 0, 1, 1]),
        ("topic", [1, 2, 3, 4, 5], [0, 0, None, 1, 1]),
        ("label", [0, 1, 2], [0, None, 1]),
        ("rating", range(1, 11), [0] * 5 + [1] * 5),
        ("label", ["R&D", "-ve", "world news"], [0, 1, None]),
    ],
)
def test_other_labels_are_asked_about_and_the_flags_in_the_message_work(name, values, classes):
    save({name: values})
    assert meanings(load(refusal().partition("add: ")[2]), values) == classes


def test_one_message_settles_a_file_with_no_header():
    dates = [f"Mon May {i % 28 + 1} 03:{i % 60:02}:40 UTC 2009" for i in range(120)]
    columns = dict(a=[0, 2, 4], b=range(120), c=dates, d=["shop"], e=["yes", "no"], f=TEXTS[::-1])
    save(columns, header=False)
    message = refusal()
    assert "2 text columns" in message and "2 label columns" in message
    data = load(message.partition("add: ")[2])
    assert (data.facts["counts"], data.facts["dropped"]) == ([40, 40], {"other_label": 40})


@pytest.mark.parametrize("seed", range(10))
def test_any_topics_can_be_chosen(seed):
    topics = [f"Topic {letter}" for letter in "abcdefghij"]
    chosen = random.Random(seed).sample(topics, 5)
    save({"branch": ["north", "south", "south"], "kind": topics})
    flags = shlex.join(["--negative", *chosen[:2], "--positive", *map(str.upper, chosen[2:])])
    classes = [int(t in chosen[2:]) if t in chosen else None for t in topics]
    assert meanings(load(flags), topics) == classes


def test_a_command_to_paste_keeps_a_label_that_looks_like_a_flag():
    knobs = ReviewKnobs(data="r.csv", negative=("-ve",), positive=("-1", "2"))
    assert parse(ReviewKnobs, catalogue.script("03"), shlex.split(knobs.flags())) == knobs


def test_one_flag_alone_sets_its_labels_against_the_rest():
    save({"label": ["a", "b", "c"]})
    assert meanings(load("--positive b"), "abc") == [0, 1, 0]
    assert meanings(load("--negative b"), "abc") == [1, 0, 1]
    assert "'d' for --positive" in refusal("--positive d")
    assert "both" in refusal("--positive a --negative A")
    with pytest.raises(LessonError, match="need --data"):
        reviews.load(ReviewKnobs(positive=("a",)), toy_reviews)


@pytest.mark.parametrize("two", [["north", "south"], [0, 1], ["true", "false"]])
@pytest.mark.parametrize(
    "likelier",
    [
        {"shop_sentiment": ["positive", "neutral", "negative"], "sentiment_confidence": [0.6, 1]},
        {"x": ["positive", "neutral", "negative"]},
        {"userRating": [1, 3, 5]},
    ],
)
def test_two_values_do_not_make_a_column_the_label(two, likelier):
    save({"branch": two} | likelier)
    assert load().facts["label_name"].startswith("2 ")
    save({"branch": two, "x": [0, 2, 4]})
    assert "--label-column" in refusal()
