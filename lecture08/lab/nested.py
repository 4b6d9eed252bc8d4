"""The check of `nested_loss`, on a stand-in for the loss that records its calls."""

import math
import statistics
from contextlib import suppress
from functools import partial
from typing import Any

from lecture08.lab.choices import THOUSANDS, configs_of, number_of
from lecture08.lab.feedback import Case, Function, Wrong, as_number, best_of, compare, shown
from lecture08.search.space import Config, seed_for

import numpy as np

Rows = list[int]
TINY = [[0], [1, 2], [3, 4, 5]]  # folds, on which every call can be shown
MOST_CALLS = 30  # that are shown


def nesting(configs: list[Config], folds: list[Rows], loss: Function, mistake: str = "") -> float:
    def without(*held: Rows) -> Rows:
        return [row for fold in folds if fold not in held for row in fold]

    def inner(config: Config, outer: Rows) -> float:
        if mistake == "not_nested":
            return statistics.fmean(loss(config, without(fold), fold) for fold in folds)
        hidden = [] if mistake == "trains_on_outer" else [outer]
        return statistics.fmean(loss(config, without(f, *hidden), f) for f in folds if f != outer)

    losses = []
    for outer in folds:
        judge = partial(loss, train_rows=without(outer), held_out_rows=outer)
        ranked = best_of(
            configs, judge if mistake == "outer_chooses" else partial(inner, outer=outer)
        )
        winner = ranked[-1 if mistake == "takes_highest" else 0]
        losses.append(inner(winner, outer) if mistake == "reports_inner" else judge(winner))
    return statistics.fmean(losses, list(map(len, folds)) if mistake == "weighs_folds" else None)


def nesting_case(
    count: int, folds: list[Rows], key: int, scale: float = 1, edge: str = "", calls: Any = None
) -> Case:
    """In an `edge` case the first configurations are the best wherever they do not fail.

    They fail in the inner loop for "nan_wins", and otherwise on an outer fold. Each call is added
    to the list `calls`.
    """
    rows = {row for fold in folds for row in fold}
    case = f"nested_loss({shown(configs_of(count), 70)}, {shown(folds)}, loss)"

    def loss(config: Config, train_rows: Rows, held_out_rows: Rows) -> float:
        train, held = list(train_rows), list(held_out_rows)
        if any(as_number(row) is None for row in train + held):
            raise ValueError(f"loss needs flat lists of row numbers, not {train} and {held}")
        train, held = sorted(map(int, train)), sorted(map(int, held))
        number = number_of(config, count)
        if calls is not None:
            calls.append(f"loss({configs_of(count)[number]}, {shown(train)}, {shown(held)})")
        if not train or not held or not rows.issuperset(train + held):
            raise ValueError(f"loss needs two lists of row numbers, not {train} and {held}")
        if set(train) & set(held):
            raise Wrong("scores_on_training", call=case, got=f"loss(config, {train}, {held})")
        drawn = scale * np.random.default_rng(seed_for(key, number, train, held)).uniform(0.1, 0.9)
        if edge and number < count // 2:
            is_inner = len(train) + len(held) < len(rows)
            failing = folds[:2] if edge == "nan_wins" else folds[:1]
            fails = is_inner == (edge == "nan_wins") and held in map(sorted, failing)
            return math.nan if fails else drawn / 100
        return drawn

    def run(function: Function) -> Any:
        return function(configs_of(count), [list(fold) for fold in folds], loss)

    return Case(case, run, edge)


def calls_beside_expected(function: Function, key: int) -> list[list[str]]:
    """On the tiny case, in the expected order. A call that is on one side only stands alone."""
    made: list[str] = []
    expected: list[str] = []
    nesting_case(2, TINY, key, calls=expected).run(nesting)
    with suppress(Exception):
        nesting_case(2, TINY, key, calls=made).run(function)
    rows = [[call if call in made else "", call] for call in expected]
    rows += [[call, ""] for call in dict.fromkeys(made) if call not in expected]
    return rows[:MOST_CALLS]


def nested_loss(function: Function, rng: np.random.Generator) -> None:
    def folds_of(count: int) -> list[Rows]:
        ends = np.cumsum(rng.permutation(count) + 1)
        return [part.tolist() for part in np.split(rng.permutation(ends[-1]), ends[:-1])]

    key = int(rng.integers(2**31))
    cases = [nesting_case(2, TINY, key)]
    cases += [nesting_case(n, folds_of(k), key) for n, k in ((1, 3), (4, 3), (6, 4), (8, 5))]
    cases += [nesting_case(n, folds_of(k), key, THOUSANDS) for n, k in ((40, 4), (3, 12))]
    cases += [nesting_case(3, folds_of(4), key, edge="nan_wins")]
    cases += [nesting_case(8, folds_of(4), key, THOUSANDS, "nan_wins")]
    cases += [nesting_case(2, TINY, key, edge="hides_a_failure")]
    names = "not_nested outer_chooses trains_on_outer reports_inner takes_highest weighs_folds"
    try:
        compare(function, cases, nesting, {n: partial(nesting, mistake=n) for n in names.split()})
    except Wrong as wrong:
        if not wrong.share:  # with half marks, the calls are right
            wrong.values["calls"] = calls_beside_expected(function, key)
        raise
