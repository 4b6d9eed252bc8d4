"""What runs in a helper process: `python -m lecture08.engine.worker`.

Requests arrive on standard input, and each is a pickled function that takes no arguments. The
lesson first sends a call of `set_up`, and then a call of `do_job` for each job.

Replies leave on standard output. Each is the function's result, with what it printed to standard
output and to standard error. If the function failed, the reply is None.
"""

import importlib
import io
import os
import pickle
import queue
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any, BinaryIO, NamedTuple

from lecture08.engine import loaded
from lecture08.engine.watch import watching

STDIN, STDOUT, STDERR = 0, 1, 2  # file descriptors


class Setup(NamedTuple):
    """What a helper needs before it can do jobs."""

    function: Callable[..., Any]  # does one job
    stacked: bool  # whether `function` runs the stacked engine
    default_dtype: Any  # torch's, in the lesson's process
    module_members: Mapping[str, Mapping[str, Any]]  # the user's modules, as in the lesson
    code: object  # the user's code that `function` runs
    code_digest: str  # the digest that `code` has in the lesson's process


current_setup: Setup | None = None


@contextmanager
def trial_conditions(stacked: bool, code: object = ()) -> Iterator[list[str]]:
    """Set torch up for a trial. Every process does this, so that all give the same numbers.

    Yields a list. After the block, it names whatever else the user's edited `code` depended on.
    """
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.set_flush_denormal(stacked)  # A CPU computes slowly with denormal numbers.
    try:
        with torch.inference_mode(stacked), watching(code) as dependencies:
            yield dependencies
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)


def warm_up(stacked: bool) -> None:
    """Load now what the first trial would load, so that this is not timed as training."""
    import torch

    if not stacked:  # torch imports much more of itself when its first optimiser is made.
        torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=1)


def preload(modules: Sequence[str]) -> None:
    """Import the libraries that a model file will import. Some of the names are no modules."""
    for name in modules:
        with suppress(ImportError):
            importlib.import_module(name)
    warm_up(stacked=False)


def set_up(setup: Setup) -> None:
    """Give the user's modules the lesson's values, and check that the code is then the same."""
    global current_setup
    import torch

    torch.set_default_dtype(setup.default_dtype)
    for name, members in setup.module_members.items():
        vars(importlib.import_module(name)).update(members)
    if loaded.Description().digest(setup.code) != setup.code_digest:
        raise RuntimeError("this process does not have the lesson's code")
    warm_up(setup.stacked)
    current_setup = setup


def do_job(*arguments: Any) -> Any:
    """Call the function of the last `set_up`. Fails if the result depends on anything else."""
    assert current_setup is not None
    with trial_conditions(current_setup.stacked, current_setup.code) as dependencies:
        result = current_setup.function(*arguments)
    if dependencies:
        raise RuntimeError("only the lesson's own process can run this trial")
    return result


def read_requests(pipe: BinaryIO, requests: "queue.Queue[bytes]") -> None:
    """Queue the requests as they arrive, and end this process as soon as the pipe closes.

    The pipe closes however the lesson ends, even if it is killed. This runs on a thread of its
    own, so that it also notices in the middle of a job.
    """
    try:
        while True:
            requests.put(pickle.load(pipe))
    finally:
        os._exit(0)


def reply_to(request: bytes) -> bytes:
    stdout, stderr = io.StringIO(), io.StringIO()
    try:
        with redirect_stdout(stdout), redirect_stderr(stderr):
            function = pickle.loads(request)
            result = function()
        return pickle.dumps((result, stdout.getvalue(), stderr.getvalue()))
    except BaseException:  # The lesson will do the job again itself, and show the traceback.
        return pickle.dumps(None)


def serve() -> None:
    # Move the two pipes to other descriptors, where the user's code cannot read or write them.
    incoming = open(os.dup(STDIN), "rb")  # noqa: SIM115
    outgoing = open(os.dup(STDOUT), "wb")  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), STDIN)
    os.dup2(STDERR, STDOUT)

    requests: queue.Queue[bytes] = queue.Queue()
    threading.Thread(target=read_requests, args=(incoming, requests), daemon=True).start()
    importlib.import_module("torch")  # This is slow, so do it while the lesson does the same.
    while True:
        outgoing.write(reply_to(requests.get()))
        outgoing.flush()


if __name__ == "__main__":
    serve()
