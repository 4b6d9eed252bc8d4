"""A TOML file that a lecturer wrote. Every mistake in it names the file and the key."""

import difflib
import re
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any, NoReturn

from lecture08.errors import LessonError, printable
from lecture08.files.tables import as_text

LANGUAGES = "en", "zh"
MAX_BYTES = 1_000_000
MAX_QUOTED_LENGTH = 80  # An error message quotes this many characters of a bad line.
BACKSLASH_REMEDY = "put text with a backslash in 'single quotes'"
# Patterns of lines that are not valid TOML, and the remedy for each. The first match is shown.
REMEDIES = {
    r"[=\[,]\s*[“”‘’]|[”’]$": 'put straight quotes " around the text',
    r'"\s*[，、]|\d\s*，': "separate the items with an English comma",
    r"[\[,]\s*0\d": 'put a lesson\'s number in quotes, as in "02"',
    r"=\s*(True|False)\b": "write true or false in lower case",
    r"=\s*\{[^}]*$": "what is between { and } must stand on one line",
    r"\\": BACKSLASH_REMEDY,
}
# In double quotes, TOML takes the start of \beta, \frac, \times or \rho for a control character.
SWALLOWED_BACKSLASH = re.compile(r"[\b\f\r][a-z]|[^\n\t]\t[a-z]")


class TomlFile:
    def __init__(self, path: Path) -> None:
        """Read the file. One that does not exist counts as empty."""
        self.path = path
        self.content: dict[str, Any] = {}
        if path.exists():
            self.content = self.parse(self.read())

    def read(self) -> str:
        try:
            if self.path.stat().st_size > MAX_BYTES:
                raise LessonError(f"is larger than the limit of {MAX_BYTES // 10**6} MB")
            return as_text(self.path.read_bytes())
        except OSError as error:
            raise LessonError(f"{self.path} cannot be read: {error.strerror}") from None
        except LessonError as error:  # `as_text` advises "CSV UTF-8", but this file is no CSV.
            raise LessonError(f"{self.path} {str(error).replace('CSV ', '')}") from None

    def parse(self, text: str) -> dict[str, Any]:
        try:
            return tomllib.loads(text)
        except RecursionError:
            raise LessonError(f"{self.path} is not valid TOML: it is nested too deeply") from None
        except ValueError as error:
            message = f"{self.path} is not valid TOML: {error}"
            place = re.search(r"at line (\d+)", str(error))
            if place:
                line_number = int(place[1])
                line = text.split("\n")[line_number - 1].strip()
                message += f": {line[:MAX_QUOTED_LENGTH]}"
                remedies = [
                    remedy for pattern, remedy in REMEDIES.items() if re.search(pattern, line)
                ]
                message = "; ".join([message, *remedies[:1]])
            raise LessonError(message) from None

    def refuse(self, key: str, problem: str) -> NoReturn:
        raise LessonError(f"{self.path}: {key} {problem}")

    def file_named(self, key: str) -> Path:
        """The file that the key names, by its path from this file's folder."""
        name = self.content[key]
        if not isinstance(name, str) or not (self.path.parent / name).is_file():
            self.refuse(key, f"must name a file, by its path from this folder; it is {name!r}")
        path = self.path.parent / name
        return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path

    def table(self, key: str, value: Any, allowed: Collection[str], hint: str = "") -> dict:
        """Return the `value` of `key`, or refuse it unless it is a table of `allowed` keys."""
        if not isinstance(value, dict):
            self.refuse(key, f"must be a table, with keys from: {', '.join(allowed)}")
        for name in value:
            if name in allowed:
                continue
            advice = hint or f"allowed: {', '.join(allowed)}"
            if similar := difflib.get_close_matches(name.lower(), allowed, n=1, cutoff=0.75):
                advice = f"did you mean {similar[0]}?"
            self.refuse(f"{key}.{name}" if key else name, f"is unknown; {advice}")
        return value

    def translations(self, key: str, value: Any, in_lines: bool = False) -> dict[str, str]:
        """Check a text and return it by language. Line breaks become spaces unless `in_lines`."""
        if not isinstance(value, dict) or not value:
            self.refuse(key, f'needs a language, as in {key.rpartition(".")[2]}.en = "..."')
        text_by_language = {}
        for lang, text in self.table(key, value, LANGUAGES).items():
            if not isinstance(text, str) or not text.strip():
                self.refuse(f"{key}.{lang}", "must be some text in quotes")
            if SWALLOWED_BACKSLASH.search(text):
                self.refuse(f"{key}.{lang}", f"has lost a backslash; {BACKSLASH_REMEDY}")
            lines = re.split(r"[ \t]*[\r\n\t]\s*", text)
            separator = "\n" if in_lines else " "
            text_by_language[lang] = separator.join(printable(line) for line in lines if line)
        return text_by_language

    def new_text(self, key: str, value: Any) -> dict[str, str]:
        """Return a text that the lecturer adds, in both languages.

        The course has no sentence to fall back on, so a missing language gets the other's text.
        """
        given = self.translations(key, {"en": value} if isinstance(value, str) else value)
        fallback = next(iter(given.values()))
        return dict.fromkeys(LANGUAGES, fallback) | given
