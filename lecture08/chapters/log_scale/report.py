"""What lesson 02 says."""

from lecture08.chapters.log_scale.results import Results
from lecture08.show.report import Block, Report, ask, say, table


def judge(results: Results) -> Block:
    if results["uniform"]["good_exact"] == results["log_uniform"]["good_exact"] == 0:
        return say("out_of_range")
    return say(f"verdict_{results['verdict']}", u=results["uniform"], g=results["log_uniform"])


def report(results: Results) -> Report:
    rows = [dict(method=method, **results[method]) for method in ("uniform", "log_uniform")]
    yield ask("where")
    yield table("shares", rows)
    yield judge(results)
    if all(row["trials_needed"] for row in rows):
        yield ask("how_many")
        yield say("needed", u=results["uniform"], g=results["log_uniform"])
