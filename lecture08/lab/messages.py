"""What the runner and its worker process say to each other.

The runner saves a `Job` in the worker's folder. The worker answers with one `Message` a line. Both
are JSON and never a pickle, because the worker runs a student's code, and unpickling what it sends
could run that code in the runner too.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lecture08.lab.source import Cell
from lecture08.lab.tasks import TASKS, Outcome

JOB_FILE = "job.json"
# The sentences in lab.toml for what a confined lab may try.
REFUSALS = "refused_change", "refused_read", "refused_network", "starts_a_program"
OUT_OF_MEMORY = 75  # A worker with no memory left for a message ends with this status.


@dataclass
class Job:
    """The code that a worker is to load, and the tasks that it is to check."""

    cells: list[Cell]
    tasks: list[str]
    key: str  # The lecturer's secret, which seeds the checks. It is "" for a student.
    skip: list[int]  # The indices of statements that hung or ended an earlier worker.
    scratch: str  # The worker's folder, which also holds the student's helper modules.
    confined: bool

    def save(self) -> None:
        Path(self.scratch, JOB_FILE).write_text(json.dumps(vars(self)), "ascii")

    @classmethod
    def load(cls) -> "Job":
        """Take the job out of the current folder, where the student's code would see the key."""
        fields = json.loads(Path(JOB_FILE).read_text("ascii"))
        Path(JOB_FILE).unlink()
        fields["cells"] = [Cell(number, code) for number, code in fields["cells"]]
        return cls(**fields)


@dataclass
class CpuTime:
    """The CPU time that counts against the student since the last such message."""

    seconds: float
    importing: bool  # Whether the student's code is in an import, which does not count.


@dataclass
class StatementStarted:
    """The worker is about to run one of the file's top-level statements."""

    index: int  # Its place in `source.statements_of`.


@dataclass
class StatementFailed:
    """A top-level statement raised an error."""

    name: str  # The function that the statement defines, or "".
    details: dict[str, Any]  # The error and its line, as the fields of a sentence.


@dataclass
class TaskStarted:
    task: str


@dataclass
class TaskFinished:
    task: str
    outcome: Outcome


@dataclass
class Refused:
    """The student's code tried something that its confinement does not allow."""

    id: str  # One of REFUSALS.
    target: str  # The path, the address or the command.


Step = StatementStarted | StatementFailed | TaskStarted | TaskFinished
Message = CpuTime | Refused | Step


def encode(message: Message) -> str:
    """Return the message as one line of JSON. A value that JSON cannot hold becomes text."""
    return json.dumps({"type": type(message).__name__, **vars(message)}, default=str)


def decode(line: bytes) -> Message | None:
    """Return the message on a line, or None if the line is not a well-formed message."""
    try:
        fields = json.loads(line)
    except ValueError:
        return None
    match fields:
        case {"type": "CpuTime", "seconds": float(seconds), "importing": bool(importing)}:
            return CpuTime(seconds, importing)
        case {"type": "StatementStarted", "index": int(index)}:
            return StatementStarted(index)
        case {"type": "StatementFailed", "name": str(name), "details": dict(details)}:
            return StatementFailed(name, details)
        case {"type": "Refused", "id": str(id), "target": str(target)} if id in REFUSALS:
            return Refused(id, target)
        case {"type": "TaskStarted", "task": str(task)} if task in TASKS:
            return TaskStarted(task)
        case {
            "type": "TaskFinished",
            "task": str(task),
            "outcome": {"id": str(id), "marks": int(marks), "values": dict(values)},
        } if task in TASKS:
            return TaskFinished(task, Outcome(id=id, marks=marks, values=values))
    return None
