"""Reading lesson 03's searches: were they fair, which knobs mattered, and where to look next."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from lecture08.chapters.real_search.space import Space
from lecture08.knobs import BaseKnobs, Range
from lecture08.search.diagnosis import Influence
from lecture08.search.next_search import End, edge, next_range, suspect_ends
from lecture08.search.space import Listed, Scale, is_number
from lecture08.show.report import Block, Report, Row, command, details, note, say, table

import numpy as np

NARROW = 0.45  # a grid that spans less of the random range than this covers other ground
MINOR = 0.1  # a knob that explains less of the scores' differences has a small effect


def summary(method: str, trials: Sequence[Row]) -> Row:
    scores = [trial["dev"] for trial in trials if trial["status"] == "ok"] or [math.nan]
    worst, median, best = np.quantile(scores, [0, 0.5, 1])
    rates = len({trial["lr"] for trial in trials if "lr" in trial}) or None
    return dict(method=method, n=len(trials), rates=rates, best=best, median=median, worst=worst)


def inequalities(space: Space, cells: int, budget: int) -> Report:
    """Say so if the two searches have different budgets, or cover different ground."""
    if cells != budget:
        yield say("unequal_budgets", cells=cells, budget=budget)
    for name in space.names():
        if name not in space.axes or name not in space.grid:
            yield say("one_sided", knob=name, method="grid" if name in space.grid else "random")
            continue
        axis, values = space.axes[name], space.grid[name]
        if isinstance(axis, Listed) or not all(map(is_number, values)):
            continue
        facts = dict(knob=name, values=values, low=axis.low, high=axis.high)
        if min(values) < axis.low or max(values) > axis.high:
            yield say("unequal_ranges", **facts)
        elif axis.low < axis.high:
            span = axis.position(max(values)) - axis.position(min(values))
            if span < NARROW:
                yield say("narrow_grid", span=span, **facts)


def divergence(trials: Mapping[str, Sequence[Row]]) -> Report:
    for method, own in trials.items():
        if lost := sum(trial["status"] == "diverged" for trial in own):
            key = "no_winner" if lost == len(own) else "some_diverged"
            yield say(key, method=method, lost=lost, n=len(own))


def what_matters(r: Influence) -> Report:
    rows = []
    for name, share in r["importance"].items():
        verdict = "matters" if name in r["matters"] else "cannot_tell"
        rows.append(dict(knob=name, r=r["correlation"][name], importance=share, verdict=verdict))
    yield table("influence", rows)
    yield from details(table("correlations", rows), note("importance_note"))
    if r["matters"]:
        yield from details(say("knobs_matter", knobs=r["matters"]))
    if minor := [name for name in r["matters"][1:] if r["importance"][name] < MINOR]:
        yield say("knobs_minor", first=r["matters"][0], knobs=minor)
    if unclear := [name for name in r["importance"] if name not in r["matters"]]:
        yield say("knobs_unclear", knobs=unclear)


def bounds_of(knobs: BaseKnobs, name: str, axis: Scale) -> Range:
    return knobs.limits().get(f"{name}_range", (0 if axis.low >= 0 else -math.inf, math.inf))


def edges(knobs: BaseKnobs, space: Space, results: Row) -> Report:
    winners = results["winners"]
    for name, axis in space.scales().items():
        value = winners["random"].get(name)
        if edge(axis, value, bounds_of(knobs, name, axis)):
            facts = dict(knob=name, value=value, low=axis.low, high=axis.high)
            if name in results["matters"]:
                yield say("edge", **facts)
            else:
                yield from details(say("edge_unclear", **facts))
    if winners["grid"]:
        tried = {n: v for n, v in space.grid.items() if len(v) > 2 and all(map(is_number, v))}
        if ends := [n for n, v in tried.items() if winners["grid"].get(n) in (min(v), max(v))]:
            yield say("grid_edge", knobs=ends)


def wider_ranges(knobs: BaseKnobs, space: Space, results: Row, learned: bool) -> dict[str, Scale]:
    """Where the score still climbs. If nothing was learned, the learning rate is the suspect."""
    scales = space.scales()
    ends: dict[str, list[End]] = {name: [end] for name, end in results.get("climbing", {}).items()}
    if not learned and isinstance(rates := space.axes.get("lr"), Scale):
        scales["lr"] = rates
        ends.setdefault("lr", suspect_ends(rates))
    return next_ranges(knobs, {name: scales[name] for name in ends}, ends, {})


def next_ranges(
    knobs: BaseKnobs, scales: Mapping[str, Scale], ends: Mapping[str, list[End]], best: Row
) -> dict[str, Scale]:
    found = {}
    for name, axis in scales.items():
        good, limits = [best[name]] if name in best else [], bounds_of(knobs, name, axis)
        if new := next_range(axis, ends.get(name, []), good, limits=limits):
            found[name] = new
    return found


def search_with(knobs: BaseKnobs, space: Space, ranges: Mapping[str, Scale]) -> list[Block]:
    """The command for these ranges, with the grid spread over them. No flag reaches a range that
    is written into random_config, so there may be none."""
    changes: dict[str, Any] = {}
    for name, axis in ranges.items():
        old = space.axes[name]
        if isinstance(old, Scale) and getattr(knobs, f"{name}_range", None) == (old.low, old.high):
            changes[f"{name}_range"] = axis.low, axis.high
            if count := len(space.grid.get(name, ())):
                changes[f"grid_{name}"] = tuple(axis.at((i + 0.5) / count, 3) for i in range(count))
    return [command(knobs.flags(**changes, repeats=1))] if changes else []  # one search of each


def past_the_grid(space: Space, best: Row, ranges: Mapping[str, Scale]) -> list[str]:
    """Where the best trial is at an edge of the grid, and the next range reaches beyond it."""
    names = []
    for name, axis in ranges.items():
        tried = space.grid.get(name, ())
        if best["method"] == "grid" and tried and all(map(is_number, tried)):
            above = best[name] == max(tried) < axis.high
            below = best[name] == min(tried) > axis.low
            if above or below:
                names.append(name)
    return names


def where_next(knobs: BaseKnobs, space: Space, results: Row, learned: bool = True) -> Report:
    """Widen a range that may have missed the good values. Only otherwise search more finely."""
    if not learned:
        yield say("nothing_learned")
    yield from edges(knobs, space, results)
    if wider := wider_ranges(knobs, space, results, learned):
        for name, axis in wider.items():
            end = results.get("climbing", {}).get(name)
            key = {"low": "edge_climbs_low", "high": "edge_climbs_high", None: "edge_suspected"}[
                end
            ]
            yield say(key, knob=name, low=axis.low, high=axis.high)
        yield from search_with(knobs, space, wider)
    elif not learned:
        yield say("look_elsewhere")
    else:
        best = max(filter(None, results["winners"].values()), key=lambda winner: winner["dev"])
        # Only the knobs with the largest effects, which also keeps the command short.
        shares, scales = results.get("importance", {}), space.scales()
        ranked = sorted(scales, key=lambda n: (n not in results["matters"], -shares.get(n, 0)))
        names = [
            n for n in ranked if is_number(best.get(n)) and (best[n] > 0 or scales[n].low <= 0)
        ]
        large = [n for n in names[1:2] if n in results["matters"] and shares.get(n, 0) >= MINOR]
        finer = next_ranges(knobs, {name: scales[name] for name in names[:1] + large}, {}, best)
        if beyond := past_the_grid(space, best, finer):
            yield say("finer_beyond", knobs=beyond)
        if line := search_with(knobs, space, finer):
            yield say("finer", method=best["method"])
            yield from line
        elif finer:
            yield say("finer_by_hand", knobs=list(finer))
