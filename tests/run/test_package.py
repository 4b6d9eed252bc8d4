"""The wheel, installed outside the checkout, and what it makes."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import warm
from helpers import ENV, NUMBERS, ROOT, edit, record
from lecture08.files import catalogue
from lecture08.show import sentences

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("wheel")]  # the wheel is then built once


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    pytest.importorskip("hatchling")
    folder = tmp_path_factory.mktemp("site")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    [wheel] = folder.glob("*.whl")
    install = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--target",
        folder,
    ]
    subprocess.run([*install, wheel], check=True, capture_output=True)
    return folder


def lecture08(site, line):
    program = shutil.which("lecture08", path=site / "bin")
    env = ENV | {"PYTHONPATH": str(site)}
    return subprocess.run([program, *line.split()], env=env, capture_output=True, encoding="utf-8")


def test_the_wheel_adds_one_top_level_name(site):
    names = zipfile.ZipFile(next(site.glob("*.whl"))).namelist()
    assert {name.split("/")[0] for name in names if "dist-info" not in name} == {"lecture08"}
    assert "lecture08/lab/curves.npz" in names and not any("answers" in name for name in names)
    lessons = {name.split("/")[-1] for name in names if "/lessons/" in name}
    assert lessons == {path.name for path in ROOT.glob("*.py")}


def test_list_run_and_copy(site, tmp_path):
    assert [line[:2] for line in lecture08(site, "list").stdout.splitlines()] == NUMBERS
    run = lecture08(site, "run 03 --quick --budget 8")
    assert run.returncode == 0 and "lecture08 run 03 --lr-range 1e-5" in run.stdout
    assert "lecture08 copy ." in run.stdout and "lecture08 run 03 --from ." in run.stdout
    r = record(tmp_path, "03")["results"]
    assert (len(r["trials"]), r["engine"]) == (24, "stacked")
    for line in ("run 99", "run 02 --low 0", "frobnicate", "handout --seed x", ""):
        failed = lecture08(site, line)
        assert (failed.returncode, failed.stderr.count("\n")) == (2, 1)

    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "classifiers.py").write_text("my work")
    assert "kept" in lecture08(site, "copy mine").stdout
    assert (tmp_path / "mine" / "classifiers.py").read_text() == "my work"
    assert {path.name for path in (tmp_path / "mine").iterdir()} == {
        "course.toml",
        *(path.name for path in ROOT.glob("*.py")),
    }


def test_a_copy_can_be_renamed_and_its_network_edited(site, tmp_path):
    lecture08(site, "copy .")
    mine = (tmp_path / "05_grid_polynomial_mlp.py").rename("my_search.py")
    edit(mine, "nn.Linear(1, width),", "nn.Linear(1, width), nn.Hardtanh(0, 1e-9),")
    env = ENV | {"PYTHONPATH": str(site)}
    assert warm.run([mine, "--quick"], env).returncode == 0
    found = record(tmp_path, "my_search")["results"]
    assert found["edited"] == "make_mlp"
    variance = 3.1e7  # of y: a network that cannot see x does no better
    assert min(trial["train_mse"] for trial in found["trials"]) > variance


def test_the_wheel_makes_a_page_and_a_lab(site, tmp_path):
    (tmp_path / "mine").mkdir()
    shutil.copy(catalogue.script("02"), "mine")
    assert lecture08(site, "handout --quick --from mine --no-answers").returncode == 0
    page = (tmp_path / "out" / "handout-en.html").read_text("utf-8")
    assert page.count("<source ") == page.count("<img ") == 10 and 'id="game"' in page
    for exercise in sentences.load("02")["exercises"][:3]:
        assert exercise["question"]["en"][:15] in page and exercise["answer"]["en"][:20] not in page
    assert lecture08(site, "lab .").returncode == 0 and "def tune(" in Path("lab.py").read_text(
        "utf-8"
    )
