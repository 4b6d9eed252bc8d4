"""What the handout asks of a lesson's process (an Order), and what it gets back (Shots).

A *what-if* is a slider on the page. Each of its *stops* is a run with one knob changed.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lecture08.page.pictures import Picture
from lecture08.record import Record

NOT_A_LESSON = 3  # an exit status


class StopOrder(NamedTuple):
    """One position of a what-if's slider."""

    value: str  # as the slider shows it
    flags: list[str]


@dataclass
class Order:
    """The runs that one process is to make, and where it puts their results."""

    script: Path
    flags: list[str]
    stops: list[StopOrder]
    figure: str  # the name of the figure that the what-if shows
    folder: Path  # empty at first, for the results

    @property
    def lesson_file(self) -> Path:
        """The file for the lesson's own Shot, pickled."""
        return self.folder / "lesson"

    @property
    def stops_file(self) -> Path:
        """The file for a pickled dict, from the value of each stop that ran to its Shot."""
        return self.folder / "stops"

    def start_mark(self, stop: StopOrder) -> Path:
        """An empty file, which says that the process has reached this stop."""
        return self.folder / f"started {stop.value}"


class Shot(NamedTuple):
    """A snapshot of one finished run: its record, and its figures by name."""

    record: Record
    pictures: dict[str, Picture]
