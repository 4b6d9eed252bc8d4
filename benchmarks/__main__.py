"""Time the lessons after a tweak, and the engines against their peers, as ratios in one run."""

import argparse
import csv
import os
import platform
import random
import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarks.files import files
from benchmarks.models import questions, training
from benchmarks.what_ifs import checks, constants_and_layers, cores, packed, reruns
from benchmarks.workloads import JOBS, command, drag, gru, mlp
from lecture08.files import catalogue
from lecture08.knobs import as_flag

import torch

LESSONS_THAT_TRAIN = "03", "04", "05", "06", "10", "11"


def ratio(name: str, theirs: float, ours: Callable[[], float]) -> None:
    """Print how many times faster `ours` is than `theirs` seconds.

    Ours is short, and so noisier, so its time is the median of three runs.
    """
    seconds = statistics.median(ours() for _ in range(3))
    print(f"{name}: {theirs:.1f} s against {seconds:.2f} s stacked = {theirs / seconds:.1f}x")


def plain(device: str) -> None:
    """Time the stacked engine against the plain loop."""
    for engine in ("plain", "stacked"):  # the first call pays for imports
        gru(engine=engine, epochs=1, train_size=32, dev_size=10, device="cpu")
    mlp(epochs=1, device=device)
    for name, work in (("05, 110 cells x 3 seeds", mlp), ("03, 32 trials", gru)):
        plain_seconds = work(engine="plain", device="cpu", jobs=1)
        ratio(f"{name}, plain loop on one CPU thread", plain_seconds, partial(work, device=device))


def peers(device: str) -> None:
    """Compare with scikit-learn, skorch and Optuna."""
    from benchmarks import peers

    for library in ("MLPRegressor", "skorch"):
        seconds = peers.grid_search(library, JOBS)
        ratio(f"110 cells, GridSearchCV + {library}", seconds, partial(mlp, seeds=1, device=device))
    ratio("32 trials, Optuna + plain loop", peers.optuna_gru(JOBS), partial(gru, device=device))
    regrets = {method: round(float(regret), 4) for method, regret in peers.branin_regrets().items()}
    print("Branin, median regret:", regrets)


def commands(device: str) -> None:
    """Time each lesson as a whole command, with an empty cache and then again."""
    for number in catalogue.scripts():
        flags = ["--device", device] if number in LESSONS_THAT_TRAIN else []
        (first, peak), (again, _) = command(number, *flags, runs=2)
        print(f"lesson {number}: {first:.1f} s, {peak:.0f} MB; again {again:.1f} s")


def scaling(device: str) -> None:
    """Time lesson 03 with more trials, reviews or words. Two epochs a trial keep that short."""
    tenfold: dict[str, dict[str, Any]] = {
        "as it is": {},
        "10x the trials": dict(budget=160, grid_dropout=tuple(i / 40 for i in range(20))),
        "10x the reviews": dict(train_size=5000, dev_size=10_000),
    }
    for name, knobs in tenfold.items():
        flags = [word for key, value in knobs.items() for word in as_flag(key, value)]
        [(_, peak)] = command("03", "--epochs", "2", "--device", device, *flags)
        print(f"03, 2 epochs, {name}: {gru(epochs=2, device=device, **knobs):.1f} s, {peak:.0f} MB")
    with tempfile.TemporaryDirectory() as folder:
        for vocabulary in (50, 4000):
            rng = random.Random(0)
            path = f"{folder}/{vocabulary}.csv"
            rows = [
                (" ".join(f"w{rng.randrange(vocabulary)}" for _ in range(12)), i % 2)
                for i in range(1000)
            ]
            with open(path, "w", newline="") as file:
                csv.writer(file).writerows(rows)
            work = partial(gru, epochs=2, data=path)
            plain_seconds = work(engine="plain", device="cpu", jobs=1)
            ratio(
                f"03, 2 epochs, reviews drawn from {vocabulary} words",
                plain_seconds,
                partial(work, device=device),
            )


def sliders(_: str) -> None:
    try:
        for number in ("01", "02", "04"):
            times = ", ".join(f"{name} {1000 * s:.0f} ms" for name, s in drag(number).items())
            print(f"lesson {number} --live, median update: {times}")
    except SystemExit:
        print("--live: not measured, as there is no display")


def main() -> None:
    parts = {
        part.__name__: part
        for part in (
            constants_and_layers,
            cores,
            questions,
            training,
            reruns,
            checks,
            packed,
            plain,
            peers,
            commands,
            scaling,
            files,
            sliders,
        )
    }
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    args = parser.parse_args()
    gpu = f", {torch.cuda.get_device_name()}" if args.device == "cuda" else ""
    print(
        f"{platform.machine()}, {os.cpu_count()} cores, {JOBS} jobs{gpu}, torch {torch.__version__}"
    )
    for name in args.only:
        parts[name](args.device)


if __name__ == "__main__":
    main()
