"""Setting up a worker process: its limits, its pipe to the runner, and how it ends.

The *worker* is this process, which runs a student's code. The *runner* is the one that started it.
"""

import os
import shutil
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from lecture08.lab import confinement, refusals
from lecture08.lab.messages import CpuTime, Job, Message, encode

MAX_MEMORY_BYTES = 2 * 10**9
MAX_FILE_BYTES = 10**8
SECONDS_BETWEEN_REPORTS = 0.05
STDIN = 0
STDOUT = 1
Send = Callable[[Message], None]


def limit_resources() -> None:
    """Limit the memory and the size of a written file, and turn core dumps off.

    Windows has no such limits, and macOS ignores the one on memory.
    """
    if sys.platform != "win32":
        import resource

        limits = {
            resource.RLIMIT_DATA: MAX_MEMORY_BYTES,
            resource.RLIMIT_FSIZE: MAX_FILE_BYTES,
            resource.RLIMIT_CORE: 0,
        }
        for kind, limit in limits.items():
            with suppress(ValueError, OSError):
                resource.setrlimit(kind, (limit, limit))


def end_with_the_runner(own_folder: Path) -> None:
    """Fork a watchdog that kills the worker and removes its folder when the runner ends.

    Our standard input closes when the runner ends, however that happens. The watchdog is a process
    because a long computation in C would hold up any thread. Windows cannot fork, so there the
    worker ends when its next message cannot be sent.
    """
    if sys.platform != "win32" and os.fork() == 0:  # Only the watchdog enters this block.
        os.close(STDOUT)
        os.read(STDIN, 1)  # Nothing is ever sent, so this waits until the runner ends.
        shutil.rmtree(own_folder, ignore_errors=True)
        os.killpg(0, signal.SIGKILL)  # Group 0 is our own, which holds the worker too.


def main_thread_is_importing() -> bool:
    current_frame = sys._current_frames()[threading.main_thread().ident or 0]
    filenames = [frame.f_code.co_filename for frame, _ in traceback.walk_stack(current_frame)]
    return any(filename.startswith("<frozen importlib") for filename in filenames)


def report_cpu_time(send: Send) -> None:
    """Keep telling the runner how much CPU time was used.

    Time in an import is left out: it depends on the disk and the library, not on the student.
    """
    before = time.process_time()
    while True:
        time.sleep(SECONDS_BETWEEN_REPORTS)
        importing = main_thread_is_importing()
        now = time.process_time()
        send(CpuTime(0.0 if importing else now - before, importing))
        before = now


def start(job: Job) -> Send:
    """Prepare this process for a student's code, and return the function that sends a message.

    The messages use a copy of the standard output. The student's own input and output are
    connected to the null device, so a `print` cannot be taken for a message.
    """
    own_folder = Path(job.scratch).parent
    end_with_the_runner(own_folder)  # first, so that the student's code cannot end the watchdog
    pipe = os.fdopen(os.dup(STDOUT), "w", encoding="ascii")
    lock = threading.Lock()
    null_device = os.open(os.devnull, os.O_RDWR)
    os.dup2(null_device, STDIN)
    os.dup2(null_device, STDOUT)

    def send(message: Message) -> None:
        try:
            with lock:
                print(encode(message), file=pipe, flush=True)
        except OSError:  # The runner has ended.
            os._exit(1)

    if job.confined:
        refusals.watch(confinement.confine(own_folder), job.scratch, report=send)
    threading.Thread(target=report_cpu_time, args=(send,), daemon=True).start()
    limit_resources()
    return send
