"""The NumPy twin of regression.cpp."""

import sys

import numpy as np
from scipy.special import softmax

x = (np.load(sys.argv[1]) if sys.argv[1:] else np.sin(np.arange(600)[:, None] * (np.arange(4) + 1))).astype("f4")
labels = np.load(sys.argv[1].replace(".npy", "_labels.npy")) if sys.argv[1:] else x.argmax(1)
if not np.isfinite(x).all():
    sys.exit("regression: the points must be finite")

x = (x - x.mean(0)) / (x.std(0) + 1e-6)
wanted = (labels[:, None] == np.arange(labels.max() + 1)).astype("f4")
w = np.zeros((x.shape[1], wanted.shape[1]), "f4")
bias = np.zeros(wanted.shape[1], "f4")
for _ in range(200):
    errors = softmax(x @ w + bias, axis=1) - wanted
    w -= x.T @ errors / len(x)
    bias -= errors.mean(0)
chances = softmax(x @ w + bias, axis=1)
loss = -np.log(chances[np.arange(len(x)), labels]).mean()
print(f"Loss {loss:.3f}, with {(chances.argmax(1) == labels).sum()} of {len(x)} right")
