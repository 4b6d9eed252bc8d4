"""Check that the made-up reviews of one set are not copies of another's.

Two made-up reviews may be equal by chance. How often that happens shows within each set.
"""

from collections import Counter
from itertools import combinations

from lecture08.engine.protocol import Data, Examples
from lecture08.script import Fault

# Two sets share far too many if their equal pairs are this many times, and this many more than,
# what chance would give.
TIMES_CHANCE = 3
MORE_THAN_CHANCE = 15


def chance_of_equal(counts: Counter[str]) -> float:
    """The share of a set's pairs of reviews that are equal."""
    pairs = counts.total() * (counts.total() - 1)
    return sum(count * (count - 1) for count in counts.values()) / max(pairs, 1)


def faults_of(data: Data, **more_sets: Examples) -> list[Fault]:
    """The fault of sets that share far more reviews than chance would. A file has no repeats."""
    sets = dict(train=data.train, dev=data.dev, test=data.test, **more_sets)
    counts = {name: Counter(text for text, _ in reviews) for name, reviews in sets.items()}
    for (first, a), (second, b) in combinations(counts.items(), 2):
        equal_pairs = sum(count * b[text] for text, count in a.items())
        by_chance = a.total() * b.total() * max(chance_of_equal(a), chance_of_equal(b))
        if equal_pairs > TIMES_CHANCE * by_chance + MORE_THAN_CHANCE:
            evidence = dict(n=(a & b).total(), first=f"{first}_set", second=f"{second}_set")
            return [Fault("sets_overlap", "make_dataset", evidence)]
    return []
