"""Running a lesson whose knobs and functions stand in a notebook's cells."""

import linecache
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from types import FunctionType
from typing import TYPE_CHECKING, Any

from lecture08 import lesson, record, typed_in
from lecture08.engine import fingerprints
from lecture08.engine.cache import digest
from lecture08.errors import LessonError, command_line
from lecture08.knobs import K
from lecture08.lesson import Lesson
from lecture08.notebook.frame import frame_of
from lecture08.record import Record, Run
from lecture08.script import replaced
from lecture08.show.closing import advice_blocks
from lecture08.show.kernel import CellOutput
from lecture08.show.report import Rendered

if TYPE_CHECKING:
    import pandas


class Stopped(Exception):
    """A run has ended early, and has already said why in one line."""

    def _render_traceback_(self) -> list[str]:  # IPython prints this in place of a traceback.
        return []


class NotebookOutput(CellOutput):
    def as_cell(self, command: str) -> str:
        _, dashes, flags = command.partition(" --")
        return f"notebook.what_if({(dashes + flags).strip()!r})"


class WhatIfOutput(NotebookOutput):
    """Leaves out the settings, which the student has read, and whose numbers may be the answer."""

    def show(self, blocks: Iterable[Rendered], fold: str = "") -> None:
        super().show([block for block in blocks if block["kind"] != "setting"], fold)


class NotebookLesson(Lesson[K]):
    """A lesson without its title, its library example and its exercises, which are cells."""

    output = NotebookOutput

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        if isinstance(self.terminal, CellOutput):
            self.terminal = self.presenter.terminal = self.output(self.text, self.knobs.answers)

    def show_opening(self) -> None:
        if self.chapter:  # Otherwise the opening is the docstring, which is in a cell.
            self.terminal.show([self.opening()])

    def show_closing(self, run_record: Record) -> None:
        advice = advice_blocks(self.text, self.knobs, run_record["advice"])
        self.terminal.show(advice, fold="fold_advice")


class WhatIf(NotebookLesson[K]):
    """A further run, for a student who has met the lesson: only its questions and results."""

    output = WhatIfOutput
    compares_with_last_run = False

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.presenter.is_for_guessing = False

    def show_opening(self) -> None:
        pass

    def show_closing(self, run_record: Record) -> None:
        pass


def words_of(flags: str) -> list[str]:
    """Split flags at spaces, except inside quotes. A backslash, as in a Windows path, stays."""
    if not isinstance(flags, str):
        raise LessonError('give the flags as one string, as in "--seed 1"')
    reader = shlex.shlex(flags, posix=True)
    reader.whitespace_split, reader.escape, reader.commenters = True, "", ""
    try:
        return list(reader)
    except ValueError as error:
        raise LessonError(f"cannot read the flags {flags!r}: {error}") from None


class Notebook:
    """The lesson of a notebook. Every call uses the knobs and functions as they were last run.

    `name` is the script's, without .py, and `hand_over` does what the script's last line does.
    """

    def __init__(self, name: str, hand_over: Callable[[], object], lang: str = "en") -> None:
        self.name, self.hand_over, self.lang = name, hand_over, lang
        self.namespace = vars(sys.modules["__main__"])

    def run(self, flags: str = "") -> None:
        """Run the lesson and show it. `flags` are the script's, as in "--seed 1 --details"."""
        with self.running(flags), replaced(vars(lesson), shown_as=NotebookLesson):
            self.hand_over()

    def what_if(self, flags: str = "", function: str = "", old: str = "", new: str = "") -> None:
        """Run it with `flags`, and with `old` changed to `new` in a `function`, this once."""
        with self.running(flags, "--out", "out/what_if"):
            has_an_edit = function or old or new
            edited = {function: self.changed(function, old, new)} if has_an_edit else {}
            with replaced(self.namespace, **edited), replaced(vars(lesson), shown_as=WhatIf):
                self.hand_over()

    def frame(self, flags: str = "") -> "pandas.DataFrame":
        """Run it unseen, and return its trials or its main table."""
        runs: list[Run[Any]] = []
        with self.running(flags, "--no-show"), record.received_by(runs.append):
            self.hand_over()
        if not runs:  # as after --help
            raise Stopped
        for fault in runs[0].faults:
            print(runs[0].text("faulty"), runs[0].words_for(fault), file=sys.stderr)
        return frame_of(runs[0])

    @contextmanager
    def running(self, flags: str, *first: str) -> Iterator[None]:
        """Make the kernel look to the lesson like its script, started with `first` and `flags`."""
        language = [] if self.lang == "en" else ["--lang", self.lang]
        try:
            with command_line():
                self.refuse_strays()
                argv = [self.name, *language, *first, *words_of(flags)]
                with replaced(vars(sys), argv=argv), replaced(self.namespace, __file__=self.name):
                    yield
        except SystemExit as ending:
            if ending.code:
                raise Stopped from None

    def refuse_strays(self) -> None:
        """A function that %run has left here calls its own file's functions, not our cells'."""
        for name in fingerprints.CURRENT.get(self.name[:2], {}):
            value = self.namespace.get(name)
            is_from_a_script = isinstance(value, FunctionType) and value.__module__ == "__main__"
            if is_from_a_script and not typed_in.is_typed_in(value, self.namespace):
                raise LessonError(f"%run has replaced {name}; run all the cells above again")

    def changed(self, name: str, old: str, new: str) -> Any:
        """A copy of the function as it is now, with one piece of its text changed."""
        code = typed_in.source_of(self.namespace.get(name))
        if not code:
            raise LessonError(
                "function= needs the name, in quotes, of a function that a cell defines"
            )
        if not old or code.count(old) != 1:
            raise LessonError(f"{name} has `{old}` {code.count(old)} times, and needs it once")
        code = code.replace(old, new)
        # With an entry in linecache, the checks and any traceback can quote the new code.
        file = f"<what if {digest(code)[:8]}>"
        linecache.cache[file] = len(code), None, f"{code}\n".splitlines(keepends=True), file
        defined: dict[str, Any] = {}
        exec(compile(code, file, "exec"), self.namespace, defined)
        return defined[name]
