"""`lecture08 sentences`: find a sentence by some of its words, as lines for an NN.toml."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from lecture08.errors import LessonError

MAX_MATCHES = 5  # that are printed
NEARLY_AS_GOOD = 0.9  # a match counts if it shares this fraction of what the best match shares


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

    Numbers and {fields} are left out, since the screen shows a number where the entry has a field.
    """
    words = re.findall(r"[a-z]+|[\u3400-\u9fff]", re.sub(r"\{[^ ]*?\}+", " ", text.lower()))
    return {*words, *map(" ".join, zip(words, words[1:], strict=False))}


def best_matches(sentences: Sequence[Sentence], words: str) -> list[Sentence]:
    """The sentences that share the most pieces with the words. Of equals, the shortest is first."""
    wanted = pieces(words)
    overlap = {sentence.words: len(wanted & pieces(sentence.words)) for sentence in sentences}
    best = max(overlap.values())
    if best <= len(wanted) / 3:
        return []
    matches = [
        sentence for sentence in sentences if overlap[sentence.words] >= NEARLY_AS_GOOD * best
    ]
    return sorted(matches, key=lambda sentence: (-overlap[sentence.words], len(sentence.words)))


def find(entries: Mapping[str, Any], words: str) -> str:
    """The lines of the sentences that match best. With no words, of all of them."""
    sentences = list(sentences_in(entries))
    if not words:
        return "\n\n".join("\n".join(sentence.lines) for sentence in sentences)
    matches = best_matches(sentences, words)
    if not matches:
        raise LessonError(f"no sentence of this lesson has the words {words!r}")
    shown = matches[:MAX_MATCHES]
    # A paragraph on the screen may be made of several entries.
    for part in re.split(r"(?<=[.?!] )|(?<=[。？！])", words):
        if not any(pieces(part) <= pieces(sentence.words) for sentence in shown):
            part_matches = best_matches(sentences, part)
            if part_matches and part_matches[0] not in shown:
                shown.append(part_matches[0])
    paragraphs = ["\n".join(sentence.lines) for sentence in shown]
    if len(matches) > MAX_MATCHES:
        paragraphs.append(f"# {len(matches) - MAX_MATCHES} more match. Give more words.")
    return "\n\n".join(paragraphs)
