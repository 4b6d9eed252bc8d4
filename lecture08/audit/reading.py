"""What an audit says of how it read the log."""

from collections import Counter

from lecture08.audit import words
from lecture08.audit.results import Results
from lecture08.files import log_columns
from lecture08.files.log_columns import short_name
from lecture08.files.search_log import SearchLog
from lecture08.search.space import is_number, label_of
from lecture08.show.report import Report, details, say

EXPECTED = "other_epoch", "other_metric"  # rows that belong to the trials, and so are no loss


def misused_split(results: Results) -> str:
    """Which set chose the winner, by the score's name, if that was "test" or "train"."""
    log = results["_log"]
    split = log_columns.split_of(log.score)
    if log.score == "test_score" and log.folds.scores is not None:  # cross_validate's name
        return ""
    chose_a_trial = not log.finished and (results["used"] > 1 or log.first_rung is not None)
    chose = chose_a_trial or "other_epoch" in log.left_out
    return split if split == "train" or (split == "test" and chose) else ""


def rows_of_trials(log: SearchLog) -> list[int]:
    """All the rows that stand for a trial, whether it could be used or not."""
    others = [*EXPECTED, "other_split", "summary"]
    skipped = {row for reason in others for row in log.left_out.get(reason, ())}
    return [row for row in range(1, log.rows + 1) if row not in skipped]


def counts_of_halving(log: SearchLog) -> dict[str, int]:
    last = (
        log.count_configurations(log.trials.rows) if log.hyperparameters else len(log.trials.rows)
    )
    return dict(n=log.count_configurations(rows_of_trials(log)), last=last)


def the_other_search(results: Results) -> Report:
    log, other = results["_log"], results["_other"]
    if not other:
        return
    own, title = results["_titles"].values()
    if not log.finished:
        yield say("about_first", name=own, other=title)
    if other.score != log.score:
        yield say("other_score", column=other.score)
    if results["_factor"] != 1:
        key = "other_in_per_cents" if results["_factor"] < 1 else "other_in_fractions"
        yield say(key, name=own, other=title)


def understood(results: Results) -> Report:
    log, spell, left_out = results["_log"], results["_options"].spell, results["left_out"]
    rows = results["rows"] - sum(len(left_out.get(reason, ())) for reason in EXPECTED)
    layout = "per_epoch" if "other_epoch" in left_out else f"per_{words.place_of(log)}"
    counts = dict(used=results["used"], rows=rows, layout=layout)
    if log.first_rung:
        yield say(f"read_halving_{log.direction}", **counts_of_halving(log), column=log.score)
    else:
        yield say(f"read_{results['direction']}", **counts, column=log.score)
    if results["hyperparameters"]:
        yield say("knobs_read", names=words.names_of(results["hyperparameters"]))
    if aside := results["set_aside"]:
        option = spell(hyperparameters=[*results["hyperparameters"], *aside])
        yield say("set_aside", names=words.some(aside), option=option)
    if log.unused:
        unused = say("unused_columns", names=words.some(log.unused, 40))
        yield from details(unused) if log.source.tool else [unused]  # a live tool's own records
    if results["constant"]:
        yield from details(say("knobs_constant", names=words.names_of(results["constant"])))
    for reason in [reason for reason in left_out if reason not in EXPECTED]:
        yield say(f"left_out_{reason}", **words.several(log, left_out[reason], 8))
    if culprits := log.always_failed():
        values = [f"{short_name(name)} = {words.shown(value)}" for name, value in culprits]
        yield say("always_failed", values=words.some(values))
    if state := log.source.find(log_columns.STATE):
        states = Counter(str(value) for value in log.column(state) if isinstance(value, str))
        odd = [each for each in states if not log_columns.has(each, log_columns.FINISHED)]
        if 0 < len(odd) < len(states):
            yield say("odd_states", column=state, values=words.some(odd, 4))
    scores = log.trials.scores
    if log_columns.has(log.score, "acc accuracy f1 auc") and 0 < scores.min() <= 1 < scores.max():
        yield say("mixed_units", column=log.score, low=scores.min(), high=scores.max())
    if log.folds.problem:
        yield say(f"folds_{log.folds.problem}", column=log.folds.column)
    if split := misused_split(results):
        yield say(f"chosen_on_{split}")
    length = "other_epoch" not in left_out and log.source.find(log_columns.LENGTH)
    if length and len(lengths := set(filter(is_number, log.column(length)))) > 1:
        yield say("unequal_lengths", column=length, low=min(lengths), high=max(lengths))
    for column in results["hyperparameters"]:
        parts = {label_of(value) for value in log.column(column)}
        named = log_columns.part_of(short_name(column))
        if named and 1 < len(parts) <= 12 and not results["groups"]:
            key = "mixed_data" if named == "data" else "several_models"
            yield say(key, column=column, n=len(parts), option=spell(group=column))
    yield from the_other_search(results)
