"""Trials of the review classifier, on either engine."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cache as once
from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple, NotRequired, TypedDict, cast

from lecture08.engine import cache, fingerprints, gru_plain
from lecture08.engine.cache import Outcome
from lecture08.engine.code import Code, module_of
from lecture08.engine.gru_plain import DEFAULTS, TrainOne
from lecture08.engine.gru_trial import BATCH_SIZE, EMBEDDING, GRUTrial, padded
from lecture08.engine.processes import Portable
from lecture08.engine.trials import Trainer
from lecture08.errors import LessonError
from lecture08.files.reviews import Reviews, Splits
from lecture08.knobs import TrainingKnobs, at_most
from lecture08.search.space import Axis, Config, config_at, is_number, label_of, native, seed_for

import numpy as np

if TYPE_CHECKING:
    from lecture08.engine.gru_scoring import Scorer
    from lecture08.engine.stacked_gru import Paused, StackedGRU

    from torch import nn

MAX_GRUS = 3000  # in one run
MUCH_MEMORY = 1e9  # bytes of weights, from which a run says what it will need
RESERVED = "config", "dev", "curve", "status", "method", "test"  # a trial's own keys


class Trial(TypedDict):
    """A trained configuration. Each hyperparameter is also a key of its own, as in trial["lr"]."""

    config: NotRequired[Config]
    status: str  # "ok" or "diverged"
    dev: float  # the best epoch's validation accuracy; NaN if the trial diverged
    curve: np.ndarray  # the validation accuracy after each epoch
    method: NotRequired[str]  # the search that it belongs to
    test: NotRequired[float]
    _test: NotRequired[np.ndarray]  # which test reviews it gets right
    _correct: np.ndarray  # [epoch, validation review]
    _trial: GRUTrial
    _code: Code


class Scoring(NamedTuple):
    """One call of `score`."""

    trials: list[Trial]
    reviews: Reviews
    accuracies: np.ndarray


class GRUTrainer(Trainer[GRUTrial]):
    """`classifiers` is the module, or its name: then it is imported only if it is needed.

    With `resumable`, a trial that is given more epochs carries on where it stopped.
    """

    MIRRORS = fingerprints.CURRENT["mirrored"]["classifiers.py"]
    ALSO_MIRRORS = (fingerprints.STORED["71240bd"]["mirrored"]["classifiers.py"],)
    CONSTANTS = {"EMBEDDING": EMBEDDING, "BATCH_SIZE": BATCH_SIZE}
    FUNCTION = fingerprints.CURRENT["03"]["train_one"]

    def __init__(
        self, k: TrainingKnobs, classifiers: ModuleType | str, data: Splits, resumable: bool = False
    ) -> None:
        self.encoded = data.encode(data.train), data.encode(data.dev)
        super().__init__(k, classifiers, (data.train, data.dev, *self.encoded, len(data.vocab)))
        self.data, self.resumable = data, resumable
        self.words = self.words_with(len(data.train))
        self.configs: dict[GRUTrial, Config] = {}
        self.history: list[list[Trial]] = []  # what each call returned, to count its cost
        self.scorings: list[Scoring] = []
        self.read: set[str] = set()  # the hyperparameters that training has looked at
        self.engines: dict[str, StackedGRU] = {}
        self.paused: dict[tuple[str, GRUTrial], Paused] = {}

    def map(
        self, train_one: TrainOne, configs: Sequence[Config], epochs: int, repeat: object = 0
    ) -> list[Trial]:
        """A trial for each configuration, as `train_one` trains it.

        A trial's seed comes from --seed, its configuration and `repeat`. To train the same
        configuration several times, give a list with a different `repeat` for each.
        """
        self.use(self.judge(train_one))
        at_most(len(configs), MAX_GRUS, "the number of configurations")
        configs = [native(config) for config in configs]
        repeats = repeat if isinstance(repeat, list) else [repeat] * len(configs)
        trials = [self.trial(c, epochs, r) for c, r in zip(configs, repeats, strict=True)]
        records = self.records(configs, trials)
        for record, config in zip(records, configs, strict=True):
            record["config"] = config
        return records

    def train(
        self, configs: Sequence[Mapping[str, Any]], epochs: int, streams: Sequence[Any] = ()
    ) -> list[Trial]:
        """`map` for lessons with no train_one of their own.

        A configuration may also hold any argument of GRUClassifier or train_classifier, such as
        `layers`. `streams` names a random stream for each, so that one can be trained twice.
        """
        more = [self.beyond_the_usual(config) for config in configs]
        code = self.judge()
        if (names := sorted({name for each in more for name in each})) and code.stackable:
            plain = replace(code, key=f"{code.key} {names}", stackable=False, beyond=names, done={})
            code = self.codes.setdefault(plain.key, plain)
        self.use(code)
        trials = []
        for config, own, stream in zip(configs, more, streams or [0] * len(configs), strict=True):
            usual = {name: config.get(name, value) for name, value in DEFAULTS.items()}
            trial = self.trial(native(usual) | own, epochs, stream)
            trials.append(trial._replace(warmup=config.get("warmup", 0), more=tuple(own.items())))
        return self.records(configs, trials)

    def beyond_the_usual(self, config: Mapping[str, Any]) -> Config:
        """The keys that only the plain code can follow. It warns of any that nothing reads."""
        others = {
            name: value
            for name, value in sorted(native(config).items())
            if name not in (*DEFAULTS, *RESERVED, "warmup") and not name.startswith("_")
        }
        if others.get("layers") == 1 and not self.code.edited:
            del others["layers"]
        known = set.union(*gru_plain.arguments_of(self.classifiers)) if others else set()
        if ignored := [name for name in others if name not in known]:
            self.notice("keys_ignored", names=ignored)
        return {name: value for name, value in others.items() if name in known}

    def trial(self, config: Config, epochs: int, stream: object) -> GRUTrial:
        if taken := [name for name in config if name in RESERVED]:
            raise LessonError(f"a hyperparameter cannot be called {taken[0]!r}; rename it")
        usual: Config = {name: config.get(name, value) for name, value in DEFAULTS.items()}
        others = [(name, label_of(config[name])) for name in sorted(config) if name not in usual]
        parts = [value if is_number(value) else label_of(value) for value in usual.values()]
        seed = seed_for(self.k.seed, stream, [*parts, *others])
        if self.code.own_function:
            width = int(usual["hidden"]) if is_number(usual["hidden"]) else DEFAULTS["hidden"]
            trial = GRUTrial(0, max(width, 1), 0, 0, epochs, seed, config=self.identity(config))
        else:
            check(usual)
            usual["hidden"] = int(usual["hidden"])
            trial = GRUTrial(**usual, epochs=epochs, seed=seed)
        self.configs[trial] = config
        return trial

    def records(self, configs: Sequence[Mapping[str, Any]], trials: list[GRUTrial]) -> list[Trial]:
        weights = sum(3 * t.hidden**2 + EMBEDDING * len(self.data.vocab) for t in trials)
        if 4 * weights > MUCH_MEMORY:
            self.notice("much_memory", gigabytes=4 * weights / 1e9)
        records = []
        for config, trial, kept in zip(configs, trials, self.run(trials), strict=True):
            if "restored" in kept and not kept["restored"]:
                self.notice("not_restored")
            self.read.update(kept["read"].tolist() if "read" in kept else DEFAULTS)
            curve = kept["correct"].mean(axis=1)
            curve[kept["sound_epochs"] :] = math.nan
            # A trial that stops early stays as it is for the rest of its epochs.
            curve = np.pad(curve, (0, max(trial.epochs - len(curve), 0)), mode="edge")
            record = Trial(
                dev=curve.max(),
                curve=curve,
                status="diverged" if np.isnan(curve).any() else "ok",
                _trial=trial,
                _correct=kept["correct"],
                _code=self.code,
            )
            records.append(cast(Trial, {**config, **record}))
        self.history.append(records)
        return records

    def errors_at(self, axes: Mapping[str, Axis], points: np.ndarray, epochs: int) -> np.ndarray:
        """The validation error at points[repeat, trial, knob] of the unit cube."""
        configs = [config_at(axes, point) for search in points for point in search]
        repeats = [repeat for repeat, search in enumerate(points) for _ in search]
        return errors_of(self.train(configs, epochs, repeats)).reshape(points.shape[:2])

    def diverged(self) -> int:
        """How many of the trials so far diverged."""
        kept = (each for (_, task), each in self.done.items() if not task)
        return sum(int(each["sound_epochs"]) < len(each["correct"]) for each in kept)

    def accuracy(self, record: Trial, reviews: Reviews) -> float:
        """The accuracy of a trial's best epoch on other reviews."""
        return float(self.score([record], reviews).mean())

    def score(self, records: Sequence[Trial], reviews: Reviews) -> np.ndarray:
        """correct[trial, review] for each trial's best epoch."""
        encoded = self.data.encode(reviews)
        task = cache.digest(reviews, encoded)

        @once
        def scorer() -> Scorer:
            from lecture08.engine.gru_scoring import Scorer

            return Scorer(encoded, self.device)

        def work(stack: list[GRUTrial]) -> list[Outcome]:
            kept = [self.done[trial, ""] for trial in stack]
            if self.stacked:
                return [{"correct": row} for row in self.engine.score(stack, kept, scorer())]
            config = self.configs.get(stack[0], {})
            return [gru_plain.score(self.plain_setting(), config, stack[0], kept[0], reviews)]

        def portable() -> Portable[list[GRUTrial], list[Outcome]] | None:
            if self.stacked:
                return None
            return self.plain_job(gru_plain.score, lambda trial: (self.done[trial, ""], reviews))

        for code in {record["_code"].key: record["_code"] for record in records}.values():
            self.use(code)
            trials = [record["_trial"] for record in records if record["_code"] is code]
            self.fill(trials, task, work, "scoring", portable=portable)
        correct = np.array([r["_code"].done[r["_trial"], task]["correct"] for r in records])
        self.scorings.append(Scoring(list(records), reviews, np.array([c.mean() for c in correct])))
        return correct

    @property
    def classifiers(self) -> ModuleType:
        return module_of(self.plain)

    @property
    def engine(self) -> StackedGRU:
        from lecture08.engine.stacked_gru import StackedGRU

        if self.code.key not in self.engines:
            sizes = (self.code.constants[name] for name in ("EMBEDDING", "BATCH_SIZE"))
            words = len(self.data.vocab)
            self.engines[self.code.key] = StackedGRU(*self.encoded, words, self.device, *sizes)
        return self.engines[self.code.key]

    def model(self, trial: GRUTrial) -> nn.Module:
        return gru_plain.build(self.classifiers, trial, self.data, self.device)

    def plain_setting(self) -> gru_plain.Setting:
        return gru_plain.Setting(
            self.plain, self.code.function, self.data, self.device, self.edited
        )

    def train_plain(self, trial: GRUTrial) -> Outcome:
        return gru_plain.train(self.plain_setting(), self.configs.get(trial, {}), trial)

    def train_stacked(self, trials: list[GRUTrial]) -> list[Outcome]:
        return self.keep(
            trials, self.engine.train(trials, self.stop, self.pauses(trials), self.tick)
        )

    def portable(self) -> Portable[list[GRUTrial], list[Outcome]]:
        if self.stacked:
            return Portable(
                self.engine.train_elsewhere,
                lambda trials: (trials, self.pauses(trials), self.resumable),
                self.keep,
            )
        return self.plain_job(gru_plain.train, lambda trial: ())

    def plain_job(
        self, function: Callable[..., Outcome], more: Callable[[GRUTrial], tuple[Any, ...]]
    ) -> Portable[list[GRUTrial], list[Outcome]]:
        return Portable(
            partial(function, self.plain_setting()),
            lambda one: (self.configs.get(one[0], {}), one[0], *more(one[0])),
            lambda _, outcome: [outcome],
            code=(self.classifiers, self.code.function),
        )

    def pauses(self, trials: list[GRUTrial]) -> list[Paused]:
        return [pause for trial in trials if (pause := self.pause_of(trial))]

    def keep(self, trials: list[GRUTrial], finished: list[Paused]) -> list[Outcome]:
        if self.resumable:
            for trial, pause in zip(trials, finished, strict=False):
                self.paused[self.code.key, trial._replace(epochs=0)] = pause
        return [pause.outcome for pause in finished]

    def words_with(self, train_size: int) -> float:
        """The words that an epoch reads. Scoring the validation set is the lighter work."""
        train, dev = (sum(len(tokens) for tokens, _ in part) for part in self.encoded)
        return train * train_size / len(self.data.train) + dev / 8

    def cost(self, trial: GRUTrial) -> float:
        return self.seconds_for(padded(trial.hidden), trial.epochs)

    def planned(self) -> float:
        return sum(n * self.seconds_for(width, epochs) for n, width, epochs in self.k.planned())

    def seconds_for(self, width: float, epochs: float) -> float:
        overhead = 6 if self.stacked else 200
        return 1e-7 * self.words * epochs * (overhead + width + width**2 / 125)

    def pause_of(self, trial: GRUTrial) -> Paused | None:
        pause = self.paused.get((self.code.key, trial._replace(epochs=0)))
        return pause if pause and len(pause.outcome["correct"]) < trial.epochs else None

    def shape(self, trial: GRUTrial) -> tuple[int, Hashable]:
        pause = self.pause_of(trial)
        return padded(trial.hidden), (trial.epochs, pause and len(pause.outcome["correct"]))

    def capacity(self, trial: GRUTrial) -> int:
        width = padded(trial.hidden)  # wide networks gain little from a stack, and share out better
        return (8192 if self.device != "cpu" else 512 if width < 64 else 256) // width


def check(config: Config) -> None:
    """Refuse what torch would refuse, since the stacked engine would not."""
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
    """Validation errors. A diverged trial counts as guessing."""
    return np.nan_to_num([1 - trial["dev"] for trial in trials], nan=0.5)
