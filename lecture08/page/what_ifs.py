"""A lesson's sliders. Each stop of a what-if is a real run, with one knob changed."""

from collections.abc import Sequence
from typing import NamedTuple

from lecture08.page.order import Shot, StopOrder
from lecture08.page.pictures import Picture
from lecture08.show.report import Rendered, in_steps
from lecture08.show.sentences import Text

REPEATED_KINDS = "question", "observation", "why"  # the kinds of block that a stop repeats


class Stop(NamedTuple):
    value: str
    picture: Picture
    sentences: list[Rendered]
    command: str


class Slider(NamedTuple):
    heading: str
    label: str
    introduction: str
    stops: Sequence[Stop]
    first: int  # the stop that it starts at


def stops_to_run(text: Text, flags: Sequence[str]) -> list[StopOrder]:
    """The stops of the chapter's [what_if], except any that would answer an exercise."""
    rule = text.entries.get("what_if", {})
    exercises = text.entries.get("exercises", []) + text.entries.get("own_exercises", [])
    stops = []
    for value in rule.get("values", []):
        changed = rule["flags"].format(value)
        # The added spaces keep "--budget 1" from matching "--budget 16".
        answers_an_exercise = any(
            f"{changed} " in f"{exercise['flags']} " for exercise in exercises
        )
        if not answers_an_exercise:
            stops.append(StopOrder(value.split()[-1], [*flags, *changed.split()]))
    return stops


def step_with(figure: str, report: Sequence[Rendered]) -> list[Rendered]:
    """The blocks of the step that shows this figure."""
    for positions in in_steps(report):
        step = [report[position] for position in positions]
        if any(block["kind"] == "figure" and block["id"] == figure for block in step):
            return step
    return []


def stop_of(value: str, shot: Shot, command: str) -> Stop:
    """A stop of the slider: the run's one figure, and the sentences of that figure's step."""
    [(figure, picture)] = shot.pictures.items()
    report = shot.record["report"]
    step = step_with(figure, report)
    sentences = [
        block for block in step if block["kind"] in REPEATED_KINDS and not block.get("detail")
    ]
    if not step:  # the script draws apart from its report, so take its first two observations
        sentences = [block for block in report if block["kind"] == "observation"][:2]
    return Stop(value, picture, sentences, command)


def what_if(stops: Sequence[Stop], text: Text) -> Slider:
    rule = text.entries["what_if"]
    values = [stop.value for stop in stops]
    first = values.index(rule["first"]) if rule["first"] in values else 0
    return Slider(text("what_if_heading"), rule[text.lang], text("what_if_intro"), stops, first)


def trial_by_trial(picture: Picture, table: Rendered, command: str, text: Text) -> Slider:
    """A slider over a figure's frames. Each frame is described by one row of its step's table."""
    stops = []
    for frame, row in zip(picture.frames, table["rows"], strict=False):
        cells = zip(table["header"], row, strict=True)
        separator = "; " if text.lang == "en" else "；"
        words = separator.join(text("cell", title=title, value=value) for title, value in cells)
        sentence = Rendered(kind="observation", text=words)
        still = Picture(caption=picture.caption, finding=picture.caption, whole=frame)
        stops.append(Stop(value=row[0], picture=still, sentences=[sentence], command=command))
    return Slider(
        heading=text("trial_by_trial"),
        label=table["header"][0],
        introduction=text("trial_by_trial_intro"),
        stops=stops,
        first=0,
    )
