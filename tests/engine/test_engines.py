"""The stacked engine against nn.GRU, nn.Linear and torch.optim, on the CPU and on CUDA."""

import random
import sys
import threading
import warnings
from functools import partial
from itertools import pairwise

import classifiers
import toy_reviews
from helpers import ROOT, script
from lecture08.chapters.reviews.knobs import GRUKnobs
from lecture08.engine import code, gru_plain, source, stacked_gru
from lecture08.engine.gru_trainer import GRUTrainer
from lecture08.engine.gru_trial import GRUTrial
from lecture08.engine.mlp_trainer import MLPTrainer
from lecture08.engine.mlp_trial import MLPTrial
from lecture08.engine.stack import Adam
from lecture08.engine.stacked_mlp import layers_of
from lecture08.files import reviews
from lecture08.knobs import TrainingKnobs

import numpy as np
import pytest
import torch
from torch import nn

cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
DEVICES = ["cpu", pytest.param("cuda", marks=cuda)]
GRUS = [
    GRUTrial(1e-2, 5, 0.0, 1e-4, 8, seed=10),
    GRUTrial(3e-3, 16, 0.4, 1e-1, 8, seed=20),
    GRUTrial(2e-2, 21, 0.2, 1e-2, 8, seed=30, warmup=2),
]
MLPS = [MLPTrial(3, 0.035, 16, 60, 1), MLPTrial(8, 0.1, 16, 60, 2), MLPTrial(21, 0.01, 16, 60, 3)]


@pytest.fixture
def float64():
    torch.set_default_dtype(torch.float64)
    yield
    torch.set_default_dtype(torch.float32)


def toy():
    return reviews.load(GRUKnobs(train_size=150, dev_size=300, test_size=100), toy_reviews)


def wordy():
    """A large vocabulary, and reviews from no words to many."""
    rng = random.Random(0)
    texts = [
        " ".join(f"w{rng.randrange(900)}" for _ in range(rng.randrange(25))) for _ in range(130)
    ]
    data = [(text, rng.randrange(2)) for text in texts]
    return reviews.Splits(data[:70], data[70:], data[70:], toy_reviews.Vocab(texts[:70]), {})


def gru(data=None, resumable=False, **knobs):
    k = TrainingKnobs(**{"no_cache": True, "device": "cpu"} | knobs)
    return GRUTrainer(k, classifiers, data or toy(), resumable)


def mlp(make_mlp=None, **knobs):
    k = script("05")["Knobs"](**{"no_cache": True, "device": "cpu"} | knobs)
    return MLPTrainer(k, script("05")["make_data"](k), make_mlp or script("05")["make_mlp"])


def assert_same_outcomes(first, second):
    for outcome, other in zip(first, second, strict=True):
        assert outcome.keys() == other.keys()
        assert all(np.array_equal(outcome[name], other[name]) for name in outcome)


def test_the_stacked_engine_mirrors_the_code_as_shipped():
    """After a change to the plain code: mirror it, and then run `make fingerprints`."""
    assert source.fingerprint(ROOT / "classifiers.py") == GRUTrainer.MIRRORS
    assert source.fingerprint(ROOT / "lecture08" / "polynomial.py") == MLPTrainer.MIRRORS
    assert code.as_shipped(script("03")["train_one"], GRUTrainer.FUNCTION)
    assert code.as_shipped(script("05")["make_mlp"], MLPTrainer.FUNCTION)


@pytest.mark.slow
def test_the_stacked_engine_equals_a_plain_loop_over_lesson_03s_train_one(float64):
    train_one = script("03")["train_one"]
    data = toy()
    configs = [
        dict(lr=0.02, hidden=7, dropout=0.3, weight_decay=0.1),
        dict(lr=0.005, hidden=20, dropout=0.0, weight_decay=0.0),
    ]
    trainer = gru(data)
    for config, trial in zip(configs, trainer.map(train_one, configs, 4), strict=True):
        model, history = train_one(config, data, 4, trial["_seed"], "cpu")
        assert list(trial["curve"]) == [accuracy for accuracy, _ in history]
        test_accuracy, _ = classifiers.evaluate(model, data.test, data.vocab)
        assert trainer.accuracy(trial, data.test) == test_accuracy
    assert trainer.stacked


def layered(*makers):
    """A make_mlp with these activations, one after each hidden layer, which get narrower."""

    def make_mlp(width):
        sizes = [1, *(width + 3 * i for i in reversed(range(len(makers))))]
        layers = []
        for (inputs, outputs), make_activation in zip(pairwise(sizes), makers, strict=True):
            layers += [nn.Linear(inputs, outputs), make_activation()]
        nn.init.zeros_(layers[0].bias)
        return nn.Sequential(*layers, nn.Linear(sizes[-1], 1))

    return make_mlp


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    "makers",
    [
        (nn.SiLU, nn.SiLU),
        (nn.Tanh,),
        (nn.ReLU,) * 3,
        (nn.Sigmoid, nn.Softplus),
        (partial(nn.LeakyReLU, 0.3, inplace=True), nn.GELU, nn.Identity),
    ],
)
def test_any_activations_and_layers_are_stacked_as_the_same_training(float64, makers, device):
    configs = [dict(width=width, lr=0.01, batch_size=16, epochs=8) for width in (3, 5, 16)]
    stacked = mlp(layered(*makers), device=device)
    plain = mlp(layered(*makers), engine="plain")
    for ours, theirs in zip(stacked.map(configs, [0, 1]), plain.map(configs, [0, 1]), strict=True):
        np.testing.assert_allclose(ours["_losses"], theirs["_losses"], rtol=1e-8)
        np.testing.assert_allclose(ours["_fits"], theirs["_fits"], rtol=1e-7, atol=1e-7)
    assert stacked.stacked and not plain.stacked


def changed(change):
    """Lesson 05's network, after `change` has been applied to it."""
    network = script("05")["make_mlp"](4)
    change(network)
    return network


@pytest.mark.parametrize(
    "change",
    [
        lambda net: net.insert(2, nn.Dropout(0.5)),
        lambda net: net.insert(0, nn.Tanh()),
        lambda net: net.append(nn.Tanh()),
        lambda net: net.insert(2, nn.PReLU()),
        lambda net: net.insert(2, net[2]),
        lambda net: net.insert(2, nn.Linear(4, 4, bias=False)),
        lambda net: net[0].requires_grad_(False),
        lambda net: net[1].register_forward_hook(lambda *_: None),
    ],
)
def test_a_network_that_a_stack_would_get_wrong_is_not_stacked(change):
    assert layers_of(changed(lambda net: None))
    assert layers_of(changed(change)) is None


@pytest.mark.slow
@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("data", [toy, wordy])
def test_stacked_grus_are_the_same_training(float64, data, device):
    plain = gru(data(), engine="plain").run(GRUS)
    for ours, theirs in zip(gru(data(), device=device).train_stacked(GRUS), plain, strict=True):
        assert np.array_equal(ours["correct"], theirs["correct"])
        our_weights = stacked_gru.weights_of(ours).values()
        their_weights = stacked_gru.weights_of(theirs).values()
        for a, b in zip(our_weights, their_weights, strict=True):
            torch.testing.assert_close(a.flatten(), b.flatten(), rtol=0, atol=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize("device", DEVICES)
def test_the_last_epochs_weights_are_the_same_too(float64, device):
    trainer = gru(device=device)
    data = toy()
    for trial, pause in zip(GRUS, trainer.engine.train(GRUS, threading.Event()), strict=True):
        model = gru_plain.build(classifiers, trial, data, "cpu")
        classifiers.train_classifier(
            model,
            data.train,
            data.vocab,
            epochs=trial.epochs,
            lr=trial.lr,
            weight_decay=trial.weight_decay,
            seed=trial.seed + 1,
            warmup=trial.warmup,
        )
        last_weights, _, _ = pause.adam
        for a, b in zip(last_weights.values(), model.parameters(), strict=True):
            torch.testing.assert_close(a.flatten(), b.detach().flatten(), rtol=0, atol=1e-9)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("batch_size", [16, 7, 50])
def test_stacked_mlps_are_the_same_training(float64, batch_size, device):
    trials = [trial._replace(batch_size=batch_size) for trial in MLPS]
    plain = mlp(engine="plain").run(trials)
    for ours, theirs in zip(mlp(device=device).train_stacked(trials), plain, strict=True):
        np.testing.assert_allclose(ours["losses"], theirs["losses"], rtol=1e-8)
        np.testing.assert_allclose(ours["predictions"], theirs["predictions"], rtol=1e-7, atol=1e-7)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("engine", ["stacked", "plain"])
def test_scoring_uses_the_best_epoch(engine, device):
    trainer = gru(engine=engine, device=device)
    records = trainer.train(
        [dict(lr=0.1, hidden=h, dropout=0.1, weight_decay=0) for h in (4, 9)], 6
    )
    scores = trainer.score(records, trainer.data.dev).mean(axis=1)
    assert list(scores) == [record["dev"] for record in records]


@pytest.mark.parametrize("device", DEVICES)
def test_a_diverging_trial_leaves_its_neighbours_untouched(device):
    trainer = gru(device=device)
    calm, wild = (trainer.train_stacked([*GRUS, GRUS[0]._replace(lr=lr)]) for lr in (0.1, 1e30))
    assert wild[-1]["sound_epochs"] == 0
    assert_same_outcomes(calm[:-1], wild[:-1])
    trainer = mlp(device=device)
    calm, wild = (trainer.train_stacked([*MLPS, MLPS[2]._replace(lr=lr)]) for lr in (0.1, 1e30))
    assert not np.isfinite(wild[-1]["predictions"]).all()
    assert_same_outcomes(calm[:-1], wild[:-1])


@pytest.mark.slow
@pytest.mark.parametrize("device", DEVICES)
def test_the_numbers_do_not_depend_on_jobs(device):
    for make, trials in ((gru, GRUS), (mlp, MLPS)):
        assert_same_outcomes(
            make(jobs=1, device=device).run(trials), make(jobs=3, device=device).run(trials)
        )


def test_a_trial_does_not_depend_on_its_neighbours(float64):
    trials = [GRUTrial(1e-2, 9 + i, 0.2, 1e-3, 3, seed=2 * i) for i in range(5)]
    alone, together = gru(wordy()).run(trials[:1])[0], gru(wordy()).run(trials)[0]
    for name, value in alone.items():
        np.testing.assert_allclose(together[name], value, atol=1e-11)


def test_each_trial_has_a_stream_of_its_own():
    config = dict(lr=1e-2, hidden=8, dropout=0.2, weight_decay=0.0)
    records = gru().train([config, config, config | dict(lr=2e-2)], 1, [0, 1, 0])
    assert len({record["_seed"] for record in records}) == 3


@pytest.mark.slow
@pytest.mark.parametrize("device", DEVICES)
def test_survivors_carry_on_from_their_weights_and_optimiser(float64, monkeypatch, device):
    whole = gru(device=device).run(GRUS[1:])
    trainer = gru(resumable=True, device=device)
    real_epoch = trainer.engine.epoch
    trials_by_epoch = []

    def counted_epoch(trials, *arguments):
        trials_by_epoch.append(len(trials))
        return real_epoch(trials, *arguments)

    monkeypatch.setattr(trainer.engine, "epoch", counted_epoch)
    trainer.run([trial._replace(epochs=3) for trial in GRUS])
    for a, b in zip(trainer.run(GRUS[1:]), whole, strict=True):
        for name in a:
            np.testing.assert_allclose(a[name], b[name], atol=1e-11)
    # Three trials train for 3 epochs, and two of them for 5 more.
    assert sum(trials_by_epoch) == 3 * 3 + 2 * 5


@pytest.mark.skipif(
    sys.platform == "win32", reason="torch's meta device can crash the process there"
)
def test_no_step_reads_a_value_back_from_its_device(monkeypatch):
    """Tensors on the "meta" device hold no values, so only the final copy to the CPU may fail."""
    steps = []
    real_step = Adam.step

    def counted_step(adam):
        real_step(adam)
        steps.append(adam.steps)

    monkeypatch.setattr(Adam, "step", counted_step)
    monkeypatch.setattr("lecture08.engine.trials.pick_device", lambda _: "meta")
    for trainer, trials, per_epoch in ((gru(wordy()), GRUS, 3), (mlp(), MLPS, 2)):
        steps.clear()
        with pytest.raises(NotImplementedError, match="Cannot copy out of meta tensor"):
            trainer.train_stacked([trial._replace(epochs=2) for trial in trials])
        assert len(steps) == 2 * per_epoch


@cuda
def test_no_step_waits_for_the_gpu():
    def syncs(trainer, trials, epochs):
        with warnings.catch_warnings(record=True, action="always") as caught:
            torch.cuda.set_sync_debug_mode("warn")
            try:
                trainer.train_stacked([trial._replace(epochs=epochs) for trial in trials])
            finally:
                torch.cuda.set_sync_debug_mode("default")
        return sum("called a synchronizing" in str(warning.message) for warning in caught)

    for trainer, trials in ((gru(wordy(), device="cuda"), GRUS), (mlp(device="cuda"), MLPS)):
        assert 0 < syncs(trainer, trials, 1) == syncs(trainer, trials, 5)
