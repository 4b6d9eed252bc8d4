"""Reading lesson 03's searches: were they fair, which knobs mattered, and where to look next."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from lecture08.chapters.real_search.space import Space
from lecture08.knobs import BaseKnobs
from lecture08.search import diagnosis
from lecture08.search.diagnosis import NO_LIMITS, Influence
from lecture08.search.space import Listed, is_number
from lecture08.show.report import Report, Row, command, note, say, table

import numpy as np

NARROW = 0.45  # a grid that spans less of the random range than this covers other ground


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
    yield note("importance_note")
    if r["matters"]:
        yield say("knobs_matter", knobs=r["matters"])
    if unclear := [name for name in r["importance"] if name not in r["matters"]]:
        yield say("knobs_unclear", knobs=unclear)


def where_next(knobs: BaseKnobs, space: Space, results: Row) -> Report:
    """Warn of winners at an edge, and give the command for a finer search."""
    winners, limits = results["winners"], knobs.limits()
    scales = {name: axis for name, axis in space.varied().items() if not isinstance(axis, Listed)}
    for name, axis in scales.items():
        value = winners["random"].get(name)
        if diagnosis.edge(axis, value, limits.get(f"{name}_range", NO_LIMITS)):
            key = "edge" if name in results["matters"] else "edge_unclear"
            yield say(key, knob=name, value=value, low=axis.low, high=axis.high)
    if winners["grid"]:
        tried = {n: v for n, v in space.grid.items() if len(v) > 2 and all(map(is_number, v))}
        if ends := [n for n, v in tried.items() if winners["grid"].get(n) in (min(v), max(v))]:
            yield say("grid_edge", knobs=ends)

    best = max(filter(None, winners.values()), key=lambda winner: winner["dev"])
    changes: dict[str, Any] = {}
    for name, axis in scales.items():
        if getattr(knobs, f"{name}_range", None) != (axis.low, axis.high):
            continue  # its range is written into random_config, where no flag reaches it
        value = best.get(name)
        if not is_number(value) or (value <= 0 < axis.low):
            continue
        bounds = limits.get(f"{name}_range", (0 if axis.low >= 0 else -math.inf, math.inf))
        finer = diagnosis.around(axis, value, bounds)
        count = len(space.grid.get(name, ()))
        changes[f"{name}_range"] = finer.low, finer.high
        if count:
            changes[f"grid_{name}"] = tuple(finer.at((i + 0.5) / count, 3) for i in range(count))
    if changes:
        yield say("finer", method=best["method"])
        yield command(knobs.flags(**changes, repeats=1))  # one search, whatever --repeats was
