"""Understanding a search log: its score, its direction, its hyperparameters and its trials.

Start at `understand`, at the end. It takes a Source, which log_objects.source_of makes from a file
or a live search. docs/logs.md explains the rules with examples.

What the user sees counts rows from 1. Variables called `indices` count them from 0.

An error message here has no subject, because the caller puts the log's name in front.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from lecture08.errors import LessonError
from lecture08.files import log_columns, log_roles, log_rows, log_scores
from lecture08.files.log_direction import Clue, clues_of
from lecture08.files.log_folds import Folds, folds_from_columns, folds_from_rows
from lecture08.files.log_roles import Roles
from lecture08.files.log_sources import NotATable, Source, value_of
from lecture08.knobs import as_flag, at_most, flag, shell
from lecture08.search.space import Config, identity, is_number, label_of

import numpy as np

MAX_KNOBS = 100
MAX_GROUPS = 12
# An error message offers at most this many columns as the score.
MAX_OFFERED = 20
# An error message about an unknown column lists at most this many of the log's columns.
MAX_LISTED = 40
# A message cuts a column's name to this many characters: in a list of names, and on its own.
MAX_LISTED_LENGTH = 40
MAX_QUOTED_LENGTH = 60
# The user may leave this out of a column's name, and say "accuracy" for mean_test_accuracy.
SCORE_PREFIX = re.compile("^((mean_test|user_attrs|values?)_|.*/)", re.I)


def quoted(name: str) -> str:
    """Write a name from the log for an error message: in quotes, and cut short if it is long."""
    return repr(name[:MAX_QUOTED_LENGTH])


def as_flags(**options: object) -> str:
    """Write options as they are typed on a command line: --score loss --minimize."""
    words = []
    for name, value in options.items():
        if value is True:
            words.append(flag(name))
        else:
            words += as_flag(name, value)
    return shell(words)


def as_arguments(**options: object) -> str:
    """Write options as they are typed in Python: score='loss', minimize=True."""
    return ", ".join(f"{name}={value!r}" for name, value in options.items())


class Options(NamedTuple):
    """What the user has said about the log. Whatever is empty is worked out from the log."""

    score: str = ""
    direction: str = ""  # "minimize" or "maximize"
    hyperparameters: Sequence[str] = ()
    group: str = ""
    spell: Callable[..., str] = as_flags  # writes options as this user would type them
    test_score: str = ""  # the name of a column, or a number
    default_direction: str = ""  # if the log does not say which way is better


class Trials(NamedTuple):
    rows: list[int]  # in the log, from 1
    configs: list[Config]  # by column. A knob that does not apply to a trial is not in its config.
    scores: np.ndarray


@dataclass
class SearchLog:
    """A log, with the role of each of its columns and rows."""

    source: Source
    tool: str  # "sklearn", "optuna", or "" for any other
    rows: int  # how many, with those that are left out
    score: str  # the column that chooses the winner
    direction: str  # "minimize" or "maximize"
    clues: list[Clue]  # what the log itself says of that
    hyperparameters: list[str]  # those that vary
    constant: list[str]  # hyperparameters with one value
    set_aside: list[str]  # columns that may be hyperparameters, or results
    left_out: dict[str, list[int]]  # rows, by reason
    trials: Trials  # the rows that are not left out
    first_rung: Trials | None  # of halving, where all the configurations had the same budget
    folds: Folds
    groups: list[str] | None  # the group of each trial
    test_score: str  # the column that judges the winner, or ""
    given_test_score: float | None  # the winner's, where the user gave a number and no column
    unused: list[str]  # columns that vary, and are none of the above
    finished: bool = False  # whether the rows are runs of finished models, rather than trials

    @property
    def sign(self) -> int:
        """1 or -1. Scores times this are better when they are higher."""
        return 1 if self.direction == "maximize" else -1

    @property
    def split(self) -> str:
        """What the score was measured on, by its name: "validation", "test", "train" or ""."""
        if self.score == "test_score" and self.folds.scores is not None:
            return "validation"  # This is the name that scikit-learn's cross_validate gives it.
        return log_columns.split_of(self.score)

    @property
    def misused_split(self) -> Literal["train", "test"] | None:
        """Return "train" or "test" if the score's name says that this set chose the winner."""
        if self.split == "train":
            return "train"
        had_a_choice = len(self.trials.rows) > 1 or self.first_rung is not None
        chose_a_trial = had_a_choice and not self.finished
        chose_an_epoch = "other_epoch" in self.left_out
        if self.split == "test" and (chose_a_trial or chose_an_epoch):
            return "test"
        return None

    def is_held_out(self, name: str) -> bool:
        """Whether a column's data, going by its name, neither trained the models nor chose one."""
        split = log_columns.split_of(name)
        if split == "test":
            return self.misused_split != "test"
        return not split or split not in ("train", self.split)

    def column(self, name: str) -> list[Any]:
        """Return a column's value for each trial."""
        return [self.source.columns[name][row - 1] for row in self.trials.rows]

    def always_failed(self) -> list[tuple[str, object]]:
        """Return each hyperparameter and value that was tried several times, and never scored."""
        failed_rows = [*self.left_out.get("failed", []), *self.left_out.get("no_score", [])]
        if not failed_rows:
            return []
        always_failed = []
        for name in [*self.hyperparameters, *self.constant]:
            column = self.source.columns[name]
            tries = Counter(column)
            failures = Counter(column[row - 1] for row in failed_rows)
            for value, count in failures.items():
                failed_every_time = count > 1 and count == tries[value]
                if value is not None and failed_every_time:
                    always_failed.append((name, value))
        return always_failed

    def count_configurations(self, rows: Sequence[int]) -> int:
        """Count the different configurations in these rows, whether they are left out or not.

        They can be fewer than the rows, since halving gives a configuration a row in each rung.
        """
        if not self.hyperparameters:
            return len((self.first_rung or self.trials).rows)
        columns = [self.source.columns[name] for name in self.hyperparameters]
        return len({tuple(column[row - 1] for column in columns) for row in rows})

    def number_of(self, row: int) -> int | None:
        """Return the tool's own number for the trial in this row, if it has one."""
        name = self.source.find("number|trial( (index|number|id))?")
        if not name:
            return None
        number = self.source.columns[name][row - 1]
        return number if isinstance(number, int) else None


# The score, and the other columns that the user can name


class NamedColumns(NamedTuple):
    """The columns with a role of their own. The last two are "" if the user named none."""

    score: str
    group: str
    test_score: str

    @property
    def taken(self) -> list[str]:
        """The columns that therefore cannot be hyperparameters."""
        return [self.score, *filter(None, [self.group, self.test_score])]


def column_called(source: Source, asked: str, role: str) -> str:
    """Find the column that the user means, in any letter case, with or without a tool's prefix."""
    if asked in source.columns:
        return asked
    if asked in source.aliases:
        return source.aliases[asked]
    for name in source.columns:
        without_prefix = SCORE_PREFIX.sub("", log_columns.short_name(name))
        if asked.casefold() in (name.casefold(), without_prefix.casefold()):
            return name
    names = [name[:MAX_LISTED_LENGTH] for name in source.columns if name]
    listed = ", ".join(names[:MAX_LISTED])
    raise LessonError(f"has no column {asked!r} to use as {role}; it has: {listed}")


def choose_test_score(source: Source, asked: str) -> tuple[str, float | None]:
    """Read --test-score. Return (a column, None), or ("", the winner's test score)."""
    number = value_of(asked, decimal_comma=False)
    if asked not in source.columns and is_number(number):
        return "", float(number)
    if not asked:
        return "", None
    return column_called(source, asked, "the test score"), None


def choose_score(source: Source, options: Options, test_score: str) -> str:
    """Return the column that chooses the winner. If that is unclear, ask the user in an error."""
    asked = options.score or source.score
    if asked:
        score = column_called(source, asked, "the score")
        if score == test_score:
            raise LessonError(f"cannot both choose on {quoted(score)} and be tested on it")
        mixes_metrics = score in source.pooled_columns and len(source.metric_names) > 1
        if not mixes_metrics:
            return score
    scores = log_scores.likeliest_scores(source, test_score)
    if len(scores) != 1:
        raise LessonError(unclear_score_message(source, options, scores, test_score))
    if varying := log_scores.varying_results(source, scores[0], test_score):
        choices = score_choices(source, options, [*varying, scores[0]])
        raise LessonError(f"has the same {quoted(scores[0])} in every row; {choices}")
    return scores[0]


def unclear_score_message(
    source: Source, options: Options, scores: list[str], test_score: str
) -> str:
    """Say that the log has no clear score, or several `scores`, and give the options to paste."""
    plausible = log_scores.plausible_scores(source, test_score)
    if not scores:
        if not plausible:
            raise NotATable("it has no column of numbers that could be the score")
        return (
            f"has no column that is clearly the score; {score_choices(source, options, plausible)}"
        )
    if not source.metric_names:
        further = log_scores.further_scores(source, scores, plausible)
        if further:
            names = scores + further
            choices = score_choices(source, options, names)
            return f"has {len(names)} columns that may be the score; {choices}"
    return f"has {len(scores)} scores; {score_choices(source, options, scores)}"


def score_choices(source: Source, options: Options, scores: Sequence[str]) -> str:
    """Write the option that chooses each of the scores, with a direction where none is known."""
    choices = []
    hint = ""
    for name in scores[:MAX_OFFERED]:
        known_direction = (
            options.direction or source.directions.get(name) or log_columns.direction_of(name)
        )
        if known_direction:
            choices.append(options.spell(score=name))
        else:
            choices.append(options.spell(score=name, maximize=True))
            choices.append(options.spell(score=name, minimize=True))
            hint = f" ({options.spell(maximize=True)} is for a score that is better if higher)"
    return f"add one of: {' | '.join(choices)}{hint}"


def metric_in(source: Source, score: str) -> str:
    """What the column measures. For one such as "mean", that is the one metric that it holds."""
    if source.metric_rows and score in source.pooled_columns:
        metrics = source.metric_rows.names
        return metrics[-1] if metrics else source.metric_rows.value_column
    return score


def choose_direction(source: Source, score: str, options: Options, clues: list[Clue]) -> str:
    """Return "minimize" or "maximize". If that is unclear, ask the user in an error."""
    if given := options.direction or source.directions.get(score):
        return given
    directions = {clue.direction for clue in clues}
    if len(directions) == 1:
        return clues[0].direction
    if not clues and options.default_direction:
        return options.default_direction
    problem = f"does not say which way {quoted(score)} is better"
    if clues:
        columns = " and ".join(quoted(clue.column) for clue in clues)
        problem = f"has columns that disagree on which way its score is better: {columns}"
    raise LessonError(
        f"{problem}; add {options.spell(minimize=True)} if lower is better, "
        f"or {options.spell(maximize=True)} if higher is"
    )


def choose_knobs(source: Source, named: NamedColumns, options: Options) -> Roles:
    """Return the hyperparameters that the user has named, or else those that the log suggests."""
    if not options.hyperparameters:
        return log_roles.roles_of(source, named.score, named.taken)
    asked = [column_called(source, name, "a hyperparameter") for name in options.hyperparameters]
    for name in asked:
        if name in named.taken:
            raise LessonError(f"cannot have {name!r} as a hyperparameter and as the score or group")
    return Roles(list(dict.fromkeys(asked)), [])


# The trials


class Selection(NamedTuple):
    """Which rows are the trials, and which columns are their settings."""

    roles: Roles
    used: list[int]  # the indices of the trials
    first_rung: list[int]  # indices too. Without halving, they are the same as `used`.
    left_out: dict[str, list[int]]  # rows from 1, by reason


def only_rows(source: Source, indices: Sequence[int]) -> Source:
    """Return a copy of the source whose columns hold only these rows."""
    columns = {name: [column[i] for i in indices] for name, column in source.columns.items()}
    return replace(source, columns=columns)


def select_trials(
    source: Source, named: NamedColumns, direction: str, options: Options
) -> Selection:
    """Keep one row for each finished trial, and find the hyperparameters.

    These are done together because each needs the other. Only rows with a score show what the
    hyperparameters are, and those in turn show which rows are the epochs of one trial.
    """
    reasons = log_rows.reasons_to_leave_out(source, named.score)
    scored = log_rows.kept(reasons)
    if not scored:
        raise LessonError(f"has no finished trial with a number in {quoted(named.score)}")
    roles = choose_knobs(only_rows(source, scored), named, options)

    rung = log_rows.rung_column(source)
    if rung:
        first_rung = log_rows.leave_out_earlier_rungs(reasons, source.columns[rung])
    else:
        runs = log_rows.runs_of_epochs(source, with_group(roles.knobs, named.group), scored)
        log_rows.leave_out_other_epochs(reasons, runs, source.columns[named.score], direction)
        if not options.hyperparameters:
            roles = log_roles.without_changing_columns(source, roles, runs)
        settings = with_group(roles.knobs, named.group)
        log_rows.leave_out_exact_repeats(reasons, source, settings, named.score)
        first_rung = log_rows.kept(reasons)
    return Selection(roles, log_rows.kept(reasons), first_rung, log_rows.rows_by_reason(reasons))


def with_group(knobs: list[str], group: str) -> list[str]:
    """Return the columns that describe a trial: its knobs, and its group if there are groups."""
    return [*knobs, group] if group else knobs


def varies_in(source: Source, name: str, indices: Sequence[int]) -> bool:
    """Whether the column has more than one value in these rows."""
    column = source.columns[name]
    return len({label_of(column[i]) for i in indices}) > 1


def groups_of(source: Source, group: str, indices: Sequence[int]) -> list[str] | None:
    """Return the group of each of these rows, or None if the user has named no such column."""
    if not group:
        return None
    groups = [label_of(source.columns[group][i]) for i in indices]
    at_most(len(set(groups)), MAX_GROUPS, "has too many groups to compare: their number")
    return groups


def trials_of(source: Source, score: str, knobs: Sequence[str], indices: Sequence[int]) -> Trials:
    """Return these rows as trials. `source.applies` must have been filled in for the knobs."""
    configs = []
    for i in indices:
        configs.append({name: source.columns[name][i] for name in knobs if source.applies[name][i]})
    scores = np.array([source.columns[score][i] for i in indices], dtype=float)
    return Trials([i + 1 for i in indices], configs, scores)


def folds_of(source: Source, trials: Trials, groups: list[str] | None) -> Folds:
    """Return the trials' fold scores, whether the log has a row or a column for each fold."""
    settings: list[tuple] = [identity(config) for config in trials.configs]
    if groups:
        settings = list(zip(groups, settings, strict=True))
    folds = folds_from_rows(source, trials.rows, settings, trials.scores)
    return folds or folds_from_columns(source, trials.rows, trials.scores)


def tool_of(source: Source, score: str) -> str:
    """Return "sklearn" or "optuna" if the log comes from one of them, and otherwise ""."""
    if source.tool:
        return source.tool
    if log_columns.SKLEARN_SCORE.fullmatch(score):
        return "sklearn"
    if "number" in source.columns and any(map(log_columns.OPTUNA_SCORE.fullmatch, source.columns)):
        return "optuna"
    return ""


def unused_columns(source: Source, with_role: Sequence[str], indices: Sequence[int]) -> list[str]:
    """Return the columns that vary in these rows and have no role.

    Fold scores are not among them, because the report explains those separately.
    """
    known = {*with_role, *source.pooled_columns, *source.metric_names}
    known.update(source.find_all(log_columns.STANDARD_ERROR))
    unused = []
    for name in source.columns:
        if not name or name in known or log_columns.FOLD.fullmatch(name):
            continue
        if varies_in(source, name, indices):
            unused.append(name)
    return unused


def understand(source: Source, options: Options) -> SearchLog:
    """Work out the role of every column and row, or raise a LessonError that says what to add.

    This changes the source: it fills in `applies`, and restores the types of the knobs' numbers.
    """
    if not any(source.columns.values()):
        raise NotATable("it has no trials under a header")
    test_score, given_test_score = choose_test_score(source, options.test_score)
    score = choose_score(source, options, test_score)
    clues = clues_of(source, score, metric_in(source, score))
    direction = choose_direction(source, score, options, clues)
    group = column_called(source, options.group, "the group") if options.group else ""
    named = NamedColumns(score, group, test_score)

    roles, used, first_rung, left_out = select_trials(source, named, direction, options)
    knobs = [name for name in roles.knobs if varies_in(source, name, first_rung)]
    constant = [name for name in roles.knobs if name not in knobs]
    at_most(len(knobs), MAX_KNOBS, "has too many hyperparameters: their number")
    groups = groups_of(source, group, used)

    for name in knobs + constant:
        source.applies[name] = log_roles.where_it_applies(source, name, with_group(knobs, group))
        source.columns[name] = log_roles.with_original_types(source, name)
    trials = trials_of(source, score, knobs, used)
    return SearchLog(
        source=source,
        tool=tool_of(source, score),
        rows=len(source.columns[score]),
        score=score,
        direction=direction,
        clues=clues,
        hyperparameters=knobs,
        constant=constant,
        set_aside=roles.set_aside,
        left_out=left_out,
        trials=trials,
        first_rung=trials_of(source, score, knobs, first_rung) if first_rung != used else None,
        folds=folds_of(source, trials, groups),
        groups=groups,
        test_score=test_score,
        given_test_score=given_test_score,
        unused=unused_columns(source, [*named.taken, *roles.knobs, *roles.set_aside], used),
    )
