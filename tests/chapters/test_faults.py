"""Scripts that are broken on purpose, each beside a rewrite of the same lines that is right."""

import re

from helpers import TINY_03, everything, ids, said

import pytest

pytestmark = pytest.mark.usefixtures("shared_cache")
FLAGS = {
    "01": "--repeats 10 --sides 3",
    "02": "--quick",
    "03": f"{TINY_03} --retrains 2",
    "04": "--quick --budget 4 --grid-hidden 8 --grid-dropout 0 --dev-sizes 50",
    "05": "--quick --epochs 2 --seeds 1 --retrains 2",
    "06": "--quick --recorded 27 --replays 100",
    "07": "--quick --repeats 1",
    "08": "--quick --configs 100",
    "09": "--trials 3",
}
ON_TEST = "winner = dev_scores.argmax()\n    return test"
ON_DEV = "winner = dev_scores.argmax()\n    return dev"
RANKING = 'np.argsort(-scores, kind="stable")'
DRAW = "x, y = rng.random(), rng.random()"
CHOICE = 'max(finished, key=lambda trial: trial["dev"])'
INNER = "cross_validate(configs, train_x, train_y, folds)"
SEARCH = "random_search(knobs, search_x, search_y)"
GAIN = "return (best - mean) * chance_of_a_new_low + bonus_for_being_unsure"

# The lesson, the function, its fault, the old text, a wrong and a right rewrite of it.
TABLE = [
    ("01", "random_search", "range_missed", DRAW, "x, y = rng.random() / 2, rng.random()",
     "y, x = rng.uniform(0, 1, size=2)"),
    ("01", "random_search", "draws_together", DRAW, "x = y = rng.random()",
     "x, y = 1 - rng.random(), rng.integers(10**9) / 10**9"),
    ("01", "best_of", "not_best", "max(finished, default=math.nan)", "min(finished)",
     "sorted(finished)[-1]"),
    ("01", "experiment", "unequal_budgets", "side * side\n", "side\n", "side**2\n"),
    ("01", "random_search", "miscounts_trials", "range(budget)", "range(budget + 1)",
     "range(1, budget + 1)"),
    ("02", "uniform", "miscounts_draws", "rng.uniform(low, high, count)",
     "rng.uniform(low, high, count // 2)", "low + (high - low) * rng.random(count)"),
    ("02", "log_uniform", "range_missed", "10**exponents", "np.exp(exponents)",
     "np.exp(exponents * np.log(10))"),
    ("02", "log_uniform", "not_log_uniform", "10**exponents", "rng.uniform(low, high, count)",
     "low * (high / low) ** rng.random(count)"),
    ("03", "search", "chooses_on_test", CHOICE,
     "max(finished, key=lambda trial: trainer.accuracy(trial, trainer.data.test))",
     'finished[np.argmax([trial["dev"] for trial in finished])]'),
    ("03", "search", "reports_validation", "trainer.accuracy(best, trainer.data.test)",
     'best["dev"]', "trainer.score([best], trainer.data.test[:]).mean()"),
    ("03", "train_one", "sees_test_rows", "dev=data.dev", "dev=data.test", "dev=list(data.dev)"),
    ("04", "optimism_on_test", "chooses_on_test", ON_TEST, ON_TEST.replace("dev", "test"),
     "winner = max(range(len(truth)), key=lambda i: dev_scores[i])\n    return test"),
    ("04", "optimism", "not_best", ON_DEV, ON_DEV.replace("max", "min"),
     "winner = np.argsort(-dev_scores, kind='stable')[0]\n    return dev"),
    ("04", "with_a_test_set", "leak", "test_scores = sample_scores(correct, size, rng)",
     "test_scores = dev_scores", "test_scores = sample_scores(correct[::-1], size, rng)"),
    ("05", "search", "not_best", 'cell["val_mse"], default', 'cell["train_mse"], default',
     'np.log(cell["val_mse_by_seed"]).mean(), default'),
    ("05", "make_data", "validates_on_training",
     "np.sort(rng.uniform(train_x[0], train_x[-1], 200))",
     "train_x", "np.sort(rng.uniform(train_x[0], train_x[-1], 150))"),
    ("05", "make_data", "sees_test_rows", "test_x = rng.uniform(train_x[0], train_x[-1], 200)",
     "test_x = val_x", "test_x = rng.uniform(train_x.min(), train_x.max(), 300)"),
    ("06", "successive_halving", "miscounts_epochs", "survivors = survivors[:keep]", "pass",
     "survivors = [each for place, each in enumerate(survivors) if place < keep]"),
    ("06", "successive_halving", "cuts_the_best", RANKING, "np.argsort(scores)",
     "sorted(range(len(scores)), key=lambda place: -scores[place])"),
    ("06", "experiment", "chooses_on_test", '[trial["dev"] for',
     "[trainer.accuracy(trial, trainer.data.test) for", '[max(trial["curve"]) for'),
    ("07", "bayesian_search", "worst_candidate", "gains.argmax()", "gains.argmin()",
     "np.argsort(gains)[-1]"),
    ("07", "bayesian_search", "improves_on_worst", "std, losses.min())", "std, losses.max())",
     "std, min(losses))"),
    ("07", "expected_improvement", "seeks_high_losses", GAIN, "return mean + 2 * std",
     "return 2 * std - mean"),
    ("08", "nested", "leak", INNER, "cross_validate(configs, x, y, folds)",
     "cross_validate(configs, train_x[::-1], train_y[::-1], folds - 1)"),
    ("08", "nested", "not_a_share", "right_answers / len(y)", "right_answers / len(train_y)",
     "float(right_answers) / len(x)"),
    ("08", "bootstrap", "leak", "times_drawn == 0", "times_drawn > 0", "times_drawn < 1"),
    ("09", "experiment", "sees_test_rows", SEARCH, "random_search(knobs, x, y)",
     "random_search(knobs, y=search_y[::-1], x=search_x[::-1])"),
]  # fmt: skip


@pytest.mark.slow
@pytest.mark.parametrize(
    ("number", "function", "fault", "old", "wrong", "right"),
    TABLE,
    ids=["-".join(row[:3]) for row in TABLE],
)
def test_a_fault_is_named_and_a_right_rewrite_has_none(
    edited, lesson, shared_cache, number, function, fault, old, wrong, right
):
    found = edited(number, FLAGS[number], (old, wrong))
    [named] = found["faults"]
    assert (named["id"], named["function"], found["edited"]) == (fault, function, [function])
    assert found["takeaway"].endswith(named["text"]) and lesson.figures
    for text in found["takeaways"].values():  # each language names it and gives figures
        assert function in text and re.search(r"\d", text.replace(function, ""))
    assert "脚本" in found["takeaways"]["zh"]
    assert not re.search("in twenty|of twenty|poor guide|never saw|never chose", everything(found))

    found = edited(number, FLAGS[number], (old, right))
    assert (found["faults"], found["edited"]) == ([], [function])


@pytest.mark.slow
@pytest.mark.parametrize(
    "change",
    [
        ("survivors = survivors[:keep]", "pass"),
        ("for number in numbers], epochs)", "for number in numbers], knobs.max_epochs)"),
    ],
)
def test_06_counts_epochs_as_they_are_spent(edited, shared_cache, change):
    found = edited("06", FLAGS["06"], change)
    assert found["results"]["epochs"] == {"halving": 27 * 9, "random": 27 * 9}
    assert "Halving spends 243 epochs" in everything(found) and "243" in found["takeaway"]


@pytest.mark.slow
def test_06_does_not_take_the_last_call_for_the_one_that_finishes_the_curves(edited):
    finish = "    finished = trainer.train(configs, knobs.max_epochs)\n"
    found = edited("06", FLAGS["06"], (finish, ""), ("    cuts = most", f"{finish}    cuts = most"))
    assert found["faults"] == [] and found["results"]["epochs"]["halving"] == 27 + 9 * 2 + 3 * 6


@pytest.mark.parametrize("extra", [1, -1])
def test_06_names_a_cost_that_is_too_high_or_too_low(edited, extra):
    wrapped = f"def cost(schedule):\n    return true_cost(schedule) + {extra}\n\n\ndef true_cost("
    [fault] = edited("06", "--schedule-only", ("def cost(", wrapped))["faults"]
    assert fault["id"] == "wrong_cost" and f"says {63 + extra} epochs" in fault["text"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("number", "function", "fault", "old", "new"),
    [
        ("01", "experiment", "repeats_are_alike", "budget, rng) for",
         "budget, np.random.default_rng(0)) for"),
        ("02", "share_between", "shares_do_not_add_up", "rates) & (rates", "rates) | (rates"),
        ("02", "share_between", "shares_do_not_add_up", "inside.mean()", "inside.mean() / 2"),
        ("08", "one_data_set", "predicts_coin_flips", "new_x) == new_y", "x) == y"),
    ],
)  # fmt: skip
def test_a_result_that_cannot_be_gets_no_conclusion(
    edited, lesson, number, function, fault, old, new
):
    found = edited(number, FLAGS[number], (old, new))
    assert [(each["function"], each["id"]) for each in found["faults"]] == [(function, fault)]
    assert ids(found) == ["edited_script"] and "no conclusion" in found["takeaway"]
    assert lesson.figures and not any("finding" in block for block in found["report"])


@pytest.mark.parametrize("typo", [lambda *_: scael, lambda *_: [].sise])  # noqa: F821
def test_an_error_in_our_own_check_is_raised_under_test_only(lesson, monkeypatch, typo):
    monkeypatch.setattr("lecture08.search.checks.draws_on_scale", typo)
    with pytest.raises((NameError, AttributeError)):
        lesson("02", "--quick")
    monkeypatch.delenv("LECTURE08_STRICT")
    assert lesson("02", "--quick")["faults"] == []


def test_08_counts_fits_as_they_are_made(edited):
    found = edited("08", FLAGS["08"], (INNER, INNER.replace("folds", "3")))
    [fits] = found["results"]["fits"]
    assert (fits["tuned"], fits["nested"]) == (100 * 5 + 1, 501 + 5 * (100 * 3 + 1))


def test_a_function_with_other_arguments_is_not_checked_and_its_leak_is_not_noise(edited):
    changes = [
        ("y: ndarray, folds: int) -> float:", "y: ndarray, parts: int) -> float:"),
        ("split(len(y), folds):  # the outer", "split(len(y), parts):  # the outer"),
        (INNER, "cross_validate(configs, x, y, parts)"),
    ]
    found = edited("08", FLAGS["08"], *changes)
    assert found["faults"] == [] and "not_by_chance" in ids(found)
    assert "by_chance" not in ids(found) and "no part in choosing" not in found["takeaway"]


def test_checking_prints_nothing(edited, capsys):
    edited("02", "--quick", ("    return 10**", "    print('DRAWING')\n    return 10**"))
    assert capsys.readouterr().out.count("DRAWING") == 1


@pytest.mark.slow
def test_07_with_a_lower_confidence_bound(edited, lesson):
    for old, new in [
        (GAIN, "return 2 * std - mean"),
        ("expected_improvement(mean, std, losses.min())", "2 * std - mean"),
    ]:
        found = edited("07", FLAGS["07"], (old, new))
        assert found["faults"] == [] and found["edited"][0] in said(found, "edited_script")
        labels = " ".join(ax.get_ylabel() for ax in lesson.figures["next"].axes)
        assert "improvement" not in everything(found).replace("expected_improvement", "") + labels


def test_07_reads_keywords_by_their_names(edited, lesson):
    change = "(mean, std, losses.min())", "(best=losses.min(), std=std, mean=mean)"
    found = edited("07", FLAGS["07"], change)
    assert found["faults"] == []
    assert "improvement" in " ".join(ax.get_ylabel() for ax in lesson.figures["next"].axes)


def test_05_with_a_sine(edited):
    found = edited(
        "05", FLAGS["05"], ("np.polynomial.polynomial.polyval(x, COEFFICIENTS)", "np.sin(x)")
    )
    assert (found["faults"], found["edited"]) == ([], ["polynomial"])
    assert "polynomial" not in (found["title"] + found["question"] + found["takeaway"])
    assert "why_worse" not in ids(found)


def test_04_with_unequal_models(edited):
    unequal = "np.full(max(knobs.candidates), knobs.accuracy)", "np.linspace(0.9, 0.3, 1000)"
    found = edited(
        "04", "--quick --theory-only", unequal, ("size, knobs.accuracy,", "size, truth,")
    )
    assert found["faults"] == [] and not found["results"]["as_theory"]
    assert "curse" not in ids(found) and "does not match the theory" in found["takeaway"]


def test_08_with_unbalanced_labels(edited):
    labels = "rng.integers(2, size=rows)", "(rng.random(rows) < 0.9).astype(int)"
    found = edited("08", FLAGS["08"], labels)
    assert found["faults"] == [] and found["results"]["coin_flips"][0]["truth"] > 0.55
    assert "coin flips" not in everything(found)


def test_09_with_a_regression(edited):
    changes = [("load_breast_cancer", "load_diabetes"), ("SVC", "SVR"), (", stratify=y", "")]
    changes += [("StratifiedKFold", "KFold"), ('"svc__class_weight": [None, "balanced"],', "")]
    found = edited("09", "--trials 8", *changes)
    assert found["faults"] == [] and "R²" in said(found, "held_out_r2")
    assert "%" not in said(found, "held_out_r2") and "classifier" not in everything(found)


def test_01_keeps_theory_out_of_the_takeaway_once_it_does_not_match(edited):
    found = edited(
        "01", FLAGS["01"], ("np.linspace(low, high, side)", "np.geomspace(low, high, side)")
    )
    assert (
        found["faults"] == [] and "edited_grid" in ids(found) and "starve" not in found["takeaway"]
    )


@pytest.mark.slow
def test_03_keeps_theory_out_of_the_takeaway_once_it_does_not_match(edited, shared_cache):
    uniform = "log_uniform(rng, *knobs.lr_range)", "rng.uniform(*knobs.lr_range)"
    found = edited("03", f"{FLAGS['03']} --grid-dropout 0 0.4 --sweep 3", uniform)
    assert "fair_other_script" in ids(found) and "anywhere" not in found["takeaway"]


@pytest.mark.slow
def test_03_says_why_a_renamed_rate_has_no_sweep(edited):
    found = edited("03", f"{FLAGS['03']} --sweep 3", ('"lr"', '"rate"'))
    assert found["results"]["fair"] is None and '"lr"' in said(found, "no_sweep")
