"""What a student finally reads in an audit, and may paste into a report."""

import csv
import re
import textwrap
from contextlib import redirect_stdout
from pathlib import Path

from helpers import ids, said
from lecture08.audit import audit

import numpy as np
import optuna
import pandas as pd
import pytest
import scipy.stats
from pytest import approx
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC


@pytest.fixture
def read(capsys):
    """Audit a search. The results gain the whole `text`, and the `paragraph` for a report."""

    def run(search, **options):
        capsys.readouterr()
        results = audit(search, details=True, show=False, **options)
        text = " ".join(capsys.readouterr().out.split())
        paragraph = text.partition("A paragraph for your report:")[2].partition("Takeaway:")[0]
        return results | {"text": text, "paragraph": paragraph}

    return run


def search(score="val_acc", level=0.8, seed=0, n=30, folds=False):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"lr": 10 ** rng.uniform(-4, 0, n)})
    scores = level + rng.normal(0, 0.02, (n, 5))
    table[score] = scores.mean(axis=1)
    if folds:
        table[[f"fold{i}" for i in range(5)]] = scores
    return table


def written(text):
    Path("log.csv").write_text(text, "utf-8")
    return "log.csv"


@pytest.mark.parametrize(("folds", "options"), [(True, {}), (False, {"dev_size": 500})])
def test_a_promise_about_fresh_data_carries_its_condition(read, folds, options):
    found = read(search(folds=folds), **options)
    condition = "was fitted on the validation rows beforehand"
    assert found["text"].count(condition) >= 2 and condition in found["paragraph"]
    assert "leak" in found["paragraph"]
    assert ("expect" in found["takeaway"]) == ("leak" in found["takeaway"]) == folds
    assert "数据泄漏" in read(search(folds=folds), lang="zh", **options)["text"]


@pytest.mark.parametrize("score", ["test_acc", "Test Accuracy", "测试准确率"])
def test_choosing_on_the_test_set_is_said(read, score):
    found = read(search(score), dev_size=500)
    assert "chosen on the test set" in found["takeaway"]
    assert "on the test set" in found["paragraph"] and "we expect" not in found["paragraph"]


@pytest.mark.parametrize("score", ["mean_test_score", "metrics.mean_test_score", "test_score"])
def test_scikit_learns_validation_score_is_not_accused(read, score):
    assert "on the test set" not in read(search(score, folds=True))["text"]


def test_a_training_score_promises_nothing(read):
    found = read(search("train_acc", folds=True))
    assert "expect" not in found["text"] and "training score" in found["takeaway"]


@pytest.mark.parametrize("number", [0.951, np.float64(0.951), "0.951", 0])
def test_a_test_score_may_be_a_number(read, number):
    found = read(search(), test_score=number)
    assert found["test_score"] == float(number)
    assert f"Report its test score, {number}." in found["takeaway"]
    assert f"Its test score is {number};" in found["paragraph"]


def test_the_winners_model_and_the_comparison_are_named(read):
    cnn, mlp = search(level=0.9).assign(model="cnn"), search(seed=1).assign(model="mlp")
    grouped, apart = read(pd.concat([mlp, cnn]), group="model"), read(cnn, against=mlp)
    assert "It has model = cnn" in grouped["paragraph"]
    for found in grouped, apart:
        assert "That winner is from cnn." in found["takeaway"]
        assert "At 30 trials each, cnn beat mlp by 0." in found["paragraph"]
    assert apart["comparison"]["verdict"] == "search"


def test_live_searches_go_by_their_models(read):
    x, y = load_iris(return_X_y=True)
    svc = GridSearchCV(make_pipeline(StandardScaler(), SVC()), {"svc__C": [0.1, 1]}).fit(x, y)
    knn = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 5]}).fit(x, y)
    found = read(svc, against=knn)
    assert "We compared SVC and KNeighborsClassifier" in found["paragraph"]
    assert list(found["groups"]) == ["search", "against"]
    assert "the first SVC and the second SVC" in read(svc, against=svc)["paragraph"]


def test_a_figure_names_the_sides_as_the_sentences_do(lesson):
    for folder in "old", "new":
        Path(folder).mkdir()
        search().to_csv(f"{folder}/log.csv")
    lesson("09", "--log old/log.csv --against new/log.csv")
    labels = {line.get_label() for line in lesson.figures["budget"].axes[0].lines}
    assert {str(Path("old/log.csv")), str(Path("new/log.csv"))} <= labels


def test_the_full_budget_comes_first(read):
    steady = search().assign(val_acc=np.linspace(0.88, 0.9, 30)[np.arange(30) * 7 % 30])
    risky = steady.assign(val_acc=np.where(steady.val_acc > 0.897, steady.val_acc, 0.5))
    found = read(risky, against=steady)
    assert found["comparison"]["verdict"] == "against" and found["comparison"]["budget"] < 30
    for text in found["text"], found["paragraph"], found["takeaway"]:
        assert 0 < text.index("At 30 trials each") < text.index("On a smaller budget")
    assert "the second search has the better expected best" in found["takeaway"]


@pytest.mark.parametrize("grouped", [False, True])
def test_the_search_with_the_lower_loss_wins(read, grouped):
    low = search("val_loss", 0.3).assign(model="low")
    high = search("val_loss", 0.6, seed=1).assign(model="high")
    found = read(pd.concat([high, low]), group="model") if grouped else read(high, against=low)
    assert "low has the better expected best" in found["takeaway"]
    assert found["comparison"]["gap"]["value"] == approx(high.val_loss.min() - low.val_loss.min())
    bests = [curve[-1]["value"] for curve in found["groups"].values()]
    assert bests == approx([high.val_loss.min(), low.val_loss.min()])


def test_per_cents_and_fractions_come_to_one_scale(read):
    a, b = search(), search(level=0.9, seed=1)
    per_cents, gap = b.assign(val_acc=100 * b.val_acc), b.val_acc.max() - a.val_acc.max()
    found, turned = read(a, against=per_cents), read(per_cents, against=a)
    assert found["comparison"]["gap"]["value"] == approx(gap) and "per cents" in found["text"]
    assert turned["comparison"]["gap"]["value"] == approx(100 * gap)
    with pytest.raises(ValueError, match="per cents"):
        read(pd.concat([a.assign(model="a"), per_cents.assign(model="b")]), group="model")
    with pytest.raises(ValueError, match="per cents"):
        read(search("score"), against=search("score", 80))
    assert "per cents" not in read(search("val_loss"), against=search("val_loss", 80))["text"]


@pytest.mark.parametrize(("bonus", "width", "edge"), [(0, 64, "high"), (0.06, 32, None)])
def test_an_edge_is_one_that_the_winner_is_at(read, bonus, width, edge):
    table = search(n=60).assign(width=[16, 32, 64] * 20)
    table["val_acc"] += 0.03 * np.log2(table.width / 16)
    table.loc[1, "val_acc"] += bonus * 2
    found = read(table[["lr", "width", "val_acc"]])
    proposal = found["next_ranges"]["width"]
    assert (found["best"]["config"]["width"], proposal["edge"]) == (width, edge)
    assert ("upper edge" in found["text"]) == bool(edge) and width in proposal["values"]


@pytest.mark.parametrize("kind", ["random", "adaptive"])
def test_a_study_that_is_loaded_again_is_judged_by_its_trials(read, kind):
    storage = optuna.storages.InMemoryStorage()
    samplers = {"random": optuna.samplers.RandomSampler, "adaptive": optuna.samplers.TPESampler}
    study = optuna.create_study(storage=storage, study_name="s", sampler=samplers[kind](seed=0))
    study.optimize(lambda trial: trial.suggest_float("x", -5, 5) ** 2, n_trials=100)
    found = read(optuna.load_study(storage=storage, study_name="s"))
    assert found["kind"] == read(study)["kind"] == kind
    assert ("looks adaptive" in found["text"]) == (kind == "adaptive")


def test_a_default_sampler_that_drew_the_trials_is_adaptive(read):
    study = optuna.create_study()
    study.optimize(lambda trial: trial.suggest_float("x", -5, 5) ** 2, n_trials=12)
    assert read(study)["kind"] == "adaptive"


@pytest.mark.parametrize("order", [[0, 1, 2], [0, 2, 1]])
def test_a_setting_needs_no_prefix(read, order):
    rows = [(1, "l1", 0.7), (1, "l2", 0.92), (10, "l1", 0.86), (10, "l2", 0.85)]
    found = read(pd.DataFrame(rows, columns=["param_C", "norm", "mean_test_score"]).iloc[:, order])
    assert "Row 2 wins with 0.92: C = 1, norm = l2." in found["text"]


def test_no_varying_column_is_ignored_without_a_word(lesson, no_figures):
    table = search().rename(columns={"lr": "param_lr"})
    table.assign(memory=table.val_acc**2, seconds=range(30)).to_csv("log.csv", index=False)
    found = lesson("09", "--log log.csv")
    assert "memory" in said(found, "set_aside") and "seconds" in said(found, "unused_columns")


@pytest.mark.parametrize("numbers", [range(6), [3, 1, 7, 2, 6, 4], range(101, 107)])
def test_a_counter_is_no_hyperparameter(read, numbers):
    columns = {"Attempt": numbers, "lr": [0.1, 0.01] * 3, "hidden": [8, 8, 16, 16, 32, 32]}
    found = read(columns | {"val_acc": search(n=6).val_acc})
    assert "Hyperparameters: lr, hidden." in found["text"] and "Attempt" in found["text"]


def test_a_sweep_over_whole_numbers_is_no_counter(read):
    found = read({"components": range(1, 7), "val_acc": search(n=6).val_acc})
    assert found["hyperparameters"] == ["components"]


@pytest.mark.parametrize("name", ["auprc", "silhouette"])
def test_every_score_is_offered(refused, name):
    table = search("loss").assign(**{name: search(seed=1).val_acc}, f1=search(seed=2).val_acc)
    table.to_csv("log.csv", index=False)
    message = refused("09", "--log log.csv")
    assert all(f"--score {score}" in message for score in ("loss", name, "f1"))
    assert "--score lr" not in message


def test_rows_that_gain_a_column_are_refused_as_that(refused):
    start = "lr,val_acc\n0.1,0.81\n0.2,0.82\n0.3,0.83\n"
    message = refused("09", "--log " + written(start + "0.4,relu,0.84\n0.5,tanh,0.85\n"))
    assert "gain a column at line 5" in message and "quotes" not in message
    assert "quotes" in refused("09", "--log " + written(start + "0.4,a,b\n0.5,0.85\n"))


def runs(model, scores, score="test_acc"):
    return pd.DataFrame({"model": model, "seed": range(len(scores)), score: scores})


@pytest.mark.parametrize(("score", "better"), [("test_acc", "big"), ("test_loss", "small")])
@pytest.mark.parametrize("grouped", [False, True])
def test_finished_models_are_compared_by_their_means(read, score, better, grouped):
    a, b = [0.91, 0.93, 0.92, 0.96], [0.85, 0.87, 0.86, 0.84, 0.88]
    big, small = runs("big", a, score), runs("small", b, score)
    found = read(pd.concat([big, small]), group="model") if grouped else read(big, against=small)
    low, high = scipy.stats.ttest_ind(a, b, equal_var=False).confidence_interval()
    for text in found["takeaway"], found["paragraph"]:
        assert f"{better} beats" in text
        assert f"by 0.07 (95% interval {low:.3g} to {high:.3g})" in text
    assert [curve[0]["value"] for curve in found["groups"].values()] == approx([0.93, 0.86])
    assert f"big has a mean {score} of 0.93" in found["text"]
    assert not any(words in found["text"] for words in ("wins", "other seeds", "Warning"))


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_lucky_seed_does_not_make_a_model_better(lesson, lang):
    table = pd.concat([runs("a", [0.8, 0.99, 0.79]), runs("b", [0.87, 0.88, 0.86])])
    table.to_csv("log.csv", index=False)
    found = lesson("09", f"--log log.csv --group model --lang {lang}")
    comparison = found["results"]["comparison"]
    assert (comparison["verdict"], comparison["first"]) == ("tie", "b")
    assert "models_tie" in ids(found) and "runs" in lesson.figures


def test_one_finished_model_gets_its_mean_and_one_run_no_verdict(read):
    a = runs("a", [0.8, 0.9, 0.85])
    assert "Over 3 runs, the mean test_acc is 0.85" in read(a)["takeaway"]
    assert "two runs of each" in read(pd.concat([a, runs("b", [0.5])]), group="model")["takeaway"]


def test_many_runs_with_seeds_of_their_own_are_a_search(read):
    table = pd.concat([runs(model, search(n=40).val_acc, "val_acc") for model in "ab"])
    assert "At 40 trials each" in read(table.assign(seed=range(80)), group="model")["takeaway"]


@pytest.mark.parametrize("flags", ["--c-range 1 1", "--c-range 1 1 --gamma-range 0.01 0.01"])
def test_a_range_with_equal_ends_holds_a_hyperparameter_fixed(lesson, flags):
    found = lesson("09", f"--quick {flags}")
    assert "svc__C" in said(found, "knobs_constant")


def negated_errors():
    """scikit-learn's table for a regression, after the user has turned its score into an error."""
    errors = np.array([6, 5, 4.4, 4.8, 5.6, 7])
    folds = -(errors[:, None] + np.array([-0.1, 0.1, 0, 0.2, -0.2]))
    table = pd.DataFrame(folds, columns=[f"split{i}_test_score" for i in range(5)])
    ranks = scipy.stats.rankdata(errors).astype(int)
    return table.assign(param_k=3 ** np.arange(6), mean_test_score=errors, rank_test_score=ranks)


@pytest.mark.parametrize("without", ["nothing", "rank", "split"])
@pytest.mark.parametrize("scale", [1, 0.1])
def test_ranks_or_folds_show_that_a_score_was_negated(read, without, scale):
    table = negated_errors()
    table[[name for name in table if "test" in name and "rank" not in name]] *= scale
    table = table[[name for name in table if without not in name]]
    found = read(table)
    assert (found["direction"], found["best"]["row"]) == ("minimize", 3)
    assert "shows which way is better" in found["text"]
    overruled = read(table, maximize=True)
    assert overruled["best"]["row"] == 6 and "better the other way" in overruled["text"]


@pytest.mark.parametrize("name", ["mean_test_score", "mean_test_neg_mse", "mean_test_rmse"])
def test_a_score_that_scikit_learn_would_not_write_is_asked_about(read, name):
    with pytest.raises(ValueError, match="does not say which way"):
        read({"param_k": [1, 2, 3], name: [5.9, 4.4, 7.1]})
    assert read({"param_k": [1, 2, 3], name: [-5.9, -4.4, -7.1]})["best"]["row"] == 2


def test_evidence_that_conflicts_is_asked_about(read):
    with pytest.raises(ValueError, match="disagree.*'rank_test_score' and 'split0_test_score'"):
        read(negated_errors().assign(rank_test_score=[2, 4, 6, 5, 3, 1]))
    with pytest.raises(ValueError, match="disagree.*'val_acc' and 'rank'"):
        read({"lr": [1, 2, 3], "val_acc": [0.7, 0.9, 0.8], "rank": [1, 3, 2]})
    assert read({"rank": [1, 2, 3], "val_acc": [0.7, 0.8, 0.9]})["best"]["row"] == 3


@pytest.mark.parametrize(
    ("score", "other"),
    [("test_acc", "test_loss"), ("val_acc", "val_loss"), ("val_acc", "train_acc")],
)
def test_data_that_chose_or_trained_gives_no_test_score(read, score, other):
    table = search(score).assign(**{other: np.linspace(0.2, 0.4, 30)})
    assert "test_score=" not in read(table, score=score)["text"]
    found = read(table, score=score, test_score=other)
    assert found["test_score"] is None and f"did not use test_score='{other}'" in found["text"]
    assert "chose nothing, the" not in found["text"] and "Report its test" not in found["text"]


def test_an_exact_repeat_is_no_new_evidence(read):
    grid = [{"m": m, "k": k} for m in (1, 2, 3) for k in (5, 10, 20)]
    scores = np.random.default_rng(0).normal(0.7, 0.01, 9)
    trials = [config | {"acc": score} for config, score in zip(grid, scores, strict=True)]
    once = read(trials)
    found = read(trials + [trials[scores.argmax()]] * 15)
    assert (found["used"], found["matters"], found["importance"]) == (9, [], once["importance"])
    assert "15 exact repeats" in found["text"] and "exactly its score" not in found["text"]


def test_noisy_runs_that_agree_are_kept_unless_they_are_copies(read):
    runs = pd.DataFrame({"lr": [1, 1, 1, 2, 2, 2], "acc": [0.9, 0.9, 0.8, 0.7, 0.6, 0.6]})
    assert read(runs)["used"] == 6
    runs["seed"] = [0, 1, 2] * 2
    assert read(pd.concat([runs, runs]))["top"] == read(runs)["top"]


@pytest.mark.parametrize(
    "text",
    [
        "id,value,param_name,param_value\n0,.7,foo,1\n0,.7,bar,8\n1,.8,foo,2\n1,.8,bar,4\n",
        "run,key,value,val_acc\na,lr,1,.7\na,depth,8,.7\nb,lr,2,.8\nb,depth,4,.8\n",
        "{'depth': 1, 'acc': 0.3}\n{'depth': 2, 'acc': 0.4}\n{'depth': 3, 'acc': 0.5}\n",
        "Run 1\n  lr: 0.1\n  val_rmse: 3.1\n---\nRun 2\n  lr: 0.01\n  val_rmse: 2.4\n",
        "lr=0.1 acc=0.7\nlr=0.01 acc=0.9\nlr=0.001 acc=0.8\n",
        "lr: 0.1, acc: 0.7\nlr: 0.01, acc: 0.9\nlr: 0.001, acc: 0.8\n",
    ],
)
def test_what_is_no_table_is_refused_with_one_to_save(lesson, read, capsys, text):
    with pytest.raises(SystemExit, match="2"):
        lesson("09", f"--log {written(text)} --maximize")
    error, *lines = capsys.readouterr().err.splitlines()
    assert "is not a table of trials" in error
    table, code = lines[1:4], lines[-3:]
    trials = pd.read_csv(written("\n".join(table)), skipinitialspace=True).to_dict("records")
    exec(textwrap.dedent("\n".join(code)), {"csv": csv, "trials": trials})
    assert read("trials.csv")["best"]["config"] == {"lr": 0.003, "hidden": 64}


def test_a_constant_is_not_the_score_while_a_result_varies(read):
    table = {"alpha": [1, 2, 4, 8], "games_eval": [500] * 4, "wins": [0.61, 0.64, 0.72, 0.7]}
    with pytest.raises(ValueError, match="the same 'games_eval' in every row.*score='wins'"):
        read(table)
    assert read(table | {"val_acc": [0.5, 0.6, 0.7, 0.4]})["score"] == "val_acc"
    assert "same score" in read({"lr": [1, 2, 4], "val_acc": [0.5] * 3})["text"]


@pytest.mark.parametrize(("effect", "warned"), [(0, True), (0.05, False)])
def test_a_learning_rate_that_does_nothing_is_suspect(read, effect, warned):
    rates, widths = np.tile([1e-5, 1e-4, 1e-3, 1e-2], 6), np.repeat([8, 32, 128], 8)
    noise = np.repeat(np.random.default_rng(0).normal(0, 0.01, 6), 4)
    loss = 1 / np.log(widths) - effect * np.log10(rates) + noise
    text = read({"lr": rates, "width": widths, "val_loss": loss})["text"]
    assert ("lr shows no effect over a 1,000-fold range" in text) == warned


def test_the_best_trials_at_a_grids_end_show_an_edge_through_the_noise(read):
    rates = np.repeat([1e-4, 5e-4, 1e-3, 5e-3], 32)
    scores = np.repeat([0.76, 0.77, 0.79, 0.82], 32) + np.tile(np.linspace(-0.1, 0.1, 32), 4)
    found = read({"lr": rates, "val_acc": scores})
    assert found["importance"]["lr"] < 0.2 and found["next_ranges"]["lr"]["edge"] == "high"
    assert found["next_ranges"]["lr"]["values"][1] > 5e-3


@pytest.mark.parametrize(
    ("name", "is_knob"), [("path_to_noise_model", False), ("out", False), ("model", True)]
)
def test_a_path_is_no_hyperparameter_but_a_models_name_is(read, name, is_knob):
    table = {"noise": [1, 3, 5], name: ["m/a", "m/b", "m/c"], "val_acc": [0.8, 0.83, 0.79]}
    assert (name in read(table)["hyperparameters"]) == is_knob


def test_the_paragraph_names_the_correction_that_the_table_shows(read):
    scores = np.linspace(0.975, 0.7, 30).round(4)
    found = read({"lr": np.geomspace(1e-4, 1, 30), "val_acc": scores}, dev_size=400)
    assert "Bonferroni's correction for 29 comparisons" in found["paragraph"]
    for trial in found["top"][1:]:
        right = np.array([scores[0], trial["score"]]) * 400
        p = scipy.stats.chi2_contingency([right, 400 - right], correction=False).pvalue / 2
        verdict = "not ruled out" if 29 * p >= 0.05 else "ruled out"
        assert f"{p:.3f} {min(29 * p, 1):.3f} {verdict}" in found["text"]
        assert (trial["row"] in found["tied"]) == (29 * p >= 0.05)


def test_one_finished_model_allows_for_its_examples(read):
    runs = {"seed": range(5), "test_acc": [0.9, 0.901, 0.899, 0.9, 0.9]}
    margin = 1.96 * (0.9 * 0.1 / 400) ** 0.5
    low, high = re.search(r"interval (\S+) to ([\d.]+)", read(runs, dev_size=400)["text"]).groups()
    assert (float(low), float(high)) == approx((0.9 - margin, 0.9 + margin), abs=2e-4)


def test_no_option_is_dropped_without_a_word(read):
    assert "did not use dev_size=400" in read(search(folds=True), dev_size=400)["text"]
    assert "did not use cv_folds=5" in read(search(), cv_folds=5)["text"]
    assert "only one group" in read(search().assign(model="a"), group="model")["text"]
    assert "did not use" not in read(search(), dev_size=400)["text"]


@pytest.mark.parametrize(("name", "top"), [("value", 1), ("val_acc", 100), ("neg_error", 0)])
def test_an_interval_ends_where_the_score_does(read, name, top):
    folds = top - max(top, 1) * np.array([[0, 0, 0.05, 0, 0], [0.1, 0, 0.05, 0.1, 0.1]])
    table = {"C": [1, 2], name: folds.mean(axis=1)} | {f"fold{i}": folds[:, i] for i in range(5)}
    assert read(table, maximize=True)["corrected_interval"]["high"] == top


@pytest.mark.parametrize("encoding", ["gbk", "cp1252"])
@pytest.mark.parametrize("lang", ["en", "zh"])
def test_output_to_a_file_in_a_local_code_page(encoding, lang):
    with open("report.txt", "w", encoding=encoding) as file, redirect_stdout(file):
        audit(search("val_r²_score", folds=True), details=True, show=False, lang=lang)
        assert (file.encoding, file.errors) == (encoding, "strict")
    text = Path("report.txt").read_text(encoding)
    assert "\n* " in text and ("超参数" in text) == ((encoding, lang) == ("gbk", "zh"))


@pytest.mark.parametrize("cell", ["#VALUE!", "#DIV/0!", "0.0o1"])
def test_one_damaged_cell_hides_no_effect(read, cell):
    table = search()
    table["val_acc"] += 0.1 * np.log10(table.lr)
    table["lr"] = table.lr.astype(object)
    table.loc[table.val_acc.argsort()[15], "lr"] = cell
    table.to_csv("log.csv", index=False)
    found = read("log.csv")
    assert found["importance"]["lr"] > 0.9 and f"lr holds {cell} where" in found["text"]
    assert cell not in "".join(found["code"])
