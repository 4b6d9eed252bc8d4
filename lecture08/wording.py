"""A lecturer's NN.toml, which rewords a lesson and adds exercises and quiz questions to it.

The whole file is checked when it is read, so that a mistake shows before anything is trained.
"""

import re
import sys
from collections.abc import Callable, Mapping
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
    strict: bool = False,
) -> Text:
    """The script's sentences: its chapter's, reworded by the NN.toml beside the script."""
    outline = outline_of(script)
    if chapter is not None:  # a run knows better
        outline = outline._replace(chapter=chapter)
    text = Text(lang, "", outline.knobs if knobs is None else knobs, strict)
    text.entries = shipped_entries(script, outline)
    if script.is_file() and (number := catalogue.number_of(script) or outline.chapter):
        file = TomlFile(script.with_name(f"{number}.toml"))
        text.reword(Wording(file, text.entries, outline).entries(), str(file.path))
    return text


def entries_on_screen(script: Path) -> Entries:
    """All that a lesson may say. While the lecturer's file has a mistake, as it is without that."""
    outline = outline_of(script)
    own = {words: dict.fromkeys(LANGUAGES, words) for words in outline.sentences if " " in words}
    try:
        return own | text_for(script, "en").entries
    except LessonError:
        return own | shipped_entries(script, outline)


def shipped_entries(script: Path, outline: Outline) -> Entries:
    entries = Text("en", outline.chapter).entries
    if not outline.chapter:
        docstring = outline.docstring if script.is_file() else sys.modules["__main__"].__doc__
        entries |= title_and_question(script, docstring or "")
    labels = {
        key: each for key, each in sentences.load("page").items() if key.startswith("choice_")
    }
    return labels | entries


def title_and_question(script: Path, docstring: str) -> Entries:
    """A script with no chapter takes them from its name and its docstring's first paragraph."""
    title = script.stem
    if numbered := re.fullmatch(r"\d\d_(.+)", title):
        words = numbered[1].replace("_", " ")
        title = words[0].upper() + words[1:]
    opening = " ".join(docstring.partition("\n\n")[0].split())
    return {"title": as_entry(title), "question": as_entry(opening)}


def as_entry(line: str) -> dict[str, str]:
    return dict.fromkeys(LANGUAGES, printable(line).replace("{", "{{").replace("}", "}}"))


class Wording:
    """Checks a file against the `shipped` entries and the script's `outline`."""

    def __init__(self, file: TomlFile, shipped: Entries, outline: Outline) -> None:
        self.file, self.shipped, self.outline = file, shipped, outline
        self.knobs = outline.knobs | {"seed": 0}

    def entries(self) -> Entries:
        """Those that the file changes, each merged with the shipped one."""
        file, shipped = self.file, self.shipped
        known = [key for key in shipped if has_text(shipped[key])]
        known += [*self.outline.sentences, "idea", "advice", "exercises", "quiz"]
        hint = f"`lecture08 sentences {file.path.stem} WORDS` finds the key of a sentence"
        found: Entries = {}
        for key, value in file.table("", file.content, known, hint).items():
            if key == "exercises":
                found["own_exercises"] = self.each_of(key, value, self.exercise)
            elif key == "quiz":
                found["own_quiz"] = self.each_of(key, value, self.quiz_question)
            elif key == "advice":
                found[key] = self.advice(value)
            elif key in TAKEN_AS_WRITTEN:
                found[key] = self.reworded(key, value, shipped[key])
            else:
                found[key] = self.sentence(key, value)
        return found

    def reworded(self, key: str, value: Any, shipped: Entries) -> Entries:
        if "en" in shipped:
            return shipped | self.file.translations(key, value)
        known = [name for name in shipped if has_text(shipped[name])]
        return shipped | {
            name: self.reworded(f"{key}.{name}", each, shipped[name])
            for name, each in self.file.table(key, value, known).items()
        }

    def advice(self, value: Any) -> Entries:
        """Under a new name, it comes after the shipped advice."""
        found = dict(self.shipped.get("advice", {}))
        if not isinstance(value, dict) or any(lang in value for lang in LANGUAGES):
            self.file.refuse("advice", 'needs a name, as in advice.mine.en = "..."')
        for name, each in value.items():
            if name in found:
                found[name] = self.reworded(f"advice.{name}", each, found[name])
            else:
                found[name] = self.file.new_text(f"advice.{name}", each)
        return found

    def sentence(self, key: str, value: Any) -> Entries:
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

    def each_of(self, key: str, value: Any, read: Callable[[str, Any], Entries]) -> list[Entries]:
        if not isinstance(value, list):
            name = re.sub(r"\[\d+\]", "", key)
            self.file.refuse(key, f"must be a list; begin each with a line [[{name}]]")
        return [read(f"{key}[{number}]", each) for number, each in enumerate(value, start=1)]

    def item(self, key: str, value: Any, texts: list[str], others: list[str]) -> Entries:
        """An exercise, a quiz question or a choice, with its `texts` in both languages."""
        allowed = [*texts, *others]
        hint = f"allowed: {', '.join(allowed)} ({BELOW_A_TABLE})"
        found = dict(self.file.table(key, value, allowed, hint))
        if texts[0] not in found:
            self.file.refuse(key, f'needs {texts[0]}.en = "..."')
        for name in texts:
            if name in found:
                found[name] = self.file.new_text(f"{key}.{name}", found[name])
            else:
                found[name] = as_entry("")
        return found

    def check_replaces(self, key: str, item: Entries, most: int) -> None:
        if "replaces" in item and str(item["replaces"]) not in map(str, range(1, most + 1)):
            allowed = f"a number from 1 to {most}" if most else "left out, as none is shipped"
            self.file.refuse(f"{key}.replaces", f"must be {allowed}")

    def exercise(self, key: str, value: Any) -> Entries:
        found = self.item(key, value, ["question", "answer"], ["flags", "replaces", *EDIT])
        for name in found.keys() & {"flags", *EDIT}:
            if not isinstance(found[name], str):
                self.file.refuse(f"{key}.{name}", "must be some text in quotes")
            found[name] = printable(found[name])
        if 0 < len(found.keys() & EDIT) < len(EDIT):
            self.file.refuse(key, "needs all of function, old and new, or none of them")
        self.check_replaces(key, found, min(EXERCISES, len(self.shipped.get("exercises", []))))
        return {"flags": ""} | found

    def quiz_question(self, key: str, value: Any) -> Entries:
        found = self.item(key, value, ["question"], ["choices", "replaces"])
        choices = self.each_of(f"{key}.choices", found.get("choices", []), self.choice)
        if len(choices) < 2 or not any(choice["right"] for choice in choices):
            self.file.refuse(key, "needs two or more [[quiz.choices]], one with right = true")
        self.check_replaces(key, found, len(self.shipped.get("quiz", [])))
        return found | {"choices": choices}

    def choice(self, key: str, value: Any) -> Entries:
        found = {"right": False} | self.item(key, value, ["text", "feedback"], ["right"])
        if not isinstance(found["right"], bool):
            self.file.refuse(f"{key}.right", "must be true or false, without quotes")
        return found


def has_text(entry: Any) -> bool:
    """Whether the entry is a sentence, or a table with sentences in it."""
    return isinstance(entry, dict) and ("en" in entry or any(map(has_text, entry.values())))
