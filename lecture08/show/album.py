"""A cache of rendered figures, since rendering takes most of a run whose trials are cached."""

import hashlib
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lecture08.engine.cache import Cache

import numpy as np

PACKAGE = Path(__file__).parents[1]
# Where matplotlib looks for a matplotlibrc: the environment variables, and the fixed folders.
RC_VARIABLES = "MATPLOTLIBRC", "MPLCONFIGDIR", "XDG_CONFIG_HOME", "LOCALAPPDATA"
RC_FOLDERS = ".", "~/.config/matplotlib", "~/.matplotlib"
NOT_DRAWN = "seconds", "trained", "reused", "more_data"  # results that no figure shows


def settings() -> object:
    """matplotlib's settings, or if it is not loaded, every matplotlibrc that it might read.

    Loading it to ask would make a cached run a quarter slower.
    """
    if matplotlib := sys.modules.get("matplotlib"):
        return [pair for pair in dict.items(matplotlib.rcParams) if pair[0] != "backend"]
    folders = [os.path.expanduser(folder) for folder in RC_FOLDERS]
    for variable in RC_VARIABLES:
        folder = os.environ.get(variable, "")
        folders += [folder, f"{folder}/matplotlib"]
    files = [Path(folder, "matplotlibrc") for folder in folders]
    files.append(Path(os.environ.get("MATPLOTLIBRC", "")))  # which may also name the file itself
    return [contents_of(file) for file in files]


def contents_of(file: Path) -> bytes | None:
    is_readable = os.path.isfile(file) and os.access(file, os.R_OK)
    return file.read_bytes() if is_readable else None


class Album:
    """PNG files by name, reused only for the same knobs, results, code and matplotlib settings."""

    def __init__(self, results: Mapping[str, Any], *context: object) -> None:
        shown = {key: value for key, value in results.items() if key not in NOT_DRAWN}
        files = sorted([*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.toml")])
        code = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
        self.cache = Cache((shown, context, code, version("matplotlib"), settings()))

    def find(self, name: str) -> bytes | None:
        entry = self.cache.load(name)
        return entry["png"].tobytes() if entry else None

    def add(self, name: str, png: bytes) -> None:
        with suppress(OSError):
            self.cache.save(name, {"png": np.frombuffer(png, np.uint8)})
