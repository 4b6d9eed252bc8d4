"""What an audit answers, by each of its ways in."""

import ast
import csv
import re
import subprocess
import sys
from pathlib import Path

from helpers import ENV, ROOT, everything, ids, numbers, record, said
from lecture08.audit import audit
from lecture08.audit.knobs import AuditKnobs
from lecture08.audit.results import analyse

import numpy as np
import optuna
import pandas as pd
import pytest
import scipy.stats
from pytest import approx
from sklearn.datasets import load_breast_cancer, make_moons
from sklearn.model_selection import (
    GridSearchCV,
    ParameterSampler,
    RepeatedStratifiedKFold,
    train_test_split,
)
from sklearn.svm import SVC


def results_of(search, **options):
    return analyse(search, AuditKnobs(**options), "the search")


def trials(seed=0, n=60, noise=0.01, top=-2.5, linear=False):
    """The rate matters, and so does momentum where it applies. The rest is noise."""
    rng = np.random.default_rng(seed)
    records = []
    for _ in range(n):
        lr = rng.uniform(1e-5, 1) if linear else 10 ** rng.uniform(-5, 0)
        config = {"lr": lr, "layers": int(rng.integers(1, 6)), "act": rng.choice(["relu", "tanh"])}
        loss = 0.05 * (np.log10(lr) - top) ** 2 + rng.normal(1, noise)
        if rng.random() < 0.5:
            config["momentum"] = rng.random()
            loss += 0.2 * (config["momentum"] - 0.5)
        records.append(config | {"val_loss": loss})
    return records


def save(records):
    pd.DataFrame(records).to_csv("log.csv", index=False, quoting=csv.QUOTE_NONNUMERIC)
    return "--log log.csv"


@pytest.mark.slow
def test_the_published_comparison_of_kernels(lesson):
    x, y = make_moons(100, noise=0.352, random_state=1)
    grid = [{"kernel": ["linear"]}, {"kernel": ["poly"], "degree": [2, 3]}, {"kernel": ["rbf"]}]
    folds = RepeatedStratifiedKFold(n_splits=10, n_repeats=10, random_state=0)
    search = GridSearchCV(SVC(random_state=0), grid, scoring="roc_auc", cv=folds).fit(x, y)
    from_file = lesson("09", save(search.cv_results_))
    for results in audit(search, show=False), from_file["results"]:
        by_row = {trial["row"]: trial for trial in results["top"]}
        assert (results["best"]["row"], results["tied"], results["kind"]) == (4, [1, 3], "grid")
        assert (by_row[1]["t"], by_row[1]["p"]) == approx((0.750, 0.227), abs=5e-4)
        assert by_row[2]["t"] == approx(4.565, abs=5e-4)
    assert "10 folds, repeated 10 times" in said(from_file, "assumed_folds")
    assert results_of("log.csv", cv_folds=5)["top"][1]["t"] == approx(
        0.750 * np.sqrt((0.01 + 1 / 9) / (0.01 + 1 / 4)), abs=1e-3
    )


def test_a_loss_is_audited_as_its_negative_is():
    folds = np.random.default_rng(0).normal(np.linspace(1, 1.5, 20)[:, None], 0.05, (20, 5))

    def log(name, sign):
        table = {f"fold{i}": sign * folds[:, i] for i in range(5)}
        return results_of(table | {"depth": range(20), name: sign * folds.mean(axis=1)})

    loss, gain = log("loss", 1), log("neg_loss", -1)
    assert loss["tied"] == gain["tied"] and 0 < len(loss["tied"]) < 19
    assert loss["corrected"] == approx(-gain["corrected"]) and loss["code"] == gain["code"]
    assert loss["expected_best"][0]["value"] == approx(folds.mean())
    assert loss["expected_best"][-1]["value"] == approx(folds.mean(axis=1).min())


@pytest.mark.slow
def test_real_effects_are_found_and_noise_is_seldom_called_one():
    found = [results_of(trials(seed))["matters"] for seed in range(20)]
    assert all(each[0] == "lr" for each in found)
    assert sum("momentum" in each for each in found) >= 19
    assert sum(not {"lr", "momentum"}.issuperset(each) for each in found) <= 2
    assert sum(bool(results_of(trials(s, noise=100))["matters"]) for s in range(50)) <= 5


def test_the_next_ranges_hold_the_optimum_and_run():
    scope = {}
    exec("\n".join(results_of(trials())["code"]), scope)
    low, high = scope["space"]["lr"].support()
    assert low < 10**-2.5 < high and high / low < 1e4  # of the five factors of ten
    draws = list(ParameterSampler(scope["space"], 100, random_state=0))
    assert {draw["layers"] for draw in draws} == {1, 2, 3, 4, 5}


@pytest.mark.slow
def test_an_edge_widens_the_range_and_even_draws_want_a_log_scale(lesson):
    found = lesson("09", save(trials(top=-7)))
    assert "edge_low" in ids(found) and found["results"]["next_ranges"]["lr"]["values"][0] < 1e-6
    assert "lr" in said(lesson("09", save(trials(linear=True))), "wants_log")
    observations = lesson("09", save(trials()))["observations"]
    about_lr = {sentence["id"] for sentence in observations if "lr" in sentence["text"]}
    assert not about_lr & {"edge_low", "wants_log"}


def test_a_grid_keeps_its_none_and_its_lists_and_names_a_value_that_fails(lesson):
    cells = [
        {"param_depth": depth, "param_leaf": leaf, "params": str({"depth": depth})}
        | {"mean_test_score": 0.5 + 0.1 * (depth or 3) if leaf else None}
        for depth in (1, 2, 3, None)
        for leaf in (0, 1, 5, 20)
    ]
    found = lesson("09", save([*cells, {"param_depth": "Total", "mean_test_score": 9}]))
    ranges = found["results"]["next_ranges"]
    assert None in ranges["param_depth"]["values"] and "edge_high" not in ids(found)
    assert str(ranges["param_leaf"]["values"]) == "[1, 5, 20]"
    assert "leaf = 0." in said(found, "always_failed") and "5 other" in said(found, "same_score")
    assert found["results"]["left_out"]["summary"] == [17]


@pytest.mark.parametrize(("peak", "missed"), [(10, False), (30, True)])
def test_the_takeaway_says_when_the_range_missed_the_best_values(lesson, peak, missed):
    tried = [{"depth": d, "acc": 0.9 - (d - peak) ** 2 / 2000} for d in range(1, 21)]
    found = lesson("09", save(tried))
    assert ("depth is at the upper edge" in found["takeaway"]) == missed
    assert ("clearest effect is depth" in found["takeaway"]) != missed


def test_the_code_for_optuna_runs():
    table = (
        pd.DataFrame(trials()).add_prefix("params_").rename(columns={"params_val_loss": "value"})
    )
    code = results_of(table.assign(number=range(60)), minimize=True)["code"]
    scope = {"trial": optuna.create_study().ask()}
    exec("\n".join(code), scope)
    assert scope["config"].keys() == {"lr", "layers", "act", "momentum"}


def test_without_folds_it_uses_repeats_or_the_size_or_says_what_to_record(lesson, refused):
    once = [{"depth": depth, "acc": acc} for depth, acc in enumerate([0.9, 0.89, 0.7])]
    found = lesson("09", save(once))
    assert (found["results"]["tied"], found["results"]["corrected"]) == (None, None)
    assert {"noise_unknown", "luck_unknown"} <= set(ids(found))
    assert results_of(once, dev_size=200)["tied"] == [2]
    assert results_of(once, dev_size=200_000)["tied"] == []
    again = [trial | {"acc": trial["acc"] - 0.02} for trial in once]
    assert sorted(results_of(once + again)["tied"]) == [2, 4, 5]
    assert "needs an accuracy" in refused("09", f"{save(trials())} --dev-size 100")


def test_the_winner_is_the_configuration_that_is_best_on_average(lesson):
    runs = {"wild": [0.95] + [0.6, 0.62, 0.58] * 3, "steady": [0.9, 0.91, 0.89] * 3}
    found = lesson("09", save([{"act": a, "acc": s} for a in runs for s in runs[a]]))
    results, expected = found["results"], scipy.stats.ttest_1samp(runs["steady"], 0)
    assert [results["best"][key] for key in ("row", "score", "mean")] == approx([12, 0.91, 0.9])
    interval = results["mean_interval"]
    assert (interval["low"], interval["high"]) == approx(expected.confidence_interval())
    assert sorted(results["tied"]) == [11, *range(13, 20)]
    assert "Row 1 " in said(found, "others_better")
    assert "act = steady" in found["takeaway"] and "more than noise" in found["takeaway"]


def test_the_sentences_count_the_rivals_and_average_the_winners_test_scores(lesson, no_figures):
    runs = {"a": [0.9, 0.8, 0.85], "b": [0.88, 0.78], "c": [0.1, 0.2]}
    rows = [{"act": a, "val_acc": s, "test_acc": s - 0.1} for a in runs for s in runs[a]]
    found = lesson("09", f"{save(rows)} --test-score test_acc")
    assert numbers(said(found, "tied"))[:2] == [2, 4]
    assert numbers(said(found, "tested")) == [0.75, 0.85]


def test_a_lone_winners_interval_is_that_of_its_accuracy():
    found = results_of([{"depth": 1, "acc": 0.8}, {"depth": 2, "acc": 0.3}], dev_size=1000)
    exact = scipy.stats.binomtest(800, 1000).proportion_ci()
    interval = found["corrected_interval"]
    assert (interval["low"], interval["high"]) == approx(exact, abs=0.003)


def test_mixed_data_sets_are_pointed_out_and_not_tuned(lesson):
    records = trials()
    for index, trial in enumerate(records):
        trial["dataset"] = "a"
        if index % 2 == 1:
            trial["dataset"] = "b"
            trial["val_loss"] += 1
    found = lesson("09", save(records))
    assert "--group dataset" in said(found, "mixed_data")
    assert found["results"]["matters"][0] == "dataset"
    assert "dataset" not in found["results"]["next_ranges"]


def test_groups_are_compared_by_their_curves(lesson):
    rows = [{"model": "risky", "f1": i / 100} for i in range(1, 100)]
    rows += [{"model": "steady", "f1": 0.87}] * 60
    found = lesson("09", f"{save(rows)} --group model")
    assert said(found, "lead_changes") == "From 7 trials on, risky leads."
    assert "steady" in said(found, "leads_first")


@pytest.mark.slow
@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize(
    ("records", "key"),
    [
        ([{"lr": 0.1, "acc": 0.5}], "one_trial"),
        ([{"lr": 0.1, "acc": 0.5}, {"lr": 0.2, "acc": 0.6}], "unclear"),
        ([{"lr": i, "acc": 0.5} for i in range(12)], "all_equal"),
        ([{"acc": i / 20} for i in range(12)], "no_knobs"),
        ([{"lr": 10.0**-i, "loss": 1e90 if i == 0 else i} for i in range(12)], "winner"),
    ],
)
def test_small_and_odd_logs_get_a_report(lesson, records, key, lang):
    found = lesson("09", f"{save(records)} --lang {lang} --details")
    assert key in ids(found) and not re.search(r"\bnan\b|\binf\b", str(found["report"]))
    for figure in lesson.figures.values():
        figure.draw_without_rendering()


def test_names_and_cells_stay_text(lesson, capsys):
    name = "$\\frac{$ [red]{x}\x1b[2J\n'); open('evil', 'w') #"
    values = ["__import__('os').mkdir('evil')", "$a^{$", "_b\u202e"]
    flags = save([{name: values[i % 3], "学习率": i % 7, "acc": i % 3 / 5} for i in range(30)])
    found = lesson("09", f"{flags} --details")
    out = capsys.readouterr().out
    assert "[red]{x}" in out and "\x1b" not in out and "\u202e" not in out
    for figure in lesson.figures.values():
        figure.draw_without_rendering()
    [code] = [block["text"] for block in found["report"] if block["kind"] == "code"]
    assert code in out and name in [key.value for key in ast.parse(code).body[-1].value.keys]
    exec(code, {})
    assert not Path("evil").exists()


@pytest.mark.slow
def test_the_three_ways_in_agree_and_load_no_torch_optuna_or_pandas(lesson):
    expected = lesson("09", save(trials()))["results"]
    line = [sys.executable, "-m", "lecture08", "audit", "log.csv", "--no-show"]
    subprocess.run(line, env=ENV | {"PYTHONPATH": str(ROOT)}, check=True, capture_output=True)
    assert record(".", "09")["results"] == expected
    assert audit("log.csv", show=False).items() >= expected.items()
    program = """
import sys
from lecture08.audit import audit
audit("log.csv", out="figures")
sys.exit(bool({"torch", "optuna", "pandas"} & sys.modules.keys()))"""
    subprocess.run([sys.executable, "-c", program], env=ENV | {"PYTHONPATH": str(ROOT)}, check=True)
    assert len(list(Path("figures").glob("*.png"))) == 4


def test_audit_asks_in_its_own_keywords():
    with pytest.raises(ValueError, match="minimize=True"):
        audit([{"x": 1, "value": 2}])
    with pytest.raises(ValueError, match="call its fit method"):
        audit(GridSearchCV(SVC(), {}))


def test_the_lesson_tests_the_winner_that_the_search_chose(lesson):
    results = lesson("09", "--quick")["results"]
    x, y = load_breast_cancer(return_X_y=True)
    x, test_x, y, test_y = train_test_split(x, y, train_size=100, stratify=y, random_state=0)
    config = {name.rpartition("__")[2]: value for name, value in results["best"]["config"].items()}
    model = SVC(**config).fit((x - x.mean(axis=0)) / x.std(axis=0), y)
    expected = model.score((test_x - x.mean(axis=0)) / x.std(axis=0), test_y)
    assert results["held_out"]["winner"]["value"] == approx(expected)


RECIPES = re.findall(r"```python\n(.*?)```", (ROOT / "docs/audit.md").read_text("utf-8"), re.S)


def recipe(index, monkeypatch):
    monkeypatch.setattr("lecture08.show.plotting.Figures.windowed", False)
    scope = {}
    exec(RECIPES[index], scope)
    return scope


def test_the_recipe_for_nesting_scores_rows_that_chose_nothing(monkeypatch):
    scope = recipe(2, monkeypatch)
    x, y = scope["x"], scope["y"]
    train, test = next(scope["outer"].split(x, y))
    assert scope["scores"][0] == scope["search"].fit(x[train], y[train]).score(x[test], y[test])


def test_the_paragraph_on_halving_counts_configurations(capsys):
    log = [
        {"lr": 0.001 * (number + 1), "rung": rung, "val_acc": 0.5 + rung / 10 - number / 100}
        for rung, alive in enumerate([27, 9, 3, 1])
        for number in range(alive)
    ]
    audit(log, dev_size=500, details=True, show=False)
    text = " ".join(capsys.readouterr().out.split())
    assert "search of 27 configurations, of which 1 reached the last rung" in text
    assert "40 trials" not in text


def test_the_recipe_for_a_leak_shows_it_and_its_cure(monkeypatch):
    scope = recipe(3, monkeypatch)
    assert scope["leaky"].best_score_ > 0.8 and scope["sound"].best_score_ < 0.65


@pytest.mark.slow
@pytest.mark.parametrize("index", range(2))
def test_the_recipes_in_the_docs(index, capsys, monkeypatch):
    scope = recipe(index, monkeypatch)
    results = scope["results"]
    assert results["used"] == 30 and results["best"]["score"] > 0.85 and results["matters"]
    assert 0 < len(results["tied"]) < 29 and results["corrected"] is not None
    assert results["takeaway"] in capsys.readouterr().out


def test_an_estimate_that_was_not_given_is_not_checked(lesson, no_figures):
    found = lesson("09", "--seed 8")  # Here the folds of the best trials all agree.
    assert found["results"]["corrected_interval"] is None and "held_out_alone" in ids(found)
    assert "the audit's" not in everything(found) and "audit expects" not in found["takeaway"]
