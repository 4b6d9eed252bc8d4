"""The walk: a short search in one dimension, by the script's own functions.

The class watches it trial by trial, and it also shows whether those functions have a fault.
The *surrogate* is the Gaussian process that predicts the loss. The *rule* is the script's
`expected_improvement`, and a point's *gain* is how highly the rule rates it.
"""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, TypedDict

from lecture08.chapters.bayesian.problems import Objective, curve
from lecture08.script import Fault, Script
from lecture08.search import checks

import numpy as np
from scipy.special import ndtr

LINE = np.linspace(0, 1, 401)[:, None]  # The figures show the surrogate at these points.
RANDOM_TRIALS = 3  # The walk starts with this many random trials.
GUIDED_TRIALS = 12  # The surrogate then chooses this many.
BUDGET = RANDOM_TRIALS + GUIDED_TRIALS
NOISE = 1e-8  # The curve has no noise, but the Gaussian process needs a little to be stable.
AS_LOW = 0.001  # Two predictions count as equal within this share of the range of all of them.
# A mistake is a fault only if it shows in more than this share of the steps, because a sound
# search may now and then try a point for another reason.
MOST_STEPS = 0.75

# Why a point was tried.
Reason = Literal["looks_low", "unsure", "neither"]
# What the script's expected_improvement turns out to be: the textbook's formula, or a rule of
# the student's own. It is "" if the search does not call it once a step, or the walk cannot.
Rule = Literal["expected_improvement", "own", ""]
# The arguments of one call of that function: the means, the standard deviations, and any others.
Call = tuple[Any, ...]


class Search(NamedTuple):
    """What the script's `bayesian_search` returns."""

    points: np.ndarray  # [trial, knob]
    losses: np.ndarray
    models: Sequence[Any]  # the Gaussian process that chose each trial after the first few


class Method(NamedTuple):
    """The script's functions."""

    choose_problem: Callable[[Any], Any]
    bayesian_search: Callable[[Objective, np.ndarray, int, float, np.random.Generator], Search]
    expected_improvement: Callable[..., np.ndarray]


class Picture(NamedTuple):
    """What the surrogate knew before a step. All but `tried` have a value for each x of LINE."""

    tried: np.ndarray
    mean: np.ndarray
    std: np.ndarray
    gain: np.ndarray | None  # how the script's rule rates each x; None if that is not known


class Step(TypedDict):
    """One trial that the surrogate chose."""

    best: float  # the lowest loss before the step
    x: float
    mean: float  # the surrogate's prediction there
    std: float
    found: float  # the true loss there
    why: Reason
    _picture: Picture


class Walk(NamedTuple):
    steps: list[Step]
    rule: Rule
    faults: list[Fault]


def textbook_improvement(mean: np.ndarray, std: np.ndarray, best: float) -> np.ndarray:
    """The textbook's expected improvement, to tell whether the script's rule still is that."""
    z = (best - mean) / np.maximum(std, 1e-12)
    return (best - mean) * ndtr(z) + std * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)


def reason_for(mean: np.ndarray, std: np.ndarray, best: float) -> Reason:
    """Why a point was tried, given the predictions along LINE and, last, the one at that point.

    It "looks_low" if it should beat the best loss so far, or if nothing looks lower. It is
    "unsure" if the surrogate knows less there than at the point that looks lowest.
    """
    line_mean = mean[:-1]
    point_mean = mean[-1]
    point_std = std[-1]
    lowest = line_mean.argmin()
    nothing_looks_lower = point_mean - line_mean[lowest] < AS_LOW * np.ptp(mean)
    if point_mean < best or nothing_looks_lower:
        return "looks_low"
    if point_std > std[lowest]:
        return "unsure"
    return "neither"


def watched_search(
    method: Method, script: Script, rng: np.random.Generator
) -> tuple[Search, list[Call]]:
    """Run the script's search on the curve, and note each call that it makes of its rule."""
    rule = method.expected_improvement
    calls = []

    def noting_rule(*arguments: Any, **options: Any) -> np.ndarray:
        bound = inspect.signature(rule).bind(*arguments, **options)  # This puts keywords in order.
        calls.append((*bound.args, *bound.kwargs.values()))
        return rule(*arguments, **options)

    # There is one random point in each third of the curve.
    first_x = (np.arange(RANDOM_TRIALS) + rng.random(RANDOM_TRIALS)) / RANDOM_TRIALS
    rule_name = getattr(rule, "__name__", "")
    with script.replaced(**{rule_name: noting_rule}):
        points, losses, models = method.bayesian_search(curve, first_x[:, None], BUDGET, NOISE, rng)
    return Search(points, losses, models), calls


def steps_of(search: Search, calls: Sequence[Call], method: Method, script: Script) -> list[Step]:
    """Describe each trial that the surrogate chose."""
    points, losses, models = search
    steps = []
    for number, model in enumerate(models):
        trial = RANDOM_TRIALS + number
        best = losses[:trial].min()
        # The last prediction is for the point that was tried, and the others are along LINE.
        mean, std = model.predict(np.vstack([LINE, points[trial]]), return_std=True)
        line_mean, line_std = mean[:-1], std[:-1]
        gain = None
        if len(calls) == len(models):  # Otherwise we cannot tell which call belongs to this step.
            other_arguments = calls[number][2:]  # all but the means and the deviations
            rule = method.expected_improvement
            gain = script.attempt(rule, line_mean, line_std, *other_arguments)
        step = Step(
            best=best,
            x=points[trial, 0],
            mean=mean[-1],
            std=std[-1],
            found=losses[trial],
            why=reason_for(mean, std, best),
            _picture=Picture(points[:trial], line_mean, line_std, gain),
        )
        steps.append(step)
    return steps


def rule_of(steps: Sequence[Step], calls: Sequence[Call]) -> Rule:
    """Tell what the script's rule is, from how it rated each x in each step."""
    if any(step["_picture"].gain is None for step in steps):
        return ""
    for step, call in zip(steps, calls, strict=False):
        _, mean, std, gain = step["_picture"]
        assert gain is not None
        if len(call) != 3:  # The textbook's takes the means, the deviations and the best loss.
            return "own"
        if not np.allclose(gain, textbook_improvement(mean, std, best=call[2]), atol=1e-6):
            return "own"
    return "expected_improvement"


def budget_faults(search: Search) -> list[Fault]:
    """The fault of a search that runs more trials than its budget. It may stop early."""
    finding = checks.spends(len(search.losses), BUDGET, "trials")
    if finding and len(search.losses) > BUDGET:
        return [Fault(finding.id, "bayesian_search", finding.evidence)]
    return []


def textbook_rule_faults(steps: Sequence[Step], calls: Sequence[Call]) -> list[Fault]:
    """Check that the search measures improvement from its best loss, and takes the best candidate.

    These are the two ways to misuse an expected improvement that is itself right.
    """
    improves_on_worst = []
    worst_candidate = []
    for step, (mean, std, best) in zip(steps, calls, strict=True):
        losses = curve(step["_picture"].tried)
        if best == losses.max():
            improves_on_worst.append(checks.takes_best(best, losses, lowest=True))
        gains = textbook_improvement(mean, std, best)
        gain_taken = textbook_improvement(np.array(step["mean"]), np.array(step["std"]), best)
        if gain_taken < gains.max() / 2:
            worst_candidate.append(checks.takes_best(float(gain_taken), gains))

    faults = []
    mistakes = {"improves_on_worst": improves_on_worst, "worst_candidate": worst_candidate}
    for mistake, findings in mistakes.items():
        if len(findings) > MOST_STEPS * len(steps) and findings[0]:
            faults.append(Fault(mistake, "bayesian_search", findings[0].evidence))
    return faults


def seeks_high_losses(rule: Callable[..., np.ndarray], step: Step, call: Call) -> bool:
    """Whether a higher predicted loss made a point more likely to be tried in this step.

    A search may take the highest of its rule's values or the lowest, so both cases are tested.
    """
    _, mean, std, gain = step["_picture"]
    assert gain is not None
    gain_taken = np.interp(step["x"], LINE[:, 0], gain)
    share_rated_lower = np.mean(gain < gain_taken)
    took_highest = share_rated_lower > 0.9
    # If most points share the lowest value, it means little that the step took one of them.
    took_lowest = share_rated_lower < 0.1 and np.mean(gain == gain.min()) < 0.5

    other_arguments = call[2:]  # all but the means and the deviations
    change_with_higher_loss = np.sum(rule(mean + 1, std, *other_arguments) - gain)
    if change_with_higher_loss > 0:
        return bool(took_highest)
    if change_with_higher_loss < 0:
        return bool(took_lowest)
    return False


def own_rule_faults(
    rule: Callable[..., np.ndarray], steps: Sequence[Step], calls: Sequence[Call]
) -> list[Fault]:
    """The fault of a student's own rule whose sign is the wrong way round."""
    wrong_steps = 0
    for step, call in zip(steps, calls, strict=True):
        if seeks_high_losses(rule, step, call):
            wrong_steps += 1
    if wrong_steps > MOST_STEPS * len(steps):
        return [Fault("seeks_high_losses", rule.__name__, dict(n=wrong_steps, of=len(steps)))]
    return []


def walk(method: Method, script: Script, rng: np.random.Generator) -> Walk:
    """Run the script's search on a curve, describe its steps, and look for faults in them."""
    search, calls = watched_search(method, script, rng)
    steps = steps_of(search, calls, method, script)
    rule = rule_of(steps, calls)
    faults = budget_faults(search)
    if rule == "expected_improvement":
        faults += textbook_rule_faults(steps, calls)
    elif rule == "own":
        faults += own_rule_faults(method.expected_improvement, steps, calls)
    return Walk(steps, rule, faults)
