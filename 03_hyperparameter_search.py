"""Tune a real model: a grid search and a random search over four knobs of a GRU.

    python 03_hyperparameter_search.py
    python 03_hyperparameter_search.py --repeats 20      # which method wins more often?
    python 03_hyperparameter_search.py --data mine.csv   # your own reviews

The model is in classifiers.py, and the reviews are in toy_reviews.py.
"""

from dataclasses import dataclass
from typing import Any

import toy_reviews
from lecture08 import diagnosis, reviews, stats
from lecture08.knobs import Range, at_most
from lecture08.lesson import Lesson, run
from lecture08.plotting import BLACK, GREY, METHODS, Figures, log_x, percent_y, whole_numbers
from lecture08.progress import track
from lecture08.report import Report, Results, ask, note, say, table, training_note
from lecture08.review_knobs import MAX_TRIALS, SearchKnobs
from lecture08.space import Linear, Log

import numpy as np


@dataclass(frozen=True)
class Knobs(SearchKnobs):
    grid_lr: tuple[float, ...] = (3e-4, 1e-2)  # the grid's learning rates
    grid_hidden: tuple[int, ...] = (32, 128)  # its hidden sizes
    grid_dropout: tuple[float, ...] = (0.0, 0.4)  # its dropouts
    grid_weight_decay: tuple[float, ...] = (1e-4, 1e-2)  # its weight decays
    budget: int = 16  # random trials
    lr_range: Range = (1e-4, 10**-1.5)  # random search's learning rates
    hidden_range: tuple[int, int] = (16, 181)  # its hidden sizes
    dropout_range: Range = (0.0, 0.5)  # its dropouts
    weight_decay_range: Range = (1e-5, 1e-1)  # its weight decays
    epochs: int = 10  # a trial keeps its best epoch
    train_size: int = 500  # training reviews
    dev_size: int = 1000  # validation reviews, which choose
    test_size: int = 2000  # test reviews, which judge
    retrains: int = 4  # fresh seeds for each winner
    repeats: int = 1  # how often to run both searches

    LIMITS = dict(retrains=(2, 100), repeats=(1, 1000))

    def axes(self) -> dict[str, Linear]:
        """How random search draws each knob. Log(a, b) is 10 ** uniform(log10(a), log10(b))."""
        return dict(
            lr=Log(*self.lr_range),
            hidden=Log(*self.hidden_range, integer=True),
            dropout=Linear(*self.dropout_range),
            weight_decay=Log(*self.weight_decay_range),
        )

    def check(self) -> None:
        super().check()
        at_most(self.trials() * self.repeats, MAX_TRIALS, "(grid + --budget) x --repeats")


def search(k: Knobs, trainer: Any, repeat: int) -> tuple[list[Results], Results]:
    """Run both searches. Returns every trial, and each method's winner."""
    configs = k.configs(repeat)  # every cell of the grid, and `budget` draws from axes()
    trials = trainer.train(configs, k.epochs, [repeat] * len(configs))

    winners: Results = {"grid": None, "random": None}
    for method in winners:
        own = [trial for trial in trials if trial["method"] == method]
        best = stats.best_index([trial["dev"] for trial in own])  # chosen on validation data
        if best is not None:  # only now, and only the winner, sees the test set
            correct = trainer.score([own[best]], trainer.data.test)[0]
            winners[method] = own[best] | {"test": correct.mean(), "_test": correct}
    return trials, winners


def retrain(k: Knobs, trainer: Any, winners: Results) -> Results | None:
    """Train both winners on fresh seeds. Is their gap more than seeds and test set can cause?"""
    if not all(winners.values()):
        return None
    configs = [winners[method] for method in ("grid", "random") for _ in range(k.retrains)]
    again = trainer.train(configs, k.epochs, [("fresh", i) for i in range(len(configs))])
    if any(trial["status"] == "diverged" for trial in again):
        return None
    grid, random = np.split(trainer.score(again, trainer.data.test), 2)  # [seed, review]
    by_review = random.mean(axis=0) - grid.mean(axis=0)
    gap = stats.difference(random.mean(axis=1), grid.mean(axis=1), by_review.var() / len(by_review))
    return dict(grid=grid.mean(axis=1), random=random.mean(axis=1), gap=gap)


def experiment(k: Knobs) -> Results:
    data = reviews.load(k, toy_reviews)
    import classifiers  # loading torch takes seconds, so a bad knob or file is reported first
    from lecture08.gru_trainer import GRUTrainer

    trainer = GRUTrainer(k, classifiers, data)
    searches = [search(k, trainer, repeat) for repeat in track(range(k.repeats), k.lang)]
    trials, winners = searches[0]
    tests = [{m: w["test"] if w else 0 for m, w in pair.items()} for _, pair in searches]
    signs = np.sign([pair["random"] - pair["grid"] for pair in tests])
    wins, ties, losses = (int(np.sum(signs == sign)) for sign in (1, 0, -1))
    rate = stats.rate(wins + ties / 2, k.repeats)
    return dict(
        data=data.facts,
        trials=trials,
        winners=winners,
        retrained=retrain(k, trainer, winners),
        repeats=dict(tests=tests, wins=wins, ties=ties, losses=losses, random_win_rate=rate),
        **reviews.baseline(data, winners),
        **diagnosis.influence(k, [trial for trial in trials if trial["method"] == "random"]),
        **trainer.summary(),
    )


def observe(k: Knobs, r: Results) -> Report:
    trials = {m: [trial for trial in r["trials"] if trial["method"] == m] for m in r["winners"]}
    yield from reviews.describe(r["data"])
    yield training_note(r)
    yield ask("which_search")
    yield table("searches", [diagnosis.summary(method, own) for method, own in trials.items()])
    yield from diagnosis.fairness(k)
    yield from diagnosis.divergence(trials)
    if winners := [winner for winner in r["winners"].values() if winner]:
        yield table("winners", winners)
        yield note("brackets")
        yield from reviews.compare(r)

    yield ask("which_knob")
    yield table("random_trials", sorted(trials["random"], key=lambda trial: trial["lr"]))
    yield from diagnosis.what_matters(r)

    yield ask("real_gap")
    if again := r["retrained"]:
        verdict = stats.verdict(again["gap"], "random", "grid")
        yield table("retrained", [dict(method=m, tests=list(again[m])) for m in trials])
        yield say(f"retrained_{verdict}", gap=again["gap"])
    else:
        yield say("no_retraining")
    if k.repeats == 1:
        yield say("one_search")
    else:
        verdict = stats.verdict(r["repeats"]["random_win_rate"], "random", "grid", par=0.5)
        yield say("win_rate", **r["repeats"], **r["repeats"]["random_win_rate"])
        yield say(f"repeats_{verdict}")

    if r["winners"]["random"]:
        yield ask("what_next")
        yield from diagnosis.next_search(k, r)


def draw(k: Knobs, r: Results, figures: Figures) -> None:
    panels, ax, t = figures.new("knobs", 1, 4, sharey=True), figures.new("progress"), figures.text
    for method in r["winners"]:
        own, style = [trial for trial in r["trials"] if trial["method"] == method], METHODS[method]
        scores = np.array([trial["dev"] for trial in own])
        for panel, name in zip(panels, k.axes(), strict=True):
            values = np.array([trial[name] for trial in own])
            panel.plot(values, scores, ls="", alpha=0.8, label=t(method), **style)
            if len(lost := values[np.isnan(scores)]):  # along the bottom edge
                edge = dict(transform=panel.get_xaxis_transform(), label=t("diverged"))
                panel.plot(lost, np.full(len(lost), 0.02), "x", color=style["color"], **edge)
        steps = range(1, len(own) + 1), stats.best_so_far(scores)
        ax.step(*steps, where="post", label=t(method), **style)
    for panel, (name, axis) in zip(panels, k.axes().items(), strict=True):
        panel.set_xlabel(t(name))
        if isinstance(axis, Log):
            log_x(panel, ticks=3)
    ax.axhline(r["baseline_dev"], color=GREY, ls="--", label=t("bag_of_words"))
    if r["data"]["ceiling"]:
        ax.axhline(r["data"]["ceiling"], color=BLACK, ls=":", label=t("ceiling_line"))
    ax.set_xlabel(t("trials"))
    whole_numbers(ax.xaxis)
    for each in (panels[0], ax):
        each.set_ylabel(t("dev_accuracy"))
        percent_y(each)
        each.figure.legend(*each.get_legend_handles_labels(), loc="outside lower center", ncols=4)


def main(lesson: Lesson[Knobs]) -> None:
    results = experiment(lesson.knobs)
    lesson.report(results, observe(lesson.knobs, results))
    draw(lesson.knobs, results, lesson.figures)


if __name__ == "__main__":
    run(__file__, Knobs, main)
