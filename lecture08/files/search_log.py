"""Understanding a search log: its score, its direction, its hyperparameters and its trials."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from lecture08.errors import LessonError
from lecture08.files import log_columns as names
from lecture08.files.log_sources import Source
from lecture08.knobs import as_flag, at_most, flag, shell
from lecture08.search.space import Config, is_number, label_of

import numpy as np

MAX_KNOBS, MAX_GROUPS = 100, 12
HUGE = 1e100  # a score this large is a trial that blew up, and its square would overflow


def as_flags(**options: object) -> str:
    """Options as they are typed on a command line."""
    words = []
    for name, value in options.items():
        words += [flag(name)] if value is True else as_flag(name, value)
    return shell(words)


def as_arguments(**options: object) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in options.items())


class Options(NamedTuple):
    """What the user has said. `spell` writes an option as they would give it."""

    score: str = ""
    direction: str = ""
    hyperparameters: Sequence[str] = ()
    group: str = ""
    spell: Callable[..., str] = as_flags


class Trials(NamedTuple):
    rows: list[int]  # in the log, from 1
    configs: list[Config]  # by column. A knob that does not apply to a trial is not in its config
    scores: np.ndarray


@dataclass
class SearchLog:
    source: Source
    tool: str  # "sklearn", "optuna", or "" for any other
    rows: int
    score: str
    direction: str
    hyperparameters: list[str]
    constant: list[str]  # hyperparameters with one value
    left_out: dict[str, list[int]]  # rows, by reason
    trials: Trials
    first_rung: Trials | None  # of halving: all its configurations, on equal terms
    folds: np.ndarray | None  # [trial, split]
    groups: list[str] | None  # by trial

    @property
    def sign(self) -> int:
        """Scores times this are better when they are higher."""
        return 1 if self.direction == "maximize" else -1

    def column(self, name: str) -> list[Any]:
        return [self.source.columns[name][row - 1] for row in self.trials.rows]

    def always_failed(self) -> list[tuple[str, object]]:
        """Values of a hyperparameter that were tried several times, and never gave a score."""
        failed = [row for why in ("failed", "no_score") for row in self.left_out.get(why, ())]
        found = []
        for name in [*self.hyperparameters, *self.constant] if failed else []:
            column = self.source.columns[name]
            tries, failures = Counter(column), Counter(column[row - 1] for row in failed)
            found += [(name, v) for v, n in failures.items() if v is not None and 1 < n == tries[v]]
        return found

    def find(self, pattern: re.Pattern[str] | str) -> str | None:
        return find(self.source, pattern)


def find(source: Source, pattern: re.Pattern[str] | str) -> str | None:
    return next(
        (name for name in source.columns if re.fullmatch(pattern, names.spelled(name))), None
    )


def column_called(source: Source, asked: str, role: str) -> str:
    """By its name in any letter case, with or without a tool's prefix."""
    if asked in source.columns:
        return asked
    for name in source.columns:
        prefixed = names.KNOB.match(name) or names.SKLEARN_SCORE.fullmatch(name)
        short = prefixed and prefixed[prefixed.lastgroup or 0]
        if asked.casefold() in (name.casefold(), (short or name).casefold()):
            return name
    known = ", ".join(name[:40] for name in list(filter(None, source.columns))[:40])
    raise LessonError(f"has no column {asked!r} to use as {role}; it has: {known}")


def choose_score(source: Source, options: Options) -> str:
    if options.score or source.score:
        return column_called(source, options.score or source.score, "the score")
    columns = source.columns
    found = [name for name in columns if names.SKLEARN_SCORE.fullmatch(name)]
    scores = [name for name in columns if names.is_score(name, columns[name])]
    scores = [name for name in scores if any(map(is_number, columns[name]))] or scores
    for splits in (["validation"], ["", "test"], ["train"]):
        found = found or [name for name in scores if names.split_of(name) in splits]
    if len(found) == 1:
        return found[0]
    problem = f"has {len(found)} scores" if found else "has no column that is clearly the score"
    numeric = [n for n in columns if n and names.is_numeric(columns[n]) and not names.KNOB.match(n)]
    if not (found or numeric):
        raise LessonError("has no column of numbers that could be the score")
    choices, unclear = [], False
    for name in (found or numeric[::-1])[:8]:
        known = options.direction or source.directions.get(name) or names.direction_of(name)
        choices.append(
            options.spell(score=name) if known else options.spell(score=name, minimize=True)
        )
        unclear = unclear or not known
    higher = f" (or {options.spell(maximize=True)}, if higher is better)" * unclear
    raise LessonError(f"{problem}; add one of: {' | '.join(choices)}{higher}")


def choose_direction(source: Source, score: str, options: Options) -> str:
    if direction := options.direction or source.directions.get(score) or names.direction_of(score):
        return direction
    raise LessonError(
        f"does not say which way {score[:60]!r} is better; add {options.spell(minimize=True)} "
        f"if lower is better, or {options.spell(maximize=True)} if higher is"
    )


def choose_knobs(source: Source, taken: Sequence[str], options: Options) -> list[str]:
    columns = source.columns
    if options.hyperparameters:
        asked = [
            column_called(source, name, "a hyperparameter") for name in options.hyperparameters
        ]
        if both := [name for name in asked if name in taken]:
            raise LessonError(
                f"cannot have {both[0]!r} as a hyperparameter and as the score or group"
            )
        return list(dict.fromkeys(asked))
    found = [name for name in columns if names.KNOB.match(name)]
    found = found or [name for name in columns if names.is_knob(name, columns[name])]
    return [
        n
        for n in found
        if n not in taken and not names.REPEAT.fullmatch(names.spelled(short_name(n)))
    ]


def short_name(column: str) -> str:
    """A hyperparameter as its own code calls it."""
    prefixed = names.KNOB.match(column)
    return prefixed["name"] if prefixed else column


def reasons_to_leave_out(source: Source, score: str) -> list[str | None]:
    """For each row, why it has no score that could win."""
    columns = source.columns
    reasons: list[str | None] = [
        None if is_number(v) and abs(v) < HUGE else "no_score" for v in columns[score]
    ]
    if state := find(source, "state|status"):
        reasons = [
            names.state_of(v) or reason for v, reason in zip(columns[state], reasons, strict=True)
        ]
    if split := find(source, "split|set|set type|subset|partition|phase"):
        splits = [names.split_of(str(value)) for value in columns[split]]
        if "validation" in splits:
            reasons = [
                r if s == "validation" else "other_split"
                for s, r in zip(splits, reasons, strict=True)
            ]
    first = next(iter(columns.values()))
    for i in range(len(first))[-3:]:  # a spreadsheet's sums
        if names.SUMMARY.fullmatch(str(first[i])) and first.count(first[i]) == 1:
            reasons[i] = "summary"
    return reasons


def trials_of(source: Source, score: str, knobs: Sequence[str], indices: Sequence[int]) -> Trials:
    columns, configs = source.columns, []
    for i in indices:
        # scikit-learn leaves a cell empty both for None and where a knob does not apply.
        listed = str(columns["params"][i]) if "params" in columns else ""
        given = (
            n for n in knobs if columns[n][i] is not None or f"{short_name(n)!r}: None" in listed
        )
        configs.append({name: columns[name][i] for name in given})
    scores = np.array([columns[score][i] for i in indices], dtype=float)
    return Trials([i + 1 for i in indices], configs, scores)


def fold_scores(source: Source, score: str, rows: Sequence[int]) -> np.ndarray | None:
    """From scikit-learn's split0_test_score and so on, or any other log's fold0, fold1, ..."""
    metric = names.SKLEARN_SCORE.fullmatch(score)
    ending = f"_test_{re.escape(metric['metric'])}" if metric else f"(_{re.escape(score)})?"
    pattern = re.compile(rf"(?:user_attrs_)?(?:split|fold)_?(\d{{1,6}}){ending}", re.I)
    matches = map(pattern.fullmatch, source.columns)
    columns = [source.columns[m[0]] for m in sorted(filter(None, matches), key=lambda m: int(m[1]))]
    table = [[column[row - 1] for column in columns] for row in rows]
    if len(columns) < 2 or not all(is_number(value) for row in table for value in row):
        return None
    return np.array(table, dtype=float)


def understand(source: Source, options: Options) -> SearchLog:
    columns = source.columns
    if not any(columns.values()):
        raise LessonError("has no trials")
    score = choose_score(source, options)
    direction = choose_direction(source, score, options)
    group = options.group and column_called(source, options.group, "the group")
    knobs = choose_knobs(source, [score, group], options)

    reasons = reasons_to_leave_out(source, score)
    scored = [i for i, reason in enumerate(reasons) if not reason]
    if not scored:
        raise LessonError(f"has no finished trial with a number in {score[:60]!r}")
    lowest = scored
    rung = find(source, "rung") or (find(source, "n resources") and find(source, "iter"))
    if rung and all(is_number(columns[rung][i]) for i in scored):
        first, last = (end(columns[rung][i] for i in scored) for end in (min, max))
        lowest = [i for i in scored if columns[rung][i] == first]
        for i in scored:
            reasons[i] = None if columns[rung][i] == last else "earlier_rung"
    used = [i for i in scored if not reasons[i]]
    left_out = defaultdict(list)
    for row, reason in enumerate(reasons, start=1):
        if reason:
            left_out[reason].append(row)

    constant = [name for name in knobs if len({label_of(columns[name][i]) for i in lowest}) < 2]
    knobs = [name for name in knobs if name not in constant]
    at_most(len(knobs), MAX_KNOBS, "has too many hyperparameters: their number")
    groups = [label_of(columns[group][i]) for i in used] if group else None
    at_most(len(set(groups or ())), MAX_GROUPS, "has too many groups to compare: their number")
    trials = trials_of(source, score, knobs, used)
    from_optuna = "number" in columns and any(map(names.OPTUNA_SCORE.fullmatch, columns))
    return SearchLog(
        source=source,
        tool="sklearn" if names.SKLEARN_SCORE.fullmatch(score) else "optuna" if from_optuna else "",
        rows=len(reasons),
        score=score,
        direction=direction,
        hyperparameters=knobs,
        constant=constant,
        left_out=dict(left_out),
        trials=trials,
        first_rung=trials_of(source, score, knobs, lowest) if lowest != used else None,
        folds=fold_scores(source, score, trials.rows),
        groups=groups,
    )
