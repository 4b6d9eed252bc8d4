"""A short search in one dimension, by the script's own functions, to watch trial by trial."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypedDict

from lecture08.chapters.bayesian.problems import Objective, curve
from lecture08.script import Fault, Script
from lecture08.search import checks

import numpy as np
from scipy.special import ndtr

LINE = np.linspace(0, 1, 401)[:, None]
FIRST, STEPS = 3, 12  # random trials, and those that the model chooses
MOST = 0.75  # of the steps. A search may now and then try a point for another reason


class Search(NamedTuple):
    points: np.ndarray  # [trial, knob]
    losses: np.ndarray
    models: Sequence[Any]  # the Gaussian process that chose each trial after the first few


class Method(NamedTuple):
    """The script's functions."""

    choose_problem: Callable[[Any], Any]
    bayesian_search: Callable[[Objective, np.ndarray, int, float, np.random.Generator], Search]
    expected_improvement: Callable[..., np.ndarray]


class Picture(NamedTuple):
    """What the model knew before a step, along LINE."""

    tried: np.ndarray
    mean: np.ndarray
    std: np.ndarray
    gain: np.ndarray | None  # what the script's rule made of that, if the search asked it


class Step(TypedDict):
    best: float  # the lowest loss before the step
    x: float
    mean: float  # the model's prediction there
    std: float
    found: float
    why: str  # "looks_low", "unsure" or "neither"
    _picture: Picture


class Walk(NamedTuple):
    steps: list[Step]
    rule: str  # "expected_improvement" if it behaves as that, else "own"; "" if it is not asked
    faults: list[Fault]


def improvement(mean: np.ndarray, std: np.ndarray, best: float) -> np.ndarray:
    """The textbook's expected improvement, to tell whether the script's rule still is that."""
    z = (best - mean) / np.maximum(std, 1e-12)
    return (best - mean) * ndtr(z) + std * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)


def why(mean: np.ndarray, std: np.ndarray, best: float) -> str:
    """Of the last point. It looks low if it should beat the best so far, or nothing looks lower."""
    lowest = mean[:-1].argmin()
    if mean[-1] < best or mean[-1] - mean[lowest] < 0.001 * np.ptp(mean):
        return "looks_low"
    return "unsure" if std[-1] > std[lowest] else "neither"


def faults_of(steps: Sequence[Step], asked: Sequence[tuple[Any, ...]]) -> list[Fault]:
    """A search by expected improvement improves on its best loss, and takes the best candidate."""
    from_worst, passed_over = [], []
    for step, (mean, std, best) in zip(steps, asked, strict=True):
        losses, gains = curve(step["_picture"].tried), improvement(mean, std, best)
        taken = float(improvement(np.array(step["mean"]), np.array(step["std"]), best))
        if best == losses.max():
            from_worst.append(checks.takes_best(best, losses, lowest=True))
        if taken < gains.max() / 2:
            passed_over.append(checks.takes_best(taken, gains))
    mistakes = {"improves_on_worst": from_worst, "worst_candidate": passed_over}
    return [
        Fault(mistake, "bayesian_search", found[0].evidence)
        for mistake, found in mistakes.items()
        if len(found) > MOST * len(steps) and found[0]
    ]


def seeks_high_losses(rule: Callable[..., np.ndarray], step: Step, others: Sequence[Any]) -> bool:
    """Whether the step took the end of the rule's values that a higher loss moves towards."""
    _, mean, std, gain = step["_picture"]
    assert gain is not None
    rank = np.mean(gain < np.interp(step["x"], LINE[:, 0], gain))
    rise = np.sum(rule(mean + 1, std, *others) - gain)
    return bool(
        rise > 0 and rank > 0.9 or rise < 0 and rank < 0.1 and np.mean(gain == gain.min()) < 0.5
    )


def walk(method: Method, script: Script, rng: np.random.Generator) -> Walk:
    """The script's search, from one random point in each third of a curve."""
    rule, asked = method.expected_improvement, []

    def watched(*arguments: Any, **options: Any) -> np.ndarray:
        given = inspect.signature(rule).bind(*arguments, **options)  # keywords may be in any order
        asked.append((*given.args, *given.kwargs.values()))
        return rule(*arguments, **options)

    first = ((np.arange(FIRST) + rng.random(FIRST)) / FIRST)[:, None]
    with script.replaced(**{getattr(rule, "__name__", ""): watched}):
        points, losses, models = method.bayesian_search(curve, first, FIRST + STEPS, 1e-8, rng)

    steps, as_textbook = [], True
    for trial, model in enumerate(models, start=FIRST):
        best = losses[:trial].min()
        mean, std = model.predict(np.vstack([LINE, points[trial]]), return_std=True)
        gain = None
        if len(asked) == len(models):  # once a step, about arrays of means and of deviations
            others = asked[trial - FIRST][2:]
            gain = script.attempt(rule, mean[:-1], std[:-1], *others)
        if gain is None or len(others) != 1:
            as_textbook = False
        else:
            as_textbook &= np.allclose(gain, improvement(mean[:-1], std[:-1], *others), atol=1e-6)
        steps.append(
            Step(
                best=best,
                x=points[trial, 0],
                mean=mean[-1],
                std=std[-1],
                found=losses[trial],
                why=why(mean, std, best),
                _picture=Picture(points[:trial], mean[:-1], std[:-1], gain),
            )
        )
    faults = []
    if len(losses) > FIRST + STEPS and (
        found := checks.spends(len(losses), FIRST + STEPS, "trials")
    ):
        faults.append(Fault(found.id, "bayesian_search", found.evidence))
    if as_textbook:
        return Walk(steps, "expected_improvement", faults + faults_of(steps, asked))
    if any(step["_picture"].gain is None for step in steps):
        return Walk(steps, "", faults)
    wrong_way = sum(seeks_high_losses(rule, s, a[2:]) for s, a in zip(steps, asked, strict=True))
    if wrong_way > MOST * len(steps):
        faults.append(Fault("seeks_high_losses", rule.__name__, dict(n=wrong_way, of=len(steps))))
    return Walk(steps, "own", faults)
