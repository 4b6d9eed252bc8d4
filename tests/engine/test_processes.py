"""Helper processes: the same numbers, the user's prints and tracebacks, and none left behind."""

import os
import re
import signal
import subprocess
import sys
import threading
import time
import types
from pathlib import Path

import classifiers
import toy_reviews
from helpers import ENV, script
from lecture08.chapters.reviews.knobs import GRUKnobs
from lecture08.engine import events, processes, trials
from lecture08.engine.gru_trainer import GRUTrainer
from lecture08.engine.mlp_trainer import MLPTrainer
from lecture08.files import reviews

import numpy as np
import pytest
from torch import nn

CONFIGS = [
    dict(lr=0.01, hidden=hidden, dropout=0.2, weight_decay=0.0) for hidden in (4, 20, 40, 60)
]


@pytest.fixture
def helped(monkeypatch):
    """Make a helper take part, however small the job.

    The lesson's process takes no job until the helpers have sent `helped.replies_needed` replies.
    """
    # The first reply is to the setup, and the second is to a job.
    helped = types.SimpleNamespace(replies=0, replies_needed=2)
    real_ask = processes.Helper.ask
    real_take = processes.JobQueue.take

    def ask_and_count(helper, request):
        try:
            return real_ask(helper, request)
        finally:
            helped.replies += 1

    def take_after_the_helper(job_queue):
        if threading.current_thread() is threading.main_thread():
            while helped.replies < helped.replies_needed:
                time.sleep(0.05)
        return real_take(job_queue)

    monkeypatch.setattr(trials, "WORTH_HELP", 0)
    monkeypatch.setattr(processes.Helper, "ask", ask_and_count)
    monkeypatch.setattr(processes.JobQueue, "take", take_after_the_helper)
    yield helped
    processes.stop_all()


def gru(jobs, **options):
    knobs = GRUKnobs(
        train_size=64, dev_size=100, test_size=50, jobs=jobs, no_cache=True, device="cpu"
    )
    return GRUTrainer(knobs, "classifiers", reviews.load(knobs, toy_reviews), **options)


def assert_same_answers(first, second):
    for trial, other in zip(first, second, strict=True):
        assert np.array_equal(trial["_correct"], other["_correct"])


@pytest.mark.slow
def test_stacks_and_their_pauses_give_the_same_numbers(helped):
    shared, alone = gru(2, resumable=True), gru(1)
    shared.train(CONFIGS, 1)
    helped.replies_needed = helped.replies + 2
    assert_same_answers(shared.train(CONFIGS, 3), alone.train(CONFIGS, 3))
    assert not shared.pool.failed


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["auto", "plain"])
def test_networks_that_a_script_defines_give_the_same_numbers(helped, engine):
    def make_mlp(width):
        return nn.Sequential(nn.Linear(1, width), nn.SiLU(), nn.Linear(width, 1))

    cells = [dict(width=width, lr=0.01, batch_size=16, epochs=3) for width in (4, 12, 20)]
    errors_by_jobs = {}
    for jobs in (2, 1):
        knobs = script("05")["Knobs"](jobs=jobs, no_cache=True, engine=engine, device="cpu")
        trainer = MLPTrainer(knobs, script("05")["make_data"](knobs), make_mlp)
        errors_by_jobs[jobs] = [cell["val_mse"] for cell in trainer.map(cells, [0])]
        assert not trainer.pool.failed
    assert errors_by_jobs[2] == errors_by_jobs[1]


def printing_train_one(hidden='config["hidden"]'):
    """A train_one that prints its process id. As in a notebook, no helper could import it."""
    namespace = {"__name__": "__main__", "os": os, "classifiers": classifiers}
    source = f"""
def train_one(config, data, epochs, seed, device):
    print("process", os.getpid())
    classifiers.BATCH_SIZE *= 2  # which the next trial must not inherit
    classifiers.set_seed(seed)
    model = classifiers.GRUClassifier(len(data.vocab), {hidden})
    return model, classifiers.train_classifier(model, data.train, data.vocab, epochs, dev=data.dev)
"""
    exec(source, namespace)
    return namespace["train_one"]


@pytest.mark.slow
def test_edited_code_runs_in_helpers_with_this_processs_values(helped, monkeypatch, capsys):
    monkeypatch.setattr(classifiers, "BATCH_SIZE", 3)
    shared, alone = gru(2), gru(1)
    train_one = printing_train_one()
    shared_trials = shared.map(train_one, CONFIGS, 2)
    pids = re.findall(r"process (\d+)", capsys.readouterr().out)
    assert len(pids) == 4 and set(pids) - {str(os.getpid())}
    alone_trials = alone.map(train_one, CONFIGS, 2)
    assert_same_answers(shared_trials, alone_trials)
    helped.replies_needed = helped.replies + 2
    assert np.array_equal(
        shared.score(shared_trials, shared.data.test), alone.score(alone_trials, alone.data.test)
    )


@pytest.mark.slow
def test_code_that_a_helper_cannot_have_is_trained_here(helped, monkeypatch):
    forward = classifiers.GRUClassifier.forward
    notices = []
    monkeypatch.setattr(classifiers.GRUClassifier, "forward", lambda *a: -forward(*a))
    monkeypatch.setattr(events.listener, "notice", lambda key, **_: notices.append(key))
    helped.replies_needed = 1
    assert_same_answers(gru(2).train(CONFIGS, 2), gru(1).train(CONFIGS, 2))
    assert notices.count("one_process") == 1


@pytest.mark.slow
def test_an_error_in_a_helper_is_raised_at_the_users_own_line(helped):
    train_one = printing_train_one('dict(config)["hidden"]')  # the first trial runs here, alone
    with pytest.raises(KeyError, match="hidden") as error:
        gru(2).map(train_one, [{"hidden": 99}, {"a": 1}, {"a": 2}], 1)
    assert error.traceback[-1].name == "train_one"
    assert not any(helper.alive for helper in processes.all_helpers)


def is_alive(pid):
    """Whether the process exists, and is not a zombie."""
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


# A lesson whose helper is in the middle of an endless job.
BUSY_HELPER = """
import functools, pickle
from lecture08.engine.processes import Helper
from lecture08.errors import command_line
job = "import os, time; os.write(2, b'%d busy\\\\n' % os.getpid()); time.sleep(600)"
with command_line():
    Helper().ask(pickle.dumps(functools.partial(exec, job)))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_no_helper_outlives_its_lesson(ending):
    Path("torch.py").touch()  # The helper would take seconds to load the real one.
    options = dict(env=ENV, stderr=subprocess.PIPE, encoding="utf-8", start_new_session=True)
    with subprocess.Popen([sys.executable, "-c", BUSY_HELPER], **options) as run:
        helper, _ = run.stderr.readline().split()
        assert is_alive(helper) and helper != str(run.pid)
        os.killpg(run.pid, getattr(signal, ending))
        errors = run.communicate(timeout=60)[1]
    time.sleep(0.1)
    assert not is_alive(helper) and "Traceback" not in errors


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_killing_the_command_stops_its_lesson():
    Path("21_slow.py").write_text(
        "import os, time\nprint(os.getpid(), flush=True)\ntime.sleep(600)"
    )
    words = [sys.executable, "-m", "lecture08", "run", "21", "--from", "."]
    with subprocess.Popen(words, env=ENV, stdout=subprocess.PIPE, encoding="utf-8") as run:
        lesson = run.stdout.readline().strip()
        run.kill()
    assert not is_alive(lesson)


def test_a_lesson_whose_reader_has_gone_saves_its_files():
    reader, writer = os.pipe()
    os.close(reader)
    words = [sys.executable, "-m", "lecture08", "run", "02"]
    run = subprocess.run(words, stdout=writer, stderr=subprocess.PIPE, env=ENV, text=True)
    os.close(writer)
    assert (run.returncode, run.stderr) == (0, "")
    assert Path("out/02.json").exists() and list(Path("out").glob("02_*.png"))
