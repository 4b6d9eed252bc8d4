"""Searches against each other: the groups of one log, or two logs.

A *side* is one of the groups or logs. A *budget* is a number of trials. A score times `log.sign` is
better when it is higher, and multiplying again gives back the score's own units.
"""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple, TypedDict

from lecture08.audit import design
from lecture08.audit.standing import accuracy_scale, settings_of
from lecture08.files.search_log import SearchLog
from lecture08.search import budget, contest, stats, winner
from lecture08.search.budget import Expected
from lecture08.search.contest import Lead
from lecture08.search.space import identity
from lecture08.search.stats import Estimate

import numpy as np

# A side with this many configurations is compared by those, each at the mean of its repeats.
MIN_CONFIGURATIONS = 8
MAX_SEEDS = 30  # More runs than this, each with a seed of its own, are taken for a search.
MAX_NUMBERED_RUNS = 7  # So are more runs than this, if they only have a run number.
SEED_COLUMN = r"(\w+ )?seeds?|random state|rep|repeat|repetition|replicate"
RUN_COLUMN = "run( id| number)?"


class Side(NamedTuple):
    """One of the searches, groups or finished models that are compared."""

    scores: np.ndarray  # in the order of the log, and better when higher
    kind: str  # of search


class Comparison(TypedDict):
    verdict: str  # a group's name, or "tie"
    first: str  # the side that is ahead
    second: str  # the runner-up
    gap: Estimate  # by how much the first is better than the second
    budget: int  # at which the gap is measured
    reach: int  # the largest budget that every side has
    random: bool  # whether every side's trials are independent, as in a random or a grid search


class Rivals(TypedDict):
    groups: dict[str, list[Expected]] | None  # each side's expected best score at each budget
    leads: list[Lead] | None
    comparison: Comparison | None
    _at_reach: Comparison | None  # the same, at the largest budget that every side has


def curve_of(scores: np.ndarray, sign: int) -> list[Expected]:
    """The expected best score at each budget. Scores and curve are in the score's own units."""
    curve = budget.expected_best(sign * scores, budget.budgets(len(scores)))
    for point in curve:
        point["value"] *= sign
        point["low"], point["high"] = sorted([sign * point["low"], sign * point["high"]])
    return curve


def side_of(log: SearchLog, kind: str, group: str | None = None) -> Side:
    """The side that one group of the log makes, or else the whole log."""
    scores = log.sign * log.trials.scores
    members = np.full(len(scores), True)
    if log.groups and group is not None:
        members = np.array([name == group for name in log.groups])
    ids = winner.setting_ids(settings_of(log))
    _, first_runs = np.unique(ids[members], return_index=True)
    has_few_configurations = len(first_runs) < MIN_CONFIGURATIONS
    if has_few_configurations or log.finished or kind == "adaptive":
        return Side(scores[members], kind)
    means = winner.means_over_repeats(scores, ids)[members]
    return Side(means[np.sort(first_runs)], kind)


def sides_of_searches(log: SearchLog, kind: str, other: SearchLog) -> list[Side]:
    """The two sides of --against. `kind` is the first search's."""
    other_kind = design.kind_of(other, design.axes_of(other))
    return [side_of(log, kind), side_of(other, other_kind)]


def has_finished_models(log: SearchLog) -> bool:
    """Whether each group, or else the whole log, is one configuration that ran several times."""
    if log.first_rung or log.folds.scores is not None:
        return False
    groups = log.groups or [""] * len(log.trials.rows)
    settings = set(zip(groups, map(identity, log.trials.configs), strict=True))
    has_one_configuration_each = len(settings) == len(set(groups))
    has_repeats = len(settings) < len(groups)
    if not (has_one_configuration_each and has_repeats):
        return False
    if log.hyperparameters:  # They are recorded, and they differ only between the groups.
        return True
    return runs_look_like_repeats(log, groups)


def runs_look_like_repeats(log: SearchLog, groups: list[str]) -> bool:
    """Whether a column of seeds or run numbers shows that the rows are repeats.

    The column alone does not: a search may leave its hyperparameters out, and still record a seed.
    """
    most_runs = max(Counter(groups).values())
    seed_columns = log.source.find_all(SEED_COLUMN)
    for column in [*seed_columns, *log.source.find_all(RUN_COLUMN)]:
        values = log.column(column)
        tells_runs_apart = len(set(zip(groups, values, strict=True))) == len(values)
        if not tells_runs_apart:
            continue
        same_in_every_group = len(set(values)) == most_runs and most_runs < len(values)
        if column in seed_columns:
            return same_in_every_group or most_runs <= MAX_SEEDS
        return same_in_every_group and most_runs <= MAX_NUMBERED_RUNS
    return False


def compare_by_means(sides: Mapping[str, Side], extra_variance: float) -> Comparison:
    """Compare the best two finished models as lesson 10 does: by their means, not their bests."""
    first, second, *_ = sorted(sides, key=lambda name: -sides[name].scores.mean())
    ahead, behind = sides[first].scores, sides[second].scores
    runs = min(len(ahead), len(behind))
    if runs > 1:
        gap = stats.difference_interval(ahead, behind, extra_variance)
    else:  # One run shows no noise, so the interval is unbounded.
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
    """The variance of the gap between two accuracies on `size` examples. It errs towards a tie."""
    if not size:
        return 0
    scale = accuracy_scale(log)
    accuracy = float(log.trials.scores.mean()) / scale
    return 2 * scale**2 * accuracy * (1 - accuracy) / size


def comparison_of(verdict: contest.Verdict, reach: int, random: bool) -> Comparison:
    return Comparison(
        verdict="tie" if verdict.winner is None else verdict.winner,
        first=verdict.first,
        second=verdict.second,
        gap=verdict.gap,
        budget=verdict.budget,
        reach=reach,
        random=random,
    )


def compare(sides: Mapping[str, Side], log: SearchLog, dev_size: int | None, seed: int) -> Rivals:
    """Compare finished models by their means, and searches by their expected best scores."""
    if not sides:
        return Rivals(groups=None, leads=None, comparison=None, _at_reach=None)
    curves = {name: curve_of(log.sign * side.scores, log.sign) for name, side in sides.items()}
    if len(sides) == 1:
        return Rivals(groups=curves, leads=None, comparison=None, _at_reach=None)
    if log.finished:
        comparison = compare_by_means(sides, variance_from_examples(log, dev_size))
        return Rivals(groups=curves, leads=[], comparison=comparison, _at_reach=comparison)

    reach = min(len(side.scores) for side in sides.values())
    all_random = all(side.kind in ("random", "grid") for side in sides.values())
    scores = {}
    for name, side in sides.items():
        # An adaptive search's later trials owe their scores to the earlier ones, so at a smaller
        # budget only its first trials count.
        scores[name] = side.scores[:reach] if side.kind == "adaptive" else side.scores
    verdict = at_reach = contest.compare(scores, seed, random=all_random)
    if verdict.budget < reach:  # The report also gives the gap at the full budget.
        at_reach = contest.compare(scores, seed, random=False)
    return Rivals(
        groups=curves,
        leads=verdict.leads,
        comparison=comparison_of(verdict, reach, all_random),
        _at_reach=comparison_of(at_reach, reach, all_random),
    )
