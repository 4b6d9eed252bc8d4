"""Check lesson 10's functions, and what its experiment really trained.

A *side* is one of the two contenders, A or B. A *run* is one training of a side, with one seed.
"""

from lecture08.chapters.fair_comparison.results import Experiment, curve_of
from lecture08.chapters.fair_comparison.sides import Side, rate_of
from lecture08.chapters.reviews.stand_ins import MadeUpTrainer, check_run_seeds, repeats_a_seed
from lecture08.engine.protocol import Trial
from lecture08.script import Fault, Function, Script
from lecture08.search import checks
from lecture08.search.checks import Finding, Pick
from lecture08.search.space import Config

import numpy as np
import scipy

RATES = np.arange(1, len(checks.VALIDATION) + 1) / 1000  # There is one for each made-up score.

# The check of `compare` makes up this many comparisons, with this many seeds and reviews in each.
COMPARISONS = 150
SEEDS = 5
REVIEWS = 200
MOST_FALSE_ALARMS = 0.2  # A 95% interval should give equal contenders a winner 5% of the time.
LOWEST_LEVEL = 0.92  # A confidence level from here to HIGHEST_LEVEL passes for 95%.
HIGHEST_LEVEL = 0.975


def check_tune(function: Function, config: Config) -> Finding | None:
    """Check that `tune` chooses the learning rate that is best on validation."""

    def choose(validation: np.ndarray, test: np.ndarray) -> Pick:
        trainer = MadeUpTrainer(validation, test)
        # The trainer hands its scores out in the order in which it first meets the configs.
        trainer.train([config | {"lr": float(rate)} for rate in RATES], 1)
        epochs = 3
        seed = 0
        best = function(trainer, dict(config), RATES.copy(), epochs, seed)
        return Pick(np.flatnonzero(np.isclose(RATES, best["lr"]))[0])

    return checks.selection(choose)


def confidence_level(function: Function, seeds: int, rng: np.random.Generator) -> float:
    """The confidence level of `compare`'s interval, on runs that differ mainly by their seeds."""
    margins = []  # in standard errors
    for _ in range(9):
        skills = rng.normal(size=(2, seeds))
        skills[1] = rng.permutation(skills[0])  # Both sides then have the same mean and variance.
        accuracies = 0.5 + 0.15 * skills  # [side, seed]
        correct_a, correct_b = rng.random((2, seeds, 500)) < accuracies[..., None]
        comparison = function(correct_a, correct_b)
        variance_a = correct_a.mean(axis=1).var(ddof=1)
        variance_b = correct_b.mean(axis=1).var(ddof=1)
        standard_error = np.sqrt((variance_a + variance_b) / seeds)
        margins.append((comparison.high - comparison.low) / 2 / standard_error)
    degrees_of_freedom = 2 * seeds - 2
    return float(2 * scipy.special.stdtr(degrees_of_freedom, np.median(margins)) - 1)


def equals_with_seed_noise(rng: np.random.Generator) -> np.ndarray:
    """correct[comparison, side, seed, review], for equal contenders whose seeds differ in skill."""
    uniform_numbers = rng.random((COMPARISONS, 2, SEEDS, REVIEWS))
    accuracies = rng.normal(0.75, 0.08, (COMPARISONS, 2, SEEDS, 1))
    return uniform_numbers < accuracies


def equals_with_review_noise(rng: np.random.Generator) -> np.ndarray:
    """correct[comparison, side, seed, review], for equal contenders whose errors differ."""
    usually_correct = rng.random((COMPARISONS, 2, 1, REVIEWS)) < 0.75
    flipped_by_seed = rng.random((COMPARISONS, 2, SEEDS, REVIEWS)) < 0.01
    return usually_correct ^ flipped_by_seed


def compares_best_seeds(function: Function, correct: np.ndarray) -> Finding | None:
    """Check on correct[side, seed, review] that `compare` does not report a side's best seed."""
    comparison = function(*correct)
    reported = comparison.accuracy_a, comparison.accuracy_b
    for accuracy, runs in zip(reported, correct.mean(axis=2), strict=True):
        if np.isclose(accuracy, runs.max()):
            return Finding("best_seed", dict(said=accuracy, mean=runs.mean()))
    return None


def too_narrow(function: Function, equals: np.ndarray, cause: str) -> Finding | None:
    """Check that `compare` seldom finds a winner among these pairs of equal contenders."""
    comparisons = [function(correct_a, correct_b) for correct_a, correct_b in equals]
    has_winner = [comparison.low > 0 or comparison.high < 0 for comparison in comparisons]
    false_alarms = np.mean(has_winner)
    if false_alarms > MOST_FALSE_ALARMS:
        return Finding("too_narrow", dict(winners=false_alarms, cause=cause))
    return None


def wrong_level(function: Function, rng: np.random.Generator) -> Finding | None:
    """Check that `compare` gives a 95% interval.

    A rough rule, such as 2 standard errors, is right only for some numbers of seeds. So it is a
    fault only if the level is wrong in the same direction with few seeds and with many.
    """
    with_few = confidence_level(function, seeds=5, rng=rng)
    with_many = confidence_level(function, seeds=40, rng=rng)
    both_too_high = min(with_few, with_many) > HIGHEST_LEVEL
    both_too_low = max(with_few, with_many) < LOWEST_LEVEL
    if both_too_high or both_too_low:
        return Finding("wrong_level", dict(level=min(100 * with_few, 99.9)))
    return None


def compare(function: Function) -> Finding | None:
    """Check `compare` on made-up runs of equal contenders, and return the first finding."""
    rng = np.random.default_rng(0)
    seed_noise = equals_with_seed_noise(rng)
    review_noise = equals_with_review_noise(rng)
    return (
        compares_best_seeds(function, seed_noise[0])
        or too_narrow(function, seed_noise, "seed_noise")
        or too_narrow(function, review_noise, "review_noise")
        or wrong_level(function, rng)
    )


def not_on_test(script: Script, run: Experiment, sides: dict[str, Side]) -> list[Fault]:
    """The fault of a comparison that is scored on training or validation reviews."""
    data = run.trainer.data
    test_texts = {text for text, _ in data.test}
    seen_texts = {text for text, _ in [*data.train, *data.dev]} - test_texts
    for reviews in sides["a"].scored_on + sides["b"].scored_on:
        if not reviews:
            continue
        share_seen = np.mean([text in seen_texts for text, _ in reviews])
        if share_seen > 0:
            return script.impossible("not_on_test", share=share_seen)
    return []


def is_tuned(side: Side) -> bool:
    """Whether a side has left the shared rate, or stays because its search found that the best."""
    if not side.tuned or rate_of(side.tuned[0]) != side.shared_rate:
        return True
    scores = {point["lr"]: np.nan_to_num(point["dev"]) for point in curve_of(side.tuning)}
    return side.shared_rate in scores and scores[side.shared_rate] == max(scores.values())


def unequal_tuning(sides: dict[str, Side]) -> Finding | None:
    """Check that both sides were tuned, and with as many trials."""
    untuned = [name for name, side in sides.items() if not is_tuned(side)]
    if untuned:
        fault = "tunes_one_side" if len(untuned) == 1 else "tunes_neither"
        return Finding(fault, dict(side=untuned[0].upper(), rate=sides[untuned[0]].shared_rate))
    trials_a = len(sides["a"].tuning)
    trials_b = len(sides["b"].tuning)
    if trials_a != trials_b:
        return Finding("unequal_tuning", dict(a=trials_a, b=trials_b))
    return None


def unequal_epochs(a: Side, b: Side) -> Finding | None:
    """Check that both sides were trained for as long, in each comparison and in tuning."""
    for trials_a, trials_b in ((a.shared, b.shared), (a.tuning, b.tuning), (a.tuned, b.tuned)):
        epochs_a = max((trial["_epochs"] for trial in trials_a), default=0)
        epochs_b = max((trial["_epochs"] for trial in trials_b), default=0)
        if epochs_a and epochs_b and epochs_a != epochs_b:
            return Finding("unequal_epochs", dict(a=epochs_a, b=epochs_b))
    return None


def misused_seeds(
    run: Experiment, trials: list[Trial], reported_runs: np.ndarray, reported_accuracy: float
) -> Finding | None:
    """Check that a side's runs in one comparison had different seeds, and that all count."""
    if len(trials) < 2:
        return None
    seeds = {trial["_seed"] for trial in trials}
    finding = repeats_a_seed(runs=len(trials), seeds=len(seeds))
    if finding:
        return finding
    accuracies = run.trainer.score(trials, run.trainer.data.test).mean(axis=1)
    drops_runs = np.size(reported_runs) < len(accuracies)
    reports_best = np.isclose(reported_accuracy, accuracies.max())
    is_above_mean = reported_accuracy > accuracies.mean() + 1e-9
    if (drops_runs or reports_best) and is_above_mean:
        return Finding("best_seed", dict(said=reported_accuracy, mean=accuracies.mean()))
    return None


def check_experiment(_: Function, run: Experiment, sides: dict[str, Side]) -> Finding | None:
    """Check what the experiment really trained, and return the first finding."""
    a, b = sides["a"], sides["b"]
    return (
        unequal_tuning(sides)
        or unequal_epochs(a, b)
        or misused_seeds(run, a.shared, run.shared.runs_a, run.shared.accuracy_a)
        or misused_seeds(run, a.tuned, run.tuned.runs_a, run.tuned.accuracy_a)
        or misused_seeds(run, b.shared, run.shared.runs_b, run.shared.accuracy_b)
        or misused_seeds(run, b.tuned, run.tuned.runs_b, run.tuned.accuracy_b)
    )


def find(script: Script, run: Experiment, sides: dict[str, Side]) -> list[Fault]:
    """The faults of the script's functions or, if they have none, that of its experiment.

    A function's fault would show in the experiment too, and should be named only once.
    """
    config = run.contenders[0]
    config_with_rate = config | {"lr": 0.01}
    faults = [
        *not_on_test(script, run, sides),
        *script.check(
            "run_seeds(trainer, config, epochs, seeds)", check_run_seeds, config_with_rate
        ),
        *script.check("tune(trainer, config, rates, epochs, seed)", check_tune, config),
        *script.check("compare(correct_a, correct_b)", compare),
    ]
    if faults:
        return faults
    return script.check("experiment(knobs)", check_experiment, run, sides)
