"""Write a project's report.md. Its sentences are in project.toml."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from lecture08.audit.knobs import AuditKnobs
from lecture08.audit.report import report as audit_report
from lecture08.audit.results import Results, analyse
from lecture08.errors import LessonError, printable, replacing, writing
from lecture08.project.comparison import (
    Retrain,
    Side,
    beats_guessing,
    gap_between,
    reading_of,
    retrained,
    verdict_on,
)
from lecture08.project.logbook import Logbook, as_stored, rounds_of
from lecture08.project.task import Task
from lecture08.search.learning_curves import LEAST_EPOCHS
from lecture08.search.space import label_of, rounded
from lecture08.show.curves import plot_curves, plot_guessing
from lecture08.show.markdown import markdown_of
from lecture08.show.plotting import Figures, legend_below
from lecture08.show.report import Block, Report, figure, joined, render, say, table, takeaway
from lecture08.show.sentences import Text, score

import numpy as np
from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.trial import FrozenTrial, TrialState

FIGURES = "figures"  # the folder beside report.md


class Findings(NamedTuple):
    task: Task
    trials: list[FrozenTrial]  # the finished ones
    failed: int  # how many others crashed or were interrupted
    audit: Results
    sides: dict[str, Side]  # "defaults", and "winner" unless the defaults won the search
    earlier_looks: int  # how many other winners the test set has scored


def heading(key: str) -> Block:
    return Block("heading", key, {})


def settings_of(config: dict[str, Any]) -> list[str]:
    return [f"{name} = {label_of(value)}" for name, value in rounded(config).items()]


def outcome(found: Findings) -> Report:
    """How the winner and the defaults compare on the test set, and with guessing."""
    task = found.task
    kept = defaults = found.sides["defaults"]
    fields: dict[str, Any] = dict(n=len(defaults.runs), defaults=defaults.tests.mean())
    if "winner" in found.sides:
        winner = found.sides["winner"]
        gap = gap_between(defaults, winner)
        verdict = verdict_on(gap, task)
        better = "high_is_good" if task.higher_is_better else "low_is_good"
        yield say("means", **fields, winner=winner.tests.mean(), better=better)
        yield say("the_gap", **gap)
        yield say(f"verdict_{verdict}")
        if verdict == "tuned":
            kept = winner
    else:
        yield say("defaults_won", **fields)
    if not beats_guessing(kept, task):
        yield say("like_guessing", guessing=task.guessing(task.test))
    if found.earlier_looks:
        yield say("looked_before", n=found.earlier_looks)


def result(found: Findings) -> Report:
    yield heading("result_heading")
    yield takeaway(*outcome(found))
    rows = [
        dict(side=f"the_{name}", mean=side.tests.mean(), runs=side.tests.tolist())
        for name, side in found.sides.items()
    ]
    yield table("tests", rows)
    yield say("about_guessing", guessing=found.task.guessing(found.task.test))
    if "winner" in found.sides:  # Otherwise there is no gap, and so no interval.
        yield say("about_interval")
    for name, side in found.sides.items():
        yield say("configuration", side=f"the_{name}", settings=settings_of(side.config))


def range_of(distribution: BaseDistribution, text: Text) -> str:
    if isinstance(distribution, CategoricalDistribution):
        return " / ".join(map(label_of, distribution.choices))
    ends = vars(distribution)
    both = f"{ends['low']:g}–{ends['high']:g}"
    return text("on_log_scale", range=both) if ends["log"] else both


def ranges_of(trials: Sequence[FrozenTrial], text: Text) -> list[str]:
    """Each hyperparameter that these trials drew, with its range."""
    drawn = [each for trial in trials for each in trial.distributions.items()]
    ranges = [f"{name} {range_of(distribution, text)}" for name, distribution in drawn]
    return list(dict.fromkeys(ranges))


def the_search(found: Findings, text: Text) -> Report:
    """The data, the trials of each round, and how the winner was chosen."""
    task, trials = found.task, found.trials
    yield say("the_split", train=len(task.train), val=len(task.val), test=len(task.test))
    if len(np.unique(task.groups)) < len(task.groups):
        yield say("in_groups")
    rounds = rounds_of(trials)
    for number, name in enumerate(rounds, start=1):
        members = [trial for trial in trials if trial.user_attrs["round"] == name]
        drawn = [trial for trial in members if trial.params]
        samplers = sorted({f"by_{trial.user_attrs['sampler']}" for trial in drawn})
        if drawn:
            fields = dict(number=number, n=len(drawn), how=samplers, ranges=ranges_of(drawn, text))
            yield say("the_round" if len(rounds) > 1 else "the_only_round", **fields)
    if undrawn := sum(not trial.params for trial in trials):
        yield say("with_defaults", n=undrawn, total=len(trials))
    if pruned := sum(trial.state == TrialState.PRUNED for trial in trials):
        yield say("halved", n=pruned)
    if found.failed:
        yield say("unfinished", n=found.failed)
    read = set().union(*(side.read for side in found.sides.values()))
    compared = {name for side in found.sides.values() for name in side.config}
    searched = {name for trial in trials for name in trial.params}
    if unread := sorted(searched & compared - read):
        yield say("unread", names=unread)
    has_epochs = len(found.sides["defaults"].runs[0].val_scores) > 1
    if has_epochs:
        yield say("best_epochs", epochs=task.epochs)
    yield say(f"chosen_{found.audit['direction']}", best=found.audit["best"]["mean"])


def draw_curves(found: Findings, figures: Figures) -> None:
    axes = figures.new("curves", 1, len(found.sides), sharey=True, squeeze=False)[0]
    text = figures.text
    for ax, (name, side) in zip(axes, found.sides.items(), strict=True):
        run = side.runs[0]
        curves = np.array(run.train_scores), np.array(run.val_scores)
        plot_curves(ax, *curves, run.best_epoch - 1, text)
        plot_guessing(ax, found.task.guessing(found.task.val), text)
        ax.set_title(text(f"the_{name}"))
    axes[0].set_ylabel(found.task.score_name)
    legend_below(axes[0])


def curves(found: Findings) -> Report:
    task = found.task
    yield heading("curves_heading")
    if max(len(side.runs[0].val_scores) for side in found.sides.values()) > 1:
        yield figure("curves", partial(draw_curves, found))
    else:
        yield say("no_curves")

    def as_score(error: float) -> str:
        return score(task.perfect - error if task.higher_is_better else task.perfect + error)

    for name, side in found.sides.items():
        run = side.runs[0]
        sentences = [say("of_side", side=f"the_{name}")]
        if len(run.val_scores) >= LEAST_EPOCHS:
            reading = reading_of(run, task)
            measure = "of_score" if task.higher_is_better else "of_error"
            sentences.append(say("its_shape", shape=f"shape_{reading.shape}"))
            sentences.append(say(f"curves_{reading.evidence}", **reading.fields(measure, as_score)))
        else:
            sentences.append(say("both_scores", train=run.train_scores[-1], dev=run.val_scores[-1]))
        if run.best_epoch == task.epochs > 1:
            sentences.append(say("last_epoch_best"))
        yield joined("curves_read", *sentences)


def paragraph(found: Findings, text: Text) -> Block:
    side = found.sides.get("winner", found.sides["defaults"])
    winner = say("the_winner_has", settings=settings_of(side.config))
    return joined("paragraph", *the_search(found, text), winner, *outcome(found))


def is_kept(block: Block) -> bool:
    """Whether the report has this block of the audit. We know which columns are hyperparameters."""
    return not block.detail and block.id != "unused_columns"


def as_markdown(
    blocks: Sequence[Block], name: str, text: Text, found: Findings, folder: Path
) -> str:
    """The blocks' words, once their figures are saved. Those files' names begin with `name`."""
    knobs = AuditKnobs().but(out=str(folder / FIGURES), no_show=True, lang=text.lang)
    parts = []
    with Figures(name, knobs, text) as figures:
        figures.allow_for(found.task.score_name, found.audit["top"])
        for block in blocks:
            words = render(block, text)
            if block.kind == "figure":
                figures.draw(block)
                figures.write(block.id)
                words["file"] = f"{FIGURES}/{figures.path(block.id).name}"
            parts.append(markdown_of(words, text))
    return "\n\n".join(parts)


def find(log: Logbook, defaults: dict[str, Any], retrain: Retrain, retrains: int) -> Findings:
    task = log.task
    trials = log.save_finished()
    if not any(trial.state == TrialState.COMPLETE for trial in trials):
        raise LessonError("no trial of this task has finished; run: python tune.py search")
    if retrains < 2:
        raise LessonError(f"RETRAINS is {retrains}; an interval needs at least 2")
    rows = log.rows_of(trials)
    names = dict.fromkeys(name for row in rows for name in row)
    knobs = AuditKnobs(
        score=log.score_column,
        minimize=not task.higher_is_better,
        maximize=task.higher_is_better,
        hyperparameters=tuple(name for name in names if name.startswith("params_")),
    )
    audit = analyse(rows, knobs, name="trials.csv")
    winner = trials[audit["best"]["row"] - 1].user_attrs["config"]

    earlier_looks = log.look_at_test_set(winner)
    sides = {"defaults": retrained(task, "defaults", defaults, retrain, range(retrains))}
    if winner != as_stored(defaults):
        seeds = range(retrains, 2 * retrains)
        sides["winner"] = retrained(task, "winner", winner, retrain, seeds)
    failed = len(log.trials(TrialState.FAIL, TrialState.RUNNING))  # A killed one seems to run on.
    return Findings(task, trials, failed, audit, sides, earlier_looks)


def write_report(
    log: Logbook, defaults: dict[str, Any], retrain: Retrain, retrains: int, lang: str = "en"
) -> None:
    """Train the winner and the defaults `retrains` times each, and write report.md.

    `retrain(task, config, seed)` trains once, and scores the best epoch on the test set.
    """
    if lang not in ("en", "zh"):
        raise LessonError(f"LANG is {lang!r}; allowed: en, zh")
    found = find(log, defaults, retrain, retrains)
    text = Text(lang, "project", {"score": log.task.score_name}, strict=True)
    audit_text = Text(lang, "audit", vars(AuditKnobs()), strict=True)
    title = Block("title", "title", {"model": log.task.file.name})
    search = joined("search", *the_search(found, text))
    parts = [
        ("project", text, [title, *result(found), heading("search_heading"), search]),
        ("project", text, [*curves(found), heading("audit_heading"), say("about_audit")]),
        ("audit", audit_text, [block for block in audit_report(found.audit) if is_kept(block)]),
        ("project", text, [heading("paragraph_heading"), paragraph(found, text)]),
    ]
    path = log.folder / "report.md"
    with writing(log.folder):
        (log.folder / FIGURES).mkdir(exist_ok=True)
        pieces = [
            as_markdown(blocks, name, words, found, log.folder) for name, words, blocks in parts
        ]
        with replacing(path) as draft:
            draft.write_text("\n\n".join(pieces) + "\n", "utf-8")
    print(render(takeaway(*outcome(found)), text)["text"])
    print(text("written", file=printable(str(path))))
