"""Which of a log's columns are settings, which are results, and which are in doubt.

A tool's own conventions decide first. Then people write the settings before the results. Then a
setting's values look chosen, or drawn, and a result's look measured.
"""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from lecture08.files import log_columns as names
from lecture08.files.log_columns import Column
from lecture08.files.log_sources import Source
from lecture08.search import stats
from lecture08.search.space import Linear, Log, Scale, is_number

import numpy as np

FEW = 6  # values, among which a setting is chosen
DATE = r"\d{4}[-/.年]\d\d?[-/.月]\d\d?.*|\d\d?[-/.]\d\d?[-/.]\d{2,4}( .*)?|\d\d?:\d\d(:\d\d)?"
PATH = r"(\.{0,2}/|~|[a-z]:\\|\w+://).+|.+\.(pth?|ckpt|h5|keras|pkl|joblib|onnx|log|json|ya?ml|png)"
PROSE = r"([^\s(\[{=]+\s+){3}.+"


class Roles(NamedTuple):
    knobs: list[str]
    set_aside: list[str]


def given(column: Column) -> list[Any]:
    return [value for value in column if value is not None]


def is_remark(name: str, column: Column) -> bool:
    """Notes, paths and dates."""
    sample = given(column[:200])
    texts = [value[:300] for value in sample if isinstance(value, str)]
    if 2 * len(texts) <= len(sample):
        return False
    alike = sum(bool(re.fullmatch(f"{DATE}|{PATH}|{PROSE}", text, re.I | re.S)) for text in texts)
    return 2 * alike > len(texts) or bool(names.NOTE.fullmatch(names.spelled(name)))


def is_label(column: Column) -> bool:
    """Text that is different in every row."""
    values = given(column)
    return len(values) > 8 and not any(map(is_number, values)) and len(set(values)) == len(values)


def looks_chosen(column: Column) -> bool:
    """Words, or round numbers that recur."""
    values = given(column)
    numbers = set(filter(is_number, values))
    round_ones = all(x % 16 == 0 or float(f"{x:.2g}") == x for x in numbers)
    few = len(numbers) <= max(min(FEW, len(values) / 2), len(values) / 5)
    return not numbers or (few and (round_ones or len(numbers) <= len(values) / 5))


def fills(numbers: Sequence[float], scale: Scale) -> bool:
    """Whether the numbers could be even draws on the scale (Kolmogorov-Smirnov, at 1%)."""
    places, n = sorted(map(scale.position, numbers)), len(numbers)
    return bool(np.abs(places - np.linspace(0, 1, n)).max() < 1.63 / math.sqrt(n))


def looks_drawn(column: Column) -> bool:
    numbers = list(filter(is_number, column))
    low, high = min(numbers), max(numbers)
    return fills(numbers, Linear(low, high)) or (low > 0 and fills(numbers, Log(low, high)))


def closeness(column: Column, results: Sequence[Column]) -> float:
    """The strongest rank correlation with any of the results."""
    found = [0.0]
    for result in results:
        pairs = [
            (a, b) for a, b in zip(column, result, strict=True) if is_number(a) and is_number(b)
        ]
        if len(pairs) >= 5:
            found.append(abs(stats.correlation(*map(stats.ranks, np.transpose(pairs)))))
    return float(np.nanmax(found))


def configurations(source: Source, columns: Sequence[str]) -> int:
    return len(set(zip(*(source.columns[name] for name in columns), strict=True))) or 1


def looks_measured(source: Source, name: str, others: list[str], results: list[Column]) -> bool:
    """For a column that stands among the settings, and whose name says nothing."""
    column = source.columns[name]
    if names.is_usual_knob(name) or looks_chosen(column):
        return False
    follows, drawn = closeness(column, results), looks_drawn(column)
    if not others:
        return follows > 0.8 and not drawn
    # Where chosen values already tell the trials apart, the search needs no other setting.
    chosen = [other for other in others if looks_chosen(source.columns[other])]
    count = configurations(source, [*chosen, *source.find_all(names.REPEAT)])
    cells = math.prod(len(set(source.columns[other])) for other in chosen)
    spare = chosen == others and count >= 0.8 * len(column)
    return follows > 0.8 or (spare and (follows > 0.5 or not drawn or count >= 0.9 * cells))


def tells_trials_apart(source: Source, name: str, knobs: list[str]) -> bool:
    known = [*knobs, *source.find_all(names.REPEAT)]
    return configurations(source, [*known, name]) >= 1.5 * configurations(source, known)


def is_span(name: str, column: Column) -> bool:
    """Such as time_steps: named like a clock, but chosen."""
    return names.has(name, "time") and names.is_numeric(column) and is_dial(column)


def is_sorted(some: Sequence[str], order: list[str]) -> bool:
    return len(some) > 3 and sorted(some, key=order.index) == sorted(some, key=str.casefold)


def is_counter(source: Source, name: str, candidates: Sequence[str]) -> bool:
    """Whether the column only numbers the trials, or the configurations, that others describe.

    A few numbers may be missing, and the rows may have been sorted since.
    """
    column = source.columns[name]
    if names.is_usual_knob(name) or not all(map(is_number, column)) or not is_whole(column):
        return False
    count = len(set(column))
    if count < 3 or max(given(column)) - min(given(column)) >= 1.5 * count:
        return False
    settings = [
        other
        for other in candidates
        if other != name and len(set(source.columns[other])) > 1 and is_surely_set(source, other)
    ]
    if not settings:  # then this column is what the search varied
        return False
    described = configurations(source, settings)
    if count == len(column):  # a random search may draw a configuration more than once
        return min(given(column)) <= 1 or 2 * described > count
    return count == described == configurations(source, [name, *settings])


def is_prefixed(source: Source, name: str) -> bool:
    """Whether a tool has marked the column as a setting."""
    return bool(names.KNOB.match(name)) or name in source.knobs


def is_surely_set(source: Source, name: str) -> bool:
    column = source.columns[name]
    return is_prefixed(source, name) or names.is_usual_knob(name) or looks_chosen(column)


def beside_prefixed(
    source: Source, prefixed: list[str], candidates: list[str], start: int
) -> Roles:
    """A tool marks its own settings, but a person may have added another without the prefix.

    The results begin at the column with the index `start`.
    """
    order, knobs, doubts = list(source.columns), list(prefixed), []
    marked = {names.short_name(name) for name in prefixed}
    for name in candidates:
        column = source.columns[name]
        if name in prefixed or len(set(column)) < 2:
            continue
        among_settings = order.index(name) < start and is_surely_set(source, name)
        needed = looks_chosen(column) and tells_trials_apart(source, name, knobs)
        reported = name in marked or names.MEASURED.fullmatch(names.spelled(name))
        if (among_settings or needed) and not reported:
            knobs.append(name)
        else:
            doubts.append(name)
    return Roles(sorted(knobs, key=order.index), doubts)


def roles_of(source: Source, score: str, taken: Sequence[str]) -> Roles:
    """`taken` are columns that have another job."""
    columns = {
        name: column
        for name, column in source.columns.items()
        if name not in (*taken, *source.metrics)
        and not names.REPEAT.fullmatch(names.spelled(names.short_name(name)))
        and not is_remark(name, column)
    }
    order = list(source.columns)
    results = [n for n in order if n == score or names.is_score(n, source.columns[n])]
    numbers: list[Column] = [source.columns[name] for name in results[:10]]
    start = min(map(order.index, [*results, *source.metrics[:2]]))
    candidates = [
        name
        for name, column in columns.items()
        if not (name in results or is_label(column))
        and (
            not names.is_bookkeeping(name) or (order.index(name) < start and is_span(name, column))
        )
    ]
    prefixed = [name for name in columns if is_prefixed(source, name)]
    described = list(dict.fromkeys([*prefixed, *candidates]))
    candidates = [name for name in candidates if not is_counter(source, name, described)]
    if source.tool:  # a live search knows all of its settings
        return Roles(prefixed, [])
    if any(is_prefixed(source, name) for name in order):
        return beside_prefixed(source, prefixed, candidates, start)

    constant = [name for name in candidates if len(set(columns[name])) < 2]
    varying = [name for name in candidates if name not in constant]
    before = [name for name in varying if order.index(name) < start]
    after = [name for name in varying if name not in before]

    doubts = [name for name in before if names.MEASURED.fullmatch(names.spelled(name))]
    knobs = [name for name in before if name not in doubts]
    late = [name for name in after if looks_chosen(columns[name])]
    while knobs and looks_measured(source, knobs[-1], knobs[:-1] + late, numbers):
        doubts.append(knobs.pop())  # the results begin earlier than their names show
    own_order = source.find("arm name") or is_sorted([*varying, score], order)  # Ax's, or A to Z
    settings_first = any(not names.part_of(name) for name in knobs) and not own_order
    for name in after:
        if settings_first:
            needed = name in late and tells_trials_apart(source, name, knobs)
            likely = name in late or closeness(columns[name], numbers) < 0.8
            is_knob = needed or (likely and names.is_usual_knob(name))
        else:
            is_knob = not looks_measured(source, name, [n for n in after if n != name], numbers)
        (knobs if is_knob else doubts).append(name)
    # Such as target_update: named like a result, but chosen, and among the settings.
    last = max(map(order.index, knobs), default=0)
    doubts += [n for n in results if n in columns and order.index(n) < last and is_dial(columns[n])]
    return Roles(sorted(knobs + constant, key=order.index), sorted(doubts, key=order.index))


def is_dial(column: Column) -> bool:
    return len(set(given(column))) > 1 and looks_chosen(column)


def plausible_scores(source: Source) -> list[str]:
    """Where no name says which column is the score: the measured ones, the last first."""
    numeric = [
        name
        for name, column in reversed(source.columns.items())
        if names.is_numeric(column)
        and not (names.KNOB.match(name) or name in source.knobs or names.is_bookkeeping(name))
    ]
    unnamed = [name for name in numeric if not names.is_usual_knob(name)] or numeric
    return [name for name in unnamed if not looks_chosen(source.columns[name])] or unnamed


def is_conditional(source: Source, name: str, knobs: Sequence[str]) -> bool:
    """Whether another knob's value says where this one's cells are empty."""
    column = source.columns[name]
    for other in knobs if None in column else ():
        seen = defaultdict(set)
        for value, own in zip(source.columns[other], column, strict=True):
            seen[value].add(own is None)
        if other != name and len(seen) <= len(column) / 2 and max(map(len, seen.values())) == 1:
            return True
    return False


def is_whole(column: Column) -> bool:
    return all(value % 1 == 0 for value in column if is_number(value))


def where_it_applies(source: Source, name: str, knobs: Sequence[str]) -> list[bool]:
    """An empty cell is the value None, unless the knob is conditional or drawn from fractions."""
    column = source.columns[name]
    if name in source.stated:
        return source.stated[name]
    takes_none = None in column and (looks_chosen(column) or is_whole(column))
    takes_none = takes_none and not is_conditional(source, name, knobs)
    return [takes_none or value is not None for value in column]


def typed(source: Source, name: str) -> list[Any]:
    """To scikit-learn 1 is a count and 1.0 a share, but a table keeps one type for a column.

    So, unless the tool gave the values themselves, whole numbers past 1 are counts, and a 1 among
    fractions is 1.0.
    """
    column = source.columns[name]
    numbers = list(filter(is_number, column))
    if name in source.stated or not numbers or max(map(abs, numbers)) > 1e15:
        return column
    if is_whole(column) and max(numbers) > 1 and None in column:  # pandas made them floats
        return [int(value) if is_number(value) else value for value in column]
    if not is_whole(column) and max(numbers) <= 1:
        return [float(value) if is_number(value) else value for value in column]
    return column
