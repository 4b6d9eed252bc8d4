"""Giving each setting and each metric of a log its own column.

Some logs hold all of a trial's settings in one cell, as a dict. Others have a row for each metric.

An error message here has no subject, because the caller puts the log's name in front.
"""

import ast
import itertools
import math
import re
import warnings
from contextlib import suppress
from typing import Any

from lecture08.errors import LessonError
from lecture08.files import log_columns, tables
from lecture08.files.log_sources import MetricRows, NotATable, Source, check_size

# In a column with such a name, the keys of the dicts are hyperparameters.
SETTINGS_COLUMN = re.compile(
    r"(\w+ )?(params?|parameters|config|cfg|hparams|hyper\w+|settings|args)"
)
# A column with such a name may hold the names of hyperparameters.
NAMES_COLUMN = re.compile(r"(hyper ?|h)?param(eter)?s?( name| key)?|name|key|variable|setting")
# JSON and NumPy write these constants as words that Python takes for variables.
CONSTANTS = {"true": True, "false": False, "null": None, "nan": None}
# Only this many characters of a cell are parsed.
MAX_PARSED_LENGTH = 10_000
# Dicts inside dicts are opened down to this depth.
MAX_DEPTH = 5
# This many cells at the top of a column decide whether it holds dicts.
SAMPLE_CELLS = 9
# A column with more different values than this is not a column of metric names.
MAX_METRICS = 50


def tidied(source: Source) -> Source:
    """Give each setting and each metric its own column. This changes the source, and returns it."""
    expand_dicts(source)
    expand_metrics(source)
    check_row_for_each_trial(source)
    return source


def check_row_for_each_trial(source: Source) -> None:
    """Refuse a log with a row for each hyperparameter: its name in one column, and its value."""
    if not source.find(r"(\w+ )?value"):
        return
    for column in source.find_all(NAMES_COLUMN):
        cells = source.columns[column]
        names = {cell for cell in cells if isinstance(cell, str)}
        recur = 1 < len(names) <= len(cells) / 2
        says_so = "param" in column.casefold() and source.find(r"\w*param\w* value")
        are_usual = any(len(name) > 1 and log_columns.is_usual_knob(name) for name in names)
        if recur and (says_so or are_usual):
            raise NotATable(f"it has a row for each hyperparameter, named in {column[:60]!r}")


def parsed(text: str) -> ast.expr | None:
    """Parse a cell as a Python expression, or return None if it is not one. It is never run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text[:MAX_PARSED_LENGTH], mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def literal(node: ast.expr, depth: int) -> Any:
    """Return the number, truth value, text, None or dict that an expression spells.

    Anything else is returned as its source text, and so is a dict that lies deeper than `depth`.
    """
    match node:
        case ast.Dict(keys, values) if depth > 0:
            items = {}
            for key, item in zip(keys, values, strict=True):
                if key is not None:  # There is no key in {**other}.
                    items[str(literal(key, depth=0))] = literal(item, depth - 1)
            return items
        case ast.Constant(int() as value) if value > 1e300:  # It may not fit in a float.
            return math.inf
        case ast.Constant(int() | float() | str() | None as constant):
            return constant
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float()) as number):
            return -literal(number, depth=0)
        case ast.Name(word) if word.casefold() in CONSTANTS:
            return CONSTANTS[word.casefold()]
        case ast.Call(ast.Attribute(ast.Name("np")) | ast.Name("OrderedDict"), [argument]):
            return literal(argument, depth)  # as in np.int64(32)
    return ast.unparse(node)


def dict_in(cell: object, depth: int) -> dict[str, Any] | None:
    """Return the cell as a flat dict, or None if it is not one. An empty cell is an empty dict."""
    value = cell
    if isinstance(cell, str) and cell.startswith(("{", "O")):  # O is for OrderedDict.
        expression = parsed(" ".join(cell.split()))
        if expression is not None:
            with suppress(RecursionError):
                value = literal(expression, depth)
    if value is None:
        return {}
    if isinstance(value, dict):
        return tables.flattened(value)
    return None


def dicts_in(source: Source, name: str) -> list[dict[str, Any]]:
    """Return a column's dicts, or an empty list if it is not a column of dicts to expand."""
    # A dict can be the value of a single hyperparameter, such as class_weight.
    if log_columns.KNOB.match(name) or log_columns.has_word(name, "weight weights"):
        return []
    # A dict inside a cell of scikit-learn's column "params" is a single value too.
    depth = 1 if name == "params" else MAX_DEPTH

    column = source.columns[name]
    filled_cells = (cell for cell in column if cell is not None)
    sample = list(itertools.islice(filled_cells, SAMPLE_CELLS))
    dicts_in_sample = sum(1 for cell in sample if dict_in(cell, depth))
    if dicts_in_sample <= len(sample) / 2:
        return []

    records = []
    for row, cell in enumerate(column, start=1):
        record = dict_in(cell, depth)
        if record is None:
            if any(map(log_columns.KNOB.match, source.columns)):
                return []  # No harm is done, since the settings have columns of their own too.
            raise LessonError(f"has dicts in {name[:60]!r}, but none in row {row}")
        records.append(record)
    return records


def expand_dicts(source: Source) -> None:
    """Replace each column of dicts by a column for each of their keys."""
    expanded: dict[str, list[Any]] = {}
    for name, column in source.columns.items():
        records = dicts_in(source, name)
        if not records:
            expanded.setdefault(name, column)  # An earlier column of dicts may have replaced it.
            continue
        keys = tables.all_keys(records)
        check_size(len(records), len(expanded) + len(keys))
        holds_settings = SETTINGS_COLUMN.fullmatch(log_columns.spelled(name))
        for key in keys:
            if not holds_settings:
                new_name = f"{name}/{key}"
            elif f"param_{key}" in source.columns:
                # scikit-learn writes each setting twice, and only the dict keeps its type.
                new_name = f"param_{key}"
            else:
                new_name = f"{name}/{key}" if key in source.columns else key
                source.knobs.append(new_name)
            old_cells = source.columns.get(new_name, [None] * len(records))
            expanded[new_name] = [
                record.get(key, cell) for record, cell in zip(records, old_cells, strict=True)
            ]
            source.has_key[new_name] = [key in record for record in records]
    source.columns = expanded


def expand_metrics(source: Source) -> None:
    """If the log has a row for each metric, add a column for each, which is empty in other rows."""
    name_column = source.find("metrics?( name)?|measure|key|variable")
    value_column = source.find("mean|estimate|(metric )?value|score|result")
    if not (name_column and value_column):
        return
    metric_of_row = source.columns[name_column]
    metrics = [cell for cell in dict.fromkeys(metric_of_row) if isinstance(cell, str)]

    # A column called "metric" can also be a hyperparameter, with values such as "cosine".
    is_from_tidymodels = name_column.startswith(".")
    are_named_like_scores = sum(map(log_columns.is_usual, metrics)) >= len(metrics) / 2
    if not (is_from_tidymodels or are_named_like_scores):
        return
    if len(metrics) > MAX_METRICS or any(metric in source.columns for metric in metrics):
        return

    for metric in metrics:
        rows = zip(metric_of_row, source.columns[value_column], strict=True)
        source.columns[metric] = [value if name == metric else None for name, value in rows]
    source.metric_rows = MetricRows(name_column, value_column, metrics)
