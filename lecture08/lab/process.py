"""Running one worker process in a scratch folder, and stopping it when its time is up.

A *worker* runs one student's code. It reports each *step*: that a statement or a task has begun,
has failed or has finished.

This is not a sandbox: the student's code runs with the permissions of whoever started the check.
"""

import os
import queue
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal, NamedTuple

from lecture08.files.catalogue import python_path
from lecture08.lab.messages import CpuTime, Job, Message, Step, TaskFinished, TaskStarted, decode
from lecture08.lab.tasks import TASKS
from lecture08.lab.work import Work

STATEMENT_SECONDS = 15  # A statement outside the functions may use this much CPU time.
PATIENCE = 2  # On the wall clock, code is stopped after this many times its CPU limit.
IMPORT_SECONDS = 120  # Imports, and starting the process, may take this long on the wall clock.
# We look at the clock twice in this many seconds. A longer gap means that we were suspended, as by
# Ctrl-Z, so no more than this counts against the student from one look to the next.
MAX_SECONDS_PER_LOOK = 0.25
WORKER_ENVIRONMENT = {
    # These three make the results the same on every machine.
    "PYTHONHASHSEED": "0",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONUTF8": "1",
    "MPLBACKEND": "agg",  # A student's plt.show() must not open a window.
}
ENCODING_DECLARATION = re.compile(r"(?m)^[ \t]*#.*coding[:=].*")

# A worker may pass its CPU limit, pass its wall-clock limit, or end early. Each of the three names
# is also a sentence in lab.toml.
Failure = Literal["too_slow", "waits", "crashes"]
# Ctrl-C reaches only the main thread, which sets this to stop the threads that follow workers.
stopping = threading.Event()


class Run(NamedTuple):
    """The steps that a worker reported, and why it did not finish, if it did not."""

    steps: list[Step]
    failure: Failure | None


@dataclass
class Stopwatch:
    """The seconds that one step has taken so far."""

    is_importing: bool = False
    cpu: float = 0.0
    wall_in_imports: float = 0.0
    wall_outside_imports: float = 0.0

    def add_wall_time(self, seconds: float) -> None:
        if self.is_importing:
            self.wall_in_imports += seconds
        else:
            self.wall_outside_imports += seconds

    def time_out(self, cpu_limit: float) -> Failure | None:
        """Return the kind of time-out, if a limit has been passed."""
        if self.cpu > cpu_limit:
            return "too_slow"
        if self.wall_outside_imports > PATIENCE * cpu_limit:
            return "waits"
        if self.wall_in_imports > IMPORT_SECONDS:
            return "waits"
        return None


def cpu_limit(step: Step) -> float:
    """Return the seconds of CPU time that a worker has from this step until its next."""
    return TASKS[step.task].seconds if isinstance(step, TaskStarted) else STATEMENT_SECONDS


def kill(worker: "subprocess.Popen[bytes]") -> None:
    """End the worker and the processes that it has started. On Windows those live on."""
    with suppress(OSError):
        if sys.platform == "win32":
            worker.kill()
        else:
            os.killpg(worker.pid, signal.SIGKILL)
    worker.wait()


def read_messages(pipe: IO[bytes], inbox: "queue.Queue[Message | None]") -> None:
    """Put each message from the pipe into `inbox`, and then None when the pipe closes."""
    with pipe:
        for line in pipe:
            message = decode(line)
            if message is not None:
                inbox.put(message)
    inbox.put(None)


def follow(worker: "subprocess.Popen[bytes]", last_task: str) -> Run:
    """Collect the worker's steps until it finishes `last_task`, ends, or runs out of time."""
    inbox: queue.Queue[Message | None] = queue.Queue()
    threading.Thread(target=read_messages, args=(worker.stdout, inbox), daemon=True).start()
    steps: list[Step] = []
    stopwatch = Stopwatch(is_importing=True)  # The worker begins with its own imports.
    last_look = time.monotonic()
    while not stopping.is_set():
        try:
            message = inbox.get(timeout=MAX_SECONDS_PER_LOOK / 2)
            if message is None:  # The pipe has closed.
                break
        except queue.Empty:
            message = None
            if worker.poll() is not None:
                kill(worker)  # It has ended, but a process that it started may hold the pipe open.
        now = time.monotonic()
        elapsed = min(now - last_look, MAX_SECONDS_PER_LOOK)
        last_look = now

        if message is None:
            stopwatch.add_wall_time(elapsed)
        elif isinstance(message, CpuTime):
            stopwatch.cpu += message.seconds
            stopwatch.is_importing = message.importing
            stopwatch.add_wall_time(elapsed)
        else:
            steps.append(message)
            if isinstance(message, TaskFinished) and message.task == last_task:
                return Run(steps, failure=None)
            stopwatch = Stopwatch()

        limit = cpu_limit(steps[-1]) if steps else IMPORT_SECONDS
        time_out = stopwatch.time_out(limit)
        if time_out:
            return Run(steps, failure=time_out)
    return Run(steps, failure="crashes")


def write_helpers(folder: str, helpers: Mapping[str, str]) -> None:
    """Save the student's helper modules as UTF-8, without any comment that names an encoding."""
    for name, code in helpers.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(ENCODING_DECLARATION.sub("", code), "utf-8")


def run(work: Work, tasks: list[str], key: str, skip: list[int]) -> Run:
    """Check the tasks in a new worker, which leaves out the statements whose indices are `skip`."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        Job(work.cells, tasks, key, skip, scratch=folder).save()
        write_helpers(folder, work.helpers)
        worker = subprocess.Popen(
            # -B writes no bytecode, and -P keeps the student's modules from hiding ours.
            [sys.executable, "-B", "-P", "-m", "lecture08.lab.worker"],
            cwd=folder,
            env=os.environ | WORKER_ENVIRONMENT | {"PYTHONPATH": python_path()},
            stdin=subprocess.PIPE,  # The worker ends when this closes.
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        assert worker.stdin
        with worker.stdin:
            try:
                return follow(worker, last_task=tasks[-1])
            finally:
                kill(worker)
