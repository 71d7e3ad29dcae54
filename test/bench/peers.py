"""Times the benchmark's jobs in CuPy and PyTorch, and adds them to its CSV.

Usage: peers.py FILE [GROUP...]
"""

import csv
import statistics
import sys
from collections.abc import Callable, Iterator
from typing import NamedTuple

import cupy


class Row(NamedTuple):
    """One line of the CSV."""

    group: str
    job: str
    shape: str
    contender: str
    ms: float
    rate: float
    unit: str


def median_ms(run: Callable[[], object]) -> float:
    """Time `run` on the default stream: a warm-up, then 3 to 15 runs in about 40 ms."""
    run()
    start, stop = cupy.cuda.Event(), cupy.cuda.Event()
    times: list[float] = []
    while len(times) < 3 or (len(times) < 15 and sum(times) < 40):
        start.record()
        run()
        stop.record()
        stop.synchronize()
        times.append(cupy.cuda.get_elapsed_time(start, stop))
    return statistics.median(times)


def integer_product(kind: str, n: int) -> Row:
    """Time CuPy's product of random integers. PyTorch has none."""
    a = cupy.random.randint(0, 1 << 30, (n, n)).astype(kind)
    ms = median_ms(lambda: a @ a)
    return Row("portable", kind, str(n), "CuPy", ms, 2e-9 * n**3 / ms, "Top/s")


def portable() -> Iterator[Row]:
    """Yield the peers of the group `portable`."""
    for kind in ("int32", "int64"):
        yield integer_product(kind, 4096)


GROUPS: dict[str, Callable[[], Iterator[Row]]] = {"portable": portable}


def main(path: str, *wanted: str) -> None:
    """Run the wanted groups, or all."""
    with open(path, "a", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        for name, rows in GROUPS.items():
            if wanted and name not in wanted:
                continue
            for row in rows():
                writer.writerow(row)
                print(f"{row.job:22} {row.shape:18} | {row.contender} {row.rate:.4g} {row.unit}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
