"""Random search learns nothing from its own trials. Can a model of the trials so far do better?

    python 07_bayesian_optimization.py
    python 07_bayesian_optimization.py --objective peak    # lesson 01's narrow peak
    python 07_bayesian_optimization.py --objective gru     # the real classifier; takes minutes

Expected improvement: Jones, Schonlau and Welch (1998). Every objective here is minimised.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import toy_reviews
from lecture08 import reviews, stats
from lecture08.errors import LessonError
from lecture08.knobs import at_most
from lecture08.lesson import Lesson, run
from lecture08.plotting import BLACK, BLUE, GREY, METHODS, ORANGE, Figures, log_y, whole_numbers
from lecture08.progress import track
from lecture08.report import Report, Results, ask, note, say, table, training_note
from lecture08.review_knobs import MAX_TRIALS, GRUKnobs

import numpy as np
import scipy
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern

Objective = Callable[[np.ndarray], np.ndarray]  # points[repeat, trial, knob] in the unit cube


@dataclass(frozen=True)
class Knobs(GRUKnobs):
    objective: Literal["branin", "peak", "gru"] = "branin"  # what to minimise
    budget: int = 30  # evaluations in a search
    initial: int = 5  # how many of them are random, before the model takes over
    repeats: int = 20  # searches of each kind (4 for gru, unless this flag is given)
    width: float = 0.005  # of the narrow peak
    epochs: int = 10  # of a gru trial

    LIMITS = dict(budget=(2, 200), initial=(1, 200), repeats=(1, 1000), width=(1e-6, 1))
    QUICK = dict(budget=10, repeats=4, epochs=2, train_size=64, dev_size=100, hidden_range=(8, 16))

    @classmethod
    def presets(cls, given: Results) -> Results:
        slow = given.get("objective", cls.objective) == "gru"
        return (dict(repeats=4) if slow else {}) | super().presets(given)

    def check(self) -> None:
        if self.initial >= self.budget:
            raise LessonError(
                f"--budget is {self.budget}; it must be above --initial ({self.initial})"
            )
        if self.objective == "gru":
            at_most(3 * self.budget * self.repeats, MAX_TRIALS, "3 methods x --budget x --repeats")


def branin(points: np.ndarray) -> np.ndarray:
    """A smooth standard test with three equal valleys, less its minimum: this is the regret."""
    x, y = 15 * points[..., 0] - 5, 15 * points[..., 1]
    valley = y - 5.1 * x**2 / (4 * np.pi**2) + 5 * x / np.pi - 6
    return valley**2 + 10 * (1 - 1 / (8 * np.pi)) * (np.cos(x) + 1)


def peak(points: np.ndarray, width: float) -> np.ndarray:
    """How far lesson 01's score lies below its maximum."""
    x, y = points[..., 0], points[..., 1]
    return 0.3 * (1 - np.exp(-((x - 0.73) ** 2) / width)) + 0.01 * (1 - np.sin(6 * y))


def fit(x: np.ndarray, y: np.ndarray, kernel: Any = None, noise: float = 1e-8) -> Any:
    """A Gaussian process through the trials. With no kernel given, it learns its length scales."""
    fresh = ConstantKernel(1, (0.01, 1000)) * Matern([0.3] * x.shape[1], (0.03, 10), nu=2.5)
    model = GaussianProcessRegressor(fresh, alpha=noise, normalize_y=True)
    if kernel:
        model.set_params(kernel=kernel, optimizer=None)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return model.fit(x, y)


def expected_improvement(mean: np.ndarray, std: np.ndarray, best: float) -> np.ndarray:
    """The mean of max(best - y, 0) for a normal y: high where y looks low, or is unknown."""
    z = (best - mean) / np.maximum(std, 1e-12)
    return (best - mean) * scipy.special.ndtr(z) + std * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)


def bayesian(k: Knobs, objective: Objective, x: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Carry on from the points x[repeat, trial, knob]. Returns losses[repeat, trial]."""
    y, kernels, dims = objective(x), [None] * len(x), x.shape[2]
    noise = 0.01 if k.objective == "gru" else 1e-8
    for step in track(range(k.budget - k.initial), k.lang):
        chosen = []
        for i in range(len(x)):
            model = fit(x[i], y[i], kernels[i] if step % 5 else None, noise)  # learning is slow
            kernels[i], best = model.kernel_, y[i].argmin()
            nearby = x[i, best] + rng.normal(0, 0.03, (200, dims))
            candidates = np.vstack([rng.random((500, dims)), nearby.clip(0, 1)])
            mean, std = model.predict(candidates, return_std=True)
            chosen.append([candidates[expected_improvement(mean, std, y[i, best]).argmax()]])
        x, y = np.hstack([x, chosen]), np.hstack([y, objective(np.array(chosen))])
    return y


def walk(rng: np.random.Generator) -> list[Results]:
    """Four steps on a curve in one dimension, to be drawn."""
    line = np.linspace(0, 1, 201)
    truth = (6 * line - 2) ** 2 * np.sin(12 * line - 4)
    tried, steps = list(rng.integers([0, 67, 134], [67, 134, 201])), []
    for _ in range(4):
        model = fit(line[tried, None], truth[tried], 4 * Matern(0.2, nu=2.5), noise=1e-6)
        mean, std = model.predict(line[:, None], return_std=True)
        gain = expected_improvement(mean, std, best := truth[tried].min())
        at = gain.argmax()
        steps.append(dict(best=best, x=line[at], mean=mean[at], std=std[at], found=truth[at]))
        steps[-1]["_picture"] = line, truth, list(tried), mean, std, gain
        tried.append(at)
    return steps


def experiment(k: Knobs) -> Results:
    rng, dims, training = np.random.default_rng(k.seed), 2, None
    objective: Objective = branin if k.objective == "branin" else lambda x: peak(x, k.width)
    if k.objective == "gru":
        import classifiers  # only this objective needs torch
        from lecture08.gru_trainer import GRUTrainer

        training = GRUTrainer(k, classifiers, reviews.load(k, toy_reviews))
        objective, dims = lambda x: training.errors_at(k.axes(), x, k.epochs), len(k.axes())

    steps = walk(rng)
    random = rng.random((k.repeats, k.budget, dims))
    sobol = [scipy.stats.qmc.Sobol(dims, rng=rng).random(256)[: k.budget] for _ in random]
    losses = dict(
        bayesian=bayesian(k, objective, rng.random((k.repeats, k.initial, dims)), rng),
        random=objective(random),
        sobol=objective(np.array(sobol)),
    )
    regret = {method: np.minimum.accumulate(y, axis=1) for method, y in losses.items()}
    floor = min(each.min() for each in regret.values()) if training else 0  # the best one seen
    final = {method: each[:, -1] - floor for method, each in regret.items()}
    return dict(
        steps=steps,
        median_regret={method: np.median(each) for method, each in final.items()},
        final_regret=final,
        against={m: stats.lower(final["bayesian"], final[m]) for m in ("random", "sobol")},
        _quartiles={
            m: np.quantile(r - floor, [0.25, 0.5, 0.75], axis=0) for m, r in regret.items()
        },
        **(
            training.summary() | dict(floor=floor, diverged=training.diverged()) if training else {}
        ),
    )


def observe(k: Knobs, r: Results) -> Report:
    yield ask("next_point")
    yield table("steps", r["steps"])
    bets = sum(step["mean"] >= step["best"] for step in r["steps"])
    yield say("explored", explored=bets, exploited=len(r["steps"]) - bets)

    yield ask("does_it_pay")
    if k.objective == "gru":
        yield training_note(r)
        yield say("gru_regret", floor=r["floor"])
    else:
        yield note("regret_note")
    if r.get("diverged"):
        yield say("lost", n=r["diverged"])
    yield table("regrets", [dict(method=m, q=q[:, -1]) for m, q in r["_quartiles"].items()])
    if k.repeats < 4:
        yield say("too_few")
        return
    for method, test in r["against"].items():
        medians = dict(ours=r["median_regret"]["bayesian"], theirs=r["median_regret"][method])
        yield say(f"bayesian_{test['verdict']}", method=method, share=test["share"], **medians)


def draw(k: Knobs, r: Results, figures: Figures) -> None:
    axes = figures.new("steps", 2, 4, 7, sharex=True, sharey="row", height_ratios=[5, 3])
    t = figures.text
    for (top, bottom), step in zip(axes.T, r["steps"], strict=True):
        line, truth, tried, mean, std, gain = step["_picture"]
        top.plot(line, truth, ":", color=GREY, label=t("truth"))
        top.plot(line, mean, color=BLUE, label=t("mean"))
        top.fill_between(line, mean - 2 * std, mean + 2 * std, fc=(BLUE, 0.2), label=t("band"))
        top.plot(line[tried], truth[tried], "o", color=BLACK, label=t("tried"))
        top.set_title(t("after", n=len(tried)))
        bottom.fill_between(line, gain / max(gain.max(), 1e-300), fc=(ORANGE, 0.5))
        bottom.set(xlabel="x", xticks=[0, 1], yticks=[])
        for ax in (top, bottom):
            ax.axvline(step["x"], color=ORANGE, ls="--", label=t("next"))
    axes[0, 0].set_ylabel(t("loss"))
    axes[1, 0].set_ylabel(t("gain"))
    top.figure.legend(*top.get_legend_handles_labels(), loc="outside lower center", ncols=5)

    ax, x = figures.new("regret"), np.arange(1, k.budget + 1)
    for method, (low, median, high) in r["_quartiles"].items():
        ax.plot(x, median, label=t(method), markevery=0.1, **METHODS[method])
        ax.fill_between(x, low, high, fc=(METHODS[method]["color"], 0.15))
    ax.set(xlabel=t("trials"), ylabel=t("regret"))
    whole_numbers(ax.xaxis)
    if all(quartiles.min() > 0 for quartiles in r["_quartiles"].values()):
        log_y(ax)
    ax.figure.legend(loc="outside lower center", ncols=3)


def main(lesson: Lesson[Knobs]) -> None:
    results = experiment(lesson.knobs)
    lesson.report(results, observe(lesson.knobs, results))
    draw(lesson.knobs, results, lesson.figures)


if __name__ == "__main__":
    run(__file__, Knobs, main)
