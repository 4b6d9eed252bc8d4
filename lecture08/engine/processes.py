"""Sharing jobs between the lesson's own process and helper processes, which run worker.py.

Threads would not do: they would take turns at the GIL, and the plain engine draws from torch's one
global random generator. On every system, a helper is a new Python that never imports the script.

The lesson's process does jobs too. So nothing waits for a helper to start, and a job that fails in
a helper is done again in the lesson's process, where the user can see its traceback.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

from lecture08.engine import loaded, worker

Job = TypeVar("Job")
Result = TypeVar("Result")

# On Windows, Ctrl-C cannot interrupt a wait on a queue, so no wait lasts longer than this.
POLL_SECONDS = 0.2


class RemoteCall(NamedTuple, Generic[Job, Result]):
    """How a job is done in a helper. Its result is `finish(job, function(*arguments(job)))`."""

    function: Callable[..., Any]  # is sent once to each helper, and runs there
    arguments: Callable[[Job], tuple[Any, ...]]  # runs in the lesson's process
    finish: Callable[[Job, Any], Result]  # runs in the lesson's process
    code: object = ()  # the user's code that `function` runs, which must be the same in a helper


class Reply(NamedTuple):
    """What a function returned in a helper, and what it printed."""

    value: Any
    stdout: str
    stderr: str


class HelperFailed(Exception):
    """A helper could not do what it was asked."""


class Helper:
    """One helper process."""

    def __init__(self) -> None:
        python_path = os.pathsep.join(os.path.abspath(folder) for folder in sys.path)
        self.process = subprocess.Popen(
            # -P keeps the current folder off the path, so that the helper has the lesson's path.
            [sys.executable, "-P", "-m", worker.__name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": python_path, "OMP_NUM_THREADS": "1"},
            # Ctrl-C must go to the lesson alone, which then ends its helpers.
            start_new_session=True,  # on Linux and macOS
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # on Windows
        )
        self.pipe_lock = threading.Lock()
        # The process is ended by `stop()`, or when this object is collected, or when Python exits.
        self.stop = weakref.finalize(self, kill, self.process)
        all_helpers.add(self)

    @property
    def alive(self) -> bool:
        """Whether the helper has not been stopped. Its process may still have died."""
        return self.stop.alive

    def ask(self, request: bytes) -> Reply:
        """Have the helper call a pickled function, and wait for its reply."""
        assert self.process.stdin and self.process.stdout
        try:
            pickle.dump(request, self.process.stdin)
            self.process.stdin.flush()
            reply = pickle.load(self.process.stdout)
        except Exception:  # The process has died, or has been stopped.
            raise HelperFailed from None
        if reply is None:
            raise HelperFailed
        return Reply(*reply)


all_helpers: weakref.WeakSet[Helper] = weakref.WeakSet()


spares: list[Helper] = []  # started early, for the next Pool that wants a helper


def start_spare(modules: Sequence[str]) -> None:
    """Start one helper now, and have it import these modules while this process does the same."""
    if any(helper.alive for helper in spares):
        return

    def load(helper: Helper) -> None:
        with helper.pipe_lock, suppress(HelperFailed):
            helper.ask(pickle.dumps(partial(worker.preload, modules)))

    with suppress(OSError):
        spares[:] = [Helper()]
        threading.Thread(target=load, args=spares[:], daemon=True).start()


def kill(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    # Leaving a `with` block on the process closes its pipes, and waits for it to end.
    with suppress(OSError, ValueError), process:
        pass


def stop_all() -> None:
    for helper in list(all_helpers):
        helper.stop()


def setup_request(call: RemoteCall[Any, Any], stacked: bool) -> bytes | None:
    """The request that sets a helper up. None if the code cannot be sent, or cannot be checked."""
    import cloudpickle
    import torch

    try:
        description = loaded.Description()
        code_digest = description.digest(call.code)
        members = {name: loaded.members(module) for name, module in description.modules.items()}
        setup = worker.Setup(
            function=call.function,
            stacked=stacked,
            default_dtype=torch.get_default_dtype(),
            module_members=members,
            code=call.code,
            code_digest=code_digest,
        )
        return cloudpickle.dumps(partial(worker.set_up, setup))
    except Exception:
        return None


class JobQueue(Generic[Job]):
    """The jobs that the lesson's process and its helpers are working through together."""

    def __init__(self, jobs: Sequence[Job], own: Sequence[Job]) -> None:
        self.own = deque(own)  # those of the jobs that no helper may take
        self.waiting = deque(job for job in jobs if job not in own)
        # The jobs that are back from the helpers, each with its reply, or None if it failed.
        self.returned: queue.Queue[tuple[Job, Reply | None]] = queue.Queue()

    def take(self) -> Job | None:
        """The next job that nobody has begun, or None if there is none. Any thread may ask."""
        try:
            return self.waiting.popleft()
        except IndexError:
            return None

    def next_for_lesson(self) -> tuple[Job, Reply | None]:
        """A job with a helper's reply, or with None if the lesson's process is to do it."""
        while True:
            if self.returned.empty():
                job = self.own.popleft() if self.own else self.take()
                if job is not None:
                    return job, None
            with suppress(queue.Empty):
                return self.returned.get(timeout=POLL_SECONDS)


class Pool:
    """The helpers of one trainer."""

    def __init__(self) -> None:
        self.helpers: list[Helper] = []
        self.failed = False  # true once the code could not be set up in a helper

    def start(self, count: int) -> None:
        """Start helpers until there are `count`, or as many as the system allows."""
        if len(self.helpers) < count and spares:
            self.helpers.append(spares.pop())
        self.helpers = [helper for helper in self.helpers if helper.alive]
        with suppress(OSError):
            while len(self.helpers) < count and not self.failed:
                self.helpers.append(Helper())

    def stop(self) -> None:
        for helper in self.helpers:
            helper.stop()
        self.helpers = []

    def share(
        self,
        jobs: Sequence[Job],
        do_here: Callable[[Job], Result],
        call: RemoteCall[Job, Result],
        stacked: bool,
        own: Sequence[Job] = (),
    ) -> Iterator[tuple[Job, Result]]:
        """Yield each job with its result, as it finishes here or in a helper.

        `do_here` does a job in this process, and `call` says how a helper does the same. Those
        of the jobs that are in `own` are always done here.
        """
        job_queue = JobQueue(jobs, own)
        setup = setup_request(call, stacked)
        if setup is None:
            self.failed = True
        else:
            for helper in self.helpers:
                feed = partial(self.feed, helper, setup, call, job_queue)
                threading.Thread(target=feed, daemon=True).start()

        try:
            for _ in range(len(jobs)):
                job, reply = job_queue.next_for_lesson()
                if reply is None:
                    yield job, do_here(job)
                else:
                    print(reply.stdout, end="", flush=True)
                    print(reply.stderr, end="", file=sys.stderr, flush=True)
                    yield job, call.finish(job, reply.value)
        except BaseException:  # such as Ctrl-C, or an error in the user's code
            job_queue.waiting.clear()
            self.stop()
            raise

    def feed(
        self, helper: Helper, setup: bytes, call: RemoteCall[Job, Any], job_queue: JobQueue[Job]
    ) -> None:
        """Set a helper up, and hand it jobs until none is left or one fails. Runs on a thread."""
        import cloudpickle

        # The thread of an earlier `share` may still be waiting for this helper to start.
        with helper.pipe_lock:
            try:
                if job_queue.waiting:
                    helper.ask(setup)
            except HelperFailed:
                if helper.alive:  # It is no failure if we have stopped the helper ourselves.
                    self.failed = True
                return

            while True:
                job = job_queue.take()
                if job is None:
                    return
                try:
                    request = cloudpickle.dumps(partial(worker.do_job, *call.arguments(job)))
                    reply = helper.ask(request)
                except Exception:  # The lesson's process will do this job itself.
                    job_queue.returned.put((job, None))
                    return
                job_queue.returned.put((job, reply))
