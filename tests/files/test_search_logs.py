"""Search logs as their tools write them are understood, or refused with the flags to paste."""

import json
import shlex
import warnings
from pathlib import Path

from helpers import ids, said
from lecture08.errors import LessonError
from lecture08.files import log_objects
from lecture08.files.search_log import Options, understand

import numpy as np
import optuna
import pandas as pd
import pytest
from sklearn.datasets import make_classification
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.model_selection import GridSearchCV, HalvingGridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.tree import DecisionTreeClassifier

X, Y = make_classification(180, 6, random_state=0)
TREE = DecisionTreeClassifier(random_state=0)
RNG = np.random.default_rng(0)
PLAIN = pd.DataFrame({"lr": 10 ** RNG.uniform(-4, -1, 20), "optimizer": ["sgd", "adam"] * 10})
PLAIN = PLAIN.assign(val_acc=RNG.uniform(0.5, 0.9, 20)).round(6)


def read(search, **options):
    return understand(log_objects.source_of(search), Options(**options))


def saved(table, name="log.csv"):
    pd.DataFrame(table).to_csv(name)
    return name


def fitted(search):
    with warnings.catch_warnings(action="ignore"):
        return search.fit(X, Y)


def winner_of(log):
    return log.trials.rows[np.argmax(log.sign * log.trials.scores)]


FORMS = {
    "index": PLAIN.to_csv(),
    "tabs": PLAIN.to_csv(sep="\t", index=False),
    "decimal commas": PLAIN.to_csv(sep=";", decimal=",", index=False),
    "title and empty rows": "Runs of March\n\n" + PLAIN.to_csv(index=False).replace("\n", "\n,,\n"),
    "JSON lines": PLAIN.to_json(orient="records", lines=True),
    "percentages": PLAIN.assign(val_acc=PLAIN.val_acc.map("{:.4%}".format)).to_csv(index=False),
}


@pytest.mark.parametrize("form", [*FORMS, "xlsx", "frame", "dicts"])
def test_every_form_of_a_table_is_the_same_log(form):
    if form == "frame":
        search = PLAIN
    elif form == "dicts":
        search = PLAIN.to_dict("records")
    elif form == "xlsx":
        search = "log.xlsx"
        PLAIN.to_excel(search)
    else:
        search = "log"
        Path(search).write_text(FORMS[form])
    log = read(search)
    assert (log.score, log.direction) == ("val_acc", "maximize")
    assert log.trials.configs == PLAIN[["lr", "optimizer"]].to_dict("records")
    assert log.trials.scores == pytest.approx(PLAIN.val_acc.to_numpy())


@pytest.mark.parametrize("as_file", [False, True])
def test_sklearn_with_failed_fits_objects_and_none(as_file):
    model = Pipeline([("scale", "passthrough"), ("tree", TREE)])
    grid = {"scale": [StandardScaler(), MinMaxScaler()], "tree__max_depth": [-1, 2, None]}
    options = dict(scoring="neg_mean_squared_error", return_train_score=True)
    search = fitted(GridSearchCV(model, grid, **options))
    log = read(saved(search.cv_results_) if as_file else search)
    assert (log.score, log.direction) == ("mean_test_score", "maximize")
    assert log.left_out == {"no_score": [1, 4]}
    assert winner_of(log) == search.best_index_ + 1
    assert log.trials.configs[1] == {
        "param_scale": "StandardScaler()",
        "param_tree__max_depth": None,
    }
    assert log.folds.scores.mean(axis=1) == pytest.approx(log.trials.scores)


def test_several_metrics_follow_refit_or_are_asked_about():
    options = dict(scoring=["accuracy", "neg_log_loss"], refit="neg_log_loss")
    search = fitted(GridSearchCV(TREE, {"max_depth": [1, 2, 3]}, **options))
    assert winner_of(read(search)) == search.best_index_ + 1
    with pytest.raises(LessonError, match=r"--score mean_test_accuracy \| --score mean_test_neg"):
        read(saved(search.cv_results_))
    log = read("log.csv", score="neg_log_loss")
    assert log.direction == "maximize" and log.folds.scores.max() < 0


def test_rungs_of_halving_are_not_compared():
    grid = {"max_depth": [1, 2, 4], "min_samples_leaf": [1, 2, 3]}
    search = fitted(HalvingGridSearchCV(TREE, grid, random_state=0))
    every_rung = getattr(search, "all_cv_results_", search.cv_results_)
    every_rung["mean_test_score"][0] = 1  # a lucky score on few rows
    log = read(saved(every_rung))
    assert every_rung["params"][winner_of(log) - 1] == search.best_params_ and winner_of(log) > 9
    assert (len(log.first_rung.rows), len(log.trials.rows)) == (9, search.n_candidates_[-1])


@pytest.fixture
def study():
    def objective(trial):
        x = trial.suggest_float("x", 0, 1)
        if trial.suggest_categorical("optimizer", ["sgd", "adam"]) == "sgd":
            trial.suggest_float("momentum", 0, 1)
        trial.set_user_attr("error", x)
        trial.report(x - 5, 0)
        if trial.number % 5 == 0:
            raise optuna.TrialPruned
        return np.nan if trial.number == 3 else x

    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    study.optimize(objective, n_trials=20)
    return study


def test_optuna_pruned_and_failed_trials_never_win(study):
    for log in read(study), read(saved(study.trials_dataframe()), direction="minimize"):
        assert winner_of(log) == study.best_trial.number + 1
        assert log.left_out == {"pruned": [1, 6, 11, 16], "failed": [4]}
        assert sorted(log.hyperparameters) == ["params_momentum", "params_optimizer", "params_x"]
        for config in log.trials.configs:
            assert ("params_momentum" in config) == (config["params_optimizer"] == "sgd")


def test_an_unclear_direction_is_asked_for(study, refused):
    line = refused("09", f"--log {saved(study.trials_dataframe())}")
    assert "--minimize" in line and "--maximize" in line


def test_the_offered_flags_can_be_pasted(lesson, refused):
    table = PLAIN.rename(columns={"lr": "config/lr"}).assign(**{"val loss": 1 - PLAIN.val_acc})
    table["training_iteration"] = [10, 30] * 10
    offers = refused("09", f"--log {saved(table)}").partition("one of: ")[2].split(" | ")
    assert [shlex.split(offer)[1] for offer in offers] == ["val_acc", "val loss"]
    for offer in offers:
        found = lesson("09", f"--log log.csv {offer}")
        assert found["results"]["best"]["row"] == PLAIN.val_acc.argmax() + 1
        assert "unequal_lengths" in ids(found)


def test_a_dashboards_export_chooses_on_validation_and_notices_mixed_data(lesson):
    table = PLAIN.assign(Name=[f"run-{i}" for i in range(20)], State="finished", Runtime=range(20))
    table = table.assign(test_acc=1 - PLAIN.val_acc, train_loss=PLAIN.val_acc, batch=64)
    table = table.assign(dataset=["small"] * 10 + ["large"] * 10, seed=range(20))
    table.loc[PLAIN.val_acc.argmax(), "State"] = "crashed"
    found = lesson("09", f"--log {saved(table)}")
    results = found["results"]
    assert (results["score"], results["used"]) == ("val_acc", 19)
    assert results["best"]["row"] == PLAIN.val_acc.argsort().iloc[-2] + 1
    assert results["hyperparameters"] == ["lr", "optimizer", "dataset"]
    assert said(found, "mixed_data").endswith("--group dataset")


def test_nested_json_lines():
    records = [{"config": {"lr": i / 10}, "metrics": {"loss": i % 4}} for i in range(1, 7)]
    Path("log").write_text("\n".join(map(json.dumps, records)))
    log = read("log")
    assert (log.hyperparameters, log.score, winner_of(log)) == (["config/lr"], "metrics/loss", 4)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("", {}, "no header"),
        ("0.1,0.5\n0.2,0.6\n", {}, "no header"),
        ("lr,loss\n", {}, "no trials"),
        ("lr,loss\n0.1,nan\n0.2,inf\n", {}, "no finished trial"),
        ("lr,foo\n0.1,2\n0.2,3\n", {}, "--score foo --minimize"),
        ("lr,loss,loss\n0.1,2,1\n", {}, "two columns called 'loss'"),
        ("lr,loss\n0.1,2\n", {"score": "acc"}, "no column 'acc' .* it has: lr, loss"),
        ("lr,loss\n0.1,2\n", {"hyperparameters": ["loss"]}, "and as the score"),
        ("lr,loss\n" + "1,2\n" * 100_001, {}, "at most 100,000"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_unusable_logs(content, options, cause):
    Path("log").write_text(content)
    with pytest.raises(LessonError, match=cause):
        read("log", **options)
