"""No modules of the package import each other in a circle."""

import ast
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name

from helpers import ROOT

import pytest


def module_name(path, root):
    name = ".".join(path.relative_to(root).with_suffix("").parts)
    return name.removesuffix(".__init__")


def modules_imported(path, root, known_modules):
    """The known modules that a file imports, also inside functions and under TYPE_CHECKING."""
    package = ".".join(path.parent.relative_to(root).parts)
    imported = set()
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            imported.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parent = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                # `from a import b` imports the module a.b if there is one, and otherwise a.
                submodule = f"{parent}.{alias.name}"
                imported.add(submodule if submodule in known_modules else parent)
    return imported & known_modules


def import_cycle(package_folder):
    """The modules of one circle of imports in the package, or [] if there is none."""
    root = package_folder.parent
    paths = {module_name(path, root): path for path in package_folder.rglob("*.py")}
    graph = {name: modules_imported(path, root, set(paths)) for name, path in paths.items()}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1]
    return []


def test_no_modules_import_each_other_in_a_circle():
    assert import_cycle(ROOT / "lecture08") == []


@pytest.mark.parametrize(
    "import_of_first",
    [
        "import package.first",
        "from . import first",
        "def later():\n    from package import first",
        "if TYPE_CHECKING:\n    from package.first import Name",
    ],
)
def test_a_circle_is_found_wherever_the_import_stands(tmp_path, import_of_first):
    package = tmp_path / "package"
    package.mkdir()
    (package / "first.py").write_text("from package import second")
    (package / "second.py").write_text(import_of_first)
    assert set(import_cycle(package)) == {"package.first", "package.second"}
