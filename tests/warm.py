"""Run a script in a process of its own, without waiting for the libraries to load again.

It is forked from a server that has loaded them, and nothing of ours. Windows starts it afresh.
"""

import gc
import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

LIBRARIES = ["torch", "torch._dynamo", "scipy.stats", "matplotlib.figure", "rich.progress"]
LIBRARIES += ["sklearn.svm", "sklearn.datasets", "sklearn.model_selection", "warm"]
context = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
context.set_forkserver_preload(LIBRARIES)


def child(argv, cwd, env, folder, figures):
    gc.freeze()
    gc.set_threshold(20_000)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for number, name in ((1, "stdout"), (2, "stderr")):
        os.dup2(os.open(Path(folder, name), os.O_WRONLY | os.O_CREAT), number)
        encoding = env.get("PYTHONIOENCODING", "utf-8")
        setattr(sys, name, open(number, "w", encoding=encoding))  # noqa: SIM115
    if not figures:
        from matplotlib.figure import Figure

        Figure.savefig = lambda *_, **__: None
    first = [str(Path(argv[0]).absolute().parent), *env.get("PYTHONPATH", "").split(os.pathsep)]
    sys.argv, sys.path[:0] = argv, filter(None, first)
    try:
        runpy.run_path(argv[0], run_name="__main__")
    except Exception:
        traceback.print_exc()
        sys.exit(1)


def run(argv, env, cwd=".", figures=True):
    """Like subprocess.run([python, *argv]). Without `figures`, they are built but not rendered."""
    with tempfile.TemporaryDirectory() as folder:
        job = list(map(str, argv)), os.path.abspath(cwd), env, folder, figures
        process = context.Process(target=child, args=job)
        process.start()
        process.join()
        out, err = (Path(folder, name).read_text("utf-8") for name in ("stdout", "stderr"))
    return subprocess.CompletedProcess(argv, process.exitcode, out, err)
