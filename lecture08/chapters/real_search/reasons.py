"""Why lesson 03 came out as it did. Each reason is given only where the trials show it."""

from collections.abc import Sequence
from typing import Any

from lecture08.chapters.real_search.fair import Fair, placement_matters
from lecture08.chapters.real_search.results import Results
from lecture08.chapters.reviews import baseline
from lecture08.search.space import is_number
from lecture08.show.report import Report, Row, why
from lecture08.show.sentences import percent_decimals

import numpy as np

FAR = 3  # a value this many times all that a search tried is out of its reach
POOR = 0.05  # trials that score this much less than others have learned less
SMALL_GAP = 0.02


def is_out_of_reach(value: Any, tried: Sequence[Any]) -> bool:
    if not all(map(is_number, [value, *tried])):
        return False
    return value >= FAR * max(tried) or FAR * value <= min(tried)


def of_winners(results: Results, verdict: str | None) -> Report:
    again = results["retrained"]
    if not (again and verdict):
        return
    if verdict == "tie":
        both_good = all(baseline.has_learned(results, method) for method in ("grid", "random"))
        close = abs(again["gap"]["value"]) < SMALL_GAP
        yield why("because_both_good" if both_good and close else "because_within_noise")
        return
    loser = "random" if verdict == "grid" else "grid"
    best = results["winners"][verdict]
    assert best
    tried = [trial["config"] for trial in results["trials"] if trial["method"] == loser]
    missed = [
        name
        for name in ("lr", "hidden")
        if is_out_of_reach(best["config"].get(name), [config.get(name) for config in tried])
    ]
    if missed:
        yield why("because_out_of_reach", names=missed, loser=loser)


def poor_ends(trials: Sequence[Row], name: str) -> tuple[bool, bool]:
    """Whether the lowest third of a hyperparameter's values does poorly, and the highest third."""
    ordered = sorted(trials, key=lambda trial: trial["config"][name])
    thirds = np.array_split([trial["dev"] for trial in ordered], 3)
    low, middle, high = (third.mean() for third in thirds)
    good_enough = max(low, middle, high) - POOR
    return low < good_enough, high < good_enough


def of_importance(results: Results) -> Report:
    trials = [t for t in results["trials"] if t["method"] == "random" and t["status"] == "ok"]
    if not results["matters"]:
        if results["importance"] and trials:
            yield why("because_too_few_trials")
        return
    name = results["matters"][0]
    if name not in ("lr", "hidden") or not all(is_number(t["config"].get(name)) for t in trials):
        return
    low_is_poor, high_is_poor = poor_ends(trials, name)
    if name == "hidden":
        if low_is_poor and not high_is_poor:
            yield why("because_too_few_units")
    elif low_is_poor and high_is_poor:
        yield why("because_rate_either_way")
    elif low_is_poor:
        yield why("because_rate_too_small")
    elif high_is_poor:
        yield why("because_rate_too_large")


def of_fair_comparison(fair: Fair) -> Report:
    if not fair["as_script"]:
        return
    if fair["verdict"] == "random" and placement_matters(fair):
        digits = percent_decimals(fair["grid_worst"], fair["grid_best"])
        yield why("because_grid_can_miss", **fair, d=digits)
    elif fair["verdict"] != "random" and not placement_matters(fair):
        yield why("because_grid_cannot_miss")
