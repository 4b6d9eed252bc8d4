"""Why an audit answers as it does. Each reason is given only where the log shows it.

Each function is named for the answer that it explains, and `why` names a sentence in audit.toml.
"""

from lecture08.audit.results import Results
from lecture08.show.report import Report, why


def of_standing(results: Results) -> Report:
    """Why the winner is tied with other trials, or why it is clearly ahead."""
    evidence_kind = results["evidence"]["kind"]
    noise = f"noise_of_{evidence_kind}"  # the key of the words for where the noise comes from
    if results["_tied_rivals"] and evidence_kind == "folds":
        yield why("because_folds_disagree")
    elif results["_tied_rivals"]:
        yield why("because_gaps_are_small", noise=noise)
    elif not results["better"]:
        yield why("because_lead_is_large", noise=noise)


def of_luck(results: Results, shows_luck: bool) -> Report:
    """Why the winner's score may, or may not, be too good. A test score needs no such reason."""
    if results["test_score"] is not None or not results["corrected_interval"]:
        return
    if results["corrected"] is None:
        yield why("because_chosen_for_luck")
    else:
        yield why("because_luck_shows" if shows_luck else "because_choice_holds")


def of_importance(results: Results) -> Report:
    yield why("because_scores_follow" if results["matters"] else "because_scores_scatter")


def of_budget(results: Results) -> Report:
    if results["budget_verdict"] != "too_few":
        yield why(f"because_budget_{results['budget_verdict']}")


def of_next_ranges(results: Results) -> Report:
    proposals = results["next_ranges"].values()
    if any(proposal["edge"] for proposal in proposals):
        yield why("because_still_climbing")
    elif any(proposal["change"] == "narrower" for proposal in proposals):
        yield why("because_good_region")
    elif not any(proposal["wants_log"] or proposal["change"] != "same" for proposal in proposals):
        yield why("because_no_evidence")
