"""The module paths, names and functions of commit 71240bd, for programs written against it.

A module that has moved is still imported by its old path, and is then the same object as under
its new one. A name that has left a module is looked up in NAMES when it is first asked for.

Nothing may import this package, since it imports the rest. So what those programs need from inside
today's classes and functions is not here: a few methods, branches and argument names, and the way
that outline.py recognises their scripts. Each has a comment that names the commit, and
`git grep 71240bd` lists them.
"""

import importlib
import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

MOVED = {
    "cache": "engine.cache",
    "catalogue": "files.catalogue",
    "dashboard": "chapters.polynomial_grid.dashboard",
    "delimited": "files.tables",
    "diagnosis": "chapters.real_search.reading",
    "gru_cell": "engine.gru_cell",
    "gru_gradient": "engine.gru_gradient",
    "gru_scoring": "engine.gru_scoring",
    "gru_trainer": "engine.gru_trainer",
    "handout": "released.handout",
    "mlp_trainer": "engine.mlp_trainer",
    "noise": "chapters.polynomial_grid.noise",
    "plotting": "show.plotting",
    "progress": "show.progress",
    "redraw": "show.redraw",
    "replay": "chapters.halving.replay",
    "report": "show.report",
    "resampling": "chapters.winners_curse.resampling",
    "review_file": "files.review_file",
    "review_knobs": "chapters.reviews.knobs",
    "reviews": "files.reviews",
    "sentences": "show.sentences",
    "sliders": "show.sliders",
    "space": "search.space",
    "stack": "engine.stack",
    "stacked_gru": "engine.stacked_gru",
    "stacked_mlp": "engine.stacked_mlp",
    "stats": "search.stats",
    "trials": "engine.trials",
}

# Old module -> the module that has some of its names now -> those names, as OLD or OLD=NEW.
NAMES = {
    "cache": {"engine.source": "structure is_docstring fingerprint sources"},
    "dashboard": {"chapters.polynomial_grid.figures": "MOST_MAPS searches seed_maps"},
    "diagnosis": {
        "search.next_search": "EDGE ZOOM",
        "released.code": "around fairness influence next_search",
    },
    "gru_trainer": {"released.code": "Record"},
    "knobs": {"flags": "parse flag_shape"},
    "mlp_trainer": {"released.code": "Record"},
    "plotting": {"show.screens": "ipython"},
    "polynomial": {"released.code": "make_mlp"},
    "progress": {"released.code": "display"},
    "replay": {"released.code": "cost spending compare"},
    "report": {"show.terminal": "Terminal", "released.code": "Results"},
    "resampling": {"released.code": "validation_scores"},
    "review_file": {
        "files.review_columns": "USUAL_NAMES name_of is_usual are_sentences",
        "files.review_labels": "POSITIVE",
        "released.review_file": "are_stars could_be shown find classes",
    },
    "review_knobs": {"chapters.reviews.knobs": "MAX_TRIALS=MAX_GRUS"},
    "reviews": {"chapters.reviews.baseline": "baseline compare describe"},
    "space": {"search.space": "MAX_TRIALS=MAX_CELLS"},
    "stack": {"engine.cache": "Outcome"},
    "stacked_mlp": {"released.mlp": "shapes forward backward train"},
    "stats": {
        "search.stats": "mean=mean_interval difference=difference_interval rate=rate_interval "
        "around=t_interval lower=rank_test",
        "released.code": "importance",
    },
}


def add_old_names(module: ModuleType, old: str) -> None:
    """Let the module also answer to the names that have left it. `old` is its old path."""
    homes = {}  # an old name -> its module and its name today
    for home, names in NAMES.get(old, {}).items():
        for entry in names.split():
            old_name, _, new_name = entry.partition("=")
            homes[old_name] = home, new_name or old_name

    def missing(name: str) -> object:
        if name == "__all__":
            public = [attribute for attribute in vars(module) if not attribute.startswith("_")]
            return [*public, *homes]
        if name not in homes:
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
        home, name_today = homes[name]
        return getattr(importlib.import_module(f"lecture08.{home}"), name_today)

    vars(module)["__getattr__"] = missing


class Moved(Loader):
    """Loads a module that has moved, by putting the new one in its place."""

    def exec_module(self, module: ModuleType) -> None:
        old = module.__name__.removeprefix("lecture08.")
        sys.modules[module.__name__] = new = importlib.import_module(f"lecture08.{MOVED[old]}")
        add_old_names(new, old)


class Stayed(SourceFileLoader):
    """Loads a module that is where it was, but has lost some names."""

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        add_old_names(module, module.__name__.removeprefix("lecture08."))


class OldPaths(MetaPathFinder):
    """Python asks this first about every import. It answers only for the modules above."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, _, old = name.partition(".")
        if package != "lecture08":
            return None
        if old in MOVED:
            return ModuleSpec(name, Moved())
        if old not in NAMES:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and spec.origin:
            spec.loader = Stayed(name, spec.origin)
        return spec
