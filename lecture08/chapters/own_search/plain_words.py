"""What lesson 09 says of its own search: the audit's report, made plainer for a first hearing."""

from collections.abc import Iterable
from functools import partial

from lecture08.audit.about_winner import luck_of, why_uncontested
from lecture08.audit.results import Results
from lecture08.chapters.own_search.figures import draw_winners_luck
from lecture08.show.report import Block, Report, details, figure, say, setting, takeaway, why
from lecture08.show.sentences import load

# These two hyperparameters set how flexible the model is.
FLEXIBILITY = {"param_svc__C", "param_svc__gamma"}
HYPERPARAMETERS = FLEXIBILITY | {"param_svc__class_weight"}
# The lesson prints these sentences only with --details.
ONLY_DETAILS = {
    "the_search",
    "some_search",
    "read_maximize",
    "knobs_read",
    "winner",
    "held_out_tied",
}


def is_as_shipped(results: Results, search: object) -> bool:
    """Whether the search is still one that the lesson's own words describe."""
    return (
        set(results["hyperparameters"]) == HYPERPARAMETERS
        and getattr(search, "scoring", "") in (None, "accuracy")
        and results["score"] == "mean_test_score"
        and 0 <= results["best"]["score"] <= 1
    )


def conclude(results: Results) -> Block:
    """The lesson's own takeaway, in place of the audit's."""
    key = "plain_takeaway_tied" if results["_tied_rivals"] else "plain_takeaway_clear"
    sentences = [say(key, best=results["best"]["mean"])]
    if luck_of(results):
        sentences.append(say("plain_takeaway_luck", value=results["corrected"]))
    return takeaway(*sentences, say("plain_takeaway_ask"))


def made_plain(blocks: Iterable[Block], results: Results, splits: int, rows: int) -> Report:
    """The audit's report, with the lesson's own setting, figure, sentences and takeaway.

    Where 09.toml has a sentence plain_KEY, it replaces the audit's KEY, which becomes a detail.
    """
    sentences = load("09")
    has_estimate = results["corrected"] and results["corrected_interval"]
    has_comparison = results["tied"] is not None and not why_uncontested(results)
    for block in blocks:
        if block.id == "real":  # This is the audit's first question, and the setting precedes it.
            best = results["best"]
            yield setting("the_classifier")
            yield setting("the_trials", n=results["rows"], splits=splits, examples=rows, **best)
            yield block
        elif block.id == "how_lucky" and has_estimate:
            yield block
            finding = say("found_luck", value=results["corrected"])
            yield figure("luck", partial(draw_winners_luck, results), finding=finding)
        elif block.kind == "takeaway" and has_comparison:
            yield conclude(results)
        elif block.id == "because_scores_follow" and set(results["matters"]) <= FLEXIBILITY:
            yield why("because_of_flexibility")
        elif f"plain_{block.id}" in sentences and not block.detail:
            yield say(f"plain_{block.id}", **block.values)
            # The test set bears out both the winner's own score and the audit's estimate.
            if block.id == "held_out" and block.values["own"] == block.values["audit"] == "within":
                yield say("both_agree")
            yield from details(block)
        elif block.id in ONLY_DETAILS:
            yield from details(block)
        else:
            yield block
