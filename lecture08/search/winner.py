"""Is a search's winner real, and how much of its score is luck? Higher scores are better.

A *setting* is a configuration, and its *repeats* are the trials that ran it. `best` is the winner's
index among the trials. `test_to_train` is the size of a fold's test set over its training set's.
"""

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from lecture08.search import stats

import numpy as np
import scipy

FAR_BEHIND = 3  # A trial is far behind if it trails by this many times the winner's own range.
TOLERANCE = 1e-12  # A smaller difference between two scores is rounding error.
BARTLETT_LEVEL = 0.01  # Below this p value, the settings are taken to differ in their variance.
TOP_TRIALS = 9  # The usual variance of the folds is the median over this many of the best trials.
MIN_TRIALS_FOR_MEDIAN = 5  # With fewer trials, only the winner's own folds count.


class Comparison(NamedTuple):
    """A t test of the winner against every trial. Each array has an entry for each trial."""

    gap: np.ndarray
    error: np.ndarray  # the gap's standard error
    degrees: np.ndarray | float  # of freedom
    rivals: int  # how many comparisons share the 5% of false alarms
    far: np.ndarray | bool = False  # whether the trial is so far behind that it needs no test

    @property
    def t(self) -> np.ndarray:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(np.abs(self.gap) < TOLERANCE, 0, self.gap / self.error)

    @property
    def p(self) -> np.ndarray:
        """The one-sided p value, as if this were the only comparison and planned in advance."""
        return scipy.special.stdtr(self.degrees, -self.t)  # stdtr is Student's t distribution.

    @property
    def comparisons(self) -> int:
        """Among how many comparisons the 5% is shared (Bonferroni's correction).

        The winner was picked from all its rivals. Even of two trials either could have won.
        """
        return max(self.rivals, 2)

    @property
    def corrected_p(self) -> np.ndarray:
        return np.minimum(self.comparisons * self.p, 1)

    @property
    def margin(self) -> np.ndarray:
        """The gap from which a trial is worse. There the corrected p falls below 5%."""
        level = (1 - stats.CONFIDENCE) / self.comparisons
        return scipy.special.stdtrit(self.degrees, 1 - level) * self.error

    @property
    def tied(self) -> np.ndarray:
        """Which trials cannot be ruled out."""
        return (np.abs(self.gap) <= self.margin + TOLERANCE) & np.logical_not(self.far)

    @property
    def better(self) -> np.ndarray:
        """Which trials clearly beat the winner. Some may, if a search chose by its own rule."""
        return (self.gap < 0) & ~self.tied


def far_behind(winners_scores: np.ndarray, best_scores: np.ndarray) -> np.ndarray:
    """Which trials' best scores trail the winner's worst by several times the winner's range.

    A trial that blew up varies so much that a t test would call it tied.
    """
    return winners_scores.min() - best_scores > FAR_BEHIND * np.ptp(winners_scores) + TOLERANCE


def by_folds(folds: np.ndarray, best: int, test_to_train: float) -> Comparison:
    """Nadeau and Bengio's corrected t test on folds[trial, split].

    Folds share most of their training rows, so their scores vary less than fresh data's would.
    The second term of the variance makes up for that. The test is cautious as it is, so it is not
    also divided among the rivals: with five folds, trials 20 points apart would then tie.
    """
    differences = folds[best] - folds
    splits = folds.shape[1]
    variance = differences.var(axis=1, ddof=1) * (1 / splits + test_to_train)
    return Comparison(
        gap=differences.mean(axis=1),
        error=np.sqrt(variance),
        degrees=splits - 1,
        rivals=1,
        far=far_behind(folds[best], folds.max(axis=1)),
    )


def setting_ids(settings: Sequence[Hashable]) -> np.ndarray:
    """A number for each trial, from 0. Trials that repeat a setting get the same number."""
    ids = {setting: number for number, setting in enumerate(dict.fromkeys(settings))}
    return np.array([ids[setting] for setting in settings])


def means_over_repeats(scores: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """For each trial, the mean score of the trials that share its number in `setting_ids`."""
    # Averaging the offsets from the first repeat keeps the exact score of repeats that agree.
    _, first_trials = np.unique(ids, return_index=True)
    first_scores = scores[first_trials][ids]
    mean_offsets = np.bincount(ids, weights=scores - first_scores) / np.bincount(ids)
    return first_scores + mean_offsets[ids]


def variances_differ(sums_of_squares: np.ndarray, degrees: np.ndarray) -> bool:
    """Bartlett's test, on the settings whose repeats vary at all."""
    noisy = sums_of_squares > 0
    if noisy.sum() < 2:
        return False
    pooled = sums_of_squares.sum() / degrees[noisy].sum()
    variances = sums_of_squares[noisy] / degrees[noisy]
    statistic = np.sum(degrees[noisy] * np.log(pooled / variances))
    statistic /= 1 + np.mean(1 / degrees[noisy]) / 2  # This corrects for small samples.
    p = scipy.special.chdtrc(noisy.sum() - 1, statistic)  # the upper tail of chi-squared
    return p < BARTLETT_LEVEL


def students_errors(
    sums_of_squares: np.ndarray, counts: np.ndarray, winner: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each setting's standard error against the winner, and its degrees of freedom, if all the
    settings have the same variance."""
    degrees = (counts - 1).sum()
    mean_variances = sums_of_squares.sum() / degrees / counts
    errors = np.sqrt(mean_variances + mean_variances[winner])
    return errors, np.full(len(counts), float(degrees))


def welchs_errors(
    sums_of_squares: np.ndarray, counts: np.ndarray, winner: int
) -> tuple[np.ndarray, np.ndarray]:
    """As `students_errors`, but each setting has a variance of its own.

    A setting whose repeats show no noise gets the median variance of the others.
    """
    own_degrees = np.maximum(counts - 1, 1)
    variances = sums_of_squares / own_degrees
    noisy = sums_of_squares > 0
    variances[~noisy] = np.median(variances[noisy])
    mean_variances = variances / counts
    gap_variances = mean_variances + mean_variances[winner]
    # This is the Welch-Satterthwaite equation.
    terms = mean_variances**2 / own_degrees
    degrees = gap_variances**2 / (terms + terms[winner])
    degrees[winner] = own_degrees[winner]
    return np.sqrt(gap_variances), degrees


def by_repeats(scores: np.ndarray, settings: Sequence[Hashable], best: int) -> Comparison | None:
    """Compare the means of repeated settings. None if the repeats show no noise to go by.

    This is Student's t test, unless the settings differ in their variance. Then it is Welch's.
    """
    ids = setting_ids(settings)
    winner = ids[best]
    means = means_over_repeats(scores, ids)
    counts = np.bincount(ids)
    sums_of_squares = np.bincount(ids, weights=(scores - means) ** 2)
    repeats_agree = sums_of_squares.sum() < 1e-20 * np.sum(scores**2) + 1e-300
    has_too_few_repeats = (counts - 1).sum() < 2
    has_no_rival = len(counts) < 2
    if has_too_few_repeats or has_no_rival or repeats_agree:
        return None

    if variances_differ(sums_of_squares, counts - 1):
        errors, degrees = welchs_errors(sums_of_squares, counts, winner)
    else:
        errors, degrees = students_errors(sums_of_squares, counts, winner)

    far = np.full(len(counts), False)
    if counts[winner] > 2:  # Two runs say too little about the winner's range.
        best_scores = np.full(len(counts), -np.inf)
        np.maximum.at(best_scores, ids, scores)
        far = far_behind(scores[ids == winner], best_scores)
    return Comparison(
        gap=means[best] - means,
        error=errors[ids],
        degrees=degrees[ids],
        rivals=len(counts) - 1,
        far=far[ids],
    )


def by_size(shares: np.ndarray, best: int, size: int) -> Comparison:
    """The test of two proportions, for accuracies on `size` examples.

    It treats each model as if it had examples of its own. Models that share their examples can be
    told apart more finely, so this errs towards a tie.
    """
    pooled = (shares + shares[best]) / 2
    error = np.sqrt(2 * pooled * (1 - pooled) / size)
    return Comparison(shares[best] - shares, error, degrees=math.inf, rivals=len(shares) - 1)


def leave_one_fold_out(folds: np.ndarray, per_repeat: int) -> float:
    """The winner's score without its luck: choose on all folds but one, and score on that one.

    Each repeat of the cross-validation is taken alone, since the others hold the same rows again.
    """
    scores = []
    for repeat in np.split(folds, folds.shape[1] // per_repeat, axis=1):
        for left_out in range(per_repeat):
            winner = np.delete(repeat, left_out, axis=1).mean(axis=1).argmax()
            scores.append(repeat[winner, left_out])
    return float(np.mean(scores))


def fold_error(folds: np.ndarray, best: int, test_to_train: float) -> float:
    """The standard error of the winner's mean over its folds.

    Its own folds may agree by luck, so their variance is taken to be at least that of the best few
    trials.
    """
    trials, splits = folds.shape
    variances = folds.var(axis=1, ddof=1)
    variance = variances[best]
    if trials >= MIN_TRIALS_FOR_MEDIAN:
        top = np.argsort(-folds.mean(axis=1), kind="stable")[:TOP_TRIALS]
        variance = max(variance, np.median(variances[top]))
    return math.sqrt(variance * (1 / splits + test_to_train))


def after_choosing(score: float, error: float, degrees: float, contenders: int) -> stats.Estimate:
    """An interval for the best of several, whose lower end holds whichever of them had won."""
    lower_quantile = scipy.special.stdtrit(degrees, (1 - stats.CONFIDENCE) / 2 / contenders)
    interval = stats.t_interval(score, error**2, degrees)
    interval["low"] = float(score + lower_quantile * error)
    return interval
