"""`lab`, `check` and `grade` as people run them."""

import errno
import hashlib
import json
import tempfile
from pathlib import Path

from lab_helpers import ANSWERS, FIRST_TWO, command, grades, notebook, put, zipped
from lecture08 import __version__
from lecture08.lab import challenge, source, words
from lecture08.lab.tasks import TASKS

import pytest

WRONG = FIRST_TWO.replace("math.ceil", "int")


def test_a_student_starts_the_lab_and_nothing_is_overwritten(monkeypatch):
    command("lab mine --lang zh")
    status, out = command("check mine/lab.py --hint --lang en")
    assert status == 1 and out.count("not started") == 9 and "Traceback" not in out
    assert "Next: trials_needed" in out and "Hint:" in out
    assert "63" in Path("mine/worksheet.md").read_text("utf-8")
    assert command("check mine")[1].count("0  未作答") == 9
    Path("mine/lab.py").write_text(FIRST_TWO)
    assert "Kept" in command("lab mine")[1] and Path("mine/lab.py").read_text() == FIRST_TWO
    assert command("check mine/lab.py --key k grid trials_needed")[0] == 0
    for line in (
        "check mine/lab.py frobnicate",
        "check",
        "check no.py",
        "grade mine/lab.py",
        "grade no",
    ):
        status, out = command(line)
        assert (status, out.count("\n")) == (2, 1)
    monkeypatch.chdir("mine")
    assert "Total: 20 of 100" in command("check")[1]
    assert "Total: 20 of 20" in command("check --hint grid 1")[1]


@pytest.mark.slow
def test_a_right_answer_needs_no_torch_and_gradescope_gets_its_file():
    put({"hw/My Lab (2).py": f"import sys\nsys.modules['torch'] = None\n{ANSWERS}"}, "submission")
    status, out = command("check submission --json results/results.json")
    results = json.loads(Path("results/results.json").read_text())
    assert (status, results["score"], results["output_format"]) == (0, 100, "text")
    assert f"{challenge.baselines('')['halving']:.1%}" in out
    assert [test["name"] for test in results["tests"]] == list(TASKS)
    for test in results["tests"]:
        assert test["score"] == test["max_score"] == TASKS[test["name"]].marks
        assert test["output_format"] == "text"


@pytest.mark.parametrize(
    ("files", "cause"),
    [({"lab.pdf": ""}, "no .py"), ({"lab.ipynb": "{"}, "not a Jupyter"), ({}, "cannot be read")],
)
def test_gradescope_gets_its_file_when_nothing_can_be_marked(files, cause):
    put(files)
    assert command("check class --json results.json")[0] == 2
    results = json.loads(Path("results.json").read_text())
    assert results["score"] == 0 and cause in results["output"]


@pytest.mark.slow
def test_a_class_is_graded_from_a_zip_that_is_never_unpacked(monkeypatch):
    monkeypatch.setattr(source, "MAX_BYTES", 50_000)
    files = {
        "李明_7_assignsubmission_file_/lab.py": f"# 我的作业\n{WRONG}".encode("gbk"),
        "=1+1.py": WRONG,
        "../../two_LATE_8_99_lab.zip": zipped({"lab.ipynb": notebook(FIRST_TWO)}),
        "copy.py": WRONG,
        "syntax/lab.py": "def grid(:",
        "essay_9_assignsubmission_file_lab.docx": "words",
        "huge.py": "#" * 60_000,
        "stub.py": words.starter(words.text_in("en")),
        "blank.py": words.starter(words.text_in("en")),
        "__MACOSX/._x.py": "",
    }
    Path("class.zip").write_bytes(zipped(files))
    status, out = command("grade class.zip --key secret --out marks")
    assert status == 0 and out.startswith("Found 9 students: 6 by the name")
    assert "3 × trials_needed: Rounded down. Go through lesson 01" in out
    assert Path("marks/grades.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    rows = grades("marks")
    assert [*rows["copy"]] == ["student", "id", *TASKS, "total", "note", "file", "digest", "late"]
    assert {name: (r["id"], r["total"], r["note"][:6], r["late"]) for name, r in rows.items()} == {
        "李明": ("7", "10", "", ""),
        "'=1+1": ("", "10", "The co", ""),
        "copy": ("", "10", "The co", ""),
        "two": ("8", "20", "", "yes"),
        "syntax": ("", "0", "Syntax", ""),
        "essay": ("9", "0", "No .py", ""),
        "huge": ("", "0", "Not re", ""),
        "stub": ("", "0", "", ""),
        "blank": ("", "0", "", ""),
    }
    assert rows["'=1+1"]["file"] == "'=1+1.py"
    assert rows["copy"]["digest"] == hashlib.sha256(WRONG.encode()).hexdigest()
    summary = Path("marks/summary.txt").read_text("utf-8")
    assert __version__ in summary and hashlib.sha256(b"secret").hexdigest()[:12] in summary
    assert "secret" not in summary
    feedback = {path.name: path.read_text("utf-8") for path in Path("marks/feedback").iterdir()}
    assert "向下取整" in feedback["李明_7_assignsubmission_file_feedback.txt"]
    assert "Rounded down" in feedback["copy.txt"] and "1+1" not in feedback["copy.txt"]
    assert "two_LATE_8_99_lab.txt" in feedback and "not yet" not in str(feedback).lower()
    assert len(feedback) == 9 and not [*Path("..").glob("*.py")]


def test_each_mark_stands_under_its_own_task_wherever_it_is_shown():
    put(
        {"ann.py": WRONG, "bo.py": WRONG + "# Bo", "cy.py": FIRST_TWO.replace("row,", "row[::-1],")}
    )
    put({"dee.docx": "", "eve.docx": ""})
    out = command("grade class")[1]
    assert [grades()["ann"][name] for name in TASKS] == ["0", "10", *["0"] * 7]
    assert "5 submissions, with a mean of 6.0 out of 100" in out
    assert out.index("2 × trials_needed") < out.index("1 × grid")
    assert "Not started: trials_needed (2), grid (2), sample_momentum (5)" in out
    assert "something on 2 submissions." in out
    lines = [line.split() for line in command("check class/ann.py --json r.json")[1].splitlines()]
    assert lines[:2] == [["trials_needed", "0/10", "not", "passed"], ["grid", "10/10", "passed"]]
    tests = json.loads(Path("r.json").read_text())["tests"]
    assert [test["score"] for test in tests] == [0, 10, *[0] * 7]


@pytest.mark.slow
def test_a_folder_around_the_class_is_no_student_and_the_key_fixes_the_marks():
    lucky = "import random\ndef trials_needed(share, chance):\n    return random.random()\n"
    put({"class/ann/lab.py": lucky}, "all")
    command("grade all --key k")
    lines = Path("out/feedback/ann.txt").read_text("utf-8").splitlines()
    got = next(line for line in lines if "Got:" in line)
    assert got in command("check all/class/ann/lab.py --key k")[1]
    assert got not in command("check all/class/ann/lab.py --key other")[1]


@pytest.mark.slow
def test_helpers_are_imported_and_classmates_are_not():
    helped = "from helpers import up\n" + FIRST_TWO.replace("math.ceil", "up")
    put(
        {
            "ann/lab.py": helped,
            "ann/helpers.py": "from tools.more import up",
            "ann/tools/more.py": "# coding: cp1251\nfrom math import ceil as up  # да".encode(
                "cp1251"
            ),
            "bo_1_10_lab.py": helped,
            "bo_1_11_helpers.py": "from math import floor as up",
            "cy_2_12_lab.py": helped,
            "dee.py": FIRST_TWO,
            "eve.py": "from dee import *",
        }
    )
    command("grade class")
    totals = {name: row["total"] for name, row in grades().items()}
    assert totals == {"ann": "20", "bo": "10", "cy": "10", "dee": "20", "eve": "0"}
    assert "Rounded down" in Path("out/feedback/bo_1_10_lab.txt").read_text("utf-8")
    assert "NameError" in Path("out/feedback/cy_2_12_lab.txt").read_text("utf-8")
    assert command("check class/ann/lab.py 1 2")[0] == 0


def test_earlier_results_move_aside_and_are_not_taken_for_students():
    put({"ann.py": FIRST_TWO})
    command("grade class --out class")
    Path("class/grades.csv").write_text("raised on appeal")
    for number in 1, 2:
        out = command("grade class --out class")[1]
        assert str(Path("class", f"earlier-{number}")) in out and [*grades("class")] == ["ann"]
    assert Path("class/earlier-1/grades.csv").read_text() == "raised on appeal"
    assert Path("class/earlier-1/feedback/ann.txt").exists()


def test_a_roster_is_filled_in():
    roster = "Student;ID;Lab 8 (5050);Quiz\r\n    Points Possible;;100;5\r\n"
    roster += "One, Ada;11;{};1,5\r\nTwo, Bo;12;77;\r\n"
    put({"roster.csv": roster.format(""), "in/oneada_11_900_lab.py": FIRST_TWO, "in/x.py": WRONG})
    out = command("grade class --roster class/roster.csv --column 'lab 8'")[1]
    assert Path("out/gradebook.csv").read_bytes() == roster.format(20).encode()
    assert "in/x.py cannot be matched" in out and "for 1 student on the roster: Two, Bo." in out
    assert {name: r["id"] for name, r in grades().items()} == {"One, Ada": "11", "x": ""}
    for flags, cause in (
        ("--column Quiz", "--roster"),
        ("--roster class/roster.csv --column ID", "Quiz"),
    ):
        status, out = command(f"grade class {flags}")
        assert status == 2 and cause in out


def encrypted(raw):
    """Mark the first entry of a zip as encrypted."""
    at = raw.index(b"PK\x01\x02") + 8  # The entry's flags are here.
    return raw[:at] + bytes([raw[at] | 1]) + raw[at + 1 :]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (encrypted, "encrypted"),
        (lambda raw: raw[:100], "not a whole zip"),
        (lambda raw: raw[:50] + bytes(40) + raw[90:], "damaged"),
    ],
)
def test_a_spoilt_zip_gets_one_line_and_a_students_own_costs_nobody_else(spoil, cause):
    spoilt = spoil(zipped({"lab.py": FIRST_TWO}))
    put({"ann.zip": spoilt, "bo.py": FIRST_TWO})
    status, out = command("grade class/ann.zip")
    assert (status, out.count("\n")) == (2, 1) and cause in out
    assert command("grade class")[0] == 0
    assert cause in grades()["ann"]["note"] and grades()["bo"]["total"] == "20"


def test_a_full_scratch_disk_gets_one_line_and_leaves_the_earlier_marks(monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    put({"class/ann.py": FIRST_TWO, "out/grades.csv": "earlier"}, ".")
    monkeypatch.setattr(tempfile, "mkdtemp", full)
    status, out = command("grade class --key k")
    assert status == 2 and "scratch folder: No space left" in out.splitlines()[-1]
    assert Path("out/grades.csv").read_text() == "earlier"
