"""Runs one lesson for the page, in a process of its own: `python -m lecture08.page.shoot FILE`.

FILE holds a pickled Order. To *shoot* a run is to save its record and its pictures, as a Shot, in
that order's folder.
"""

import pickle
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from lecture08.errors import command_line, printable, replacing
from lecture08.page import pictures
from lecture08.page.order import NOT_A_LESSON, Order, Shot
from lecture08.record import NotALesson, Record, Run, record_of


def run_script(script: Path, flags: list[str]) -> tuple[Record, Run[Any]]:
    runs: list[Run[Any]] = []
    record = record_of(script, *flags, then=runs.append)
    return record, runs[0]


def save(result: object, file: Path) -> None:
    with replacing(file) as draft:
        draft.write_bytes(pickle.dumps(result))


def shoot_lesson(order: Order) -> None:
    try:
        record, run = run_script(order.script, order.flags)
    except NotALesson as error:
        print(printable(f"Left out: {error}."), file=sys.stderr)
        sys.exit(NOT_A_LESSON)
    save(Shot(record, pictures.pictures_of(run)), order.lesson_file)


def shoot_stops(order: Order) -> None:
    """Shoot the what-if's stops. All run before any is drawn, since their figures share axes."""
    records = {}  # by the stop's value
    runs = []
    for stop in order.stops:
        order.start_mark(stop).touch()
        with suppress(Exception, SystemExit):  # a stop that fails is left out
            record, run = run_script(order.script, stop.flags)
            if pictures.has_figure(run, order.figure):
                records[stop.value] = record
                runs.append(run)
    drawn = pictures.on_the_same_axes(runs, order.figure)
    shots = {
        value: Shot(record, {order.figure: picture})
        for (value, record), picture in zip(records.items(), drawn, strict=True)
    }
    save(shots, order.stops_file)


def main(order: Order) -> None:
    sys.path.insert(0, str(order.script.parent))  # as if it had been started by itself
    with command_line():
        if not order.lesson_file.exists():
            shoot_lesson(order)
        shoot_stops(order)


if __name__ == "__main__":
    main(pickle.loads(Path(sys.argv[1]).read_bytes()))
