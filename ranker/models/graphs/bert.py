"""Graphs for BERT, RoBERTa, XLM-R and MPNet, built from their weights with ONNX Runtime's fused operators."""

from collections.abc import Callable, Mapping
from typing import Any

from ranker.models.graphs.graph import IDS, Array, Graph
from ranker.models.graphs.relative_positions import position_bias
from ranker.models.graphs.weights import Weights

Config = Mapping[str, Any]
Linear = Callable[[Graph, str, Array, Array], str]

# How a layer's matrices are rounded to int8: query, key and value; attention's output; the two of the feed-forward.
# One scale for all the states is fastest, and suits BERT. In the others a few tokens are 10 to 40 times as large as
# the rest. So are a few channels, which in XLM-R spoil every layer about equally: no one layer is worth keeping exact.
_ROUNDING: dict[str, tuple[Linear, ...]] = {
    "bert": (Graph.linear,) * 4,
    "mpnet": (Graph.linear_by_run, Graph.linear, Graph.linear_by_token, Graph.linear_by_token),
    "roberta": (Graph.linear_by_run,) * 4,
    "xlm-roberta": (Graph.linear_by_run,) * 4,
}


def supports(config: Config) -> bool:
    """Say whether a configuration describes exactly the layout that is built here."""
    return (
        config.get("model_type") in _ROUNDING
        and config.get("hidden_act", "gelu") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not config.get("is_decoder")
        and not config.get("auto_map")
    )


def classifier(graph: Graph, weights: Weights, config: Config) -> str:
    """Build a sequence classifier, giving its logits."""
    first = _Encoder(graph, weights, config).encode(first_token_only=True)
    pooler, head = (
        ("pooler.dense", "classifier")
        if config["model_type"] == "bert"
        else ("classifier.dense", "classifier.out_proj")
    )
    pooled = graph.linear(first, weights[f"{pooler}.weight"], weights[f"{pooler}.bias"], exact=True)
    return graph.linear(graph.op("Tanh", pooled), weights[f"{head}.weight"], weights[f"{head}.bias"], exact=True)


def extractor(graph: Graph, weights: Weights, config: Config) -> str:
    """Build an extractive model, giving each token's logits of starting and of ending the answer."""
    states = token_states(graph, weights, config)
    return graph.linear(states, weights["qa_outputs.weight"], weights["qa_outputs.bias"], exact=True)


def token_states(graph: Graph, weights: Weights, config: Config) -> str:
    """Build an encoder, giving every token's state."""
    return _Encoder(graph, weights, config).encode(first_token_only=False)


def mean_state(graph: Graph, weights: Weights, config: Config) -> str:
    """Build an encoder, giving the mean of the tokens' states."""
    return graph.op("ReduceMean", token_states(graph, weights, config), axes=[1], keepdims=0)


def embedder(graph: Graph, weights: Weights, config: Config) -> str:
    """Build a sentence embedder, giving the mean of the tokens' states at unit length."""
    return graph.op("LpNormalization", mean_state(graph, weights, config))


class _Encoder:
    def __init__(self, graph: Graph, weights: Weights, config: Config) -> None:
        self._graph, self._weights, self._config = graph, weights, config
        self._is_mpnet = config["model_type"] == "mpnet"
        self._bias = position_bias(graph, weights["encoder.relative_attention_bias.weight"]) if self._is_mpnet else None

    def encode(self, *, first_token_only: bool) -> str:
        states, layers = self._embed(), self._config["num_hidden_layers"]
        for layer in range(layers):
            # A classifier reads only the first token, so the last layer need not compute the others.
            narrow = first_token_only and layer == layers - 1
            states = self._layer(states, f"encoder.layer.{layer}", narrow=narrow)
        return states

    def _embed(self) -> str:
        graph, weights = self._graph, self._weights
        words = graph.lookup(weights["embeddings.word_embeddings.weight"], graph.input(IDS))
        # All but BERT number their positions from just past the padding token's id.
        first = 0 if self._config["model_type"] == "bert" else self._config.get("pad_token_id", 1) + 1
        table = weights["embeddings.position_embeddings.weight"][first:]
        positions = graph.op("Slice", table, [0], graph.op("Shape", IDS, start=1), [0])
        if not self._is_mpnet:
            segments = weights["embeddings.token_type_embeddings.weight"]
            segment = graph.op("Gather", segments, graph.input("token_type_ids")) if len(segments) > 1 else segments
            positions = graph.op("Add", positions, segment)
        return self._add_and_norm(words, positions, "embeddings")

    def _layer(self, states: str, name: str, *, narrow: bool) -> str:
        project, mix, widen, shrink = _ROUNDING[self._config["model_type"]]
        queries = self._graph.op("Slice", states, [0], [1], [1]) if narrow else states
        bias = self._bias
        if bias and narrow:
            bias = self._graph.op("Slice", bias, [0], [1], [2])
        attended = self._graph.op(
            "MultiHeadAttention",
            self._linear(project, queries, f"{name}.attention.self.query"),
            self._linear(project, states, f"{name}.attention.self.key"),
            self._linear(project, states, f"{name}.attention.self.value"),
            *(("", "", bias) if bias else ()),
            num_heads=self._config["num_attention_heads"],
        )
        mixed = self._linear(mix, attended, f"{name}.attention.output.dense")
        states = self._add_and_norm(mixed, queries, f"{name}.attention.output")
        wide = self._graph.op("Gelu", self._linear(widen, states, f"{name}.intermediate.dense"))
        output = self._linear(shrink, wide, f"{name}.output.dense")
        return self._add_and_norm(output, states, f"{name}.output")

    def _linear(self, apply: Linear, x: str, name: str) -> str:
        return apply(self._graph, x, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"])

    def _add_and_norm(self, x: str, skip: str, name: str) -> str:
        scale, shift = self._weights[f"{name}.LayerNorm.weight"], self._weights[f"{name}.LayerNorm.bias"]
        epsilon = self._config.get("layer_norm_eps", 1e-12)
        return self._graph.op("LayerNormalization", self._graph.op("Add", x, skip), scale, shift, epsilon=epsilon)
