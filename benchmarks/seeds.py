"""How the default lessons come out under different seeds: python -m benchmarks.seeds 03 06."""

import argparse
from collections.abc import Callable
from typing import Any

from lecture08.files import catalogue
from lecture08.record import record_of


def lesson_03(results: dict[str, Any]) -> str:
    sweep = results["fair"]
    gap = results["retrained"]["gap"]
    grid_winner, random_winner = results["winners"]["grid"], results["winners"]["random"]
    winners = f"winners {grid_winner['test']:.3f} {random_winner['test']:.3f}"
    return (
        f"{sweep['verdict']}: random {sweep['random_mean']:.3f}, grid {sweep['grid_mean']:.3f} "
        f"({sweep['grid_worst']:.3f} to {sweep['grid_best']:.3f}); "
        f"16 against 16: {winners}, gap [{gap['low']:+.3f}, {gap['high']:+.3f}]; "
        f"bag-of-words {results['baseline_test']:.3f}; climbing {results['climbing']}"
    )


def lesson_06(results: dict[str, Any]) -> str:
    replay = results["replay"]
    return (
        f"{replay['verdict']}: halving {replay['halving']:.3f}, random {replay['random']:.3f}, "
        f"speedup {replay['speedup'] or float('inf'):.1f}, loss {replay['loss']}"
    )


SUMMARIES: dict[str, Callable[[dict[str, Any]], str]] = {
    "00": lambda r: f"degree {r['by_validation']['degree']}, ratio of test errors {r['ratio']:.1f}",
    "03": lesson_03,
    "05": lambda r: (
        f"{r['noise']['distinct']} winners, best MSE {r['winners']['grid']['val_mse']:,.0f}, "
        f"{r['retrained']['grid']['ratio']['value']:.1f} times that of straight lines"
    ),
    "06": lesson_06,
    "09": lambda r: (
        f"{len(r['tied'])} tied; best {r['best']['score']:.3f}, corrected {r['corrected']:.3f}, "
        f"held out {r['held_out']['winner']['value']:.3f}"
    ),
    "10": lambda r: (
        f"{r['outcome']}: "
        + ", ".join(
            f"{stage} {r[stage]['verdict']} {r[stage]['gap']['value']:+.3f}"
            for stage in ("shared", "tuned")
        )
    ),
    "11": lambda r: (
        f"{r['verdict']}: {r['defaults']['test']:.3f} to {r['tuned']['test']:.3f}; first edge "
        f"{r['rounds'][0]['edge']}; curves {' '.join(run['shape'] for run in r['curves'])}"
    ),
    "07": lambda r: f"walk closed in: {r['walk_found']}; regret {r['median_regret']}",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to the lessons.")
    parser.add_argument("lessons", nargs="+", choices=SUMMARIES)
    parser.add_argument("--first", type=int, default=10, help="how many seeds, from 0")
    args, flags = parser.parse_known_args()
    for number in args.lessons:
        for seed in range(args.first):
            record = record_of(catalogue.script(number), "--seed", str(seed), *flags)
            print(f"{number} seed {seed}: {SUMMARIES[number](record['results'])}", flush=True)


if __name__ == "__main__":
    main()
