"""Work out everything that an audit reports of one search. Start at `analyse`, at the end.

A *side* is one of the things that are compared: a group of the log, or one of two searches.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypedDict

from lecture08.audit import design, loading, rivals
from lecture08.audit.code import Writer, target_of
from lecture08.audit.effects import Effects, effects_of
from lecture08.audit.knobs import AuditKnobs
from lecture08.audit.next_spaces import spaces_of
from lecture08.audit.proposal import Proposal, Space, propose
from lecture08.audit.rivals import Rivals, Side
from lecture08.audit.sides import names_for, titles_for
from lecture08.audit.standing import Sizes, Standing, standing_of
from lecture08.files.search_log import Options, SearchLog, as_flags
from lecture08.search import budget
from lecture08.search.budget import Expected, Outlook
from lecture08.search.diagnosis import Influence
from lecture08.search.landscape import Landscape
from lecture08.search.space import Axis


class Reading(TypedDict):
    """How the log was read."""

    rows: int  # how many the log has
    used: int  # how many of the rows are analysed as trials
    left_out: dict[str, list[int]]  # the other rows, by reason
    score: str  # the column that chooses the winner
    direction: str  # "minimize" or "maximize"
    hyperparameters: list[str]  # those that vary
    constant: list[str]  # hyperparameters with one value
    set_aside: list[str]  # columns that may be hyperparameters, or results
    scales: dict[str, str]  # "linear", "log" or "choice", by hyperparameter


class Results(Influence, Standing, Rivals, Reading):
    """Everything that an audit finds. Keys that start with "_" stay out of the JSON file."""

    together: list[str]  # two knobs that act together, or none
    kind: str  # of search: "random", "grid", "adaptive" or "halving"
    expected_best: list[Expected]
    budget_verdict: Outlook
    next_ranges: dict[str, Proposal]
    code: list[str]  # the lines that set up the next search
    _unknown: list[str]  # objects that the code could only give as text
    _log: SearchLog
    _other: SearchLog | None  # the search of --against
    _factor: float  # by which the other search's scores were brought to this one's scale
    _sides: dict[str, Side]  # by their names in `groups`
    _titles: dict[str, str]  # what sentences and figures call each of those
    _axes: dict[str, Axis]
    _landscape: Landscape | None  # a smooth model of the scores, if one fits well
    _options: Options
    _sizes: Sizes


def chosen_row(log: SearchLog, knobs: AuditKnobs) -> int | None:
    """The row that the search's own rule chose, unless the user asks for another rule."""
    if knobs.score or knobs.minimize:
        return None
    return log.source.chosen


def reading_of(log: SearchLog, axes: dict[str, Axis]) -> Reading:
    return Reading(
        rows=log.rows,
        used=len(log.trials.scores),
        left_out=log.left_out,
        score=log.score,
        direction=log.direction,
        hyperparameters=log.hyperparameters,
        constant=log.constant,
        set_aside=log.set_aside,
        scales={knob: design.scale_name(axis) for knob, axis in axes.items()},
    )


def budget_verdict_of(log: SearchLog, standing: Standing, effects: Effects) -> Outlook:
    """Whether more trials would help. The smooth model, if there is one, gives the noise."""
    noise = effects.landscape.noise_std() if effects.landscape else standing["_noise"]
    return budget.outlook(log.sign * log.trials.scores, noise)


def code_for(log: SearchLog, effects: Effects, proposals: Space) -> tuple[list[str], list[str]]:
    """The next search as lines of code, and the objects that those could only give as text."""
    writer = Writer(log.source.imports, target_of(log))
    lines = writer.lines(spaces_of(log, effects.trials, proposals)) if proposals else []
    return lines, writer.unknown


def sides_and_titles(
    search: Any, against: Any, log: SearchLog, other: SearchLog | None, kind: str, lang: str
) -> tuple[dict[str, Side], dict[str, str]]:
    """Each side, and the title that sentences give it, both by the side's name in the results.

    `log` was read from `search`, and `other` from `against`.
    """
    if other:
        names = names_for(search, against)
        titles = titles_for([search, against], [log, other], lang)
        sides = rivals.sides_of_searches(log, kind, other)
    else:
        names = titles = list(dict.fromkeys(log.groups or ()))
        sides = [rivals.side_of(log, kind, group) for group in names]
    return dict(zip(names, sides, strict=True)), dict(zip(names, titles, strict=True))


def analyse(
    search: Any,
    knobs: AuditKnobs,
    name: str,
    spell: Callable[..., str] = as_flags,
    against: Any = None,
    data: Sequence[Any] = (),
) -> Results:
    """Audit a search, which is a file's path or an object.

    `name` is what errors call the search, and `spell` writes an option as the user would type it.
    `against` is a search to compare with, and `data` are the arguments of the search's `fit`.
    """
    if knobs.against:
        against = knobs.against
    options = loading.options_of(knobs, spell)
    log, other, factor = loading.load(search, against, name, knobs, options, data)
    axes = design.axes_of(log)
    kind = design.kind_of(log, axes)

    sizes = Sizes(knobs.dev_size, knobs.cv_folds)
    standing = standing_of(log, sizes, chosen_row(log, knobs))
    effects = effects_of(log, axes, knobs.seed)
    budget_verdict = budget_verdict_of(log, standing, effects)
    proposals = propose(log, effects, axes, winner=standing["best"]["config"])
    code, unknown_objects = code_for(log, effects, proposals)
    sides, titles = sides_and_titles(search, against, log, other, kind, knobs.lang)
    return Results(
        **reading_of(log, axes),
        **standing,
        **effects.influence,
        together=effects.together,
        kind=kind,
        expected_best=rivals.curve_of(log.trials.scores, log.sign),
        budget_verdict=budget_verdict,
        **rivals.compare(sides, log, knobs.dev_size, knobs.seed),
        next_ranges=proposals,
        code=code,
        _unknown=unknown_objects,
        _log=log,
        _other=other,
        _factor=factor,
        _sides=sides,
        _titles=titles,
        _axes=axes,
        _landscape=effects.landscape,
        _options=options,
        _sizes=sizes,
    )
