"""How an audit writes names, values and rows."""

from collections.abc import Mapping, Sequence
from typing import Any

from lecture08.files.log_columns import short_name
from lecture08.files.search_log import SearchLog
from lecture08.search.space import is_number, label_of
from lecture08.show.sentences import first_few

MOST_LISTED = 12


def some(items: Sequence[object], most: int = MOST_LISTED) -> list[str]:
    return first_few([str(item)[:60] for item in items], most)


def names_of(columns: Sequence[str]) -> list[str]:
    return some([short_name(column) for column in columns])


def shown(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else label_of(value)


def settings(config: Mapping[str, Any]) -> list[str]:
    return some([f"{short_name(name)[:40]} = {shown(value)}" for name, value in config.items()])


def spans(configs: Sequence[Mapping[str, Any]], columns: Sequence[str]) -> list[str]:
    """Each knob's values among the configurations: "lr 0.001–0.1", or "act relu/tanh"."""
    found = []
    for name in columns:
        values = [config[name] for config in configs if name in config]
        numbers = sorted(set(filter(is_number, values)))
        ends = "–".join(dict.fromkeys(map(shown, numbers[:1] + numbers[-1:])))
        words = list(dict.fromkeys(shown(value) for value in values if not is_number(value)))
        if values:
            found.append(f"{short_name(name)} {'/'.join(some([ends] * bool(ends) + words, 5))}")
    return first_few(found, MOST_LISTED)


def place_of(log: SearchLog) -> str:
    """A live study has no rows to look at, so its trials go by their own numbers."""
    return "trial" if log.source.tool == "optuna" else "run" if log.source.transposed else "row"


def label(log: SearchLog, row: int) -> int | None:
    return log.number_of(row) if place_of(log) == "trial" else row


def one(log: SearchLog, row: int) -> dict[str, Any]:
    """The fields of a sentence that begins with a row."""
    return {"place": f"{place_of(log)}_first", "row": str(label(log, row))}


def several(log: SearchLog, rows: Sequence[int], most: int = MOST_LISTED) -> dict[str, Any]:
    place = f"{place_of(log)}_{'axis' if len(rows) == 1 else 'many'}"
    labels = some([label(log, row) for row in rows[: most + 1]], most)
    return {"place": place, "rows": labels, "n": len(rows)}
