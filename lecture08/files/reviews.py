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
    """The knobs that say which reviews to take. Those of --data are optional."""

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
    train: Reviews
    dev: Reviews  # the validation set, which chooses
    test: Reviews  # which judges
    vocab: Any  # a toy_reviews.Vocab
    facts: Facts  # what the lesson reports of the data
    tokens: dict[str, list[int]] = field(default_factory=dict, repr=False, compare=False)

    def encode(self, reviews: Sequence[tuple[str, int]]) -> list[tuple[list[int], int]]:
        for text, _ in reviews:
            if text not in self.tokens:
                self.tokens[text] = self.vocab.encode(text)
        return [(self.tokens[text], label) for text, label in reviews]


def load(k: Sizes, toy_reviews: ModuleType) -> Splits:
    """The toy reviews, or those in --data, as training, validation and test sets."""
    sizes = k.train_size, k.dev_size, k.test_size
    text_column, label_column = getattr(k, "text_column", ""), getattr(k, "label_column", "")
    negative, positive = getattr(k, "negative", ()), getattr(k, "positive", ())
    if file := getattr(k, "data", ""):
        reviews, facts = review_file.read(
            file, text_column, label_column, toy_reviews.tokenize, negative, positive
        )
        parts = review_file.split(reviews, sizes, k.seed)
        vocab = toy_reviews.Vocab(text for text, _ in parts[0])
        facts |= {"ceiling": None, "unused": len(reviews) - sum(map(len, parts))}
    elif text_column or label_column or negative or positive:
        raise LessonError(
            "--text-column, --label-column, --positive and --negative need --data FILE"
        )
    else:
        for name in ("LABEL_NOISE", "NEGATION", "BUT"):
            if not 0 <= (share := getattr(toy_reviews, name, 0)) <= 1:
                raise LessonError(f"{name} in toy_reviews.py is {share}; it is a share from 0 to 1")
        parts = [toy_reviews.make_dataset(n, seed_for(k.seed, i)) for i, n in enumerate(sizes)]
        vocab, noise = toy_reviews.Vocab(), toy_reviews.LABEL_NOISE
        facts = {"rows": None, "ceiling": max(noise, 1 - noise), "example": parts[0][0][0]}
    train, dev, test = parts
    commoner = int(2 * sum(label for _, label in train) >= len(train))
    facts |= {"train": len(train), "dev": len(dev), "test": len(test), "vocabulary": len(vocab)}
    facts["majority"] = float(np.mean([label == commoner for _, label in test]))
    return Splits(train, dev, test, vocab, facts)
