"""What a student takes from an audit: a cheaper trial, a test score, a comparison, a paragraph."""

import re

from helpers import ids, said
from lecture08.audit import audit

import numpy as np
import pandas as pd
import pytest
from pytest import approx


def log(name, seed=0, lead=0.0, n=20):
    rng = np.random.default_rng(seed)
    folds = rng.normal(0.8 + lead, 0.02, (n, 5))
    folds[-1] -= 0.3
    table = pd.DataFrame({"lr": 10 ** rng.uniform(-4, -1, n), "val_acc": folds.mean(axis=1)})
    table = table.assign(**{f"fold{i}": folds[:, i] for i in range(5)}, test_acc=rng.random(n))
    table.assign(duration=[f"{n - i}s" for i in range(n)]).to_csv(name, index=False)
    return table


def test_a_cheaper_trial_is_named_with_its_score_and_settings(lesson, no_figures):
    table = log("a.csv", seed=2)
    found = lesson("09", "--log a.csv")
    tied = table.iloc[np.array(found["results"]["tied"]) - 1]
    cheapest = tied[tied.val_acc >= table.val_acc.max() - 0.01].index.max()  # the last is quickest
    assert found["results"]["cheapest"]["row"] == cheapest + 1 < tied.index.max()
    assert f"lr = {table.lr[cheapest]:.4g}" in said(found, "cheapest")
    assert f"{table.val_acc[cheapest]:.4g}" in said(found, "cheapest")
    assert f"lr {tied.lr.min():.4g}–{tied.lr.max():.4g}" in said(found, "tied")
    [top] = [block for block in found["report"] if block["kind"] == "figure"][:1]
    for text in said(found, "tied"), said(found, "paragraph"), found["takeaway"], top["finding"]:
        assert re.search(rf"weakest score[sd] {tied.val_acc.min():.4g}", text)


@pytest.mark.parametrize(
    ("score", "level", "gap", "times", "named"),
    [
        ("val_acc", 0.9, 0.009, (60, 6), True),
        ("val_acc", 0.9, 0.03, (60, 6), False),
        ("val_acc", 0.9, 0.009, (60, 55), False),
        ("val_acc", 0.9, 0.009, (0.06, 0.006), False),
        ("val_acc", 90, 0.9, (60, 6), True),
        ("val_loss", 0.2, -0.001, (60, 6), True),
        ("val_loss", 0.2, -0.009, (60, 6), False),
    ],
)
def test_a_cheaper_trial_must_be_close_and_save_much(capsys, score, level, gap, times, named):
    noise = level * np.array([[0.05, -0.05, 0, 0.05, -0.05], [-0.05, 0.05, 0, -0.05, 0.05]])
    folds = noise + np.array([[level], [level - gap]])
    table = {"depth": [8, 2], score: folds.mean(axis=1), "seconds": times}
    found = audit(table | {f"fold{i}": folds[:, i] for i in range(5)}, show=False)
    assert found["tied"] == [2] and found["cheapest"]["row"] == 1 + named
    assert ("much cheaper" in capsys.readouterr().out) == named


def test_a_test_score_judges_and_never_chooses(lesson, refused, no_figures):
    table = log("a.csv").rename(columns={"val_acc": "acc"})
    table.to_csv("a.csv")
    found = lesson("09", "--log a.csv --test-score TEST_ACC")
    test = table.test_acc[table.acc.argmax()]
    assert found["results"]["test_score"] == approx(test) and f"{test:.4g}" in found["takeaway"]
    assert "cannot both" in refused("09", "--log a.csv --test-score acc --score acc")


@pytest.mark.slow
@pytest.mark.parametrize(("lead", "verdict"), [(0, "tie"), (0.05, "b.csv"), (-0.05, "a.csv")])
def test_two_searches_are_compared_at_an_equal_budget(lesson, no_figures, lead, verdict):
    first, second = log("a.csv"), log("b.csv", 1, lead, n=40)
    found = lesson("09", "--log a.csv --against b.csv")["results"]["comparison"]
    assert (found["verdict"], found["budget"]) == (verdict, 20)
    assert (found["gap"]["low"] < 0) == (verdict == "tie")
    both = pd.concat([first.assign(model="a.csv"), second.assign(model="b.csv")])
    assert audit(both, group="model", show=False)["comparison"] == found
    assert audit(first, against=second, show=False)["comparison"]["gap"] == found["gap"]


def test_searches_with_opposite_scores_are_not_compared(refused):
    log("a.csv")[["lr"]].assign(loss=1).to_csv("b.csv")
    assert "better the other way" in refused("09", "--log a.csv --against b.csv")
    assert "c.csv cannot be read" in refused("09", "--log a.csv --against c.csv")


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_paragraph_holds_the_space_the_budget_and_the_interval(
    lesson, no_figures, capsys, lang
):
    table = log("a.csv")
    found = lesson("09", f"--log a.csv --lang {lang}")
    text, interval = said(found, "paragraph"), found["results"]["corrected_interval"]
    for number in (20, table.lr.min(), table.val_acc.max(), interval["low"], interval["high"]):
        assert f"{number:.4g}" in text
    assert text not in capsys.readouterr().out  # it needs --details


def test_the_map_has_every_trial_on_it(lesson):
    x = np.random.default_rng(0).random((2, 40))
    pd.DataFrame({"a": x[0], "b": x[1], "loss": (x[0] - x[1]) ** 2}).to_csv("a.csv")
    assert "together" in ids(lesson("09", "--log a.csv"))
    ax = lesson.figures["map"].axes[0]
    assert np.corrcoef(ax.lines[0].get_xdata(), x[0])[0, 1] == approx(1)
    heights = ax.collections[0].get_array()
    assert heights.diagonal().min() > max(heights[0, -1], heights[-1, 0])
