"""The NumPy twin of attention.cpp."""

import numpy as np
import scipy.special

sequences, tokens, heads, features = 3, 20, 4, 8
width = heads * features


def waves(height: int, rate: float) -> np.ndarray:
    return np.sin(rate * np.arange(1, height + 1)[:, None] * np.arange(1, width + 1))


x = waves(sequences * tokens, 0.05)
q, k, v = ((x @ waves(width, rate)).reshape(sequences, tokens, heads, -1).swapaxes(1, 2) for rate in (0.1, 0.2, 0.3))
scores = np.where(np.tri(tokens), q @ k.swapaxes(2, 3) / np.sqrt(features), -np.inf)
out = (scipy.special.softmax(scores, axis=3) @ v).swapaxes(1, 2).reshape(-1, width)
print(f"Mean size {abs(out).mean():.3f}; the last token's heads start with", *(f"{x:.3f}" for x in out[-1, ::features]))
