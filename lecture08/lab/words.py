"""The lab in words: the file that a student starts from, the worksheet, and the feedback."""

import re
import textwrap
from collections.abc import Sequence

from lecture08.lab import challenge, paths
from lecture08.lab.runner import Marked
from lecture08.lab.source import Cell
from lecture08.lab.tasks import TASKS, Outcome
from lecture08.show.sentences import Text

from rich.cells import set_cell_size


def text_in(lang: str) -> Text:
    return Text(lang, "lab", strict=True)


def language_of(cells: Sequence[Cell]) -> str:
    """That of the lab's own docstrings, or if those are gone, of the student's comments."""
    code = "\n".join(cell.code for cell in cells)
    if re.search(r"Task \d, after lesson", code):
        return "en"
    return "zh" if len(re.findall(f"[{paths.HAN}]", code)) > 3 else "en"  # more than a name


def passage(text: Text, key: str) -> str:
    """Text of several lines, whose braces are its own."""
    return text.entries[key][text.lang].strip("\n")


def starter(text: Text) -> str:
    parts = [f'"""{passage(text, "file_top")}\n"""\n\nimport math\n\nimport numpy as np']
    for number, (name, task) in enumerate(TASKS.items(), start=1):
        heading = text("task_heading", number=number, lesson=task.lesson, marks=task.marks)
        example = text.entries[f"{name}_spec"]["example"].strip("\n")
        doc = f'"""{heading}\n\n{passage(text, f"{name}_spec")}\n\n{example}\n"""'
        body = textwrap.indent(f"{doc}\nraise NotImplementedError", "    ")
        parts.append(f"def {name}({task.arguments}):\n{body}")
    return "\n\n\n".join(parts) + "\n"


def worksheet(text: Text) -> str:
    rows = [
        f"| {number} | `{name}` | {task.lesson} | {task.marks} | {text(f'{name}_about')} |"
        for number, (name, task) in enumerate(TASKS.items(), start=1)
    ]
    scale = [f"| {e:.1%} | {m} |" for e, m in zip(challenge.ERRORS, challenge.MARKS, strict=True)]
    sizes = dict(replays=challenge.REPLAYS, budget=challenge.BUDGET, epochs=challenge.MAX_EPOCHS)
    sizes["most"] = challenge.MOST_WITHOUT_CUTS
    return (
        passage(text, "worksheet").format(tasks="\n".join(rows), scale="\n".join(scale), **sizes)
        + "\n"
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


def feedback(text: Text, name: str, found: Outcome, key: str) -> list[str]:
    lines = lines_for(text, found)
    if "mean" in found["values"]:
        mean, others = found["values"]["mean"], challenge.baselines(key)
        lines.append(
            text("your_result", mean=mean, replays=challenge.REPLAYS, full=challenge.ERRORS[0])
        )
        lines.append(text("baselines", **others))
        if found["values"]["never_cuts"]:
            lines += [text("at_most", most=challenge.MOST_WITHOUT_CUTS), text("even_spread")]
        if mean < others["halving"] - challenge.CLEARLY_BETTER:
            lines.append(text("beats_halving", lead=others["halving"] - mean))
    return lines


def status_lines(text: Text, marked: Marked) -> list[str]:
    lines = []
    for name, found in marked.outcomes.items():
        status = "partly" if found["marks"] else "failed"
        status = found["id"] if found["id"] in ("passed", "not_started") else status
        marks = f"{found['marks']:2}/{TASKS[name].marks}"
        lines.append(f"  {name:21}{marks}  {text(f'status_{status}')}")
    most = sum(TASKS[name].marks for name in marked.outcomes)
    return [*lines, text("total", marks=marked.total, most=most)]


def section(text: Text, heading: str, name: str, found: Outcome, key: str) -> list[str]:
    title = text(heading, name=name, lesson=TASKS[name].lesson)
    return ["", title, *(f"  {line}" for line in feedback(text, name, found, key))]


def notes_on(text: Text, marked: Marked) -> list[str]:
    said = (lines_for(text, note) for note in marked.notes)
    return [f"  {line}" if i else line for lines in said for i, line in enumerate(lines)]
