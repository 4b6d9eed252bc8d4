"""Presenting a report one step at a time.

A step is a setting, the question that follows it, its figure and its results. With --step, the
lesson pauses at each question.
"""

from collections.abc import Sequence
from functools import partial

from lecture08.show import pause
from lecture08.show.plotting import Figures, hide_answers
from lecture08.show.report import Block, Rendered, in_steps
from lecture08.show.terminal import Terminal


class Presenter:
    """Prints a report and shows its figures.

    The `values` of a figure's block hold its functions: see `report.figure`.
    """

    def __init__(self, terminal: Terminal, figures: Figures, is_for_guessing: bool) -> None:
        self.is_for_guessing = is_for_guessing  # whether a question shows its unanswered figure
        self.terminal = terminal
        self.figures = figures
        self.open_windows: list[str] = []  # the names of the last step's figures, while they show

    def present(self, blocks: Sequence[Block], rendered: Sequence[Rendered]) -> None:
        """Show a whole report. `rendered` has the words of each of the `blocks`."""
        with_details = self.figures.knobs.details
        shown = [
            (block, words)
            for block, words in zip(blocks, rendered, strict=True)
            if with_details or not block.detail
        ]
        for positions in in_steps([words for _, words in shown]):
            self.present_step([shown[position] for position in positions])
        # Figures that no step has needed are drawn last, so that the class can read meanwhile.
        for block in blocks:
            if block.kind == "figure":
                self.finish_figure(block, is_shown=with_details or not block.detail)

    def finish_figure(self, block: Block, is_shown: bool) -> None:
        """Get a figure ready to be saved. A cached picture will do, but not for a window."""
        is_cached = self.figures.load_from_album(block.id)
        needs_a_window = is_shown and self.figures.windowed
        if needs_a_window or not is_cached:
            self.draw(block)
        if not is_shown:
            self.figures.save_without_showing(block.id)

    def present_step(self, step: Sequence[tuple[Block, Rendered]]) -> None:
        figure_blocks = [block for block, _ in step if block.kind == "figure"]
        pauses = self.figures.knobs.step and any(block.kind == "question" for block, _ in step)
        if pauses:
            self.move_on()
        for block, words in step:
            if pauses and block.kind == "question":
                self.ask(words, figure_blocks)
            elif block.kind != "figure":
                self.terminal.show([words])
            elif self.figures.inline:
                self.draw(block)
                self.figures.display(block.id)
            elif self.figures.knobs.step and self.figures.windowed and not pauses:
                self.move_on()  # A figure between questions, such as the method's, gets its turn.
                self.draw(block)
                self.figures.display(block.id)
                self.keep_open([block])

    def keep_open(self, figure_blocks: Sequence[Block]) -> None:
        """Until `move_on`, wait in a way that keeps the windows alive and takes Enter there too."""
        self.open_windows = [block.id for block in figure_blocks]
        self.terminal.wait = partial(pause.wait_beside, self.figures.made[self.open_windows[0]])

    def draw(self, block: Block) -> None:
        self.figures.draw(block)

    def ask(self, question: Rendered, figure_blocks: Sequence[Block]) -> None:
        """Ask the question beside its figure, which hides its answer until Enter."""
        figures = self.figures
        if not (figures.windowed or figures.inline):
            figure_blocks = []
        for block in figure_blocks:
            self.draw(block)
            hide_answers(figures.made[block.id], hidden=True)
            figures.display(block.id)
        if figure_blocks and figures.windowed:
            self.keep_open(figure_blocks)

        self.terminal.show([question])  # which waits for Enter

        for block in figure_blocks:
            hide_answers(figures.made[block.id], hidden=False)
            if figures.windowed:
                block.values["reveal"]()
                self.play_frames(block)
                figures.refresh(block.id)

    def play_frames(self, block: Block) -> None:
        """If the figure is an animation, show a frame for each Enter, and then the whole figure."""
        frames = block.values["frames"]
        for draw_frame in frames:
            draw_frame(self.figures)
            self.figures.refresh(block.id)
            self.terminal.wait_then_erase(self.terminal.text("guess_next"))
        if frames:
            block.values["draw"](self.figures)
            self.figures.set_titles(block)

    def move_on(self) -> None:
        """Wait until the class has seen the answered figure, and then close its window."""
        if not self.open_windows:
            return
        self.terminal.wait(self.terminal.text("move_on"))
        for name in self.open_windows:
            self.figures.close_window(name)
        self.open_windows = []
        self.terminal.wait = pause.wait_for_enter
