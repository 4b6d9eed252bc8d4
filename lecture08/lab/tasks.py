"""The lab's tasks, in order. Their sentences are in lab.toml."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypedDict


class Task(NamedTuple):
    arguments: str  # Those of the function that the student writes.
    lesson: str  # The lesson that explains it.
    marks: int = 10
    seconds: float = 15  # Its check's CPU limit, which is many times what a right answer needs.


TASKS = {
    "trials_needed": Task("share, chance", lesson="01"),
    "grid": Task("values", lesson="03"),
    "sample_momentum": Task("rng, low, high", lesson="02"),
    "select": Task("configs, validation_loss, test_loss", lesson="04"),
    "halve": Task("configs, train, eta", lesson="06"),
    "expected_gain": Task("mean, std, best", lesson="07"),
    "nested_loss": Task("configs, folds, loss", lesson="08"),
    "difference_interval": Task("a, b", lesson="10"),
    "tune": Task("train, ranges, budget, max_epochs, rng", lesson="06", marks=20, seconds=60),
}
Marks = Mapping[str, float]  # The tasks that a course sets, in its order, and what each is worth.
MARKS: Marks = {name: task.marks for name, task in TASKS.items()}
MOST_MARKS = 1000  # A course may make one task worth at most this.


def is_a_mark(value: object) -> bool:
    return type(value) in (int, float) and 0 <= value <= MOST_MARKS  # type: ignore[operator]


def rounded(marks: float) -> float:
    """Remove floating-point noise, and make a whole number an int, so that 10.0 is shown as 10."""
    marks = round(marks, 6)
    return int(marks) if marks == int(marks) else marks


def scaled(marks: float, name: str, out_of: Marks) -> float:
    """Convert the marks that a check gave a task to what the task is worth in the course."""
    return rounded(marks * out_of[name] / TASKS[name].marks)


class Outcome(TypedDict):
    """How a task went, or a note on a whole file."""

    id: str  # Its sentence in lab.toml: "passed", "not_started", a mistake or a note.
    marks: float
    values: dict[str, Any]  # The fields of that sentence, and of the lines that follow it.


def outcome(id: str, marks: float = 0, **values: Any) -> Outcome:
    return Outcome(id=id, marks=marks, values=values)
