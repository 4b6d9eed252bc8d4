"""What the script's two searches cover. It is read from their draws, so it follows any edit."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from lecture08.knobs import BaseKnobs
from lecture08.search.space import Axis, Config, Linear, Listed, Scale, infer, is_number, label_of


class Space(NamedTuple):
    axes: Mapping[str, Axis]  # what random search draws from
    grid: Mapping[str, Sequence[Any]]  # the grid's values

    def names(self) -> list[str]:
        return list({**self.axes, **self.grid})

    def varied(self) -> dict[str, Axis]:
        """The axes that random search does not hold fixed."""
        return {
            name: axis
            for name, axis in self.axes.items()
            if (len(axis.values) > 1 if isinstance(axis, Listed) else axis.low < axis.high)
        }

    def scales(self) -> dict[str, Scale]:
        return {name: axis for name, axis in self.varied().items() if isinstance(axis, Scale)}

    def without(self, names: Sequence[str]) -> "Space":
        axes = {name: axis for name, axis in self.axes.items() if name not in names}
        return Space(axes, {name: v for name, v in self.grid.items() if name not in names})


def names_in(configs: Sequence[Config]) -> list[str]:
    return list({name: None for config in configs for name in config})


def space_of(knobs: BaseKnobs, draws: Sequence[Config], cells: Sequence[Config]) -> Space:
    """`draws` are many more random configurations than were trained."""
    axes = {}
    for name in names_in(draws):
        axis = infer([config.get(name) for config in draws])
        declared = getattr(knobs, f"{name}_range", None)
        axes[name] = axis if isinstance(axis, Listed) else with_round_ends(axis, declared)
    grid = {
        name: list({label_of(cell[name]): cell[name] for cell in cells if name in cell}.values())
        for name in names_in(cells)
    }
    return Space(axes, grid)


def with_round_ends(axis: Scale, declared: object) -> Scale:
    """Draws never quite reach a range's ends. Take the knob's range if it is the one in use."""
    if axis.low == axis.high:
        return axis
    if isinstance(declared, tuple) and len(declared) == 2 and all(map(is_number, declared)):
        low, high = declared
        possible = low > 0 or isinstance(axis, Linear)
        if possible and abs(axis.position(low)) < 0.02 and abs(axis.position(high) - 1) < 0.02:
            return replace(axis, low=low, high=high)
    if axis.integer:
        return axis

    def roundest(value: float, position: int) -> float:
        options = [0.0] * isinstance(axis, Linear) + [float(f"{value:.{n}g}") for n in (1, 2, 3)]
        return next((x for x in options if abs(axis.position(x) - position) < 0.01), value)

    return replace(axis, low=roundest(axis.low, 0), high=roundest(axis.high, 1))
