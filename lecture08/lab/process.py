"""Running one worker process in a scratch folder, and stopping it when its time is up.

A *worker* runs one student's code. It reports each *step*: that a statement or a task has begun,
has failed or has finished.
"""

import os
import queue
import re
import signal
import site
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Literal

from lecture08.files.catalogue import python_path
from lecture08.lab import confinement
from lecture08.lab.messages import (
    OUT_OF_MEMORY,
    CpuTime,
    Job,
    Message,
    Refused,
    Step,
    TaskFinished,
    TaskStarted,
    decode,
)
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
    "PIP_NO_INDEX": "1",  # Nor may `pip install` fetch anything.
    "USERNAME": "student",  # Some libraries ask who the user is.
}
# A worker inherits only these, which Python may need in order to start. Others may hold secrets.
INHERITED = "PATH", "PYTHONHOME", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT"
HOME_VARIABLES = "HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"
TEMPORARY_VARIABLES = "TMPDIR", "TEMP", "TMP"
ENCODING_DECLARATION = re.compile(r"(?m)^[ \t]*#.*coding[:=].*")

# A worker may pass its CPU limit or its wall-clock limit, fill its memory, or end early for another
# reason. Each of the names is also a sentence in lab.toml.
Failure = Literal["too_slow", "waits", "out_of_memory", "crashes"]
MAX_REFUSALS = 5  # Only the first few things that a lab is refused get a note.
# Ctrl-C reaches only the main thread, which sets this to stop the threads that follow workers.
stopping = threading.Event()


@dataclass
class Run:
    """What a worker reported, and why it did not finish, if it did not."""

    steps: list[Step] = field(default_factory=list)
    refusals: list[Refused] = field(default_factory=list)
    failure: Failure | None = None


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
    run = Run()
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
        elif isinstance(message, Refused):
            if message not in run.refusals and len(run.refusals) < MAX_REFUSALS:
                run.refusals.append(message)
            stopwatch.add_wall_time(elapsed)
        else:
            run.steps.append(message)
            if isinstance(message, TaskFinished) and message.task == last_task:
                return run
            stopwatch = Stopwatch()

        limit = cpu_limit(run.steps[-1]) if run.steps else IMPORT_SECONDS
        run.failure = stopwatch.time_out(limit)
        if run.failure:
            return run
    with suppress(subprocess.TimeoutExpired):
        worker.wait(MAX_SECONDS_PER_LOOK)
    run.failure = "out_of_memory" if worker.returncode == OUT_OF_MEMORY else "crashes"
    return run


def write_helpers(folder: Path, helpers: Mapping[str, str]) -> None:
    """Save the student's helper modules as UTF-8, without any comment that names an encoding."""
    for name, code in helpers.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(ENCODING_DECLARATION.sub("", code), "utf-8")


def environment_in(scratch: Path) -> dict[str, str]:
    """Make a worker's own home and temporary folder, and return its environment variables."""
    variables = {name: os.environ[name] for name in INHERITED if name in os.environ}
    for folder, names in ((".home", HOME_VARIABLES), (".tmp", TEMPORARY_VARIABLES)):
        (scratch / folder).mkdir()
        variables |= dict.fromkeys(names, str(scratch / folder))
    # Libraries from `pip install --user` are in the real home, so Python must be told of that.
    libraries = {"PYTHONPATH": python_path(), "PYTHONUSERBASE": site.getuserbase()}
    return variables | libraries | WORKER_ENVIRONMENT


def run(work: Work, tasks: list[str], key: str, skip: list[int], confined: bool) -> Run:
    """Check the tasks in a new worker, which leaves out the statements whose indices are `skip`.

    The worker is `confined` only where the system can do that.
    """
    confined = confined and confinement.landlock_version() > 0
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as own_folder:
        folder = Path(own_folder, "scratch").resolve()  # so that ".." is the worker's own too
        folder.mkdir()
        Job(work.cells, tasks, key, skip, str(folder), confined).save()
        write_helpers(folder, work.helpers)
        worker = subprocess.Popen(
            # -B writes no bytecode, and -P keeps the student's modules from hiding ours.
            [sys.executable, "-B", "-P", "-m", "lecture08.lab.worker"],
            cwd=folder,
            env=environment_in(folder),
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
