"""What a lesson prints: its setting, questions, results and reasons, as data and then as text."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypedDict

from lecture08.errors import printable
from lecture08.search.space import label_of
from lecture08.show.sentences import Text

import numpy as np

Row = Mapping[str, Any]  # the values that one row of a table is filled from
Kind = Literal[
    # What a lesson reports. Each is made by the function of this module that is named beside it.
    "setting",  # setting
    "question",  # ask
    "observation",  # say
    "why",  # why
    "note",  # note
    "table",  # table, cross_table
    "figure",  # figure
    "command",  # command
    "code",  # code
    "takeaway",  # takeaway
    # What the terminal prints around the report.
    "title",
    "text",
    "heading",
    "advice",
    "hint",
    "exercise",
    "answer",
    "change",
]


class Rendered(TypedDict, total=False):
    """A block in one language, as the JSON file and the handout hold it."""

    kind: Kind
    id: str
    text: str
    header: list[str]
    rows: list[list[str]]
    file: str  # of a figure
    finding: str  # a figure's title, once its answer shows
    detail: bool


class Block(NamedTuple):
    """One part of a report, not yet in any language. `render` puts it into words."""

    kind: Kind
    id: str  # the sentence's key in the chapter's NN.toml, or the sentence itself
    values: Mapping[str, Any]  # for the sentence's fields; a table's rows; a figure's functions
    detail: bool = False  # printed only with --details


Report = Iterator[Block]
said_blocks: deque[Block] = deque(maxlen=10_000)  # what `say` has made since the last report


def setting(key: str, /, **values: Any) -> Block:
    """What a listener must know to guess. It belongs to the question that follows it."""
    return Block("setting", key, values)


def ask(key: str, /, **values: Any) -> Block:
    """The question that the next results answer. --step pauses after it."""
    return Block("question", key, values)


def say(key: str, /, **values: Any) -> Block:
    """An observation: a statement about this run. A script may say("Any sentence of its own")."""
    block = Block("observation", key, values)
    said_blocks.append(block)
    return block


def why(key: str, /, **values: Any) -> Block:
    """The mechanism behind the result just given. Its key starts with because_."""
    return Block("why", key, values)


def without_whys(blocks: Iterable[Block]) -> list[Block]:
    """The blocks with no why among them, nor inside a takeaway."""
    kept = []
    for block in blocks:
        if block.kind == "takeaway":
            kept.append(takeaway(*without_whys(block.values["sentences"])))
        elif block.kind != "why":
            kept.append(block)
    return kept


def bare_figures(blocks: Iterable[Block]) -> list[Block]:
    """Only the figures, which may help to find a fault, and none with its finding."""
    figures = (block for block in blocks if block.kind == "figure")
    return [block._replace(values={**block.values, "finding": None}) for block in figures]


def remarks(text: Text, besides: Sequence[Block]) -> list[Block]:
    """The sentences that a script has said with `say`, and that are not in its report.

    `besides` is the report. A sentence whose key is in `text` is the chapter's own, and is no
    remark. Each remark is returned only once.
    """
    in_the_report = list(besides)
    for block in besides:
        in_the_report += block.values.get("sentences", ())
        if block.kind == "figure":
            in_the_report += filter(None, [block.values["about"], block.values["finding"]])
    # `details` copies a block but not its values, so those tell which blocks are the same.
    reported = {id(block.values) for block in in_the_report}
    left_over = [
        block
        for block in said_blocks
        if block.id not in text.entries and id(block.values) not in reported
    ]
    said_blocks.clear()
    return left_over


def note(key: str, /, **values: Any) -> Block:
    """How the run was done, or how to read it."""
    return Block("note", key, values)


def table(key: str, rows: Iterable[Row], knobs: Sequence[str] | None = None) -> Block:
    """A table with a line for each of `rows`. The entry `key` gives its titles and cells.

    In that entry, a column called * stands for one column for each of `knobs`.
    """
    return Block("table", key, {"rows": list(rows), "knobs": knobs})


def cross_table(key: str, cells: Iterable[Row], down: str, across: str) -> Block:
    """A table with a row for each value of `down` and a column for each value of `across`."""
    rows: dict[object, dict[object, Row]] = {}
    for cell in cells:
        rows.setdefault(cell[down], {})[cell[across]] = cell
    return Block("table", key, {"cross": [list(row.values()) for row in rows.values()]})


def command(flags: str) -> Block:
    """This lesson's command line, to paste."""
    return Block("command", "command", {"flags": flags})


def code(lines: Sequence[str]) -> Block:
    """Python to paste."""
    return Block("code", "code", {"lines": lines})


def figure(
    name: str,
    draw: Callable[..., object],
    reveal: Callable[[], None] = lambda: None,
    frames: Sequence[Callable[..., object]] = (),
    about: Block | None = None,
    finding: Block | None = None,
) -> Block:
    """This step's figure. `draw(figures)` makes it, and `reveal` may act its answer out.

    Its title is `about` (or else the sentence figure_NAME) while the class guesses, and then the
    `finding`. Each of the `frames` redraws it for one trial, for --step and the page's slider.
    """
    parts = dict(draw=draw, reveal=reveal, frames=frames, about=about, finding=finding)
    return Block("figure", name, parts)


def details(*blocks: Block) -> Report:
    """Second-order results, for --details, the JSON file and the handout."""
    return (block._replace(detail=True) for block in blocks)


def takeaway(*sentences: Block) -> Block:
    """The one thing to remember, in one to three sentences that are computed from the run."""
    return Block("takeaway", "takeaway", {"sentences": sentences})


def joined(key: str, *sentences: Block) -> Block:
    """Several sentences as one block, which is of the same kind as the first."""
    return Block(sentences[0].kind, key, {"sentences": sentences})


def training_note(results: Row) -> Block:
    """The device and the engine, how many trials were trained and reused, and the time."""
    keys = "hardware", "engine", "trained", "reused", "seconds"
    return note("training_note", **{key: results[key] for key in keys})


def render(block: Block, text: Text, program: str = "") -> Rendered:
    """The block in `text`'s language. `program` is how a command to paste begins."""
    rendered = Rendered(kind=block.kind, id=block.id)
    if block.detail:
        rendered["detail"] = True
    if "sentences" in block.values:
        sentences = (text(sentence.id, **sentence.values) for sentence in block.values["sentences"])
        rendered["text"] = (" " if text.lang == "en" else "").join(sentences)
    elif block.kind == "figure":
        about, finding = block.values["about"], block.values["finding"]
        rendered["text"] = render(about, text)["text"] if about else text.caption(block.id)
        if finding:
            rendered["finding"] = render(finding, text)["text"]
    elif block.kind == "code":
        rendered["text"] = "\n".join(map(printable, block.values["lines"]))
    elif block.kind == "command":
        rendered["text"] = printable(f"{program} {block.values['flags']}")
    elif block.kind == "table":
        rendered["header"], *rendered["rows"] = table_lines(block, text)
    else:
        rendered["text"] = text(block.id, **block.values)
    return rendered


def begins_step(block: Rendered, last_step: Sequence[Rendered]) -> bool:
    """Whether the block begins a new step: a setting or a question does, unless after a setting."""
    if block["kind"] in ("setting", "question"):
        return last_step[-1]["kind"] != "setting"
    # A step that began with a block for --details ends at the first ordinary block.
    return bool(last_step[0].get("detail") and not block.get("detail"))


def in_steps(blocks: Sequence[Rendered]) -> list[list[int]]:
    """The blocks' positions, in steps. A step is a setting, its question and what answers that."""
    steps: list[list[int]] = []
    for position, block in enumerate(blocks):
        if not steps or begins_step(block, [blocks[earlier] for earlier in steps[-1]]):
            steps.append([])
        steps[-1].append(position)
    return steps


def table_lines(block: Block, text: Text) -> list[list[str]]:
    """The header, and then each row's cells."""
    entry = text.entries.get(block.id)
    rows = block.values.get("rows", [])
    if entry is None and text.strict:
        raise KeyError(f"there is no table {block.id}")
    if entry is None:  # a script's own table has a column for each key of its rows
        entry = {text.lang: "*", "cells": "*", "knobs": list(rows[0]) if rows else []}
    titles, cells = entry[text.lang].split(" | "), entry["cells"].split(" | ")
    if block.values.get("cross"):
        return cross_table_lines(block.values["cross"], titles, cells, text)

    columns = []
    for title, cell in zip(titles, cells, strict=True):
        if cell != "*":
            columns.append([text.fill(title, {}), *(text.fill(cell, row) for row in rows)])
            continue
        names = block.values.get("knobs")
        for name in entry["knobs"] if names is None else names:
            values = (text.format_field(row.get(name), "exact") for row in rows)
            columns.append([text.knob(name, title=True), *values])
    return [list(line) for line in zip(*columns, strict=True)]


def cross_table_lines(
    rows: Sequence[Sequence[Row]], titles: Sequence[str], cells: Sequence[str], text: Text
) -> list[list[str]]:
    """A cross table's header and rows.

    The first title and cell are for the first column, and the second for all the others.
    """
    lines = [[titles[0], *(text.fill(titles[1], values) for values in rows[0])]]
    for row in rows:
        row_label = text.fill(cells[0], row[0])
        lines.append([row_label, *(text.fill(cells[1], values) for values in row)])
    return lines


def strict(value: object) -> Any:
    """The value in JSON's own types, with null for NaN and without keys that start with "_"."""
    if isinstance(value, Mapping):
        return {
            str(key): strict(item) for key, item in value.items() if not str(key).startswith("_")
        }
    if isinstance(value, np.ndarray | np.generic):
        return strict(value.tolist())
    if isinstance(value, list | tuple):
        return [strict(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, str | int | None) else label_of(value)
