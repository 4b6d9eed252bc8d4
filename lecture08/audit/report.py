"""What an audit says."""

from functools import partial

from lecture08.audit import figures, finished, reasons, words
from lecture08.audit.paragraph import paragraph
from lecture08.audit.reading import misused_split, understood
from lecture08.audit.results import Results
from lecture08.audit.standing import could_be_shares
from lecture08.audit.verdicts import (
    verdict_on_rivals,
    which_is_better,
    winners_settings,
    winners_side,
)
from lecture08.files.log_columns import is_score, short_name, split_of
from lecture08.search import next_search
from lecture08.show.report import (
    Block,
    Report,
    ask,
    code,
    details,
    figure,
    joined,
    note,
    say,
    table,
    takeaway,
)
from lecture08.show.scatter import short

import numpy as np


def rivals_of(results: Results) -> list[int]:
    """The tied rows that have another configuration."""
    own = set(results["own_repeats"])
    return [row for row in results["tied"] or () if row not in own]


def the_winner(results: Results) -> Report:
    log, best, luckiest = results["_log"], results["best"], results["_luckiest"]
    values, where = winners_settings(results), words.one(log, best["row"])
    if best["trial"] is not None and not log.source.tool and log.tool == "optuna":
        values = [f"number = {best['trial']}", *values]
    if interval := results["mean_interval"]:
        rows = words.several(log, sorted([best["row"], *results["own_repeats"]]), 6)
        yield joined("winner", say("winner_mean", values=values, **rows, **interval))
    else:
        yield say("winner" if values else "winner_row", **where, best=best["score"], values=values)
    if luckiest["score"] != best["score"]:
        key = "own_rule" if log.source.chosen == best["row"] else "others_better"
        scores = dict(best=luckiest["score"], mean=luckiest["mean"])
        yield say(key, **words.one(log, luckiest["row"]), **scores)
    equal = np.isclose(log.trials.scores, best["score"], rtol=1e-12, atol=0)
    if 1 < equal.sum() < len(equal):
        same = say("same_score", n=int(equal.sum()) - 1)
        yield from details(same) if results["tied"] else [same]


def the_tied(results: Results) -> Report:
    log, rivals = results["_log"], rivals_of(results)
    if not rivals:
        yield from [say("none_tied")] * (not results["better"])
        return
    configs = dict(zip(log.trials.rows, log.trials.configs, strict=True))
    others = results["used"] - results["best"]["runs"]
    spans = words.spans([configs[row] for row in rivals], figures.by_importance(results)[:3])
    yield say(
        "tied" if spans else "tied_rows", **words.several(log, rivals, 5), of=others, spans=spans
    )
    cheap = results["cheapest"]
    if cheap and cheap["time"] < 0.9 * cheap["winners_time"]:  # a clock is noisy too
        values = words.settings(configs[cheap["row"]])
        yield say("cheapest", **cheap | words.one(log, cheap["row"]), values=values)
    elif cheap:
        yield from details(say("winner_cheapest", column=cheap["column"]))
    names = figures.by_importance(results)[:6]
    rows = [
        {"#": words.label(log, row)}
        | {short_name(n): words.shown(configs[row].get(n, "–"))[:30] for n in names}
        for row in rivals[:30]
    ]
    yield from details(table("tied_table", rows, list(rows[0])))


def how_it_was_told(results: Results) -> Report:
    evidence, spell = results["evidence"], results["_options"].spell
    if results["tied"] is not None:
        yield from details(note(f"by_{evidence['kind']}", **evidence))
    if evidence["kind"] == "folds" and (known := results["_log"].source.splits) and known.guessed:
        yield say("guessed_sizes")
    if evidence.get("assumed"):
        splits, folds = evidence["splits"], evidence["folds"]
        assumed = say("assumed_folds", k=folds, repeats=splits // folds)
        yield from details(assumed) if splits <= 5 else [assumed]  # so few are seldom repeats
        if others := [k for k in (5, 10, 3, 4, 2) if splits % k == 0 and k != folds]:
            yield note("give_folds", option=spell(cv_folds=others[0]))


def alone(results: Results) -> str:
    """The sentence for a winner that has nothing to be compared with, if so."""
    log = results["_log"]
    if results["used"] == 1:
        return "last_one" if log.first_rung else "one_trial"
    return "" if np.ptp(log.trials.scores) else "last_equal" if log.first_rung else "all_equal"


def is_winner_real(results: Results) -> Report:
    log, evidence = results["_log"], results["evidence"]
    yield from the_winner(results)
    if alone(results):
        yield say(alone(results))
    elif evidence.get("too_few"):
        yield say("too_few_folds", splits=evidence["splits"])
    elif results["tied"] is None:
        yield say("noise_unknown")
        if could_be_shares(log):
            yield note("give_dev_size", option=results["_options"].spell(dev_size=1000))
    else:
        yield from the_tied(results)
        yield from reasons.of_standing(results, has_rivals=bool(rivals_of(results)))
    if better := results["better"]:
        yield say("beaten", **words.several(log, better))
    if own := results["own_repeats"]:
        yield from details(say("own_repeats", n=len(own)))
    yield from how_it_was_told(results)
    rows = [each | {"row": words.label(log, each["row"])} for each in results["top"]]
    yield from details(table("top", rows))


def luck_of(results: Results) -> float:
    """By how much the winner's score flatters it, by the estimate. 0 if no luck shows."""
    best, corrected = results["best"]["mean"], results["corrected"]
    amount = 0 if corrected is None else results["_log"].sign * (best - corrected)
    return amount if amount > 1e-9 * abs(best) else 0


def condition(results: Results) -> Report:
    """Wherever the audit says what to expect, it says what that rests on."""
    if results["corrected_interval"] and misused_split(results) != "train":
        yield say("if_no_leak")


def luck(results: Results) -> Report:
    log, evidence, interval = results["_log"], results["evidence"], results["corrected_interval"]
    if log.test_score:
        key = "not_tested" if results["test_score"] is None else "tested"
        yield say(
            key, column=log.test_score, test=results["test_score"], best=results["best"]["mean"]
        )
    elif log.given_test_score is not None:
        yield say("tested_given", test=results["test_score"], best=results["best"]["mean"])
    if results["test_score"] is None:
        yield from estimated_luck(results)
        if not alone(results) and misused_split(results) != "train":
            yield from reasons.of_luck(results, shows_luck=luck_of(results) > 0)
        yield from condition(results)
    else:
        yield from details(*estimated_luck(results), *condition(results))
    if interval and evidence["kind"] == "folds" and not evidence["overlap"]:
        yield from details(note("luck_method"))


def unused_test_score(results: Results) -> str | None:
    """One that looks like a test score, where the user has named none."""
    log = results["_log"]
    tests = (name for name in log.source.columns if split_of(name) == "test" and name != log.score)
    found = (name for name in tests if is_score(name, log.source.columns[name]))
    return None if results["_options"].test_score else next(found, None)


def estimated_luck(results: Results) -> Report:
    evidence, interval = results["evidence"], results["corrected_interval"]
    if alone(results) == "one_trial":
        yield say("no_choice")
    elif misused_split(results) == "train":
        yield say("luck_train")
    elif results["_log"].first_rung:
        yield say("luck_halving")
    elif not interval and (column := unused_test_score(results)):
        option = results["_options"].spell(test_score=column)
        yield joined("luck_unknown", say("give_test_score", option=option))
    elif not interval:
        yield say("luck_unknown" if results["corrected"] is None else "folds_agree")
    elif results["corrected"] is None:
        yield say(
            "luck_overlap" if evidence.get("overlap") else f"luck_{evidence['kind']}", **interval
        )
    else:
        yield say("luck" if luck_of(results) else "no_luck", amount=luck_of(results), **interval)


def knobs_that_matter(results: Results) -> Report:
    shares, matters = results["importance"], results["matters"]
    if results["_log"].first_rung:
        yield note("first_rung")
    if matters:
        found = [f"{short_name(name)[:40]} ({shares[name]:.0%})" for name in matters]
        yield say("matter", names=words.some(found))
    if pair := words.names_of(results["together"]):
        yield say("together", a=pair[0], b=pair[1])
    if unclear := [name for name in shares if name not in matters]:
        block = say("unclear", names=words.names_of(unclear))
        yield from details(block) if matters else [block]
    yield from reasons.of_importance(results)
    rows = [
        {"name": short_name(name), "scale": f"{results['scales'][name]}_scale"}
        | {"share": share if name in matters else None}
        | {"verdict": "does_matter" if name in matters else "cannot_tell"}
        for name, share in shares.items()
    ]
    yield from details(table("knobs_table", rows))


def enough(results: Results) -> Report:
    curve, kind, log = results["expected_best"], results["kind"], results["_log"]
    half = next(point for point in curve if point["n"] == max(results["used"] // 2, 1))
    if kind != "random":
        yield say(f"kind_{kind}")
    elif not log.groups:
        yield say(f"budget_{results['budget_verdict']}", **half, best=curve[-1]["value"])
        yield from reasons.of_budget(results)
    if kind == "random" and log.tool == "optuna" and not log.source.kind:
        yield from details(note("optuna_default"))
    if "pruned" in results["left_out"]:
        yield from details(note("pruned_note"))


def where_next(results: Results) -> Report:
    proposals = results["next_ranges"]
    for column, each in proposals.items():
        name, value = short_name(column), results["best"]["config"].get(column)
        if each["wants_log"]:
            yield say("wants_log", name=name)
        if each["edge"]:
            yield say(f"edge_{each['edge']}", name=name)
        elif column in results["matters"] and next_search.edge(results["_axes"][column], value):
            yield from details(say("edge_maybe", name=name))
    changed = any(each["change"] != "same" or each["wants_log"] for each in proposals.values())
    beyond = [n for n, each in proposals.items() if each["edge"] and each["change"] != "wider"]
    if beyond:
        yield say("try_beyond", names=words.names_of(beyond))
    else:
        yield say("next_ranges" if changed else "same_ranges")
    yield code(results["code"])
    yield from reasons.of_next_ranges(results)
    if results["_unknown"]:
        yield say("still_text", names=words.some(list(dict.fromkeys(results["_unknown"])), 4))


def conclude(results: Results) -> Block:
    log, best, rivals = results["_log"], results["best"], rivals_of(results)
    if alone(results) and not log.first_rung:
        return takeaway(say(alone(results)), *verdict_on_rivals(results, "takeaway"))
    key = "unknown" if results["tied"] is None else "tied" if rivals else "clear"
    if results["better"] or alone(results):
        key = "beaten" if results["better"] else "survivor"
    fields = dict(words.one(log, best["row"]), best=best["mean"], n=len(rivals))
    if results["mean_interval"]:
        luckiest = results["_luckiest"]
        lucky = key == "clear" and luckiest["score"] != best["score"]
        first = "takeaway_lucky_run" if lucky else "takeaway_mean"
        values = winners_settings(results)
        sentences = [say(first, **fields, values=values, how=f"and_{key}")]
    else:
        sentences = [say(f"takeaway_{key}", **fields)]
    if side := winners_side(results):
        sentences.append(say("takeaway_side", name=side))
    if split := misused_split(results):
        sentences.append(say(f"takeaway_chosen_on_{split}", column=log.score))
    if results["test_score"] is not None:
        sentences.append(say("takeaway_test", test=results["test_score"]))
    elif not split and luck_of(results) and (interval := results["corrected_interval"]):
        sentences.append(say("takeaway_luck", **interval))
    if results["comparison"]:
        sentences += verdict_on_rivals(results, "takeaway")
    elif results["matters"]:
        column = results["matters"][0]
        name, proposal = short_name(column)[:60], results["next_ranges"].get(column)
        if proposal and proposal["edge"]:
            sentences.append(say(f"edge_{proposal['edge']}", name=name))
        elif column in results["together"]:
            a, b = words.names_of(results["together"])
            sentences.append(say("takeaway_together", a=a, b=b))
        else:
            sentences.append(say("takeaway_matters", name=name))
    return takeaway(*sentences)


def finding_on_top(results: Results) -> Block | None:
    if results["tied"] is None or alone(results) or results["better"]:
        return None
    rivals = rivals_of(results)
    return say("found_tied", n=len(rivals)) if rivals else say("found_clear")


def finding_on_hyperparameters(results: Results) -> Block:
    if results["matters"]:
        return say("found_matters", name=short(short_name(results["matters"][0]), 30))
    return say("found_no_effect")


def finding_on_budget(results: Results) -> Block | None:
    one_random_search = results["kind"] == "random" and not results["groups"]
    if one_random_search and results["budget_verdict"] in ("flat", "rising"):
        return say(f"found_budget_{results['budget_verdict']}")
    return None


def report(results: Results) -> Report:
    yield from understood(results)
    if results["_log"].finished:
        yield from finished.report(results)
        return
    yield ask("real")
    about = None if results["_log"].folds.scores is None else say("about_top_with_folds")
    yield figure("top", partial(figures.top, results), about=about, finding=finding_on_top(results))
    yield from is_winner_real(results)
    yield ask("how_lucky")
    yield from luck(results)
    yield ask("which_knobs")
    if results["hyperparameters"]:
        finding = finding_on_hyperparameters(results)
        yield figure("knobs", partial(figures.knobs, results), finding=finding)
        yield from knobs_that_matter(results)
    else:
        yield say("no_knobs")
    yield ask("which_search" if results["comparison"] else "enough")
    yield figure("budget", partial(figures.budget, results), finding=finding_on_budget(results))
    yield from which_is_better(results) if results["comparison"] else enough(results)
    if results["next_ranges"]:
        yield ask("where_next")
        if figures.mapped(results):
            yield figure("map", partial(figures.knob_map, results), finding=say("found_map"))
        yield from where_next(results)
    yield from details(note("paper_heading"), paragraph(results))
    yield conclude(results)
