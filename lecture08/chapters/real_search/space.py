"""Work out which values the script's two searches cover, even if a student has edited them.

The space is inferred from the grid's cells and from *draws*, which are configurations that the
script's `random_config` returned.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from lecture08.knobs import BaseKnobs
from lecture08.search.space import Axis, Config, Linear, Listed, Scale, infer, is_number, label_of

# Both are shares of the range that the draws cover.
DECLARED_SLACK = 0.02  # A knob's range is the one in use if the draws come this near both ends.
ROUNDING_SLACK = 0.01  # Otherwise, an end may move this far to become a round number.


class Space(NamedTuple):
    axes: Mapping[str, Axis]  # what random search draws from
    grid: Mapping[str, Sequence[Any]]  # the grid's values

    def names(self) -> list[str]:
        """The hyperparameters that either search sets."""
        return list({**self.axes, **self.grid})

    def in_both(self, name: str) -> bool:
        """Whether both searches set this hyperparameter."""
        return name in self.axes and name in self.grid

    def varied(self) -> dict[str, Axis]:
        """The axes that random search does not hold fixed."""
        return {name: axis for name, axis in self.axes.items() if varies(axis)}

    def scales(self) -> dict[str, Scale]:
        """The varied axes that are ranges of numbers, and not lists of values."""
        return {name: axis for name, axis in self.varied().items() if isinstance(axis, Scale)}

    def without(self, names: Sequence[str]) -> "Space":
        axes = {name: axis for name, axis in self.axes.items() if name not in names}
        grid = {name: values for name, values in self.grid.items() if name not in names}
        return Space(axes, grid)


def varies(axis: Axis) -> bool:
    if isinstance(axis, Listed):
        return len(axis.values) > 1
    return axis.low < axis.high


def names_in(configs: Sequence[Config]) -> list[str]:
    """The hyperparameters that any of the configurations has, in the order they first appear."""
    names = []
    for config in configs:
        for name in config:
            if name not in names:
                names.append(name)
    return names


def distinct_values(configs: Sequence[Config], name: str) -> list[Any]:
    """A hyperparameter's values, each once. They are told apart by label, as a list has no hash."""
    by_label = {label_of(config[name]): config[name] for config in configs if name in config}
    return list(by_label.values())


def space_of(knobs: BaseKnobs, draws: Sequence[Config], cells: Sequence[Config]) -> Space:
    """Infer the space from the grid's cells, and from many more random draws than were trained."""
    axes: dict[str, Axis] = {}
    for name in names_in(draws):
        axis = infer([config.get(name) for config in draws])
        if isinstance(axis, Listed):
            axes[name] = axis
        else:
            axes[name] = with_round_ends(axis, declared=getattr(knobs, f"{name}_range", None))
    grid = {name: distinct_values(cells, name) for name in names_in(cells)}
    return Space(axes, grid)


def with_round_ends(axis: Scale, declared: object) -> Scale:
    """Guess the true ends of a range, which random draws never quite reach.

    They are those of the knob's range, `declared`, if the draws fill it. Otherwise they are the
    nearest round numbers.
    """
    if axis.low == axis.high:
        return axis
    if isinstance(declared, tuple) and len(declared) == 2 and all(map(is_number, declared)):
        low, high = declared
        if draws_fill(axis, low, high):
            return replace(axis, low=low, high=high)
    if axis.integer:
        return axis
    round_low = round_end(axis, axis.low, position=0)
    round_high = round_end(axis, axis.high, position=1)
    return replace(axis, low=round_low, high=round_high)


def draws_fill(axis: Scale, low: float, high: float) -> bool:
    """Whether the draws, which span `axis`, come near both `low` and `high`."""
    if low <= 0 and not isinstance(axis, Linear):  # A log scale cannot reach 0.
        return False
    if abs(axis.position(low)) >= DECLARED_SLACK:
        return False
    return abs(axis.position(high) - 1) < DECLARED_SLACK


def round_end(axis: Scale, end: float, position: int) -> float:
    """The roundest number near an end of the axis. `position` is 0 at low, and 1 at high."""
    candidates = [float(f"{end:.{digits}g}") for digits in (1, 2, 3)]
    if isinstance(axis, Linear):
        candidates.insert(0, 0.0)
    for candidate in candidates:
        if abs(axis.position(candidate) - position) < ROUNDING_SLACK:
            return candidate
    return end
