"""A script, or an audit, in a notebook's kernel."""

import re
from pathlib import Path

from helpers import TINY_03, copy_project, edit, record, spawn
from lecture08.files import catalogue
from notebook_helpers import kernel

import pytest

pytestmark = pytest.mark.slow


def test_run_twice_in_one_kernel_with_an_edit_between(tmp_path):
    copy_project(tmp_path)
    line = f"%run 03_hyperparameter_search.py {TINY_03} --details"
    with kernel() as run:
        first = run(f"import toy_reviews; toy_reviews.LABEL_NOISE = 0.4\n{line}").plain
        edit(Path("classifiers.py"), "return self.output(", "return float('nan') * self.output(")
        edit(Path("03_hyperparameter_search.py"), "repeats: int = 1", "repeats: int = 2")
        second = run(line).plain
    assert "Distinct learning rates" in first and "stacked engine" in first
    assert "diverged" not in first and re.search(r"about\s+60%", first)
    assert "LABEL_NOISE = 0.4" in second and "classifiers.py was edited" in second
    assert "every trial diverged" in second and "In 2 repeats" in second
    assert "\x1b" not in first + second  # No progress bar leaves its codes behind.


def test_a_script_pasted_into_a_cell(tmp_path):
    text = catalogue.script("03").read_text("utf-8")
    text = text.replace("    repeats: int = 1", "    quick: bool = True\n    repeats: int = 1")
    with kernel() as run:
        outputs = run(text)
    found = record(tmp_path, "03")
    assert (found["knobs"]["epochs"], found["results"]["engine"]) == (2, "stacked")
    assert (
        "".join(outputs.folds).count("<img") == len(found["figures"]) - 1 == 3
    )  # all but the method's


def test_answers_are_folded_and_the_plain_form_is_the_terminals(tmp_path):
    copy_project(tmp_path)
    with kernel() as run:
        shown = run("%run 02_log_scale.py --step")
        without_pictures = run("%run 02_log_scale.py --no-show")
        opened = run("%run 02_log_scale.py --answers")
        live = run("%run 02_log_scale.py --live")
    found = record(tmp_path, "02")
    folded = "".join(shown.folds)
    for block in found["report"]:
        if block["kind"] == "question" and "detail" not in block:
            assert f"### {block['text']}" in shown.unfolded
        elif block["kind"] in ("observation", "why") and "detail" not in block:
            assert block["text"] in folded and block["text"] not in shown.unfolded
    assert found["takeaway"] in folded and "<img" in folded
    assert "<details open" not in folded and all("<details open" in fold for fold in opened.folds)
    method, unanswered, answered, *_ = shown.of_type("image/png")
    assert [png.strip() in folded for png in (method, unanswered, answered)] == [False, False, True]
    assert "%run 02_log_scale.py --high 10" in shown.unfolded

    printed = spawn("02", "", tmp_path, root=tmp_path).stdout
    printed = re.sub(r"python \S*02_log", "python 02_log", printed)
    assert without_pictures.plain.split() == printed.split()
    assert "lecture08 handout" in live.unfolded and not live.folds


def test_an_audit_shows_its_report_and_displays_in_a_line():
    name = "<img src=x onerror=alert(1)> *a* $b$"
    trials = [{name: i, "accuracy": 0.5 + i / 100} for i in range(20)]
    with kernel() as run:
        shown = run(f"from lecture08.audit import audit\naudit({trials!r}, dev_size=500)")
        assert run("print(isinstance(_, dict), _['best']['row'])").plain == "True 20\n"
    [result] = [each for each in shown if each.output_type == "execute_result"]
    assert len(result["data"]["text/plain"]) < 100
    assert "### Is the winner really better" in shown.unfolded and "Takeaway" in shown.unfolded
    folded = "".join(shown.folds)
    assert "&lt;img src=x onerror=alert(1)&gt; *a* <span>&#36;</span>b" in folded
    assert "<img src=x" not in folded + shown.unfolded.replace(r"\<", "")
