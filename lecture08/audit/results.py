"""The audit of one search: the course's questions, put to its log."""

from collections.abc import Callable, Sequence
from typing import Any

from lecture08.audit import design, loading, rivals
from lecture08.audit.code import Writer, target_of
from lecture08.audit.effects import effects_of
from lecture08.audit.knobs import AuditKnobs
from lecture08.audit.next_spaces import spaces_of
from lecture08.audit.proposal import Proposal, propose
from lecture08.audit.rivals import Rivals, Side
from lecture08.audit.sides import names_for, titles_for
from lecture08.audit.standing import Sizes, Standing, standing_of
from lecture08.files.search_log import Options, SearchLog, as_flags
from lecture08.search import budget
from lecture08.search.budget import Expected, Outlook
from lecture08.search.diagnosis import Influence
from lecture08.search.landscape import Landscape
from lecture08.search.space import Axis


class Results(Influence, Standing, Rivals):
    """Everything that an audit finds. Keys that start with "_" stay out of the JSON file."""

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
    budget_verdict: Outlook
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


def chosen_row(log: SearchLog, knobs: AuditKnobs) -> int | None:
    """The row that the search's own rule chose, unless the user asks for another rule."""
    if knobs.score or knobs.minimize:
        return None
    return log.source.chosen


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
    `against` and `data` are as in `audit`.
    """
    if knobs.against:
        against = knobs.against
    options = loading.options_of(knobs, spell)
    log, other, factor = loading.load(search, against, name, knobs, options, data)
    axes = design.axes_of(log)
    kind = design.kind_of(log, axes)

    # Is the winner real, and how much of its score is luck?
    standing = standing_of(log, Sizes(knobs.dev_size, knobs.cv_folds), chosen_row(log, knobs))

    # Which hyperparameters matter?
    effects = effects_of(log, axes, knobs.seed)

    # Was the budget enough?
    noise = effects.landscape.noise_std() if effects.landscape else standing["_noise"]
    outlook = budget.outlook(log.sign * log.trials.scores, noise)

    # Where next?
    proposals = propose(log, effects, axes, winner=standing["best"]["config"])
    writer = Writer(log.source.imports, target_of(log))
    code = writer.lines(spaces_of(log, effects.trials, proposals)) if proposals else []

    # Which search, or which group, is better?
    if other:
        names = names_for(search, against)
        titles = titles_for([search, against], [log, other], knobs.lang)
        sides = rivals.sides_of_searches(log, kind, other)
    else:
        names = titles = list(dict.fromkeys(log.groups or ()))
        sides = [rivals.side_of(log, kind, group) for group in names]
    sides_by_name = dict(zip(names, sides, strict=True))

    return Results(
        rows=log.rows,
        used=len(log.trials.scores),
        left_out=log.left_out,
        score=log.score,
        direction=log.direction,
        hyperparameters=log.hyperparameters,
        constant=log.constant,
        set_aside=log.set_aside,
        scales={knob: design.scale_name(axis) for knob, axis in axes.items()},
        **standing,
        **effects.influence,
        together=effects.together,
        kind=kind,
        expected_best=rivals.curve_of(log.trials.scores, log.sign),
        budget_verdict=outlook,
        **rivals.compare(sides_by_name, log, knobs.dev_size, knobs.seed),
        next_ranges=proposals,
        code=code,
        _unknown=writer.unknown,
        _log=log,
        _other=other,
        _factor=factor,
        _sides=sides_by_name,
        _titles=dict(zip(names, titles, strict=True)),
        _axes=axes,
        _landscape=effects.landscape,
        _options=options,
    )
