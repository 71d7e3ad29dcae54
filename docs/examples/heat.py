"""The NumPy twin of heat.cpp."""

from pathlib import Path

import numpy as np

y = np.arange(120)[:, None] - 60
x = np.arange(160) - 50
heat = np.where(x * x + y * y < 400, 100, 0).astype("f4")
heat[20:100, 110:120] = 80

for _ in range(300):
    padded = np.pad(heat, 1, "edge")
    heat += 0.2 * (padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, :-2] + padded[1:-1, 2:] - 4 * heat)

greys = np.round(heat * (255 / heat.max())).astype("u1")
Path("heat.pgm").write_bytes(b"P5 160 120 255\n" + greys.tobytes())
print(f"Mean {heat.mean():.3f}, peak {heat.max():.3f}; drawn in heat.pgm")
