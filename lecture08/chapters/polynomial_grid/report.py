"""What lesson 05 says."""

import math

from lecture08.chapters.polynomial_grid.knobs import Knobs
from lecture08.chapters.polynomial_grid.results import Results
from lecture08.search import stats
from lecture08.show.report import Report, ask, note, say, table, training_note


def report(knobs: Knobs, results: Results) -> Report:
    counts = [len(values) for values in results["_axes"].values()]
    yield table("axes", [dict(axis=a, n=len(v), values=v) for a, v in results["_axes"].items()])
    yield say("product", factors=" × ".join(map(str, counts)), cells=math.prod(counts))
    yield training_note(results)

    yield ask("best_cell")
    rows = []
    for method, best in results["winners"].items():
        statuses = [trial["status"] for trial in results["trials"] if trial["method"] == method]
        if lost := statuses.count("diverged"):
            yield say(
                "some_diverged" if best else "no_winner", method=method, lost=lost, n=len(statuses)
            )
        rows += [best | dict(method=method, n=len(statuses))] if best else []
    if rows:
        yield table("winners", rows, list(results["_axes"]))
        yield note("how_chosen")
    yield say("interpolation", **results["interpolation_mse"])
    if not (found := results["noise"]):
        return

    yield ask("signal")
    if knobs.seeds == 1:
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
    yield table("retrained", [row | dict(method=m) for m, row in results["retrained"].items()])
    yield note("ratios")
    for method, row in results["retrained"].items():
        if row["ratio"] is None:
            yield say("unstable", method=method)
        elif row["same_cell"]:
            yield say("same_cell", method=method)
        else:  # the grid's winner against interpolation, the others against the grid's
            verdict = stats.verdict(row["ratio"], "worse", "better", par=1)
            yield say(f"{method}_{verdict}", **row["ratio"])
