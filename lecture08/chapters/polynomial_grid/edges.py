"""Whether lesson 05's grid stops too soon, and the wider grid to try next."""

from collections.abc import Mapping
from typing import Any

from lecture08.chapters.polynomial_grid.knobs import Knobs
from lecture08.chapters.polynomial_grid.results import Results
from lecture08.engine.mlp_trainer import Cell
from lecture08.search import next_search
from lecture08.search.next_search import End
from lecture08.search.space import Linear, Log, is_number
from lecture08.show.report import Report, command, details, say

AXES = {"lr": "learning_rates", "width": "widths", "epochs": "epochs", "batch_size": "batch_sizes"}


def learned(results: Results, best: Cell) -> bool:
    return best["val_mse"] < 0.8 * results["constant_mse"] or not results["constant_mse"]


def wider_grid(knobs: Knobs, ends: Mapping[str, list[End]], learned: bool) -> dict[str, Any]:
    """Knobs that reach further at these ends, in as many steps as before or one value more."""
    changes: dict[str, Any] = {}
    for axis, name in AXES.items():
        values, whole = getattr(knobs, name), axis != "lr"
        low, high = values[:2] if axis in ("lr", "width") else (min(values), max(values))
        # Its steps stay even, so a hundred times the top rate would skip the best ones so far.
        kind = Linear if learned and ends.get(axis) == ["high"] and low < high else Log
        old, limits = kind(low, high, whole), knobs.limits()[name]
        if not (new := next_search.next_range(old, ends.get(axis, []), limits=limits)):
            continue
        if axis in ("lr", "width"):
            step = values[2] * (new.high - new.low) / (high - low)
            changes[name] = new.low, new.high, round(step) if whole else float(f"{step:.3g}")
        else:
            changes[name] = tuple(sorted({*values, new.low, new.high}))
    return changes


def edges(knobs: Knobs, results: Results, best: Cell) -> Report:
    """Warn of a winner at the grid's edge, and widen the grid where the error still falls."""
    ends: dict[str, list[End]] = {}
    for name, values in results["_axes"].items():
        value = best["config"][name]
        if all(map(is_number, values)) and len(values) > 1 and value in (min(values), max(values)):
            end: End = "low" if value == min(values) else "high"
            if results["climbing"].get(name) == end:
                ends[name] = [end]
                yield say("edge_climbs", axis=name, value=value)
            elif len(values) > 2:
                yield from details(say("edge", axis=name, value=value))
    if not learned(results, best):
        rates = Log(min(results["learning_rates"]), max(results["learning_rates"]))
        ends.setdefault("lr", next_search.suspect_ends(rates))
        yield say("edge_nothing_learned")
    if changes := wider_grid(knobs, ends, learned(results, best)):
        yield say("wider")
        yield command(knobs.flags(**changes) + " --standardize" * knobs.standardize)
