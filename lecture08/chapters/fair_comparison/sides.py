"""Work out what each trial of lesson 10's script was for.

A trial belongs to contender A or B. It is one of the runs at the shared learning rate, part of the
tuning, or one of the runs at the tuned rate. A student may reorder the script, so the order of
the trainer's calls cannot tell which. Instead, the accuracies in the script's two comparisons are
matched with those that the trainer gave out. The trials that are left over are the tuning.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from lecture08.engine.protocol import DEFAULTS, Examples, Scoring, Trainer, Trial
from lecture08.search.space import Config, rounded

import numpy as np


class Side(NamedTuple):
    """The trials that the script asked for, for one contender."""

    shared: list[Trial]  # the runs at the shared learning rate
    tuning: list[Trial]
    tuned: list[Trial]  # the runs at the rate that tuning chose
    shared_rate: float
    scored_on: list[Examples]  # the reviews of each comparison


class Contender(NamedTuple):
    """One side's configuration, and the other's, from which its trials must be told apart."""

    config: Config
    rival: Config

    def owns(self, trial: Trial) -> bool:
        """Whether a trial has this contender's values wherever the two differ, the rate apart.

        If the contenders are equal, both own every trial.
        """
        for name in self.config | self.rival:
            if name == "lr" or self.config.get(name) == self.rival.get(name):
                continue
            if rounded(dict(trial)).get(name) != rounded(self.config).get(name):
                return False
        return True

    def trials_among(self, trials: Iterable[Trial]) -> list[Trial]:
        return [trial for trial in trials if self.owns(trial)]


def rate_of(trial: Trial) -> float:
    """The learning rate that a trial was trained with."""
    values: Mapping[str, Any] = trial
    return values.get("lr", DEFAULTS["lr"])


def rates_of(trials: Iterable[Trial]) -> set[float]:
    return {rate_of(trial) for trial in trials}


def ids_of(trials: Iterable[Trial]) -> set[int]:
    """The trials' identities. Two trials may have equal values but different purposes."""
    return {id(trial) for trial in trials}


def flattened(calls: Iterable[list[Trial]]) -> list[Trial]:
    return [trial for call in calls for trial in call]


def scored_batches(trainer: Trainer, contender: Contender, size: int) -> list[Scoring]:
    """A contender's scored runs, in batches that each have one learning rate.

    Runs that were scored one at a time are put together, `size` to a batch.
    """
    batches = []
    single_runs = defaultdict(list)  # by learning rate and reviews
    for trials, reviews, accuracies in trainer.scorings:
        positions = [i for i, trial in enumerate(trials) if contender.owns(trial)]
        scoring = Scoring([trials[i] for i in positions], reviews, accuracies[positions])
        if len(scoring.trials) == 1:
            single_runs[rate_of(scoring.trials[0]), id(reviews)].append(scoring)
        elif len(rates_of(scoring.trials)) == 1:
            batches.append(scoring)
    for runs in single_runs.values():
        for start in range(0, len(runs), size):
            group = runs[start : start + size]
            trials = [run.trials[0] for run in group]
            accuracies = np.array([run.accuracies[0] for run in group])
            batches.append(Scoring(trials, group[0].examples, accuracies))
    return batches


def matching_batch(
    scores: np.ndarray, batches: Sequence[Scoring], taken: set[int], rate: float
) -> Scoring:
    """The batch that has most of these scores. One whose trials are not yet `taken` comes first.

    A tie goes to a batch of several runs, then to one at this learning rate, then to the earliest.
    """
    if not batches:
        return Scoring([], [], np.array([]))

    def closeness(batch: Scoring) -> tuple[int, bool, bool]:
        is_in_batch = np.isclose(np.ravel(scores)[:, None], batch.accuracies).any(axis=1)
        has_several_runs = len(batch.trials) > 1
        is_at_rate = bool(np.isclose(rate_of(batch.trials[0]), rate))
        return is_in_batch.sum(), has_several_runs, is_at_rate

    free_batches = [batch for batch in batches if id(batch.trials[0]) not in taken]
    if free_batches:
        return max(free_batches, key=closeness)
    return max(batches, key=closeness)


def with_unscored_seeds(trainer: Trainer, scored: Scoring, contender: Contender) -> list[Trial]:
    """The scored trials, and the other seeds that were trained in the same calls.

    A faulty script may train several seeds and score only the best.
    """
    scored_ids = ids_of(scored.trials)
    trials_by_id = {id(trial): trial for trial in scored.trials}
    for call in trainer.history:
        trials = contender.trials_among(call)
        if ids_of(trials) & scored_ids and len(rates_of(trials)) == 1:
            trials_by_id |= {id(trial): trial for trial in trials}
    return list(trials_by_id.values())


def tuning_calls(trainer: Trainer, compared: list[Trial]) -> list[list[Trial]]:
    """The trials of each call of the trainer that served tuning, given those that were compared."""
    compared_ids = ids_of(compared)
    calls = []
    for call in trainer.history:
        not_compared = [trial for trial in call if id(trial) not in compared_ids]
        if not not_compared:
            continue
        if len(rates_of(call)) > 1:
            calls.append(call)  # All of a search counts, even if its winner was compared too.
        else:
            calls.append(not_compared)
    return calls


def led_to(search: list[Trial], tuned_runs: list[Trial]) -> bool:
    """Whether the tuned runs have the learning rate that was best in this search."""
    if not search or not tuned_runs:
        return False
    best = max(search, key=lambda trial: np.nan_to_num(trial["dev"]))
    return rate_of(best) == rate_of(tuned_runs[0])


def tuning_of_twins(
    calls: list[list[Trial]], tuned: Mapping[str, list[Trial]]
) -> dict[str, list[Trial]]:
    """Share the tuning out between equal contenders, whose trials cannot be told apart.

    A gets the first half of the calls and B the second, unless the tuned runs' rates fit better
    the other way round.
    """
    middle = (len(calls) + 1) // 2
    first = flattened(calls[:middle])
    second = flattened(calls[middle:])
    matches_in_order = sum([led_to(first, tuned["a"]), led_to(second, tuned["b"])])
    matches_swapped = sum([led_to(second, tuned["a"]), led_to(first, tuned["b"])])
    if matches_swapped > matches_in_order:
        return {"a": second, "b": first}
    return {"a": first, "b": second}


def tuning_of(
    calls: list[list[Trial]], contenders: Mapping[str, Contender], tuned: Mapping[str, list[Trial]]
) -> dict[str, list[Trial]]:
    """Each side's share of the calls that served tuning."""
    trials = flattened(calls)
    tuning = {name: contender.trials_among(trials) for name, contender in contenders.items()}
    are_twins = len(tuning["a"]) > 0 and contenders["b"].owns(tuning["a"][0])
    if are_twins:
        return tuning_of_twins(calls, tuned)
    return tuning


def sort_trials(
    trainer: Trainer,
    configs: Mapping[str, Config],
    shared_scores: Mapping[str, np.ndarray],
    tuned_scores: Mapping[str, np.ndarray],
    shared_rate: float,
) -> dict[str, Side]:
    """Sort the trainer's trials by side and by purpose.

    Each mapping has the keys "a" and "b". The scores are the test accuracies of a side's runs, as
    the script's two comparisons report them.
    """
    contenders = {
        "a": Contender(configs["a"], rival=configs["b"]),
        "b": Contender(configs["b"], rival=configs["a"]),
    }
    taken: set[int] = set()  # the ids of the trials that `find_runs` has matched so far

    def find_runs(scores: Mapping[str, np.ndarray], rate: float) -> dict[str, Scoring]:
        """Find the batch behind each side's scores in one comparison, and mark it as taken."""
        scorings = {}
        for name, contender in contenders.items():
            batches = scored_batches(trainer, contender, size=np.size(shared_scores[name]))
            scorings[name] = matching_batch(scores[name], batches, taken, rate)
            taken.update(ids_of(scorings[name].trials))
        return scorings

    shared_scorings = find_runs(shared_scores, shared_rate)
    tuned_scorings = find_runs(tuned_scores, rate=np.nan)  # The tuned rates are not yet known.

    shared = {}
    tuned = {}
    for name, contender in contenders.items():
        shared[name] = with_unscored_seeds(trainer, shared_scorings[name], contender)
        tuned[name] = with_unscored_seeds(trainer, tuned_scorings[name], contender)
    compared = shared["a"] + shared["b"] + tuned["a"] + tuned["b"]
    tuning = tuning_of(tuning_calls(trainer, compared), contenders, tuned)

    sides = {}
    for name in contenders:
        sides[name] = Side(
            shared=shared[name],
            tuning=tuning[name],
            tuned=tuned[name],
            shared_rate=rate_of(shared[name][0]) if shared[name] else shared_rate,
            scored_on=[shared_scorings[name].examples, tuned_scorings[name].examples],
        )
    return sides
