"""What a fitted search or a study declares, and next spaces that run in a real search."""

import types
import warnings

from lecture08.audit import audit
from lecture08.files.log_objects import splits_of

import numpy as np
import optuna
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import loguniform, randint, uniform
from sklearn import model_selection as ms
from sklearn.datasets import make_classification
from sklearn.decomposition import PCA
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

X, Y = make_classification(120, 8, n_informative=6, random_state=0)
GROUPS = np.arange(120) % 6
TREE = DecisionTreeClassifier(random_state=0)
optuna.logging.set_verbosity(optuna.logging.ERROR)


@pytest.fixture(autouse=True)
def no_warnings():
    with warnings.catch_warnings(action="ignore"):
        yield


def study_of(objective, trials=25, seed=0, sampler=optuna.samplers.TPESampler):
    study = optuna.create_study(sampler=sampler(seed=seed))
    study.optimize(objective, n_trials=trials)
    return study


@pytest.mark.parametrize("seed", range(3))
def test_a_declared_log_scale_is_believed_and_a_declared_linear_one_is_questioned(seed, capsys):
    for log in (True, False):
        study = study_of(lambda t: abs(t.suggest_float("lr", 1e-5, 1, log=log) - 0.4), seed=seed)  # noqa: B023
        results = audit(study, show=False)
        assert results["scales"] == {"params_lr": "log" if log else "linear"}
        assert ("drawn evenly" in capsys.readouterr().out) != log


def test_a_study_keeps_its_steps_choices_names_and_numbers(capsys):
    def objective(trial):
        units = trial.suggest_int("units", 16, 256, step=16)
        share = trial.suggest_float("p", 0.1, 0.9, step=0.2)
        trial.suggest_categorical("cap", [None, "1", 8])
        return (units / 256 - 0.5) ** 2 + (share - 0.5) ** 2

    study = study_of(objective, 40, sampler=optuna.samplers.RandomSampler)
    study.set_metric_names(["val_error"])
    results = audit(study, show=False, details=True)
    assert results["score"] == audit(study, score="value", show=False)["score"] == "val_error"
    assert results["best"]["trial"] == results["best"]["row"] - 1 == study.best_trial.number
    assert f"Trial {study.best_trial.number} wins" in capsys.readouterr().out
    trial = optuna.create_study().ask()
    exec("\n".join(results["code"]), {"trial": trial})
    units, share, cap = trial.distributions.values()
    assert (units.step, units.low % 16, share.step) == (16, 0, 0.2) and 16 < units.low < 128
    assert set(cap.choices) == {None, "1", 8}


def test_an_optuna_search_cv_is_its_study_and_its_splitter():
    def objective(trial):
        scores = ms.cross_val_score(SVC(C=trial.suggest_float("C", 0.01, 10, log=True)), X, Y, cv=4)
        for i, score in enumerate(scores):
            trial.set_user_attr(f"split{i}_test_score", score)
        return -scores.mean()

    study = study_of(objective, 5)
    search = types.SimpleNamespace(study_=study, cv_results_={}, cv=4, n_splits_=4, refit=True)
    results = audit(search, show=False)
    assert results["best"]["trial"] == study.best_trial.number
    assert (results["evidence"]["folds"], results["evidence"]["assumed"]) == (4, False)
    scope = {}
    exec("\n".join(results["code"]), scope)
    assert scope["space"]["C"].log


@pytest.mark.parametrize("scoring", [None, ["accuracy", "f1"]])
def test_a_callable_refit_names_the_winner(scoring, capsys):
    search = ms.GridSearchCV(TREE, {"max_depth": [1, 3, 5]}, scoring=scoring, refit=lambda _: 0)
    results = audit(search.fit(X, Y), show=False)
    assert results["best"]["row"] == 1 and "refit rule" in capsys.readouterr().out
    assert results["corrected"] <= results["best"]["score"]


def test_a_last_rung_of_one_trial(capsys):
    search = ms.HalvingGridSearchCV(GaussianNB(), {"var_smoothing": [1e-9, 1, 9]}, cv=2).fit(X, Y)
    results = audit(search, show=False)
    out = capsys.readouterr().out
    assert (results["used"], results["best"]["row"]) == (1, sum(search.n_candidates_))
    assert "alone reached" in out
    assert "Nothing was chosen" not in out and "only one trial" not in out


# Each splitter has its folds in one repeat, and whether their test sets overlap.
SPLITTERS = {
    "repeated": (ms.RepeatedKFold(n_splits=3, n_repeats=2), 3, False),
    "share": (ms.StratifiedShuffleSplit(6, test_size=0.3), 6, True),
    "count": (ms.ShuffleSplit(6, test_size=20), 6, True),
    "counts": (ms.ShuffleSplit(30, test_size=20, train_size=50), 30, True),
    "groups": (ms.GroupShuffleSplit(8), 8, True),
    "p groups": (ms.LeavePGroupsOut(2), 15, True),
    "one group": (ms.LeaveOneGroupOut(), 6, False),
    "time": (ms.TimeSeriesSplit(5), 5, False),
    "window": (ms.TimeSeriesSplit(4, test_size=10, gap=3), 4, False),
    "predefined": (ms.PredefinedSplit([-1] * 90 + [0, 1, 2] * 10), 3, False),
    "list": (list(ms.RepeatedKFold(n_splits=4, n_repeats=2).split(X)), 4, False),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", SPLITTERS)
def test_the_ratio_is_that_of_the_real_splits(name):
    cv, folds, overlap = SPLITTERS[name]
    groups = {"groups": np.arange(120) % 20, "p groups": GROUPS, "one group": GROUPS}.get(name)
    search = ms.GridSearchCV(KNeighborsClassifier(), {"p": [2]}, cv=cv).fit(X, Y, groups=groups)
    trains, tests = zip(*ms.check_cv(cv).split(X, Y, groups), strict=True)
    ratio = sum(map(len, tests)) / sum(map(len, trains))
    for data in ((), (X, Y, groups)):
        assert splits_of(search, data) == (folds, approx(ratio), overlap, False)


def test_sizes_that_cannot_be_known_are_said_to_be_a_guess_and_overlap_keeps_the_luck(capsys):
    cv = ms.ShuffleSplit(6, test_size=12, random_state=0)
    search = ms.GridSearchCV(RidgeClassifier(), {"alpha": [1, 100, 1e4]}, cv=cv).fit(X, Y)
    results = audit(search, show=False)
    assert "data=(x, y)" in capsys.readouterr().out and results["corrected"] is None
    assert results["corrected_interval"]["low"] < results["best"]["score"]
    assert audit(search, data=(X, Y), show=False)["evidence"]["test_to_train"] == approx(1 / 9)


PIPE = Pipeline([("prepare", "passthrough"), ("model", GaussianNB())])
SEARCHES = {
    "a count's floor": (TREE, {"min_samples_split": randint(2, 100)}),
    "a share on a log scale": (
        TREE,
        {"max_features": loguniform(0.01, 1), "ccp_alpha": uniform(0, 0.01)},
    ),
    "one is a share": (
        TREE,
        {"max_features": [1.0, "sqrt", None], "min_samples_leaf": [0.3, 1, 5]},
    ),
    "a count's ceiling": (
        Pipeline([("pca", PCA()), ("model", GaussianNB())]),
        {"pca__n_components": randint(1, 9)},
    ),
    "estimators": (
        PIPE,
        {"prepare": [StandardScaler(), MinMaxScaler((-1, 1)), SelectKBest(f_classif, k=7), None]},
    ),
    "dicts": (LogisticRegression(), {"class_weight": [{0: 1, 1: 2}, None], "tol": [0.1, 1.0]}),
    "grids with other knobs": (
        PIPE,
        [
            {"model": [SVC()], "model__C": [1, 10], "model__kernel": ["rbf"]},
            {"model": [TREE], "model__max_depth": [2, None]},
        ],
    ),
    "grids with the same knobs": (
        LinearSVC(),
        [
            {"penalty": ["l1"], "loss": ["squared_hinge"], "C": [1, 2]},
            {"penalty": ["l2"], "loss": ["hinge", "squared_hinge"], "C": [1, 2]},
        ],
    ),
    "a pair that fails": (
        LinearSVC(),
        {"penalty": ["l1", "l2"], "loss": ["hinge", "squared_hinge"]},
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", SEARCHES)
def test_the_next_space_runs(name):
    model, space = SEARCHES[name]
    search = ms.RandomizedSearchCV(model, space, n_iter=16, cv=2, random_state=0).fit(X, Y)
    pd.DataFrame(search.cv_results_).to_csv("log.csv")
    for source in search, "log.csv":
        results = audit(source, show=False)
        scope = {}
        exec("\n".join(results["code"]), scope)
        again = ms.RandomizedSearchCV(
            model, scope["space"], cv=2, error_score="raise", random_state=0
        )
        searched = set().union(*search.cv_results_["params"])
        assert again.fit(X, Y).best_params_.keys() <= searched
        if name == "one is a share":
            assert str(scope["space"]["max_features"]) == "[1.0, 'sqrt', None]"


def test_an_edge_with_no_known_bound_stays_inside_and_says_so(capsys):
    results = audit(
        [{"depth": d, "acc": 0.9 - (d - 30) ** 2 / 2000} for d in range(1, 21)], show=False
    )
    assert results["next_ranges"]["depth"]["values"][1] == 20
    assert "Try beyond" in capsys.readouterr().out


def test_one_feature_is_no_repeat_of_all_features():
    search = ms.GridSearchCV(TREE, {"max_features": [1, 1.0, 2]}).fit(X, Y)
    best = audit(search, show=False)["best"]
    assert (best["row"], best["runs"]) == (search.best_index_ + 1, 1)
