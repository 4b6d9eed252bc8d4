"""Check lesson 04's functions. A winner's *optimism* is its score minus its true accuracy."""

from lecture08.chapters.winners_curse.knobs import Knobs
from lecture08.script import Fault, Function, Script
from lecture08.search import checks
from lecture08.search.checks import Finding, Pick

import numpy as np

# These are the true accuracies of the made-up models. The script's functions return only a score
# minus a truth, and the square roots' digits make that difference unique to one model.
TRUTH = 0.7 + np.sqrt([2, 19, 7, 3, 17, 11, 13, 5]) / 100


def models_with(optimism: float, scores: np.ndarray) -> list[int]:
    """The made-up models whose score minus truth is this optimism."""
    return np.flatnonzero(np.isclose(scores - TRUTH, optimism, rtol=0, atol=1e-6)).tolist()


def check_optimism(optimism: Function) -> Finding | None:
    """`optimism` must pick the model with the highest validation score."""
    returned = optimism(checks.VALIDATION.copy(), TRUTH.copy())
    [winner] = models_with(returned, checks.VALIDATION)
    return checks.takes_best(checks.VALIDATION[winner], checks.VALIDATION)


def check_optimism_on_test(optimism_on_test: Function) -> Finding | None:
    """The function must choose on the validation scores, and report the winner's test score."""

    def choose(validation: np.ndarray, test: np.ndarray) -> Pick:
        returned = optimism_on_test(validation.copy(), test.copy(), TRUTH.copy())
        [winner] = models_with(returned, test) + models_with(returned, validation)
        return Pick(winner, reported=returned + TRUTH[winner])

    return checks.selection(choose)


def check_with_a_test_set(with_a_test_set: Function, knobs: Knobs) -> Finding | None:
    """Among models that only guess, the winner's untouched test score must average one half."""
    few_draws = knobs.but(draws=10)
    set_size = 20

    def winners_test_score(rng: np.random.Generator) -> float:
        guesses = rng.integers(2, size=(100, 30)).astype(np.float32)  # [review, model]
        correct = np.vstack([guesses, 1 - guesses])  # Each model is right exactly half the time.
        untouched, _ = with_a_test_set(few_draws, correct, set_size, rng)
        return 0.5 + float(np.mean(untouched))

    return checks.no_leak(winners_test_score)


def find(script: Script, knobs: Knobs) -> list[Fault]:
    """Try out the script's functions, and return their faults."""
    test_faults = script.check(
        "optimism_on_test(dev_scores, test_scores, truth)", check_optimism_on_test
    )
    faults = script.check("optimism(dev_scores, truth)", check_optimism)
    if not test_faults:  # with_a_test_set calls optimism_on_test, and would show its fault again.
        test_faults = script.check(
            "with_a_test_set(knobs, correct, size, rng)", check_with_a_test_set, knobs
        )
    return faults + test_faults
