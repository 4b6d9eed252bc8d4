"""Turning whatever is given to the audit into a Source.

A fitted scikit-learn search or an Optuna study knows more than its table of trials: its search
space, its sampler and its splitter. Neither library is imported here. Their objects are recognised
by their attributes.

An error message here has no subject, because the caller puts the search's name in front.
"""

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lecture08.errors import LessonError
from lecture08.files import log_shapes, tables
from lecture08.files.log_sources import Source, from_columns, from_file, from_records, plain
from lecture08.files.log_splits import splits_of
from lecture08.search.space import Axis, Linear, Listed, Log, is_number

import numpy as np

# Every other sampler of Optuna is adaptive.
KIND_OF_SAMPLER = {
    "RandomSampler": "random",
    "QMCSampler": "random",
    "GridSampler": "grid",
    "BruteForceSampler": "grid",
}
# Optuna uses the first by default for one objective, and the second for several.
DEFAULT_SAMPLERS = ("TPESampler", "NSGAIISampler")


def source_of(search: Any, data: Sequence[Any] = ()) -> Source:
    """Read a live search, a table or a file. `data` are the arguments of a search's fit."""
    if hasattr(search, "study_"):  # an OptunaSearchCV
        source = from_optuna(search.study_)
        source.name = model_of(search)
        source.splits = splits_of(search, data)
        return source
    if hasattr(search, "cv_results_"):
        return from_sklearn(search, data)
    if hasattr(search, "directions") and hasattr(search, "trials"):
        return from_optuna(search)
    return log_shapes.tidied(from_table(search))


def from_table(search: Any) -> Source:
    """Read a file, a dict of columns, a data frame or a list of dicts."""
    if isinstance(search, str | os.PathLike):
        return from_file(Path(search))
    if isinstance(search, Mapping):  # such as cv_results_ itself
        return from_columns(search.items())
    if hasattr(search, "columns"):  # a data frame
        return from_columns((name, search[name]) for name in search.columns)
    if isinstance(search, Sequence) and all(isinstance(trial, Mapping) for trial in search):
        return from_records(search)
    if hasattr(search, "fit"):
        raise LessonError("has no results yet; call its fit method first")
    raise LessonError(
        f"is a {type(search).__name__}; allowed: a fitted scikit-learn search, an Optuna study, "
        "a data frame, a list of dicts, or a file's path"
    )


def add_settings(source: Source, prefix: str, configs: Sequence[Mapping[str, Any]]) -> None:
    """Add a column for each key of the configurations. Text stays text, even if it is "1"."""
    for name in tables.all_keys(configs):
        values = [config.get(name) for config in configs]
        source.columns[prefix + name] = [
            str(value) if isinstance(value, str) else plain(value) for value in values
        ]
        source.has_key[prefix + name] = [name in config for config in configs]
        # The trials share a few objects, which need not be hashable. Look at each only once.
        distinct_values = {id(value): value for value in values}
        source.imports.update(modules_of(list(distinct_values.values())))


def modules_of(value: Any) -> dict[str, str]:
    """Return the module of each class or function that appears when the value is printed.

    The audit writes code for the next search, which has to import those names.
    """
    if isinstance(value, list | tuple):
        modules = {}
        for item in value:
            modules.update(modules_of(item))
        return modules
    if not (callable(value) or hasattr(value, "get_params")):
        return {}

    definition = value if hasattr(value, "__name__") else type(value)
    modules = {definition.__name__: public_module(definition)}
    is_estimator_instance = definition is not value and not callable(value)
    if is_estimator_instance:
        arguments = value.get_params(False)  # deep=False leaves out nested estimators' arguments.
        modules.update(modules_of(list(arguments.values())))
    return modules


def public_module(definition: Any) -> str:
    """Return the shortest module that has a class or function: sklearn.svm, not its _classes."""
    parts = (getattr(definition, "__module__", None) or "").split(".")
    for length in range(1, len(parts) + 1):
        module = ".".join(parts[:length])
        if getattr(sys.modules.get(module), definition.__name__, None) is definition:
            return module
    return "__main__"


# Optuna


def from_optuna(study: Any) -> Source:
    """Read a study into the columns that its trials_dataframe() would have."""
    trials = study.trials
    if len(study.directions) == 1:
        default_names = ["value"]
    else:
        default_names = [f"values_{i}" for i in range(len(study.directions))]
    score_names = getattr(study, "metric_names", None) or default_names

    source = from_records([optuna_record(trial, score_names) for trial in trials])
    add_settings(source, "params_", [trial.params for trial in trials])
    source.tool = "optuna"
    source.aliases = dict(zip(default_names, score_names, strict=True))
    for name, direction in zip(score_names, study.directions, strict=True):
        source.directions[name] = direction.name.lower()
    source.kind = kind_by_sampler(study.sampler)
    if not study.study_name.startswith("no-name-"):  # Optuna makes up such a name if it has none.
        source.name = study.study_name
    for trial in trials:
        for name, distribution in trial.distributions.items():
            add_optuna_axis(source, f"params_{name}", distribution)
    return source


def optuna_record(trial: Any, score_names: Sequence[str]) -> dict[str, Any]:
    """Return a trial's row, without its hyperparameters."""
    record = {"number": trial.number, "state": trial.state.name, "duration": None}
    if trial.duration is not None:
        record["duration"] = trial.duration.total_seconds()
    scores = trial.values or [None] * len(score_names)
    record.update(zip(score_names, scores, strict=True))
    for name, value in trial.user_attrs.items():
        record[f"user_attrs_{name}"] = value
    for name, value in trial.system_attrs.items():
        if "constraints" in name:
            record[f"system_attrs_{name}"] = value
    return record


def add_optuna_axis(source: Source, column: str, distribution: Any) -> None:
    """Record the choices or the range that one trial declared for a hyperparameter."""
    if hasattr(distribution, "choices"):
        source.axes[column] = Listed(distribution.choices)
        return
    # A range may differ from trial to trial, so the axis grows to cover all of them.
    so_far: Any = source.axes.get(column, distribution)
    low = min(so_far.low, distribution.low)
    high = max(so_far.high, distribution.high)
    is_whole = isinstance(distribution.low, int)
    scale = Log if distribution.log else Linear
    source.axes[column] = scale(low, high, is_whole)

    takes_every_integer = is_whole and distribution.step == 1
    if distribution.step and not takes_every_integer:
        source.steps[column] = distribution.step


def kind_by_sampler(sampler: Any) -> str:
    """Return "random", "grid" or "adaptive", or "" if this sampler did not run the search.

    Optuna does not store the sampler, so a study that is loaded again gets a new default one. That
    one has drawn nothing, and so has not yet made its random generator.
    """
    name = type(sampler).__name__
    lazy_generator = getattr(sampler, "_rng", None)
    has_drawn = getattr(lazy_generator, "_rng", None) is not None
    if name in DEFAULT_SAMPLERS and not has_drawn:
        return ""
    return KIND_OF_SAMPLER.get(name, "adaptive")


# scikit-learn


def from_sklearn(search: Any, data: Sequence[Any]) -> Source:
    """Read a fitted search, such as a GridSearchCV."""
    # From scikit-learn 1.10, the cv_results_ of a halving search have only its last rung.
    results = getattr(search, "all_cv_results_", search.cv_results_)
    configs = results.get("params", [])
    source = from_columns((name, column) for name, column in results.items() if name != "params")
    add_settings(source, "param_", configs)
    source.columns["number"] = list(range(len(configs)))
    source.tool = "sklearn"
    source.splits = splits_of(search, data)
    source.name = model_of(search)
    add_refit_rule(source, search)
    if hasattr(search, "param_distributions"):
        source.kind = "random"
        add_sklearn_spaces(source, search.param_distributions, configs)
    elif hasattr(search, "param_grid"):
        source.kind = "grid"
        add_sklearn_spaces(source, search.param_grid, configs)
    return source


def model_of(search: Any) -> str:
    """Return the class name of the model that a search tuned, or of a pipeline's last step."""
    model: Any = getattr(search, "best_estimator_", getattr(search, "estimator", None))
    while hasattr(model, "steps"):
        _, model = model.steps[-1]
    return "" if model is None else type(model).__name__


def add_refit_rule(source: Source, search: Any) -> None:
    """Record how the search chose its winner, if `refit` names a metric or is a function."""
    results = search.cv_results_
    scores = [name for name in results if name.startswith("mean_test_")]
    is_halving = "n_resources" in results
    if f"mean_test_{search.refit}" in scores:
        source.score = f"mean_test_{search.refit}"
    elif callable(search.refit) and not is_halving:
        winner = search.best_index_
        source.chosen = int(winner) + 1  # Rows count from 1.
        # A function names no metric, so take the one on which the fewest trials beat its choice.
        source.score = min(scores, key=lambda name: np.sum(results[name] > results[name][winner]))


def add_sklearn_spaces(source: Source, declared: Any, configs: Sequence[Mapping[str, Any]]) -> None:
    """Record which space each trial is from, and each axis on which the spaces agree.

    `declared` is one search space, which is a dict, or a list of them.
    """
    spaces = [declared] if isinstance(declared, Mapping) else list(declared)
    source.grids = []
    for config in configs:
        fits = [fit_to_space(config, space) for space in spaces]
        source.grids.append(fits.index(max(fits)))
    for name in tables.all_keys(spaces):
        first, *others = [declared_axis(space[name]) for space in spaces if name in space]
        if first is not None and all(other == first for other in others):
            source.axes[f"param_{name}"] = first


def fit_to_space(config: Mapping[str, Any], space: Mapping[str, Any]) -> tuple[int, int]:
    """Return a sort key that is highest for the space that the configuration was drawn from.

    Having the same hyperparameters counts first, and then allowing their values.
    """
    unshared_names = space.keys() ^ config.keys()
    shared_names = space.keys() & config.keys()
    allowed_values = sum(allows(space[name], config[name]) for name in shared_names)
    return -len(unshared_names), allowed_values


def allows(declared: Any, value: Any) -> bool:
    """Whether the value could have come from a list, or from a SciPy distribution."""
    if not is_distribution(declared):
        return any(choice is value or plain(choice) == plain(value) for choice in declared)
    axis = declared_axis(declared)
    if isinstance(axis, Linear | Log):
        return is_number(plain(value)) and axis.low <= value <= axis.high
    return True


def is_distribution(declared: Any) -> bool:
    return hasattr(declared, "rvs")


def declared_axis(declared: Any) -> Axis | None:
    """Return the axis of a list or a SciPy distribution, or None if it is uniform on no scale."""
    if not is_distribution(declared):
        return Listed(())  # The trials themselves show which values were listed.
    family = getattr(getattr(declared, "dist", None), "name", "")
    if family not in ("uniform", "randint", "loguniform", "reciprocal"):
        return None
    low, high = declared.support()
    if family == "randint":
        return Linear(int(low), int(high), integer=True)
    scale = Linear if family == "uniform" else Log
    return scale(float(low), float(high), integer=False)
