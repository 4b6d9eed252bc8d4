"""Progress on long work: a bar in a terminal or a notebook, and an occasional line elsewhere."""

import html
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, TypeVar

from lecture08.engine import events
from lecture08.engine.events import Listener, Tally
from lecture08.show import screens
from lecture08.show.sentences import Text

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress

T = TypeVar("T")
Update = Callable[[str], None]  # redraws a bar, given the time left in words
NOTHING = {"text/plain": ""}  # an empty output of a notebook
SECONDS_TO_SETTLE = 3  # before that, the measured speed cannot be trusted
SECONDS_A_LINE = 10  # between two lines, where there is no terminal for a bar
LONG_JOB = 60  # seconds; a job that will take longer says so
showing = threading.Lock()  # held while a bar shows


class Announcer(Listener):
    """Puts what the engine reports into words, and shows one bar for the outermost job."""

    def __init__(self, text: Text) -> None:
        self.text = text
        self.files: list[Path] = []  # the code that the engine says it has used
        self.inner: Tally | None = None  # a job inside the one on the bar, which knows the pace
        self.warned = False  # that the job is a long one
        self.output: Any = None  # in a notebook, the output that holds the bar

    def notice(self, key: str, **values: object) -> None:
        print(self.text(key, **values), flush=True)

    def uses(self, file: Path) -> None:
        self.files.append(file)

    def watch(self, tally: Tally, label: str) -> AbstractContextManager[None]:
        """Show a bar while the job runs. A job inside another only helps to tell the time left."""
        if showing.locked():
            if tally.later or not self.inner:  # prefer a job that knows the work still to come
                self.inner = tally
            return nullcontext()
        self.inner = None
        return self.bar(tally, self.text(label))

    def estimate(self, tally: Tally) -> tuple[float | None, float | None]:
        """The seconds left of this job, and of the whole run once its pace has settled."""
        if self.inner and (self.inner.count < self.inner.total or not tally.count):
            tally = self.inner
            left = tally.seconds_left(whole_run=True)
        else:
            left = tally.seconds_left()
        if tally.elapsed() <= SECONDS_TO_SETTLE:
            return left, None
        return left, tally.seconds_left(whole_run=True)

    @contextmanager
    def bar_in_a_terminal(self, tally: Tally, label: str) -> Iterator[Update]:
        """A bar that vanishes at the end. Where the output is no terminal, an occasional line."""
        console = Console(stderr=True, force_jupyter=False)
        columns = "{task.description}", BarColumn(), MofNCompleteColumn(), "{task.fields[left]}"
        bar = Progress(*columns, console=console, transient=True)
        task = bar.add_task(label, total=tally.total, left="")
        next_line = float(SECONDS_TO_SETTLE)

        def update(time_left: str) -> None:
            nonlocal next_line
            bar.update(task, completed=tally.count, left=time_left)
            if time_left and not console.is_interactive and tally.elapsed() > next_line:
                next_line = tally.elapsed() + SECONDS_A_LINE
                line = f"{label} {tally.count}/{tally.total}, {time_left}"
                print(line, file=sys.stderr, flush=True)

        with bar if console.is_interactive else nullcontext():
            yield update

    @contextmanager
    def bar_in_a_notebook(self, tally: Tally, label: str) -> Iterator[Update]:
        """All the bars of a run share one output, which is left empty."""
        from IPython.display import display

        output = self.output = self.output or display(NOTHING, raw=True, display_id=True)

        def update(time_left: str) -> None:
            line = f"{label} {tally.count}/{tally.total} {time_left}"
            bar = f'<progress value="{tally.count}" max="{tally.total}"></progress>'
            output.update({"text/plain": line, "text/html": f"{bar} {html.escape(line)}"}, raw=True)

        try:
            yield update
        finally:
            output.update(NOTHING, raw=True)

    @contextmanager
    def bar(self, tally: Tally, label: str) -> Iterator[None]:
        finished = threading.Event()

        def follow(update: Update) -> None:
            """Update the bar, from a thread of its own, since the job does not stop to report."""
            while not finished.wait(0.25):
                left, run_left = self.estimate(tally)
                is_long = run_left and run_left + tally.elapsed() > LONG_JOB
                if is_long and not self.warned:
                    self.warned = True
                    line = self.text("long_job", time=run_left)
                    print(line, file=sys.stderr, flush=True)
                update("" if left is None else self.text("left", time=left))

        kind_of_bar = self.bar_in_a_notebook if screens.is_kernel() else self.bar_in_a_terminal
        with showing, kind_of_bar(tally, label) as update:
            follower = threading.Thread(target=follow, args=[update], daemon=True)
            follower.start()
            try:
                yield
            finally:
                finished.set()
                follower.join()


class Silence(Announcer):
    """For a run that prints nothing."""

    def notice(self, key: str, **values: object) -> None:
        pass

    def watch(self, tally: Tally, label: str) -> AbstractContextManager[None]:
        return nullcontext()


@contextmanager
def progress(total: int, lang: str, label: str) -> Iterator[Callable[[], None]]:
    """Yields a function to call each time one of `total` equal things is done."""
    tally = Tally(total, work=total, running=1)
    listener = events.listener if isinstance(events.listener, Announcer) else Announcer(Text(lang))

    def advance() -> None:
        tally.count += 1
        tally.done = tally.own = tally.count  # each thing is one unit of work, done in this process

    tally.start()
    with listener.watch(tally, label):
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
