"""Systems, consoles and backends other than the one that the tests run on."""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import warm
from helpers import ENV, ROOT, TINY_03, command, record, spawn_cold
from lecture08 import cli, knobs
from lecture08.engine import devices
from lecture08.errors import LessonError, prepare
from lecture08.files import catalogue
from lecture08.search import stats
from lecture08.show import screens

import numpy as np
import pytest
import torch

NO_TORCH = """
from importlib.machinery import PathFinder
find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name == "torch" else find(name, *rest)
"""
PANE = """
from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg as FigureCanvas

def show(*args, **options):
    for number in pyplot.get_fignums():
        print("SHOWN", pyplot.figure(number).get_suptitle())
    pyplot.close("all")
"""


@pytest.mark.slow
def test_without_torch_lessons_run_or_say_what_they_need(tmp_path):
    Path("sitecustomize.py").write_text(NO_TORCH)
    env = {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(ROOT)])}
    for number in ("03", "04", "05", "06"):
        run = spawn_cold(number, "--quick", tmp_path, **env)
        assert (run.returncode, run.stderr.count("\n")) == (2, 1), run.stderr
        assert "needs PyTorch" in run.stderr
    for number in ("02", "03", "04", "05", "06"):  # the others are shown to load no torch
        shutil.copy(catalogue.script(number), tmp_path)
    line = [sys.executable, "-m", "lecture08", "handout", "--quick", "--from", "."]
    run = subprocess.run(line, env=ENV | env, capture_output=True, encoding="utf-8")
    assert run.returncode == 0 and "needs PyTorch" in run.stderr
    page = Path("out/handout-en.html").read_text("utf-8")
    assert [n for n in range(1, 10) if f'id="lesson-0{n}"' in page] == [2, 4, 6]


def test_a_gpu_that_cannot_compute_is_passed_over(monkeypatch):
    def fail(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available\nand much advice")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", fail)
    assert devices.pick_device("auto") == "cpu"
    with pytest.raises(LessonError, match=r"no kernel image is available\); use cpu"):
        devices.pick_device("cuda")
    monkeypatch.setattr(torch, "ones", lambda n, device: torch.zeros(n))
    assert devices.pick_device("auto") == "cuda"


def test_a_folder_that_denies_writing_is_tried_once(monkeypatch):
    tries = []

    def deny(path, *_, **__):
        tries.append(path)
        assert len(tries) == 1
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(os, "open", deny)
    with pytest.raises(LessonError, match="--out out: Permission denied"):
        prepare("out")


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        ("R&D.csv", '"R&D.csv"'),
        ("a(1);b,c^.csv", '"a(1);b,c^.csv"'),
        ("my files\\", '"my files\\\\"'),
        ('27"', '"27"""'),
        ("", '""'),
        (r"C:\data\评论.csv", r"C:\data\评论.csv"),
        ("1e-05", "1e-05"),
    ],
)
def test_words_of_a_windows_command(word, quoted):
    assert knobs.quoted_for_windows(word) == quoted


def test_the_lattice_does_not_rely_on_64_bit_defaults(monkeypatch):
    arange = np.arange
    monkeypatch.setattr(np, "arange", lambda n, dtype=np.int32: arange(n, dtype=dtype))
    _, y = stats.lattice(27)
    assert len(y) == 196_418
    assert (y * len(y)).astype(int).tolist() == [i * 121_393 % len(y) for i in range(len(y))]


@pytest.mark.slow
@pytest.mark.parametrize(
    "argv",
    [
        ["/env/ipykernel_launcher.py", "-f", "kernel-1.json"],
        ["/env/colab_kernel_launcher.py", "--f=kernel-1.json"],
        ["/helpers/pydevconsole.py", "--mode=client", "--host=127.0.0.1", "--port=5000"],
        [""],
    ],
)
def test_a_pasted_script_runs_with_its_knobs_as_written(argv, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "argv", argv)
    monkeypatch.setattr("lecture08.show.screens.find", lambda: "none")
    text = catalogue.script("02").read_text("utf-8").replace("low: float = ", "low: float = 2 * ")
    exec(text, {"__name__": "__main__"})
    found = record(tmp_path, "02")
    assert found["knobs"]["low"] == 2e-5
    assert found["exercises"][0]["command"].startswith("lecture08 run 02 --")


@pytest.mark.slow
def test_a_pasted_train_one_is_not_taken_for_an_edit(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "argv", ["", "--no-show", *TINY_03.split()])
    text = catalogue.script("03").read_text("utf-8")
    for new, engine in (("seed + 1", "stacked"), ("seed + 2", "plain")):
        exec(text.replace("seed + 1", new), {"__name__": "__main__"})
        assert record(tmp_path, "03")["results"]["engine"] == engine


def test_only_a_consoles_own_flags_are_ignored(lesson, refused):
    assert lesson("02", "--mode=client --port=5000 --seed 3")["knobs"]["seed"] == 3
    for flags in ("--sede 3", "-f x.json", "--port=5000", "--mode=client --sede 3"):
        assert "unrecognized" in refused("02", flags)


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["module://absent.backend_inline", "absent", "gtk4cairo"])
@pytest.mark.parametrize("flag", ["", "--no-show"])
def test_a_backend_that_is_not_installed(backend, flag, tmp_path):
    if (backend, flag) == ("absent", "") and sys.platform != "linux":
        pytest.skip("matplotlib would choose a real window, and the lesson would wait for it")
    run = spawn_cold("02", f"--quick {flag}", tmp_path, MPLBACKEND=backend)
    assert run.returncode == 0, run.stderr
    assert Path("out/02_samples.png").read_bytes().startswith(b"\x89PNG")


def test_a_window_system_that_imports_but_cannot_start(monkeypatch):
    def fail(*_, **__):
        raise RuntimeError("Can't find a usable init.tcl")

    monkeypatch.setattr("matplotlib.pyplot.get_backend", lambda: "tkagg")
    monkeypatch.setattr("matplotlib.pyplot.switch_backend", lambda _: None)
    monkeypatch.setattr("matplotlib.pyplot.figure", fail)
    assert screens.find() == "none"


@pytest.mark.slow
def test_an_editors_plot_pane_gets_each_figure_once(tmp_path):
    Path("pane.py").write_text(PANE)
    env = {"MPLBACKEND": "module://pane", "PYTHONPATH": str(tmp_path)}
    out = spawn_cold("01", "--repeats 10", tmp_path, **env).stdout
    shown = [line.removeprefix("SHOWN ") for line in out.splitlines() if "SHOWN" in line]
    figures = [block for block in record(tmp_path, "01")["report"] if block["kind"] == "figure"]
    assert shown == [
        each.get("finding", each["text"]) for each in figures if not each.get("detail")
    ]
    assert len(shown) == 4 and Path("out/01_starving.png").exists()  # which is for --details
    assert "SHOWN" not in spawn_cold("02", "--quick --no-show", tmp_path, **env).stdout


@pytest.mark.slow
@pytest.mark.parametrize("points", ["[-2, -1, 0, 1, 2]", "np.arange(-500, 500, 50.0)", "range(3)"])
def test_other_training_points(points, tmp_path):
    text = catalogue.script("05").read_text("utf-8").replace("np.arange(-5, 5, 0.5)", points)
    Path("05_mine.py").write_text(text, "utf-8")
    run = warm.run(["05_mine.py", "--quick"], ENV)  # in full, as rendering may be what fails
    assert (run.returncode, "Warning" in run.stderr) == (0, False), run.stderr
    largest = np.abs(np.polyval([6, 5, 4, 3, 2, 10], np.array(eval(points), float))).max()
    assert record(tmp_path, "05")["results"]["largest_y"] == pytest.approx(largest)


@pytest.mark.parametrize("points", ["[]", "[3, 3]", "[0, np.nan]", "[0, 1e30]", "[[0, 1], [2, 3]]"])
def test_unusable_training_points_are_named(points, edited, capsys):
    with pytest.raises(SystemExit, match="2"):
        edited("05", "--quick", ("np.arange(-5, 5, 0.5)", points))
    assert capsys.readouterr().err.startswith("error: TRAIN_X")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize(
    "line", [command("02", "--quick"), [sys.executable, "-m", "lecture08", "list"]]
)
def test_output_to_a_full_disk(line):
    with open("/dev/full", "w") as full:
        run = subprocess.run(line, stdout=full, stderr=subprocess.PIPE, env=ENV, text=True)
    assert (run.returncode, run.stderr) == (
        2,
        "error: cannot write the output: No space left on device\n",
    )


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
def test_step_with_standard_input_closed():
    line = knobs.shell(command("02", "--quick --step")) + " <&-"
    run = subprocess.run(line, shell=True, env=ENV, capture_output=True, encoding="utf-8")
    assert run.returncode == 0 and "Takeaway" in run.stdout


def test_a_full_disk_loses_no_file_and_leaves_no_half_of_one(lesson, refused, monkeypatch):
    def half(path, *_, **__):
        path.open("w").close()
        raise OSError(errno.ENOSPC, "No space left on device")

    lesson("02", "--quick")
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    monkeypatch.setattr(Path, "write_text", half)
    monkeypatch.setattr(Path, "write_bytes", half)
    assert "No space left" in refused("02", "--quick --seed 1")
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before
    with pytest.raises(LessonError, match="No space left"):
        cli.copy(Path("mine"))
    assert list(Path("mine").iterdir()) == []
