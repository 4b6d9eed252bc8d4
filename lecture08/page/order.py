"""What the handout asks of a lesson's process, and what it gets back."""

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
    script: Path
    flags: list[str]
    stops: list[StopOrder]
    figure: str  # the name of the one that the what-if shows
    folder: Path  # an empty one, for the results

    @property
    def lesson_file(self) -> Path:
        """It will hold a pickled Shot."""
        return self.folder / "lesson"

    @property
    def stops_file(self) -> Path:
        """It will hold a pickled dict, with the Shot of each stop that ran under its value."""
        return self.folder / "stops"

    def start_mark(self, stop: StopOrder) -> Path:
        """An empty file, which says that the process has reached this stop."""
        return self.folder / f"started {stop.value}"


class Shot(NamedTuple):
    record: Record
    pictures: dict[str, Picture]
