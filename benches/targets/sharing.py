"""Times the Python package, and prints CSV with a row for each figure. It is given the command."""

import csv
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial

import nimgrid

SAMPLES: list[tuple[str, dict[str, object], str]] = [
    ("chomp", {"rows": 11, "cols": 12, "grundy": True}, "positions"),
    ("tournament", {"max_move": "1..11"}, "pairs"),
    ("periods", {"family": "{a,b}", "param": "a=1..1000,b=1..1000", "max_steps": 3000}, "sets"),
]


def median_seconds(act: Callable[[], object], repeats: int) -> float:
    def once() -> float:
        began = time.perf_counter()
        act()
        return time.perf_counter() - began

    return statistics.median(once() for _ in range(repeats))


def main() -> None:
    store, out = nimgrid.Store("store"), csv.writer(sys.stdout)
    out.writerow(["what", "figure", "unit"])
    for search, flags, table in SAMPLES:
        job = store.run(search, **flags)  # type: ignore[arg-type]
        rows = len(job.table(table))
        line = f"results {job.name} --table {table} --store store --output rows.csv"
        export = partial(subprocess.run, [sys.argv[1], *line.split()], check=True)
        ratio = median_seconds(partial(job.table, table), 5) / median_seconds(export, 5)
        out.writerow([f"{rows} rows of {search} {table} as a DataFrame, against CSV", ratio, "×"])
    for game, position in [("subtraction", "2,5,7"), ("chomp", "5,4,2")]:
        seconds = median_seconds(partial(nimgrid.solve, game, position), 1000)
        out.writerow([f"solve {game} {position} from Python", 1000 * seconds, " ms"])


main()
