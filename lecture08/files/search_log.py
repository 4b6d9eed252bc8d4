"""Understanding a search log: its score, its direction, its hyperparameters and its trials."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from lecture08.errors import LessonError
from lecture08.files import log_columns as names
from lecture08.files import log_roles, log_shapes
from lecture08.files.log_folds import Folds, fold_scores, rows_of_folds
from lecture08.files.log_sources import Source, number_in
from lecture08.knobs import as_flag, at_most, flag, shell
from lecture08.search.space import Config, identity, is_number, label_of

import numpy as np

MAX_KNOBS, MAX_GROUPS = 100, 12
MAX_OFFERED = 20  # columns, when we ask which is the score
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
    test_score: str = ""
    likely: str = ""  # the direction, if the log does not say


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
    set_aside: list[str]  # columns that may be hyperparameters, or results
    left_out: dict[str, list[int]]  # rows, by reason
    trials: Trials
    first_rung: Trials | None  # of halving: all its configurations, on equal terms
    folds: Folds
    groups: list[str] | None  # by trial
    test_score: str  # a column
    given_test_score: float | None  # the winner's, where the user gave a number and no column
    unused: list[str]  # columns that vary, and are none of the above
    finished: bool = False  # the rows are runs of finished models, and not a search's trials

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

    def count_configurations(self, rows: Sequence[int]) -> int:
        """Of any rows, used or not. Halving gives a configuration a row in each of its rungs."""
        if not self.hyperparameters:
            return len((self.first_rung or self.trials).rows)
        columns = [self.source.columns[name] for name in self.hyperparameters]
        return len({tuple(column[row - 1] for column in columns) for row in rows})

    def number_of(self, row: int) -> int | None:
        """The tool's own number for a trial."""
        name = self.source.find("number|trial( (index|number|id))?")
        number = self.source.columns[name][row - 1] if name else None
        return number if isinstance(number, int) else None


def column_called(source: Source, asked: str, role: str) -> str:
    """By its name in any letter case, with or without a tool's prefix."""
    if asked in source.columns:
        return asked
    if asked in source.aliases:
        return source.aliases[asked]
    for name in source.columns:
        short = re.sub(
            "^((mean_test|user_attrs|values?)_|.*/)", "", names.short_name(name), flags=re.I
        )
        if asked.casefold() in (name.casefold(), short.casefold()):
            return name
    known = ", ".join(name[:40] for name in list(filter(None, source.columns))[:40])
    raise LessonError(f"has no column {asked!r} to use as {role}; it has: {known}")


def choose_test_score(source: Source, asked: str) -> tuple[str, float | None]:
    """The column of test scores, or else the winner's test score itself."""
    number = number_in(asked, decimal_comma=False)
    if asked not in source.columns and is_number(number) and math.isfinite(number):
        return "", float(number)
    return asked and column_called(source, asked, "the test score"), None


def unnamed_scores(source: Source, found: Sequence[str], numeric: Sequence[str]) -> list[str]:
    """The measured columns that may be scores too, though we do not know their names."""
    settings = log_roles.roles_of(source, found[0], found).knobs
    return [
        name
        for name in reversed(numeric)
        if name not in (*found, *settings)
        and not names.is_score(name, source.columns[name])
        and not names.MEASURED.fullmatch(names.spelled(name))
    ]


def choose_score(source: Source, options: Options, test_score: str) -> str:
    columns, metrics = source.columns, source.metrics[2:]
    if asked := options.score or source.score:
        score = column_called(source, asked, "the score")
        if score == test_score:
            raise LessonError(f"cannot both choose on {score[:60]!r} and be tested on it")
        if score not in source.metrics[:2] or len(metrics) < 2:  # that column pools them all
            return score
    free = [name for name in columns if name != test_score and name not in source.knobs]
    found = [name for name in free if names.SKLEARN_SCORE.fullmatch(name)]
    found = found or [name for name in source.directions if name != test_score]
    scores = [name for name in free if names.is_score(name, columns[name])]
    scores = [name for name in metrics if name != test_score] or scores
    scores = [name for name in scores if any(map(is_number, columns[name]))] or scores
    for splits in (["validation"], ["", "test"], ["train"]):
        found = found or [name for name in scores if names.split_of(name) in splits]
    found = [
        n for n in found if names.direction_of(n) or not log_roles.is_dial(columns[n])
    ] or found
    if len(found) == 1:
        return found[0]
    numeric = [name for name in log_roles.plausible_scores(source) if name != test_score]
    if not (found or numeric):
        raise LessonError("has no column of numbers that could be the score")
    problem = f"has {len(found)} scores" if found else "has no column that is clearly the score"
    if found and not metrics:  # the mean of several scores is a likelier one than any of them
        means = [name for name in numeric if names.has(name, "mean avg") and name not in found]
        if more := [*means, *unnamed_scores(source, [*found, *means], numeric)]:
            found += more
            problem = f"has {len(found)} columns that may be the score"
    choices, unclear = [], False
    for name in (found or numeric)[:MAX_OFFERED]:
        known = options.direction or source.directions.get(name) or names.direction_of(name)
        choices.append(
            options.spell(score=name) if known else options.spell(score=name, minimize=True)
        )
        unclear = unclear or not known
    higher = f" (or {options.spell(maximize=True)}, if higher is better)" * unclear
    raise LessonError(f"{problem}; add one of: {' | '.join(choices)}{higher}")


def choose_direction(source: Source, score: str, options: Options) -> str:
    named = source.metrics[-1] if score in source.metrics[:2] else score
    known = options.direction or source.directions.get(score) or names.direction_of(named)
    if direction := known or options.likely:
        return direction
    raise LessonError(
        f"does not say which way {score[:60]!r} is better; add {options.spell(minimize=True)} "
        f"if lower is better, or {options.spell(maximize=True)} if higher is"
    )


def choose_knobs(source: Source, taken: Sequence[str], options: Options) -> log_roles.Roles:
    """`taken` are the score and the other columns that the user has given a job."""
    if not options.hyperparameters:
        return log_roles.roles_of(source, taken[0], taken)
    asked = [column_called(source, name, "a hyperparameter") for name in options.hyperparameters]
    if both := [name for name in asked if name in taken]:
        raise LessonError(f"cannot have {both[0]!r} as a hyperparameter and as the score or group")
    return log_roles.Roles(list(dict.fromkeys(asked)), [])


def breaks_a_constraint(source: Source, i: int) -> bool:
    """Optuna's constraints are broken above 0. Ax says whether they hold."""
    cells = [source.columns[n][i] for n in source.columns if n.startswith("system_attrs_constrai")]
    numbers = re.findall(r"(?<![\w.])-?(?:\d[\d.]*(?:e[-+]?\d+)?|inf)", str(cells))
    above = any(not n.startswith("-") and re.search("[1-9i]", n.partition("e")[0]) for n in numbers)
    return above or ("is_feasible" in source.columns and source.columns["is_feasible"][i] is False)


def reasons_to_leave_out(source: Source, score: str) -> list[str | None]:
    """For each row, why it has no score that could win."""
    columns = source.columns
    reasons: list[str | None] = [
        None if is_number(v) and abs(v) < HUGE else "no_score" for v in columns[score]
    ]
    if source.find("system attrs constraints.*|is feasible"):
        reasons = [
            r or ("infeasible" if breaks_a_constraint(source, i) else None)
            for i, r in enumerate(reasons)
        ]
    if state := source.find(names.STATE):
        reasons = [
            names.state_of(v) or reason for v, reason in zip(columns[state], reasons, strict=True)
        ]
    if split := source.find("split|set|set type|subset|partition|phase"):
        splits = [names.split_of(str(value)) for value in columns[split]]
        if "validation" in splits:
            reasons = [
                r if s == "validation" else "other_split"
                for s, r in zip(splits, reasons, strict=True)
            ]
    if score in source.metrics[2:]:
        metrics = columns[source.metrics[0]]
        reasons = [
            r if m == score else "other_metric" for m, r in zip(metrics, reasons, strict=True)
        ]
    first = next(iter(columns.values()))
    for i in range(len(first))[-3:]:  # a spreadsheet's sums
        if names.SUMMARY.fullmatch(str(first[i])) and first.count(first[i]) == 1:
            reasons[i] = "summary"
    return reasons


def trials_of(source: Source, score: str, knobs: Sequence[str], indices: Sequence[int]) -> Trials:
    columns, applies = source.columns, source.applies
    configs = [{name: columns[name][i] for name in knobs if applies[name][i]} for i in indices]
    scores = np.array([columns[score][i] for i in indices], dtype=float)
    return Trials([i + 1 for i in indices], configs, scores)


def only(source: Source, indices: Sequence[int]) -> Source:
    columns = {name: [column[i] for i in indices] for name, column in source.columns.items()}
    return replace(source, columns=columns)


def unused_columns(source: Source, known: Sequence[str], indices: Sequence[int]) -> list[str]:
    """The columns that vary among these rows and have no job. Fold scores have their own words."""
    return [
        name
        for name, column in source.columns.items()
        if name
        and name not in (*known, *source.metrics)
        and not names.FOLD.fullmatch(name)
        and len({label_of(column[i]) for i in indices}) > 1
    ]


def understand(source: Source, options: Options) -> SearchLog:
    columns = source.columns
    if not any(columns.values()):
        raise LessonError("has no trials")
    test_score, given_test_score = choose_test_score(source, options.test_score)
    score = choose_score(source, options, test_score)
    direction = choose_direction(source, score, options)
    group = options.group and column_called(source, options.group, "the group")
    taken = [score, *filter(None, [group, test_score])]

    reasons = reasons_to_leave_out(source, score)
    scored = [i for i, reason in enumerate(reasons) if not reason]
    if not scored:
        raise LessonError(f"has no finished trial with a number in {score[:60]!r}")
    knobs, set_aside = choose_knobs(only(source, scored), taken, options)
    rung = source.find("rung|tuner epochs") or (source.find("n resources") and source.find("iter"))
    grouped = [group] if group else []
    if not rung and (runs := log_shapes.runs_of_epochs(source, [*knobs, *grouped], scored)):
        pick = max if direction == "maximize" else min
        best = {pick(run, key=columns[score].__getitem__) for run in runs}
        for i in set(scored) - best:
            reasons[i] = "other_epoch"
        scored = sorted(best)
        moving = [n for n in knobs if any(len({columns[n][i] for i in run}) > 1 for run in runs)]
        if not options.hyperparameters:  # what changes as a trial trains is not its setting
            knobs, set_aside = [n for n in knobs if n not in moving], [*set_aside, *moving]
    lowest = scored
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
    for name in knobs + constant:
        source.applies[name] = log_roles.where_it_applies(source, name, knobs + grouped)
        columns[name] = log_roles.typed(source, name)
    trials = trials_of(source, score, knobs, used)
    settings = list(zip(groups or [""] * len(used), map(identity, trials.configs), strict=True))
    by_row = rows_of_folds(source, trials.rows, settings, trials.scores)
    from_optuna = "number" in columns and any(map(names.OPTUNA_SCORE.fullmatch, columns))
    tool = "sklearn" if names.SKLEARN_SCORE.fullmatch(score) else "optuna" if from_optuna else ""
    return SearchLog(
        source=source,
        tool=source.tool or tool,
        rows=len(reasons),
        score=score,
        direction=direction,
        hyperparameters=knobs,
        constant=constant,
        set_aside=set_aside,
        left_out=dict(left_out),
        trials=trials,
        first_rung=trials_of(source, score, knobs, lowest) if lowest != used else None,
        folds=by_row or fold_scores(source, trials.rows, trials.scores),
        groups=groups,
        test_score=test_score,
        given_test_score=given_test_score,
        unused=unused_columns(source, [*taken, *knobs, *constant, *set_aside], used),
    )
