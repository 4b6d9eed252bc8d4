"""`lecture08 sentences`: find a sentence by some of its words, as lines for an NN.toml."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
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


def best_matches(sentences: Sequence[Sentence], words: str) -> list[Sentence]:
    """Those that share the most with the words, the shortest first."""
    wanted = pieces(words)
    shared = {each.words: len(wanted & pieces(each.words)) for each in sentences}
    best = max(shared.values())
    if best <= len(wanted) / 3:
        return []
    matches = [each for each in sentences if shared[each.words] >= 0.9 * best]
    return sorted(matches, key=lambda each: (-shared[each.words], len(each.words)))


def find(entries: Mapping[str, Any], words: str) -> str:
    """The lines of the sentences that match best. With no words, of all of them."""
    sentences = list(sentences_in(entries))
    if not words:
        return "\n\n".join("\n".join(each.lines) for each in sentences)
    matches = best_matches(sentences, words)
    if not matches:
        raise LessonError(f"no sentence of this lesson has the words {words!r}")
    shown = matches[:MOST_MATCHES]
    # A paragraph on the screen may be made of several entries.
    for part in re.split(r"(?<=[.?!] )|(?<=[。？！])", words):
        if not any(pieces(part) <= pieces(each.words) for each in shown):
            shown += [each for each in best_matches(sentences, part)[:1] if each not in shown]
    paragraphs = ["\n".join(each.lines) for each in shown]
    if len(matches) > MOST_MATCHES:
        paragraphs.append(f"# {len(matches) - MOST_MATCHES} more match. Give more words.")
    return "\n\n".join(paragraphs)
