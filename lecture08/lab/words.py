"""The lab in words: the file that a student starts from, the worksheet, and the feedback."""

import re
import textwrap
from collections.abc import Collection, Sequence

from lecture08.lab import challenge, paths
from lecture08.lab.runner import Marked
from lecture08.lab.source import Cell
from lecture08.lab.tasks import MARKS, TASKS, Marks, Outcome, scaled
from lecture08.show.sentences import Text

from rich.cells import set_cell_size


def text_in(lang: str) -> Text:
    return Text(lang, "lab", strict=True)


def language_of(cells: Sequence[Cell]) -> str:
    """That of the lab's own docstrings, or if those are gone, of the student's comments."""
    code = "\n".join(cell.code for cell in cells)
    if re.search(r"Task \d, (after|on) lesson", code):
        return "en"
    return "zh" if len(re.findall(f"[{paths.HAN}]", code)) > 3 else "en"  # more than a name


def passage(text: Text, key: str) -> str:
    """Text of several lines, whose braces are its own."""
    return text.entries[key][text.lang].strip("\n")


def starter(text: Text, marks: Marks = MARKS) -> str:
    parts = [f'"""{passage(text, "file_top")}\n"""\n\nimport math\n\nimport numpy as np']
    if list(marks.items()) != list(MARKS.items()):
        lines = "".join(f'    "{name}": {worth:g},\n' for name, worth in marks.items())
        parts[0] += f"\n\n# {text('marks_comment')}\nCOURSE_MARKS = {{\n{lines}}}"
    for number, (name, worth) in enumerate(marks.items(), start=1):
        task = TASKS[name]
        heading = text("task_heading", number=number, lesson=task.lesson, marks=worth)
        example = text.entries[f"{name}_spec"]["example"].strip("\n")
        doc = f'"""{heading}\n\n{passage(text, f"{name}_spec")}\n\n{example}\n"""'
        body = textwrap.indent(f"{doc}\nraise NotImplementedError", "    ")
        parts.append(f"def {name}({task.arguments}):\n{body}")
    return "\n\n\n".join(parts) + "\n"


def worksheet(
    text: Text, marks: Marks = MARKS, title: str = "", taught: Collection[str] | None = None
) -> str:
    """`title` and `taught` are the course's name and its lessons."""
    rows = [
        f"| {number} | `{name}` | {TASKS[name].lesson} | {worth:g} | {text(f'{name}_about')} |"
        for number, (name, worth) in enumerate(marks.items(), start=1)
    ]
    values = dict(tasks="\n".join(rows), task=next(iter(marks)))
    heading, body = passage(text, "worksheet").format(**values).split("\n\n", 1)
    parts = [heading, body]
    if title:
        parts.insert(1, re.sub(r"([\\`*_\[\]<>&#|~$])", r"\\\1", title))  # no markup in it
    lessons = sorted({TASKS[name].lesson for name in marks})
    if taught and (untaught := [number for number in lessons if number not in taught]):
        parts.append(text("not_taught", lessons=untaught, first=untaught[0]))
    if "tune" in marks:
        parts.append(about_the_challenge(text, marks))
    return "\n\n".join(parts) + "\n"


def about_the_challenge(text: Text, marks: Marks) -> str:
    scale = [
        f"| {error:.1%} | {scaled(earned, 'tune', marks)} |"
        for error, earned in zip(challenge.ERRORS, challenge.MARKS, strict=True)
    ]
    return passage(text, "worksheet_challenge").format(
        scale="\n".join(scale),
        replays=challenge.REPLAYS,
        budget=challenge.BUDGET,
        epochs=challenge.MAX_EPOCHS,
        most=scaled(challenge.MOST_WITHOUT_CUTS, "tune", marks),
        step=scaled(1, "tune", marks),
    )


def calls_side_by_side(text: Text, calls: Sequence[Sequence[str]]) -> list[str]:
    """Each row is the student's call and the expected one. Either may be missing."""
    if all(made == expected for made, expected in calls):
        return [text("same_calls")]
    width = max(20, *(len(made) + 2 for made, _ in calls))
    heading = set_cell_size(text("calls_made"), width) + text("calls_expected")
    lines = [text("the_calls"), f"    {heading}"]
    for made, expected in calls:
        sign = " " if made == expected else "!"
        lines.append(f"  {sign} {made or '-':{width}}{expected or '-'}")
    return lines


def lines_for(text: Text, found: Outcome) -> list[str]:
    """The mistake, and then the input, what came back and the student's own line."""
    values = found["values"]
    lines = [text(found["id"], **values)]
    lines += [
        text(f"the_{key}", **values) for key in ("call", "got", "expected") if values.get(key)
    ]
    if "calls" in values:
        lines += calls_side_by_side(text, values["calls"])
    if "line" in values:
        lines.append(text("the_cell" if values["cell"] else "the_line", **values))
    return [*lines, text("the_error", **values)] if "error" in values else lines


def label(text: Text, mistake: str) -> str:
    return re.split("[:：]", text.entries[mistake][text.lang])[0]


def feedback(text: Text, name: str, marked: Marked, key: str) -> list[str]:
    found = marked.outcomes[name]
    lines = lines_for(text, found)
    if "mean" in found["values"]:
        mean, others = found["values"]["mean"], challenge.baselines(key)
        lines.append(
            text("your_result", mean=mean, replays=challenge.REPLAYS, full=challenge.ERRORS[0])
        )
        lines.append(text("baselines", **others))
        if found["values"]["never_cuts"]:
            most = scaled(challenge.MOST_WITHOUT_CUTS, name, marked.out_of)
            lines += [text("at_most", most=most), text("even_spread")]
        if mean < others["halving"] - challenge.CLEARLY_BETTER:
            lines.append(text("beats_halving", lead=others["halving"] - mean))
    return lines


def status_lines(text: Text, marked: Marked) -> list[str]:
    marks = {n: f"{found['marks']:2g}/{marked.out_of[n]:g}" for n, found in marked.outcomes.items()}
    width, lines = max(map(len, marks.values())), []
    for name, found in marked.outcomes.items():
        if found["id"] in ("passed", "not_started"):
            status = found["id"]
        else:
            status = "partly" if found["marks"] else "failed"
        lines.append(f"  {name:21}{marks[name]:>{width}}  {text(f'status_{status}')}")
    most = sum(marked.out_of[name] for name in marked.outcomes)
    return [*lines, text("total", marks=marked.total, most=most)]


def section(text: Text, heading: str, name: str, marked: Marked, key: str) -> list[str]:
    title = text(heading, name=name, lesson=TASKS[name].lesson)
    return ["", title, *(f"  {line}" for line in feedback(text, name, marked, key))]


def notes_on(text: Text, marked: Marked) -> list[str]:
    said = (lines_for(text, note) for note in marked.notes)
    return [f"  {line}" if i else line for lines in said for i, line in enumerate(lines)]
