"""What lesson 07 says."""

from lecture08.chapters.bayesian.knobs import Knobs
from lecture08.chapters.bayesian.results import Results
from lecture08.show.report import Report, ask, note, say, table, training_note


def report(knobs: Knobs, results: Results) -> Report:
    yield ask("next_point")
    yield table("steps", results["steps"])
    bets = sum(step["mean"] >= step["best"] for step in results["steps"])
    yield say("explored", explored=bets, exploited=len(results["steps"]) - bets)

    yield ask("does_it_pay")
    if knobs.objective == "gru":
        yield training_note(results)
        yield say("gru_regret", floor=results["floor"])
    else:
        yield note("regret_note")
    if results.get("diverged"):
        yield say("lost", n=results["diverged"])
    yield table("regrets", [dict(method=m, q=q[:, -1]) for m, q in results["_quartiles"].items()])
    if knobs.repeats < 4:
        yield say("too_few")
        return
    for method, test in results["against"].items():
        medians = dict(
            ours=results["median_regret"]["bayesian"], theirs=results["median_regret"][method]
        )
        yield say(f"bayesian_{test['verdict']}", method=method, share=test["share"], **medians)
