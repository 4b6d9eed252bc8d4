"""An edit is never ignored and the cache is never stale, wherever the edit was typed."""

import ast
import importlib
import re
import sys
from pathlib import Path
from types import SimpleNamespace

import classifiers
from helpers import TINY, TINY_03, edit, ids
from lecture08.engine import loaded, processes, source, trials
from lecture08.files import catalogue

import pytest
import torch

pytestmark = pytest.mark.usefixtures("no_figures")

SMALL = f"{TINY} --jobs 1 --draws 10 --pool 100"


def curves(record):
    return [trial["curve"] for trial in record["results"]["trials"]]


@pytest.mark.slow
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
    assert curves(stacked) == curves(plain)
    assert curves(plain) != curves(usual)
    assert curves(usual) == curves(again)


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_helper_module_is_reloaded_and_a_value_set_by_hand_stays(session):
    Path("mine.py").write_text("def scale():\n    return 1.0\n")
    edit(Path("classifiers.py"), "import torch\n", "import torch\nfrom mine import scale\n")
    edit(Path("classifiers.py"), "lr=lr,", "lr=lr * scale(),")
    importlib.import_module("toy_reviews").LABEL_NOISE = 0.4
    first = session()
    edit(Path("mine.py"), "1.0", "1e33")
    edit(Path("toy_reviews.py"), "NEGATION = 0.25", "NEGATION = 0.250")
    second = session()
    assert [run["results"]["data"]["ceiling"] for run in (first, second)] == [0.6, 0.6]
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


@pytest.mark.slow
def test_early_stopping_works_in_lesson_06(session, capsys):
    stop = "            if accuracy < best_accuracy:\n                break\n"
    edit(
        Path("classifiers.py"),
        "            if accuracy > best",
        stop + "            if accuracy > best",
    )
    results = session("06", "--quick --jobs 1 --recorded 9 --configs 9")["results"]
    assert {len(trial["curve"]) for trial in results["trials"]} == {9} and results["replay"]
    # Some trial stopped after a worse epoch, and its curve stays level from there.
    assert any(
        trial["curve"][-1] == trial["curve"][-4] < trial["dev"] for trial in results["trials"]
    )
    assert "best epoch" not in capsys.readouterr().out


@pytest.mark.slow
def test_an_edit_that_loses_the_best_epoch_is_noticed_once_a_run(session, capsys):
    edit(Path("classifiers.py"), "copy.deepcopy(model.state_dict())", "model.state_dict()")
    for _ in range(2):  # the second is from the cache
        session("03", f"{TINY_03} --jobs 1 --epochs 6 --retrains 2")
        assert capsys.readouterr().out.count("does not score what its best epoch did") == 1


def digest_of(text):
    """The digest of the function `f` that the text defines, as if typed into a notebook."""
    namespace = {"__name__": "__main__", "torch": torch}
    exec(text, namespace)
    return loaded.Description().digest(namespace["f"])


@pytest.mark.parametrize(
    "text",
    [
        "N = VALUE\ndef f(): return N",
        "def f(n=VALUE): return n",
        "def g(): return VALUE\ndef f(): return g()",
        "def make(n):\n    return lambda: n\nf = make(VALUE)",
        "class C:\n    @staticmethod\n    def m(): return VALUE\ndef f(): return C",
        "T = {'a': [(VALUE.0,)]}\ndef f(): return T",
        "def f(): return f.n\nf.n = VALUE",
        "import functools\ng = functools.partial(max, VALUE)\ndef f(): return g",
        "def g(): return VALUE\nh = torch.no_grad()(g)\ndef f(): return h()",
    ],
)
def test_whatever_code_can_reach_is_in_its_digest(text):
    with_one = text.replace("VALUE", "1")
    with_two = text.replace("VALUE", "2")
    assert digest_of(with_one) == digest_of(with_one)
    assert digest_of(with_one) != digest_of(with_two)


@pytest.mark.parametrize(
    "text",
    [
        "import threading\nx = [threading.Lock()]",
        "import numpy\nx = numpy.random.default_rng(0)",
        "import numpy\nx = numpy.random.default_rng(0).random",
        "from random import random as x",
        "x = iter([1, 2])",
        "x = torch.ones(2)",
        "import functools\nx = functools.cache(lambda: 1)",
        "import os\nx = lambda: os.environ['PATH']",
    ],
)
def test_whatever_may_hold_state_is_unknown(text):
    with pytest.raises(loaded.Unknown):
        digest_of(f"{text}\ndef f(): return x")


# The tests below edit lesson 03's script at these three places.
RATE = 'lr=config["lr"]'
TOP = "import numpy as np\n"
BODY = "    classifiers.set_seed(seed)"
SMALL_03 = f"{TINY_03} --retrains 2 --grid-lr 0.01 --budget 1 --epochs 1"


@pytest.mark.slow
@pytest.mark.parametrize(
    "scale",
    [
        'np.fromfile("scale.txt", sep=" ")[0]',
        'float([open("scale.txt").read(), "a"][0])',
        'float(np.loadtxt("scale.txt"))',
    ],
)
def test_a_trial_that_opens_a_file_is_never_reused(edited, capsys, scale):
    for value, status in (("1", "ok"), ("1e33", "diverged")):
        Path("scale.txt").write_text(value)
        results = edited("03", SMALL_03, (RATE, f"{RATE} * {scale}"))["results"]
        assert results["reused"] == 0 and {trial["status"] for trial in results["trials"]} == {
            status
        }
        assert len(re.findall("cache is not used.*scale.txt", capsys.readouterr().out)) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("top", "body", "scale"),
    [
        ("noise = np.random.default_rng(0)", "", "noise.uniform(1, 9)"),
        ("calls = []", "    calls.append(1)\n", "len(calls)"),
        ("calls = 0", "    global calls\n    calls += 1\n", "calls"),
        ("", "", "len(data.test) / 200"),
    ],
)
def test_a_trial_that_depends_on_other_trials_or_on_the_test_set_is_never_reused(
    edited, monkeypatch, capsys, top, body, scale
):
    helper = SimpleNamespace(alive=True, stop=lambda: None)
    monkeypatch.setattr(trials, "WORTH_HELP", 0)
    monkeypatch.setattr(processes.Pool, "start", lambda pool, count: pool.helpers.append(helper))
    monkeypatch.setattr(processes.Pool, "share", lambda *_: pytest.fail("it was shared out"))
    changes = (TOP, f"{TOP}{top}\n"), (BODY, body + BODY), (RATE, f"{RATE} * {scale}")
    first = edited("03", f"{SMALL_03} --jobs 1", *changes)["results"]
    again = edited("03", f"{SMALL_03} --jobs 2", *changes)["results"]
    assert again["reused"] == 0 and first["trials"] == again["trials"]
    assert capsys.readouterr().out.count("The cache is not used") == 2


@pytest.mark.slow
def test_the_libraries_own_generators_start_from_the_trials_seed(edited):
    changes = (BODY, ""), (RATE, f"{RATE} * np.random.uniform(1, 9)")
    few = edited("03", f"{SMALL_03} --no-cache", *changes)
    more = edited("03", f"{SMALL_03} --no-cache --budget 3", *changes)
    assert few["results"]["trials"] == more["results"]["trials"][:2]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new"),
    [("= nn.GRU(", "= nn.LSTM("), ("optim.AdamW", "optim.SGD")],
)
def test_another_model_or_optimiser_keeps_its_cache(session, capsys, old, new):
    edit(Path("classifiers.py"), old, new)
    assert [session()["results"]["trained"] for _ in range(2)] == [4, 0]
    assert "The cache is not used" not in capsys.readouterr().out


def test_a_hyperparameter_may_be_any_object(edited, capsys):
    changes = [
        (TOP, f"{TOP}from torch import nn\n"),
        ('"epochs": knobs.epochs,', '"epochs": knobs.epochs, "act": [nn.Tanh()],'),
        ("def make_mlp(width: int)", "def make_mlp(width, act)"),
        ("nn.ReLU()", "act"),
    ]
    assert edited("05", "--quick --epochs 2 --seeds 1", *changes)["results"]["winners"]["grid"]
    assert "an object of type Tanh" in capsys.readouterr().out


def test_compiled_modules_of_windows_are_not_the_users():
    assert not loaded.is_local(str(Path(sys.base_exec_prefix, "DLLs", "unicodedata.pyd")))
    assert loaded.is_local(str(Path("DLLs", "mine.py").absolute()))


def test_an_import_has_the_same_fingerprint_from_python_3_15_on():
    def structure(**fields):
        node = type("Import", (ast.AST,), {"_fields": ("names", *fields)})()
        vars(node).update(names=["torch"], **fields)
        return source.structure(node)

    assert structure() == structure(is_lazy=0) != structure(is_lazy=1)
