"""The checks of `select` and `halve`, on stand-ins that record their calls.

Each check takes the student's `function`, and raises `Wrong` with the id of the mistake. A config
here is only a label: {"k": 1}, {"k": 2} and so on. Its losses are made up.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from lecture08.lab.feedback import (
    HALF,
    Case,
    Function,
    Wrong,
    as_number,
    attempt,
    compare,
    first_that_holds,
    same_number,
    shown,
    sorted_by_loss,
)
from lecture08.search import checks
from lecture08.search.checks import Meter, Pick
from lecture08.search.space import Config

import numpy as np

# Some cases multiply the losses by this, so that code which replaces NaN with 9999 fails.
LARGE_SCALE = 50_000
CURVE_EPOCHS = 300  # The made-up learning curves for `halve` are this long.
ENDLESS_EPOCHS = 10**9  # A `halve` that asks for more epochs than this is taken never to end.


class Losses(NamedTuple):
    """A case for `select`: the two losses of each config."""

    validation: np.ndarray
    test: np.ndarray


class Selection(NamedTuple):
    """What the student's `select` did on one case."""

    pick: Pick  # The index of the config that it kept, and the loss that it reported.
    configs_tested: int  # How many different configs it gave to `test_loss`.
    call: str  # The call, as a student would write it.
    answer: str  # What it returned, as text.


def configs_of(count: int) -> list[Config]:
    return [{"k": i + 1} for i in range(count)]


def is_one_of(config: object, count: int) -> bool:
    """Whether this is one of `configs_of(count)`. A student may have added keys of their own."""
    return isinstance(config, dict) and as_number(config.get("k")) in range(1, count + 1)


def index_of(config: Any, count: int) -> int:
    """Return the config's place in `configs_of(count)`."""
    if not is_one_of(config, count):
        raise ValueError(f"{shown(config)} is not one of the configs")
    return int(config["k"]) - 1


def run_select(function: Function, validation: np.ndarray, test: np.ndarray) -> Selection:
    """Call the student's `select`. Raise `Wrong` unless it returns a config and a number."""
    count = len(validation)
    tested = set()

    def test_loss(config: Config) -> float:
        index = index_of(config, count)
        tested.add(index)
        return float(test[index])

    def validation_loss(config: Config) -> float:
        return float(validation[index_of(config, count)])

    def run(function: Function) -> Any:
        return function(configs_of(count), validation_loss, test_loss)

    losses = f"validation_loss={shown(validation.round(3))}, test_loss={shown(test.round(3))}"
    call = f"select({shown(configs_of(count), max_length=70)}, {losses})"
    got = attempt(Case(call, run), function)
    is_pair = isinstance(got, tuple | list) and len(got) == 2
    if not is_pair or not is_one_of(got[0], count) or as_number(got[1]) is None:
        mistake = "no_return" if got is None else "not_a_pair"
        raise Wrong(mistake, call=call, got=shown(got), n=len(tested))
    config, loss = got
    return Selection(Pick(index_of(config, count), float(loss)), len(tested), call, shown(got))


def explain_choices(function: Function, cases: Sequence[Losses]) -> str:
    """Return the mistake that explains which config `select` chose in every one of the cases."""
    finding = checks.selection(lambda *losses: run_select(function, *losses).pick, lowest=True)
    if finding and finding.id == "chooses_on_test":
        return "chooses_on_test"
    winners = [run_select(function, *case).pick.winner for case in cases]
    explanations = {
        "takes_highest": winners == [case.validation.argmax() for case in cases],
        "takes_the_last": winners == [len(case.validation) - 1 for case in cases],
        "takes_the_first": winners == [0] * len(cases),
    }
    return first_that_holds(explanations, otherwise="other_answer")


def distinct_losses(count: int, rng: np.random.Generator) -> np.ndarray:
    """Draw a row of validation losses and a row of test losses, with no two alike."""
    return rng.permutation(np.arange(100, 900) / 1000)[: 2 * count].reshape(2, count)


def usual_select_cases(rng: np.random.Generator) -> list[Losses]:
    small = np.array([[0.3, 0.2, 0.4], [0.1, 0.25, 0.35]])
    tables = [small, small[:, [1, 0]], small[:, [2, 0, 1]]]  # The winner is in each place once.
    tables += [distinct_losses(count, rng) for count in (1, 5, 12)]
    tables.append(distinct_losses(12, rng) * LARGE_SCALE)
    tables.append(distinct_losses(300, rng))
    return [Losses(*table) for table in tables]


def select_cases_with_nan(rng: np.random.Generator) -> list[Losses]:
    """Make cases with failed configs. The other losses are above 1, so 1 cannot stand for NaN."""
    failed_config = [[math.nan], [0.05]]  # Its validation loss, and a tempting test loss.
    cases = []
    # Each case has a factor for its losses, and the places at which a failed config is inserted.
    for scale, places in (3, [0]), (3, [3]), (LARGE_SCALE, [0, 0, 5, 12]):
        table = (distinct_losses(12, rng) + 1) * scale
        cases.append(Losses(*np.insert(table, places, failed_config, axis=1)))
    return cases


def select(function: Function, rng: np.random.Generator) -> None:
    """Check the student's `select`."""
    usual_cases = usual_select_cases(rng)
    for validation, test in usual_cases + select_cases_with_nan(rng):
        has_nan = np.isnan(validation).any()
        best = int(np.nanargmin(validation))
        expected = shown((configs_of(len(test))[best], test[best]))
        try:
            pick, configs_tested, call, answer = run_select(function, validation, test)
        except Exception as error:
            if not has_nan or isinstance(error, Wrong):
                raise
            call = error.__notes__[-1]  # `attempt` has added the call as a note.
            raise Wrong("nan_wins", HALF, call=call, got=shown(error), expected=expected) from None

        fields: dict[str, Any] = dict(call=call, got=answer, n=configs_tested, expected=expected)
        if pick.winner != best and has_nan:
            raise Wrong("nan_wins", HALF, **fields)
        if pick.winner != best:
            raise Wrong(explain_choices(function, usual_cases), **fields)
        if configs_tested > 1:
            chooses_on_test = explain_choices(function, usual_cases) == "chooses_on_test"
            raise Wrong("chooses_on_test" if chooses_on_test else "looks_at_test", **fields)
        if not same_number(pick.reported, test[best]):
            is_validation_loss = same_number(pick.reported, validation[best])
            raise Wrong("reports_validation" if is_validation_loss else "other_answer", **fields)


class Halved(NamedTuple):
    """What a `halve` did on one case."""

    winner: Any
    epochs: list[int]  # How long each config was trained in all.


def halving(
    configs: list[Config],
    train: Function,
    eta: int,
    keep: Callable[[int, int], int] = lambda n, eta: n // eta,
    grow: Callable[[int, int], int] = lambda epochs, eta: epochs * eta,
    sign: int = 1,
    once_more: bool = False,
) -> Config:
    """The right answer to `halve`. Changing an optional argument makes a classic mistake.

    `keep` gives the number of survivors of a cut, and `grow` the epochs after it. With a `sign` of
    -1, the worst configs survive. With `once_more`, the winner is trained again at the end.
    """
    epochs = 1
    while len(configs) > 1:
        losses = [sign * train(config, epochs) for config in configs]
        order = sorted_by_loss(range(len(configs)), losses.__getitem__)
        survivors = max(keep(len(configs), eta), 1)
        configs = [configs[i] for i in order[:survivors]]
        epochs = grow(epochs, eta)
    if once_more:
        train(configs[0], epochs)
    return configs[0]


def falling_curves(count: int, rng: np.random.Generator) -> np.ndarray:
    """Make up losses by [config, epoch] that fall with every epoch, each at its own pace."""
    levels = rng.uniform(0.5, 1.3, (count, 1))
    noise = rng.uniform(0, 0.5, (count, CURVE_EPOCHS))
    descending = np.sort(levels + noise)[:, ::-1]
    # The early epochs gain the most, which changes the order of the configs from cut to cut.
    gains = rng.uniform(0, 0.2, (count, CURVE_EPOCHS)) / np.arange(1, CURVE_EPOCHS + 1) ** 2
    return descending - np.cumsum(gains, axis=1)


def endless_mistake(meter: Meter, call: str, epochs: int) -> Wrong:
    """Name the mistake of a `halve` that has asked for more than `ENDLESS_EPOCHS`."""
    longest = meter.reached.max()  # `reached` has how many epochs each config was trained.
    survivors = int(np.sum(meter.reached == longest))
    grew_step_by_step = longest > ENDLESS_EPOCHS / 100
    mistake = "never_shrinks" if grew_step_by_step and survivors > 1 else "never_ends"
    return Wrong(mistake, call=call, n=survivors, epochs=epochs)


def halving_case(
    count: int, eta: int, rng: np.random.Generator, failed: Sequence[int] = (), scale: float = 1
) -> Case:
    """Make a case with `count` configs. Those at the indices `failed` have a loss of NaN."""
    curves = falling_curves(count, rng) * scale
    curves[list(failed)] = math.nan
    call = f"halve({shown(configs_of(count), max_length=70)}, train, {eta})"
    call += f" [train(config, 1) = {shown(curves[:, 0].round(3), max_length=90)}]"

    def run(function: Function) -> Halved | None:
        meter = Meter(curves)

        def train(config: Config, epochs: int) -> float:
            is_whole_from_one = 1 <= epochs < math.inf and not epochs % 1
            if not is_whole_from_one:
                raise ValueError(f"epochs must be a whole number from 1, not {shown(epochs)}")
            if epochs > ENDLESS_EPOCHS:
                raise endless_mistake(meter, call, int(epochs))
            return meter([index_of(config, count)], int(epochs))[0]

        winner = function(configs_of(count), train, eta)
        if winner is None:
            return None
        if is_one_of(winner, count):  # Drop any keys that the student added.
            winner = configs_of(count)[index_of(winner, count)]
        return Halved(winner, meter.reached.tolist())

    return Case(call, run, edge="nan_wins" if failed else "")


def halving_cases(rng: np.random.Generator) -> list[Case]:
    drawn_count = int(rng.integers(17, 60))
    cases = []
    for count, eta in (2, 2), (4, 2), (9, 3), (7, 2), (8, 3), (27, 3), (drawn_count, 4), (29, 3):
        cases.append(halving_case(count, eta, rng))
    for count, eta in (9, 3), (130, 2), (250, 5):
        cases.append(halving_case(count, eta, rng, scale=LARGE_SCALE))
    # With eta = 3 the first cut drops all of the failed configs, so no tie among them matters.
    return cases + [
        halving_case(9, 3, rng, failed=[0]),
        halving_case(9, 3, rng, failed=[4]),
        halving_case(27, 3, rng, failed=[1]),
        halving_case(27, 3, rng, failed=[13]),
        halving_case(4, 3, rng, failed=[3]),
        halving_case(9, 3, rng, failed=[0, 1, 5]),
        halving_case(30, 3, rng, failed=range(0, 30, 2)),
        halving_case(27, 3, rng, failed=[0, 2, 13, 26], scale=LARGE_SCALE),
    ]


def halve(function: Function, rng: np.random.Generator) -> None:
    """Check the student's `halve`: both its winner, and how long it trains each config."""

    def same(got: Any, expected: Halved) -> bool:
        return isinstance(got, Halved) and isinstance(got.winner, dict) and got == expected

    def show(answer: Any) -> str:
        if not isinstance(answer, Halved):
            return shown(answer)
        winner = shown(answer.winner, max_length=60)
        return f"{winner} [epochs per config = {shown(answer.epochs, max_length=120)}]"

    def only_new_epochs(configs: list[Config], train: Function, eta: int) -> Config:
        return halving(configs, lambda config, epochs: train(config, epochs - epochs // eta), eta)

    mistakes: dict[str, Function] = {
        "keeps_the_worst": partial(halving, sign=-1),
        "trains_the_last": partial(halving, once_more=True),
        "rounds_up": partial(halving, keep=lambda n, eta: math.ceil(n / eta)),
        "always_half": partial(halving, keep=lambda n, eta: n // 2),
        "epochs_stay": partial(halving, grow=lambda epochs, eta: epochs),
        "epochs_add": partial(halving, grow=lambda epochs, eta: epochs + eta),
        "epochs_double": partial(halving, grow=lambda epochs, eta: epochs * 2),
        "only_new_epochs": only_new_epochs,
    }
    compare(function, halving_cases(rng), right=halving, mistakes=mistakes, same=same, show=show)
