"""A static embedder, such as those of model2vec: a table with a vector for each token, and nothing else."""

import numpy as np

from ranker.models.graphs.graph import IDS, Graph
from ranker.models.graphs.weights import Weights


def embedder(graph: Graph, weights: Weights, unknown: int | None) -> str:
    """Build the mean of the tokens' vectors. As in model2vec, the `unknown` token adds nothing."""
    table = weights["embeddings" if "embeddings" in weights else "embedding.weight"]
    # A compressed model shares rows between tokens, and gives each token a weight.
    if "mapping" in weights:
        table = table[weights["mapping"].astype(np.int64)]
    table = table * (weights["weights"][:, None] if "weights" in weights else 1)
    if unknown is not None:
        table[unknown] = 0
    rows = graph.lookup(table, graph.input(IDS))
    # A text may have no tokens at all, and so no mean.
    count = graph.op("CastLike", graph.op("Max", graph.op("Size", IDS), 1), rows)
    return graph.op("Div", graph.op("ReduceSum", rows, [1], keepdims=0), count)
