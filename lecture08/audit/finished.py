"""What an audit says of finished models that ran with several seeds each: lesson 10's answer."""

from functools import partial

from lecture08.audit import figures
from lecture08.audit.reading import misused_split
from lecture08.audit.results import Results
from lecture08.audit.standing import in_units
from lecture08.audit.verdicts import fields_of, outcome_of, winners_side
from lecture08.search import stats
from lecture08.show.report import Report, ask, details, figure, joined, note, say, takeaway, why


def means(results: Results) -> Report:
    log = results["_log"]
    if not results["comparison"]:
        interval = in_units(log, stats.mean_interval(log.sign * log.trials.scores))
        yield say("one_model", column=log.score, n=results["used"], **interval)
        return
    for name, side in results["_sides"].items():
        title, mean = results["_titles"][name], log.sign * side.scores.mean()
        yield say("models_mean", name=title, column=log.score, n=len(side.scores), mean=mean)


def verdict(results: Results) -> Report:
    if found := results["comparison"]:
        yield say(f"models_{outcome_of(found)}", **fields_of(results, found))


def warning(results: Results) -> Report:
    if misused_split(results) == "train":
        yield say("takeaway_chosen_on_train", column=results["score"])
    elif misused_split(results) == "test":
        yield say("epoch_chosen_on_test", column=results["score"])


def limits(results: Results) -> Report:
    counts_examples = results["comparison"] and results["evidence"]["kind"] == "dev_size"
    yield say("seeds_and_examples" if counts_examples else "seeds_only")


def its_test_score(results: Results) -> Report:
    if results["test_score"] is None:
        return
    if name := winners_side(results):
        yield say("models_test", name=name, test=results["test_score"])
    else:
        yield say("takeaway_test", test=results["test_score"])


def report(results: Results) -> Report:
    yield note("finished_models")
    yield ask("which_model" if results["comparison"] else "how_good")
    if results["comparison"]:
        yield figure("runs", partial(figures.runs, results))
    yield from means(results)
    yield from verdict(results)
    if results["mean_interval"]:  # which there is only if the best model's runs differ
        yield why("because_seeds_differ")
    yield from limits(results)
    yield from its_test_score(results)
    if results["comparison"]:
        yield note("tuned_alike")
    sentences = [*means(results), *verdict(results), *warning(results), *limits(results)]
    sentences += its_test_score(results)
    yield from details(note("paper_heading"), joined("paragraph", *sentences))
    answer = verdict(results) if results["comparison"] else means(results)
    yield takeaway(*answer, *warning(results))
