"""Checks of lesson 05's functions."""

from collections.abc import Mapping, Sequence
from types import SimpleNamespace
from typing import Any

from lecture08.chapters.polynomial_grid.results import Experiment
from lecture08.engine.mlp_trainer import Points
from lecture08.script import Fault, Function, Script
from lecture08.search import checks
from lecture08.search.checks import Finding, Pick
from lecture08.search.space import Config, Linear

import numpy as np

CHECK_CELLS = 1000  # The check of random_cells asks for this many cells.


def check_search(function: Function) -> Finding | None:
    """Check that `search` chooses the cell with the lowest validation error."""
    configs = [dict(width=8 + i, lr=0.1, batch_size=16, epochs=9) for i in range(8)]

    def choose(validation: np.ndarray, test: np.ndarray) -> Pick:
        def made_up_cell(config: Config, seeds: int) -> dict[str, Any]:
            number = configs.index(config)
            return config | dict(
                train_mse=validation[number - 1] / 2,  # The training error favours another cell.
                val_mse=validation[number],
                val_mse_by_seed=np.full(seeds, validation[number]),
                _log_test=np.log([test[number]] * seeds),
                config=config,
                status="ok",
            )

        def train(configs: Sequence[Config], seeds: range, watch: object = None) -> list[Any]:
            return [made_up_cell(config, len(seeds)) for config in configs]

        trainer = SimpleNamespace(map=train)
        seeds = 3
        _, best = function(list(configs), trainer, seeds)
        return Pick(configs.index(best["config"]))

    return checks.selection(choose, lowest=True)


def check_random_cells(function: Function) -> Finding | None:
    """Check that `random_cells` covers the grid's ranges. It may do so on any scale."""
    axes = dict(width=[8, 36, 64], lr=[0.05, 0.2, 0.35], batch_size=[16], epochs=[9])
    cells = function(axes, CHECK_CELLS, np.random.default_rng(0))
    widths = [cell["width"] for cell in cells]
    rates = [cell["lr"] for cell in cells]
    return (
        checks.spends(len(cells), CHECK_CELLS, "draws")
        or checks.draws_in_range(widths, Linear(8, 64, integer=True), "width")
        or checks.draws_in_range(rates, Linear(0.05, 0.35), "lr")
    )


def check_make_data(_: Function, data: Mapping[str, Points]) -> Finding | None:
    """Check that the run's training, validation and test points have different x."""
    train_x = data["train"][0].tolist()
    val_x = data["val"][0].tolist()
    test_x = data["test"][0].tolist()
    finding = checks.unseen(train_x, val_x)
    if finding:
        return finding._replace(id="validates_on_training")
    return checks.unseen(val_x, test_x) or checks.unseen(train_x, test_x)


def find(script: Script, experiment: Experiment) -> list[Fault]:
    """The faults of the script's functions."""
    return [
        *script.check("make_data(knobs)", check_make_data, experiment.trainer.data),
        *script.check("random_cells(axes, count, rng)", check_random_cells),
        *script.check("search(configs, trainer, seeds)", check_search),
    ]
