"""Run each exercise's command at full size, and check what its answer claims."""

import os
import re

from helpers import NUMBERS, full_size, ids, script
from lecture08.files import catalogue
from lecture08.show import sentences

import pytest
from pytest import approx

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_figures")]

SEED = os.environ.get("EXERCISE_SEED", "0")  # the claims should hold for any seed


def verdicts(rows):
    return [row["verdict"] for row in rows]


def both(r, key):
    return r["uniform"][key], r["log_uniform"][key]


def last(r):
    return [row["exact"] for row in r["theory"] if row["candidates"] == 1000]


def scores(r):
    return r["winners"]["grid"]["test"], r["winners"]["random"]["test"]


def best_on_raw_data():
    lesson = script("05")
    found = lesson["experiment"](lesson["Knobs"](seed=int(SEED), jobs=1), lambda *_: None)
    return min(search.best["val_mse"] for search in found.searches.values())


def strongest(r):
    return max(r["noise"]["effects"], key=lambda effect: effect["factor"])["axis"]


def bias(r, case):
    return r[case][-1]["tuned_bias"]["value"]


CLAIMS = {
    "00": [
        lambda r: r["by_training"]["degree"] == 14 and r["ratio"] < 1.15,
        lambda r: r["by_validation"]["degree"] > 10,
        lambda r: r["by_validation"]["degree"] == 14,
    ],
    "01": [
        lambda r: (
            verdicts(r["budgets"]) == ["grid"] * 3 and set(verdicts(r["one_axis"])) == {"random"}
        ),
        lambda r: abs(r["budgets"][0]["grid_best"] - r["budgets"][0]["random_expected"]) < 0.01,
        lambda r: verdicts(r["budgets"])[1:] == ["grid"] * 2,
        lambda r: r["trials_needed"] == 299,
    ],
    "02": [
        lambda r: (
            r["verdict"] == "uniform" and both(r, "good_exact") == approx((0.9, 0.2), abs=1e-4)
        ),
        lambda r: both(r, "trials_needed") == (302, 8),
        lambda r: r["log_uniform"]["below_sampled"] == 0,
        lambda r: both(r, "good_exact") == approx((0.099, 0.25), abs=1e-4),
    ],
    "03": [
        lambda r: r["fair"]["verdict"] == "tie",
        lambda r: scores(r)[0] - scores(r)[1] > 0.15,
        lambda r: all(r["winners"].values()),
        lambda r: max(scores(r)) < 0.75,
    ],
    "04": [
        lambda r: last(r)[0] == approx(0.01),
        lambda r: 0.72 < 0.5 + last(r)[0] < 0.73,
        lambda r: 0.01 < r["cure"]["untouched"]["value"] < 0.03,
        lambda r: last(r)[1] / last(r)[0] == approx(0.5, abs=0.03),
    ],
    "05": [
        lambda r: r["winners"]["grid"]["val_mse"] < 0.6 * best_on_raw_data(),
        lambda r: r["noise"]["distinct"] == 1 and r["winners"]["grid"]["lr"] > 0.01,
        lambda r: r["winners"]["grid"]["val_mse"] == max(t["val_mse"] for t in r["trials"][:9]),
        lambda r: (
            sum(t["method"] == "grid" for t in r["trials"]) == 18 and strongest(r) == "epochs"
        ),
    ],
    "06": [
        lambda r: r["replay"]["verdict"] != "random" and r["replay"]["gap"]["value"] > 0,
        lambda r: (
            [b[0][0] for b in r["brackets"]] == [81, 34, 15, 8, 5]
            and r["brackets"][-1] == [[5, 81]]
        ),
        lambda r: r["replay"]["random"] - r["replay"]["halving"] > 0.2,
        lambda r: len(r["brackets"]) == 6,
    ],
    "07": [
        lambda r: min(r["median_regret"].values()) > 0.25,
        lambda r: [test["verdict"] for test in r["against"].values()] == ["lower", "lower"],
        lambda r: [test["verdict"] for test in r["against"].values()] == ["higher", "higher"],
        lambda r: r["median_regret"]["bayesian"] > 1,
    ],
    "08": [
        lambda r: r["coin_flips"][-1]["tuned"] == approx(0.67, abs=0.02),
        lambda r: bias(r, "coin_flips") == approx(0.05, abs=0.012),
        lambda r: r["coin_flips"][-1]["nested"] == approx(r["coin_flips"][-1]["tuned"]),
        lambda r: abs(bias(r, "real_signal")) < 0.01,
    ],
    "09": [
        lambda r: (
            r["next_ranges"]["param_svc__gamma"]["edge"] == "low"
            and r["next_ranges"]["param_svc__gamma"]["values"][0] < 0.01
        ),
        lambda r: (r["matters"], r["budget_verdict"]) == ([], "too_few"),
        lambda r: "held_out" not in r,
        lambda r: r["best"]["score"] - r["corrected"] < 0.015,
    ],
    "10": [
        lambda r: r["outcome"] == "survives",
        lambda r: r["shared"]["a"] > 0.75,
        lambda r: r["tuned"]["gap"]["value"] > 0.15,
    ],
    "11": [
        lambda r: r["verdict"] != "tuned",
        lambda r: r["gap"]["value"] < -0.1 and r["rounds"][-1]["edge"] == "high",
        lambda r: r["tuned"]["test"] < 0.96,
    ],
}


@pytest.mark.parametrize(
    ("number", "index"),
    [
        pytest.param(n, i, marks=full_size(n))
        for n in NUMBERS
        for i in range(len(sentences.load(n)["exercises"]))
    ],
)
def test_the_answer_is_true(edited, shared_cache, capsys, number, index):
    exercise = sentences.load(number)["exercises"][index]
    skip = " --sweep 0" * (number == "03" and index > 0)  # those answers are not about the sweep
    skip += " --retrains 2" * (number in ("03", "05") and index > 0)  # nor about retraining
    skip += " --replays 200" * (number == "06" and index > 0)
    skip += " --repeats 100" * (number == "01")  # whose verdicts are exact, or far apart
    changes = [(exercise["old"], exercise["new"])] if "old" in exercise else []
    found = edited(number, f"{exercise['flags']} --seed {SEED} --answers{skip}", *changes)
    assert CLAIMS[number][index](found["results"]), ids(found)
    printed = exercise["answer"]["en"] in capsys.readouterr().out
    assert printed == (index < 3)  # a spare is for edited copies
    assert [fault["function"] for fault in found["faults"]] == [exercise.get("function")] * len(
        changes
    )
    for fault in found["faults"]:  # the answer quotes the fault's first words
        assert re.split(r":| \(", fault["text"])[0] in exercise["answer"]["en"]


def test_each_lesson_breaks_one_line_and_a_guess_of_no_gains_little():
    answers = []
    for number in NUMBERS:
        shown = sentences.load(number)["exercises"][:3]
        [old] = [exercise["old"] for exercise in shown if "old" in exercise]
        assert catalogue.script(number).read_text("utf-8").count(old) == 1
        answers += [re.match(r"\w+", exercise["answer"]["en"])[0] for exercise in shown]
    assert abs(answers.count("Yes") - answers.count("No")) <= 2
