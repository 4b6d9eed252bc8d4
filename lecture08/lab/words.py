"""The lab in words: the file that a student starts from, the worksheet, and the feedback.

`text("key", n=3)` gives a sentence of lab.toml in the student's language, with its fields filled.
"""

import re
import textwrap
from collections.abc import Collection, Sequence

from lecture08.lab import challenge, paths
from lecture08.lab.runner import Marked
from lecture08.lab.source import Cell
from lecture08.lab.tasks import MARKS, TASKS, Marks, Outcome, scaled
from lecture08.show.sentences import Text

from rich.cells import set_cell_size

ENGLISH_TASK_HEADING = re.compile(r"Task \d, (after|on) lesson")  # Version 0.2.0 wrote "after".
MAX_HAN_IN_A_NAME = 3  # A file with more Chinese characters than this is taken to be in Chinese.
MIN_CALL_COLUMN_WIDTH = 20  # In characters, for the table of a student's calls of `loss`.
MARKDOWN_SIGN = re.compile(r"([\\`*_\[\]<>&#|~$])")


def text_in(lang: str) -> Text:
    return Text(lang, "lab", strict=True)


def language_of(cells: Sequence[Cell]) -> str:
    """Guess a student's language from the lab's docstrings, or else from their own comments."""
    code = "\n".join(cell.code for cell in cells)
    if ENGLISH_TASK_HEADING.search(code):
        return "en"
    han_characters = re.findall(f"[{paths.HAN}]", code)
    return "zh" if len(han_characters) > MAX_HAN_IN_A_NAME else "en"


def passage(text: Text, key: str) -> str:
    """Return a text of several lines as it is written, without filling in what is in braces."""
    return text.entries[key][text.lang].strip("\n")


def blank_function(text: Text, name: str, number: int, worth: float) -> str:
    task = TASKS[name]
    heading = text("task_heading", number=number, lesson=task.lesson, marks=worth)
    specification = passage(text, f"{name}_spec")
    example = text.entries[f"{name}_spec"]["example"].strip("\n")
    docstring = f'"""{heading}\n\n{specification}\n\n{example}\n"""'
    body = textwrap.indent(f"{docstring}\nraise NotImplementedError", "    ")
    return f"def {name}({task.arguments}):\n{body}"


def starter(text: Text, marks: Marks = MARKS) -> str:
    """Return the lab.py that a student starts from."""
    top = f'"""{passage(text, "file_top")}\n"""\n\nimport math\n\nimport numpy as np'
    if list(marks.items()) != list(MARKS.items()):  # The order of the tasks matters too.
        entries = "".join(f'    "{name}": {worth:g},\n' for name, worth in marks.items())
        top += f"\n\n# {text('marks_comment')}\nCOURSE_MARKS = {{\n{entries}}}"
    parts = [top]
    for number, (name, worth) in enumerate(marks.items(), start=1):
        parts.append(blank_function(text, name, number, worth))
    return "\n\n\n".join(parts) + "\n"


def worksheet(
    text: Text, marks: Marks = MARKS, title: str = "", taught: Collection[str] | None = None
) -> str:
    """Return worksheet.md. `title` is the course's name, and `taught` has its lessons."""
    rows = [
        f"| {number} | `{name}` | {TASKS[name].lesson} | {worth:g} | {text(f'{name}_about')} |"
        for number, (name, worth) in enumerate(marks.items(), start=1)
    ]
    page = passage(text, "worksheet").format(tasks="\n".join(rows), task=list(marks)[0])
    heading, body = page.split("\n\n", 1)
    parts = [heading]
    if title:
        parts.append(MARKDOWN_SIGN.sub(r"\\\1", title))  # A backslash keeps each sign literal.
    parts.append(body)
    if taught:
        needed = {TASKS[name].lesson for name in marks}
        untaught = sorted(needed - set(taught))
        if untaught:
            parts.append(text("not_taught", lessons=untaught, first=untaught[0]))
    if "tune" in marks:
        parts.append(about_the_challenge(text, marks))
    return "\n\n".join(parts) + "\n"


def about_the_challenge(text: Text, marks: Marks) -> str:
    scale = [
        f"| {error:.1%} | {scaled(earned, 'tune', marks)} |"
        for error, earned in challenge.MARKS_BY_ERROR.items()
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
    """Lay out the student's calls of `loss` beside the expected ones. Either may be missing."""
    if all(made == expected for made, expected in calls):
        return [text("same_calls")]
    width = max(MIN_CALL_COLUMN_WIDTH, *(len(made) + 2 for made, _ in calls))
    heading = set_cell_size(text("calls_made"), width) + text("calls_expected")
    lines = [text("the_calls"), f"    {heading}"]
    for made, expected in calls:
        sign = " " if made == expected else "!"
        lines.append(f"  {sign} {made or '-':{width}}{expected or '-'}")
    return lines


def lines_for(text: Text, result: Outcome) -> list[str]:
    """Return an outcome's sentence, and a line for each detail that it has, such as the call."""
    values = result["values"]
    lines = [text(result["id"], **values)]
    for field in "call", "got", "expected":
        if values.get(field):
            lines.append(text(f"the_{field}", **values))
    if "calls" in values:
        lines += calls_side_by_side(text, values["calls"])
    if "line" in values:
        lines.append(text("the_cell" if values["cell"] else "the_line", **values))
    if "error" in values:
        lines.append(text("the_error", **values))
    return lines


def label(text: Text, mistake: str) -> str:
    """Return a mistake's short name, which is its sentence up to the colon."""
    return re.split("[:：]", text.entries[mistake][text.lang])[0]


def has_challenge_result(result: Outcome) -> bool:
    """Whether this is an outcome of `tune` in which the search was played to the end."""
    return "mean" in result["values"]


def challenge_lines(text: Text, result: Outcome, out_of: Marks, key: str) -> list[str]:
    """Set the student's mean test error beside those of the baselines."""
    mean = result["values"]["mean"]
    baselines = challenge.baselines(key)
    for_full_marks = min(challenge.MARKS_BY_ERROR)
    lines = [
        text("your_result", mean=mean, replays=challenge.REPLAYS, full=for_full_marks),
        text("baselines", **baselines),  # The mean test error of each of challenge.BASELINES.
    ]
    if result["values"]["never_cuts"]:
        max_marks = scaled(challenge.MOST_WITHOUT_CUTS, "tune", out_of)
        lines += [text("at_most", most=max_marks), text("even_spread")]
    if mean < baselines["halving"] - challenge.CLEARLY_BETTER:
        lines.append(text("beats_halving", lead=baselines["halving"] - mean))
    return lines


def feedback(text: Text, name: str, marked: Marked, key: str) -> list[str]:
    """Return all that a student is told about one task."""
    result = marked.outcomes[name]
    lines = lines_for(text, result)
    if has_challenge_result(result):
        lines += challenge_lines(text, result, marked.out_of, key)
    return lines


def status_of(result: Outcome) -> str:
    if result["id"] in ("passed", "not_started"):
        return result["id"]
    return "partly" if result["marks"] else "failed"


def status_lines(text: Text, marked: Marked) -> list[str]:
    """Return a line for each task, with its marks and its status, and then the total."""
    scores = {}
    for name, result in marked.outcomes.items():
        scores[name] = f"{result['marks']:2g}/{marked.out_of[name]:g}"
    width = max(len(score) for score in scores.values())
    lines = []
    for name, result in marked.outcomes.items():
        status = text(f"status_{status_of(result)}")
        lines.append(f"  {name:21}{scores[name]:>{width}}  {status}")
    max_marks = sum(marked.out_of[name] for name in marked.outcomes)
    return [*lines, text("total", marks=marked.total, most=max_marks)]


def section(text: Text, heading: str, name: str, marked: Marked, key: str) -> list[str]:
    """Return the feedback on one task, indented under the sentence `heading`."""
    title = text(heading, name=name, lesson=TASKS[name].lesson)
    return ["", title, *(f"  {line}" for line in feedback(text, name, marked, key))]


def notes_on(text: Text, marked: Marked) -> list[str]:
    """Return the notes on the whole file, each with its details indented under it."""
    lines = []
    for note in marked.notes:
        sentence, *details = lines_for(text, note)
        lines.append(sentence)
        lines += [f"  {detail}" for detail in details]
    return lines
