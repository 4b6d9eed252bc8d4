"""What the reviews are, and the baselines that a tuned network should beat."""

import math
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import TypedDict

from lecture08.engine.cache import Cache, Outcome
from lecture08.engine.gru_trainer import Trial
from lecture08.engine.trials import Training
from lecture08.files.review_file import Facts
from lecture08.files.reviews import Splits
from lecture08.search import stats
from lecture08.search.stats import Estimate
from lecture08.show.report import Report, details, note, say

Winners = dict[str, Trial | None]  # by search


class Baseline(TypedDict):
    baseline_dev: float
    baseline_test: float
    lead_over_baseline: dict[str, Estimate]  # by search


class Tuned(Baseline, Training):
    """The results that every lesson with winners on reviews has."""

    data: Facts
    trials: list[Trial]
    winners: Winners


def bag_of_words(data: Splits) -> Outcome:
    """Which validation and test reviews a logistic regression on word counts gets right."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    model = make_pipeline(
        CountVectorizer(analyzer=data.vocab.encode), LogisticRegression(max_iter=1000)
    )
    model.fit(*zip(*data.train, strict=True))
    return {
        name: model.predict([text for text, _ in part]) == [label for _, label in part]
        for name, part in (("dev", data.dev), ("test", data.test))
    }


def baseline(data: Splits, winners: Mapping[str, Trial | None], cached: bool = False) -> Baseline:
    """Bag-of-words, and each winner's lead over it on the test set."""
    cache = Cache((Path(__file__).read_bytes(), version("scikit-learn")))
    key = [data.encode(part) for part in (data.train, data.dev, data.test)]
    correct = cache.load(key) if cached else None
    if not correct:
        correct = bag_of_words(data)
        if cached:
            cache.save(key, correct)
    leads = {
        method: stats.mean_interval(winner["_test"].astype(int) - correct["test"])
        for method, winner in winners.items()
        if winner
    }
    return Baseline(
        baseline_dev=correct["dev"].mean(),
        baseline_test=correct["test"].mean(),
        lead_over_baseline=leads,
    )


def beats_majority(accuracy: float, facts: Facts) -> bool:
    """By a point at least, and by more than the test set's noise."""
    rate = facts["majority"]
    noise = 2 * math.sqrt(rate * (1 - rate) / facts.get("test", math.inf))
    return accuracy - rate > max(0.01, noise)


def has_learned(r: Tuned, method: str) -> bool:
    """Whether a search's winner clearly beats both baselines."""
    winner = r["winners"][method]
    if not winner or not beats_majority(winner["test"], r["data"]):
        return False
    return stats.verdict(r["lead_over_baseline"][method], "beaten", "wins") == "beaten"


def any_has_learned(r: Tuned) -> bool:
    return any(has_learned(r, method) for method in r["winners"])


def compare(r: Tuned) -> Report:
    """The winners beside the baseline, the majority class and the ceiling."""
    facts = r["data"]
    winners = [winner for winner in r["winners"].values() if winner]
    best_test, ceiling = max(winner["test"] for winner in winners), facts["ceiling"]
    # A winner well above the ceiling shows that the reviews have been edited, and it is not one.
    holds = ceiling and best_test < ceiling + 2 / math.sqrt(facts.get("test", 1))
    yield say("ceiling" if holds else "no_ceiling", baseline=r["baseline_test"], **facts)
    for method, lead in r["lead_over_baseline"].items():
        verdict = stats.verdict(lead, "beaten", "wins")
        block = say(f"baseline_{verdict}", method=method, lead=lead)
        yield from details(block) if verdict == "beaten" else [block]
    if r["baseline_dev"] > (best := max(winner["dev"] for winner in winners)):
        yield from details(say("baseline_beats_all", baseline=r["baseline_dev"], best=best))
    if not beats_majority(best_test, facts):
        yield say("majority_unbeaten")


def compare_if_unbeaten(r: Tuned) -> Report:
    """The baselines are a detail as long as every winner beats them."""
    winners = [method for method, winner in r["winners"].items() if winner]
    if all(has_learned(r, method) for method in winners):
        yield from details(*compare(r))
    else:
        yield from compare(r)


def describe_if_own(facts: Facts) -> Report:
    """What was understood of a user's file. For the toy reviews, that is a detail."""
    yield from details(*describe(facts)) if facts["rows"] is None else describe(facts)


def describe(facts: Facts) -> Report:
    """What the data are, and for a file, what was understood of it."""
    if facts["rows"] is None:
        yield note("toy_data", **facts)
        return
    yield say("file_read", **facts)
    for reason, count in facts["dropped"].items():
        yield say(f"dropped_{reason}", n=count)
    if facts["shortened"]:
        yield say("file_shortened", **facts)
    yield say("file_split", **facts)
    if facts["unused"]:
        yield say("file_unused", **facts)
