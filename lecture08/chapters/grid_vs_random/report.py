"""What lesson 01 says."""

from itertools import pairwise

from lecture08.chapters.grid_vs_random.results import TIE, Budget, Results
from lecture08.search import stats
from lecture08.show.report import Block, Report, ask, say, table


def judge(row: Budget) -> Block:
    return say(f"budget_{row['verdict']}", **row)


def report(results: Results) -> Report:
    yield ask("who_wins")
    yield table("budgets", results["budgets"])
    yield from map(judge, results["budgets"])
    last = results["budgets"][-1]
    sobol = stats.verdict(last["sobol_mean"], "ahead", "behind", par=last["random_expected"])
    yield say(f"sobol_{sobol}", **last)

    yield ask("more_budget")
    before, after = max(
        pairwise(results["curve"]), key=lambda p: p[0]["grid_best"] - p[1]["grid_best"]
    )
    falls = before["grid_best"] - after["grid_best"] > TIE
    yield say(
        "grid_falls" if falls else "grid_holds", a=before, b=after, n=results["curve"][-1]["n"]
    )

    yield ask("any_peak")
    yield table("averaged", results["one_axis"] + results["both_axes"])
    for case in ("one_axis", "both_axes"):
        for verdict in ("random", "grid", "tie"):
            if budgets := [row["n"] for row in results[case] if row["verdict"] == verdict]:
                yield say(f"{case}_{verdict}", n=budgets)

    yield ask("how_many")
    yield say("rule", n=results["trials_needed"])
