"""The checks of the tasks that compute something: a count, a grid, a draw, a gain, an interval.

Each check is named after its task. It takes the student's `function`, and raises `Wrong` with the
id of the mistake. The keys of each `mistakes` are such ids, and name sentences in lab.toml.
"""

import itertools
import math
from collections.abc import Iterator
from functools import partial
from statistics import NormalDist
from typing import Any, NamedTuple

from lecture08.lab.feedback import (
    Case,
    Function,
    Wrong,
    as_number,
    attempt,
    compare,
    first_that_holds,
    plain_case,
    shown,
)
from lecture08.search import checks, space, stats
from lecture08.search.space import Log

import numpy as np
import scipy

NORMAL = NormalDist()
DRAWS = 3000  # `sample_momentum` is called this often for each range.
MIN_DISTINCT_DRAWS = 200  # With fewer different values, it is a grid and not a random draw.
TOLERANCE = 1e-9  # This allows for rounding errors at the end of a range.
# Rounded draws may differ from the right cumulative distribution by this share of the draws.
MAX_DISTRIBUTION_ERROR = 0.06
# An interval's coverage is how often it holds the true value. A 95% interval's must be in here.
MIN_COVERAGE = 0.935
MAX_COVERAGE = 0.97
SAMPLES_PER_COVERAGE = 100  # A coverage is computed from this many calls.
NORMAL_MARGIN = 1.96  # A normal 95% interval reaches this many standard errors to each side.
LARGE_SCORES = 10_000  # An interval must also be right when the scores are multiplied by this.


def trials_needed(function: Function, rng: np.random.Generator) -> None:
    def exact(share: float, chance: float) -> float:
        """The number of trials before it is rounded up."""
        return math.log(1 - chance) / math.log(1 - share)

    shares = 10 ** rng.uniform(-3, -0.5, 30)
    chances = rng.uniform(0.3, 0.999, 30)
    drawn = np.transpose([shares, chances]).round(4).tolist()
    pairs = [(0.5, 0.8), (0.05, 0.95), (0.6, 0.4), *drawn, (0.999, 0.5), (0.00002, 0.95)]
    cases = []
    for share, chance in pairs:
        # Very near a whole number, a rounding error could decide the answer.
        fractional_part = exact(share, chance) % 1
        if 1e-4 < fractional_part < 0.9999:
            cases.append(plain_case("trials_needed", share, chance))
    mistakes: dict[str, Function] = {
        "rounds_down": lambda share, chance: math.floor(exact(share, chance)),
        "rounds_to_nearest": lambda share, chance: round(exact(share, chance)),
        "not_whole": exact,
        "one_too_many": lambda share, chance: math.ceil(exact(share, chance)) + 1,
        "adds_chances": lambda share, chance: math.ceil(chance / share),
        "chance_of_missing": lambda share, chance: math.ceil(exact(share, 1 - chance)),
    }
    compare(function, cases, right=stats.trials_needed, mistakes=mistakes)


def grid_cases(rng: np.random.Generator) -> list[Case]:
    """Make the cases for `grid`. Only the first has exactly two hyperparameters."""

    def distinct_numbers(count: Any, below: int) -> list[int]:
        return rng.choice(below, count, replace=False).tolist()

    names = rng.permutation(["lr", "hidden", "dropout", "layers", "decay", "batch"]).tolist()
    tables: list[dict[str, list]] = [
        {"lr": [0.1, 0.01], "act": ["relu", "tanh"]},
        {"lr": [0.1, 0.01]},
        {name: distinct_numbers(rng.integers(2, 4), below=99) for name in names[:3]},
        {name: distinct_numbers(rng.integers(2, 4), below=99) for name in names[:5]},
        {name: [0, 1] for name in [*names, "momentum", "warmup"]},
        {"hidden": distinct_numbers(40, below=5000), "seed": list(range(12)), "k": [1]},
        {"cap": [None, 3], "layers": [(8,), (8, 8)], "bias": [True]},
    ]
    return [plain_case("grid", table) for table in tables]


def same_in_any_order(got: Any, expected: list) -> bool:
    if not isinstance(got, list) or len(got) != len(expected):
        return False
    return all(got.count(config) == expected.count(config) for config in expected)


def grid(function: Function, rng: np.random.Generator) -> None:
    def zips(values: dict) -> list:
        rows = zip(*values.values(), strict=False)
        return [dict(zip(values, row, strict=True)) for row in rows]

    def one_dict(values: dict) -> list:
        last_config = {name: options[-1] for name, options in values.items()}
        return [last_config] * len(space.grid(values))

    def one_at_a_time(values: dict) -> list:
        return [{name: value} for name in values for value in values[name]]

    def passes(case: Case) -> bool:
        try:
            return same_in_any_order(case.run(function), case.run(space.grid))
        except Exception:
            return False

    mistakes: dict[str, Function] = {
        "zips": zips,
        "one_dict": one_dict,
        "no_names": lambda values: list(itertools.product(*values.values())),
        "one_at_a_time": one_at_a_time,
    }
    cases = grid_cases(rng)
    two_names, *other_cases = cases
    got = attempt(two_names, function)
    if isinstance(got, Iterator | tuple):
        raise Wrong("not_a_list", call=two_names.call, kind=type(got).__name__)
    compare(function, [two_names], right=space.grid, mistakes=mistakes, same=same_in_any_order)
    try:
        compare(function, cases, right=space.grid, mistakes={}, same=same_in_any_order)
    except (ValueError, IndexError, KeyError) as error:
        if any(passes(case) for case in other_cases):  # Then the error has some other cause.
            raise
        call = error.__notes__[-1]  # `attempt` has added the call as a note.
        raise Wrong("two_names", call=call, got=shown(error)) from None


def many_draws(rng: np.random.Generator, low: float, high: float, function: Function) -> list[Any]:
    return [function(rng, low, high) for _ in range(DRAWS)]


def sample_momentum(function: Function, rng: np.random.Generator) -> None:
    drawn_low = round(rng.uniform(0.3, 0.8), 2)
    drawn_high = round(1 - 10 ** rng.uniform(-4, -2.5), 5)
    # The widest range is first, since only a wide one tells a uniform momentum from a log-uniform.
    for low, high in (0.1, 0.999), (0.9, 0.999), (0.99, 0.99999), (drawn_low, drawn_high):
        case = Case(f"sample_momentum(rng, {low}, {high})", partial(many_draws, rng, low, high))
        draws = attempt(case, function)
        for draw in draws:
            number = as_number(draw)
            if number is None or not math.isfinite(number):
                mistake = "no_return" if draw is None else "not_a_number"
                raise Wrong(mistake, call=case.call, got=shown(draw))
        check_distribution(np.array(draws, dtype=float), low, high, case.call)


def is_rounded(draws: np.ndarray, gaps: Log) -> bool:
    """Whether the draws have the right distribution, except that they are rounded.

    `gaps` is the scale on which 1 - momentum should be uniform.
    """
    ideal = 1 - np.geomspace(gaps.high, gaps.low, len(draws))
    for decimals in range(1, 7):
        if np.allclose(draws, draws.round(decimals), rtol=0, atol=1e-12):
            # Compare the two cumulative distributions, as a Kolmogorov-Smirnov test does.
            ideal_rounded = ideal.round(decimals)
            thresholds = np.unique(ideal_rounded) + TOLERANCE
            draws_below = np.searchsorted(np.sort(draws), thresholds)
            ideal_below = np.searchsorted(np.sort(ideal_rounded), thresholds)
            largest_difference = np.abs(draws_below - ideal_below).max()
            return bool(largest_difference < MAX_DISTRIBUTION_ERROR * len(draws))
    return False


def check_distribution(draws: np.ndarray, low: float, high: float, call: str) -> None:
    """Raise `Wrong` unless the gap, 1 - momentum, is log-uniform over the whole range."""

    def fits(values: np.ndarray, scale: space.Scale) -> bool:
        finding = checks.draws_on_scale(values, scale, name="momentum")
        return not finding

    gaps = Log(1 - high, 1 - low)
    lowest = float(draws.min())
    highest = float(draws.max())
    distinct = len(np.unique(draws))
    in_range = low - TOLERANCE <= lowest and highest <= high + TOLERANCE
    if fits(1 - draws, gaps) and in_range and distinct >= MIN_DISTINCT_DRAWS:
        return

    # Undoing log with 10 ** x, or log10 with exp, raises every gap to one of these powers.
    powers = math.log(10), 1 / math.log(10)
    mixed_scales = [Log(gaps.low**power, gaps.high**power) for power in powers]
    leaves_the_range = lowest < low or highest > high
    mistakes = {
        "same_draw": lowest == highest,
        "rounded": is_rounded(draws, gaps),
        "returns_the_gap": fits(draws, gaps),
        "uniform_momentum": fits(1 - draws, space.Linear(gaps.low, gaps.high)),
        # In a narrow range, log-uniform draws cannot be told from uniform ones.
        "log_momentum": high > 2 * low and fits(draws, Log(low, high)),
        "few_values": distinct < MIN_DISTINCT_DRAWS,
        "mixed_bases": any(fits(1 - draws, scale) for scale in mixed_scales),
        "wrong_range": leaves_the_range or checks.draws_in_range(1 - draws, gaps, "momentum"),
    }
    right_median = 1 - math.sqrt(gaps.low * gaps.high)
    raise Wrong(
        first_that_holds(mistakes, otherwise="wrong_draws"),
        call=call,
        above=float(np.mean(draws > right_median)),
        middle=right_median,
        n=distinct,
        of=len(draws),
        lowest=lowest,
        highest=highest,
    )


def expected_improvement(mean: float, std: float, best: float) -> float:
    """The right answer to `expected_gain`."""
    if std == 0:
        return max(mean - best, 0)
    z = (mean - best) / std
    return (mean - best) * NORMAL.cdf(z) + std * NORMAL.pdf(z)


def expected_gain(function: Function, rng: np.random.Generator) -> None:
    def close(got: object, expected: float) -> bool:
        """The tolerance is wide enough for a careful numerical integral to pass."""
        number = as_number(got)
        return number is not None and math.isclose(number, expected, rel_tol=1e-3, abs_tol=1e-5)

    def sign_of_z(mean: float, std: float, best: float) -> float:
        z = (best - mean) / std
        return (mean - best) * NORMAL.cdf(z) + std * NORMAL.pdf(z)

    # Each row is (mean, std, best).
    simple = [(1.0, 2.0, 0.0), (-3.0, 2.0, -1.0)]
    drawn = rng.uniform([0.6, 0.05, 0.6], [0.9, 0.3, 0.9], (20, 3)).round(3).tolist()
    wide = [(4.5, 1.0, 0.5), (-1.0, 1.0, 2.0), (2400.0, 300.0, 2250.0), (-5200.0, 450.0, -4900.0)]
    certain = [(0.9, 0.0, 0.8), (0.7, 0.0, 0.8), (0.8, 0.0, 0.8), (2400.0, 0.0, 2250.0)]
    cases = [plain_case("expected_gain", *row) for row in simple + drawn + wide]
    cases += [plain_case("expected_gain", *row, edge="no_spread") for row in certain]
    mistakes: dict[str, Function] = {
        "gain_of_the_mean": lambda mean, std, best: max(mean - best, 0),
        "chance_of_a_gain": lambda mean, std, best: NORMAL.cdf((mean - best) / std),
        "gain_downwards": lambda mean, std, best: expected_improvement(best, std, mean),
        "sign_of_z": sign_of_z,
        "no_density": lambda mean, std, best: (mean - best) * NORMAL.cdf((mean - best) / std),
        "variance_for_std": lambda mean, std, best: expected_improvement(mean, std**0.5, best),
    }
    compare(function, cases, right=expected_improvement, mistakes=mistakes, same=close)


class Interval(NamedTuple):
    """What the student's `difference_interval` returned, and for which call."""

    ends: np.ndarray
    call: str

    @property
    def width(self) -> float:
        return np.ptp(self.ends)


def interval_of(function: Function, a: np.ndarray, b: np.ndarray) -> Interval:
    """Call the student's function. Raise `Wrong` unless it returns two numbers in order."""
    case = plain_case("difference_interval", a.tolist(), b.tolist())
    got = attempt(case, function)
    if isinstance(got, tuple | list | np.ndarray):
        match [as_number(end) for end in got]:
            case [float(low), float(high)] if low <= high:
                return Interval(np.array([low, high]), case.call)
    raise Wrong("no_return" if got is None else "not_an_interval", call=case.call, got=shown(got))


def coverage_of(function: Function, n: int, rng: np.random.Generator, scale: float = 1) -> float:
    """Compute how often the student's interval covers the true mean difference, with `n` seeds.

    For normal differences, the sample mean is independent of the sample's standard deviation. So
    for one standard deviation, the chance of covering is known exactly. Averaging that over evenly
    spaced quantiles of the standard deviation leaves almost nothing to luck.
    """
    quantiles = (np.arange(SAMPLES_PER_COVERAGE) + 0.5) / SAMPLES_PER_COVERAGE
    # The sample's standard deviation as a multiple of the true one, from the chi-squared law.
    std_ratios = np.sqrt(scipy.special.chdtri(n - 1, quantiles) / (n - 1))
    chances = []
    for std_ratio in std_ratios:
        true_std = rng.uniform(0.01, 0.03)
        noise = rng.normal(size=n)
        standardised = (noise - noise.mean()) / noise.std(ddof=1)
        noise = standardised * std_ratio * true_std
        b = rng.uniform(0.55, 0.85, n)
        a = b + noise + rng.normal(0, 0.04)
        ends = interval_of(function, a * scale, b * scale).ends / scale
        # The ends' distances from the sample mean, in true standard errors.
        z_low, z_high = (ends - np.mean(a - b)) * math.sqrt(n) / true_std
        chances.append(NORMAL.cdf(z_high) - NORMAL.cdf(z_low))
    return float(np.mean(chances))


def distance_outside_range(coverage: float) -> float:
    """Return how far a coverage lies outside the allowed range. Inside, it is 0 or less."""
    return max(MIN_COVERAGE - coverage, coverage - MAX_COVERAGE)


def interval_mistake(
    function: Function,
    b: np.ndarray,
    differences: np.ndarray,
    interval: Interval,
    coverage_of_ten: float,
) -> str:
    """Name the mistake behind `interval`, the student's answer for a = b + differences, and b.

    `coverage_of_ten` is the coverage of the student's intervals with ten seeds.
    """
    n = len(b)
    # These have the same differences, but no seed is luckier than another.
    without_seed_effect = interval_of(function, 0.7 + differences, np.full(n, 0.7))
    tenfold = interval_of(function, 10 * (b + differences), 10 * b)
    low, high = interval.ends
    standard_error = differences.std(ddof=1) / math.sqrt(n)
    margin = interval.width / 2 / standard_error
    t = scipy.special.stdtrit(n - 1, 0.975)  # This is the right margin, in standard errors.
    t_with_n_degrees = scipy.special.stdtrit(n, 0.975)
    without_ddof = math.sqrt((n - 1) / n)  # Dividing by n shrinks a standard deviation by this.

    def margin_is_one_of(*values: float) -> bool:
        return any(math.isclose(margin, value, rel_tol=0.025) for value in values)

    grows_as_a_variance = math.isclose(tenfold.width, 100 * interval.width, rel_tol=0.025)
    uses_n_for_n_minus_1 = margin_is_one_of(t * without_ddof, t_with_n_degrees)
    smallest = differences.min() - TOLERANCE
    largest = differences.max() + TOLERANCE
    mistakes = {
        "b_minus_a": math.isclose(interval.ends.mean(), -differences.mean(), abs_tol=0.005),
        "variance_for_spread": interval.width > 0 and grows_as_a_variance,
        "ignores_pairs": interval.width > 2 * without_seed_effect.width,
        "normal_margin": margin_is_one_of(NORMAL_MARGIN, NORMAL_MARGIN * without_ddof),
        "no_root_n": margin_is_one_of(t * math.sqrt(n), NORMAL_MARGIN * math.sqrt(n)),
        # A fixed margin may look the same with four seeds, but is too wide with ten.
        "wrong_degrees": uses_n_for_n_minus_1 and coverage_of_ten < 0.95,
        "inside_the_data": smallest <= low and high <= largest,
    }
    return first_that_holds(mistakes, otherwise="wrong_coverage")


def difference_interval(function: Function, rng: np.random.Generator) -> None:
    coverages = {n: coverage_of(function, n, rng) for n in range(3, 11)}  # By the number of seeds.
    worst_n = max(coverages, key=lambda n: distance_outside_range(coverages[n]))
    # The feedback shows the student's interval for the scores b + differences and b.
    b = np.array([0.6, 0.8, 0.7, 0.9])
    differences = np.array([0.05, 0.07, 0.04, 0.08])

    if MIN_COVERAGE <= coverages[worst_n] <= MAX_COVERAGE:
        coverage = coverage_of(function, len(b), rng, scale=LARGE_SCORES)
        if MIN_COVERAGE <= coverage <= MAX_COVERAGE:
            return
        large = interval_of(function, (LARGE_SCORES * (b + differences)).round(), LARGE_SCORES * b)
        got = shown(tuple(large.ends))
        raise Wrong("large_scores", call=large.call, got=got, coverage=coverage)

    interval = interval_of(function, (b + differences).round(2), b)
    mistake = interval_mistake(function, b, differences, interval, coverage_of_ten=coverages[10])
    low, high = interval.ends
    got = f"({low:.4g}, {high:.4g})"
    raise Wrong(mistake, call=interval.call, got=got, n=worst_n, coverage=coverages[worst_n])
