"""`lecture08 sentences`: find a sentence by some of its words, as lines for an NN.toml."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from lecture08.errors import LessonError

MOST_MATCHES = 5


class Sentence(NamedTuple):
    words: str  # in both languages
    lines: list[str]  # to paste


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)  # a JSON string is also a TOML string


def sentences_in(entries: Mapping[str, Any], prefix: str = "") -> Iterator[Sentence]:
    for name, entry in entries.items():
        key = prefix + (name if re.fullmatch(r"[\w-]+", name, re.ASCII) else quoted(name))
        if isinstance(entry, dict) and "en" in entry:
            lines = [f"{key}.{lang} = {quoted(entry[lang])}" for lang in ("en", "zh")]
            yield Sentence(f"{entry['en']} {entry['zh']}", lines)
        elif isinstance(entry, dict):
            yield from sentences_in(entry, f"{key}.")
        elif name in ("exercises", "quiz"):
            for number, item in enumerate(entry, start=1):
                line = f"# In the {name}: {item['question']['en']}"
                advice = f"# To change it, write your own [[{name}]] with: replaces = {number}"
                yield Sentence(json.dumps(item, ensure_ascii=False), [line, advice])


def pieces(text: str) -> set[str]:
    """Each pair of neighbouring words or Chinese characters, and each by itself.

    Numbers and fields are left out, since a sentence on the screen has the one for the other.
    """
    words = re.findall(r"[a-z]+|[\u3400-\u9fff]", re.sub(r"\{[^ ]*?\}+", " ", text.lower()))
    return {*words, *map(" ".join, zip(words, words[1:], strict=False))}


def find(entries: Mapping[str, Any], words: str) -> str:
    """The sentences that match best, the shortest first. With no words, all of them."""
    found = list(sentences_in(entries))
    if words:
        wanted = pieces(words)
        shared = {each.words: len(wanted & pieces(each.words)) for each in found}
        best = max(shared.values())
        if best <= len(wanted) / 3:
            raise LessonError(f"no sentence of this lesson has the words {words!r}")
        found = [each for each in found if shared[each.words] >= 0.9 * best]
        found.sort(key=lambda each: (-shared[each.words], len(each.words)))
        found = found[:MOST_MATCHES]
    return "\n\n".join("\n".join(each.lines) for each in found)
