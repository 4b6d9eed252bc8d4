"""What an audit says of searches against each other, and of the one that the winner is from."""

from typing import Any

from lecture08.audit import words
from lecture08.audit.results import Results
from lecture08.audit.rivals import Comparison
from lecture08.show.report import Report, details, note, say

import numpy as np


def winners_settings(results: Results) -> list[str]:
    """With its group first, such as its model, where the log has groups."""
    log, best = results["_log"], results["best"]
    if not log.groups:
        return words.settings(best["config"])
    group = log.groups[log.trials.rows.index(best["row"])]
    return words.settings({results["_options"].group: group} | dict(best["config"]))


def winners_side(results: Results) -> str:
    """The title of the group or the search that the winner is from, where there are several."""
    log = results["_log"]
    if log.groups:
        return log.groups[log.trials.rows.index(results["best"]["row"])]
    return next(iter(results["_titles"].values()), "")


def outcome_of(found: Comparison) -> str:
    if found["gap"]["low"] > 0:
        return "lead"
    return "tie" if np.isfinite(found["gap"]["low"]) else "too_few"


def fields_of(results: Results, found: Comparison) -> dict[str, Any]:
    first, second = results["_titles"][found["first"]], results["_titles"][found["second"]]
    names = dict(first=first, second=second, name=first)
    return {**found["gap"], **names, "n": found["budget"], "reach": found["reach"]}


def verdict_on_rivals(results: Results, prefix: str) -> Report:
    """At the full budget first, and then any lead that shows only on a smaller one."""
    found, at_reach = results["comparison"], results["_at_reach"]
    if not found or not at_reach:
        return
    yield say(f"{prefix}_{outcome_of(at_reach)}", **fields_of(results, at_reach))
    if found["budget"] < found["reach"]:
        yield say(f"{prefix}_early", **fields_of(results, found))


def which_is_better(results: Results) -> Report:
    found, leads, titles = results["comparison"], results["leads"] or [], results["_titles"]
    assert found
    yield from verdict_on_rivals(results, "rivals")
    if found["budget"] < found["reach"]:
        yield from details(say("not_beyond", reach=found["reach"]))
    if len(leads) > 1 or (leads and leads[0]["group"] != found["verdict"]):
        yield say("leads_first", name=titles[leads[0]["group"]], n=leads[0]["clear_from"])
        for lead in leads[1:5]:
            yield say("lead_changes", name=titles[lead["group"]], n=lead["start"])
    if leads:
        since = say("leads_always", name=titles[leads[-1]["group"]], n=leads[-1]["clear_from"])
        yield from [since] if len(leads) > 1 else details(since)
    yield from details(note("leads_note")) if found["random"] else [say("rivals_rough")]
