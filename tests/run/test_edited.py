"""Which functions count as edited, and running a folder of copies."""

import ast
import subprocess
import sys
from pathlib import Path

from helpers import ENV, ROOT, edit, ids, record, said
from lecture08 import cli
from lecture08.engine import fingerprints
from lecture08.files import catalogue
from lecture08.script import Script

import pytest


def test_the_stored_fingerprints_are_up_to_date():
    assert fingerprints.of_checkout(ROOT) == fingerprints.CURRENT, "run `make fingerprints`"


def test_a_script_is_compared_with_the_release_that_it_is_nearest_to(monkeypatch):
    today = catalogue.script("02").read_bytes()
    earlier = today.replace(b"10**", b"10.0**")
    assert Script({}, "02", earlier).edited() == ["log_uniform"]
    monkeypatch.setitem(
        fingerprints.STORED, "0", {"02": fingerprints.of_functions(ast.parse(earlier))}
    )
    for text in (today, earlier):
        assert Script({}, "02", text).edited() == []
        assert Script({}, "02", text + b"def mine(): 1\n").edited() == ["mine"]


def test_comments_layout_and_knobs_are_no_edit(edited):
    changes = [("10**exponents", "(10\n  ** exponents)  # mine"), ("Every factor", "Each factor")]
    found = edited("02", "--quick", *changes, ("high: float = 1.0", "high: float = 2.0"))
    assert found["edited"] == [] and "edited_script" not in ids(found)


def test_an_edit_gets_one_line_under_any_name(edited, capsys):
    change = "return float(inside.mean())", "return sum(inside) / len(inside)"
    found = edited("02", "--quick --lang zh", change, name="mine.py")
    assert found["edited"] == ["share_between"]
    assert capsys.readouterr().out.count(said(found, "edited_script")) == 1


def test_a_pasted_script_is_compared_by_its_bytecode():
    text = catalogue.script("02").read_text("utf-8")
    for source, names in [(text, []), (text.replace("10**", "9**"), ["log_uniform"])]:
        namespace = {"__name__": __name__}
        exec(source, namespace)
        assert Script(namespace, "02").edited() == names


def lecture08(line, cwd="."):
    command = [sys.executable, "-m", "lecture08", *line.split()]
    env = ENV | {"PYTHONPATH": str(ROOT)}
    return subprocess.run(command, env=env, cwd=cwd, capture_output=True, encoding="utf-8")


@pytest.fixture
def copies():
    cli.copy(Path("mine"))
    edit(Path("mine/02_log_scale.py"), "10**exponents", "np.exp(exponents)")
    return Path("mine")


@pytest.mark.slow
@pytest.mark.parametrize("line", ["run --from mine 02 --quick", "run 02 --quick --from mine"])
def test_run_from_a_folder(copies, line):
    run = lecture08(line)
    assert (run.returncode, run.stderr) == (0, "")
    assert record(".", "02")["edited"] == ["log_uniform"]
    assert "lecture08 run 02 --from mine --high 10" in run.stdout


@pytest.mark.slow
def test_without_the_flag_one_line_mentions_copies_that_differ(copies, capsys, monkeypatch):
    [line] = lecture08("run 02 --quick", cwd=copies).stderr.splitlines()
    assert "02_log_scale.py" in line and "--from ." in line
    assert record(copies, "02")["edited"] == []
    monkeypatch.chdir(copies)
    edit(Path("01_grid_vs_random.py"), "# the best x", "# mine")
    capsys.readouterr()
    cli.mention_copies([catalogue.script("01")], "en")
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("flags", [[], ["--seed", "0"], ["--seed", "3"]])
def test_the_handout_passes_on_any_seed_that_is_given(flags, monkeypatch):
    """Even 0: a copy may have another default."""
    monkeypatch.setattr("lecture08.page.handout.write", lambda out, lang, given, **_: given)
    assert cli.make_handout(cli.parser().parse_args(["handout", *flags])) == flags


@pytest.mark.slow
def test_the_handout_shows_a_folders_code_and_its_fault(copies):
    for path in set(copies.glob("[0-9]*.py")) - {*copies.glob("02_*")}:
        path.unlink()
    assert lecture08("handout --quick --from mine").returncode == 0
    page = Path("out/handout-en.html").read_text("utf-8")
    assert "return np.exp(exponents)" in page and "misses part of its range" in page


@pytest.mark.parametrize(
    "line", ["run 02 --from nowhere", "handout --from .", "run 01 --from mine"]
)
def test_a_folder_without_the_lesson_is_refused(copies, line):
    (copies / "01_grid_vs_random.py").unlink()
    run = lecture08(line)
    assert run.returncode == 2 and run.stderr.count("\n") == 1 and "lecture08 copy" in run.stderr
