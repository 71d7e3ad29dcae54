"""The NumPy twin of k_means.cpp."""

import itertools
import sys

import numpy as np

along = np.arange(1000)[:, None] * 37 % 1000 / 100
points = np.load(sys.argv[1]).astype("f8") if sys.argv[1:] else along * np.hstack([np.cos(along), np.sin(along)])

centres = points[:10].copy()
before = np.inf
for number in itertools.count(1):
    labels = ((points[:, None] - centres) ** 2).sum(2).argmin(1)
    inertia = ((points - centres[labels]) ** 2).sum()
    print(f"Round {number}: inertia {inertia:.3f}")
    if not inertia < before:
        break
    before = inertia
    for label in np.unique(labels):
        centres[label] = points[labels == label].mean(0)
print("Sizes:", *np.bincount(labels, minlength=10))
