"""Who wins a search, who cannot be ruled out, and what to expect on fresh data.

A trial is *tied* if a test cannot show that it is worse than the winner, which does not make it as
good. A *rival* is a tied trial that is not a repeat of the winner's configuration. `best` is the
winner's index among the trials, from 0.
"""

import math
from collections.abc import Hashable
from typing import Literal, NamedTuple, NotRequired, TypedDict

from lecture08.files import log_columns
from lecture08.files.log_folds import times_of
from lecture08.files.search_log import SearchLog
from lecture08.knobs import Range
from lecture08.search import stats, winner
from lecture08.search.space import Config, identity, is_number
from lecture08.search.stats import Estimate
from lecture08.search.winner import Comparison

import numpy as np

TOP_TRIALS = 15  # The results list this many of the best trials.
ENOUGH_FOLDS = 5  # With fewer folds, a test that separates almost nothing is called too weak.
CLOSE = 0.01  # A cheaper trial is named only if it trails the winner by at most this share.
CHEAPER_SHARE = 0.75  # It must also take at most this share of the winner's time,
MIN_SECONDS_SAVED = 1  # and save this much.

# A score whose name has one of these words is no accuracy or error rate.
NOT_SHARES = "loss logloss mse rmse mae squared absolute nll perplexity r2"
# A score whose name has one of these words cannot be below 0.
NEVER_NEGATIVE = "acc accuracy error loss f1 auc"


class Ranked(TypedDict):
    """One trial, and how it compares with the winner."""

    row: int
    trial: int | None  # the tool's own number
    score: float
    mean: float  # of its configuration's repeats
    runs: int  # of its configuration
    config: Config
    t: float | None  # against the winner
    p: float | None  # one-sided
    corrected_p: float | None  # allows for the winner's having been picked; tied from 0.05 up
    margin: float | None  # how far the trial may trail and still be tied


class Evidence(TypedDict):
    """What the comparison with the winner rests on."""

    kind: Literal["folds", "repeats", "dev_size", "stderr", "none"]
    splits: NotRequired[int]
    folds: NotRequired[int]  # in one repeat
    assumed: NotRequired[bool]  # whether that is a guess
    test_to_train: NotRequired[float]
    overlap: NotRequired[bool]  # whether the test sets of one repeat share rows
    comparisons: NotRequired[int]  # that share the 5% of false alarms
    too_few: NotRequired[bool]  # whether the folds are too few to tell the trials apart


class Cheapest(TypedDict):
    """The trial to take if time matters."""

    row: int
    score: float
    column: str  # that holds the times
    time: float
    winners_time: float


class Standing(TypedDict):
    best: Ranked
    top: list[Ranked]
    evidence: Evidence
    tied: list[int] | None  # the rows that cannot be ruled out, if the log can say
    own_repeats: list[int]  # the other rows that have the winner's configuration
    better: list[int]  # rows that are clearly better than one that the search's own rule chose
    weakest_tied: float | None  # the worst score of the winner's rivals
    cheapest: Cheapest | None
    corrected: float | None  # the winner's score without the luck of being chosen
    corrected_interval: Estimate | None
    mean_interval: Estimate | None  # of the winning configuration, over its repeats
    test_score: float | None
    _tied_rivals: list[int]  # the tied rows, less the winner's own repeats
    _luckiest: Ranked  # the best single run
    _noise: float | None  # the standard deviation of one trial's score


class Sizes(NamedTuple):
    """What the user has said of the validation."""

    dev_size: int | None
    cv_folds: int | None


class Noise(NamedTuple):
    """How noisy the scores are, by the best evidence that the log has."""

    comparison: Comparison | None
    evidence: Evidence
    error: float = 0  # the standard error of the winner's score
    degrees: float = math.inf  # of freedom, of that error


class Table(NamedTuple):
    """A log's trials as arrays, each with an entry for each trial. Higher scores are better."""

    scores: np.ndarray
    ids: np.ndarray  # equal for the repeats of a configuration
    means: np.ndarray  # over those repeats
    folds: np.ndarray | None  # [trial, split], also averaged over those repeats


def could_be_shares(log: SearchLog) -> bool:
    """Whether the score could be an accuracy or an error rate, as a fraction or in per cents."""
    scores = log.trials.scores
    return (
        not log_columns.has_word(log.score, NOT_SHARES)
        and scores.min() >= 0
        and scores.max() <= 100
    )


def accuracy_scale(log: SearchLog) -> int:
    """What a perfect accuracy is in this log: 1, or 100 if the scores are in per cents."""
    return 1 if log.trials.scores.max() <= 1 else 100


def settings_of(log: SearchLog) -> list[Hashable]:
    """For each trial, something that only its repeats share."""
    if not (log.hyperparameters or log.finished):
        return list(log.trials.rows)  # Nothing says that two trials were alike.
    groups = log.groups or [""] * len(log.trials.rows)
    labels = [identity(config) for config in log.trials.configs]
    return list(zip(groups, labels, strict=True))


def table_of(log: SearchLog) -> Table:
    scores = log.sign * log.trials.scores
    ids = winner.setting_ids(settings_of(log))
    folds = None
    if log.folds.scores is not None:
        by_split = log.sign * log.folds.scores.T
        folds = np.transpose([winner.means_over_repeats(split, ids) for split in by_split])
    return Table(scores, ids, winner.means_over_repeats(scores, ids), folds)


def best_first(log: SearchLog, table: Table, chosen: int | None) -> list[int]:
    """The trials' indices: the `chosen` row, and then the configurations by their mean.

    The repeats of a configuration stand together, with the best run first.
    """
    not_chosen = np.array([row != chosen for row in log.trials.rows])
    # lexsort goes by its last key first.
    return np.lexsort([-table.scores, table.ids, -table.means, not_chosen]).tolist()


def guess_folds(splits: int) -> int:
    """The folds in one repeat, for a log that does not say."""
    if splits > 10:  # More splits than ten are probably repeats of 10 or 5 folds.
        for folds in (10, 5):
            if splits % folds == 0:
                return folds
    return splits


def evidence_of_folds(log: SearchLog, splits: int, given_folds: int | None) -> Evidence:
    """How the folds were made: as the user says, else as the splitter says, else by a guess."""
    splitter = log.source.splits
    if splitter and not given_folds:
        folds = splitter.folds
        test_to_train = splitter.test_to_train
    else:
        folds = given_folds or guess_folds(splits)
        test_to_train = 1 / (folds - 1)
    return Evidence(
        kind="folds",
        splits=splits,
        folds=folds,
        assumed=not (given_folds or splitter),
        test_to_train=test_to_train,
        overlap=bool(splitter and splitter.overlap),
    )


def noise_from_folds(log: SearchLog, folds: np.ndarray, best: int, sizes: Sizes) -> Noise:
    splits = folds.shape[1]
    evidence = evidence_of_folds(log, splits, sizes.cv_folds)
    comparison = winner.by_folds(folds, best, evidence["test_to_train"])
    error = winner.fold_error(folds, best, evidence["test_to_train"])
    return Noise(comparison, evidence, error, degrees=splits - 1)


def noise_from_repeats(log: SearchLog, table: Table, best: int) -> Noise:
    comparison = winner.by_repeats(table.scores, settings_of(log), best)
    if comparison is None:
        return Noise(None, Evidence(kind="none"))
    # The winner's gap to itself is one between two such means, so it has twice the variance.
    error = comparison.error[best] / math.sqrt(2)
    degrees = np.ravel(comparison.degrees)[best]
    return Noise(comparison, Evidence(kind="repeats"), error, degrees)


def noise_from_size(log: SearchLog, table: Table, best: int, size: int, repeats: Noise) -> Noise:
    """The noise of an accuracy on `size` examples, added to any that the `repeats` show."""
    scale = accuracy_scale(log)
    accuracies = table.means / scale
    if log.sign < 0:  # These are error rates, which the table holds as negative numbers.
        accuracies += 1
    comparison = winner.by_size(accuracies, best, size)
    seed_errors = repeats.comparison.error if repeats.comparison else 0
    comparison = comparison._replace(
        gap=scale * comparison.gap, error=np.hypot(scale * comparison.error, seed_errors)
    )
    # Agresti and Coull's two more hits and two more misses give even a perfect score some noise.
    accuracy = (accuracies[best] * size + 2) / (size + 4)
    error = math.hypot(scale * stats.share_noise(accuracy, size), repeats.error)
    return Noise(comparison, Evidence(kind="dev_size"), error)


def noise_from_column(table: Table, best: int, errors: np.ndarray, repeats: Noise) -> Noise:
    """Each trial's own standard error on the validation set, added to any that `repeats` show."""
    errors = winner.means_over_repeats(errors, table.ids)
    seed_errors = repeats.comparison.error if repeats.comparison else 0
    gap_errors = np.hypot(np.hypot(errors, errors[best]), seed_errors)
    gaps = table.means[best] - table.means
    comparison = Comparison(gaps, gap_errors, degrees=math.inf, rivals=len(gaps) - 1)
    return Noise(comparison, Evidence(kind="stderr"), math.hypot(errors[best], repeats.error))


def noise_of(log: SearchLog, table: Table, best: int, sizes: Sizes) -> Noise:
    """Go by the folds if there are any, else by the validation set's noise and the repeats."""
    if table.folds is not None:
        return noise_from_folds(log, table.folds, best, sizes)
    repeats = noise_from_repeats(log, table, best)
    if sizes.dev_size:
        return noise_from_size(log, table, best, sizes.dev_size, repeats)
    if column := log.source.find(log_columns.STANDARD_ERROR):
        errors = log.column(column)
        if all(is_number(error) and error >= 0 for error in errors):
            return noise_from_column(table, best, np.array(errors, float), repeats)
    return repeats


def limits_of(log: SearchLog) -> Range:
    """The lowest and highest value that the score can take, going by its name and its values."""
    scores = log.trials.scores
    floor, ceiling = -math.inf, math.inf
    if scores.min() >= 0 and (log.sign < 0 or log_columns.has_word(log.score, NEVER_NEGATIVE)):
        floor = 0
    if log.sign > 0:
        # A negated error ends at 0, a share or an R² at 1, and a share in per cents at 100.
        ceilings = [0, 1, 100] if log_columns.has_word(log.score, log_columns.SHARES) else [0, 1]
        ceiling = min((value for value in ceilings if scores.max() <= value), default=math.inf)
    return floor, ceiling


def in_units(log: SearchLog, estimate: Estimate) -> Estimate:
    """Turn an estimate in which higher is better back into the score's own units.

    Its interval is cut to the values that the score can take.
    """
    floor, ceiling = limits_of(log)
    low, high = sorted([log.sign * estimate["low"], log.sign * estimate["high"]])
    return Estimate(
        value=log.sign * estimate["value"], low=max(low, floor), high=min(high, ceiling)
    )


def corrected_score(table: Table, best: int, noise: Noise) -> float | None:
    """The winner's score without its luck. That takes folds whose test sets do not overlap."""
    if table.folds is None or noise.evidence["overlap"]:
        return None
    held_out_score = winner.leave_one_fold_out(table.folds, noise.evidence["folds"])
    return min(held_out_score, table.means[best])


def fresh_data_interval(
    log: SearchLog, score: float, corrected: float | None, noise: Noise, contenders: int
) -> Estimate | None:
    """What to expect of the winner on fresh data, in the score's own units."""
    # In halving the earlier cuts chose too, and the last rung does not show their luck.
    if log.first_rung or not noise.error:
        return None
    if corrected is None:
        interval = winner.after_choosing(score, noise.error, noise.degrees, contenders)
    else:  # The interval reaches from below the corrected score to above the winner's own.
        interval = stats.t_interval(corrected, noise.error**2, noise.degrees)
        interval["high"] = stats.t_interval(score, noise.error**2, noise.degrees)["high"]
    return in_units(log, interval)


def mean_interval_of(
    log: SearchLog, table: Table, runs: list[int], noise: Noise
) -> Estimate | None:
    """The mean of the winner's `runs`, in the score's own units. None if they all agree."""
    scores = table.scores[runs]
    if np.ptp(scores) == 0:
        return None
    if log.folds.by_row:  # The runs are folds, which are not independent as seeds are.
        return in_units(log, stats.t_interval(table.means[runs[0]], noise.error**2, noise.degrees))
    return in_units(log, stats.mean_interval(scores))


def close_gap(log: SearchLog, winners_score: float) -> float:
    """How far a trial may trail and still be close: one point of a share, or else 1%."""
    is_share = could_be_shares(log) and (
        log_columns.has_word(log.score, log_columns.SHARES)
        or (log.sign > 0 and accuracy_scale(log) == 1)
    )
    return CLOSE * (accuracy_scale(log) if is_share else abs(winners_score))


def cheapest_of(log: SearchLog, table: Table, best: int, rivals: list[int]) -> Cheapest | None:
    """The quickest rival that scores close to the winner and saves enough, or else the winner.

    That a rival is tied is not enough, since the test is weak and the quickest are often the worst.
    None without rivals or a column of times.
    """
    if not rivals:
        return None
    timing = times_of(log.source, log.trials.rows, log.hyperparameters + log.constant)
    if timing is None:
        return None
    column, times = timing
    times = winner.means_over_repeats(times, table.ids)
    lowest_score = table.means[best] - close_gap(log, table.means[best]) - winner.TOLERANCE
    longest_time = min(CHEAPER_SHARE * times[best], times[best] - MIN_SECONDS_SAVED)
    cheaper = [
        trial
        for trial in rivals
        if table.means[trial] >= lowest_score and times[trial] <= longest_time
    ]
    quickest = min(cheaper, key=lambda trial: times[trial], default=best)
    return Cheapest(
        row=log.trials.rows[quickest],
        score=log.sign * table.means[quickest],
        column=column,
        time=times[quickest],
        winners_time=times[best],
    )


def winners_test_score(log: SearchLog, runs: list[int]) -> float | None:
    """The mean test score of the winner's `runs`, or else the number that the user gave."""
    if log.test_score and log.is_held_out(log.test_score):
        column = log.column(log.test_score)
        scores = [column[run] for run in runs if is_number(column[run])]
        if scores:
            return float(np.mean(scores))
    return log.given_test_score


def ranked(log: SearchLog, table: Table, trial: int, comparison: Comparison | None) -> Ranked:
    """One trial's entry in the results. Without a `comparison`, it has no test statistics."""
    t = p = corrected_p = margin = None
    if comparison:
        t = comparison.t[trial]
        p = comparison.p[trial]
        is_far_behind = np.broadcast_to(comparison.far, len(table.scores))[trial]
        if not is_far_behind:
            corrected_p = comparison.corrected_p[trial]
            margin = comparison.margin[trial]
    row = log.trials.rows[trial]
    return Ranked(
        row=row,
        trial=log.number_of(row),
        score=log.trials.scores[trial],
        mean=log.sign * table.means[trial],
        runs=np.bincount(table.ids)[table.ids[trial]],
        config=log.trials.configs[trial],
        t=t,
        p=p,
        corrected_p=corrected_p,
        margin=margin,
    )


def standing_of(log: SearchLog, sizes: Sizes, chosen: int | None) -> Standing:
    """Compare the winner with every other trial.

    The winner is the row that was `chosen`, or else the configuration with the best mean.
    """
    table = table_of(log)
    order = best_first(log, table, chosen)
    best = order[0]
    winners_runs = [trial for trial in order if table.ids[trial] == table.ids[best]]
    noise = noise_of(log, table, best, sizes)
    comparison, evidence = noise.comparison, noise.evidence

    tied: list[int] = []
    better: list[int] = []
    noise_std = None
    if comparison:
        evidence["comparisons"] = comparison.comparisons
        is_tied, is_better = comparison.tied, comparison.better
        tied = [trial for trial in order[1:] if is_tied[trial]]
        better = [trial for trial in order if is_better[trial]]
        # A gap between two scores has twice the variance of one.
        noise_std = float(np.median(comparison.error)) / math.sqrt(2)
    rivals = [trial for trial in tied if table.ids[trial] != table.ids[best]]
    if evidence["kind"] == "folds" and evidence["splits"] < ENOUGH_FOLDS:
        # So few folds say little if they leave most of the other trials tied.
        others = len(order) - len(winners_runs)
        evidence["too_few"] = len(rivals) > max(others / 2, 3)
    can_tell = comparison is not None and not evidence.get("too_few")

    corrected = corrected_score(table, best, noise)
    contenders = 1 + len(set(table.ids[rivals]))
    luckiest = max(order, key=lambda trial: table.scores[trial])

    def entry(trial: int) -> Ranked:
        return ranked(log, table, trial, None if trial == best else comparison)

    def rows_of(trials: list[int]) -> list[int]:
        return [log.trials.rows[trial] for trial in trials]

    return Standing(
        best=entry(best),
        top=[entry(trial) for trial in order[:TOP_TRIALS]],
        evidence=evidence,
        tied=rows_of(tied) if can_tell else None,
        own_repeats=rows_of(winners_runs[1:]),
        better=rows_of(better),
        weakest_tied=log.sign * table.means[rivals].min() if rivals and can_tell else None,
        cheapest=cheapest_of(log, table, best, rivals) if can_tell else None,
        corrected=None if corrected is None else log.sign * corrected,
        corrected_interval=fresh_data_interval(
            log, table.means[best], corrected, noise, contenders
        ),
        mean_interval=mean_interval_of(log, table, winners_runs, noise),
        test_score=winners_test_score(log, winners_runs),
        _tied_rivals=rows_of(rivals) if can_tell else [],
        _luckiest=entry(luckiest),
        _noise=noise_std,
    )
