"""Reading large files: made-up reviews of IMDb's length, and a long search log."""

import csv
import random
import string
import tempfile
from pathlib import Path

from benchmarks.workloads import command

QUICK = "--quick", "--sweep", "0"


def write_reviews(path: Path, megabytes: float) -> int:
    """Write a CSV file of about this size, and return how many reviews it has."""
    rng = random.Random(0)
    words = ["".join(rng.choices(string.ascii_lowercase, k=2 + i % 6)) for i in range(30_000)]
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        count = 0
        writer.writerow(["review", "sentiment"])
        while file.tell() < megabytes * 1e6:
            halves = (" ".join(rng.choices(words, k=118)) for _ in range(2))
            writer.writerow([", <br /><br />".join(halves), ["negative", "positive"][count % 2]])
            count += 1
    return count


def files(_: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "file.csv")
        for megabytes in (1, 66, 199):
            rows = write_reviews(path, megabytes)
            [(seconds, peak)] = command("03", *QUICK, "--data", str(path))
            print(f"03 --quick, {rows:,} reviews in {megabytes} MB: {seconds:.1f} s, {peak:.0f} MB")

        rng = random.Random(0)
        trials = [[rng.random() for _ in range(30)] for _ in range(10_000)]
        with path.open("w", newline="") as file:
            csv.writer(file).writerow([*(f"param_{i}" for i in range(30)), "val_loss"])
            csv.writer(file).writerows([*t, t[0] + t[1] ** 2 + rng.random()] for t in trials)
        [(seconds, peak)] = command("09", "--log", str(path))
        print(f"09, 10,000 trials x 30 knobs: {seconds:.1f} s, {peak:.0f} MB")
