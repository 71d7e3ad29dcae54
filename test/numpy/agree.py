"""Runs the program that expressions.py wrote on awkward shapes and values, and compares its results with NumPy's.

Usage: agree.py PROGRAM
"""

import os
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

from expressions import SEED, expressions

SKIPPED = 77
Array = Any

try:
    import numpy as np
    from scipy import ndimage, special
except ImportError as missing:
    print(missing)
    sys.exit(1 if "WEFT_REQUIRE_SCIPY" in os.environ else SKIPPED)

SHAPES = [(1, 1), (1, 67), (41, 1), (2, 3), (17, 16), (5, 259), (33, 36)]
if os.environ.get("WEFT_REQUIRE_GPU"):
    SHAPES += [(3, 40001), (5003, 37), (257, 1024)]


def make_inputs(number: int, r: int, c: int) -> dict[str, Array]:
    """Give quarters and small integers. In every other set, a few of the reals are not finite or are -0."""
    source = np.random.default_rng([SEED, number])

    def reals(*shape: int) -> Array:
        odd = source.choice([np.nan, np.inf, -np.inf, -0.0], shape)
        return np.where(
            source.random(shape) < number % 2 / max(r, c, 8), odd, source.integers(-12, 13, shape) / 4
        ).astype("f4")

    p, q = source.integers(-9, 10, (2, r, c), dtype="i4")
    w = source.integers(-2, 3, source.integers(1, 6, 2)).astype("f4")
    return {"a": reals(r, c), "b": reals(r, c), "u": reals(c), "v": reals(r), "p": p, "q": q, "w": w}


def ndimage_shift(x: Array, di: int, dj: int, **edge: object) -> Array:
    return ndimage.shift(x, (-di, -dj), order=0, **edge)


NAMES = {
    **{
        name: getattr(np, name) for name in "sqrt exp expm1 log log1p sin cos tanh floor ceil isnan isinf where".split()
    },
    "np": np,
    "ndimage": ndimage,
    "ndimage_shift": ndimage_shift,
    "erf": special.erf,
    "pow": np.power,
    "atan2": np.arctan2,
    "round_away": lambda x: np.copysign(np.floor(abs(x) + 0.5), x),
    "divide": lambda x, y: (x - np.fmod(x, y)) // y,
}


def main(program: str) -> int:
    forms = expressions()
    with tempfile.TemporaryDirectory() as folder:
        sets = {Path(folder, f"{r}x{c}"): make_inputs(n, r, c) for n, (r, c) in enumerate(SHAPES)}
        for path, inputs in sets.items():
            path.mkdir()
            for name, values in inputs.items():
                np.save(path / name, values)
        # On a GPU, most of the time goes on compiling kernels.
        shares = min(os.cpu_count() or 1, 8)
        cases = [",".join(f"expression_{n}" for n in range(share, len(forms), shares)) for share in range(shares)]
        runs = [
            subprocess.Popen([program, f"--run_test={c}"], env=os.environ | {"WEFT_TEST_INPUTS": folder}) for c in cases
        ]
        if status := max(abs(run.wait()) for run in runs):
            return status

        warnings.simplefilter("ignore", RuntimeWarning)
        wrong = 0
        for path, inputs in sets.items():
            r, c = inputs["a"].shape
            for n, form in enumerate(forms):
                expected = np.atleast_1d(eval(form.numpy, NAMES | inputs | {"r": r, "c": c}))
                actual = np.load(path / f"{n}.npy")
                rounds = expected.dtype.kind == "f"
                if actual.shape != expected.shape or not np.allclose(
                    actual, expected, 2e-6 * rounds, 1e-6 * rounds, True
                ):
                    print(f"On {path.name}, {form.cpp} gives\n{actual}\nbut {form.numpy} gives\n{expected}")
                    wrong += 1
        print(f"{wrong} wrong of {len(forms)} expressions on {len(sets)} shapes")
        return min(wrong, 1)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
