"""The pause of --step: wait for Enter, while any open window stays alive and Ctrl-C works."""

from __future__ import annotations

import os
import signal
import sys
import threading
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.backend_bases import KeyEvent
    from matplotlib.figure import Figure

# The thread that waits for Enter in the terminal. It cannot be cancelled, so when Enter is pressed
# in a window instead, it keeps waiting, and the next pause uses it.
reader = threading.Thread()


def wait_for_enter(prompt: str) -> None:
    if reader.is_alive():
        print(prompt, end="", flush=True)
        while reader.is_alive():
            reader.join(0.1)  # on Windows, Ctrl-C would not end a wait with no limit
        return
    try:
        input(prompt)
    except (EOFError, OSError, RuntimeError, ValueError):  # there is no keyboard: carry on
        print()


def read_line(keyboard: int) -> None:
    """Wait for a line, unbuffered: a thread that waits in sys.stdin would crash Python's exit."""
    with suppress(OSError):
        while os.read(keyboard, 1) not in (b"\n", b""):
            pass


def wait_beside(window: Figure, prompt: str) -> None:
    """Wait for Enter in the terminal, or in the window, which may have taken the keyboard."""
    global reader
    try:
        keyboard = sys.stdin.fileno()
    except (AttributeError, OSError, ValueError):  # an editor's console, or none at all
        return wait_for_enter(prompt)
    pressed, interrupted = threading.Event(), threading.Event()
    canvas = window.canvas

    def on_key(event: KeyEvent) -> None:
        if event.key == "enter":
            pressed.set()

    listener = canvas.mpl_connect("key_press_event", on_key)
    # A window system would swallow the KeyboardInterrupt, so it is raised here instead.
    usual_handler = signal.signal(signal.SIGINT, lambda *_: interrupted.set())
    try:
        if not reader.is_alive():
            reader = threading.Thread(target=read_line, args=[keyboard], daemon=True)
            reader.start()
        print(prompt, end="", flush=True)
        while reader.is_alive() and not (pressed.is_set() or interrupted.is_set()):
            reader.join(0.02)
            with suppress(Exception):  # the window may have been closed
                canvas.flush_events()
    finally:
        signal.signal(signal.SIGINT, usual_handler)
        canvas.mpl_disconnect(listener)
    if reader.is_alive() or not sys.stdin.isatty():  # where nothing echoed the Enter
        print()
    if interrupted.is_set():
        raise KeyboardInterrupt
