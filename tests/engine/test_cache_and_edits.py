"""No trial is trained twice, and no edit is ignored."""

import dataclasses
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import toy_reviews
import warm
from helpers import (
    ENV,
    ROOT,
    TINY,
    TINY_03,
    command,
    copy_project,
    edit,
    record,
    script,
    spawn,
    spawn_cold,
)
from lecture08.chapters.reviews.knobs import SearchKnobs
from lecture08.engine import cache, source, trials
from lecture08.engine.gru_trainer import GRUTrainer
from lecture08.files import reviews

import numpy as np
import pytest

pytestmark = pytest.mark.usefixtures("no_figures")


def entries():
    """The cache's files that hold trials, without those that hold a figure or a baseline."""
    files = sorted(Path(cache.FOLDER).glob("*.npz"))
    return [file for file in files if {"losses", "correct"} & set(np.load(file))]


@pytest.mark.slow
def test_a_rerun_trains_nothing_and_says_the_same(lesson, capsys):
    first, second = lesson("03", TINY_03), lesson("03", TINY_03)
    assert (first["results"]["trained"], second["results"]["trained"]) == (12, 0)
    assert first["observations"] == second["observations"]
    assert first["results"]["trials"] == second["results"]["trials"]
    lesson("03", f"{TINY_03} --details")
    assert "reused from the cache: 12" in capsys.readouterr().out


@pytest.mark.slow
def test_lesson_04_reuses_lesson_03_and_a_larger_budget_trains_only_the_new(lesson):
    lesson("03", TINY_03)
    assert lesson("04", TINY)["results"]["trained"] == 0
    extended = lesson("04", f"{TINY} --budget 5")["results"]
    assert (extended["trained"], extended["reused"]) == (3, 4)
    assert extended["trials"] == lesson("04", f"{TINY} --budget 5 --no-cache")["results"]["trials"]


@pytest.mark.slow
def test_lessons_03_and_04_run_the_same_searches_by_default(lesson):
    knobs_of_03 = script("03")["Knobs"]()
    shared = vars(SearchKnobs())
    assert {name: getattr(knobs_of_03, name) for name in shared} == shared
    first, second = (lesson(number, "--quick")["results"] for number in ("03", "04"))
    for in_03, in_04 in zip(first["trials"], second["trials"], strict=True):
        assert in_03 | {"config": None} == in_04 | {"config": None}  # equal but for that key


@pytest.mark.slow
def test_the_key_covers_the_code_that_trains_and_no_other(tmp_path):
    package = copy_project(tmp_path) / "lecture08"
    assert {"stacked_gru.py", "gru_cell.py", "stack.py"} < {p.name for p in trials.engine_sources()}

    def reused_after_editing(*names):
        for name in names:
            with (package / name).open("a") as file:
                file.write("CHANGED = 1\n")
        spawn("04", TINY, tmp_path, root=tmp_path)
        return record(tmp_path, "04")["results"]["reused"]

    assert reused_after_editing() == 0
    assert reused_after_editing("show/report.py", "files/tables.py") == 4
    assert reused_after_editing("engine/gru_cell.py") == 0


@pytest.mark.slow
def test_other_training_is_not_reused(lesson):
    lesson("04", TINY)
    for change in ("--seed 1", "--epochs 3", "--train-size 64", "--dev-size 90", "--no-cache"):
        assert lesson("04", f"{TINY} {change}")["results"]["reused"] == 0, change


def test_the_key_covers_the_validation_reviews_themselves():
    knobs = SearchKnobs(train_size=32, dev_size=20, test_size=10, jobs=1, device="cpu")
    data = reviews.load(knobs, toy_reviews)
    config = knobs.configs()[0]
    flipped = dataclasses.replace(data, dev=[(text, 1 - label) for text, label in data.dev])
    [first] = GRUTrainer(knobs, "classifiers", data).train([config], 1)
    [second] = GRUTrainer(knobs, "classifiers", flipped).train([config], 1)
    assert first["dev"] == pytest.approx(1 - second["dev"])
    assert (first["_correct"] != second["_correct"]).all()


@pytest.mark.slow
def test_damaged_entries_are_retrained(lesson):
    first = lesson("05", "--quick")["results"]
    empty, cut, flipped, pickled = entries()[:4]
    empty.write_bytes(b"")
    cut.write_bytes(cut.read_bytes()[:500])
    content = bytearray(flipped.read_bytes())
    content[len(content) // 2] ^= 0xFF
    flipped.write_bytes(content)
    np.savez(pickled, names=["losses"], losses=np.array([{}], dtype=object))
    second = lesson("05", "--quick")["results"]
    assert second["trained"] == 4
    if sys.platform == "linux":
        assert second["trials"] == first["trials"]
    # Elsewhere, a matrix product may round differently in a stack of another size.
    errors = [[cell["val_mse"] for cell in run["trials"]] for run in (first, second)]
    assert errors[1] == pytest.approx(errors[0], rel=1e-3)


@pytest.mark.slow
def test_a_cache_that_cannot_be_written_is_no_cache(lesson):
    Path(cache.FOLDER).write_text("a file in the way")
    assert [lesson("04", TINY)["results"]["trained"] for _ in range(2)] == [4, 4]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_ctrl_c_is_clean_and_the_run_resumes(tmp_path, lesson):
    flags = f"{TINY} --grid-hidden 128 --epochs 10 --jobs 1 --device cpu --budget 30"
    options = dict(env=ENV, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    with subprocess.Popen(command("04", flags), **options) as run:
        while len(entries()) < 2 and run.poll() is None:
            time.sleep(0.02)
        run.send_signal(signal.SIGINT)
        assert run.communicate()[1].endswith("Stopped.\n")
    assert run.returncode == 130
    resumed = lesson("04", flags)["results"]
    assert resumed["reused"] >= 2 and resumed["trained"] >= 1


@pytest.mark.slow
def test_two_lessons_can_share_the_cache_at_once(tmp_path):
    with ThreadPoolExecutor() as pool:
        runs = pool.map(lambda name: spawn("05", f"--quick --out {name}/out", tmp_path), "ab")
    assert [run.returncode for run in runs] == [0, 0]
    assert record("a", "05")["results"]["trials"] == record("b", "05")["results"]["trials"]


@pytest.mark.slow
def test_an_edited_classifier_is_what_gets_trained(tmp_path, lesson):
    original = lesson("03", TINY_03)["results"]
    edit(copy_project(tmp_path) / "classifiers.py", "= nn.GRU(", "= nn.LSTM(")
    run = spawn("03", TINY_03, tmp_path, root=tmp_path)
    edited = record(tmp_path, "03")["results"]
    assert "classifiers.py has been edited" in run.stdout
    assert (edited["engine"], edited["reused"]) == ("plain", 0)
    assert edited["trials"] != original["trials"]
    stored = [np.load(path) for path in entries()]
    from_plain_engine = [entry for entry in stored if "weights.output.bias" in entry]
    lstm_shape = (4 * 8, 8)  # An LSTM has four gates, and a GRU has three.
    assert lstm_shape in [entry["weights.gru.weight_hh_l0"].shape for entry in from_plain_engine]
    forced = spawn("03", f"{TINY_03} --engine stacked", tmp_path, root=tmp_path)
    assert forced.returncode == 2 and "would ignore the edits" in forced.stderr


@pytest.mark.slow
def test_an_edited_mlp_is_what_gets_trained(tmp_path):
    edit(copy_project(tmp_path) / "lecture08" / "polynomial.py", "lr=lr", "lr=0")
    spawn("05", "--quick --seeds 1 --epochs 5", tmp_path, root=tmp_path)
    results = record(tmp_path, "05")["results"]
    assert results["engine"] == "plain"
    assert min(trial["train_mse"] for trial in results["trials"]) > 3.2e7  # the mean of y squared


@pytest.mark.parametrize(
    ("old", "new", "noticed"),
    [
        ("layers: int = 1", "layers: int = 2", True),
        ("optim.AdamW", "optim.SGD", True),
        ("labels[batch])", "labels[batch], label_smoothing=0.1)", True),
        ("BATCH_SIZE = 32", "BATCH_SIZE = 16", True),
        ("            optimizer.step()", "        optimizer.step()", True),
        ("# reviews per step", "# my own note", False),
        ("Edit anything here", "Change what you like", False),
    ],
)
def test_edits_to_code_are_noticed_and_comments_are_not(tmp_path, old, new, noticed):
    path = copy_project(tmp_path) / "classifiers.py"
    before = source.fingerprint(path)
    edit(path, old, new)
    assert (source.fingerprint(path) != before) == noticed


def test_the_key_follows_imports_to_a_students_helpers(tmp_path):
    files = {
        "a.py": "import b, torch",
        "b.py": "from mine import c",
        "mine/c.py": "from . import d",
    }
    Path("mine").mkdir()
    for name, text in (files | {"mine/d.py": "", "unused.py": ""}).items():
        Path(name).write_text(text)
    found = source.sources(tmp_path / "a.py", tmp_path)
    assert {path.name for path in found} == {"a.py", "b.py", "c.py", "d.py"}


def test_the_cache_drops_its_least_recently_used_entries_and_abandoned_files(monkeypatch):
    store = cache.Cache("context")
    for key in range(5):
        store.save(key, {"x": np.zeros(1000)})
        os.utime(store.path(key), (key, key))
    for name in ("old.tmp", "new.tmp", "notes.txt"):
        (store.folder / name).write_text("")
    os.utime(store.folder / "old.tmp", (0, 0))
    assert store.load(0)
    monkeypatch.setattr(cache, "MAX_BYTES", 3 * store.path(0).stat().st_size)
    store.tidy()
    assert [key for key in range(5) if store.path(key).exists()] == [0, 3, 4]
    assert {path.name for path in store.folder.glob("*.t*")} == {"new.tmp", "notes.txt"}
    for key in range(5, 50):  # and it keeps to its size while it is written to
        store.save(key, {"x": np.zeros(1000)})
    assert len(list(store.folder.glob("*.npz"))) <= 4


@pytest.mark.slow
def test_a_cached_run_loads_neither_torch_nor_scikit_learn_and_saves_the_same_figures(tmp_path):
    lines = [command(number, "--quick --no-show")[1:] for number in ("03", "04", "05", "06")]
    program = f"""
import runpy, sys
for sys.argv in {lines!r}:
    runpy.run_path(sys.argv[0], run_name="__main__")
print(sorted({{"torch", "sklearn"}} & sys.modules.keys()))"""
    env = ENV | {"PYTHONPATH": str(ROOT), "CUDA_VISIBLE_DEVICES": ""}

    def pictures():
        """Read the figures that the runs have saved, and delete them."""
        contents = {path.name: path.read_bytes() for path in Path("out").glob("*.png")}
        shutil.rmtree("out")
        return contents

    def libraries_loaded():
        out = subprocess.check_output([sys.executable, "-c", program], env=env, encoding="utf-8")
        return out.splitlines()[-1]

    for line in lines:
        warm.run(line, env)
    first = pictures()
    assert libraries_loaded() == "[]" and pictures() == first and len(first) == 17
    spawn("06", "--quick --lang zh --seed 0", tmp_path)
    assert pictures()["06_curves.png"] != first["06_curves.png"]
    for rc, same in (("", True), ("axes.facecolor: yellow", False)):
        Path("matplotlibrc").write_text(rc)
        spawn_cold("06", "--quick", tmp_path)
        assert (pictures()["06_curves.png"] == first["06_curves.png"]) == same
