"""What lesson 05 says under --details. Errors here are mean squared errors."""

import math
from functools import partial

from lecture08.chapters.polynomial_grid import dashboard
from lecture08.chapters.polynomial_grid.noise import NOTICEABLE, Neighbours, Noise, Retrained
from lecture08.chapters.polynomial_grid.results import Results
from lecture08.search import stats
from lecture08.search.space import Linear, Log, infer
from lecture08.show.report import Report, ask, figure, joined, note, say, table, training_note, why

MANY_VALUES = 5  # of each hyperparameter, with which a grid is no longer coarse


def the_grid(results: Results, seeds: int) -> Report:
    axes = results["_axes"]
    counts = [len(values) for values in axes.values()]
    factors = " × ".join(str(n) for n in counts if n > 1) or 1
    yield say("product", factors=factors, cells=math.prod(counts), seeds=seeds)
    if len(axes["lr"]) > 2 and isinstance(infer(axes["lr"]), Linear):
        yield note("linear_rates", low=min(axes["lr"]), high=max(axes["lr"]))
    rows = [{"axis": name, "n": len(values), "values": values} for name, values in axes.items()]
    yield from (table("axes", rows), note("what_mse_is"), training_note(results))


def divergence(results: Results, method: str) -> Report:
    statuses = [trial["status"] for trial in results["trials"] if trial["method"] == method]
    if lost := statuses.count("diverged"):
        outcome = "some_diverged" if results["winners"][method] else "no_winner"
        yield say(outcome, method=method, lost=lost, n=len(statuses))


def winners(results: Results, methods: list[str], key: str) -> Report:
    rows = []
    for method in methods:
        if best := results["winners"][method]:
            cells = sum(trial["method"] == method for trial in results["trials"])
            rows.append({**best, "n": cells, "retrained": results["retrained"][method]["test_mse"]})
    varied = [name for name, values in results["_axes"].items() if len(values) > 1]
    yield table(key, rows, list(dict.fromkeys(["width", "lr", *varied])))


def is_mostly_noise(found: Neighbours) -> bool:
    """Whether, even at its interval's top, the next cell adds less than a new seed does."""
    return found["blocks"] > 2 and found["excess"]["high"] < math.log(found["within"])


def detail_of_map(found: Neighbours) -> Report:
    if max(found["between"], found["within"]) < 1 + NOTICEABLE:
        yield say("neighbours_flat")
        return
    verdict = stats.verdict(found["excess"], "differ", "tie") if found["blocks"] > 2 else "tie"
    if verdict == "tie" and not is_mostly_noise(found):
        verdict = "untested"
    yield say(f"neighbours_{verdict}", **found)
    if is_mostly_noise(found):
        yield say("mostly_noise")


def signal(found: Noise) -> Report:
    if found["neighbours"]:
        yield table("seed_winners", found["seed_winners"])
        yield from detail_of_map(found["neighbours"])
    for effect in found["effects"]:
        if effect["matters"]:
            yield say("axis_matters", **effect)
        elif effect["factor"] <= 1 + NOTICEABLE:
            yield say("axis_tiny", **effect)
        else:
            yield say("axis_unclear", **effect)


def ratio_verdict(row: Retrained) -> str | None:
    return row["ratio"] and stats.verdict(row["ratio"], "worse", "better", 1, least=NOTICEABLE)


def retrained(method: str, row: Retrained) -> Report:
    """The grid's winner against straight lines, and the others against the grid's."""
    if row["ratio"] is None:
        yield say("unstable", method=method)
    elif row["same_cell"]:
        yield say("same_cell", method=method)
    else:
        yield say(f"{method}_{ratio_verdict(row)}", **row["ratio"])
        yield note("ratio_interval", **row["ratio"])


def is_even(results: Results) -> bool:
    """Whether random search's learning rates are plainly not on a log scale."""
    drawn = [trial["lr"] for trial in results["trials"] if trial["method"] == "random"]
    return len(drawn) >= 10 and isinstance(infer(drawn), Linear)


def why_random_gains_nothing(results: Results, found: Noise) -> Report:
    """Lessons 01 and 03 favour random search, so this one owes a reason when it does not."""
    grid, random = results["winners"]["grid"], results["winners"]["random"]
    if not (grid and random):
        return
    verdict, reasons = ratio_verdict(results["retrained"]["random"]), []
    matter = {effect["axis"] for effect in found["effects"] if effect["matters"]}
    sizes = [len(values) for values in results["_axes"].values() if len(values) > 1]
    if verdict in ("worse", "tie") and matter == {"width", "lr"} and min(sizes) >= MANY_VALUES:
        reasons.append(why("because_grid_wastes_nothing"))
    if verdict == "worse" and random["val_mse"] < 1.25 * grid["val_mse"]:
        reasons.append(why("because_lucky_cell"))
    if reasons:
        yield joined("because_of_two_hyperparameters", *reasons)


def other_searches(results: Results, found: Noise, sound: bool) -> Report:
    yield ask("fresh_seeds")
    yield figure("searches", partial(dashboard.searches, r=results))
    others = [method for method in results["winners"] if method != "grid"]
    for method in others:
        yield from divergence(results, method)
    yield from winners(results, ["grid", *others], "winners_again")
    rates = results["_axes"]["lr"]
    if len(rates) > 2 and isinstance(infer(rates), Log) and is_even(results):
        yield say("other_scale")
    rows = [{**row, "method": method} for method, row in results["retrained"].items()]
    yield table("retrained", rows)
    if sound:
        yield note("ratios")
    for method in others:
        if method in results["retrained"]:
            yield from retrained(method, results["retrained"][method])
        if method == "random":
            yield from why_random_gains_nothing(results, found)
