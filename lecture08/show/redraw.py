"""Redraw only what moves in a window. A whole figure takes several times as long."""

from collections.abc import Iterable, Sequence
from typing import Any


def contents(ax: Any) -> list[Any]:
    """What has been plotted on the axes."""
    return [*ax.images, *ax.patches, *ax.collections, *ax.lines, *ax.texts]


def wipe(ax: Any) -> None:
    """Remove what was plotted, and keep the ticks, which are slow to rebuild."""
    for artist in contents(ax):
        artist.remove()


class Redraw:
    """Keeps a picture of the figure's still parts, and paints the moving ones over it."""

    def __init__(self, figure: Any) -> None:
        self.figure = figure
        self.background = None
        self.moving: list[Any] = []
        self.limits: dict[Any, tuple[float, ...]] = {}
        self.listener = figure.canvas.mpl_connect("draw_event", self.drawn)

    def drawn(self, _: Any) -> None:
        """After a full draw, which skips the moving parts, keep it as the background."""
        canvas = self.figure.canvas
        if canvas.supports_blit and not canvas.is_saving():
            self.background = canvas.copy_from_bbox(self.figure.bbox)
            self.paint()

    def paint(self) -> None:
        for artist in sorted(self.moving, key=lambda artist: artist.get_zorder()):
            self.figure.draw_artist(artist)

    def __call__(self, axes: Sequence[Any], others: Iterable[Any] = ()) -> None:
        """Show the axes' new contents and `others`.

        An x or y axis belongs to the background until its limits first change.
        """
        canvas = self.figure.canvas
        if not canvas.supports_blit:
            canvas.draw_idle()
            return
        self.moving = [*others, *(artist for ax in axes for artist in contents(ax))]
        for axis in (axis for ax in axes for axis in (ax.xaxis, ax.yaxis)):
            limits = tuple(axis.get_view_interval())
            first_limits = self.limits.setdefault(axis, limits)
            if limits != first_limits and not axis.get_animated():
                axis.set_animated(True)
                self.background = None
            if axis.get_animated():
                self.moving.append(axis)
        for artist in self.moving:
            artist.set_animated(True)
        if self.background is None:
            canvas.draw()
        else:
            canvas.restore_region(self.background)
            self.paint()
        canvas.blit(self.figure.bbox)
        self.figure.stale = False  # or an interactive session would redraw it all

    def stop(self) -> None:
        """Make the figure an ordinary one again."""
        self.figure.canvas.mpl_disconnect(self.listener)
        for artist in self.moving:
            artist.set_animated(False)
