"""`lecture08 notebooks DIR`: a notebook for each lesson, made from its script and its sentences."""

import json
import re
import sys
import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from lecture08 import changes
from lecture08.errors import write_and_tell, writing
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


def the_script(stem: str, script: Script, pieces: Pieces, text: Text) -> Cells:
    """The imports, the knobs, and each function under its explanation."""
    yield section(text, "setup_heading", prose(text("how_to_use")))
    if not script.chapter and pieces.docstring:  # It is all that introduces a lecturer's lesson.
        yield code(pieces.docstring)
    if any("__file__" in piece.code for piece in pieces.definitions):
        yield code(f"__file__ = {literal(stem)}")

    edited = script.edited()
    explained = text.entries.get("explained", {})
    has_method_heading = False
    for name, source in pieces.definitions:
        if re.search(r"(?m)^class .*Knobs\b", source):
            yield section(text, "knobs_heading", prose(text("about_knobs")))
        elif name:
            if not has_method_heading:
                has_method_heading = True
                about = text("about_method" if script.chapter else "about_own_method")
                yield section(text, "method_heading", prose(about))
            is_explained = name in explained and name not in edited
            yield markdown(
                f"### `{name}`", prose(explained[name][text.lang]) if is_explained else ""
            )
        yield code(source)


def the_run(stem: str, pieces: Pieces, text: Text) -> Cells:
    yield section(text, "run_heading", prose(text("about_run")))
    language = "" if text.lang == "en" else f", lang={literal(text.lang)}"
    parts = [
        "from lecture08.notebook import Notebook",
        as_function("hand_over", text("hand_over_comment"), pieces.ending),
        f"notebook = Notebook({literal(stem)}, hand_over{language})\nnotebook.run()",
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


def exercises(script: Script, text: Text) -> Cells:
    entries = exercise_entries(text, script.source_of)
    if entries:
        yield section(text, "try_heading", prose(text("about_exercises")))
    for number, entry in enumerate(entries, start=1):
        yield from exercise(number, entry, text)


def notebook_of(number: str, path: Path, pieces: Pieces, lang: str) -> bytes:
    """The .ipynb file."""
    script = Script({}, outline_of(path).chapter, path.read_bytes())
    text = text_for(path, lang)
    warn_of_unknown_keys(text)
    text.entries = sentences.load("page") | sentences.load("notebook") | text.entries
    cells = [
        *opening(number, text),
        *the_script(path.stem, script, pieces, text),
        *the_run(path.stem, pieces, text),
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


def own_files(scripts: Mapping[str, Path], course: TomlFile, home: Path) -> list[Path]:
    """The model files, whatever they and the scripts import, and the lecturer's settings."""
    models = [home / (outline_of(script).knobs.get("model") or "") for script in scripts.values()]
    settings = [home / f"{number}.toml" for number in scripts]
    if "model" in course.content:
        models.append(course.file_named("model"))
        settings.append(course.path.resolve())
    code_files = set(changes.users_files([*scripts.values(), *models], home))
    code_files -= {script.resolve() for script in scripts.values()}
    return [path for path in [*sorted(code_files), *settings] if path.is_file()]


def files_beside(scripts: Mapping[str, Path], course: TomlFile) -> dict[Path, Path]:
    """The course's files that the notebooks need, each with its place in their folder."""
    home = next(iter(scripts.values())).parent.resolve()
    files = {}
    for name in catalogue.HELPERS:
        files[Path(name)] = home / name if (home / name).is_file() else catalogue.FOLDER / name
    for path in own_files(scripts, course, home):
        # In a clone, the package itself lies beside the scripts.
        if path.is_relative_to(home) and not path.is_relative_to(home / "lecture08"):
            files[path.relative_to(home)] = path
    return files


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
            write_and_tell(target, content)
    print(text("open_them", folder=str(folder)))
