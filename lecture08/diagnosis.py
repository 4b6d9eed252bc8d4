"""Reading a finished search: was it fair, which knobs mattered, and where to look next."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from lecture08 import stats
from lecture08.report import Report, Results, command, note, say, table
from lecture08.review_knobs import SearchKnobs
from lecture08.space import Linear

import numpy as np

EDGE = 0.1  # a winner within this share of a range's end is at its edge
NARROW = 0.45  # a grid that spans less of the random range than this covers other ground
ZOOM = 0.25  # a finer search reaches this share of the old range to each side of the winner


def summary(method: str, trials: Sequence[Results]) -> Results:
    scores = [trial["dev"] for trial in trials if trial["status"] == "ok"] or [math.nan]
    worst, median, best = np.quantile(scores, [0, 0.5, 1])
    rates = len({trial["lr"] for trial in trials})
    return dict(method=method, n=len(trials), rates=rates, best=best, median=median, worst=worst)


def fairness(k: SearchKnobs) -> Report:
    """Say so if the two searches have different budgets, or cover different ground."""
    if k.trials() != 2 * k.budget:
        yield say("unequal_budgets", cells=k.trials() - k.budget)
    for name, axis in k.axes().items():
        values = k.grid()[name]
        facts = dict(knob=name, values=values, low=axis.low, high=axis.high)
        if min(values) < axis.low or max(values) > axis.high:
            yield say("unequal_ranges", **facts)
        elif (span := axis.position(max(values)) - axis.position(min(values))) < NARROW:
            yield say("narrow_grid", span=span, **facts)


def divergence(trials: Mapping[str, Sequence[Results]]) -> Report:
    for method, own in trials.items():
        if lost := sum(trial["status"] == "diverged" for trial in own):
            key = "no_winner" if lost == len(own) else "some_diverged"
            yield say(key, method=method, lost=lost, n=len(own))


def influence(k: SearchKnobs, trials: Sequence[Results]) -> Results:
    """Each knob's correlation with the score and its importance, on the scale it was drawn on."""
    sound = [trial for trial in trials if trial["status"] == "ok"]
    scores, axes = [trial["dev"] for trial in sound], k.axes()
    found: Results = {"correlation": {}, "importance": {}, "importance_p": {}, "matters": []}
    for name, axis in axes.items():
        positions = [axis.position(trial[name]) for trial in sound]
        found["correlation"][name] = stats.correlation(positions, scores)
        found["importance"][name], p = stats.importance(positions, scores, k.seed)
        found["importance_p"][name] = p
        if p < (1 - stats.CONFIDENCE) / len(axes):  # each knob is another chance of a fluke
            found["matters"].append(name)
    return found


def what_matters(r: Results) -> Report:
    rows = [
        dict(knob=name, r=r["correlation"][name], importance=share)
        | dict(verdict="matters" if name in r["matters"] else "cannot_tell")
        for name, share in r["importance"].items()
    ]
    yield table("influence", rows)
    yield note("importance_note")
    if r["matters"]:
        yield say("knobs_matter", knobs=r["matters"])
    if unclear := [name for name in r["importance"] if name not in r["matters"]]:
        yield say("knobs_unclear", knobs=unclear)


def around(axis: Linear, value: float, limits: tuple[float, float]) -> Linear:
    """A range half as wide, centred on the value. It may reach past the old range's end."""
    reach = ZOOM * (axis.warp(axis.high) - axis.warp(axis.low))
    low, high = (axis.unwarp(axis.warp(value) + side * reach) for side in (-1, 1))
    if axis.integer:
        low, high = math.floor(low), math.ceil(high)
    else:
        low, high = float(f"{low:.3g}"), float(f"{high:.3g}")
    low, high = max(low, limits[0]), min(high, limits[1])
    return replace(axis, low=low, high=high) if low < high else axis


def next_search(k: SearchKnobs, r: Results) -> Report:
    """Warn of winners at an edge, and give the command for a finer search."""
    for name, axis in k.axes().items():
        value, (floor, roof) = r["winners"]["random"][name], k.limits()[f"{name}_range"]
        position = axis.position(value)
        if (position < EDGE and axis.low > floor) or (position > 1 - EDGE and axis.high < roof):
            key = "edge" if name in r["matters"] else "edge_unclear"
            yield say(key, knob=name, value=value, low=axis.low, high=axis.high)
    if grid := r["winners"]["grid"]:
        tried = {name: values for name, values in k.grid().items() if len(values) > 2}
        if ends := [name for name, v in tried.items() if grid[name] in (min(v), max(v))]:
            yield say("grid_edge", knobs=ends)

    best = max(filter(None, r["winners"].values()), key=lambda winner: winner["dev"])
    changes: dict[str, Any] = {"repeats": 1}  # one finer search, whatever --repeats was
    for name, axis in k.axes().items():
        finer = around(axis, best[name], k.limits()[f"{name}_range"])
        count = len(k.grid()[name])
        changes[f"{name}_range"] = finer.low, finer.high
        changes[f"grid_{name}"] = tuple(finer.at((i + 0.5) / count, 3) for i in range(count))
    yield say("finer", method=best["method"])
    yield command(k.flags(**changes))
