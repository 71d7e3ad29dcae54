"""The NumPy twin of clean_table.cpp."""

import sys

import numpy as np

cells = np.arange(2500).reshape(500, 5)
table = np.load(sys.argv[1]) if sys.argv[1:] else np.where(cells * cells % 23 < 4, np.nan, 1 / np.sin(cells + 1))

table = table[:, 2 * np.isnan(table).sum(0) <= table.shape[0]]
table = table[2 * np.isnan(table).sum(1) <= table.shape[1]]
gaps = np.isnan(table).sum()
for column in table.T:
    column[np.isnan(column)] = np.median(column[~np.isnan(column)])
low, high = np.quantile(table, [0.01, 0.99], axis=0)
outliers = ((table < low) | (table > high)).sum()
table = np.clip(table, low, high)

print(f"Kept {table.shape[0]}x{table.shape[1]}, filled {gaps} and clamped {outliers}")
for spread in table.std(0, ddof=1):
    print(f"Deviation {spread:.3f}")
