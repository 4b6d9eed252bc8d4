"""The picture of lesson 00's method: the three sets of points."""

from functools import partial

from lecture08.chapters.what_is_tuning.results import Experiment
from lecture08.show.diagram import Panel, dots
from lecture08.show.plotting import BLUE, GREEN, ORANGE
from lecture08.show.sentences import Text


def panels(run: Experiment, text: Text) -> list[Panel]:
    sizes = [len(points.x) for points in (run.train, run.validation, run.test)]
    keys = "panel_training", "panel_validation", "panel_test"
    return [
        Panel(text(key, n=size), partial(dots, count=size, colour=colour))
        for key, size, colour in zip(keys, sizes, (BLUE, ORANGE, GREEN), strict=True)
    ]
