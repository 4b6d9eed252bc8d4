"""Audit your own hyperparameter search, from a script or a notebook.

    from lecture08.audit import audit
    results = audit(search)

docs/audit.md has recipes for scikit-learn and Optuna.
"""

import os
from collections.abc import Sequence
from typing import Any

from lecture08.audit.knobs import AuditKnobs
from lecture08.audit.report import report
from lecture08.audit.results import Results, analyse
from lecture08.errors import any_character, prepare
from lecture08.files.log_sources import plain
from lecture08.files.search_log import as_arguments
from lecture08.show.kernel import presenter_for
from lecture08.show.plotting import Figures
from lecture08.show.report import Rendered, render, strict
from lecture08.show.sentences import Text


class AuditResult(dict[str, Any]):
    """A plain dict, except that a notebook or a console displays it in one line."""

    def __repr__(self) -> str:
        return f"<the audit's results: a dict of {len(self)} entries, which .keys() lists>"

    def __str__(self) -> str:
        return super().__repr__()


def audit(
    search: Any,
    *,
    score: str = "",
    minimize: bool = False,
    maximize: bool = False,
    hyperparameters: Sequence[str] = (),
    group: str = "",
    dev_size: int | None = None,
    cv_folds: int | None = None,
    lang: str = "en",
    details: bool = False,
    show: bool = True,
    out: str | os.PathLike[str] | None = None,
    test_score: str | float = "",
    against: Any = None,
    data: Sequence[Any] = (),
) -> dict[str, Any]:
    """Print the report on a search, show its figures, and return its results.

    `search` is a fitted scikit-learn search, an Optuna study, a data frame, a list of dicts with
    one for each trial, or a file's path, and so is `against`. The keywords are lesson 09's flags.
    `test_score` is a column of the log, or the winner's test score as a number.
    `data` are the arguments of the search's `fit`, for a splitter whose sizes depend on them.
    Figures are saved only if `out` names a folder. If the search is not understood, a ValueError
    says what to add.
    """
    if not isinstance(test_score, str):
        test_score = str(plain(test_score))
    # AuditKnobs checks and converts these itself, so they need not have its exact types.
    loosely_typed: dict[str, Any] = {
        "hyperparameters": hyperparameters,
        "lang": lang,
        "out": out or "",
    }
    knobs = AuditKnobs(
        score=score,
        minimize=minimize,
        maximize=maximize,
        group=group,
        dev_size=dev_size,
        cv_folds=cv_folds,
        test_score=test_score,
        details=details,
        no_show=not show,
        **loosely_typed,
    )
    results = analyse(
        search, knobs, name="the search", spell=as_arguments, against=against, data=data
    )
    takeaway = present(results, knobs, save=bool(out))
    # `strict` gives the results as the JSON file would hold them.
    return AuditResult(strict(results), takeaway=takeaway)


def present(results: Results, knobs: AuditKnobs, save: bool) -> str:
    """Print the report, show or save its figures, and return the text of its takeaway."""
    text = Text(knobs.lang, "audit", vars(knobs), strict=True)
    *blocks, takeaway_block = report(results)
    takeaway = render(takeaway_block, text)["text"]
    with any_character(), Figures("09", knobs, text) as figures:
        # The figures quote these texts from the log.
        figures.allow_for(
            results["hyperparameters"], results["score"], results["top"], results["_titles"]
        )
        if not (save or figures.windowed or figures.inline):  # Nobody would see the figures.
            blocks = [block for block in blocks if block.kind != "figure"]
        presenter = presenter_for(text, figures, is_for_guessing=False)
        terminal = presenter.terminal
        presenter.present(blocks, [render(block, text) for block in blocks])
        terminal.show([Rendered(kind="takeaway", text=text("takeaway_line", takeaway=takeaway))])
        if save:
            prepare(knobs.out)
            files = [figure["file"] for figure in figures.save()]
            terminal.show([Rendered(kind="note", text=text("saved", files=files))])
        elif not knobs.no_show and not figures.made:
            terminal.show([Rendered(kind="note", text=text("no_display"))])
        figures.show()
    return takeaway
