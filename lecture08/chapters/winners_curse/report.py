"""What lesson 04 says."""

from lecture08.chapters.reviews import baseline
from lecture08.chapters.winners_curse.knobs import Knobs
from lecture08.chapters.winners_curse.results import Results, Theory
from lecture08.search import stats
from lecture08.show.report import Block, Report, ask, cross_table, note, say, table, training_note


def judge(accuracy: float, row: Theory) -> Block:
    key = "curse" if row["exact"] > 0 else "no_curse"
    return say(key, accuracy=accuracy, seems=accuracy + row["exact"], **row)


def report(knobs: Knobs, results: Results) -> Report:
    yield ask("in_theory")
    yield cross_table("theory", results["theory"], "candidates", "dev_size")
    yield note("theory_note")
    yield judge(knobs.accuracy, max(results["theory"], key=lambda row: row["exact"]))
    if "trials" not in results:
        return
    yield ask("in_practice")
    yield from baseline.describe(results["data"])
    yield training_note(results)
    if results["lesson_03"]["flags"]:
        yield say("other_knobs", flags=results["lesson_03"]["flags"])
    if results["lesson_03"]["code"]:
        yield say("other_code", names=results["lesson_03"]["code"])
    if lost := sum(trial["status"] == "diverged" for trial in results["trials"]):
        yield say("left_out" if "practice" in results else "all_diverged", lost=lost)
    if "practice" not in results:
        return
    yield table("winners", results["winners"].values())
    yield note("brackets")
    yield say(
        f"gap_{stats.verdict(results['mean_gap'], 'above', 'below')}", gap=results["mean_gap"]
    )

    yield ask("properly")
    yield say("held_out_pool" if knobs.data else "fresh_pool", size=results["pool"])
    why = results["why"]
    yield cross_table("practice", results["practice"], "candidates", "dev_size")
    yield say(f"bias_{stats.verdict(why['real'], 'seen', 'tie')}", **why)

    yield ask("why")
    yield say("theory_says", **why)
    yield say(f"unequal_{stats.verdict(why['inequality'], 'raises', 'lowers')}", **why)
    yield say(f"shared_{stats.verdict(why['sharing'], 'raises', 'lowers')}", **why)
    yield say(
        f"epochs_{stats.verdict(results['epochs']['extra'], 'raise', 'lower')}", **results["epochs"]
    )

    yield ask("cure")
    yield say(
        f"untouched_{stats.verdict(results['cure']['untouched'], 'off', 'off')}", **results["cure"]
    )
    yield say(
        f"peeked_{stats.verdict(results['cure']['chosen_on_test'], 'biased', 'tie')}",
        **results["cure"],
    )
