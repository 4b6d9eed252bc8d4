"""What lesson 07 allows. The script gives the knobs their values."""

from typing import Any

from lecture08.chapters.reviews.knobs import GRUKnobs, check_size, middle_width
from lecture08.errors import LessonError
from lecture08.knobs import Planned

SEARCHES = 3  # They are Bayesian search, random search and Sobol points.
GRU_REPEATS = 4  # Real training is slow, so --objective gru repeats each search only this often.


class Knobs(GRUKnobs):
    objective: str
    budget: int
    initial: int
    repeats: int
    width: float
    epochs: int

    LIMITS = dict(budget=(2, 200), initial=(1, 200), repeats=(1, 1000), width=(1e-6, 1))
    QUICK = dict(budget=10, repeats=4, epochs=2, train_size=64, dev_size=100, hidden_range=(8, 16))

    @classmethod
    def presets(cls, given: dict[str, Any]) -> dict[str, Any]:
        presets = {}
        if given.get("objective", cls.objective) == "gru":
            presets["repeats"] = GRU_REPEATS
        return presets | super().presets(given)

    def planned(self) -> list[Planned]:
        return [Planned(SEARCHES * self.budget * self.repeats, middle_width(self), self.epochs)]

    def check(self) -> None:
        if self.initial >= self.budget:
            raise LessonError(
                f"--budget is {self.budget}; it must be above --initial ({self.initial})"
            )
        if self.objective == "gru":
            trials = SEARCHES * self.budget * self.repeats
            check_size(trials, self.epochs, self.dev_size, "3 methods x --budget x --repeats")
