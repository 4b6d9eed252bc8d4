"""What lesson 07 says."""

from functools import partial

from lecture08.chapters.bayesian import figures
from lecture08.chapters.bayesian.problems import Knobs
from lecture08.chapters.bayesian.results import Results
from lecture08.show.report import (
    Block,
    Report,
    ask,
    details,
    figure,
    joined,
    note,
    say,
    setting,
    table,
    takeaway,
    training_note,
    why,
)

FEWEST_REPEATS = 4  # below which a rank test can never be sure
FEW_GUIDED = 5  # trials that the surrogate chooses
PROBLEMS = "branin", "peak", "gru"


def none_found(results: Results) -> bool:
    """Whether every kind of search ends about as far from the optimum as one random trial does."""
    typical = results["typical_regret"]
    return bool(typical and min(results["median_regret"].values()) > 0.8 * typical)


def where_next(results: Results) -> Report:
    first = results["steps"][0]
    rule = "the_rule" if results["rule"] == "expected_improvement" else "your_rule"
    yield joined(
        "the_method", setting("the_surrogate", n=len(first["_picture"].tried)), setting(rule)
    )
    yield ask("where_next")
    finding = say(f"found_{first['why']}")
    yield figure("next", partial(figures.next_trial, results), finding=finding)
    yield say("first_choice", x=first["x"])
    if first["why"] != "neither":
        yield why(f"because_{first['why']}")


def finds_bottom(results: Results) -> Report:
    steps = results["steps"]
    rows = [{**step, "trial": len(step["_picture"].tried) + 1} for step in steps]
    explored = sum(step["why"] == "unsure" for step in steps)
    exploited = sum(step["why"] == "looks_low" for step in steps)
    key = "closed_in" if results["walk_found"] else "not_closed_in"
    yield setting("it_goes_on", n=len(steps))
    yield ask("finds_bottom")
    frames = [partial(figures.frame, results, step) for step in steps]
    draw = partial(figures.summary, results)
    yield figure("steps", draw, frames=frames, finding=say(f"found_{key}"))
    yield say(key, n=rows[-1]["trial"], gap=results["walk_gap"])
    if results["walk_found"] and explored and exploited:
        yield why("because_of_both", explored=explored, exploited=exploited)
    yield from details(table("walk", rows), table("steps", steps))
    yield from details(say("explored", explored=explored, exploited=exploited))


def unequal(results: Results) -> Block:
    return say("other_budgets", **results["trials_run"])


def conclude(knobs: Knobs, results: Results) -> Block:
    medians = results["median_regret"]
    if knobs.repeats < FEWEST_REPEATS:
        return takeaway(say("takeaway_too_few", **medians))
    if set(results["trials_run"].values()) != {knobs.budget}:
        return takeaway(unequal(results))
    if none_found(results):
        return takeaway(say("takeaway_none_found"))
    verdict = results["against"]["random"]["verdict"]
    if verdict == "lower":
        return takeaway(say("takeaway_lower", **medians), why("because_it_learns"))
    return takeaway(say(f"takeaway_{verdict}", **medians))


def against_random(knobs: Knobs, results: Results) -> Report:
    """The result that the class hears, and its reason."""
    verdict, medians = results["against"]["random"]["verdict"], results["median_regret"]
    if knobs.repeats < FEWEST_REPEATS:
        yield say("too_few")
    elif none_found(results):
        yield say("none_found", typical=results["typical_regret"])
        yield why("because_no_hint")
    else:
        yield say(f"ends_{verdict}", **medians)
        if verdict == "lower":
            yield why("because_trials_hint")
        elif verdict == "tie" and knobs.budget - knobs.initial <= FEW_GUIDED:
            yield why("because_few_guided", n=knobs.budget - knobs.initial)


def does_it_pay(knobs: Knobs, results: Results) -> Report:
    problem = f"problem_{knobs.objective}" if knobs.objective in PROBLEMS else "problem_own"
    yield joined("the_contest", setting(problem), setting("how_judged"))
    yield ask("does_it_pay")
    verdict = results["against"]["random"]["verdict"]
    if knobs.repeats < FEWEST_REPEATS or none_found(results):
        verdict = "tie"
    draw, about = partial(figures.regret, results), say("about_regret")
    yield figure("regret", draw, about=about, finding=say(f"found_{verdict}"))
    if set(results["trials_run"].values()) != {knobs.budget}:
        yield unequal(results)
    if results.get("diverged"):
        yield say("lost", n=results["diverged"])
    yield from against_random(knobs, results)
    if knobs.objective == "gru":
        yield say("gru_regret", floor=results["floor"])
        yield from details(training_note(results))

    rows = [{"method": method, "q": each[:, -1]} for method, each in results["_quartiles"].items()]
    yield from details(note("regret_note"), table("regrets", rows))
    if knobs.repeats >= FEWEST_REPEATS:
        for method, test in results["against"].items():
            ours, theirs = results["median_regret"]["bayesian"], results["median_regret"][method]
            yield from details(
                say(f"bayesian_{test['verdict']}", method=method, ours=ours, theirs=theirs),
                note("pairs", method=method, share=test["share"]),
            )


def report(knobs: Knobs, results: Results) -> Report:
    yield from where_next(results)
    yield from finds_bottom(results)
    yield from does_it_pay(knobs, results)
    yield conclude(knobs, results)
