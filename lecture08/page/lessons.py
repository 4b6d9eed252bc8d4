"""A lesson's record, arranged as the page shows it."""

import ast
import json
import re
from collections.abc import Sequence
from importlib.util import decode_source
from pathlib import Path
from typing import Any, NamedTuple

from lecture08.changes import COSMETIC
from lecture08.files import catalogue
from lecture08.outline import outline_of
from lecture08.page.guesses import Guess, guess_for
from lecture08.page.shoot import Picture, Shot
from lecture08.record import Record
from lecture08.show import sentences
from lecture08.show.report import Rendered, in_steps
from lecture08.show.sentences import Text
from lecture08.wording import text_for


class Stop(NamedTuple):
    value: str
    sentence: str
    command: str
    image: str
    caption: str


class Slider(NamedTuple):
    label: str
    stops: Sequence[Stop]
    first: int  # the stop that it starts at
    heading: str = "what_if_heading"


class Step(NamedTuple):
    """A question with its setting and its answer, or with no question, what stands between."""

    question: Rendered | None
    guess: Guess | None
    setting: list[Rendered]
    pictures: list[Picture]
    blocks: list[Rendered]
    details: list[Rendered]
    detail_pictures: list[Picture]
    is_extra: bool = False  # whether the whole step is for --details


class Lesson(NamedTuple):
    number: str
    record: Record
    about: dict[str, str]  # its idea, its formula and that in words, its script's name and code
    steps: list[Step]
    sliders: list[Slider]
    exercises: list[dict[str, Any]]
    knobs: list[str]
    chapter: str


def text_of(number: str, lang: str) -> Text:
    text = Text(lang, number)
    text.entries = sentences.load("page") | text.entries
    return text


def method(script: Path, names: Sequence[str]) -> str:
    """These functions, as the script has them now."""
    source = decode_source(script.read_bytes())
    functions = [node for node in ast.parse(source).body if getattr(node, "name", "") in names]
    return "\n\n\n".join(ast.get_source_segment(source, node) or "" for node in functions)


def step_of(blocks: Sequence[Rendered], pictures: dict[str, Picture]) -> Step:
    """It takes its own pictures out of `pictures`."""
    question = next((block for block in blocks if block["kind"] == "question"), None)
    step = Step(question, None, [], [], [], [], [], bool(question and question.get("detail")))
    for block in blocks:
        folded = block.get("detail") and not step.is_extra
        if block["kind"] == "figure":
            if picture := pictures.pop(block["id"], None):
                (step.detail_pictures if folded else step.pictures).append(picture)
        elif block["kind"] == "setting" and not folded:
            step.setting.append(block)
        elif block is not question:
            (step.details if folded else step.blocks).append(block)
    return step


def steps_of(shot: Shot, text: Text) -> list[Step]:
    record, pictures = shot["record"], dict(shot["pictures"])
    report, steps = record["report"], []
    for positions in in_steps(report):
        step = step_of([report[position] for position in positions], pictures)
        if step.question and "results" in record:
            said = [block.get("id", "") for block in step.blocks + step.details]
            guess = guess_for(step.question.get("id", ""), record["results"], said, text)
            step = step._replace(guess=guess)
        steps.append(step)
    if pictures:  # an old script draws its own, apart from its report
        steps.append(Step(None, None, [], list(pictures.values()), [], [], []))
    return steps


def trial_by_trial(steps: Sequence[Step], command: str, text: Text) -> list[Slider]:
    """A figure that has frames has one for each row of the table under it."""
    sliders = []
    for step in steps:
        tables = [block for block in step.blocks + step.details if block["kind"] == "table"]
        for picture, table in zip(step.pictures, tables, strict=False):
            stops = []
            for image, row in zip(picture.get("frames", ()), table["rows"], strict=False):
                cells = (
                    text("cell", title=t, value=v)
                    for t, v in zip(table["header"], row, strict=True)
                )
                sentence = ("; " if text.lang == "en" else "；").join(cells)
                stops.append(Stop(row[0], sentence, command, image, picture["caption"]))
            sliders += [Slider(table["header"][0], stops, 0, "trial_by_trial")] * bool(stops)
    return sliders


def exercises_of(record: Record, text: Text, answers: bool) -> list[dict[str, Any]]:
    """One whose answer begins with yes or no takes that as its guess, and any other a few words."""
    written = text.entries.get("exercises", []) + text.entries.get("own_exercises", [])
    yes_or_no = [
        e["answer"][text.lang] for e in written if re.match(r"(Yes|No)\b", e["answer"]["en"])
    ]
    return [
        {"question": each["question"], "command": each["command"]}
        | {"yes_or_no": each["answer"] in yes_or_no, "answer": each["answer"] if answers else ""}
        for each in record["exercises"]
    ]


def lesson_of(
    number: str,
    shot: Shot,
    stops: Sequence[Stop],
    lang: str,
    answers: bool = True,
    script: Path | None = None,
    command: str = "",
) -> Lesson:
    record, text, about = shot["record"], text_of("", lang), {}
    if script := script or catalogue.scripts().get(number):
        text = text_for(script, lang, knobs=record["knobs"])
        text.entries = sentences.load("page") | text.entries
        if "idea" in text.entries:
            about["idea"] = text("idea")
        if "method" in text.entries:
            about |= {
                "script": script.name,
                "code": method(script, text.entries["method"]["functions"]),
            }
    if formula := text.entries.get("formula"):
        about |= {"formula": formula["tex"], "in_words": formula[lang]}
    steps = steps_of(shot, text)
    sliders = trial_by_trial(steps, command, text)
    if stops:
        rule, values = text.entries["what_if"], [stop.value for stop in stops]
        sliders.append(
            Slider(rule[lang], stops, values.index(rule["first"]) if rule["first"] in values else 0)
        )
    knobs = [
        f"{name} = {json.dumps(value, ensure_ascii=False)}"
        for name, value in record["knobs"].items()
        if name not in COSMETIC and value not in ("", [], None) and value is not False
    ]
    exercises = exercises_of(record, text, answers)
    chapter = outline_of(script).chapter if script else ""
    return Lesson(number, record, about, steps, sliders, exercises, knobs, chapter)
