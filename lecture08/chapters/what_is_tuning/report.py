"""What lesson 00 says."""

from functools import partial
from itertools import pairwise

from lecture08.chapters.what_is_tuning import figures
from lecture08.chapters.what_is_tuning.results import NO_ERROR, Knobs, Results, is_worse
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
    shown, best = results["shown"], results["best_shown"]
    degrees = [each["degree"] for each in shown]
    yield setting("the_points" if knobs.noise else "exact_points")
    yield setting("the_degree")
    yield setting("the_validation_set")
    yield ask("which_curve", degrees=degrees)
    if len(shown) == 1:
        result, finding = say("only_curve", **shown[0]), None
    elif best:
        result, finding = say("best_curve", **best), say("found_best_curve", **best)
    else:
        result, finding = say("no_best_curve"), say("found_no_best_curve")
    yield figure("fits", partial(figures.fits, results), finding=finding)
    yield result

    reasons = []
    if too_low := [each["degree"] for each in shown if each["fit"] == "underfits"]:
        reasons.append(why("because_underfits", degree=too_low[0]))
    if too_high := [each["degree"] for each in shown if each["fit"] == "overfits"]:
        key = "because_overfits" if knobs.noise else "because_too_few_points"
        reasons.append(why(key, degree=too_high[-1]))
    if reasons:
        yield joined("because_of_the_degree", *reasons)


def best_degree(knobs: Knobs, results: Results) -> Report:
    by_training, by_validation = results["by_training"], results["by_validation"]
    picks = dict(by_training=by_training["degree"], by_validation=by_validation["degree"])
    agree = results["verdict"] == "same"
    yield setting("the_trials", n=len(results["curve"]), **picks)
    yield ask("best_degree")
    finding = say("found_same_degree" if agree else "found_other_degree", **picks)
    yield figure("errors", partial(figures.errors, results), finding=finding)
    yield say("degrees_agree" if agree else "degrees_differ", **picks)

    curve = results["curve"]
    never_rises = all(b["train"] <= a["train"] + NO_ERROR for a, b in pairwise(curve))
    overfits = is_worse(by_training["validation"], by_validation["validation"])
    if len(curve) > 1 and never_rises:
        if agree:
            if by_training["degree"] == curve[-1]["degree"]:
                yield why("because_no_overfitting")
        elif overfits and knobs.noise and by_training["degree"] > by_validation["degree"]:
            yield why("because_training_rewards_noise")
        elif not overfits:
            yield why("because_little_overfitting")
    yield from details(table("errors", curve))


def on_the_test_set(knobs: Knobs, results: Results) -> Report:
    by_training, by_validation = results["by_training"], results["by_validation"]
    verdict = results["verdict"]
    fields = dict(t=by_training, v=by_validation, ratio=results["ratio"])
    yield setting("the_test_set")
    yield ask("tested")
    yield figure("test", partial(figures.test, results), finding=say(f"found_{verdict}", **fields))
    yield say(f"tested_{verdict}", **fields)
    if verdict == "validation" and by_training["train"] < by_training["test"] / 2:
        yield why("because_test_is_new")
    elif verdict == "tie":
        yield why("because_models_alike")
    elif verdict == "training":
        yield why("because_validation_misled")


def conclude(results: Results) -> Block:
    outcome = say(f"takeaway_{results['verdict']}", ratio=results["ratio"])
    return takeaway(say("takeaway_hyperparameter"), outcome)


def report(knobs: Knobs, results: Results) -> Report:
    yield from which_curve(knobs, results)
    yield from best_degree(knobs, results)
    yield from on_the_test_set(knobs, results)
    yield setting("why_it_is_hard")
    yield conclude(results)
