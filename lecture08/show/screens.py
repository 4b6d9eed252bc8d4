"""Where figures can be shown: in windows, in a notebook, in an editor's pane, or nowhere."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Screen = Literal["window", "notebook", "pane", "none"]
# On Linux, there can be no window unless one of these environment variables is set.
DISPLAY_VARIABLES = "DISPLAY", "WAYLAND_DISPLAY", "MPLBACKEND"
USUAL_DPI = 96  # at which Tk does not scale a window


def survive_unknown_backend() -> None:
    """Import matplotlib even if MPLBACKEND names a backend that is not installed.

    A plain import would fail then.
    """
    asked = os.environ.get("MPLBACKEND", "agg")
    if asked.lower() == "agg" or "matplotlib" in sys.modules:
        return
    del os.environ["MPLBACKEND"]
    import matplotlib

    try:
        matplotlib.rcParams["backend"] = asked
        os.environ["MPLBACKEND"] = asked
    except ValueError:
        return  # matplotlib then chooses, as it does with no MPLBACKEND


def ipython() -> object:
    """The IPython shell or notebook kernel that is running the lesson, if any."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def is_kernel() -> bool:
    return hasattr(ipython(), "kernel")


def find() -> Screen:
    """Where this run's figures can be shown."""
    without_windows: Screen = "notebook" if is_kernel() else "none"
    has_no_display = sys.platform == "linux" and not any(map(os.environ.get, DISPLAY_VARIABLES))
    if has_no_display and "matplotlib" not in sys.modules:
        return without_windows  # which saves loading matplotlib to find that out
    from matplotlib import pyplot
    from matplotlib.backends import backend_registry

    try:
        backend = pyplot.get_backend()
        pyplot.switch_backend(backend)
    except ImportError:  # the backend's module or its window system is not there
        return without_windows
    _, window_system = backend_registry.resolve_backend(backend)
    if window_system is not None:
        return "window" if can_make_a_window() else without_windows
    # A backend that is not matplotlib's own is an editor's, such as PyCharm's. Jupyter's "inline"
    # is the exception: a program that a cell starts inherits it, and can show nothing with it.
    is_builtin = backend.lower() in backend_registry.list_builtin()
    is_an_editors = not is_builtin and "inline" not in backend
    return "pane" if is_an_editors and without_windows == "none" else without_windows


def can_make_a_window() -> bool:
    """Try it, unseen. On Windows, Tk may import and then fail, as when it cannot find init.tcl."""
    from matplotlib import pyplot

    try:
        with pyplot.ioff():
            pyplot.close(pyplot.figure())
    except Exception:  # each window system has errors of its own
        return False
    return True


def room_for(figure: Figure, frame: tuple[int, int]) -> float:
    """The factor by which a figure's window could grow and still fit the screen, with its frame.

    Tk scales a window by the screen's dots per inch, whatever the screen's size.
    """
    window = getattr(figure.canvas.manager, "window", None)
    if window is None or not hasattr(window, "winfo_screenwidth"):
        return 1
    scale = 1 if sys.platform == "darwin" else window.winfo_fpixels("1i") / USUAL_DPI
    width, height = (scale * side for side in figure.canvas.get_width_height())
    frame_width, frame_height = frame
    free_width = window.winfo_screenwidth() - frame_width
    free_height = window.winfo_screenheight() - frame_height
    return min(free_width / width, free_height / height)


def show_in_notebook(png: bytes) -> None:
    from IPython.display import Image, display

    display(Image(png))


def show_in_pane(figure: Figure) -> None:
    """Show a figure in an editor's pane. Its backend shows only figures that pyplot holds."""
    from matplotlib import pyplot

    pyplot.figure(FigureClass=lambda **_: figure)  # type: ignore[arg-type]
    pyplot.show()
    pyplot.close(figure)
