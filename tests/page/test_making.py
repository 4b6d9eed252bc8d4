"""Making the page: its pictures, its what-ifs, and what goes into its HTML."""

import re
import shutil
from html import escape
from itertools import combinations
from pathlib import Path

import warm
from helpers import ENV, NUMBERS, edit, record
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


@pytest.mark.slow
def test_a_copy_from_the_first_release_makes_a_page_by_its_old_names(released_files):
    from lecture08 import handout as old

    scripts = {"02": next(released_files("71240bd").glob("02_*.py"))}
    page = old.write("out", "en", ["--quick"], scripts=scripts).read_text("utf-8")
    assert page.count('class="step ') == 2 and page.count('class="stop"') == 5
    assert "<td" in old.table(["a"], [["<"]]) and old.tag("p", "<") == "<p>&lt;</p>"


@pytest.mark.slow
def test_the_first_releases_page_is_made_from_saved_records():
    from lecture08 import handout as old

    warm.run([catalogue.script("02"), "--quick", "--no-show"], ENV)
    assert old.page({"02": record(".", "02")}, Path("out"), "en").count("data:image/webp") == 2


def test_every_text_stays_text():
    bad = "<script>\"&'"
    blocks = [dict(kind=kind, id=bad, text=bad) for kind in ("question", "observation", "code")]
    found = dict.fromkeys(["title", "question", "takeaway", "in_practice"], bad) | dict(
        knobs={bad: bad},
        results={},
        report=[*blocks, dict(kind="table", header=[bad], rows=[[bad]])],
        advice=[bad],
        exercises=[dict(question=bad, command=bad, answer=bad)],
    )
    picture = Picture(bad, bad, Images(Image(bad, 1, 1)))
    stops = [what_ifs.Stop(bad, picture, blocks, bad)]
    lesson = lessons.lesson_of("01", Shot(found, {"f": picture}), stops, "en", command=bad)
    page = html.page([lesson], "en", title=bad)
    assert page.count("<script") == 4 and page.count(escape("<script>")) > 30
