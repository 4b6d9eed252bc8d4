"""The check of `nested_loss`, on a stand-in for the loss that records its calls.

The *outer* fold is held out to score the whole search. The *inner* folds are the others, which are
held out in turn to choose a config.
"""

import math
import statistics
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from lecture08.lab.choices import LARGE_SCALE, configs_of, index_of
from lecture08.lab.feedback import Case, Function, Wrong, as_number, compare, shown, sorted_by_loss
from lecture08.search.space import Config, seed_for

import numpy as np

Rows = list[int]
TINY_FOLDS = [[0], [1, 2], [3, 4, 5]]  # These are so small that every call can be shown.
MAX_CALLS_SHOWN = 30
MISTAKES = (
    "not_nested",
    "outer_chooses",
    "trains_on_outer",
    "reports_inner",
    "takes_highest",
    "weighs_folds",
)


class CallPair(NamedTuple):
    """One row of the table of calls. A call that is missing on one side is "" there."""

    made: str
    expected: str


def nesting(configs: list[Config], folds: list[Rows], loss: Function, mistake: str = "") -> float:
    """The right answer to `nested_loss`, or the answer with one of the `MISTAKES`."""

    def rows_without(*held_out: Rows) -> Rows:
        return [row for fold in folds if fold not in held_out for row in fold]

    def inner_loss(config: Config, outer: Rows) -> float:
        others = [fold for fold in folds if fold != outer]
        if mistake == "not_nested":
            losses = [loss(config, rows_without(fold), fold) for fold in folds]
        elif mistake == "trains_on_outer":
            losses = [loss(config, rows_without(fold), fold) for fold in others]
        else:
            losses = [loss(config, rows_without(fold, outer), fold) for fold in others]
        return statistics.fmean(losses)

    def outer_loss(config: Config, outer: Rows) -> float:
        return loss(config, rows_without(outer), outer)

    choose_by = outer_loss if mistake == "outer_chooses" else inner_loss
    report = inner_loss if mistake == "reports_inner" else outer_loss
    reported = []
    for outer in folds:
        ranked = sorted_by_loss(configs, partial(choose_by, outer=outer))
        winner = ranked[-1] if mistake == "takes_highest" else ranked[0]
        reported.append(report(winner, outer))
    weights = [len(fold) for fold in folds] if mistake == "weighs_folds" else None
    return statistics.fmean(reported, weights)


def nesting_case(
    count: int,
    folds: list[Rows],
    seed: int,
    scale: float = 1,
    edge: str = "",
    calls: list[str] | None = None,
) -> Case:
    """Make a case with `count` configs. Each call of its `loss` is added to the list `calls`.

    `edge` is "", "nan_wins" or "hides_a_failure". With one of the last two, the first half of the
    configs have a loss of NaN on some folds, and the best losses on the rest.
    """
    all_rows = {row for fold in folds for row in fold}
    call = f"nested_loss({shown(configs_of(count), max_length=70)}, {shown(folds)}, loss)"

    def fails(train: Rows, held_out: Rows) -> bool:
        """Whether the loss is NaN: on two inner folds for "nan_wins", else on one outer fold."""
        is_inner = len(train) + len(held_out) < len(all_rows)
        if edge == "nan_wins":
            return is_inner and held_out in (sorted(folds[0]), sorted(folds[1]))
        return not is_inner and held_out == sorted(folds[0])

    def loss(config: Config, train_rows: Rows, held_out_rows: Rows) -> float:
        train = list(train_rows)
        held_out = list(held_out_rows)
        if any(as_number(row) is None for row in train + held_out):
            raise ValueError(f"loss needs flat lists of row numbers, not {train} and {held_out}")
        train = sorted(map(int, train))
        held_out = sorted(map(int, held_out))
        index = index_of(config, count)
        if calls is not None:
            calls.append(f"loss({configs_of(count)[index]}, {shown(train)}, {shown(held_out)})")
        has_unknown_rows = not all_rows.issuperset(train + held_out)
        if not train or not held_out or has_unknown_rows:
            raise ValueError(f"loss needs two lists of row numbers, not {train} and {held_out}")
        if set(train) & set(held_out):
            raise Wrong("scores_on_training", call=call, got=f"loss(config, {train}, {held_out})")

        # The loss depends on the arguments alone, so the order of the calls does not matter.
        rng = np.random.default_rng(seed_for(seed, index, train, held_out))
        value = scale * rng.uniform(0.1, 0.9)
        if edge and index < count // 2:
            return math.nan if fails(train, held_out) else value / 100
        return value

    def run(function: Function) -> Any:
        return function(configs_of(count), [list(fold) for fold in folds], loss)

    return Case(call, run, edge)


def calls_beside_expected(function: Function, seed: int) -> list[CallPair]:
    """List the expected calls of `loss` on the tiny case, and then the student's extra ones."""
    made: list[str] = []
    expected: list[str] = []
    nesting_case(2, TINY_FOLDS, seed, calls=expected).run(nesting)
    with suppress(Exception):
        nesting_case(2, TINY_FOLDS, seed, calls=made).run(function)
    pairs = [CallPair(call if call in made else "", call) for call in expected]
    pairs += [CallPair(call, "") for call in dict.fromkeys(made) if call not in expected]
    return pairs[:MAX_CALLS_SHOWN]


def random_folds(count: int, rng: np.random.Generator) -> list[Rows]:
    """Deal shuffled rows into folds of the sizes 1 to `count`, in a random order."""
    ends = np.cumsum(rng.permutation(count) + 1)
    rows = rng.permutation(ends[-1])
    return [fold.tolist() for fold in np.split(rows, ends[:-1])]


def nested_loss(function: Function, rng: np.random.Generator) -> None:
    seed = int(rng.integers(2**31))
    cases = [
        nesting_case(2, TINY_FOLDS, seed),
        nesting_case(1, random_folds(3, rng), seed),
        nesting_case(4, random_folds(3, rng), seed),
        nesting_case(6, random_folds(4, rng), seed),
        nesting_case(8, random_folds(5, rng), seed),
        nesting_case(40, random_folds(4, rng), seed, scale=LARGE_SCALE),
        nesting_case(3, random_folds(12, rng), seed, scale=LARGE_SCALE),
        nesting_case(3, random_folds(4, rng), seed, edge="nan_wins"),
        nesting_case(8, random_folds(4, rng), seed, scale=LARGE_SCALE, edge="nan_wins"),
        nesting_case(2, TINY_FOLDS, seed, edge="hides_a_failure"),
    ]
    mistakes = {name: partial(nesting, mistake=name) for name in MISTAKES}
    try:
        compare(function, cases, right=nesting, mistakes=mistakes)
    except Wrong as wrong:
        if not wrong.share:  # With half marks the calls are right, and need not be shown.
            wrong.values["calls"] = calls_beside_expected(function, seed)
        raise
