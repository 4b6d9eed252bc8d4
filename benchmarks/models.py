"""Times the teaching plan's what-ifs, and a model file against a plain loop and Optuna."""

import re
import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any

import digits
from benchmarks.what_ifs import copy, time_lesson, time_uncached
from benchmarks.workloads import JOBS, lesson, timed
from lecture08.engine.model_trainer import ModelTrainer
from lecture08.files import catalogue
from lecture08.search import space
from lecture08.search.space import Config, Linear, Log, Scale

import optuna
import torch
from joblib import Parallel, delayed
from optuna.storages.journal import JournalFileBackend

TRIALS, EPOCHS = 200, 10
AXES: dict[str, Scale] = {
    "lr": Log(3e-4, 1),
    "hidden": Log(4, 32, integer=True),
    "dropout": Linear(0, 0.5),
    "weight_decay": Log(1e-5, 0.1),
}


def questions(_: str) -> None:
    """Time each row of "When a student asks" from an empty cache, against the usual lesson 10."""
    plan = (catalogue.FOLDER / "docs" / "teaching.md").read_text("utf-8")
    table = plan.partition("## When a student asks")[2].partition("\n## ")[0]
    for number, flags in re.findall(r"`(\d\d) ([^`]+)`", table):
        usual = time_uncached("10", "")
        with copy() as folder:
            first, again = (time_lesson(folder, number, *flags.split()) for _ in range(2))
        print(
            f"{number} {flags}: {first:.1f} s = {first / usual:.2f}x lesson 10; again {again:.1f} s"
        )


def best_accuracy(config: Config, data: tuple[torch.Tensor, ...]) -> float:
    """One trial as a student would write it, with the test accuracy of its best epoch."""
    train_x, train_y, dev_x, dev_y, test_x, test_y = data
    best_dev = test = 0.0
    for predict in islice(digits.train(config, train_x, train_y, 0, "cpu"), EPOCHS):
        dev = (predict(dev_x) == dev_y).float().mean().item()
        if dev > best_dev:
            best_dev, test = dev, (predict(test_x) == test_y).float().mean().item()
    return test


def study(journal: str) -> optuna.Study:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    storage = optuna.storages.JournalStorage(JournalFileBackend(journal))
    return optuna.create_study(storage=storage, study_name="digits", load_if_exists=True)


def optuna_worker(journal: str, data: tuple[torch.Tensor, ...], trials: int) -> None:
    def objective(trial: optuna.Trial) -> float:
        # The values come from the queue, so these ranges only have to contain them.
        config = {name: trial.suggest_float(name, 0, 100) for name in AXES}
        return best_accuracy(config | {"hidden": int(config["hidden"])}, data)

    torch.set_num_threads(1)
    study(journal).optimize(objective, n_trials=trials)


def with_optuna(configs: list[Config], data: tuple[torch.Tensor, ...]) -> None:
    from joblib.externals.loky import get_reusable_executor

    with tempfile.TemporaryDirectory() as folder:
        journal = f"{folder}/journal"
        queue = study(journal)
        for config in configs:
            queue.enqueue_trial(config)
        work = delayed(optuna_worker)(journal, data, len(configs) // JOBS)
        Parallel(JOBS)([work] * JOBS)
    get_reusable_executor().shutdown()  # so that each run starts its processes, as ours does


def training(device: str) -> None:
    """Time the same trials of digits.py three ways. Starting other processes is part of each."""
    configs = space.sample(AXES, TRIALS, seed=0)
    knobs: Any = lesson("10")["Knobs"](model="digits.py", no_cache=True, device=device)
    x, y = digits.load()
    data = x[:500], y[:500], x[500:1000], y[500:1000], x[1000:], y[1000:]
    torch.set_num_threads(1)
    best_accuracy(configs[0], data)  # This pays for torch's late imports.

    ways: dict[str, Callable[[], object]] = {
        "ours": lambda: ModelTrainer(knobs).train(configs, EPOCHS),
        "a plain loop": lambda: [best_accuracy(config, data) for config in configs],
        "Optuna": partial(with_optuna, configs, data),
    }
    rounds = [{name: timed(work) for name, work in ways.items()} for _ in range(3)]
    seconds = {name: statistics.median(times[name] for times in rounds) for name in ways}
    ours = seconds.pop("ours")
    for name, theirs in seconds.items():
        print(f"{TRIALS} trials of digits.py, {name}: {theirs:.1f} s against {ours:.1f} s", end="")
        print(f" = {theirs / ours:.2f}x")
