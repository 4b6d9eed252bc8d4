"""How a reader guesses at a lesson's question: with a slider, among options, or in a few words.

A chapter's `[guesses]` table has a *rule* for each question, which says where the answer is.
"""

import math
import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from lecture08.files.log_columns import short_name
from lecture08.show import sentences
from lecture08.show.sentences import Text

Rule = Mapping[str, Any]  # one entry of [guesses]; docs/architecture.md lists its keys


class Option(NamedTuple):
    id: str  # under which a browser stores it, whatever its label
    label: str
    right: bool = False
    feedback: str = ""
    released_label: str = ""  # under which the page of commit 8488681 stored it


class Scale(NamedTuple):
    """A slider, in the units that are shown. Its steps are those of the result's last digit."""

    low: float
    high: float
    start: float
    decimals: int
    unit: str


class Guess(NamedTuple):
    """It has `options` or a `scale`. With neither, it takes a few words."""

    prompt: str = ""
    options: tuple[Option, ...] = ()
    scale: Scale | None = None
    result: str = ""  # as it is shown, if there is a right answer


def look_up(value: Any, path: str) -> Any:
    """Follow a path such as budgets.-1.verdict, or give None. A * takes a list's largest."""
    if not path:
        return value
    step, _, rest = path.partition(".")
    try:
        if step == "*":
            return max(look_up(item, rest) for item in value)
        return look_up(value[int(step) if isinstance(value, list) else step], rest)
    except (LookupError, TypeError, ValueError):
        return None


def scale_for(result: float, low: float, high: float, decimals: int, unit: str) -> Scale:
    """A slider from `low` to `high`, widened to reach the result. It starts well away from it."""
    while result < low:
        low -= high - low
        if result >= 0:
            low = max(low, 0)
    while result > high:
        high += high - low
    if unit == "%":
        high = min(high, max(100, math.ceil(result)))
    start = low
    if result - low < (high - low) / 10:
        start = round((low + high) / 2, decimals)
    return Scale(low, high, start, decimals, unit)


def number_guess(rule: Rule, results: Mapping[str, Any], prompt: str) -> Guess:
    """A guess on a slider, for a rule whose answer is a number."""
    value = look_up(results, rule["number"])
    if not isinstance(value, int | float):
        return Guess()
    shown = rule["format"].format(value * rule.get("times", 1))
    unit = "%" if shown.endswith("%") else ""
    times = 100 if unit else rule.get("times", 1)
    decimals = len(shown.removesuffix(unit).partition(".")[2])
    low, high = (round(end * times, decimals) for end in rule["range"])
    return Guess(prompt, scale=scale_for(value * times, low, high, decimals, unit), result=shown)


def choices_said(ids_by_choice: Mapping[str, str], sentence_ids: Collection[str]) -> list[str]:
    """The choices for which the lesson has said one of their sentences."""
    return [choice for choice, ids in ids_by_choice.items() if set(ids.split()) & set(sentence_ids)]


def right_choice(rule: Rule, results: Mapping[str, Any], sentence_ids: Collection[str]) -> Any:
    """The right choice, by what the lesson said or by its results. None if neither tells."""
    choices = choices_said(rule.get("said", {}), sentence_ids)
    if choices:
        return choices[0]
    if "largest" in rule:
        values = {choice: look_up(results, path) for choice, path in rule["largest"].items()}
        if None in values.values():
            return None
        largest = max(map(abs, values.values()))
        winners = [choice for choice, value in values.items() if abs(value) == largest]
        tie = rule["choices"].split()[-1]  # such a rule lists its choice for a tie last
        return winners[0] if len(winners) == 1 else tie
    choice_in_results = look_up(results, rule["choice"]) if "choice" in rule else None
    return rule.get("otherwise") if choice_in_results is None else choice_in_results


def option(id: str, label: str, lang: str, right: bool = False) -> Option:
    released = sentences.load("released_labels").get(id, {}).get(lang, label)
    return Option(id, label, right, released_label=released)


def yes_or_no(text: Text) -> Guess:
    return Guess(options=tuple(option(id, text(f"choice_{id}"), text.lang) for id in ("yes", "no")))


def guess_for(
    question: str, results: Mapping[str, Any], sentence_ids: Collection[str], text: Text
) -> Guess:
    """The guess for the question with this key.

    `sentence_ids` are the keys of the sentences that the lesson says under the question.
    """
    rule = text.entries.get("guesses", {}).get(question)
    if not rule:
        return Guess()
    known = {**text.knobs, **results}  # a prompt may quote these by their paths
    prompt = re.sub(r"<(.+?)>", lambda path: str(look_up(known, path[1])), rule.get(text.lang, ""))
    if "number" in rule:
        return number_guess(rule, results, prompt)
    knobs = look_up(results, rule["knobs"]) if "knobs" in rule else None
    labels = {name: text.knob(short_name(name)) for name in knobs or ()}
    labels |= {choice: text(f"choice_{choice}") for choice in rule["choices"].split()}
    right = right_choice(rule, results, sentence_ids)
    if right not in labels:
        return Guess()
    accepted = [right, *choices_said(rule.get("also_right", {}), sentence_ids)]
    options = tuple(option(id, label, text.lang, id in accepted) for id, label in labels.items())
    return Guess(prompt, options, result=labels[right])
