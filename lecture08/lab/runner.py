"""Marking one file, in a process and a scratch folder of its own. That is not a sandbox."""

import json
import os
import queue
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

from lecture08.errors import LessonError
from lecture08.files.catalogue import python_path
from lecture08.lab import source
from lecture08.lab.tasks import MARKS, TASKS, Marks, Outcome, outcome, scaled
from lecture08.lab.work import Work

STATEMENT_SECONDS = 15  # of CPU time, as a task's are
PATIENCE = 2  # code that waits is stopped after this many times its CPU limit
IMPORT_SECONDS = 120  # on the wall clock, for imports and for starting the process
TICK = 0.25  # seconds. A longer gap means that we were suspended, which is not the student's time
MOST_SKIPPED = 3  # statements outside the functions that hang or end the process
MOST_NOTES = 5  # on statements that raised an error
PUNCTUATION = {"“": '"', "”": '"', "‘": "'", "’": "'", "。": ".", "【": "[", "】": "]", "、": ","}
Event = dict[str, Any]
stopping = threading.Event()  # set at Ctrl-C, which reaches only the main thread


class Marked(NamedTuple):
    outcomes: dict[str, Outcome]
    notes: list[Outcome]  # on the file as a whole
    unsure: Sequence[str] = ()  # tasks that may have lost marks to a busy machine
    out_of: Marks = MARKS

    @property
    def total(self) -> float:
        total = round(sum(each["marks"] for each in self.outcomes.values()), 6)
        return int(total) if total == int(total) else total

    def in_course(self, out_of: Marks) -> "Marked":
        """The same, with each task worth what the course says."""
        outcomes = {
            name: outcome(found["id"], scaled(found["marks"], name, out_of), **found["values"])
            for name, found in self.outcomes.items()
        }
        return self._replace(outcomes=outcomes, out_of=out_of)


def seconds_for(event: Event) -> float:
    return TASKS[event["task"]].seconds if "task" in event else STATEMENT_SECONDS


def end(process: "subprocess.Popen[bytes]") -> None:
    """With whatever it has started, except on Windows."""
    with suppress(OSError):
        process.kill() if sys.platform == "win32" else os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def listen(pipe: IO[bytes], heard: "queue.Queue[Event | None]") -> None:
    with pipe:
        for line in pipe:
            with suppress(ValueError):
                heard.put(json.loads(line))
    heard.put(None)


def follow(process: "subprocess.Popen[bytes]", last_task: str) -> tuple[list[Event], str]:
    """What the worker told, and why it stopped early: "too_slow", "waits" or "crashes"."""
    events: list[Event] = []
    heard: queue.Queue[Event | None] = queue.Queue()
    threading.Thread(target=listen, args=(process.stdout, heard), daemon=True).start()
    cpu = waited = importing = 0.0
    is_importing, before = True, time.monotonic()
    while not stopping.is_set():
        try:
            event = heard.get(timeout=TICK / 2)
        except queue.Empty:
            event = {}
            if process.poll() is not None:
                end(process)  # what it started may still hold the pipe
        now = time.monotonic()
        tick, before = min(now - before, TICK), now
        if event is None:
            break
        if "cpu" in event:
            cpu, is_importing = cpu + event["cpu"], event["importing"]
        elif event:
            events.append(event)
            cpu = waited = importing = tick = 0.0
            is_importing = False
            if event.get("done") == last_task:
                return events, ""
        importing, waited = importing + tick * is_importing, waited + tick * (not is_importing)
        limit = seconds_for(events[-1]) if events else IMPORT_SECONDS
        if cpu > limit:
            return events, "too_slow"
        if waited > PATIENCE * limit or importing > IMPORT_SECONDS:
            return events, "waits"
    return events, "crashes"


def run(work: Work, job: dict[str, Any]) -> tuple[list[Event], str]:
    same_everywhere = dict(PYTHONHASHSEED="0", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    settings = dict(PYTHONPATH=python_path(), PYTHONUTF8="1", MPLBACKEND="agg")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        job = job | {"cells": work.cells, "scratch": folder}
        Path(folder, "job.json").write_text(json.dumps(job), "ascii")
        for name, code in work.helpers.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            # It is UTF-8 now, whatever it says that it is.
            code = re.sub(r"(?m)^[ \t]*#.*coding[:=].*", "", code)
            Path(folder, name).write_text(code, "utf-8")
        process = subprocess.Popen(
            [sys.executable, "-B", "-P", "-m", "lecture08.lab.worker"],
            cwd=folder,
            env=os.environ | same_everywhere | settings,
            stdin=subprocess.PIPE,  # the worker ends when this closes
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        assert process.stdin
        with process.stdin:
            try:
                return follow(process, job["tasks"][-1])
            finally:
                end(process)


def syntax_error(work: Work, statement: source.Statement, message: str) -> Outcome:
    where = source.place(work.cells, statement.cell, statement.line)
    if found := re.match("invalid character '(.)'", message):
        plain = PUNCTUATION.get(found[1], unicodedata.normalize("NFKC", found[1]))
        if plain.isascii():
            return outcome("full_width", **where, typed=found[1], meant=plain)
    return outcome(
        "syntax_error", **where, error=re.sub(r" \(detected.*| on line \d+", "", message)
    )


def mark(work: Work, tasks: Sequence[str], key: str) -> Marked:
    """Whatever hangs or ends the process loses its own marks, and a new process does the rest."""
    statements = source.statements_of(work.cells)
    notes, failed, broken, done = [], [], dict[str, Outcome](), dict[str, Outcome]()
    for each in statements:
        if isinstance(each.node, SyntaxError):
            notes.append(syntax_error(work, each, each.node.msg))
            broken[each.name] = outcome("not_run")

    skip: list[int] = []
    waited_outside = False
    while (left := [name for name in tasks if name not in done]) and not stopping.is_set():
        try:
            events, why = run(work, dict(tasks=left, key=key, skip=skip))
        except OSError as error:
            raise LessonError(
                f"cannot run a lab in the scratch folder: {error.strerror}; "
                "free some space there, or set TMPDIR to another folder"
            ) from None
        if not events:
            raise LessonError("the process that checks a lab did not start; is memory short?")
        done |= {event["done"]: event["outcome"] for event in events if "done" in event}
        for event in (event for event in events if "skipped" in event):
            failed.append(outcome("skipped", **event["skipped"]))
            broken[event["name"]] = outcome("error", **event["skipped"])
        last = events[-1]
        if "task" in last:
            seconds = seconds_for(last) * (PATIENCE if why == "waits" else 1)
            done[last["task"]] = outcome(why, seconds=seconds)
        elif "statement" in last and len(skip) < MOST_SKIPPED:
            skip.append(last["statement"])
            where = source.place(work.cells, *statements[skip[-1]][:2])
            notes.append(outcome("skipped_crash" if why == "crashes" else "skipped_slow", **where))
        elif "done" not in last:
            done |= dict.fromkeys(left, outcome("does_not_load"))
        waited_outside |= why == "waits" and "task" not in last

    for name in done.keys() & broken.keys():
        done[name] = broken[name] if done[name]["id"] == "not_started" else done[name]
    notes += list({json.dumps(note): note for note in failed}.values())[:MOST_NOTES]
    outcomes = {name: done[name] for name in tasks if name in done}
    ids = {name: found["id"] for name, found in outcomes.items()}
    unsure = [n for n in ids if ids[n] == "waits" or (waited_outside and ids[n] != "passed")]
    return Marked(outcomes, notes, unsure)


def second_try(work: Work, first: Marked, key: str) -> Marked:
    """The wall clock also runs while other programs do, so its verdict is never taken at once."""
    if not first.unsure:
        return first
    second = mark(work, first.unsure, key)
    notes = [*second.notes, outcome("tried_again", tasks=list(first.unsure))]
    return Marked(first.outcomes | second.outcomes, notes)
