"""Run a lesson in a real window, and print a line of JSON each time the window is redrawn."""

import json
import runpy
import sys

from lecture08.show.redraw import Redraw

redraw = Redraw.__call__


def reporting(self, axes, others=()):
    redraw(self, axes, others)
    figure = self.figure
    widget = figure.canvas.get_tk_widget()

    def report():
        if "--live" in sys.argv and not widget.winfo_viewable():
            return widget.after(400, report)
        left, bottom = widget.winfo_rootx(), widget.winfo_rooty() + widget.winfo_height()
        boxes = [(ax.bbox.x0, ax.bbox.x1, (ax.bbox.y0 + ax.bbox.y1) / 2) for ax in figure.axes]
        state = {
            "texts": [text.get_text() for ax in figure.axes for text in ax.texts],
            "boxes": [(left + x0, left + x1, bottom - y) for x0, x1, y in boxes],
        }
        print("WINDOW", json.dumps(state), flush=True)

    if "--live" in sys.argv:
        widget.after(400, report)  # once the window is on the screen
    else:
        report()


Redraw.__call__ = reporting
sys.argv = sys.argv[1:]
runpy.run_path(sys.argv[0], run_name="__main__")
