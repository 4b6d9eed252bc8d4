"""Propose a larger training set, if the networks learn nothing and much of the file is unused."""

from typing import TypedDict

from lecture08.chapters.reviews.baseline import Tuned, any_has_learned
from lecture08.chapters.reviews.knobs import FileKnobs
from lecture08.engine.protocol import Trainer
from lecture08.show.report import Report, command, say

# A proposal multiplies the size of the training set by a factor between these two.
LEAST_GROWTH = 1.1
MOST_GROWTH = 10


class MoreData(TypedDict):
    train_size: int
    seconds: float  # how long training on that many reviews is likely to take


def propose(knobs: FileKnobs, trainer: Trainer, results: Tuned) -> MoreData | None:
    """Propose a larger training set, if no winner has learned and the file has reviews to spare."""
    all_diverged = not any(results["winners"].values())
    if any_has_learned(results) or all_diverged:
        return None

    current_size = results["data"]["train"]
    available = current_size + results["data"].get("unused", 0)
    _, largest_allowed = knobs.limits()["train_size"]
    size = min(available, MOST_GROWTH * current_size, int(largest_allowed))
    if size < LEAST_GROWTH * current_size:
        return None
    return MoreData(train_size=size, seconds=trainer.seconds_with(size))


def advise(knobs: FileKnobs, more: MoreData) -> Report:
    """Give the proposal, and the command that carries it out."""
    yield say("more_data", **more)
    yield command(knobs.flags(train_size=more["train_size"]))
