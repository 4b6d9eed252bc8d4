"""What a fitted search or a study knows that its table of trials does not say."""

import itertools
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from lecture08.errors import LessonError
from lecture08.files import log_shapes
from lecture08.files.log_sources import Source, Splits, from_columns, from_file, from_records, plain
from lecture08.search.space import Axis, Linear, Listed, Log, is_number

import numpy as np

SAMPLERS = dict.fromkeys(["RandomSampler", "QMCSampler"], "random")
SAMPLERS |= dict.fromkeys(["GridSampler", "BruteForceSampler"], "grid")
DEFAULT_SAMPLERS = "TPESampler", "NSGAIISampler"  # for one objective, and for several
STAND_IN_ROWS = 1200  # for a splitter whose data are not at hand


def source_of(search: Any, data: Sequence[Any] = ()) -> Source:
    """`data` are the arguments of a scikit-learn search's fit."""
    if hasattr(search, "study_"):  # an OptunaSearchCV
        source = from_optuna(search.study_)
        source.name, source.splits = model_of(search), splits_of(search, data)
        return source
    if hasattr(search, "cv_results_"):
        return from_sklearn(search, data)
    if hasattr(search, "directions") and hasattr(search, "trials"):
        return from_optuna(search)
    return log_shapes.tidied(from_table(search))


def from_table(search: Any) -> Source:
    if isinstance(search, str | os.PathLike):
        return from_file(Path(search))
    if isinstance(search, Mapping):  # such as cv_results_ itself
        return from_columns(search.items())
    if hasattr(search, "columns"):  # a data frame
        return from_columns((name, search[name]) for name in search.columns)
    if isinstance(search, Sequence) and all(isinstance(each, Mapping) for each in search):
        return from_records(search)
    if hasattr(search, "fit"):
        raise LessonError("has no results yet; call its fit method first")
    raise LessonError(
        f"is a {type(search).__name__}; allowed: a fitted scikit-learn search, an Optuna study, "
        "a data frame, a list of dicts, or a file's path"
    )


def add_settings(source: Source, prefix: str, configs: Sequence[Mapping[str, Any]]) -> None:
    """Each knob's column, with text as it was given, and with where the knob applies."""
    for name in dict.fromkeys(name for config in configs for name in config):
        values = [config.get(name) for config in configs]
        source.columns[prefix + name] = [str(v) if isinstance(v, str) else plain(v) for v in values]
        source.stated[prefix + name] = [name in config for config in configs]
        for value in {id(value): value for value in values}.values():
            source.imports |= modules_of(value)


def modules_of(value: Any) -> dict[str, str]:
    """Where the names in an estimator's or a function's text are imported from."""
    if isinstance(value, list | tuple):
        return {name: module for each in value for name, module in modules_of(each).items()}
    if not (callable(value) or hasattr(value, "get_params")):
        return {}
    owner = value if hasattr(value, "__name__") else type(value)
    home = getattr(owner, "__module__", None) or ""
    packages = itertools.accumulate(home.split("."), lambda a, b: f"{a}.{b}")
    public = (p for p in packages if getattr(sys.modules.get(p), owner.__name__, None) is owner)
    parts = [] if owner is value or callable(value) else list(value.get_params(False).values())
    return {owner.__name__: next(public, "__main__")} | modules_of(parts)


def model_of(search: Any) -> str:
    """The class of the model that a search tuned. Of a pipeline, that is its last step."""
    model: Any = getattr(search, "best_estimator_", getattr(search, "estimator", None))
    while hasattr(model, "steps"):
        model = model.steps[-1][1]
    return "" if model is None else type(model).__name__


def kind_by_sampler(sampler: Any) -> str:
    """Nothing, if the sampler is no evidence. Then the trials decide.

    Optuna does not store the sampler, so a study that is loaded again gets a new default one. That
    one has drawn nothing, and so has not yet made its random generator.
    """
    name = type(sampler).__name__
    generator = getattr(getattr(sampler, "_rng", None), "_rng", None)
    if name in DEFAULT_SAMPLERS and generator is None:
        return ""
    return SAMPLERS.get(name, "adaptive")


def from_optuna(study: Any) -> Source:
    count, trials = len(study.directions), study.trials
    usual = ["value"] if count == 1 else [f"values_{i}" for i in range(count)]
    names = getattr(study, "metric_names", None) or usual
    source = from_records(
        [
            {"number": trial.number, "state": trial.state.name}
            | {"duration": trial.duration and trial.duration.total_seconds()}
            | dict(zip(names, trial.values or [None] * count, strict=True))
            | {f"user_attrs_{name}": value for name, value in trial.user_attrs.items()}
            | {f"system_attrs_{k}": v for k, v in trial.system_attrs.items() if "constraints" in k}
            for trial in trials
        ]
    )
    add_settings(source, "params_", [trial.params for trial in trials])
    source.tool, source.aliases = "optuna", dict(zip(usual, names, strict=True))
    source.directions = {n: d.name.lower() for n, d in zip(names, study.directions, strict=True)}
    source.kind = kind_by_sampler(study.sampler)
    if not study.study_name.startswith("no-name-"):  # as Optuna calls a study that has no name
        source.name = study.study_name
    for name, declared in (pair for trial in trials for pair in trial.distributions.items()):
        column = f"params_{name}"
        if hasattr(declared, "choices"):
            source.axes[column] = Listed(declared.choices)
            continue
        before: Any = source.axes.get(column, declared)  # a range may differ from trial to trial
        low, high = min(before.low, declared.low), max(before.high, declared.high)
        whole = isinstance(declared.low, int)
        source.axes[column] = (Log if declared.log else Linear)(low, high, whole)
        if declared.step and not (whole and declared.step == 1):
            source.steps[column] = declared.step
    return source


def from_sklearn(search: Any, data: Sequence[Any]) -> Source:
    results = search.cv_results_
    source = from_columns(pair for pair in results.items() if pair[0] != "params")
    add_settings(source, "param_", configs := results.get("params", []))
    source.tool, source.splits = "sklearn", splits_of(search, data)
    source.name = model_of(search)
    source.columns["number"] = list(range(len(configs)))
    scores = [name for name in results if name.startswith("mean_test_")]
    if f"mean_test_{search.refit}" in scores:
        source.score = f"mean_test_{search.refit}"
    elif callable(search.refit) and "n_resources" not in results:
        best = search.best_index_
        source.chosen = int(best) + 1
        source.score = min(scores, key=lambda name: np.sum(results[name] > results[name][best]))

    source.kind = "grid" if hasattr(search, "param_grid") else ""
    source.kind = "random" if hasattr(search, "param_distributions") else source.kind
    if source.kind:
        space = search.param_grid if source.kind == "grid" else search.param_distributions
        spaces = [space] if isinstance(space, Mapping) else list(space)
        source.grids = [max(range(len(spaces)), key=lambda i: fit(spaces[i], c)) for c in configs]
        for name in {name for space in spaces for name in space}:
            first, *others = (declared_axis(space[name]) for space in spaces if name in space)
            if first and all(other == first for other in others):
                source.axes[f"param_{name}"] = first
    return source


def fit(space: Mapping[str, Any], config: Mapping[str, Any]) -> tuple[int, int]:
    """Highest for the space that a configuration was drawn from."""

    def holds(declared: Any, value: Any) -> bool:
        if hasattr(declared, "rvs"):
            axis = declared_axis(declared)
            if isinstance(axis, Linear | Log):
                return is_number(plain(value)) and axis.low <= value <= axis.high
            return True
        return any(each is value or plain(each) == plain(value) for each in declared)

    shared = space.keys() & config.keys()
    held = sum(holds(space[name], config[name]) for name in shared)
    return -len(space.keys() ^ config.keys()), held


def declared_axis(declared: Any) -> Axis | None:
    """Of a list or a SciPy distribution. None for one that is even on neither scale."""
    if not hasattr(declared, "rvs"):
        return Listed(())
    kind = getattr(getattr(declared, "dist", None), "name", "")
    if kind not in ("uniform", "randint", "loguniform", "reciprocal"):
        return None
    low, high = map(int if kind == "randint" else float, declared.support())
    return (Linear if kind in ("uniform", "randint") else Log)(low, high, kind == "randint")


def rows_fitted(estimator: Any) -> int | None:
    """Many fitted estimators remember how many rows they saw."""
    for part in [step for _, step in getattr(estimator, "steps", [])] or [estimator]:
        known = getattr(part, "__dict__", {})
        if "tree_" in known:
            return int(part.tree_.n_node_samples[0])
        for name in ("n_samples_fit_", "shape_fit_", "n_samples_seen_", "n_samples_", "_n_samples"):
            if name in known:
                return int(np.ravel(known[name])[0])
    return None


def splits_of(search: Any, data: Sequence[Any]) -> Splits | None:
    """Run the splitter and measure its splits: on the `data`, or else on rows that stand in."""
    cv: Any = getattr(search, "cv", None)
    count = getattr(search, "n_splits_", 0)
    if isinstance(cv, Iterable):  # a list of splits, or a generator that is used up
        return measured(list(cv), count)
    folds = count // getattr(cv, "n_repeats", 1)
    if not hasattr(cv, "split") or "KFold" in type(cv).__name__:
        return Splits(folds, 1 / (folds - 1), overlap=False, guessed=False) if folds > 1 else None
    if data:
        return measured(list(itertools.islice(cv.split(*data), count)), count)

    def on_stand_in(rows: int) -> Splits | None:
        table = np.zeros((rows, 1)), np.arange(rows) % 2
        grouped = [np.arange(rows)] * ("Group" in type(cv).__name__)
        with suppress(ValueError, TypeError, IndexError):  # a splitter may need the real data
            if cv.get_n_splits(*table, *grouped) == count:
                return measured(list(cv.split(*table, *grouped)), count)
        return None

    if type(cv).__name__.startswith("Leave"):  # whose number of splits tells the size
        return next(filter(None, map(on_stand_in, range(2, count + 2))), None)
    rows = rows_fitted(getattr(search, "best_estimator_", None))
    if rows and "Group" not in type(cv).__name__ and (found := on_stand_in(rows)):
        return found
    small, large = on_stand_in(STAND_IN_ROWS), on_stand_in(20 * STAND_IN_ROWS)
    if not large or (small and abs(small.test_to_train / large.test_to_train - 1) < 0.05):
        return large
    return Splits(count, 1 / 3, large.overlap or hasattr(cv, "random_state"), guessed=True)


def measured(splits: Sequence[tuple[Any, Any]], count: int) -> Splits | None:
    if len(splits) != count or count < 2:
        return None
    parts = [[np.asarray(part) for part in split] for split in splits]
    trains, tests = zip(
        *([np.flatnonzero(p) if p.dtype == bool else p for p in pair] for pair in parts),
        strict=True,
    )

    def apart(folds: int) -> bool:
        repeats = (np.concatenate(tests[i : i + folds]) for i in range(0, count, folds))
        return all(len(np.unique(rows)) == len(rows) for rows in repeats)

    # A repeat is all the splits, or else a run of them that tests every row once.
    whole = len(np.unique(np.concatenate(tests)))
    sizes = [k for k in range(2, count) if count % k == 0 and sum(map(len, tests[:k])) == whole]
    folds = next((k for k in [count, *sizes] if apart(k)), 0)
    ratio = sum(map(len, tests)) / sum(map(len, trains))
    return Splits(folds or count, ratio, overlap=not folds, guessed=False)
