"""Tune the model in model.py, and report on the result. This file is yours, so edit it freely.

python tune.py search --trials 30   # the same command goes on after a stop, or joins in
python tune.py report               # retrains, tests and audits, and writes report.md
"""

import argparse
import itertools
import time
import traceback
import zlib
from collections.abc import Iterator
from typing import Any

from lecture08.project import Logbook, Run, Task, command_line, write_report

import model
import numpy as np
import optuna
from optuna.trial import TrialState
from sklearn import metrics, model_selection
from tqdm import tqdm

# ---- Your settings ----

DEFAULTS = {"lr": 1e-3, "hidden": 16, "dropout": 0.0, "weight_decay": 0.01}  # the baseline
SCORE = metrics.accuracy_score  # any f(truth, predicted), such as metrics.mean_absolute_error
EPOCHS = 15  # a trial keeps the best of these
RETRAINS = 5  # runs of the winner and of the defaults, for the report
DEVICE = "cpu"  # or "cuda"
LANG = "en"  # of the report


def draw(trial: optuna.Trial) -> dict:
    """The ranges. What is not drawn keeps its default. After a change, a new round begins."""
    config = {
        "lr": trial.suggest_float("lr", 1e-4, 0.1, log=True),
        "hidden": trial.suggest_int("hidden", 4, 32, log=True),
        "dropout": trial.suggest_float("dropout", 0, 0.5),
        "weight_decay": trial.suggest_float("weight_decay", 0.005, 1, log=True),
    }
    return config


def groups_of(x: Any, y: np.ndarray) -> Any:
    """Rows of one group stay in one set. Here each row is alone; try `return x["patient"]`."""
    return np.arange(len(y))


def split(y: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The row numbers of the training, validation and test sets: 60%, 20% and 20% of all."""
    _, classes, counts = np.unique(y, return_inverse=True, return_counts=True)
    if len(set(groups)) < len(y):
        folds = model_selection.GroupKFold(5).split(y, groups=groups)
    elif counts.min() >= 5:  # Each set gets its share of every class.
        folds = model_selection.StratifiedKFold(5, shuffle=True, random_state=0).split(y, classes)
    else:
        folds = model_selection.KFold(5, shuffle=True, random_state=0).split(y)
    test, val, *train = (rows for _, rows in folds)
    return np.random.default_rng(0).permutation(np.concatenate(train)), val, test


# ---- Training ----


def epochs(task: Task, config: dict, seed: int) -> Iterator:
    """Train a new model on the training set, and yield its `predict` after each epoch."""
    x, y = task.examples(task.train)
    return itertools.islice(model.train(config, x, y, seed, DEVICE), EPOCHS)


def run_trial(task: Task, trial: optuna.Trial, config: dict, seed: int) -> None:
    """Train one configuration, and store the validation score of its best epoch."""
    start, state = time.time(), TrialState.COMPLETE
    run = Run(task)
    for epoch, predict in enumerate(epochs(task, dict(config), seed), start=1):
        run.score_on_validation(predict)
        trial.report(run.best_score, epoch)
        if trial.params and epoch < EPOCHS and trial.should_prune():  # The defaults draw no params.
            state = TrialState.PRUNED
            break
    trial.set_user_attr("results", run.summary() | {"seed": seed, "seconds": time.time() - start})
    trial.study.tell(trial, run.best_score if state == TrialState.COMPLETE else None, state)


def retrain(task: Task, config: dict, seed: int) -> Run:
    """Train again for the report. Only here is the test set used."""
    run = Run(task)
    for predict in epochs(task, config, seed):
        run.train_scores.append(task.score_of(task.predictions(predict, task.train), task.train))
        run.score_on_validation(predict)
        if run.is_best_epoch:
            run.test_predictions = task.predictions(predict, task.test)
    return run


# ---- The search ----


def search(task: Task, log: Logbook, wanted: int, sampler_name: str, halving: bool) -> None:
    """Run trials until so many have finished in all."""
    samplers = {"random": optuna.samplers.RandomSampler, "tpe": optuna.samplers.TPESampler}
    halver = optuna.pruners.SuccessiveHalvingPruner(min_resource=2, reduction_factor=3)
    study = optuna.create_study(
        storage=log.storage,
        study_name=log.round_name(draw),  # Another task, or other ranges, get another study.
        direction="maximize" if task.higher_is_better else "minimize",
        sampler=samplers[sampler_name](),
        pruner=halver if halving else optuna.pruners.NopPruner(),
        load_if_exists=True,
    )
    finished = log.save_finished()
    if len(finished) >= wanted:
        print(f"{len(finished)} trials have finished already, so no new one is run.")
    crashes_in_a_row = 0
    with tqdm(desc=f"Task {task.name}", total=wanted, initial=len(finished), unit="trial") as bar:
        while len(finished) < wanted:
            trial = study.ask()
            # Each trial has its own seed. With one seed for all, a restart would repeat the draws.
            seed = zlib.crc32(f"{study.study_name} {trial.number}".encode()) // 2
            study.sampler = samplers[sampler_name](seed=seed)
            # A killed trial seems to run for ever, so at the last we no longer wait for it.
            may_wait = len(finished) < wanted - 1
            is_baseline = not log.has_tried(DEFAULTS, running_before=trial if may_wait else None)
            try:
                config = DEFAULTS if is_baseline else DEFAULTS | draw(trial)
                trial.set_user_attr("config", config)
                trial.set_user_attr("sampler", sampler_name)
                run_trial(task, trial, config, seed)
                crashes_in_a_row = 0
            except BaseException as error:
                study.tell(trial, state=TrialState.FAIL, skip_if_finished=True)
                crashes_in_a_row += 1
                if is_baseline or crashes_in_a_row == 5 or not isinstance(error, Exception):
                    raise
                bar.write(f"{traceback.format_exc()}The search goes on without {trial.params}.")
            finished = log.save_finished()
            best = task.best_of([each.value for each in finished])
            bar.set_postfix_str(f"best so far {best:.4g}", refresh=False)
            bar.update(len(finished) - bar.n)
    print("Next: python tune.py report. For more trials, raise --trials.")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("command", choices=["search", "report"])
    parser.add_argument("--trials", type=int, default=30, help="how many should finish in all")
    parser.add_argument("--sampler", choices=["random", "tpe"], default="random")
    parser.add_argument("--halving", action="store_true", help="stop poor trials early")
    parser.add_argument("--storage", help="a database's URL (default: the file trials.db)")
    args = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.WARNING)

    with command_line():
        x, y = model.load()
        task = Task(model, x, y, groups_of, split, SCORE, EPOCHS)
        log = Logbook(task, args.storage)
        if args.command == "search":
            search(task, log, args.trials, args.sampler, args.halving)
        else:
            write_report(log, DEFAULTS, retrain, RETRAINS, LANG)


if __name__ == "__main__":
    main()
