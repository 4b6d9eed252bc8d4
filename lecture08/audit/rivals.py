"""Searches against each other: the groups of one log, or two logs."""

from collections.abc import Mapping
from typing import NamedTuple, TypedDict

from lecture08.audit.standing import settings_of
from lecture08.files.search_log import SearchLog
from lecture08.search import budget, contest, stats, winner
from lecture08.search.budget import Expected, Lead
from lecture08.search.space import identity
from lecture08.search.stats import Estimate

import numpy as np

SEVERAL = 8  # configurations, from which a search's trials are those and not their repeats
MOST_SEEDS = 30  # more runs than this, each with a seed of its own, are taken for a search
SEED = r"(\w+ )?seeds?|random state|rep|repeat|repetition|replicate"


class Side(NamedTuple):
    scores: np.ndarray  # in the order of the log, and better when higher
    kind: str


class Comparison(TypedDict):
    verdict: str  # a group's name, or "tie"
    first: str
    second: str
    gap: Estimate  # by how much the first is better than the second
    budget: int
    reach: int  # the largest budget that every side has
    random: bool


class Rivals(TypedDict):
    groups: dict[str, list[Expected]] | None
    leads: list[Lead] | None
    comparison: Comparison | None
    _at_reach: Comparison | None  # the same, at the largest budget that every side has


def curve_of(scores: np.ndarray, sign: int) -> list[Expected]:
    """In the score's own units."""
    curve = budget.expected_best(sign * scores, budget.budgets(len(scores)))
    for point in curve:
        point["value"] *= sign
        point["low"], point["high"] = sorted([sign * point["low"], sign * point["high"]])
    return curve


def side_of(log: SearchLog, kind: str, group: str | None = None) -> Side:
    own = (
        np.array([each == group for each in log.groups])
        if log.groups and group is not None
        else ...
    )
    scores, which = log.sign * log.trials.scores, winner.numbered(settings_of(log))
    firsts = np.sort(np.unique(which[own], return_index=True)[1])
    if len(firsts) < SEVERAL or log.finished or kind == "adaptive":
        return Side(scores[own], kind)
    return Side(winner.means_of(scores, which)[own][firsts], kind)


def has_finished_models(log: SearchLog) -> bool:
    """Whether each group, or else the whole log, is one configuration that ran several times."""
    groups = log.groups or [""] * len(log.trials.rows)
    settings = set(zip(groups, map(identity, log.trials.configs), strict=True))
    one_each = len(settings) == len(set(groups)) < len(groups)
    if not one_each or log.first_rung or log.folds.scores is not None:
        return False
    if log.hyperparameters:  # they are recorded, and they differ only between the groups
        return True
    # A search may leave its hyperparameters out of the log, and still record a seed.
    most_runs = max(map(groups.count, set(groups)))
    for column in [*log.source.find_all(SEED), *log.source.find_all("run( id| number)?")]:
        seeds = log.column(column)
        if len(set(zip(groups, seeds, strict=True))) < len(seeds):
            continue
        shared = len(set(seeds)) == most_runs < len(seeds)  # every group has the same seeds
        if column in log.source.find_all(SEED):
            return shared or most_runs <= MOST_SEEDS
        return shared and most_runs < SEVERAL
    return False


def by_means(sides: Mapping[str, Side], extra_variance: float) -> Comparison:
    """Lesson 10's answer for the best two: the gap between their means, never their best runs."""
    first, second, *_ = sorted(sides, key=lambda name: -sides[name].scores.mean())
    ahead, behind = sides[first].scores, sides[second].scores
    runs = min(len(ahead), len(behind))
    if runs > 1:
        gap = stats.difference_interval(ahead, behind, extra_variance)
    else:
        gap = stats.t_interval(ahead.mean() - behind.mean(), variance=0, degrees=0)
    return Comparison(
        verdict=first if gap["low"] > 0 else "tie",
        first=first,
        second=second,
        gap=gap,
        budget=runs,
        reach=runs,
        random=True,
    )


def variance_from_examples(log: SearchLog, size: int | None) -> float:
    """Of the gap between two accuracies on `size` examples. It errs towards a tie."""
    if not size:
        return 0
    whole = 1 if log.trials.scores.max() <= 1 else 100
    share = float(log.trials.scores.mean()) / whole
    return 2 * whole**2 * share * (1 - share) / size


def of_finished(sides: Mapping[str, Side], log: SearchLog, size: int | None) -> Rivals:
    curves = {name: curve_of(log.sign * side.scores, log.sign) for name, side in sides.items()}
    if len(sides) < 2:
        return Rivals(groups=curves or None, leads=None, comparison=None, _at_reach=None)
    comparison = by_means(sides, variance_from_examples(log, size))
    return Rivals(groups=curves, leads=[], comparison=comparison, _at_reach=comparison)


def comparison_of(found: contest.Verdict, reach: int, random: bool) -> Comparison:
    return Comparison(
        verdict="tie" if found.winner is None else found.winner,
        first=found.first,
        second=found.second,
        gap=found.gap,
        budget=found.budget,
        reach=reach,
        random=random,
    )


def rivals_of(sides: Mapping[str, Side], sign: int, seed: int) -> Rivals:
    curves = {name: curve_of(sign * side.scores, sign) for name, side in sides.items()}
    if len(sides) < 2:
        return Rivals(groups=curves or None, leads=None, comparison=None, _at_reach=None)
    reach = min(len(side.scores) for side in sides.values())
    random = all(side.kind in ("random", "grid") for side in sides.values())
    # An adaptive search's later trials owe their scores to the earlier ones.
    scores = {n: s.scores[:reach] if s.kind == "adaptive" else s.scores for n, s in sides.items()}
    found = contest.compare(scores, seed, random)
    at_reach = found if found.budget == reach else contest.compare(scores, seed, random=False)
    return Rivals(
        groups=curves,
        leads=found.leads,
        comparison=comparison_of(found, reach, random),
        _at_reach=comparison_of(at_reach, reach, random),
    )
