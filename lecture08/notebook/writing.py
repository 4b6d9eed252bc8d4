"""`lecture08 notebooks DIR`: a notebook for each lesson, made from its script and its sentences."""

import json
import re
import sys
import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from lecture08 import changes
from lecture08.errors import printable, write_if_new, writing
from lecture08.files import catalogue
from lecture08.files.toml_file import TomlFile
from lecture08.notebook.script_cells import Pieces, pieces_of
from lecture08.outline import outline_of
from lecture08.script import Script
from lecture08.show import sentences
from lecture08.show.closing import Entry, exercise_entries, quiz_of, snippet_of
from lecture08.show.markdown import as_html, fold, prose
from lecture08.show.sentences import Text
from lecture08.wording import text_for, warn_of_unknown_keys

Cell = dict[str, Any]
Cells = Iterator[Cell]
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def markdown(*paragraphs: str) -> Cell:
    return {"cell_type": "markdown", "source": "\n\n".join(filter(None, paragraphs))}


def code(source: str) -> Cell:
    return {"cell_type": "code", "source": source, "execution_count": None, "outputs": []}


def section(text: Text, heading: str, *paragraphs: str) -> Cell:
    """A heading, given by its key, above some Markdown."""
    return markdown(f"## {prose(text(heading))}", *paragraphs)


def literal(words: str) -> str:
    """A string as Python code, in double quotes where that needs no backslash."""
    return repr(words) if '"' in words else json.dumps(words, ensure_ascii=False)


def as_function(name: str, comment: str, body: str) -> str:
    return f"def {name}():  # {comment}\n{textwrap.indent(body, '    ')}"


def opening(number: str, text: Text) -> Cells:
    idea = prose(text("idea")) if "idea" in text.entries else ""
    yield markdown(f"# {number} {prose(text('title'))}", idea)
    if formula := text.entries.get("formula"):
        lines = [f"$${line}$$" for line in formula["tex"]]
        yield section(text, "formula_heading", *lines, prose(formula[text.lang]))


def the_script(script: Path, pieces: Pieces, text: Text, has_chapter: bool) -> Cells:
    """The imports, the knobs, and each function under its explanation."""
    yield section(text, "setup_heading", prose(text("how_to_use")))
    if not has_chapter and pieces.docstring:  # It is all that introduces a lecturer's lesson.
        yield code(pieces.docstring)
    if any("__file__" in piece.code for piece in pieces.definitions):
        yield code(f"__file__ = {literal(script.stem)}")

    edited = Script({}, outline_of(script).chapter, script.read_bytes()).edited()
    explained = text.entries.get("explained", {})
    has_method_heading = False
    for name, source in pieces.definitions:
        if re.search(r"(?m)^class .*Knobs\b", source):
            yield section(text, "knobs_heading", prose(text("about_knobs")))
        elif name:
            if not has_method_heading:
                has_method_heading = True
                about = text("about_method" if has_chapter else "about_own_method")
                yield section(text, "method_heading", prose(about))
            is_explained = name in explained and name not in edited
            yield markdown(
                f"### `{name}`", prose(explained[name][text.lang]) if is_explained else ""
            )
        yield code(source)


def the_run(script: Path, pieces: Pieces, text: Text) -> Cells:
    yield section(text, "run_heading", prose(text("about_run")))
    language = "" if text.lang == "en" else f", lang={literal(text.lang)}"
    parts = [
        "from lecture08.notebook import Notebook",
        as_function("hand_over", text("hand_over_comment"), pieces.ending),
        f"notebook = Notebook({literal(script.stem)}, hand_over{language})\nnotebook.run()",
    ]
    yield code("\n\n\n".join(parts))
    yield section(text, "frame_heading", prose(text("about_frame")))
    yield code("frame = notebook.frame()\nframe.head(10)")


def library_example(text: Text) -> Cells:
    if snippet := snippet_of(text):
        yield section(
            text, "in_practice_heading", prose(text("runs_by_itself", tools=text("snippet")))
        )
        function = as_function("library_example", text("example_comment"), snippet)
        yield code(f"{function}\n\n\nlibrary_example()")


def quiz(text: Text) -> Cells:
    questions = quiz_of(text)
    if questions:
        yield section(text, "quiz_heading", prose(text("about_quiz")))
    for number, question in enumerate(questions, start=1):
        choices = []
        for choice in question["choices"]:
            verdict = text(
                "is_right" if choice["right"] else "is_wrong", feedback=choice["feedback"]
            )
            choices.append(fold(choice["text"], as_html(prose(verdict))))
        yield markdown(f"**{number}.** {prose(question['question'])}", *choices)


def exercise(number: int, entry: Entry, text: Text) -> Cells:
    question = entry["question"][text.lang]
    arguments = [literal(entry["flags"])] if entry["flags"] else []
    call = f"notebook.what_if({''.join(arguments)})"
    if "old" in entry:
        edit = {key: entry[key] for key in ("function", "old", "new")}
        question = text("break_it", **edit, question=question)
        arguments += [f"{key}={literal(value)}" for key, value in edit.items()]
        call = "\n".join(["notebook.what_if(", *(f"    {each}," for each in arguments), ")"])
    yield markdown(f"**{number}.** {prose(question)}")
    yield code(call)
    if answer := entry["answer"][text.lang]:
        yield markdown(fold(text("show_answer"), as_html(prose(answer))))


def exercises(script: Path, text: Text) -> Cells:
    entries = exercise_entries(text, Script({}, "", script.read_bytes()).source_of)
    if entries:
        yield section(text, "try_heading", prose(text("about_exercises")))
    for number, entry in enumerate(entries, start=1):
        yield from exercise(number, entry, text)


def notebook_of(number: str, script: Path, pieces: Pieces, lang: str) -> bytes:
    """The .ipynb file."""
    text = text_for(script, lang)
    warn_of_unknown_keys(text)
    text.entries = sentences.load("page") | sentences.load("notebook") | text.entries
    cells = [
        *opening(number, text),
        *the_script(script, pieces, text, has_chapter=bool(outline_of(script).chapter)),
        *the_run(script, pieces, text),
        *library_example(text),
        *quiz(text),
        *exercises(script, text),
    ]
    content = {
        "cells": [cell | {"id": f"cell-{i}", "metadata": {}} for i, cell in enumerate(cells)],
        "metadata": {"kernelspec": KERNEL, "language_info": {"name": "python"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(content, indent=1, ensure_ascii=False).encode()


def files_beside(scripts: Mapping[str, Path], course: TomlFile) -> dict[Path, Path]:
    """The course's files that the notebooks need, each with its place in their folder."""
    home = next(iter(scripts.values())).parent.resolve()
    starts = list(scripts.values())
    settings = [home / f"{number}.toml" for number in scripts]
    if "model" in course.content:
        starts.append(course.file_named("model"))
        settings.append(course.path.resolve())
    for script in scripts.values():
        starts.append(home / (outline_of(script).knobs.get("model") or ""))
    code_files = set(changes.users_files(starts, home)) - {
        path.resolve() for path in scripts.values()
    }
    found = [path for path in [*sorted(code_files), *settings] if path.is_file()]
    files = {Path(name): catalogue.FOLDER / name for name in catalogue.HELPERS}
    files |= {Path(name): home / name for name in catalogue.HELPERS if (home / name).is_file()}
    files |= {path.relative_to(home): path for path in found if path.is_relative_to(home)}
    # In a clone, the package itself lies beside the scripts.
    return {place: path for place, path in files.items() if place.parts[0] != "lecture08"}


def write_all(scripts: Mapping[str, Path], course: TomlFile, folder: Path, lang: str) -> None:
    """Write the notebooks and their files, and keep any that are there."""
    text = Text(lang, "notebook")
    contents = {}
    for number, script in scripts.items():
        pieces = pieces_of(script)
        if pieces.ending:
            contents[Path(f"{script.stem}.ipynb")] = notebook_of(number, script, pieces, lang)
        else:
            print(text("no_lesson", script=script.name), file=sys.stderr)
    contents |= {place: path.read_bytes() for place, path in files_beside(scripts, course).items()}
    with writing(folder):
        for place, content in contents.items():
            target = folder / place
            target.parent.mkdir(parents=True, exist_ok=True)
            if write_if_new(target, content):
                print(printable(f"wrote   {target}"))
            else:
                print(printable(f"kept    {target} (it already exists)"))
    print(text("open_them", folder=str(folder)))
