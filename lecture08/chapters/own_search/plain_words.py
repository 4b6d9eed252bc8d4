"""What lesson 09 says of its own search: the audit's report, made plainer for a first hearing."""

from collections.abc import Iterable
from functools import partial

from lecture08.audit.report import alone, luck_of, rivals_of
from lecture08.audit.results import Results
from lecture08.chapters.own_search.figures import luck
from lecture08.show.report import Block, Report, details, figure, say, setting, takeaway, why
from lecture08.show.sentences import load

FLEXIBILITY = {"param_svc__C", "param_svc__gamma"}
HYPERPARAMETERS = FLEXIBILITY | {"param_svc__class_weight"}
ONLY_DETAILS = "the_search", "some_search", "read_maximize", "knobs_read", "winner", "held_out_tied"


def is_as_shipped(results: Results, search: object) -> bool:
    """Whether the search is still one that the lesson's own words describe."""
    return (
        set(results["hyperparameters"]) == HYPERPARAMETERS
        and getattr(search, "scoring", "") in (None, "accuracy")
        and results["score"] == "mean_test_score"
        and 0 <= results["best"]["score"] <= 1
    )


def conclude(results: Results) -> Block:
    best, rivals = results["best"]["mean"], rivals_of(results)
    sentences = [say("plain_takeaway_tied" if rivals else "plain_takeaway_clear", best=best)]
    if luck_of(results):
        sentences.append(say("plain_takeaway_luck", value=results["corrected"]))
    return takeaway(*sentences, say("plain_takeaway_ask"))


def made_plain(blocks: Iterable[Block], results: Results, splits: int, rows: int) -> Report:
    """Where 09.toml has a sentence plain_KEY, it stands in for the audit's, which is a detail."""
    sentences = load("09")
    for block in blocks:
        if block.id == "real":  # the first question
            yield setting("the_classifier")
            yield setting(
                "the_trials", n=results["rows"], splits=splits, examples=rows, **results["best"]
            )
            yield block
        elif block.id == "how_lucky" and results["corrected"] and results["corrected_interval"]:
            yield block
            yield figure(
                "luck",
                partial(luck, results),
                finding=say("found_luck", value=results["corrected"]),
            )
        elif block.kind == "takeaway" and results["tied"] is not None and not alone(results):
            yield conclude(results)
        elif block.id == "because_scores_follow" and set(results["matters"]) <= FLEXIBILITY:
            yield why("because_of_flexibility")
        elif f"plain_{block.id}" in sentences and not block.detail:
            yield say(f"plain_{block.id}", **block.values)
            if block.id == "held_out" and block.values["own"] == block.values["audit"] == "within":
                yield say("both_agree")
            yield from details(block)
        elif block.id in ONLY_DETAILS:
            yield from details(block)
        else:
            yield block
