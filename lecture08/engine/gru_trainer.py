"""GRUTrainer, which trains and scores trials of the review classifier on either engine.

The *plain* engine runs the user's own classifiers.py and `train_one`, one trial at a time. The
*stacked* engine is a fast copy of those, which trains a *stack* of similar trials all at once.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from types import ModuleType
from typing import TYPE_CHECKING, Any

from lecture08.engine import fingerprints, gru_plain
from lecture08.engine.cache import Outcome, digest
from lecture08.engine.code import Code, module_of
from lecture08.engine.gru_plain import TrainOne
from lecture08.engine.gru_trial import BATCH_SIZE, EMBEDDING, GRUTrial, padded
from lecture08.engine.processes import RemoteCall
from lecture08.engine.protocol import (
    DEFAULTS,
    MAX_TRIALS,
    RESERVED,
    Scoring,
    Trial,
    check_names,
    trial_of,
)
from lecture08.engine.trials import TRAINING, RemoteWork, Trainer
from lecture08.errors import LessonError
from lecture08.files.reviews import Reviews, Splits
from lecture08.knobs import TrainingKnobs, at_most
from lecture08.search.space import Config, is_number, label_of, native, seed_for

import numpy as np

if TYPE_CHECKING:
    from lecture08.engine.gru_scoring import Scorer
    from lecture08.engine.stacked_gru import Paused, StackedGRU


# If the trials' weights take more bytes than this, the run says how much memory it will need.
MEMORY_WARNING_BYTES = 1e9
BYTES_PER_WEIGHT = 4

# The widths of a stack's trials add up to at most this. On the CPU, wide networks gain little
# from a stack, and smaller stacks are easier to share out among processes.
STACK_UNITS_ON_GPU = 8192
STACK_UNITS_IF_NARROW = 512
STACK_UNITS_IF_WIDE = 256
WIDE = 64

# Scoring a word takes about an eighth of the time that training on it does.
SCORING_SPEEDUP = 8


class GRUTrainer(Trainer[GRUTrial]):
    """Trains review classifiers on `data`, many at once, and remembers them.

    `classifiers` is the module, or its name. Given the name, it is imported only if it is needed.
    With `resumable`, a trial that is given more epochs carries on where it stopped.

    In this class, a `trial` is a GRUTrial, which says what to train. A `record` is a Trial, the
    dict that the lesson gets back.
    """

    MIRRORS = fingerprints.CURRENT["mirrored"]["classifiers.py"]
    CONSTANTS = {"EMBEDDING": EMBEDDING, "BATCH_SIZE": BATCH_SIZE}
    FUNCTION = fingerprints.CURRENT["03"]["train_one"]

    def __init__(
        self, k: TrainingKnobs, classifiers: ModuleType | str, data: Splits, resumable: bool = False
    ) -> None:
        self.encoded_train = data.encode(data.train)
        self.encoded_dev = data.encode(data.dev)
        data_key = (data.train, data.dev, self.encoded_train, self.encoded_dev, len(data.vocab))
        super().__init__(k, classifiers, data_key)
        self.data = data
        self.resumable = resumable
        self.words = self.words_with(len(data.train))  # the work of one epoch, in words
        self.configs: dict[GRUTrial, Config] = {}  # the configuration that each trial came from
        self.engines: dict[str, StackedGRU] = {}  # by the key of the code
        self.paused: dict[tuple[str, GRUTrial], Paused] = {}  # by `pause_key`

        self.history: list[list[Trial]] = []
        self.scorings: list[Scoring] = []
        self.read: set[str] = set()

    # Training.

    def map(
        self, train_one: TrainOne, configs: Sequence[Config], epochs: int, repeat: object = 0
    ) -> list[Trial]:
        """Train each configuration as `train_one` does, and return a Trial for each.

        A trial's seed comes from --seed, its configuration and `repeat`. To train the same
        configuration several times, give a list with a different `repeat` for each.
        """
        self.use(self.examine_code(train_one))
        at_most(len(configs), MAX_TRIALS, "the number of configurations")
        configs = [native(config) for config in configs]
        repeats = repeat if isinstance(repeat, list) else [repeat] * len(configs)
        trials = []
        for config, seed_label in zip(configs, repeats, strict=True):
            trials.append(self.make_trial(config, epochs, seed_label))
        records = self.train_records(configs, trials)
        for record, config in zip(records, configs, strict=True):
            record["config"] = config
        return records

    def train(
        self, configs: Sequence[Mapping[str, Any]], epochs: int, streams: Sequence[Any] = ()
    ) -> list[Trial]:
        """Like `map`, for lessons that have no train_one of their own.

        A configuration may also hold any argument of GRUClassifier or train_classifier, such as
        `layers`. `streams` has a label for each configuration, which does what `repeat` does in
        `map`: the same configuration gets another seed under another label.
        """
        extras = [self.extra_hyperparameters(config) for config in configs]
        extra_names = sorted({name for extra in extras for name in extra})
        code = self.examine_code()
        if extra_names and code.stackable:
            code = self.on_plain_engine(code, extra_names)
        self.use(code)

        if not streams:
            streams = [0] * len(configs)
        trials = []
        for config, extra, seed_label in zip(configs, extras, streams, strict=True):
            hyperparameters = native(usual_hyperparameters(config)) | extra
            trial = self.make_trial(hyperparameters, epochs, seed_label)
            trials.append(trial._replace(warmup=config.get("warmup", 0), more=tuple(extra.items())))
        return self.train_records(configs, trials)

    def extra_hyperparameters(self, config: Mapping[str, Any]) -> Config:
        """The part of a configuration that only the plain engine can follow, such as `layers`.

        A key that neither GRUClassifier nor train_classifier takes is left out, with a warning.
        """
        usual_keys = (*DEFAULTS, *RESERVED, "warmup")
        extra = {}
        for name, value in sorted(native(config).items()):
            if name not in usual_keys and not name.startswith("_"):
                extra[name] = value
        if extra.get("layers") == 1 and not self.edited:
            del extra["layers"]  # That is the default, which the stacked engine can train.
        if not extra:
            return {}  # without importing classifiers.py, which loads torch

        settable = gru_plain.settable_arguments(self.classifiers.GRUClassifier)
        settable |= gru_plain.settable_arguments(self.classifiers.train_classifier)
        ignored = [name for name in extra if name not in settable]
        if ignored and self.k.EVERY_KEY_COUNTS:
            allowed = ", ".join(sorted(settable - {"lr"}))
            raise LessonError(f"the GRU never reads {ignored[0]!r}; it reads: {allowed}")
        if ignored:
            self.notice("keys_ignored", names=ignored)
        return {name: value for name, value in extra.items() if name in settable}

    def on_plain_engine(self, code: Code, extra_names: list[str]) -> Code:
        """A copy of `code` for trials with `extra_names`, which only the plain engine can train."""
        key = f"{code.key} {extra_names}"
        plain = replace(code, key=key, stackable=False, unstackable_names=extra_names, done={})
        return self.code_versions.setdefault(key, plain)

    def make_trial(self, config: Config, epochs: int, seed_label: object) -> GRUTrial:
        """Check a configuration, and turn it into a trial with a seed of its own."""
        check_names(config)
        usual = usual_hyperparameters(config)
        usual_values = [value if is_number(value) else label_of(value) for value in usual.values()]
        extra_names = sorted(name for name in config if name not in usual)
        extra_labels = [(name, label_of(config[name])) for name in extra_names]
        seed = seed_for(self.k.seed, seed_label, [*usual_values, *extra_labels])

        if self.code.function_edited:
            # An edited train_one may read the configuration in any way, so a digest stands for
            # all of it. The width serves only to estimate the trial's cost.
            width = int(usual["hidden"]) if is_number(usual["hidden"]) else DEFAULTS["hidden"]
            trial = GRUTrial(
                lr=0,
                hidden=max(width, 1),
                dropout=0,
                weight_decay=0,
                epochs=epochs,
                seed=seed,
                config=self.config_digest(config),
            )
        else:
            check_ranges(usual)
            usual["hidden"] = int(usual["hidden"])
            trial = GRUTrial(**usual, epochs=epochs, seed=seed)
        self.configs[trial] = config
        return trial

    def train_records(
        self, configs: Sequence[Mapping[str, Any]], trials: list[GRUTrial]
    ) -> list[Trial]:
        """Train the trials, and return a record of each."""
        self.warn_of_memory(trials)
        records = []
        for config, trial, outcome in zip(configs, trials, self.run(trials), strict=True):
            if "restored" in outcome and not outcome["restored"]:
                self.notice("not_restored")
            if "read" in outcome:
                self.read.update(outcome["read"].tolist())
            else:
                self.read.update(DEFAULTS)
            self.read.update(name for name, _ in trial.more)
            handle = self.code, trial
            records.append(trial_of(config, outcome, trial.epochs, trial.seed, handle))
        self.history.append(records)
        return records

    def warn_of_memory(self, trials: list[GRUTrial]) -> None:
        """Give a notice if the trials' weights, which all stay in memory, will take much of it."""
        embedding_weights = EMBEDDING * len(self.data.vocab)
        # Each of a GRU's three gates has a matrix of hidden x hidden weights.
        weights = sum(3 * trial.hidden**2 + embedding_weights for trial in trials)
        size = BYTES_PER_WEIGHT * weights
        if size > MEMORY_WARNING_BYTES:
            self.notice("much_memory", gigabytes=size / 1e9)

    # Scoring finished trials on other reviews.

    def accuracy(self, record: Trial, reviews: Reviews) -> float:
        """The accuracy of a trial's best epoch on the reviews."""
        return float(self.score([record], reviews).mean())

    def score(self, records: Sequence[Trial], reviews: Reviews) -> np.ndarray:
        """correct[trial, review]: which of the reviews each trial's best epoch gets right."""
        encoded = self.data.encode(reviews)
        task = digest(reviews, encoded)  # The scores are stored and cached under this name.

        @functools.cache
        def scorer() -> Scorer:  # This loads torch, so it is made only if the cache lacks a score.
            from lecture08.engine.gru_scoring import Scorer

            return Scorer(encoded, self.device)

        def plain_arguments(stack: list[GRUTrial]) -> tuple[Config, GRUTrial, Outcome, Reviews]:
            [trial] = stack
            return self.config_of(trial), trial, self.done[trial, TRAINING], reviews

        def score_here(stack: list[GRUTrial]) -> list[Outcome]:
            if not self.stacked:
                return [gru_plain.score(self.plain_setting(), *plain_arguments(stack))]
            outcomes = [self.done[trial, TRAINING] for trial in stack]
            return [{"correct": row} for row in self.engine.score(stack, outcomes, scorer())]

        def remote_scoring() -> RemoteWork[GRUTrial] | None:
            if self.stacked:
                return None  # Stacks are scored on threads.
            return self.remote_plain_work(gru_plain.score, plain_arguments)

        # Each trial is scored by the version of the code that trained it.
        handles = [record["_handle"] for record in records]
        for code in {code.key: code for code, _ in handles}.values():
            self.use(code)
            trials = [trial for version, trial in handles if version is code]
            self.fill(trials, task, score_here, "scoring", make_remote_work=remote_scoring)

        scores = [code.done[trial, task] for code, trial in handles]
        correct = np.array([score["correct"] for score in scores])
        accuracies = np.array([row.mean() for row in correct])
        self.scorings.append(Scoring(list(records), reviews, accuracies))
        return correct

    # The plain engine.

    @property
    def restarted(self) -> bool:
        return self.resumable and not self.stacked

    @property
    def classifiers(self) -> ModuleType:
        return module_of(self.plain)

    def config_of(self, trial: GRUTrial) -> Config:
        """The configuration that a script's train_one is given for the trial."""
        return self.configs.get(trial, {})

    def plain_setting(self) -> gru_plain.Setting:
        return gru_plain.Setting(
            classifiers=self.plain,
            train_one=self.code.function,
            data=self.data,
            device=self.device,
            edited=self.edited,
        )

    def train_plain(self, trial: GRUTrial) -> Outcome:
        return gru_plain.train(self.plain_setting(), self.config_of(trial), trial)

    # The stacked engine, and the checkpoints from which it resumes trials.

    @property
    def engine(self) -> StackedGRU:
        """The stacked engine for the constants of the code in use."""
        from lecture08.engine.stacked_gru import StackedGRU

        if self.code.key not in self.engines:
            self.engines[self.code.key] = StackedGRU(
                self.encoded_train,
                self.encoded_dev,
                len(self.data.vocab),
                self.device,
                embedding=self.code.constants["EMBEDDING"],
                batch_size=self.code.constants["BATCH_SIZE"],
            )
        return self.engines[self.code.key]

    def train_stacked(self, trials: list[GRUTrial]) -> list[Outcome]:
        pauses = self.engine.train(trials, self.stop, self.pauses_of(trials), self.add_progress)
        return self.keep_pauses(trials, pauses)

    def pause_key(self, trial: GRUTrial) -> tuple[str, GRUTrial]:
        """A key that stays the same when the trial is given more epochs."""
        return self.code.key, trial._replace(epochs=0)

    def pause_of(self, trial: GRUTrial) -> Paused | None:
        """The checkpoint that the trial can resume from, if there is one."""
        pause = self.paused.get(self.pause_key(trial))
        if pause and pause.epochs_done < trial.epochs:
            return pause
        return None

    def pauses_of(self, stack: list[GRUTrial]) -> list[Paused]:
        """A stack's checkpoints. `shape` groups the trials so that all have one, or none has."""
        pauses = [self.pause_of(trial) for trial in stack]
        return [pause for pause in pauses if pause]

    def keep_pauses(self, stack: list[GRUTrial], pauses: list[Paused]) -> list[Outcome]:
        """Keep a stack's new checkpoints if it may be resumed, and return its outcomes."""
        if self.resumable:
            for trial, pause in zip(stack, pauses, strict=False):  # A stopped stack has none.
                self.paused[self.pause_key(trial)] = pause
        return [pause.outcome for pause in pauses]

    def shape(self, trial: GRUTrial) -> tuple[int, Hashable]:
        pause = self.pause_of(trial)
        resumes_at = pause.epochs_done if pause else None
        return padded(trial.hidden), (trial.epochs, resumes_at)

    def capacity(self, trial: GRUTrial) -> int:
        width = padded(trial.hidden)
        if self.device != "cpu":
            return STACK_UNITS_ON_GPU // width
        if width < WIDE:
            return STACK_UNITS_IF_NARROW // width
        return STACK_UNITS_IF_WIDE // width

    # Helper processes.

    def remote_training(self) -> RemoteWork[GRUTrial]:
        if self.stacked:
            return RemoteCall(
                function=self.engine.train_in_helper,
                arguments=lambda stack: (stack, self.pauses_of(stack), self.resumable),
                finish=self.keep_pauses,
            )

        def plain_arguments(stack: list[GRUTrial]) -> tuple[Config, GRUTrial]:
            [trial] = stack
            return self.config_of(trial), trial

        return self.remote_plain_work(gru_plain.train, plain_arguments)

    def remote_plain_work(
        self,
        function: Callable[..., Outcome],
        arguments: Callable[[list[GRUTrial]], tuple[Any, ...]],
    ) -> RemoteWork[GRUTrial]:
        """Have a helper call `function(setting, *arguments(stack))` for a stack of one trial."""
        return RemoteCall(
            function=functools.partial(function, self.plain_setting()),
            arguments=arguments,
            finish=lambda _, outcome: [outcome],
            code=(self.classifiers, self.code.function),
        )

    # Estimates of time.

    def words_with(self, train_size: int) -> float:
        """The work of an epoch on `train_size` reviews and its validation, in words trained on."""
        train_words = sum(len(tokens) for tokens, _ in self.encoded_train)
        dev_words = sum(len(tokens) for tokens, _ in self.encoded_dev)
        return train_words * train_size / len(self.data.train) + dev_words / SCORING_SPEEDUP

    def seconds_with(self, train_size: int) -> float:
        return self.time_from_scratch() * self.words_with(train_size) / self.words

    def cost(self, trial: GRUTrial) -> float:
        return self.seconds_for(padded(trial.hidden), trial.epochs)

    def planned_cost(self) -> float:
        return sum(
            count * self.seconds_for(width, epochs) for count, width, epochs in self.k.planned()
        )

    def seconds_for(self, width: float, epochs: float) -> float:
        """Roughly how long a trial takes. The numbers are rules of thumb for a slow laptop."""
        seconds_per_unit = 1e-7
        overhead = 6 if self.stacked else 200
        units_per_word = overhead + width + width**2 / 125
        return seconds_per_unit * self.words * epochs * units_per_word


def usual_hyperparameters(config: Mapping[str, Any]) -> Config:
    """The configuration's lr, hidden, dropout and weight_decay, or their DEFAULTS."""
    return {name: config.get(name, default) for name, default in DEFAULTS.items()}


def check_ranges(config: Config) -> None:
    """Refuse the values that torch would refuse, since the stacked engine would train them."""
    rules = {
        "lr": ("above 0", lambda value: value > 0),
        "hidden": ("of at least 1", lambda value: value >= 1),
        "dropout": ("from 0 to below 1", lambda value: 0 <= value < 1),
        "weight_decay": ("of at least 0", lambda value: value >= 0),
    }
    for name, (allowed, holds) in rules.items():
        if not (is_number(config[name]) and holds(config[name])):
            raise LessonError(f"a trial has {name} = {config[name]}; it must be a number {allowed}")


def errors_of(trials: Sequence[Trial]) -> np.ndarray:
    """The trials' validation errors. One that diverged counts as guessing, with an error of 0.5."""
    return np.nan_to_num([1 - trial["dev"] for trial in trials], nan=0.5)
