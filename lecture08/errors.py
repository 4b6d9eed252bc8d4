"""How bad input ends a run: one line on standard error, and exit status 2."""

import argparse
import errno
import io
import os
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import TracebackType
from typing import Any, NoReturn, TextIO

# The Unicode categories that could steer a terminal: control characters, surrogates, format
# characters such as right-to-left marks, and line and paragraph separators.
CONTROL_CATEGORIES = "Cc", "Cs", "Cf", "Zl", "Zp"

NO_TORCH = (
    "training networks needs PyTorch, which is not installed (Intel Macs and Windows on ARM have "
    "none); lessons 00, 01, 02, 07, 08, 09, 04 --theory-only and 06 --schedule-only run without it"
)


class LessonError(ValueError):
    """A bad flag, knob or file. The message names it and says what is allowed."""

    def _render_traceback_(self) -> list[str]:
        """What a notebook prints in place of a traceback."""
        return [f"error: {printable(str(self))}", *getattr(self, "__notes__", ())]


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise LessonError(f"{message} (--help lists what is allowed)")


def printable(text: str) -> str:
    """Spell out control characters, so that a user's text cannot steer the terminal."""
    return "".join(map(spelled_out, text))


def spelled_out(character: str) -> str:
    if unicodedata.category(character) in CONTROL_CATEGORIES:
        return ascii(character).strip("'")  # such as \x1b
    return character


def refuse(message: str, *examples: str) -> NoReturn:
    """Print the one-line error, and exit with status 2."""
    print(f"error: {printable(message)}", *examples, sep="\n", file=sys.stderr)
    raise SystemExit(2) from None


def quiet_interrupts() -> None:
    """From now on Ctrl-C leaves no traceback, even while a script still imports its libraries."""
    show_traceback = sys.excepthook

    def hook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if not issubclass(kind, KeyboardInterrupt):
            show_traceback(kind, error, trace)

    sys.excepthook = hook


def discard_output(stream: TextIO) -> None:
    """From now on, what is written to the stream goes nowhere, and so cannot fail."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class OutlivesItsReader:
    """A stream that goes quiet once nobody reads it, as after `| head`, so the work can finish."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)

    @contextmanager
    def unless_closed(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows gives the second.
                raise
            discard_output(self.stream)

    def write(self, text: str) -> int:
        with self.unless_closed():
            self.stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self.unless_closed():
            self.stream.flush()


@contextmanager
def output_to_any_pipe() -> Iterator[None]:
    """Write UTF-8, where Windows would use its local code page, and survive a closed pipe."""
    before = sys.stdout, sys.stderr
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
            setattr(sys, name, OutlivesItsReader(stream))
    try:
        yield
    finally:
        try:
            print(end="", flush=True)  # now, while a closed pipe or a full disk can be handled
        finally:
            sys.stdout, sys.stderr = before


@contextmanager
def any_character() -> Iterator[None]:
    """Print ? for what the output's encoding lacks. This is for output that is not ours alone."""
    stream = sys.stdout
    if not isinstance(stream, io.TextIOWrapper):
        yield
        return
    errors = stream.errors
    stream.reconfigure(errors="replace")
    try:
        yield
    finally:
        stream.reconfigure(errors=errors)


@contextmanager
def command_line() -> Iterator[None]:
    """Run a command: UTF-8 output, one-line errors, and a quiet Ctrl-C."""
    try:
        with output_to_any_pipe():
            yield
    except LessonError as error:
        refuse(str(error), *getattr(error, "__notes__", ()))
    except ModuleNotFoundError as error:
        if error.name != "torch":
            raise
        refuse(NO_TORCH)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        # The disk is full. Discard the rest of the output, or Python's flush at exit fails again.
        with suppress(OSError):
            discard_output(sys.stdout)
        refuse(f"cannot write {error.filename or 'the output'}: {error.strerror}")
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


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Write a file atomically: yield a temporary path, and then rename that to `path`.

    If the writing fails, as on a full disk, the old file is kept.
    """
    draft = path.with_name(f".{os.getpid()}.{path.name}")
    draft.touch()
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_if_new(path: Path, content: bytes) -> bool:
    """Write the file unless it exists, even as a broken link. Return whether it was written."""
    if path.exists() or path.is_symlink():
        return False
    with replacing(path) as draft:
        draft.write_bytes(content)
    return True


def write_and_tell(path: Path, content: bytes, verb: str = "wrote") -> None:
    """Write the file unless it exists, and print which happened."""
    if write_if_new(path, content):
        print(printable(f"{verb:<7} {path}"))
    else:
        print(printable(f"kept    {path} (it already exists)"))


def prepare(out: str) -> None:
    """Make the output folder, and check now, before the work, that it can be written."""
    with writing(f"--out {out}"):
        Path(out).mkdir(parents=True, exist_ok=True)
        # Not with tempfile: on Windows, that retries for ever in a folder that denies writing.
        probe = Path(out, f".{os.getpid()}")
        probe.touch()
        probe.unlink()
