"""Marking one student's file, with as many worker processes as it takes to check every task.

A *worker* is a process that runs the student's code, and `process.Failure` lists how it can fail.
`key` seeds the checks.
"""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from lecture08.errors import LessonError
from lecture08.lab import process, source
from lecture08.lab.messages import (
    REFUSALS,
    StatementFailed,
    StatementStarted,
    Step,
    TaskFinished,
    TaskStarted,
)
from lecture08.lab.tasks import MARKS, Marks, Outcome, outcome, rounded, scaled
from lecture08.lab.work import Work

# If more statements than this hang or end the process, the file counts as one that does not load.
MAX_SKIPPED = 3
# The sentence for a statement that was skipped, by how it failed.
SKIPPED = {
    "too_slow": "skipped_slow",
    "waits": "skipped_slow",
    "out_of_memory": "skipped_memory",
    "crashes": "skipped_crash",
}
MAX_ERROR_NOTES = 5  # Only the first few statements that raise an error get a note.
# The ASCII sign that a student meant by each of these. Unicode's NFKC form converts the others.
PUNCTUATION = {"“": '"', "”": '"', "‘": "'", "’": "'", "。": ".", "【": "[", "】": "]", "、": ","}


class Marked(NamedTuple):
    """The result of marking one file."""

    outcomes: dict[str, Outcome]  # By task.
    notes: list[Outcome]  # On the file as a whole.
    to_retry: Sequence[str] = ()  # Tasks that may have lost marks to a busy machine.
    out_of: Marks = MARKS  # What each task is worth.

    @property
    def total(self) -> float:
        return rounded(sum(result["marks"] for result in self.outcomes.values()))

    @property
    def refusals(self) -> list[Outcome]:
        """The notes on what the code tried outside its confinement."""
        return [note for note in self.notes if note["id"] in REFUSALS]

    def in_course(self, out_of: Marks) -> "Marked":
        """Return the same result, with each task worth what the course says."""
        outcomes = {}
        for name, result in self.outcomes.items():
            marks = scaled(result["marks"], name, out_of)
            outcomes[name] = outcome(result["id"], marks, **result["values"])
        return self._replace(outcomes=outcomes, out_of=out_of)


def syntax_error_note(work: Work, statement: source.Statement, message: str) -> Outcome:
    """Describe a syntax error. Full-width or curly punctuation gets a sentence of its own."""
    where = source.place(work.cells, statement.cell, statement.line)
    invalid = re.match("invalid character '(.)'", message)
    if invalid:
        typed = invalid[1]
        meant = PUNCTUATION.get(typed, unicodedata.normalize("NFKC", typed))
        if meant.isascii():
            return outcome("full_width", **where, typed=typed, meant=meant)
    # The line numbers in Python's message count from the statement, not from the top of the file.
    error = re.sub(r" \(detected.*| on line \d+", "", message)
    return outcome("syntax_error", **where, error=error)


class Marking:
    """What is known so far about one file, gathered from the runs of its workers."""

    def __init__(self, work: Work, tasks: Sequence[str]) -> None:
        self.work = work
        self.tasks = tasks
        self.statements = source.statements_of(work.cells)
        self.outcomes: dict[str, Outcome] = {}
        self.notes: list[Outcome] = []  # On syntax errors and on the statements in `skip`.
        self.error_notes: list[Outcome] = []  # On statements that raised an error.
        self.why_undefined: dict[str, Outcome] = {}  # For each function whose `def` failed.
        self.skip: list[int] = []  # The indices of statements that hung or ended a worker.
        self.skips_left = MAX_SKIPPED
        self.waited_outside_a_task = False
        for statement in self.statements:
            if isinstance(statement.node, SyntaxError):
                self.notes.append(syntax_error_note(work, statement, statement.node.msg))
                self.why_undefined[statement.name] = outcome("not_run")

    def tasks_left(self) -> list[str]:
        return [name for name in self.tasks if name not in self.outcomes]

    def record(self, run: process.Run) -> None:
        for refused in run.refusals:
            note = outcome(refused.id, target=refused.target)
            if note not in self.notes:
                self.notes.append(note)
        for step in run.steps:
            if isinstance(step, TaskFinished):
                self.outcomes[step.task] = step.outcome
            elif isinstance(step, StatementFailed):
                self.record_error(step)
        if run.failure:
            self.record_failure(run.failure, last_step=run.steps[-1])

    def record_error(self, failed: StatementFailed) -> None:
        self.why_undefined[failed.name] = outcome("error", **failed.details)
        note = outcome("skipped", **failed.details)
        # Each new worker loads the file again, and reports the same errors again.
        if note not in self.error_notes and len(self.error_notes) < MAX_ERROR_NOTES:
            self.error_notes.append(note)

    def record_failure(self, failure: process.Failure, last_step: Step) -> None:
        """Blame the task or statement in which a worker stopped, so the next one leaves it out."""
        if isinstance(last_step, TaskStarted):
            seconds = process.cpu_limit(last_step)
            if failure == "waits":
                seconds *= process.PATIENCE
            self.outcomes[last_step.task] = outcome(failure, seconds=seconds)
            return

        if failure == "waits":
            self.waited_outside_a_task = True
        # Running out of memory is quick, so any number of such statements can be skipped.
        if failure != "out_of_memory":
            self.skips_left -= 1
        if isinstance(last_step, StatementStarted) and self.skips_left >= 0:
            self.skip.append(last_step.index)
            statement = self.statements[last_step.index]
            where = source.place(self.work.cells, statement.cell, statement.line)
            self.notes.append(outcome(SKIPPED[failure], **where))
        elif not isinstance(last_step, TaskFinished):  # Between two tasks, nothing is to blame.
            for name in self.tasks_left():
                self.outcomes[name] = outcome("does_not_load")

    def result(self) -> Marked:
        outcomes = {}
        to_retry = []
        for name in self.tasks:
            if name not in self.outcomes:  # Ctrl-C came first.
                continue
            result = self.outcomes[name]
            if result["id"] == "not_started" and name in self.why_undefined:
                result = self.why_undefined[name]
            outcomes[name] = result
            # A statement that timed out was skipped, and the task may have needed it.
            may_lack_a_statement = self.waited_outside_a_task and result["id"] != "passed"
            if result["id"] == "waits" or may_lack_a_statement:
                to_retry.append(name)
        return Marked(outcomes, self.notes + self.error_notes, to_retry)


def mark(work: Work, tasks: Sequence[str], key: str, confined: bool = True) -> Marked:
    """Check the given tasks in a student's work.

    A task that hangs or ends its worker loses only its own marks: a new worker checks the rest.
    """
    marking = Marking(work, tasks)
    while marking.tasks_left() and not process.stopping.is_set():
        try:
            run = process.run(work, marking.tasks_left(), key, marking.skip, confined)
        except OSError as error:
            raise LessonError(
                f"cannot run a lab in the scratch folder: {error.strerror}; "
                "free some space there, or set TMPDIR to another folder"
            ) from None
        if not run.steps:
            raise LessonError("the process that checks a lab did not start; is memory short?")
        marking.record(run)
    return marking.result()


def second_try(work: Work, first: Marked, key: str, confined: bool = True) -> Marked:
    """Check again the tasks that ran out of time on the wall clock. The new result counts.

    The wall clock also runs while other programs do, so one such time-out proves nothing.
    """
    if not first.to_retry:
        return first
    second = mark(work, first.to_retry, key, confined)
    only_in_first = [note for note in first.refusals if note not in second.notes]
    notes = [*only_in_first, *second.notes, outcome("tried_again", tasks=list(first.to_retry))]
    return Marked(first.outcomes | second.outcomes, notes)
