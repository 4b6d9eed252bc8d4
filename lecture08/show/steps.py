"""Presenting a report one step at a time: a setting, a question, its figure and its results."""

from collections.abc import Sequence
from functools import partial

from lecture08.show import pause
from lecture08.show.plotting import Figures, hide_answers
from lecture08.show.report import Block, Rendered, in_steps
from lecture08.show.terminal import Terminal


class Presenter:
    def __init__(self, terminal: Terminal, figures: Figures) -> None:
        self.terminal, self.figures = terminal, figures
        self.open: list[str] = []  # the figures of the last step, while their windows are open

    def present(self, blocks: Sequence[Block], rendered: Sequence[Rendered]) -> None:
        """Show a whole report. `rendered` has the words of each of the `blocks`."""
        figures = self.figures
        shown = [
            (block, words)
            for block, words in zip(blocks, rendered, strict=True)
            if figures.knobs.details or not block.detail
        ]
        for positions in in_steps([text for _, text in shown]):
            self.present_step([shown[position] for position in positions])
        # The figures are drawn last, so that the class has something to read meanwhile.
        for block in blocks:
            if block.kind != "figure":
                continue
            only_saved = block.detail and not figures.knobs.details
            needs_a_window = figures.windowed and not only_saved
            if not figures.recall(block.id) or needs_a_window:
                self.draw(block)
            if only_saved:
                figures.put_away(block.id)

    def present_step(self, step: Sequence[tuple[Block, Rendered]]) -> None:
        figures = self.figures
        pauses = figures.knobs.step and any(block.kind == "question" for block, _ in step)
        if pauses:
            self.move_on()
        for block, text in step:
            if pauses and block.kind == "question":
                self.ask(text, [each for each, _ in step if each.kind == "figure"])
            elif block.kind != "figure":
                self.terminal.show([text])
            elif figures.inline:
                self.draw(block)
                figures.display(block.id)

    def draw(self, block: Block) -> None:
        self.figures.draw(block)

    def ask(self, question: Rendered, pictures: Sequence[Block]) -> None:
        """Ask the question beside its figure, which hides its answer until Enter."""
        figures = self.figures
        if not (figures.windowed or figures.inline):
            pictures = []
        for block in pictures:
            self.draw(block)
            hide_answers(figures.made[block.id], True)
            figures.display(block.id)
        if pictures and figures.windowed:
            self.open = [block.id for block in pictures]
            self.terminal.wait = partial(pause.wait_beside, figures.made[pictures[0].id])
        self.terminal.show([question])
        for block in pictures:
            hide_answers(figures.made[block.id], False)
            if figures.windowed:
                block.values["reveal"]()
                self.play_frames(block)
                figures.refresh(block.id)

    def play_frames(self, block: Block) -> None:
        """One frame for each Enter, and then the whole figure again."""
        figures = self.figures
        for frame in block.values["frames"]:
            frame(figures)
            figures.refresh(block.id)
            self.terminal.wait_without_a_trace(self.terminal.text("guess_next"))
        if block.values["frames"]:
            block.values["draw"](figures)
            figures.entitle(block)

    def move_on(self) -> None:
        """Leave the answered figure up until the class has seen it."""
        if self.open:
            self.terminal.wait(self.terminal.text("move_on"))
            for name in self.open:
                self.figures.close_window(name)
            self.open, self.terminal.wait = [], pause.wait_for_enter
