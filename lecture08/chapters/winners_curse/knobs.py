"""What lesson 04 allows. The script gives the knobs their values."""

from lecture08.chapters.reviews.knobs import SearchKnobs
from lecture08.knobs import at_most


class Knobs(SearchKnobs):
    accuracy: float
    dev_sizes: tuple[int, ...]
    candidates: tuple[int, ...]
    draws: int
    pool: int
    theory_only: bool
    live: bool

    LIMITS = dict(accuracy=(0, 1), dev_sizes=(1, 20_000), candidates=(1, 100_000))
    LIMITS |= dict(draws=(10, 100_000), pool=(100, 200_000))
    QUICK = SearchKnobs.QUICK | dict(draws=300, pool=1000)

    def check(self) -> None:
        super().check()
        at_most(self.draws * self.candidates[-1], 200_000_000, "--draws x --candidates")
