"""Which columns of a log are hyperparameters, and which are set aside as possible results.

Three kinds of evidence count, in this order:

1. A tool marks its hyperparameters, with a prefix such as param_.
2. People write the settings of a trial before its results.
3. The values of a setting look chosen or drawn (see log_values), and those of a result do not.

"Hyperparameter", "knob" and "setting" mean the same here. A *result* is a column that was measured,
such as the score or a training time.

docs/logs.md has an example of each rule.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from lecture08.files import log_columns, log_values
from lecture08.files.log_columns import Column
from lecture08.files.log_sources import Source
from lecture08.files.log_values import looks_chosen, varies
from lecture08.search.space import is_number

# A column is compared with at most this many results.
MAX_RESULTS_COMPARED = 10
# A column whose rank correlation with a result is above this is taken for a result too.
STRONG_CORRELATION = 0.8
# This weaker correlation is enough, if the other settings already tell the trials apart.
MODERATE_CORRELATION = 0.5
# Settings tell the trials apart if they give at least this many configurations for each row.
MIN_CONFIGURATIONS_PER_ROW = 0.8
# A grid is complete if at least this share of its cells were tried.
MIN_SHARE_OF_GRID = 0.9
# A column tells trials apart if it multiplies the number of configurations by at least this.
MIN_GAIN_IN_CONFIGURATIONS = 1.5
# A counter may skip a few numbers, but its range is less than this many times its count of values.
MAX_COUNTER_SPREAD = 1.5
# A counter has at least this many different values.
MIN_COUNTER_VALUES = 3
# Fewer columns than this are too often in alphabetical order by chance.
MIN_ALPHABETICAL_COLUMNS = 4
# Numbers above this are not converted between int and float, which could change them.
MAX_EXACT_NUMBER = 1e15


class Roles(NamedTuple):
    knobs: list[str]  # the hyperparameters
    set_aside: list[str]  # columns that may be hyperparameters, or results


class Results(NamedTuple):
    """The columns that are known to be results."""

    names: list[str]  # the score, and every other column that is named like one
    start: int  # the position of the first result among all the columns
    columns: list[Column]  # the values that other columns are compared with


def roles_of(source: Source, score: str, taken: Sequence[str]) -> Roles:
    """Find the hyperparameters. `taken` are the columns that already have another role."""
    available = available_columns(source, taken)
    marked = [name for name in available if is_marked(source, name)]
    if source.tool:  # A live search knows all of its settings.
        return Roles(marked, [])

    results = known_results(source, score)
    candidates = [name for name in available if could_be_setting(source, name, results)]
    possible_settings = list(dict.fromkeys([*marked, *candidates]))
    candidates = [name for name in candidates if not is_counter(source, name, possible_settings)]
    if any(is_marked(source, name) for name in source.columns):
        return roles_beside_marked(source, marked, candidates, results)

    constant = [name for name in candidates if not varies(source.columns[name])]
    varying = [name for name in candidates if name not in constant]
    knobs, set_aside = roles_by_position(source, score, varying, results)

    # A setting can be named like a result, as target_update is.
    last_knob_position = max((position(source, name) for name in knobs), default=0)
    for name in results.names:
        is_among_settings = name in available and position(source, name) < last_knob_position
        if is_among_settings and log_values.has_several_choices(source.columns[name]):
            set_aside.append(name)
    return Roles(in_log_order(source, knobs + constant), in_log_order(source, set_aside))


def position(source: Source, name: str) -> int:
    return list(source.columns).index(name)


def in_log_order(source: Source, names: Sequence[str]) -> list[str]:
    return sorted(names, key=list(source.columns).index)


def count_configurations(source: Source, names: Sequence[str]) -> int:
    """Count the different combinations of values in these columns. No columns give one."""
    combinations = set(zip(*(source.columns[name] for name in names), strict=True))
    return max(len(combinations), 1)


# Columns that are never hyperparameters


def available_columns(source: Source, taken: Sequence[str]) -> list[str]:
    """Return the columns that are not taken, and are not metrics, seeds, notes, paths or dates."""
    excluded = {*taken, *source.pooled_columns, *source.metric_names}
    available = []
    for name, column in source.columns.items():
        if name in excluded or log_columns.is_repeat(log_columns.short_name(name)):
            continue
        if not log_values.is_remark(name, column):
            available.append(name)
    return available


def known_results(source: Source, score: str) -> Results:
    names = [
        name
        for name, column in source.columns.items()
        if name == score or log_columns.is_score(name, column)
    ]
    start = min(position(source, name) for name in [*names, *source.pooled_columns])
    return Results(names, start, [source.columns[name] for name in names[:MAX_RESULTS_COMPARED]])


def could_be_setting(source: Source, name: str, results: Results) -> bool:
    """Whether the column is none of these: a known result, the names of the runs, bookkeeping."""
    column = source.columns[name]
    if name in results.names or log_values.is_unique_text(column):
        return False
    if not log_columns.is_bookkeeping(name):
        return True
    # A setting can be named like a clock reading, as time_steps is.
    return (
        log_columns.has_word(name, "time")
        and position(source, name) < results.start
        and log_columns.is_numeric(column)
        and log_values.has_several_choices(column)
    )


def is_counter(source: Source, name: str, possible_settings: Sequence[str]) -> bool:
    """Whether the column only numbers the trials, or the configurations, that others describe.

    A few numbers may be missing, and the rows may have been sorted since.
    """
    column = source.columns[name]
    if log_columns.is_usual_knob(name):
        return False
    if not all(map(is_number, column)) or not log_values.is_whole(column):
        return False
    distinct_numbers = len(set(column))
    if distinct_numbers < MIN_COUNTER_VALUES:
        return False
    skips_many_numbers = max(column) - min(column) >= MAX_COUNTER_SPREAD * distinct_numbers
    if skips_many_numbers:
        return False

    others = [other for other in possible_settings if other != name]
    varying = [other for other in others if varies(source.columns[other])]
    other_settings = [other for other in varying if is_clearly_setting(source, other)]
    if not other_settings:  # Then this column is what the search varied.
        return False
    configurations = count_configurations(source, other_settings)

    if distinct_numbers == len(column):
        # The column numbers the trials if it starts at 0 or 1, or if the other settings tell most
        # trials apart. Most is enough, since a random search can repeat a configuration.
        return min(column) <= 1 or configurations > distinct_numbers / 2
    # The column numbers the configurations if each of them has exactly one number.
    with_this_column = count_configurations(source, [name, *other_settings])
    return distinct_numbers == configurations == with_this_column


# Evidence about one column


def is_marked(source: Source, name: str) -> bool:
    """Whether a tool has marked the column as a setting, by a prefix or in a dict of settings."""
    return bool(log_columns.KNOB.match(name)) or name in source.knobs


def is_clearly_setting(source: Source, name: str) -> bool:
    """Whether the column is marked, or has a usual name, or has values that look chosen."""
    if is_marked(source, name) or log_columns.is_usual_knob(name):
        return True
    return looks_chosen(source.columns[name])


def tells_trials_apart(source: Source, name: str, knobs: Sequence[str]) -> bool:
    """Whether the column differs between many trials that have the same knobs and seed."""
    known = [*knobs, *source.find_all(log_columns.REPEAT)]
    without_it = count_configurations(source, known)
    with_it = count_configurations(source, [*known, name])
    return with_it >= MIN_GAIN_IN_CONFIGURATIONS * without_it


def looks_measured(source: Source, name: str, other_settings: list[str], results: Results) -> bool:
    """Whether a column that stands among the settings looks like a result, by its values."""
    column = source.columns[name]
    if log_columns.is_usual_knob(name) or looks_chosen(column):
        return False
    correlation = log_values.strongest_correlation(column, results.columns)
    looks_drawn = log_values.looks_drawn(column)
    if not other_settings:
        # The score may well follow the only setting closely, so a correlation is not enough.
        return correlation > STRONG_CORRELATION and not looks_drawn
    if correlation > STRONG_CORRELATION:
        return True

    # Weaker signs count only if the search needs no further setting: all the others come from
    # short lists, and they already tell the trials apart.
    if not all(looks_chosen(source.columns[other]) for other in other_settings):
        return False
    repeats = source.find_all(log_columns.REPEAT)
    configurations = count_configurations(source, [*other_settings, *repeats])
    if configurations < MIN_CONFIGURATIONS_PER_ROW * len(column):
        return False
    grid_size = math.prod(len(set(source.columns[other])) for other in other_settings)
    is_complete_grid = configurations >= MIN_SHARE_OF_GRID * grid_size
    return correlation > MODERATE_CORRELATION or not looks_drawn or is_complete_grid


# Logs in which a tool has marked the settings


def roles_beside_marked(
    source: Source, marked: list[str], candidates: list[str], results: Results
) -> Roles:
    """Take the marked columns, and any other setting that a person added without the prefix."""
    knobs = list(marked)
    set_aside = []
    marked_names = {log_columns.short_name(name) for name in marked}
    for name in candidates:
        column = source.columns[name]
        if name in marked or not varies(column):
            continue
        # Beside config/lr, a column called lr is what the trial reported while it ran.
        is_reported = name in marked_names or log_columns.is_named_as_measured(name)
        is_early = position(source, name) < results.start and is_clearly_setting(source, name)
        is_needed = looks_chosen(column) and tells_trials_apart(source, name, knobs)
        if (is_early or is_needed) and not is_reported:
            knobs.append(name)
        else:
            set_aside.append(name)
    return Roles(in_log_order(source, knobs), set_aside)


# Logs without any marks


def roles_by_position(source: Source, score: str, candidates: list[str], results: Results) -> Roles:
    """Sort columns that vary into roles, by whether they stand before or after the first result."""
    before = [name for name in candidates if position(source, name) < results.start]
    after = [name for name in candidates if name not in before]
    knobs, set_aside = roles_before_results(source, before, after, results)

    # A column such as "model" often comes first, wherever the other settings are.
    has_early_settings = any(not log_columns.part_of(name) for name in knobs)
    settings_come_first = has_early_settings and not has_tools_order(source, [*candidates, score])
    for name in after:
        if settings_come_first:
            is_knob = is_late_setting(source, name, knobs, results)
        else:  # The position says nothing, so only the values decide.
            others = [other for other in after if other != name]
            is_knob = not looks_measured(source, name, others, results)
        if is_knob:
            knobs.append(name)
        else:
            set_aside.append(name)
    return Roles(knobs, set_aside)


def roles_before_results(
    source: Source, before: list[str], after: list[str], results: Results
) -> Roles:
    """Take the columns before the first known result for settings, unless they look measured.

    The results may begin earlier than their names show. So columns are set aside from the right,
    up to the first that does not look measured.
    """
    set_aside = [name for name in before if log_columns.is_named_as_measured(name)]
    knobs = [name for name in before if name not in set_aside]
    chosen_after = [name for name in after if looks_chosen(source.columns[name])]
    while knobs:
        *earlier, last = knobs
        if not looks_measured(source, last, earlier + chosen_after, results):
            break
        set_aside.append(last)
        knobs = earlier
    return Roles(knobs, set_aside)


def has_tools_order(source: Source, names: Sequence[str]) -> bool:
    """Whether a tool put the columns in order: Ax, or any that sorts them alphabetically."""
    if source.find("arm name"):  # Ax writes the results first.
        return True
    if len(names) < MIN_ALPHABETICAL_COLUMNS:
        return False
    return in_log_order(source, names) == sorted(names, key=str.casefold)


def is_late_setting(source: Source, name: str, knobs: Sequence[str], results: Results) -> bool:
    """Whether a column after the first result is a setting, although the others come before it."""
    column = source.columns[name]
    has_usual_name = log_columns.is_usual_knob(name)
    if looks_chosen(column):
        return has_usual_name or tells_trials_apart(source, name, knobs)
    if not has_usual_name:
        return False
    return log_values.strongest_correlation(column, results.columns) < STRONG_CORRELATION


def without_changing_columns(source: Source, roles: Roles, runs: Sequence[list[int]]) -> Roles:
    """Set aside what changes while a trial trains, such as a learning rate on a schedule.

    Each run holds the indices of one trial's rows.
    """
    knobs = []
    set_aside = list(roles.set_aside)
    for name in roles.knobs:
        column = source.columns[name]
        if any(varies([column[i] for i in run]) for run in runs):
            set_aside.append(name)
        else:
            knobs.append(name)
    return Roles(knobs, set_aside)


# The values of a column that is a hyperparameter


def is_conditional(source: Source, name: str, knobs: Sequence[str]) -> bool:
    """Whether another knob says where this one is empty, as the optimizer does for momentum."""
    column = source.columns[name]
    if None not in column:
        return False
    others = [source.columns[other] for other in knobs if other != name]
    return any(predicts_empty_cells(other, column) for other in others)


def predicts_empty_cells(other: Column, column: Column) -> bool:
    """Whether, for each value in `other`, the cells of `column` are all empty or all filled."""
    emptiness_by_value = defaultdict(set)
    for value, cell in zip(other, column, strict=True):
        emptiness_by_value[value].add(cell is None)
    # Values that hardly recur would predict anything.
    if len(emptiness_by_value) > len(column) / 2:
        return False
    return all(len(emptiness) == 1 for emptiness in emptiness_by_value.values())


def where_it_applies(source: Source, name: str, knobs: Sequence[str]) -> list[bool]:
    """Return, for each row, whether the knob applies to that trial.

    An empty cell is usually the value None, as in max_depth=None. It means "does not apply" if the
    knob is conditional, or if its other values are continuous. A spreadsheet's error is no value.
    """
    if name in source.has_key:
        return source.has_key[name]
    column = source.columns[name]
    is_known = [not log_values.is_spreadsheet_error(value) for value in column]
    is_discrete = looks_chosen(column) or log_values.is_whole(column)
    if is_discrete and not is_conditional(source, name, knobs):
        return is_known
    return [known and value is not None for known, value in zip(is_known, column, strict=True)]


def with_original_types(source: Source, name: str) -> list[Any]:
    """Return a knob's column, with its numbers as int or float as the search probably gave them.

    To scikit-learn, 1 is a count and 1.0 is a share, but a table may have lost that difference.
    """
    column = source.columns[name]
    if name in source.has_key:  # Values that came from dicts still have their types.
        return column
    numbers = list(filter(is_number, column))
    if not numbers or max(map(abs, numbers)) > MAX_EXACT_NUMBER:
        return column

    are_whole = log_values.is_whole(column)
    # pandas turns whole numbers into floats if their column has an empty cell.
    if are_whole and max(numbers) > 1 and None in column:
        return [int(value) if is_number(value) else value for value in column]
    # A spreadsheet writes 1.0 as 1. Among fractions, it is a share.
    if not are_whole and max(numbers) <= 1:
        return [float(value) if is_number(value) else value for value in column]
    return column
