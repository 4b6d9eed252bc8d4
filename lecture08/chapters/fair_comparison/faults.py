"""Checks of lesson 10's functions, and of what its experiment really trained."""

from lecture08.chapters.fair_comparison.results import Comparison, Experiment, curve_of
from lecture08.chapters.fair_comparison.sides import Side, rate_of
from lecture08.chapters.reviews.stand_ins import MadeUpTrainer
from lecture08.engine.gru_trainer import Trial
from lecture08.script import Fault, Function, Script
from lecture08.search import checks
from lecture08.search.checks import Finding, Pick
from lecture08.search.space import Config

import numpy as np
import scipy

RATES = np.arange(1, len(checks.VALIDATION) + 1) / 1000
TRIES = 150


def tune(function: Function, config: Config) -> Finding | None:
    def choose(validation: np.ndarray, test: np.ndarray) -> Pick:
        trainer = MadeUpTrainer(validation, test)
        trainer.train([config | {"lr": float(rate)} for rate in RATES], 1)  # in this order
        best = function(trainer, dict(config), RATES.copy(), 3, 0)
        return Pick(np.flatnonzero(np.isclose(RATES, best["lr"]))[0])

    return checks.selection(choose)


def level_of(function: Function, seeds: int, rng: np.random.Generator) -> float:
    """The confidence that its margin stands for, where nearly all the noise is from the seeds."""
    margins = []  # in standard errors
    for _ in range(9):
        skills = rng.normal(size=(2, seeds))
        skills[1] = rng.permutation(skills[0])
        a, b = rng.random((2, seeds, 500)) < 0.5 + 0.15 * skills[..., None]
        found = function(a, b)
        error = np.sqrt((a.mean(axis=1).var(ddof=1) + b.mean(axis=1).var(ddof=1)) / seeds)
        margins.append((found.high - found.low) / 2 / error)
    return float(2 * scipy.special.stdtr(2 * seeds - 2, np.median(margins)) - 1)


def compare(function: Function) -> Finding | None:
    """Equal contenders should seldom get a winner, whether seeds or reviews make the noise."""
    rng = np.random.default_rng(0)
    by_seed = rng.random((TRIES, 2, 5, 200)) < rng.normal(0.75, 0.08, (TRIES, 2, 5, 1))
    found = function(*by_seed[0])
    for said, runs in zip(
        (found.accuracy_a, found.accuracy_b), by_seed[0].mean(axis=2), strict=True
    ):
        if np.isclose(said, runs.max()):
            return Finding("best_seed", dict(said=said, mean=runs.mean()))
    by_review = rng.random((TRIES, 2, 1, 200)) < 0.75
    by_review = by_review ^ (rng.random((TRIES, 2, 5, 200)) < 0.01)
    for cause, pairs in (("seed_noise", by_seed), ("review_noise", by_review)):
        intervals = [function(*pair) for pair in pairs]
        winners = np.mean([each.low > 0 or each.high < 0 for each in intervals])
        if winners > 0.2:
            return Finding("too_narrow", dict(winners=winners, cause=cause))
    # A rough rule, such as 2 standard errors, is right for some numbers of seeds. So try two.
    levels = [level_of(function, seeds, rng) for seeds in (5, 40)]
    if min(levels) > 0.975 or max(levels) < 0.92:
        return Finding("wrong_level", dict(level=min(100 * levels[0], 99.9)))
    return None


def best_seed(run: Experiment, found: Comparison, i: int, trials: list[Trial]) -> Finding | None:
    """A side's accuracy should be that of all the seeds that were trained for it."""
    said, kept = (found.accuracy_a, found.runs_a) if i == 0 else (found.accuracy_b, found.runs_b)
    if len(trials) < 2:
        return None
    runs = run.trainer.score(trials, run.trainer.data.test).mean(axis=1)
    picked = np.size(kept) < len(runs) or np.isclose(said, runs.max())
    if picked and said > runs.mean() + 1e-9:
        return Finding("best_seed", dict(said=said, mean=runs.mean()))
    return None


def one_seed(runs: int, seeds: int) -> Finding | None:
    return Finding("one_seed", dict(runs=runs, seeds=seeds)) if seeds < runs else None


def not_on_test(script: Script, run: Experiment, sides: dict[str, Side]) -> list[Fault]:
    data = run.trainer.data
    seen = {text for text, _ in [*data.train, *data.dev]} - {text for text, _ in data.test}
    for reviews in (each for side in sides.values() for each in side.judged_on if each):
        if (share := np.mean([text in seen for text, _ in reviews])) > 0:
            return script.impossible("not_on_test", share=share)
    return []


def is_tuned(side: Side) -> bool:
    """Unless it stays at the shared rate though its own search found a better one, or had none."""
    if not side.tuned or rate_of(side.tuned[0]) != side.rate:
        return True
    scores = {point["lr"]: np.nan_to_num(point["dev"]) for point in curve_of(side.tuning)}
    return side.rate in scores and scores[side.rate] == max(scores.values())


def unfair(run: Experiment, sides: dict[str, Side]) -> Finding | None:
    untuned = [name for name, side in sides.items() if not is_tuned(side)]
    if untuned:
        id = "tunes_one_side" if len(untuned) == 1 else "tunes_neither"
        return Finding(id, dict(side=untuned[0].upper(), rate=sides[untuned[0]].rate))
    a, b = (len(side.tuning) for side in sides.values())
    if a != b:
        return Finding("unequal_tuning", dict(a=a, b=b))
    for stage in ("shared", "tuning", "tuned"):
        a, b = (
            max((trial["_trial"].epochs for trial in getattr(side, stage)), default=0)
            for side in sides.values()
        )
        if a and b and a != b:
            return Finding("unequal_epochs", dict(a=a, b=b))
    for i, side in enumerate(sides.values()):
        for found, trials in ((run.shared, side.shared), (run.tuned, side.tuned)):
            seeds = len({trial["_trial"].seed for trial in trials})
            if finding := one_seed(len(trials), seeds) or best_seed(run, found, i, trials):
                return finding
    return None


def run_seeds(function: Function, config: Config) -> Finding | None:
    """With made-up scores, it must give back every run."""
    trainer = MadeUpTrainer(checks.VALIDATION, checks.VALIDATION, by_stream=True)
    runs = np.atleast_2d(function(trainer, dict(config), 3, range(len(checks.VALIDATION))))
    said, mean = runs.mean(), checks.VALIDATION.mean()
    if finding := one_seed(len(runs), len(trainer.met)):
        return finding
    return Finding("best_seed", dict(said=said, mean=mean)) if said > mean + 0.01 else None


def find(script: Script, run: Experiment, sides: dict[str, Side]) -> list[Fault]:
    """A function's fault would show in the experiment too, and is named only once."""
    config = run.contenders[0]
    faults = [
        *not_on_test(script, run, sides),
        *script.check(
            "run_seeds(trainer, config, epochs, seeds)", run_seeds, config | {"lr": 0.01}
        ),
        *script.check("tune(trainer, config, rates, epochs, seed)", tune, config),
        *script.check("compare(correct_a, correct_b)", compare),
    ]
    return faults or script.check("experiment(knobs)", lambda _: unfair(run, sides))
