"""An edit is never ignored and the cache is never stale, wherever the edit was typed."""

import importlib
import sys
import threading
from pathlib import Path

import classifiers
from helpers import TINY, TINY_03, edit, ids
from lecture08.engine import loaded
from lecture08.files import catalogue

import pytest
import torch

SMALL = f"{TINY} --jobs 1 --draws 10 --pool 100"


def curves(found):
    return [trial["curve"] for trial in found["results"]["trials"]]


@pytest.mark.parametrize(
    ("name", "value"), [("BATCH_SIZE", 4), ("BATCH_SIZE", 50), ("EMBEDDING", 5)]
)
def test_a_constant_set_by_hand_is_trained_fast_and_as_the_plain_loop_would(
    lesson, monkeypatch, capsys, name, value
):
    torch.set_default_dtype(torch.float64)
    try:
        usual = lesson("04", f"{SMALL} --engine plain")
        with monkeypatch.context() as patch:
            patch.setattr(classifiers, name, value)
            stacked, plain = lesson("04", SMALL), lesson("04", f"{SMALL} --engine plain")
        again = lesson("04", f"{SMALL} --engine plain")
    finally:
        torch.set_default_dtype(torch.float32)
    assert f"classifiers.{name} = {value}" in capsys.readouterr().out
    assert (stacked["results"]["engine"], plain["results"]["reused"]) == ("stacked", 0)
    assert curves(stacked) == curves(plain) != curves(usual) == curves(again)


def test_a_function_replaced_by_hand_is_trained_under_a_key_of_its_own(lesson, monkeypatch, capsys):
    usual = lesson("04", f"{SMALL} --engine plain")
    forward = classifiers.GRUClassifier.forward
    monkeypatch.setattr(classifiers.GRUClassifier, "forward", lambda *a: forward(*a) * 0)
    patched = lesson("04", SMALL)
    assert (patched["results"]["engine"], patched["results"]["reused"]) == ("plain", 0)
    assert curves(patched) != curves(usual) and "--no-cache" not in capsys.readouterr().out
    assert lesson("04", SMALL)["results"]["trained"] == 0
    assert capsys.readouterr().out.count("--no-cache") == 1


@pytest.fixture
def session(tmp_path, edited, monkeypatch):
    """Like a notebook: lesson 04 again and again in one process, beside modules of its own."""
    for name in ("classifiers", "toy_reviews"):
        (tmp_path / f"{name}.py").write_bytes((catalogue.FOLDER / f"{name}.py").read_bytes())
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.syspath_prepend(tmp_path)
    yield lambda number="04", flags=SMALL: edited(number, flags)
    for name in ("classifiers", "toy_reviews", "mine"):
        sys.modules.pop(name, None)


def test_a_helper_module_is_reloaded_and_a_value_set_by_hand_stays(session):
    Path("mine.py").write_text("def scale():\n    return 1.0\n")
    edit(Path("classifiers.py"), "import torch\n", "import torch\nfrom mine import scale\n")
    edit(Path("classifiers.py"), "lr=lr,", "lr=lr * scale(),")
    importlib.import_module("toy_reviews").LABEL_NOISE = 0.4
    first = session()
    edit(Path("mine.py"), "1.0", "1e33")
    edit(Path("toy_reviews.py"), "NEGATION = 0.25", "NEGATION = 0.250")
    second = session()
    assert [each["results"]["data"]["ceiling"] for each in (first, second)] == [0.6, 0.6]
    assert "all_diverged" in ids(second) and "all_diverged" not in ids(first)
    assert second["since_last_run"]["files"] == ["mine.py"]
    edit(Path("mine.py"), "1e33", "1.0")
    assert session()["results"]["trained"] == 0


def test_a_module_that_was_imported_before_its_edit_is_reloaded(session):
    importlib.import_module("classifiers")
    edit(Path("classifiers.py"), "lr=lr,", "lr=lr * 1e33,")
    assert "all_diverged" in ids(session())


def test_code_that_reads_a_file_is_not_cached_and_says_so(session, capsys):
    edit(Path("classifiers.py"), "lr=lr,", 'lr=float(open("lr.txt").read()),')
    Path("lr.txt").write_text("0.01")
    session()
    Path("lr.txt").write_text("1e30")
    assert "all_diverged" in ids(session())
    assert capsys.readouterr().out.count("The cache is not used") == 2


def test_early_stopping_works_in_lesson_06(session, capsys):
    stop = "            if accuracy < best_accuracy:\n                break\n"
    edit(
        Path("classifiers.py"),
        "            if accuracy > best",
        stop + "            if accuracy > best",
    )
    r = session("06", "--quick --jobs 1 --recorded 9 --configs 9")["results"]
    assert {len(trial["curve"]) for trial in r["trials"]} == {9} and r["replay"]
    assert any(t["curve"][-1] == t["curve"][-4] < t["dev"] for t in r["trials"])
    assert "best epoch" not in capsys.readouterr().out


def test_an_edit_that_loses_the_best_epoch_is_noticed_once_a_run(session, capsys):
    edit(Path("classifiers.py"), "copy.deepcopy(model.state_dict())", "model.state_dict()")
    for _ in range(2):  # the second is from the cache
        session("03", f"{TINY_03} --jobs 1 --epochs 6 --retrains 2")
        assert capsys.readouterr().out.count("does not score what its best epoch did") == 1


def digest_of(source):
    namespace = {"__name__": "__main__", "torch": torch}
    exec(source, namespace)
    return loaded.Description().digest(namespace["f"])


@pytest.mark.parametrize(
    "source",
    [
        "N = @\ndef f(): return N",
        "def f(n=@): return n",
        "def g(): return @\ndef f(): return g()",
        "def make(n):\n    return lambda: n\nf = make(@)",
        "class C:\n    @staticmethod\n    def m(): return @\ndef f(): return C".replace(
            "@s", "AT_s"
        ),
        "T = {'a': [torch.tensor([@.0])]}\ndef f(): return T",
        "import functools\ng = functools.partial(max, @)\ndef f(): return g",
        "def g(): return @\nh = torch.no_grad()(g)\ndef f(): return h()",
        "import os\nos.environ['LECTURE_X'] = '@'\ndef f(): return os.environ['LECTURE_X']",
    ],
)
def test_whatever_code_can_reach_is_in_its_digest(source):
    one, again, two = (digest_of(source.replace("@", n).replace("AT_", "@")) for n in "112")
    assert one == again != two


def test_an_object_that_cannot_be_taken_apart_is_unknown():
    with pytest.raises(loaded.Unknown, match="lock"):
        loaded.Description().digest([threading.Lock()])
