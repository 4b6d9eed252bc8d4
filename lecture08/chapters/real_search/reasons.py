"""Why lesson 03 came out as it did. Each reason is given only where the trials show it."""

from collections.abc import Sequence
from typing import Any

from lecture08.chapters.real_search.fair import Sweep, placement_matters
from lecture08.chapters.real_search.results import Results, finished, poor_ends, trials_of
from lecture08.chapters.reviews import baseline
from lecture08.search.space import is_number
from lecture08.show.report import Report, why
from lecture08.show.sentences import percent_decimals

FAR = 3  # A value is out of a search's reach if it is this factor beyond all that it tried.
POOR = 0.05  # Trials whose accuracy is this much below the best ones' have learned less.
SMALL_GAP = 0.02  # Two winners whose accuracies are closer than this are about equally good.
EXPLAINED = ("lr", "hidden")  # The chapter has reasons for the effects of these hyperparameters.


def is_out_of_reach(value: Any, tried: Sequence[Any]) -> bool:
    """Whether the value is far above or far below all those that were tried."""
    if not all(map(is_number, [value, *tried])):
        return False
    return value >= FAR * max(tried) or FAR * value <= min(tried)


def of_winners(results: Results, verdict: str | None) -> Report:
    """Explain why the retrained winners tie, or why one search lost."""
    retrained = results["retrained"]
    if not retrained or not verdict:
        return
    if verdict == "tie":
        both_good = all(baseline.has_learned(results, method) for method in ("grid", "random"))
        close = abs(retrained["gap"]["value"]) < SMALL_GAP
        yield why("because_both_good" if both_good and close else "because_within_noise")
        return

    winner = results["winners"][verdict]
    assert winner
    loser = "random" if verdict == "grid" else "grid"
    missed = []
    for name in EXPLAINED:
        tried = [trial["config"].get(name) for trial in trials_of(results, loser)]
        if is_out_of_reach(winner["config"].get(name), tried):
            missed.append(name)
    if missed:
        yield why("because_out_of_reach", names=missed, loser=loser)


def of_importance(results: Results) -> Report:
    """Explain why the most important hyperparameter matters, or why none clearly does."""
    trials = finished(trials_of(results, "random"))
    if not results["matters"]:
        if len(results["importance"]) > 1 and trials:
            yield why("because_too_few_trials")
        return

    name = results["matters"][0]  # The most important comes first.
    values = [trial["config"].get(name) for trial in trials]
    if name not in EXPLAINED or not all(map(is_number, values)):
        return
    low_is_poor, high_is_poor = poor_ends(trials, name, POOR)
    if name == "hidden":
        if low_is_poor and not high_is_poor:
            yield why("because_too_few_units")
    elif low_is_poor and high_is_poor:
        yield why("because_rate_either_way")
    elif low_is_poor:
        yield why("because_rate_too_small")
    elif high_is_poor:
        yield why("because_rate_too_large")


def of_sweep(sweep: Sweep) -> Report:
    """Explain the verdict of the sweep (fair.py) by whether a grid can miss the good rates."""
    if not sweep["as_script"]:  # The script was edited, and no longer searches as the replays do.
        return
    if sweep["verdict"] == "random" and placement_matters(sweep):
        digits = percent_decimals(sweep["grid_worst"], sweep["grid_best"])
        yield why("because_grid_can_miss", **sweep, d=digits)
    elif sweep["verdict"] != "random" and not placement_matters(sweep):
        yield why("because_grid_cannot_miss")
