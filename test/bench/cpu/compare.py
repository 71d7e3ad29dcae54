"""Times NumPy and SciPy on the jobs of calls.cpp, and prints Weft's time over theirs.

Usage: compare.py program [regular expression for the rows]
"""

import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.ndimage
import scipy.sparse
import scipy.special

SIZE = 10_000_000
Array = Any
Rows = dict[str, Callable[[], object]]


def top(x: Array, k: int) -> Array:
    """The positions of the k largest of each row, in order."""
    positions = np.argpartition(x, -k)[..., -k:]
    return np.take_along_axis(positions, np.argsort(-np.take_along_axis(x, positions, -1)), -1)


def sort_into(x: Array, out: Array) -> None:
    np.copyto(out, x)
    out.sort()


def vector_rows(x: Array, y: Array, out: Array) -> Rows:
    ordered = np.sort(x)
    return {
        "sum": x.sum,
        "dot": lambda: x @ y,
        "max": x.max,
        "argmin": x.argmin,
        "argmax of sorted": ordered.argmax,
        "mean": x.mean,
        "variance": x.var,
        "scan": x.cumsum,
        "x + y": lambda: np.add(x, y, out=out),
        "new 2 * x + y": lambda: 2 * x + y,
        "sort": lambda: sort_into(x, out),
        "argsort": x.argsort,  # Not stable, and quicker than the stable one.
        "argsort of sorted": lambda: ordered.argsort(kind="stable"),  # Here the stable one is the quicker.
        "top 10": lambda: top(x, 10),
        "top 1000": lambda: top(x, 1000),
        "top 1000 of sorted": lambda: top(ordered, 1000),
    }


def matrix_rows(x: Array, y: Array, flat_out: Array, cols: int) -> Rows:
    m, out = x.reshape(-1, cols), flat_out.reshape(-1, cols)
    row, col = y[:cols], y[: len(m)]
    rows: Rows = {
        "row sum": lambda: m.sum(1),
        "row max": lambda: m.max(1),
        "row argmin": lambda: m.argmin(1),
        "row variance": lambda: m.var(1),
        "row scan": lambda: m.cumsum(1),
        "row sort": lambda: sort_into(m, out),
        "row top 3": lambda: top(m, 3),
        "column sum": lambda: m.sum(0),
        "column max": lambda: m.max(0),
        "column argmin": lambda: m.argmin(0),
        "column mean": lambda: m.mean(0),
        "column scan": lambda: m.cumsum(0),
        "matrix times vector": lambda: m @ row,
        "vector times matrix": lambda: col @ m,
        "plus a row": lambda: np.add(m, row, out=out),
        "plus a column": lambda: np.add(m, col[:, None], out=out),
        "transpose": lambda: np.copyto(flat_out.reshape(cols, -1), m.T),
        "differences": lambda: np.subtract(m[:, 1:], m[:, :-1], out=out[:, :-1]),
    }
    return {f"{name}, rows of {cols}": call for name, call in rows.items()}


def maths_rows(x: Array, y: Array) -> Rows:
    return {
        **{name: partial(getattr(np, name), x) for name in ("abs", "floor", "round", "exp", "sin", "tanh", "isnan")},
        "sqrt": lambda: np.sqrt(abs(x)),
        "log": lambda: np.log(abs(x)),
        "erf": lambda: scipy.special.erf(x),
        "pow": lambda: abs(x) ** y,
        "atan2": lambda: np.arctan2(x, y),
        "clamp": lambda: x.clip(-1, 1),
        "where": lambda: np.where(x > 0, x, np.exp(x) - 1),
    }


def program_rows(x: Array, y: Array, out: Array) -> Rows:
    random = np.random.default_rng(3)
    m = x.reshape(-1, 1000)
    picks = random.integers(0, 1000, m.shape)
    ints = (x * 1e6).astype("int32")
    edges = np.sort(x)[::1000].copy()
    return {
        "mask": lambda: x > 0,
        "count_if": lambda: np.count_nonzero(x > 0),
        "any_of": lambda: (x > 100).any(),
        "find_if": lambda: (x > 100).argmax(),
        "equal": lambda: np.array_equal(x, y),
        "+=": lambda: np.add(out, x, out=out),
        "reverse": lambda: x[::-1].copy(),
        "concat": lambda: np.concatenate([x, y]),
        "stencil by shift": lambda: np.roll(m, 1, 0) + np.roll(m, -1, 0) + np.roll(m, 1, 1) + np.roll(m, -1, 1) - 4 * m,
        "take": lambda: np.take_along_axis(m, picks, 1),
        "uniform": lambda: random.random(SIZE, "float32"),
        "normal": lambda: random.standard_normal(SIZE, "float32"),
        "integers": lambda: random.integers(0, 1000, SIZE),
        "copy_if": lambda: x[x > 0],
        "copy_if of rows": lambda: m[m[:, 0] > 0],
        "nonzero": lambda: np.nonzero(x > 0),
        "median": lambda: np.median(x),
        "row median": lambda: np.median(m, 1),
        "unique_counts": lambda: np.unique(x, return_counts=True),
        "unique_counts of ints": lambda: np.unique(ints, return_counts=True),
        "histogram": lambda: np.histogram(x, 256, (-4, 4)),
        "lower_bound": lambda: np.searchsorted(edges, y),
        "correlate 3x3": lambda: scipy.ndimage.correlate(m, np.ones((3, 3)), mode="constant"),
        "correlate 7x7": lambda: scipy.ndimage.correlate(m, np.ones((7, 7)), mode="constant"),
    }


def array_rows(folder: Path, dtype: str) -> Rows:
    random = np.random.default_rng(1)
    x, y = (random.standard_normal((2, SIZE)) * (1e6 if dtype == "int32" else 1)).astype(dtype)
    np.save(folder / f"x_{dtype}.npy", x)
    np.save(folder / f"y_{dtype}.npy", y)
    out = np.zeros_like(x)
    rows = vector_rows(x, y, out) | (maths_rows(x, y) | program_rows(x, y, out) if dtype == "float32" else {})
    for cols in (4, 32, 1000):
        rows |= matrix_rows(x, y, out, cols)
    return {f"{dtype} {name}": call for name, call in rows.items()}


def load_npy(path: Path, dtype: str) -> Array:
    return np.ascontiguousarray(np.load(path), dtype)


def load_mtx(path: Path) -> Array:
    loaded = scipy.io.mmread(path)
    return loaded.toarray() if scipy.sparse.issparse(loaded) else loaded


def file_rows(folder: Path) -> Rows:
    """Each peer ends with what Weft does: a dense row-major array of the type asked for."""
    random = np.random.default_rng(2)
    m = random.random((2500, SIZE // 2500))
    rows: Rows = {"load x_float32.npy": partial(np.load, folder / "x_float32.npy")}
    for name, array, dtype in (
        ("bool", m > 0.5, "bool"),
        ("uint8_as_float32", (m * 256).astype("uint8"), "float32"),
        ("int64_as_int32", (m * 1e9).astype("int64"), "int32"),
        ("float64_as_float32", m, "float32"),
        ("big_endian", m.astype(">f4"), "float32"),
        ("fortran_order", np.asfortranarray(m, "float32"), "float32"),
    ):
        np.save(folder / f"{name}.npy", array)
        rows[f"load {name}.npy"] = partial(load_npy, folder / f"{name}.npy", dtype)

    real = scipy.sparse.coo_array(np.where(m < 0.1, m, 0))
    order = random.permutation(real.nnz)
    shuffled = scipy.sparse.coo_array((real.data[order], (real.row[order], real.col[order])), real.shape)
    integer = (real * 1e6).astype("int64")
    for name, matrix in (("real", real), ("shuffled", shuffled), ("integer", integer), ("array", m[:250])):
        scipy.io.mmwrite(folder / f"{name}.mtx", matrix)
        rows[f"load {name}.mtx"] = partial(load_mtx, folder / f"{name}.mtx")
    return rows


def least_milliseconds(call: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < 2 or (len(times) < 15 and sum(times) < 0.2):
        before = time.perf_counter()
        call()
        times.append(time.perf_counter() - before)
    return 1000 * min(times)


def main(program: str, pattern: str = "") -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = array_rows(folder, "float32") | array_rows(folder, "float64") | array_rows(folder, "int32")
        rows |= file_rows(folder)
        with subprocess.Popen([program, folder], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as weft:
            assert weft.stdin and weft.stdout
            print(f"{'':46}{'Weft, ms':>10}{'Peer, ms':>10}{'Ratio':>8}")
            for row in filter(re.compile(pattern).search, rows):
                print(row, file=weft.stdin, flush=True)
                ours, theirs = float(weft.stdout.readline()), least_milliseconds(rows[row])
                print(f"{row:46}{ours:10.2f}{theirs:10.2f}{ours / theirs:8.2f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
