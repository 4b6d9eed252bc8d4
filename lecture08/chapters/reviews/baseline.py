"""What the reviews are, and the baselines that a tuned network should beat."""

import math
from collections.abc import Mapping
from typing import TypedDict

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


def baseline(data: Splits, winners: Mapping[str, Trial | None]) -> Baseline:
    """A logistic regression on word counts, and each winner's lead over it on the test set."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    model = make_pipeline(
        CountVectorizer(analyzer=data.vocab.encode), LogisticRegression(max_iter=1000)
    )
    model.fit(*zip(*data.train, strict=True))
    dev, test = (
        model.predict([text for text, _ in part]) == [label for _, label in part]
        for part in (data.dev, data.test)
    )
    leads = {m: stats.mean_interval(w["_test"].astype(int) - test) for m, w in winners.items() if w}
    return Baseline(baseline_dev=dev.mean(), baseline_test=test.mean(), lead_over_baseline=leads)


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
