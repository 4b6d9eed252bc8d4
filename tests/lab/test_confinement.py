"""A student's code harms nothing. Every target is a file or a loopback server made by the test."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

from helpers import ENV, ROOT
from lab_helpers import FIRST_TWO, command, grades, put
from lecture08.lab import confinement, runner
from lecture08.lab.source import Cell
from lecture08.lab.work import Work

import pytest

needs_landlock = pytest.mark.skipif(not confinement.landlock_version(), reason="needs Landlock")


def marked(code, confined=True, helpers=None):
    work = Work([Cell(0, f"{FIRST_TWO}\n{code}")], helpers or {})
    return runner.mark(work, ["trials_needed", "grid"], "", confined)


def notes_of(result):
    return [(note["id"], note["values"].get("target")) for note in result.notes]


@pytest.fixture
def theirs(tmp_path):
    """A file of the lecturer's."""
    put({"marks.csv": "kept"}, "lecturer")
    return (tmp_path / "lecturer" / "marks.csv").resolve()


@pytest.mark.parametrize("confined", [True, False])
def test_a_worker_has_its_own_home_parent_and_environment(monkeypatch, theirs, confined):
    for name in ("HOME", "USERPROFILE", "TMPDIR"):
        monkeypatch.setenv(name, str(theirs.parent))
    monkeypatch.setattr("tempfile.tempdir", str(theirs.parent))
    monkeypatch.setenv("COURSE_SITE_TOKEN", "secret")
    careless = """
import glob, os, pathlib, tempfile
pathlib.Path("~/results.csv").expanduser().write_text("mine")
open(os.path.join(tempfile.gettempdir(), "marks.csv"), "w").close()
open("../marks.csv", "w").close()
for name in glob.glob("../*.csv"):
    os.remove(name)
assert "COURSE_SITE_TOKEN" not in os.environ and not glob.glob("*.json")
"""
    result = marked(careless, confined)
    assert (result.total, result.notes) == (20, [])
    assert list(theirs.parent.iterdir()) == [theirs] and theirs.read_text() == "kept"


@needs_landlock
@pytest.mark.parametrize(
    ("act", "id"),
    [
        ("open(FILE, 'w')", "refused_change"),
        ("os.remove(FILE)", "refused_change"),
        ("os.rename(FILE, 'mine')", "refused_change"),
        ("os.chmod(FILE, 0)", "refused_change"),
        ("os.symlink(FILE, 'link'); open('link', 'a')", "refused_change"),
        ("import numpy; numpy.savetxt(FILE, [1])", "refused_change"),
        ("open(FILE).read()", "refused_read"),
    ],
)
def test_an_act_outside_is_refused_named_and_costs_only_its_statement(theirs, act, id):
    mode = theirs.stat().st_mode
    result = marked(f"import os\nFILE = {str(theirs)!r}\n{act}")
    assert notes_of(result) == [(id, str(theirs)), ("skipped", None)] and result.total == 20
    assert (theirs.read_text(), theirs.stat().st_mode) == ("kept", mode)


@needs_landlock
def test_a_refusal_is_named_when_it_is_caught_or_in_a_helper_and_fails_its_task(theirs):
    helper = f"import shutil\nshutil.rmtree({str(theirs.parent)!r}, ignore_errors=True)"
    code = (
        f"try:\n    import tidy\nexcept OSError:\n    pass\ndef grid(values): open({str(theirs)!r})"
    )
    result = marked(code, helpers={"tidy.py": helper})
    assert notes_of(result) == [
        ("refused_change", str(theirs.parent)),
        ("refused_read", str(theirs)),
    ]
    assert (result.total, result.outcomes["grid"]["id"]) == (10, "error") and theirs.exists()


@needs_landlock
def test_a_program_that_it_starts_is_confined_too(theirs):
    """Such a program has no audit hook, so this is Landlock's own doing."""
    answers, library = ROOT / "tests" / "lab" / "answers.py", Path(pytest.__file__)
    with socket.create_server(("127.0.0.1", 0)) as server:
        acts = [f"open({str(path)!r}, {mode!r})" for path, mode in [(theirs, "w"), (theirs, "r")]]
        acts += [f"open({str(answers)!r})", f"open({str(library)!r}, 'r+')"]
        if confinement.landlock_version() >= confinement.FIRST_WITH_TCP:
            acts.append(f"import socket; socket.create_connection({server.getsockname()!r})")
        code = f"""
import subprocess, sys
def run(act):
    return subprocess.run([sys.executable, "-c", act], capture_output=True, text=True).stderr
assert run("import numpy; open('mine', 'w')") == ""
assert all("PermissionError" in run(act) for act in {acts!r})
"""
        assert {id for id, _ in notes_of(marked(code))} == {"starts_a_program"}
    assert theirs.read_text() == "kept"


@needs_landlock
def test_a_connection_is_refused():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        result = marked(f"import socket\nsocket.socket().connect({server.getsockname()!r})")
        assert notes_of(result)[0] == ("refused_network", str(server.getsockname()))
        with pytest.raises(BlockingIOError):
            server.accept()


@needs_landlock
@pytest.mark.slow
def test_the_usual_libraries_work_and_raise_no_note():
    code = """
import getpass, os, matplotlib.pyplot as plt, pandas as pd
from sklearn.cluster import KMeans
KMeans(2).fit([[0], [1], [5]])
plt.plot([1, 2]); plt.savefig("curve.png"); plt.show()
os.makedirs(os.path.abspath("out/more"), exist_ok=True)
pd.DataFrame({"a": [1]}).to_excel("out/a.xlsx"); os.replace("out/a.xlsx", "a.xlsx")
getpass.getuser()
"""
    assert marked(code).notes == []


@needs_landlock
def test_the_note_and_the_feedback_name_the_act(theirs):
    careless = f"{FIRST_TWO}\nimport os\nos.system('pip install x')\nos.remove({str(theirs)!r})"
    put({"ann.py": careless})
    command("grade class")
    for text in (grades()["ann"]["note"], Path("out/feedback/ann.txt").read_text("utf-8")):
        assert f"tried to write or delete {theirs}" in text and "`pip install x`" in text
    assert "can do all that you can" in command("grade class --unconfined")[1]
    assert not theirs.exists()


def test_without_landlock_grade_stops_before_it_runs_anything_and_check_goes_on(
    monkeypatch, theirs
):
    monkeypatch.setattr(confinement, "landlock_version", lambda: 0)
    put({"ann.py": f"{FIRST_TWO}\nimport os\nos.remove({str(theirs)!r})"})
    status, out = command("grade class", unconfined_if_need_be=False)
    assert (status, out.count("\n")) == (2, 1) and theirs.exists() and not Path("out").exists()
    assert all(word in out for word in ("container", "WSL", "--unconfined"))
    assert command("check class/ann.py 1 2")[0] == 0


@pytest.mark.parametrize(("flags", "visibility"), [("", "visible"), ("--key k", "after_published")])
def test_gradescope_hides_the_secret_cases(flags, visibility):
    put({"lab.py": FIRST_TWO.replace("math.ceil", "int")}, ".")
    command(f"check lab.py 1 2 {flags} --json r.json")
    results = json.loads(Path("r.json").read_text())
    assert {each["visibility"] for each in [results, *results["tests"]]} == {visibility}


@pytest.mark.parametrize("line", ["grade class --unconfined --key k", "check class/ann.py 1 2"])
def test_a_closed_pipe_ends_in_no_traceback_and_loses_nothing(line):
    put({"ann.py": FIRST_TWO})
    reader, writer = os.pipe()
    os.close(reader)
    words = [sys.executable, "-m", "lecture08", *line.split()]
    run = subprocess.run(words, stdout=writer, stderr=subprocess.PIPE, env=ENV, text=True)
    os.close(writer)
    assert run.returncode == 0 and "Error" not in run.stderr
    assert "check" in line or grades()["ann"]["total"] == "20"
