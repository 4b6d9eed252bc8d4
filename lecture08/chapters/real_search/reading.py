"""Judge lesson 03's searches: were they fair, what mattered, and where should the next one look?

`results["matters"]` lists the hyperparameters with a clear effect, the most important first.
`results["climbing"]` gives the end of each range, if any, that the best values reach.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from lecture08.chapters.real_search.results import Results
from lecture08.chapters.real_search.space import Space
from lecture08.engine.protocol import count_diverged
from lecture08.knobs import BaseKnobs, Range
from lecture08.search.diagnosis import Influence
from lecture08.search.next_search import HIGHEST_USUAL_RATE, End, edge, next_range, suspect_ends
from lecture08.search.space import Axis, Listed, Scale, is_number
from lecture08.show.report import Block, Report, Row, command, details, note, say, table

import numpy as np

NARROW = 0.45  # A grid that spans less than this share of random search's range is called narrow.
MINOR = 0.1  # A hyperparameter that explains less of the scores' variance has a small effect.


def are_numbers(values: Sequence[Any]) -> bool:
    return all(is_number(value) for value in values)


def summary(method: str, trials: Sequence[Row]) -> Row:
    """One search's row of a table: its size, and its best, median and worst validation score."""
    scores = [trial["dev"] for trial in trials if trial["status"] == "ok"]
    if not scores:
        scores = [math.nan]
    worst, median, best = np.quantile(scores, [0, 0.5, 1])
    distinct_rates = {trial["lr"] for trial in trials if "lr" in trial}
    rates = len(distinct_rates) if distinct_rates else None
    return dict(method=method, n=len(trials), rates=rates, best=best, median=median, worst=worst)


def inequalities(space: Space, cells: int, budget: int) -> Report:
    """Say so if the two searches have different budgets, hyperparameters or ranges."""
    if cells != budget:
        yield say("unequal_budgets", cells=cells, budget=budget)
    for name in space.names():
        if space.in_both(name):
            yield from compare_ranges(name, space.axes[name], space.grid[name])
        else:
            yield say("one_sided", knob=name, method="grid" if name in space.grid else "random")


def compare_ranges(name: str, axis: Axis, grid_values: Sequence[Any]) -> Report:
    """Say so if the grid reaches outside random search's range, or covers little of it."""
    if isinstance(axis, Listed) or not are_numbers(grid_values):
        return
    fields = dict(knob=name, values=grid_values, low=axis.low, high=axis.high)
    if min(grid_values) < axis.low or max(grid_values) > axis.high:
        yield say("unequal_ranges", **fields)
    elif axis.low < axis.high:
        span = axis.position(max(grid_values)) - axis.position(min(grid_values))
        if span < NARROW:
            yield say("narrow_grid", span=span, **fields)


def divergence(trials: Mapping[str, Sequence[Row]]) -> Report:
    """Say how many trials of each search diverged, if any did."""
    for method, search_trials in trials.items():
        diverged = count_diverged(search_trials)
        if diverged:
            key = "no_winner" if diverged == len(search_trials) else "some_diverged"
            yield say(key, method=method, lost=diverged, n=len(search_trials))


def what_matters(results: Influence) -> Report:
    """Give each hyperparameter's importance, and say which have a clear or a small effect."""
    importance = results["importance"]
    matters = results["matters"]
    rows = []
    for name, share in importance.items():
        verdict = "matters" if name in matters else "cannot_tell"
        correlation = results["correlation"][name]
        rows.append(dict(knob=name, r=correlation, importance=share, verdict=verdict))
    yield table("influence", rows)
    yield from details(table("correlations", rows), note("importance_note"))

    if matters:
        yield from details(say("knobs_matter", knobs=matters))
    minor = [name for name in matters[1:] if importance[name] < MINOR]
    if minor:
        yield say("knobs_minor", first=matters[0], knobs=minor)
    unclear = [name for name in importance if name not in matters]
    if unclear:
        yield say("knobs_unclear", knobs=unclear)


def advise_widening(knobs: BaseKnobs, results: Results) -> Report:
    """Say so if the best values of the most important hyperparameter reach an end of its range."""
    name = results["matters"][0] if results["matters"] else ""
    axis = results["_space"].scales().get(name)
    end = results["climbing"].get(name)
    if axis and end and next_range(axis, [end], limits=limits_of(knobs, name, axis)):
        yield say(f"widen_{end}", knob=name)


def where_next(knobs: BaseKnobs, space: Space, results: Results, learned: bool) -> Report:
    """Widen a range that may have missed the good values. Only otherwise search more finely.

    `learned` says whether random search's winner beat the baselines.
    """
    if not learned:
        yield say("nothing_learned")
    yield from random_winner_at_edge(knobs, space, results)
    yield from grid_winner_at_edge(space, results)
    wider = wider_ranges(knobs, space, results, learned)
    if wider:
        yield from advise_wider(knobs, space, results, wider)
    elif learned:
        yield from advise_finer(knobs, space, results)
    else:
        yield say("look_elsewhere")


def limits_of(knobs: BaseKnobs, name: str, axis: Scale) -> Range:
    """How far a range may reach. With no limits among the knobs, it may not turn negative."""
    lowest = 0 if axis.low >= 0 else -math.inf
    floor, ceiling = knobs.limits().get(f"{name}_range", (lowest, math.inf))
    if name == "lr":  # A higher rate than is usual would only waste trials.
        ceiling = min(ceiling, max(axis.high, HIGHEST_USUAL_RATE))
    return floor, ceiling


def random_winner_at_edge(knobs: BaseKnobs, space: Space, results: Results) -> Report:
    """Name each range at whose edge the winner lies. Those with no clear effect need --details."""
    winner: Row = results["winners"]["random"] or {}
    for name, axis in space.scales().items():
        value = winner.get(name)
        if edge(axis, value, limits_of(knobs, name, axis)):
            fields = dict(knob=name, value=value, low=axis.low, high=axis.high)
            if name in results["matters"]:
                yield say("edge", **fields)
            else:
                yield from details(say("edge_unclear", **fields))


def grid_winner_at_edge(space: Space, results: Results) -> Report:
    """Name the hyperparameters for which the winner has the grid's lowest or highest value."""
    winner = results["winners"]["grid"]
    if not winner:
        return
    names = []
    for name, values in space.grid.items():
        has_inner_values = len(values) > 2 and are_numbers(values)
        if has_inner_values and winner.get(name) in (min(values), max(values)):
            names.append(name)
    if names:
        yield say("grid_edge", knobs=names)


def wider_ranges(
    knobs: BaseKnobs, space: Space, results: Results, learned: bool
) -> dict[str, Scale]:
    """New ranges that reach further where the score still climbs.

    If nothing was learned, the learning rate is the likeliest cause, so its range is widened too.
    """
    scales = space.scales()
    ends: dict[str, list[End]] = {name: [end] for name, end in results["climbing"].items()}
    rates = space.axes.get("lr")
    if not learned and isinstance(rates, Scale):
        scales["lr"] = rates  # It is missing from the scales if it was held fixed.
        ends.setdefault("lr", suspect_ends(rates))

    ranges = {}
    for name, short_ends in ends.items():
        axis = scales[name]
        new_range = next_range(axis, short_ends, limits=limits_of(knobs, name, axis))
        if new_range:
            ranges[name] = new_range
    return ranges


def advise_wider(
    knobs: BaseKnobs, space: Space, results: Results, ranges: Mapping[str, Scale]
) -> Report:
    """Say why each of these ranges should be wider, and give the command that searches them."""
    climbing = results["climbing"]
    for name, axis in ranges.items():
        key = f"edge_climbs_{climbing[name]}" if name in climbing else "edge_suspected"
        yield say(key, knob=name, low=axis.low, high=axis.high)
    next_command = command_for(knobs, space, ranges)
    if next_command:
        yield next_command


def names_to_narrow(space: Space, results: Results, best: Row) -> list[str]:
    """The most important hyperparameter, and the second if its effect is clear and large.

    Leaving the others alone also keeps the command short.
    """
    importance = results["importance"]
    matters = results["matters"]
    names = []
    for name, axis in space.scales().items():
        # The grid's winner may have a value, such as 0, that has no place on a log scale.
        if is_number(best.get(name)) and (best[name] > 0 or axis.low <= 0):
            names.append(name)
    # Those with a clear effect come first, and within each group the more important ones.
    names.sort(key=lambda name: (name not in matters, -importance.get(name, 0)))
    if len(names) < 2:
        return names
    first, second = names[:2]
    if second in matters and importance.get(second, 0) >= MINOR:
        return [first, second]
    return [first]


def advise_finer(knobs: BaseKnobs, space: Space, results: Results) -> Report:
    """Propose narrower ranges around the best trial of either search."""
    winners = [winner for winner in results["winners"].values() if winner]
    best: Row = max(winners, key=lambda winner: winner["dev"])
    ranges = {}
    for name in names_to_narrow(space, results, best):
        axis = space.scales()[name]
        limits = limits_of(knobs, name, axis)
        new_range = next_range(axis, ends=[], good=[best[name]], limits=limits)
        if new_range:
            ranges[name] = new_range

    names_past_the_grid = past_the_grid(space, best, ranges)
    if names_past_the_grid:
        yield say("finer_beyond", knobs=names_past_the_grid)
    next_command = command_for(knobs, space, ranges)
    if next_command:
        yield say("finer", method=best["method"])
        yield next_command
    elif ranges:
        yield say("finer_by_hand", knobs=list(ranges))


def past_the_grid(space: Space, best: Row, ranges: Mapping[str, Scale]) -> list[str]:
    """The hyperparameters whose best value is at an edge of the grid that the new range passes."""
    names = []
    for name, axis in ranges.items():
        values = space.grid.get(name, ())
        if best["method"] == "grid" and values and are_numbers(values):
            reaches_above = best[name] == max(values) and axis.high > max(values)
            reaches_below = best[name] == min(values) and axis.low < min(values)
            if reaches_above or reaches_below:
                names.append(name)
    return names


def command_for(knobs: BaseKnobs, space: Space, ranges: Mapping[str, Scale]) -> Block | None:
    """The command that searches these ranges once, with the grid's values spread over them.

    None if no flag sets any of them, which is so for a range that is written into random_config.
    """
    changes: dict[str, Any] = {}
    sizes = {name: len(values) for name, values in space.grid.items()}
    budgets_are_equal = getattr(knobs, "budget", 0) == math.prod(sizes.values())
    for name, axis in ranges.items():
        old_axis = space.axes[name]
        knob_range = getattr(knobs, f"{name}_range", None)
        if not isinstance(old_axis, Scale) or knob_range != (old_axis.low, old_axis.high):
            continue
        changes[f"{name}_range"] = (axis.low, axis.high)
        count = sizes.get(name, 0)
        if count:
            centres = [(i + 0.5) / count for i in range(count)]
            values = sorted({axis.at(centre, digits=3) for centre in centres})
            changes[f"grid_{name}"], sizes[name] = tuple(values), len(values)
    if not changes:
        return None
    if budgets_are_equal:  # A narrow range may hold fewer whole numbers than the grid had.
        changes["budget"] = math.prod(sizes.values())
    return command(knobs.flags(**changes, repeats=1))
