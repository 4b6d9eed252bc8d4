"""One run of a lesson: read the knobs, print the report, write the figures and the JSON file."""

import importlib
import json
import math
import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any, Generic

from lecture08.errors import command_line, prepare, writing
from lecture08.knobs import K, parse, shell
from lecture08.plotting import Figures, ipython
from lecture08.report import Block, Rendered, Results, Terminal, render
from lecture08.sentences import Text

import numpy as np

EDITABLE = "toy_reviews", "classifiers", "lecture08.polynomial"


class Lesson(Generic[K]):
    def __init__(self, script: Path, knobs: K) -> None:
        self.knobs = knobs
        self.number = script.name[:2]
        self.program = os.environ.get("LECTURE08_COMMAND") or shell(["python", sys.argv[0]])
        self.text = Text(knobs.lang, self.number, asdict(knobs))
        self.terminal = Terminal(self.text, knobs.step)
        self.figures = Figures(self.number, knobs)
        self.results: Results = {}
        self.blocks: list[Rendered] = []

    def report(self, results: Results, blocks: Iterable[Block]) -> None:
        """Print the lesson, and keep it for the JSON file."""
        self.results = results
        self.blocks = [render(block, self.text, self.program) for block in blocks]
        self.terminal.show(self.blocks)

    def finish(self) -> None:
        """Close with the advice and the exercises, write the files and open the figures."""
        text, lang, out = self.text, self.knobs.lang, self.knobs.out
        advice = [entry[lang] for entry in text.entries["advice"].values()]
        language = "" if lang == "en" else f" --lang {lang}"
        exercises = [
            {
                "question": entry["question"][lang],
                "command": f"{self.program} {entry['flags']}{language}",
                "answer": entry["answer"][lang],
            }
            for entry in text.entries["exercises"]
        ]
        lines = [("heading", text("advice_heading")), *(("advice", line) for line in advice)]
        lines.append(("heading", text("exercises_heading")))
        for i, exercise in enumerate(exercises, start=1):
            lines += [
                ("exercise", f"{i}. {exercise['question']}"),
                ("command", exercise["command"]),
            ]
            if self.knobs.answers:
                lines.append(("answer", exercise["answer"]))
        lines.append(("note", text("answers_shown" if self.knobs.answers else "answers_hidden")))
        self.terminal.show({"kind": kind, "text": line} for kind, line in lines)

        observations = [block for block in self.blocks if block["kind"] == "observation"]
        with writing(f"--out {out}"):
            figures = self.figures.save()
            record = {
                "title": text("title"),
                "question": text("question"),
                "knobs": asdict(self.knobs),
                "results": self.results,
                "observations": [{"id": b["id"], "text": b["text"]} for b in observations],
                "report": self.blocks,
                "figures": figures,
                "advice": advice,
                "exercises": exercises,
            }
            content = json.dumps(strict(record), indent=1, ensure_ascii=False, allow_nan=False)
            Path(out, f"{self.number}.json").write_text(content, "utf-8", "backslashreplace")
        files = [*(figure["file"] for figure in figures), f"{self.number}.json"]
        self.terminal.show([{"kind": "note", "text": "\n" + text("saved", files=files)}])
        self.figures.show()


def strict(value: Any) -> Any:
    """The value in JSON's own types, with null for NaN and without keys that start with "_"."""
    if isinstance(value, dict):
        return {key: strict(each) for key, each in value.items() if not key.startswith("_")}
    if isinstance(value, np.ndarray | np.generic):
        return strict(value.tolist())
    if isinstance(value, list | tuple):
        return [strict(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def run(script: str, knobs: type[K], main: Callable[[Lesson[K]], None]) -> None:
    """Run a lesson's `main` from the command line, or from %run in a notebook."""
    with command_line():
        lesson = Lesson(Path(script), parse(knobs, Path(script), sys.argv[1:]))
        prepare(lesson.knobs.out)
        if getattr(lesson.knobs, "device", "") == "cuda":  # refuse before any work is done
            from lecture08.trials import pick_device

            pick_device("cuda")
        if ipython():  # a kernel keeps its modules between runs, and would miss an edit
            for name in EDITABLE:
                if name in sys.modules:
                    importlib.reload(sys.modules[name])
        opening = (
            ("title", f"{lesson.number} {lesson.text('title')}"),
            ("text", lesson.text("question")),
        )
        lesson.terminal.show({"kind": kind, "text": line} for kind, line in opening)
        with lesson.figures:
            main(lesson)
            if lesson.blocks:  # --live reports in its window instead
                lesson.finish()
