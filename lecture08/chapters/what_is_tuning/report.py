"""Choose what lesson 00 says, and in what order.

The lesson makes two choices of a polynomial's degree: `by_training` has the lowest training error,
and `by_validation` the lowest validation error. Some sentences call them `t` and `v`.
"""

from functools import partial
from itertools import pairwise

from lecture08.chapters.what_is_tuning import figures
from lecture08.chapters.what_is_tuning.knobs import Knobs
from lecture08.chapters.what_is_tuning.results import NO_ERROR, Results, is_worse
from lecture08.show.report import (
    Block,
    Report,
    ask,
    details,
    figure,
    joined,
    say,
    setting,
    table,
    takeaway,
    why,
)


def which_curve(knobs: Knobs, results: Results) -> Report:
    """The first question: which of a few polynomials predicts new points best?"""
    shown = results["shown"]
    best = results["best_shown"]
    yield setting("the_points" if knobs.noise else "exact_points")
    yield setting("the_degree")
    yield setting("the_validation_set")
    yield ask("which_curve", degrees=[model["degree"] for model in shown])
    if len(shown) == 1:
        result = say("only_curve", **shown[0])
        finding = None
    elif best:
        result = say("best_curve", **best)
        finding = say("found_best_curve", **best)
    else:
        result = say("no_best_curve")
        finding = say("found_no_best_curve")
    yield figure("fits", partial(figures.draw_fits, results), finding=finding)
    yield result
    if results["_misled_among_shown"]:
        yield why("because_few_points_misled")
    else:
        yield from why_curves_fit_badly(knobs, results)


def why_curves_fit_badly(knobs: Knobs, results: Results) -> Report:
    """Explain the lowest degree shown that underfits, and the highest that overfits."""
    too_low = [model["degree"] for model in results["shown"] if model["fit"] == "underfits"]
    too_high = [model["degree"] for model in results["shown"] if model["fit"] == "overfits"]
    reasons = []
    if too_low:
        reasons.append(why("because_underfits", degree=too_low[0]))
    if too_high:
        key = "because_overfits" if knobs.noise else "because_too_few_points"
        reasons.append(why(key, degree=too_high[-1]))
    if reasons:
        yield joined("because_of_the_degree", *reasons)


def best_degree(knobs: Knobs, results: Results) -> Report:
    """The second question: do the training and the validation error choose the same degree?"""
    degrees = dict(
        by_training=results["by_training"]["degree"],
        by_validation=results["by_validation"]["degree"],
    )
    agree = results["verdict"] == "same"
    yield setting("the_trials", n=len(results["curve"]), **degrees)
    yield ask("best_degree")
    finding = say("found_same_degree" if agree else "found_other_degree", **degrees)
    yield figure("errors", partial(figures.draw_errors, results), finding=finding)
    yield say("degrees_agree" if agree else "degrees_differ", **degrees)
    if results["misled"]:
        yield why("because_validation_misled")
    else:
        yield from why_these_degrees(knobs, results)
    yield from details(table("errors", results["curve"]))


def why_these_degrees(knobs: Knobs, results: Results) -> Report:
    """Explain the two choices. Every reason assumes that the training error falls with degree."""
    curve = results["curve"]
    training_errors = [row["train"] for row in curve]
    never_rises = all(after <= before + NO_ERROR for before, after in pairwise(training_errors))
    if len(curve) < 2 or not never_rises:
        return

    by_training, by_validation = results["by_training"], results["by_validation"]
    overfits = is_worse(by_training["validation"], by_validation["validation"])
    if results["verdict"] == "same":
        highest_degree = curve[-1]["degree"]
        if by_training["degree"] == highest_degree:
            yield why("because_no_overfitting")
    elif not overfits:
        yield why("because_little_overfitting")
    elif knobs.noise and by_training["degree"] > by_validation["degree"]:
        yield why("because_training_rewards_noise")


def on_the_test_set(results: Results) -> Report:
    """The third question: which of the two choices does better on the test set?"""
    by_training, by_validation = results["by_training"], results["by_validation"]
    verdict = results["verdict"]
    fields = dict(t=by_training, v=by_validation, ratio=results["ratio"])
    yield setting("the_test_set")
    yield ask("tested")
    draw = partial(figures.draw_test_errors, results)
    yield figure("test", draw, finding=say(f"found_{verdict}", **fields))
    yield say(f"tested_{verdict}", **fields)
    training_error_misled = by_training["train"] < by_training["test"] / 2
    if results["misled"] or verdict == "training":
        yield why("because_choice_was_poor")
    elif verdict == "validation" and training_error_misled:
        yield why("because_test_is_new")
    elif verdict == "tie":
        yield why("because_models_alike")


def conclude(results: Results) -> Block:
    outcome = say(f"takeaway_{results['verdict']}", ratio=results["ratio"])
    sentences = [say("takeaway_hyperparameter"), outcome]
    if results["misled"]:
        sentences.append(say("takeaway_misled"))
    return takeaway(*sentences)


def report(knobs: Knobs, results: Results) -> Report:
    yield from which_curve(knobs, results)
    yield from best_degree(knobs, results)
    yield from on_the_test_set(results)
    yield setting("why_it_is_hard")
    yield conclude(results)
