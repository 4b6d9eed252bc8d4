"""Programs written against the released commits, which are taken from the git history."""

import ast
import importlib
import inspect
import os
import re
import shutil
import string
import tomllib

import warm
from helpers import ENV, ROOT, edit, ids, record
from lecture08 import outline, released
from lecture08.show import sentences

import pytest

RELEASE = "71240bd"
OLD_NUMBERS = list(outline.FIRST_KNOBS)


@pytest.fixture
def release(released_files):
    return released_files(RELEASE)


def run_all(folder, paths, cwd):
    """Run the scripts with --quick, each finding its modules in `folder` first."""
    env = ENV | {"PYTHONPATH": os.pathsep.join(map(str, [folder, ROOT]))}
    for path in paths:
        run = warm.run([path, "--quick", "--no-show"], env, cwd, figures=False)
        assert run.returncode == 0, run.stderr


def keys(value, path=""):
    if isinstance(value, dict):
        return {path}.union(*(keys(each, f"{path}.{key}") for key, each in value.items()))
    return (
        {path}.union(*(keys(each, path) for each in value)) if isinstance(value, list) else {path}
    )


@pytest.mark.slow
def test_old_copies_and_new_scripts_keep_the_trials_keys_and_figures(
    release, lesson, shared_cache, tmp_path
):
    then, copies = tmp_path / "then", tmp_path / "copies"
    then.mkdir(), copies.mkdir()
    for path in release.glob("*.py"):
        shutil.copy(path, copies)
    renamed = shutil.copy(copies / "03_hyperparameter_search.py", copies / "my_search.py")
    edit(renamed, 'yield ask("real_gap")', 'yield say("My own remark")')
    run_all(release, sorted(release.glob("0*.py")), then)
    run_all(copies, [*sorted(copies.glob("0*.py")), renamed], copies)

    assert "My own remark" in ids(record(copies, "my_search"))
    for number in OLD_NUMBERS:
        old, copy, new = record(then, number), record(copies, number), lesson(number, "--quick")
        assert copy["results"].get("trials") == old["results"].get("trials")
        assert (copy["edited"], copy["faults"]) == ([], [])
        assert not any("old" in exercise for exercise in copy["exercises"])
        assert copy["results"].get("engine") == old["results"].get("engine")
        for now in (copy, new):
            assert keys(old) - keys(now) == set()
            assert {f["file"] for f in old["figures"]} <= {f["file"] for f in now["figures"]}
        flags = " ".join(
            f"--{name.replace('_', '-')} {' '.join(map(str, value))}"
            for name, value in old["knobs"].items()
            if name.endswith("_range")
        )
        same = lesson(number, f"--quick {flags}")["results"] if "trials" in old["results"] else {}
        for before, now in zip(
            old["results"].get("trials", []), same.get("trials", []), strict=True
        ):
            assert now.items() >= before.items()


LATER_LESSONS = [("5a7a92d", f"{n:02}") for n in range(1, 10)]
LATER_LESSONS += [("8488681", f"{n:02}") for n in range(1, 11)]


def ids_of(found):
    return {block["id"] for block in found["report"]}


@pytest.mark.slow
@pytest.mark.parametrize(("commit", "number"), LATER_LESSONS)
def test_a_later_release_and_its_copies_keep_their_trials_keys_and_figures(
    released_files, lesson, shared_cache, commit, number
):
    folder = released_files(commit)
    [path] = folder.glob(f"{number}_*.py")
    run_all(folder, [path], ".")
    old = record(".", number)  # which the next run has to open
    copy, new = lesson(number, "--quick", path), lesson(number, "--quick")
    assert copy["takeaway"] == new["takeaway"]
    for now in (copy, new):
        assert (now["edited"], now["faults"]) == ([], [])
        assert keys(old) - keys(now) == set()
        assert now["results"].get("trials") == old["results"].get("trials")
        assert {f["file"] for f in old["figures"]} <= {f["file"] for f in now["figures"]}
        assert commit != "8488681" or ids_of(old) - ids_of(now) == set()


def test_the_public_names_of_5a7a92d_keep_their_arguments(released_files):
    folder = released_files("5a7a92d")
    table = (folder / "docs" / "reference.md").read_text("utf-8").partition("## Public names")[2]
    public = set(re.findall(r"`(\w+)`", table))
    modules = "audit lesson knobs errors show.report show.progress search.space files.reviews"
    modules += " engine.gru_trainer engine.gru_plain engine.mlp_trainer"
    for name in modules.split():
        body = ast.parse((folder / "lecture08" / f"{name.replace('.', '/')}.py").read_bytes()).body
        for node in body:
            if isinstance(node, ast.ClassDef) and node.name.endswith("Trainer"):
                node.body = [
                    m for m in node.body if getattr(m, "name", "") in {*public, "__init__"}
                ]
        wanted = [node for node in body if any(each in public for each, _ in defined([node]))]
        check_names(importlib.import_module(f"lecture08.{name}"), wanted)
    for path in folder.glob("lecture08/chapters/*/__init__.py"):
        now = importlib.import_module(f"lecture08.chapters.{path.parent.name}")
        listed = re.search(r"__all__ = (\[.*?\])", path.read_text("utf-8"), re.DOTALL)
        assert all(hasattr(now, name) for name in ast.literal_eval(listed[1] if listed else "[]"))


def fields(entry):
    templates = [entry.get(part, "") for part in ("en", "zh", "cells")]
    parts = [part for template in templates for part in string.Formatter().parse(template)]
    return {field.partition("[")[0] for _, field, *_ in parts if field}


def knobs_in(script):
    return set(re.findall(r"^    (\w+): ", script.read_text("utf-8"), re.MULTILINE))


@pytest.mark.parametrize(("commit", "number"), LATER_LESSONS)
def test_every_later_sentence_keeps_its_key_and_needs_no_new_field(released_files, commit, number):
    folder, now = released_files(commit), sentences.load(number)
    [path], [script] = folder.glob(f"**/{number}.toml"), folder.glob(f"{number}_*.py")
    for key, entry in tomllib.loads(path.read_text("utf-8")).items():
        assert key in now or key == "extends"
        if commit == "8488681" and isinstance(entry, dict) and "en" in entry:
            assert fields(now[key]) <= fields(entry) | knobs_in(script), key


@pytest.mark.parametrize("number", [f"{n:02}" for n in range(1, 11)])
def test_a_stored_guess_still_meets_its_question_and_its_label(released_files, number):
    """A browser holds guesses by question id, exercise number and choice label."""
    folder, now = released_files("8488681"), sentences.load(number)
    labels = sentences.load("released_labels")
    [path] = folder.glob(f"**/{number}.toml")
    old = tomllib.loads(path.read_text("utf-8"))
    old_labels = tomllib.loads((folder / "lecture08/page/page.toml").read_text("utf-8"))
    for question, rule in old["guesses"].items():
        for part in ("number", "choices", "choice", "said", "largest"):
            assert now["guesses"][question].get(part) == rule.get(part)
        for choice in rule.get("choices", "").split():
            assert labels[choice] == old_labels[f"choice_{choice}"]
    for before, after in zip(old["exercises"], now["exercises"], strict=True):
        assert after["flags"].startswith(before["flags"]) and after.get("new") == before.get("new")
        verdicts = [re.match(r"(Yes|No)?", each["answer"]["en"])[0] for each in (before, after)]
        assert verdicts[0] == verdicts[1]


def defined(body):
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name, node
        elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            for target in getattr(node, "targets", None) or [node.target]:
                yield from (
                    (n.id, None)
                    for n in ast.walk(target)
                    if isinstance(getattr(n, "ctx", None), ast.Store) and isinstance(n, ast.Name)
                )


def check_names(owner, body):
    for name, node in defined(body):
        if name.startswith("_") and name != "__init__":
            continue
        assert hasattr(owner, name) or name in getattr(owner, "__annotations__", ()), (owner, name)
        now = getattr(owner, name, None)
        assert not (node and inspect.ismodule(now)), (owner, name)
        if isinstance(node, ast.ClassDef):
            check_names(now, node.body)
        elif node and inspect.isfunction(now):  # its arguments come first, under the same names
            before = [arg.arg for arg in [*node.args.posonlyargs, *node.args.args]]
            assert list(inspect.signature(now).parameters)[: len(before)] == before, (owner, name)
            required = len(before) - len(node.args.defaults)
            inspect.signature(now).bind(*range(required))


def test_every_module_and_name_is_at_its_old_path(release):
    for path in [
        *release.glob("lecture08/[a-z]*.py"),
        release / "classifiers.py",
        release / "toy_reviews.py",
    ]:
        name = ".".join(path.relative_to(release).with_suffix("").parts)
        check_names(importlib.import_module(name), ast.parse(path.read_bytes()).body)
    for old, new in released.MOVED.items():
        assert importlib.import_module(f"lecture08.{old}") is importlib.import_module(
            f"lecture08.{new}"
        )


@pytest.mark.parametrize("number", OLD_NUMBERS)
def test_every_sentence_keeps_its_key_and_needs_no_new_field(release, number):
    old = {}
    for name in ("common", "reviews", number):
        old |= tomllib.loads((release / "lecture08" / "text" / f"{name}.toml").read_text("utf-8"))
    knobs = knobs_in(next(release.glob(f"{number}_*.py")))
    now = sentences.Text("en", number).entries
    for key, entry in old.items():
        if "en" in entry:
            assert fields(now[key]) <= fields(entry) | knobs, key
