"""Should learning rates be drawn uniformly, or uniformly in their logarithm?

    python 02_log_scale.py
    python 02_log_scale.py --good 0.1 1    # what if the good rates are the large ones?
    python 02_log_scale.py --live

After Bergstra and Bengio, "Random Search for Hyper-Parameter Optimization" (2012).
"""

from dataclasses import dataclass
from typing import Any

from lecture08 import stats
from lecture08.errors import LessonError
from lecture08.knobs import BaseKnobs, Range
from lecture08.lesson import Lesson, run
from lecture08.plotting import BLUE, GREY, ORANGE, Figures, log_ticks, percent_y
from lecture08.report import Block, Report, Results, ask, say, table
from lecture08.sliders import Sliders
from lecture08.space import Log

import numpy as np


@dataclass(frozen=True)
class Knobs(BaseKnobs):
    low: float = 1e-5  # the smallest learning rate drawn
    high: float = 1.0  # the largest
    good: Range = (1e-3, 1e-1)  # the learning rates that would train well
    samples: int = 100_000  # draws of each kind
    chance: float = 0.95  # how sure of a hit we want to be
    live: bool = False  # open a window with sliders

    LIMITS = dict(low=(1e-30, 1e30), high=(1e-30, 1e30), good=(1e-30, 1e30))
    LIMITS |= dict(samples=(1, 10_000_000), chance=(0.01, 0.9999))
    QUICK = dict(samples=10_000)

    def check(self) -> None:
        if self.low * (1 + 1e-9) >= self.high:
            raise LessonError(f"--low is {self.low:g}; it must be below --high ({self.high:g})")


TIE = 0.01  # chances within this fraction of each other are too close to call


def shares(k: Knobs, sample: np.ndarray, scale: Any) -> Results:
    """How much falls below, in and above the good interval: in the sample, and exactly."""
    edges = np.clip([k.low, *k.good, k.high], k.low, k.high)
    lengths = np.diff(scale(edges))  # on the scale on which the draws are even
    below, good, above = lengths / lengths.sum()
    return dict(
        below_exact=below,
        good_exact=good,
        above_exact=above,
        below_sampled=np.mean(sample < k.good[0]),
        good_sampled=np.mean((k.good[0] <= sample) & (sample <= k.good[1])),
        above_sampled=np.mean(sample > k.good[1]),
        trials_needed=stats.trials_needed(good, k.chance),
        _sample=sample,
    )


def experiment(k: Knobs) -> Results:
    rng = np.random.default_rng(k.seed)
    uniform = rng.uniform(k.low, k.high, k.samples)
    log_uniform = 10 ** rng.uniform(np.log10(k.low), np.log10(k.high), k.samples)

    linear, log = shares(k, uniform, np.asarray), shares(k, log_uniform, np.log10)
    a, b = linear["good_exact"], log["good_exact"]
    verdict = stats.ahead(a - b, TIE * max(a, b), "uniform", "log_uniform")
    return dict(uniform=linear, log_uniform=log, verdict=verdict)


def judge(r: Results) -> Block:
    if r["uniform"]["good_exact"] == r["log_uniform"]["good_exact"] == 0:
        return say("out_of_range")
    return say(f"verdict_{r['verdict']}", u=r["uniform"], g=r["log_uniform"])


def observe(r: Results) -> Report:
    rows = [dict(method=method, **r[method]) for method in ("uniform", "log_uniform")]
    yield ask("where")
    yield table("shares", rows)
    yield judge(r)
    if all(row["trials_needed"] for row in rows):
        yield ask("how_many")
        yield say("needed", u=r["uniform"], g=r["log_uniform"])


def histograms(axes: Any, k: Knobs, r: Results, figures: Figures) -> None:
    """The same two samples on a linear and on a log axis."""
    t = figures.text
    bins = dict(linear=np.linspace(k.low, k.high, 21), log=np.geomspace(k.low, k.high, 21))
    for ax, (scale, edges) in zip(axes, bins.items(), strict=True):
        if ax.get_xscale() != scale:
            ax.set_xscale(scale)
        ax.axvspan(*k.good, color=GREY, alpha=0.25, lw=0, label=t("good"))
        for method, color, dash in (("uniform", BLUE, "--"), ("log_uniform", ORANGE, "-")):
            share = np.histogram(r[method]["_sample"], edges)[0] / k.samples
            steps = np.repeat(edges, 2)[1:-1], np.repeat(share, 2)
            ax.plot(*steps, color=color, ls=dash, lw=3, label=t(method))
        ax.set(xlim=(k.low, k.high), ylim=(0, 1.02), xlabel=t("lr"), title=t(f"{scale}_axis"))
        percent_y(ax)
    log_ticks(axes[1].xaxis, k.low, k.high)
    axes[0].set_ylabel(t("share"))
    if axes[0].get_legend() is None:
        axes[0].legend(loc="upper right")


def live(k: Knobs, figures: Figures) -> Sliders:
    def view(axes: Any, low: float, high: float, start: float, end: float) -> Block:
        now = k.but(low=low, high=high, good=sorted([start, end]), samples=min(k.samples, 20_000))
        results = experiment(now)
        histograms(axes, now, results, figures)
        return judge(results)

    values = dict(low=k.low, high=k.high, start=k.good[0], end=k.good[1])
    return Sliders(figures, view, 2, **{name: (Log(1e-7, 10), v) for name, v in values.items()})


def main(lesson: Lesson[Knobs]) -> None:
    k = lesson.knobs
    if k.live:
        return live(k, lesson.figures).show()
    results = experiment(k)
    lesson.report(results, observe(results))
    histograms(lesson.figures.new("samples", 1, 2), k, results, lesson.figures)


if __name__ == "__main__":
    run(__file__, Knobs, main)
