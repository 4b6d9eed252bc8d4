"""ModelTrainer, which trains and scores the trials of a model file (docs/models.md)."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, cast

from lecture08.engine import model_file, model_trial, processes, trials
from lecture08.engine.cache import Outcome
from lecture08.engine.code import Code
from lecture08.engine.model_data import ModelData, Sizes
from lecture08.engine.model_trial import ModelTrial, SameData, Training
from lecture08.engine.processes import RemoteCall
from lecture08.engine.protocol import (
    DEFAULTS,
    MAX_TRIALS,
    RESERVED,
    Examples,
    Scoring,
    Trial,
    check_names,
    trial_of,
)
from lecture08.errors import LessonError
from lecture08.knobs import at_most
from lecture08.search.space import Config, label_of, native, seed_for

import numpy as np

# A guess for a small model on a slow laptop. The progress bar corrects it by what it measures.
SECONDS_AN_EPOCH = 0.03
MAX_PAUSED = 300  # At most this many paused trials are kept in memory, each with its model.


class ModelTrainer(trials.Trainer[ModelTrial]):
    """Trains the model of `knobs.model` on its own data, and remembers the trials.

    A trial with fewer than `resumable_to` epochs is paused, so that it can go on later.
    With `on_training`, each trial also gets a "train_curve": its accuracy on the training set.
    """

    def __init__(self, knobs: Any, resumable_to: int = 0, on_training: bool = False) -> None:
        if knobs.engine == "stacked":
            raise LessonError("--engine stacked cannot train a --model; use auto or plain")
        self.file = model_file.opened(knobs.model)
        self.wanted = Sizes(knobs.train_size, knobs.dev_size, knobs.test_size)
        self.data = ModelData(self.file, self.wanted, knobs.seed)
        self.data.facts["introduction"] = self.file.introduction(knobs.lang)
        super().__init__(knobs, self.file.module, (self.data.train, self.data.dev, self.data.test))
        self.resumable_to, self.on_training = resumable_to, on_training
        self.configs: dict[str, Config] = {}  # by their digest
        self.paused: dict[ModelTrial, Training] = {}  # by `pause_key`
        self.begun: set[ModelTrial] = set()  # the `pause_key` of every trial so far
        self.restarted = False

        self.history: list[list[Trial]] = []
        self.scorings: list[Scoring] = []
        self.read: set[str] = set()
        self.optional: set[str] = set()  # what the model would read, if a configuration had it

    def examine_code(self, function: Callable[..., Any] | None = None) -> Code:
        # With something `watched`, a trial that opens a file turns the cache off.
        return Code(key=self.file.key, edited=[], stackable=False, watched=self.file.key)

    def train(
        self, configs: Sequence[Mapping[str, Any]], epochs: int, streams: Sequence[Any] = ()
    ) -> list[Trial]:
        """Train each configuration. Under another label in `streams`, it gets another seed."""
        at_most(len(configs), MAX_TRIALS, "the number of configurations")
        labelled = zip(configs, streams or [0] * len(configs), strict=True)
        wanted = [self.make_trial(config, epochs, label) for config, label in labelled]
        records = []
        for config, trial, outcome in zip(configs, wanted, self.run(wanted), strict=True):
            self.read.update(outcome["read"].tolist())
            self.optional.update(outcome["optional"].tolist())
            self.begun.add(pause_key(trial))
            if self.on_training:
                config = {**config, "train_curve": outcome["train"].mean(axis=1)}
            records.append(trial_of(config, outcome, epochs, trial.seed, handle=trial))
        self.history.append(records)
        return records

    def map(
        self, train_one: object, configs: Sequence[Config], epochs: int, repeat: object = 0
    ) -> list[Trial]:
        """Like `train`, for lesson 03. The file's own `train` stands in for its `train_one`."""
        configs = [native(config) for config in configs]
        for config in configs:
            check_names(config)
        repeats = repeat if isinstance(repeat, list) else [repeat] * len(configs)
        records = self.train(configs, epochs, repeats)
        for record, config in zip(records, configs, strict=True):
            record["config"] = config
        return records

    def make_trial(self, given: Mapping[str, Any], epochs: int, seed_label: object) -> ModelTrial:
        own = {name: value for name, value in given.items() if name not in RESERVED}
        config = DEFAULTS | native({name: own[name] for name in own if not name.startswith("_")})
        labels = sorted((name, label_of(value)) for name, value in config.items())
        key = self.config_digest(config)
        self.configs[key] = config
        return ModelTrial(key, seed_for(self.k.seed, seed_label, labels), epochs, self.on_training)

    def accuracy(self, record: Trial, examples: Examples) -> float:
        """The accuracy of a trial's best epoch on the examples."""
        return float(self.score([record], examples).mean())

    def score(self, records: Sequence[Trial], examples: Examples) -> np.ndarray:
        """correct[trial, example]: which of the examples each trial's best epoch gets right."""
        data = self.data
        rows = [row for row, _ in examples]
        wanted = [record["_handle"] for record in records]
        if not set(rows).isdisjoint(row for row, _ in data.train):  # That takes training again.
            wanted = [trial._replace(on_training=True) for trial in wanted]

        correct = np.zeros((len(records), len(data.classes)), bool)
        for by_row, outcome in zip(correct, self.run(wanted), strict=True):
            best_epoch = outcome["correct"].sum(axis=1).argmax()
            by_row[[row for row, _ in data.test]] = outcome["test"]
            by_row[[row for row, _ in data.dev]] = outcome["correct"][best_epoch]
            if len(outcome["train"]):
                by_row[[row for row, _ in data.train]] = outcome["train"][best_epoch]
        correct = correct[:, rows]
        self.scorings.append(Scoring(list(records), examples, correct.mean(axis=1)))
        return correct

    def train_plain(self, trial: ModelTrial) -> Outcome:
        key = pause_key(trial)
        training = self.paused.pop(key, None)
        if not training or len(training.on_dev) > trial.epochs:
            self.restarted |= key in self.begun
            training = Training(self.data, self.configs[trial.config], trial, self.device)
        outcome = training.run_to(trial.epochs)
        if trial.epochs < self.resumable_to and len(self.paused) < MAX_PAUSED:
            self.paused[key] = training
        else:
            training.close()
        return outcome

    def stays_here(self, trial: ModelTrial) -> bool:
        """A paused `train` cannot be sent to another process, nor can one come back."""
        return trial.epochs < self.resumable_to or pause_key(trial) in self.begun

    def remote_training(self) -> trials.RemoteWork[ModelTrial]:
        same_data = SameData(str(self.file.path), self.file.key, self.wanted, self.k.seed)
        return RemoteCall(
            function=partial(model_trial.train, cast(ModelData, same_data), self.device),
            arguments=lambda stack: (self.configs[stack[0].config], stack[0]),
            finish=lambda _, outcome: [outcome],
            code=self.file.key,
        )

    def cost(self, trial: ModelTrial) -> float:
        return SECONDS_AN_EPOCH * trial.epochs

    def planned_cost(self) -> float:
        return SECONDS_AN_EPOCH * sum(plan.trials * plan.epochs for plan in self.k.planned())

    def seconds_with(self, train_size: int) -> float:
        return self.time_from_scratch() * train_size / len(self.data.train)


def start_helper_early(model: str, jobs: int) -> None:
    """Importing a model's libraries can take as long as training, so start a helper first."""
    if jobs > 1:
        sources = model_file.sources_of(model_file.find(model))
        processes.start_spare(list(model_file.library_imports(sources)))


def pause_key(trial: ModelTrial) -> ModelTrial:
    """A key that stays the same when the trial is given more epochs."""
    return trial._replace(epochs=0)
