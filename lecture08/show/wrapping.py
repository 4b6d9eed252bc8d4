"""Breaking a figure's words into lines. A Chinese character counts as two letters."""

import re

from rich.cells import cell_len

FULL_LINE = 46  # letters across a narrow figure
CLAUSE = re.compile(r".+?(?:[.,:;] |[。，：；]|$)")
# A word with its space, or a Chinese character. Chinese punctuation stays with what it follows.
WORD = re.compile(r"(?:[^\s\u3000-\uffef]+ *|\S)[，。；：、）？]* *")


def filled(pieces: list[str], width: int) -> list[str]:
    """Lines that each take as many of the pieces as fit."""
    lines = [""]
    for piece in pieces:
        if lines[-1] and cell_len(lines[-1] + piece.rstrip()) > width:
            lines.append("")
        lines[-1] += piece
    return [line.rstrip() for line in lines]


def wrapped_line(line: str, letters: int) -> str:
    """Break a line into the fewest lines that will do: between clauses, or else evenly."""
    if cell_len(line) <= letters:
        return line
    by_clauses = filled(CLAUSE.findall(line), letters)
    candidates = [by_clauses] if max(map(cell_len, by_clauses)) <= letters else []
    words = WORD.findall(line)
    candidates += [filled(words, width) for width in range(letters // 2, letters + 1)]
    fewest_lines = min(candidates, key=len)
    return "\n".join(fewest_lines)


def wrapped(words: str, letters: int) -> str:
    return "\n".join(wrapped_line(line, letters) for line in words.split("\n"))
