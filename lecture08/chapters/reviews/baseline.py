"""What the reviews are, and the baselines that a tuned network should beat."""

from collections.abc import Mapping
from typing import TypedDict

from lecture08.engine.gru_trainer import Trial
from lecture08.engine.trials import Training
from lecture08.files.review_file import Facts
from lecture08.files.reviews import Splits
from lecture08.search import stats
from lecture08.search.stats import Estimate
from lecture08.show.report import Report, note, say

Winners = dict[str, Trial | None]  # by search


class Baseline(TypedDict):
    baseline_dev: float
    baseline_test: float
    lead_over_baseline: dict[str, Estimate]  # by search


class Tuned(Baseline, Training):
    """The results that every lesson with winners on reviews has."""

    data: Facts
    trials: list[Trial]
    winners: Winners


def baseline(data: Splits, winners: Mapping[str, Trial | None]) -> Baseline:
    """A logistic regression on word counts, and each winner's lead over it on the test set."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    model = make_pipeline(
        CountVectorizer(analyzer=data.vocab.encode), LogisticRegression(max_iter=1000)
    )
    model.fit(*zip(*data.train, strict=True))
    dev, test = (
        model.predict([text for text, _ in part]) == [label for _, label in part]
        for part in (data.dev, data.test)
    )
    leads = {m: stats.mean_interval(w["_test"].astype(int) - test) for m, w in winners.items() if w}
    return Baseline(baseline_dev=dev.mean(), baseline_test=test.mean(), lead_over_baseline=leads)


def compare(r: Tuned) -> Report:
    """The winners beside the baseline, the majority class and the ceiling."""
    facts = r["data"]
    yield say("ceiling" if facts["ceiling"] else "no_ceiling", baseline=r["baseline_test"], **facts)
    for method, lead in r["lead_over_baseline"].items():
        yield say(f"baseline_{stats.verdict(lead, 'beaten', 'wins')}", method=method, lead=lead)
    winners = [winner for winner in r["winners"].values() if winner]
    if r["baseline_dev"] > (best := max(winner["dev"] for winner in winners)):
        yield say("baseline_beats_all", baseline=r["baseline_dev"], best=best)
    if max(winner["test"] for winner in winners) <= facts["majority"]:
        yield say("majority_unbeaten")


def describe(facts: Facts) -> Report:
    """What the data are, and for a file, what was understood of it."""
    if facts["rows"] is None:
        yield note("toy_data", **facts)
        return
    yield say("file_read", **facts)
    for reason, count in facts["dropped"].items():
        yield say(f"dropped_{reason}", n=count)
    if facts["shortened"]:
        yield say("file_shortened", **facts)
    yield say("file_split", **facts)
    if facts["unused"]:
        yield say("file_unused", **facts)
