"""Running trials: which engine trains them, in which stacks, and what the cache already holds.

The plain engine runs the user's own code, one trial at a time. The stacked engine is a fast copy
of that code as it was shipped. It trains a *stack*, a list of similar trials, all at once. On the
plain engine, every stack holds one trial.

A trial's *outcome* is the arrays that are kept of it. A *helper* is another process that trains.
"""

import math
import platform
import sys
import threading
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Generator, Hashable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from functools import cached_property
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar, Generic, Literal, TypedDict, TypeVar

from lecture08.engine import events, loaded, worker
from lecture08.engine.cache import Cache, Outcome, digest
from lecture08.engine.code import Code, examine, file_of
from lecture08.engine.devices import hardware_of, pick_device, within_gpu_memory
from lecture08.engine.events import Tally
from lecture08.engine.processes import Pool, RemoteCall
from lecture08.errors import LessonError
from lecture08.knobs import CORES, TrainingKnobs

import numpy as np

T = TypeVar("T", bound=Hashable)  # a trial, such as a GRUTrial
Work = Callable[[list[T]], list[Outcome]]  # trains or scores a stack in this process
RemoteWork = RemoteCall[list[T], list[Outcome]]  # does the same in a helper process
Finished = Generator[tuple[list[T], list[Outcome]], None, None]  # each stack with its outcomes

# Helper processes take time to start. That pays only for more than this many seconds of work.
WORTH_HELP = 5
# Outcomes are stored by trial and task. The task is this for training, and for scoring it is a
# digest of the reviews that are scored.
TRAINING = ""


class Training(TypedDict):
    """How the training went. These keys go into a lesson's results."""

    device: str
    hardware: str
    engine: Literal["stacked", "plain"]
    edited: str | None  # the names of the file and the function that are not as shipped
    trained: int
    reused: int  # the number of trials that came from the cache
    seconds: float


def engine_sources() -> list[Path]:
    """The files of the engine. An edit to any of them makes the cache start afresh."""
    return sorted(Path(__file__).parent.glob("*.py"))


class Trainer(ABC, Generic[T]):
    """Trains each trial once, and takes from the cache what an earlier run has trained.

    `plain` is the module of training code that students edit, or its name. `data` is whatever the
    trials are trained and validated on, and serves only as a part of their cache key.
    """

    MIRRORS: str  # the fingerprint of the module that the stacked engine is a copy of
    # The shipped values of the module's constants that the stacked engine follows at any value.
    CONSTANTS: ClassVar[dict[str, int]] = {}
    FUNCTION = ""  # the fingerprint of the script's function that the stacked engine copies

    def __init__(self, k: TrainingKnobs, plain: ModuleType | str, data: object) -> None:
        self.k = k
        self.plain = plain

        # Choosing the device loads torch, which a run from the cache never needs. So the CPU is
        # assumed until something has to be trained, unless torch is loaded or CUDA is demanded.
        self.hardware = "CPU"
        if "torch" in sys.modules or k.device == "cuda":
            _ = self.device  # This also sets self.hardware.

        versions = (version("torch"), np.__version__, platform.machine())
        self.context = digest(data, versions, [path.read_bytes() for path in engine_sources()])
        self.hardware_used: set[str] = set()  # by the trials so far, the cached ones too
        self.uncacheable = False  # whether results depend on something that is not in their key
        self.code_versions: dict[str, Code] = {}  # by their key
        self.notices_given: set[str] = set()

        self.pool = Pool()
        self.stop = threading.Event()  # tells a stack to give up at its next step
        self.tally = Tally(total=0, work=0)

        self.trained = 0
        self.reused = 0
        self.seconds = 0.0  # the time spent in `run`
        self.training_seconds = 0.0  # the same, without loading torch or looking in the cache
        self.requested_cost = 0.0  # of all the trials that have been asked for so far

        events.listener.uses(file_of(plain))
        self.use(self.examine_code())
        cache = self.cache
        if cache:
            cache.tidy()

    # What a subclass supplies.

    @abstractmethod
    def train_plain(self, trial: T) -> Outcome:
        """Train one trial with the user's own code."""

    # The next three are needed only where the code can be stacked.

    def train_stacked(self, trials: list[T]) -> list[Outcome]:
        """Train one stack on the stacked engine."""
        raise NotImplementedError

    def shape(self, trial: T) -> tuple[int, Hashable]:
        """The trial's padded width, and whatever else the trials of one stack must share."""
        raise NotImplementedError

    def capacity(self, trial: T) -> int:
        """How many such trials a stack may hold."""
        raise NotImplementedError

    def cost(self, trial: T) -> float:
        """Roughly how many seconds the trial takes on one core of a slow laptop."""
        return 1

    def planned_cost(self) -> float:
        """The `cost` of all the trials that the lesson will ask for, as far as its knobs tell."""
        return 0

    def remote_training(self) -> RemoteWork[T] | None:
        """How a helper process trains a stack, or None if it cannot."""
        return None

    def stays_here(self, trial: T) -> bool:
        """Whether only this process can train the trial."""
        return False

    # Which code trains, on which device and engine.

    @cached_property
    def device(self) -> str:
        """The device, "cpu" or "cuda". It is chosen on first use, which loads torch."""
        device = pick_device(self.k.device)
        self.hardware = hardware_of(device)
        return device

    @property
    def device_chosen(self) -> bool:
        return "device" in vars(self)  # A cached_property keeps its value there.

    @property
    def edited(self) -> bool:
        return bool(self.code.edited)

    @property
    def stacked(self) -> bool:
        """Whether the stacked engine is in use."""
        return self.code.stackable and self.k.engine != "plain"

    def examine_code(self, function: Callable[..., Any] | None = None) -> Code:
        """The training code as it is loaded now. A notebook can change it between two calls.

        A version that was met before is returned again, with the trials that it has finished.
        """
        code = examine(self.plain, self.MIRRORS, self.CONSTANTS, function, self.FUNCTION)
        code = self.code_versions.setdefault(code.key, code)
        code.function = function
        return code

    def use(self, code: Code) -> None:
        """Work with this version of the code from now on, and tell the user what that means."""
        self.code = code
        if self.k.engine == "stacked" and not code.stackable:
            if code.edited:
                ignored = "the edits to " + " and ".join(code.edited)
            else:
                ignored = " and ".join(code.unstackable_names)
            raise LessonError(f"--engine stacked would ignore {ignored}; use auto or plain")
        if code.edited:
            self.notice("edited", file=code.edited)
        elif code.unstackable_names:
            self.notice("beyond_stacks", names=code.unstackable_names)
        if code.why_uncacheable:
            self.stop_caching(code.why_uncacheable)

    def notice(self, key: str, **values: object) -> None:
        """Give the user a notice, unless this trainer has given the same one before."""
        notice = repr((key, values))
        if notice not in self.notices_given:
            self.notices_given.add(notice)
            events.listener.notice(key, **values)

    # The cache.

    @property
    def done(self) -> dict[tuple[Hashable, str], Outcome]:
        """The outcomes that the code in use has in memory, by (trial, task)."""
        return self.code.done

    @property
    def cache(self) -> Cache | None:
        """The cache for the code, hardware and engine in use, or None if none may be used."""
        if self.k.no_cache or self.uncacheable:
            return None
        torch = sys.modules.get("torch")  # Only a loaded torch can have another default dtype.
        dtype = str(torch.get_default_dtype()) if torch else "torch.float32"
        return Cache((self.context, self.code.key, self.hardware, self.stacked, dtype))

    def stop_caching(self, cause: str) -> None:
        """From now on, train everything afresh and in this process."""
        if not self.uncacheable:
            self.notice("not_cached", cause=cause)
        self.uncacheable = True

    def config_digest(self, config: Mapping[str, object]) -> str:
        """A digest of a configuration, whose values may be any objects, such as classes.

        A value that may hold state turns the cache off. The digest then holds for this run only.
        """
        try:
            return loaded.Description().digest(sorted(config.items()))
        except loaded.Unknown as unknown:
            self.stop_caching(str(unknown))
            return digest([(name, repr(value), id(value)) for name, value in config.items()])

    def load_cached(
        self, trials: Iterable[T], task: str, each: Callable[[T], None] | None
    ) -> list[T]:
        """Put the trials' cached outcomes into `done`. Returns the trials that still have none.

        `each` is a callback, which is given every trial that does have an outcome.
        """
        cache = self.cache
        missing = []
        for trial in trials:
            key = (trial, task)
            if cache and key not in self.done:
                outcome = cache.load(key)
                if outcome:
                    self.done[key] = outcome
                    self.hardware_used.add(self.hardware)
            if key not in self.done:
                missing.append(trial)
            elif each:
                each(trial)
        return missing

    # Running trials.

    def run(self, trials: Sequence[T], each: Callable[[T], None] | None = None) -> list[Outcome]:
        """Train the trials, and return their outcomes in order.

        `each` is a callback, which is given every trial as soon as that has its outcome.
        """
        started = time.perf_counter()
        done_before = len(self.done)

        cost = sum(map(self.cost, trials))
        self.requested_cost += cost
        later_cost = max(self.planned_cost() - self.requested_cost, 0)
        later_ratio = later_cost / cost if cost else later_cost
        trained = self.fill(
            trials,
            task=TRAINING,
            work=self.train_here,
            label="training",
            each=each,
            make_remote_work=self.remote_training,
            later_ratio=later_ratio,
        )

        reused = len(self.done) - done_before - trained
        if reused and self.edited:
            self.notice("edit_cached")
        if trained:
            self.training_seconds += self.tally.elapsed()
        self.trained += trained
        self.reused += reused
        self.seconds += time.perf_counter() - started
        return [self.done[trial, TRAINING] for trial in trials]

    def train_here(self, stack: list[T]) -> list[Outcome]:
        if self.stacked:
            return self.train_stacked(stack)
        [trial] = stack
        return [self.train_plain(trial)]

    def fill(
        self,
        trials: Sequence[T],
        task: str,
        work: Work[T],
        label: str,
        each: Callable[[T], None] | None = None,
        make_remote_work: Callable[[], RemoteWork[T] | None] | None = None,
        later_ratio: float = 0,
    ) -> int:
        """Put `done[trial, task]` in place for every trial, from the cache or else by `work`.

        Returns the number of trials that needed `work`. `label` is the progress bar's.
        `each` is a callback, which is given every trial as soon as that has its outcome.
        `make_remote_work` may load torch, so it is called only if there is work to do.
        `later_ratio` is the work that the run expects after this call, as a multiple of this one's.
        """
        distinct_trials = dict.fromkeys(trials)
        missing = self.load_cached(distinct_trials, task, each)
        if not missing:
            return 0

        cost = sum(map(self.cost, missing))
        tally = Tally(total=len(missing), work=cost, later=cost * later_ratio)
        self.tally = tally
        with events.listener.watch(tally, label), within_gpu_memory():
            # The helpers start first, so that they load torch while this process does.
            if make_remote_work and task == TRAINING:
                self.start_helpers(len(missing), cost, later_ratio)
            if not self.device_chosen and self.device != "cpu":
                # The CPU was assumed so far. A GPU needs no helpers, and has other cache keys.
                self.pool.stop()
                missing = self.load_cached(missing, task, each)
            worker.warm_up(self.stacked)

            if missing and task == TRAINING:
                self.hardware_used.add(self.hardware)
            cache = self.cache
            tally.start()
            remote_work = make_remote_work() if make_remote_work else None
            with closing(self.finished(missing, work, remote_work)) as finished_stacks:
                for stack, outcomes in finished_stacks:
                    for trial, outcome in zip(stack, outcomes, strict=True):
                        self.done[trial, task] = outcome
                        # This very trial may have turned the cache off, by opening a file, say.
                        if cache and not self.uncacheable:
                            cache.save((trial, task), outcome)
                        tally.count += 1
                        tally.done += self.cost(trial)
                        if each:
                            each(trial)
        return len(missing)

    def start_helpers(self, trial_count: int, cost: float, later_ratio: float) -> None:
        """Start helper processes, if they may be used and the run has enough work for them."""
        if self.hardware != "CPU" or self.uncacheable:
            return
        cost_of_rest_of_run = cost * (1 + later_ratio)
        if cost_of_rest_of_run > WORTH_HELP:
            # Each later call of this size will have at least one more trial to share out.
            processes = min(self.k.jobs, trial_count + round(later_ratio))
            self.pool.start(processes - 1)  # This process is one of them.

    def stacks(self, trials: Sequence[T]) -> list[list[T]]:
        """Group trials of the same shape into stacks. The costliest stack comes first.

        A GPU is fastest with few large stacks, so there trials of all widths go together. A
        trial's rounding errors then depend on the others in its stack.
        """
        groups = defaultdict(list)
        widest_first = sorted(trials, key=lambda trial: self.shape(trial)[0], reverse=True)
        for trial in widest_first:
            width, rest_of_shape = self.shape(trial)
            if self.device != "cpu":
                width = 0  # so that all widths fall into one group
            groups[width, rest_of_shape].append(trial)

        stacks = []
        for group in groups.values():
            # Split the group evenly into as few stacks as will hold it.
            capacity = max(1, self.capacity(group[0]))
            stack_count = math.ceil(len(group) / capacity)
            bounds = [len(group) * i // stack_count for i in range(stack_count + 1)]
            stacks += [group[start:end] for start, end in pairwise(bounds)]
        return sorted(stacks, key=self.cost_of_stack, reverse=True)

    def cost_of_stack(self, stack: list[T]) -> float:
        return sum(map(self.cost, stack))

    def finished(
        self, trials: list[T], work: Work[T], remote_work: RemoteWork[T] | None = None
    ) -> Finished[T]:
        """Do the work on the trials, and yield each stack with its outcomes as it finishes."""
        self.stop.clear()
        if self.stacked:
            stacks = self.stacks(trials)
        else:
            stacks = [[trial] for trial in sorted(trials, key=self.cost, reverse=True)]
        helpers = [helper for helper in self.pool.helpers if helper.alive] if remote_work else []
        processes = min(1 + len(helpers), len(stacks), CORES)
        watched_code = self.code.watched if remote_work else ()
        tally = self.tally

        def work_here(stack: list[T]) -> list[Outcome]:
            cost = self.cost_of_stack(stack)
            tally.running = cost
            tally.lanes = 1 if self.pool.failed else processes
            with worker.trial_conditions(self.stacked, watched_code) as dependencies:
                outcomes = work(stack)
            if dependencies:
                self.stop_caching(dependencies[0])
            tally.own += cost
            tally.part = max(tally.part - cost, 0)  # This stack now counts in `own` instead.
            return outcomes

        is_untried_edit = self.edited and not self.done
        if remote_work and is_untried_edit and stacks:
            # The first stack of edited code runs alone, to see whether the rest may be shared out.
            first = stacks.pop(0)
            yield first, work_here(first)

        own_stacks = [stack for stack in stacks if self.stays_here(stack[0])]
        worth_sharing = bool(helpers) and len(stacks) > max(len(own_stacks), 1)
        if remote_work and worth_sharing and not self.uncacheable:
            yield from self.pool.share(stacks, work_here, remote_work, self.stacked, own_stacks)
            if self.pool.failed:
                self.notice("one_process")
        elif self.stacked and not remote_work:
            yield from self.on_threads(stacks, work_here)
        else:
            for stack in stacks:
                yield stack, work_here(stack)

    def on_threads(self, stacks: list[list[T]], work: Work[T]) -> Finished[T]:
        """Do the work on threads. That suits scoring, whose few large operations free the GIL."""
        import torch

        torch_threads = torch.get_num_threads()
        torch.set_num_threads(1)
        executor = ThreadPoolExecutor(self.k.jobs if self.device == "cpu" else 1)
        try:
            stack_by_future = {executor.submit(work, stack): stack for stack in stacks}
            for future in as_completed(stack_by_future):
                yield stack_by_future[future], future.result()
        finally:
            self.stop.set()  # After Ctrl-C, this makes the threads give up at their next step.
            executor.shutdown(cancel_futures=True)
            torch.set_num_threads(torch_threads)

    # Reporting.

    def add_progress(self, share: float) -> None:
        """Note that the stack in this process has done another `share` of its work."""
        self.tally.part += share * self.tally.running

    def time_from_scratch(self) -> float:
        """The seconds that all the trials so far would take to train without the cache.

        A run that trained most of them measures this, and saves it in the cache for later runs.
        Without any measurement, it is estimated from the trials' `cost`.
        """
        cache = self.cache
        key = ("seconds", f"{self.requested_cost:.6g}", self.k.jobs)
        if self.trained > self.reused:
            seconds = self.training_seconds * (self.trained + self.reused) / self.trained
            if cache:
                cache.save(key, {"seconds": np.array(seconds)})
            return seconds
        earlier_timing = cache.load(key) if cache else None
        if earlier_timing:
            return float(earlier_timing["seconds"])
        return self.requested_cost / min(self.k.jobs, CORES)

    def summary(self) -> Training:
        """Where the trials were trained. Those from the cache may have had another device."""
        hardware = sorted(self.hardware_used or {self.hardware})
        return {
            "device": "cpu" if hardware == ["CPU"] else "cuda",
            "hardware": " + ".join(hardware),
            "engine": "stacked" if self.stacked else "plain",
            "edited": ", ".join(self.code.edited) if self.edited else None,
            "trained": self.trained,
            "reused": self.reused,
            "seconds": self.seconds,
        }
