"""What a lesson prints: questions, tables and observations, first as data and then as text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from lecture08.errors import printable
from lecture08.sentences import Text

from rich import box
from rich.console import Console
from rich.table import Table

Results = dict[str, Any]  # keys that start with "_" stay out of the JSON file
Rendered = dict[str, Any]  # a block in one language, as the JSON file and the handout hold it


class Block(NamedTuple):
    kind: str
    id: str  # the sentence's key in text/NN.toml
    values: Mapping[str, Any]


Report = Iterator[Block]


def ask(key: str, /, **values: Any) -> Block:
    """The question that the next results answer. --step pauses after it."""
    return Block("question", key, values)


def say(key: str, /, **values: Any) -> Block:
    """An observation: a statement about this run."""
    return Block("observation", key, values)


def note(key: str, /, **values: Any) -> Block:
    """How the run was done, or how to read it."""
    return Block("note", key, values)


def table(key: str, rows: Iterable[Mapping[str, Any]]) -> Block:
    return Block("table", key, {"rows": list(rows)})


def cross_table(key: str, cells: Iterable[Mapping[str, Any]], down: str, across: str) -> Block:
    """A table with a row for each value of `down` and a column for each value of `across`."""
    rows: dict[Any, dict[Any, Mapping[str, Any]]] = {}
    for cell in cells:
        rows.setdefault(cell[down], {})[cell[across]] = cell
    return Block("table", key, {"cross": [list(row.values()) for row in rows.values()]})


def command(flags: str) -> Block:
    """This lesson's command line, to paste."""
    return Block("command", "command", {"flags": flags})


def training_note(results: Results) -> Block:
    """The device and the engine, how many trials were trained and reused, and the time."""
    keys = "hardware", "engine", "trained", "reused", "seconds"
    return note("training_note", **{key: results[key] for key in keys})


def render(block: Block, text: Text, program: str = "") -> Rendered:
    head = {"kind": block.kind, "id": block.id}
    if block.kind == "command":
        return head | {"text": printable(f"{program} {block.values['flags']}")}
    if block.kind != "table":
        return head | {"text": text(block.id, **block.values)}
    entry = text.entries[block.id]
    titles, cells = entry[text.lang].split(" | "), entry["cells"].split(" | ")
    if cross := block.values.get("cross"):  # the second title and cell serve every column
        header = [titles[0], *(text.fill(titles[1], cell) for cell in cross[0])]
        rows = [[text.fill(cells[0], r[0]), *(text.fill(cells[1], c) for c in r)] for r in cross]
    else:
        header = [text.fill(title, {}) for title in titles]
        rows = [[text.fill(cell, row) for cell in cells] for row in block.values["rows"]]
    return head | {"header": header, "rows": rows}


class Terminal:
    """Prints rendered blocks. Nothing in them is read as markup."""

    STYLES = {"title": "bold reverse", "question": "bold cyan", "heading": "bold", "note": "dim"}

    def __init__(self, text: Text, step: bool = False) -> None:
        self.console = Console(markup=False, highlight=False, emoji=False, force_jupyter=False)
        if not self.console.is_terminal:
            self.console.width = 160
        self.text = text
        self.step = step

    def show(self, blocks: Iterable[Rendered]) -> None:
        for block in blocks:
            kind = block["kind"]
            if kind == "table":
                self.table(block["header"], block["rows"])
                continue
            before = {"observation": "• ", "advice": "• ", "command": "    ", "answer": "    "}
            gap = "\n" if kind in ("question", "heading") else ""
            # rich breaks lines at spaces, which suits neither Chinese nor a command to paste.
            wrap = self.console.is_terminal and self.text.lang == "en" and kind != "command"
            line = gap + before.get(kind, "") + block["text"]
            self.console.print(line, style=self.STYLES.get(kind), soft_wrap=not wrap)
            if kind == "question" and self.step:
                with suppress(EOFError):
                    input(self.text("guess"))

    def table(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        for i, title in enumerate(header):
            grid.add_column(title, justify="right" if i else "left", overflow="fold")
        for row in rows:
            grid.add_row(*row)
        self.console.print(grid)
