"""Whether lesson 05's grid stops too soon, and the wider grid to try next."""

from collections.abc import Mapping, Sequence
from typing import Any

from lecture08.chapters.polynomial_grid.knobs import Knobs
from lecture08.chapters.polynomial_grid.results import Results
from lecture08.engine.mlp_trainer import Cell
from lecture08.search import next_search
from lecture08.search.next_search import End
from lecture08.search.space import Linear, Log, is_number
from lecture08.show.report import Report, command, say

# The knob that gives each axis of the grid its values.
KNOB_OF_AXIS = {
    "lr": "learning_rates",
    "width": "widths",
    "epochs": "epochs",
    "batch_size": "batch_sizes",
}
STEPPED_AXES = "lr", "width"  # Their knobs are (start, stop, step). The others list their values.
LEARNED = 0.8  # A network has learned something if its MSE is below this share of a flat line's.


def has_learned(results: Results, best: Cell) -> bool:
    """Whether the winner clearly beats a flat line. If the curve is flat, it need not."""
    flat_line_mse = results["constant_mse"]
    return flat_line_mse == 0 or best["val_mse"] < LEARNED * flat_line_mse


def wider_values(knobs: Knobs, axis: str, ends: list[End], learned: bool) -> tuple | None:
    """A new value for an axis's knob, which reaches further at these ends. None if it cannot.

    A stepped axis keeps its number of steps, and a listed one gains a value at each end.
    """
    knob = KNOB_OF_AXIS[axis]
    values = getattr(knobs, knob)
    is_integer = axis != "lr"
    if axis in STEPPED_AXES:
        low, high = values[:2]
    else:
        low, high = min(values), max(values)

    # On a log scale the top would move up a hundredfold. The grid's steps are even, so they
    # would then jump over the values that have been best so far.
    only_raises_top = learned and ends == ["high"]
    scale = Linear if only_raises_top and low < high else Log
    wider = next_search.next_range(scale(low, high, is_integer), ends, limits=knobs.limits()[knob])
    if not wider:
        return None
    if axis not in STEPPED_AXES:
        return tuple(sorted({*values, wider.low, wider.high}))
    old_step = values[2]
    step = old_step * (wider.high - wider.low) / (high - low)
    rounded_step = round(step) if is_integer else float(f"{step:.3g}")
    return wider.low, wider.high, rounded_step


def wider_grid(knobs: Knobs, ends: Mapping[str, list[End]], learned: bool) -> dict[str, Any]:
    """The changes to the knobs that make the grid reach further at these ends of its axes."""
    changes = {}
    for axis, knob in KNOB_OF_AXIS.items():
        values = wider_values(knobs, axis, ends.get(axis, []), learned)
        if values:
            changes[knob] = values
    return changes


def end_of(value: Any, values: Sequence[Any]) -> End | None:
    """The end of an axis at which a value lies. Only an axis of several numbers has ends."""
    if len(values) < 2 or not all(map(is_number, values)):
        return None
    if value == min(values):
        return "low"
    if value == max(values):
        return "high"
    return None


def advise_on_edges(knobs: Knobs, results: Results, best: Cell) -> Report:
    """Warn of a winner at the grid's edge, and widen the grid where the error still falls."""
    ends_to_widen: dict[str, list[End]] = {}
    for axis, values in results["_axes"].items():
        value = best["config"][axis]
        end = end_of(value, values)
        if end is None:
            continue
        error_still_falls = results["climbing"].get(axis) == end
        if error_still_falls:
            ends_to_widen[axis] = [end]
            yield say("edge_climbs", axis=axis, value=value)
        elif len(values) > 2:
            yield say("edge", axis=axis, value=value)

    learned = has_learned(results, best)
    if not learned:
        rates = Log(min(results["learning_rates"]), max(results["learning_rates"]))
        ends_to_widen.setdefault("lr", next_search.suspect_ends(rates))
        yield say("edge_nothing_learned")

    changes = wider_grid(knobs, ends_to_widen, learned)
    if changes:
        flags = knobs.flags(**changes)
        if knobs.standardize:  # `flags` leaves out the knobs that are only on or off.
            flags += " --standardize"
        yield say("wider")
        yield command(flags)
