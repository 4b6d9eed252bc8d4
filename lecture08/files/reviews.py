"""The reviews that a lesson trains on: the toy ones, or those in a file."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any, Protocol

from lecture08.errors import LessonError
from lecture08.files import review_file
from lecture08.files.review_file import Facts
from lecture08.search.space import seed_for

import numpy as np

Reviews = list[tuple[str, int]]  # texts and their labels


class Sizes(Protocol):
    """The knobs that say which reviews to take.

    A lesson that offers --data also has data, text_column, label_column, negative and positive.
    """

    @property
    def seed(self) -> int: ...
    @property
    def train_size(self) -> int: ...
    @property
    def dev_size(self) -> int: ...
    @property
    def test_size(self) -> int: ...


@dataclass(frozen=True)
class Splits:
    """The three sets of reviews, and the vocabulary that turns their words into numbers."""

    train: Reviews
    dev: Reviews  # the validation set, which chooses the winner
    test: Reviews  # the test set, which judges the winner
    vocab: Any  # a toy_reviews.Vocab
    facts: Facts  # what the lesson reports of the data
    tokens: dict[str, list[int]] = field(default_factory=dict, repr=False, compare=False)

    def encode(self, reviews: Sequence[tuple[str, int]]) -> list[tuple[list[int], int]]:
        """Return each review's token numbers and its label. The numbers are cached in `tokens`."""
        for text, _ in reviews:
            if text not in self.tokens:
                self.tokens[text] = self.vocab.encode(text)
        return [(self.tokens[text], label) for text, label in reviews]


def load(k: Sizes, toy_reviews: ModuleType) -> Splits:
    """Return the toy reviews, or those in --data, as training, validation and test sets."""
    file = getattr(k, "data", "")
    flags = review_file.Flags(
        text_column=getattr(k, "text_column", ""),
        label_column=getattr(k, "label_column", ""),
        negative=getattr(k, "negative", ()),
        positive=getattr(k, "positive", ()),
    )
    if file:
        return from_file(k, toy_reviews, file, flags)
    if any(flags):
        raise LessonError(
            "--text-column, --label-column, --positive and --negative need --data FILE"
        )
    return from_toy_reviews(k, toy_reviews)


def from_file(k: Sizes, toy_reviews: ModuleType, file: str, flags: review_file.Flags) -> Splits:
    """Read and split a user's file. The vocabulary comes from the training set alone."""
    reviews, facts = review_file.read(file, tokenize=toy_reviews.tokenize, **flags._asdict())
    train, dev, test = review_file.split(reviews, (k.train_size, k.dev_size, k.test_size), k.seed)
    vocab = toy_reviews.Vocab(text for text, _ in train)
    facts["ceiling"] = None  # The best possible accuracy is known only for the toy reviews.
    facts["unused"] = len(reviews) - len(train) - len(dev) - len(test)
    return Splits(train, dev, test, vocab, facts | facts_of_sets(train, dev, test, vocab))


def from_toy_reviews(k: Sizes, toy_reviews: ModuleType) -> Splits:
    """Generate the three sets with toy_reviews.py, which the user may have edited."""
    for name in ("LABEL_NOISE", "NEGATION", "BUT"):
        share = getattr(toy_reviews, name, 0)
        if not 0 <= share <= 1:
            raise LessonError(f"{name} in toy_reviews.py is {share}; it is a share from 0 to 1")
    # The numbers 0, 1 and 2 give each set a seed of its own.
    train = toy_reviews.make_dataset(k.train_size, seed_for(k.seed, 0))
    dev = toy_reviews.make_dataset(k.dev_size, seed_for(k.seed, 1))
    test = toy_reviews.make_dataset(k.test_size, seed_for(k.seed, 2))
    vocab = toy_reviews.Vocab()
    noise = toy_reviews.LABEL_NOISE
    first_text = train[0][0]
    facts = Facts(rows=None, ceiling=max(noise, 1 - noise), example=first_text)
    return Splits(train, dev, test, vocab, facts | facts_of_sets(train, dev, test, vocab))


def facts_of_sets(train: Reviews, dev: Reviews, test: Reviews, vocab: Any) -> Facts:
    """Return the sizes, and the test accuracy of always answering the commoner training label."""
    positives = sum(label for _, label in train)
    commoner_label = 1 if positives >= len(train) / 2 else 0
    return Facts(
        train=len(train),
        dev=len(dev),
        test=len(test),
        vocabulary=len(vocab),
        majority=float(np.mean([label == commoner_label for _, label in test])),
    )
