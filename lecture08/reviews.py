"""The reviews a lesson trains on, and the baselines to beat."""

from collections.abc import Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from lecture08 import stats
from lecture08.errors import LessonError
from lecture08.report import Report, Results, note, say
from lecture08.review_knobs import GRUKnobs, ReviewKnobs
from lecture08.space import seed_for

import numpy as np

Reviews = Sequence[tuple[str, int]]


@dataclass(frozen=True)
class Splits:
    train: Reviews
    dev: Reviews
    test: Reviews
    vocab: Any  # a toy_reviews.Vocab
    facts: Results  # what the lesson reports of the data

    def encode(self, reviews: Reviews) -> list[tuple[list[int], int]]:
        return [(self.vocab.encode(text), label) for text, label in reviews]


def load(k: GRUKnobs, toy_reviews: ModuleType) -> Splits:
    """The toy reviews, or those in --data, as training, validation and test sets."""
    sizes = k.train_size, k.dev_size, k.test_size
    if isinstance(k, ReviewKnobs) and k.data:
        from lecture08 import review_file

        reviews, facts = review_file.read(
            k.data, k.text_column, k.label_column, toy_reviews.tokenize
        )
        parts = review_file.split(reviews, sizes, k.seed)
        vocab = toy_reviews.Vocab(text for text, _ in parts[0])
        facts |= {"ceiling": None, "unused": len(reviews) - sum(map(len, parts))}
    elif isinstance(k, ReviewKnobs) and (k.text_column or k.label_column):
        raise LessonError("--text-column and --label-column need --data FILE")
    else:
        parts = [toy_reviews.make_dataset(n, seed_for(k.seed, i)) for i, n in enumerate(sizes)]
        vocab, noise = toy_reviews.Vocab(), toy_reviews.LABEL_NOISE
        facts = {"rows": None, "ceiling": max(noise, 1 - noise), "example": parts[0][0][0]}
    train, dev, test = parts
    commoner = int(2 * sum(label for _, label in train) >= len(train))
    facts |= {"train": len(train), "dev": len(dev), "test": len(test), "vocabulary": len(vocab)}
    facts["majority"] = np.mean([label == commoner for _, label in test])
    return Splits(train, dev, test, vocab, facts)


def baseline(data: Splits, winners: Results) -> Results:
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
    leads = {m: stats.mean(w["_test"].astype(int) - test) for m, w in winners.items() if w}
    return dict(baseline_dev=dev.mean(), baseline_test=test.mean(), lead_over_baseline=leads)


def compare(r: Results) -> Report:
    """The winners beside the baseline, the majority class and the ceiling."""
    facts = r["data"]
    yield say("ceiling" if facts["ceiling"] else "no_ceiling", baseline=r["baseline_test"], **facts)
    for method, lead in r["lead_over_baseline"].items():
        yield say(f"baseline_{stats.verdict(lead, 'beaten', 'wins')}", method=method, lead=lead)
    winners = [winner for winner in r["winners"].values() if winner]
    if r["baseline_dev"] > (best := max(winner["dev"] for winner in winners)):
        yield say("baseline_beats_all", baseline=r["baseline_dev"], best=best)
    if max(winner["test"] for winner in winners) <= facts["majority"]:
        yield say("majority_unbeaten")


def describe(facts: Results) -> Report:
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
