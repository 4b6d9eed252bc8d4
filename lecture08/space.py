"""Search spaces: axes, and the grids and random samples drawn from them."""

import math
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from lecture08.errors import LessonError
from lecture08.knobs import at_most

import numpy as np

Config = dict[str, Any]
MAX_TRIALS = 20_000


@dataclass(frozen=True)
class Linear:
    """Values from low to high, evenly. A whole-number axis includes both ends."""

    low: float
    high: float
    integer: bool = False

    def warp(self, value: float) -> float:
        return value

    def unwarp(self, value: float) -> float:
        return value

    def at(self, position: float, digits: int = 4) -> float:
        """The value at a position from 0 to 1, rounded so that it can be printed exactly."""
        margin = 0.5 if self.integer else 0  # each whole number owns the values that round to it
        low, high = self.warp(self.low - margin), self.warp(self.high + margin)
        value = self.unwarp(low + position * (high - low))
        value = round(value) if self.integer else float(f"{value:.{digits}g}")
        return min(max(value, self.low), self.high)

    def position(self, value: float) -> float:
        """Where a value lies: 0 at low, 1 at high."""
        low, high = self.warp(self.low), self.warp(self.high)
        return (self.warp(value) - low) / (high - low)


class Log(Linear):
    """Every factor of ten is equally likely: 10 ** uniform(log10(low), log10(high))."""

    def warp(self, value: float) -> float:
        return math.log10(value)

    def unwarp(self, value: float) -> float:
        return 10**value


@dataclass(frozen=True)
class Listed:
    """One of a few given values."""

    values: Sequence[float]

    def at(self, position: float) -> float:
        return self.values[min(int(position * len(self.values)), len(self.values) - 1)]


def stepped(name: str, start: float, stop: float, step: float) -> list[Any]:
    """[start, stop) by step, counted in exact decimals so that no end is gained or lost."""
    if not (step > 0 and start < stop):
        raise LessonError(f"{name} needs START below STOP and a STEP above zero")
    first, last, gap = (Fraction(f"{value:.12g}") for value in (start, stop, step))
    count = math.ceil((last - first) / gap)
    at_most(count, MAX_TRIALS, f"the number of values in {name}")
    kind = int if isinstance(start, int) and isinstance(step, int) else float
    return [kind(first + i * gap) for i in range(count)]


def grid(values: Mapping[str, Sequence[Any]]) -> list[Config]:
    """Every combination of the values."""
    at_most(math.prod(map(len, values.values())), MAX_TRIALS, "the number of grid cells")
    from sklearn.model_selection import ParameterGrid

    return list(ParameterGrid(dict(values)))


def config_at(axes: Mapping[str, Linear | Listed], point: Sequence[float]) -> Config:
    """The configuration at a point of the unit cube."""
    return {name: axis.at(float(u)) for (name, axis), u in zip(axes.items(), point, strict=True)}


def sample(axes: Mapping[str, Linear | Listed], n: int, seed: int) -> list[Config]:
    """n random configurations. A longer sample begins with the shorter one."""
    return [config_at(axes, point) for point in np.random.default_rng(seed).random((n, len(axes)))]


def seed_for(*parts: object) -> int:
    """A seed of its own for each purpose, trial and repeat."""
    return zlib.crc32(repr(parts).encode()) >> 1
