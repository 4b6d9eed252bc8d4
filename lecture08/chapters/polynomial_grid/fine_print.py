"""Choose what lesson 05 says under --details. Errors here are mean squared errors.

A *cell* is one combination of hyperparameters, and the *map* shows the error of each of the grid's
cells, by width and learning rate.
"""

import math
from functools import partial

from lecture08.chapters.polynomial_grid import figures
from lecture08.chapters.polynomial_grid.noise import NOTICEABLE, Neighbours, Noise, Retrained
from lecture08.chapters.polynomial_grid.results import Results, trials_of
from lecture08.search import stats
from lecture08.search.space import Linear, Log, infer
from lecture08.show.report import Report, ask, figure, joined, note, say, table, training_note, why

MANY_VALUES = 5  # A grid with this many values of each hyperparameter is no longer coarse.
FEWEST_BLOCKS = 3  # With fewer 2 x 2 blocks of cells, a map gets no verdict on its noise.
FEWEST_DRAWS = 10  # Fewer random learning rates than this do not show their scale.
ABOUT_AS_GOOD = 1.25  # An MSE under this many times another counts as about as good.


def varied_axes(results: Results) -> list[str]:
    """The hyperparameters of which the grid has more than one value."""
    return [name for name, values in results["_axes"].items() if len(values) > 1]


def the_grid(results: Results, seeds: int) -> Report:
    """Describe the grid's size and its axes."""
    axes = results["_axes"]
    cells = math.prod(len(values) for values in axes.values())
    varied_sizes = [str(len(axes[name])) for name in varied_axes(results)]
    factors = " × ".join(varied_sizes) if varied_sizes else 1
    yield say("product", factors=factors, cells=cells, seeds=seeds)
    rates = axes["lr"]
    if len(rates) > 2 and isinstance(infer(rates), Linear):
        yield note("linear_rates", low=min(rates), high=max(rates))
    rows = [{"axis": name, "n": len(values), "values": values} for name, values in axes.items()]
    yield table("axes", rows)
    yield note("what_mse_is")
    yield training_note(results)


def divergence(results: Results, method: str) -> Report:
    """Say how many of a search's cells diverged, if any did."""
    statuses = [cell["status"] for cell in trials_of(results, method)]
    diverged = statuses.count("diverged")
    if diverged:
        key = "some_diverged" if results["winners"][method] else "no_winner"
        yield say(key, method=method, lost=diverged, n=len(statuses))


def winners_table(results: Results, methods: list[str], key: str) -> Report:
    """The table `key`, with a row for the winner of each of these searches."""
    rows = []
    for method in methods:
        best = results["winners"][method]
        if best:
            cells = len(trials_of(results, method))
            rows.append({**best, "n": cells, "retrained": results["retrained"][method]["test_mse"]})
    other_axes = [name for name in varied_axes(results) if name not in ("width", "lr")]
    yield table(key, rows, ["width", "lr", *other_axes])


def is_mostly_noise(neighbours: Neighbours) -> bool:
    """Whether moving to the next cell surely adds less to the error's spread than a seed does."""
    if neighbours["blocks"] < FEWEST_BLOCKS:
        return False
    most_added_by_moving = neighbours["excess"]["high"]
    spread_from_seeds = math.log(neighbours["within"])
    return most_added_by_moving < spread_from_seeds


def detail_of_map(neighbours: Neighbours) -> Report:
    """Say whether neighbouring cells differ by more than the seeds of one cell do."""
    if max(neighbours["between"], neighbours["within"]) < 1 + NOTICEABLE:
        yield say("neighbours_flat")
        return
    verdict = "tie"
    if neighbours["blocks"] >= FEWEST_BLOCKS:
        verdict = stats.verdict(neighbours["excess"], above="differ", below="tie")
    if verdict == "tie" and not is_mostly_noise(neighbours):
        verdict = "untested"
    yield say(f"neighbours_{verdict}", **neighbours)
    if is_mostly_noise(neighbours):
        yield say("mostly_noise")


def signal_or_noise(noise: Noise) -> Report:
    """Say how much of the map is real: each seed's winner, its detail, and each axis's effect."""
    if noise["neighbours"]:
        yield table("seed_winners", noise["seed_winners"])
        yield from detail_of_map(noise["neighbours"])
    for effect in noise["effects"]:
        if effect["matters"]:
            yield say("axis_matters", **effect)
        elif effect["factor"] <= 1 + NOTICEABLE:
            yield say("axis_tiny", **effect)
        else:
            yield say("axis_unclear", **effect)


def ratio_verdict(winner: Retrained) -> str | None:
    """Whether a retrained winner is "worse", "better" or a "tie". None if a network diverged."""
    if winner["ratio"] is None:
        return None
    return stats.verdict(winner["ratio"], above="worse", below="better", par=1, least=NOTICEABLE)


def compare_retrained(method: str, winner: Retrained) -> Report:
    """Compare the grid's winner with straight lines, or another search's with the grid's."""
    if winner["ratio"] is None:
        yield say("unstable", method=method)
    elif winner["same_cell"]:
        yield say("same_cell", method=method)
    else:
        yield say(f"{method}_{ratio_verdict(winner)}", **winner["ratio"])
        yield note("ratio_interval", **winner["ratio"])


def scales_differ(results: Results) -> bool:
    """Whether the grid's learning rates are on a log scale, and random search's are plainly not."""
    grid_rates = results["_axes"]["lr"]
    if len(grid_rates) <= 2 or not isinstance(infer(grid_rates), Log):
        return False
    random_rates = [cell["lr"] for cell in trials_of(results, "random")]
    return len(random_rates) >= FEWEST_DRAWS and isinstance(infer(random_rates), Linear)


def grid_wastes_nothing(results: Results, noise: Noise) -> bool:
    """Whether the width and the learning rate both matter, and no axis of the grid is coarse."""
    axes_that_matter = {effect["axis"] for effect in noise["effects"] if effect["matters"]}
    if axes_that_matter != {"width", "lr"}:
        return False
    return min(len(results["_axes"][name]) for name in varied_axes(results)) >= MANY_VALUES


def why_random_gains_nothing(results: Results, noise: Noise) -> Report:
    """Explain why random search did not beat the grid, as lessons 01 and 03 lead one to expect."""
    grid_winner = results["winners"]["grid"]
    random_winner = results["winners"]["random"]
    if not (grid_winner and random_winner):
        return
    verdict = ratio_verdict(results["retrained"]["random"])
    reasons = []
    if verdict in ("worse", "tie") and grid_wastes_nothing(results, noise):
        reasons.append(why("because_grid_wastes_nothing"))
    looked_as_good = random_winner["val_mse"] < ABOUT_AS_GOOD * grid_winner["val_mse"]
    if verdict == "worse" and looked_as_good:
        reasons.append(why("because_lucky_cell"))
    if reasons:
        yield joined("because_of_two_hyperparameters", *reasons)


def other_searches(results: Results, noise: Noise, has_no_fault: bool) -> Report:
    """Say whether random search or the finer grid found a better cell than the grid did."""
    yield ask("fresh_seeds")
    yield figure("searches", partial(figures.searches, results=results))
    others = [method for method in results["winners"] if method != "grid"]
    for method in others:
        yield from divergence(results, method)
    yield from winners_table(results, ["grid", *others], "winners_again")
    if scales_differ(results):
        yield say("other_scale")

    rows = [{**winner, "method": method} for method, winner in results["retrained"].items()]
    yield table("retrained", rows)
    if has_no_fault:
        yield note("ratios")
    for method in others:
        if method in results["retrained"]:
            yield from compare_retrained(method, results["retrained"][method])
        if method == "random":
            yield from why_random_gains_nothing(results, noise)
