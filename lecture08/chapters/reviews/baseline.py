"""Describe the reviews, and compare a tuned network with the two baselines that it should beat.

One baseline always answers the commoner label, the *majority* class. The other is *bag-of-words*,
a logistic regression on word counts. A model file's examples have only the first.
"""

import math
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import TypedDict

from lecture08.chapters.reviews.knobs import FileKnobs, ModelKnobs
from lecture08.engine.cache import Cache, Outcome
from lecture08.engine.model_data import commonest_of
from lecture08.engine.protocol import Data, Trial
from lecture08.engine.trials import Training
from lecture08.files.review_file import Facts
from lecture08.files.reviews import Reviews, Splits
from lecture08.search import stats
from lecture08.search.stats import Estimate
from lecture08.show.report import Block, Report, details, joined, note, say, setting

import numpy as np

Winners = dict[str, Trial | None]  # by search; None if all its trials diverged

LEAST_LEAD = 0.01  # A smaller lead in accuracy over the majority class does not count.


class Baseline(TypedDict):
    baseline_dev: float
    baseline_test: float
    lead_over_baseline: dict[str, Estimate]  # of each search's winner, on the test set


class Tuned(Baseline, Training):
    """The results that every lesson with winners on reviews has."""

    data: Facts
    trials: list[Trial]
    winners: Winners


def bag_of_words(data: Splits) -> Outcome:
    """Which validation and test reviews a logistic regression on word counts gets right."""
    # scikit-learn is slow to load, and a cached run does not need it.
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    model = make_pipeline(
        CountVectorizer(analyzer=data.vocab.encode), LogisticRegression(max_iter=1000)
    )
    texts, labels = zip(*data.train, strict=True)
    model.fit(texts, labels)

    def is_right(reviews: Reviews) -> np.ndarray:
        predictions = model.predict([text for text, _ in reviews])
        return predictions == [label for _, label in reviews]

    return {"dev": is_right(data.dev), "test": is_right(data.test)}


def commonest_class(data: Data) -> Outcome:
    """Which validation and test examples are of the class that is commonest in training."""
    commonest = commonest_of(data.train)
    sets = {"dev": data.dev, "test": data.test}
    return {name: np.array([label == commonest for _, label in sets[name]]) for name in sets}


def cached_bag_of_words(data: Splits) -> Outcome:
    """`bag_of_words`, run again only if the reviews, this file or scikit-learn have changed."""
    cache = Cache((Path(__file__).read_bytes(), version("scikit-learn")))
    key = [data.encode(part) for part in (data.train, data.dev, data.test)]
    correct = cache.load(key)
    if not correct:
        correct = bag_of_words(data)
        cache.save(key, correct)
    return correct


def baseline(data: Data, winners: Mapping[str, Trial | None], cached: bool) -> Baseline:
    """Score the bag-of-words baseline, and each winner's lead over it on the test set."""
    if not isinstance(data, Splits):
        correct = commonest_class(data)
    else:
        correct = cached_bag_of_words(data) if cached else bag_of_words(data)
    leads = {}
    for method, winner in winners.items():
        if winner:
            lead_by_review = winner["_test"].astype(int) - correct["test"]
            leads[method] = stats.mean_interval(lead_by_review)
    return Baseline(
        baseline_dev=correct["dev"].mean(),
        baseline_test=correct["test"].mean(),
        lead_over_baseline=leads,
    )


def beats_majority(accuracy: float, facts: Facts) -> bool:
    """Whether a test accuracy clearly beats always answering the commoner label."""
    majority = facts["majority"]
    standard_error = stats.share_noise(majority, facts["test"])
    return accuracy - majority > max(LEAST_LEAD, 2 * standard_error)


def has_learned(results: Tuned, method: str) -> bool:
    """Whether a search's winner clearly beats both the majority class and bag-of-words."""
    winner = results["winners"][method]
    if not winner or not beats_majority(winner["test"], results["data"]):
        return False
    return baseline_verdict(results["lead_over_baseline"][method]) == "beaten"


def any_has_learned(results: Tuned) -> bool:
    return any(has_learned(results, method) for method in results["winners"])


def baseline_verdict(lead: Estimate) -> str:
    """How bag-of-words fares against a winner with this lead: "beaten", "wins" or "tie"."""
    return stats.verdict(lead, above="beaten", below="wins")


def ceiling_holds(best_test: float, facts: Facts) -> bool:
    """Whether the reviews have a known ceiling, which is the accuracy of a perfect reader.

    A winner far above it shows that the toy reviews were edited, so the ceiling no longer holds.
    """
    if not facts["ceiling"]:
        return False
    noise = 2 / math.sqrt(facts["test"])  # This is four standard errors or more.
    return best_test < facts["ceiling"] + noise


def compare(results: Tuned) -> Report:
    """Say how the winners compare with bag-of-words, the majority class and the ceiling."""
    facts = results["data"]
    winners = [winner for winner in results["winners"].values() if winner]
    best_dev = max(winner["dev"] for winner in winners)
    best_test = max(winner["test"] for winner in winners)

    key = "ceiling" if ceiling_holds(best_test, facts) else "no_ceiling"
    yield say(key, baseline=results["baseline_test"], **facts)
    for method, lead in results["lead_over_baseline"].items():
        verdict = baseline_verdict(lead)
        test = results["baseline_test"] + lead["value"]
        sentence = say(f"baseline_{verdict}", method=method, lead=lead, test=test)
        if verdict == "beaten":
            yield from details(sentence)
        else:
            yield sentence
    if results["baseline_dev"] > best_dev:
        sentence = say("baseline_beats_all", baseline=results["baseline_dev"], best=best_dev)
        yield from details(sentence)
    if "model" not in facts and not beats_majority(best_test, facts):
        yield say("majority_unbeaten")


def report_if_unbeaten(results: Tuned) -> Report:
    """Compare with the baselines, but only under --details if every winner beats them."""
    methods = [method for method, winner in results["winners"].items() if winner]
    if all(has_learned(results, method) for method in methods):
        yield from details(*compare(results))
    else:
        yield from compare(results)


def describe_if_own(knobs: FileKnobs, facts: Facts) -> Report:
    """Describe a user's file. The toy reviews are described only under --details."""
    if facts["rows"] is None:  # Only a file has rows.
        yield from details(*describe(knobs, facts))
    else:
        yield from describe(knobs, facts)


def describe_model(knobs: ModelKnobs, facts: Facts) -> Block:
    """Introduce a model file in its own words, and say how its data were split."""
    sentences = [setting("introduction", **facts)] if facts["introduction"] else []
    sentences.append(setting("examples_split", **facts, n=len(facts["classes"])))
    if facts["shrunk"]:
        sentences.append(setting("sizes_shrunk"))
    if taken := knobs.taken_from_model():
        sentences.append(setting("knobs_taken", **facts, flags=taken))
    return joined("the_model", *sentences)


def describe(knobs: FileKnobs, facts: Facts) -> Report:
    """Say what the examples are, and for a user's file, how it was read and split."""
    if "model" in facts:
        yield describe_model(knobs, facts)
        return
    if facts["rows"] is None:  # Only a file has rows.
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
