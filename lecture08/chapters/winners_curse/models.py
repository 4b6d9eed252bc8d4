"""The trained models that lesson 04 chooses among: those of lesson 03 as shipped."""

import ast
from pathlib import Path
from types import ModuleType
from typing import NamedTuple, TypedDict

from lecture08.chapters.reviews.knobs import SearchKnobs
from lecture08.chapters.winners_curse.knobs import Knobs
from lecture08.engine import source
from lecture08.engine.cache import digest
from lecture08.engine.gru_trainer import GRUTrainer, Trial
from lecture08.files import reviews
from lecture08.knobs import as_flag, as_words, knobs_of, shell
from lecture08.search.space import seed_for

import numpy as np

LESSON_03 = "03_hyperparameter_search.py"
FUNCTIONS = {  # their fingerprints as shipped, which SearchKnobs.configs and the trainer reproduce
    "grid_configs": "d1e9bf18764ccfb18f906dc384ac2c8a",
    "log_uniform": "5c2816f37a1b0e7a71ec14d69d4b9bb4",
    "random_config": "35ff1fd3cd9ff8d3674ebcca4df75254",
    "train_one": GRUTrainer.FUNCTION,
}


class Models(NamedTuple):
    trainer: GRUTrainer
    trials: list[Trial]
    finished: list[Trial]  # those that did not diverge
    correct: np.ndarray  # [review of the pool, finished trial]: 1 or 0


class Differences(TypedDict):
    """How lesson 03's script differs from the searches that are run here."""

    flags: str  # would make the knobs here match it
    code: list[str]  # what no flag can match


def train_models(knobs: Knobs, toy_reviews: ModuleType) -> Models:
    """Train both searches' trials, and score each once on a pool of reviews that none has seen."""
    data = reviews.load(knobs, toy_reviews)
    trainer = GRUTrainer(knobs, "classifiers", data)
    trials = trainer.train(knobs.configs(), knobs.epochs)
    finished = [trial for trial in trials if trial["status"] == "ok"]
    pool = data.test
    if not knobs.data:
        pool = toy_reviews.make_dataset(knobs.pool, seed_for(knobs.seed, "pool"))
    correct = np.ascontiguousarray(trainer.score(finished, pool).T, np.float32)  # quick to average
    return Models(trainer, trials, finished, correct)


def differences(knobs: Knobs, folder: Path) -> Differences:
    """Read lesson 03's script, if it is in the folder, without running it."""
    try:
        body = source.parse(folder / LESSON_03).body
    except OSError:
        return Differences(flags="", code=[])
    except SyntaxError:
        return Differences(flags="", code=[LESSON_03])
    defined = {node.name: node for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    code = [
        name
        for name, shipped in FUNCTIONS.items()
        if name in defined and digest(source.structure(ast.Module([defined[name]], []))) != shipped
    ]
    shared = {field.name: field.default for field in knobs_of(SearchKnobs)}
    words = []
    for node in defined["Knobs"].body if "Knobs" in defined else []:
        if isinstance(node, ast.AnnAssign) and node.value:
            name = ast.unparse(node.target)
            theirs = arithmetic(node.value)
            if name in shared and theirs is None:
                code.append(name)
            elif name in shared:
                ours = as_words(shared[name]), as_words(getattr(knobs, name))
                words += [] if as_words(theirs) in ours else as_flag(name, theirs)
    return Differences(flags=shell(words), code=code)


def arithmetic(expression: ast.expr) -> object:
    """The value of an expression that is made of literals only, such as 10**-1.5. Else None."""
    if any(isinstance(node, ast.Name | ast.Call | ast.Attribute) for node in ast.walk(expression)):
        return None
    try:
        return eval(compile(ast.Expression(expression), LESSON_03, "eval"))
    except (ArithmeticError, TypeError):
        return None
