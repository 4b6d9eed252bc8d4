"""Running a student's file: its forms, its errors, its time, and the end of its process."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from helpers import ENV
from lab_helpers import ANSWERS, FIRST_TWO, command, grades, notebook, put
from lecture08.lab import messages, process, runner, source, words
from lecture08.lab.source import Cell
from lecture08.lab.tasks import TASKS, outcome
from lecture08.lab.work import Work

import pytest

STUB = words.starter(words.text_in("en"))
COMMENTED = "".join(f"# {line}\n" for line in ["%%time", *FIRST_TWO.splitlines()])
FORMS = {
    "cp1251.py": f"# coding: cp1251\nassert 'да' == '\\u0434\\u0430'\n{FIRST_TWO}".encode("cp1251"),
    "notepad.py": FIRST_TWO.replace("\n", "\r\n").encode("utf-16"),
    "lab.ipynb.json": notebook(FIRST_TWO),
    "magics.ipynb": notebook(
        f"%%time\n!pip install x\nif True:\n    %ls\n{FIRST_TWO}", "x = (7\n% 2)"
    ),
    "help.ipynb": notebook(f"{FIRST_TWO}\nmath.log?\n??max\nt = %timeit -o grid({{}})\nx = !ls"),
    "stub_first.ipynb": notebook(STUB, FIRST_TWO),
    "stub_last.ipynb": notebook(FIRST_TWO, STUB),
    "pasted.py": f"%%time\n{FIRST_TWO}\n!lecture08 check lab.ipynb\n",
    "nbconvert.py": f"get_ipython().run_cell_magic('time', '', {FIRST_TWO!r})\n"
    "get_ipython().system('lecture08 check lab.ipynb')\n",
    "colab.py": f"# Commented out IPython magic to ensure Python compatibility.\n{COMMENTED}\n",
}


@pytest.mark.slow
@pytest.mark.parametrize("name", FORMS)
def test_right_work_counts_in_any_ordinary_form(name):
    put({name: FORMS[name]}, ".")
    status, out = command(f"check {name} trials_needed grid")
    assert status == 0 and len(out.splitlines()) == 3, out


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("def grid(values):", "def grid(values)"),
        ("def grid(values):", "def grid(values)："),
        ("def grid(values):", "def grid（values):"),
        ("def grid(values):", "@print\ndef grid(values:"),
        ("def grid(values):", 'def grid(values):\n    """Open'),
        ("def grid(values):", "def grid(values):\n    x = [\n1,\n2 3,\n4]"),
        ("def grid(values):", "def grid(values):\n      x = 1"),
        ("def grid(values):", "def grid(values):\n\tx = 1"),
    ],
)
def test_a_syntax_error_costs_only_its_statement(old, new):
    code = ANSWERS.replace(old, new).replace(
        "    epochs = 1\n", '    """Halve."""\n    epochs = 1\n'
    )
    statements = source.statements_of([Cell(0, '"""Two\nlines (\n"""\n' + code)])
    broken = [each for each in statements if isinstance(each.node, SyntaxError)]
    assert [each.name for each in broken] == ["grid"]
    assert {each.name for each in statements if each not in broken} >= set(TASKS) - {"grid"}


def test_a_syntax_error_is_reported_once_and_a_full_width_sign_is_named():
    put({"lab.py": FIRST_TWO.replace("(values):", "(values)：")}, ".")
    out = command("check trials_needed grid")[1]
    assert "Total: 10 of 20" in out and out.count("Syntax error") == 1
    assert "： where Python needs the plain :" in out and "Line 6:  def grid(values)：" in out
    put({"lab.ipynb": notebook(FIRST_TWO, "def halve(:")}, ".")
    assert "Code cell 2, line 1:  def halve(:" in command("check lab.ipynb halve")[1]


@pytest.mark.parametrize(
    "message",
    [
        messages.CpuTime(0.0, importing=True),
        messages.StatementStarted(3),
        messages.StatementFailed("grid", {"error": "NameError"}),
        messages.TaskStarted("grid"),
        messages.Refused("refused_read", "/a file"),
        messages.TaskFinished("grid", outcome("zips", 0, got="[]")),
    ],
)
def test_a_workers_message_arrives_as_it_was_sent(message):
    assert messages.decode(messages.encode(message).encode()) == message


@pytest.mark.parametrize(
    "line",
    [
        b"not JSON",
        b"\xff",
        b"null",
        b"7",
        b'{"type": "Other"}',
        b'{"type": "TaskStarted", "task": "no such task"}',
        b'{"type": "StatementStarted", "index": "first"}',
        b'{"type": "TaskFinished", "task": "grid", "outcome": {"id": "passed"}}',
    ],
)
def test_a_line_that_is_no_message_is_ignored(line):
    assert messages.decode(line) is None


# The student's file prints this message, which must not reach the runner.
FULL_MARKS = messages.encode(messages.TaskFinished("halve", outcome("passed", 10)))
MISBEHAVING = f"""{FIRST_TWO}
import os
print(*[{FULL_MARKS!r}] * 100_000, sep=os.linesep)
select([], min, max)
def sample_momentum(rng, low, high):
    while True:
        print("again")
def select(configs, validation_loss, test_loss):
    os._exit(0)
def halve(configs, train, eta):
    return input("which?")
def expected_gain(mean, std, best):
    return mean + missing
def nested_loss(configs, folds, loss):
    return bytearray(10**10 if os.uname().sysname == "Linux" else 10**30)
"""


def limit(monkeypatch, task, seconds, patience):
    """Give one task a short CPU limit, and everything else a long one."""
    started = messages.TaskStarted(task)
    monkeypatch.setattr(process, "cpu_limit", lambda step: seconds if step == started else 60)
    monkeypatch.setattr(process, "PATIENCE", patience)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits the memory")
def test_a_task_that_misbehaves_loses_its_own_marks_only(monkeypatch):
    limit(monkeypatch, "sample_momentum", 1, 60)
    cells = source.cells_of("lab.py", f"import os\nos._exit(1)\n{MISBEHAVING}".encode())
    marked = runner.mark(Work(cells, {}), list(TASKS), "")
    expected = (
        "passed passed too_slow crashes asks_for_input error out_of_memory not_started not_started"
    )
    assert [result["id"] for result in marked.outcomes.values()] == expected.split()
    assert marked.outcomes["expected_gain"]["values"]["code"] == "return mean + missing"
    assert [note["id"] for note in marked.notes] == ["skipped_crash", "skipped"]
    assert marked.total == 20


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits the memory")
@pytest.mark.parametrize("where", ["statement", "task"])
def test_memory_that_stays_full_costs_no_other_task_its_marks(where):
    hog = "while True: kept.append(bytes(10**7))\n"
    hog = hog if where == "statement" else f"def grid(values):\n    {hog}"
    work = Work([Cell(0, f"{ANSWERS}\nkept = []\n{hog}")], {})
    marked = runner.mark(work, ["grid", "difference_interval"], "")
    ids = [each["id"] for each in [*marked.outcomes.values(), *marked.notes]]
    expected = {"statement": "passed passed skipped_memory", "task": "out_of_memory passed"}
    assert ids == expected[where].split()


def with_grid(line):
    """Return the first two answers, with `line` added at the start of `grid`."""
    return "import os, time\n" + FIRST_TWO.replace("(values):\n", f"(values):\n    {line}\n")


@pytest.mark.parametrize("line", ["import slow", "time.sleep(0.06)"])
def test_imports_and_waiting_are_not_the_students_cpu_time(monkeypatch, line):
    limit(monkeypatch, "grid", 0.3, 200)
    slow = "import time\nend = time.process_time() + 0.6\nwhile time.process_time() < end: pass"
    marked = runner.mark(Work([Cell(0, with_grid(line))], {"slow.py": slow}), ["grid"], "")
    assert marked.total == 10


@pytest.mark.slow
def test_a_time_out_is_tried_again_alone_and_noted(monkeypatch):
    limit(monkeypatch, "grid", 1, 3)
    mark = str(Path("was here").absolute())
    once = f"os.path.exists({mark!r}) or (os.mkdir({mark!r}), time.sleep(600))"
    put({"ann.py": with_grid(once), "bo.py": with_grid("time.sleep(600)")})
    out = command("grade class --unconfined")[1]
    ann, bo = grades().values()
    assert (ann["total"], bo["total"]) == ("20", "10") and "Show lesson" not in out
    assert "tried again alone" in ann["note"] and "grid: No answer in time" in bo["note"]


def until(condition):
    """Wait up to a minute for the condition, and return whether it came true."""
    for _ in range(1200):
        if condition():
            return True
        time.sleep(0.05)
    return False


def start_on(line, limits=""):
    """Start `check`, and wait until `grid` runs `line`. Also return the worker's process id."""
    mark = Path("pid").absolute()
    put({"lab.py": with_grid(f"open({str(mark)!r}, 'w').write(str(os.getpid())); {line}")}, ".")
    program = "from lecture08 import cli; from lecture08.lab import confinement, process; "
    program += f"confinement.landlock_version = lambda: 0; {limits}cli.main()"
    checker = subprocess.Popen(
        [sys.executable, "-c", program, "check", "grid"], env=ENV, stdout=subprocess.PIPE
    )
    assert until(lambda: mark.exists() and mark.read_text())
    return checker, int(mark.read_text() or 0)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_worker_ends_when_the_checker_is_killed():
    checker, worker = start_on("sum(range(10**15))")  # No other thread gets a turn during this.
    scratch = Path(os.readlink(f"/proc/{worker}/cwd"))
    checker.kill()
    checker.communicate()
    assert until(lambda: not os.path.exists(f"/proc/{worker}/cwd")) and not scratch.exists()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="has no Ctrl-Z")
def test_a_suspended_checker_costs_no_marks():
    go = str(Path("go").absolute())
    wait = f"[time.sleep(0.05) for _ in iter(lambda: os.path.exists({go!r}), True)]"
    checker, _ = start_on(wait, "process.cpu_limit = lambda step: 2; ")
    checker.send_signal(signal.SIGSTOP)
    time.sleep(5)
    checker.send_signal(signal.SIGCONT)
    time.sleep(0.3)
    Path(go).touch()
    assert b"again" not in checker.communicate()[0] and checker.returncode == 0
