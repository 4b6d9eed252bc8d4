"""The layout: imports run one way, a run is plain data, and a lesson is easy to add."""

import ast
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from helpers import ENV, ROOT, copy_project, record
from lecture08 import cli
from lecture08.files import catalogue
from lecture08.record import record_of
from lecture08.show.report import say

import pytest

TOP_LEVEL = tuple(path.stem for path in ROOT.glob("*.py"))
PACKAGE = ROOT / "lecture08"


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


# A part of the package may import only those that stand below it.
ABOVE_THE_REST = ["chapters", "project", "audit"]
FORBIDDEN = {
    "engine": ["show", "lesson", "record"],
    "search": ["show", "engine", "files", "lesson", "record"],
    "files": ["show", "engine", "lesson", "record"],
    "audit": ["lesson", "record", "engine"],
    "lab": ["lesson", "record", "engine"],
    "record": ["lesson", "show.terminal", "show.steps"],
}


def test_imports_run_one_way():
    wrong = []
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).with_suffix("").parts[0]
        above = ABOVE_THE_REST[: [*ABOVE_THE_REST, part].index(part)]
        above = [each for each in above if (part, each) != ("cli", "project")]
        above += ["lab"] * (part not in ("lab", "cli", "course", "chapters", "page"))
        above += ["notebook"] * (part not in ("notebook", "cli"))
        above += ["page"] * (part not in ("page", "cli"))
        banned = [f"lecture08.{each}." for each in [*above, *FORBIDDEN.get(part, [])]]
        banned += [f"{name}." for name in TOP_LEVEL] + ["matplotlib.", "rich."] * (part == "engine")
        wrong += [
            (path.name, name) for name in imports(path) if f"{name}.".startswith(tuple(banned))
        ]
    assert wrong == []


@pytest.mark.parametrize("name", ["classifiers.py", "toy_reviews.py"])
def test_the_course_api_imports_nothing_of_the_package(name):
    assert not any(each.startswith("lecture08") for each in imports(ROOT / name))


def test_importing_the_audit_changes_no_hook_and_loads_no_lesson():
    program = """
import sys
import numpy, scipy
finders = list(sys.meta_path)
import lecture08.audit
assert sys.excepthook is sys.__excepthook__ and sys.meta_path == finders
assert not [name for name in sys.modules if name.startswith(("lecture08.chapters", "torch"))]
import lecture08.chapters
assert sys.excepthook is not sys.__excepthook__"""
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=True)


def test_a_record_is_made_without_a_word_or_a_file(lesson, capsys):
    silent = record_of(catalogue.script("02"), "--quick")
    assert capsys.readouterr() == ("", "") and list(Path().iterdir()) == []
    assert lesson("02", "--quick").items() >= silent.items()


def test_a_chapters_unknown_sentence_is_an_error(lesson, monkeypatch):
    monkeypatch.setattr("lecture08.chapters.log_scale.report", lambda *_: [say("no_such_key")])
    with pytest.raises(KeyError, match="no_such_key"):
        lesson("02", "--quick")


@pytest.mark.slow
@pytest.mark.skipif(not (shutil.which("sh") and shutil.which("perl")), reason="needs sh and perl")
def test_the_recipe_adds_a_lesson(tmp_path):
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    [recipe] = re.findall(r"## Adding a lesson.*?```sh\n(.*?)```", page, re.DOTALL)
    env = ENV | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    options = dict(cwd=copy_project(tmp_path), env=env, check=True, capture_output=True, text=True)
    out = subprocess.run(["sh", "-ec", recipe], **options).stdout
    assert "42_my_lesson.py" in out and record(tmp_path, "42")["takeaway"] in out


def test_the_version(capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["lecture08", "--version"])
    with pytest.raises(SystemExit, match="0"):
        cli.main()
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert capsys.readouterr().out == f"lecture08 {version}\n"
