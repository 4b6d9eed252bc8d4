"""Choose what lesson 07 says, and in what order.

The *surrogate* is the Gaussian process that predicts the loss. The *walk* is the short search in
one dimension that the class watches. A search's *regret* is how far its best loss lies above the
lowest one known.
"""

from functools import partial

from lecture08.chapters.bayesian import figures
from lecture08.chapters.bayesian.knobs import Knobs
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

FEWEST_REPEATS = 4  # With fewer repeats than this, a rank test can never be sure.
FEW_GUIDED = 5  # If the surrogate chooses no more trials than this, that may explain a tie.
HARDLY_LOWER = 0.8  # A regret above this share of one random trial's is hardly lower.
DESCRIBED_OBJECTIVES = "branin", "peak", "gru"  # Each has a sentence that describes it.


def all_end_far_off(results: Results) -> bool:
    """Whether every kind of search ends about as far from the optimum as one random trial does."""
    typical = results["typical_regret"]
    if not typical:
        return False
    return min(results["median_regret"].values()) > HARDLY_LOWER * typical


def budgets_differ(knobs: Knobs, results: Results) -> bool:
    """Whether any kind of search ran another number of trials than --budget."""
    return set(results["trials_run"].values()) != {knobs.budget}


def where_next(results: Results) -> Report:
    """The first question: where does the surrogate send the next trial?"""
    first = results["steps"][0]
    surrogate = setting("the_surrogate", n=len(first["_picture"].tried))
    rule = setting("the_rule" if results["rule"] == "expected_improvement" else "your_rule")
    yield joined("the_method", surrogate, rule)
    yield ask("where_next")
    finding = say(f"found_{first['why']}")
    yield figure("next", partial(figures.draw_first_step, results), finding=finding)
    yield say("first_choice", x=first["x"])
    if first["why"] != "neither":
        yield why(f"because_{first['why']}")


def finds_bottom(results: Results) -> Report:
    """The second question: does the search find the curve's lowest point?"""
    steps = results["steps"]
    rows = [{**step, "trial": len(step["_picture"].tried) + 1} for step in steps]
    explored = sum(step["why"] == "unsure" for step in steps)
    exploited = sum(step["why"] == "looks_low" for step in steps)
    key = "closed_in" if results["walk_found"] else "not_closed_in"
    yield setting("it_goes_on", n=len(steps))
    yield ask("finds_bottom")
    frames = [partial(figures.draw_frame, results, step) for step in steps]
    draw = partial(figures.draw_three_steps, results)
    yield figure("steps", draw, frames=frames, finding=say(f"found_{key}"))
    trials_in_all = rows[-1]["trial"]
    yield say(key, n=trials_in_all, gap=results["walk_gap"])
    if results["walk_found"] and explored and exploited:
        yield why("because_of_both", explored=explored, exploited=exploited)
    yield from details(table("walk", rows), table("steps", steps))
    yield from details(say("explored", explored=explored, exploited=exploited))


def against_random(knobs: Knobs, results: Results) -> Report:
    """The verdict on Bayesian search against random search, and its reason."""
    verdict = results["against"]["random"]["verdict"]
    guided_trials = knobs.budget - knobs.initial
    if knobs.repeats < FEWEST_REPEATS:
        yield say("too_few")
    elif all_end_far_off(results):
        yield say("none_found", typical=results["typical_regret"])
        yield why("because_no_hint")
    else:
        yield say(f"ends_{verdict}", **results["median_regret"])
        if verdict == "lower":
            yield why("because_trials_hint")
        elif verdict == "tie" and guided_trials <= FEW_GUIDED:
            yield why("because_few_guided", n=guided_trials)


def final_regrets(knobs: Knobs, results: Results) -> Report:
    """The quartiles of each search's final regret, and a rank test against each rival."""
    rows = []
    for method, quartiles in results["_quartiles"].items():
        after_last_trial = quartiles[:, -1]
        rows.append({"method": method, "q": after_last_trial})
    yield note("regret_note")
    yield table("regrets", rows)
    if knobs.repeats < FEWEST_REPEATS:
        return
    medians = results["median_regret"]
    for rival, test in results["against"].items():
        key = f"bayesian_{test['verdict']}"
        yield say(key, method=rival, ours=medians["bayesian"], theirs=medians[rival])
        yield note("pairs", method=rival, share=test["share"])


def does_it_pay(knobs: Knobs, results: Results) -> Report:
    """The third question: does Bayesian search end lower than random search?"""
    is_described = knobs.objective in DESCRIBED_OBJECTIVES
    problem = f"problem_{knobs.objective}" if is_described else "problem_own"
    yield joined("the_contest", setting(problem), setting("how_judged"))
    yield ask("does_it_pay")
    verdict = results["against"]["random"]["verdict"]
    if knobs.repeats < FEWEST_REPEATS or all_end_far_off(results):
        verdict = "tie"
    draw = partial(figures.draw_regret, results)
    yield figure("regret", draw, about=say("about_regret"), finding=say(f"found_{verdict}"))
    if budgets_differ(knobs, results):
        yield say("other_budgets", **results["trials_run"])
    if results.get("diverged"):
        yield say("lost", n=results["diverged"])
    yield from against_random(knobs, results)
    if knobs.objective == "gru":
        yield say("gru_regret", floor=results["floor"])
        yield from details(training_note(results))
    yield from details(*final_regrets(knobs, results))


def conclude(knobs: Knobs, results: Results) -> Block:
    """The takeaway: the verdict against random search, or why there can be none."""
    medians = results["median_regret"]
    if knobs.repeats < FEWEST_REPEATS:
        return takeaway(say("takeaway_too_few", **medians))
    if budgets_differ(knobs, results):
        return takeaway(say("other_budgets", **results["trials_run"]))
    if all_end_far_off(results):
        return takeaway(say("takeaway_none_found"))
    verdict = results["against"]["random"]["verdict"]
    if verdict == "lower":
        return takeaway(say("takeaway_lower", **medians), why("because_it_learns"))
    return takeaway(say(f"takeaway_{verdict}", **medians))


def report(knobs: Knobs, results: Results) -> Report:
    """The whole lesson, in order."""
    yield from where_next(results)
    yield from finds_bottom(results)
    yield from does_it_pay(knobs, results)
    yield conclude(knobs, results)
