"""One style for the back of the room, the Chinese font, and showing and saving figures."""

from __future__ import annotations

import io
import math
import re
import warnings
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lecture08.errors import LessonError, replacing, writing
from lecture08.knobs import BaseKnobs
from lecture08.show import screens
from lecture08.show.album import Album
from lecture08.show.report import Block, render
from lecture08.show.sentences import Text, plain

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D
    from matplotlib.text import Annotation

# Okabe and Ito's colour-blind-safe palette. Series also differ by marker or dash.
BLUE, ORANGE, GREEN, PINK, GREY, BLACK = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#777", "#000"
METHODS: dict[str, dict[str, Any]] = {
    "grid": {"color": BLUE, "marker": "s"},
    "random": {"color": ORANGE, "marker": "o"},
    "sobol": {"color": GREEN, "marker": "^"},
    "halving": {"color": BLUE, "marker": "s"},
    "bayesian": {"color": BLUE, "marker": "s"},
    "zoom": {"color": GREEN, "marker": "^"},
}
ANSWER = "answer"  # the gid of what --step hides until Enter
UNTIL_ANSWER = "until answer"  # the gid of what shows only until then
WIDE, NARROW = 14, 7  # inches: a figure's width for a projector, and for a phone
WINDOW = 1240, 590  # a window's largest size in pixels, which with FRAME fits 1280 x 720
FRAME = 40, 130  # the pixels that a window's frame and toolbar need, across and down
STYLE: dict[Any, Any] = {
    "font.size": 18,
    "axes.titlesize": 19,
    "figure.titlesize": 21,
    "legend.fontsize": 17,
    "legend.columnspacing": 1.2,
    "legend.handletextpad": 0.4,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "lines.linewidth": 2.5,
    "lines.markersize": 8,
    "text.parse_math": False,  # math text takes no fallback font, and "$" in a label stays "$"
    "figure.dpi": 90,
    "savefig.dpi": 100,
}
CHINESE_FONTS = (
    *("PingFang SC", "Hiragino Sans GB", "Heiti SC", "Heiti TC", "Arial Unicode MS"),  # macOS
    *("Microsoft YaHei", "SimHei", "DengXian", "SimSun"),  # Windows
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "Noto Sans SC", "Source Han Sans SC"),
    *("WenQuanYi Micro Hei", "WenQuanYi Zen Hei"),
)


screens.survive_unknown_backend()  # before a script can import matplotlib


def chinese_font() -> str | None:
    """The name of an installed font that has Chinese characters, if there is one."""
    from matplotlib.font_manager import findSystemFonts, fontManager

    def known() -> str | None:
        names = {font.name for font in fontManager.ttflist}
        return next((name for name in CHINESE_FONTS if name in names), None)

    if not known():  # matplotlib's list is cached, and misses fonts installed since
        for path in set(findSystemFonts()) - {font.fname for font in fontManager.ttflist}:
            with suppress(OSError, RuntimeError):
                fontManager.addfont(path)
    return known()


def log_ticks(axis: Axis, low: float, high: float, ticks: int = 5) -> None:
    """Label a log axis with a few plain numbers."""
    from matplotlib import ticker

    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    values = list(ticker.MaxNLocator(ticks - 1).tick_values(low, high))
    fewest = 2 if ticks < 4 else 3
    for digits in ((1, 2, 5), (1, 3), (1,)):  # the last of these that gives enough ticks is used
        candidates = [digit * 10.0**power for power in powers for digit in digits]
        inside = [x for x in candidates if low <= x <= high]
        if len(inside) >= fewest:
            values = inside[:: math.ceil(len(inside) / ticks)]
    axis.set_major_locator(ticker.FixedLocator([x for x in values if low <= x <= high]))
    axis.set_major_formatter(lambda x, _: plain(x))
    axis.set_minor_locator(ticker.NullLocator())


def log_x(ax: Axes, ticks: int = 6) -> None:
    """Make the x axis logarithmic, once its data are drawn."""
    ax.set_xscale("log")
    low, high = ax.get_xlim()
    log_ticks(ax.xaxis, low, high, ticks)


def log_y(ax: Axes) -> None:
    ax.set_yscale("log")
    log_ticks(ax.yaxis, *ax.get_ylim())


def whole_numbers(axis: Axis, most: int = 6) -> None:
    axis.get_major_locator().set_params(integer=True, nbins=most, min_n_ticks=1)  # type: ignore[call-arg]


def percent_y(ax: Axes) -> None:
    ax.yaxis.set_major_formatter(lambda y, _: f"{round(100 * y, 2):g}%")


def percent_x(ax: Axes) -> None:
    ax.xaxis.set_major_formatter(lambda x, _: f"{round(100 * x, 2):g}%")


def write_at(ax: Axes, words: str, point: Any, shift: tuple[int, int], **style: Any) -> Annotation:
    """Words beside a point of the data, `shift` printer's points to the right and up."""
    style = {"ha": "center", "va": "center"} | style
    return ax.annotate(words, point, shift, textcoords="offset points", **style)


def is_narrow(ax: Axes) -> bool:
    """Whether the axes are on a figure for a phone."""
    return ax.figure.bbox.width < WIDE * ax.figure.dpi - 1


def label_lines(ax: Axes, lines: Sequence[Line2D]) -> None:
    """Write each line's label at its right end, moved apart where two would overlap.

    Call it once the axes have their scales. A label is hidden along with its line. A narrow
    figure has no room beside its lines, and gets a legend.
    """
    if is_narrow(ax):
        legend_below(ax)
        return
    labels = []  # each with the last point of its line
    for line in lines:
        points = np.asarray(line.get_xydata())
        points = points[np.isfinite(points[:, 1])]
        if len(points):
            style: dict[str, Any] = dict(color=line.get_color(), gid=line.get_gid())
            style |= dict(ha="left", xycoords="axes fraction")
            label = write_at(ax, str(line.get_label()), (1, 0), (4, 0), **style)
            labels.append((label, points[-1]))
    labels.sort(key=lambda pair: pair[1][1], reverse=True)  # the line that ends highest is first

    def place_labels(_: Axes) -> None:
        to_fraction = ax.transScale + ax.transLimits
        ceiling, spacing = 0.97, 0.075  # as fractions of the axes' height
        for label, last_point in labels:
            height = min(to_fraction.transform(last_point)[1], ceiling)
            label.xy = 1, height
            ceiling = height - spacing

    ax.get_ylim()  # which brings the limits up to date
    place_labels(ax)
    ax.callbacks.connect("ylim_changed", place_labels)


def legend_below(
    ax: Axes, columns: int = 4, others: Sequence[Axes] = (), gid: str | None = None
) -> None:
    """Put one legend under the whole figure, with each label of `ax` and `others` once."""
    handle_by_label: dict[str, Any] = {}
    for panel in (ax, *others):
        handles, labels = panel.get_legend_handles_labels()
        handle_by_label.update(zip(labels, handles, strict=True))
    legend = ax.figure.legend(
        handle_by_label.values(), handle_by_label.keys(), loc="outside lower center", ncols=columns
    )
    legend.set(gid=gid)


def has_answer(figure: Figure) -> bool:
    """Whether any part of the figure, besides its title, was drawn with gid=ANSWER."""
    parts = figure.findobj(lambda artist: artist.get_gid() == ANSWER)
    return any(part not in figure.texts for part in parts)


def limits_until_answer(ax: Axes, low: float, high: float) -> None:
    """Other limits for the y axis while the answer is hidden, since its own would hint at it."""
    vars(ax)["limits_by_hidden"] = {True: (low, high), False: ax.get_ylim()}


def hide_answers(figure: Figure, hidden: bool) -> None:
    """Hide, or show again, what was drawn with gid=ANSWER. The layout stays as it is."""
    if hidden:
        figure.draw_without_rendering()
        figure.set_layout_engine("none")
    for ax in figure.axes:
        if limits := vars(ax).get("limits_by_hidden"):
            ax.set_ylim(limits[hidden])
            if ax.get_yscale() == "log":
                log_ticks(ax.yaxis, *limits[hidden])
    for artist in figure.findobj():
        if artist.get_gid() == ANSWER:
            artist.set_visible(not hidden)
        elif artist.get_gid() == UNTIL_ANSWER:
            artist.set_visible(hidden)


class Figures(ExitStack):
    """A run's figures. matplotlib is loaded, and the style set, when the first is asked for."""

    def __init__(
        self, number: str, knobs: BaseKnobs, words: Text | None = None, narrow: bool = False
    ) -> None:
        super().__init__()
        self.narrow = narrow  # for a phone
        self.width = NARROW if narrow else WIDE
        self.number = number
        self.knobs = knobs
        self.words = words or Text(knobs.lang, number, vars(knobs))
        self.made: dict[str, Figure] = {}
        self.captions: dict[str, str] = {}  # of the figures in the report
        self.users_text: tuple[object, ...] = ()  # see `allow_for`
        self.album: Album | None = None
        self.recalled: dict[str, bytes] = {}  # PNG files that need no rendering again
        self.saved: set[str] = set()  # figures that were saved early, as their windows closed
        self.displayed: set[str] = set()  # figures that `show` need not display

    def allow_for(self, *users_text: object) -> None:
        """Prepare for labels that hold a user's text, which may be in any language.

        A character that no font has is drawn as a box, without a warning.
        """
        self.users_text = users_text
        self.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", "Glyph .* missing")

    @cached_property
    def text(self) -> Text:
        """The sentences for labels: in English if Chinese was asked for and no font can draw it.

        The first use also sets matplotlib's style, until the figures are closed.
        """
        import matplotlib

        lang = self.knobs.lang
        fonts = ["DejaVu Sans"]
        has_chinese = lang == "zh" or re.search("[\u3400-\u9fff]", str(self.users_text))
        font = chinese_font() if has_chinese else None
        if font:
            fonts.append(font)
        elif lang == "zh":
            print(Text(lang)("no_font"))
            lang = "en"
        self.enter_context(matplotlib.rc_context(STYLE | {"font.family": fonts}))
        return self.words.speaking(lang)

    @cached_property
    def screen(self) -> screens.Screen:
        return "none" if self.knobs.no_show else screens.find()

    @property
    def windowed(self) -> bool:
        """Whether figures open in windows."""
        return self.screen == "window"

    def blank(self, name: str, height: float, layout: Any = "constrained") -> Figure:
        """A new figure with a title and no axes. Its height is in inches."""
        from matplotlib.figure import Figure

        title = self.text.caption(name)
        if self.windowed:
            from matplotlib import pyplot

            max_width, max_height = WINDOW
            dpi = min(max_width / WIDE, max_height / height)
            label = f"{self.number} {name}"
            pyplot.close(label)
            figure = pyplot.figure(label, (WIDE, height), dpi, layout=layout)
            room = screens.room_for(figure, FRAME)
            if room < 1:  # it does not fit the screen, so open it again smaller
                pyplot.close(label)
                figure = pyplot.figure(label, (WIDE, height), room * dpi, layout=layout)
        else:
            figure = Figure((self.width, height), layout=layout)
        figure.suptitle(title)
        self.made[name] = figure
        return figure

    def new(
        self, name: str, rows: int = 1, columns: int = 1, height: float = 6, **options: Any
    ) -> Any:
        """The axes of a new figure, titled `figure_NAME` and saved as NN_NAME.png."""
        return self.panels(self.blank(name, height), rows, columns, **options)

    def panels(self, figure: Figure, rows: int, columns: int, **options: Any) -> Any:
        """Like figure.subplots, except that a narrow figure has its panels one under another."""
        if not self.narrow or columns == 1:
            return figure.subplots(rows, columns, **options)
        count = rows * columns
        figure.set_figheight(10 if count == 2 else 3.6 * count + 1)
        shared = {key: options[key] for key in ("sharex", "sharey") if key in options}
        axes = np.reshape(figure.subplots(count, 1, **shared), (rows, columns))
        return axes.squeeze() if options.get("squeeze", True) else axes

    def draw(self, block: Block) -> None:
        """Make a report's figure, unless it is made already, and give it its titles."""
        if block.id not in self.made:
            block.values["draw"](self)
        if block.id not in self.made:
            raise LessonError(f"figure {block.id!r} must be drawn on figures.new({block.id!r})")
        self.set_titles(block)

    def set_titles(self, block: Block) -> None:
        """The title says the finding. While the answer is hidden, it says what is drawn."""
        figure = self.made[block.id]
        words = render(block, self.text)
        title = figure.suptitle(words.get("finding", words["text"]))
        if "finding" in words and title.get_gid() != ANSWER:
            title.set_gid(ANSWER)
            style: dict[str, Any] = dict(ha="center", va="top", size=title.get_fontsize())
            figure.text(0.5, 0.99, words["text"], gid=UNTIL_ANSWER, visible=False, **style)

    def caption(self, name: str) -> str:
        return self.captions.get(name) or self.words.caption(name)

    def path(self, name: str) -> Path:
        """The figure's file. Its name is cut short, and loses the characters that files forbid."""
        name = re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", name)[:60]
        return Path(self.knobs.out, f"{self.number}_{name}.png")

    def load_from_album(self, name: str) -> bool:
        """Take the figure's PNG from the album, to save rendering. Return whether it was there."""
        picture = self.album.find(name) if self.album else None
        if picture:
            self.recalled[name] = picture
        return name in self.recalled

    def render(self, name: str) -> bytes:
        """The figure as a PNG. It is laid out first, or savefig would draw it twice."""
        figure = self.made[name]
        engine = figure.get_layout_engine()
        if engine:
            engine.execute(figure)
        figure.set_layout_engine(None)
        png = io.BytesIO()
        figure.savefig(png, format="png", pil_kwargs={"compress_level": 2})
        figure.set_layout_engine(engine)
        return png.getvalue()

    def keep_in_album(self, name: str, png: bytes) -> None:
        lacks_a_font = self.text.lang != self.knobs.lang
        if self.album and not lacks_a_font:
            self.album.add(name, png)

    def png(self, name: str) -> bytes:
        if name in self.recalled:
            return self.recalled[name]
        png = self.render(name)
        self.keep_in_album(name, png)
        return png

    def write(self, name: str) -> None:
        """Save one figure."""
        if name in self.saved:
            return
        with writing(f"--out {self.knobs.out}"), replacing(self.path(name)) as draft:
            draft.write_bytes(self.png(name))

    def save(self) -> list[dict[str, str]]:
        """Save every figure, and return their files and captions for the record."""
        names = list({**self.recalled, **self.made})
        for name in names:
            self.write(name)
        return [{"file": self.path(n).name, "caption": self.caption(n)} for n in names]

    @property
    def inline(self) -> bool:
        """Whether figures are shown as still pictures, each with its own step."""
        return self.screen in ("notebook", "pane")

    def display(self, name: str) -> None:
        """Show one figure now, and carry on."""
        self.displayed.add(name)
        if self.windowed:
            self.made[name].show()
            self.refresh(name)
        elif self.screen == "notebook":
            screens.show_in_notebook(self.png(name))
        elif self.screen == "pane":
            screens.show_in_pane(self.made[name])

    def is_open(self, name: str) -> bool:
        from matplotlib import pyplot

        return pyplot.fignum_exists(f"{self.number} {name}")

    def refresh(self, name: str) -> None:
        if self.is_open(name):
            self.made[name].canvas.draw_idle()
            self.made[name].canvas.flush_events()

    def close_window(self, name: str) -> None:
        """Save the figure, and close its window."""
        from matplotlib import pyplot

        self.write(name)
        self.saved.add(name)
        pyplot.close(self.made[name])

    def save_without_showing(self, name: str) -> None:
        """This figure is to be saved, but not shown."""
        self.displayed.add(name)
        if self.windowed and name in self.made:
            self.close_window(name)

    def show(self) -> None:
        """Show the figures that are not shown yet. Windows stay until they are closed."""
        if self.windowed:
            from matplotlib import pyplot

            # Tk notices Ctrl-C only while it handles an event, so a timer supplies events.
            still_open = [figure for name, figure in self.made.items() if self.is_open(name)]
            timers = [figure.canvas.new_timer(200) for figure in still_open]
            for timer in timers:
                timer.add_callback(lambda: None)
                timer.start()
            pyplot.show()
            for timer in timers:
                timer.stop()
        else:
            for name in self.made:
                if name not in self.displayed:
                    self.display(name)
