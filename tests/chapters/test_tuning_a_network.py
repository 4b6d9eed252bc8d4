"""Lesson 11."""

import digits
from helpers import everything, full_size, ids, numbers, said, script
from lecture08.chapters.tuning_a_network import trainer_for

import numpy as np
import pytest
from pytest import approx
from scipy import stats

SMALL = "--quick --epochs 4 --seeds 2 --rounds 2"


def test_the_next_rates_go_on_at_the_same_spacing():
    next_rates = script("11")["next_rates"]
    assert next_rates([0.001, 0.01, 0.1], 0.1, 2) == approx([1, 10])
    assert next_rates([0.001, 0.01, 0.1], 0.001, 2) == approx([1e-4, 1e-5])
    assert next_rates([0.001, 0.01, 0.1], 0.01, 2) == []


def test_the_curves_are_those_of_a_plain_loop():
    knobs = script("11")["Knobs"](train_size=60, device="cpu")
    trainer = trainer_for(knobs)
    config = script("11")["default_config"](knobs) | {"lr": 0.02}
    [trial] = trainer.train([config], epochs=3)
    x, y = digits.load()
    rows = [row for row, _ in trainer.data.train]
    epochs = digits.train(config, x[rows], y[rows], trial["_seed"], "cpu")
    by_hand = [(next(epochs)(x[rows]) == y[rows]).float().mean().item() for _ in range(3)]
    assert trial["train_curve"] == approx(by_hand)


@pytest.mark.slow
@full_size("11")
def test_the_sentences_have_the_runs_numbers(lesson, shared_cache, no_figures):
    found = lesson("11")
    r = found["results"]
    defaults, tuned = r["defaults"], r["tuned"]
    assert tuned["config"] == defaults["config"] | {"lr": r["rounds"][-1]["best"]["lr"]}
    means = [100 * np.mean(side["runs"]) for side in (tuned, defaults)]
    assert numbers(said(found, "test_tuned")) == approx(means, abs=0.051)
    # The test examples add to the noise, so the interval is no narrower than Welch's alone.
    welch = stats.ttest_ind(tuned["runs"], defaults["runs"], equal_var=False).confidence_interval()
    low, high = numbers(said(found, "the_gap"))[:2]
    assert 0 < low < 100 * welch.low + 0.3 and 100 * welch.high - 0.3 < high < 15
    too_low, *_, few = r["curves"]
    assert f"still at {too_low['train'][-1]:.0%}" in said(found, "run_read")
    assert few["examples"] == 40 and few["train"][-1] < 0.05 < few["dev"][-1]


def test_a_range_that_is_too_high_is_widened_downwards(lesson, shared_cache, no_figures):
    found = lesson("11", f"{SMALL} --first-range 0.03 3")
    first, second = found["results"]["rounds"]
    assert first["edge"] == "low" and "first_low" in ids(found)
    assert [trial["lr"] for trial in second["trials"]] == approx([3e-3, 3e-4, 3e-5])


def test_a_search_that_learns_nothing_gets_no_reason(lesson, shared_cache, no_figures):
    found = lesson("11", f"{SMALL} --first-range 1e-9 1e-8 --default-lr 1e-9 --rounds 1")
    assert "first_unlearned" in ids(found) and "Get the model to learn" in found["takeaway"]
    assert [b["id"] for b in found["report"] if b["kind"] == "why"] == ["because_two_curves"]


def test_too_few_epochs_have_no_shape(lesson, shared_cache):
    found = lesson("11", f"{SMALL} --epochs 2")
    assert "no shape to read" in everything(found) and "run_read" not in ids(found)


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ('[trial["dev"] for', '[trial["train_curve"].max() for', "not_best"),
        ('[trial["dev"] for', '[trial["curve"][-1] for', "not_best"),
        ("[highest * step**i", "[highest / step**i", "stays_inside"),
        ("epochs, seeds)\n", "epochs, [0] * len(seeds))\n", "one_seed"),
        ("trainer.data.test)", "trainer.data.dev)", "not_on_test"),
        (
            "winner = best_trial([trial for trials in rounds for trial in trials])",
            "winner = max(rounds[-1], key=lambda t: trainer.accuracy(t, trainer.data.test))",
            "tests_the_search",
        ),
        ("np.nan_to_num(scores).argmax()", "scores.index(max(scores))", None),
    ],
)
def test_a_mistake_is_named(edited, shared_cache, no_figures, old, new, fault):
    found = edited("11", SMALL, (old, new))
    assert [each["id"] for each in found["faults"]] == [fault] * bool(fault)


@pytest.mark.parametrize("flags", ["--model ''", "--first-range 0.1 0.1", "--rounds 9"])
def test_bad_flags(refused, flags):
    assert flags.split()[0] in refused("11", flags)
