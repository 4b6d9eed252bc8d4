"""How bad input ends a run: one line on standard error, and exit status 2."""

import argparse
import io
import sys
import tempfile
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

UNSEEN = "Cc", "Cs", "Cf", "Zl", "Zp"  # controls, and marks that turn text round or break its line


class LessonError(ValueError):
    """A bad knob or file. The message names it and says what is allowed."""


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise LessonError(f"{message} (--help lists what is allowed)")


def printable(text: str) -> str:
    """Spell out control characters, so that a user's text cannot steer the terminal."""
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in UNSEEN else c for c in text)


@contextmanager
def command_line() -> Iterator[None]:
    """Run a command: UTF-8 output, one-line errors, and a quiet Ctrl-C."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")
    try:
        yield
    except LessonError as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        raise SystemExit(2) from None
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        raise SystemExit(130) from None


@contextmanager
def writing(place: object) -> Iterator[None]:
    """Turn a failure to write `place` into the one-line error."""
    try:
        yield
    except OSError as error:
        message = f"cannot write to {place}: {error.strerror}; give a folder you can write to"
        raise LessonError(message) from None


def prepare(out: str) -> None:
    """Find out now, not after the work, whether the output folder can be written."""
    with writing(f"--out {out}"):
        Path(out).mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out).close()
