"""Search spaces: axes, the grids and samples drawn from them, and the axes behind a sample.

An *axis* holds one knob's possible values: a range of numbers (a Scale), or a list (Listed).
"""

import itertools
import math
import zlib
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeGuard

from lecture08.errors import LessonError
from lecture08.knobs import at_most

import numpy as np
import scipy

Config = dict[str, Any]  # a hyperparameter's name -> its value
MAX_CELLS = 20_000  # A grid with more cells is refused.
DIGITS = 4  # A drawn value is cut to this many digits, so that what is printed is what was trained.


@dataclass(frozen=True)
class Scale(ABC):
    """Numbers from low to high. A whole-number scale includes both ends."""

    low: float
    high: float
    integer: bool = False

    @abstractmethod
    def warp(self, value: float) -> float:
        """The value, transformed so that draws are uniform: itself, or its log."""

    @abstractmethod
    def unwarp(self, value: float) -> float:
        """The inverse of `warp`."""

    def at(self, position: float, digits: int = DIGITS) -> float:
        """The value at a position from 0 to 1, rounded so that it can be printed exactly."""
        margin = 0.5 if self.integer else 0  # A whole number owns the values that round to it.
        low, high = self.warp(self.low - margin), self.warp(self.high + margin)
        value = self.unwarp(low + position * (high - low))
        value = round(value) if self.integer else float(f"{value:.{digits}g}")
        return min(max(value, self.low), self.high)

    def position(self, value: float) -> float:
        """Where a value lies: 0 at low, 1 at high."""
        low, high = self.warp(self.low), self.warp(self.high)
        return (self.warp(value) - low) / (high - low) if high > low else 0.5


class Linear(Scale):
    """Every stretch of equal length is equally likely."""

    def warp(self, value: float) -> float:
        return value

    def unwarp(self, value: float) -> float:
        return value


class Log(Scale):
    """Every factor of ten is equally likely: 10 ** uniform(log10(low), log10(high))."""

    def warp(self, value: float) -> float:
        return math.log10(value)

    def unwarp(self, value: float) -> float:
        return 10**value


@dataclass(frozen=True)
class Listed:
    """One of a few given values."""

    values: Sequence[Any]

    def at(self, position: float) -> Any:
        return self.values[min(int(position * len(self.values)), len(self.values) - 1)]


Axis = Scale | Listed


def is_number(value: object) -> TypeGuard[float]:
    """Whether the value is a finite int or float. True and False do not count."""
    return isinstance(value, (float, int)) and not isinstance(value, bool) and math.isfinite(value)


def infer(values: Sequence[object]) -> Axis:
    """The axis that the values seem to be drawn from: the scale on which they lie most evenly.

    None stands for a trial that the knob does not apply to.
    """
    given = [value for value in values if value is not None]
    numbers = sorted(filter(is_number, given))
    if not numbers or len(numbers) < len(given):
        by_label = {label_of(value): value for value in given}
        return Listed(list(by_label.values()))

    low, high = numbers[0], numbers[-1]
    integer = all(isinstance(number, int) for number in numbers)
    linear = Linear(low, high, integer)
    if low <= 0 or high < 3 * low:  # A log scale is impossible, or would hardly differ.
        return linear
    log = Log(low, high, integer)
    distinct = sorted(set(numbers))
    if len(distinct) == 2:  # Two values lie evenly on any scale, so go by their ratio.
        return log if high >= 10 * low else linear
    # A few values are a grid's, and each counts once. Many are random draws, and all count.
    points = distinct if len(distinct) < 10 else numbers

    def unevenness(axis: Scale) -> float:
        positions = np.array([axis.position(point) for point in points])
        return np.abs(positions - np.linspace(0, 1, len(points))).mean()

    return min(linear, log, key=unevenness)


def label_of(value: object) -> str:
    """A hyperparameter's value as text, with every digit that was trained."""
    if isinstance(value, float):
        return f"{value:.12g}"
    return str(getattr(value, "__name__", value))


def identity(config: Mapping[str, Any]) -> tuple:
    """A key that only the repeats of a configuration share.

    It holds the values' types too, since 1 and 1.0 mean different things to scikit-learn.
    """
    return tuple(config.items()), tuple(map(type, config.values()))


def native(config: Mapping[str, Any]) -> Config:
    """The configuration with Python's own numbers and strings in place of NumPy's."""
    return {
        name: value.item() if isinstance(value, np.generic) else value
        for name, value in config.items()
    }


def rounded(config: Config) -> Config:
    """The configuration with each real number cut to four digits, which fit in a table."""
    return {
        name: float(f"{value:.{DIGITS}g}") if isinstance(value, float) else value
        for name, value in native(config).items()
    }


def stepped(name: str, start: float, stop: float, step: float) -> list[Any]:
    """[start, stop) by step, counted in exact decimals so that no end is gained or lost."""
    if not (step > 0 and start < stop):
        raise LessonError(f"{name} needs START below STOP and a STEP above zero")
    exact_start, exact_stop, exact_step = (
        Fraction(f"{value:.12g}") for value in (start, stop, step)
    )
    count = math.ceil((exact_stop - exact_start) / exact_step)
    at_most(count, MAX_CELLS, f"the number of values in {name}")
    number_type = int if isinstance(start, int) and isinstance(step, int) else float
    return [number_type(exact_start + i * exact_step) for i in range(count)]


def grid(values: Mapping[str, Sequence[Any]]) -> list[Config]:
    """Every combination of the values, in the order of scikit-learn's ParameterGrid."""
    at_most(math.prod(map(len, values.values())), MAX_CELLS, "the number of grid cells")
    names = sorted(values)
    cells = itertools.product(*(values[name] for name in names))
    return [dict(zip(names, cell, strict=True)) for cell in cells]


def config_at(axes: Mapping[str, Axis], point: Sequence[float]) -> Config:
    """The configuration at a point of the unit cube."""
    return {name: axis.at(float(u)) for (name, axis), u in zip(axes.items(), point, strict=True)}


def sample(axes: Mapping[str, Axis], n: int, seed: int) -> list[Config]:
    """n random configurations. A longer sample begins with the shorter one."""
    points = np.random.default_rng(seed).random((n, len(axes)))
    return [config_at(axes, point) for point in points]


def sobol_points(n: int, dimensions: int, rng: np.random.Generator) -> np.ndarray:
    """points[n, dimensions] in the unit cube: random, but spread evenly (scrambled Sobol)."""
    sequence = scipy.stats.qmc.Sobol(dimensions, bits=20, rng=rng)
    exponent = (n - 1).bit_length()  # SciPy wants a power of two, so take the next one.
    return sequence.random_base2(exponent)[:n]


def seed_for(*parts: object) -> int:
    """A seed of its own for each purpose, trial and repeat."""
    return zlib.crc32(repr(parts).encode()) >> 1  # 31 bits fit a signed 32-bit integer.
