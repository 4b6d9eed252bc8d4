"""A report's blocks as Markdown, in which no text is taken for markup."""

import re
from collections.abc import Sequence

from lecture08.show.report import Rendered
from lecture08.show.sentences import Text

# An underscore inside a word is no markup, and is left readable.
MARKUP = re.compile(r"[\\`*\[\]<>|$~&]|(?<!\w)_+|_+(?!\w)")
STARTS_A_BLOCK = re.compile(r"^\s*(\d*)([#+=-]|(?<=\d)[.)](?=\s))")


def escaped(words: str) -> str:
    words = MARKUP.sub(lambda found: "".join(f"\\{sign}" for sign in found[0]), words)
    return STARTS_A_BLOCK.sub(r"\1\\\2", " ".join(words.splitlines()))


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [map(escaped, header), ["---"] * len(header), *(map(escaped, row) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def fenced(code: str, language: str = "") -> str:
    longest_run = max(map(len, re.findall("`+", code)), default=0)
    fence = "`" * max(3, longest_run + 1)
    return f"{fence}{language}\n{code}\n{fence}"


def markdown_of(block: Rendered, text: Text) -> str:
    """One block. A figure is a link to its file."""
    kind = block["kind"]
    if kind == "table":
        return table(block["header"], block["rows"])
    if kind in ("code", "command"):
        return fenced(block["text"], "python" if kind == "code" else "")
    if kind == "why":
        return escaped(text("why_line", reason=block["text"]))
    words = escaped(block.get("finding") or block["text"])
    if kind == "figure":
        return f"![{words}]({block['file']})"
    headings = {"title": "# ", "heading": "## ", "question": "### "}
    return f"**{words}**" if kind == "takeaway" else headings.get(kind, "") + words
