"""A run's figures as images for the page: wide and narrow, with and without their answers.

An image has no title. The page writes it as text, which can wrap and be read aloud.
"""

from __future__ import annotations

import base64
import io
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from lecture08.page import narrow
from lecture08.record import Run
from lecture08.show.plotting import Figures, has_answer, hide_answers
from lecture08.show.report import Block

import numpy as np
import PIL.Image

if TYPE_CHECKING:
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

WIDE_DPI, NARROW_DPI = 90, 105


class Image(NamedTuple):
    address: str  # a data: URL, which holds the image itself
    width: int
    height: int


class Images(NamedTuple):
    wide: Image
    narrow: Image | None = None  # a script that draws apart from its report has none


@dataclass
class Picture:
    caption: str  # what is drawn
    finding: str  # the caption once the answer shows
    whole: Images
    hidden: Images | None = None  # without its answer
    frames: list[Images] = field(default_factory=list)


def from_png(png: bytes) -> Image:
    """Convert a PNG to WebP. A figure has few colours, so a palette keeps it sharp and small."""
    image = PIL.Image.open(io.BytesIO(png)).convert("RGB")
    webp = io.BytesIO()
    palette = image.quantize(255, PIL.Image.Quantize.MAXCOVERAGE, dither=PIL.Image.Dither.NONE)
    palette.save(webp, "webp", lossless=True, method=2)
    address = "data:image/webp;base64," + base64.b64encode(webp.getvalue()).decode()
    return Image(address, *image.size)


def image_of(figure: Figure, dpi: int) -> Image:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=dpi, pil_kwargs={"compress_level": 0})
    return from_png(png.getvalue())


class Drawing(ExitStack):
    """One figure of a finished run, drawn wide and narrow. Use it in a `with`."""

    def __init__(self, run: Run[Any], name: str) -> None:
        super().__init__()
        self.run, self.name = run, name
        self.block = figure_blocks(run).get(name)
        self.wide, self.narrow = self.styled(narrow=False), self.styled(narrow=True)
        if self.block and name not in run.figures.made:
            self.draw(self.block.values["draw"])
        if name not in self.wide.made:  # the script has drawn it on figures of its own
            if self.block and name not in run.figures.made:
                run.figures.draw(self.block)  # raises an error if this draws no such figure
            self.wide.made[name] = run.figures.made[name]

    def styled(self, narrow: bool) -> Figures:
        figures = self.enter_context(
            Figures(self.run.number, self.run.knobs, self.run.text, narrow)
        )
        figures.allow_for(*self.run.figures.users_text)
        _ = figures.text  # asking for the labels sets the style
        return figures

    def draw(self, function: Any) -> None:
        function(self.wide)
        function(self.narrow)

    def figures(self) -> list[Figure]:
        versions = self.wide, self.narrow
        return [version.made[self.name] for version in versions if self.name in version.made]

    def lay_out(self) -> None:
        for figure in self.figures():
            figure.suptitle("")
        if self.name in self.narrow.made:
            narrow.fit(self.narrow.made[self.name])

    def images(self) -> Images:
        return Images(*map(image_of, self.figures(), (WIDE_DPI, NARROW_DPI)))

    def picture(self) -> Picture:
        self.lay_out()
        caption = self.run.figures.caption(self.name)
        findings = (block.get("finding") for block in self.run.blocks if block["id"] == self.name)
        finding = next(filter(None, findings), caption)
        return Picture(caption, finding, self.images())

    def without_answer(self) -> Images | None:
        """The images with the answer hidden, or None if the figure has nothing to hide."""
        if not has_answer(self.figures()[0]):
            return None
        for figure in self.figures():
            hide_answers(figure, hidden=True)
        return self.images()

    def frames(self) -> list[Images]:
        frames = []
        for draw_frame in self.block.values["frames"] if self.block else ():
            self.draw(draw_frame)
            self.lay_out()
            frames.append(self.images())
        return frames


def figure_blocks(run: Run[Any]) -> dict[str, Block]:
    return {block.id: block for block in run.reported if block.kind == "figure"}


def has_figure(run: Run[Any], name: str) -> bool:
    return name in figure_blocks(run) or name in run.figures.made


def pictures_of(run: Run[Any]) -> dict[str, Picture]:
    pictures = {}
    for name in list(figure_blocks(run) | run.figures.made):
        with Drawing(run, name) as drawing:
            pictures[name] = picture = drawing.picture()
            picture.hidden = drawing.without_answer()
            picture.frames = drawing.frames()
    return pictures


def span_of(axis: Axis) -> float:
    """The length of an axis on its own scale, which on a log axis is in factors of ten."""
    return np.ptp(axis.get_transform().transform(axis.get_view_interval()))


def share_limits(axes: Sequence[Axis]) -> None:
    """Widen each axis to cover all of them, and give each the ticks of the longest."""
    from matplotlib.ticker import FixedLocator

    ranges = [sorted(axis.get_view_interval()) for axis in axes]
    longest = max(axes, key=span_of)
    limits = [min(low for low, _ in ranges), max(high for _, high in ranges)]
    if longest.get_inverted():
        limits.reverse()
    for axis in axes:
        if axis is not longest and isinstance(longest.get_major_locator(), FixedLocator):
            labels = [label.get_text() for label in longest.get_majorticklabels()]
            axis.set_ticks(longest.get_majorticklocs(), labels or None)
        axis.axes.set(**{f"{axis.axis_name}lim": limits})  # type: ignore[attr-defined]


def on_the_same_axes(runs: Sequence[Run[Any]], name: str) -> list[Picture]:
    """The figure of each of a what-if's runs, so that only the data move from one to the next."""
    with ExitStack() as stack:
        drawings = [stack.enter_context(Drawing(run, name)) for run in runs]
        for figures in zip(*(drawing.figures() for drawing in drawings), strict=False):
            for panels in zip(*(figure.axes for figure in figures), strict=False):
                share_limits([ax.xaxis for ax in panels])
                share_limits([ax.yaxis for ax in panels])
        return [drawing.picture() for drawing in drawings]
