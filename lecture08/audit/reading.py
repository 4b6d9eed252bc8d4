"""What an audit says of how it read the log."""

from collections import Counter

from lecture08.audit import words
from lecture08.audit.design import MAX_GRID_VALUES
from lecture08.audit.results import Results
from lecture08.files import log_columns
from lecture08.files.log_columns import short_name
from lecture08.files.log_values import is_spreadsheet_error
from lecture08.files.search_log import SearchLog
from lecture08.search.space import is_number, label_of
from lecture08.show.report import Report, details, say

# Rows that are left out for these reasons belong to a trial that is used, so nothing is lost.
PARTS_OF_TRIALS = ("other_epoch", "other_metric")
MAX_OFFERED_GROUPS = 12  # A column with more values than this is not offered for --group.


def rows_of_trials(log: SearchLog) -> list[int]:
    """All the rows that stand for a trial, whether it could be used or not."""
    not_trials: set[int] = set()
    for reason in (*PARTS_OF_TRIALS, "other_split", "summary"):
        not_trials.update(log.left_out.get(reason, ()))
    return [row for row in range(1, log.rows + 1) if row not in not_trials]


def counts_of_halving(log: SearchLog) -> dict[str, int]:
    """A sentence's fields: `n` configurations began, and `last` of them reached the last rung."""
    last = len(log.trials.rows)
    if log.hyperparameters:
        last = log.count_configurations(log.trials.rows)
    return dict(n=log.count_configurations(rows_of_trials(log)), last=last)


def trials_and_score(results: Results) -> Report:
    """How many trials are used, and which column is the score."""
    log = results["_log"]
    if log.first_rung:
        yield say(f"read_halving_{log.direction}", **counts_of_halving(log), column=log.score)
        return
    rows = log.rows - sum(len(log.left_out.get(reason, ())) for reason in PARTS_OF_TRIALS)
    layout = "per_epoch" if "other_epoch" in log.left_out else f"per_{words.place_of(log)}"
    used = results["used"]
    yield say(f"read_{log.direction}", used=used, rows=rows, layout=layout, column=log.score)


def columns(results: Results) -> Report:
    """Which columns are taken for hyperparameters, and which are not."""
    log = results["_log"]
    if log.hyperparameters:
        yield say("knobs_read", names=words.names_of(log.hyperparameters))
    if log.set_aside:
        option = results["_options"].spell(hyperparameters=[*log.hyperparameters, *log.set_aside])
        yield say("set_aside", names=words.some(log.set_aside), option=option)
    if log.unused:
        unused = say("unused_columns", names=words.some(log.unused, most=40))
        if log.source.tool:  # In a live search, these are only the tool's own records.
            yield from details(unused)
        else:
            yield unused
    if log.constant:
        yield from details(say("knobs_constant", names=words.names_of(log.constant)))


def rows_left_out(log: SearchLog) -> Report:
    """Which trials are left out and why, and any value with which every trial failed."""
    for reason, rows in log.left_out.items():
        if reason not in PARTS_OF_TRIALS:
            yield say(f"left_out_{reason}", **words.rows_fields(log, rows, most=8))
    failing_values = log.always_failed()
    if failing_values:
        values = [f"{short_name(name)} = {words.shown(value)}" for name, value in failing_values]
        yield say("always_failed", values=words.some(values))


def unknown_states(log: SearchLog) -> Report:
    """Point out trials that are used although their state is no known word for "finished"."""
    column = log.source.find(log_columns.STATE)
    if not column:
        return
    states = dict.fromkeys(str(value) for value in log.column(column) if isinstance(value, str))
    unknown = [state for state in states if not log_columns.has_word(state, log_columns.FINISHED)]
    if 0 < len(unknown) < len(states):
        yield say("odd_states", column=column, values=words.some(unknown, most=4))


def stray_cells(log: SearchLog) -> Report:
    """Point out a spreadsheet's errors, and any word that stands alone among a knob's numbers."""
    for name in log.hyperparameters:
        column = log.column(name)
        counts = Counter(column)
        is_range = len(set(filter(is_number, column))) > MAX_GRID_VALUES
        stray = {
            row: value
            for row, value in zip(log.trials.rows, column, strict=True)
            if is_spreadsheet_error(value)
            or (is_range and isinstance(value, str) and counts[value] == 1)
        }
        if stray:
            values = words.some(list(dict.fromkeys(stray.values())), most=3)
            rows = words.rows_fields(log, list(stray), most=5)
            yield say("stray_cells", name=short_name(name), values=values, **rows)


def evidence_on_direction(log: SearchLog) -> Report:
    """Name any column that turned the direction round, or that the given direction overrules."""
    for clue in log.clues:
        if clue.column == log.score:
            continue
        if clue.direction != log.direction:
            yield say("direction_disputed", column=clue.column)
            return
        if clue.direction != log_columns.direction_of(log.score):
            yield say("direction_shown", column=clue.column)
            return


def unused_options(results: Results) -> Report:
    """Say which of the user's options had nothing to act on, and why."""
    log, options, sizes = results["_log"], results["_options"], results["_sizes"]
    has_folds = results["evidence"]["kind"] == "folds"
    if sizes.dev_size and has_folds:
        yield say("unused_dev_size", option=options.spell(dev_size=sizes.dev_size))
    if sizes.cv_folds and not has_folds:
        yield say("unused_cv_folds", option=options.spell(cv_folds=sizes.cv_folds))
    if log.test_score and not log.is_held_out(log.test_score):
        yield say("unused_test_score", option=options.spell(test_score=log.test_score))
    if log.groups and not results["comparison"]:
        yield say("unused_group", option=options.spell(group=options.group))


def doubts_about_scores(results: Results) -> Report:
    """Warn of mixed units, of fold scores that do not fit, and of a choice on the wrong split."""
    log = results["_log"]
    low, high = log.trials.scores.min(), log.trials.scores.max()
    lies_on_both_sides_of_one = 0 < low <= 1 < high  # as fractions mixed with per cents would
    if log_columns.has_word(log.score, "acc accuracy f1 auc") and lies_on_both_sides_of_one:
        yield say("mixed_units", column=log.score, low=low, high=high)
    if log.folds.problem:
        yield say(f"folds_{log.folds.problem}", column=log.folds.column)
    if split := log.misused_split:
        yield say(f"chosen_on_{split}")


def unequal_lengths(log: SearchLog) -> Report:
    """Warn if the trials did not all train equally long."""
    column = log.source.find(log_columns.LENGTH)
    if not column or "other_epoch" in log.left_out:  # Then the column holds each best epoch.
        return
    lengths = set(filter(is_number, log.column(column)))
    if len(lengths) > 1:
        yield say("unequal_lengths", column=column, low=min(lengths), high=max(lengths))


def possible_groups(results: Results) -> Report:
    """Offer --group for each hyperparameter that names a model or a data set."""
    log = results["_log"]
    if results["groups"]:
        return
    for column in log.hyperparameters:
        role = log_columns.part_of(short_name(column))
        group_count = len({label_of(value) for value in log.column(column)})
        if role and 1 < group_count <= MAX_OFFERED_GROUPS:
            key = "mixed_data" if role == "data" else "several_models"
            option = results["_options"].spell(group=column)
            yield say(key, column=column, n=group_count, option=option)


def how_other_was_read(results: Results) -> Report:
    """How the search of --against was read."""
    log, other = results["_log"], results["_other"]
    if not other:
        return
    title, other_title = results["_titles"].values()
    if not log.finished:
        yield say("about_first", name=title, other=other_title)
    if other.score != log.score:
        yield say("other_score", column=other.score)
    if results["_factor"] != 1:
        key = "other_in_per_cents" if results["_factor"] < 1 else "other_in_fractions"
        yield say(key, name=title, other=other_title)


def how_it_was_read(results: Results) -> Report:
    """The opening of the report."""
    log = results["_log"]
    yield from trials_and_score(results)
    yield from evidence_on_direction(log)
    yield from columns(results)
    yield from rows_left_out(log)
    yield from unknown_states(log)
    yield from stray_cells(log)
    yield from doubts_about_scores(results)
    yield from unequal_lengths(log)
    yield from possible_groups(results)
    yield from unused_options(results)
    yield from how_other_was_read(results)
