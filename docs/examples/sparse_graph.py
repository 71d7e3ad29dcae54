"""The SciPy twin of sparse_graph.cpp."""

import sys

import numpy as np
import scipy.io
import scipy.sparse


def generated(nodes: int) -> scipy.sparse.csr_array:
    edge = np.arange(4 * nodes)
    mixed = (edge * 48271 + edge // 4 * 11) % nodes
    start, end, length = edge // 4, np.where(edge % 4 == 3, mixed * mixed // nodes, mixed), 1.0 + edge % 7
    by_length = np.argsort(length, kind="stable")
    kept = by_length[np.unique((start * nodes + end)[by_length], return_index=True)[1]]
    return scipy.sparse.csr_array((length[kept], (start[kept], end[kept])), (nodes, nodes))


what = sys.argv[1] if sys.argv[1:] else "10000"
edges = generated(int(what)) if what.isdigit() else scipy.sparse.csr_array(scipy.io.mmread(what), dtype="f8")
n = edges.shape[0]
print(f"{n} nodes, {edges.nnz} edges")

links = edges.T.tocsr()
links.data = 1 / np.bincount(links.indices, minlength=n)[links.indices]
rank = np.ones(n)
for _ in range(50):
    rank = 0.85 * (links @ rank)
    rank += 1 - rank.mean()
print(f"Node {rank.argmax()} ranks highest, at {rank.max():.3f} times the mean")

distance = scipy.sparse.csgraph.dijkstra(edges, indices=0)
reached = distance[np.isfinite(distance)]
print(f"Node 0 reaches {reached.size}, at up to {reached.max():.0f} and {reached.mean():.3f} on average")
