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
    """Time `run` on the default stream: a warm-up, then 3 to 15 runs in about 40 ms, or one that takes seconds."""
    run()
    start, stop = cupy.cuda.Event(), cupy.cuda.Event()
    times: list[float] = []
    while (len(times) < 3 and sum(times) < 2000) or (len(times) < 15 and sum(times) < 40):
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


def distance_jobs() -> Iterator[tuple[str, tuple[int, int, int], Callable[[], object]]]:
    """Yield PyTorch's quickest form of each job on distances, with its points, other points and dimensions."""
    import torch

    def points(m: int, n: int, k: int) -> tuple[torch.Tensor, torch.Tensor]:
        return torch.rand(m, k, device="cuda") * 2 - 1, torch.rand(n, k, device="cuda") * 2 - 1

    def nearest(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
        return torch.addmm((y * y).sum(1), x, y.T, alpha=-2).argmin(1)

    def ten_nearest(x: torch.Tensor, y: torch.Tensor) -> object:
        return torch.cdist(x, y).topk(10, largest=False)

    def density(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
        """Go in panels, since the whole matrix would take 4 TiB."""
        of_y = -8 * (y * y).sum(1)
        sums = [torch.addmm(of_y, part, y.T, alpha=16).exp_().sum(1) for part in x.split(1024)]
        return torch.cat(sums) * (-8 * (x * x).sum(1)).exp()

    for job, shape, run in (
        ("nearest", (1 << 20, 1024, 3), nearest),
        ("nearest", (1 << 20, 1024, 64), nearest),
        ("10 nearest", (1 << 14, 1 << 17, 64), ten_nearest),
        ("kernel density", (1 << 20, 1 << 20, 3), density),
    ):
        yield job, shape, partial(run, *points(*shape))


def jobs() -> Iterator[Row]:
    """Yield the peers of the group `jobs`, whose rate is in pairs of points."""
    if find_spec("torch") is None:
        print("PyTorch is not installed, so its jobs on distances were left out.")
        return
    for job, (m, n, k), run in distance_jobs():
        ms = median_ms(run)
        yield Row("jobs", job, f"{m}x{n}x{k}", "PyTorch", ms, m * n * 1e-6 / ms, "Gpair/s")


def program_jobs() -> Iterator[tuple[str, str, Callable[[], object]]]:
    """Yield PyTorch's form of each step of whole programs, with its shape."""
    import torch
    from torch.nn.functional import conv2d

    x = torch.randn(1 << 28, device="cuda")
    m, out = x.view(-1, 16384), torch.empty_like(x)
    yield "where", "16384", lambda: torch.where(x > 0, x, x.exp() - 1)
    yield "count_if", "2^28", lambda: (x > 0).sum().item()
    yield "stretching a row", "16384", partial(torch.sub, m, m[:1].clone())
    yield "stretching a column", "16384", partial(torch.sub, m, m[:, :1].clone())
    yield "uniform", "16384", out.uniform_
    yield "normal", "16384", out.normal_
    yield (
        "stencil by slice",
        "16384",
        lambda: m[:-2, 1:-1] + m[2:, 1:-1] + m[1:-1, :-2] + m[1:-1, 2:] - 4 * m[1:-1, 1:-1],
    )
    yield "stencil by shift", "16384", lambda: m.roll(1, 0) + m.roll(-1, 0) + m.roll(1, 1) + m.roll(-1, 1) - 4 * m
    torch.backends.cudnn.allow_tf32 = False
    for side in (3, 7):
        weights = torch.rand(1, 1, side, side, device="cuda")
        yield f"correlate {side}x{side}", "16384", partial(conv2d, m[None, None], weights, padding="same")
    yield "copy_if", "2^28", lambda: x[x > 0]
    for cols in (32, 1024, 1 << 20):
        rows = x.view(-1, cols)
        yield "copy_if of rows", str(cols), partial(rows.__getitem__, rows[:, 0] > 0)
        yield "row median", str(cols), partial(rows.median, 1)
    yield "row median", str(1 << 28), x.median
    for shape, keys in (
        ("1000 ints", torch.randint(1000, (1 << 26,), device="cuda", dtype=torch.int32)),
        ("2^24 ints", torch.randint(1 << 24, (1 << 26,), device="cuda", dtype=torch.int32)),
        ("2^24 floats", torch.randint(1 << 24, (1 << 26,), device="cuda") / (1 << 24)),
    ):
        yield "unique_counts", shape, partial(keys.unique, return_counts=True)
    for bins in (16, 256, 4096, 100000):
        yield "histogram", f"{bins} bins", partial(x.histc, bins, -7, 7)
    for length in (1000, 1 << 20, 1 << 26):
        edges = torch.randn(length, device="cuda").sort().values
        yield "lower_bound", f"2^26 in {length}", partial(torch.searchsorted, edges, x[: 1 << 26])


def programs() -> Iterator[Row]:
    """Yield the peers of the group `programs`."""
    if find_spec("torch") is None:
        print("PyTorch is not installed, so its steps of whole programs were left out.")
        return
    for job, shape, run in program_jobs():
        ms = median_ms(run)
        yield Row("programs", job, shape, "PyTorch", ms, 1000 / ms, "calls/s")


def keyed_jobs() -> Iterator[tuple[str, str, Callable[[], object]]]:
    """Yield PyTorch's sums by key, with atomics and so not repeatable, and its counts."""
    import torch

    for job, length, cols in (("sums by key", 1 << 26, ()), ("sums of rows by key", 1 << 20, (64,))):
        x = torch.rand(length, *cols, device="cuda")
        share = torch.rand(length, device="cuda", dtype=torch.float64)
        for count in (16, 1024, 1 << 20):
            for spread, keys in (("even", (count * share).long()), ("skewed", (count**share).long() - 1)):
                sums = torch.empty(count, *cols, device="cuda")
                yield (
                    job,
                    f"{count} {spread}",
                    partial(lambda out, at, x: out.zero_().index_add_(0, at, x), sums, keys, x),
                )
                if not cols:
                    yield "bincount", f"{count} {spread}", partial(torch.bincount, keys, minlength=count)


def groups() -> Iterator[Row]:
    """Yield the peers of the group `groups`."""
    if find_spec("torch") is None:
        print("PyTorch is not installed, so its sums by key were left out.")
        return
    for job, shape, run in keyed_jobs():
        ms = median_ms(run)
        yield Row("groups", job, shape, "PyTorch", ms, 1000 / ms, "calls/s")


def batches() -> Iterator[Row]:
    """Yield CuPy's batches of integer products."""
    for side in (3, 4, 8, 13, 16, 24, 32, 48, 64, 128, 200, 512):
        a = cupy.random.randint(0, 1 << 30, ((1 << 26) // side**2, side, side), "int32")
        ms = median_ms(partial(cupy.matmul, a, a.copy()))
        yield Row("batches", "int32", str(side), "CuPy", ms, 1000 / ms, "calls/s")


GROUPS: dict[str, Callable[[], Iterator[Row]]] = {
    "portable": portable,
    "lines": lines,
    "jobs": jobs,
    "programs": programs,
    "groups": groups,
    "batches": batches,
}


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
                    figure = f"{row.ms:.4g} ms" if name != "portable" else f"{row.rate:.4g} {row.unit}"
                    print(f"{row.job:22} {row.shape:18} | {row.contender} {figure}", flush=True)
    if not wanted or "lines" in wanted:
        print_speedups(path)


if __name__ == "__main__":
    main(*sys.argv[1:])
