"""The lab's tasks, in order. Their words are in lab.toml."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypedDict


class Task(NamedTuple):
    arguments: str
    lesson: str  # that it follows
    marks: int = 10
    seconds: float = 15  # of CPU time for its check, which is many times what a right answer needs


TASKS = {
    "trials_needed": Task("share, chance", "01"),
    "grid": Task("values", "03"),
    "sample_momentum": Task("rng, low, high", "02"),
    "select": Task("configs, validation_loss, test_loss", "04"),
    "halve": Task("configs, train, eta", "06"),
    "expected_gain": Task("mean, std, best", "07"),
    "nested_loss": Task("configs, folds, loss", "08"),
    "difference_interval": Task("a, b", "10"),
    "tune": Task("train, ranges, budget, max_epochs, rng", "06", marks=20, seconds=60),
}
Marks = Mapping[str, float]  # the tasks that a course sets, in its order, and what each is worth
MARKS: Marks = {name: task.marks for name, task in TASKS.items()}
MOST_MARKS = 1000  # for one task


def is_a_mark(value: object) -> bool:
    return type(value) in (int, float) and 0 <= value <= MOST_MARKS  # type: ignore[operator]


def scaled(marks: float, name: str, out_of: Marks) -> float:
    """The marks that a check gave a task, in proportion to what it is worth in the course."""
    share = round(marks * out_of[name] / TASKS[name].marks, 6)
    return int(share) if share == int(share) else share


class Outcome(TypedDict):
    """How a task went. `id` is "passed", "not_started" or a mistake, and is also its sentence."""

    id: str
    marks: float
    values: dict[str, Any]


def outcome(id: str, marks: float = 0, **values: Any) -> Outcome:
    return Outcome(id=id, marks=marks, values=values)
