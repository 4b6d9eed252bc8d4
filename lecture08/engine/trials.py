"""Running trials: which engine trains them, in which stacks, and what the cache already holds."""

import math
import platform
import sys
import threading
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Generator, Hashable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar, Generic, TypedDict, TypeVar

from lecture08.engine import events, loaded
from lecture08.engine.cache import Cache, Outcome, digest
from lecture08.engine.code import Code, judge
from lecture08.engine.devices import hardware_of, pick_device
from lecture08.errors import LessonError
from lecture08.knobs import TrainingKnobs

import numpy as np

T = TypeVar("T", bound=Hashable)
Work = Callable[[list[T]], list[Outcome]]
Finished = Generator[tuple[list[T], list[Outcome]], None, None]


class Training(TypedDict):
    """How the training went."""

    device: str
    hardware: str
    engine: str  # "stacked" or "plain"
    edited: str | None  # the code that is not as shipped
    trained: int
    reused: int
    seconds: float


def engine_sources() -> list[Path]:
    """The package's code that trains. An edit to any of it makes the cache start afresh."""
    return sorted(Path(__file__).parent.glob("*.py"))


def identity(config: Mapping[str, object]) -> str:
    """A digest of a configuration, whose values may be any objects, such as classes."""
    try:
        return loaded.Description().digest(sorted(config.items()))
    except loaded.Unknown as unknown:
        raise LessonError(f"a hyperparameter's value cannot involve {unknown}") from None


class Trainer(ABC, Generic[T]):
    """Trains each trial once. `plain` is the module that students edit, or its name."""

    MIRRORS: str  # source.fingerprint of the plain code that the stacked engine reproduces
    ALSO_MIRRORS: tuple[str, ...] = ()
    CONSTANTS: ClassVar[dict[str, int]] = {}  # as shipped; the stacked engine follows any value
    FUNCTION = ""  # the fingerprint of the script's part of that code

    def __init__(self, k: TrainingKnobs, plain: ModuleType | str, data: object) -> None:
        self.k, self.plain = k, plain
        self.device = pick_device(k.device)
        self.hardware = hardware_of(self.device)
        versions = version("torch"), np.__version__, platform.machine()
        self.context = digest(data, versions, [path.read_bytes() for path in engine_sources()])
        self.codes: dict[str, Code] = {}
        self.noticed: set[str] = set()
        self.stop = threading.Event()
        self.trained = self.reused = 0
        self.seconds = 0.0
        self.use(self.judge())

    def judge(self, function: Callable[..., Any] | None = None) -> Code:
        """The code as it is loaded now, which need not be what it was a moment ago."""
        mirrors = self.MIRRORS, *self.ALSO_MIRRORS
        code = judge(self.plain, mirrors, self.CONSTANTS, function, self.FUNCTION)
        known = self.codes.setdefault(code.key, code)
        known.function = function
        return known

    def use(self, code: Code) -> None:
        self.code = code
        edited = " and ".join(code.edited)
        if not code.stackable and self.k.engine == "stacked":
            raise LessonError(
                f"--engine stacked would ignore the edits to {edited}; use auto or plain"
            )
        if not code.stackable:
            self.notice("edited", file=code.edited)
        if code.unknown and not self.k.no_cache:
            self.notice("not_cached", cause=code.unknown)

    def notice(self, key: str, **values: object) -> None:
        """Say it once."""
        if repr((key, values)) not in self.noticed:
            self.noticed.add(repr((key, values)))
            events.listener.notice(key, **values)

    @property
    def done(self) -> dict[tuple[Hashable, str], Outcome]:
        return self.code.done

    @property
    def edited(self) -> bool:
        return bool(self.code.edited)

    @property
    def stacked(self) -> bool:
        return self.code.stackable and self.k.engine != "plain"

    @property
    def cache(self) -> Cache | None:
        if self.k.no_cache or self.code.unknown:
            return None
        torch = sys.modules.get("torch")
        precision = str(torch.get_default_dtype()) if torch else "torch.float32"
        return Cache((self.context, self.code.key, self.hardware, self.stacked, precision))

    @abstractmethod
    def train_plain(self, trial: T) -> Outcome: ...

    @abstractmethod
    def train_stacked(self, trials: list[T]) -> list[Outcome]: ...

    @abstractmethod
    def shape(self, trial: T) -> tuple[int, Hashable]:
        """The trial's padded width, and whatever else the trials of one stack must share."""

    @abstractmethod
    def capacity(self, trial: T) -> int:
        """How many such trials make a stack."""

    def run(self, trials: Sequence[T], each: Callable[[T], None] | None = None) -> list[Outcome]:
        """The trials' outcomes, in order. `each` is told of every trial as it finishes."""
        work = self.train_stacked if self.stacked else lambda one: [self.train_plain(*one)]
        started, known = time.perf_counter(), len(self.done)
        computed = self.fill(trials, "", work, "training", each)
        self.trained += computed
        self.reused += len(self.done) - known - computed
        self.seconds += time.perf_counter() - started
        return [self.done[trial, ""] for trial in trials]

    def fill(
        self,
        trials: Sequence[T],
        task: str,
        work: Work[T],
        label: str,
        each: Callable[[T], None] | None = None,
    ) -> int:
        """Put `done[trial, task]` in place for every trial. Returns how many took `work`."""
        missing, cache = [], self.cache
        for trial in dict.fromkeys(trials):
            key = trial, task
            if key not in self.done and cache and (found := cache.load(key)):
                self.done[key] = found
            if key not in self.done:
                missing.append(trial)
            elif each:
                each(trial)
        if not missing:
            return 0
        with (
            events.listener.progress(len(missing), label) as advance,
            closing(self.finished(missing, work)) as finished,
        ):
            for stack, outcomes in finished:
                for trial, outcome in zip(stack, outcomes, strict=True):
                    self.done[trial, task] = outcome
                    if cache:
                        cache.save((trial, task), outcome)
                    advance()
                    if each:
                        each(trial)
        return len(missing)

    def stacks(self, trials: Sequence[T]) -> list[list[T]]:
        """Trials of one shape together, the most work first. A GPU prefers one wide stack."""
        alike = defaultdict(list)
        for trial in sorted(trials, key=lambda trial: -self.shape(trial)[0]):
            width, rest = self.shape(trial)
            alike[width if self.device == "cpu" else 0, rest].append(trial)
        stacks = []
        for group in alike.values():
            count = math.ceil(len(group) / max(1, self.capacity(group[0])))
            ends = [len(group) * i // count for i in range(count + 1)]
            stacks += [group[start:end] for start, end in pairwise(ends)]
        return sorted(stacks, key=lambda stack: -len(stack) * self.shape(stack[0])[0] ** 1.5)

    def finished(self, trials: list[T], work: Work[T]) -> Finished[T]:
        """Yields each stack with its outcomes, as it finishes."""
        import torch

        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            if self.stacked:
                yield from self.on_threads(self.stacks(trials), work)
            else:  # plain code draws from torch's one global random stream
                yield from (([trial], work([trial])) for trial in trials)
        finally:
            torch.set_num_threads(threads)

    def on_threads(self, stacks: list[list[T]], work: Work[T]) -> Finished[T]:
        import torch

        def job(stack: list[T]) -> tuple[list[T], list[Outcome]]:
            torch.set_num_threads(1)
            torch.set_flush_denormal(True)
            with torch.inference_mode():
                return stack, work(stack)

        self.stop.clear()
        pool = ThreadPoolExecutor(self.k.jobs if self.device == "cpu" else 1)
        try:
            for future in as_completed([pool.submit(job, stack) for stack in stacks]):
                yield future.result()
        finally:  # after Ctrl-C the threads give up at their next step
            self.stop.set()
            pool.shutdown(cancel_futures=True)

    def summary(self) -> Training:
        return {
            "device": self.device,
            "hardware": self.hardware,
            "engine": "stacked" if self.stacked else "plain",
            "edited": ", ".join(self.code.edited) or None,
            "trained": self.trained,
            "reused": self.reused,
            "seconds": self.seconds,
        }
