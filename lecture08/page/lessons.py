"""A lesson's record, arranged as the page shows it."""

import ast
from collections.abc import Collection, Sequence
from importlib.util import decode_source
from pathlib import Path
from typing import NamedTuple

from lecture08.files import catalogue
from lecture08.outline import outline_of
from lecture08.page import questions, what_ifs
from lecture08.page.order import Shot
from lecture08.page.questions import Step, Task
from lecture08.page.what_ifs import Slider, Stop
from lecture08.record import Record
from lecture08.show import sentences
from lecture08.show.sentences import Text
from lecture08.wording import text_for


class Function(NamedTuple):
    name: str
    source: str
    explanation: str


class Lesson(NamedTuple):
    number: str
    chapter: str  # "" for a lecturer's own lesson
    text: Text  # its sentences, and the page's
    record: Record
    command: str  # that runs it
    steps: list[Step]
    extra_steps: list[Step]  # those of --details
    sliders: list[Slider]
    functions: list[Function]
    quiz: list[Task]
    exercises: list[Task]


def with_page_words(text: Text) -> Text:
    """Add the sentences of page.toml to `text` itself, and return it."""
    text.entries = sentences.load("page") | text.entries
    return text


def functions_of(script: Path, edited: Collection[str], text: Text) -> list[Function]:
    """The method's functions, as the script has them now.

    An edited function gets no explanation, since it may no longer do what the explanation says.
    """
    names = text.entries.get("method", {}).get("functions", [])
    source = decode_source(script.read_bytes())
    functions = []
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef) and node.name in names:
            explanation = ""
            if node.name not in edited:
                explanation = text.entries["explained"][node.name][text.lang]
            code = ast.get_source_segment(source, node) or ""
            functions.append(Function(node.name, code, explanation))
    return functions


def sliders_of(
    steps: Sequence[Step], stops: Sequence[Stop], command: str, text: Text
) -> list[Slider]:
    """A slider for each figure that has a frame for each trial, and one for the what-if."""
    sliders = []
    for step in steps:
        tables = [block for block in step.blocks + step.details if block["kind"] == "table"]
        for picture in step.pictures:
            if picture.frames and tables:
                sliders.append(
                    what_ifs.trial_by_trial(picture, tables[0], f"{command} --step", text)
                )
    if stops:
        sliders.append(what_ifs.what_if(stops, text))
    return sliders


def lesson_of(
    number: str,
    shot: Shot,
    stops: Sequence[Stop],
    lang: str,
    answers: bool = True,
    script: Path | None = None,
    command: str = "",
) -> Lesson:
    record = shot.record
    script = script or catalogue.script(number)
    text = with_page_words(text_for(script, lang, knobs=record["knobs"]))
    steps = questions.steps_of(number, shot, text)
    return Lesson(
        number=number,
        chapter=outline_of(script).chapter,
        text=text,
        record=record,
        command=command,
        steps=[step for step in steps if not step.is_extra],
        extra_steps=[step for step in steps if step.is_extra],
        sliders=sliders_of(steps, stops, command, text),
        functions=functions_of(script, record["edited"], text),
        quiz=questions.quiz_of(number, text),
        exercises=questions.exercises_of(number, record, text, answers),
    )
