"""The process that runs one student's code: `python -m lecture08.lab.worker`.

It reads its job from the current folder. It sends the runner a message before each statement and
each task, so if the process hangs or ends, the runner knows where. The *runner* is the process that
started this one. `key` is the lecturer's secret, which seeds the checks.
"""

import __future__

import ast
import os
import random
import re
import sys
import traceback
from collections.abc import Collection
from types import ModuleType
from typing import Any

from lecture08.lab import challenge, choices, formulas, nested, source, watch
from lecture08.lab.feedback import Function, Wrong
from lecture08.lab.messages import (
    OUT_OF_MEMORY,
    Job,
    StatementFailed,
    StatementStarted,
    TaskFinished,
    TaskStarted,
)
from lecture08.lab.source import Cell
from lecture08.lab.tasks import TASKS, Outcome, outcome
from lecture08.search.space import seed_for

import numpy as np

# Each of these raises `Wrong` if the student's function fails. `tune` is marked on a scale instead.
CHECKS = {
    "trials_needed": formulas.trials_needed,
    "grid": formulas.grid,
    "sample_momentum": formulas.sample_momentum,
    "select": choices.select,
    "halve": choices.halve,
    "expected_gain": formulas.expected_gain,
    "nested_loss": nested.nested_loss,
    "difference_interval": formulas.difference_interval,
}
MAX_ERROR_LENGTH = 300  # An error's message is cut to this many characters.


def seed_all(*parts: object) -> np.random.Generator:
    """Seed the global generators, which a student may use, and return one for the check."""
    seed = seed_for(*parts)
    random.seed(seed)
    np.random.seed(seed)
    return np.random.default_rng(seed)


def error_details(error: BaseException, cells: list[Cell]) -> dict[str, Any]:
    """Return the error's message, the call that caused it, and the student's last line in it."""
    message = f"{type(error).__name__}: {str(error)[:MAX_ERROR_LENGTH]}".removesuffix(": ")
    notes = getattr(error, "__notes__", [""])  # `feedback.attempt` adds the call as a note.
    details = {"error": message, "call": notes[-1]}
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        in_cell = re.fullmatch(r"<cell (\d+)>", frame.filename)
        if in_cell:
            return details | source.place(cells, int(in_cell[1]), frame.lineno)
    return details


def load(cells: list[Cell], key: str, skip: Collection[int], send: watch.Send) -> dict[str, Any]:
    """Run the student's file, and return the names that it defines.

    It runs one statement at a time, so that an error in a student's own test of one task spoils no
    other task. The statements whose indices are in `skip` are left out.
    """
    module = ModuleType("lab")
    sys.modules["lab"] = module
    future_flags = 0
    seed_all(key)
    for index, statement in enumerate(source.statements_of(cells)):
        node = statement.node
        if isinstance(node, SyntaxError) or index in skip:
            continue
        if statement.name in TASKS and source.is_stub(statement):
            continue  # A blank function must not replace an earlier answer.
        send(StatementStarted(index))
        if isinstance(node, ast.ImportFrom) and node.module == "__future__":
            # Each statement is compiled alone, so the later ones must be given the flag.
            future_flags = __future__.annotations.compiler_flag
        try:
            filename = f"<cell {statement.cell}>"
            code = compile(
                ast.Module([node], []), filename, "exec", future_flags, dont_inherit=True
            )
            exec(code, vars(module))
        except MemoryError:
            os._exit(OUT_OF_MEMORY)  # The memory may stay full, so a new worker does the rest.
        except BaseException as error:
            where = source.place(cells, statement.cell, statement.line)
            send(StatementFailed(statement.name, where | error_details(error, cells)))
    # `from numpy import *` brings in a `select` that is not the student's answer.
    return {name: value for name, value in vars(module).items() if value is not np.select}


def mark_the_challenge(tune: Function, key: str, cells: list[Cell]) -> Outcome:
    played = challenge.play(tune, key)
    mean_error = float(played.errors.mean())
    marks = challenge.marks_for(mean_error)
    never_cuts = challenge.is_a_habit("never_cuts", played.habits)
    if never_cuts:
        marks = min(marks, challenge.MOST_WITHOUT_CUTS)
    id = challenge.main_mistake(played.habits) if marks < TASKS["tune"].marks else "passed"
    failure = error_details(played.failure, cells) if played.failure else {}
    return outcome(
        id,
        marks,
        **failure,
        n=played.habits[id],  # The number of replays that showed this mistake.
        of=challenge.REPLAYS,
        mean=mean_error,
        never_cuts=never_cuts,
    )


def check(name: str, function: Any, key: str, cells: list[Cell]) -> Outcome:
    """Check one task. `function` is whatever the student's file has under the task's name."""
    rng = seed_all(key, name)
    if function is None:
        return outcome("not_started")
    if not callable(function):
        return outcome("not_a_function")
    try:
        if name == "tune":
            return mark_the_challenge(function, key, cells)
        CHECKS[name](function, rng)
    except Wrong as wrong:
        return outcome(wrong.id, int(wrong.share * TASKS[name].marks), **wrong.values)
    except NotImplementedError:
        return outcome("not_started")
    except MemoryError as error:
        return outcome("out_of_memory", **error_details(error, cells))
    except SystemExit as error:
        return outcome("exits", **error_details(error, cells))
    except EOFError as error:
        return outcome("asks_for_input", **error_details(error, cells))
    except BaseException as error:
        return outcome("error", **error_details(error, cells))
    return outcome("passed", TASKS[name].marks)


def end_after_error(kind: type[BaseException], *_: object) -> None:
    os._exit(OUT_OF_MEMORY if issubclass(kind, MemoryError) else 1)


def main() -> None:
    job = Job.load()
    send = watch.start(job)
    sys.path.append(job.scratch)  # The student's helper modules are there.
    # If even an error's report runs out of memory, the exit status still tells the runner.
    sys.excepthook = end_after_error
    functions = load(job.cells, job.key, job.skip, send)
    for name in job.tasks:
        send(TaskStarted(name))
        result = check(name, functions.get(name), job.key, job.cells)
        send(TaskFinished(name, result))
        if result["id"] == "out_of_memory":  # Again, a new worker does the rest.
            os._exit(OUT_OF_MEMORY)


if __name__ == "__main__":
    main()
