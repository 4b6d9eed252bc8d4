"""A lecturer's NN.toml, which rewords a lesson and adds exercises and quiz questions to it.

An *entry* is what stands under one key: a sentence in both languages, or a table of them.
The whole file is checked when it is read, so that a mistake shows before anything is trained.
A key that names no sentence is only warned of, since an upgrade may have removed that sentence.
"""

import difflib
import re
import sys
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

from lecture08.errors import LessonError, printable
from lecture08.files import catalogue
from lecture08.files.toml_file import LANGUAGES, TomlFile
from lecture08.outline import Outline, outline_of
from lecture08.show import fields, sentences
from lecture08.show.closing import EXERCISES
from lecture08.show.sentences import Text

Entries = dict[str, Any]
TAKEN_AS_WRITTEN = "advice", "explained", "formula", "guesses", "what_if"  # they have no fields
EDIT = "function", "old", "new"  # of a "break it" exercise
BELOW_A_TABLE = "a sentence must stand above the first line in [brackets]"


def text_for(
    script: Path,
    lang: str,
    chapter: str | None = None,
    knobs: Mapping[str, Any] | None = None,
) -> Text:
    """The script's sentences: its chapter's, reworded by the NN.toml beside the script.

    A run gives its `chapter`. A command that runs no script leaves it to the script's outline.
    """
    outline = outline_of(script)
    if chapter is not None:
        outline = outline._replace(chapter=chapter)
    if knobs is not None and not script.is_file():
        outline = outline._replace(knobs=dict(knobs))
    text = Text(
        lang, "", defaults_of(script, outline) if knobs is None else knobs, strict=bool(chapter)
    )
    text.entries = shipped_entries(script, outline)
    if text.knobs.get("model"):  # Then each sentence model_KEY stands in for KEY.
        for key in [key for key in text.entries if key.startswith("model_")]:
            text.entries[key.removeprefix("model_")] = text.entries[key]
    if number := catalogue.number_of(script) or outline.chapter:
        file = TomlFile(script.with_name(f"{number}.toml"))
        wording = Wording(file, text.entries, outline)
        text.reword(wording.entries(), str(file.path), wording.unknown_keys)
    return text


def defaults_of(script: Path, outline: Outline) -> dict[str, Any]:
    """The knobs of a script that is not running, with the model of its course if that has one."""
    knobs = {"seed": 0} | outline.knobs
    if "model" in knobs:
        course = TomlFile(script.with_name("course.toml"))
        knobs["model"] = course.content.get("model", knobs["model"])
    return knobs


def warn_of_unknown_keys(text: Text) -> None:
    """Print a line for each key of the lecturer's file that names no sentence."""
    for key, nearest in text.unknown_keys.items():
        line = f"warning: {text.file}: {key} is unknown, and is ignored; the nearest is {nearest}"
        print(printable(line), file=sys.stderr)


def entries_on_screen(script: Path) -> Entries:
    """All that a lesson may say. If the lecturer's file has a mistake, that file is ignored."""
    outline = outline_of(script)
    # With a space in it, what the script says is a whole sentence and not a key.
    scripts_own = {
        words: dict.fromkeys(LANGUAGES, words) for words in outline.sentences if " " in words
    }
    try:
        return scripts_own | text_for(script, "en").entries
    except LessonError:
        return scripts_own | shipped_entries(script, outline)


def shipped_entries(script: Path, outline: Outline) -> Entries:
    entries = Text("en", outline.chapter).entries
    if not outline.chapter:
        entries |= title_and_question(script, outline.docstring)
    choice_labels = {
        key: entry for key, entry in sentences.load("page").items() if key.startswith("choice_")
    }
    return choice_labels | entries


def title_and_question(script: Path, docstring: str) -> Entries:
    """For a script with no chapter: a title from its name, and a question from its docstring."""
    title = script.stem
    if numbered := re.fullmatch(r"\d\d_(.+)", title):
        words = numbered[1].replace("_", " ")
        title = words[0].upper() + words[1:]
    opening = " ".join(docstring.partition("\n\n")[0].split())
    return {"title": as_entry(title), "question": as_entry(opening)}


def as_entry(line: str) -> dict[str, str]:
    """An entry that prints this line as it is, in both languages."""
    return dict.fromkeys(LANGUAGES, printable(line).replace("{", "{{").replace("}", "}}"))


class Wording:
    """Checks a file against the `shipped` entries and the script's `outline`."""

    def __init__(self, file: TomlFile, shipped: Entries, outline: Outline) -> None:
        self.file, self.shipped, self.outline = file, shipped, outline
        self.knobs = outline.knobs | {"seed": 0}
        self.unknown_keys: dict[str, str] = {}  # each with the known key that is most like it

    def known_part(self, prefix: str, table: Entries, known: Collection[str]) -> Entries:
        """The table without its unknown keys, which are noted. `prefix` leads to the table."""
        for name in table:
            if name not in known:
                [nearest] = difflib.get_close_matches(name.lower(), known, n=1, cutoff=0)
                self.unknown_keys[prefix + name] = prefix + nearest
        return {name: value for name, value in table.items() if name in known}

    def entries(self) -> Entries:
        """The entries that the file changes, each merged with the shipped one."""
        file, shipped = self.file, self.shipped
        known = [key for key in shipped if has_text(shipped[key])]
        known += [*self.outline.sentences, "idea", "advice", "exercises", "quiz"]
        changed: Entries = {}
        for key, value in self.known_part("", file.content, known).items():
            if key == "exercises":
                changed["own_exercises"] = self.read_list(key, value, self.exercise)
            elif key == "quiz":
                changed["own_quiz"] = self.read_list(key, value, self.quiz_question)
            elif key == "advice":
                changed[key] = self.advice(value)
            elif key in TAKEN_AS_WRITTEN:
                changed[key] = self.reworded(key, value, shipped[key])
            else:
                changed[key] = self.sentence(key, value)
        return changed

    def reworded(self, key: str, value: Any, shipped: Entries) -> Entries:
        """A shipped sentence, or a table of them, with the lecturer's words put in."""
        if "en" in shipped:
            return shipped | self.file.translations(key, value)
        known = [name for name in shipped if has_text(shipped[name])]
        if not isinstance(value, dict):
            self.file.refuse(key, f"must be a table, with keys from: {', '.join(known)}")
        return shipped | {
            name: self.reworded(f"{key}.{name}", entry, shipped[name])
            for name, entry in self.known_part(f"{key}.", value, known).items()
        }

    def advice(self, value: Any) -> Entries:
        """The shipped advice as reworded, followed by any that has a new name."""
        advice = dict(self.shipped.get("advice", {}))
        if not isinstance(value, dict) or any(lang in value for lang in LANGUAGES):
            self.file.refuse("advice", 'needs a name, as in advice.mine.en = "..."')
        for name, entry in value.items():
            if name in advice:
                advice[name] = self.reworded(f"advice.{name}", entry, advice[name])
            else:
                advice[name] = self.file.new_text(f"advice.{name}", entry)
        return advice

    def sentence(self, key: str, value: Any) -> Entries:
        """One reworded sentence, once its {fields} are known to be ones that can be filled."""
        shipped = self.shipped.get(key, {})
        if shipped:
            is_a_label_in_lines = any("\n" in shipped[lang] for lang in LANGUAGES)
            given = self.file.translations(key, value, is_a_label_in_lines)
            formats = fields.formats_in(shipped[lang] for lang in LANGUAGES)
        else:  # one that the script says itself
            given = self.file.new_text(key, value)
            formats = {name: {""} for name in self.outline.sentences.get(key, ())}
            if " " in key:  # then the script gives the sentence itself, and not a key
                shipped = dict.fromkeys(LANGUAGES, key) if formats else as_entry(key)
                given = self.file.translations(key, value)
        for lang, template in given.items():
            if problem := fields.problem_in(template, formats, self.knobs):
                self.file.refuse(f"{key}.{lang}", problem)
            if "cells" in shipped and template.count(" | ") != shipped["cells"].count(" | "):
                self.file.refuse(f"{key}.{lang}", f"needs a title a column, as in: {shipped[lang]}")
        return shipped | given

    def read_list(self, key: str, value: Any, read: Callable[[str, Any], Entries]) -> list[Entries]:
        if not isinstance(value, list):
            name = re.sub(r"\[\d+\]", "", key)
            self.file.refuse(key, f"must be a list; begin each with a line [[{name}]]")
        return [read(f"{key}[{number}]", item) for number, item in enumerate(value, start=1)]

    def item(self, key: str, value: Any, texts: list[str], others: list[str]) -> Entries:
        """An exercise, a quiz question or a choice, with its `texts` in both languages."""
        allowed = [*texts, *others]
        hint = f"allowed: {', '.join(allowed)} ({BELOW_A_TABLE})"
        item = dict(self.file.table(key, value, allowed, hint))
        required = texts[0]
        if required not in item:
            self.file.refuse(key, f'needs {required}.en = "..."')
        for name in texts:
            if name in item:
                item[name] = self.file.new_text(f"{key}.{name}", item[name])
            else:
                item[name] = as_entry("")
        return item

    def check_replaces(self, key: str, item: Entries, count: int) -> None:
        """Refuse a `replaces` that is not the number of one of the `count` shipped items."""
        numbers = [str(number) for number in range(1, count + 1)]
        if "replaces" in item and str(item["replaces"]) not in numbers:
            allowed = f"a number from 1 to {count}" if count else "left out, as none is shipped"
            self.file.refuse(f"{key}.replaces", f"must be {allowed}")

    def exercise(self, key: str, value: Any) -> Entries:
        exercise = self.item(key, value, ["question", "answer"], ["flags", "replaces", *EDIT])
        for name in exercise.keys() & {"flags", *EDIT}:
            if not isinstance(exercise[name], str):
                self.file.refuse(f"{key}.{name}", "must be some text in quotes")
            exercise[name] = printable(exercise[name])
        if 0 < len(exercise.keys() & EDIT) < len(EDIT):
            self.file.refuse(key, "needs all of function, old and new, or none of them")
        self.check_replaces(key, exercise, min(EXERCISES, len(self.shipped.get("exercises", []))))
        return {"flags": ""} | exercise

    def quiz_question(self, key: str, value: Any) -> Entries:
        question = self.item(key, value, ["question"], ["choices", "replaces"])
        choices = self.read_list(f"{key}.choices", question.get("choices", []), self.choice)
        if len(choices) < 2 or not any(choice["right"] for choice in choices):
            self.file.refuse(key, "needs two or more [[quiz.choices]], one with right = true")
        self.check_replaces(key, question, len(self.shipped.get("quiz", [])))
        return question | {"choices": choices}

    def choice(self, key: str, value: Any) -> Entries:
        choice = {"right": False} | self.item(key, value, ["text", "feedback"], ["right"])
        if not isinstance(choice["right"], bool):
            self.file.refuse(f"{key}.right", "must be true or false, without quotes")
        return choice


def has_text(entry: Any) -> bool:
    """Whether the entry is a sentence, or a table with sentences in it."""
    return isinstance(entry, dict) and ("en" in entry or any(map(has_text, entry.values())))
