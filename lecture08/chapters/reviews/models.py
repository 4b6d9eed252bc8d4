"""Choose between the GRU and the model of --model, and find out what a model file reads."""

import math
from collections.abc import Sequence
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

from lecture08.chapters.reviews.knobs import FileKnobs, ModelKnobs
from lecture08.engine import model_trainer
from lecture08.engine.gru_trainer import GRUTrainer
from lecture08.engine.protocol import DEFAULTS, Trainer
from lecture08.errors import LessonError
from lecture08.files import reviews
from lecture08.search.space import Config, Log
from lecture08.show.report import Report, say, takeaway

K = TypeVar("K", bound=FileKnobs)
PROBE_EPOCHS = 2  # A model may read a hyperparameter only after its first epoch.


def trainer_for(knobs: Any, toy_reviews: ModuleType, resumable: bool = False) -> Trainer:
    """A trainer of the model in --model, or else of the GRU in classifiers.py, on reviews.

    With `resumable`, a trial that is given more epochs goes on from where it stopped.
    """
    if knobs.model:
        return model_trainer.ModelTrainer(knobs, knobs.max_epochs if resumable else 0)
    return GRUTrainer(knobs, "classifiers", reviews.load(knobs, toy_reviews), resumable)


class Probe(NamedTuple):
    """What a short trial shows of a model file."""

    read: set[str]  # the hyperparameters that it read
    optional: set[str]  # those that it would have read, had they been given
    has_epochs: bool


def probe(knobs: ModelKnobs, configs: Sequence[Config]) -> Probe:
    trainer = model_trainer.ModelTrainer(knobs.but(jobs=1))
    trials = trainer.train(configs, PROBE_EPOCHS)
    has_epochs = any(len(trial["_correct"]) > 1 or trial["status"] != "ok" for trial in trials)
    return Probe(trainer.read, trainer.optional, has_epochs)


def grid_of(knobs: FileKnobs) -> dict[str, tuple[Any, ...]]:
    """The grid's values of the usual hyperparameters, as far as knobs give them."""
    return {
        name: getattr(knobs, f"grid_{name}") for name in DEFAULTS if f"grid_{name}" in vars(knobs)
    }


def without_unread(knobs: K) -> K:
    """Knobs whose grid spends no trials on a hyperparameter that the model file never reads.

    The grid keeps its size, by taking more values of the learning rate and the hidden size between
    their ends. If it cannot, then a budget that was equal to the grid's shrinks with it.
    """
    if not knobs.model:
        return knobs
    grid = grid_of(knobs)
    cells = math.prod(map(len, grid.values()))
    read = probe(knobs, [{name: values[0] for name, values in grid.items()}]).read
    if not read:
        raise LessonError(f"{knobs.model} reads none of {', '.join(grid)}, so there is no search")
    refinable = [name for name in ("lr", "hidden") if name in read and len(grid.get(name, ())) > 1]
    for unread in [name for name in grid if name not in read]:
        freed = len(grid[unread])
        grid[unread] = grid[unread][:1]
        if refinable and freed > 1:
            name = min(refinable, key=lambda name: len(grid[name]))
            axis = Log(min(grid[name]), max(grid[name]), integer=name == "hidden")
            count = freed * len(grid[name])
            values = [axis.low, axis.high]
            values += [axis.at(step / (count - 1), digits=2) for step in range(1, count - 1)]
            grid[name] = tuple(set(values))

    changes: dict[str, Any] = {f"grid_{name}": values for name, values in grid.items()}
    if getattr(knobs, "budget", 0) == cells:
        changes["budget"] = math.prod(map(len, grid.values()))
    return knobs.but(**changes)


def has_new_values(filled: FileKnobs, given: FileKnobs) -> bool:
    """Whether `without_unread` has put values into the grid that it was not given."""
    return any(set(values) - set(grid_of(given)[name]) for name, values in grid_of(filled).items())


def report_no_rate() -> Report:
    """All that a lesson on the learning rate can say of a model that has none."""
    yield say("no_rate")
    yield takeaway(say("takeaway_no_rate"))
