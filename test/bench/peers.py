"""Times the benchmark's jobs in CuPy and PyTorch, and adds them to its CSV.

Usage: peers.py FILE [GROUP...]
"""

import csv
import math
import statistics
import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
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


LINE_WIDTHS = (4, 32, 256, 1000, 16384, 1 << 20, 1 << 26)


def line_jobs(cols: int) -> Iterator[tuple[str, Callable[[], object]]]:
    """Yield PyTorch's form of each job on about 2^28 floats in `cols` columns."""
    import torch  # Only this group needs it.

    rows = (1 << 28) // cols
    x, y = (torch.rand(rows, cols, device="cuda") * 2 - 1 for _ in range(2))
    a, b = torch.rand(rows, 1, device="cuda"), torch.rand(1, cols, device="cuda")
    for name, dim in (("row", 1), ("column", 0)):
        yield f"{name} sum", partial(torch.sum, x, dim)
        yield f"{name} argmin", partial(torch.argmin, x, dim)
        yield f"{name} variance", partial(torch.var, x, dim, correction=0)
        # PyTorch gives each column one thread, which with few columns takes many seconds.
        if dim == 1 or cols >= 256:
            yield f"{name} scan", partial(torch.cumsum, x, dim)
            yield f"{name} softmax", partial(torch.softmax, x, dim)
    yield "transform", partial(torch.mul, x, 2)
    yield "outer sum", partial(torch.add, a, b)
    yield "transpose", lambda: x.t().contiguous()
    yield "row dot", lambda: (x * y).sum(1)
    yield "row sort", partial(torch.sort, x, 1)
    yield "row top-k", partial(torch.topk, x, 2 if cols == 4 else 16, 1)


def lines() -> Iterator[Row]:
    """Yield the peers of the group `lines`, whose rate is in elements."""
    if find_spec("torch") is None:
        print("PyTorch is not installed, so its line algorithms were left out.")
        return
    for cols in LINE_WIDTHS:
        for job, run in line_jobs(cols):
            ms = median_ms(run)
            yield Row("lines", job, str(cols), "PyTorch", ms, (1 << 28) // cols * cols * 1e-6 / ms, "G/s")


def print_speedups(path: str) -> None:
    """Print, for each job of `lines` and each width, the best peer's time over Weft's, and their geometric mean."""
    ours: dict[tuple[str, str], float] = {}
    theirs: dict[tuple[str, str], float] = {}
    with open(path, newline="", encoding="utf-8") as file:
        for group, job, shape, contender, ms, *_ in csv.reader(file):
            if group == "lines":
                times = ours if contender == "Weft" else theirs
                times[job, shape] = min(float(ms), times.get((job, shape), math.inf))
    print("The best of all peers, PyTorch included, over Weft")
    print(" " * 16 + "".join(f"{cols:9}" for cols in LINE_WIDTHS) + "     mean")
    for job in dict.fromkeys(job for job, _ in ours):
        keys = [(job, str(cols)) for cols in LINE_WIDTHS]
        ratios = {key: theirs[key] / ours[key] for key in keys if key in ours and key in theirs}
        if ratios:
            cells = "".join(f"{ratios[key]:9.2f}" if key in ratios else f"{'-':>9}" for key in keys)
            print(f"{job:16}{cells}{statistics.geometric_mean(ratios.values()):9.2f}")


GROUPS: dict[str, Callable[[], Iterator[Row]]] = {"portable": portable, "lines": lines}


def main(path: str, *wanted: str) -> None:
    """Run the wanted groups, or all."""
    with open(path, "a", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        for name, rows in GROUPS.items():
            if wanted and name not in wanted:
                continue
            for row in rows():
                writer.writerow(row)
                if name != "lines":
                    print(f"{row.job:22} {row.shape:18} | {row.contender} {row.rate:.4g} {row.unit}", flush=True)
    if not wanted or "lines" in wanted:
        print_speedups(path)


if __name__ == "__main__":
    main(*sys.argv[1:])
