"""Every why is reached with knobs that make it true, and is left out when they do not."""

import re
import string

from helpers import NUMBERS, TINY, full_size, interval
from lecture08.audit import audit
from lecture08.search import stats
from lecture08.show import sentences

import numpy as np
import pytest

pytestmark = pytest.mark.usefixtures("shared_cache", "no_figures")


def pattern_of(template):
    parts = string.Formatter().parse(template)
    return "".join(re.escape(text) + (".+?" if field else "") for text, field, *_ in parts)


def whys_of(name):
    keys = [key for key in sentences.load(name) if key.startswith("because_")]
    return {key.removeprefix("because_") for key in keys}


def whys_in(text, name):
    """The whys that a reader finds in the text."""
    entries = sentences.load(name)
    return {
        key for key in whys_of(name) if re.search(pattern_of(entries[f"because_{key}"]["en"]), text)
    }


def whys_given(found, number):
    texts = [block["text"] for block in found["report"] if block["kind"] == "why"]
    return whys_in("\n".join([*texts, found["takeaway"]]), number)


def errors(r, degree):
    return next(row for row in r["curve"] if row["degree"] == degree)


def mean_dev(r, name, low, high):
    trials = [t for t in r["trials"] if t["method"] == "random" and low <= t[name] <= high]
    return np.mean([trial["dev"] for trial in trials])


def mean_error(r, lr):
    return np.mean([np.log(t["val_mse"]) for t in r["trials"] if t["lr"] == lr])


def gain(r, side):
    return r["tuned"][side] - r["shared"][side]


def bias(r, case, estimate):
    return r[case][-1][estimate] - r[case][-1]["truth"]


LEARNS = "--quick --retrains 4 --epochs 6 --train-size 500 --dev-size 300 --test-size 500 --sweep 0"
LEARNS += " --grid-dropout 0 --grid-weight-decay 1e-4 --grid-hidden 24 --dropout-range 0 0"
RATES = f"{LEARNS} --hidden-range 16 16 --weight-decay-range 1e-4 1e-4 --budget 18"
GOOD = "--lr-range 0.01 0.03 --hidden-range 16 16 --dropout-range 0 0.2 --replays 100"
GOOD += " --weight-decay-range 1e-5 1e-4 --configs 9 --recorded 9"
TEN = "--epochs 6 --budget 3 --lr-range 0.01 0.04 --seeds 3 --test-size 500"

# The lesson, its flags, the whys that it must give, and what has to be so for them to be true.
CASES = [
    (
        "00",
        "",
        "underfits overfits training_rewards_noise test_is_new",
        lambda r: errors(r, 1)["train"] > 0.45 and errors(r, 14)["train"] < 1e-6 < 1 < r["ratio"],
    ),
    (
        "00",
        "--noise 0 --train-size 6 --degrees 1 5 14",
        "underfits too_few_points",
        lambda r: (
            errors(r, 14)["train"] < 1e-6 < errors(r, 5)["validation"] < errors(r, 14)["validation"]
        ),
    ),
    (
        "00",
        "--train-size 200",
        "underfits little_overfitting models_alike",
        lambda r: r["by_training"]["degree"] == 14 and r["ratio"] < 1.1,
    ),
    ("00", "--degrees 1 3", "no_overfitting", lambda r: r["by_validation"]["degree"] == 3),
    (
        "00",
        "--train-size 200 --degrees 1 5 --validation-size 1",
        "validation_misled few_points_misled choice_was_poor",
        lambda r: r["by_validation"]["degree"] == 1 and r["ratio"] < 0.7,
    ),
    (
        "01",
        "--repeats 10",
        "few_values more_values values_moved misses_multiply",
        lambda r: r["budgets"][0]["grid_best"] < 0.62 and 0.95**59 < 0.05 < 0.95**58,
    ),
    (
        "01",
        "--repeats 10 --peak 0.9",
        "grid_hit well_placed",
        lambda r: r["budgets"][0]["grid_best"] > 0.9,
    ),
    ("01", "--repeats 10 --sides 1", "grid_missed", lambda r: r["budgets"][0]["grid_best"] < 0.62),
    (
        "01",
        "--repeats 10 --sides 10 --width 1",
        "both_at_top",
        lambda r: r["budgets"][0]["grid_best"] > 0.905,
    ),
    ("02", "", "uniform_is_large more_misses", lambda r: r["uniform"]["above_sampled"] > 0.89),
    ("02", "--good 0.1 1", "log_is_small", lambda r: r["log_uniform"]["below_sampled"] > 0.79),
    ("02", "--low 0.5 --good 0.5 0.8", "log_uniform", lambda r: r["verdict"] == "log_uniform"),
    ("02", "--low 0.5 --good 0.6 1", "uniform", lambda r: r["verdict"] == "uniform"),
    ("02", "--good 1e-9 10", "tie", lambda r: r["uniform"]["good_sampled"] == 1),
    ("02", "--good 2 3", "out_of_range", lambda r: r["uniform"]["good_sampled"] == 0),
    (
        "03",
        "",
        "rate_too_small grid_can_miss few_rates",
        lambda r: mean_dev(r, "lr", 0, 1e-3) < 0.8 and r["fair"]["grid_worst"] < 0.8,
    ),
    (
        "03",
        "--sweep-range 0.01 0.03",
        "grid_cannot_miss",
        lambda r: r["fair"]["grid_worst"] > 0.9,
    ),
    (
        "03",
        f"{LEARNS} --grid-lr 0.02 --lr-range 0.02 0.02 --hidden-range 24 24 --budget 1"
        " --weight-decay-range 1e-4 1e-4 --epochs 10",
        "both_good",
        lambda r: min(winner["test"] for winner in r["winners"].values()) > 0.85,
    ),
    (
        "03",
        f"{TINY} --sweep 0 --grid-lr 1e-9 --lr-range 1e-9 1e-8",
        "within_noise too_few_trials",
        lambda r: r["retrained"]["gap"]["low"] < 0 < r["retrained"]["gap"]["high"],
    ),
    (
        "03",
        f"{RATES} --grid-lr 1e-6 --lr-range 0.03 3",
        "out_of_reach rate_too_large",
        lambda r: mean_dev(r, "lr", 0.5, 3) < mean_dev(r, "lr", 0, 0.1) - 0.1,
    ),
    (
        "03",
        f"{RATES} --grid-lr 1e-6 --lr-range 1e-4 10 --budget 30",
        "rate_either_way",
        lambda r: (
            max(mean_dev(r, "lr", 0, 1e-3), mean_dev(r, "lr", 0.5, 10))
            < mean_dev(r, "lr", 0.005, 0.1)
        ),
    ),
    (
        "03",
        f"{RATES} --grid-lr 1e-6 --lr-range 0.01 0.01 --hidden-range 1 24",
        "too_few_units",
        lambda r: mean_dev(r, "hidden", 1, 2) < mean_dev(r, "hidden", 8, 24) - 0.05,
    ),
    (
        "04",
        "",
        "luckiest_wins picked_again less_than_theory fewer_models less_room shared_luck fresh_luck",
        lambda r: r["why"]["best"] > 0.9 and r["why"]["real"]["value"] < r["why"]["unequal"] < 0.1,
    ),
    ("04", "--theory-only --candidates 1", "no_choice", lambda r: r["theory"][0]["exact"] == 0),
    (
        "05",
        "",
        "short_steps seed_reorders underfits of_scale grid_wastes_nothing",
        lambda r: (
            mean_error(r, 0.035) > mean_error(r, 0.215)
            and r["winners"]["grid"]["train_mse"] > r["interpolation_mse"]["val"]
        ),
    ),
    (
        "05",
        "--widths 8 32 8 --learning-rates 0.2 3 2.5 --retrains 2",
        "long_steps",
        lambda r: mean_error(r, 2.7) > mean_error(r, 0.2),
    ),
    (
        "06",
        "",
        "gap_is_noise sees_more stops_early good_ones_go_on",
        lambda r: (
            r["replay"]["halving"] > r["replay"]["random"] and r["replay"]["loss"]["high"] < 0.02
        ),
    ),
    (
        "06",
        "--warmup 3",
        "slow_starter early_scores_mislead stops_the_best others_are_worse",
        lambda r: r["replay"]["best_cut_rate"] > 0.8 and r["replay"]["cost_of_cut"] > 0.02,
    ),
    ("06", GOOD, "few_are_enough", lambda r: r["replay"]["random_good"] > 0.9),
    (
        "06",
        "--quick --lr-range 1e-9 1e-8 --configs 9 --recorded 9",
        "ahead_early always_ahead",
        lambda r: all(len(set(trial["curve"])) == 1 for trial in r["trials"]),
    ),
    ("06", "--schedule-only", "no_cuts_cost_more", lambda r: r["brackets"][-1] == [[3, 9]]),
    (
        "07",
        "--repeats 6 --budget 25",
        "unsure of_both trials_hint it_learns",
        lambda r: r["steps"][0]["mean"] > r["steps"][0]["best"] and r["walk_gap"] < 0.2,
    ),
    (
        "07",
        "--repeats 4 --budget 6",
        "few_guided",
        lambda r: r["median_regret"]["bayesian"] > 1,
    ),
    (
        "07",
        "--repeats 1 --budget 6 --seed 24",  # about one start in 14 is like this
        "looks_low",
        lambda r: r["steps"][0]["mean"] < r["steps"][0]["best"] + 0.1,
    ),
    (
        "07",
        "--objective peak --width 0.000001 --budget 6 --repeats 5",
        "no_hint",
        lambda r: min(r["median_regret"].values()) > 0.25,
    ),
    (
        "08",
        "--configs 100 --rows 30 --repeats 400",
        "best_of_many held_out judges_never_chose luck_remains fewer_rows",
        lambda r: bias(r, "coin_flips", "tuned") > 0.1 and bias(r, "real_signal", "nested") < 0,
    ),
    (
        "08",
        "--configs 1",
        "nothing_chosen little_luck",
        lambda r: abs(bias(r, "real_signal", "tuned")) < 0.02,
    ),
    (
        "09",
        "",
        "folds_disagree luck_shows of_flexibility budget_flat good_region never_seen",
        lambda r: (
            r["tied"] and r["corrected"] < r["best"]["score"] and "param_svc__C" in r["matters"]
        ),
    ),
    (
        "09",
        "--gamma-range 0.1 100 --trials 30",
        "still_climbing",
        lambda r: r["best"]["config"]["param_svc__gamma"] < 1,
    ),
    ("09", "--trials 4", "scores_scatter no_evidence", lambda r: r["matters"] == []),
    (
        "10",
        "",
        "seeds_differ gap_is_large rate_too_small",
        lambda r: gain(r, "a") > gain(r, "b") > 0 and r["best_lr"]["a"] > 0.001,
    ),
    ("10", "--hidden 1 64 --seeds 10", "no_rate_helps", lambda r: r["tuned"]["gap"]["low"] > 0),
    ("10", f"{TEN} --hidden 16 16", "gap_is_small twins", lambda r: r["tuned"]["verdict"] == "tie"),
    ("10", f"{TEN} --hidden 16 17 --shared-lr 1e-9", "both_gained", lambda r: gain(r, "a") > 0.2),
    ("11", "", "two_curves edge default_too_low", lambda r: r["tuned"]["config"]["lr"] > 0.003),
    (
        "11",
        "--quick --default-lr 3 --first-range 1e-4 3",
        "inside default_too_high",
        lambda r: len(r["rounds"]) == 1 and r["defaults"]["test"] < 0.2,
    ),
    (
        "11",
        "--quick --default-lr 0.02 --first-range 1e-5 1e-4 --rounds 1",
        "range_missed",
        lambda r: r["tuned"]["test"] < 0.5 < r["defaults"]["test"],
    ),
]


def marks_of(number, flags):
    return full_size(number) if number in ("03", "04", "05", "06", "10", "11") else ()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("number", "flags", "whys", "holds"),
    [pytest.param(*case, marks=marks_of(*case[:2]), id=f"{case[0]} {case[2]}") for case in CASES],
)
def test_a_why_is_given_where_it_is_true(lesson, number, flags, whys, holds):
    found = lesson(number, flags)
    assert set(whys.split()) <= whys_given(found, number)
    assert holds(found["results"])


def lead_of_b(a, b, margin=0.01):
    """The results of one of lesson 10's comparisons."""
    gap = interval(b - a, margin)
    verdict = stats.verdict(gap, above="b", below="a")
    return dict(a=a, b=b, gap=gap, verdict=verdict, runs=dict(a=[a, a], b=[b, b]), spread=0)


LITTLE_OPTIMISM = {"why.real": interval(0.02, 0.001)}
OFTEN_CUT = {"replay.best_cut_rate": 0.7, "replay.loss": interval(0.01, 0.005)}
NO_CLEAR_LOSS = {"replay.loss": interval(0.01, 0.02)}
LUCKY_CELL = {"retrained.random.ratio": interval(2, 0.1), "winners.random.val_mse": 1}

# Whys that real training gives only with luck, or at full size. A case has the lesson, its flags,
# the whys, results that make them true, and a change to those that makes them untrue.
DOCTORED = [
    (
        "04",
        "",
        "weak_models",
        LITTLE_OPTIMISM | {"why.inequality": interval(-0.03, 0.01)},
        {"why.inequality": interval(-0.03, 0.04)},
    ),
    ("05", "", "clear_lead", {"noise.distinct": 1}, {"noise.distinct": 2}),
    ("05", "", "lucky_cell", LUCKY_CELL, {"retrained.random.ratio": interval(2, 1.5)}),
    (
        "06",
        "",
        "gain_and_loss overtaking others_as_good",
        OFTEN_CUT | {"replay.verdict": "tie", "replay.random_good": 0.5},
        NO_CLEAR_LOSS,
    ),
    (
        "10",
        "--hidden 8 8",
        "false_alarm",
        dict(shared=lead_of_b(0.7, 0.8), tuned=lead_of_b(0.8, 0.8)),
        dict(shared=lead_of_b(0.7, 0.8, margin=0.2)),
    ),
    (
        "10",
        "",
        "rate_suited_both",
        dict(shared=lead_of_b(0.9, 0.9), tuned=lead_of_b(0.91, 0.91), outcome="never"),
        dict(tuned=lead_of_b(0.95, 0.95)),
    ),
    (
        "10",
        "--shared-lr 0.5",
        "rate_too_large",
        dict(shared=lead_of_b(0.9, 0.7), tuned=lead_of_b(0.9, 0.9), outcome="melts"),
        {"best_lr.b": 0.9},
    ),
    ("11", "", "defaults_suit", dict(verdict="tie", gap=interval(0, 0.02)), {"gap.value": 0.05}),
    ("11", "", "too_noisy", dict(verdict="tie", gap=interval(0.05, 0.1)), {"gap.value": 0}),
]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("number", "flags", "whys", "true", "untrue"), DOCTORED, ids=[case[2] for case in DOCTORED]
)
def test_a_why_comes_and_goes_with_its_evidence(doctored, number, flags, whys, true, untrue):
    assert set(whys.split()) <= whys_given(doctored(number, true, flags), number)
    assert not set(whys.split()) & whys_given(doctored(number, true | untrue, flags), number)


@pytest.mark.slow
def test_05_says_why_a_smooth_network_beats_straight_lines(edited):
    changes = [("nn.ReLU()", "nn.SiLU()"), ("= 10, 2, 3, 4, 5, 6", "= 0, 0, 1")]
    changes += [("np.arange(-5, 5, 0.5)", "np.arange(-5, 6, 2)")]
    flags = "--standardize --widths 16 17 1 --learning-rates 0.01 0.02 1 --epochs 400 --seeds 1"
    found = edited("05", f"{flags} --retrains 4", *changes)
    assert whys_given(found, "05") == {"lines_cut_corners"}
    # Between points 2 apart, a line misses x² by (1 - t²), whose mean square is 8 / 15.
    assert found["results"]["interpolation_mse"]["test"] == pytest.approx(8 / 15, rel=0.15)


def made_up_log(score, trials=40, folds=0, noise=0.002, seed=0, finished=False):
    rng, rows = np.random.default_rng(seed), []
    if finished:
        return [{"seed": i, "accuracy": rng.normal(score(0), noise)} for i in range(trials)]
    for x in rng.random(trials):
        scores = rng.normal(score(x), noise, max(folds, 1))
        columns = {f"fold{i}": each for i, each in enumerate(scores)} if folds else {}
        rows.append({"param_x": x, "accuracy": scores.mean(), **columns})
    return rows


AUDITS = [
    (
        dict(score=lambda x: x**6, trials=12, folds=5),
        {},
        "lead_is_large choice_holds scores_follow",
    ),
    (dict(score=lambda x: 0.8), dict(dev_size=100), "gaps_are_small chosen_for_luck"),
    (dict(score=lambda x: x**12, folds=5), {}, "budget_rising"),
    (dict(score=lambda x: 0.8, noise=0.05, folds=5), {}, "budget_unclear"),
    (dict(score=lambda x: 0.8, trials=5, finished=True), {}, "seeds_differ"),
]


@pytest.mark.parametrize(("log", "options", "whys"), AUDITS)
def test_an_audit_gives_its_reasons(capsys, log, options, whys):
    audit(made_up_log(**log), show=False, **options)
    assert set(whys.split()) <= whys_in(capsys.readouterr().out, "audit")


@pytest.mark.parametrize("number", NUMBERS)
def test_every_why_has_a_test(number):
    tested = {why for case in CASES + DOCTORED if case[0] == number for why in case[2].split()}
    tested |= {"05": {"lines_cut_corners"}}.get(number, set())
    if number == "09":
        tested |= {why for *_, whys in AUDITS for why in whys.split()}
    assert whys_of(number) == tested


@pytest.mark.slow
@pytest.mark.parametrize(
    ("number", "flags", "untrue"),
    [
        ("00", "--train-size 200", "overfits training_rewards_noise test_is_new"),
        ("00", "--validation-size 3 --seed 5", "overfits training_rewards_noise test_is_new"),
        ("00", "--noise 0", "overfits training_rewards_noise"),
        ("01", "--repeats 10 --peak 0.9", "few_values more_values grid_missed"),
        ("02", "--good 0.1 1", "uniform_is_large log_uniform"),
        ("04", "--theory-only --accuracy 1", "luckiest_wins no_choice"),
        ("05", "--quick --standardize", "of_scale"),
        ("08", "--quick --configs 1", "best_of_many judges_never_chose"),
        ("10", "--quick --lr-range 1e-6 1e-5", "rate_too_small rate_too_large no_rate_helps"),
    ],
)
def test_a_tweak_that_turns_the_result_drops_the_reason(lesson, number, flags, untrue):
    assert not set(untrue.split()) & whys_given(lesson(number, flags), number)


@pytest.mark.slow
def test_an_edited_method_gets_no_why_and_an_edited_subject_gets_its_own(edited):
    method = edited("01", "--repeats 10", ("rng.random(), rng.random()", "rng.random(2)"))
    assert not method["faults"] and whys_given(method, "01") == set()
    assert "because" not in method["takeaway"]
    turned = ("((x - peak) ** 2)", "((y - peak) ** 2)"), ("sin(6 * y)", "sin(6 * x)")
    subject = edited("01", "--repeats 10", *turned)
    assert any("only 3 values of y" in block.get("text", "") for block in subject["report"])
