"""Is a search's winner real, and how much of its score is luck? Here higher scores are better."""

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from lecture08.search import stats

import numpy as np
import scipy


class Comparison(NamedTuple):
    """The winner against every trial."""

    gap: np.ndarray
    error: np.ndarray  # the gap's standard error
    degrees: float
    rivals: int  # among which the 5% of false alarms is shared

    @property
    def t(self) -> np.ndarray:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(np.abs(self.gap) < 1e-12, 0, self.gap / self.error)

    @property
    def p(self) -> np.ndarray:
        """One-sided, for one comparison that was planned in advance."""
        return scipy.special.stdtr(self.degrees, -self.t)

    @property
    def margin(self) -> np.ndarray:
        """The gap from which a trial is worse.

        The winner was picked from all its rivals, so each gets its share of the 5% (Bonferroni).
        Even of two trials either could have won, so it is shared by two at least.
        """
        level = (1 - stats.CONFIDENCE) / max(self.rivals, 2)
        return scipy.special.stdtrit(self.degrees, 1 - level) * self.error

    @property
    def tied(self) -> np.ndarray:
        return np.abs(self.gap) <= self.margin + 1e-12

    @property
    def better(self) -> np.ndarray:
        """The winner may be one lucky run of a setting whose repeats average less than others'."""
        return (self.gap < 0) & ~self.tied


def by_folds(folds: np.ndarray, best: int, test_to_train: float) -> Comparison:
    """Nadeau and Bengio's corrected t test on folds[trial, split].

    Folds share most of their training rows, so their scores vary less than fresh data's would.
    The second term of the variance makes up for that. The test is cautious as it is, so it is not
    also divided among the rivals: with five folds, trials 20 points apart would then tie.
    """
    differences, splits = folds[best] - folds, folds.shape[1]
    variance = differences.var(axis=1, ddof=1) * (1 / splits + test_to_train)
    return Comparison(differences.mean(axis=1), np.sqrt(variance), splits - 1, rivals=1)


def by_repeats(scores: np.ndarray, settings: Sequence[Hashable], best: int) -> Comparison | None:
    """Compare the means of repeated settings. None if the repeats show no noise to go by."""
    numbers = {setting: i for i, setting in enumerate(dict.fromkeys(settings))}
    which = np.array([numbers[setting] for setting in settings])
    counts = np.bincount(which)
    means = (np.bincount(which, scores) / counts)[which]
    degrees = len(scores) - len(counts)
    variance = np.sum((scores - means) ** 2) / max(degrees, 1)
    if degrees < 2 or len(counts) < 2 or variance < 1e-20 * np.mean(scores**2) + 1e-300:
        return None
    error = np.sqrt(variance * (1 / counts[which] + 1 / counts[which[best]]))
    return Comparison(means[best] - means, error, degrees, len(counts) - 1)


def by_size(shares: np.ndarray, best: int, size: int) -> Comparison:
    """Accuracies on `size` examples, as if each model had examples of its own. Models that share
    their examples can be told apart more finely, so this errs towards a tie."""
    pooled = (shares + shares[best]) / 2
    error = np.sqrt(2 * pooled * (1 - pooled) / size)
    return Comparison(shares[best] - shares, error, math.inf, len(shares) - 1)


def chosen_elsewhere(folds: np.ndarray, per_repeat: int) -> float:
    """Choose on all folds but one, score on that one, and average.

    Another repeat of the cross-validation holds the same rows again, so it has no say.
    """
    scores = []
    for repeat in np.split(folds, folds.shape[1] // per_repeat, axis=1):
        for left_out in range(per_repeat):
            winner = np.delete(repeat, left_out, axis=1).mean(axis=1).argmax()
            scores.append(repeat[winner, left_out])
    return float(np.mean(scores))
