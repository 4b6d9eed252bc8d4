"""Progress on long work, on standard error: a bar in a terminal, an occasional line elsewhere."""

import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

from lecture08.engine.events import Listener
from lecture08.show.sentences import Text

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

T = TypeVar("T")
SECONDS_A_LINE = 3
showing = threading.Lock()


@contextmanager
def progress(total: int, lang: str, label: str) -> Iterator[Callable[[], None]]:
    """Yields a function to call each time one of `total` things is done."""
    if showing.locked():  # work inside other work: the outer bar covers it
        yield lambda: None
        return
    with showing:
        yield from display(total, lang, label)


def display(total: int, lang: str, label: str) -> Iterator[Callable[[], None]]:
    console = Console(stderr=True, force_jupyter=False)
    columns = "{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    bar = Progress(*columns, console=console, transient=True)
    task = bar.add_task(Text(lang)(label), total=total)
    if console.is_interactive:
        with bar:
            yield lambda: bar.advance(task)
        return
    last = time.monotonic()

    def advance() -> None:
        nonlocal last
        bar.advance(task)
        if time.monotonic() - last > SECONDS_A_LINE:
            last, state = time.monotonic(), bar.tasks[0]
            print(f"{state.description} {state.completed:.0f}/{total}", file=sys.stderr, flush=True)

    yield advance


def track(items: Sequence[T], lang: str) -> Iterator[T]:
    """Loop over `items`, showing progress."""
    if len(items) == 1:  # any bar inside it says more
        yield items[0]
        return
    with progress(len(items), lang, "working") as advance:
        for item in items:
            yield item
            advance()


class Announcer(Listener):
    """Puts what the engine reports into words."""

    def __init__(self, text: Text) -> None:
        self.text = text

    def progress(self, total: int, label: str) -> AbstractContextManager[Callable[[], None]]:
        return progress(total, self.text.lang, label)

    def notice(self, key: str, **values: object) -> None:
        print(self.text(key, **values), flush=True)
