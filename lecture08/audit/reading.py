"""What an audit says of how it read the log."""

from typing import Literal

from lecture08.audit import words
from lecture08.audit.results import Results
from lecture08.files import log_columns
from lecture08.files.log_columns import short_name
from lecture08.files.search_log import SearchLog
from lecture08.search.space import is_number, label_of
from lecture08.show.report import Report, details, say

# Rows that are left out for these reasons belong to a trial that is used, so nothing is lost.
PARTS_OF_TRIALS = ("other_epoch", "other_metric")
MAX_OFFERED_GROUPS = 12  # A column with more values than this is not offered for --group.


def misused_split(results: Results) -> Literal["train", "test"] | None:
    """Return "train" or "test" if the score's name says that this set chose the winner."""
    log = results["_log"]
    if log.score == "test_score" and log.folds.scores is not None:
        return None  # scikit-learn's cross_validate gives this name to a validation score.
    split = log_columns.split_of(log.score)
    if split == "train":
        return "train"
    chose_a_trial = not log.finished and (results["used"] > 1 or log.first_rung is not None)
    chose_an_epoch = "other_epoch" in log.left_out
    if split == "test" and (chose_a_trial or chose_an_epoch):
        return "test"
    return None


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


def doubts_about_scores(results: Results) -> Report:
    """Warn of mixed units, of fold scores that do not fit, and of a choice on the wrong split."""
    log = results["_log"]
    low, high = log.trials.scores.min(), log.trials.scores.max()
    lies_on_both_sides_of_one = 0 < low <= 1 < high  # as fractions mixed with per cents would
    if log_columns.has_word(log.score, "acc accuracy f1 auc") and lies_on_both_sides_of_one:
        yield say("mixed_units", column=log.score, low=low, high=high)
    if log.folds.problem:
        yield say(f"folds_{log.folds.problem}", column=log.folds.column)
    if split := misused_split(results):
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
    yield from columns(results)
    yield from rows_left_out(log)
    yield from unknown_states(log)
    yield from doubts_about_scores(results)
    yield from unequal_lengths(log)
    yield from possible_groups(results)
    yield from how_other_was_read(results)
