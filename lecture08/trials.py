"""Running trials: the device, the engine, stacks on threads, progress and the cache."""

import inspect
import math
import platform
import threading
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Generator, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from types import ModuleType
from typing import Any, Generic, TypeVar

from lecture08 import cache
from lecture08.errors import LessonError
from lecture08.knobs import TrainingKnobs
from lecture08.progress import progress
from lecture08.sentences import Text
from lecture08.stack import Outcome

import numpy as np
import torch

T = TypeVar("T", bound=Hashable)
Work = Callable[[list[T]], list[Outcome]]
Finished = Generator[tuple[list[T], list[Outcome]], None, None]


def pick_device(choice: str) -> str:
    if choice == "cuda" and not torch.cuda.is_available():
        raise LessonError("--device is cuda, but PyTorch finds no CUDA device; use cpu or auto")
    return "cuda" if choice != "cpu" and torch.cuda.is_available() else "cpu"


class Trainer(ABC, Generic[T]):
    """Trains each trial once. `plain` is the module that students edit."""

    MIRRORS: str  # cache.fingerprint of the plain code that the stacked engine reproduces

    def __init__(self, k: TrainingKnobs, plain: ModuleType, data: object) -> None:
        self.k = k
        self.device = pick_device(k.device)
        self.hardware = torch.cuda.get_device_name() if self.device == "cuda" else "CPU"
        self.source = Path(inspect.getfile(plain))
        self.edited = cache.fingerprint(self.source) != self.MIRRORS
        if self.edited and k.engine == "stacked":
            raise LessonError(
                f"--engine stacked would ignore the edits to {self.source.name}; use auto or plain"
            )
        if self.edited:
            print(Text(k.lang)("edited", file=self.source.name), flush=True)
        self.stacked = not self.edited and k.engine != "plain"
        own = Path(inspect.getfile(type(self)))
        code = cache.sources(own, own.parents[1]) | cache.sources(self.source, self.source.parent)
        versions = torch.__version__, np.__version__, platform.machine()
        context = data, self.hardware, self.stacked, versions, sorted(code.values())
        self.cache = None if k.no_cache else cache.Cache(context)
        self.done: dict[tuple[T, str], Outcome] = {}
        self.stop = threading.Event()
        self.trained = self.reused = 0
        self.seconds = 0.0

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
        missing = []
        for trial in dict.fromkeys(trials):
            key = trial, task
            if key not in self.done and self.cache and (found := self.cache.load(key)):
                self.done[key] = found
            if key not in self.done:
                missing.append(trial)
            elif each:
                each(trial)
        if not missing:
            return 0
        with (
            progress(len(missing), self.k.lang, label) as advance,
            closing(self.finished(missing, work)) as finished,
        ):
            for stack, outcomes in finished:
                for trial, outcome in zip(stack, outcomes, strict=True):
                    self.done[trial, task] = outcome
                    if self.cache:
                        self.cache.save((trial, task), outcome)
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

    def summary(self) -> dict[str, Any]:
        """How the training went, for the results."""
        return {
            "device": self.device,
            "hardware": self.hardware,
            "engine": "stacked" if self.stacked else "plain",
            "edited": self.source.name if self.edited else None,
            "trained": self.trained,
            "reused": self.reused,
            "seconds": self.seconds,
        }
