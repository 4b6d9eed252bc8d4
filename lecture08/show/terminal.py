"""Printing a report."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from lecture08.show.report import Rendered
from lecture08.show.sentences import Text

from rich import box
from rich.console import Console
from rich.table import Table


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
