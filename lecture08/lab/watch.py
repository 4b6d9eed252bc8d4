"""A worker's life: it reports its CPU time, keeps within limits, and ends when the checker does."""

import json
import os
import shutil
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any

MEMORY, FILE_SIZE = 2 * 10**9, 10**8  # bytes
SAMPLE = 0.05  # seconds between two reports of the CPU time
Tell = Callable[..., None]


def limit_resources() -> None:
    """Windows has no such limits, and macOS ignores the one on memory."""
    if sys.platform != "win32":
        import resource

        limits = {resource.RLIMIT_DATA: MEMORY, resource.RLIMIT_FSIZE: FILE_SIZE}
        for kind, most in (limits | {resource.RLIMIT_CORE: 0}).items():
            with suppress(ValueError, OSError):
                resource.setrlimit(kind, (most, most))


def end_with_the_checker(scratch: str) -> None:
    """Our standard input closes when the checker ends, however that happens.

    A process of its own waits for that, since a long sum in C would hold up any thread. Windows
    cannot fork, and there the next report ends the worker.
    """
    if sys.platform != "win32" and os.fork() == 0:
        os.close(1)
        os.read(0, 1)
        shutil.rmtree(scratch, ignore_errors=True)
        os.killpg(0, signal.SIGKILL)


def report_cpu_time(tell: Tell) -> None:
    """Time in an import is left out: it depends on the disk and the library, not on the work."""
    main = threading.main_thread().ident or 0
    before = time.process_time()
    while True:
        time.sleep(SAMPLE)
        frames = traceback.walk_stack(sys._current_frames()[main])
        importing = any(f.f_code.co_filename.startswith("<frozen importlib") for f, _ in frames)
        now = time.process_time()
        tell(cpu=0 if importing else now - before, importing=importing)
        before = now


def start(scratch: str) -> Tell:
    """Returns the way to tell the checker something. The student gets no keyboard and no screen."""
    end_with_the_checker(scratch)
    pipe, lock = os.fdopen(os.dup(1), "w", encoding="ascii"), threading.Lock()
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)

    def tell(**event: Any) -> None:
        try:
            with lock:
                print(json.dumps(event, default=str), file=pipe, flush=True)
        except OSError:
            os._exit(1)

    threading.Thread(target=report_cpu_time, args=(tell,), daemon=True).start()
    limit_resources()
    return tell
