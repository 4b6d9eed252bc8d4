"""The process that runs one student's code: `python -m lecture08.lab.worker`.

It reads job.json in the current folder, and sends the checker a line for each thing that it starts
or finishes, so whatever ends it, the checker knows where. What the student prints goes nowhere.
"""

import __future__

import ast
import json
import random
import re
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from lecture08.lab import challenge, choices, formulas, nested, source, watch
from lecture08.lab.feedback import Function, Wrong
from lecture08.lab.source import Cell
from lecture08.lab.tasks import TASKS, Outcome, outcome
from lecture08.search.space import seed_for

import numpy as np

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


def seed_all(*parts: object) -> np.random.Generator:
    random.seed(seed := seed_for(*parts))
    np.random.seed(seed)
    return np.random.default_rng(seed)


def about(error: BaseException, cells: list[Cell]) -> dict[str, Any]:
    """The error, and the last line of the student's own that it passed through."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [
        (int(m[1]), f.lineno) for f in frames if (m := re.fullmatch(r"<cell (\d+)>", f.filename))
    ]
    message = f"{type(error).__name__}: {str(error)[:300]}".removesuffix(": ")
    found = {"error": message, "call": getattr(error, "__notes__", [""])[-1]}
    return found | (source.place(cells, *own[-1]) if own else {})


def load(cells: list[Cell], job: dict[str, Any], tell: Callable[..., None]) -> dict[str, Any]:
    """Run the file a statement at a time, so that a failing try-out of one task spoils no other."""
    module = sys.modules["lab"] = ModuleType("lab")
    flags = 0
    seed_all(job["key"])
    for index, statement in enumerate(source.statements_of(cells)):
        cell, line, name, node = statement
        if isinstance(node, SyntaxError) or index in job["skip"]:
            continue
        if name in TASKS and source.is_stub(statement):  # it must not replace an earlier answer
            continue
        tell(statement=index)
        if isinstance(node, ast.ImportFrom) and node.module == "__future__":
            flags = __future__.annotations.compiler_flag
        try:
            code = compile(ast.Module([node], []), f"<cell {cell}>", "exec", flags, True)
            exec(code, vars(module))
        except BaseException as error:
            where = source.place(cells, cell, line)
            tell(skipped=where | about(error, cells), name=name)
    # `from numpy import *` brings in a `select` that is nobody's answer.
    return {name: each for name, each in vars(module).items() if each is not np.select}


def tune(function: Function, key: str, cells: list[Cell]) -> Outcome:
    played = challenge.play(function, key)
    error, habits = float(played["errors"].mean()), played["habits"]
    marks, id = challenge.marks_for(error), "passed"
    never_cuts = challenge.is_a_habit("never_cuts", habits)
    if never_cuts:
        marks = min(marks, challenge.MOST_WITHOUT_CUTS)
    if marks < TASKS["tune"].marks:
        id = next(
            (n for n in challenge.HABITS if challenge.is_a_habit(n, habits)), "behind_halving"
        )
    failure = about(played["failure"], cells) if played["failure"] else {}
    counts = dict(n=int(habits[id]), of=challenge.REPLAYS)
    return outcome(id, marks, **failure, **counts, mean=error, never_cuts=never_cuts)


def check(name: str, function: Any, key: str, cells: list[Cell]) -> Outcome:
    rng = seed_all(key, name)
    if function is None:
        return outcome("not_started")
    if not callable(function):
        return outcome("not_a_function")
    try:
        if name == "tune":
            return tune(function, key, cells)
        CHECKS[name](function, rng)
    except Wrong as wrong:
        return outcome(wrong.id, int(wrong.share * TASKS[name].marks), **wrong.values)
    except NotImplementedError:
        return outcome("not_started")
    except BaseException as error:
        kinds = {MemoryError: "out_of_memory", SystemExit: "exits", EOFError: "asks_for_input"}
        id = next((id for kind, id in kinds.items() if isinstance(error, kind)), "error")
        return outcome(id, **about(error, cells))
    return outcome("passed", TASKS[name].marks)


def main() -> None:
    job = json.loads(Path("job.json").read_text("ascii"))
    cells = [Cell(*each) for each in job["cells"]]
    tell = watch.start(job["scratch"])
    sys.path.append(job["scratch"])  # for the student's helpers
    functions = load(cells, job, tell)
    for name in job["tasks"]:
        tell(task=name)
        tell(done=name, outcome=check(name, functions.get(name), job["key"], cells))


if __name__ == "__main__":
    main()
