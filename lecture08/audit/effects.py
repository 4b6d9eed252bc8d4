"""Which of a search's knobs matter, which act together, and whose range stops too soon."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lecture08.audit.design import equal_trials
from lecture08.files.search_log import SearchLog, Trials
from lecture08.search import diagnosis, next_search
from lecture08.search.diagnosis import Influence
from lecture08.search.landscape import Landscape, landscape_of, with_interactions
from lecture08.search.next_search import End
from lecture08.search.space import Axis

import numpy as np
import scipy.linalg  # noqa: F401  # threadpoolctl can limit only a library that is already loaded.
from threadpoolctl import threadpool_limits

MIN_IMPORTANCE = 0.005  # A smaller share of the variance would be printed as "0%".
OUTLIER_FENCE = 3  # Scores are clipped this many interquartile ranges below the lower quartile.


class Effects(NamedTuple):
    trials: Trials  # those that were analysed, with their `adjusted_scores`
    influence: Influence
    together: list[str]  # two knobs that act together, or none
    edges: dict[str, End | None]  # the end of a knob's range at which the score still rises
    landscape: Landscape | None


def adjusted_scores(scores: np.ndarray, groups: Sequence[str] | None) -> np.ndarray:
    """The scores with very bad ones clipped, and with each group's mean taken off.

    Otherwise one trial that blew up, or the gap between the groups, would be all of the variance.
    """
    adjusted = scores.copy()
    lower_quartile, upper_quartile = np.quantile(scores, [0.25, 0.75])
    if upper_quartile > lower_quartile:
        fence = lower_quartile - OUTLIER_FENCE * (upper_quartile - lower_quartile)
        adjusted = np.maximum(scores, fence)
    for group in set(groups or ()):
        members = np.array(groups) == group
        adjusted[members] -= adjusted[members].mean()
    return adjusted


def effects_of(log: SearchLog, axes: Mapping[str, Axis], seed: int) -> Effects:
    """Find the knobs' effects by a regression, and correct those by a `Landscape` if one fits."""
    trials = equal_trials(log)
    groups = None if log.first_rung else log.groups  # The groups are those of the last rung.
    configs = trials.configs
    scores = adjusted_scores(log.sign * trials.scores, groups)

    together: list[str] = []
    with threadpool_limits(1):  # On matrices this small, threads only wait for each other.
        influence = diagnosis.influence(configs, scores, axes, seed)
        landscape = landscape_of(configs, scores, axes, influence["matters"], seed)
        if landscape:
            influence, together = with_interactions(influence, landscape)
    importance = influence["importance"]
    matters = [name for name in influence["matters"] if importance[name] >= MIN_IMPORTANCE]
    influence["matters"] = matters
    for name in axes:  # Report the correlation with the score itself, even if that is a loss.
        influence["correlation"][name] *= log.sign

    edges: dict[str, End | None] = {}
    edges.update(next_search.still_climbing(configs, scores, axes, influence))
    for name in matters:
        if landscape and name in landscape.names:
            edges[name] = landscape.edge(name)
        edges[name] = edges.get(name) or next_search.crowded_end(configs, scores, name, axes[name])
    return Effects(trials._replace(scores=scores), influence, together, edges, landscape)
