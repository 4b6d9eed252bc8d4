"""`lecture08 notebooks`, and what its notebooks do in a kernel."""

import re
from pathlib import Path

from helpers import NUMBERS, ROOT, edit, record
from lab_helpers import command
from lecture08.files import catalogue
from lecture08.record import record_of
from lecture08.show import sentences
from notebook_helpers import cell_with, cells_of, kernel, made_quick

import pytest

RUN = "notebook = Notebook("


def run_up_to_the_lesson(run, cells):
    for cell in cells:
        outputs = run(made_quick(cell))
        if RUN in cell:
            return outputs


@pytest.mark.slow
@pytest.mark.parametrize("number", NUMBERS)
def test_a_notebook_runs_from_top_to_bottom_as_its_script_does(number):
    lang = "zh" if int(number) % 3 == 1 else "en"
    assert command(f"notebooks . --lang {lang}")[0] == 0
    cells = cells_of(number)
    with kernel() as run:
        outputs = {cell: run(made_quick(cell)) for cell in cells}
        found = record(".", number)
        columns = run("print(len(frame), *frame.columns)").plain.split()
        again = run("notebook.run()")  # The exercises and the library example left nothing behind.

    expected = record_of(catalogue.script(number), "--quick", "--lang", lang)
    assert (found["edited"], found["faults"]) == ([], [])
    assert found["results"].get("engine") == expected["results"].get("engine")
    assert found["results"].get("trained", 1) > 0
    assert expected["results"].get("trained", 0) == 0  # The script found the notebook's trials.
    for shown in (outputs[cell_with(cells, RUN)], again):
        for block in expected["report"]:
            if block["kind"] in ("question", "observation", "why") and "detail" not in block:
                assert block["text"] in shown.plain
    assert int(columns[0]) > 1 and len(columns) > 2
    broken = outputs[cell_with(cells, "old=")]
    assert sentences.load("common")["faulty"][lang] in broken.unfolded


def test_a_notebook_has_every_part_and_nothing_is_overwritten():
    command("notebooks .")
    prose, cells = "\n".join(cells_of("06", "markdown")), cells_of("06")
    entries = sentences.load("06")
    assert entries["idea"]["en"] in prose and entries["formula"]["tex"][0] in prose
    for name in entries["method"]["functions"]:
        assert f"### `{name}`\n\n{entries['explained'][name]['en']}" in prose
        assert cell_with(cells, f"def {name}(") in catalogue.script("06").read_text("utf-8")
    unfolded = re.sub("<details>.*?</details>", "", prose, flags=re.S)
    for answer in ("There are 5 stages", "its winners still average less"):
        assert answer in prose and answer not in unfolded
    assert 'notebook.what_if("--eta 9")' in cells

    Path("06_successive_halving.ipynb").write_text("mine")
    assert command("notebooks .")[1].count("kept") == len(NUMBERS) + len(catalogue.HELPERS)
    assert Path("06_successive_halving.ipynb").read_text() == "mine"


@pytest.mark.slow
def test_an_edited_cell_is_an_edit_and_no_result_is_stale():
    command("notebooks .")
    cells = cells_of("01")
    search = cell_with(cells, "def random_search")
    best = "print(notebook.frame().random_mean_value.max())"
    with kernel() as run:
        run_up_to_the_lesson(run, cells)
        before = run(best).plain
        run("def scratch(): pass\ndef score(): pass")  # The lesson calls neither.
        run(search.replace("Try `budget` points", "Reworded") + "  # a comment")
        assert "Edited" not in run("notebook.run()").plain

        run(search.replace("x, y = rng.random()", "x, y = rng.random() / 2"))
        stale = run(best).plain  # before the lesson has been run again
        assert "has a fault" in stale and before not in stale
        assert "random_search misses part of its range" in run("notebook.run()").plain
        assert record(".", "01")["since_last_run"]["files"] == ["01_grid_vs_random"]
        run(search)
        assert run(best).plain == before

        for replacement in ("lambda scores: 1.0", "max", "objective"):
            run(f"best_of = {replacement}")
            edited = run("from lecture08.script import Script; Script(globals(), '01').edited()")
            assert edited.plain == "['best_of']"
        run(cell_with(cells, "def best_of"))

        run(cell_with(cells, "class Knobs").replace("= 0.73", "= 0.5"))
        assert "Why" in run("notebook.run()").plain and record(".", "01")["knobs"]["peak"] == 0.5

        run("Knobs.peak = 0.6; notebook.run()")
        assert record(".", "01")["knobs"]["peak"] == 0.6

        assert "only on a narrow peak" in run("notebook.run()").unfolded
        assert "narrow peak" not in run("notebook.what_if()").unfolded

        refused = run("notebook.run('--peak 7')", may_fail=True)
        assert refused.errors == ["Stopped"] and "error: --peak is 7" in refused.plain
        lacking = run("notebook.what_if(function='best_of', old='zz', new='max')", may_fail=True)
        assert "best_of has `zz` 0 times" in lacking.plain
        run(f"%run {catalogue.script('01').as_posix()} --quick")
        assert "%run has replaced" in run("notebook.run()", may_fail=True).plain


@pytest.mark.slow
def test_edits_to_the_training_code_are_not_answered_from_the_cache():
    command("notebooks .")
    cells = cells_of("03")
    flags = "--budget 2 --grid-hidden 8 --grid-dropout 0 --grid-weight-decay 1e-4 --sweep 0"
    statuses = f"set(notebook.frame({flags!r}).status)"
    with kernel() as run:
        for cell in cells[: cells.index(cell_with(cells, RUN)) + 1]:
            run(made_quick(cell).replace("notebook.run()", ""))
        assert run(statuses).plain == "{'ok'}"
        train_one = cell_with(cells, "def train_one")
        run("FACTOR = 1\n" + train_one.replace('lr=config["lr"]', 'lr=config["lr"] * FACTOR'))
        assert run(statuses).plain == "{'ok'}"
        run("FACTOR = 1e36")
        assert run(statuses).plain == "{'diverged'}"
        run(train_one)
        assert run(statuses).plain == "{'ok'}"
        edit(Path("classifiers.py"), "return self.output(", "return float('nan') * self.output(")
        assert run(statuses).plain == "{'diverged'}"


@pytest.mark.slow
def test_a_lecturers_course_with_its_own_words_model_and_lesson():
    command("copy course")
    manual = (ROOT / "docs" / "editing.md").read_text("utf-8")
    [own] = re.findall(r"## A lesson of your own.*?```python\n(.*?)```", manual, re.S)
    own = own.replace("knobs, errors =", "print(WORD)\n    knobs, errors =")
    files = {
        "21_boosting.py": own.replace(
            "from dataclasses", "from helper import WORD\nfrom dataclasses"
        ),
        "helper.py": "WORD = 'first'",
        "21.toml": 'title.en = "<b>Trees</b>"\n'
        '"Which number of trees has the lowest validation error?".en = "How many of {trees}?"\n'
        '[[exercises]]\nflags = "--trees 1 2"\nquestion.en = "And with two?"',
        "22_no_lesson.py": "print(1)",
        "06.toml": 'keeps_best.en = "Is the best of {configs} kept?"',
        "mine.py": (ROOT / "digits.py").read_text("utf-8"),
        "course.toml": 'lessons = ["06", "21", "22"]\nmodel = "mine.py"',
    }
    for name, content in files.items():
        Path("course", name).write_text(content, "utf-8")
    status, printed = command("notebooks . --from course")
    assert status == 0 and "Left out: 22_no_lesson.py" in printed
    assert len(list(Path().glob("*.ipynb"))) == 2 and not list(Path().glob("[0-9]*.py"))
    assert cells_of("21", "markdown")[0] == r"# 21 \<b\>Trees\</b\>"
    assert "--eta 9" not in "".join(cells_of("06"))  # That answer holds only for the GRU.

    with kernel() as run:
        outputs = [run(cell) for cell in cells_of("21")]
        shown = outputs[cells_of("21").index(cell_with(cells_of("21"), RUN))]
        assert "How many of 3, 10, 30, 100, 300?" in shown.unfolded and "warning" not in shown.plain
        assert "<td>300</td>" in shown.folds[0] and "<td>2</td>" in outputs[-1].folds[0]
        assert run("list(frame.Trees)").plain == "[3, 10, 30, 100, 300]"
        edit(Path("helper.py"), "first", "second one")
        assert "second one" in run("notebook.run()").plain

        assert "Is the best of 27 kept?" in run_up_to_the_lesson(run, cells_of("06")).unfolded
        assert record(".", "06")["knobs"]["model"] == "mine.py"


def test_a_script_that_is_not_python_is_named():
    command("copy course")
    Path("course/21_broken.py").write_text("def")
    status, printed = command("notebooks notebooks --from course")
    assert status == 2 and "21_broken.py is not valid" in printed
    assert not Path("notebooks").exists()
