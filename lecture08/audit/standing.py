"""Who wins a search, who cannot be told from the winner, and what to expect on fresh data."""

import math
from collections.abc import Hashable
from typing import NamedTuple, NotRequired, TypedDict

from lecture08.files import log_columns
from lecture08.files.log_folds import times_of
from lecture08.files.search_log import SearchLog
from lecture08.search import stats, winner
from lecture08.search.space import Config, identity, is_number
from lecture08.search.stats import Estimate
from lecture08.search.winner import Comparison

import numpy as np

SHOWN = 15  # of the best trials
ENOUGH_FOLDS = 5  # with fewer, a test that separates almost nothing is called too weak


class Ranked(TypedDict):
    row: int
    trial: int | None  # the tool's own number
    score: float
    mean: float  # of its configuration's repeats
    runs: int  # of its configuration
    config: Config
    t: float | None  # against the winner
    p: float | None  # one-sided
    margin: float | None  # how far the trial may trail and still be tied


class Evidence(TypedDict):
    """What the comparison with the winner rests on."""

    kind: str  # "folds", "repeats", "dev_size" or "none"
    splits: NotRequired[int]
    folds: NotRequired[int]  # in one repeat
    assumed: NotRequired[bool]  # whether that is a guess
    test_to_train: NotRequired[float]
    overlap: NotRequired[bool]  # whether the test sets of one repeat share rows
    too_few: NotRequired[bool]  # folds, to tell the trials apart


class Cheapest(TypedDict):
    row: int
    column: str
    time: float
    winners_time: float


class Standing(TypedDict):
    best: Ranked
    top: list[Ranked]
    evidence: Evidence
    tied: list[int] | None
    own_repeats: list[int]  # the other rows that have the winner's configuration
    better: list[int]  # rows that are clearly better than one that the search's own rule chose
    cheapest: Cheapest | None  # of the winner and those tied with it
    corrected: float | None
    corrected_interval: Estimate | None
    mean_interval: Estimate | None  # of the winning configuration, over its repeats
    test_score: float | None
    _luckiest: Ranked  # the best single run
    _noise: float | None  # of one trial's score


class Sizes(NamedTuple):
    """What the user has said of the validation."""

    dev_size: int | None
    cv_folds: int | None


class Noise(NamedTuple):
    comparison: Comparison | None
    evidence: Evidence
    error: float = 0  # the standard error of the winner's score
    degrees: float = math.inf


def could_be_shares(log: SearchLog) -> bool:
    others = "loss logloss mse rmse mae squared absolute nll perplexity r2"
    scores = log.trials.scores
    return not log_columns.has(log.score, others) and scores.min() >= 0 and scores.max() <= 100


def settings_of(log: SearchLog) -> list[Hashable]:
    """For each trial, something that only its repeats share."""
    if not (log.hyperparameters or log.finished):  # then nothing says that two trials were alike
        return list(log.trials.rows)
    groups = log.groups or [""] * len(log.trials.rows)
    labels = [identity(config) for config in log.trials.configs]
    return list(zip(groups, labels, strict=True))


def about_folds(log: SearchLog, splits: int, asked: int | None) -> Evidence:
    known = log.source.splits
    folds = next((k for k in (10, 5) if splits > 10 and splits % k == 0), splits)
    folds = asked or (known.folds if known else folds)
    return Evidence(
        kind="folds",
        splits=splits,
        folds=folds,
        assumed=not (asked or known),
        test_to_train=known.test_to_train if known and not asked else 1 / (folds - 1),
        overlap=bool(known and known.overlap),
    )


def noise_of(
    log: SearchLog, folds: np.ndarray | None, means: np.ndarray, best: int, sizes: Sizes
) -> Noise:
    """`folds` and `means` are averaged over repeats, and better when higher."""
    if folds is not None:
        evidence = about_folds(log, folds.shape[1], sizes.cv_folds)
        ratio = evidence["test_to_train"]
        error = winner.fold_error(folds, best, ratio)
        return Noise(winner.by_folds(folds, best, ratio), evidence, error, folds.shape[1] - 1)
    repeated = winner.by_repeats(log.sign * log.trials.scores, settings_of(log), best)
    seeds = repeated.error[best] / math.sqrt(2) if repeated else 0
    if size := sizes.dev_size:
        whole = 1 if log.trials.scores.max() <= 1 else 100
        shares = means / whole + (log.sign < 0)
        found = winner.by_size(shares, best, size)
        errors = np.hypot(whole * found.error, repeated.error if repeated else 0)
        share = (shares[best] * size + 2) / (size + 4)  # a perfect score has noise too
        error = math.hypot(whole * math.sqrt(share * (1 - share) / size), seeds)
        return Noise(
            found._replace(gap=whole * found.gap, error=errors), Evidence(kind="dev_size"), error
        )
    if not repeated:
        return Noise(None, Evidence(kind="none"))
    return Noise(repeated, Evidence(kind="repeats"), seeds, np.ravel(repeated.degrees)[best])


def in_units(log: SearchLog, estimate: Estimate) -> Estimate:
    """From higher is better, back to the score's own units and within what a share can be."""
    low, high = sorted([log.sign * estimate["low"], log.sign * estimate["high"]])
    if log.trials.scores.min() >= 0 and log_columns.has(
        log.score, "acc accuracy error loss f1 auc"
    ):
        low = max(low, 0)
    known = log.source.splits or log_columns.direction_of(log.score)  # "value" may be anything
    if known and log.sign > 0 and could_be_shares(log) and log.trials.scores.max() <= 1:
        high = min(high, 1)
    return Estimate(value=log.sign * estimate["value"], low=low, high=high)


def on_fresh_data(
    noise: Noise, folds: np.ndarray | None, score: float, contenders: int
) -> tuple[float | None, Estimate | None]:
    """The winner's score without its luck, where folds allow an estimate, and its interval."""
    if not noise.comparison:
        return None, None
    degrees = noise.degrees
    if folds is None or noise.evidence["overlap"]:
        found = winner.after_choosing(score, noise.error, degrees, contenders)
        return None, found if noise.error else None
    corrected = min(winner.chosen_elsewhere(folds, noise.evidence["folds"]), score)
    low, high = (stats.t_interval(each, noise.error**2, degrees) for each in (corrected, score))
    return corrected, (low | {"high": high["high"]}) if noise.error else None


def cheapest_of(log: SearchLog, best: int, rivals: list[int], which: np.ndarray) -> Cheapest | None:
    if not rivals or not (
        found := times_of(log.source, log.trials.rows, log.hyperparameters + log.constant)
    ):
        return None
    times = winner.means_of(found[1], which)
    i = min([best, *rivals], key=times.__getitem__)
    return Cheapest(
        row=log.trials.rows[i], column=found[0], time=times[i], winners_time=times[best]
    )


def standing_of(log: SearchLog, sizes: Sizes, chosen: int | None) -> Standing:
    """The winner is the row that was `chosen`, or else the configuration with the best mean."""
    rows, configs, scores = log.trials
    which = winner.numbered(settings_of(log))
    means, counts = winner.means_of(log.sign * scores, which), np.bincount(which)[which]
    order = np.lexsort(
        [-log.sign * scores, which, -means, np.not_equal(rows, chosen or 0)]
    ).tolist()
    best, folds = order[0], log.folds.scores
    if folds is not None:
        folds = np.transpose([winner.means_of(log.sign * fold, which) for fold in folds.T])
    noise = noise_of(log, folds, means, best, sizes)
    comparison, evidence = noise.comparison, noise.evidence

    def ranked(i: int) -> Ranked:
        t = p = margin = None
        if comparison and i != best:
            t, p = comparison.t[i], comparison.p[i]
            margin = None if np.broadcast_to(comparison.far, len(rows))[i] else comparison.margin[i]
        return Ranked(
            row=rows[i],
            trial=log.number_of(rows[i]),
            score=scores[i],
            mean=log.sign * means[i],
            runs=counts[i],
            config=configs[i],
            t=t,
            p=p,
            margin=margin,
        )

    is_tied = comparison.tied if comparison else np.full(len(rows), False)
    is_better = comparison.better if comparison else is_tied
    own = [i for i in order if which[i] == which[best]]
    rivals = [i for i in order if is_tied[i] and which[i] != which[best]]
    if evidence.get("splits", ENOUGH_FOLDS) < ENOUGH_FOLDS:
        evidence["too_few"] = len(rivals) > max((len(rows) - len(own)) / 2, 3)
    can_tell = comparison and not evidence.get("too_few")
    corrected, interval = on_fresh_data(noise, folds, means[best], 1 + len(set(which[rivals])))
    if log.first_rung:  # the earlier cuts chose too, and the last rung does not show their luck
        interval = None
    tests = [log.source.columns[log.test_score][rows[i] - 1] for i in own if log.test_score]
    tests = list(filter(is_number, tests))
    repeats = log.sign * scores[own]
    spread = stats.mean_interval(repeats)
    if log.folds.by_row:  # folds are not independent, as seeds are
        spread = stats.t_interval(means[best], noise.error**2, noise.degrees)
    return Standing(
        best=ranked(best),
        top=[ranked(i) for i in order[:SHOWN]],
        evidence=evidence,
        tied=[rows[i] for i in order[1:] if is_tied[i]] if can_tell else None,
        own_repeats=[rows[i] for i in own[1:]],
        better=[rows[i] for i in order if is_better[i]],
        cheapest=cheapest_of(log, best, rivals, which) if can_tell else None,
        corrected=None if corrected is None else log.sign * corrected,
        corrected_interval=interval and in_units(log, interval),
        mean_interval=in_units(log, spread) if np.ptp(repeats) else None,
        test_score=float(np.mean(tests)) if tests else log.given_test_score,
        _luckiest=ranked(max(order, key=lambda i: log.sign * scores[i])),
        _noise=float(np.median(comparison.error)) / math.sqrt(2) if comparison else None,
    )
