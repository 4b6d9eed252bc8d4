"""A report in a notebook's cell: prose as Markdown, and each answer folded away.

Every output also has a plain form, which is what the terminal prints.
"""

import base64
import html
import io
from collections.abc import Iterable, Sequence
from typing import Any

from lecture08.show import markdown, screens
from lecture08.show.plotting import Figures, has_answer, hide_answers
from lecture08.show.report import Block, Rendered
from lecture08.show.sentences import Text
from lecture08.show.steps import Presenter
from lecture08.show.terminal import Terminal

from rich.console import Console


def display(forms: dict[str, Any]) -> None:
    """Send one output, in its forms by MIME type. The notebook shows the richest that it can."""
    import IPython.display

    IPython.display.display(forms, raw=True)


def encoded(png: bytes) -> str:
    return base64.b64encode(png).decode()


class CellOutput(Terminal):
    """Shows blocks below a cell. With `opened`, the folds start open."""

    def __init__(self, text: Text, opened: bool) -> None:
        super().__init__(text)
        self.console = Console(
            file=io.StringIO(),
            width=160,
            markup=False,
            highlight=False,
            emoji=False,
            force_terminal=False,
            force_jupyter=False,
        )
        self.opened = opened

    def show(self, blocks: Iterable[Rendered], fold: str = "") -> None:
        blocks = list(blocks)
        if fold and blocks:
            self.show_folded(blocks, fold, pictures={})
        elif blocks:
            prose = "\n\n".join(map(self.markdown_of, blocks))
            display({"text/markdown": prose, "text/plain": self.plain(blocks)})

    def show_folded(
        self, blocks: Sequence[Rendered], label: str, pictures: dict[str, bytes]
    ) -> None:
        """`label` is the key of the fold's title, and `pictures` has each figure's PNG by name."""
        parts = []
        for block in blocks:
            if block["kind"] != "figure":
                parts.append(markdown.as_html(self.markdown_of(block)))
            elif block["id"] in pictures:
                title = html.escape(block.get("finding") or block["text"])
                address = f"data:image/png;base64,{encoded(pictures[block['id']])}"
                parts.append(f'<p><img alt="{title}" src="{address}"></p>')
        fold = markdown.fold(self.text(label), "".join(parts), self.opened)
        words = [block for block in blocks if block["kind"] != "figure"]
        display({"text/html": fold, "text/plain": self.plain(words)})
        for png in pictures.values():  # Only a console without HTML, such as Spyder's, shows these.
            display({"text/html": "<span></span>", "image/png": encoded(png)})

    def plain(self, blocks: Sequence[Rendered]) -> str:
        with self.console.capture() as printed:
            super().show(blocks)
        return printed.get().removesuffix("\n")

    def markdown_of(self, block: Rendered) -> str:
        if block["kind"] == "command":
            return markdown.fenced(self.as_cell(block["text"]))
        return markdown.markdown_of(block, self.text)

    def as_cell(self, command: str) -> str:
        """A command line, as it is typed into a cell."""
        if command.startswith("python "):
            return command.replace("python", "%run", 1)
        return f"!{command}"


class CellPresenter(Presenter):
    """Shows each question, and folds what answers it. Nothing pauses."""

    terminal: CellOutput

    def present_step(self, step: Sequence[tuple[Block, Rendered]]) -> None:
        kinds = [block.kind for block, _ in step]
        end_of_question = kinds.index("question") + 1 if "question" in kinds else len(step)
        for block, words in step[:end_of_question]:
            if block.kind != "figure":
                self.terminal.show([words])
            elif self.figures.inline and (self.is_for_guessing or block.id != "method"):
                self.show_picture(self.picture(block), words)
            else:
                self.figures.displayed.add(block.id)

        answer = step[end_of_question:]
        pictures = {}
        for block, words in answer:
            if block.kind == "figure" and self.figures.inline:
                pictures[block.id] = self.picture(block)
                if self.is_for_guessing and (unanswered := self.picture_without_answer(block)):
                    self.show_picture(unanswered, words)
        if answer:
            label = "fold_guess" if self.is_for_guessing else "fold_answer"
            self.terminal.show_folded([words for _, words in answer], label, pictures)

    def show_picture(self, png: bytes, words: Rendered) -> None:
        display({"image/png": encoded(png), "text/plain": words["text"]})

    def picture(self, block: Block) -> bytes:
        figures = self.figures
        figures.displayed.add(block.id)
        if not figures.load_from_album(block.id):
            self.draw(block)
            figures.recalled[block.id] = figures.png(block.id)
        return figures.recalled[block.id]

    def picture_without_answer(self, block: Block) -> bytes:
        """Empty if the figure marks no part as its answer, since all of it may then be one."""
        figures = self.figures
        name_in_album = f"{block.id} hidden"
        png = figures.album.find(name_in_album) if figures.album else None
        if png is None:
            self.draw(block)
            png = b""
            if has_answer(figures.made[block.id]):
                hide_answers(figures.made[block.id], hidden=True)
                png = figures.render(block.id)
            figures.keep_in_album(name_in_album, png)
        return png


def presenter_for(text: Text, figures: Figures, is_for_guessing: bool) -> Presenter:
    """The presenter that suits where we are running: a notebook's kernel, or a terminal."""
    knobs = figures.knobs
    if screens.is_kernel():
        return CellPresenter(CellOutput(text, opened=knobs.answers), figures, is_for_guessing)
    return Presenter(Terminal(text, knobs.step), figures, is_for_guessing)
