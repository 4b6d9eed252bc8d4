"""The fingerprints of the code as shipped. Code with another fingerprint has been edited.

A *fingerprint* is a hash of source code that ignores its comments, docstrings and layout.

`make fingerprints` stores this checkout's in fingerprints.json, as the version "current". For a
release, store them under its name too, so that students' copies of it still count as unedited:

    python -m lecture08.engine.fingerprints NAME
"""

import ast
import json
import sys
from pathlib import Path

from lecture08.engine import source
from lecture08.engine.cache import digest
from lecture08.files import catalogue

FILE = Path(__file__).with_suffix(".json")
# The stacked engine is a fast copy of these files.
MIRRORED = ("classifiers.py", "lecture08/polynomial.py")

# A version holds two kinds of fingerprint: a script's function, as in version["03"]["train_one"],
# and a whole file, as in version["mirrored"]["classifiers.py"].
Version = dict[str, dict[str, str]]
STORED: dict[str, Version] = json.loads(FILE.read_bytes())
CURRENT = STORED["current"]


def of_functions(tree: ast.Module) -> dict[str, str]:
    """The fingerprints of a script's functions, and of its classes other than Knobs, by name."""
    return {
        node.name: digest(source.structure(ast.Module([node], [])))
        for node in tree.body
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name != "Knobs"
    }


def of_checkout(root: Path) -> Version:
    """The fingerprints of the scripts and the mirrored files in a folder."""
    scripts = catalogue.scripts(root)
    version = {number: of_functions(source.parse(path)) for number, path in scripts.items()}
    files = [root / name for name in MIRRORED if (root / name).is_file()]
    version["mirrored"] = {file.name: source.fingerprint(file) for file in files}
    return version


def edited(number: str, functions: dict[str, str]) -> list[str]:
    """The names of the edited functions in a script of lesson `number`, given their fingerprints.

    The script may come from any release, so it is compared with the version that it is nearest to.
    """
    differences = []
    for version in STORED.values():
        if number in version:
            shipped = version[number]
            differences.append([name for name in functions if functions[name] != shipped.get(name)])
    return min(differences, key=len, default=[])


if __name__ == "__main__":
    version_name = sys.argv[1] if len(sys.argv) > 1 else "current"
    versions = STORED | {version_name: of_checkout(catalogue.FOLDER)}
    FILE.write_text(json.dumps(versions, indent=1) + "\n")
