"""How a search was set up, as far as its log shows: each knob's axis, and the kind of search.

An *axis* is the range or the list of a knob's values. An *adaptive* search chooses each trial by
the scores of the earlier ones.
"""

from lecture08.files.search_log import SearchLog, Trials
from lecture08.search import budget
from lecture08.search.space import Axis, Linear, Listed, Log, Scale, infer, is_number

import numpy as np

AX_RANDOM_METHODS = {"Sobol", "Uniform"}  # Ax's other generation methods are adaptive.
MAX_GRID_VALUES = 8  # So few different values may be a grid's, and are not tested as random draws.
# Of n uniform draws, the lowest is about high / n. "Near zero" is this many times lower still.
NEAR_ZERO_FACTOR = 20


def equal_trials(log: SearchLog) -> Trials:
    """The trials that cover the whole space on equal terms. Of halving, that is the first rung."""
    return log.trials if log.first_rung is None else log.first_rung


def crowds_near_zero(axis: Linear, numbers: list[float]) -> bool:
    """Whether two of the sorted numbers lie nearer to 0 than uniform draws plausibly would.

    That shows a log scale even in an adaptive search, whose trials may crowd anywhere else.
    """
    if axis.integer or axis.low <= 0 or len(set(numbers)) <= MAX_GRID_VALUES:
        return False
    second_lowest = numbers[1]
    return second_lowest < axis.high / (NEAR_ZERO_FACTOR * len(numbers))


def axis_of(trials: Trials, name: str, declared: Axis | None) -> Axis:
    """A knob's axis: the scale that the search declared, or else one inferred from its values."""
    values = [config.get(name) for config in trials.configs]
    if len(set(filter(is_number, values))) > MAX_GRID_VALUES:
        # A word among so many numbers, such as "auto", does not turn them into choices.
        values = [value if is_number(value) else None for value in values]
    axis: Axis
    if isinstance(declared, Scale) and all(value is None or is_number(value) for value in values):
        axis = declared
    else:
        axis = infer(values)
        if isinstance(axis, Linear) and crowds_near_zero(axis, sorted(filter(is_number, values))):
            axis = Log(axis.low, axis.high)
    if isinstance(axis, Scale) and axis.low >= axis.high:
        return Listed([axis.low])
    return axis


def axes_of(log: SearchLog) -> dict[str, Axis]:
    trials = equal_trials(log)
    return {name: axis_of(trials, name, log.source.axes.get(name)) for name in log.hyperparameters}


def scale_name(axis: Axis) -> str:
    """What the results call this kind of axis."""
    if isinstance(axis, Listed):
        return "choice"
    return "log" if isinstance(axis, Log) else "linear"


def any_group_looks_adaptive(log: SearchLog, axes: dict[str, Axis]) -> bool:
    """Test each group's trials in the order that they ran. A log without groups is one group."""
    trial_numbers = log.column("number") if log.tool == "optuna" else log.trials.rows
    order = np.argsort([n if isinstance(n, int) else 0 for n in trial_numbers], kind="stable")
    groups = log.groups or [""] * len(order)
    for group in set(groups):
        members = [i for i in order if groups[i] == group]
        configs = [log.trials.configs[i] for i in members]
        if budget.looks_adaptive(configs, log.sign * log.trials.scores[members], axes):
            return True
    return False


def kind_of(log: SearchLog, axes: dict[str, Axis]) -> str:
    """The kind of search: "halving", "grid", "adaptive" or "random"."""
    if log.first_rung:
        return "halving"
    if log.source.kind:
        return log.source.kind
    if ax_column := log.source.find("generation (method|node)"):
        return "random" if set(log.column(ax_column)) <= AX_RANDOM_METHODS else "adaptive"
    if axes and budget.is_grid(log.trials.configs):
        return "grid"
    return "adaptive" if any_group_looks_adaptive(log, axes) else "random"
