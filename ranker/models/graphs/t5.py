"""A graph that reads the first word that a FLAN-T5 model would write, without generating anything."""

from ranker.models.graphs.bert import Config
from ranker.models.graphs.graph import IDS, Graph
from ranker.models.graphs.relative_positions import position_bias
from ranker.models.graphs.weights import Weights


def supports(config: Config) -> bool:
    """Say whether a configuration describes exactly the layout that is built here."""
    return config.get("model_type") == "t5" and config.get("feed_forward_proj") == "gated-gelu"


def reader(graph: Graph, weights: Weights, config: Config) -> str:
    """Build the encoder and one decoder step, giving the logits of the tokens in the input `word_ids`."""
    model = _Model(graph, weights, config)
    state = graph.op("Reshape", model.decode(model.encode()), [-1, 1])
    return graph.op("MatMul", graph.lookup(weights["lm_head.weight"], graph.input("word_ids")), state)


class _Model:
    def __init__(self, graph: Graph, weights: Weights, config: Config) -> None:
        self._graph, self._weights, self._config = graph, weights, config

    def encode(self) -> str:
        graph = self._graph
        states = graph.lookup(self._weights["shared.weight"], graph.input(IDS))
        table = self._weights["encoder.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
        bias = position_bias(graph, table, self._config.get("relative_attention_max_distance", 128))
        for layer in range(self._config["num_layers"]):
            name = f"encoder.block.{layer}.layer"
            normed = self._norm(states, f"{name}.0.layer_norm")
            parts = [self._linear(normed, f"{name}.0.SelfAttention.{part}") for part in "qkv"]
            heads = self._config["num_heads"]
            attended = graph.op("MultiHeadAttention", *parts, "", "", bias, num_heads=heads, scale=1.0)
            states = graph.op("Add", states, self._linear(attended, f"{name}.0.SelfAttention.o"))
            states = self._feed_forward(states, f"{name}.1")
        return self._norm(states, "encoder.final_layer_norm")

    def decode(self, encoded: str) -> str:
        graph, weights = self._graph, self._weights
        state = graph.constant(weights["shared.weight"][self._config["decoder_start_token_id"]][None, None])
        transposed = graph.op("Transpose", encoded, perm=[0, 2, 1])
        for layer in range(self._config["num_decoder_layers"]):
            name = f"decoder.block.{layer}.layer"
            # A lone token can only attend to itself, so self-attention is one matrix.
            matrix = weights[f"{name}.0.SelfAttention.o.weight"] @ weights[f"{name}.0.SelfAttention.v.weight"]
            state = graph.op("Add", state, graph.linear(self._norm(state, f"{name}.0.layer_norm"), matrix))
            state = self._cross_attend(state, encoded, transposed, f"{name}.1")
            state = self._feed_forward(state, f"{name}.2")
        return self._norm(state, "decoder.final_layer_norm")

    def _cross_attend(self, state: str, encoded: str, transposed: str, name: str) -> str:
        # With one query it is cheaper to project that through the key matrix, and the attended mix through
        # the value matrix, than to project every encoded token through both.
        graph, heads, width = self._graph, self._config["num_heads"], self._config["d_kv"]
        keys = self._weights[f"{name}.EncDecAttention.k.weight"].reshape(heads, width, -1)
        values = self._weights[f"{name}.EncDecAttention.v.weight"].reshape(heads, width, -1)
        query = self._linear(self._norm(state, f"{name}.layer_norm"), f"{name}.EncDecAttention.q")
        probes = graph.op("MatMul", graph.op("Reshape", query, [heads, 1, width]), keys)
        attention = graph.op("Softmax", graph.op("MatMul", graph.op("Reshape", probes, [1, heads, -1]), transposed))
        mixes = graph.op("Reshape", graph.op("MatMul", attention, encoded), [heads, 1, -1])
        attended = graph.op("Reshape", graph.op("MatMul", mixes, values.transpose(0, 2, 1)), [1, 1, -1])
        return graph.op("Add", state, self._linear(attended, f"{name}.EncDecAttention.o"))

    def _feed_forward(self, states: str, name: str) -> str:
        graph, normed = self._graph, self._norm(states, f"{name}.layer_norm")
        gate = graph.op("FastGelu", self._linear(normed, f"{name}.DenseReluDense.wi_0"))
        wide = graph.op("Mul", gate, self._linear(normed, f"{name}.DenseReluDense.wi_1"))
        return graph.op("Add", states, graph.linear_by_token(wide, self._weights[f"{name}.DenseReluDense.wo.weight"]))

    def _norm(self, x: str, name: str) -> str:
        epsilon = self._config["layer_norm_epsilon"]
        return self._graph.op("SimplifiedLayerNormalization", x, self._weights[f"{name}.weight"], epsilon=epsilon)

    def _linear(self, x: str, name: str) -> str:
        return self._graph.linear(x, self._weights[f"{name}.weight"])
