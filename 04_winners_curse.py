"""The best of many validation scores is too good to be true. By how much?

    python 04_winners_curse.py
    python 04_winners_curse.py --theory-only --dev-sizes 20 5000
    python 04_winners_curse.py --live

The second half repeats lesson 03's searches, and reuses their trials if they are in the cache.
"""

from dataclasses import dataclass
from typing import Any

import toy_reviews
from lecture08 import resampling, reviews, space, stats
from lecture08.knobs import at_most
from lecture08.lesson import Lesson, run
from lecture08.plotting import BLACK, BLUE, GREEN, ORANGE, PINK, Figures, log_ticks
from lecture08.progress import track
from lecture08.report import (
    Block,
    Report,
    Results,
    ask,
    cross_table,
    note,
    say,
    table,
    training_note,
)
from lecture08.resampling import choose, optimism, validation_scores
from lecture08.review_knobs import SearchKnobs
from lecture08.sliders import Sliders
from lecture08.space import Linear, Log

import numpy as np
import scipy


@dataclass(frozen=True)
class Knobs(SearchKnobs):
    accuracy: float = 0.8  # the true accuracy of every model in the theory
    dev_sizes: tuple[int, ...] = (50, 100, 200, 1000)  # n: examples in the validation set
    candidates: tuple[int, ...] = (1, 4, 16, 64, 256, 1000)  # K: models to choose from
    draws: int = 2000  # simulated validation sets
    pool: int = 10_000  # fresh reviews that stand in for the truth
    theory_only: bool = False  # train nothing
    live: bool = False  # open a window with sliders

    LIMITS = dict(accuracy=(0, 1), dev_sizes=(1, 20_000), candidates=(1, 100_000))
    LIMITS |= dict(draws=(10, 100_000), pool=(100, 200_000))
    QUICK = SearchKnobs.QUICK | dict(draws=300, pool=1000)

    def check(self) -> None:
        super().check()
        at_most(self.draws * self.candidates[-1], 200_000_000, "--draws x --candidates")


def exact(accuracy: float, n: int, candidates: Any) -> np.ndarray:
    """The winner's mean optimism among equal, independent models scored on n examples."""
    at_most_j = scipy.special.bdtr(np.arange(n), n, accuracy)  # one model gets j or fewer right
    best = 1 - np.mean(np.power.outer(at_most_j, candidates), axis=0)
    return np.round(best - accuracy, 10) + 0.0


def theory(k: Knobs, rng: np.random.Generator) -> list[Results]:
    rows = []
    for n in track(k.dev_sizes, k.lang):
        best = np.zeros(len(k.candidates))
        for _ in range(k.draws):
            scores = rng.binomial(n, k.accuracy, k.candidates[-1]) / n  # equal models, own luck
            best += stats.best_so_far(scores)[np.subtract(k.candidates, 1)] / k.draws
        for size, luck in zip(k.candidates, best - k.accuracy, strict=True):
            known = exact(k.accuracy, n, size)
            rows.append(dict(dev_size=n, candidates=size, exact=known, simulated=round(luck, 10)))
    return rows


def practice(k: Knobs, rng: np.random.Generator) -> Results:
    data = reviews.load(k, toy_reviews)
    import classifiers  # only this half of the lesson needs torch
    from lecture08.gru_trainer import GRUTrainer

    trainer = GRUTrainer(k, classifiers, data)
    trials = trainer.train(k.configs(), k.epochs)
    found = dict(data=data.facts, trials=trials, **trainer.summary())
    if not (models := [trial for trial in trials if trial["status"] == "ok"]):
        return found
    found |= resampling.single_gaps(models, trainer.score(models, data.test))

    # Score every model once on a large pool. That is its truth, and a validation set is a sample.
    pool = data.test if k.data else toy_reviews.make_dataset(k.pool, space.seed_for(k.seed, "pool"))
    correct = trainer.score(models, pool)
    truth, everyone = correct.mean(axis=1), len(models)
    sizes = sorted({*(size for size in k.candidates if size < everyone), everyone})
    luck: dict[tuple[int, int], np.ndarray] = {}
    for n in track(k.dev_sizes, k.lang):
        scores = validation_scores(correct, n, k.draws, rng)  # [draw, model]
        luck |= {(n, size): optimism(scores, truth, choose(scores, size, rng)) for size in sizes}
    rows = [dict(dev_size=n, candidates=s, optimism=stats.mean(luck[n, s])) for n, s in luck]

    # The cure, at the smallest n: report on a sample that had no part in the choice.
    n = k.dev_sizes[0]
    dev, test = (validation_scores(correct, n, k.draws, rng) for _ in range(2))
    untouched = stats.mean(optimism(test, truth, choose(dev, everyone, rng)))
    chosen_on_test = stats.mean(optimism(test, truth, choose(test, everyone, rng)))

    found["cure"] = dict(n=n, untouched=untouched, chosen_on_test=chosen_on_test)
    equal = float(exact(truth.max(), n, everyone))
    found["why"] = resampling.causes(correct, equal, luck[n, everyone], n, rng)
    found["epochs"] = resampling.epoch_choice(models, n, k.draws, rng)
    return found | dict(practice=rows, pool=len(pool))


def experiment(k: Knobs) -> Results:
    rng = np.random.default_rng(k.seed)
    return dict(theory=theory(k, rng)) | ({} if k.theory_only else practice(k, rng))


def judge(accuracy: float, row: Results) -> Block:
    key = "curse" if row["exact"] > 0 else "no_curse"
    return say(key, accuracy=accuracy, seems=accuracy + row["exact"], **row)


def observe(k: Knobs, r: Results) -> Report:
    yield ask("in_theory")
    yield cross_table("theory", r["theory"], "candidates", "dev_size")
    yield note("theory_note")
    yield judge(k.accuracy, max(r["theory"], key=lambda row: row["exact"]))
    if "trials" not in r:
        return
    yield ask("in_practice")
    yield from reviews.describe(r["data"])
    yield training_note(r)
    if lost := sum(trial["status"] == "diverged" for trial in r["trials"]):
        yield say("left_out" if "practice" in r else "all_diverged", lost=lost)
    if "practice" not in r:
        return
    yield table("winners", r["winners"].values())
    yield note("brackets")
    yield say(f"gap_{stats.verdict(r['mean_gap'], 'above', 'below')}", gap=r["mean_gap"])

    yield ask("properly")
    yield say("held_out_pool" if k.data else "fresh_pool", size=r["pool"])
    why = r["why"]
    yield cross_table("practice", r["practice"], "candidates", "dev_size")
    yield say(f"bias_{stats.verdict(why['real'], 'seen', 'tie')}", **why)

    yield ask("why")
    yield say("theory_says", **why)
    yield say(f"unequal_{stats.verdict(why['inequality'], 'raises', 'lowers')}", **why)
    yield say(f"shared_{stats.verdict(why['sharing'], 'raises', 'lowers')}", **why)
    yield say(f"epochs_{stats.verdict(r['epochs']['extra'], 'raise', 'lower')}", **r["epochs"])

    yield ask("cure")
    yield say(f"untouched_{stats.verdict(r['cure']['untouched'], 'off', 'off')}", **r["cure"])
    yield say(f"peeked_{stats.verdict(r['cure']['chosen_on_test'], 'biased', 'tie')}", **r["cure"])


def curves(ax: Any, rows: list[Results], value: Any, **style: Any) -> None:
    """Optimism against K, one line for each n."""
    for i, n in enumerate(sorted({row["dev_size"] for row in rows})):
        own = [row for row in rows if row["dev_size"] == n]
        x, y = [row["candidates"] for row in own], [100 * value(row) for row in own]
        ax.plot(x, y, color=(BLUE, ORANGE, GREEN, PINK)[i % 4], **style)
        if style.get("ls") != "":
            ax.annotate(f"n = {n:,}", (x[-1], y[-1]), (10, -5), textcoords="offset points")


def frame(ax: Any, most: int, figures: Figures) -> None:
    if ax.get_xscale() != "log":
        ax.set(xscale="log", xlabel=figures.text("k_axis"), ylabel=figures.text("optimism"))
    ax.set_xlim(0.9, 1.2 * most**1.14)  # with room for the labels
    log_ticks(ax.xaxis, 0.9, 1.1 * most)


def draw(k: Knobs, r: Results, figures: Figures) -> None:
    ax = figures.new("theory")
    curves(ax, r["theory"], lambda row: row["exact"])
    curves(ax, r["theory"], lambda row: row["simulated"], ls="", marker="o")
    frame(ax, k.candidates[-1], figures)
    if "practice" in r:
        ax = figures.new("practice")
        curves(ax, r["practice"], lambda row: row["optimism"]["value"], marker="o")
        frame(ax, r["why"]["models"], figures)


def live(k: Knobs, figures: Figures) -> Sliders:
    def view(axes: Any, candidates: int, n: int, accuracy: float) -> Block:
        most = max(1000, k.candidates[-1])
        sizes = np.unique([*np.geomspace(1, most, 30).round().astype(int), candidates])
        luck = exact(accuracy, n, sizes)
        rows = [
            dict(dev_size=n, candidates=int(a), exact=b) for a, b in zip(sizes, luck, strict=True)
        ]
        row = rows[np.searchsorted(sizes, candidates)]
        curves(axes[0], rows, lambda row: row["exact"])
        axes[0].plot(candidates, 100 * row["exact"], "o", color=BLACK, ms=14)
        axes[0].set_ylim(-1, 25 * max(1, np.ceil(luck[-1] / 0.25)))
        frame(axes[0], most, figures)
        return judge(accuracy, row)

    size, n = (Log(1, 1000, True), k.candidates[-1]), (Log(10, 5000, True), k.dev_sizes[0])
    return Sliders(figures, view, 1, candidates=size, n=n, accuracy=(Linear(0.5, 1), k.accuracy))


def main(lesson: Lesson[Knobs]) -> None:
    k = lesson.knobs
    if k.live:
        return live(k, lesson.figures).show()
    results = experiment(k)
    lesson.report(results, observe(k, results))
    draw(k, results, lesson.figures)


if __name__ == "__main__":
    run(__file__, Knobs, main)
