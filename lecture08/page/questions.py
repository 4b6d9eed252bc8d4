"""All that takes a guess: a lesson's steps, its quiz and its exercises.

Each has an `id`, under which a browser stores the guess. A shipped question keeps its id when a
lecturer rewords it or moves it.
"""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lecture08.page.guesses import Guess, Option, guess_for, yes_or_no
from lecture08.page.order import Shot
from lecture08.page.pictures import Picture
from lecture08.record import Record
from lecture08.show.closing import with_own
from lecture08.show.report import Rendered, in_steps
from lecture08.show.sentences import Text

# These notes are about running the script, which a reader of the page does not do.
ABOUT_THE_BUILD = "training_note", "plain_restarts", "own_searches"


@dataclass
class Step:
    """A question with its setting and its answer, or else what stands between two questions."""

    question: str = ""
    key: str = ""  # the question's key in the TOML file, or a lecturer's question itself
    id: str = ""
    released_id: str = ""  # under which the page of commit 8488681 stored its guess
    guess: Guess = Guess()
    is_extra: bool = False  # whether the whole step is for --details
    setting: list[Rendered] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    blocks: list[Rendered] = field(default_factory=list)
    details: list[Rendered] = field(default_factory=list)
    detail_pictures: list[Picture] = field(default_factory=list)


class Task(NamedTuple):
    """An exercise or a quiz question."""

    question: str
    id: str
    guess: Guess
    released_id: str = ""
    command: str = ""
    answer: str = ""


def id_from_words(words: str) -> str:
    """An id for a lecturer's question or choice, which has no key: a hash of its words."""
    return hashlib.sha256(words.encode()).hexdigest()[:8]


def step_of(blocks: Sequence[Rendered], pictures: dict[str, Picture]) -> Step:
    """Sort a step's blocks into its parts. The pictures it uses are removed from `pictures`."""
    step = Step(is_extra=any(b["kind"] == "question" and b.get("detail") for b in blocks))
    for block in blocks:
        is_folded = block.get("detail") and not step.is_extra
        if block["id"] in ABOUT_THE_BUILD:
            continue
        if block["kind"] == "question":
            step.question = block["text"]
            step.key = block["id"]
        elif block["kind"] == "figure":
            picture = pictures.pop(block["id"], None)
            if picture and is_folded:
                step.detail_pictures.append(picture)
            elif picture:
                step.pictures.append(picture)
        elif is_folded:
            step.details.append(block)
        elif block["kind"] == "setting":
            step.setting.append(block)
        else:
            step.blocks.append(block)
    return step


def steps_of(number: str, shot: Shot, text: Text) -> list[Step]:
    report = shot.record["report"]
    pictures = dict(shot.pictures)
    steps: list[Step] = []
    for positions in in_steps(report):
        step = step_of([report[position] for position in positions], pictures)
        if step.question:
            key = step.key
            sentence_ids = [block["id"] for block in step.blocks + step.details]
            step.guess = guess_for(key, shot.record["results"], sentence_ids, text)
            step.released_id = f"q-{number}-{key}"
            step.id = step.released_id if key.isidentifier() else f"q-{number}-{id_from_words(key)}"
            if any(step.id == earlier.id for earlier in steps):  # a script may ask the same twice
                step.id += f"-{len(steps)}"
        steps.append(step)
    if pictures:  # which a lecturer's script has drawn apart from its report
        steps.append(Step(pictures=list(pictures.values())))
    return steps


def id_of_entry(entry: Mapping[str, Any], shipped: Sequence[Mapping[str, Any]]) -> str:
    """A shipped entry's `id` or else its position, or a hash of a lecturer's entry."""
    if entry in shipped:
        return entry.get("id", str(shipped.index(entry) + 1))
    return id_from_words(entry["question"]["en"] + entry.get("flags", ""))


def entry_behind(exercise: Mapping[str, Any], text: Text) -> Mapping[str, Any]:
    """The entry from which a record's exercise was made."""

    def is_its_entry(entry: Mapping[str, Any]) -> bool:
        is_asked = entry["question"][text.lang] in exercise["question"]
        is_run = entry["flags"] in exercise["command"]
        return is_asked and is_run and exercise["answer"].startswith(entry["answer"][text.lang])

    entries = text.entries.get("own_exercises", []) + text.entries.get("exercises", [])
    return next(filter(is_its_entry, entries))


def exercises_of(number: str, record: Record, text: Text, answers: bool) -> list[Task]:
    """The exercises. The guess is yes or no if the answer begins so, and else a few words."""
    shipped = text.entries.get("exercises", [])
    tasks = []
    for position, exercise in enumerate(record["exercises"], start=1):
        entry = entry_behind(exercise, text)
        is_yes_or_no = re.match(r"(Yes|No)\b", entry["answer"]["en"])
        was_released = entry in shipped and "id" not in entry
        task = Task(
            question=exercise["question"],
            id=f"exercise-{number}-{id_of_entry(entry, shipped)}",
            guess=yes_or_no(text) if is_yes_or_no else Guess(),
            released_id=f"exercise-{number}-{position}" if was_released else "",
            command=exercise["command"],
            answer=exercise["answer"] if answers else "",
        )
        tasks.append(task)
    return tasks


def quiz_of(number: str, text: Text) -> list[Task]:
    shipped = text.entries.get("quiz", [])
    lang = text.lang
    tasks = []
    for entry in with_own(shipped, text.entries.get("own_quiz", [])):
        options = []
        for position, choice in enumerate(entry["choices"], start=1):
            id = str(position) if entry in shipped else id_from_words(choice["text"]["en"])
            options.append(
                Option(id, choice["text"][lang], choice["right"], choice["feedback"][lang])
            )
        id = f"quiz-{number}-{id_of_entry(entry, shipped)}"
        tasks.append(Task(entry["question"][lang], id, Guess(options=tuple(options))))
    return tasks
