"""Running cells in a real kernel, and reading their outputs as a student sees them."""

import os
import re
from contextlib import contextmanager
from pathlib import Path

import pytest

nbclient = pytest.importorskip("nbclient")
nbformat = pytest.importorskip("nbformat")


class Outputs(list):
    def of_type(self, mime_type):
        return [each["data"][mime_type] for each in self if mime_type in each.get("data", {})]

    @property
    def plain(self):
        """All that a console without HTML would print."""
        texts = [each.get("text") or each.get("data", {}).get("text/plain") for each in self]
        return "\n".join(filter(None, texts))

    @property
    def unfolded(self):
        return "\n".join(self.of_type("text/markdown"))

    @property
    def folds(self):
        return [html for html in self.of_type("text/html") if html.startswith("<details")]

    @property
    def errors(self):
        return [each.ename for each in self if each.output_type == "error"]


@contextmanager
def kernel():
    """Yields `run(code)`, which runs a cell in the current folder and returns its Outputs."""
    notebook = nbformat.v4.new_notebook()
    client = nbclient.NotebookClient(notebook, timeout=300, allow_errors=True)
    variables = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}

    def run(code, may_fail=False):
        notebook.cells.append(nbformat.v4.new_code_cell(code))
        cell = client.execute_cell(notebook.cells[-1], len(notebook.cells) - 1)
        outputs = Outputs(cell.outputs)
        assert may_fail or not outputs.errors, cell.outputs[-1]
        return outputs

    with client.setup_kernel(env=variables | {"IPYTHONDIR": str(Path("ipython").resolve())}):
        yield run


def cells_of(number, kind="code"):
    """The cells of the notebook in the current folder, once the file is known to be valid."""
    [file] = Path().glob(f"{number}_*.ipynb")
    notebook = nbformat.read(file, as_version=4)
    nbformat.validate(notebook)
    return [cell.source for cell in notebook.cells if cell.cell_type == kind]


def made_quick(cell):
    return re.sub(r"(?m)^class Knobs.*:\n", r"\g<0>    quick: bool = True\n", cell)


def cell_with(cells, words):
    [cell] = [cell for cell in cells if words in cell]
    return cell
