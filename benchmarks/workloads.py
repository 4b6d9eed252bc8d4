"""The trials that are timed: the lessons' own, at their default sizes, with the cache off."""

import os
import runpy
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any
from unittest.mock import patch

import classifiers
import toy_reviews
from lecture08.chapters.reviews.knobs import SearchKnobs
from lecture08.engine.gru_trainer import GRUTrainer
from lecture08.engine.mlp_trainer import MLPTrainer
from lecture08.files import catalogue, reviews
from lecture08.knobs import CORES
from lecture08.search import space
from lecture08.show.sliders import Sliders

JOBS = min(CORES, 8)


def lesson(number: str) -> dict[str, Any]:
    """The globals of a lesson's script, which is loaded but not run."""
    return runpy.run_path(str(catalogue.script(number)))


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def gru(**knobs: Any) -> float:
    """Seconds for lesson 03's two searches, from the raw reviews to the validation scores."""
    k = SearchKnobs(no_cache=True, **knobs)
    data = reviews.load(k, toy_reviews)
    configs = k.configs()
    return timed(lambda: GRUTrainer(k, classifiers, data).train(configs, k.epochs))


def mlp(**knobs: Any) -> float:
    """Seconds for lesson 05's grid."""
    script = lesson("05")
    k = script["Knobs"](no_cache=True, **knobs)
    data = script["make_data"](k)
    cells = space.grid(script["grid_axes"](k))
    return timed(lambda: MLPTrainer(k, data, script["make_mlp"]).map(cells, range(k.seeds)))


def drag(number: str) -> dict[str, float]:
    """The median seconds that each slider takes to update its window, over its whole travel."""
    seconds_by_slider = {}

    def measure(live: Sliders) -> None:
        live.figure.show()

        def update() -> None:
            live.update()
            live.figure.canvas.flush_events()

        for name, start in dict(live.values).items():
            times = []
            for step in range(21):
                live.values[name] = live.scales[name].at(step / 20)
                times.append(timed(update))
            seconds_by_slider[name] = statistics.median(times)
            live.values[name] = start

    path = str(catalogue.script(number))
    with (
        patch.object(Sliders, "show", measure),
        patch.object(sys, "argv", [path, "--live"]),
        redirect_stdout(None),
    ):
        runpy.run_path(path, run_name="__main__")
    return seconds_by_slider


def command(number: str, *flags: str, runs: int = 1) -> list[tuple[float, float]]:
    """Seconds and peak megabytes of a whole lesson. The first run has an empty cache."""
    line = [sys.executable, str(catalogue.script(number)), "--no-show", *flags]
    measurements = []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(runs):
            # A child inherits its parent's peak, so a small parent launches and measures it.
            report = subprocess.check_output([sys.executable, "-c", MEASURE, *line], cwd=folder)
            seconds, peak = map(float, report.split())
            units_per_megabyte = 2**20 if sys.platform == "darwin" else 2**10  # bytes, or kilobytes
            measurements.append((seconds, peak / units_per_megabyte))
    return measurements


MEASURE = f"""
import resource, subprocess, sys, time
started = time.perf_counter()
with open({os.devnull!r}, "w") as nowhere:
    subprocess.run(sys.argv[1:], stdout=nowhere, stderr=nowhere, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
