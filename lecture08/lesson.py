"""A run in front of a class: read the flags, print the report, write the figures and the record."""

import atexit
import gc
import json
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from lecture08 import changes, record
from lecture08.errors import command_line, prepare, replacing, writing
from lecture08.files import catalogue
from lecture08.flags import own_arguments, parse
from lecture08.knobs import K
from lecture08.record import EDITABLE, Record, Run
from lecture08.show.album import Album
from lecture08.show.closing import advice_blocks, practice_blocks
from lecture08.show.kernel import presenter_for
from lecture08.show.progress import Announcer
from lecture08.show.report import Block, Rendered, strict
from lecture08.wording import warn_of_unknown_keys

__all__ = ["EDITABLE", "Lesson", "run", "run_chapter", "strict"]


class Lesson(Run[K]):
    """A run that is shown as it goes."""

    compares_with_last_run = True

    def __init__(self, script: Path, knobs: K, chapter: str = "") -> None:
        super().__init__(script, knobs, chapter)
        warn_of_unknown_keys(self.text)
        self.announcer = Announcer(self.text)
        self.presenter = presenter_for(self.text, self.figures, knobs.sets_exercises())
        self.terminal = self.presenter.terminal

    def begin(self, script_globals: dict[str, Any]) -> None:
        self.show_opening()
        super().begin(script_globals)

    def opening(self) -> Rendered:
        return Rendered(kind="text", text=self.text("question"))

    def show_opening(self) -> None:
        """Print the title and the opening, for the class to read while the experiment runs."""
        number = catalogue.number_of(self.script) or self.chapter
        title = Rendered(kind="title", text=f"{number} {self.text('title')}".strip())
        self.terminal.show([title, self.opening()])

    def report(self, results: Mapping[str, Any], blocks: Iterable[Block]) -> None:
        """Print the lesson, and keep it for the JSON file."""
        super().report(results, blocks)
        caches_its_trials = "trained" in results and not getattr(self.knobs, "no_cache", True)
        if caches_its_trials:
            # A rerun would then spend most of its time on the figures, so cache those too.
            knobs = {
                name: value
                for name, value in vars(self.knobs).items()
                if name not in changes.COSMETIC
            }
            context = strict(knobs), self.knobs.lang, self.provenance, self.text.reworded
            self.figures.album = Album(strict(results), *context)
        self.presenter.present(self.reported, self.blocks)

    def warn(self) -> None:
        self.terminal.show(Rendered(kind="takeaway", text=self.words_for(f)) for f in self.faults)

    def show_closing(self, run_record: Record) -> None:
        text, knobs = self.text, self.knobs
        self.terminal.show(advice_blocks(text, knobs, run_record["advice"]), fold="fold_advice")
        self.terminal.show(practice_blocks(text, knobs, run_record["exercises"]))

    def finish(self) -> None:
        """Close with the exercises and the takeaway, write the files and open the figures."""
        text, knobs = self.text, self.knobs
        run_record = self.record()
        file = Path(knobs.out, f"{self.number}.json")
        since = changes.since_last_run(file, run_record) if self.compares_with_last_run else None
        run_record["since_last_run"] = since

        self.presenter.move_on()
        self.show_closing(run_record)
        ending = list(changes.lines(since, text, with_takeaway=not knobs.step)) if since else []
        if run_record["takeaway"]:
            line = text("takeaway_line", takeaway=run_record["takeaway"])
            ending.append(Rendered(kind="takeaway", text=line))
        is_an_answer = knobs.sets_exercises() and not self.faults  # A fault must be seen at once.
        self.terminal.show(ending, fold="fold_takeaway" if is_an_answer else "")

        figures = self.figures.save()
        run_record["figures"] = figures
        content = json.dumps(run_record, indent=1, ensure_ascii=False, allow_nan=False)
        with writing(f"--out {knobs.out}"), replacing(file) as draft:
            draft.write_text(content, "utf-8", errors="backslashreplace")
        files = [*(figure["file"] for figure in figures), file.name]
        self.terminal.show([Rendered(kind="note", text=text("saved", files=files))])
        self.figures.show()


shown_as: type[Lesson[Any]] = Lesson  # A notebook puts a subclass here while it runs a lesson.


def run(script: str, knobs: type[K], main: Callable[[Lesson[K]], None], chapter: str = "") -> None:
    """Run a lesson's `main` from the command line, a notebook or a console."""
    path = Path(script)
    if record.receivers:
        silent = Run(path, parse(knobs, path, own_arguments(path)), chapter)
        with silent.figures:
            silent.perform(main)
            receive = record.receivers[-1]
            return receive(silent)
    # Python would otherwise search all the loaded libraries for garbage before it ends.
    atexit.register(gc.freeze)
    with command_line():
        lesson = shown_as(path, parse(knobs, path, own_arguments(path)), chapter)
        if getattr(lesson.knobs, "live", False) and lesson.figures.screen == "notebook":
            lesson.terminal.show([Rendered(kind="text", text=lesson.text("live_in_a_notebook"))])
            return
        prepare(lesson.knobs.out)
        if getattr(lesson.knobs, "device", "") == "cuda":  # refuse before any work is done
            from lecture08.engine.devices import pick_device

            pick_device("cuda")
        with lesson.figures:
            lesson.perform(main)
            if lesson.blocks:  # --live reports in its window instead
                lesson.finish()


def run_chapter(chapter: str, knobs: type[K], main: Callable[[Lesson[K]], None]) -> None:
    """Run the script that defines `knobs`, with a chapter's sentences."""
    script_globals = vars(sys.modules[knobs.__module__])
    file = script_globals.get("__file__") or ""
    # Code that was pasted into a console has no file of its own.
    has_a_name = os.path.isfile(file) or catalogue.number_of(Path(file))
    is_pasted = knobs.__name__ not in script_globals or not has_a_name
    run(f"{chapter}_pasted" if is_pasted else file, knobs, main, chapter)
