"""What a student does to a script: add, remove, rescale, rename, and say something."""

from pathlib import Path

from helpers import TINY_03, ids, said
from lecture08.audit import audit

import pytest

GRID, RANDOM = '"lr": knobs.grid_lr,', '"dropout": rng.uniform(*knobs.dropout_range),'
SMALL = f"{TINY_03} --retrains 2 --jobs 1"


def searching(name, values):
    grid, draw = f'"{name}": {values},', f'"{name}": rng.choice({values}),'
    return (GRID, GRID + grid), (RANDOM, RANDOM + draw)


def headers(found):
    return {block["id"]: block["header"] for block in found["report"] if "header" in block}


@pytest.mark.slow
def test_an_added_hyperparameter_is_trained_and_shown(edited, lesson):
    use = "dev=data.dev,", 'dev=data.dev, batch_size=config["batch_size"],'
    flags = f"{SMALL} --budget 12 --lr-range 0.01 0.01 --grid-lr 0.01 --train-size 500 --epochs 4"
    found = edited("03", f"{flags} --dev-size 300", *searching("batch_size", [16, 500]), use)
    r = found["results"]
    assert (r["engine"], r["edited"], r["unused"]) == ("plain", "train_one", [])
    assert r["matters"][0] == "batch_size"  # four steps in all learn nothing
    assert r["winners"]["grid"]["batch_size"] == r["winners"]["random"]["batch_size"] == 16
    assert "Batch size" in headers(found)["winners"]
    assert "batch size" in [ax.get_xlabel() for ax in lesson.figures["knobs"].axes]


@pytest.mark.parametrize(
    ("name", "values", "old", "new"),
    [
        ("layers", [1, 2], "len(data.vocab),", 'len(data.vocab), layers=config["layers"],'),
        ("speed", ["slow", "$fast$"], 'config["lr"]', 'config["lr"] * len(dict(config)["speed"])'),
    ],
)
def test_so_are_whole_numbers_and_choices(edited, name, values, old, new):
    found = edited("03", SMALL, *searching(name, values), (old, new))
    assert {trial[name] for trial in found["results"]["trials"]} == set(values)
    assert name in headers(found)["winners"] and "unused" not in ids(found)


@pytest.mark.slow
@pytest.mark.parametrize("other_edits", [(), [("seed + 1", "seed + 2")]])
def test_a_hyperparameter_that_is_never_used_is_named_and_not_judged(edited, other_edits):
    found = edited("03", SMALL, *searching("layers", [1, 2]), *other_edits)
    assert "layers" in said(found, "unused")
    assert "layers" not in found["results"]["importance"]


@pytest.mark.slow
@pytest.mark.parametrize("used", [True, False])
def test_a_removed_hyperparameter_is_gone(edited, lesson, used):
    lines = [
        RANDOM,
        '"dropout": knobs.grid_dropout,',
        "    dropout_range: tuple[float, float] = (0.0, 0.5)",
    ]
    lines += [] if used else ['dropout=config["dropout"],']
    found = edited("03", SMALL, *((line, "") for line in lines))
    assert list(found["results"]["importance"]) == ["lr", "hidden", "weight_decay"]
    assert len(lesson.figures["knobs"].axes) == 3
    assert found["results"]["held"] == ({"dropout": 0} if used else {})


def test_a_changed_scale_is_followed(edited, lesson):
    edited("03", SMALL, ("log_uniform(rng, *knobs.lr_range)", "rng.uniform(*knobs.lr_range)"))
    assert lesson.figures["knobs"].axes[0].get_xscale() == "linear"


@pytest.mark.slow
def test_equal_ends_hold_a_hyperparameter_fixed(lesson):
    r = lesson("03", f"{TINY_03} --budget 6 --hidden-range 32 32 --lr-range 0.01 0.01")["results"]
    assert {(t["hidden"], t["lr"]) for t in r["trials"] if t["method"] == "random"} == {(32, 0.01)}
    assert list(r["importance"]) == ["dropout", "weight_decay"]
    assert {t["lr"] for t in lesson("06", "--quick --lr-range 0.01 0.01")["results"]["trials"]} == {
        0.01
    }


@pytest.mark.slow
def test_an_edit_to_train_one_is_trained_and_keyed(edited, lesson):
    def run(scale):
        change = 'lr=config["lr"]', f'lr=config["lr"] * {scale}'
        return edited("03", SMALL, change)["results"]

    lesson("03", f"{SMALL} --engine plain")
    first, again, wild = run(2), run(2), run(1e33)
    assert (first["reused"], again["trained"], wild["reused"]) == (0, 0, 0)
    assert first["winners"] == again["winners"]
    assert {trial["status"] for trial in wild["trials"]} == {"diverged"}


@pytest.mark.slow
def test_a_cached_trial_of_an_edited_train_one_can_be_scored_on_new_reviews(edited):
    change = "len(data.vocab),", "len(data.vocab), layers=2,"
    edited("03", SMALL, change)
    cached, fresh = (
        edited("03", f"{SMALL} --test-size 150 {f}", change) for f in ("", "--no-cache")
    )
    assert cached["results"]["trained"] == 0
    assert cached["results"]["winners"] == fresh["results"]["winners"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("dev=data.dev,", "", "dev=data.dev"),
        ("return Trained(model, history)", "return history", "must return the model"),
        ("rng.uniform(*knobs.dropout_range)", "1.5", "dropout = 1.5"),
        (RANDOM, RANDOM + '"method": 1,', "cannot be called 'method'"),
    ],
)
def test_a_slip_is_named(edited, capsys, old, new, cause):
    with pytest.raises(SystemExit, match="2"):
        edited("03", SMALL, (old, new))
    assert cause in capsys.readouterr().err


@pytest.mark.slow
def test_an_axis_added_to_lesson_05_reaches_the_network(edited):
    changes = [
        ('"epochs": knobs.epochs,', '"epochs": knobs.epochs, "ceiling": [1e-9, 1e9],'),
        ("def make_mlp(width: int)", "def make_mlp(width, ceiling)"),
        ("nn.Linear(1, width),", "nn.Linear(1, width), nn.Hardtanh(0, ceiling),"),
    ]
    found = edited("05", "--quick --epochs 100", *changes)
    assert {winner["ceiling"] for winner in found["results"]["winners"].values()} == {1e9}
    assert {e["axis"]: e["matters"] for e in found["results"]["noise"]["effects"]}["ceiling"]


@pytest.mark.parametrize("name", ["my_search.py", "09_mine.py"])
def test_a_script_under_another_name_says_its_own_remark(edited, capsys, name):
    remark = (
        "    return found",
        '    say("My own {remark}")\n    say("Drew {n}", n=2)\n    return found',
    )
    imports = "import numpy as np", "import numpy as np\nfrom lecture08.show.report import say"
    found = edited("02", "--quick", remark, imports, name=name)
    assert found["title"] == "The log scale"
    assert {"My own {remark}", "Drew 2"} < {each["text"] for each in found["observations"]}
    assert capsys.readouterr().out.count("My own {remark}") == 1
    files = {
        name.replace(".py", ending)
        for ending in (".json", "_method.png", "_samples.png", "_chance.png")
    }
    assert {path.name for path in Path("out").iterdir()} == files


MINE = """
\"\"\"Does {it} work?\"\"\"
from __future__ import annotations
from dataclasses import dataclass, field
from typing import Literal
from lecture08.knobs import BaseKnobs
from lecture08.lesson import run
from lecture08.show.report import say, table

@dataclass(frozen=True)
class Knobs(BaseKnobs):
    free: int = 3
    layers: list[int] = [64, 64, 8]
    names: list[str] = field(default_factory=lambda: ["a"])
    clip: float | None = None
    shape: tuple[int, int] = (64, 32)
    depth: Literal[1, 2] = 1
    tidy: bool = True
    act: type = float

def main(lesson):
    lesson.report({"flags": lesson.knobs.flags()}, [say("Mine"), table("mine", [{"a": 1}])])
    lesson.figures.new("mine").plot([1, 2])

run(__file__, Knobs, main)
"""


def mine(lesson, flags=""):
    Path("mine.py").write_text(MINE)
    return lesson("00", flags, "mine.py")


def test_a_script_written_from_scratch_with_knobs_of_any_kind(lesson):
    found = mine(lesson)
    assert (found["question"], ids(found), found["results"]["flags"]) == (
        "Does {it} work?",
        ["Mine"],
        "",
    )
    assert found["report"][1]["rows"] == [["1"]]
    defaults = dict(layers=[64, 64, 8], names=["a"], clip=None, shape=[64, 32], act="float")
    assert found["knobs"].items() > defaults.items()
    flags = "--free -70000 --layers 5 5 1 --names x y --clip 0.5 --depth 2"
    found = mine(lesson, f"{flags} --no-tidy")
    given = dict(free=-70000, layers=[5, 5, 1], names=["x", "y"], clip=0.5, depth=2, tidy=False)
    assert found["knobs"].items() > given.items() and found["results"]["flags"] == flags
    assert mine(lesson, "--clip none")["knobs"]["clip"] is None


def test_a_bad_value_of_a_knob_with_no_limits(lesson, capsys):
    with pytest.raises(SystemExit, match="2"):
        mine(lesson, "--free 1.5")
    assert capsys.readouterr().err == "error: --free is 1.5; it must be a whole number\n"


def test_an_earlier_audit_leaves_no_remark_in_a_lesson(lesson, no_figures):
    before = lesson("02")["observations"]
    audit([{"lr": 0.1, "acc": 0.5}, {"lr": 0.2, "acc": 0.6}], show=False)
    assert lesson("02")["observations"] == before
