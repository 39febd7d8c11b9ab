"""The attention bias that T5 and MPNet look up by how far apart two tokens are."""

import numpy as np

from ranker.models.graphs.graph import IDS, LONGEST_WINDOW, Array, Graph


def position_bias(graph: Graph, table: Array, farthest: int = 128) -> str:
    """Build the bias for each head and pair of tokens, from a table with a row for each bucket of offsets."""
    length = graph.op("Shape", IDS, start=1)
    corner = graph.op("Slice", _buckets(len(table), farthest), [0, 0], graph.op("Concat", length, length, axis=0))
    return graph.op("Gather", table.T[None], corner, axis=2)


def _buckets(count: int, farthest: int) -> Array:
    # Raffel et al. 2020, section 2.1: near offsets have a bucket each, and far ones share by their logarithm.
    half, exact = count // 2, count // 4
    offsets = np.arange(LONGEST_WINDOW)[None, :] - np.arange(LONGEST_WINDOW)[:, None]
    distance = np.abs(offsets)
    far = exact + np.log2(np.maximum(distance, exact) / exact) / np.log2(farthest / exact) * (half - exact)
    buckets: Array = np.where(distance < exact, distance, np.minimum(far, half - 1)) + half * (offsets > 0)
    return buckets.astype(np.int32)
