"""What a task's check gives back, and naming a mistake by the wrong answers that it produces."""

import copy
import math
import numbers
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

Function = Callable[..., Any]


class Wrong(Exception):
    """A failed check. Its sentence is `id`, and `share` of the task's marks is still earned."""

    def __init__(self, id: str, share: float = 0, **values: Any) -> None:
        self.id, self.share, self.values = id, share, values


class Case(NamedTuple):
    call: str  # as a student would read it
    run: Callable[[Function], Any]  # what a function gives for it
    edge: str = ""  # the mistake, if only such cases fail. That costs half of the marks


def shown(value: object, most: int = 200) -> str:
    """A value as a student would write it."""
    text = f"{value:.6g}" if isinstance(value, float) else repr(plain(value))
    text = re.sub(
        r"\d+\.\d{13,}", lambda digits: f"{float(digits[0]):.12g}", text
    )  # as in 0.1 + 0.2
    return text if len(text) <= most else f"{text[:most]}…"


def plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if type(value) in (list, tuple):
        return type(value)(map(plain, value[:100]))
    return {plain(k): plain(v) for k, v in value.items()} if isinstance(value, dict) else value


def as_number(value: Any) -> float | None:
    value = plain(value)
    return float(value) if isinstance(value, numbers.Real) and not isinstance(value, bool) else None


def same_number(got: object, expected: float) -> bool:
    number = as_number(got)
    if number is None or math.isnan(number):
        return number is not None and math.isnan(expected)
    return math.isclose(number, expected, rel_tol=1e-6, abs_tol=1e-9)


def best_of(items: Iterable[Any], loss: Callable[[Any], float]) -> list[Any]:
    """The lowest loss first, and NaN last."""
    return sorted(items, key=lambda item: math.inf if math.isnan(value := loss(item)) else value)


def attempt(case: Case, function: Function) -> Any:
    """What the student's function gives. An error in it says which call it came from."""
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
    """Raise Wrong at the smallest case that fails; they are given in that order.

    If all the function's answers are those of one of the classic `mistakes`, that is named.
    """
    usual = [case for case in cases if not case.edge]
    answers = [attempt(case, function) for case in usual]
    for case, got in zip(usual, answers, strict=True):
        if not same(got, expected := case.run(right)):
            alike = (
                name
                for name, wrong in mistakes.items()
                if all(same(a, each.run(wrong)) for each, a in zip(usual, answers, strict=True))
            )
            name = "no_return" if got is None else next(alike, "other_answer")
            raise Wrong(name, call=case.call, got=show(got), expected=show(expected))
    for case in (case for case in cases if case.edge):
        try:
            got = attempt(case, function)
        except (ArithmeticError, LookupError, NameError, TypeError, ValueError) as error:
            got = error
        if not same(got, expected := case.run(right)):
            raise Wrong(case.edge, 0.5, call=case.call, got=show(got), expected=show(expected))


def plain_case(name: str, *arguments: Any, edge: str = "") -> Case:
    call = f"{name}({', '.join(map(shown, arguments))})"
    return Case(call, lambda function: function(*copy.deepcopy(arguments)), edge)
