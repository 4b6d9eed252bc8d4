"""What an audit says of a log of finished models, which it compares as lesson 10 does.

A *finished model* is one configuration that ran with several seeds, with no search left to do.
"""

from functools import partial

from lecture08.audit import figures
from lecture08.audit.results import Results
from lecture08.audit.rivals import variance_from_examples
from lecture08.audit.standing import in_units
from lecture08.audit.verdicts import fields_of, outcome_of, winners_side
from lecture08.search import stats
from lecture08.show.report import Report, ask, details, figure, joined, note, say, takeaway, why


def mean_scores(results: Results) -> Report:
    """Each model's mean score. A model on its own also gets an interval."""
    log = results["_log"]
    if not results["comparison"]:
        # That function gives the variance of a gap, which is twice that of one score.
        from_examples = variance_from_examples(log, results["_sizes"].dev_size) / 2
        interval = in_units(log, stats.mean_interval(log.sign * log.trials.scores, from_examples))
        yield say("one_model", column=log.score, n=results["used"], **interval)
        return
    for name, side in results["_sides"].items():
        title = results["_titles"][name]
        mean = log.sign * side.scores.mean()
        yield say("models_mean", name=title, column=log.score, n=len(side.scores), mean=mean)


def verdict(results: Results) -> Report:
    """Which of the best two models is better, if there are two."""
    if comparison := results["comparison"]:
        yield say(f"models_{outcome_of(comparison)}", **fields_of(results, comparison))


def split_warning(results: Results) -> Report:
    """Warn of a training score, or of an epoch that was chosen on the test set."""
    split = results["_log"].misused_split
    if split == "train":
        yield say("takeaway_chosen_on_train", column=results["score"])
    elif split == "test":
        yield say("epoch_chosen_on_test", column=results["score"])


def what_the_interval_covers(results: Results) -> Report:
    """Say whether the interval allows for the choice of examples, or only for the seeds."""
    yield say("seeds_and_examples" if results["_sizes"].dev_size else "seeds_only")


def best_models_test_score(results: Results) -> Report:
    """The best model's test score, if the user gave one."""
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
    yield from mean_scores(results)
    yield from verdict(results)
    if results["mean_interval"]:  # There is one only if the best model's runs differ.
        yield why("because_seeds_differ")
    yield from what_the_interval_covers(results)
    yield from best_models_test_score(results)
    if results["comparison"]:
        yield note("tuned_alike")

    paragraph = joined(
        "paragraph",
        *mean_scores(results),
        *verdict(results),
        *split_warning(results),
        *what_the_interval_covers(results),
        *best_models_test_score(results),
    )
    yield from details(note("paper_heading"), paragraph)
    answer = verdict(results) if results["comparison"] else mean_scores(results)
    yield takeaway(*answer, *split_warning(results))
