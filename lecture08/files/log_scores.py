"""Which columns of a log may be the score, when the user has not said.

A *split* is the part of the data that a score was measured on: validation, test or train.
"""

from collections.abc import Sequence

from lecture08.files import log_columns, log_roles, log_values
from lecture08.files.log_sources import Source
from lecture08.search.space import is_number

# What a score should be measured on, the best first. "" is for a name that does not say.
PREFERRED_SPLITS = (["validation"], ["", "test"], ["train"])


def likeliest_scores(source: Source, test_score: str) -> list[str]:
    """Return the columns with the best claim to be the score, going by their names.

    `test_score` is the column that the user has set apart to judge the winner, or "".
    """
    available = [name for name in source.columns if name != test_score and name not in source.knobs]
    from_sklearn = [name for name in available if log_columns.SKLEARN_SCORE.fullmatch(name)]
    from_optuna = [name for name in source.directions if name != test_score]
    scores = (
        from_sklearn or from_optuna or on_best_split(named_scores(source, available, test_score))
    )

    # A name such as "target" may also be that of a setting, which its few values give away.
    convincing = [
        name
        for name in scores
        if log_columns.direction_of(name)
        or not log_values.has_several_choices(source.columns[name])
    ]
    scores = convincing or scores
    return [name for name in scores if is_varying(source, name)] or scores


def is_varying(source: Source, name: str) -> bool:
    return log_values.varies(log_values.filled(source.columns[name]))


def varying_results(source: Source, score: str, test_score: str) -> list[str]:
    """If the `score` is the same in every row, return the results that are not."""
    if is_varying(source, score):
        return []
    named = named_scores(source, list(source.columns), test_score)
    measured = [
        name
        for name in plausible_scores(source, test_score)
        if not log_columns.is_usual_knob(name) and not log_values.looks_chosen(source.columns[name])
    ]
    results = dict.fromkeys([*named, *measured])
    return [name for name in results if name != test_score and is_varying(source, name)]


def named_scores(source: Source, available: Sequence[str], test_score: str) -> list[str]:
    """Return the log's metrics, or else the available columns that are named like scores.

    Columns without any number are left out, unless there are no others.
    """
    scores = [name for name in source.metric_names if name != test_score]
    if not scores:
        scores = [name for name in available if log_columns.is_score(name, source.columns[name])]
    with_numbers = [name for name in scores if any(map(is_number, source.columns[name]))]
    return with_numbers or scores


def on_best_split(scores: Sequence[str]) -> list[str]:
    """Return the scores on the first of the PREFERRED_SPLITS that has any."""
    for splits in PREFERRED_SPLITS:
        matching = [name for name in scores if log_columns.split_of(name) in splits]
        if matching:
            return matching
    return []


def plausible_scores(source: Source, test_score: str) -> list[str]:
    """Return the columns of numbers that look measured, the last one first.

    If none does, return those that come closest.
    """
    numeric = []
    for name, column in reversed(source.columns.items()):
        has_another_role = log_roles.is_marked(source, name) or log_columns.is_bookkeeping(name)
        if log_columns.is_numeric(column) and not has_another_role:
            numeric.append(name)
    not_knobs = [name for name in numeric if not log_columns.is_usual_knob(name)]
    candidates = not_knobs or numeric
    measured = [name for name in candidates if not log_values.looks_chosen(source.columns[name])]
    return [name for name in measured or candidates if name != test_score]


def further_scores(source: Source, scores: Sequence[str], plausible: Sequence[str]) -> list[str]:
    """Return the plausible columns to offer beside `scores`, though their names are unknown.

    Means come first, since the mean of several scores is a likelier choice than any one of them.
    """
    others = [name for name in plausible if name not in scores]
    means = [name for name in others if log_columns.has_word(name, "mean avg")]
    settings = log_roles.roles_of(source, scores[0], [*scores, *means]).knobs

    further = list(means)
    for name in reversed(others):  # This is the order of the log.
        if name in means or name in settings or log_columns.is_named_as_measured(name):
            continue
        # A column that is named like a score has already lost to `scores`.
        if not log_columns.is_score(name, source.columns[name]):
            further.append(name)
    return further
