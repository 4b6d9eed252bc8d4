"""A lecturer's course folder: course.toml, NN.toml and lessons of their own."""

import json
import re
import shutil
import sys
import tomllib
from pathlib import Path

from helpers import NUMBERS, ROOT, edit, said
from lab_helpers import ANSWERS, command, grades, put
from lecture08.files import catalogue
from lecture08.show import sentences
from lecture08.show.lookup import sentences_in
from lecture08.wording import text_for

import pytest

COURSE = (ROOT / "docs" / "course.md").read_text("utf-8")
COURSE_TOML, LESSON_TOML = re.findall(r"```toml\n(.*?)```", COURSE, re.DOTALL)
EDITING = (ROOT / "docs" / "editing.md").read_text("utf-8")
[OWN_LESSON] = re.findall(r"## A lesson of your own.*?```python\n(.*?)```", EDITING, re.DOTALL)
SCRIPT = "02_log_scale.py"


@pytest.fixture(autouse=True)
def folder(in_scratch_folder):
    assert command("copy .")[0] == 0


def write(name, text):
    Path(name).write_text(text, "utf-8")


def listed():
    status, out = command("list --from .")
    assert status == 0, out
    return [line[:2] for line in out.splitlines() if re.match(r"\d\d  ", line)], out


def mistake(line="list --from ."):
    status, out = command(line)
    assert (status, out.count("\n")) == (2, 1), out
    return out


def test_a_fresh_folder_is_the_shipped_course_and_its_comments_are_a_valid_one():
    assert listed()[1] == command("list")[1]
    template = Path("course.toml").read_text("utf-8")
    write("course.toml", re.sub(r"(?m)^# ([\w.]+ = )", r"\1", template))
    assert listed()[0] == ["00", "01", "02", "04", "10", "11"]
    assert "kept" in command("copy .")[1] and len(listed()[0]) == 6
    assert "course.toml" in command("list")[1]  # which says that --from is missing


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_course_toml_as_people_save_it(encoding):
    text = (
        'title.zh = "机器学习第八周：超参数搜索"\r\nlessons = [4, "2", "00_what_is_tuning.py"]\r\n'
    )
    Path("course.toml").write_bytes(text.encode(encoding))
    numbers, out = listed()
    assert numbers == ["04", "02", "00"] and out.startswith("机器学习第八周：超参数搜索\n")
    assert "lessons does not have 01" in mistake("run 1 --from .")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("course.toml", "title.en = “Mine”", "straight quotes"),
        ("course.toml", "lessons = [00, 02]", 'in quotes, as in "02"'),
        ("course.toml", 'lessons = ["00"，"02"]', "an English comma"),
        pytest.param(
            *("course.toml", "lab.marks = { grid = 1,\n select = 2 }", "on one line"),
            marks=pytest.mark.skipif(sys.version_info >= (3, 15), reason="valid in TOML 1.1"),
        ),
        ("course.toml", "marks = { grid = 1 }", "under a line [lab]"),
        ("02.toml.txt", "", "rename it 02.toml"),
        ("02.toml", "[[quiz.choices]]\nright = True", "in lower case"),
        ("02.toml", 'where.en = "2 \\times 3"', "where.en has lost a backslash"),
        ("02.toml", 'where.en = "\\alpha"', "single quotes"),
        ("course.toml", 'lesson = ["00"]', "lesson is unknown; did you mean lessons?"),
        ("course.toml", 'title.fr = "x"', "title.fr is unknown"),
        ("course.toml", 'lessons = ["00", "42"]', "lessons has '42'"),
        ("course.toml", 'lessons = ["02", 2]', "02 twice"),
        ("course.toml", 'lessons = "00"', "lessons must list"),
        ("course.toml", '[lab]\nlessons = ["00"]', "must stand above [lab]"),
        ("course.toml", "lab.marks.halving = 5", "lab.marks.halving is unknown"),
        ("course.toml", "lab.marks.grid = -1", "lab.marks.grid must be a number"),
        ("course.toml", "lab.marks.grid = nan", "lab.marks.grid must be a number"),
        ("course.toml", "lab.marks = {}", "lab.marks needs"),
        ("2.toml", "", "rename it 02.toml"),
        ("42.toml", "", "no 42_*.py"),
        ("02.toml", 'where = "x"', "where needs a language"),
        ("02.toml", "where.en = 3", "where.en must be some text"),
        ("02.toml", 'where.en = "{nonsense}"', "where.en cannot fill {nonsense}"),
        ("02.toml", 'where.en = "{low.__class__}"', "cannot fill {low.__class__}"),
        ("02.toml", 'needed.zh = "{u[_sample]}"', "needed.zh cannot fill {u[_sample]}"),
        ("02.toml", 'needed.en = "{u.keys}"', "cannot fill {u.keys}"),
        ("02.toml", 'where.en = "{low:{high.real}}"', "format does not fit"),
        ("02.toml", 'where.en = "{low:999999999}"', "format does not fit"),
        ("02.toml", 'where.en = "{good[2]}"', "cannot fill {good[2]}"),
        ("02.toml", 'where.en = "{}"', "cannot fill {}"),
        ("02.toml", 'where.en = "a { b"', "brace"),
        ("02.toml", 'edited_draws.en = "{verdict:.2f}"', "{verdict:word}"),
        ("02.toml", 'drawn.en = "One | Two"', "a title a column"),
        ("02.toml", 'explained = "x"', "explained must be a table"),
        ("02.toml", '[exercises]\nquestion.en = "x"', "[[exercises]]"),
        ("02.toml", '[[exercises]]\nflags = ""', "exercises[1] needs question"),
        ("02.toml", '[[exercises]]\nquestion = "x"\nwhere.en = "y"', "must stand above"),
        ("02.toml", '[[exercises]]\nquestion = "x"\nreplaces = 4', "from 1 to 3"),
        ("02.toml", '[[quiz]]\nquestion = "x"', "quiz[1] needs two or more"),
    ],
)
def test_a_mistake_gets_one_line_with_its_file_and_key(name, text, cause):
    write(name, text)
    line = mistake()
    assert name in line and cause in line


@pytest.mark.parametrize(
    ("text", "key", "nearest"),
    [
        ('wher.en = "x"', "wher", "where"),
        ('old_rate_axis.zh = "{gone}"', "old_rate_axis", "rate_axis"),
        ('explained.unifrom.en = "x"', "explained.unifrom", "explained.uniform"),
        ('"\\u001b[2J title" = 3', "\\x1b[2J title", "title"),
    ],
)
def test_an_unknown_sentence_gets_one_line_and_the_lesson_goes_on(
    lesson, no_figures, capsys, text, key, nearest
):
    write("02.toml", f'title.en = "Mine"\n{text}')
    line = f"02.toml: {key} is unknown, and is ignored; the nearest is {nearest}\n"
    assert lesson("02", "", SCRIPT)["title"] == "Mine"
    assert capsys.readouterr().err == f"warning: {line}"
    assert listed()[1].count(line) == 1


def test_a_mistake_in_the_last_lesson_shows_before_the_first_is_run(refused):
    write("10.toml", 'title.en = "{nonsense}"')
    assert "10.toml: title.en" in mistake("handout --from .")
    assert "10.toml: title.en" in refused("10", "", "10_fair_comparison.py")
    assert not Path("out").exists() and not Path(".lecture08-cache").exists()


def test_an_exercises_command_must_be_one_that_runs(refused):
    write("02.toml", 'exercises = [{question = "x", flags = "--hihg 3"}]')
    assert "02.toml: exercises[1].flags: unrecognized arguments: --hihg" in refused(
        "02", "", SCRIPT
    )


def test_the_manuals_wording_changes_only_what_it_names(lesson, no_figures):
    shipped = {lang: lesson("02", f"--lang {lang}") for lang in ("en", "zh")}
    write("02.toml", LESSON_TOML)
    en, zh = (lesson("02", f"--lang {lang}", SCRIPT) for lang in ("en", "zh"))
    assert said(en, "needed") == "You would need 29 uniform draws, but only 6 on a log scale."
    changed = [
        b["id"] for a, b in zip(shipped["en"]["report"], en["report"], strict=True) if a != b
    ]
    assert changed == ["needed"] and en["title"] == "Why rates need a log scale"
    assert (zh["title"], zh["report"]) == (shipped["zh"]["title"], shipped["zh"]["report"])
    assert len(zh["exercises"]) == 4 and zh["quiz"][2] == en["quiz"][2]
    assert [choice["right"] for choice in en["quiz"][2]["choices"]] == [True, False]
    flags = en["exercises"][3]["command"].partition(".py")[2]
    assert 10_000 < lesson("02", flags)["results"]["uniform"]["trials_needed"] < 100_000


def test_replacing_advice_knobs_and_control_characters(lesson, no_figures):
    write(
        "02.toml",
        """where.en = \'\'\'From {low:plain}
          to {{{good[1]:.2f}}}?\'\'\'
        advice.log.en = "Mine {first}"
        advice.more.zh = "新的"
        exercises = [{question = "\\u001b[2J", replaces = 2}]""",
    )
    found = lesson("02", "--good 0.01 0.5", SCRIPT)
    assert found["report"][2]["text"] == "From 0.00001 to {0.50}?"
    assert (found["advice"][0], found["advice"][3:]) == ("Mine {first}", ["新的"])
    assert [each["question"] for each in found["exercises"]][1:2] == ["\\x1b[2J"]
    assert len(found["exercises"]) == 3


@pytest.mark.slow
def test_a_reworded_label_is_not_served_from_the_figure_cache(lesson, monkeypatch):
    keys = []
    monkeypatch.setattr("lecture08.show.album.Cache", lambda key: keys.append(key) or 1 / 0)
    for text in ("", 'title.en = "Mine"'):
        write("06.toml", text)
        with pytest.raises(ZeroDivisionError):
            lesson("06", "--quick", "06_successive_halving.py")
    assert keys[0] != keys[1]


@pytest.mark.parametrize("number", NUMBERS)
def test_all_that_the_lookup_prints_can_be_pasted(number):
    script = Path(catalogue.script(number).name)
    shipped = text_for(script, "en").entries
    write(f"{number}.toml", command(f"sentences {number}")[1])
    reworded = text_for(script, "en")
    assert len(reworded.reworded) > 100 and reworded.entries == shipped
    assert reworded.unknown_keys == {}


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_sentence_is_found_from_the_screen(lesson, no_figures, lang):
    for block in lesson("02", f"--lang {lang}")["report"]:
        if block["kind"] in ("setting", "question", "observation", "why"):
            _, out = command(f"sentences 2 {json.dumps(block['text'], ensure_ascii=False)}")
            assert block["id"] in tomllib.loads(out), block
    assert "no sentence" in mistake("sentences 02 purple elephants")


def test_a_lecturers_own_sentences_are_found_too():
    write("21_boosting.py", OWN_LESSON)
    write("02.toml", 'where.en = "A lottery of rates"')
    assert command("sentences 02 lottery --from .")[1].startswith('where.en = "A lottery')
    assert command("sentences 21 number of trees has --from .")[1].startswith('"Which number of')
    assert "more match" in command("sentences 01 grid")[1]


def test_no_sentence_cites_another_lesson():
    for name in [*NUMBERS, "common", "reviews"]:
        words = " ".join(each.words for each in sentences_in(sentences.load(name)))
        assert re.findall(r"(?i)lessons? \d\d|第 ?\d\d ?课", words) == []


def test_a_copy_under_a_new_number_reads_its_own_file(lesson, capsys, no_figures):
    shutil.copy(SCRIPT, "21_again.py")
    write("21.toml", 'title.en = "Again"')
    write("02.toml", 'where.en = "Not for 21"')
    assert "21_again.py                     Again" in listed()[1]
    found = lesson("02", "", "21_again.py")
    assert capsys.readouterr().out.startswith("21 Again\n") and "Not for" not in str(found)
    write("course.toml", 'lessons = ["02"]')
    assert "21_again.py" in listed()[1] and listed()[0] == ["02"]


def test_of_two_scripts_with_one_number_the_shipped_name_is_the_lesson():
    shutil.copy(SCRIPT, "02_a_copy.py")
    numbers, out = listed()
    assert numbers == NUMBERS and f"Lesson 02 is {SCRIPT}. To teach 02_a_copy.py" in out


def test_the_manuals_own_lesson(lesson):
    from sklearn.datasets import load_diabetes
    from sklearn.ensemble import GradientBoostingRegressor
    from sklearn.model_selection import train_test_split

    write("21_boosting.py", OWN_LESSON)
    question = "Which number of trees has the lowest validation error?"
    write("21.toml", f'"{question}".zh = "多少棵树最好？"')
    found = lesson("00", "--trees 30", "21_boosting.py")
    train_x, x, train_y, y = train_test_split(*load_diabetes(return_X_y=True), random_state=0)
    model = GradientBoostingRegressor(n_estimators=30, random_state=0).fit(train_x, train_y)
    error = ((model.predict(x) - y) ** 2).mean() ** 0.5
    assert [each["text"] for each in found["observations"]] == [
        f"30 trees, with an error of {error:.1f}."
    ]
    assert (found["title"], found["report"][0]["text"]) == ("Boosting", question)
    assert lesson("00", "--lang zh", "21_boosting.py")["report"][0]["text"] == "多少棵树最好？"


def test_knobs_like_ours_do_not_make_a_lesson_ours(lesson):
    knobs = "    low: int = 1\n    high: int = 2\n    samples: int = 3\n    trees:"
    write("21_boosting.py", OWN_LESSON.replace("    trees:", knobs))
    assert lesson("00", "--trees 3", "21_boosting.py")["exercises"] == []


@pytest.mark.slow
def test_the_page_holds_the_course_and_nothing_else(capfd):
    write("21_boosting.py", OWN_LESSON)
    shutil.copy(SCRIPT, "12_again.py")
    write("13_notes.py", "print('not a lesson')")
    write(
        "12.toml",
        'gone.en = "x"\ntitle.en = "<i>Again</i>"\nexercises = [{question = "<script>x</script>"}]',
    )
    write("course.toml", 'title = "<b>Mine</b>"\nlessons = [12, 21, 13]')
    status, out = command("handout --from . --quick")
    assert status == 0
    assert "Left out: 13_notes.py" in capfd.readouterr().err and out.count("gone is unknown") == 1
    page = Path("out/handout-en.html").read_text("utf-8")
    assert re.findall(r'id="lesson-(\d+)"', page) == ["12", "21"]
    assert "<title>&lt;b&gt;Mine" in page and "Which number of trees" in page
    assert not re.search("<b>Mine|<i>Again|<script>x", page)
    sheet = page.partition('id="revision"')[2].partition("</section>")[0]
    assert "log scale" in sheet and not re.search("halving|hopeless|surrogate", sheet)


@pytest.mark.slow
def test_a_courses_lab_from_the_start_to_its_marks():
    write("course.toml", COURSE_TOML.replace("select = 60", "select = 25, tune = 5"))
    assert command("lab homework --from .")[0] == 0
    starter, sheet = (Path("homework", n).read_text("utf-8") for n in ("lab.py", "worksheet.md"))
    tasks = ["trials_needed", "sample_momentum", "select", "tune"]
    assert re.findall(r"(?m)^def (\w+)", starter) == tasks and "Task 3, on lesson 04. 25" in starter
    assert "Machine Learning II" in sheet and "leaves out 06" in sheet and "halve" not in sheet
    assert "| 10.5% | 3 |" in sheet and "at most 4," in sheet

    assert "move both files away" in command("lab homework")[1]
    assert "move both" not in command("lab homework --from .")[1]

    no_nan = """
def select(configs, validation_loss, test_loss):
    best = min(configs, key=validation_loss)
    return best, test_loss(best)
"""
    write("homework/lab.py", starter + ANSWERS + no_nan)
    assert "Total: 57.5 of 70" in command("check homework/lab.py")[1]
    out = command("check homework/lab.py 3")[1]
    assert "12.5/25" in out and "Expected: ({'k': 3}, 3.348)" in out
    assert "no task 'grid'" in mistake("check homework/lab.py grid")

    edit(Path("homework/lab.py"), '"tune": 5', '"tune": 900')
    put({"ann/lab.py": Path("homework/lab.py").read_bytes(), "bob/lab.py": starter})
    out = command("grade class --from . --key k")[1]
    assert "out of 70" in out and "other tasks or marks than those used here: 1." in out
    ann = grades()["ann"]
    assert "COURSE_MARKS" in ann["note"] and grades()["bob"]["note"] == ""
    assert list(ann)[2:7] == [*tasks, "total"] and (ann["select"], ann["total"]) == ("12.5", "57.5")

    put({"course.toml": Path("course.toml").read_bytes()}, "source")  # as on Gradescope
    for flags, score, most in [("--from source", 57.5, 70), ("--key k", 95, 100)]:
        command(f"check class/ann {flags} --json r.json")
        results = json.loads(Path("r.json").read_text())
        assert (results["score"], sum(t["max_score"] for t in results["tests"])) == (score, most)
    write("source/course.toml", "[lab")
    mistake("check class/ann --from source --json r.json")
    assert "course.toml is not valid" in json.loads(Path("r.json").read_text())["output"]


def test_a_lecturers_own_lesson_11_stays_theirs():
    ours = Path("11_tuning_a_network.py")
    write("11_why_boosting.py", OWN_LESSON)
    write("11.toml", 'title.en = "Mine"')
    assert re.search(r"11_why_boosting.py +Mine", listed()[1])
    ours.unlink()
    out = command("copy .")[1]
    assert f"skipped {ours} (11_why_boosting.py already has its number)" in out
    assert not ours.exists() and re.search(r"11_why_boosting.py +Mine", listed()[1])
