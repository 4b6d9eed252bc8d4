"""No data can be spared for a test set. How do we tune, and still report an honest score?

    python 08_nested_cross_validation.py
    python 08_nested_cross_validation.py --rows 400    # what if there were more data?

The bootstrap correction is from Tsamardinos, Greasidou and Borboudakis (2018).
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from lecture08 import stats
from lecture08.errors import LessonError
from lecture08.knobs import BaseKnobs, at_most
from lecture08.lesson import Lesson, run
from lecture08.plotting import BLACK, BLUE, GREEN, ORANGE, Figures, log_x, percent_y
from lecture08.progress import track
from lecture08.report import Report, Results, ask, note, say, table

import numpy as np
from sklearn.model_selection import KFold

# Fits every configuration on (x, y), and returns predictions[configuration, row] for a new x.
Models = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
METHODS = "tuned", "nested", "bootstrap"


@dataclass(frozen=True)
class Knobs(BaseKnobs):
    rows: int = 60  # examples in a data set
    features: int = 40  # columns in a data set
    informative: int = 4  # how many of them carry signal, in the case that has any
    signal: float = 1.0  # distance between the classes in each of those, in standard deviations
    chosen: int = 3  # a configuration is a choice of this many features
    configs: tuple[int, ...] = (1, 3, 10, 30, 100)  # how many configurations are tried
    folds: int = 5  # inner and outer
    bootstraps: int = 100  # resamples in the bootstrap correction
    repeats: int = 150  # data sets of each kind

    LIMITS = dict(rows=(10, 5000), features=(1, 1000), informative=(0, 1000), signal=(0, 100))
    LIMITS |= dict(chosen=(1, 1000), configs=(1, 5000), folds=(2, 20), bootstraps=(10, 2000))
    LIMITS |= dict(repeats=(2, 5000))
    QUICK = dict(repeats=20)

    def check(self) -> None:
        for name in ("informative", "chosen"):
            if getattr(self, name) > self.features:
                raise LessonError(f"--{name} must not be above --features ({self.features})")
        at_most(self.folds, self.rows // 2, "--folds, which needs two --rows each,")


def make_data(
    k: Knobs, rows: int, signal: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Coin-flip labels. With no signal, the features know nothing of them."""
    x, y = rng.normal(size=(rows, k.features)), rng.integers(2, size=rows)
    x[:, : k.informative] += signal * y[:, None]
    return x, y


def nearest_mean(masks: np.ndarray, x: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Predict the class whose mean is nearer, in the features that each mask keeps."""
    zero, one = (x[y == label].sum(axis=0) / max(np.sum(y == label), 1) for label in (0, 1))
    return (masks @ ((new - zero) ** 2 - (new - one) ** 2).T > 0).astype(int)


def cross_validate(
    models: Models, x: np.ndarray, y: np.ndarray, folds: KFold
) -> tuple[np.ndarray, np.ndarray]:
    """Each configuration's mean score over the folds, and correct[configuration, row]."""
    parts = [models(x[train], y[train], x[test]) == y[test] for train, test in folds.split(x)]
    return np.mean([part.mean(axis=1) for part in parts], axis=0), np.hstack(parts)


def nested(
    models: Models, x: np.ndarray, y: np.ndarray, folds: KFold, sizes: tuple[int, ...]
) -> np.ndarray:
    """Cross-validate the whole tuning: the rows that score a winner had no part in choosing it."""
    outer = []
    for train, test in folds.split(x):
        inner, _ = cross_validate(models, x[train], y[train], folds)
        winners = [inner[:size].argmax() for size in sizes]
        outer.append((models(x[train], y[train], x[test])[winners] == y[test]).mean(axis=1))
    return np.mean(outer, axis=0)


def bootstrap(correct: np.ndarray, resamples: int, rng: np.random.Generator) -> float:
    """Choose on a resample of the saved predictions, and score on the rows it left out."""
    rows = correct.shape[1]
    drawn = rng.multinomial(rows, np.full(rows, 1 / rows), resamples)  # times each row is drawn
    left_out = drawn == 0
    winners = (drawn @ correct.T.astype(float)).argmax(axis=1)
    usable = left_out.any(axis=1)
    return np.mean((correct[winners] & left_out).sum(axis=1)[usable] / left_out.sum(axis=1)[usable])


def one_data_set(k: Knobs, signal: float, rng: np.random.Generator) -> Results:
    """Three estimates of the tuned model's accuracy, and the truth, for each size of search."""
    x, y = make_data(k, k.rows, signal, rng)
    masks = (rng.random((k.configs[-1], k.features)).argsort(axis=1) < k.chosen).astype(float)
    models, folds = partial(nearest_mean, masks), KFold(k.folds)  # the rows are in random order
    scores, correct = cross_validate(models, x, y, folds)
    winners = [scores[:size].argmax() for size in k.configs]
    truth = np.full(len(winners), 0.5)
    if signal and k.informative:
        new_x, new_y = make_data(k, 2000, signal, rng)
        truth = (nearest_mean(masks[winners], x, y, new_x) == new_y).mean(axis=1)
    return dict(
        truth=truth,
        tuned=scores[winners],
        nested=nested(models, x, y, folds, k.configs),
        bootstrap=[bootstrap(correct[:size], k.bootstraps, rng) for size in k.configs],
    )


def experiment(k: Knobs) -> Results:
    rng, results = np.random.default_rng(k.seed), {}
    for case, signal in (("coin_flips", 0), ("real_signal", k.signal)):
        runs = [one_data_set(k, signal, rng) for _ in track(range(k.repeats), k.lang)]
        found = {name: np.transpose([each[name] for each in runs]) for name in runs[0]}
        results[case] = [
            dict(configs=size)
            | {name: values[i].mean() for name, values in found.items()}
            | {f"{m}_bias": stats.mean(found[m][i] - found["truth"][i]) for m in METHODS}
            for i, size in enumerate(k.configs)
        ]
    tunings = {size: size * k.folds + 1 for size in k.configs}  # and one last fit of the winner
    fits = [
        dict(configs=s, tuned=n, nested=n + k.folds * n, bootstrap=n) for s, n in tunings.items()
    ]
    return results | dict(fits=fits)


def observe(r: Results) -> Report:
    for case in ("coin_flips", "real_signal"):
        yield ask(f"ask_{case}")
        yield table("scores", r[case])
        if case == "coin_flips":
            yield note("brackets")
        last = r[case][-1]
        for method in METHODS:
            bias = last[f"{method}_bias"]
            verdict = stats.verdict(bias, "too_high", "too_low", tie="honest")
            yield say(verdict, method=method, score=last[method], bias=bias, **last)
            unbiased = last["truth"] == 0.5 and (method == "nested" or last["configs"] == 1)
            if verdict != "honest" and unbiased:
                yield say("by_chance")
            elif verdict == "too_low" and last["truth"] != 0.5:
                yield say("smaller_folds")
            elif verdict == "too_high" and method == "bootstrap" and last["configs"] > 1:
                yield say("leak")
    yield ask("price")
    yield table("fits", r["fits"])
    yield say("cost", **r["fits"][-1])


def draw(k: Knobs, r: Results, figures: Figures) -> None:
    axes, t = figures.new("scores", 1, 3, width_ratios=[4, 4, 3]), figures.text
    styles = dict(tuned=(ORANGE, "o-"), nested=(BLUE, "s-"), bootstrap=(GREEN, "^--"))
    for ax, panel in zip(axes, ("coin_flips", "real_signal", "fits"), strict=True):
        for name, (color, dash) in (styles | dict(truth=(BLACK, ":"))).items():
            if name in r[panel][0]:
                ax.plot(
                    k.configs, [row[name] for row in r[panel]], dash, color=color, label=t(name)
                )
        ax.set(title=t(f"{panel}_title"), xlabel=t("configs_axis"))
        log_x(ax, ticks=4)
    for ax in axes[:2]:
        percent_y(ax)
    ax.figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)

    outer, inner = figures.new("folds", 1, 2, sharex=True)
    kept = 1 - 1 / k.folds  # the share of the rows that the first outer fold may tune on
    for i in range(k.folds):
        outer.barh(i + 1, 1, color="#ccc", label=t("tune_here"))
        outer.barh(
            i + 1, 1 / k.folds, left=kept - i / k.folds, color=BLUE, hatch="//", label=t("judge")
        )
        inner.barh(i + 1, kept, color="#ccc")
        inner.barh(i + 1, kept / k.folds, left=i * kept / k.folds, color=ORANGE, label=t("choose"))
    for ax, name in ((outer, "outer"), (inner, "inner")):
        ax.set(title=t(name), xlabel=t("rows_axis"), xticks=[], yticks=range(1, k.folds + 1))
        ax.invert_yaxis()
    outer.figure.legend(
        handles=[*outer.containers[:2], inner.containers[1]], loc="outside lower center", ncols=3
    )


def main(lesson: Lesson[Knobs]) -> None:
    results = experiment(lesson.knobs)
    lesson.report(results, observe(results))
    draw(lesson.knobs, results, lesson.figures)


if __name__ == "__main__":
    run(__file__, Knobs, main)
