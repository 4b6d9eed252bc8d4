"""How an audit writes names, values and rows."""

from collections.abc import Mapping, Sequence
from typing import Any

from lecture08.files.log_columns import short_name
from lecture08.files.search_log import SearchLog
from lecture08.search.space import is_number, label_of
from lecture08.show.sentences import first_few

MAX_LISTED = 12  # A sentence lists at most this many items.
MAX_ITEM_LENGTH = 60  # Each item is cut to this many characters.
MAX_NAME_LENGTH = 40  # A knob's name is cut to this many, if a value follows it.


def some(items: Sequence[object], most: int = MAX_LISTED) -> list[str]:
    """The first few items as text, each cut to a length that fits in a sentence."""
    return first_few([str(item)[:MAX_ITEM_LENGTH] for item in items], most)


def names_of(columns: Sequence[str]) -> list[str]:
    """The first few columns' names, without their tool's prefix."""
    return some([short_name(column) for column in columns])


def shown(value: object) -> str:
    """A knob's value as text. A real number gets four digits."""
    return f"{value:.4g}" if isinstance(value, float) else label_of(value)


def settings(config: Mapping[str, Any]) -> list[str]:
    """A configuration as a list such as ["lr = 0.01", "act = relu"]."""
    return some(
        [f"{short_name(name)[:MAX_NAME_LENGTH]} = {shown(value)}" for name, value in config.items()]
    )


def values_of(configs: Sequence[Mapping[str, Any]], name: str) -> list[Any]:
    """A knob's value in each configuration that it applies to."""
    return [config[name] for config in configs if name in config]


def span(name: str, values: Sequence[object]) -> str:
    """A knob and its values in a few words: "lr 0.001–0.1", or "act relu/tanh"."""
    parts = []
    numbers = sorted(set(filter(is_number, values)))
    if numbers:
        lowest, highest = shown(numbers[0]), shown(numbers[-1])
        parts.append(lowest if lowest == highest else f"{lowest}–{highest}")
    others = [shown(value) for value in values if not is_number(value)]
    parts.extend(dict.fromkeys(others))
    return f"{short_name(name)} {'/'.join(some(parts, most=5))}"


def spans(configs: Sequence[Mapping[str, Any]], columns: Sequence[str]) -> list[str]:
    """The `span` of each of these knobs that applies to any of the configurations."""
    texts = []
    for name in columns:
        if values := values_of(configs, name):
            texts.append(span(name, values))
    return first_few(texts, MAX_LISTED)


def place_of(log: SearchLog) -> str:
    """What the report calls a trial's place in the log: "row", "run" or "trial"."""
    if log.source.tool == "optuna":  # A live study has no rows, so its trials go by their numbers.
        return "trial"
    return "run" if log.source.transposed else "row"


def label(log: SearchLog, row: int) -> int | None:
    """The number by which the report refers to a row."""
    return log.number_of(row) if place_of(log) == "trial" else row


def row_fields(log: SearchLog, row: int) -> dict[str, Any]:
    """The fields of a sentence that begins with a row, as in "Row 7 wins"."""
    return {"place": f"{place_of(log)}_first", "row": str(label(log, row))}


def rows_fields(log: SearchLog, rows: Sequence[int], most: int = MAX_LISTED) -> dict[str, Any]:
    """The fields of a sentence that lists rows, as in "(rows 3, 5, 8)"."""
    # "place" is the key of a word in audit.toml: row_axis is the singular, row_many the plural.
    suffix = "axis" if len(rows) == 1 else "many"
    # One row more than `most` is passed on, so that the list shows that it was cut short.
    labels = some([label(log, row) for row in rows[: most + 1]], most)
    return {"place": f"{place_of(log)}_{suffix}", "rows": labels, "n": len(rows)}
