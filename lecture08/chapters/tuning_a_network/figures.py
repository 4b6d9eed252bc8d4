"""Draw lesson 11's figures."""

from string import ascii_uppercase
from typing import TYPE_CHECKING, Any

from lecture08.chapters.tuning_a_network.results import Results
from lecture08.chapters.tuning_a_network.runs_to_read import Run
from lecture08.search import stats
from lecture08.show.curves import plot_curves, plot_guessing
from lecture08.show.plotting import (
    ANSWER,
    BLACK,
    BLUE,
    GREY,
    ORANGE,
    Figures,
    legend_below,
    log_x,
    percent_x,
    percent_y,
    write_at,
)
from lecture08.show.sentences import Text

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_run(ax: "Axes", run: Run, text: Text) -> None:
    plot_curves(ax, run["train"], run["dev"], stats.best_index(-run["dev"]), text)
    plot_guessing(ax, run["guessing"], text)
    ax.set_ylim(bottom=0)
    percent_y(ax)


def draw_baseline(results: Results, figures: Figures) -> None:
    ax = figures.new("baseline")
    plot_run(ax, results["baseline"], figures.text)
    ax.set_ylabel(figures.text("of_error"))
    legend_below(ax)


def draw_curves(results: Results, figures: Figures) -> None:
    """A panel for each run. The class sees its curves, but not its name or what was changed."""
    runs = results["curves"]
    axes = figures.new("curves", 1, len(runs), sharey=True)
    text = figures.text
    top = max(max(run["guessing"], *run["dev"], *run["train"]) for run in runs)
    for letter, ax, run in zip(ascii_uppercase, axes, runs, strict=False):
        plot_run(ax, run, text)
        ax.set_ylim(0, 1.08 * top)
        cause = text("had_few" if run is runs[-1] else "had_rate", **run)
        ax.set_title(letter, loc="left", weight="bold")
        name = text(f"shape_{run['shape']}")
        ax.set_title(f"{name}\n{cause}", loc="right", size=17, gid=ANSWER)
    axes[0].set_ylabel(text("of_error"))
    legend_below(axes[0])


def draw_rounds(results: Results, figures: Figures) -> None:
    """Every trial's score against its rate. The class sees the first round."""
    ax = figures.new("rounds")
    text = figures.text
    first, *later = results["rounds"]
    first_rates = [point["lr"] for point in first["trials"]]
    low, high = min(first_rates), max(first_rates)
    ax.axvspan(low, high, color=BLUE, alpha=0.1)
    scores = [point["dev"] for point in first["trials"]]
    ax.plot(first_rates, scores, "s-", color=BLUE, ms=11, label=text("first_round"))
    points = [point for each in later for point in each["trials"]]
    rates = [point["lr"] for point in points]
    if points:
        scores = [point["dev"] for point in points]
        ax.plot(rates, scores, "o", color=ORANGE, ms=12, label=text("later_rounds"), gid=ANSWER)
    best = results["rounds"][-1]["best"]
    star: dict[str, Any] = dict(color=BLACK, ms=22, label=text("best_rate"), gid=ANSWER)
    ax.plot(best["lr"], best["dev"], "*", **star)
    ax.axhline(results["baseline_dev"], color=GREY, ls="--", lw=1.5, label=text("the_defaults"))

    # The axis reaches equally far at both ends, or it would give the answer away.
    reach = 1.5 * max(3, max(rates, default=high) / high, low / min(rates, default=low))
    ax.set(xlim=(low / reach, high * reach), xlabel=text("lr"), ylabel=text("dev_accuracy"))
    ax.set_ylim(0, 1.06)
    log_x(ax)
    percent_y(ax)
    legend_below(ax)


def draw_test(results: Results, figures: Figures) -> None:
    """Every new run's test accuracy. The class sees those of the defaults."""
    ax = figures.new("test", height=5)
    text = figures.text
    sides = [(results["defaults"], BLUE, "s", None), (results["tuned"], ORANGE, "o", ANSWER)]
    for row, (side, colour, marker, gid) in enumerate(sides):
        ax.axhline(row, color=GREY, lw=1)
        ax.plot(
            side["runs"], [row] * len(side["runs"]), marker, ms=16, alpha=0.6, c=colour, gid=gid
        )
        write_at(ax, text("on_average", mean=side["test"]), (side["test"], row), (0, 30), gid=gid)
    # The axis reaches equally far on both sides of the defaults, as far as it can.
    centre = results["defaults"]["test"]
    runs = results["defaults"]["runs"] + results["tuned"]["runs"]
    reach = 0.04 + max(abs(run - centre) for run in runs)
    ax.set(xlim=(max(centre - reach, 0), min(centre + reach, 1.005)), ylim=(1.5, -0.7))
    ax.set_yticks([0, 1], [text("the_defaults"), text("the_winner")])
    ax.set_xlabel(text("test_axis"))
    percent_x(ax)
