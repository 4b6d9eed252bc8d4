"""A run's trials, or its main table, as a data frame."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from lecture08.record import Run
from lecture08.show.report import strict

if TYPE_CHECKING:
    import pandas

Row = dict[str, Any]


def rows_at(value: Any, keys: Sequence[str]) -> Iterator[Row]:
    """The dicts that the keys lead to, through any lists on the way."""
    if isinstance(value, list):
        for item in value:
            yield from rows_at(item, keys)
    elif isinstance(value, dict) and keys:
        yield from rows_at(value.get(keys[0]), keys[1:])
    elif isinstance(value, dict):
        yield value.pop("config", {}) | value  # Each hyperparameter gets a column.


def rows_of(run: Run[Any]) -> list[Row]:
    """The results that `method.frame` names. Failing that, the report's first table, or all."""
    results = strict(run.results)
    paths = run.text.entries.get("method", {}).get("frame", ["trials"])
    rows = []
    for path in paths:
        keys = path.split(".")
        label = {"name": keys[-1]} if len(paths) > 1 else {}
        rows += [label | row for row in rows_at(results, keys)]
    tables = (strict(block.values.get("rows")) for block in run.reported if block.kind == "table")
    return rows or next(filter(None, tables), [results])


def frame_of(run: Run[Any]) -> "pandas.DataFrame":
    import pandas

    return pandas.json_normalize(rows_of(run), sep="_")
