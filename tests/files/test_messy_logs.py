"""Logs as students and other tools write them: each is read rightly, or its doubts are named."""

import itertools
import json
import shlex
from pathlib import Path

from helpers import ids, said
from lecture08.errors import LessonError
from lecture08.files.log_folds import seconds_in
from lecture08.files.log_objects import source_of
from lecture08.files.search_log import Options, understand

import numpy as np
import pandas as pd
import pytest
from pytest import approx

pytestmark = pytest.mark.usefixtures("no_figures")


def search(seed=0, n=30):
    """Make up a random search. Return its settings, its scores, and a random generator."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"lr": 10 ** rng.uniform(-4, -1, n), "width": rng.choice([16, 32, 64], n)})
    score = 0.9 - 0.05 * (np.log10(table.lr) + 2.5) ** 2 + rng.normal(0, 0.01, n)
    return table, score.round(4), rng


def read(table, **options):
    """Save the table as log.csv, and return what is understood of that file."""
    pd.DataFrame(table).to_csv("log.csv", index=False)
    return understand(source_of("log.csv"), Options(**options))


def winner_of(log):
    return log.trials.rows[np.argmax(log.sign * log.trials.scores)]


@pytest.mark.parametrize("seed", range(10))
def test_results_are_never_knobs_wherever_they_stand(seed):
    table, score, rng = search(seed)
    table = table.assign(fanout=rng.uniform(0, 1, 30), gate=rng.choice(["x", "y"], 30))
    knobs = list(table)
    table = table.assign(CIDEr=(2 * score + rng.normal(0, 0.005, 30)).round(3), val_acc=score)
    table = table.assign(hits=(score * 200).round(), halted=rng.integers(5, 30, 30))
    table = table.assign(kb=table.width * 3 + 11, dropout=rng.choice([0, 0.5], 30))
    table = table.assign(saved=[f"runs/{i % 3}/best.pt" for i in range(30)], day="2026-03-01")
    log = read(table.assign(comment=["again", None, None] * 10))
    assert log.hyperparameters == [*knobs, "dropout"]
    assert log.set_aside == ["CIDEr", "hits", "halted", "kb"]


def test_a_grid_sets_aside_an_early_result_and_keeps_a_late_setting():
    rng = np.random.default_rng(0)
    cells = [(a, b, c) for a in (1, 2, 3) for b in ("on", "off") for c in (5, 10)]
    table = pd.DataFrame(cells, columns=["hops", "gate", "fanout"])
    table.insert(2, "Median", rng.normal(50, 9, 12))
    table.insert(3, "error", rng.random(12))
    log = read(table)
    assert (log.hyperparameters, log.set_aside) == (["hops", "gate", "fanout"], ["Median"])


def test_the_score_may_come_first():
    table, score, rng = search()
    log = read({"val_acc": score, "hits": (score * 200).round(), "fanout": rng.random(30), **table})
    assert (log.hyperparameters, log.set_aside) == (["fanout", "lr", "width"], ["hits"])


def test_a_column_that_is_set_aside_is_named_with_a_flag_that_takes_it_back(lesson):
    table, score, rng = search()
    read(table.assign(val_acc=score, **{"cut off": rng.random(30)}))
    found = lesson("09", "--log log.csv")
    assert found["results"]["set_aside"] == ["cut off"] and ids(found)[2] == "set_aside"
    assert "cut off" not in str(found["results"]["code"] + [*found["results"]["importance"]])
    flag = "--hyper" + said(found, "set_aside").partition("--hyper")[2]
    assert shlex.split(flag)[-1] in lesson("09", f"--log log.csv {flag}")["results"]["importance"]


def test_only_plausible_scores_are_offered():
    table, score, rng = search()
    table = table.assign(seed=range(30), hops=[1, 2] * 15, meteor=score, seconds=rng.random(30))
    with pytest.raises(
        LessonError, match=r"one of: --score meteor --maximize \| --score meteor --minimize \("
    ):
        read(table.assign(meteor_std=rng.random(30)))


@pytest.mark.parametrize("empty", [None, "None"])
def test_an_empty_cell_is_a_value_unless_another_knob_explains_it(lesson, empty):
    rows = []
    for depth, solver, trees in itertools.product((2, 4, empty), ("sgd", "adam"), (10, 20, 40)):
        nesterov = 0.9 if solver == "sgd" else empty
        accuracy = 0.9 if depth == empty else 0.7 + depth / 100
        settings = dict(depth=depth, solver=solver, nesterov=nesterov, n_trees=trees)
        rows.append(settings | {"val_acc": accuracy + trees / 1e4})
    for config in read(rows).trials.configs:
        assert "depth" in config
        assert ("nesterov" in config) == (config["solver"] == "sgd")
    results = lesson("09", "--log log.csv")["results"]
    assert results["matters"][0] == "depth" and results["next_ranges"]["depth"]["values"] == [None]


@pytest.mark.parametrize("name", ["params", "config", "best_params"])
@pytest.mark.parametrize("write", [str, json.dumps, lambda c: str(c).replace("32", "np.int64(32)")])
def test_a_column_of_dicts(name, write):
    configs = [
        {"lr": i / 10, "units": 32 * (1 + i % 2), "bias": i < 3, "cap": i or None} for i in range(6)
    ]
    log = read({name: list(map(write, configs)), "loss": range(6)})
    assert log.trials.configs == configs


def test_a_damaged_dict_is_named():
    with pytest.raises(LessonError, match="dicts in 'params', but none in row 2"):
        read({"params": ["{'lr':\xa01}", "{'lr': 2", "{'lr': 3}"], "loss": range(3)})


def test_utf_8_with_one_odd_character_is_utf_8():
    assert read({"lr": [1, 2], "R²": [0.5, 0.6], "mode": ["a", "0 ± 1 x"]}).score == "R²"


def test_a_dict_is_never_run():
    cells = [f"{{'lr': {i}, 'f': __import__('os').mkdir('evil{i}')}}" for i in range(3)]
    assert "mkdir" in read({"params": cells, "loss": range(3)}).trials.configs[0]["f"]
    assert not list(Path().glob("evil*"))


@pytest.mark.parametrize("form", ["named", "unnamed", "by epoch", "scheduled"])
def test_a_row_for_each_epoch(lesson, form):
    curves = np.random.default_rng(0).random((6, 5)).round(3)
    rows = [
        {"run": f"r{i}", "lr": 0.1 / (i + 1), "epoch": e, "train_loss": 1 / (e + 1), "val_acc": acc}
        for i, curve in enumerate(curves)
        for e, acc in enumerate(curve)
    ]
    table = pd.DataFrame(rows)
    if form in ("unnamed", "by epoch"):
        table = table.drop(columns="run")
    if form == "by epoch":
        table = table.sort_values("epoch", kind="stable")
    table.insert(0, "rate", table.lr / (table.epoch + 1) if form == "scheduled" else 1)
    log = read(table)
    assert sorted(log.trials.scores) == sorted(curves.max(axis=1))
    assert log.hyperparameters == ["lr"]
    assert log.set_aside == (["rate"] if form == "scheduled" else [])
    first = said(lesson("09", "--log log.csv"), "read_maximize")
    assert "6 of 6 trials" in first and "best epoch" in first


@pytest.mark.parametrize("seed", range(10))
def test_a_column_of_best_epochs_does_not_mean_a_row_for_each_epoch(seed):
    table, score, rng = search(seed)
    assert len(read(table.assign(epoch=rng.integers(1, 4, 30), acc=score)).trials.rows) == 30


def test_a_row_for_each_metric():
    rows = [
        {
            "cost": cost,
            ".metric": metric,
            "mean": value,
            "n": 10,
            "std_err": cost / 99,
            ".config": f"M{cost}",
        }
        for cost in (1, 2, 3)
        for metric, value in (("rmse", 4 - cost), ("rsq", cost / 4))
    ]
    for options in ({}, {"score": "mean", "direction": "maximize"}):
        with pytest.raises(LessonError, match=r"--score rmse \| --score rsq$"):
            read(rows, **options)
    log = read(rows, score="rsq")
    assert (log.trials.rows, winner_of(log), log.hyperparameters) == ([2, 4, 6], 6, ["cost"])
    knn = [{"k": k, "metric": m, "score": k / 7} for k in (1, 3) for m in ("cosine", "euclidean")]
    assert read(knn).hyperparameters == ["k", "metric"]


@pytest.mark.parametrize("wrap", [lambda trials: trials, lambda trials: {"n": 4, "trials": trials}])
def test_a_json_array(wrap):
    trials = [{"config": {"lr": i / 10}, "val_acc": i % 3 / 4} for i in range(1, 5)]
    text = json.dumps(wrap(trials), indent=1)
    Path("log").write_text(text)
    log = understand(source_of("log"), Options())
    assert (log.hyperparameters, winner_of(log)) == (["config/lr"], 2)
    Path("log").write_text(text[:-9])
    with pytest.raises(LessonError, match="JSON"):
        source_of("log")


def test_chinese_headers():
    table, score, rng = search()
    columns = {
        "编号": range(30),
        "学习率": table.lr,
        "隐藏层大小": table.width,
        "训练集准确率": 1 - score,
    }
    log = read(
        columns | {"验证集损失": -score, "耗时（秒）": rng.random(30), "说明": ["重跑", None] * 15}
    )
    assert (log.score, winner_of(log)) == ("验证集损失", score.argmax() + 1)
    assert (log.hyperparameters, log.set_aside) == (["学习率", "隐藏层大小"], [])


def test_trials_that_stand_in_columns():
    Path("log").write_text("setting,a,b,c\nlr,0.1,0.01,0.001\nval_loss,0.5,0.2,0.4\n")
    log = understand(source_of("log"), Options())
    assert (log.hyperparameters, winner_of(log)) == (["lr"], 2)


def test_numbers_as_a_program_prints_them():
    cells = ["tensor(0.5000, device='cuda:0')", "np.float64(0.7)", "0.6 ± 0.01"]
    assert list(read({"lr": [1, 2, 3], "acc": cells}).trials.scores) == [0.5, 0.7, 0.6]
    times = [41, "7.5s", "1m 5s", "1 days 00:01:02.5", "soon"]
    assert list(map(seconds_in, times)) == [41, 7.5, 65, 86462.5, None]


def test_ax_puts_its_results_first_and_has_statuses_of_its_own():
    table, score, _ = search(n=6)
    states = ["EARLY_STOPPED", "ABANDONED", "CANDIDATE", *["COMPLETED"] * 3]
    first = dict(trial_index=range(6), arm_name=[f"{i}_0" for i in range(6)], trial_status=states)
    more = dict(generation_method=["Sobol", "BoTorch"] * 3, is_feasible=[True] * 5 + [False])
    log = read(first | more | {"val_acc": score, **table})
    assert log.left_out == {"pruned": [1], "failed": [2], "unfinished": [3], "infeasible": [6]}
    assert log.hyperparameters + log.constant == ["lr", "width"] and log.number_of(4) == 3


def test_keras_tuners_hyperband_is_halving():
    table, score, _ = search(n=9)
    table = table.assign(**{"tuner/epochs": [2] * 6 + [6] * 3, "tuner/round": [0] * 6 + [1] * 3})
    log = read(table.assign(val_accuracy=score))
    assert log.hyperparameters == ["lr", "width"]
    assert log.trials.rows == [7, 8, 9]
    assert len(log.first_rung.rows) == 6


def test_a_constraint_above_zero_is_broken():
    cells = ["(0.0, -1e-05)", "[-3.0, 1e-09]", "(2,)", None]
    table = dict(number=range(4), value=range(4), params_x=range(4), system_attrs_constraints=cells)
    assert read(table, direction="maximize").left_out == {"infeasible": [2, 3]}


@pytest.mark.parametrize(
    ("score", "problem"),
    [
        (lambda folds: folds.mean(axis=1).round(3), ""),
        (lambda folds: 1 - folds.mean(axis=1), "converted"),
        (lambda folds: 100 * folds.mean(axis=1), "converted"),
        (lambda folds: -np.log(folds).mean(axis=1), "unrelated"),
    ],
)
def test_fold_columns_must_average_to_the_score(score, problem):
    folds = np.random.default_rng(0).uniform(0.6, 0.9, (8, 5))
    table = {"lr": range(8), "loss": score(folds)} | {f"fold_{i}": folds[:, i] for i in range(5)}
    understood = read(table).folds
    assert understood.problem == problem
    if problem == "unrelated":
        assert understood.scores is None
    else:
        assert understood.scores.mean(axis=1) == approx(score(folds), abs=1e-3)


def test_a_time_may_be_a_setting_and_a_usual_name_a_result():
    table, score, _ = search()
    table = table.assign(time_steps=[12, 24] * 15, aug=["none", "flip", "crop"] * 10)
    log = read(table.assign(n_params=table.width * 1000, val_acc=score, CLIP=score / 3))
    assert log.hyperparameters == list(table) and log.set_aside == ["n_params", "CLIP"]
    assert log.trials.configs[0]["aug"] == "none"


def test_odd_statuses_mixed_units_and_a_test_score_are_pointed_out(lesson):
    states = ["done", "OOM", "中断", "dubious", "done"]
    read(dict(lr=range(5), val_acc=[0.8, 0.9, 0.9, 85, 0.7], test_acc=range(5), status=states))
    found = lesson("09", "--log log.csv")
    assert found["results"]["used"] == 3 and "dubious" in said(found, "odd_states")
    assert "mixed_units" in ids(found) and "--test-score test_acc" in said(found, "luck_unknown")


def test_a_row_for_each_fold_is_paired(lesson):
    rng = np.random.default_rng(0)
    rows = [
        {"C": c, "fold": fold, "acc": rng.normal(0.7 + fold / 20 + c / 50, 0.004)}
        for c in (1, 2, 3)
        for fold in range(5)
    ]
    read(rows)
    results = lesson("09", "--log log.csv")["results"]
    assert results["evidence"]["kind"] == "folds" and sorted(results["tied"]) == [11, 12, 13, 14]


def test_the_word_none_is_kept_after_two_unnamed_columns():
    Path("log").write_text(",,aug,val_acc\n0,0,none,0.5\n1,1,flip,0.6\n2,2,crop,0.7\n")
    assert source_of("log").columns["aug"] == ["none", "flip", "crop"]
