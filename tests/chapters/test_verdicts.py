"""Each observation follows the run: change the knobs, and the text changes sides."""

import shlex

from helpers import TINY, ids
from lecture08.chapters.real_search import reading
from lecture08.chapters.real_search.space import Space
from lecture08.chapters.reviews import baseline
from lecture08.chapters.reviews.knobs import SearchKnobs

import pytest

pytestmark = pytest.mark.usefixtures("shared_cache")

FAST = "--quick --sweep 0 --retrains 2 "
FAST += "--grid-dropout 0 --grid-weight-decay 1e-4 --grid-hidden 24 --budget 2"
LEARNS = f"{FAST} --epochs 6 --train-size 500 --test-size 500"
CASES = [
    ("01", "--quick", "budget_random grid_falls one_axis_random both_axes_grid", "budget_grid"),
    ("01", "--quick --sides 6", "budget_grid", "budget_random"),
    ("01", "--quick --peak 0.9", "budget_grid", "budget_random"),
    ("01", "--quick --sides 10 --width 1", "budget_tie", "budget_grid budget_random"),
    ("01", "--quick --sides 1 --grid-range 0 1e-9", "budget_random grid_holds", "grid_falls"),
    ("02", "", "verdict_log_uniform", "verdict_uniform"),
    ("02", "--good 0.1 1", "verdict_uniform", "verdict_log_uniform"),
    ("02", "--good 1e-9 10", "verdict_tie", "verdict_uniform"),
    ("02", "--good 2 3", "out_of_range", "needed"),
    ("03", "--quick", "one_search", "unequal_budgets unequal_ranges narrow_grid"),
    ("03", TINY + " --budget 3", "unequal_budgets unequal_ranges narrow_grid knobs_unclear", ""),
    (
        "03",
        f"{LEARNS} --lr-range 1e-6 1e-5 --grid-lr 0.03 --retrains 4",
        "retrained_grid baseline_beaten",
        "retrained_tie",
    ),
    (
        "03",
        f"{LEARNS} --grid-lr 1e-6 --lr-range 0.02 0.04 --retrains 4 --repeats 6",
        "retrained_random repeats_random",
        "one_search",
    ),
    (
        "03",
        f"{LEARNS} --grid-lr 1e-9 --lr-range 1e-9 1e-8",
        "baseline_beats_all baseline_wins",
        "baseline_beaten",
    ),
    ("03", f"{TINY} --grid-lr 0.01 1e30", "some_diverged", "no_winner"),
    ("03", f"{TINY} --lr-range 1e29 1e30", "no_winner no_retraining", "finer"),
    (
        "03",
        f"{TINY} --lr-range 1e29 1e30 --grid-lr 1e30 --repeats 2",
        "no_winner repeats_tie",
        "ceiling",
    ),
    ("04", "--quick", "curse bias_seen peeked_biased fresh_pool", "no_curse held_out_pool"),
    ("04", "--quick --theory-only --accuracy 1", "no_curse", "curse"),
    ("04", f"{TINY} --epochs 1 --grid-lr 1e30 --budget 1", "left_out", "all_diverged epochs_tie"),
    ("04", f"{TINY} --grid-lr 1e30 --lr-range 1e29 1e30", "all_diverged", "bias_seen"),
    ("05", "--quick --widths 8 9 1", "neighbours_untested", "neighbours_tie"),
    ("05", "--quick --seeds 1", "one_seed", "winners_differ same_winner"),
    (
        "05",
        "--quick --epochs 200 --learning-rates 0.2 0.2006 0.0001",
        "winners_differ",
        "same_winner",
    ),
    ("05", "--quick --learning-rates 1e20 3e20 1e20", "no_winner", "zoom_tie"),
    ("05", "--quick --widths 1 2 1 --learning-rates 0.1 0.2 1", "product", "axis_matters"),
    ("06", "--quick --max-epochs 1", "no_cut same_cost", "often_cut"),
    ("06", "--quick --configs 1", "never_cut kept_best verdict_tie", "often_cut"),
    ("06", "--quick --configs 10", "near_cost", "same_cost"),
    ("06", "--quick --lr-range 1e29 1e30", "lost nothing_to_replay", "verdict_tie"),
    ("06", "--quick --lr-range 1e-3 1e20", "lost replayed", "nothing_to_replay"),
    ("07", "--quick --repeats 1", "too_few", "bayesian_lower"),
    ("07", "--quick --objective gru --repeats 2", "gru_regret", "lost"),
    ("07", "--quick --objective gru --repeats 2 --lr-range 1e29 1e30", "lost too_few", ""),
    ("08", "--quick", "too_high", ""),
    ("08", "--quick --configs 1 --signal 0 --repeats 2 --rows 10", "honest", ""),
]


@pytest.mark.slow
@pytest.mark.parametrize(("number", "flags", "said", "unsaid"), CASES)
def test_what_is_said(lesson, number, flags, said, unsaid):
    found = set(ids(lesson(number, flags)))
    assert set(said.split()) <= found
    assert not set(unsaid.split()) & found


@pytest.mark.slow
def test_a_diverged_trial_is_shown_and_never_wins(lesson):
    r = lesson("03", f"{TINY} --grid-lr 0.01 1e30")["results"]
    assert [(t["status"], t["dev"]) for t in r["trials"] if t["lr"] == 1e30] == [("diverged", None)]
    assert r["winners"]["grid"]["lr"] == 0.01


@pytest.mark.slow
def test_only_winners_see_the_test_set(lesson):
    r = lesson("03", "--quick")["results"]
    assert not any("test" in trial for trial in r["trials"])
    for method, winner in r["winners"].items():
        assert winner["dev"] == max(t["dev"] for t in r["trials"] if t["method"] == method)


@pytest.mark.slow
def test_the_suggested_finer_search_runs_with_the_same_other_knobs(lesson, monkeypatch):
    monkeypatch.setattr(baseline, "has_learned", lambda *_: True)
    monkeypatch.setattr("lecture08.chapters.real_search.results.climbing_ends", lambda *_: {})
    first = lesson("03", "--quick --seed 3")
    [line] = [block["text"] for block in first["report"] if block["kind"] == "command"]
    second = lesson("03", shlex.join(shlex.split(line)[2:]))["knobs"]
    assert (second["seed"], second["epochs"]) == (3, first["knobs"]["epochs"])
    best = max(first["results"]["winners"].values(), key=lambda winner: winner["dev"])
    names = [n for n in best["config"] if second[f"{n}_range"] != first["knobs"][f"{n}_range"]]
    assert 1 <= len(names) <= 2
    for name in names:
        (low, high), (old_low, old_high) = second[f"{name}_range"], first["knobs"][f"{name}_range"]
        assert low <= best[name] <= high
        assert high - low < old_high - old_low or high / low < old_high / old_low


@pytest.mark.parametrize(
    ("change", "matters", "warned"),
    [
        ({}, [], []),
        ({"lr": 0.03}, ["lr"], ["edge"]),
        ({"lr": 1e-4}, [], ["edge_unclear"]),
        ({"dropout": 0.01}, [], []),
    ],
)
def test_a_winner_at_an_edge_is_flagged(change, matters, warned):
    winner = dict(lr=2e-3, hidden=50, dropout=0.2, weight_decay=1e-3, dev=0.9, method="random")
    r = dict(winners=dict(grid=None, random=winner | change), matters=matters)
    r |= dict(climbing={}, importance={})
    knobs = SearchKnobs()
    said = [
        block.id for block in reading.where_next(knobs, Space(knobs.axes(), knobs.grid()), r, True)
    ]
    assert said == [*warned, "finer", "command"]


def test_a_winner_no_better_than_the_majority_class_is_called_so():
    def said(test):
        r = dict(
            data=dict(ceiling=None, majority=0.85, test=2000), baseline_test=0.8, baseline_dev=0.8
        )
        r |= dict(lead_over_baseline={}, winners=dict(grid=dict(dev=0.9, test=test)))
        return [block.id for block in baseline.compare(r)]

    assert said(0.85) == said(0.855) == ["no_ceiling", "majority_unbeaten"]
    assert said(0.9) == ["no_ceiling"]
