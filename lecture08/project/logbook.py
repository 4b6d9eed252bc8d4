"""A task's trials in Optuna's database, and the table of them that the audit reads.

Each *round*, which is a search with one set of ranges, is a study named "TASK RANGES". A trial has
the user attributes "config" and "sampler", and once it has finished, "results".
"""

import csv
import json
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from lecture08.errors import LessonError, replacing, writing
from lecture08.project.task import Task, code_of, name_of

import optuna
from optuna.trial import FrozenTrial, TrialState

FINISHED = TrialState.COMPLETE, TrialState.PRUNED
FORMULA_SIGNS = "=", "+", "-", "@"  # A spreadsheet would run a text that starts with one.


def as_stored(config: dict[str, Any]) -> dict[str, Any]:
    """A configuration as the database gives it back."""
    try:
        return json.loads(json.dumps(config))
    except TypeError as error:
        raise LessonError(f"DEFAULTS may hold numbers, words, lists and None: {error}") from None


def open_storage(url: Any) -> optuna.storages.RDBStorage:
    try:
        with suppress(Exception):
            return optuna.storages.RDBStorage(url)
        time.sleep(2)  # A second terminal may have been making the same tables just then.
        return optuna.storages.RDBStorage(url)
    except Exception as error:
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise LessonError(f"cannot open the database of trials: {cause}") from None


class Logbook:
    """The files lie beside the model file. `url` names a database in place of trials.db."""

    def __init__(self, task: Task, url: str | None = None) -> None:
        self.task, self.folder = task, task.file.parent
        self.table = self.folder / "trials.csv"
        self.score_column = "val_score" if task.higher_is_better else "val_error"
        path = str(self.folder / "trials.db").replace("%", "%25").replace("?", "%3F")
        self.storage = open_storage(url or f"sqlite:///{path}")
        names = optuna.get_all_study_names(self.storage)
        tasks = {name.split()[0] for name in names if not name.startswith("looks ")}
        if tasks and task.name not in tasks:
            print(
                "The model, the data, the score or the epochs have changed, so the trials start "
                "afresh. The earlier ones are kept, and count again if you undo the change."
            )

    def round_name(self, draw: Callable[..., Any]) -> str:
        return f"{self.task.name} {name_of(code_of(draw))}"

    def trials(self, *states: TrialState) -> list[FrozenTrial]:
        """The task's trials in these states, oldest first. Each gets the attribute "round"."""
        trials = []
        for name in optuna.get_all_study_names(self.storage):
            task, _, ranges = name.partition(" ")
            if task == self.task.name:
                study = optuna.load_study(study_name=name, storage=self.storage)
                for trial in study.get_trials(states=states):
                    trial.set_user_attr("round", ranges)  # on this copy only
                    trials.append(trial)
        return sorted(trials, key=lambda trial: str(trial.datetime_start))

    def has_tried(self, config: dict[str, Any], running_before: optuna.Trial | None) -> bool:
        """Whether a trial of this configuration has finished, or is running ahead of this one."""
        stored = as_stored(config)
        trials = self.trials(TrialState.COMPLETE)
        if running_before:
            running = running_before.study.get_trials(states=[TrialState.RUNNING])
            trials += [trial for trial in running if trial.number < running_before.number]
        # A trial that has only just begun has no config yet, and may be about to take this one.
        return any(trial.user_attrs.get("config", stored) == stored for trial in trials)

    def rows_of(self, trials: list[FrozenTrial]) -> list[dict[str, Any]]:
        rounds = rounds_of(trials)
        rows = []
        for trial in trials:
            row: dict[str, Any] = {}
            for name, value in trial.user_attrs["config"].items():
                is_a_formula = isinstance(value, str) and value.startswith(FORMULA_SIGNS)
                row[f"params_{name}"] = f"'{value}" if is_a_formula else value
            row[self.score_column] = trial.value
            row |= trial.user_attrs["results"]
            row["seconds"] = round(row.get("seconds", 0), 2)
            row["state"] = trial.state.name
            row["round_id"] = rounds.index(trial.user_attrs["round"]) + 1
            rows.append(row)
        return rows

    def save_finished(self) -> list[FrozenTrial]:
        """Write the finished trials to trials.csv, and a copy to history. Return those trials."""
        trials = self.trials(*FINISHED)
        rows = self.rows_of(trials)
        columns = list(dict.fromkeys(name for row in rows for name in row))
        columns.sort(key=lambda name: not name.startswith("params_"))
        copy = self.folder / "history" / f"{self.task.name}.csv"
        with writing(self.folder):
            copy.parent.mkdir(exist_ok=True)
            for path in (copy, self.table) if rows else ():
                # On Windows, a file that a spreadsheet has open cannot be replaced.
                with (
                    suppress(PermissionError),
                    replacing(path) as draft,
                    draft.open("w", newline="", encoding="utf-8") as file,
                ):
                    writer = csv.DictWriter(file, columns)
                    writer.writeheader()
                    writer.writerows(rows)
        return trials

    def look_at_test_set(self, winner: dict[str, Any]) -> int:
        """Note that the test set is about to score this winner. Return how many others it has."""
        task = self.task
        name = f"looks {name_of(task.test.tolist(), task.truth[task.test])}"
        looks = optuna.create_study(storage=self.storage, study_name=name, load_if_exists=True)
        looks.set_user_attr(f"{task.name} {name_of(sorted(winner.items()))}", winner)
        return len(looks.user_attrs) - 1


def rounds_of(trials: list[FrozenTrial]) -> list[str]:
    """The names of the trials' rounds, in the order in which they began."""
    return list(dict.fromkeys(trial.user_attrs["round"] for trial in trials))
