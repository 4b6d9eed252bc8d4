"""Which values lesson 04's knobs may have. The script gives them their defaults."""

from lecture08.chapters.reviews.knobs import SearchKnobs
from lecture08.knobs import at_most

MAX_SCORES = 200_000_000  # The theory simulates at most this many scores for each --dev-sizes.
MAX_TRAINED_SCORES = 20_000_000  # The same, for the trained models.
MAX_POOL_ANSWERS = 200_000_000  # Whether each model gets each example of the pool right is kept.


class Knobs(SearchKnobs):
    """The lesson's own knobs, on top of those of lesson 03's searches."""

    accuracy: float
    dev_sizes: tuple[int, ...]
    candidates: tuple[int, ...]
    draws: int
    pool: int
    theory_only: bool
    live: bool

    LIMITS = dict(
        accuracy=(0, 1),
        dev_sizes=(1, 20_000),
        candidates=(1, 100_000),
        draws=(10, 100_000),
        pool=(100, 200_000),
    )
    QUICK = SearchKnobs.QUICK | dict(draws=300, pool=1000)

    def check(self) -> None:
        super().check()
        at_most(self.draws * self.candidates[-1], MAX_SCORES, "--draws x --candidates")
        if not self.theory_only:
            at_most(self.trials() * self.draws, MAX_TRAINED_SCORES, "the trials x --draws")
            at_most(self.trials() * self.pool, MAX_POOL_ANSWERS, "the trials x --pool")
