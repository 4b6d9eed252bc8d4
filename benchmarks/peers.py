"""Times the libraries that a user would pick instead, without their start-up and imports."""

import tempfile
import warnings
from typing import Any

import classifiers
import toy_reviews
from benchmarks.workloads import lesson, timed
from lecture08.chapters.reviews.knobs import SearchKnobs
from lecture08.files import reviews

import numpy as np
import optuna
import skorch
import torch
from joblib import Parallel, delayed
from optuna.storages.journal import JournalFileBackend
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neural_network import MLPRegressor


def grid_search(library: str, jobs: int) -> float:
    """Seconds for GridSearchCV over lesson 05's cells: one fit each, and no refit."""
    script = lesson("05")
    k = script["Knobs"]()
    data = script["make_data"](k)
    axes = script["grid_axes"](k)
    epochs = k.epochs[0]
    x, y = (
        np.concatenate(pair).astype("float32")
        for pair in zip(data["train"], data["val"], strict=True)
    )
    # To PredefinedSplit, -1 marks a row for training, and 0 a row of the one validation fold.
    split = PredefinedSplit([-1] * len(data["train"][0]) + [0] * len(data["val"][0]))
    options: dict[str, Any] = dict(batch_size=k.batch_sizes[0])
    if library == "skorch":
        options |= dict(optimizer=torch.optim.Adam, train_split=None, callbacks="disable")
        model = skorch.NeuralNetRegressor(
            script["make_mlp"], max_epochs=epochs, iterator_train__shuffle=True, **options
        )
        grid = dict(module__width=axes["width"], lr=axes["lr"])
        y = y[:, None]
    else:
        model = MLPRegressor(alpha=0, max_iter=epochs, n_iter_no_change=epochs, **options)
        layers = [(width, width) for width in axes["width"]]
        grid = dict(hidden_layer_sizes=layers, learning_rate_init=axes["lr"])

    def search(values: dict[str, Any]) -> None:
        scoring = "neg_mean_squared_error"
        with warnings.catch_warnings(action="ignore"):
            GridSearchCV(
                model,
                values,
                cv=split,
                scoring=scoring,
                n_jobs=jobs,
                refit=False,
                error_score="raise",
            ).fit(x[:, None], y)

    search({name: values[:2] for name, values in grid.items()})  # starts the processes
    return timed(lambda: search(grid))


def study(journal: str) -> optuna.Study:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    storage = optuna.storages.JournalStorage(JournalFileBackend(journal))
    return optuna.create_study(
        storage=storage, study_name="gru", direction="maximize", load_if_exists=True
    )


def one_trial(journal: str, data: reviews.Splits, epochs: int) -> None:
    def objective(trial: optuna.Trial) -> float:
        # The values come from the queue, so these ranges only have to contain them.
        hidden = trial.suggest_int("hidden", 1, 512)
        dropout = trial.suggest_float("dropout", 0, 1)
        lr, decay = (trial.suggest_float(name, 0, 1) for name in ("lr", "weight_decay"))
        model = classifiers.GRUClassifier(len(data.vocab), hidden, dropout)
        scores = classifiers.train_classifier(
            model, list(data.train), data.vocab, epochs, lr, decay, dev=list(data.dev)
        )
        return max(accuracy for accuracy, _ in scores)

    torch.set_num_threads(1)
    study(journal).optimize(objective, n_trials=1)


def optuna_gru(jobs: int) -> float:
    """Seconds for Optuna to drive the plain loop through lesson 03's own trials, widest first."""
    k = SearchKnobs()
    data = reviews.load(k, toy_reviews)
    configs = sorted(k.configs(), key=lambda config: -config["hidden"])

    def search(todo: list[dict[str, Any]], epochs: int) -> None:
        with tempfile.TemporaryDirectory() as folder:
            journal = f"{folder}/journal"
            queue = study(journal)
            for config in todo:
                queue.enqueue_trial({name: config[name] for name in k.axes()})
            Parallel(jobs, batch_size=1)(delayed(one_trial)(journal, data, epochs) for _ in todo)

    search(configs[: 2 * jobs], 1)  # starts the processes
    return timed(lambda: search(configs, k.epochs))


def branin_regrets() -> dict[str, float]:
    """Lesson 07's median regrets, and that of Optuna's TPE on the same budget."""
    script = lesson("07")
    k = script["Knobs"]()
    optuna.logging.set_verbosity(optuna.logging.ERROR)

    def objective(trial: optuna.Trial) -> float:
        return float(script["branin"](np.array([trial.suggest_float(name, 0, 1) for name in "xy"])))

    regrets = []
    for seed in range(k.repeats):
        sampler = optuna.samplers.TPESampler(n_startup_trials=k.initial, seed=seed)
        search = optuna.create_study(sampler=sampler)
        search.optimize(objective, n_trials=k.budget)
        regrets.append(search.best_value)
    with warnings.catch_warnings(action="ignore"):  # that a length scale reached its bound
        losses = script["experiment"](k, script["choose_problem"](k))
    ours = {method: float(np.median(np.min(runs, axis=1))) for method, runs in losses.items()}
    return ours | {"optuna_tpe": float(np.median(regrets))}
