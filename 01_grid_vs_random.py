"""With the same number of trials, does a grid or random search find the better setting?

    python 01_grid_vs_random.py
    python 01_grid_vs_random.py --peak 0.9    # what if the peak lies on the grid?
    python 01_grid_vs_random.py --live

After Bergstra and Bengio, "Random Search for Hyper-Parameter Optimization" (2012).
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from lecture08 import stats
from lecture08.knobs import BaseKnobs, Range
from lecture08.lesson import Lesson, run
from lecture08.plotting import BLACK, GREY, METHODS, Figures
from lecture08.progress import track
from lecture08.report import Block, Report, Results, ask, say, table
from lecture08.sliders import Sliders
from lecture08.space import Linear, Log

import numpy as np
import scipy


@dataclass(frozen=True)
class Knobs(BaseKnobs):
    peak: float = 0.73  # the best x
    width: float = 0.005  # how wide the peak is
    grid_range: Range = (0.1, 0.9)  # the grid's first and last value on each axis
    sides: tuple[int, ...] = (3, 4, 5)  # a k x k grid has a budget of k * k trials
    repeats: int = 1000  # simulated searches of each kind
    top: float = 0.05  # the share of settings that counts as a hit
    chance: float = 0.95  # how sure of a hit we want to be
    live: bool = False  # open a window with sliders

    LIMITS = dict(peak=(0, 1), width=(1e-4, 1), grid_range=(0, 1), sides=(1, 40))
    LIMITS |= dict(repeats=(10, 100_000), top=(1e-6, 1), chance=(0.01, 0.9999))
    QUICK = dict(repeats=100)


TIE = 0.001  # scores closer than this are too close to call
EVERYWHERE = stats.lattice(26)  # 121,393 even points: a mean over them has no sampling noise


def objective(x: Any, y: Any, peak: float, width: float) -> np.ndarray:
    """x matters a lot, and y hardly at all."""
    return 0.6 + 0.3 * np.exp(-((x - peak) ** 2) / width) + 0.01 * np.sin(6 * y)


def both_matter(x: Any, y: Any, peak: np.ndarray, width: float) -> np.ndarray:
    return 0.6 + 0.3 * np.exp(-((x - peak[0]) ** 2 + (y - peak[1]) ** 2) / width)


def grid(side: int, low: float, high: float) -> np.ndarray:
    values = np.linspace(low, high, side)
    return np.reshape(np.meshgrid(values, values), (2, -1))


def points(k: Knobs, side: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """The (x, y) that each method tries with side * side trials."""
    n = side**2
    random = rng.uniform(size=(n, 2))
    sobol = scipy.stats.qmc.Sobol(2, bits=20, rng=rng).random_base2((n - 1).bit_length())[:n]
    return {"grid": grid(side, *k.grid_range), "random": random.T, "sobol": sobol.T}


def duel(k: Knobs, side: int) -> Results:
    """The grid's best score against what random search can expect."""
    x, y = grid(side, *k.grid_range)
    n, best = len(x), objective(x, y, k.peak, k.width).max()
    scores = np.sort(objective(EVERYWHERE[0], EVERYWHERE[1], k.peak, k.width))
    expected = stats.expected_best(scores, n)
    return dict(
        n=n,
        grid_x=len(set(x)),
        grid_best=best,
        random_expected=expected,
        random_win_rate=1 - np.mean(scores <= best) ** n,
        verdict=stats.ahead(expected - best, TIE, "random", "grid"),
    )


def any_peak(k: Knobs, case: str, f: Any, peaks: np.ndarray) -> list[Results]:
    """Both methods' best score, averaged over where the peak lies."""
    x, y = stats.lattice(21)
    scores = sum(np.sort(f(x, y, peak, k.width)) for peak in peaks) / len(peaks)
    rows = []
    for side in k.sides:
        x, y = grid(side, 0.5 / side, 1 - 0.5 / side)  # the centres of side x side cells
        best = np.mean([f(x, y, peak, k.width).max() for peak in peaks])
        expected = stats.expected_best(np.asarray(scores), side**2)
        verdict = stats.ahead(expected - best, TIE, "random", "grid")
        rows.append(dict(case=case, n=side**2, grid=best, random=expected, verdict=verdict))
    return rows


def experiment(k: Knobs) -> Results:
    rng, sides = np.random.default_rng(k.seed), range(1, max(10, *k.sides) + 1)
    best: dict[str, list[np.ndarray]] = {"random": [], "sobol": []}
    for _ in track(range(k.repeats), k.lang):
        tried = points(k, sides[-1], rng)
        for method, runs in best.items():  # a short search is the start of a long one
            scores = objective(tried[method][0], tried[method][1], k.peak, k.width)
            runs.append(stats.best_so_far(scores)[np.square(sides) - 1])
    curve = [duel(k, side) for side in sides]
    for i, row in enumerate(curve):
        for method, runs in best.items():
            found = np.array(runs)[:, i]
            row[f"{method}_x"] = len(set(tried[method][0, : row["n"]]))
            row[f"{method}_mean"] = stats.mean(found)
            row[f"{method}_low"], row[f"{method}_high"] = np.quantile(found, [0.1, 0.9])
    peaks = stats.lattice(17)
    return dict(
        budgets=[curve[side - 1] for side in k.sides],
        curve=curve,
        one_axis=any_peak(k, "one_axis", objective, peaks[0]),
        both_axes=any_peak(k, "both_axes", both_matter, peaks.T),
        trials_needed=stats.trials_needed(k.top, k.chance),
    )


def judge(row: Results) -> Block:
    return say(f"budget_{row['verdict']}", **row)


def observe(r: Results) -> Report:
    yield ask("who_wins")
    yield table("budgets", r["budgets"])
    yield from map(judge, r["budgets"])
    last = r["budgets"][-1]
    sobol = stats.verdict(last["sobol_mean"], "ahead", "behind", par=last["random_expected"])
    yield say(f"sobol_{sobol}", **last)

    yield ask("more_budget")
    before, after = max(pairwise(r["curve"]), key=lambda p: p[0]["grid_best"] - p[1]["grid_best"])
    falls = before["grid_best"] - after["grid_best"] > TIE
    yield say("grid_falls" if falls else "grid_holds", a=before, b=after, n=r["curve"][-1]["n"])

    yield ask("any_peak")
    yield table("averaged", r["one_axis"] + r["both_axes"])
    for case in ("one_axis", "both_axes"):
        for verdict in ("random", "grid", "tie"):
            if budgets := [row["n"] for row in r[case] if row["verdict"] == verdict]:
                yield say(f"{case}_{verdict}", n=budgets)

    yield ask("how_many")
    yield say("rule", n=r["trials_needed"])


def project(axes: Any, k: Knobs, side: int, figures: Figures) -> None:
    """Each method's points in the square, and where their x lands on the curve above it."""
    xs, t = np.linspace(0, 1, 400), figures.text
    curve = objective(xs, 0, k.peak, k.width)
    lifted = 1.15 + 0.7 * (curve - curve.min()) / max(np.ptp(curve), 0.3)
    tried = points(k, side, np.random.default_rng(k.seed))
    for ax, (method, (x, y)) in zip(axes, tried.items(), strict=False):
        up, style = np.interp(x, xs, lifted), METHODS[method]
        ax.plot([0, 1, 1, 0, 0], [0, 0, 1, 1, 0], color=GREY, lw=1)
        ax.vlines(x, y, up, color=style["color"], lw=0.8, alpha=0.4)
        ax.plot(xs, lifted, color=BLACK)
        ax.plot([*x, *x], [*y, *up], ls="", **style)
        ax.text(
            0.5, 1.93, t("best_found", best=objective(x, y, k.peak, k.width).max()), ha="center"
        )
        ax.set(xlim=(-0.04, 1.04), ylim=(-0.05, 2.1), title=t(method), xlabel="x")
        ax.set_yticks([0.5, 1.5], ["y", t("score")], rotation=90, va="center")


def draw(k: Knobs, r: Results, figures: Figures) -> None:
    project(figures.new("points", 1, 3), k, k.sides[-1], figures)
    ax, t = figures.new("budget"), figures.text
    c = {key: [row[key] for row in r["curve"]] for key in r["curve"][0]}
    orange = METHODS["random"]["color"]
    ax.plot(c["n"], c["grid_best"], label=t("grid"), **METHODS["grid"])
    ax.plot(c["n"], c["random_expected"], label=t("random_mean"), **METHODS["random"])
    ax.fill_between(c["n"], c["random_low"], c["random_high"], fc=(orange, 0.2), label=t("band"))
    sobol = [mean["value"] for mean in c["sobol_mean"]]
    ax.plot(c["n"], sobol, ls="--", label=t("sobol_mean"), **METHODS["sobol"])
    ax.set(xlabel=t("trials"), ylabel=t("best_score"))
    ax.figure.legend(loc="outside lower center", ncols=4)


def live(k: Knobs, figures: Figures) -> Sliders:
    def view(axes: Any, peak: float, width: float, side: int) -> Block:
        now = k.but(peak=peak, width=width)
        project(axes, now, side, figures)
        return judge(duel(now, side))

    peak, width = (Linear(0, 1), k.peak), (Log(1e-4, 1), k.width)
    side = Linear(1, 10, integer=True), k.sides[-1]
    return Sliders(figures, view, 2, peak=peak, width=width, side=side)


def main(lesson: Lesson[Knobs]) -> None:
    k = lesson.knobs
    if k.live:
        return live(k, lesson.figures).show()
    results = experiment(k)
    lesson.report(results, observe(results))
    draw(k, results, lesson.figures)


if __name__ == "__main__":
    run(__file__, Knobs, main)
