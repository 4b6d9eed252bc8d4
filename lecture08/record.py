"""A run as plain data: from a script and its knobs to a record, with no printing and no window.

lesson.py shows a run in the terminal and writes its record, from which the handout is made.
"""

import copy
import os
import runpy
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Generic

from lecture08 import changes, typed_in, wording
from lecture08.engine import events, processes, reloading
from lecture08.errors import LessonError
from lecture08.flags import parse, started_by_console
from lecture08.knobs import K, TrainingKnobs, shell
from lecture08.script import Fault, Script, replaced
from lecture08.show import report
from lecture08.show.closing import advice_of, exercises_of, quiz_of, snippet_of
from lecture08.show.plotting import Figures
from lecture08.show.progress import Announcer, Silence
from lecture08.show.report import Block, Rendered, render, say, strict
from lecture08.show.sentences import Text

EDITABLE = "toy_reviews", "classifiers", "lecture08.polynomial"  # modules that students edit
Record = dict[str, Any]  # docs/reference.md lists its keys


class NotALesson(LessonError):
    """A numbered script ended without handing over to the package."""


class Run(Generic[K]):
    """One run of a script: its knobs, its results, and what it reports.

    `chapter` is the number of the chapter that presents the script, whatever the script's name.
    A script with a `main` of its own gives none, and is not checked for faults.
    """

    def __init__(self, script: Path, knobs: K, chapter: str = "") -> None:
        self.script, self.knobs = script, knobs
        self.chapter = chapter
        # A script under another name must not overwrite a lesson's files.
        has_its_number = bool(self.chapter) and script.name.startswith(self.chapter)
        self.number = self.chapter if has_its_number else script.stem
        self.program = os.environ.get("LECTURE08_COMMAND") or program_of(script, self.chapter)
        self.text = wording.text_for(script, knobs.lang, chapter, vars(knobs))
        self.figures = Figures(self.number, knobs, self.text)  # each is drawn only when asked for
        self.announcer: Announcer = Silence(self.text)
        self.code: dict[Path, bytes] = {}  # the user's files, as they were when the run began
        self.running = Script({}, self.chapter)
        self.edited: list[str] = []
        self.faults: list[Fault] = []  # a chapter sets these before it reports
        self.results: Mapping[str, Any] = {}
        self.reported: list[Block] = []
        self.blocks: list[Rendered] = []  # the same, in the run's language
        self.takeaways: dict[str, str] = {}  # by language, since the next run may speak the other

    def perform(self, main: Callable[[Any], None]) -> None:
        """Call `main(run)`, which does the experiment and then calls `report`."""
        self.check_own_exercises()
        self.figures.callback(processes.stop_all)
        with events.heard_by(self.announcer):
            self.begin(vars(sys.modules["__main__"]))
            main(self)
        if not self.blocks:  # the script made no report, but it may have called `say`
            remarks = self.remarks(besides=[])
            if remarks:
                self.report({}, remarks)

    def check_own_exercises(self) -> None:
        """Refuse a lecturer's exercise whose flags the script would not accept."""
        for number, exercise in enumerate(self.text.reworded.get("own_exercises", []), start=1):
            try:
                parse(type(self.knobs), self.script, shlex.split(exercise["flags"]))
            except ValueError as error:
                raise LessonError(f"{self.text.file}: exercises[{number}].flags: {error}") from None

    def begin(self, script_globals: dict[str, Any]) -> None:
        """Bring the user's modules up to date with their files, and see what is edited."""
        report.said_blocks.clear()  # An earlier audit in this process is no remark of the script's.
        files = files_of(EDITABLE) if isinstance(self.knobs, TrainingKnobs) else []
        module = sys.modules.get(type(self.knobs).__module__, sys.modules["__main__"])
        if not self.script.is_file():
            files += typed_in.imported_files()
        self.code = changes.users_files([self.script, *files], self.script.parent)
        reloading.refresh(self.code, script_globals)
        self.running = Script(vars(module), self.chapter, self.code.get(self.script.resolve()))
        self.edited = self.running.edited()
        written, by_hand = reloading.constants_in_use(self.code)
        for name, value in by_hand.items():
            self.announcer.notice("set_by_hand", name=name, value=value, written=written[name])

    def report(self, results: Mapping[str, Any], blocks: Iterable[Block]) -> None:
        """Keep the results, and put the report into words."""
        processes.stop_all()  # the training is over
        blocks = list(blocks)
        remarks = self.remarks(besides=blocks)
        if not self.can_explain():
            blocks = report.without_whys(blocks)
        if any(fault.voids for fault in self.faults):
            blocks = report.bare_figures(blocks)
        if self.edited and self.knobs.sets_exercises():
            blocks.insert(0, say("edited_script", names=self.edited))
        self.keep_takeaway(blocks)
        blocks = [block for block in blocks if block.kind != "takeaway"]
        self.results = results
        self.reported = blocks + remarks
        self.blocks = [render(block, self.text, self.program) for block in blocks]
        lenient = copy.copy(self.text)
        lenient.strict = False  # a remark need not be a key
        self.blocks += [render(remark, lenient) for remark in remarks]
        for rendered in self.blocks:
            if rendered["kind"] == "figure":
                rendered["file"] = self.figures.path(rendered["id"]).name
                self.figures.captions[rendered["id"]] = rendered["text"]

    def keep_takeaway(self, blocks: list[Block]) -> None:
        """Keep the last takeaway for the end of the run. Any faults are said in its place."""
        takeaways = [block for block in blocks if block.kind == "takeaway"]
        if self.faults:
            takeaways.append(report.takeaway(say("faulty"), *map(sentence_of, self.faults)))
        if takeaways:
            for lang in ("en", "zh"):
                self.takeaways[lang] = render(takeaways[-1], self.text.speaking(lang))["text"]

    def remarks(self, besides: list[Block]) -> list[Block]:
        """What the script has said with `say` outside its report, which is `besides`."""
        return report.remarks(Text(self.knobs.lang, self.chapter), besides)

    def can_explain(self) -> bool:
        """Whether to print the whys, which were written for the method as it was shipped.

        Editing one of the chapter's `subjects` does no harm: those functions only define the
        problem that the method is tried on.
        """
        subjects = self.text.entries.get("method", {}).get("subjects", [])
        return not self.faults and set(self.edited) <= set(subjects)

    def without_sklearn_checks(self) -> AbstractContextManager[None]:
        """Skip scikit-learn's checks of its input, which take a fifth of a small fit's time.

        Only an edited script can need them.
        """
        import sklearn

        if self.edited:
            return nullcontext()
        return sklearn.config_context(assume_finite=True, skip_parameter_validation=True)

    def warn(self) -> None:
        """Name the faults at once, in a run that is shown but has no report to end with them."""

    @property
    def takeaway(self) -> str | None:
        return self.takeaways.get(self.knobs.lang)

    def words_for(self, fault: Fault) -> str:
        return render(sentence_of(fault), self.text)["text"]

    @cached_property
    def provenance(self) -> dict[str, Any]:
        """The code that this run depended on, for the next run to compare with."""
        used = changes.users_files([self.script, *self.announcer.files], self.script.parent)
        code = {file: self.code.get(file, text) for file, text in used.items()}
        written, by_hand = reloading.constants_in_use(code)
        if self.running.text is None:
            code[self.script] = typed_in.text_of(self.running.namespace, self.chapter)
        return {"sources": changes.fingerprints(code), "constants": written | by_hand}

    def record(self) -> Record:
        source_of = self.running.source_of if self.chapter else lambda _: ""
        observations = [block for block in self.blocks if block["kind"] == "observation"]
        record = {
            "title": self.text("title"),
            "question": self.text("question"),
            "takeaway": self.takeaway,
            "takeaways": self.takeaways,
            "edited": self.edited,
            "faults": [
                {"id": fault.id, "function": fault.function, "text": self.words_for(fault)}
                for fault in self.faults
            ],
            "knobs": vars(self.knobs),
            "results": self.results,
            "observations": [{"id": block["id"], "text": block["text"]} for block in observations],
            "report": self.blocks,
            "advice": advice_of(self.text),
            "in_practice": snippet_of(self.text),
            "quiz": quiz_of(self.text),
            "exercises": exercises_of(self.text, self.knobs, self.program, source_of),
        }
        return strict(record | self.provenance)


def files_of(modules: Iterable[str]) -> list[Path]:
    """The files of those of the modules that exist, without importing any."""
    files = []
    for name in modules:
        spec = sys.modules[name].__spec__ if name in sys.modules else find_spec(name)
        if spec and spec.origin:
            files.append(Path(spec.origin))
    return files


def sentence_of(fault: Fault) -> Block:
    """The sentence that names a fault.

    It is not made by `say`, or the next run in this process would take it for a script's remark.
    """
    values = dict(function=fault.function, **fault.evidence)
    return Block("observation", f"fault_{fault.id}", values)


def program_of(script: Path, chapter: str) -> str:
    """How the commands to paste begin."""
    if chapter and not script.is_file():
        return f"lecture08 run {chapter}"
    return shell(["python", str(script) if started_by_console(script) else sys.argv[0]])


# While this holds a function, `lesson.run` shows nothing, and hands that the finished run.
receivers: list[Callable[[Run[Any]], None]] = []


@contextmanager
def received_by(receiver: Callable[[Run[Any]], None]) -> Iterator[None]:
    receivers.append(receiver)
    try:
        yield
    finally:
        receivers.pop()


def record_of(script: Path, *flags: str, then: Callable[[Run[Any]], None] | None = None) -> Record:
    """Run a script with these flags, and return its record. Only the trial cache is written.

    `then` is given the finished run, and may draw its figures.
    """
    records: list[Record] = []

    def take(run: Run[Any]) -> None:
        records.append(run.record())
        if then:
            then(run)

    with replaced(vars(sys), argv=[str(script), *flags, "--no-show"]), received_by(take):
        runpy.run_path(str(script), run_name="__main__")
    if not records:
        raise NotALesson(f"{script.name} does not call run or present, so it is not a lesson")
    return records[0]
