"""Which trials are a contender's shared runs, its tuning and its tuned runs.

A student may reorder the script, so a trial's role is read from its score, never from its turn.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from lecture08.engine.gru_trainer import GRUTrainer, Scoring, Trial
from lecture08.files.reviews import Reviews
from lecture08.search.space import Config, rounded

import numpy as np


class Side(NamedTuple):
    """The trials that the script asked for, for one contender."""

    shared: list[Trial]
    tuning: list[Trial]
    tuned: list[Trial]
    rate: float  # the shared one
    judged_on: list[Reviews]  # in each comparison


def rate_of(trial: Trial) -> float:
    return trial["_trial"].lr


def is_about(trial: Trial, own: Config, other: Config) -> bool:
    """Whether a trial has this contender's values, wherever the two differ."""
    differing = [name for name in own | other if own.get(name) != other.get(name) and name != "lr"]
    return all(rounded(dict(trial)).get(name) == rounded(own).get(name) for name in differing)


def batches_of(trainer: GRUTrainer, own: Config, other: Config, size: int) -> list[Scoring]:
    """A contender's scored runs at one rate. Those that were scored one by one are put together."""
    batches, singles = [], defaultdict(list)
    for trials, reviews, accuracies in trainer.scorings:
        mine = [i for i, trial in enumerate(trials) if is_about(trial, own, other)]
        rates = {rate_of(trials[i]) for i in mine}
        if len(mine) == 1:
            singles[rates.pop(), id(reviews)].append(
                (trials[mine[0]], reviews, accuracies[mine[0]])
            )
        elif len(rates) == 1:
            batches.append(Scoring([trials[i] for i in mine], reviews, accuracies[mine]))
    for runs in singles.values():
        for start in range(0, len(runs), size):
            some, on, scores = zip(*runs[start : start + size], strict=True)
            batches.append(Scoring(list(some), on[0], np.array(scores)))
    return batches


def behind(runs: np.ndarray, batches: Sequence[Scoring], taken: set[int], rate: float) -> Scoring:
    """The batch that has these scores. Of equals it is one at `rate`, and then the first."""

    def fit(batch: Scoring) -> tuple[int, bool, bool]:
        found = np.isclose(np.ravel(runs)[:, None], batch.accuracies).any(axis=1)
        at_rate = bool(np.isclose(rate_of(batch.trials[0]), rate))
        return found.sum(), len(batch.trials) > 1, at_rate

    free = [batch for batch in batches if id(batch.trials[0]) not in taken]
    batch = max(free or batches, key=fit, default=Scoring([], [], np.array([])))
    taken.update(map(id, batch.trials))
    return batch


def with_their_seeds(trainer: GRUTrainer, trials: list[Trial], own: Config, other: Config) -> list:
    """A script may score only some of the seeds that it trained in one call."""
    scored, found = set(map(id, trials)), {id(trial): trial for trial in trials}
    for call in trainer.history:
        mine = [trial for trial in call if is_about(trial, own, other)]
        if scored & set(map(id, mine)) and len(set(map(rate_of, mine))) == 1:
            found |= {id(trial): trial for trial in mine}
    return list(found.values())


def for_twins(calls: list[list[Trial]], tuned: Sequence[list[Trial]]) -> list[list[Trial]]:
    """Equal contenders' searches differ only in their results. Each gets the one it follows."""

    def follows(search: list[Trial], runs: list[Trial]) -> bool:
        best = max(search, key=lambda trial: np.nan_to_num(trial["dev"]), default=None)
        return bool(best and runs and rate_of(best) == rate_of(runs[0]))

    middle = (len(calls) + 1) // 2
    halves = [[t for call in half for t in call] for half in (calls[:middle], calls[middle:])]
    return max(halves, halves[::-1], key=lambda searches: sum(map(follows, searches, tuned)))


def roles_of(
    trainer: GRUTrainer,
    contenders: tuple[Config, Config],
    shared: Sequence[np.ndarray],
    tuned: Sequence[np.ndarray],
    shared_rate: float,
) -> dict[str, Side]:
    """`shared` and `tuned` hold the scores of A's runs and of B's, in each comparison."""
    pairs = contenders, contenders[::-1]
    taken: set[int] = set()
    batches = [batches_of(trainer, *pairs[i], np.size(shared[i])) for i in (0, 1)]
    first = [behind(shared[i], batches[i], taken, shared_rate) for i in (0, 1)]
    last = [behind(tuned[i], batches[i], taken, np.nan) for i in (0, 1)]
    before = [with_their_seeds(trainer, first[i].trials, *pairs[i]) for i in (0, 1)]
    after = [with_their_seeds(trainer, last[i].trials, *pairs[i]) for i in (0, 1)]

    compared = {id(trial) for trials in before + after for trial in trials}
    searches = [  # a search's winner may be compared too
        call
        if len(set(map(rate_of, call))) > 1 and not compared.issuperset(map(id, call))
        else [trial for trial in call if id(trial) not in compared]
        for call in trainer.history
    ]
    tuning = [[t for call in searches for t in call if is_about(t, *pair)] for pair in pairs]
    if tuning[0] and is_about(tuning[0][0], *pairs[1]):
        tuning = for_twins([call for call in searches if call], after)
    return {
        name: Side(
            shared=before[i],
            tuning=tuning[i],
            tuned=after[i],
            rate=rate_of(before[i][0]) if before[i] else shared_rate,
            judged_on=[first[i].reviews, last[i].reviews],
        )
        for i, name in enumerate("ab")
    }
