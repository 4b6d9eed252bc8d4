"""A report's blocks as Markdown, in which no text is taken for markup."""

import re
from collections.abc import Sequence

from lecture08.show.report import Rendered
from lecture08.show.sentences import Text

# An underscore inside a word is no markup, and is left readable. The last three would make links.
MARKUP = re.compile(r"[\\`*\[\]<>|$~&]|(?<!\w)_+|_+(?!\w)|@|:(?=//)|(?<=www)\.")
# A notebook looks for formulas after the Markdown is read. It finds none across a <span>.
STARTS_A_FORMULA = re.compile(r"\$|\\[(\[a-z]")
STARTS_A_BLOCK = re.compile(r"^\s*(\d*)([#+=-]|(?<=\d)[.)](?=\s))")
QUOTING_CODE = "text", "exercise", "answer", "hint", "advice"  # kinds of block without users' data


def escaped(words: str) -> str:
    def as_text(found: re.Match[str]) -> str:
        if STARTS_A_FORMULA.match(words, found.start()):
            return f"<span>&#{ord(found[0])};</span>"
        return "".join(f"\\{sign}" for sign in found[0])

    lines = MARKUP.sub(as_text, words).splitlines()
    return STARTS_A_BLOCK.sub(r"\1\\\2", " ".join(lines).lstrip())


def prose(words: str) -> str:
    """Like `escaped`, except that what stands between backticks is code."""
    parts = re.split(r"(`[^`\n]+`)", words)  # Every second part is such code.
    for place in range(0, len(parts), 2):
        space = " " if place and parts[place].startswith(" ") else ""
        parts[place] = space + escaped(parts[place])
    return "".join(parts)


def as_html(markdown: str, inline: bool = False) -> str:
    from markdown_it import MarkdownIt

    parser = MarkdownIt().enable("table")
    written = parser.renderInline(markdown) if inline else parser.render(markdown)
    return written.replace("$", "&#36;").replace("\\", "&#92;")  # in case it goes into Markdown


def fold(title: str, html: str, opened: bool = False) -> str:
    """HTML that shows only once its title is clicked."""
    summary = f'<summary style="cursor: pointer">{as_html(prose(title), inline=True)}</summary>'
    style = "border-left: 3px solid #0072B2; margin: 0.5em 0; padding-left: 1em"
    content = f'<div style="{style}">{html.strip()}</div>'
    return f"<details{' open' if opened else ''}>{summary}{content}</details>"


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
    words = block.get("finding") or block["text"]
    words = prose(words) if kind in QUOTING_CODE else escaped(words)
    if kind == "figure":
        return f"![{words}]({block['file']})"
    headings = {"title": "# ", "heading": "## ", "question": "### "}
    return f"**{words}**" if kind == "takeaway" else headings.get(kind, "") + words
