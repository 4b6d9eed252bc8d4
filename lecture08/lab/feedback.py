"""What the checks share: running cases, showing values, and recognising a classic mistake.

A *check* tests one of the student's functions on several inputs, its *cases*. A *classic mistake*
is a wrong answer that students often give, and has a sentence of its own in lab.toml.
"""

import copy
import math
import numbers
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

Function = Callable[..., Any]
HALF = 0.5  # A function that fails only on an edge case earns this share of the marks.
MAX_ITEMS = 100  # Only this many items of a list are turned into text.


class Wrong(Exception):
    """A failed check. `id` names its sentence in lab.toml, and `values` fill that one's fields.

    The student still earns `share` of the task's marks.
    """

    def __init__(self, id: str, share: float = 0, **values: Any) -> None:
        self.id = id
        self.share = share
        self.values = values


class Case(NamedTuple):
    """One input on which a function is checked."""

    call: str  # The call, as a student would write it.
    run: Callable[[Function], Any]  # Makes that call of any function, and returns the answer.
    edge: str = ""  # For an edge case, such as a NaN: the mistake to name if only it fails.


def shown(value: object, max_length: int = 200) -> str:
    """Return a value as a student would write it, cut off after `max_length` characters."""
    text = f"{value:.6g}" if isinstance(value, float) else repr(plain(value))
    # Hide floating-point noise, as in 0.30000000000000004.
    text = re.sub(r"\d+\.\d{13,}", lambda digits: f"{float(digits[0]):.12g}", text)
    return text if len(text) <= max_length else f"{text[:max_length]}…"


def plain(value: Any) -> Any:
    """Replace NumPy's numbers and arrays with Python's own, and shorten long lists."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if type(value) in (list, tuple):
        return type(value)(map(plain, value[:MAX_ITEMS]))
    if isinstance(value, dict):
        return {plain(key): plain(item) for key, item in value.items()}
    return value


def as_number(value: Any) -> float | None:
    """Return a Python or NumPy number as a float, and None for anything else, even a bool."""
    value = plain(value)
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        return float(value)
    return None


def same_number(got: object, expected: float) -> bool:
    number = as_number(got)
    if number is None:
        return False
    if math.isnan(number):
        return math.isnan(expected)
    return math.isclose(number, expected, rel_tol=1e-6, abs_tol=1e-9)


def sorted_by_loss(items: Iterable[Any], loss: Callable[[Any], float]) -> list[Any]:
    """Sort the items by their loss, with the lowest first and NaN last."""

    def sort_key(item: Any) -> float:
        value = loss(item)
        return math.inf if math.isnan(value) else value

    return sorted(items, key=sort_key)


def first_that_holds(conditions: Mapping[str, Any], otherwise: str) -> str:
    """Return the name of the first condition that is true."""
    for name, holds in conditions.items():
        if holds:
            return name
    return otherwise


def attempt(case: Case, function: Function) -> Any:
    """Run the student's function on a case. If it raises an error, add the call as a note."""
    try:
        return case.run(function)
    except Exception as error:
        error.add_note(case.call)
        raise


def compare(
    function: Function,
    cases: Sequence[Case],
    right: Function,
    mistakes: Mapping[str, Function],
    same: Callable[[Any, Any], bool] = same_number,
    show: Callable[[Any], str] = shown,
) -> None:
    """Raise `Wrong` at the first case on which `function` differs from `right`.

    Give the cases from the smallest up. `mistakes` holds a wrong implementation for each classic
    mistake. One is named only if it gives the student's answer on every case that is not an edge
    case. `same` compares two answers, and `show` turns one into text.
    """
    usual_cases = [case for case in cases if not case.edge]
    edge_cases = [case for case in cases if case.edge]
    answers = [(case, attempt(case, function)) for case in usual_cases]

    def matching_mistake() -> str:
        for name, mistaken in mistakes.items():
            if all(same(answer, case.run(mistaken)) for case, answer in answers):
                return name
        return "other_answer"

    for case, got in answers:
        expected = case.run(right)
        if not same(got, expected):
            mistake = "no_return" if got is None else matching_mistake()
            raise Wrong(mistake, call=case.call, got=show(got), expected=show(expected))

    for case in edge_cases:
        try:
            got = attempt(case, function)
        except (ArithmeticError, LookupError, NameError, TypeError, ValueError) as error:
            got = error
        expected = case.run(right)
        if not same(got, expected):
            raise Wrong(case.edge, HALF, call=case.call, got=show(got), expected=show(expected))


def plain_case(name: str, *arguments: Any, edge: str = "") -> Case:
    """Make a case that calls a function with copies of the arguments, which it may change."""
    call = f"{name}({', '.join(map(shown, arguments))})"
    return Case(call, lambda function: function(*copy.deepcopy(arguments)), edge)
