import functools
import json
import os
import random
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import warm
from lecture08.files import catalogue

import pytest

ROOT = Path(__file__).parent.parent
STORED = ROOT / "tests" / "stored"
NUMBERS = list(catalogue.scripts())
ENV = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY")}
ENV |= {"MPLBACKEND": "agg", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
TINY = "--quick --budget 2 --grid-hidden 8 --grid-dropout 0 --grid-weight-decay 1e-4"
TINY_03 = f"{TINY} --sweep 0"


@functools.cache
def script(number):
    """A lesson's functions, without running it."""
    return runpy.run_path(str(catalogue.script(number)))


def command(number, flags="", root=ROOT):
    return [sys.executable, str(root / catalogue.script(number).name), *flags.split()]


def spawn(number, flags, cwd, root=ROOT, **env):
    """Run a lesson in a process of its own."""
    return warm.run(command(number, flags, root)[1:], ENV | env, cwd)


def spawn_cold(number, flags, cwd, **env):
    """The same, for a test of what the libraries find when they are loaded."""
    line = command(number, flags)
    return subprocess.run(line, cwd=cwd, env=ENV | env, capture_output=True, encoding="utf-8")


def record(folder, number):
    def refuse(constant):
        raise ValueError(f"{constant} is not strict JSON")

    text = (Path(folder) / "out" / f"{number}.json").read_text("utf-8")
    return json.loads(text, parse_constant=refuse)


def ids(found):
    return [observation["id"] for observation in found["observations"]]


def copy_project(folder):
    for path in ROOT.glob("*.py"):
        shutil.copy(path, folder)
    shutil.copytree(ROOT / "lecture08", folder / "lecture08", dirs_exist_ok=True)
    return folder


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def made_up_reviews(n=60, chinese=False):
    """Distinct reviews that one word gives away, with labels 0 and 1."""
    rng = random.Random(0)
    if chinese:
        dishes = ["米饭", "面条", "饺子", "烤鸭", "豆腐", "青菜", "火锅", "包子"]
        return [
            (f"第{i}次来，{rng.choice(dishes)}{['难吃', '很香'][i % 2]}。", i % 2) for i in range(n)
        ]
    dishes = ["rice", "noodles", "soup", "salad", "bread", "curry"]
    return [
        (f"Visit {i}, the {rng.choice(dishes)} was {['vile', 'tasty'][i % 2]}", i % 2)
        for i in range(n)
    ]


def said(found, key):
    """The text of an observation."""
    return next(each["text"] for each in found["observations"] if each["id"] == key)


def everything(found):
    """All that a run says, with its details."""
    cells = [cell for block in found["report"] for row in block.get("rows", []) for cell in row]
    texts = [block.get("text", "") for block in found["report"]]
    return "\n".join([found["question"], found["takeaway"], *texts, *cells])


def lines_of(ax):
    """What a figure's axes plot: label -> the x and y of every line with that label."""
    found = {}
    for line in ax.lines:
        found.setdefault(line.get_label(), []).append(tuple(map(list, line.get_data())))
    return found


def full_size(number):
    """Runs of a lesson at full size go to one worker, which then trains each trial only once."""
    return pytest.mark.xdist_group("03" if number == "04" else number)


def takes(number, knob):
    return hasattr(script(number)["Knobs"], knob)


def interval(value, margin):
    return dict(value=value, low=value - margin, high=value + margin)


def numbers(text):
    """The numbers in a sentence, in their order."""
    found = re.findall(r"(?<![\w.])[-+]?\d[\d,]*(?:\.\d+)?", text)
    return [float(each.replace(",", "")) for each in found]
