"""What lesson 08 says."""

from lecture08.chapters.nested.results import Results
from lecture08.search import stats
from lecture08.show.report import Report, Row, ask, note, say, table

METHODS = "tuned", "nested", "bootstrap"


def report(results: Results) -> Report:
    for case in ("coin_flips", "real_signal"):
        yield ask(f"ask_{case}")
        yield table("scores", results[case])
        if case == "coin_flips":
            yield note("brackets")
        last: Row = results[case][-1]
        for method in METHODS:
            bias = last[f"{method}_bias"]
            verdict = stats.verdict(bias, "too_high", "too_low", tie="honest")
            yield say(verdict, method=method, score=last[method], bias=bias, **last)
            unbiased = last["truth"] == 0.5 and (method == "nested" or last["configs"] == 1)
            if verdict != "honest" and unbiased:
                yield say("by_chance")
            elif verdict == "too_low" and last["truth"] != 0.5:
                yield say("smaller_folds")
            elif verdict == "too_high" and method == "bootstrap" and last["configs"] > 1:
                yield say("leak")
    yield ask("price")
    yield table("fits", results["fits"])
    yield say("cost", **results["fits"][-1])
