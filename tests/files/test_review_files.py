"""--data: files as people save them give the clean file's result, or an error that says why."""

import csv
import io
import json
import random
from pathlib import Path

import toy_reviews
from helpers import TINY, ids, made_up_reviews
from lecture08.chapters.reviews.knobs import ReviewKnobs
from lecture08.errors import LessonError
from lecture08.files import review_file, reviews, tables

import openpyxl
import pytest

ROWS = made_up_reviews()


def text_of(rows, header=("text", "label"), **dialect):
    """Return the rows as the text of a CSV file."""
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows([header, *rows] if header else rows)
    return buffer.getvalue()


def read(content, text="", label=""):
    Path("r.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return review_file.read("r.csv", text, label, toy_reviews.tokenize)


def expected(rows):
    return [(" ".join(toy_reviews.tokenize(text)), label) for text, label in rows]


def labelled(*names):
    """Return the reviews with these labels in turn."""
    return [(text, names[i % len(names)]) for i, (text, _) in enumerate(ROWS)]


def with_stray_quotes(before, after=()):
    """Return the reviews, with a quote before or after the text in the rows with these indices."""
    rows = []
    for i, (text, label) in enumerate(ROWS):
        if i in before:
            text = '"' + text
        if i in after:
            text += '"'
        rows.append((text, label))
    return rows


FORMS = {
    "clean": text_of(ROWS),
    "semicolons": text_of(ROWS, delimiter=";"),
    "semicolons, no header": text_of(ROWS, None, delimiter=";"),
    "tabs": text_of(ROWS, delimiter="\t"),
    "no header": text_of(ROWS, None),
    "all quoted": text_of(ROWS, quoting=csv.QUOTE_ALL),
    "all quoted tabs": text_of(ROWS, quoting=csv.QUOTE_ALL, delimiter="\t"),
    "old Mac lines": text_of(ROWS, lineterminator="\r"),
    "label first": text_of([row[::-1] for row in ROWS], ("LABEL", "Review Text")),
    "index column": text_of([(i, *row) for i, row in enumerate(ROWS)], ("", "a", "b")),
    "identifiers": text_of([(f"id{i}", *row) for i, row in enumerate(ROWS)], None),
    "title": "Reviews of March\n\n" + text_of(ROWS),
    "title with a separator": "Reviews, 2026\n,\n" + text_of(ROWS),
    "title that names a column": "Reviews, March\n" + text_of(ROWS),
    "title, no header": "Reviews of March\n" + text_of(ROWS, None),
    "Excel's sep line": "sep=;\n" + text_of(ROWS, delimiter=";"),
    "empty rows": text_of(ROWS).replace("\r\n", "\r\n,\r\n\r\n"),
    "trailing separator": text_of(ROWS).replace("\r\n", ",\r\n"),
    "line breaks": text_of([(t.replace(", ", ",\n"), y) for t, y in ROWS]),
    "line breaks, tabs": text_of([(t.replace(", ", "\n"), y) for t, y in ROWS], delimiter="\t"),
    "stray quotes": "".join(
        f"{t}\t{y}\n" for t, y in with_stray_quotes(before=range(0, len(ROWS), 7))
    ),
    "quotes that pair across rows": "".join(
        f"{t}\t{y}\n" for t, y in with_stray_quotes(before=[3], after=[9])
    ),
    "U+0085": text_of([(t.replace(", ", "\x85"), y) for t, y in ROWS], delimiter="\t"),
    "letter case": text_of(labelled("neg", "pos", "NEG", "Pos")),
    "any two words": text_of(labelled("meh", "wow")),
    "stars": text_of(labelled("1", "5", "2.0", "4.0")),
    "HTML": text_of(
        [(f'<p class="a">{t}</p>'.replace(", ", "<br /><BR>&nbsp;"), y) for t, y in ROWS]
    ),
    "escaped HTML": text_of([(t.replace(", ", "&lt;br&gt;&#33;"), y) for t, y in ROWS]),
    "JSON lines": "".join(
        json.dumps({"reviewerID": f"R{y}{t[6]}", "reviewText": t, "overall": 1.0 + 4 * y}) + "\n"
        for t, y in ROWS
    ),
    "two stray quotes": "label,text\n"
    + "".join(f"{y},{t.replace(',', '')}\n" for t, y in with_stray_quotes(before=[9], after=[19])),
    "two files joined": text_of(ROWS[:30]) + text_of(ROWS[30:]),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms(form):
    found, facts = read(FORMS[form])
    assert found == expected(ROWS)
    assert (facts["rows"], facts["counts"], facts["dropped"]) == (60, [30, 30], {})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("chinese", [False, True])
def test_encodings(encoding, chinese):
    rows = made_up_reviews(chinese=chinese)
    content = text_of([(text, ["差评", "好评"][y]) for text, y in rows], ("评论", "标签"))
    found, facts = read(content.encode(encoding))
    assert (found, facts["classes"]) == (expected(rows), ["差评", "好评"])


def test_windows_1252_keeps_its_accents():
    rows = [
        (f"{text}, and it’s from the café" if i % 9 == 0 else text, y)
        for i, (text, y) in enumerate(ROWS)
    ]
    found, _ = read(text_of(rows).encode("cp1252"))
    assert found == expected(rows) and found[0][0].endswith("it's from the café")


def test_a_workbook():
    book = openpyxl.Workbook()
    saved = io.BytesIO()
    for row in [("March",), (), ("Review", "Stars"), *labelled(1, 5.0)]:
        book.active.append(row)
    book.save(saved)
    assert read(saved.getvalue())[0] == expected(ROWS)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("काम कीमी, कम!", ["काम", "कीमी", "कम"]),
        ("ไม่ดี", ["ไม่ดี"]),
        ("cafe\u0301 don’t ❤\ufe0f 好吃", ["café", "don't", "好", "吃"]),
    ],
)
def test_marks_stay_in_their_words(text, words):
    assert toy_reviews.tokenize(text) == words


def test_what_only_looks_like_html_is_kept():
    found, _ = read(text_of([("I <3 it, as 2<x and y>1 at R&D", 1), *ROWS]))
    assert found[0][0] == "i 3 it as 2 x and y 1 at r d"


def test_dropped_rows_are_counted_by_reason():
    extra = [("so so", 3), ("?!", 5), ("no label", "N/A"), (ROWS[0][0].upper(), 1)]
    extra += [("mixed feelings", 1), ("Mixed feelings!", 5), ("long " * 500, 5)]
    found, facts = read(text_of(labelled(1, 5) + extra))
    assert facts["dropped"] == dict(neutral=1, no_text=1, no_label=1, duplicate=1, conflict=2)
    assert (facts["rows"], len(found), facts["shortened"]) == (67, 61, 1)
    assert len(found[-1][0].split()) == review_file.MAX_TOKENS


def test_a_first_row_with_no_label_is_not_taken_for_a_title():
    assert read(text_of([("Loved this place.", ""), *ROWS], None))[1]["dropped"] == {"no_label": 1}


def test_ambiguous_columns_are_named_and_can_be_chosen():
    content = text_of([(t, t[::-1], y, 1 - y) for t, y in ROWS], ("pros", "cons", "mine", "yours"))
    with pytest.raises(LessonError, match=r"--text-column from: 1 \(pros\), 2 \(cons\)"):
        read(content)
    with pytest.raises(LessonError, match=r"--label-column from: 3 \(mine\), 4 \(yours\)"):
        read(content, "PROS")
    with pytest.raises(LessonError, match="no text column called 'body'"):
        read(content, "body")
    assert read(content, "pros", "3")[0] == expected(ROWS)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "too few rows"),
        ("# March\n" + FORMS["JSON lines"], "line 1 is not one JSON object"),
        (text_of(ROWS[:10]), "too few rows"),
        (text_of(ROWS[:20] * 3), "too few usable rows"),
        (text_of(labelled("pos")), "only one class"),
        (text_of(labelled(1), None), "only one class"),
        (text_of(labelled("pos", "neg", "spam")), "3 different labels"),
        (text_of([*ROWS, ("a typo here", "l")]), "'l' on line 62"),
        (text_of([("a typo here", "l"), *ROWS]), "'l' on line 2"),
        (text_of([("A typo in the first row.", "l"), *ROWS], None), "'l' on line 1"),
        (
            text_of([*labelled(1, 2, 3, 4, 5), ("too good", 11)], ("text", "stars")),
            "'11' on line 62",
        ),
        (text_of(labelled("")), "no labels.*each row should hold"),
        ("".join(f"Dish {i} was cold{', sadly' * (i % 3)}\n" for i in range(60)), "no labels"),
        (text_of([(t, t[::-1]) for t, _ in ROWS], ("review", "reply")), "no labels"),
        (text_of([(i / 7, i / 99) for i in range(9)], ("lr", "val_acc")), "lecture08 audit r.csv"),
        (
            text_of([(i / 7, i, "ab"[i % 2]) for i in range(90)], ("size error", "age", "kind")),
            "needs a column of text; lesson 09",
        ),
        (
            text_of([(i, f"{{'C': {i}}}", 0.5) for i in range(60)], ("param_C", "params", "score")),
            "lecture08 audit r.csv",
        ),
        (text_of(ROWS[:39]) + '"A 27" screen, sadly, broke",0\n' + text_of(ROWS, None), "line 41"),
        (text_of([(i, i % 2) for i in range(60)]), "no text column"),
        (text_of([("", i % 2) for i in range(60)]), "no text column"),
        (text_of(ROWS) + "good, really,1\n", "line 62 has 3 cells"),
        (random.Random(0).randbytes(3000) + b"\0\0", "is not text"),
    ],
    ids=lambda value: value[:20] if len(value) < 30 else "",
)
def test_unusable_files(content, cause):
    with pytest.raises(LessonError, match=cause):
        read(content)


def test_a_file_past_the_limit_is_refused():
    with pytest.raises(LessonError, match="200 MB"):
        with open("r.csv", "wb") as file:
            file.truncate(tables.MAX_BYTES + 1)
        review_file.read("r.csv", "", "", toy_reviews.tokenize)


@pytest.mark.parametrize("seed", range(20))
def test_splits_are_disjoint_stratified_and_seeded(seed):
    rng = random.Random(seed)
    n = rng.randrange(40, 400)
    rare = rng.randrange(4, n - 3)
    data = [(f"review {i}", int(i < rare)) for i in range(n)]
    parts = review_file.split(data, (500, 1000, 2000), seed)
    assert sorted(review for part in parts for review in part) == sorted(data)
    for part in parts:
        positives = sum(label for _, label in part)
        assert 0 < positives < len(part)
        assert abs(positives - len(part) * rare / n) <= 1.5
    assert parts == review_file.split(data[::-1], (500, 1000, 2000), seed)


def test_the_vocabulary_comes_from_the_training_part_alone():
    read(text_of(ROWS))
    data = reviews.load(ReviewKnobs(data="r.csv"), toy_reviews)
    for part, unknown in ((data.train, 0), (data.test, 1)):  # each review has a number of its own
        assert {data.vocab.encode(text).count(toy_reviews.UNKNOWN) for text, _ in part} == {unknown}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("number", "flags", "said"),
    [("03", TINY, "no_ceiling"), ("04", TINY, "held_out_pool"), ("06", "--quick", "no_ceiling")],
)
def test_lessons_run_on_a_file_and_its_text_stays_text(lesson, capsys, number, flags, said):
    read(text_of(labelled("[red]{x}", "\x1b[2j$a$")))
    found = lesson(number, f"{flags} --data r.csv")
    assert found["results"]["data"]["rows"] == 60
    assert {"file_read", "file_split", said} <= set(ids(found)) - {"ceiling", "fresh_pool"}
    out = capsys.readouterr().out
    assert "[red]{x}" in out and "\x1b" not in out


@pytest.mark.parametrize("english", [30, 3000])
def test_gbk_that_starts_in_english(english):
    text = text_of(
        [("text", "label"), *made_up_reviews(english), *made_up_reviews(2, chinese=True)]
    )
    assert tables.as_text(text.encode("gbk")) == text


def saved_book(change):
    """Return the bytes of a workbook of reviews, after `change` has been applied to it."""
    book = openpyxl.Workbook()
    for row in [("text", "label"), *made_up_reviews()]:
        book.active.append(row)
    change(book)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def test_a_workbook_left_open_on_a_chart_or_formatted_to_its_last_column():
    def open_on_a_chart(book):
        book.create_chartsheet(index=0).add_chart(openpyxl.chart.BarChart())
        book.active = 0

    def format_far_out(book):
        book.active["XFD5"].number_format = "0.00"

    clean = tables.workbook(saved_book(lambda book: None))
    assert len(clean) == 61
    for change in (open_on_a_chart, format_far_out):
        assert tables.workbook(saved_book(change)) == clean


def test_a_stray_value_in_the_last_column_is_named():
    with pytest.raises(LessonError, match="row 5 beyond the limit"):
        tables.workbook(saved_book(lambda book: book.active.cell(5, 16_384, "x")))
