"""Each knob's range for the next search.

A range goes beyond the values that were tried only where any positive value is known to be legal.

A knob's *good* values are those of the best trials. Its *edge* is the end of its range, if any, at
which the score is still rising.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, TypedDict

from lecture08.audit.effects import Effects
from lecture08.files import log_columns, log_values
from lecture08.files.log_columns import short_name
from lecture08.files.search_log import SearchLog, Trials
from lecture08.search import next_search
from lecture08.search.next_search import End
from lecture08.search.space import Axis, Config, Linear, Listed, Log, Scale, is_number

import numpy as np

LEARNING_RATE = re.compile(r"(.*[_./])?(lr|learning_?rate(_init)?)", re.I)
# These knobs are known to belong on a log scale.
LOG_SCALE_NAMES = re.compile(
    rf"{LEARNING_RATE.pattern}|(.*[_./])?(c|weight_?decay|wd|l2|lambda)", re.I
)
# These knobs may take any positive value, if they were searched on a log scale.
UNBOUNDED_NAMES = re.compile(rf"{LOG_SCALE_NAMES.pattern}|(.*[_./])?(gamma|alpha)", re.I)

WIDE_RATIO = 20  # A range whose ends differ by this factor may want a log scale.
NEAR_LOW_END = 0.15  # Such a range does if the best values lie within this share of its low end.
MARGIN = 0.1  # A narrower range keeps this share of the old one around the good values.
MAX_LISTED = 8  # A knob with at most this many values is taken for a list, not a range.
EDGE = 0.2  # A drawn value within this share of a range's end is at its edge.
SMALLEST, LARGEST = 1e-300, 1e300  # A wider range stays within these.

Change = Literal["wider", "narrower", "same"]


class Proposal(TypedDict):
    scale: Literal["linear", "log", "choice"]
    integer: bool
    values: list[Any]  # the two ends, or the choices
    step: float | None
    change: Change
    edge: End | None  # where the score still climbs
    wants_log: bool  # whether the knob was drawn on a linear scale, and should be on a log one


Space = dict[str, Proposal]


def tried_in(configs: Sequence[Config], name: str) -> list[Any]:
    """A knob's distinct values: the numbers in order, and then the others."""
    values = [config[name] for config in configs if name in config]
    distinct = {(type(value), value): value for value in values}.values()  # 1 is not 1.0.
    numbers = sorted(filter(is_number, distinct))
    return numbers + [value for value in distinct if not is_number(value)]


def good_values(trials: Trials, name: str) -> list[Any]:
    """A knob's values in the best quarter of the trials that it applies to, the best first.

    That is at least three trials, and any that are level with the last of them.
    """
    configs, scores = trials.configs, trials.scores
    ranked = [i for i in np.argsort(-scores, kind="stable") if name in configs[i]]
    quarter = ranked[: max(len(ranked) // 4, 3)]
    return [configs[i][name] for i in ranked if scores[i] >= scores[quarter[-1]]]


def wants_log(name: str, axis: Axis, good: Sequence[float], matters: bool) -> bool:
    """Whether a wide linear range should be a log one, by the knob's name or its best values."""
    if not isinstance(axis, Linear) or axis.low <= 0:
        return False
    if axis.high < WIDE_RATIO * axis.low:
        return False
    if LOG_SCALE_NAMES.fullmatch(short_name(name)):
        return True
    if not matters or not good:
        return False
    median_of_best_three = float(np.median(good[:3]))
    return axis.position(median_of_best_three) < NEAR_LOW_END


def is_at_end(end: End, value: object, axis: Axis, configs: Sequence[Config], name: str) -> bool:
    """Whether a value is at this end of what was tried.

    Of a list, only the outermost value is. Of a range, any value near the end is.
    """
    numbers = [config[name] for config in configs if is_number(config.get(name))]
    if not numbers or not is_number(value) or isinstance(axis, Listed):
        return False
    is_range = len(set(numbers)) > max(MAX_LISTED, len(numbers) / 2)
    if end == "low":
        return value <= min(numbers) or (is_range and axis.position(value) < EDGE)
    return value >= max(numbers) or (is_range and axis.position(value) > 1 - EDGE)


def as_choices(values: list[Any], change: Change = "same", edge: End | None = None) -> Proposal:
    return Proposal(
        scale="choice",
        integer=False,
        values=values,
        step=None,
        change=change,
        edge=edge,
        wants_log=False,
    )


def is_unbounded(name: str, axis: Scale) -> bool:
    """Whether any positive number is known to be legal."""
    return isinstance(axis, Log) and bool(UNBOUNDED_NAMES.fullmatch(short_name(name)))


def new_range(name: str, old: Scale, good: list[float], edge: End | None) -> Scale:
    """Widen the range at its edge if that is safe, and otherwise close in on the good values."""
    if edge and is_unbounded(name, old):
        is_rate = LEARNING_RATE.fullmatch(short_name(name))
        ceiling = max(old.high, 1) if is_rate else LARGEST
        wider = next_search.next_range(old, [edge], limits=(SMALLEST, ceiling))
        if wider:
            return wider
    to_keep = list(good)
    if edge == "low":
        to_keep.append(old.low)
    elif edge == "high":
        to_keep.append(old.high)
    return next_search.narrower(old, to_keep, MARGIN, (old.low, old.high)) if to_keep else old


def as_range(
    old: Scale, new: Scale, step: float | None, edge: End | None, to_log: bool
) -> Proposal:
    """The proposal of the `new` range. With a `step`, its ends move out to the old grid."""
    low, high = new.low, new.high
    if step:
        steps_to_low = np.floor((low - old.low) / step)
        steps_to_high = np.ceil(round((high - old.low) / step, 6))
        low = round(old.low + steps_to_low * step, 12)
        high = min(round(old.low + steps_to_high * step, 12), old.high)
    change: Change
    if low < old.low or high > old.high:
        change = "wider"
    elif np.allclose([low, high], [old.low, old.high], rtol=0.01, atol=0):
        change = "same"
    else:
        change = "narrower"
    return Proposal(
        scale="log" if isinstance(new, Log) else "linear",
        integer=new.integer,
        values=[int(low), int(high)] if new.integer else [float(low), float(high)],
        step=step,
        change=change,
        edge=edge,
        wants_log=to_log,
    )


def evenly_spaced(proposal: Proposal) -> list[float]:
    """A few values from one end of a proposed range to the other."""
    low, high = proposal["values"]
    scale_type = Log if proposal["scale"] == "log" else Linear
    scale = scale_type(low, high, proposal["integer"])
    return sorted({scale.at(position, digits=3) for position in np.linspace(0, 1, MAX_LISTED)})


def mixes_shares_and_counts(numbers: Sequence[float]) -> bool:
    """Whether the sorted numbers are like 0.5 and 5, which scikit-learn reads in different ways."""
    types = {type(number) for number in numbers if number != 0}
    return len(types) > 1 and numbers[-1] > 1


def numeric_proposal(
    log: SearchLog,
    name: str,
    axis: Scale,
    tried: list[Any],
    good: list[Any],
    matters: bool,
    edge: End | None,
) -> Proposal:
    """The proposal for a numeric knob. It may have other values too, such as None for no limit."""
    numbers = list(filter(is_number, tried))
    good_numbers = list(filter(is_number, good))
    kept = worth_keeping(tried, good, matters)
    non_numbers = [value for value in kept if not is_number(value)]
    if non_numbers and not good_numbers:
        return as_choices(non_numbers, "narrower")
    if non_numbers:
        edge = None

    declared = log.source.axes.get(name)
    step = log.source.steps.get(name)
    was_list = isinstance(declared, Listed) or (declared is None and len(tried) <= MAX_LISTED)
    was_uniform = isinstance(declared, Linear) or (
        not was_list and log_values.could_be_uniform(numbers, axis)
    )
    to_log = was_uniform and not step and wants_log(name, axis, good_numbers, matters)
    old = Log(axis.low, axis.high, axis.integer) if to_log else axis
    unbounded = is_unbounded(name, old)
    if unbounded and matters:
        old = replace(old, integer=False)  # A C of 1, 10 or 100 need not stay a whole number.
    new = new_range(name, old, good_numbers, edge) if matters else old
    proposal = as_range(old, new, step, edge, to_log)

    # A list stays a list, since a value between 4 and 8 attention heads, say, may be illegal.
    if unbounded:
        stays_list = was_list and proposal["change"] == "same"
    else:
        stays_list = was_list or mixes_shares_and_counts(numbers)
    if stays_list:
        values = [number for number in numbers if new.low <= number <= new.high] + non_numbers
        return as_choices(values, "same" if values == tried else "narrower", edge)
    if non_numbers:
        return as_choices(evenly_spaced(proposal) + non_numbers, proposal["change"])
    return proposal


def worth_keeping(tried: list[Any], good: list[Any], matters: bool) -> list[Any]:
    """The tried values that are good, or all of them if the knob does not matter."""
    if not matters:
        return tried
    wanted = set(good)
    return [value for value in tried if value in wanted]


def proposal_for(
    log: SearchLog, effects: Effects, name: str, axis: Axis, winner: Config
) -> Proposal:
    """One knob's proposal. Its range changes only if the knob matters.

    The proposal never contradicts the `winner`: the winner's value stays in the range, and an edge
    counts only if the winner is at it.
    """
    configs = effects.trials.configs
    matters = name in effects.influence["matters"]
    tried = tried_in(configs, name)
    good = good_values(effects.trials, name)
    if name in winner:
        good.append(winner[name])
    if isinstance(axis, Listed):
        kept = worth_keeping(tried, good, matters)
        return as_choices(kept, "narrower" if len(kept) < len(tried) else "same")
    edge = effects.edges.get(name)
    if edge and not is_at_end(edge, winner.get(name), axis, configs, name):
        edge = None
    return numeric_proposal(log, name, axis, tried, good, matters, edge)


def propose(log: SearchLog, effects: Effects, axes: Mapping[str, Axis], winner: Config) -> Space:
    """A proposal for each knob, except one that names the data: "use easier data" is no advice."""
    return {
        name: proposal_for(log, effects, name, axis, winner)
        for name, axis in axes.items()
        if log_columns.part_of(short_name(name)) != "data"
    }
