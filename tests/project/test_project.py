"""`lecture08 project`, and the tune.py that it writes."""

import ast
import csv
import io
import os
import re
import runpy
import signal
import subprocess
import sys
import textwrap
import time
import tokenize
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

from helpers import ENV, ROOT, edit
from lab_helpers import command
from lecture08.audit import audit
from lecture08.chapters.tuning_a_network.report import USUAL_RANGES
from lecture08.project import comparison, task
from lecture08.show import markdown, sentences
from lecture08.show.sentences import plain

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from pytest import approx
from scipy import sparse
from sklearn import metrics

MANUAL = (ROOT / "docs" / "project.md").read_text("utf-8")
EXAMPLES = re.findall(r"```python\n(.*?)```", MANUAL, re.S)
PYTORCH, MACRO_F1, REGRESSION, ITS_SETTINGS, FINAL_MODEL = EXAMPLES

# Its first column numbers the rows, so the file `seen` can record which rows it was shown.
LINE = """
import os, time
import numpy as np

def load():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=300)
    return np.c_[np.arange(300), rng.normal(size=(300, 2)) + y[:, None]], y

def train(config, x, y, seed, device):
    if config["hidden"] % 2 and os.path.exists("crash"):
        raise MemoryError("too large")
    weights = np.random.default_rng(seed).normal(size=2)
    def predict(rows):
        with open("seen", "a") as file:
            print(*rows[:, 0].astype(int), file=file)
        return ((rows[:, 1:] - 0.5) @ weights > 0).astype(int)
    while True:
        time.sleep(float(os.environ.get("PAUSE", 0)))
        weights = weights + 50 * config["lr"] * (2 * y - 1) @ (x[:, 1:] - 0.5) / len(x)
        yield predict
"""


@pytest.fixture(autouse=True)
def project(monkeypatch):
    assert command("project .")[0] == 0
    Path("model.py").write_text(LINE)
    edit(Path("tune.py"), "EPOCHS = 15", "EPOCHS = 4")
    monkeypatch.syspath_prepend(".")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(task, "RESAMPLES", 30)
    yield
    sys.modules.pop("model", None)


def tune(line):
    """Run tune.py in this process."""
    sys.modules.pop("model", None)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", ["tune.py", *line.split()])
        patch.setattr("lecture08.show.plotting.Figures.render", lambda *_: b"")
        return runpy.run_path("tune.py", run_name="__main__")


def report():
    tune("report")
    return Path("report.md").read_text("utf-8")


def rows():
    with open("trials.csv", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def rows_seen():
    return set(map(int, Path("seen").read_text().split()))


def put_settings(code):
    edit(Path("tune.py"), "# ---- Training", f"{code}\n# ---- Training")


def the_sets(scope):
    x, y = sys.modules["model"].load()
    return scope["split"](y, np.asarray(scope["groups_of"](x, y)))


def test_nothing_is_overwritten():
    assert command("project .")[1].count("kept") == 2 and Path("model.py").read_text() == LINE


def test_a_search_begins_with_the_defaults_and_never_sees_the_test_set():
    scope = tune("search --trials 8")
    train, val, test = the_sets(scope)
    assert [len(train), len(val), len(test)] == [180, 60, 60] and rows_seen() == set(val)
    first, *others = rows()
    assert {name: float(first[f"params_{name}"]) for name in scope["DEFAULTS"]} == scope["DEFAULTS"]
    assert len({row["seed"] for row in others}) == len({row["params_lr"] for row in others}) == 7

    x, y = sys.modules["model"].load()
    for row in rows():
        config = {"lr": float(row["params_lr"]), "hidden": 2}
        epochs = sys.modules["model"].train(config, x[train], y[train], int(row["seed"]), "cpu")
        by_hand = [np.mean(next(epochs)(x[val]) == y[val]) for _ in range(4)]
        best = max(by_hand)
        assert (float(row["val_score"]), int(row["best_epoch"])) == (best, by_hand.index(best) + 1)
        assert float(row["val_stderr"]) == approx(np.sqrt(best * (1 - best) / 60), rel=0.45)

    results = audit("trials.csv", show=False)
    assert results["tied"] is not None and len(results["hyperparameters"]) == 4
    assert results["best"]["score"] == max(float(row["val_score"]) for row in rows())


@pytest.mark.parametrize("flags", ["", "--sampler tpe --halving"])
def test_a_search_goes_on_without_repeats(flags):
    tune(f"search --trials 7 {flags}")
    before = rows()
    tune(f"search --trials 14 {flags}")
    assert rows()[:7] == before and len({row["params_lr"] for row in rows()}) == 14
    assert any(row["state"] == "PRUNED" for row in rows()) == bool(flags)


def test_a_crash_costs_only_its_trial(capsys):
    Path("crash").touch()
    for _ in range(5):
        with suppress(MemoryError):  # after five in a row
            tune("search --trials 10")
    assert len(rows()) == 10 and all(int(row["params_hidden"]) % 2 == 0 for row in rows())
    assert "MemoryError: too large" in capsys.readouterr().out
    assert re.search(r"Another \d+ crashed", report())


def start(trials, pause):
    line = [sys.executable, "tune.py", "search", "--trials", str(trials)]
    return subprocess.Popen(line, env=ENV | {"PAUSE": pause, "PYTHONPATH": str(ROOT)})


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="needs signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_the_defaults_run_once_after_they_were_stopped(stop):
    process = start(5, pause="0.5")
    while not Path("seen").exists() and process.poll() is None:
        time.sleep(0.02)
    process.send_signal(getattr(signal, stop))
    assert process.wait() != 0
    tune("search --trials 5")
    assert len(rows()) == 5 and [row["params_lr"] for row in rows()].count("0.001") == 1


@pytest.mark.slow
def test_two_terminals_share_one_search():
    assert [process.wait() for process in [start(12, "0.02"), start(12, "0.02")]] == [0, 0]
    tune("search --trials 12")
    rates = [row["params_lr"] for row in rows()]
    assert len(rates) == len(set(rates)) and len(rates) in (12, 13) and "0.001" in rates


def test_other_ranges_are_a_further_round():
    tune("search --trials 4")
    edit(Path("tune.py"), "1e-4, 0.1, log=True", "1, 2")
    edit(Path("model.py"), "def load():", 'def load():  # a comment\n    """And a docstring."""')
    tune("search --trials 7")
    assert [row["round_id"] for row in rows()] == list("1111222")
    assert "In round 2 we drew 3 configurations at random, from these ranges: lr 1–2," in report()


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("model.py", "50 *", "51 *"),
        ("helper.py", "1", "2"),
        ("shift.txt", "0", "0.1"),
        ("tune.py", "= metrics.accuracy_score", "= metrics.f1_score"),
        ("tune.py", "EPOCHS = 4", "EPOCHS = 5"),
        ("tune.py", "random_state=0", "random_state=1"),
    ],
)
def test_another_task_is_neither_mixed_in_nor_lost(capsys, file, old, new):
    Path("helper.py").write_text("SIZE = 1")
    Path("shift.txt").write_text("0")
    edit(Path("model.py"), "+ y[:, None]", "+ y[:, None] + np.loadtxt('shift.txt')")
    edit(Path("model.py"), "\ndef train", "\ndef unused():\n    import helper\n\ndef train")
    tune("search --trials 3")
    before, text = rows(), Path(file).read_text("utf-8")
    edit(Path(file), old, new)
    tune("search --trials 2")
    assert len(rows()) == 2 and "start afresh" in capsys.readouterr().out
    Path(file).write_text(text, "utf-8")
    tune("search --trials 1")
    assert rows() == before and len(list(Path("history").glob("*.csv"))) == 2


def test_a_tasks_name_is_the_same_in_every_release():
    frame = pd.DataFrame({"a": [1.5, 2], "b": ["x", "y"]})
    assert task.name_of(frame, sparse.eye(2).tocsr(), [np.arange(2.0), "z", None]) == "90505cf8"
    tune("search --trials 1")
    assert [path.stem for path in Path("history").glob("*.csv")] == ["59d27edf"]


def test_the_report_has_the_scores_of_a_plain_loop():
    scope = tune("search --trials 6")
    text = report()
    train, val, test = the_sets(scope)
    x, y = sys.modules["model"].load()
    winner = max(rows(), key=lambda row: float(row["val_score"]))
    for name, rate, seeds in [
        ("Defaults", 0.001, range(5)),
        ("Winner", float(winner["params_lr"]), range(5, 10)),
    ]:
        tests = []
        for seed in seeds:
            epochs = sys.modules["model"].train(
                dict(lr=rate, hidden=2), x[train], y[train], seed, ""
            )
            right = np.array([next(epochs)(x) == y for _ in range(4)])
            tests.append(right[right[:, val].mean(axis=1).argmax(), test].mean())
        assert f"| {name} | {np.mean(tests):.4g} |" in text
    assert "An interval here" in text
    assert "never read dropout and weight_decay" in text and "looked at before" not in text
    assert all(Path(file).exists() for file in re.findall(r"\]\((.*?)\)", text))

    assert "looked at before" not in report()
    edit(Path("model.py"), "50 *", "60 *")
    tune("search --trials 3")
    assert "looked at before, for 1 other winner" in report()


def test_the_defaults_may_win():
    tune("search --trials 1")
    text = report()
    assert "No trial beat the defaults" in text and "An interval here" not in text


def test_rows_of_one_group_stay_together():
    edit(Path("tune.py"), "return np.arange(len(y))", "return x[:, 0] // 10")
    sets = the_sets(tune("search --trials 2"))
    assert sorted(len(set(rows // 10)) for rows in sets) == [6, 6, 18]
    assert "one group stayed in one set" in report()


def test_the_interval_holds_the_truth_when_rows_come_in_groups():
    """Two equal models, each of which gets whole groups right or wrong."""
    rng = np.random.default_rng(0)
    rows, groups = np.arange(200), np.arange(200) // 5
    made_up = SimpleNamespace(truth=np.ones(200), groups=groups, score=lambda t, p: np.mean(t == p))

    def side():
        usual = (rng.random(40) < 0.7)[groups]
        runs = usual ^ (rng.random((5, 200)) < 0.02)
        others = [task.Task.other_scores(made_up, run, rows) for run in runs]
        return comparison.Side({}, [], runs.mean(axis=1), np.mean(others, axis=0), set())

    gaps = [comparison.gap_between(side(), side()) for _ in range(60)]
    assert sum(gap["low"] < 0 < gap["high"] for gap in gaps) >= 51
    assert np.mean([gap["high"] - gap["low"] for gap in gaps]) == approx(0.39, rel=0.15)


@pytest.mark.slow
def test_the_manuals_regression():
    Path("model.py").write_text(REGRESSION)
    put_settings(ITS_SETTINGS)
    tune("search --trials 5")
    errors = [float(row["val_error"]) for row in rows()]
    assert min(errors) > 35 and max(errors) < 70
    assert f"the lowest validation mean_absolute_error, {min(errors):.4g}" in report()
    assert audit("trials.csv", show=False)["best"]["score"] == min(errors)


@pytest.mark.slow
def test_the_manuals_network():
    Path("model.py").write_text(PYTORCH)
    put_settings(f"{MACRO_F1}\nSCORE = macro_f1")
    tune("search --trials 4")
    assert max(float(row["val_score"]) for row in rows()) > 0.9 and "macro_f1" in report()


def test_the_manual_has_the_lessons_ranges():
    for row in USUAL_RANGES:
        assert f"| {plain(row['low'])} to {plain(row['high'])} |" in MANUAL


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("model.py", "yield predict", "return predict", "yields a function predict"),
        ("model.py", "yield predict", "yield weights", "must yield a function"),
        ("model.py", "> 0).astype(int)", "> 0)[:7]", "one class or number for each row"),
        ("model.py", "None]], y", "None]], y[1:]", "x has 300 rows, y has 299"),
        ("model.py", "None]], y", "None]], y + x_noise", "For a regression"),
        ("tune.py", "train)), val, test", "train)), val, val", "share no row"),
        ("tune.py", '"hidden": 16', '"hidden": int', "DEFAULTS may hold"),
    ],
)
def test_a_mistake_gets_one_line(capsys, file, old, new, cause):
    edit(Path(file), old, new.replace("x_noise", "rng.random(300)"))
    with pytest.raises(SystemExit, match="2"):
        tune("search --trials 2")
    assert cause in capsys.readouterr().err


def test_a_report_needs_a_search(capsys):
    with pytest.raises(SystemExit, match="2"):
        tune("report")
    assert "python tune.py search" in capsys.readouterr().err


@pytest.mark.parametrize("score", [metrics.r2_score, metrics.mean_squared_error])
def test_the_direction_is_found_by_trying(score):
    scope = tune("search --trials 1")
    x, y = sys.modules["model"].load()
    found = task.Task(
        sys.modules["model"], x, x[:, 1], scope["groups_of"], scope["split"], score, 1
    )
    assert found.higher_is_better == (score is metrics.r2_score)
    assert found.guessing(found.val) == approx(
        0 if found.higher_is_better else x[found.val, 1].var(), abs=0.1
    )


def test_a_model_that_only_guesses_is_called_that():
    edit(Path("tune.py"), '"lr": 1e-3', '"lr": 0.1')  # at which it learns
    edit(Path("model.py"), " + y[:, None]]", " + 3 * y[:, None] - 1]")
    tune("search --trials 4")
    assert "does not clearly beat guessing" not in report()
    edit(
        Path("model.py"), " + 3 * y[:, None] - 1]", "]"
    )  # The inputs now say nothing of the class.
    scope = tune("search --trials 4")
    _, y = sys.modules["model"].load()
    train, _, test = the_sets(scope)
    commonest = np.mean(y[test] == np.bincount(y[train]).argmax())
    assert f"does not clearly beat guessing, which scores {commonest:.4g} there" in report()


def test_the_next_ranges_can_be_pasted_and_the_final_model_trained():
    tune("search --trials 6")
    [ranges] = re.findall(r"```python\n(.*?)```", report(), re.S)
    script = Path("tune.py").read_text("utf-8")
    [old] = re.findall(r"    config = \{\n.*?    \}\n", script, re.S)
    edit(Path("tune.py"), old, textwrap.indent(ranges, "    "))
    tune("search --trials 8")
    assert [row["round_id"] for row in rows()] == ["1"] * 6 + ["2"] * 2
    scope = {}
    exec(FINAL_MODEL, scope)
    assert np.mean(scope["predict"](scope["x"]) == scope["y"]) > 0.65


def test_a_score_that_needs_numbers_says_so(capsys):
    edit(Path("model.py"), "y[:, None]], y", "y[:, None]], np.array(['ill', 'well'])[y]")
    put_settings("SCORE = metrics.roc_auc_score")
    with pytest.raises(SystemExit):
        tune("search")
    assert "classes as the numbers 0, 1" in capsys.readouterr().err


def test_in_chinese_only_the_words_differ():
    command("project zh --lang zh")
    command("project en")
    for english in sentences.load("comments_zh"):
        assert english in "".join(path.read_text("utf-8") for path in Path("en").glob("*.py"))
    for name in ("tune.py", "model.py"):
        english, chinese = (Path(lang, name).read_text("utf-8") for lang in ("en", "zh"))
        for token in tokenize.generate_tokens(io.StringIO(chinese).readline):
            if token.type == tokenize.COMMENT or token.string.startswith('"""'):
                assert re.search("[\u4e00-\u9fff]", token.string)
        kinds = [[type(n) for n in ast.walk(ast.parse(code))] for code in (english, chinese)]
        assert kinds[0] == kinds[1]
    Path("tune.py").write_bytes(Path("zh/tune.py").read_bytes())
    tune("search --trials 4")
    assert "可以直接粘贴的一段话" in report()


@pytest.mark.parametrize(
    "words",
    ["<b>x</b> &amp;", "*a* _b_ `c` ~~d~~", "[a](b) ![c](d)", "# a", "1. a", "- a", "a|b\\"],
)
def test_a_students_words_stay_text(words):
    parser = MarkdownIt().enable(["table", "strikethrough"])
    for written in (markdown.escaped(words), markdown.table(["h"], [[words]])):
        inline = [token for token in parser.parse(written) if token.type == "inline"][-1]
        assert [(child.type, child.content) for child in inline.children] == [("text", words)]
