"""What the engine reports while it works. Whoever listens puts it into words."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Tally:
    """How far a job has come. Work is in any unit: only its ratios count."""

    total: int  # things to do
    work: float  # in all of them
    later: float = 0  # work that the run expects after this job
    count: int = 0
    done: float = 0
    lanes: int = 1  # processes that share the job. The pace is measured in this one
    own: float = 0  # work finished in this one
    running: float = 0  # the size of what it is working on
    part: float = 0  # and how much of that it has done, if it can tell
    started: float | None = None

    def start(self) -> None:
        self.started = time.monotonic()

    def elapsed(self) -> float:
        return 0 if self.started is None else time.monotonic() - self.started

    def seconds_left(self, whole_run: bool = False) -> float | None:
        """At the pace so far. Until something is done, that is the best pace still possible."""
        measured = self.own + self.part or self.running
        if not measured or self.elapsed() < 1:
            return None
        left = max(self.work - self.done - self.part, 0) + self.later * whole_run
        return left * self.elapsed() / (measured * self.lanes)


class Listener:
    """This one says nothing."""

    def watch(self, tally: Tally, label: str) -> AbstractContextManager[None]:
        """A job runs inside this context, and keeps its tally up to date."""
        return nullcontext()

    def notice(self, key: str, **values: object) -> None:
        """Something that the user should know now."""

    def uses(self, file: Path) -> None:
        """The training depends on this file of the user's."""


listener = Listener()


@contextmanager
def heard_by(new: Listener) -> Iterator[None]:
    global listener
    old, listener = listener, new
    try:
        yield
    finally:
        listener = old
