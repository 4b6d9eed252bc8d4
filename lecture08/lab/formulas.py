"""The checks of the tasks that compute something: a count, a grid, a draw, a gain, an interval."""

import itertools
import math
from collections.abc import Iterator
from functools import partial
from statistics import NormalDist
from typing import Any

from lecture08.lab.feedback import (
    Case,
    Function,
    Wrong,
    as_number,
    attempt,
    compare,
    plain_case,
    shown,
)
from lecture08.search import checks, space, stats
from lecture08.search.space import Log

import numpy as np
import scipy

NORMAL = NormalDist()
DRAWS = 3000
FEWEST_VALUES = 200  # among those draws
COVERAGE = 0.935, 0.97
SPREADS = 100  # samples for each number of seeds


def trials_needed(function: Function, rng: np.random.Generator) -> None:
    def exact(share: float, chance: float) -> float:
        return math.log(1 - chance) / math.log(1 - share)

    drawn = np.transpose([10 ** rng.uniform(-3, -0.5, 30), rng.uniform(0.3, 0.999, 30)]).round(4)
    pairs = [(0.5, 0.8), (0.05, 0.95), (0.6, 0.4), *drawn.tolist(), (0.999, 0.5), (0.00002, 0.95)]
    cases = [plain_case("trials_needed", *p) for p in pairs if 1e-4 < exact(*p) % 1 < 0.9999]
    mistakes: dict[str, Function] = {
        "rounds_down": lambda *pair: math.floor(exact(*pair)),
        "rounds_to_nearest": lambda *pair: round(exact(*pair)),
        "not_whole": exact,
        "one_too_many": lambda *pair: math.ceil(exact(*pair)) + 1,
        "adds_chances": lambda share, chance: math.ceil(chance / share),
        "chance_of_missing": lambda share, chance: math.ceil(exact(share, 1 - chance)),
    }
    compare(function, cases, stats.trials_needed, mistakes)


def grid(function: Function, rng: np.random.Generator) -> None:
    def same(got: Any, expected: list) -> bool:
        return (
            isinstance(got, list)
            and len(got) == len(expected)
            and all(got.count(each) == expected.count(each) for each in expected)
        )

    def one_at_a_time(values: dict) -> list:
        return [{name: value} for name in values for value in values[name]]

    def last_only(values: dict) -> list:
        return [{name: each[-1] for name, each in values.items()}] * len(space.grid(values))

    def passes(case: Case) -> bool:
        try:
            return same(case.run(function), case.run(space.grid))
        except Exception:
            return False

    names = rng.permutation(["lr", "hidden", "dropout", "layers", "decay", "batch"]).tolist()
    tables = [{"lr": [0.1, 0.01], "act": ["relu", "tanh"]}, {"lr": [0.1, 0.01]}]
    for count in (3, 5):
        tables.append(
            {n: rng.choice(99, rng.integers(2, 4), False).tolist() for n in names[:count]}
        )
    tables.append({name: [0, 1] for name in [*names, "momentum", "warmup"]})
    tables.append({"hidden": rng.choice(5000, 40, False).tolist(), "seed": [*range(12)], "k": [1]})
    tables.append({"cap": [None, 3], "layers": [(8,), (8, 8)], "bias": [True]})
    mistakes: dict[str, Function] = {
        "zips": lambda v: [
            dict(zip(v, row, strict=True)) for row in zip(*v.values(), strict=False)
        ],
        "one_dict": last_only,
        "no_names": lambda values: list(itertools.product(*values.values())),
        "one_at_a_time": one_at_a_time,
    }
    cases = [plain_case("grid", table) for table in tables]
    got = attempt(cases[0], function)
    if isinstance(got, Iterator | tuple):
        raise Wrong("not_a_list", call=cases[0].call, kind=type(got).__name__)
    compare(function, cases[:1], space.grid, mistakes, same)
    try:
        compare(function, cases, space.grid, {}, same)
    except (ValueError, IndexError, KeyError) as error:
        if any(map(passes, cases[1:])):  # none of these has two names
            raise
        raise Wrong("two_names", call=error.__notes__[-1], got=shown(error)) from None


def draws(rng: np.random.Generator, low: float, high: float, function: Function) -> list[Any]:
    return [function(rng, low, high) for _ in range(DRAWS)]


def sample_momentum(function: Function, rng: np.random.Generator) -> None:
    keyed = round(rng.uniform(0.3, 0.8), 2), round(1 - 10 ** rng.uniform(-4, -2.5), 5)
    # Only a wide range tells a uniform momentum from a log-uniform one.
    for low, high in (0.1, 0.999), (0.9, 0.999), (0.99, 0.99999), keyed:
        case = Case(f"sample_momentum(rng, {low}, {high})", partial(draws, rng, low, high))
        drawn, call = attempt(case, function), case.call
        for each in drawn:
            if (number := as_number(each)) is None or not math.isfinite(number):
                raise Wrong(
                    "no_return" if each is None else "not_a_number", call=call, got=shown(each)
                )
        judge_draws(np.array(drawn, dtype=float), low, high, call)


def is_rounded(drawn: np.ndarray, gaps: Log) -> bool:
    """Whether these are right draws, cut to a few decimals."""
    right = 1 - np.geomspace(gaps.high, gaps.low, len(drawn))
    for decimals in range(1, 7):
        if np.allclose(drawn, drawn.round(decimals), rtol=0, atol=1e-12):
            marks = np.unique(right.round(decimals)) + 1e-9
            below = [np.searchsorted(np.sort(x), marks) for x in (drawn, right.round(decimals))]
            return bool(np.abs(below[0] - below[1]).max() < 0.06 * len(drawn))
    return False


def judge_draws(drawn: np.ndarray, low: float, high: float, call: str) -> None:
    def fits(values: np.ndarray, scale: space.Scale) -> bool:
        return not checks.draws_on_scale(values, scale, "momentum")

    gaps = Log(1 - high, 1 - low)
    in_range = low - 1e-9 <= drawn.min() and drawn.max() <= high + 1e-9
    values = len(np.unique(drawn))
    if fits(1 - drawn, gaps) and in_range and values >= FEWEST_VALUES:
        return
    middle = 1 - math.sqrt(gaps.low * gaps.high)
    lowest, highest = float(drawn.min()), float(drawn.max())
    found = {
        "same_draw": lowest == highest,
        "rounded": is_rounded(drawn, gaps),
        "returns_the_gap": fits(drawn, gaps),
        "uniform_momentum": fits(1 - drawn, space.Linear(gaps.low, gaps.high)),
        "log_momentum": high > 2 * low and fits(drawn, Log(low, high)),
        "few_values": values < FEWEST_VALUES,
        "mixed_bases": any(
            fits(1 - drawn, Log(gaps.low**power, gaps.high**power))
            for power in (math.log(10), 1 / math.log(10))
        ),
        "wrong_range": not low <= lowest <= highest <= high
        or bool(checks.draws_in_range(1 - drawn, gaps, "momentum")),
        "wrong_draws": True,
    }
    name = next(name for name in found if found[name])
    above = float(np.mean(drawn > middle))
    ends = dict(lowest=lowest, highest=highest)
    raise Wrong(name, call=call, above=above, middle=middle, n=values, of=len(drawn), **ends)


def gain(mean: float, std: float, best: float, density: float = 1) -> float:
    if not std:
        return max(mean - best, 0)
    z = (mean - best) / std
    return (mean - best) * NORMAL.cdf(z) + density * std * NORMAL.pdf(z)


def expected_gain(function: Function, rng: np.random.Generator) -> None:
    def close(got: object, expected: float) -> bool:  # also lets a careful integral pass
        number = as_number(got)
        return number is not None and math.isclose(number, expected, rel_tol=1e-3, abs_tol=1e-5)

    drawn = rng.uniform([0.6, 0.05, 0.6], [0.9, 0.3, 0.9], (20, 3)).round(3).tolist()
    cases = [
        plain_case("expected_gain", *each) for each in [(1.0, 2.0, 0.0), (-3.0, 2.0, -1.0), *drawn]
    ]
    wide = (4.5, 1.0, 0.5), (-1.0, 1.0, 2.0), (2400.0, 300.0, 2250.0), (-5200.0, 450.0, -4900.0)
    cases += [plain_case("expected_gain", *each) for each in wide]
    certain = (0.9, 0.0, 0.8), (0.7, 0.0, 0.8), (0.8, 0.0, 0.8), (2400.0, 0.0, 2250.0)
    cases += [plain_case("expected_gain", *each, edge="no_spread") for each in certain]
    mistakes: dict[str, Function] = {
        "gain_of_the_mean": lambda mean, std, best: max(mean - best, 0),
        "chance_of_a_gain": lambda mean, std, best: NORMAL.cdf((mean - best) / std),
        "gain_downwards": lambda mean, std, best: gain(best, std, mean),
        "sign_of_z": lambda mean, std, best: (
            gain(mean, std, best) - (mean - best) * (2 * NORMAL.cdf((mean - best) / std) - 1)
        ),
        "no_density": partial(gain, density=0),
        "variance_for_std": lambda mean, std, best: gain(mean, math.sqrt(std), best),
    }
    compare(function, cases, gain, mistakes, close)


def interval_of(function: Function, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, str]:
    case = plain_case("difference_interval", a.tolist(), b.tolist())
    got = attempt(case, function)
    ends = [as_number(end) for end in got] if isinstance(got, tuple | list | np.ndarray) else []
    if len(ends) != 2 or None in ends or not ends[0] <= ends[1]:  # type: ignore[operator]
        raise Wrong(
            "no_return" if got is None else "not_an_interval", call=case.call, got=shown(got)
        )
    return np.array(ends), case.call


def coverage_of(function: Function, n: int, rng: np.random.Generator, scale: float = 1) -> float:
    """For normal differences, the mean is independent of the spread. So each interval's chance of
    covering is known exactly, and evenly spaced spreads leave almost nothing to luck."""
    spreads = np.sqrt(scipy.special.chdtri(n - 1, (np.arange(SPREADS) + 0.5) / SPREADS) / (n - 1))
    chances = []
    for spread in spreads:
        unit, noise, b = rng.uniform(0.01, 0.03), rng.normal(size=n), rng.uniform(0.55, 0.85, n)
        noise = (noise - noise.mean()) / noise.std(ddof=1) * spread * unit
        a = b + noise + rng.normal(0, 0.04)
        ends = (
            (interval_of(function, a * scale, b * scale)[0] / scale - np.mean(a - b))
            * math.sqrt(n)
            / unit
        )
        chances.append(NORMAL.cdf(ends[1]) - NORMAL.cdf(ends[0]))
    return float(np.mean(chances))


def difference_interval(function: Function, rng: np.random.Generator) -> None:
    coverages = {n: coverage_of(function, n, rng) for n in range(3, 11)}
    n = max(coverages, key=lambda n: max(COVERAGE[0] - coverages[n], coverages[n] - COVERAGE[1]))
    b = np.array([0.6, 0.8, 0.7, 0.9])
    gaps = np.array([0.05, 0.07, 0.04, 0.08])
    if COVERAGE[0] <= coverages[n] <= COVERAGE[1]:
        coverage = coverage_of(function, len(b), rng, scale=10_000)
        if COVERAGE[0] <= coverage <= COVERAGE[1]:
            return
        ends, call = interval_of(function, (10_000 * (b + gaps)).round(), 10_000 * b)
        raise Wrong("large_scores", call=call, got=shown(tuple(ends)), coverage=coverage)
    ends, call = interval_of(function, (b + gaps).round(2), b)
    level = interval_of(function, 0.7 + gaps, np.full(4, 0.7))[0]
    tenfold = interval_of(function, 10 * (b + gaps), 10 * b)[0]
    errors = np.ptp(ends) / 2 / (gaps.std(ddof=1) / 2)  # the margin, in standard errors
    t = scipy.special.stdtrit(3, 0.975)

    def near(*values: float) -> bool:
        return any(math.isclose(errors, value, rel_tol=0.025) for value in values)

    found = {
        "b_minus_a": math.isclose(ends.mean(), -gaps.mean(), abs_tol=0.005),
        "variance_for_spread": np.ptp(ends) > 0
        and math.isclose(np.ptp(tenfold), 100 * np.ptp(ends), rel_tol=0.025),
        "ignores_pairs": np.ptp(ends) > 2 * np.ptp(level),
        "normal_margin": near(1.96, 1.96 * math.sqrt(3 / 4)),
        "no_root_n": near(2 * t, 2 * 1.96),
        "wrong_degrees": near(t * math.sqrt(3 / 4), scipy.special.stdtrit(4, 0.975))
        and coverages[10] < 0.95,
        "inside_the_data": gaps.min() - 1e-9 <= ends[0] and ends[1] <= gaps.max() + 1e-9,
        "wrong_coverage": True,
    }
    name = next(name for name in found if found[name])
    got = f"({ends[0]:.4g}, {ends[1]:.4g})"
    raise Wrong(name, call=call, got=got, n=n, coverage=coverages[n])
