"""The sliders and the dashboard, in real windows on a virtual screen."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from functools import partial

from helpers import ENV, ROOT, command

import numpy as np
import pytest
from PIL import ImageChops, ImageGrab

pytest.importorskip("tkinter")
needs_a_screen = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)
pytestmark = [pytest.mark.slow, needs_a_screen]


@pytest.fixture
def display(request):
    dpi = getattr(request, "param", 96)
    line = f"Xvfb -displayfd 1 -screen 0 1280x720x24 -dpi {dpi} -nolisten tcp".split()
    with subprocess.Popen(
        line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as screen:
        yield ":" + screen.stdout.readline().strip()
        screen.terminate()


@contextmanager
def window(display, number, flags):
    """The lesson's output lines. The lesson is ended after the test, or if it hangs."""
    line = [
        sys.executable,
        "-u",
        ROOT / "tests" / "show" / "drive_window.py",
        *command(number, flags)[1:],
    ]
    env = ENV | {"DISPLAY": display, "MPLBACKEND": "tkagg", "PYTHONPATH": str(ROOT)}
    with subprocess.Popen(line, env=env, stdout=subprocess.PIPE, encoding="utf-8") as run:
        watchdog = threading.Timer(60, run.kill)
        watchdog.start()
        try:
            yield run.stdout
        finally:
            watchdog.cancel()
            run.kill()


def states(lines):
    return (json.loads(line[7:]) for line in lines if line.startswith("WINDOW "))


@pytest.mark.parametrize(
    ("number", "slider", "position", "before", "after"),
    [
        ("01", -3, 0.9, "random search wins", "the grid wins"),
        ("02", -1, 0.99, "Log-uniform wins", "Uniform wins"),
        ("02", -4, 0.99, "Log-uniform wins", "must be below --high"),
        ("04", -3, 0.01, "15.8 points", "no optimism"),
    ],
)
def test_picture_and_verdict_follow_a_drag(
    display, tmp_path, number, slider, position, before, after
):
    def says(state, words):
        return words in " ".join(" ".join(state["texts"]).split())

    with window(display, number, "--live") as lines:
        first = next(states(lines))
        assert says(first, before)
        picture = ImageGrab.grab(xdisplay=display)
        left, right, y = first["boxes"][slider]
        start, end = (f"mousemove {left + p * (right - left):.0f} {y:.0f}" for p in (0.5, position))
        drag = f"xdotool {start} mousedown 1 sleep 0.2 {end} sleep 0.2 mouseup 1"
        subprocess.run(drag.split(), env=ENV | {"DISPLAY": display}, check=True)
        assert any(says(state, after) for state in states(lines))
        moved = ImageGrab.grab(xdisplay=display)
    moved.save(tmp_path / "screenshot.png")
    assert ImageChops.difference(picture, moved).crop((0, 60, 1080, 340)).getbbox()


def test_the_dashboard_fills_in_cell_by_cell_and_is_saved(display, tmp_path):
    titles = set()
    with window(display, "05", "--quick") as lines:
        for line in lines:
            titles |= {text for state in states([line]) for text in state["texts"]}
            if line.startswith("Saved"):
                break
    assert sum(title.startswith("Current") for title in titles) > 2
    assert any(title.startswith("Best") for title in titles)
    assert (tmp_path / "out" / "05_dashboard.png").stat().st_size > 50_000


def geometry(display, name):
    """The width and height of the window with this name, once it is there."""
    line = ["xdotool", "search", "--sync", "--onlyvisible", "--name", name, "getwindowgeometry"]
    found = subprocess.check_output(line, env=ENV | {"DISPLAY": display}, text=True, timeout=60)
    return tuple(map(int, re.search(r"Geometry: (\d+)x(\d+)", found).groups()))


def coloured(display):
    """How many pixels of the screen are neither black, white nor grey."""
    pixels = np.asarray(ImageGrab.grab(xdisplay=display).convert("RGB"))
    return int((np.ptp(pixels, axis=2) > 60).sum())


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@contextmanager
def stepping(display, number):
    """A lesson with --step at a terminal, and a function that reads up to some words."""
    ours, theirs = os.openpty()
    env = ENV | {"DISPLAY": display, "MPLBACKEND": "tkagg"}
    line = command(number, "--quick --step")
    with subprocess.Popen(line, env=env, stdin=theirs, stdout=theirs, stderr=theirs) as run:
        os.close(theirs)
        watchdog = threading.Timer(120, run.kill)
        watchdog.start()

        def until(words):
            seen = b""
            while words.encode() not in seen:
                try:
                    seen += os.read(ours, 1)
                except OSError:
                    pytest.fail(f"ended with {run.wait()} before {words!r}, after: {seen.decode()}")
            return seen.decode()

        try:
            yield run, until, lambda: os.write(ours, b"\n")
        finally:
            watchdog.cancel()
            run.kill()
            os.close(ours)


@pytest.mark.parametrize("display", [120], indirect=True)  # Tk enlarges a window by the dpi
def test_a_step_opens_its_figure_and_hides_the_answer_until_enter(display, tmp_path):
    with stepping(display, "05") as (run, until, enter):
        assert "Where on the map" not in until("go on")  # The method's picture comes first.
        geometry(display, "05 method")
        enter()
        assert "Where on the map" in until("Guess")
        width, height = geometry(display, "05 dashboard")
        assert width <= 1280 and height <= 680  # which leaves room for a title bar
        time.sleep(1)
        hidden = coloured(display)
        enter()
        assert until("go on").strip()
        eventually(lambda: coloured(display) > hidden + 40_000)
        enter()
        until("Guess")
        geometry(display, "05 seeds")
        run.send_signal(signal.SIGINT)
        until("Stopped.")
        assert run.wait(10) == 130
    assert (tmp_path / "out" / "05_dashboard.png").stat().st_size > 50_000


def test_07_shows_one_more_trial_for_each_enter(display):
    with stepping(display, "07") as (run, until, enter):
        for prompt in ("go on", "Guess", "go on", "Guess"):
            until(prompt)
            enter()
        geometry(display, "07 steps")
        for _ in range(12):
            assert "Why" not in until("next trial. ")
            enter()
        assert "15 trials in all" in until("go on")


@pytest.mark.parametrize("twice", [False, True])
def test_enter_in_the_window_counts_too_and_the_run_ends(display, twice):
    with stepping(display, "02") as (run, until, enter):
        until("go on")
        enter()
        until("Guess")
        geometry(display, "02 samples")
        press = (
            "xdotool mousemove 300 300 click 1 search --name samples windowfocus --sync key Return"
        )
        in_window = partial(
            subprocess.run, press.split(), env=ENV | {"DISPLAY": display}, check=True
        )
        in_window()
        until("go on")
        (in_window if twice else enter)()
        until("Guess")
        enter()
        until("go on")
        enter()
        until("02.json")
        assert run.wait(20) == 0
