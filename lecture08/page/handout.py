"""`lecture08 handout`: run the lessons and their what-ifs, and write the page."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from lecture08.errors import NO_TORCH, prepare, replacing, writing
from lecture08.files import catalogue
from lecture08.knobs import CORES, shell
from lecture08.outline import outline_of
from lecture08.page import html, lessons
from lecture08.page.lessons import Stop
from lecture08.page.shoot import NOT_A_LESSON, Shot
from lecture08.show.plotting import chinese_font
from lecture08.show.progress import progress
from lecture08.show.sentences import Text
from lecture08.wording import text_for

WITHOUT_TORCH = {"03": None, "04": ["--theory-only"], "05": None, "06": ["--schedule-only"]}
WITHOUT_TORCH |= {"10": None}
AT_ONCE = min(CORES, 4)  # lessons


class Job:
    """A lesson and its what-ifs. `flags` are those that a reader would repeat."""

    def __init__(self, script: Path, text: Text, flags: list[str], folder: Path) -> None:
        self.script, self.number, self.folder = script, script.name[:2], folder
        self.slider = {} if "--schedule-only" in flags else text.entries.get("what_if", {})
        self.values: list[str] = self.slider.get("values", [])
        own: list[list[str]] = [self.slider["flags"].format(value).split() for value in self.values]
        self.runs: list[dict[str, Any]] = [
            dict(flags=[*flags, *more], figure=self.slider.get("figure") if i else None)
            | dict(file=str(folder / f"{self.number}-{i}.json"))
            for i, more in enumerate([[], *own])
        ]
        self.process: subprocess.Popen[bytes] | None = None
        self.started = 0  # runs that some process has been given and has reached

    def files(self) -> list[Path]:
        return [Path(run["file"]) for run in self.runs]

    def start(self, first: int) -> None:
        runs = [None] * bool(first) + self.runs[first:]
        job = self.folder / f"{self.number}.job"
        job.write_text(json.dumps({"script": str(self.script.absolute()), "runs": runs}), "ascii")
        settings = dict(PYTHONPATH=catalogue.python_path(), LECTURE08_COMMAND=self.command([]))
        line = [sys.executable, "-P", "-m", "lecture08.page.shoot", str(job)]
        self.process = subprocess.Popen(line, env=os.environ | settings, stdout=subprocess.DEVNULL)
        self.started = first + 1

    def is_running(self) -> bool:
        """A lesson that fails ends the command. After a what-if that crashes, the rest go on."""
        if not self.process or (status := self.process.poll()) is None:
            return bool(self.process)
        done = [i for i, file in enumerate(self.files()) if file.exists()]
        if not done and status == NOT_A_LESSON:
            return False
        if not done:
            sys.exit(status or 1)
        if status and (first := max(done[-1] + 2, self.started)) < len(self.runs):
            self.start(first)
            return True
        return False

    def command(self, flags: Sequence[str]) -> str:
        return shell(["python", self.script.name, *flags])

    def lesson(self, lang: str, answers: bool) -> lessons.Lesson:
        shots: list[Shot | None] = [
            json.loads(file.read_text("ascii")) if file.exists() else None for file in self.files()
        ]
        stops = []
        for value, run, shot in zip(self.values, self.runs[1:], shots[1:], strict=True):
            if not shot:
                print(f"Left out, as it did not run: {self.command(run['flags'])}", file=sys.stderr)
                continue
            said = shot["record"]["observations"]  # the first release's scripts have no takeaway
            sentence = shot["record"]["takeaway"] or " ".join(each["text"] for each in said[:2])
            picture, command = shot["pictures"][run["figure"]], self.command(run["flags"])
            stops.append(
                Stop(value.split()[-1], sentence, command, picture["whole"], picture["caption"])
            )
        assert shots[0]
        stepping = self.command([*self.runs[0]["flags"], "--step"])
        return lessons.lesson_of(self.number, shots[0], stops, lang, answers, self.script, stepping)


def run_all(jobs: Sequence[Job], lang: str) -> None:
    waiting, running, shown = list(jobs), list[Job](), 0
    with progress(sum(len(job.runs) for job in jobs), lang, "working") as advance:
        try:
            while waiting or running:
                # The first runs alone until it has a result, so that a bad flag is refused once.
                while waiting and len(running) < (AT_ONCE if shown else 1):
                    running.append(waiting.pop(0))
                    running[-1].start(0)
                time.sleep(0.05)
                running = [job for job in running if job.is_running()]
                for _ in range(sum(f.exists() for job in jobs for f in job.files()) - shown):
                    shown += 1
                    advance()
        finally:
            for process in (job.process for job in jobs if job.process):
                process.kill()
                process.wait()


def write(
    out: str,
    lang: str,
    flags: Sequence[str],
    answers: bool = True,
    scripts: Mapping[str, Path] | None = None,
    title: str = "",
) -> Path:
    """Write DIR/handout-LANG.html, from these `scripts` or else from the shipped ones."""
    # Reading every lesson's sentences first finds a mistake in them before anything is trained.
    texts = {path: text_for(path, lang) for path in (scripts or catalogue.scripts()).values()}
    prepare(out)
    if lang == "zh" and not chinese_font():
        print(Text(lang)("no_font"))
    reduced = {} if find_spec("torch") else WITHOUT_TORCH
    if reduced:
        print(f"The handout is shorter: {NO_TORCH}.", file=sys.stderr)
    flags = [*flags, *["--lang", lang] * (lang != "en")]
    with tempfile.TemporaryDirectory() as scratch:
        jobs = [
            Job(path, text, [*flags, *own], Path(scratch))
            for path, text in texts.items()
            if (own := reduced.get(outline_of(path).chapter, [])) is not None
        ]
        run_all(jobs, lang)
        page = html.page(
            [job.lesson(lang, answers) for job in jobs if job.files()[0].exists()], lang, title
        )
    target = Path(out, f"handout-{lang}.html")
    with writing(f"--out {out}"), replacing(target) as draft:
        draft.write_text(page, "utf-8")
    return target
