import os
import re

from helpers import TINY_03, copy_project, record
from lecture08.files import catalogue

import pytest

nbclient = pytest.importorskip("nbclient")
nbformat = pytest.importorskip("nbformat")


@pytest.mark.slow
def test_run_twice_in_one_kernel_with_an_edit_between(tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    monkeypatch.setenv("IPYTHONDIR", os.fspath(tmp_path / "ipython"))
    copy_project(tmp_path)
    run = f"%run 03_hyperparameter_search.py {TINY_03} --details"
    edit = """
from pathlib import Path
for name, old, new in [
    ("classifiers.py", "return self.output(", "return float('nan') * self.output("),
    ("03_hyperparameter_search.py", "repeats: int = 1", "repeats: int = 2"),
]:
    Path(name).write_text(Path(name).read_text("utf-8").replace(old, new), "utf-8")"""
    notebook = nbformat.v4.new_notebook(
        cells=[
            nbformat.v4.new_code_cell(c)
            for c in (f"import toy_reviews; toy_reviews.LABEL_NOISE = 0.4\n{run}", edit, run)
        ]
    )
    nbclient.NotebookClient(notebook, timeout=300, kernel_name="python3").execute()

    first, _, second = ("".join(out.get("text", "") for out in c.outputs) for c in notebook.cells)
    assert "Distinct learning rates" in first and "stacked engine" in first
    assert "diverged" not in first and re.search(r"about\s+60%", first)
    assert "LABEL_NOISE = 0.4" in second and "classifiers.py was edited" in second
    assert "every trial diverged" in second and "In 2 repeats" in second
    for cell in notebook.cells[::2]:  # each figure comes with its own step
        parts = "".join(
            out.get("text", "<figure>" * ("image/png" in out.get("data", {})))
            for out in cell.outputs
        )
        marks = re.findall("Which search finds|Over all of random|<figure>|Takeaway", parts)
        assert marks == [
            "Which search finds",
            "<figure>",
            "Over all of random",
            "<figure>",
            "Takeaway",
        ]


@pytest.mark.slow
def test_a_script_pasted_into_a_cell(tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    monkeypatch.setenv("IPYTHONDIR", os.fspath(tmp_path / "ipython"))
    text = catalogue.script("03").read_text("utf-8")
    text = text.replace("    repeats: int = 1", "    quick: bool = True\n    repeats: int = 1")
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(text)])
    nbclient.NotebookClient(notebook, timeout=300, kernel_name="python3").execute()
    found = record(tmp_path, "03")
    assert (found["knobs"]["epochs"], found["results"]["engine"]) == (2, "stacked")
    pictures = [out for out in notebook.cells[0].outputs if "image/png" in out.get("data", {})]
    assert len(pictures) == len(found["figures"]) == 3
