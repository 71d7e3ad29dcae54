"""Checks that NumPy and SciPy read the same bits that Weft saved.

Usage: open_in_python.py <path of weft_samples>
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

SKIPPED = 77

try:
    import numpy as np
    import scipy.io
except ImportError as missing:
    print(missing)
    sys.exit(1 if "WEFT_REQUIRE_SCIPY" in os.environ else SKIPPED)


def given(raw: Path) -> np.ndarray:
    """The matrix that Weft was given, from a file named type-rows-columns.raw."""
    name, rows, cols = raw.stem.split("-")
    if name == "bfloat16":
        values = (np.fromfile(raw, np.uint16).astype(np.uint32) << 16).view(np.float32)
    else:
        values = np.fromfile(raw, name)
    return values.reshape(int(rows), int(cols))


def npy_is_right(path: Path, wanted: np.ndarray) -> bool:
    got = np.load(path)
    shape = wanted.shape[1:] if len(wanted) == 1 else wanted.shape  # One row was saved as a vector.
    return bool(got.dtype == wanted.dtype and got.shape == shape and got.tobytes() == wanted.tobytes())


def exact_values(x: np.ndarray) -> list[str]:
    """Text that differs whenever two values do, but for NaNs, and for -0, which SciPy's reader adds to +0."""
    return [repr(value + (0j if x.dtype.kind == "c" else 0)) for value in x.ravel().tolist()]


def mtx_is_right(path: Path, wanted: np.ndarray) -> bool:
    got = scipy.io.mmread(path)
    dense = got if isinstance(got, np.ndarray) else got.toarray()
    return dense.shape == wanted.shape and exact_values(dense) == exact_values(wanted)


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        status = subprocess.run([sys.argv[1], folder], check=False).returncode
        if status != 0:
            return 1 if "WEFT_REQUIRE_GPU" in os.environ else status
        verdicts = {
            raw.stem + suffix: is_right(raw.with_suffix(suffix), given(raw))
            for raw in sorted(Path(folder).glob("*.raw"))
            for suffix, is_right in ((".npy", npy_is_right), (".mtx", mtx_is_right))
        }
    wrong = [name for name, right in verdicts.items() if not right]
    print(f"NumPy {np.__version__} and SciPy {scipy.__version__} read {len(verdicts)} files. Wrong: {wrong}")
    return 0 if verdicts and not wrong else 1


if __name__ == "__main__":
    sys.exit(main())
