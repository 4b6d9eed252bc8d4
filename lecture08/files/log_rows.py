"""Which rows of a log are finished trials, and why each of the others is left out.

Rows are given by their indices, from 0. A *rung* is one round of successive halving.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Sequence

from lecture08.files import log_columns
from lecture08.files.log_sources import Source
from lecture08.search.space import is_number

# For each row, why it is left out, or None if it is kept. The reasons are keys of the results.
Reasons = list[str | None]
# The rows of one trial, in a log that has a row for each epoch.
Run = list[int]

# A score this large comes from a trial that blew up, and would overflow the statistics.
HUGE = 1e100
# The first cell of a row in which a spreadsheet sums up the others.
SUMMARY = re.compile(r"((grand )?totals?|sum|average|合计|总计|平均值?):?", re.I)
# Such a row is looked for in this many rows at the bottom.
SUMMARY_ROWS = 3
# A number in the text of Optuna's constraints, such as "(0.0, -1e-05)".
CONSTRAINT_VALUE = re.compile(r"(?<![\w.])-?(?:\d[\d.]*(?:e[-+]?\d+)?|inf)")
# In a log with a row for each epoch, at least this share of the trials start at the first epoch.
MIN_SHARE_FROM_FIRST_EPOCH = 0.9


def is_usable(score: object) -> bool:
    return is_number(score) and abs(score) < HUGE


def kept(reasons: Reasons) -> list[int]:
    """Return the rows that are not left out."""
    return [i for i, reason in enumerate(reasons) if reason is None]


def rows_by_reason(reasons: Reasons) -> dict[str, list[int]]:
    """Group the rows that are left out by their reason. Here rows count from 1, for the user."""
    rows: dict[str, list[int]] = {}
    for row, reason in enumerate(reasons, start=1):
        if reason:
            rows.setdefault(reason, []).append(row)
    return rows


# Rows without a score that could win


def reasons_to_leave_out(source: Source, score: str) -> Reasons:
    """Return, for each row, why it has no score that could win. The first reason that fits wins."""
    summaries = summary_rows(source)
    of_other_metrics = rows_of_other_metrics(source, score)
    of_other_splits = rows_of_other_splits(source)
    states = bad_states(source)
    has_constraints = source.find("system attrs constraints.*|is feasible")

    reasons: Reasons = []
    for i, value in enumerate(source.columns[score]):
        if i in summaries:
            reasons.append("summary")
        elif i in of_other_metrics:
            reasons.append("other_metric")
        elif i in of_other_splits:
            reasons.append("other_split")
        elif i in states:
            reasons.append(states[i])
        elif not is_usable(value):
            reasons.append("no_score")
        elif has_constraints and breaks_a_constraint(source, i):
            reasons.append("infeasible")
        else:
            reasons.append(None)
    return reasons


def summary_rows(source: Source) -> set[int]:
    """Return the rows at the bottom that hold a spreadsheet's totals or averages."""
    first_column = next(iter(source.columns.values()))
    rows = set()
    for i in range(len(first_column))[-SUMMARY_ROWS:]:
        cell = first_column[i]
        # A word that recurs is the value of a hyperparameter, as "sum" is of a pooling layer.
        if SUMMARY.fullmatch(str(cell)) and first_column.count(cell) == 1:
            rows.add(i)
    return rows


def rows_of_other_metrics(source: Source, score: str) -> set[int]:
    """In a log with a row for each metric, return the rows that do not hold the score."""
    if not source.metric_rows or score not in source.metric_rows.names:
        return set()
    metric_of_row = source.columns[source.metric_rows.name_column]
    return {i for i, metric in enumerate(metric_of_row) if metric != score}


def rows_of_other_splits(source: Source) -> set[int]:
    """In a log with a row for each part of the data, return all but the validation rows."""
    name = source.find("split|set|set type|subset|partition|phase")
    if not name:
        return set()
    splits = [log_columns.split_of(str(value)) for value in source.columns[name]]
    if "validation" not in splits:
        return set()
    return {i for i, split in enumerate(splits) if split != "validation"}


def bad_states(source: Source) -> dict[int, str]:
    """Return "pruned", "failed" or "unfinished" for each row whose status says so."""
    name = source.find(log_columns.STATE)
    if not name:
        return {}
    states = map(log_columns.state_of, source.columns[name])
    return {i: state for i, state in enumerate(states) if state}


def breaks_a_constraint(source: Source, row: int) -> bool:
    """Whether Ax calls the trial infeasible, or one of Optuna's constraints is above 0."""
    if "is_feasible" in source.columns and source.columns["is_feasible"][row] is False:
        return True
    names = [name for name in source.columns if name.startswith("system_attrs_constrai")]
    cells = [source.columns[name][row] for name in names]
    return any(map(is_above_zero, CONSTRAINT_VALUE.findall(str(cells))))


def is_above_zero(number: str) -> bool:
    """Judge a number by its text, which may be too malformed for float()."""
    if number.startswith("-"):
        return False
    mantissa, _, _ = number.partition("e")
    return number == "inf" or bool(re.search("[1-9]", mantissa))


# A row for each epoch


def runs_of_epochs(source: Source, knobs: Sequence[str], rows: Sequence[int]) -> list[Run]:
    """Group the rows by trial, if the log has a row for each epoch. Otherwise return []."""
    epoch_column = source.find(log_columns.LENGTH)
    if not epoch_column:
        epoch_column = source.find("(global|current) (step|epoch)|iteration")
    if not epoch_column:
        return []
    epochs = source.columns[epoch_column]
    if not all(is_number(epochs[i]) for i in rows):
        return []
    first_epoch = min(epochs[i] for i in rows)

    def look_like_training(runs: list[Run]) -> bool:
        from_first_epoch = sum(epochs[run[0]] == first_epoch for run in runs)
        have_several_rows = len(rows) >= 2 * len(runs)
        return have_several_rows and from_first_epoch >= MIN_SHARE_FROM_FIRST_EPOCH * len(runs)

    def counts_by_one(run: Run) -> bool:
        return all(epochs[later] - epochs[row] == 1 for row, later in itertools.pairwise(run))

    for key_columns in ways_to_tell_trials_apart(source, knobs, len(rows)):
        runs = split_into_runs(source, rows, key_columns, epochs)
        if not look_like_training(runs):
            continue
        # Where nothing but the epochs tells the trials apart, they must also count up by one.
        if key_columns or all(map(counts_by_one, runs)):
            return runs
    return []


def ways_to_tell_trials_apart(
    source: Source, knobs: Sequence[str], row_count: int
) -> list[list[str]]:
    """Return the sets of columns to try in turn: the trials' names, their settings, and none."""
    repeats = source.find_all(log_columns.REPEAT)
    identifiers = source.find_all(log_columns.IDENTIFIER)
    # An identifier that is different in every row names the rows, and not the trials.
    trial_names = [name for name in identifiers if len(set(source.columns[name])) < row_count]
    ways = []
    if trial_names:
        ways.append([*trial_names, *repeats])
    ways.append([*knobs, *repeats])
    ways.append([])
    return ways


def split_into_runs(
    source: Source, rows: Sequence[int], key_columns: Sequence[str], epochs: Sequence[float]
) -> list[Run]:
    """Group the rows that agree in the key columns. A new run begins where the epochs restart."""
    runs = []
    latest_run: dict[tuple, Run] = {}
    for i in rows:
        key = tuple(source.columns[name][i] for name in key_columns)
        run = latest_run.get(key)
        if run and epochs[i] > epochs[run[-1]]:
            run.append(i)
        else:
            latest_run[key] = [i]
            runs.append(latest_run[key])
    return runs


def leave_out_other_epochs(
    reasons: Reasons, runs: Sequence[Run], scores: Sequence[float], direction: str
) -> None:
    """Mark all the rows of each run in `reasons`, but for the one with its best score."""
    best_of = max if direction == "maximize" else min
    for run in runs:
        best_row = best_of(run, key=lambda i: scores[i])
        for i in run:
            if i != best_row:
                reasons[i] = "other_epoch"


# Exact repeats


def leave_out_exact_repeats(
    reasons: Reasons, source: Source, knobs: Sequence[str], score: str
) -> None:
    """Mark the rows in `reasons` that only repeat an earlier one, and so are no new evidence.

    If no configuration ever scores differently, training is deterministic, and every repeat is
    exact. Otherwise two runs may agree by chance, so a row is a copy only if all of its cells are
    the same, with a seed or an id among them.
    """
    rows = kept(reasons)

    def cells(row: int, names: Sequence[str]) -> tuple[str, ...]:
        return tuple(repr(source.columns[name][row]) for name in names)  # 1 is not 1.0.

    scores_by_configuration = defaultdict(set)
    for row in rows:
        scores_by_configuration[cells(row, knobs)].add(source.columns[score][row])
    is_deterministic = all(len(scores) == 1 for scores in scores_by_configuration.values())
    if len(scores_by_configuration) == len(rows):
        return
    if is_deterministic and len(scores_by_configuration) > 1:
        same_in = knobs
    elif source.find(log_columns.REPEAT) or source.find(log_columns.IDENTIFIER):
        same_in = list(source.columns)
    else:
        return

    seen = set()
    for row in rows:
        if cells(row, same_in) in seen:
            reasons[row] = "repeated"
        seen.add(cells(row, same_in))


# Successive halving


def rung_column(source: Source) -> str | None:
    """Return the column that holds each row's rung, if the search was successive halving."""
    name = source.find("rung|tuner epochs")  # The second is from Keras Tuner's Hyperband.
    if not name and source.find("n resources"):  # This is scikit-learn's halving.
        return source.find("iter")
    return name


def leave_out_earlier_rungs(reasons: Reasons, rungs: Sequence[float]) -> list[int]:
    """Mark the rows below the last rung in `reasons`, and return the rows of the first rung.

    If some rung is not a number, all the rows are taken for one rung.
    """
    rows = kept(reasons)
    if not all(is_number(rungs[i]) for i in rows):
        return rows
    first_rung = min(rungs[i] for i in rows)
    last_rung = max(rungs[i] for i in rows)
    for i in rows:
        if rungs[i] != last_rung:
            reasons[i] = "earlier_rung"
    return [i for i in rows if rungs[i] == first_rung]
