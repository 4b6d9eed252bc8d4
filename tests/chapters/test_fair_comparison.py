"""Lesson 10: its interval, its outcomes, its faults, and contenders that no stack can train."""

import csv
import os

import classifiers
import toy_reviews
from helpers import everything, ids, made_up_reviews, said, script
from lecture08.chapters.fair_comparison import faults
from lecture08.chapters.fair_comparison.results import outcome_of, stage_of
from lecture08.engine.gru_trainer import GRUTrainer
from lecture08.files import catalogue, reviews

import numpy as np
import pytest
import scipy.stats
from pytest import approx

pytestmark = pytest.mark.usefixtures("shared_cache")
MORE = int(os.environ.get("MORE", "1"))
SMALL = "--quick --seeds 2 --budget 2 --lr-range 0.01 0.03"


def test_with_endless_reviews_the_interval_is_welchs_and_with_equal_seeds_the_paired_one():
    compare, rng = script("10")["compare"], np.random.default_rng(0)
    a, b = (
        rng.random((n, 200_000)) < rng.normal(0.7, sd, (n, 1)) for n, sd in ((3, 0.1), (6, 0.05))
    )
    welch = scipy.stats.ttest_ind(b.mean(axis=1), a.mean(axis=1), equal_var=False)
    assert compare(a, b)[-2:] == approx(welch.confidence_interval(), abs=1e-3)
    a, b = (1.0 * (rng.random(5000) < 0.8) for _ in range(2))
    paired = scipy.stats.ttest_rel(b, a).confidence_interval()
    assert compare(np.tile(a, (5, 1)), np.tile(b, (5, 1)))[-2:] == approx(paired, abs=1e-4)


def test_equal_contenders_seldom_get_a_winner():
    """Reviews differ in difficulty, seeds in skill, and the better rates are nearly as good."""
    compare, rng, winners = script("10")["compare"], np.random.default_rng(0), []
    skills = 3 - np.linspace(-2.5, 1, 8) ** 2 / 2

    def correct(skill, difficulty):
        return (
            rng.normal(skill, 0.3, (len(skill), 1)) + rng.normal(size=(len(skill), 400))
            > difficulty
        )

    for _ in range(400 * MORE):
        dev, test = rng.normal(1, 1.5, (2, 400))
        chosen = [skills[correct(skills[:, None], dev).mean(axis=1).argmax()] for _ in "ab"]
        stages = (
            [correct(np.full((5, 1), s), test) for s in pair] for pair in (skills[[2, 2]], chosen)
        )
        winners.append([stage_of(compare(*stage))["verdict"] != "tie" for stage in stages])
    shared, tuned = np.mean(winners, axis=0)
    print(f"shared {shared:.3f}, tuned {tuned:.3f}")
    assert 0.02 < shared < 0.07 and tuned <= 0.1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("before", "after", "outcome"),
    [
        (12, (0.5, 2), "melts"),
        (-12, (1, 2), "melts"),
        (12, (2, 1.5), "shrinks"),
        (12, (9, 2), "survives"),
        (12, (6, 8), "blurs"),
        (-12, (3, 2), "reverses"),
        (12, (-9, 2), "reverses"),
        (1, (1, 2), "never"),
        (1, (-5, 2), "appears"),
    ],
)
def test_the_takeaway_follows_the_gaps(edited, no_figures, before, after, outcome):
    def fixed(gap, margin):
        b, low, high = 0.8 + gap / 100, (gap - margin) / 100, (gap + margin) / 100
        return f"Comparison([0.8] * 2, [{b}] * 2, 0.8, {b}, {low}, {high})"

    changes = (
        ("compare(shared_a, shared_b)", fixed(before, 3)),
        ("compare(tuned_a, tuned_b)", fixed(*after)),
    )
    found = edited("10", SMALL, *changes)
    results, takeaway = found["results"], found["takeaway"]
    assert results["outcome"] == outcome == outcome_of(results["shared"], results["tuned"])
    is_tie = results["tuned"]["verdict"] == "tie"
    assert ("lead was gone" in takeaway) == (abs(after[0]) < abs(before) / 3 and not is_tie)
    assert ("not tell" in takeaway) == is_tie
    assert ("A led" in takeaway) == (before < 0) and "are the same" not in everything(found)


TUNE_A, MEAN = "tune(trainer, a, rates, epochs, seed=1)", "accuracy_b = runs_b.mean()"
SCORE = "return trainer.score(trials, trainer.data.test)"
ALL = "trainer.train([config] * len(seeds), epochs, seeds)"
ON_DEV = '[trial["dev"] for trial in trials]'


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "function", "fault"),
    [
        (TUNE_A, 'a | {"lr": knobs.shared_lr}', "experiment", "tunes_one_side"),
        (
            "(trainer, best_b,",
            '(trainer, b | {"lr": knobs.shared_lr},',
            "experiment",
            "tunes_one_side",
        ),
        (TUNE_A, TUNE_A.replace("rates", "rates[1:]"), "experiment", "unequal_tuning"),
        (MEAN, "accuracy_b = runs_b.max()", "compare", "best_seed"),
        (
            "(tuned_a, tuned_b)",
            "(tuned_a, tuned_b[[tuned_b.mean(axis=1).argmax()] * 2])",
            "experiment",
            "best_seed",
        ),
        (
            SCORE,
            SCORE.replace("trials", '[max(trials, key=lambda t: t["dev"])] * 2'),
            "run_seeds",
            "best_seed",
        ),
        (
            ON_DEV,
            "trainer.score(trials, trainer.data.test).mean(axis=1)",
            "tune",
            "chooses_on_test",
        ),
        ("scores.argmax()", "scores.argmin()", "tune", "not_best"),
        (" + from_examples\n", "\n", "compare", "too_narrow"),
        (
            "stdtrit(degrees, 0.975) * math.sqrt(variance)",
            "2 * from_examples**0.5",
            "compare",
            "too_narrow",
        ),
        ("epochs, seeds)\n", "epochs, [seeds[0]] * len(seeds))\n", "run_seeds", "one_seed"),
        ("range(400, 400 + runs)", "[400] * runs", "experiment", "one_seed"),
        (SCORE, SCORE.replace("test", "dev"), "run_seeds", "not_on_test"),
        ("best_b, epochs", "best_b, 3 * epochs", "experiment", "unequal_epochs"),
        ("b, rates, epochs", "b, rates, 3 * epochs", "experiment", "unequal_epochs"),
        ("0.975", "0.995", "compare", "wrong_level"),
        ("0.975", "0.95", "compare", "wrong_level"),
        ("stdtrit(degrees,", "stdtrit(len(runs_a) - 1,", None, None),
        (
            "    tuned_a = run",
            '    best_a, best_b = (c | {"lr": knobs.shared_lr} for c in (a, b))\n    tuned_a = run',
            "experiment",
            "tunes_neither",
        ),
        (MEAN, "accuracy_b = sum(runs_b) / len(runs_b)", None, None),
        (ALL, "[trainer.train([config], epochs, [seed])[0] for seed in seeds]", None, None),
        (
            "candidates[scores.argmax()]",
            "max(zip(scores, candidates), key=lambda p: p[0])[1]",
            None,
            None,
        ),
        ("np.geomspace", "np.linspace", None, None),
        ('{"hidden": knobs.hidden[1]}', 'a | {"dropout": 0.12345}', None, None),
    ],
)
def test_faults_are_named_and_right_rewrites_have_none(
    edited, no_figures, old, new, function, fault
):
    found = edited("10", SMALL, (old, new))
    assert [(f["function"], f["id"]) for f in found["faults"]] == [(function, fault)] * bool(fault)
    assert fault or found["results"]["trials"] == {"a": 2, "b": 2}


@pytest.mark.slow
@pytest.mark.parametrize(
    "flags", ["--hidden 8 8", "--shared-lr 0.01", "--lr-range 1e29 1e30", "--lr-range 0.01 0.01"]
)
def test_odd_knobs_raise_no_fault(lesson, flags):
    found = lesson("10", f"{SMALL} {flags}")
    assert found["faults"] == [] and found["results"]["trials"] == {"a": 2, "b": 2}
    assert ("runs_diverged" in ids(found)) == ("1e29" in flags)


@pytest.mark.slow
@pytest.mark.parametrize("flags", ["", "--hidden 8 8", "--shared-lr 0.01"])
def test_the_order_of_the_experiment_changes_nothing(edited, no_figures, flags):
    source = catalogue.script("10").read_text("utf-8")
    first = source[source.index("    # First, both") : source.index("    # Then each")]
    end = "    return Experiment("
    usual, moved = (
        edited("10", f"{SMALL} {flags}", *changes)
        for changes in ([], [(first, ""), (end, first + end)])
    )
    assert moved["faults"] == [] and moved["takeaway"] == usual["takeaway"]
    for key in "shared_lr", "best_lr", "tuning":
        assert moved["results"][key] == usual["results"][key]


def test_scores_from_the_validation_set_are_never_called_test_scores(edited, lesson):
    found = edited("10", SMALL, (SCORE, SCORE.replace("test", "dev")))
    assert ids(found) == ["edited_script"] and "100%" in found["takeaway"] and lesson.figures


@pytest.mark.slow
def test_tuning_that_does_harm_is_not_called_a_melting_lead(lesson):
    flags = "--train-size 500 --epochs 6 --shared-lr 0.02 --lr-range 1e-6 1e-5"
    found = lesson("10", f"{SMALL} {flags}")
    assert found["results"]["outcome"] == "mistuned" and "made A and B worse" in found["takeaway"]


def test_the_gain_from_tuning_is_printed_with_its_sign_and_luck_is_called_luck(lesson, no_figures):
    found = lesson("10", SMALL)
    shared, tuned = (found["results"][stage]["a"] for stage in ("shared", "tuned"))
    assert shared != tuned and f"by {100 * (tuned - shared):+.1f} points" in said(found, "tuned_to")
    found = lesson("10", f"{SMALL} --shared-lr 0.01 --lr-range 0.01 0.01")
    assert "tuned_to" not in ids(found) and "luck" in said(found, "tuned_to_shared")


def test_tuning_that_changes_no_rate_gets_no_credit(edited, no_figures):
    win = "Comparison([0.9] * 2, [0.8] * 2, 0.9, 0.8, -0.12, -0.08)"
    flags = f"{SMALL} --shared-lr 0.01 --lr-range 0.01 0.01"
    takeaway = edited("10", flags, ("compare(tuned_a, tuned_b)", win))["takeaway"]
    assert "luck of new seeds" in takeaway and "Tune both" not in takeaway


def test_a_win_between_twins_is_called_a_false_alarm(edited, no_figures):
    win = "Comparison([0.9] * 2, [0.8] * 2, 0.9, 0.8, -0.12, -0.08)"
    found = edited("10", f"{SMALL} --hidden 8 8", ("compare(tuned_a, tuned_b)", win))
    assert (
        "A seemed to win by 10.0 points" in found["takeaway"] and "false alarm" in found["takeaway"]
    )


def test_widths_have_limits_and_any_order(lesson, refused):
    assert "from 1 to 512" in refused("10", "--hidden 0 8")
    assert lesson("10", f"{SMALL} --hidden 16 8")["results"]["contenders"]["b"] == {"hidden": 8}


def test_the_shipped_interval_passes_its_own_check():
    assert faults.compare(script("10")["compare"]) is None


@pytest.mark.slow
def test_layers_are_trained_as_a_plain_loop_would(edited, capsys):
    knobs = script("10")["Knobs"](train_size=64, dev_size=50, test_size=50, device="cpu")
    trainer = GRUTrainer(knobs, "classifiers", data := reviews.load(knobs, toy_reviews))
    [one], [two] = (trainer.train([dict(hidden=8, layers=n, batch_size=8)], 2) for n in (1, 2))
    classifiers.set_seed(seed := two["_seed"])
    model = classifiers.GRUClassifier(len(data.vocab), hidden=8, layers=2)
    classifiers.train_classifier(
        model, data.train, data.vocab, 2, seed=seed + 1, dev=data.dev, batch_size=8
    )
    assert (
        list(trainer.score([one, two], data.test)[1])
        == classifiers.evaluate(model, data.test, data.vocab)[1]
    )
    assert not trainer.stacked and trainer.train([dict(layers=1)], 1) and trainer.stacked

    edited("10", SMALL, ('{"hidden": knobs.hidden[1]}', 'a | {"layers": 2}'))
    out = capsys.readouterr().out
    assert "cannot follow layers" in out and "has been edited" not in out


@pytest.mark.parametrize(("key", "value"), [("lr", 0.03), ("optimizer", "sgd"), ("epochs", 3)])
def test_a_key_that_would_make_no_difference_stops_the_run(edited, capsys, key, value):
    with pytest.raises(SystemExit, match="2"):
        edited("10", SMALL, ('{"hidden": knobs.hidden[1]}', f"a | { {key: value} }"))
    printed = capsys.readouterr()
    assert f"'{key}'" in printed.err and printed.err.count("\n") == 1
    assert "Takeaway" not in printed.out


def test_a_file_of_reviews(lesson):
    with open("mine.csv", "w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *made_up_reviews(200)])
    found = lesson("10", f"{SMALL} --data mine.csv --epochs 5")
    assert "file_read" in ids(found) and found["results"]["tuned"]["b"] > 0.9
