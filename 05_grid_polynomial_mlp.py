"""Grid search over the width and the learning rate of a small network. How much is signal?

    python 05_grid_polynomial_mlp.py
    python 05_grid_polynomial_mlp.py --learning-rates 0.001 0.1 0.01 --seeds 5

The network and its training loop are in lecture08/polynomial.py.
"""

import math
from dataclasses import dataclass

from lecture08 import dashboard, noise, space, stats
from lecture08.knobs import Steps, TrainingKnobs, at_most
from lecture08.lesson import Lesson, run
from lecture08.plotting import Figures
from lecture08.report import Report, Results, ask, note, say, table, training_note
from lecture08.space import Linear, Listed

import numpy as np

COEFFICIENTS = 10, 2, 3, 4, 5, 6  # of 1, x, x², ...
TRAIN_X = np.arange(-5, 5, 0.5)


@dataclass(frozen=True)
class Knobs(TrainingKnobs):
    widths: tuple[int, int, int] = (8, 64, 6)  # start, stop (left out), step
    learning_rates: Steps = (0.035, 0.35, 0.03)  # start, stop (left out), step
    batch_sizes: tuple[int, ...] = (16,)  # give several values and this is an axis too
    epochs: tuple[int, ...] = (200,)  # likewise
    seeds: int = 3  # networks trained for each cell
    retrains: int = 12  # fresh seeds for each winner

    LIMITS = dict(widths=(1, 1025), learning_rates=(1e-12, 1e30), batch_sizes=(1, 10_000))
    LIMITS |= dict(epochs=(1, 10_000), seeds=(1, 100), retrains=(2, 1000))
    QUICK = dict(widths=(8, 32, 8), learning_rates=(0.035, 0.35, 0.12), epochs=(20,), retrains=4)

    def axes(self) -> Results:
        return dict(
            width=space.stepped("--widths", *self.widths),
            lr=space.stepped("--learning-rates", *self.learning_rates),
            batch_size=self.batch_sizes,
            epochs=self.epochs,
        )

    def check(self) -> None:
        networks = math.prod(map(len, self.axes().values())) * self.seeds
        at_most(networks, space.MAX_TRIALS, "--widths x --learning-rates x --seeds (all networks)")


def make_data(k: Knobs) -> Results:
    """The training points, and two sets of fresh x in the same interval: to choose, to judge."""
    val, test = np.random.default_rng(k.seed).uniform(TRAIN_X.min(), TRAIN_X.max(), (2, 200))
    xs = dict(train=np.sort(TRAIN_X), val=np.sort(val), test=test)
    return {name: (x, np.polynomial.polynomial.polyval(x, COEFFICIENTS)) for name, x in xs.items()}


def winner(trials: list[Results]) -> Results | None:
    """The lowest error on fresh x, not on the training points."""
    best = stats.best_index([-trial["val_mse"] for trial in trials])
    return None if best is None else trials[best]


def zoom(k: Knobs, best: Results) -> list[Results]:
    """A grid of half steps around the best cell."""
    halves = np.arange(-2, 3) / 2
    widths = {round(best["width"] + half * k.widths[2]) for half in halves}
    rates = {float(f"{best['lr'] + half * k.learning_rates[2]:.12g}") for half in halves}
    axes = dict(width=sorted(w for w in widths if w > 0), lr=sorted(r for r in rates if r > 1e-12))
    return space.grid(axes | dict(batch_size=[best["batch_size"]], epochs=[best["epochs"]]))


def experiment(k: Knobs, figures: Figures) -> Results:
    from lecture08.mlp_trainer import MLPTrainer  # loads torch, so only once the knobs are good

    data, axes, seeds = make_data(k), k.axes(), range(k.seeds)
    trainer = MLPTrainer(k, data)
    board = dashboard.Dashboard(figures, axes["width"], axes["lr"], data)
    searches = {"grid": trainer.train(space.grid(axes), seeds, watch=board.add)}
    board.finish(searches["grid"])

    ranges: Results = {name: Listed(values) for name, values in axes.items()}
    ranges["width"] = Linear(axes["width"][0], axes["width"][-1], integer=True)
    ranges["lr"] = Linear(axes["lr"][0], axes["lr"][-1])
    searches["random"] = trainer.train(space.sample(ranges, len(searches["grid"]), k.seed), seeds)
    if best := winner(searches["grid"]):
        searches["zoom"] = trainer.train(zoom(k, best), seeds)

    winners = {method: winner(trials) for method, trials in searches.items()}
    chosen = {method: cell for method, cell in winners.items() if cell}
    fresh = trainer.train(list(chosen.values()), [("fresh", i) for i in range(k.retrains)])
    line = {name: np.mean((np.interp(x, *data["train"]) - y) ** 2) for name, (x, y) in data.items()}
    return dict(
        widths=axes["width"],
        learning_rates=axes["lr"],
        trials=[trial | {"method": m} for m, trials in searches.items() for trial in trials],
        winners=winners,
        interpolation_mse=line,
        retrained=noise.retrained(dict(zip(chosen, fresh, strict=True)), line["test"]),
        noise=noise.analyse(searches["grid"], best, axes) if best else None,
        **trainer.summary(),
    )


def observe(k: Knobs, r: Results) -> Report:
    counts = [len(values) for values in k.axes().values()]
    yield table("axes", [dict(axis=a, n=len(v), values=v) for a, v in k.axes().items()])
    yield say("product", factors=" × ".join(map(str, counts)), cells=math.prod(counts))
    yield training_note(r)

    yield ask("best_cell")
    rows = []
    for method, best in r["winners"].items():
        statuses = [trial["status"] for trial in r["trials"] if trial["method"] == method]
        if lost := statuses.count("diverged"):
            yield say(
                "some_diverged" if best else "no_winner", method=method, lost=lost, n=len(statuses)
            )
        rows += [best | dict(method=method, n=len(statuses))] if best else []
    if rows:
        yield table("winners", rows)
        yield note("how_chosen")
    yield say("interpolation", **r["interpolation_mse"])
    if not (found := r["noise"]):
        return

    yield ask("signal")
    if k.seeds == 1:
        yield say("one_seed")
    elif found["neighbours"]:
        yield table("seed_winners", found["seed_winners"])
        yield say("same_winner" if found["distinct"] == 1 else "winners_differ", **found)
        verdict = stats.verdict(found["neighbours"]["excess"], "differ", "tie")
        verdict = verdict if found["neighbours"]["blocks"] > 2 else "untested"
        yield say(f"neighbours_{verdict}", **found["neighbours"])
    for effect in found["effects"]:
        yield say("axis_matters" if effect["matters"] else "axis_unclear", **effect)

    yield ask("fresh_seeds")
    yield table("retrained", [row | dict(method=m) for m, row in r["retrained"].items()])
    yield note("ratios")
    for method, row in r["retrained"].items():
        if row["ratio"] is None:
            yield say("unstable", method=method)
        elif row["same_cell"]:
            yield say("same_cell", method=method)
        else:  # the grid's winner against interpolation, the others against the grid's
            verdict = stats.verdict(row["ratio"], "worse", "better", par=1)
            yield say(f"{method}_{verdict}", **row["ratio"])


def main(lesson: Lesson[Knobs]) -> None:
    k = lesson.knobs
    results = experiment(k, lesson.figures)
    lesson.report(results, observe(k, results))
    if results["noise"]:
        dashboard.seed_maps(lesson.figures, results)
        dashboard.searches(lesson.figures, results)


if __name__ == "__main__":
    run(__file__, Knobs, main)
