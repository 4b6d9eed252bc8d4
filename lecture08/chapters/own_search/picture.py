"""The picture of lesson 09's method: from folds to a table of trials, and on to the audit."""

from functools import partial

from lecture08.show.diagram import Panel, boxed, cells, folds
from lecture08.show.plotting import BLUE, ORANGE
from lecture08.show.sentences import Text

MOST_ROWS = 20


def panels(trials: int, splits: int, text: Text) -> list[Panel]:
    splits = min(splits, MOST_ROWS)
    table = [[BLUE] * 3 + [ORANGE] * splits] * min(trials, MOST_ROWS)
    questions = text("about_winner"), text("about_hyperparameters"), text("about_next")
    return [
        Panel(text("panel_trial"), partial(cells, colours=folds(splits, ORANGE))),
        Panel(text("panel_table", n=trials), partial(cells, colours=table)),
        Panel(text("panel_audit"), lambda ax: boxed(ax, *questions)),
    ]
