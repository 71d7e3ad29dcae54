"""Checks that each example which has a NumPy twin prints and draws what its twin does.

Usage: twins.py PROGRAMS DATA, the folders of the built examples and of the real inputs.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SKIPPED = 77
EXAMPLES = Path(__file__).resolve().parents[2] / "docs/examples"
NUMBER = re.compile(r"-?\d+\.?\d*")

try:
    import numpy as np
    import scipy  # noqa: F401
except ImportError as missing:
    print(missing)
    sys.exit(1 if "WEFT_REQUIRE_SCIPY" in os.environ else SKIPPED)


def check(programs: Path, name: str, *arguments: Path) -> None:
    printed, drawn = [], []
    for command in ([str(programs / name)], [sys.executable, str(EXAMPLES / f"{name}.py")]):
        with tempfile.TemporaryDirectory() as folder:
            printed.append(subprocess.check_output([*command, *arguments], cwd=folder, text=True))
            drawn.append([np.fromfile(picture, "u1") for picture in Path(folder).iterdir()])
    print(*printed, sep="NumPy:\n")
    if NUMBER.sub("#", printed[0]) != NUMBER.sub("#", printed[1]):
        sys.exit(f"{name} prints other words than its twin")
    np.testing.assert_allclose(*([float(x) for x in NUMBER.findall(text)] for text in printed), rtol=1e-4, atol=1.1e-3)
    for ours, theirs in zip(*drawn, strict=True):
        np.testing.assert_allclose(ours.astype(int), theirs, atol=1)


def main(programs: Path, data: Path) -> int:
    if subprocess.call([programs / "which_device"]) == SKIPPED and "WEFT_REQUIRE_GPU" not in os.environ:
        return SKIPPED
    for twin in sorted(EXAMPLES.glob("*.py")):
        check(programs, twin.stem)
    if (data / "digits.npy").exists():
        check(programs, "regression", data / "digits.npy")
        check(programs, "k_means", data / "digits.npy")
        check(programs, "sparse_graph", data / "flights.mtx")
    with tempfile.TemporaryDirectory() as folder:
        table = np.random.default_rng(1).standard_t(3, (999, 6))
        table[np.random.default_rng(2).random(table.shape) < [0, 0.1, 0.2, 0.3, 0.4, 1]] = np.nan
        np.save(Path(folder, "table.npy"), table)
        check(programs, "clean_table", Path(folder, "table.npy"))
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2]).resolve()))
