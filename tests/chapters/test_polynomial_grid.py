"""Lesson 05: its choice, its finer grid, and signal against noise."""

from helpers import script
from lecture08.chapters.polynomial_grid import noise
from lecture08.engine.mlp_trainer import MLPTrainer
from lecture08.search import space

import numpy as np
import pytest
from pytest import approx

pytestmark = pytest.mark.usefixtures("shared_cache")


def test_lesson_05s_default_grid_and_its_choice(lesson):
    r = lesson("05", "--epochs 2 --seeds 1")["results"]
    assert r["widths"] == [8, 14, 20, 26, 32, 38, 44, 50, 56, 62]
    assert r["learning_rates"] == pytest.approx(0.035 + 0.03 * np.arange(11))
    grid, random = ([t for t in r["trials"] if t["method"] == m] for m in ("grid", "random"))
    assert len(grid) == len(random) == 110
    assert r["winners"]["grid"]["val_mse"] == min(t["val_mse"] for t in grid)
    assert all(8 <= t["width"] <= 62 and 0.035 <= t["lr"] <= 0.335 for t in random)


def test_neighbouring_cells_differ_only_where_there_is_signal():
    maps = np.random.default_rng(0).normal(size=(60, 10, 11, 3))

    def differ(logs):
        return noise.neighbours(logs)["excess"]["low"] > 0

    assert np.mean([differ(logs) for logs in maps]) < 0.1
    assert all(differ(logs + 3 * np.arange(10)[:, None, None]) for logs in maps[:10])


def test_a_strong_axis_neither_hides_a_weak_one_nor_invents_one():
    rng = np.random.default_rng(0)
    cells = space.grid(dict(width=range(4), lr=range(4), batch_size=range(3), epochs=[1]))
    for cell in cells:
        logs = 10 * cell["width"] + 0.5 * cell["lr"] + rng.normal(size=3)
        cell |= dict(config=dict(cell), status="ok", val_mse_by_seed=np.exp(logs))
    found = {effect["axis"]: effect["matters"] for effect in noise.effects(cells)}
    assert found == dict(width=True, lr=True, batch_size=False)


def test_the_finer_grid_has_half_the_step_and_surrounds_the_winner(lesson):
    r = lesson("05", "--quick --widths 16 40 8 --learning-rates 0.2 0.5 0.1 --seeds 1")["results"]
    zoom = [trial for trial in r["trials"] if trial["method"] == "zoom"]
    for name, step in (("width", 8), ("lr", 0.1)):
        expected = r["winners"]["grid"][name] + step * np.array([-1, -0.5, 0, 0.5, 1])
        assert sorted({trial[name] for trial in zoom}) == approx(expected)


@pytest.mark.slow
def test_each_error_is_measured_on_the_points_that_it_names(edited):
    """A network that always answers 0 has the mean of y squared as its error."""
    zero = "nn.Linear(width, 1),", "nn.Linear(width, 1), nn.Threshold(1e30, 0),"
    r = edited("05", "--quick --widths 2 3 1 --epochs 1 --seeds 1 --retrains 2", zero)["results"]
    data = script("05")["make_data"](script("05")["Knobs"]())
    expected = {name: np.mean(y**2) for name, (_, y) in data.items()}
    assert len(set(expected.values())) == 3
    assert r["winners"]["grid"]["train_mse"] == approx(expected["train"])
    assert r["winners"]["grid"]["val_mse"] == approx(expected["val"])
    assert r["retrained"]["grid"]["test_mse"] == approx(expected["test"])


def test_the_interval_of_a_ratio_covers_the_truth():
    rng, covered = np.random.default_rng(0), []
    for _ in range(400):
        fresh = {
            method: dict(
                status="ok", val_mse=1, config={"lr": i}, _log_test=rng.normal(i, 1 + i, 6)
            )
            for i, method in enumerate(["grid", "zoom"])
        }
        rows = noise.retrained(fresh, baseline=2)
        truths = (rows["grid"]["ratio"], 0.5), (rows["zoom"]["ratio"], np.e)
        covered.append([ratio["low"] < truth < ratio["high"] for ratio, truth in truths])
    assert np.mean(covered, axis=0) == approx([0.95, 0.95], abs=0.03)


def test_fresh_seeds_had_no_part_in_the_choice(lesson, monkeypatch):
    calls, run = [], MLPTrainer.run

    def watched(trainer, trials, *rest):
        calls.append({trial.seed for trial in trials})
        return run(trainer, trials, *rest)

    monkeypatch.setattr(MLPTrainer, "run", watched)
    lesson("05", "--quick --epochs 2 --seeds 3 --retrains 3")
    *searches, fresh = calls
    assert len(fresh) >= 3 and fresh.isdisjoint(set().union(*searches))
