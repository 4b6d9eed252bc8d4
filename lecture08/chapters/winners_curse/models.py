"""The models that lesson 04 chooses among. They are the trials of lesson 03 as it is shipped."""

from types import ModuleType
from typing import NamedTuple

from lecture08.chapters.reviews.models import trainer_for, without_unread
from lecture08.chapters.winners_curse.knobs import Knobs
from lecture08.engine.protocol import Examples, Trainer, Trial
from lecture08.search.space import seed_for

import numpy as np


class Models(NamedTuple):
    trainer: Trainer
    trials: list[Trial]
    finished: list[Trial]  # those that did not diverge
    correct: np.ndarray  # [review of the pool, finished trial]: 1 or 0
    pool: Examples


def train_models(knobs: Knobs, toy_reviews: ModuleType) -> Models:
    """Train both searches' trials, and score each once on a pool of reviews that none has seen."""
    knobs = without_unread(knobs)
    trainer = trainer_for(knobs, toy_reviews)
    trials = trainer.train(knobs.configs(), knobs.epochs)
    finished = [trial for trial in trials if trial["status"] == "ok"]
    if knobs.data or knobs.model:  # A file has no fresh examples, so its test set is the pool.
        pool = trainer.data.test
    else:
        pool = toy_reviews.make_dataset(knobs.pool, seed_for(knobs.seed, "pool"))
    # The script takes and sums whole rows many times, which is fastest on contiguous floats.
    correct = np.ascontiguousarray(trainer.score(finished, pool).T, np.float32)
    return Models(trainer, trials, finished, correct, pool)
