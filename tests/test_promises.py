"""What the manual has promised keeps working, and what users have stored keeps opening."""

import functools
import importlib
import json
import re
import shutil
import tomllib
from pathlib import Path

from helpers import STORED, script
from lab_helpers import ANSWERS, command
from lecture08 import flags
from lecture08.engine import fingerprints
from lecture08.files import catalogue
from lecture08.show import sentences

import pytest

PROMISED = tomllib.loads((STORED / "promised.toml").read_text("utf-8"))


def promised(number, what):
    groups = [PROMISED["every_lesson"], PROMISED["lessons"][number]]
    groups += [PROMISED[name] for name in ("training", "reviews")]
    applying = [group for group in groups if number in group.get("lessons", number)]
    return {word for group in applying for word in group.get(what, "").split()}


def flags_in(help_text):
    return set(re.findall(r"--([\w-]+)", help_text))


def keys_in(value, path=""):
    if isinstance(value, list):
        return set().union(*(keys_in(item, path) for item in value))
    if not isinstance(value, dict):
        return set()
    inner = (keys_in(item, f"{path}{key}.") for key, item in value.items())
    return {path + key for key in value}.union(*inner)


@pytest.mark.parametrize("number", PROMISED["lessons"])
def test_a_lesson_keeps_its_flags(number):
    parser = flags.parser_for(script(number)["Knobs"], catalogue.script(number))
    assert promised(number, "flags") - flags_in(parser.format_usage()) == set()


@pytest.mark.slow
@pytest.mark.xdist_group("page")  # whose worker has the records
@pytest.mark.parametrize("number", PROMISED["lessons"])
def test_a_lesson_keeps_its_keys_and_figures(records, number):
    assert promised(number, "results") - keys_in(records[number]["results"]) == set()
    files = {f"{number}_{name}.png" for name in promised(number, "figures")}
    assert files <= {block.get("file") for block in records[number]["report"]}


def test_a_record_keeps_its_keys(lesson):
    assert promised("02", "keys") - keys_in(lesson("02")) == set()


@pytest.mark.parametrize(("name", "its_flags"), PROMISED["commands"].items())
def test_a_command_keeps_its_flags(name, its_flags):
    status, out = command(f"{name} --help")
    assert status == 0 and set(its_flags.split()) <= flags_in(out)


@pytest.mark.parametrize(("module", "names"), PROMISED["names"].items())
def test_a_module_keeps_its_names(module, names):
    for name in names.split():
        assert functools.reduce(getattr, name.split("."), importlib.import_module(module))


def test_a_course_folder_of_any_stored_release_keeps_the_stacked_engine():
    """If this fails, the training code has changed for good: see docs/engine.md."""

    def training_code(version):
        return version["mirrored"], version["03"]["train_one"], version["05"]["make_mlp"]

    assert "0.3.0" in fingerprints.STORED
    for version in fingerprints.STORED.values():
        assert training_code(version) == training_code(fingerprints.CURRENT)


@pytest.mark.parametrize("file", sorted(STORED.glob("*/02.json")), ids=lambda f: f.parent.name)
def test_an_old_record_is_compared_with_the_next_run(lesson, no_figures, file):
    Path("out").mkdir()
    shutil.copy(file, "out")
    since = lesson("02", "--high 10")["since_last_run"]
    assert since["changed"] == {"high": [1, 10]}
    assert since["takeaway"] == json.loads(file.read_bytes()).get("takeaway")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("release", "total"), [("8488681", "Total: 20 of 20"), ("c72be81", "20 / 20")]
)
def test_an_old_lab_file_is_checked_in_its_language(release, total):
    starter = (STORED / release / "lab.py.txt").read_text("utf-8")
    Path("lab.py").write_text(starter + ANSWERS, "utf-8")
    status, out = command("check lab.py trials_needed select")
    assert status == 0 and total in out


@pytest.mark.parametrize(
    "file", sorted(STORED.glob("*/questions.json")), ids=lambda f: f.parent.name
)
def test_a_stored_guess_still_meets_its_question_and_its_label(file):
    """A browser holds guesses by question id, exercise number and choice label."""
    then = json.loads(file.read_bytes())
    assert then.pop("labels", {}).items() <= sentences.load("released_labels").items()
    for number, old in then.items():
        now = sentences.load(number)
        for question, rule in old["guesses"].items():
            for part in ("number", "choices", "choice", "largest"):
                assert now["guesses"][question].get(part) == rule.get(part)
            for choice, sentences_then in rule.get("said", {}).items():
                assert now["guesses"][question]["said"][choice].startswith(sentences_then)
        assert len(now["exercises"]) >= 3
        for before, after in zip(old["exercises"], now["exercises"], strict=False):
            if "id" in after:  # A new exercise has taken this place, and stores its guess apart.
                continue
            assert after["flags"].startswith(before["flags"]) and after.get("new") == before["new"]
            assert re.match(r"(Yes|No)?", after["answer"]["en"])[0] == before["answer"]


@pytest.mark.slow
@pytest.mark.parametrize("file", sorted(STORED.glob("*/[01]*.py.txt")), ids=lambda f: f.name[:2])
def test_a_released_script_keeps_its_reasons_and_its_speed(
    lesson, refused, shared_cache, no_figures, file
):
    copy = shutil.copy(file, file.stem)
    found = lesson(file.name[:2], "--quick", copy)
    assert not found["edited"] and not found["faults"] and found["results"]["engine"] == "stacked"
    assert any(block["kind"] == "why" for block in found["report"])
    Path("course.toml").write_text('model = "digits.py"')
    assert "needs a newer" in refused(file.name[:2], path=copy)
