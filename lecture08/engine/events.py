"""What the engine reports while it works: its progress, and notices for the user.

The engine calls the methods of `listener`. During a lesson, that is an Announcer from
show/progress.py, which prints the notices and draws the progress bar.
"""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Tally:
    """The progress of a job that consists of items, such as trials.

    Items differ in size, so the time left is estimated from their *work*: their size in
    any one unit, such as estimated seconds.
    """

    total: int  # the number of items
    work: float  # the work of all the items
    later: float = 0  # the work that the run expects after this job
    count: int = 0  # the number of finished items
    done: float = 0  # the work of the finished items
    lanes: int = 1  # the number of processes that share the job
    # The speed is measured in this process alone, from `own`, `running` and `part`.
    own: float = 0  # the work that this process has finished
    running: float = 0  # the work of the items that this process is busy with
    part: float = 0  # how much of `running` is done, if the engine reports that
    started: float | None = None  # by time.monotonic

    def start(self) -> None:
        self.started = time.monotonic()

    def elapsed(self) -> float:
        return 0 if self.started is None else time.monotonic() - self.started

    def seconds_left(self, whole_run: bool = False) -> float | None:
        """The time left of the job, or of the whole run. None if it is too early to tell."""
        measured_work = self.own + self.part
        if not measured_work:
            # Nothing is finished yet. At best, the running items are just about to be.
            measured_work = self.running
        if not measured_work or self.elapsed() < 1:
            return None
        work_left = max(self.work - self.done - self.part, 0)
        if whole_run:
            work_left += self.later
        return work_left * self.elapsed() / (measured_work * self.lanes)


class Listener:
    """Receives the engine's reports. This base class ignores them."""

    def watch(self, tally: Tally, label: str) -> AbstractContextManager[None]:
        """A context for a job to run in. The job keeps its tally up to date meanwhile."""
        return nullcontext()

    def notice(self, key: str, **values: object) -> None:
        """Tell the user something now. `key` names the sentence, and `values` fill its fields."""

    def uses(self, file: Path) -> None:
        """Note that the training depends on this file of the user's."""


listener = Listener()


@contextmanager
def heard_by(new: Listener) -> Iterator[None]:
    """Send the engine's reports to the `new` listener for the length of a `with` block."""
    global listener
    previous = listener
    listener = new
    try:
        yield
    finally:
        listener = previous
