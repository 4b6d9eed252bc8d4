"""How a run ends: the advice, the same method in a library, the exercises and the quiz."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from lecture08.knobs import BaseKnobs, as_flag, shell
from lecture08.show.report import Rendered
from lecture08.show.sentences import Text

# How many exercises are shown. A chapter may have a spare, for an edited script that cannot do one.
EXERCISES = 3
Entry = Mapping[str, Any]


class Exercise(TypedDict):
    question: str
    command: str
    answer: str
    function: NotRequired[str]  # in a "break it" exercise: where to change `old` into `new`
    old: NotRequired[str]
    new: NotRequired[str]


class Choice(TypedDict):
    text: str
    right: bool
    feedback: str


class QuizQuestion(TypedDict):
    question: str
    choices: list[Choice]


def snippet_of(text: Text) -> str:
    """A short program that does the lesson's method with a library."""
    return text.entries.get("snippet", {}).get("code", "").strip()


def with_own(shipped: Sequence[Entry], lecturers: Sequence[Entry]) -> list[Entry]:
    """Add a lecturer's exercises or quiz questions: last, or in place of those they replace."""
    entries = list(shipped)
    for entry in lecturers:
        place = int(entry.get("replaces", 0))
        if 0 < place <= len(shipped):
            entries[place - 1] = entry
        else:
            entries.append(entry)
    return entries


def quiz_of(text: Text) -> list[QuizQuestion]:
    lang = text.lang
    quiz = []
    for entry in with_own(text.entries.get("quiz", []), text.entries.get("own_quiz", [])):
        choices = [
            Choice(
                text=choice["text"][lang], right=choice["right"], feedback=choice["feedback"][lang]
            )
            for choice in entry["choices"]
        ]
        quiz.append(QuizQuestion(question=entry["question"][lang], choices=choices))
    return quiz


def advice_of(text: Text) -> list[str]:
    return [entry[text.lang] for entry in text.entries.get("advice", {}).values()]


def is_possible(entry: Entry, source_of: Callable[[str], str]) -> bool:
    """Whether the script can do the exercise. An edited one may lack the line that it changes."""
    if "old" not in entry:
        return True
    written = source_of(entry["function"])
    return written.count(entry["old"]) == 1 or entry["new"] in written


def other_model(text: Text) -> str:
    """The run's model file, unless it is the one that the chapter was written for."""
    model = text.knobs.get("model") or ""
    return "" if Path(model).name == text.entries.get("method", {}).get("model") else model


def exercise_of(entry: Entry, text: Text, knobs: BaseKnobs, program: str) -> Exercise:
    """Put an exercise into words, with its command. `program` is how that command begins."""
    question = entry["question"][text.lang]
    words = [program, entry["flags"]]
    if model := other_model(text):
        words.append(shell(as_flag("model", model)))
    if text.lang != "en":
        words.append(f"--lang {text.lang}")
    edit = {key: entry[key] for key in ("function", "old", "new") if key in entry}
    if edit:
        question = text("break_it", **edit, question=question)
        runs_the_installed_script = program.startswith("lecture08 ") and "--from" not in program
        if runs_the_installed_script:  # which a student should not edit
            question = text("in_a_copy", question=question)
            words.insert(1, "--from .")
    if entry.get("shipped_model") and getattr(knobs, "data", ""):
        question = text("on_toy_reviews", question=question)
    command = " ".join(filter(None, words))
    answer = entry["answer"][text.lang]
    if edit and entry in text.entries.get("exercises", []):
        answer = text("change_it_back", answer=answer)
    exercise = Exercise(question=question, command=command, answer=answer)
    exercise.update(edit)  # type: ignore[typeddict-item]
    return exercise


def exercise_entries(text: Text, source_of: Callable[[str], str]) -> list[Entry]:
    """The first three exercises that the script can run, and the lecturer's own.

    `source_of(name)` gives the source code of the script's function of that name.
    """
    shipped = [
        entry for entry in text.entries.get("exercises", []) if is_possible(entry, source_of)
    ]
    entries = with_own(shipped[:EXERCISES], text.entries.get("own_exercises", []))
    if other_model(text):  # Some answers hold only for the shipped one.
        candidates = [*entries, *shipped[EXERCISES:]]
        entries = [entry for entry in candidates if not entry.get("shipped_model")]
    return entries


def exercises_of(
    text: Text, knobs: BaseKnobs, program: str, source_of: Callable[[str], str]
) -> list[Exercise]:
    if not knobs.sets_exercises():
        return []
    entries = exercise_entries(text, source_of)
    return [exercise_of(entry, text, knobs, program) for entry in entries]


def advice_blocks(text: Text, knobs: BaseKnobs, advice: Sequence[str]) -> Iterator[Rendered]:
    if advice and knobs.details:
        yield Rendered(kind="heading", text=text("advice_heading"))
        yield from (Rendered(kind="advice", text=line) for line in advice)
    elif advice:
        yield Rendered(kind="hint", text=text("one_advice", advice=advice[0]))


def practice_blocks(
    text: Text, knobs: BaseKnobs, exercises: Sequence[Exercise]
) -> Iterator[Rendered]:
    """The library's version of the method, and the exercises."""
    if snippet_of(text) and knobs.sets_exercises():
        key = "own_work" if knobs.details else "own_work_briefly"
        yield Rendered(kind="text", text=text(key, tools=text("snippet")))
        if knobs.details:
            yield Rendered(kind="code", text=snippet_of(text))
    if exercises:
        heading = "exercises_heading" if knobs.answers else "exercises_prompt"
        yield Rendered(kind="heading", text=text(heading))
    for i, exercise in enumerate(exercises, start=1):
        yield Rendered(kind="exercise", text=f"{i}. {exercise['question']}")
        yield Rendered(kind="command", text=exercise["command"])
        if knobs.answers and exercise["answer"]:
            yield Rendered(kind="answer", text=exercise["answer"])
    if exercises and knobs.answers:
        yield Rendered(kind="note", text=text("answers_shown"))
