"""The time left, from a clock that the test sets."""

import time

from lecture08.engine.events import Tally
from lecture08.show.progress import Announcer
from lecture08.show.sentences import Text

import pytest
from pytest import approx


def after(seconds, **state):
    return Tally(10, 100, started=time.monotonic() - seconds, **state)


@pytest.mark.parametrize(
    ("state", "left", "in_all"),
    [
        (dict(own=20, done=20), 40, 40),
        (dict(own=10, done=20, lanes=2), 40, 40),
        (dict(running=50, part=5, later=100), 190, 390),
        (dict(running=10), 100, 100),  # nothing is done yet, so it can be no faster than this
    ],
)
def test_the_time_left(state, left, in_all):
    tally = after(10, **state)
    assert (tally.seconds_left(), tally.seconds_left(True)) == approx((left, in_all), rel=0.1)


@pytest.mark.parametrize(("later", "warned"), [(0, 0), (200_000, 1)])
def test_redirected_output_gets_the_time_left_and_a_long_job_says_so_once(capsys, later, warned):
    announcer, seen = Announcer(Text("en")), ""
    for _ in range(2):
        with announcer.watch(after(4, own=40, done=40, count=4, later=later), "training"):
            deadline, lines = time.monotonic() + 30, seen.count("Training")
            while seen.count("Training 4/10, about") == lines and time.monotonic() < deadline:
                time.sleep(0.05)
                seen += capsys.readouterr().err
    assert seen.count("s left") == 2
    assert seen.count("long job") == seen.count("hours") == warned
