"""Course sites' exports: the mark goes to the right student, on the right scale. No code is run."""

import csv
import io
from pathlib import Path

from lab_helpers import ANSWERS, command, grades, put
from lecture08.lab.runner import Marked
from lecture08.lab.tasks import outcome

import pytest

M = "_assignsubmission_file/"
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Lab 8 (77),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,{},(read only)
"Roe, Kim",21,22,kim,A,,
"Poe, Lou",22,21,lou,A,,
"""
GERMAN = "ID,Vollständiger Name,Status,Gruppe,Bewertung,Bestwertung"
RUSSIAN = "Идентификатор,Полное имя,Статус,Группа,Оценка,Максимальная оценка"
CHINESE = "识别码,全名,状态,小组,成绩,最高成绩"
GRADEBOOK = """First name,Last name,ID number,Assignment: Lab 8 (Real)
Kim,Roe,1,-
Lou,Poe,2,-
"""


def worksheet(
    header="Identifier,Full name,Status,Group,Grade,Maximum grade",
    word="Participant ",
    most="20.00",
):
    people = [(1, "Kim Roe", "Oak"), (2, "Lou Poe", "Elm"), (3, "Max Doe", "Oak")]
    rows = [f'{word}{id},{name},Submitted,{group},,"{most}"' for id, name, group in people]
    return "\n".join([header, *rows, ""])


@pytest.fixture(autouse=True)
def marks_by_comment(monkeypatch):
    """A lab's first line says its total."""

    def mark(work, tasks, *_):
        total = float(work.cells[0].code.split()[1])
        return Marked({name: outcome("passed", total * (name == "grid")) for name in tasks}, [])

    monkeypatch.setattr("lecture08.lab.runner.mark", mark)


def graded(roster, column, totals):
    """The exit status, the output, and the cells that have changed in the roster."""
    put({name: f"# {total}\n{ANSWERS}" for name, total in totals.items()})
    put({"export.csv": roster}, ".")
    status, out = command(f"grade class --roster export.csv --column '{column}'")
    if status:
        return out, None
    filled = Path("out/gradebook.csv").read_text("utf-8")
    before, after = (list(csv.reader(io.StringIO(text))) for text in (roster, filled))
    marks = {}
    for old, new in zip(before, after, strict=True):
        for old_cell, new_cell in zip(old, new, strict=True):
            if old_cell != new_cell:
                marks[next(name for name in ("Kim", "Lou", "Max") if name in str(old))] = new_cell
    return out, marks


@pytest.mark.parametrize(
    ("roster", "column", "totals", "marks"),
    [
        (CANVAS.format("10.00"), "Lab 8", {"roekim_21_22_lab.py": 85}, {"Kim": "8.5"}),
        (CANVAS.format('"1,000.00"'), "Lab 8", {"poelou_LATE_22_21_lab.py": 85}, {"Lou": "850"}),
        (CANVAS.format(""), "Lab 8", {"roekim_21_5_lab.py": 85}, {"Kim": "85"}),
        (worksheet(), "Grade", {f"Kim Roe_1{M}lab (2).py": 100}, {"Kim": "20"}),
        (worksheet(most="7"), "Grade", {f"Roe Kim A._1{M}Lou Poe.py": 33.3}, {"Kim": "2.33"}),
        (worksheet(), "Grade", {f"Participant_2{M}lab_3.py": 50}, {"Lou": "10"}),
        (worksheet(), "Grade", {f"Oak-Max Doe_3{M}lab.py": 50}, {"Max": "10"}),
        (
            worksheet(),
            "Grade",
            {f"Oak_2{M}lab.py": 50, f"Elm_3{M}lab.py": 100},
            {"Kim": "10", "Lou": "20", "Max": "10"},
        ),
        (
            worksheet(GERMAN, "Teilnehmer/in", "15,00"),
            "Bewertung",
            {f"Kim Roe_1{M}lab.py": 90, f"Teilnehmerin_2{M}lab.py": 100},
            {"Kim": "13,5", "Lou": "15"},
        ),
        (
            worksheet(RUSSIAN, "Участник", "5,00"),
            "Оценка",
            {f"Elm_1{M}lab.py": 90, f"Kim Roe_1{M}lab.py": 100},
            {"Kim": "5", "Lou": "4,5"},
        ),
        (worksheet(CHINESE, "参与者"), "成绩", {f"Max Doe_3{M}a.py": 5}, {"Max": "1"}),
        (worksheet() + "Total,,,,,\n", "Grade", {f"Kim Roe_1{M}lab.py": 50}, {"Kim": "10"}),
        (
            "Maximum grade,Full name,Identifier,Grade\n8,Kim Roe,Participant 1,\n",
            "Grade",
            {f"Participant_1{M}lab.py": 50},
            {"Kim": "4"},
        ),
        (
            "Identifiant,Nom complet,Statut,Note,Note maximale,La note peut être modifiée\n"
            'Participant1,Kim Roe,Remis pour évaluation - En retard de 2 jours,,"20,00",Oui\n',
            "Note",
            {f"Kim Roe_1{M}lab.py": 51},
            {"Kim": "10,2"},
        ),
        (GRADEBOOK, "Lab 8", {f"Kim Roe_2{M}lab.py": 70}, {"Kim": "70"}),
        (GRADEBOOK, "Lab 8", {"roekim_2_2_lab.py": 70, "doemax_2_9_lab.py": 10}, {"Kim": "70"}),
        (GRADEBOOK, "Lab 8", {"lab_8_2_final.py": 70}, {"Lou": "70"}),
        (
            "Username,Name,Lab 8 [Total Pts: 5 Score] |9\nkr,Kim,\nlp,Lou,\n",
            "Lab 8",
            {"Lab 8_kr_attempt_2026-03-02-10-15-07_with lp.py": 50},
            {"Kim": "2.5"},
        ),
        (
            "OrgDefinedId,Name,Lab 8 <Numeric MaxPoints:40>\n#7,Kim Roe,\n#8,Lou Poe,\n",
            "Lab 8",
            {"8-5 - Kim Roe - Mar 2, 2026 105 PM/lab.py": 50},
            {"Kim": "20"},
        ),
        (
            "ID,Name,Lab,Quiz\nS1,Kim Roe,,5\nS2,Lou Poe,,5\n",
            "Lab",
            {f"Kim Roe_2{M}a.py": 9},
            {"Kim": "9"},
        ),
    ],
)
def test_the_mark_goes_to_the_right_student_on_the_right_scale(roster, column, totals, marks):
    out, written = graded(roster, column, totals)
    assert written == marks, out
    assert {float(row["total"]) for row in grades().values()} == set(totals.values())


@pytest.mark.parametrize(
    ("roster", "column", "file", "cause"),
    [
        (worksheet(), "Grade", f"Kim Roe_2{M}lab.py", "on the roster the id 2 is Lou Poe"),
        (worksheet(), "Grade", f"Ash_2{M}lab.py", "does it name the groups?"),
        (worksheet(), "Grade", f"Kim Roe_9{M}lab.py", "cannot be matched"),
        (CANVAS.format(10), "Lab", "team4_21_5_lab.py", "the id 21 is Roe, Kim"),
        (GRADEBOOK, "Lab 8", f"Participant_2{M}lab.py", "grading worksheet"),
        (GRADEBOOK, "Lab 8", f"Kim Roe Smith_7{M}lab.py", "grading worksheet"),
    ],
)
def test_a_file_in_doubt_gets_no_mark_and_is_listed(roster, column, file, cause):
    out, marks = graded(roster, column, {file: 50})
    assert marks is None and "matches none of the files" in out and cause in out
    assert out.count("\n") == 1 and not Path("out").exists()
    out, marks = graded(roster, column, {file: 50, "Lou Poe.py": 0})
    assert marks == {"Lou": "0"} and cause in out
    assert any(cause in row["note"] for row in grades().values())


@pytest.mark.parametrize(
    ("roster", "column"),
    [
        (worksheet(most="Fail\nPass\nMerit"), "Grade"),
        (
            worksheet("Kennung,Voller Name,Stand,Gruppe,Note,Skala", "Teilnehmer", "Nein\nJa"),
            "Note",
        ),
        (worksheet(most="20,000"), "Grade"),
        (CANVAS.format(0), "Lab 8"),
        (CANVAS.format(10), "Current Score"),
    ],
)
def test_a_maximum_that_is_no_number_is_refused(roster, column):
    out, marks = graded(roster, column, {"Kim Roe.py": 50})
    assert marks is None and "not one number above 0" in out and out.count("\n") == 1


def test_it_says_what_the_totals_are_out_of():
    assert "out of 20, as the roster says" in graded(worksheet(), "Grade", {"Kim Roe.py": 5})[0]
    assert (
        "no maximum, so the totals in gradebook.csv are out of 100"
        in graded(GRADEBOOK, "Lab 8", {})[0]
    )


def test_a_group_shares_one_feedback_and_is_not_called_a_copy():
    graded(worksheet(), "Grade", {f"Oak_2{M}lab.py": 50})
    assert {name: row["note"] for name, row in grades().items()} == dict.fromkeys(
        ["Kim Roe", "Max Doe"], "Marked with the group Oak."
    )
    [feedback] = Path("out/feedback").iterdir()
    assert feedback.name.startswith("Oak_2_") and feedback.read_text("utf-8").startswith("Oak\n")


@pytest.mark.parametrize("wrong", ["lab_old.py", "lab_backup.py", "old/lab.py", "lab-2.py", "a.py"])
def test_the_best_of_a_students_files_counts_whatever_its_name(wrong):
    totals = {f"Kim Roe_1{M}lab.py": 90, f"Kim Roe_1{M}{wrong}": 10}
    totals |= {f"Lou Poe_2{M}lab.py": 10, f"Lou Poe_2{M}{wrong}": 90}
    assert graded(worksheet(), "Grade", totals)[1] == {"Kim": "18", "Lou": "18"}
    kim, lou = grades().values()
    assert kim["file"].endswith(f"{M}lab.py") and f"{wrong} (10)" in kim["note"]
    assert lou["file"].endswith(wrong) and f"{M}lab.py (10)" in lou["note"]
    out = command(f"check 'class/Lou Poe_2{M}'")[1]
    assert "Total: 90 of" in out and f"the best counts: {wrong}" in out


def test_five_files_that_differ_are_marked_and_the_rest_are_named():
    totals = {f"Kim Roe_1{M}copy{n}.py": 1 for n in range(9)}
    totals |= {f"Kim Roe_1{M}version{n}.py": n for n in range(2, 8)}
    assert graded(worksheet(most=100), "Grade", totals)[1] == {"Kim": "5"}
    note = grades()["Kim Roe"]["note"]
    assert note.count(".py (") == 4 and "version7.py" in note.partition("Only the 5")[2]


def test_a_student_with_only_a_table_has_a_row_and_the_roster_has_none():
    tables = ["cy/results.csv", "dee.xlsx", "eve_5_6_results.csv", "fay/worksheet.md", "roster.csv"]
    put(dict.fromkeys([*tables, "worksheet.md"], "") | {"list.csv": "Name\nann\n"})
    put({"ann/lab.py": f"# 9\n{ANSWERS}"})
    command("grade class --roster class/list.csv")
    assert list(grades()) == ["ann", "cy/results", "dee", "eve", "fay/worksheet"]
