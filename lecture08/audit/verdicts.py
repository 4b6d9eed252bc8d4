"""What an audit says of searches against each other, and of the one that the winner is from.

A *side* is one of the searches or groups that are compared. The *full budget* is the largest
number of trials that every side has, which a Comparison calls "reach".
"""

from typing import Any

from lecture08.audit import words
from lecture08.audit.results import Results
from lecture08.audit.rivals import Comparison
from lecture08.show.report import Report, details, note, say

import numpy as np

MAX_LEADS_NAMED = 5


def winners_side(results: Results) -> str:
    """The title of the group or the search that the winner is from. "" if there is only one."""
    log = results["_log"]
    if log.groups:
        return log.groups[log.trials.rows.index(results["best"]["row"])]
    return first_title(results) if results["_other"] else ""


def first_title(results: Results) -> str:
    """The title of the audited search, when it is compared with another."""
    title, _ = results["_titles"].values()
    return title


def winners_settings(results: Results) -> list[str]:
    """The winner's settings as text. If the log has groups, such as models, its group is first."""
    config = results["best"]["config"]
    if results["_log"].groups:
        config = {results["_options"].group: winners_side(results), **config}
    return words.settings(config)


def outcome_of(comparison: Comparison) -> str:
    """The last word of the verdict's sentence key: "lead", "tie" or "too_few"."""
    low = comparison["gap"]["low"]
    if low > 0:
        return "lead"
    return "tie" if np.isfinite(low) else "too_few"


def fields_of(results: Results, comparison: Comparison) -> dict[str, Any]:
    """The fields of a sentence such as "At {n} each, {first} beats {second} by {value}"."""
    titles = results["_titles"]
    return {
        **comparison["gap"],  # value, low and high
        "first": titles[comparison["first"]],
        "second": titles[comparison["second"]],
        "name": titles[comparison["first"]],
        "n": comparison["budget"],
        "reach": comparison["reach"],
    }


def verdict_on_rivals(results: Results, prefix: str) -> Report:
    """The verdict at the full budget, and then any lead that shows only on a smaller one.

    The `prefix` chooses the wording: "rivals" for the report, "paper" or "takeaway".
    """
    comparison = results["comparison"]
    at_full_budget = results["_at_reach"]
    if not comparison or not at_full_budget:
        return
    yield say(f"{prefix}_{outcome_of(at_full_budget)}", **fields_of(results, at_full_budget))
    if comparison["budget"] < comparison["reach"]:
        yield say(f"{prefix}_early", **fields_of(results, comparison))


def changes_of_lead(results: Results, overall_winner: str) -> Report:
    """Who leads at which budget. If the overall winner always leads, that is only a detail."""
    leads = results["leads"]
    titles = results["_titles"]
    if not leads:
        return
    first, last = leads[0], leads[-1]
    lead_changes = len(leads) > 1
    if lead_changes or first["group"] != overall_winner:
        yield say("leads_first", name=titles[first["group"]], n=first["clear_from"])
        for lead in leads[1:MAX_LEADS_NAMED]:
            yield say("lead_changes", name=titles[lead["group"]], n=lead["start"])
    last_lead_sentence = say("leads_always", name=titles[last["group"]], n=last["clear_from"])
    if lead_changes:
        yield last_lead_sentence
    else:
        yield from details(last_lead_sentence)


def which_is_better(results: Results) -> Report:
    """The answer to "Which is better at an equal budget?"."""
    comparison = results["comparison"]
    assert comparison
    yield from verdict_on_rivals(results, "rivals")
    if comparison["budget"] < comparison["reach"]:
        yield from details(say("not_beyond", reach=comparison["reach"]))
    yield from changes_of_lead(results, comparison["verdict"])
    if comparison["random"]:
        yield from details(note("leads_note"))
    else:
        yield say("rivals_rough")
