"""Every lesson as a user runs it, and the text and figures that come out."""

import io
import math
import re
import string
import subprocess
import sys

from helpers import ENV, NUMBERS, ROOT, command, everything, full_size, record, said, spawn, takes
from lecture08.files import catalogue
from lecture08.page.lessons import lesson_of
from lecture08.page.order import Shot
from lecture08.record import Run
from lecture08.show import plotting, sentences
from lecture08.show.report import in_steps
from lecture08.show.terminal import Terminal

import pytest
from rich.cells import cell_len

CHINESE = re.compile("[\u4e00-\u9fff]")


@pytest.mark.slow
@pytest.mark.parametrize("number", NUMBERS)
@pytest.mark.parametrize(("lang", "encoding"), [("en", "gbk"), ("zh", "cp1252")])
def test_runs_from_another_folder_into_a_legacy_pipe(
    tmp_path, shared_cache, number, lang, encoding
):
    run = spawn(number, f"--quick --details --lang {lang}", tmp_path, PYTHONIOENCODING=encoding)
    assert run.returncode == 0, run.stderr
    # A missing glyph is a warning or a log line, so nothing but progress may be here.
    assert re.fullmatch(r"(\S+ \d+/\d+, .*\n|.*Ctrl-C.*\n)*", run.stderr)
    found = record(tmp_path, number)
    assert found["observations"] and found["figures"] and len(found["exercises"]) == 3
    for observation in found["observations"]:
        assert observation["text"] in run.stdout
        assert bool(CHINESE.search(observation["text"])) == (lang == "zh")
    for figure in found["figures"]:
        assert (tmp_path / "out" / figure["file"]).read_bytes().startswith(b"\x89PNG")
    assert found["exercises"][0]["answer"] not in run.stdout
    takeaway, saved = run.stdout.splitlines()[-2:]
    assert takeaway.endswith(found["takeaway"]) and saved.endswith(f"{number}.json")
    assert 1 <= len(re.findall(r"\.(?: |$)|。", found["takeaway"])) <= 3
    for block in found["report"]:  # a key with no sentence would be printed as it is
        assert not re.fullmatch(r"[a-z_]+", block.get("text", "a table"))


@pytest.mark.slow
@pytest.mark.parametrize("number", NUMBERS)
def test_the_same_seed_gives_the_same_numbers(lesson, no_figures, number):
    flags = "--quick --no-cache" if takes(number, "no_cache") else "--quick"
    flags += " --sweep 3 --budget 4 --grid-hidden 8" * (number == "03")
    first, again, other = (lesson(number, f"{flags} --seed {s}")["results"] for s in (1, 1, 2))
    for results in (first, again, other):
        results.pop("seconds", None)
    assert first == again != other


@pytest.mark.slow
def test_lessons_that_train_nothing_never_load_torch(tmp_path):
    cases = {"01": "", "02": "", "04": "--theory-only", "06": "--schedule-only", "07": "", "08": ""}
    cases |= {"00": "", "09": ""}
    lines = [command(number, f"--quick {flags}")[1:] for number, flags in cases.items()]
    program = f"""
import runpy, sys
sys.path.insert(0, {str(ROOT)!r})
for sys.argv in {lines!r}:
    runpy.run_path(sys.argv[0], run_name="__main__")
sys.exit("torch" in sys.modules)"""
    assert (
        subprocess.run([sys.executable, "-c", program], env=ENV, capture_output=True).returncode
        == 0
    )


def entries(tree):
    if isinstance(tree, dict) and {"en", "zh"} & tree.keys():
        yield tree
    elif isinstance(tree, dict | list):
        for branch in tree.values() if isinstance(tree, dict) else tree:
            yield from entries(branch)


@pytest.mark.parametrize("name", ["common", "reviews", "lab", *NUMBERS])
def test_the_explanations_say_hyperparameter_and_never_knob(name):
    texts = [entry["en"] for entry in entries(sentences.load(name))]
    words = [re.sub(r"\{.*?\}\}?", "", text) for text in texts]
    assert not [w for w in words if "knob" in w.lower()]


@pytest.mark.parametrize(
    ("template", "values", "expected"),
    [
        ("{x:plain}", dict(x=1e-5), "0.00001"),
        ("{x:rough}", dict(x=16050.0), "16,000"),
        ("{x:rough}", dict(x=0.002356), "0.0024"),
        ("{x:plain}", dict(x=1e-30), "1e-30"),
        ("{x:and}", dict(x=[1, 4, 14]), "1, 4 and 14"),
        ("{x:and plain}", dict(x=[3e-4]), "0.0003"),
        ("{x:.{d}f}", dict(x=0.8691, d=sentences.decimals(0.8691, 0.8712, least=2)), "0.869"),
        ("{x:.{d}%}", dict(x=0.0009, d=sentences.percent_decimals(0.0009, 0.4)), "0.1%"),
    ],
)
def test_numbers_are_written_as_they_are_read_aloud(template, values, expected):
    assert sentences.Text("en").fill(template, values) == expected


@pytest.mark.parametrize("name", ["common", "reviews", "lab", "page", *NUMBERS])
def test_both_languages_say_the_same_numbers(name):
    def fields(template):
        parts = string.Formatter().parse(template)
        return {
            (f, re.sub("#.*|name", lambda m: "word" * (m[0] == "name"), s))
            for _, f, s, _ in parts
            if f and not s.startswith("~")  # a noun alone, which Chinese does not inflect
        }

    for entry in entries(sentences.load(name)):
        assert fields(entry["en"]) == fields(entry["zh"])
        if "cells" in entry:
            assert len({entry[part].count(" | ") for part in ("en", "zh", "cells")}) == 1


def test_a_narrow_terminal_neither_swallows_brackets_nor_cuts_numbers():
    terminal = Terminal(sentences.Text("en"))
    terminal.console.file, terminal.console.width = io.StringIO(), 14
    terminal.show([{"kind": "observation", "text": "[lo, hi] [bold]x[/bold] :smile:"}])
    terminal.table(["a", "b"], [["1.234e-05", "Z" * 9]])
    out = terminal.console.file.getvalue()
    assert "[lo, hi] [bold]x[/bold] :smile:" in out
    assert "1.234e-05" in re.sub(r"[\sZ]", "", out)


def test_without_a_chinese_font_figures_are_english_and_one_line_says_why(
    lesson, monkeypatch, capsys
):
    monkeypatch.setattr(plotting, "CHINESE_FONTS", ())
    lesson("01", "--quick --lang zh")
    assert capsys.readouterr().out.count("fonts-noto-cjk") == 1
    titles = [figure.get_suptitle() for figure in lesson.figures.values()]
    assert len(titles) == 5 and not CHINESE.search("".join(titles))


def test_step_pauses_between_each_question_and_its_result(lesson, monkeypatch, capsys):
    before = []
    monkeypatch.setattr("builtins.input", lambda _: before.append(capsys.readouterr().out))
    found = lesson("02", "--step")
    questions = [block["text"] for block in found["report"] if block["kind"] == "question"]
    assert [text.splitlines()[-1] for text in before] == questions


def test_step_carries_on_when_there_is_no_keyboard(lesson, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    assert lesson("02", "--step")["results"]["verdict"] == "log_uniform"


@pytest.mark.slow
def test_details_are_kept_in_the_file_and_printed_on_request(lesson, capsys):
    found, short = lesson("04", "--quick"), capsys.readouterr().out
    assert lesson("04", "--quick --details")["observations"] == found["observations"]
    long = capsys.readouterr().out
    for key in ("theory_says", "bias_seen"):
        assert said(found, key) in long
        assert (said(found, key) in short) == (key == "bias_seen")
    assert "engine" in long and "engine" not in short
    assert long.index(said(found, "bias_seen")) < long.index("Validation minus test")


@pytest.mark.slow
@pytest.mark.parametrize("number", [pytest.param(n, marks=full_size(n)) for n in NUMBERS])
def test_a_default_run_fits_the_screen(
    lesson, shared_cache, no_figures, monkeypatch, capsys, number
):
    """A question with its setting and its answer fits 100 x 30, in both languages."""
    for name, value in dict(
        FORCE_COLOR=1,
        COLUMNS=100,
        TERM="xterm",
        LECTURE08_COMMAND=f"python {catalogue.script(number).name}",
    ).items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setattr("builtins.input", lambda _: print("\f", end=""))

    def height(text):
        lines = re.sub(r"\x1b\[[\d;]*m", "", text).removesuffix("\n").split("\n")
        return sum(max(1, math.ceil(cell_len(line) / 100)) for line in lines)

    runs, perform = [], Run.perform

    def once(run, main):
        """A report's blocks are in no language, so the second run shows the first one's."""
        if runs:
            return perform(run, lambda run: run.report(*runs[0]))
        report = run.report
        run.report = lambda results, blocks: (runs.append((results, [*blocks])), report(*runs[0]))
        return perform(run, main)

    monkeypatch.setattr(Run, "perform", once)
    for lang in ("en", "zh"):
        found = lesson(number, f"--step --lang {lang}")
        out = capsys.readouterr().out
        assert max(map(height, out.split("\f"))) <= 29  # from one Enter to the next
        shown = [block for block in found["report"] if not block.get("detail")]
        steps = [[shown[position] for position in step] for step in in_steps(shown)]
        for step in steps:
            Terminal(sentences.Text(lang)).show(block for block in step if "file" not in block)
            assert height(capsys.readouterr().out) <= 28  # with a prompt before and after
        asked = [[block["kind"] for block in step] for step in steps]
        asked = [kinds for kinds in asked if "question" in kinds]
        assert len(asked) <= (6 if number == "09" else 3)
        assert all("why" in kinds and kinds.count("figure") <= 1 for kinds in asked)
        page = "teaching.md" if lang == "en" else "teaching.zh-CN.md"
        plan = (ROOT / "docs" / page).read_text("utf-8")
        first = next(block["text"] for block in found["report"] if block["kind"] == "question")
        assert (
            re.search(rf"\| {number} \| (.+?) \|", plan)[1].lstrip("… ") in first
        )  # its "Ask first"
        assert "\x1b[1;30;103m" in out  # the takeaway is highlighted
        on_the_page = lesson_of(number, Shot(found, {}), [], lang)
        assert all(step.guess.result for step in on_the_page.steps if step.question)
    assert EXPECTED.get(number, lambda r: True)(found["results"])


EXPECTED = {
    "03": lambda r: r["fair"]["verdict"] == "random",
    "06": lambda r: r["replay"]["verdict"] == "halving" and r["replay"]["speedup"] > 1.5,
    "10": lambda r: r["shared"]["verdict"] == "b" and r["outcome"] in ("melts", "shrinks"),
    "11": lambda r: r["verdict"] == "tuned" and r["rounds"][0]["edge"] == "high",
    "07": lambda r: r["walk_found"] and r["median_regret"]["bayesian"] < 0.05,
}


@pytest.mark.slow
def test_a_count_of_one_takes_the_singular(lesson):
    found = lesson("01", "--quick --sides 1")
    assert "1 trial each" in found["takeaway"] and not re.search(r"\b1 trials", everything(found))
