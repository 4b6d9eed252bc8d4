"""Find out whether the user has edited lesson 03, whose shipped searches lesson 04 repeats."""

import ast
from pathlib import Path
from typing import TypedDict

from lecture08.chapters.reviews.knobs import SearchKnobs
from lecture08.chapters.winners_curse.knobs import Knobs
from lecture08.engine import fingerprints, source
from lecture08.knobs import as_flag, as_words, knobs_of, shell

LESSON_03 = "03_hyperparameter_search.py"
# Lesson 04 does what these functions do as shipped, and does not follow an edit of them.
FUNCTIONS = ("grid_configs", "log_uniform", "random_config", "train_one")


class Differences(TypedDict):
    """How lesson 03's script differs from the searches that are run here."""

    flags: str  # the flags that would make this lesson match it
    code: list[str]  # the functions and knobs that no flag can match


def differences(knobs: Knobs, folder: Path) -> Differences:
    """Read lesson 03's script, if it is in the folder, without running it."""
    try:
        tree = source.parse(folder / LESSON_03)
    except OSError:
        return Differences(flags="", code=[])
    except SyntaxError:
        return Differences(flags="", code=[LESSON_03])

    edited = fingerprints.edited("03", fingerprints.of_functions(tree))
    unmatched = [name for name in FUNCTIONS if name in edited]
    shipped_defaults = {field.name: field.default for field in knobs_of(SearchKnobs)}
    flags = []
    for name, expression in knob_defaults(tree):
        if name not in shipped_defaults:
            continue
        value = constant_value(expression)
        if value is None:
            unmatched.append(name)
            continue
        is_edited = as_words(value) != as_words(shipped_defaults[name])
        is_matched = as_words(value) == as_words(getattr(knobs, name))
        if is_edited and not is_matched:
            flags += as_flag(name, value)
    return Differences(flags=shell(flags), code=unmatched)


def knob_defaults(script: ast.Module) -> list[tuple[str, ast.expr]]:
    """The name of each knob in the script's class Knobs, and the expression for its default."""
    classes = {node.name: node for node in script.body if isinstance(node, ast.ClassDef)}
    if "Knobs" not in classes:
        return []
    defaults = []
    for node in classes["Knobs"].body:
        if isinstance(node, ast.AnnAssign) and node.value:
            defaults.append((ast.unparse(node.target), node.value))
    return defaults


def constant_value(expression: ast.expr) -> object:
    """The value of an expression of literals only, such as 10**-1.5. None for any other."""
    if any(isinstance(node, ast.Name | ast.Call | ast.Attribute) for node in ast.walk(expression)):
        return None
    try:
        # ast.literal_eval would refuse the arithmetic.
        return eval(compile(ast.Expression(expression), LESSON_03, "eval"))
    except (ArithmeticError, TypeError):
        return None
