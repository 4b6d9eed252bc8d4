"""Sharing jobs between the lesson's own process and helper processes.

Threads would take turns at Python's lock, and plain code draws from torch's one global random
stream. Helpers are started afresh, as on Windows and macOS, and never import the script.

The lesson's process works too. So nothing waits for a helper to start, and whatever fails in a
helper is done again where the user can see its traceback.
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

J = TypeVar("J")
R = TypeVar("R")


class Portable(NamedTuple, Generic[J, R]):
    """How a helper does a job: result(job, run(*arguments(job)))."""

    run: Callable[..., Any]  # is sent once to each helper
    arguments: Callable[[J], tuple[Any, ...]]
    result: Callable[[J, Any], R]
    code: object = ()  # the user's code in `run`, which must be the same there as it is here


class Failed(Exception):
    """A helper could not do what it was asked."""


class Helper:
    def __init__(self) -> None:
        path = os.pathsep.join(os.path.abspath(folder) for folder in sys.path)
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", worker.__name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": path, "OMP_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C goes to the lesson alone, which then ends its helpers
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self.talking = threading.Lock()
        self.stop = weakref.finalize(self, end, self.process)
        running.add(self)

    def ask(self, request: bytes) -> tuple[Any, str, str]:
        """The result, and what was printed to standard output and standard error."""
        assert self.process.stdin and self.process.stdout
        try:
            pickle.dump(request, self.process.stdin)
            self.process.stdin.flush()
            worked, result, out, err = pickle.load(self.process.stdout)
        except Exception:  # it has died, or has been stopped
            raise Failed from None
        if not worked:
            raise Failed
        return result, out, err


running: weakref.WeakSet[Helper] = weakref.WeakSet()


def end(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    with suppress(OSError, ValueError), process:  # closes the pipes, and waits
        pass


def stop_all() -> None:
    for helper in list(running):
        helper.stop()


def assignment(portable: Portable[Any, Any], stacked: bool) -> bytes | None:
    """The request that sets a helper up. None if the code cannot be sent, or cannot be checked."""
    import cloudpickle
    import torch

    try:
        description = loaded.Description()
        digest = description.digest(portable.code)
        values = {name: loaded.members(module) for name, module in description.modules.items()}
        setting = stacked, torch.get_default_dtype(), values, portable.code, digest
        return cloudpickle.dumps(partial(worker.assign, portable.run, *setting))
    except Exception:
        return None


class Pool:
    def __init__(self) -> None:
        self.helpers: list[Helper] = []
        self.failed = False  # whether a helper could not take part

    def start(self, count: int) -> None:
        self.helpers = [helper for helper in self.helpers if helper.stop.alive]
        with suppress(OSError):  # then there are fewer
            while len(self.helpers) < count and not self.failed:
                self.helpers.append(Helper())

    def stop(self) -> None:
        for helper in self.helpers:
            helper.stop()
        self.helpers = []

    def share(
        self, jobs: Sequence[J], here: Callable[[J], R], portable: Portable[J, R], stacked: bool
    ) -> Iterator[tuple[J, R]]:
        """Yields each job with its result, as it finishes. `here` does a job in this process."""
        import cloudpickle

        waiting = deque(jobs)
        finished: queue.Queue[tuple[J, tuple[Any, str, str] | None]] = queue.Queue()
        setup = assignment(portable, stacked)

        def feed(helper: Helper, setup: bytes) -> None:
            with helper.talking:  # an earlier job's feeder may still be waiting for it to start
                try:
                    if waiting:
                        helper.ask(setup)
                except Failed:
                    self.failed = self.failed or helper.stop.alive
                    return
                while taken := take(waiting):
                    try:
                        request = partial(worker.do, *portable.arguments(taken[0]))
                        finished.put((taken[0], helper.ask(cloudpickle.dumps(request))))
                    except Exception:
                        finished.put((taken[0], None))
                        return

        self.failed = self.failed or not setup
        for helper in self.helpers if setup else []:
            threading.Thread(target=feed, args=(helper, setup), daemon=True).start()
        left = len(jobs)
        try:
            while left:
                if finished.empty() and (taken := take(waiting)):
                    job, reply = taken[0], None
                else:
                    try:
                        job, reply = finished.get(timeout=0.2)  # Windows cannot interrupt a wait
                    except queue.Empty:
                        continue
                left -= 1
                if reply is None:
                    yield job, here(job)
                else:
                    print(reply[1], end="", flush=True)
                    print(reply[2], end="", file=sys.stderr, flush=True)
                    yield job, portable.result(job, reply[0])
        except BaseException:
            waiting.clear()
            self.stop()
            raise


def take(waiting: deque[J]) -> tuple[J] | None:
    try:
        return (waiting.popleft(),)
    except IndexError:
        return None
