"""Printing a report."""

import sys
import textwrap
from collections.abc import Callable, Iterable, Sequence

from lecture08.show.pause import wait_for_enter
from lecture08.show.report import Rendered
from lecture08.show.sentences import Text

from rich import box
from rich.console import Console
from rich.control import Control
from rich.segment import ControlType
from rich.table import Table

Rows = Sequence[Sequence[str]]
# By the kind of a block: what its line starts with, and whether an empty line comes before it.
PREFIXES = {"observation": "• ", "why": "  ", "advice": "• ", "command": "    ", "answer": "    "}
AFTER_A_GAP = "setting", "question", "heading", "takeaway", "hint", "change"


class Terminal:
    """Prints rendered blocks. Nothing in them is read as markup."""

    STYLES = {
        "title": "bold reverse",
        "question": "bold cyan",
        "heading": "bold",
        "note": "dim",
        "takeaway": "bold black on bright_yellow",
    }

    def __init__(self, text: Text, step: bool = False) -> None:
        self.console = Console(markup=False, highlight=False, emoji=False, force_jupyter=False)
        if not self.console.is_terminal:
            self.console.width = 160
        self.text = text
        self.step = step
        self.wait: Callable[[str], None] = wait_for_enter

    def show(self, blocks: Iterable[Rendered], fold: str = "") -> None:
        """A notebook hides the blocks under the sentence `fold`. A terminal cannot."""
        for block in blocks:
            kind = block["kind"]
            if kind == "table":
                self.table(block["header"], block["rows"])
                continue
            if kind in AFTER_A_GAP:
                self.console.print()
            self.console.print(self.line_of(block), style=self.STYLES.get(kind), soft_wrap=True)
            if kind == "question" and self.step:
                self.wait(self.text("guess"))

    def line_of(self, block: Rendered) -> str:
        """The block's text with its prefix, broken at spaces to fit the terminal."""
        kind, words = block["kind"], block["text"]
        if kind == "why":
            words = self.text("why_line", reason=words)
        prefix = PREFIXES.get(kind, "")
        if self.console.options.ascii_only:  # as in a file that Windows writes in its own code page
            prefix = prefix.replace("•", "*")
        # Breaking at spaces suits neither Chinese nor something to paste.
        if not self.console.is_terminal or self.text.lang != "en" or kind in ("command", "code"):
            return prefix + words
        indent = " " * len("1. " if kind == "exercise" else prefix)
        width = max(self.console.width, 20)
        return textwrap.fill(
            prefix + words, width, subsequent_indent=indent, break_on_hyphens=False
        )

    def table(self, header: Sequence[str], rows: Rows) -> None:
        self.console.print(rich_table(header, rows))

    def wait_then_erase(self, prompt: str) -> None:
        """Wait for Enter, and then take the prompt off the screen."""
        self.wait(prompt)
        if sys.stdin and sys.stdin.isatty():
            self.console.control(Control.move(y=-1), Control((ControlType.ERASE_IN_LINE, 2)))


def rich_table(header: Sequence[str], rows: Rows) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 0, 0, 2), collapse_padding=True)
    for i, title in enumerate(header):
        table.add_column(title, justify="right" if i else "left", overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table
