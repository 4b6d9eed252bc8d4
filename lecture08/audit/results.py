"""The audit of one search: the course's questions, put to its log."""

import math
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from lecture08.audit import rivals
from lecture08.audit.code import Writer
from lecture08.audit.proposal import Proposal, propose, spaces_of
from lecture08.audit.rivals import Rivals, Side
from lecture08.audit.sides import check_scales_of_groups, factor_for, is_path, names_for, titles_for
from lecture08.audit.standing import Sizes, Standing, could_be_shares, standing_of
from lecture08.errors import LessonError
from lecture08.files.log_objects import source_of
from lecture08.files.search_log import Options, SearchLog, Trials, as_flags, understand
from lecture08.knobs import BaseKnobs
from lecture08.search import budget, diagnosis, next_search
from lecture08.search.budget import Expected
from lecture08.search.diagnosis import Influence
from lecture08.search.landscape import Landscape, landscape_of, with_interactions
from lecture08.search.space import Axis, Linear, Listed, Log, Scale, infer, is_number

import numpy as np
import scipy.linalg  # noqa: F401  # so that its threads are there to be limited
from threadpoolctl import threadpool_limits


@dataclass(frozen=True)
class AuditKnobs(BaseKnobs):
    """How to read a search. `audit` takes the same, as keywords."""

    log: str = ""  # a file of your own search's trials, to audit in place of the lesson's
    score: str = ""  # the column that chooses the winner
    minimize: bool = False  # a lower score is better
    maximize: bool = False  # a higher score is better
    hyperparameters: tuple[str, ...] = ()  # their columns
    group: str = ""  # a column, such as the model's name, whose values are compared
    dev_size: int | None = None  # validation examples behind an accuracy
    cv_folds: int | None = None  # folds in one repeat of the log's cross-validation
    _: KW_ONLY
    test_score: str = ""  # a column that judges the winner and chooses nothing, or its number
    against: str = ""  # the log of another search, to compare with at an equal budget

    LIMITS = dict(dev_size=(1, 10**9), cv_folds=(2, 10_000))

    def check(self) -> None:
        if self.minimize and self.maximize:
            raise LessonError("give --minimize or --maximize, not both")

    def sets_exercises(self) -> bool:
        return not self.log  # they are about the lesson's own search


class Results(Influence, Standing, Rivals):
    rows: int
    used: int
    left_out: dict[str, list[int]]
    score: str
    direction: str
    hyperparameters: list[str]
    constant: list[str]
    set_aside: list[str]
    scales: dict[str, str]
    together: list[str]  # two knobs that act together, or none
    kind: str  # of search: "random", "grid", "adaptive" or "halving"
    expected_best: list[Expected]
    budget_verdict: str  # "flat", "rising", "unclear" or "too_few"
    next_ranges: dict[str, Proposal]
    code: list[str]
    _unknown: list[str]  # objects that the code could only give as text
    _log: SearchLog
    _other: SearchLog | None
    _factor: float  # by which the other search's scores were brought to this one's scale
    _sides: dict[str, Side]  # by their names in `groups`
    _titles: dict[str, str]  # what sentences and figures call each of those
    _axes: dict[str, Axis]
    _landscape: Landscape | None
    _options: Options


def read(search: Any, name: str, options: Options, data: Sequence[Any] = ()) -> SearchLog:
    try:
        return understand(source_of(search, data), options)
    except LessonError as error:
        raise LessonError(f"{name} {error}") from None


def name_of_other(search: Any, options: Options) -> str:
    return options.spell(against=str(search)) if is_path(search) else "the other search"


def read_other(search: Any, log: SearchLog, options: Options) -> SearchLog:
    """The search to compare with. It is scored by the same column, if it has that."""
    name = name_of_other(search, options)
    if options.group:
        raise LessonError(f"give {name} or {options.spell(group=options.group)}, not both")
    try:
        other = read(search, name, Options(log.score, log.direction, spell=options.spell))
    except LessonError:
        other = read(search, name, Options(spell=options.spell, likely=log.direction))
    if other.direction != log.direction:
        raise LessonError(
            f"{name} is scored by {other.score[:60]!r}, which is better the other way than "
            f"{log.score[:60]!r}; record the same score in both"
        )
    return other


def check_options(log: SearchLog, knobs: AuditKnobs, spell: Callable[..., str]) -> None:
    folds = log.folds.scores
    if folds is not None and knobs.cv_folds and folds.shape[1] % knobs.cv_folds:
        option = spell(cv_folds=knobs.cv_folds)
        raise LessonError(f"{option} does not divide the log's {folds.shape[1]} splits")
    if knobs.dev_size and not could_be_shares(log):
        option = spell(dev_size=knobs.dev_size)
        raise LessonError(f"{option} needs an accuracy or an error rate; {log.score!r} is neither")


def tamed(scores: np.ndarray, groups: Sequence[str] | None) -> np.ndarray:
    """For the diagnosis: one trial that blew up must not be all of the variance, nor the groups."""
    low, high = np.quantile(scores, [0.25, 0.75])
    scores = np.maximum(scores, low - 3 * (high - low)) if high > low else scores.copy()
    for group in set(groups or ()):
        own = np.array(groups) == group
        scores[own] -= scores[own].mean()
    return scores


def axis_of(trials: Trials, name: str, declared: Axis | None) -> Axis:
    values = [config.get(name) for config in trials.configs]
    if isinstance(declared, Scale) and all(v is None or is_number(v) for v in values):
        axis: Axis = declared
    else:
        axis = infer(values)
        numbers = sorted(filter(is_number, values))
        # An adaptive search crowds anywhere, but even draws would not come this close to 0.
        if isinstance(axis, Linear) and len(set(numbers)) > 8 and not axis.integer:
            tiny = axis.low > 0 and numbers[1] < axis.high / (20 * len(numbers))
            axis = Log(axis.low, axis.high) if tiny else axis
    return axis if isinstance(axis, Listed) or axis.low < axis.high else Listed([axis.low])


def axes_of(log: SearchLog) -> dict[str, Axis]:
    table = log.first_rung or log.trials
    return {name: axis_of(table, name, log.source.axes.get(name)) for name in log.hyperparameters}


def kind_of(log: SearchLog, axes: dict[str, Axis]) -> str:
    if log.first_rung:
        return "halving"
    if log.source.kind:
        return log.source.kind
    if method := log.source.find("generation (method|node)"):  # Ax
        return "random" if set(log.column(method)) <= {"Sobol", "Uniform"} else "adaptive"
    if axes and budget.is_grid(log.trials.configs):
        return "grid"
    numbers = log.column("number") if log.tool == "optuna" else log.trials.rows
    order = np.argsort([n if isinstance(n, int) else 0 for n in numbers], kind="stable")
    for group in set(log.groups or [""]):
        own = [i for i in order if not log.groups or log.groups[i] == group]
        configs, scores = [log.trials.configs[i] for i in own], log.sign * log.trials.scores[own]
        if budget.looks_adaptive(configs, scores, axes):
            return "adaptive"
    return "random"


def analyse(
    search: Any,
    knobs: AuditKnobs,
    name: str,
    spell: Callable[..., str] = as_flags,
    against: Any = None,
    data: Sequence[Any] = (),
) -> Results:
    """`search` is a file's path or an object, and `name` is what errors call it."""
    direction = "minimize" if knobs.minimize else "maximize" if knobs.maximize else ""
    asked = knobs.score, direction, knobs.hyperparameters, knobs.group
    options = Options(*asked, spell, knobs.test_score)
    log = read(search, name, options, data)
    check_options(log, knobs, spell)
    against = knobs.against or against
    check_scales_of_groups(log, name)
    other, factor = None, 1.0
    if against is not None:
        other = read_other(against, log, options)
        factor = factor_for(other, log, name_of_other(against, options))
        other.trials = other.trials._replace(scores=factor * other.trials.scores)
    logs = [log, other] if other else [log]
    if all(map(rivals.has_finished_models, logs)):
        for each in logs:
            each.finished = True
    chosen = None if knobs.score or direction == "minimize" else log.source.chosen
    standing = standing_of(log, Sizes(knobs.dev_size, knobs.cv_folds), chosen)

    table, axes = log.first_rung or log.trials, axes_of(log)
    merits = tamed(log.sign * table.scores, None if log.first_rung else log.groups)
    with threadpool_limits(1):  # on matrices this small, threads only wait for each other
        found = diagnosis.influence(table.configs, merits, axes, knobs.seed)
        together: list[str] = []
        if landscape := landscape_of(table.configs, merits, axes, found["matters"], knobs.seed):
            found, together = with_interactions(found, landscape)
    found["matters"] = [n for n in found["matters"] if found["importance"][n] >= 0.005]  # or "0%"
    found["correlation"] = {name: log.sign * r for name, r in found["correlation"].items()}
    edges: dict = next_search.still_climbing(table.configs, merits, axes, found)
    if landscape:
        edges |= {n: landscape.edge(n) for n in found["matters"] if n in landscape.names}
    table = table._replace(scores=merits)
    proposals = propose(log, table, axes, found["matters"], edges, standing["best"]["config"])
    writer = Writer(log.source.imports)

    tool = "OptunaSearchCV" if log.tool == "optuna" and log.source.splits else log.tool
    kind, scores = kind_of(log, axes), log.trials.scores
    sides: dict[str, Side] = {
        g: rivals.side_of(log, kind, g) for g in dict.fromkeys(log.groups or ())
    }
    titles = {group: group for group in sides}
    if other:
        pair = rivals.side_of(log, kind), rivals.side_of(other, kind_of(other, axes_of(other)))
        sides = dict(zip(names_for(search, against), pair, strict=True))
        titles = dict(zip(sides, titles_for([search, against], logs, knobs.lang), strict=True))
    if log.finished:
        compared = rivals.of_finished(sides, log, knobs.dev_size)
    else:
        compared = rivals.rivals_of(sides, log.sign, knobs.seed)
    noise = landscape.unit * math.sqrt(landscape.noise) if landscape else standing["_noise"]
    return Results(
        rows=log.rows,
        used=len(scores),
        left_out=log.left_out,
        score=log.score,
        direction=log.direction,
        hyperparameters=log.hyperparameters,
        constant=log.constant,
        set_aside=log.set_aside,
        scales={
            name: type(axis).__name__.lower().replace("listed", "choice")
            for name, axis in axes.items()
        },
        **standing,
        **found,
        together=together,
        kind=kind,
        expected_best=rivals.curve_of(scores, log.sign),
        budget_verdict=budget.outlook(log.sign * scores, noise),
        **compared,
        next_ranges=proposals,
        code=writer.lines(spaces_of(log, table, proposals), tool) if proposals else [],
        _unknown=writer.unknown,
        _log=log,
        _other=other,
        _factor=factor,
        _sides=sides,
        _titles=titles,
        _axes=axes,
        _landscape=landscape,
        _options=options,
    )
