"""What sets lesson 10's two contenders apart, and whether that makes a difference to training."""

import ast
import math
from collections.abc import Collection, Iterable, Sequence

from lecture08.engine.protocol import DEFAULTS
from lecture08.errors import LessonError
from lecture08.search.space import Config

OVERRIDDEN = "the experiment gives both sides --shared-lr, and then tunes it"


def settings(words: Iterable[str]) -> Config:
    """The configuration that words such as "optimizer=sgd" and "batch_size=16" spell."""
    config = {}
    for word in words:
        key, _, text = word.partition("=")
        if not key.isidentifier() or not text or "=" in text:
            raise LessonError(f"--a and --b take KEY=VALUE, such as dropout=0.5, and not {word!r}")
        if key in config:
            raise LessonError(f"--a or --b gives {key!r} twice")
        config[key] = value_of(text)
    return config


def value_of(text: str) -> object:
    """The number, truth value or None that the text spells, or else the text."""
    try:
        value = ast.literal_eval(text.capitalize())
    except (ValueError, SyntaxError):
        return text
    is_finite = isinstance(value, int | float) and math.isfinite(value)
    return value if is_finite or value is None else text


def differing_names(contenders: Iterable[Config]) -> list[str]:
    """The hyperparameters in which the contenders differ."""
    a, b = (DEFAULTS | config for config in contenders)
    return [name for name in a | b if a.get(name) != b.get(name)]


def refuse_overridden_rates(contenders: Sequence[Config], rates_used: Iterable[float]) -> None:
    """Stop if a contender sets a learning rate that the experiment then replaced."""
    for name, config, rate in zip("AB", contenders, rates_used, strict=True):
        if config.get("lr", rate) != rate:
            raise LessonError(f"contender {name} cannot set 'lr': {OVERRIDDEN}")


def refuse_unread(
    model: str, contenders: Sequence[Config], read: Collection[str], optional: Iterable[str] = ()
) -> None:
    """Stop if a model file ignores anything that a contender sets.

    A hidden size that both share may go unread, since the script gives them one by itself.
    """
    names = {name for config in contenders for name in config} - {"hidden"}
    names.update(differing_names(contenders))
    if unread := sorted(names - set(read)):
        others = ", ".join(sorted({*read, *optional} - {"lr"})) or "nothing else"
        raise LessonError(
            f"{model} never reads {unread[0]!r}; --a and --b can compare what it reads: {others}"
        )
