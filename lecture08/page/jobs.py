"""Runs the lessons for the page, each in a process of its own, and a few at a time.

order.py defines what is passed to and fro, and shoot.py is what each process runs.
"""

import os
import pickle
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import replace

from lecture08.files import catalogue
from lecture08.knobs import CORES, shell
from lecture08.page.order import NOT_A_LESSON, Order, Shot
from lecture08.show.progress import progress

AT_ONCE = min(CORES, 4)  # how many lessons run at a time


class Job:
    """The process that runs one lesson, and then each stop (slider position) of its what-if."""

    def __init__(self, order: Order) -> None:
        self.order = order
        self.stops_left = list(order.stops)  # all but those that have crashed a process
        self.process: subprocess.Popen[bytes] | None = None

    def command(self, flags: Sequence[str]) -> str:
        """The script's command line with these flags, as a reader would type it."""
        return shell(["python", self.order.script.name, *flags])

    def start(self) -> None:
        file = self.order.folder / "order"
        file.write_bytes(pickle.dumps(replace(self.order, stops=self.stops_left)))
        variables = dict(PYTHONPATH=catalogue.python_path(), LECTURE08_COMMAND=self.command([]))
        line = [sys.executable, "-P", "-m", "lecture08.page.shoot", str(file)]
        self.process = subprocess.Popen(line, env=os.environ | variables, stdout=subprocess.DEVNULL)

    def is_running(self) -> bool:
        """Whether the job is still at work. This also deals with a process that has ended.

        If the lesson itself failed, the whole command exits. If a stop crashed the process, the
        process is started again without that stop.
        """
        assert self.process
        status = self.process.poll()
        if status is None:
            return True
        if not self.order.lesson_file.exists() and status != NOT_A_LESSON:
            sys.exit(status or 1)
        reached = [stop for stop in self.stops_left if self.order.start_mark(stop).exists()]
        if self.order.stops_file.exists() or not reached:
            return False
        crashed = reached[-1]
        self.stops_left.remove(crashed)
        self.start()
        return True

    def runs_done(self) -> int:
        """How many runs have finished. A stop has finished once the next one has started."""
        order = self.order
        files = [order.lesson_file, *map(order.start_mark, order.stops[1:])]
        if order.stops:
            files.append(order.stops_file)
        return sum(file.exists() for file in files)

    def lesson(self) -> Shot | None:
        """The lesson's result, or None if the script is not a lesson."""
        file = self.order.lesson_file
        return pickle.loads(file.read_bytes()) if file.exists() else None

    def stops(self) -> dict[str, Shot]:
        file = self.order.stops_file
        return pickle.loads(file.read_bytes()) if file.exists() else {}


def run_all(jobs: Sequence[Job], lang: str) -> None:
    waiting = list(jobs)
    running: list[Job] = []
    done = 0  # runs, of lessons and of stops
    total = sum(1 + len(job.order.stops) for job in jobs)
    with progress(total, lang, "working") as advance:
        try:
            while waiting or running:
                # The first runs alone until it has a result, so that a bad flag is refused once.
                while waiting and len(running) < (AT_ONCE if done else 1):
                    running.append(waiting.pop(0))
                    running[-1].start()
                time.sleep(0.05)
                running = [job for job in running if job.is_running()]
                while done < sum(job.runs_done() for job in jobs):
                    done += 1
                    advance()
        finally:
            for job in jobs:
                if job.process:
                    job.process.kill()
                    job.process.wait()
