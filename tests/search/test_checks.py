"""The checks of a method: each passes sound methods, and finds its own kind of mistake."""

from lecture08.search import checks
from lecture08.search.checks import Pick
from lecture08.search.space import Linear, Log

import numpy as np
import pytest

PLAN = [(27, 1), (9, 3), (3, 9)]
RNG = np.random.default_rng(0)


def kind(finding):
    return finding.id if finding else None


def test_sound_draws_pass_on_any_range():
    rng = np.random.default_rng(0)
    for _ in range(300):
        low = 10 ** rng.uniform(-30, 20)
        high = low * (1 + 10 ** rng.uniform(-8, 9))
        count = int(rng.choice([30, 1000]))
        assert not checks.draws_on_scale(rng.uniform(low, high, count), Linear(low, high), "x")
        logs = rng.uniform(np.log(low), np.log(high), count)
        assert not checks.draws_on_scale(np.exp(logs), Log(low, high), "x")


@pytest.mark.parametrize(
    ("draw", "scale", "expected"),
    [
        (lambda u: u / 2, Linear(0, 1), "range_missed"),
        (lambda u: 0.1 + 0.9 * u, Linear(0, 1), "range_missed"),
        (lambda u: 1.1 * u, Linear(0, 1), "range_exceeded"),
        (lambda u: u**2, Linear(0, 1), "not_uniform"),
        (lambda u: 1e-4 + u * (1 - 1e-4), Log(1e-4, 1), "not_log_uniform"),
        (lambda u: np.exp(-4 * u), Log(1e-4, 1), "not_log_uniform"),
        (lambda u: 10 ** (-1 - 3 * u), Log(1e-4, 1), "range_missed"),
    ],
)
def test_wrong_draws(draw, scale, expected):
    draws = draw(np.random.default_rng(0).random(1000))
    assert kind(checks.draws_on_scale(draws, scale, "x")) == expected


@pytest.mark.parametrize(
    ("choose", "expected"),
    [
        (lambda v, t: Pick(v.argmax(), t[v.argmax()]), None),
        (lambda v, t: Pick(v.argmin()), "not_best"),
        (lambda v, t: Pick(RNG.integers(8)), "not_best"),
        (lambda v, t: Pick(t.argmax()), "chooses_on_test"),
        (lambda v, t: Pick((3 * v + t).argmax()), "chooses_on_test"),
        (lambda v, t: Pick(v.argmax(), v.max()), "reports_validation"),
    ],
)
def test_selection(choose, expected):
    assert kind(checks.selection(choose)) == expected


def test_a_fair_coin_is_no_leak_and_the_best_of_many_is():
    for rows in range(8, 60):
        assert not checks.no_leak(lambda rng, n=rows: rng.binomial(n, 0.5) / n)
    assert kind(checks.no_leak(lambda rng: rng.binomial(16, 0.5, 10).max() / 16)) == "leak"


def test_rows_that_repeat_anyway_prove_no_leak():
    assert checks.unseen(range(100), range(50, 150)).evidence == {"share": 0.5}
    assert not checks.unseen(range(100), range(99, 200))
    assert not checks.unseen([0, 1] * 50, [0, 1] * 50)


def halving(order, extra=0):
    """A halving that ranks by `order(scores, epochs)`, and keeps `extra` too many at each cut."""

    def search(plan, train):
        left = list(range(plan[0][0]))
        rankings = []
        for keep, epochs in plan:
            left = left[: keep + extra]
            left = [left[i] for i in order(np.array(train(left, epochs)), epochs)]
            rankings.append(left)
        return rankings

    return search


def test_cuts():
    assert checks.epochs_in(PLAN) == 27 + 9 * 2 + 3 * 6
    assert not checks.cuts(halving(lambda s, _: np.argsort(-s)), PLAN)
    assert kind(checks.cuts(halving(lambda s, _: np.argsort(s)), PLAN)) == "cuts_the_best"
    last_reversed = halving(lambda s, epochs: np.argsort(s if epochs == 9 else -s))
    assert kind(checks.cuts(last_reversed, PLAN)) == "not_best"
    no_cut = checks.cuts(halving(lambda s, _: np.argsort(-s), extra=27), PLAN)
    assert no_cut.evidence == {"spent": 243, "said": 63}
