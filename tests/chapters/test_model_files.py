"""Lessons 03, 04, 06 and 10 on a model file."""

import re
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import digits
from helpers import ENV, ROOT, edit, everything, ids, numbers, said, script
from lecture08.chapters.fair_comparison.contenders import settings
from lecture08.engine import model_data, model_file
from lecture08.engine import trials as engine
from lecture08.engine.model_data import Sizes
from lecture08.engine.model_trainer import ModelTrainer
from lecture08.errors import LessonError
from lecture08.files import catalogue

import numpy as np
import pytest
import torch
from pytest import approx

MANUAL = (ROOT / "docs" / "models.md").read_text("utf-8")
LESSONS = "03", "04", "06", "10"
# A linear classifier in NumPy, which trains in no time. Its classes are words, in unequal shares.
TINY = '''"""A line tells three fruits apart.

用直线区分三种水果。
"""
import numpy as np

NAMES = np.array(["apple", "fig", "pear"])
KNOBS = {"hidden_range": (1, 4), "grid_hidden": (1, 4), "hidden": (1, 4), "retrains": 4}


def load():
    rng = np.random.default_rng(0)
    y = rng.choice(3, 600, p=[0.6, 0.3, 0.1])
    return rng.normal(size=(600, 4)) + 2 * np.eye(3, 4)[y], NAMES[y]


def train(config, x, y, seed, device):
    used = config["hidden"]
    weights = 0.02 * np.random.normal(size=(used, 3))
    while True:
        batch = np.random.permutation(len(x))[:30]
        errors = x[batch, :used] @ weights - (y[batch, None] == NAMES)
        weights -= config["lr"] * config.get("step", 1) * x[batch, :used].T @ errors / 30
        yield lambda rows: NAMES[(rows[:, :used] @ weights).argmax(axis=1)]
'''
PREDICT = "NAMES[(rows[:, :used] @ weights).argmax(axis=1)]"


def tiny(*changes):
    Path("tiny.py").write_text(TINY, "utf-8")
    for old, new in changes:
        edit(Path("tiny.py"), old, new)
    return "--model tiny.py"


def trainer_of(model="tiny.py", resumable_to=0, **knobs):
    model_file.opened.cache_clear()
    return ModelTrainer(script("10")["Knobs"](model=model, device="cpu", **knobs), resumable_to)


@pytest.fixture(autouse=True)
def own_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    for name in ("mine", "steps"):
        sys.modules.pop(name, None)


def test_a_trial_is_what_a_plain_loop_gives():
    trainer = trainer_of("digits.py", train_size=100)
    config = dict(lr=0.3, hidden=4, dropout=0.2, weight_decay=0.01, optimizer="sgd")
    [trial] = trainer.train([config], epochs=5)
    x, y = digits.load()
    data = trainer.data
    train, dev, test = ([row for row, _ in part] for part in (data.train, data.dev, data.test))
    epochs = digits.train(config, x[train], y[train], trial["_seed"], "cpu")
    right = np.array([next(epochs)(x) == y for _ in range(5)])  # [epoch, row]
    assert trial["curve"] == approx(right[:, dev].mean(axis=1)) and trial["dev"] > 0.3
    best = right[trial["curve"].argmax()]
    assert list(trainer.score([trial], data.test)[0]) == list(best[test])
    assert trainer.accuracy(trial, data.train) == approx(best[train].mean())


@pytest.mark.parametrize("seed", range(30))
def test_the_sets_are_apart_and_each_has_every_class(seed):
    rng = np.random.default_rng(seed)
    counts = rng.integers(3, 10 ** rng.integers(1, 4), rng.integers(2, 8))
    labels = np.repeat(np.arange(len(counts)), counts)
    wanted = Sizes(*rng.integers(10, 1000, 3))
    sizes = model_data.fitted(wanted, len(labels), len(counts))
    parts = model_data.split(labels, sizes, seed)
    assert list(map(len, parts)) == list(sizes)
    assert len(set(np.concatenate(parts))) == sum(sizes) <= len(labels)
    if sum(wanted) <= len(labels) and wanted.train < 0.6 * len(labels):
        assert sizes == wanted
    for part in parts:
        in_part = np.bincount(labels[part], minlength=len(counts))
        assert in_part.min() > 0
        assert in_part == approx(counts * len(part) / len(labels), abs=len(counts) + 2)


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("number", LESSONS)
def test_no_sentence_is_about_another_model(lesson, no_figures, capsys, number, lang):
    quick = {"04": "--draws 50", "06": "--replays 100 --recorded 27"}.get(number, "")
    found = lesson(number, f"{tiny()} {quick} --lang {lang} --details --answers")
    assert not found["faults"] and not found["edited"]
    words = capsys.readouterr().out.replace(found["in_practice"], "") + everything(found)
    assert not re.findall("review|GRU|network|bag-of|word|toy|评论|网络|词袋", words)
    assert {"en": "A line tells three fruits apart.", "zh": "用直线区分三种水果。"}[lang] in words
    assert re.search("--hidden(-range)? 1 4", words)
    assert all("--model tiny.py" in exercise["command"] for exercise in found["exercises"])
    assert found["results"]["data"]["majority"] == approx(0.6, abs=0.05)
    assert found["knobs"].get("hidden_range", found["knobs"].get("hidden")) == [1, 4]


def test_what_the_model_never_reads_is_left_out(lesson, no_figures):
    found = lesson("03", f"{tiny()} --sweep 0 --hidden-range 2 3")
    assert "dropout, weight decay" in said(found, "unused") and "unequal_budgets" not in ids(found)
    grid = [trial for trial in found["results"]["trials"] if trial["method"] == "grid"]
    assert len({(trial["lr"], trial["hidden"]) for trial in grid}) == len(grid) > 8
    assert list(found["results"]["importance"]) == ["lr", "hidden"]
    assert found["knobs"]["hidden_range"] == [2, 3] and "--hidden-range 1" not in everything(found)
    assert found["results"]["baseline_test"] == found["results"]["data"]["majority"]


def test_a_model_with_one_hyperparameter(lesson, refused, no_figures):
    only_rate = lesson("03", tiny(('config["hidden"]', "3")))
    assert numbers(said(only_rate, "grid_has_room")) == [16] and "grid_filled" in ids(only_rate)
    assert "does the learning rate matter" in everything(only_rate)

    no_rate = 'config["lr"]', "0.1"
    only_size = lesson("03", f"{tiny(no_rate)} --details")
    assert "does the model size matter" in everything(only_size)
    assert "has no learning rate" in said(lesson("10", tiny(no_rate)), "no_rate")
    assert "reads none of" in refused("03", tiny(no_rate, ('config["hidden"]', "3")))


def test_the_sweep_has_the_searches_own_budget(lesson, no_figures):
    results = lesson("03", f"{tiny()} --sweep 8")["results"]
    assert results["fair"]["budget"] == len(results["trials"]) / 2


def test_a_misspelt_knob_is_named(lesson, no_figures, capsys):
    lesson("10", tiny(("KNOBS = {", 'KNOBS = {"lr_rnage": (1, 2), "grid_lr": (1, 2), ')))
    [warning] = [line for line in capsys.readouterr().err.splitlines() if "warning" in line]
    assert "'lr_rnage'; the nearest is 'lr_range'" in warning


def test_04_says_when_its_pool_is_too_small(lesson, no_figures):
    found = lesson("04", f"{tiny()} --draws 50")
    assert numbers(said(found, "small_pool"))[0] == found["results"]["data"]["test"] == 100
    assert "small_pool" not in ids(lesson("04", f"{tiny(('600', '6000'))} --draws 50"))


def test_a_trial_that_diverges_counts_as_guessing(lesson, no_figures):
    nan = PREDICT, f"np.full(len(rows), np.nan) if config['lr'] > 1e-4 else {PREDICT}"
    results = lesson("06", f"{tiny(nan)} --configs 1 --replays 2000")["results"]
    majority = results["data"]["majority"]
    tests = [each["test"] if each["status"] == "ok" else majority for each in results["trials"]]
    assert tests.count(majority) > 30
    assert results["replay"]["random"] == approx(np.mean(tests), abs=0.015)


def test_halving_goes_on_where_it_stopped(lesson, no_figures, capsys):
    counted = tiny(("        batch =", "        print('EPOCH')\n        batch ="))
    found = lesson("06", f"{counted} --recorded 27 --replays 100")
    assert capsys.readouterr().out.count("EPOCH") == 27 * 9 + 2  # and two of the first short trial
    assert not found["results"]["restarted"] and found["results"]["epochs"]["halving"] == 63

    configs = [{"lr": 0.01, "hidden": 3}, {"lr": 0.02, "hidden": 4}]
    resumed, whole = trainer_of(resumable_to=6, no_cache=True), trainer_of(no_cache=True)
    for epochs in (1, 3, 6):
        curves = [list(trial["curve"]) for trial in resumed.train(configs, epochs)]
    assert curves == [list(trial["curve"]) for trial in whole.train(configs, 6)]

    longer = lesson("06", f"{counted} --recorded 27 --replays 100 --max-epochs 12")
    assert longer["results"]["restarted"] and "trained again from the start" in everything(longer)


def test_a_model_with_no_epochs(lesson, refused, no_figures):
    once = tiny(("while True:", "for _ in range(1):"))
    assert "can be scored while it trains" in lesson("06", once)["takeaway"]
    assert {len(set(each["curve"])) for each in lesson("04", once)["results"]["trials"]} == {1}
    assert "never reads 'warmup'" in refused("06", f"{once} --warmup 3")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("def load(", "def read(", "needs a function load()"),
        ("seed, device", "seed", "needs a function train(config, x, y, seed, device)"),
        ("yield lambda", "return lambda", "returns a function; it must `yield predict`"),
        ("yield lambda rows:", "rows = x; yield", "yields a ndarray"),
        ("while True", "while False", "ends without `yield predict`"),
        (PREDICT, f"{PREDICT}[:7]", "gives 7 answers for 100 examples"),
        (PREDICT, "rows[:, :3]", "3 numbers for each example, such as probabilities"),
        (PREDICT, "np.full(len(rows), 0.7)", "gives probabilities"),
        (PREDICT, "np.ones(len(rows), int)", "gives 1; it must give classes as in y"),
        (", NAMES[y]\n", ", rng.normal(size=600)\n", "like a regression's target"),
        (", NAMES[y]\n", ", rng.integers(900, size=600)\n", "like a regression's target"),
        (", NAMES[y]\n", ", NAMES[y][1:]\n", "600 examples, but 599 classes"),
        (", NAMES[y]\n", ", np.eye(3)[y]\n", "one class an example"),
        (", NAMES[y]\n", ", ['fig'] * 600\n", "fewer than two"),
        (", NAMES[y]\n", ", ['plum', *NAMES[y][1:]]\n", "too few examples of class 'plum'"),
        (", NAMES[y]\n", ", [*y[1:], np.nan]\n", "no class for example 599"),
        (", NAMES[y]\n", "\n", "returns x, y"),
        ("KNOBS = {", "KNOBS = 3, {", "KNOBS as a dict"),
        ('config["hidden"]', "3", "'hidden'; --a and --b can compare what it reads: step"),
        ('"hidden": (1, 4)', '"hidden": (1, 900), "seeds": 1', "has KNOBS in which --seeds is 1"),
    ],
)
def test_a_file_that_breaks_the_contract_gets_one_line(refused, old, new, cause):
    assert cause in refused("10", tiny((old, new)))


def test_an_error_in_the_file_shows_its_own_line(lesson):
    with pytest.raises(ZeroDivisionError) as error:
        lesson("10", tiny(("0.02", "1 / 0")))
    assert error.traceback[-1].path.name == "tiny.py"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--model nothing.py", "nothing.py was not found"),
        ("--model tiny.py --data x.csv", "not both"),
        ("--model tiny.py --engine stacked", "cannot train a --model"),
        ("--model tiny.py --b momentum=0.9", "never reads 'momentum'"),
        ("--quick --b optimizer=sgd", "never reads 'optimizer'"),
        ("--b lr=0.1", "cannot set 'lr'"),
        ("--a dropout", "KEY=VALUE"),
        ("--a layers=two", "whole number"),
    ],
)
def test_bad_flags(refused, flags, cause):
    tiny()
    assert cause in refused("10", flags)


def test_any_two_settings_are_compared(lesson, no_figures):
    assert settings(["a=1e-3", "b=16", "c=sgd", "d=false"]) == dict(a=0.001, b=16, c="sgd", d=False)
    found = lesson("10", f"{tiny()} --a step=0.01 --b step=50")
    a, b = found["results"]["contenders"].values()
    assert (a, b) == ({"hidden": 4, "step": 0.01}, {"hidden": 4, "step": 50})
    assert found["results"]["shared"]["verdict"] == "b" and not found["edited"]
    assert "A has step = 0.01, and B has step = 50" in everything(found)
    gru = lesson("10", "--quick --b dropout=0.5")["results"]
    assert gru["contenders"]["b"] == {"hidden": 16, "dropout": 0.5} and gru["engine"] == "stacked"


def test_no_result_is_stale(monkeypatch):
    library = Path("site-packages").absolute()
    (library / "steps-1.dist-info").mkdir(parents=True)
    (library / "steps.py").write_text("SIZE = 1")
    monkeypatch.syspath_prepend(library)
    Path("mine.py").write_text("SIZE = 1")
    Path("size.txt").write_text("1")
    Path("shift.txt").write_text("0")
    top = "import os, mine, steps, numpy as np\nSIZES = np.loadtxt('size.txt'), steps.SIZE"
    top += "\nNAME = os.environ.get('FRUIT')"
    tiny(("import numpy as np", top), ("+ 2 *", "+ np.loadtxt('shift.txt') + 2 *"))

    def trained():
        trainer = trainer_of()
        trainer.train([{"hidden": 3}], 2)
        return trainer.trained

    assert (trained(), trained()) == (1, 0)
    for change in (
        lambda: edit(Path("tiny.py"), "0.02", "0.03"),
        lambda: Path("mine.py").write_text("SIZE = 22"),
        lambda: Path("size.txt").write_text("2"),
        lambda: Path("shift.txt").write_text("1"),
        lambda: monkeypatch.setenv("FRUIT", "fig"),
        lambda: (library / "steps-1.dist-info").rename(library / "steps-2.dist-info"),
    ):
        change()
        assert (trained(), trained()) == (1, 0)
    assert model_file.opened("tiny.py").module.mine.SIZE == 22
    edit(Path("tiny.py"), "    used =", "    np.loadtxt('size.txt')\n    used =")
    assert (trained(), trained()) == (1, 1)


@pytest.mark.slow
def test_a_helper_gives_the_same_trials(monkeypatch):
    monkeypatch.setattr(engine, "WORTH_HELP", 0)
    tiny(("    used =", "    import os; os.makedirs(f'began/{seed}', exist_ok=True)\n    used ="))
    configs = [{"hidden": 3, "lr": 0.01 * n} for n in range(1, 5)]
    shared = trainer_of(no_cache=True, jobs=2)
    train_here, here = shared.train_plain, []

    def after_the_helper(trial):
        here.append(trial)
        while not shared.pool.failed and len(list(Path().glob("began/*"))) < 3:
            time.sleep(0.05)
        return train_here(trial)

    monkeypatch.setattr(shared, "train_plain", after_the_helper)
    curves = [list(trial["curve"]) for trial in shared.train(configs, 3)]
    shared.pool.stop()
    alone = trainer_of(no_cache=True, jobs=1).train(configs, 3)
    assert curves == [list(trial["curve"]) for trial in alone] and len(here) == 1


def test_the_hardware_is_that_which_trained_each_trial(monkeypatch):
    tiny()
    trainer_of().train([{"hidden": 3}], 2)
    trainer = trainer_of()
    trainer.train([{"hidden": 3}], 2)
    trainer.hardware = "A GPU"  # as when the first trial that is not cached chooses the device
    assert trainer.summary()["hardware"] == "CPU"
    trainer.train([{"hidden": 4}], 2)
    assert trainer.summary()["hardware"] == "A GPU + CPU"

    def overflow(trial):
        raise torch.OutOfMemoryError("CUDA out of memory")

    monkeypatch.setattr(trainer, "train_plain", overflow)
    with pytest.raises(LessonError, match="--device cpu"):
        trainer.train([{"hidden": 2}], 2)


def test_a_course_has_one_model(lesson, refused, no_figures):
    Path("course").mkdir()
    tiny()
    shutil.move("tiny.py", "course")
    copy = shutil.copy(catalogue.script("10"), "course")
    Path("course/course.toml").write_text('model = "tiny.py"')
    assert lesson("10", "", copy)["results"]["data"]["model"] == "tiny.py"
    assert "model" not in lesson("10", "--quick --model ''", copy)["results"]["data"]
    Path("course/course.toml").write_text('model = "tinny.py"')
    assert "course.toml: model must name a file" in refused("10", "", path=copy)


@pytest.mark.slow
def test_the_page_of_such_a_course_is_about_its_model():
    tiny()
    for number in ("06", "10"):
        shutil.copy(catalogue.script(number), ".")
    shutil.copy(ROOT / "toy_reviews.py", ".")
    Path("course.toml").write_text('model = "tiny.py"\nlessons = ["10"]')
    line = [sys.executable, "-m", "lecture08", "handout", "--from", ".", "--quick"]
    subprocess.run(line, env=ENV, check=True)
    page = Path("out/handout-en.html").read_text("utf-8")
    assert "three fruits" in page and "0.005" in page
    assert "tell positive reviews" not in page and "test review" not in page


@pytest.mark.slow
def test_the_manuals_table_example(lesson, no_figures):
    [write_table] = re.findall(r'python -c "(.*)"', MANUAL)
    exec(write_table, {})
    Path("wine.py").write_text(re.findall(r"```python\n(.*?)```", MANUAL, re.S)[1], "utf-8")
    for number, flags in re.findall(r"run (\d\d) (--model wine.py.*)", MANUAL):
        small = "--recorded 9 --configs 9" if number == "06" else "--seeds 2 --budget 3 --epochs 3"
        results = lesson(number, f"{flags} {small}")["results"]
        best = results["tuned"]["b"] if number == "10" else results["hindsight"]["test"]
        assert best > 0.8 and results["data"]["classes"] == ["0", "1", "2"]


def questions_in(plan):
    text = (ROOT / "docs" / plan).read_text("utf-8")
    return re.findall(r"\| `(\d\d) ([^`]+)` \| [\d.]+ (?:s|秒) \|", text)


@pytest.mark.slow
@pytest.mark.parametrize(("number", "flags"), questions_in("teaching.md"))
def test_each_question_in_the_teaching_plans_runs(lesson, no_figures, number, flags):
    assert (number, flags) in questions_in("teaching.zh-CN.md")
    small = "--seeds 2 --budget 2 --epochs 1 --train-size 64" if number == "10" else ""
    found = lesson(number, f"--quick {flags} {small}")
    assert found["takeaway"] and not found["faults"]
    if "--b" in shlex.split(flags):
        assert found["results"]["contenders"]["a"] != found["results"]["contenders"]["b"]
