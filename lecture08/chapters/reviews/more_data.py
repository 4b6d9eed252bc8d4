"""When the networks learn nothing from a file, and much of it is unused: try more of it."""

from typing import TypedDict

from lecture08.chapters.reviews.baseline import Tuned, any_has_learned
from lecture08.chapters.reviews.knobs import FileKnobs
from lecture08.engine.gru_trainer import GRUTrainer
from lecture08.show.report import Report, command, say

GROWTH = 10  # of the training set at most, in one step


class MoreData(TypedDict):
    train_size: int
    seconds: float  # that its training is likely to take


def propose(knobs: FileKnobs, trainer: GRUTrainer, results: Tuned) -> MoreData | None:
    facts, winners = results["data"], results["winners"]
    most = int(knobs.limits()["train_size"][1])
    size = min(facts["train"] + facts.get("unused", 0), GROWTH * facts["train"], most)
    if any_has_learned(results) or not any(winners.values()) or size < 1.1 * facts["train"]:
        return None
    slower = trainer.words_with(size) / trainer.words
    return MoreData(train_size=size, seconds=slower * trainer.time_from_scratch())


def advise(knobs: FileKnobs, more: MoreData) -> Report:
    yield say("more_data", **more)
    yield command(knobs.flags(train_size=more["train_size"]))
