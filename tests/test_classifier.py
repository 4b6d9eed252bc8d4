"""The toy reviews, and the course API with its known traps."""

import copy

import classifiers
import toy_reviews
from classifiers import GRUClassifier, evaluate, set_seed, train_classifier
from toy_reviews import Vocab, make_dataset

import numpy as np
import pytest
import torch
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

VOCAB, SMALL = Vocab(), make_dataset(64, seed=0)


def model(**options):
    set_seed(0)
    return GRUClassifier(len(VOCAB), **{"hidden": 8} | options)


def logits(net, texts):
    tokens, lengths, _ = classifiers.encode([(text, 0) for text in texts], VOCAB, net)
    return net.eval()(tokens, lengths)


def test_the_course_api():
    net = model(hidden=np.int64(64), dropout=0.2)
    before = copy.deepcopy(net.state_dict())
    untrained = evaluate(net, SMALL, VOCAB)[0]
    train_classifier(net, SMALL, VOCAB, epochs=5, lr=1e-2, weight_decay=1e-4, seed=0)
    assert evaluate(net, SMALL, VOCAB)[0] > untrained
    net.load_state_dict(before)
    assert evaluate(net, SMALL, VOCAB)[0] == untrained


def test_reviews_are_balanced_seeded_and_distinct():
    train, test = make_dataset(500, seed=0), make_dataset(2000, seed=1)
    assert train == make_dataset(500, seed=0)
    assert sum(label for _, label in train) == 250
    known = {text for text, _ in train}
    assert sum(text in known for text, _ in test) < 20
    assert all(toy_reviews.UNKNOWN not in VOCAB.encode(text) for text, _ in test)


def test_a_perfect_reader_scores_the_ceiling():
    def read(text):
        words = text.split(" but ")[-1].split()
        return any(word in toy_reviews.POSITIVE for word in words) != ("not" in words)

    accuracy = np.mean([read(text) == label for text, label in make_dataset(20_000, seed=2)])
    assert accuracy == pytest.approx(0.95, abs=0.006)


@pytest.mark.slow
def test_word_order_matters():
    train, dev, test = (make_dataset(n, seed) for seed, n in enumerate((500, 300, 2000)))
    net = model(hidden=48)
    train_classifier(net, train, VOCAB, epochs=10, lr=2e-2, dev=dev)
    bag = make_pipeline(CountVectorizer(), LogisticRegression()).fit(*zip(*train, strict=True))
    assert evaluate(net, test, VOCAB)[0] > 0.88
    assert bag.score(*zip(*test, strict=True)) < 0.78


def test_padding_changes_no_prediction():
    net, short = model(), "the plot was good"
    torch.testing.assert_close(logits(net, [short])[0], logits(net, [short, "very " * 30])[0])


def test_a_review_with_no_known_word_gets_a_finite_prediction():
    assert logits(model(), ["", "zzz qqq", "?!"]).isfinite().all()


def test_dropout_changes_training():
    nets = model(dropout=0.0), model(dropout=0.4)
    for net in nets:
        train_classifier(net, SMALL, VOCAB, epochs=1)
    assert not torch.equal(nets[0].gru.weight_hh_l0, nets[1].gru.weight_hh_l0)


def test_the_best_epoch_is_restored(monkeypatch):
    scores, seen = iter([0.6, 0.8, 0.7]), []

    def scripted(net, *_):
        seen.append(net.output.weight.detach().clone())
        return next(scores), []

    monkeypatch.setattr(classifiers, "evaluate", scripted)
    train_classifier(net := model(), SMALL, VOCAB, epochs=3, dev=SMALL)
    assert [torch.equal(net.output.weight, weights) for weights in seen] == [False, True, False]


def test_a_trial_keeps_one_optimiser(monkeypatch):
    made, original = [], torch.optim.AdamW
    monkeypatch.setattr(
        torch.optim, "AdamW", lambda *a, **k: made.append(original(*a, **k)) or made[-1]
    )
    train_classifier(model(), SMALL, VOCAB, epochs=3)
    assert [{int(state["step"]) for state in each.state.values()} for each in made] == [{6}]


def test_chinese_is_split_by_character():
    assert toy_reviews.tokenize("很好吃! Don’t miss 5星") == [
        "很",
        "好",
        "吃",
        "don't",
        "miss",
        "5",
        "星",
    ]
