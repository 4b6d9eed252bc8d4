"""Right answers pass under any key, and each classic mistake is called by its name."""

import doctest
import os
import re
import runpy
from collections import Counter
from pathlib import Path

from benchmarks.curves import wrong_answers
from lecture08.lab import challenge, curves, words, worker
from lecture08.lab.formulas import coverage_of
from lecture08.lab.runner import Marked
from lecture08.lab.source import Cell
from lecture08.lab.tasks import TASKS

import numpy as np
import pytest
import scipy
from pytest import approx

HERE = Path(__file__).parent
ANSWERS = (HERE / "answers.py").read_text("utf-8")
MORE = int(os.environ.get("MORE", "1"))  # MORE=10 tries ten times as many keys.


def checked(code, name, key=""):
    """Return the outcome of one task, checked in this process."""
    cells = [Cell(0, code)]
    functions = worker.load(cells, key, skip=[], send=lambda message: None)
    return worker.check(name, functions.get(name), key, cells)


@pytest.mark.slow
@pytest.mark.parametrize("name", TASKS)
@pytest.mark.parametrize("file", ["answers.py", "other_answers.py"])
def test_right_answers_pass(file, name):
    for key in range(2 * MORE if name in ("tune", "difference_interval") else 4 * MORE):
        result = checked((HERE / file).read_text("utf-8"), name, f"{file} {key}")
        assert (result["id"], result["marks"]) == ("passed", TASKS[name].marks), result


# Pieces of answers.py, which the mistakes below replace.
COUNT = "math.ceil(math.log(1 - chance) / math.log(1 - share))"
PRODUCT = "itertools.product(*values.values())"
CELLS = f"[dict(zip(values, row, strict=True)) for row in {PRODUCT}]"
MOMENTUM = "1 - 10 ** rng.uniform(math.log10(1 - high), math.log10(1 - low))"
BEST = "lowest_first(configs, validation_loss)[0]"
NAN = "math.inf if math.isnan(each) else each"
GAIN = "(mean - best) * NormalDist().cdf(z) + std * NormalDist().pdf(z)"
WINNER = "lowest_first(configs, inner_loss)[0]"
OUTER = "loss(winner, rows_of(folds, outer), outer)"
T = "scipy.special.stdtrit(len(gaps) - 1, 0.975)"
GAPS = "stdev(gaps)"
PLAN = "[(27, 1), (9, 3), (3, 9)]"
DRAW = "low * (high / low) ** rng.random() if low else "
LOOP = "    for keep,"

EARN_HALF = "nan_wins", "no_spread", "hides_a_failure"
# Each row has a piece of answers.py, what replaces it, and the mistake that must then be named.
MISTAKES = {
    "trials_needed": [
        ("math.ceil(", "int(", "rounds_down"),
        ("math.ceil(", "round(", "rounds_to_nearest"),
        ("math.ceil(", "(", "not_whole"),
        (COUNT, f"{COUNT} + 1", "one_too_many"),
        (COUNT, "math.ceil(chance / share)", "adds_chances"),
        ("1 - chance", "chance", "chance_of_missing"),
        (COUNT, "59", "other_answer"),
        (COUNT, f"min({COUNT}, 100_000)", "other_answer"),
        (f"return {COUNT}", COUNT, "no_return"),
        (f"return {COUNT}", "pass", "not_started"),
        (f"return {COUNT}", "raise SystemExit", "exits"),
        ("def grid(", "trials_needed = 3\ndef grid(", "not_a_function"),
    ],
    "grid": [
        (PRODUCT, "zip(*values.values())", "zips"),
        (
            CELLS,
            f"[d for d in [{{}}] for row in {PRODUCT} if not d.update(zip(values, row))]",
            "one_dict",
        ),
        (CELLS, f"list({PRODUCT})", "no_names"),
        (CELLS, "[{name: v} for name in values for v in values[name]]", "one_at_a_time"),
        (f"return {CELLS}", f"a, b = values\n    return {CELLS}", "two_names"),
        (
            f"return {CELLS}",
            f"import numpy; numpy.meshgrid(*values.values()); return {CELLS}",
            "error",
        ),
        (f"return {CELLS}", f"list(values)[1]\n    return {CELLS}", "error"),
        (CELLS, f"{CELLS} * 2", "other_answer"),
        (CELLS, f"{CELLS}[:200]", "other_answer"),
        (CELLS, f"iter({CELLS})", "not_a_list"),
    ],
    "sample_momentum": [
        (MOMENTUM, "rng.uniform(low, high)", "uniform_momentum"),
        (MOMENTUM, "10 ** rng.uniform(math.log10(low), math.log10(high))", "log_momentum"),
        ("1 - 10 **", "10 **", "returns_the_gap"),
        ("1 - 10 **", "1 - math.e **", "mixed_bases"),
        (MOMENTUM, "1 - 10 ** rng.uniform(-3, -1)", "wrong_range"),
        (MOMENTUM, "1 - math.sqrt((1 - low) * (1 - high))", "same_draw"),
        (MOMENTUM, "high - (high - low) * rng.random() ** 2", "wrong_draws"),
        (MOMENTUM, f"round({MOMENTUM}, 4)", "rounded"),
        (MOMENTUM, f"round({MOMENTUM}, 2)", "rounded"),
        (MOMENTUM, "round(rng.uniform(low, high), 4)", "uniform_momentum"),
        (
            MOMENTUM,
            "1 - (1 - high) * ((1 - low) / (1 - high)) ** (rng.integers(50) / 49)",
            "few_values",
        ),
        (MOMENTUM, f"[{MOMENTUM}]", "not_a_number"),
    ],
    "select": [
        (BEST, "lowest_first(configs, test_loss)[0]", "chooses_on_test"),
        (BEST, f"[test_loss(c) for c in configs] and {BEST}", "looks_at_test"),
        ("best, test_loss(best)", "best, validation_loss(best)", "reports_validation"),
        (BEST, "max(configs, key=validation_loss)", "takes_highest"),
        (BEST, "min(configs, key=validation_loss)", "nan_wins"),
        (BEST, "configs[-1]", "takes_the_last"),
        (BEST, "configs[0]", "takes_the_first"),
        (BEST, BEST.replace("configs", "configs[:100]"), "other_answer"),
        (NAN, "1000 if not each < 1000 else each", "other_answer"),
        (NAN, "9999 if math.isnan(each) else each", "nan_wins"),
        (NAN, "1 if math.isnan(each) else each", "nan_wins"),
        ("best, test_loss(best)", "test_loss(best), best", "not_a_pair"),
    ],
    "halve": [
        ("key=lambda i: keys[i]", "key=lambda i: -keys[i]", "keeps_the_worst"),
        ("epochs *= eta\n", "epochs *= eta\n    train(configs[0], epochs)\n", "trains_the_last"),
        ("len(configs) // eta", "math.ceil(len(configs) / eta)", "rounds_up"),
        ("len(configs) // eta", "len(configs) // 2", "always_half"),
        ("epochs *= eta", "pass", "epochs_stay"),
        ("epochs *= eta", "epochs += eta", "epochs_add"),
        ("epochs *= eta", "epochs *= 2", "epochs_double"),
        ("train(config, epochs)", "train(config, epochs - epochs // eta)", "only_new_epochs"),
        (NAN, "each", "nan_wins"),
        (NAN, "9999 if math.isnan(each) else each", "nan_wins"),
        ("max(len(configs) // eta, 1)", "2", "never_shrinks"),
        ("while len(configs) > 1", "while configs", "never_ends"),
        ("while len(configs) > 1", "while len(configs) > 1 and epochs < 60", "other_answer"),
        ("max(len(configs) // eta, 1)", "len(configs) // eta", "error"),
    ],
    "expected_gain": [
        (GAIN, "max(mean - best, 0)", "gain_of_the_mean"),
        (GAIN, "NormalDist().cdf(z)", "chance_of_a_gain"),
        ("mean - best", "best - mean", "gain_downwards"),
        ("z = (mean - best)", "z = (best - mean)", "sign_of_z"),
        (" + std * NormalDist().pdf(z)", "", "no_density"),
        ("    z = ", "    std **= 0.5\n    z = ", "variance_for_std"),
        ("if std == 0:", "if False:", "no_spread"),
        ("return max(mean - best, 0)", "return 0", "no_spread"),
    ],
    "nested_loss": [
        ("outer=outer", "outer=None", "not_nested"),
        (
            WINNER,
            "min(configs, key=lambda c: loss(c, rows_of(folds, outer), outer))",
            "outer_chooses",
        ),
        ("rows_of(folds, outer, fold)", "rows_of(folds, fold)", "trains_on_outer"),
        (OUTER, "inner_loss(winner)", "reports_inner"),
        (WINNER, WINNER.replace("0", "-1"), "takes_highest"),
        (f"append({OUTER})", f"extend([{OUTER}] * len(outer))", "weighs_folds"),
        (OUTER, "loss(winner, rows_of(folds), outer)", "scores_on_training"),
        ("mean(losses)", "mean(x for x in losses if x == x)", "hides_a_failure"),
        (NAN, "9999 if math.isnan(each) else each", "nan_wins"),
        (NAN, "each", "nan_wins"),
    ],
    "difference_interval": [
        ("x - y for", "y - x for", "b_minus_a"),
        (GAPS, "math.hypot(stdev(a), stdev(b))", "ignores_pairs"),
        (GAPS, f"{GAPS} ** 2", "variance_for_spread"),
        (GAPS, f"min({GAPS}, 1)", "large_scores"),
        (T, "1.96", "normal_margin"),
        (" / math.sqrt(len(gaps))", "", "no_root_n"),
        ("len(gaps) - 1", "len(gaps)", "wrong_degrees"),
        (GAPS, '__import__("statistics").pstdev(gaps)', "wrong_degrees"),
        (T, "1.5", "inside_the_data"),
        ("0.975", "0.95", "wrong_coverage"),
        (T, "2.776", "wrong_coverage"),
        ("mean(gaps) - margin, mean(gaps) + margin", "margin", "not_an_interval"),
    ],
    "tune": [
        (PLAN, "[(27, 1), (9, 3), (4, 9)]", "overspends"),
        ("rng.random() if", "(2 * rng.random()) if", "outside_ranges"),
        ("in ranges.items()", "in list(ranges.items())[:1]", "no_config"),
        (PLAN, "[(27, 1 / 0)]", "raises"),
        ("key=lambda i: keys[i]", "key=lambda i: -keys[i]", "returns_a_loser"),
        (
            "    for keep,",
            "    return min(configs[:7], key=lambda c: train(c, 9))\n    for keep,",
            "returns_a_failure",
        ),
        (
            LOOP,
            f"    return [c for c in configs[:7] if train(c, 9)][-1]\n{LOOP}",
            "returns_the_last",
        ),
        (
            LOOP,
            f"    return [c for c in configs[:7] if train(c, 9)][0]\n{LOOP}",
            "returns_the_first",
        ),
        (
            LOOP,
            f"    d={{}}; [train(d, 9) for c in configs[:7] if not d.update(c)]; return d\n{LOOP}",
            "reuses_a_dict",
        ),
        (DRAW, "", "uniform_rates"),
        (PLAN, "[(4, 1), (2, 3)]", "leaves_budget"),
        (PLAN, "[(7, 9)]", "never_cuts"),
        (PLAN, "[(7, 8), (3, 9)]", "behind_halving"),
    ],
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "old", "new", "mistake"),
    [pytest.param(name, *row, id=f"{name} {row[2]}") for name in TASKS for row in MISTAKES[name]],
)
def test_a_mistake_is_named(monkeypatch, name, old, new, mistake):
    monkeypatch.setattr(challenge, "REPLAYS", 100)
    assert old in ANSWERS
    for key in range(MORE):
        result = checked(ANSWERS.replace(old, new), name, str(key))
        assert result["id"] == mistake and result["marks"] < TASKS[name].marks, result
        if name != "tune":
            assert result["marks"] == (5 if mistake in EARN_HALF else 0)
    for lang in ("en", "zh"):
        text = words.text_in(lang)
        assert words.lines_for(text, result)[0].startswith(words.label(text, mistake))


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("select", "validation_loss)[0]", "lambda c: validation_loss(config=c))[0]"),
        ("halve", "train(config, epochs)", "train(config.update(seen=epochs) or config, epochs)"),
    ],
)
def test_keywords_and_notes_in_a_config_are_no_mistake(name, old, new):
    assert old in ANSWERS and checked(ANSWERS.replace(old, new), name)["id"] == "passed"


def test_a_wrong_nesting_is_shown_its_calls_beside_the_expected_ones():
    leaky = ANSWERS.replace("rows_of(folds, outer, fold)", "rows_of(folds, fold)")
    lines = words.lines_for(words.text_in("en"), checked(leaky, "nested_loss"))
    rows = [re.split(r"\s{2,}", line.strip(" !")) for line in lines if line.startswith("  !")]
    assert ["-", "loss({'k': 1}, [3, 4, 5], [1, 2])"] in rows  # with row 0 as the outer fold
    assert any(made.endswith("[0, 3, 4, 5], [1, 2])") and other == "-" for made, other in rows)
    summed = checked(ANSWERS.replace("mean(losses)", "sum(losses)"), "nested_loss")
    assert "just as expected" in words.lines_for(words.text_in("en"), summed)[-1]


@pytest.mark.slow
def test_an_even_spread_that_never_stops_a_trial_earns_16_and_is_told_why():
    spread = """
def tune(train, ranges, budget, max_epochs, rng):
    rates = [10 ** (-6 + 6 * (i + 0.5) / 7) for i in range(7)]
    configs = [dict(lr=lr, hidden=32, dropout=0.3, weight_decay=1) for lr in rates]
    return lowest_first(configs, lambda config: train(config, 9))[0]"""
    result = checked(ANSWERS + spread, "tune")
    assert challenge.marks_for(result["values"]["mean"]) > result["marks"] == 16
    text = words.text_in("en")
    feedback = " ".join(words.feedback(text, "tune", Marked({"tune": result}, []), ""))
    assert "at most 16" in feedback and "matters far more" in feedback
    assert "at most 16" in words.worksheet(text)


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_examples_in_the_docstrings_are_true(lang):
    Path("lab.py").write_text(words.starter(words.text_in(lang)), "utf-8")
    blank, solved = runpy.run_path("lab.py"), runpy.run_path(str(HERE / "answers.py"))
    for name in TASKS:
        example = doctest.DocTestParser().get_doctest(
            blank[name].__doc__, solved | {"np": np}, name, "", 0
        )
        failed, tried = doctest.DocTestRunner().run(example)
        assert tried and not failed


def test_the_coverage_is_the_closed_forms():
    def interval(a, b):
        gaps = np.subtract(a, b)
        return gaps.mean() + np.array([-1, 1]) * 1.96 * gaps.std(ddof=1) / len(gaps) ** 0.5

    exact = 2 * scipy.special.stdtr(3, 1.96) - 1
    assert coverage_of(interval, 4, np.random.default_rng(0)) == approx(exact, abs=0.002)


@pytest.mark.slow
def test_the_baselines_are_far_apart_and_their_marks_rise():
    gaps = []
    for key in range(1 if MORE == 1 else 2 * MORE):
        errors = [challenge.play_baseline(name, str(key)).errors for name in challenge.BASELINES]
        gaps.append([lead.mean() / scipy.stats.sem(lead) for lead in -np.diff(errors, axis=0)])
        uniform, log, halving = (challenge.marks_for(each.mean()) for each in errors)
        assert uniform < 6 < log < 18 < halving == 20
    print("the narrowest gaps, in standard errors:", np.min(gaps, axis=0))
    assert np.min(gaps) > 4


@pytest.mark.parametrize(
    ("error", "marks"),
    [(0.05, 20), (0.08, 20), (0.081, 19), (0.105, 12), (0.2, 8), (0.21, 7), (0.44, 0), (0.5, 0)],
)
def test_the_published_scale_rounds_down(error, marks):
    assert challenge.marks_for(error) == marks


def test_the_challenges_feedback_gives_the_mean_error_and_the_lead_over_halving(monkeypatch):
    others = dict(uniform=0.3, log_uniform=0.11, halving=0.07)
    monkeypatch.setattr(challenge, "baselines", lambda key: others)

    def feedback(*errors):
        played = challenge.Played(errors=np.array(errors), habits=Counter(), failure=None)
        monkeypatch.setattr(challenge, "play", lambda *_: played)
        marked = Marked({"tune": checked(ANSWERS, "tune")}, [])
        return " ".join(words.feedback(words.text_in("en"), "tune", marked, ""))

    assert "is 6.0%" in feedback(0.02, 0.02, 0.14) and "halving by 1.0 points" in feedback(0.06)
    assert "You beat" not in feedback(0.069) + feedback(0.09)


def test_a_remembered_config_is_no_better_than_a_guess():
    def remembered(lr):
        config = dict(lr=lr, hidden=32, dropout=0, weight_decay=0.01)
        return challenge.play(lambda *_: config, "").errors.mean()

    assert min(map(remembered, (1e-4, 1e-3, 0.02, 0.3))) > 0.25


def test_train_charges_only_new_epochs_and_a_caught_refusal_still_costs_the_replay():
    replay = challenge.Replay(0.02)
    config = dict(lr=0.02, hidden=16.2, dropout=0, weight_decay=0.01)
    losses = [replay.train(dict(config), epochs) for epochs in (1, 3, 2, 9)]
    assert replay.spent == 9 and losses[3] == curves.load().dev[10, 1, 0, 1].min() < losses[0]

    def greedy(train, *_):
        with pytest.raises(ValueError, match="not a whole number from 1 to 9"):
            train(config, 10)
        return config

    assert set(challenge.play(greedy, "").errors) == {0.5}


def test_the_curves_are_those_of_the_real_network():
    pytest.importorskip("torch")
    cell = 5, 1, 1, 0  # This has a low rate, at which rounding errors do not grow.
    config = {name: axis[i] for (name, axis), i in zip(curves.AXES.items(), cell, strict=True)}
    for (part, wrong), recorded in zip(wrong_answers([config]).items(), curves.load(), strict=True):
        assert wrong[0] / curves.SIZES[part] == approx(recorded[cell], abs=0.005)
