"""The checks of `select` and `halve`, on stand-ins that record their calls."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from lecture08.lab.feedback import (
    Case,
    Function,
    Wrong,
    as_number,
    attempt,
    best_of,
    compare,
    same_number,
    shown,
)
from lecture08.search import checks
from lecture08.search.checks import Meter, Pick
from lecture08.search.space import Config

import numpy as np

THOUSANDS = 50_000  # times a loss below 1, so that no usual stand-in for infinity is enough
# Configurations, and those that fail. With eta = 3 the first cut drops them all, so none tie.
FAILURES = (
    (9, [0]),
    (9, [4]),
    (27, [1]),
    (27, [13]),
    (4, [3]),
    (9, [0, 1, 5]),
    (30, range(0, 30, 2)),
)
ENDLESS = 10**9  # epochs


def configs_of(count: int) -> list[Config]:
    return [{"k": i + 1} for i in range(count)]


def is_one_of(config: object, count: int) -> bool:
    """A student may keep notes in a config, under keys of their own."""
    return isinstance(config, dict) and as_number(config.get("k")) in range(1, count + 1)


def number_of(config: Any, count: int) -> int:
    if not is_one_of(config, count):
        raise ValueError(f"{shown(config)} is not one of the configs")
    return int(config["k"]) - 1


def selected(function: Function, validation: np.ndarray, test: np.ndarray) -> tuple[Pick, dict]:
    """What `select` did with these losses, and the fields of a sentence about it."""
    count, seen = len(validation), set()

    def test_loss(config: Config) -> float:
        seen.add(number := number_of(config, count))
        return float(test[number])

    def validation_loss(config: Config) -> float:
        return float(validation[number_of(config, count)])

    def run(function: Function) -> Any:
        return function(configs_of(count), validation_loss, test_loss)

    losses = f"validation_loss={shown(validation.round(3))}, test_loss={shown(test.round(3))}"
    case = Case(f"select({shown(configs_of(count), 70)}, {losses})", run)
    got = attempt(case, function)
    fields: dict[str, Any] = dict(call=case.call, got=shown(got), n=len(seen))
    is_pair = isinstance(got, tuple | list) and len(got) == 2
    if not is_pair or not is_one_of(got[0], count) or as_number(got[1]) is None:
        raise Wrong("no_return" if got is None else "not_a_pair", **fields)
    return Pick(number_of(got[0], count), float(got[1])), fields


def wrong_choice(function: Function, tables: Sequence[np.ndarray]) -> str:
    """A mistake is named only if it explains the choice in every case."""
    finding = checks.selection(lambda *losses: selected(function, *losses)[0], lowest=True)
    if finding and finding.id == "chooses_on_test":
        return "chooses_on_test"
    winners = [selected(function, *table)[0].winner for table in tables]
    explanations = {
        "takes_highest": [validation.argmax() for validation, _ in tables],
        "takes_the_last": [len(validation) - 1 for validation, _ in tables],
        "takes_the_first": [0] * len(tables),
    }
    return next((name for name, picks in explanations.items() if picks == winners), "other_answer")


def select(function: Function, rng: np.random.Generator) -> None:
    def drawn(count: int) -> np.ndarray:
        return rng.permutation(np.arange(100, 900) / 1000)[: 2 * count].reshape(2, count)

    small = np.array([[0.3, 0.2, 0.4], [0.1, 0.25, 0.35]])
    usual = [small, small[:, [1, 0]], small[:, [2, 0, 1]], *map(drawn, (1, 5, 12))]
    usual += [drawn(12) * THOUSANDS, drawn(300)]
    # A loss may be large, so no number will do in place of NaN.
    failed = [
        np.insert((drawn(12) + 1) * scale, places, [[math.nan], [0.05]], axis=1)
        for scale, places in ((3, [0]), (3, [3]), (THOUSANDS, [0, 0, 5, 12]))
    ]
    for validation, test in usual + failed:
        has_failures = np.isnan(validation).any()
        best = best_of(range(len(test)), validation.__getitem__)[0]
        expected = shown((configs_of(len(test))[best], test[best]))
        try:
            pick, fields = selected(function, validation, test)
        except Exception as error:
            if not has_failures or isinstance(error, Wrong):
                raise
            call = error.__notes__[-1]
            raise Wrong("nan_wins", 0.5, call=call, got=shown(error), expected=expected) from None
        fields["expected"] = expected
        if pick.winner != best and has_failures:
            raise Wrong("nan_wins", 0.5, **fields)
        if pick.winner != best:
            raise Wrong(wrong_choice(function, usual), **fields)
        if fields["n"] > 1:
            is_chosen_so = wrong_choice(function, usual) == "chooses_on_test"
            raise Wrong("chooses_on_test" if is_chosen_so else "looks_at_test", **fields)
        if not same_number(pick.reported, test[best]):
            on_validation = same_number(pick.reported, validation[best])
            raise Wrong("reports_validation" if on_validation else "other_answer", **fields)


class Halved(NamedTuple):
    winner: Any
    epochs: list[int]  # that each configuration had in the end


def halving(
    configs: list[Config],
    train: Function,
    eta: int,
    keep: Callable[[int, int], int] = lambda n, eta: n // eta,
    grow: Callable[[int, int], int] = lambda epochs, eta: epochs * eta,
    sign: int = 1,
    once_more: bool = False,
) -> Config:
    """The further arguments make the classic mistakes."""
    epochs = 1
    while len(configs) > 1:
        losses = [sign * train(config, epochs) for config in configs]
        order = best_of(range(len(configs)), losses.__getitem__)
        configs = [configs[i] for i in order[: max(keep(len(configs), eta), 1)]]
        epochs = grow(epochs, eta)
    if once_more:
        train(configs[0], epochs)
    return configs[0]


def halving_case(
    count: int, eta: int, failures: Sequence[int], rng: np.random.Generator, scale: float = 1
) -> Case:
    curves = np.sort(rng.uniform(0.5, 1.3, (count, 1)) + rng.uniform(0, 0.5, (count, 300)))[:, ::-1]
    curves = curves - np.cumsum(rng.uniform(0, 0.2, (count, 300)) / np.arange(1, 301) ** 2, axis=1)
    curves *= scale
    curves[list(failures)] = math.nan

    def run(function: Function) -> Halved | None:
        meter = Meter(curves)

        def train(config: Config, epochs: int) -> float:
            if not 1 <= epochs < math.inf or epochs % 1:
                raise ValueError(f"epochs must be a whole number from 1, not {shown(epochs)}")
            if epochs > ENDLESS:
                left = int(np.sum(meter.reached == meter.reached.max()))
                is_a_loop = meter.reached.max() > ENDLESS / 100
                id = "never_shrinks" if is_a_loop and left > 1 else "never_ends"
                raise Wrong(id, call=call, n=left, epochs=int(epochs))
            return meter([number_of(config, count)], int(epochs))[0]

        winner = function(configs_of(count), train, eta)
        if is_one_of(winner, count):
            winner = configs_of(count)[number_of(winner, count)]
        return None if winner is None else Halved(winner, meter.reached.tolist())

    call = f"halve({shown(configs_of(count), 70)}, train, {eta})"
    call += f" [train(config, 1) = {shown(curves[:, 0].round(3), 90)}]"
    return Case(call, run, "nan_wins" * bool(failures))


def halve(function: Function, rng: np.random.Generator) -> None:
    def same(got: Any, expected: Halved) -> bool:
        return isinstance(got, Halved) and isinstance(got.winner, dict) and got == expected

    def show(found: Any) -> str:
        if not isinstance(found, Halved):
            return shown(found)
        return f"{shown(found.winner, 60)} [epochs per config = {shown(found.epochs, 120)}]"

    sizes = (2, 2), (4, 2), (9, 3), (7, 2), (8, 3), (27, 3), (rng.integers(17, 60), 4), (29, 3)
    cases = [halving_case(int(count), eta, (), rng) for count, eta in sizes]
    cases += [halving_case(n, eta, (), rng, THOUSANDS) for n, eta in ((9, 3), (130, 2), (250, 5))]
    cases += [halving_case(n, 3, failed, rng) for n, failed in FAILURES]
    cases += [halving_case(27, 3, (0, 2, 13, 26), rng, THOUSANDS)]
    mistakes: dict[str, Function] = {
        "keeps_the_worst": partial(halving, sign=-1),
        "trains_the_last": partial(halving, once_more=True),
        "rounds_up": partial(halving, keep=lambda n, eta: -(-n // eta)),
        "always_half": partial(halving, keep=lambda n, eta: n // 2),
        "epochs_stay": partial(halving, grow=lambda epochs, eta: epochs),
        "epochs_add": partial(halving, grow=lambda epochs, eta: epochs + eta),
        "epochs_double": partial(halving, grow=lambda epochs, eta: epochs * 2),
        "only_new_epochs": lambda configs, train, eta: halving(
            configs, lambda config, epochs: train(config, epochs - epochs // eta), eta
        ),
    }
    compare(function, cases, halving, mistakes, same, show)
