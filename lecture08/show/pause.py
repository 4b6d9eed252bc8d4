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

entered = threading.Event()
reading = threading.Lock()  # held while a thread waits for a line


def wait_for_enter(prompt: str) -> None:
    try:
        input(prompt)
    except (EOFError, OSError, RuntimeError, ValueError):  # there is no keyboard: carry on
        print()


def read_line(keyboard: int) -> None:
    """Unbuffered, since a thread that waits inside sys.stdin would crash Python's exit."""
    with suppress(OSError):
        while os.read(keyboard, 1) not in (b"\n", b""):
            pass
    reading.release()
    entered.set()


def wait_beside(window: Figure, prompt: str) -> None:
    """Enter counts in the terminal, and in the window, which may have taken the keyboard."""
    try:
        keyboard = sys.stdin.fileno()
    except (AttributeError, OSError, ValueError):  # an editor's console, or none at all
        return wait_for_enter(prompt)
    entered.clear()
    pressed, interrupted, canvas = threading.Event(), threading.Event(), window.canvas

    def on_key(event: KeyEvent) -> None:
        if event.key == "enter":
            pressed.set()

    listener = canvas.mpl_connect("key_press_event", on_key)
    # A window system would swallow the KeyboardInterrupt, so it is raised here instead.
    usual = signal.signal(signal.SIGINT, lambda *_: interrupted.set())
    try:
        print(prompt, end="", flush=True)
        if reading.acquire(blocking=False):
            threading.Thread(target=read_line, args=[keyboard], daemon=True).start()
        while not (entered.wait(0.02) or pressed.is_set() or interrupted.is_set()):
            with suppress(Exception):  # the window may have been closed
                canvas.flush_events()
    finally:
        signal.signal(signal.SIGINT, usual)
        canvas.mpl_disconnect(listener)
    if not (entered.is_set() and sys.stdin.isatty()):  # where nothing echoed the Enter
        print()
    if interrupted.is_set():
        raise KeyboardInterrupt
