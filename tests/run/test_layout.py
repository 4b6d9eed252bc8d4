"""Imports run one way: scripts -> chapters -> the rest."""

import ast

from helpers import ROOT

import pytest

TOP_LEVEL = tuple(path.stem for path in ROOT.glob("*.py"))
PACKAGE = ROOT / "lecture08"


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(
    ("files", "forbidden"),
    [
        ("**/*.py", TOP_LEVEL),
        ("engine/*.py", ("lecture08.show", "lecture08.chapters", "matplotlib", "rich")),
        ("search/*.py", ("lecture08.show", "lecture08.chapters", "lecture08.engine")),
        ("files/*.py", ("lecture08.show", "lecture08.chapters", "lecture08.engine")),
        ("show/*.py", ("lecture08.chapters",)),
        ("../classifiers.py", ("lecture08",)),
        ("../toy_reviews.py", ("lecture08",)),
    ],
)
def test_what_may_not_be_imported(files, forbidden):
    paths = list(PACKAGE.glob(files))
    assert paths
    assert [
        (p.name, name) for p in paths for name in imports(p) if name.startswith(forbidden)
    ] == []
