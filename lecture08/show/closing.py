"""How a run ends: the advice, the exercises and the takeaway."""

from collections.abc import Iterator, Sequence
from typing import TypedDict

from lecture08.knobs import BaseKnobs
from lecture08.show.report import Rendered
from lecture08.show.sentences import Text

EXERCISES = 3


class Exercise(TypedDict):
    question: str
    command: str
    answer: str


def advice_of(text: Text) -> list[str]:
    return [entry[text.lang] for entry in text.entries.get("advice", {}).values()]


def exercises_of(text: Text, knobs: BaseKnobs, program: str) -> list[Exercise]:
    """The first three that the script can run: a copy may lack the knob that one `needs`."""
    entries = text.entries.get("exercises", []) if knobs.sets_exercises() else []
    possible = [entry for entry in entries if hasattr(knobs, entry.get("needs", "lang"))]
    language = "" if text.lang == "en" else f" --lang {text.lang}"
    exercises = []
    for entry in possible[:EXERCISES]:
        question, answer = entry["question"][text.lang], entry["answer"][text.lang]
        if entry.get("toy_reviews") and getattr(knobs, "data", ""):
            question = text("on_toy_reviews", question=question)
        command = f"{program} {entry['flags']}{language}"
        exercises.append(Exercise(question=question, command=command, answer=answer))
    return exercises


def closing(
    text: Text, knobs: BaseKnobs, advice: Sequence[str], exercises: Sequence[Exercise]
) -> Iterator[Rendered]:
    if advice and knobs.details:
        yield Rendered(kind="heading", text=text("advice_heading"))
        yield from (Rendered(kind="advice", text=line) for line in advice)
    elif advice:
        yield Rendered(kind="hint", text=text("one_advice", advice=advice[0]))
    if exercises:
        heading = "exercises_heading" if knobs.answers else "exercises_prompt"
        yield Rendered(kind="heading", text=text(heading))
    for i, exercise in enumerate(exercises, start=1):
        yield Rendered(kind="exercise", text=f"{i}. {exercise['question']}")
        yield Rendered(kind="command", text=exercise["command"])
        if knobs.answers:
            yield Rendered(kind="answer", text=exercise["answer"])
    if exercises and knobs.answers:
        yield Rendered(kind="note", text=text("answers_shown"))
