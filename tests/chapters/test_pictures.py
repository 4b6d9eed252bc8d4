"""The pictures of the methods follow the knobs, and no axis hints at a hidden answer."""

from itertools import combinations

from helpers import NUMBERS
from lecture08.files import catalogue
from lecture08.page import pictures
from lecture08.page.shoot import run_script
from lecture08.show.plotting import ANSWER, hide_answers
from lecture08.show.wrapping import wrapped

import numpy as np
import pytest
from rich.cells import cell_len


def words_of(figure):
    return " ".join(" ".join(text.get_text().split()) for ax in figure.axes for text in ax.texts)


@pytest.mark.parametrize(
    ("flags", "counts", "epochs"),
    [("9", [9, 3, 1], [1, 3, 9]), ("16 --eta 2", [16, 8, 4, 1], [1, 2, 4, 16])],
)
def test_halving_has_a_bar_for_each_configuration(lesson, flags, counts, epochs):
    lesson("06", f"--schedule-only --max-epochs {flags}")
    axes = lesson.figures["method"].axes
    assert [len(ax.patches) for ax in axes] == counts
    assert [ax.patches[0].get_height() * epochs[-1] for ax in axes] == pytest.approx(epochs)
    assert ("and so on" in words_of(lesson.figures["method"])) == (len(counts) == 4)
    assert f"Train to epoch {epochs[-1]}." in words_of(lesson.figures["method"])


def test_the_other_pictures_follow_their_knobs(lesson):
    lesson("01", "--quick --sides 4")
    grid, scatter = (ax.lines[1].get_xdata() for ax in lesson.figures["method"].axes)
    assert (len(grid), len(set(grid)), len(set(scatter))) == (16, 4, 16)
    lesson("00", "--train-size 21 --validation-size 40")
    assert [len(ax.lines[0].get_xdata()) for ax in lesson.figures["method"].axes[:2]] == [21, 40]
    lesson("02", "--quick --low 0.001 --high 100")
    assert "+20 " * 5 + "0.001 100" in words_of(lesson.figures["method"])
    assert "×10 " * 5 in words_of(lesson.figures["method"])
    lesson("08", "--quick --folds 3")
    assert lesson.figures["method"].axes[0].collections[0].get_array().shape[:2] == (3, 3)


@pytest.mark.slow
@pytest.mark.parametrize("number", NUMBERS)
def test_a_pictures_words_are_inside_it_and_apart(number, shared_cache):
    _, run = run_script(catalogue.script(number), ["--quick"])
    with pictures.Drawing(run, "method") as drawing:
        drawing.lay_out()
        for figure in drawing.figures():
            figure.draw_without_rendering()
            boxes = [text.get_window_extent() for ax in figure.axes for text in ax.texts]
            assert all(figure.bbox.count_contains(box.corners()) == 4 for box in boxes)
            assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


@pytest.mark.parametrize(("number", "name"), [("05", "baseline"), ("07", "regret")])
def test_a_hidden_answer_does_not_stretch_its_axis(lesson, shared_cache, number, name):
    lesson(number, "--quick")
    figure = lesson.figures[name]
    ax = figure.axes[-1]
    whole = ax.get_ylim()
    hide_answers(figure, True)
    shown = np.concatenate([line.get_ydata() for line in ax.lines if line.get_gid() != ANSWER])
    scale = ax.yaxis.get_transform().transform
    assert np.ptp(scale(shown)) > 0.35 * np.ptp(scale(ax.get_ylim()))
    hide_answers(figure, False)
    assert ax.get_ylim() == whole


@pytest.mark.parametrize(
    ("words", "lines"),
    [
        ("Keep the best, and stop the others", ["Keep the best,", "and stop the others"]),
        ("学习率决定步长；权重衰减约束参数", ["学习率决定步长；", "权重衰减约束参数"]),
    ],
)
def test_a_line_is_broken_at_a_pause(words, lines):
    assert wrapped(words, 24).split("\n") == lines and max(map(cell_len, lines)) <= 24
