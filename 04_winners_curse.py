"""The best of many validation scores is too good to be true. By how much?

A validation score is the model's true accuracy plus luck. Pick the highest of K scores, and you
tend to pick a model that was lucky: that is the winner's curse. Its score minus its true accuracy
is the "optimism". On a test set that had no part in the choice, the luck is drawn afresh, so on
average it is zero.

    python 04_winners_curse.py
    python 04_winners_curse.py --theory-only --dev-sizes 20 5000
    python 04_winners_curse.py --live
    python 04_winners_curse.py --model digits.py

"dev" is short for the validation set. The trained models are lesson 03's, which tell good reviews
from bad ones. Its flags work here too.

After Cawley and Talbot, "On Over-fitting in Model Selection..." (2010).
"""

from dataclasses import dataclass

import toy_reviews
from lecture08.chapters import winners_curse as chapter
from lecture08.chapters.winners_curse import Experiment, Optimisms, Practice
from lecture08.show.progress import track

import numpy as np


@dataclass(frozen=True)
class Knobs(chapter.Knobs):
    """Edit these, or give them as flags. --help also lists the shared ones, such as --seed."""

    accuracy: float = 0.8  # the true accuracy of every model in the theory
    dev_sizes: tuple[int, ...] = (50, 100, 200, 1000)  # n: examples in the validation set
    candidates: tuple[int, ...] = (1, 4, 16, 64, 256, 1000)  # K: models to choose from
    draws: int = 2000  # simulated validation sets
    pool: int = 10_000  # fresh reviews that stand in for the truth
    theory_only: bool = False  # train nothing
    live: bool = False  # open a window with sliders
    model: str = ""  # a model file, such as digits.py, to tune in place of the GRU


def optimism(dev_scores: np.ndarray, truth: np.ndarray) -> float:
    """Pick the best model on validation. How much better does it look there than it is?"""
    winner = dev_scores.argmax()
    return dev_scores[winner] - truth[winner]


def optimism_on_test(dev_scores: np.ndarray, test_scores: np.ndarray, truth: np.ndarray) -> float:
    """The same choice, but report the winner's test score."""
    winner = dev_scores.argmax()
    return test_scores[winner] - truth[winner]


def equal_models(knobs: Knobs, size: int, rng: np.random.Generator) -> Optimisms:
    """In theory: every model is equally good, so the winner is only the luckiest."""
    truth = np.full(max(knobs.candidates), knobs.accuracy)
    found: Optimisms = {count: [] for count in knobs.candidates}  # K -> the optimism in each draw
    for _ in range(knobs.draws):
        right_answers = rng.binomial(size, knobs.accuracy, len(truth))  # one number for each model
        dev_scores = right_answers / size
        for count in knobs.candidates:
            found[count].append(optimism(dev_scores[:count], truth[:count]))
    return found


def sample_scores(correct: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Each model's accuracy on the same `size` examples, drawn at random from the pool."""
    examples = rng.integers(len(correct), size=size)
    right_answers = correct.take(examples, axis=0).sum(axis=0)  # take picks those rows
    return right_answers / size


def trained_models(
    knobs: Knobs, correct: np.ndarray, size: int, rng: np.random.Generator
) -> Optimisms:
    """In practice. correct[example, model] is 1 where a model gets an example of the pool right."""
    truth = correct.mean(axis=0)  # the accuracy on the whole pool
    # Each K that we have enough models for, and then all of them.
    counts = [count for count in knobs.candidates if count < len(truth)] + [len(truth)]
    found: Optimisms = {count: [] for count in counts}
    for _ in range(knobs.draws):
        dev_scores = sample_scores(correct, size, rng)
        shuffled = rng.permutation(len(truth))
        for count in counts:
            models = shuffled[:count]  # K models, picked at random
            found[count].append(optimism(dev_scores[models], truth[models]))
    return found


def with_a_test_set(
    knobs: Knobs, correct: np.ndarray, size: int, rng: np.random.Generator
) -> tuple[list[float], list[float]]:
    """The optimism of a test score: if the test set only judges, and if it also chooses."""
    truth = correct.mean(axis=0)
    untouched, chosen_on_test = [], []
    for _ in range(knobs.draws):
        dev_scores = sample_scores(correct, size, rng)
        test_scores = sample_scores(correct, size, rng)
        untouched.append(optimism_on_test(dev_scores, test_scores, truth))
        chosen_on_test.append(optimism(test_scores, truth))  # the mistake
    return untouched, chosen_on_test


def experiment(knobs: Knobs) -> Experiment:
    rng = np.random.default_rng(knobs.seed)
    theory = {size: equal_models(knobs, size, rng) for size in track(knobs.dev_sizes, knobs.lang)}
    if knobs.theory_only:
        return Experiment(theory)

    # Train lesson 03's models, and let each answer a large pool of examples that it has not seen.
    models = chapter.train_models(knobs, toy_reviews)
    if not models.finished:  # every trial diverged
        return Experiment(theory, models)
    found = {}
    for size in track(knobs.dev_sizes, knobs.lang):  # track shows a progress bar
        found[size] = trained_models(knobs, models.correct, size, rng)
    untouched, chosen_on_test = with_a_test_set(knobs, models.correct, min(knobs.dev_sizes), rng)
    return Experiment(theory, models, Practice(found, untouched, chosen_on_test))


if __name__ == "__main__":  # the chapter reads the flags, runs the experiment, and reports on it
    chapter.present(Knobs, experiment)
