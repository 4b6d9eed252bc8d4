"""Nobody is lost: whose file is which, with and without a roster. No code is run."""

import io
import random
from pathlib import Path

from lab_helpers import FIRST_TWO, notebook, put, zipped
from lecture08.errors import LessonError
from lecture08.lab import handed_in, matching, submissions, words
from lecture08.lab.roster import Roster

import openpyxl
import pytest

ONE_TASK = FIRST_TWO[: FIRST_TWO.index("def grid")]


def contents_for(name):
    """A helper module is empty. Any other file holds answers, which differ by a comment."""
    code = f"import helpers\n{FIRST_TWO}# {name}"
    if "ipynb" in name:
        return notebook(code)
    return "" if "helpers" in name else code


def submissions_in(files, roster=None):
    """Return the submissions in a zip. `files` has names and contents, or only names."""
    if not isinstance(files, dict):
        files = {name: contents_for(name) for name in files}
    Path("class.zip").write_bytes(zipped(files))
    listed = handed_in.files_in(Path("class.zip"))
    matches = {}
    if roster:
        put({"roster.csv": roster}, ".")
        matches = matching.matches(Roster(Path("roster.csv"), None), listed)
    return submissions.submissions_of(listed, matches)


@pytest.mark.parametrize(
    ("files", "students"),
    [
        ("sectionA/ann.py sectionA/bob.py sectionB/cy.py", "sectionA/ann sectionA/bob sectionB/cy"),
        ("lab_8_2026001_ada.py lab_8_2026002_bo.py", "lab_8_2026001_ada lab_8_2026002_bo"),
        ("submissions/ada/lab.py submissions/bo/lab.py roster.csv", "ada bo"),
        ("ada/homework/lab.py ada/homework/worksheet.md bo/homework/lab8.ipynb", "ada bo"),
        ("ada/mine.py ada/report.pdf bo/mine.py cy/report.pdf", "ada bo cy/report"),
        ("ada/lab.py ada/lab.ipynb ada/helpers.py ada/figures/a.png bo/lab.py", "ada bo"),
        ("ann.py ann.pdf bob.docx helpers.py", "ann bob"),
        ("li_ming_2.py 2026_101_li.py", "2026_101_li li_ming_2"),
        ("ada_1_90_lab.py ada_1_91_report.pdf bo_LATE_2_92_lab-1.py cy_3_text.html", "ada bo cy"),
        ("anon_Ab3dE_90210_lab.py", "anon_Ab3dE"),
        ("w/李明_4_assignsubmission_file/a.py w/李明_4_assignsubmission_file/b.py", "李明"),
        ("Li_4_assignsubmission_file_lab.py Li_5_assignsubmission_file_/lab.py", "Li Li"),
        ("L_ann_attempt_1_lab.py L_ann_attempt_1.txt", "L_ann_attempt_1_lab"),
    ],
)
def test_who_gets_a_row(files, students):
    assert [row.student for row in submissions_in(files.split())] == students.split()


def test_no_file_that_defines_a_task_is_ever_merged_on_a_guess():
    rng = random.Random(0)
    folders = "", "a/", "a/b/", "lab/", "x_1_2_y/", "a/lab 8/"
    names = ["lab", "ann", "ann_2", "lab_8_1_a", "lab_8_2_b", "ann_1_5_lab", "ann_1_6_lab"]
    for _ in range(50):
        files = {f"{rng.choice(folders)}{rng.choice(names)}.py" for _ in range(rng.randint(1, 9))}
        rows = submissions_in([*files, "a/notes.pdf"])
        assert {row.file.path for row in rows} >= files
        assert len({(row.student, row.id) for row in rows}) == len(rows)


def test_rows_that_may_be_one_student_say_so():
    files = "ann.py;ann (1).py;bo/lab.py;bo/old/try.py;cy_1_5_lab.py;cy_1_6_a.py;s1.py;s2.py"
    noted = [row.file.path for row in submissions_in(files.split(";")) if row.notes]
    assert sorted(noted) == sorted(files.split(";")[:6])


def test_of_one_name_the_file_with_answers_is_marked():
    stub = words.starter(words.text_in("en"))
    [ann] = submissions_in({"ann/lab.py": stub, "ann/lab.ipynb": notebook(stub, ONE_TASK)})
    assert ann.file.path == "ann/lab.ipynb"


ROSTER = """Class list
Last Name,First Name,Username,Student ID,Lab 8
One,Ada,aone,0010101,
O'Neil-Díaz,Bo,#bo2,8,
Lee,Ann,ann@example.org,303.0,
Lee Smith,Ann,als,304,
Li,Ming,ml1,305,
Li,Ming,ml2,306,
ใจดี,สมชาย,sj,307,
张,三,zs,308,
"""


def test_a_roster_claims_the_files_in_whose_paths_a_student_stands_whole():
    owners = {
        "aone_attempt_2026-03-02-10-15-07_lab.py": "0010101",
        "oneil-diazbo_LATE_77_901_lab.py": "8",
        "Ann Lee/lab.py": "303",
        "Ann Lee Smith/lab.py": "304",
        "Ming Li/lab.py": "",
        "Ming Li 306/lab.py": "306",
        "ใจดีสมชาย_55_902_lab.py": "307",
        "2026张三.py": "308",
        "aone2.py": "",
        "3030.py": "",
        "Ann Other.py": "",
        "303 and 304.py": "",
    }
    ids = {}
    for row in submissions_in([f"Lab 8_{name}" for name in owners], ROSTER):
        ids[row.file.path.removeprefix("Lab 8_")] = row.on_roster.id if row.on_roster else ""
    assert ids == owners


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("L_aone_attempt_2026-03-02-10-15-07_z.py", "L_aone_attempt_2026-03-10-09-00-00_a.py"),
        ("1-5 - Ada One - Mar 2, 2026 1015 AM/lab.py", "1-5 - Ada One - Mar 2, 2026 105 PM/lab.py"),
        ("1-5 - Ada One - Mar 30, 2026 915 AM/lab.py", "1-5 - Ada One - Apr 1, 2026 915 AM/lab.py"),
        ("oneada_10101_99_lab.py", "oneada_LATE_10101_100_lab-1.py"),
    ],
)
def test_the_latest_attempt_counts(earlier, later):
    [ada] = submissions_in({earlier: FIRST_TWO, later: ONE_TASK, "aone.txt": "A receipt"}, ROSTER)
    assert (ada.student, ada.file.path) == ("One Ada", later)


def test_two_people_in_moodle_stay_two_though_the_roster_has_one_name():
    files = [f"Ada One_{id}_assignsubmission_file_/lab.py" for id in (41, 42)]
    rows = submissions_in(files, "Identifier,Full name,Grade\nParticipant 42,Ada One,\n")
    assert [(row.id, bool(row.on_roster)) for row in rows] == [("41", False), ("42", True)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize(
    "layout",
    [
        "姓名,学号,Lab\n张三,1,{}\n李四,2,55\n",
        '"Name"\t"ID"\t"Lab [Total Pts: 100] |7"\r\n"张\t三"\t"1"\t"{}"\r\n"李四"\t"2"\t""',
        'Marks\n\nName;Note;Lab;End\n"张三";"two\nlines; ""so""";{};#\n\n李四;=1;7,5;#\n王五;;;#\n',
        "Username,Lab Points Grade <Numeric>,End-of-Line Indicator\n#张三,{},#\n#李四,,#\n",
    ],
)
def test_a_gradebook_changes_only_in_the_marks(layout, encoding):
    put({"roster.csv": layout.format("").encode(encoding)}, ".")
    roster = Roster(Path("roster.csv"), "lab")
    assert roster.with_marks({roster.students[0]: 90}, 100) == layout.format(90).encode(encoding)


def test_a_short_row_is_filled_and_a_workbook_becomes_csv():
    put({"short.csv": "Name,ID,Quiz,Lab\nAda,1\nBo,2,3,4\nCy,3,3,4\n"}, ".")
    book = openpyxl.Workbook()
    raw = io.BytesIO()
    for row in ["Name", "ID", "Quiz", "Lab"], ["Ada", 1], ["@Bo", 2, -3, "-"]:
        book.active.append(row)
    book.save(raw)
    put({"book.xlsx": raw.getvalue()}, ".")
    for name, second in ("short.csv", "Bo,2,3,4"), ("book.xlsx", "'@Bo,2,-3,-"):
        roster = Roster(Path(name), "Lab")
        lines = roster.with_marks({roster.students[0]: 90}, 100).decode().splitlines()
        assert lines[1:3] == ["Ada,1,,90", second]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("Quiz,Lab\n1,2\n", "who a student is"), ("ID,Lab 1,Lab 2\n1,,\n", "several columns")],
)
def test_a_roster_that_will_not_do_names_the_cause(text, cause):
    put({"roster.csv": text}, ".")
    with pytest.raises(LessonError, match=cause):
        Roster(Path("roster.csv"), "Lab")
