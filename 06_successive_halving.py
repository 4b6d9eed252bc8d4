"""Most trials look bad early. What do we gain by stopping them, and what do we risk?

    python 06_successive_halving.py
    python 06_successive_halving.py --warmup 3    # what if the best ones start slowly?
    python 06_successive_halving.py --schedule-only --max-epochs 81

Successive halving: Jamieson and Talwalkar (2016). Hyperband: Li et al. (2018).
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import toy_reviews
from lecture08 import replay, reviews, space, stats
from lecture08.knobs import at_most
from lecture08.lesson import Lesson, run
from lecture08.plotting import BLUE, GREY, METHODS, ORANGE, Figures, percent_y, whole_numbers
from lecture08.report import Report, Results, ask, note, say, table, training_note
from lecture08.review_knobs import ReviewKnobs

import numpy as np

Rungs = list[tuple[int, int]]  # (configurations, epochs each has had by the rung's end)


@dataclass(frozen=True)
class Knobs(ReviewKnobs):
    configs: int = 27  # configurations that halving starts with
    eta: int = 3  # each cut keeps one in eta
    max_epochs: int = 9  # R: the most that one configuration is trained
    warmup: int = 0  # epochs of warm-up for the upper half of the learning rates: slow starters
    hidden_range: tuple[int, int] = (16, 48)  # narrower than in lesson 03, to save time
    dev_size: int = 500  # validation reviews
    recorded: int = 45  # full learning curves to replay, `configs` at least
    replays: int = 2000  # replayed searches of each kind
    schedule_only: bool = False  # print Hyperband's brackets, and train nothing

    LIMITS = dict(configs=(1, 1000), eta=(2, 100), max_epochs=(1, 1_000_000))
    LIMITS |= dict(warmup=(0, 243), recorded=(2, 1000), replays=(100, 20_000))
    QUICK = dict(train_size=64, dev_size=100, test_size=200, hidden_range=(8, 16), replays=200)

    def check(self) -> None:
        if not self.schedule_only:
            at_most(self.max_epochs, 243, "--max-epochs, without --schedule-only,")
            marks = max(self.recorded, self.configs) * self.max_epochs * self.dev_size
            at_most(marks, 500_000_000, "--recorded x --max-epochs x --dev-size")


def rungs(configs: int, most: int, eta: int, cuts: int) -> Rungs:
    return [(max(configs // eta**i, 1), most // eta ** (cuts - i)) for i in range(cuts + 1)]


def hyperband(most: int, eta: int) -> list[Rungs]:
    """Halving at every level of boldness. In whole numbers: log(243, 3) is 4.999… in floats."""
    s_max = max(s for s in range(most.bit_length()) if eta**s <= most)
    starts = {s: ((s_max + 1) * eta**s + s) // (s + 1) for s in range(s_max, -1, -1)}  # rounded up
    return [rungs(n, most, eta, s) for s, n in starts.items()]


def successive_halving(
    schedule: Rungs, train: Callable[[np.ndarray, int], Any]
) -> list[np.ndarray]:
    """Who was left on each rung, best first. `train(who, epochs)` returns validation scores."""
    left, ranked = np.arange(schedule[0][0]), []
    for keep, epochs in schedule:
        left = left[:keep]  # the cut
        scores = np.array(train(left, epochs))
        left = left[np.argsort(-scores, kind="stable")]  # NaN sorts last
        ranked.append(left)
    return ranked


def experiment(k: Knobs) -> Results:
    brackets = hyperband(k.max_epochs, k.eta)
    if k.schedule_only:
        return dict(brackets=brackets)
    data = reviews.load(k, toy_reviews)
    import classifiers  # loading torch takes seconds, so a bad knob or file is reported first
    from lecture08.gru_trainer import GRUTrainer

    trainer = GRUTrainer(k, classifiers, data, resumable=True)  # survivors carry on training
    pool = space.sample(k.axes(), max(k.recorded, k.configs), space.seed_for(k.seed, "halving"))
    for config in pool:
        config["warmup"] = k.warmup if k.axes()["lr"].position(config["lr"]) > 0.5 else 0
    schedule = rungs(k.configs, k.max_epochs, k.eta, cuts=len(brackets) - 1)

    def train(who: np.ndarray, epochs: int) -> list[float]:
        return [trial["dev"] for trial in trainer.train([pool[i] for i in who], epochs)]

    ranked = successive_halving(schedule, train)

    # With hindsight: finish every configuration, to see what was cut and to replay many searches.
    trials = trainer.train(pool, k.max_epochs)
    correct = trainer.score(trials, data.test)
    trials = [
        trial | dict(test=row.mean(), _test=row) for trial, row in zip(trials, correct, strict=True)
    ]
    rivals = replay.cost(schedule) // k.max_epochs  # full trials that the same epochs would buy
    plans = dict(halving=schedule, random=[(rivals, k.max_epochs)])
    finalists = dict(halving=ranked[-1], random=np.arange(rivals))
    winners = {method: replay.best_of(trials, who) for method, who in finalists.items()}
    return dict(
        brackets=brackets,
        data=data.facts,
        schedule=schedule,
        epochs={method: replay.cost(plan) for method, plan in plans.items()},
        rivals=rivals,
        survivors=ranked,
        trials=trials,
        winners=winners,
        hindsight=replay.best_of(trials, np.arange(k.configs)),
        replay=replay.compare(successive_halving, plans, trials, k.replays, k.seed),
        **reviews.baseline(data, winners),
        **trainer.summary(),
    )


def observe(k: Knobs, r: Results) -> Report:
    if "trials" in r:
        yield from reviews.describe(r["data"])
        yield training_note(r)
        if r["engine"] == "plain":
            yield note("plain_restarts")
        yield from observe_halving(k, r)
    yield ask("hyperband")
    shown = [[f"{n} × {epochs}" for n, epochs in bracket] for bracket in r["brackets"]]
    costs = map(replay.cost, r["brackets"])
    yield table(
        "hyperband_table",
        [dict(rungs=" → ".join(a), cost=b) for a, b in zip(shown, costs, strict=True)],
    )
    yield say("bracket_starts", n=len(shown), starts=[bracket[0][0] for bracket in r["brackets"]])
    yield note("paper_table")


def observe_halving(k: Knobs, r: Results) -> Report:
    yield ask("one_run")
    yield table("rungs", [dict(n=n, epochs=epochs) for n, epochs in r["schedule"]])
    if k.warmup:
        yield note("warmup_note")
    spent = r["epochs"]
    yield say("same_cost" if len({*spent.values()}) == 1 else "near_cost", **spent, n=r["rivals"])
    if lost := sum(trial["status"] == "diverged" for trial in r["trials"]):
        yield say("lost", lost=lost, n=len(r["trials"]))
    if winners := [w | dict(method=m) for m, w in r["winners"].items() if w]:
        yield table("winners", winners)
        yield note("brackets")
        yield from reviews.compare(r)
    if len(r["schedule"]) == 1:
        yield say("no_cut")
        return
    if (best := r["hindsight"]) and (found := r["winners"]["halving"]):
        yield say(
            "kept_best" if found["dev"] == best["dev"] else "cut_best", best=best, found=found
        )
    if not (again := r["replay"]):
        yield say("nothing_to_replay")
        return
    yield ask("many_runs")
    yield say("replayed", n=len(r["trials"]))
    yield say(f"verdict_{stats.verdict(again['gap'], 'halving', 'random')}", **again)
    yield ask("fails")
    yield say("often_cut" if again["best_cut_rate"] else "never_cut", **again)


def draw(k: Knobs, r: Results, figures: Figures) -> None:
    ax, t = figures.new("curves"), figures.text
    for i, trial in enumerate(r["trials"][: k.configs]):
        reached = max(
            e for (_, e), who in zip(r["schedule"], r["survivors"], strict=True) if i in who
        )
        x, y = np.arange(1, k.max_epochs + 1), stats.best_so_far(trial["curve"])
        ax.plot(x, y, ":", color=GREY, lw=1.2, label=t("hindsight"))
        ax.plot(x[:reached], y[:reached], color=BLUE, lw=2, label=t("trained"))
        if reached < k.max_epochs:
            ax.plot(reached, y[reached - 1], "x", color=ORANGE, mew=3, zorder=3, label=t("cut"))
    ax.set_xlabel(t("epoch"))
    axes = [ax]
    if r["replay"]:
        axes.append(ax := figures.new("budget"))
        for method, (low, middle, high) in r["replay"]["_quartiles"].items():
            x, style = np.arange(1, len(middle) + 1), METHODS[method]
            ax.plot(x, middle, label=t(method), markevery=0.1, **style)
            ax.fill_between(x, low, high, fc=(style["color"], 0.2))
        ax.set_xlabel(t("epochs_spent"))
    for ax in axes:
        ax.set_ylabel(t("best_dev"))
        percent_y(ax)
        whole_numbers(ax.xaxis)
        keys = {line.get_label(): line for line in ax.lines}
        ax.figure.legend(keys.values(), keys, loc="outside lower center", ncols=3)


def main(lesson: Lesson[Knobs]) -> None:
    results = experiment(lesson.knobs)
    lesson.report(results, observe(lesson.knobs, results))
    if "trials" in results:
        draw(lesson.knobs, results, lesson.figures)


if __name__ == "__main__":
    run(__file__, Knobs, main)
