"""The audit's answers in simulated searches, whose truth is known.

MORE=10 runs ten times as many searches. With -s each test prints what it counted.
"""

import os

from lecture08.audit.knobs import AuditKnobs
from lecture08.audit.loading import read
from lecture08.audit.results import analyse
from lecture08.audit.standing import Sizes, standing_of
from lecture08.files.search_log import Options
from lecture08.search import budget, contest
from lecture08.search.gaussian_process import negative_log_likelihood

import numpy as np
import pytest
import scipy
from pytest import approx
from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from sklearn.model_selection import RandomizedSearchCV

MORE = int(os.environ.get("MORE", "1"))


def share(what, outcomes):
    """Print how many of the outcomes are true, and return their share."""
    print(f"\n{what}: {np.sum(outcomes)} of {len(outcomes)}", end="")
    return np.mean(outcomes)


def searches(score, count, noise, trials=60, knobs=4):
    """The audits of random searches of the function `score`, with normal noise."""
    for seed in range(count * MORE):
        rng = np.random.default_rng(seed)
        x = rng.random((knobs, trials))
        table = {f"param_{i}": row for i, row in enumerate(x)}
        yield analyse(table | {"score": rng.normal(score(x), noise)}, AuditKnobs(), "it")


def ishigami(x):
    a, b, c = np.pi * (2 * x[:3] - 1)
    return np.sin(a) + 7 * np.sin(b) ** 2 + 0.1 * c**4 * np.sin(a)


# Each surface has its function, its noise, its knobs, and how many of those are real.
SURFACES = {
    "ridge": (lambda x: np.exp(-(((x[0] - x[1]) / 0.25) ** 2)), 0.05, 4, 2),
    "saddle among 12": (lambda x: (x[0] - 0.5) * (x[1] - 0.5), 0.02, 12, 2),
    "ishigami": (ishigami, 0.1, 4, 3),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", SURFACES)
def test_knobs_that_act_together_are_found(name):
    score, noise, knobs, real = SURFACES[name]
    truth = {f"param_{i}" for i in range(real)}
    found = [set(each["matters"]) for each in searches(score, 10, noise, knobs=knobs)]
    assert share("all found", [each >= truth for each in found]) >= 0.9
    assert share("a false knob", [bool(each - truth) for each in found]) <= 0.1


def test_the_likelihood_is_scikit_learns_and_its_gradient_is_its_slope():
    rng = np.random.default_rng(0)
    x, y = rng.random((20, 2)), rng.normal(size=20)
    squares = (x.T[:, :, None] - x.T[:, None, :]) ** 2
    theta = np.log([0.3, 0.2, 0.5, 0.7, 0.4, 0.1, 2, 0.05])
    kernel = 2 * kernels.Matern([0.3, 0.7], nu=2.5) + kernels.WhiteKernel(0.05)
    kernel += 0.5 * kernels.Matern([0.2, 1e9], nu=2.5) + 0.1 * kernels.Matern([1e9, 0.4], nu=2.5)
    theirs = GaussianProcessRegressor(kernel, optimizer=None).fit(x, y)
    value, gradient = negative_log_likelihood(theta, squares, y)
    assert -value == approx(theirs.log_marginal_likelihood_value_)
    slope = scipy.optimize.approx_fprime(
        theta, lambda at: negative_log_likelihood(at, squares, y)[0]
    )
    assert gradient == approx(slope, abs=1e-4)


@pytest.mark.slow
def test_an_edge_is_said_when_it_is_one():
    def edges(peak):
        found = searches(lambda x: -((x[0] - peak) ** 2) - (x[1] - 0.5) ** 2, 10, 0.03, 60, 3)
        return [[each["edge"] for each in r["next_ranges"].values()] for r in found]

    assert share("wrongly", [any(each) for each in edges(0.5) + edges(0.8)]) <= 0.1
    assert share("found", [each[0] == "high" for each in edges(1.1)]) >= 0.8


@pytest.mark.slow
def test_groups_tie_unless_one_leads():
    def verdicts(lead, count):
        draws = np.random.default_rng(0).normal(size=(count * MORE, 2, 25))
        return [contest.compare({"a": a, "b": b + lead}, seed) for seed, (a, b) in enumerate(draws)]

    ties = [verdict.winner is None and not verdict.leads for verdict in verdicts(0, 60)]
    assert share("a tie", ties) >= 0.9
    lead = 3 * np.sqrt(2 / 25)  # three standard errors of the gap between the means
    found = verdicts(lead, 30)
    assert share("found", [each.winner == "b" for each in found]) >= 0.8
    gaps = [(each.gap, lead if each.first == "b" else -lead) for each in found]
    assert share("covered", [gap["low"] <= truth <= gap["high"] for gap, truth in gaps]) >= 0.9


def standing(table, **sizes):
    return standing_of(read(table, "it", Options()), Sizes(sizes.get("dev_size"), None), None)


def with_folds(folds):
    table = {f"fold{i}": fold for i, fold in enumerate(folds.T)}
    return table | {"x": range(len(folds)), "score": folds.mean(axis=1)}


def test_a_trial_that_blew_up_is_not_tied_and_three_folds_may_be_too_few():
    folds = np.random.default_rng(0).normal(-9, 0.3, (20, 5))
    folds[7] = [-15, -119_000, -40, -800, -55]
    tied = standing(with_folds(folds))["tied"]
    assert tied and 8 not in tied
    found = standing(with_folds(folds[:, :3]))
    assert found["tied"] is None and found["evidence"]["too_few"]
    folds[0] += 5
    assert standing(with_folds(folds[:, :3]))["tied"] == []


@pytest.mark.slow
@pytest.mark.parametrize("spread", [0, 0.03])
@pytest.mark.parametrize("evidence", ["folds", "repeats", "dev_size"])
def test_the_interval_covers_the_winners_true_score(evidence, spread):
    rng = np.random.default_rng(0)
    covered = []
    for _ in range(40 * MORE):
        truths = rng.normal(0.8, spread, 20)
        if evidence == "folds":
            found = standing(with_folds(rng.binomial(40, truths[:, None], (20, 5)) / 40))
        elif evidence == "repeats":
            found = standing({"x": [*range(20)] * 3, "score": rng.normal([*truths] * 3, 0.02)})
        else:
            found = standing({"x": range(20), "acc": rng.binomial(300, truths) / 300}, dev_size=300)
        interval = found["corrected_interval"]
        covered.append(interval["low"] <= truths[found["best"]["config"]["x"]] <= interval["high"])
    assert share("covered", covered) >= 0.9
    assert standing({"x": range(20), "score": truths})["corrected_interval"] is None


def test_doubling_gains_more_after_still_improving_than_after_enough():
    rng = np.random.default_rng(0)
    gains = {"rising": [], "flat": [], "unclear": []}
    for _ in range(400 * MORE):
        knobs = rng.choice([1, 2, 4])
        trials = rng.choice([20, 60])
        noise = rng.choice([0.002, 0.01])
        distances = np.sum((rng.random((2 * trials, knobs)) - 0.4) ** 2, axis=1) / knobs**0.5
        broad_hill = 0.95 - 0.8 * distances
        narrow_peak = 0.6 + 0.35 * np.exp(-distances / 0.06)
        scores = rng.normal(broad_hill if rng.random() < 0.5 else narrow_peak, noise)
        gains[budget.outlook(scores[:trials], noise)].append(scores.max() - scores[:trials].max())
    print({verdict: (len(each), float(np.mean(each))) for verdict, each in gains.items()})
    assert len(gains["flat"]) > 10 and np.mean(gains["rising"]) > 2 * np.mean(gains["flat"])


@pytest.mark.slow
def test_taking_the_cheaper_trial_costs_under_a_point():
    """Real searches of a random forest on 200 digits. A tree is said to take one second."""
    x, y = load_digits(return_X_y=True)
    costs, costs_of_quickest_tie = [], []
    for seed in range(2 * MORE):
        searched, held_out = np.split(np.random.default_rng(seed).permutation(len(y)), [200])
        forest = RandomForestClassifier(random_state=seed)
        space = {"max_depth": range(1, 11), "n_estimators": range(1, 31)}
        search = RandomizedSearchCV(forest, space, n_iter=15, random_state=seed)
        table = search.fit(x[searched], y[searched]).cv_results_
        table["mean_fit_time"] = trees = np.array(table["param_n_estimators"], float)
        found = standing(table)
        quickest_tie = min([found["best"]["row"], *found["tied"]], key=lambda row: trees[row - 1])
        advised = (found["cheapest"] or found["best"])["row"]
        winner, cheaper, quickest = (
            forest.set_params(**table["params"][row - 1])
            .fit(x[searched], y[searched])
            .score(x[held_out], y[held_out])
            for row in (found["best"]["row"], advised, quickest_tie)
        )
        costs.append(winner - cheaper)
        costs_of_quickest_tie.append(winner - quickest)
    print(f"\nadvised: {np.mean(costs):.4f}, at worst {max(costs):.4f}", np.count_nonzero(costs))
    print(f"the quickest tie: {np.mean(costs_of_quickest_tie):.4f}", end="")
    assert np.mean(costs) < 0.01 < np.mean(costs_of_quickest_tie)


@pytest.mark.slow
def test_a_narrower_range_keeps_the_best_value():
    found = searches(lambda x: -((x[0] - 0.3) ** 2) - (x[1] - 0.7) ** 2, 10, 0.05, 30, 3)
    ranges = [[each["values"] for each in r["next_ranges"].values()] for r in found]
    kept = [a[0] <= 0.3 <= a[1] and b[0] <= 0.7 <= b[1] for a, b, _ in ranges]
    assert share("kept", kept) >= 0.9
