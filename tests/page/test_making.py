"""Making the page: its pictures, its what-ifs, and what goes into its HTML."""

import json
import re
import shutil
from html import escape
from itertools import combinations
from pathlib import Path

from helpers import NUMBERS, edit
from lecture08.files import catalogue
from lecture08.page import handout, html, lessons, pictures, what_ifs
from lecture08.page.order import Shot
from lecture08.page.pictures import Image, Images, Picture
from lecture08.page.shoot import run_script
from lecture08.show import sentences
from lecture08.show.plotting import NARROW
from lecture08.wording import text_for

import pytest
from matplotlib.text import Text

PHONE = 360  # pixels across a small one


def tick_labels(axis):
    low, high = sorted(axis.get_view_interval())
    pairs = zip(axis.get_majorticklocs(), axis.get_majorticklabels(), strict=False)
    return [label for place, label in pairs if low <= place <= high and label.get_text()]


@pytest.mark.slow
@pytest.mark.parametrize("number", NUMBERS)
def test_a_narrow_figure_is_stacked_and_can_be_read_on_a_phone(number, shared_cache):
    _, run = run_script(catalogue.script(number), ["--quick"])
    for name in pictures.figure_blocks(run):
        with pictures.Drawing(run, name) as drawing:
            drawing.lay_out()
            _, figure = drawing.figures()
            figure.draw_without_rendering()
            smallest = min(text.get_fontsize() for text in figure.findobj(Text))
            assert smallest / 72 * PHONE / NARROW >= 11
            drawn = figure.get_tightbbox()
            assert drawn.x0 > -0.05 and drawn.x1 < NARROW + 0.05, name
            panels = [ax for ax in figure.axes if ax.get_position().width > 0.1]
            assert all(ax.get_position().width > 0.5 for ax in panels), name
            for ax in panels:
                boxes = [label.get_window_extent() for label in tick_labels(ax.xaxis)]
                assert not any(a.overlaps(b) for a, b in combinations(boxes, 2)), name


@pytest.mark.slow
@pytest.mark.parametrize(
    ("number", "figure", "flags"),
    [("02", "samples", ["--low 0.01", "--low 1e-6"]), ("08", "scores", ["--configs 1 3", ""])],
)
def test_a_what_if_keeps_its_axes(number, figure, flags, monkeypatch):
    seen = []

    def note_axes(drawn, dpi):
        [ax] = drawn.axes
        ticks = [label.get_text() for label in tick_labels(ax.xaxis)]
        seen.append((ax.get_xlim(), ax.get_ylim(), ticks))

    monkeypatch.setattr(pictures, "image_of", note_axes)
    script = catalogue.script(number)
    runs = [run_script(script, ["--quick", *each.split()])[1] for each in flags]
    pictures.on_the_same_axes(runs, figure)
    assert seen[:2] == seen[2:] and seen[0][2][0] == {"02": "0.000001", "08": "1"}[number]


@pytest.mark.parametrize("number", NUMBERS)
def test_no_stop_is_an_exercise_and_every_function_is_explained(number):
    text = text_for(catalogue.script(number), "zh")
    rule = text.entries.get("what_if", {"values": []})
    assert len(what_ifs.stops_to_run(text, [])) == len(rule["values"])
    assert set(text.entries["explained"]) == set(text.entries["method"]["functions"])


def test_a_stop_that_would_answer_a_lecturers_exercise_is_left_out():
    script = Path(shutil.copy(catalogue.script("01"), "."))
    Path("01.toml").write_text('exercises = [{question = "x", flags = "--peak 0.5 --seed 1"}]')
    stops = what_ifs.stops_to_run(text_for(script, "en"), [])
    assert [stop.value for stop in stops] == ["0.3", "0.52", "0.6", "0.73"]


@pytest.mark.slow
def test_a_what_if_that_fails_costs_its_own_stop_only(tmp_path, capsys):
    script = Path(shutil.copy(catalogue.script("02"), tmp_path))
    start = re.search(r"def experiment\(.*\n", script.read_text("utf-8"))[0]
    trouble = "    assert knobs.low != 1e-6\n    knobs.low == 1e-3 and __import__('os')._exit(3)\n"
    edit(script, start, start + trouble)
    edit(script, "return 10**exponents", "return 10.0**exponents")
    page = handout.write("out", "en", ["--quick"], False, {"02": script}).read_text("utf-8")
    assert re.findall(r'data-value="(.*?)"', page) == ["0.00001", "0.0001", "0.01"]
    assert capsys.readouterr().err.count("Left out") == 2
    entries = sentences.load("02")
    assert entries["explained"]["uniform"]["en"] in page
    assert entries["explained"]["log_uniform"]["en"] not in page  # since it is edited
    assert not any(each["answer"]["en"][:25] in page for each in entries["exercises"])
    assert page.count('class="feedback') == 6  # without answers, the quiz still has its own


def test_the_pages_own_words_hide_no_lessons():
    lessons_words = sentences.Text("en").entries.keys()
    assert not lessons_words & {*sentences.load("page"), "guesses", "formula", "what_if"}


def test_every_text_stays_text():
    bad = "<script>\"&'"
    blocks = [dict(kind=kind, id=bad, text=bad) for kind in ("question", "observation", "code")]
    found = dict.fromkeys(["title", "question", "takeaway", "in_practice"], bad) | dict(
        knobs={bad: bad},
        results={},
        edited=[],
        report=[*blocks, dict(kind="table", id=bad, header=[bad], rows=[[bad]])],
        advice=[bad],
        exercises=[dict(question=bad, command=bad, answer=bad)],
    )
    picture = Picture(bad, bad, Images(Image(bad, 1, 1)))
    stops = [what_ifs.Stop(bad, picture, blocks, bad)]
    script = Path(shutil.copy(catalogue.script("01"), "."))
    own = json.dumps(bad)
    Path("01.toml").write_text(f"exercises = [{{question = {own}, answer = {own}}}]")
    shot = Shot(found, {"f": picture})
    lesson = lessons.lesson_of("01", shot, stops, "en", script=script, command=bad)
    page = html.page([lesson], "en", title=bad)
    assert page.count("<script") == 4 and page.count(escape("<script>")) > 30
