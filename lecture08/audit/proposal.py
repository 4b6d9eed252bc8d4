"""The next search's space. It leaves what was tried only where any value is known to be legal."""

import itertools
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypedDict

from lecture08.files import log_columns, log_roles
from lecture08.files.log_columns import short_name
from lecture08.files.search_log import SearchLog, Trials, trials_of
from lecture08.search import next_search
from lecture08.search.next_search import End
from lecture08.search.space import Axis, Config, Linear, Listed, Log, Scale, is_number

import numpy as np

RATE = re.compile(r"(.*[_./])?(lr|learning_?rate(_init)?)", re.I)
BY_FACTORS = re.compile(rf"{RATE.pattern}|(.*[_./])?(c|weight_?decay|wd|l2|lambda)", re.I)
POSITIVE = re.compile(rf"{BY_FACTORS.pattern}|(.*[_./])?(gamma|alpha)", re.I)  # if on a log scale
WIDE = 20  # a range whose ends differ by this factor may want a log scale
MARGIN = 0.1  # of the old range, that a narrower one keeps around the good values
FEW = 8  # values of a knob: a list of them, rather than a range
NEAR = 0.2  # the share of a range that counts as its edge, for values that were drawn
MOST_PARTS = 12  # of a list of spaces


class Proposal(TypedDict):
    scale: str  # "linear", "log" or "choice"
    integer: bool
    values: list[Any]  # the two ends, or the choices
    step: float | None
    change: str  # "wider", "narrower" or "same"
    edge: End | None  # where the score still climbs
    wants_log: bool


Space = dict[str, Proposal]


def tried_in(configs: Sequence[Config], name: str) -> list[Any]:
    """The numbers in order, and then the other values."""
    values = list({(type(c[name]), c[name]): c[name] for c in configs if name in c}.values())
    return sorted(filter(is_number, values)) + [each for each in values if not is_number(each)]


def good_ones(configs: Sequence[Config], scores: np.ndarray, name: str) -> list[Any]:
    """The knob's values in the best quarter of the trials that it applies to, the best first."""
    ranked = [i for i in np.argsort(-scores, kind="stable") if name in configs[i]]
    quarter = ranked[: max(len(ranked) // 4, 3)]
    return [configs[i][name] for i in ranked if scores[i] >= scores[quarter[-1]]]  # with ties


def wants_log(name: str, axis: Axis, good: Sequence[float], matters: bool) -> bool:
    """Even draws over several factors of ten, of a knob that is known or seen to act by factors."""
    if not isinstance(axis, Linear) or axis.low <= 0 or axis.high < WIDE * axis.low:
        return False
    crowded = matters and bool(good) and axis.position(float(np.median(good[:3]))) < 0.15
    return crowded or bool(BY_FACTORS.fullmatch(short_name(name)))


def is_at(end: End, value: object, axis: Axis, configs: Sequence[Config], name: str) -> bool:
    """Whether a value is at this end of what was tried. Of a list, only the last value is."""
    numbers = [config[name] for config in configs if is_number(config.get(name))]
    if not numbers or not is_number(value) or isinstance(axis, Listed):
        return False
    if value <= min(numbers) if end == "low" else value >= max(numbers):
        return True
    if len(set(numbers)) <= max(FEW, len(numbers) / 2):
        return False
    place = axis.position(value)
    return place < NEAR if end == "low" else place > 1 - NEAR


def as_choices(values: list[Any], change: str = "same", edge: End | None = None) -> Proposal:
    return Proposal(
        scale="choice",
        integer=False,
        values=values,
        step=None,
        change=change,
        edge=edge,
        wants_log=False,
    )


def is_free(name: str, axis: Scale) -> bool:
    """Whether any positive number is known to be legal."""
    return isinstance(axis, Log) and bool(POSITIVE.fullmatch(short_name(name)))


def new_range(name: str, old: Scale, good: list[float], edge: End | None) -> Scale:
    if edge and is_free(name, old):
        top = max(old.high, 1) if RATE.fullmatch(short_name(name)) else 1e300
        if wider := next_search.next_range(old, [edge], limits=(1e-300, top)):
            return wider
    ends = [old.low] * (edge == "low") + [old.high] * (edge == "high")
    return next_search.next_range(old, [], good + ends, MARGIN, (old.low, old.high)) or old


def as_range(old: Scale, new: Scale, step: float | None, edge: End | None, log: bool) -> Proposal:
    low, high = new.low, new.high
    if step:
        below, above = np.floor((low - old.low) / step), np.ceil(round((high - old.low) / step, 6))
        low, high = (
            round(old.low + below * step, 12),
            min(round(old.low + above * step, 12), old.high),
        )
    unmoved = np.allclose([low, high], [old.low, old.high], rtol=0.01, atol=0)
    return Proposal(
        scale="log" if isinstance(new, Log) else "linear",
        integer=new.integer,
        values=[int(end) if new.integer else float(end) for end in (low, high)],
        step=step,
        change="wider" if low < old.low or high > old.high else "same" if unmoved else "narrower",
        edge=edge,
        wants_log=log,
    )


def spread(each: Proposal) -> list[float]:
    """A few values from one end of a proposed range to the other."""
    low, high = each["values"]
    scale = (Log if each["scale"] == "log" else Linear)(low, high, each["integer"])
    return sorted({scale.at(place, 3) for place in np.linspace(0, 1, FEW)})


def proposal_for(
    log: SearchLog,
    table: Trials,
    name: str,
    axis: Axis,
    matters: bool,
    edge: End | None,
    winner: Config,
) -> Proposal:
    """Only a knob that matters gets another range: for the others, the log gives no reason.

    Nothing here may contradict the `winner`: its value stays in, and an edge is one that it is at.
    """
    good, tried = good_ones(table.configs, table.scores, name), tried_in(table.configs, name)
    if name in winner:
        good.append(winner[name])
    if edge and not is_at(edge, winner.get(name), axis, table.configs, name):
        edge = None
    worth_keeping = set(good if matters else tried)
    kept = [value for value in tried if value in worth_keeping]
    if isinstance(axis, Listed):
        return as_choices(kept, "narrower" if len(kept) < len(tried) else "same")

    numbers, good = list(filter(is_number, tried)), list(filter(is_number, good))
    words = [value for value in kept if not is_number(value)]  # such as None, for "no limit"
    if words and not good:
        return as_choices(words, "narrower")
    declared, step = log.source.axes.get(name), log.source.steps.get(name)
    listed = isinstance(declared, Listed) or (not declared and len(tried) <= FEW)
    even = isinstance(declared, Linear) or (not listed and log_roles.fills(numbers, axis))
    to_log = even and not step and wants_log(name, axis, good, matters)
    old = Log(axis.low, axis.high, axis.integer) if to_log else axis
    edge, free = None if words else edge, is_free(name, old)
    if free and matters:
        old = replace(old, integer=False)
    new = new_range(name, old, good, edge) if matters else old
    each = as_range(old, new, step, edge, to_log)
    # 0.5 and 5 may be a share and a count, and what lies between 4 and 8 heads may be illegal.
    mixed = not free and len({type(value) for value in numbers if value}) > 1 and numbers[-1] > 1
    if (listed or mixed) and not (free and each["change"] != "same"):
        inside = [value for value in numbers if new.low <= value <= new.high]
        return as_choices(inside + words, "narrower" if inside + words != tried else "same", edge)
    return as_choices(spread(each) + words, each["change"]) if words else each


def propose(
    log: SearchLog,
    table: Trials,
    axes: Mapping[str, Axis],
    matters: Sequence[str],
    edges: Mapping[str, End | None],
    winner: Config,
) -> Space:
    """The scores of `table` are better when higher. An easier data set is no advice."""
    return {
        name: proposal_for(log, table, name, axis, name in matters, edges.get(name), winner)
        for name, axis in axes.items()
        if log_columns.part_of(short_name(name)) != "data"
    }


def grouped(configs: Sequence[Config], keys: Sequence[Any]) -> list[list[Config]]:
    groups = defaultdict(list)
    for config, key in zip(configs, keys, strict=True):
        groups[key].append(config)
    return list(groups.values())


def without_gaps(configs: list[Config], sure: bool) -> list[list[Config]]:
    """Split the trials until any two words in a part have run together, as a solver and a penalty
    must. Unless one is `sure`, a pair may also be missing by chance."""
    values = {name: tried_in(configs, name) for name in configs[0]}
    words = [n for n, v in values.items() if 1 < len(v) <= FEW and not all(map(is_number, v))]
    for a, b in itertools.combinations(words, 2):
        cells = len(values[a]) * len(values[b])
        pairs = {(repr(config.get(a)), repr(config.get(b))) for config in configs}
        if len(pairs) < cells and (sure or len(configs) >= 4 * cells):
            name = min(a, b, key=lambda name: len(values[name]))
            parts = grouped(configs, [repr(config.get(name)) for config in configs])
            return [smaller for part in parts for smaller in without_gaps(part, sure)]
    return [configs]


def within(each: Proposal, tried: list[Any]) -> Proposal | None:
    """The proposal, cut down to what one part of the search tried. None if nothing is left."""
    if each["scale"] == "choice":
        wanted, numbers = set(map(repr, each["values"])), list(filter(is_number, each["values"]))
        low, high = min(numbers, default=1), max(numbers, default=0)
        values = [v for v in tried if repr(v) in wanted or (is_number(v) and low <= v <= high)]
        return each | {"values": values} if values else None
    numbers = list(filter(is_number, tried))
    if each["change"] == "wider" and numbers:
        return each
    low, high = each["values"]
    inside = [number for number in numbers if low <= number <= high]
    if len(inside) > 2:
        return each | {"values": [max(low, numbers[0]), min(high, numbers[-1])]}
    return as_choices(inside) if inside else None


def spaces_of(log: SearchLog, table: Trials, proposals: Space) -> list[Space]:
    """One space, or a list where the search kept some values apart. Fixed settings stay in it."""
    source, indices = log.source, [row - 1 for row in table.rows]
    last = [row - 1 for row in log.trials.rows]  # halving's resource is no fixed setting
    fixed = [
        n for n in log.constant if len({repr(source.columns[n][i]) for i in indices + last}) < 2
    ]
    fixed = fixed if log.tool else []
    configs = trials_of(source, log.score, [*proposals, *fixed], indices).configs
    whole = proposals | {n: as_choices(v) for n in fixed if (v := tried_in(configs, n))}
    if log.tool == "optuna":  # whose objective has its own conditions
        return [whole]

    decided = [n for n in whole if log.tool or log_roles.is_conditional(source, n, list(proposals))]
    grids = [source.grids[i] if source.grids else 0 for i in indices]
    keys = [(grid, *(n in c for n in decided)) for grid, c in zip(grids, configs, strict=True)]
    parts = grouped(configs, keys)
    failures = bool({"failed", "no_score"} & log.left_out.keys())
    if failures or not source.grids:
        a_grid = log.tool == "sklearn" and all(len(tried_in(configs, n)) <= FEW for n in whole)
        parts = [small for part in parts for small in without_gaps(part, failures or a_grid)]
    if len(parts) == 1:
        return [whole]

    best = configs[int(table.scores.argmax())]
    spaces: list[Space] = []
    for part in sorted(parts, key=lambda part: best not in part)[:MOST_PARTS]:
        tried = {name: values for name in whole if (values := tried_in(part, name))}
        cut = {name: within(whole[name], values) for name, values in tried.items()}
        if all(cut.values()) or not spaces:
            spaces.append({name: each or as_choices(tried[name]) for name, each in cut.items()})
    return spaces
