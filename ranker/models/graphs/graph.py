"""Write an ONNX graph node by node. This is the only importer of `onnx`, and runs only on a model's first use."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import StringStringEntryProto, TensorProto, helper, numpy_helper

Array = NDArray[Any]

#: The input that every graph has: a single unpadded sequence, of shape (1, length).
IDS = "input_ids"
#: Attention grows with the square of the length, so models that allow more still read in windows of this size.
LONGEST_WINDOW = 512

# AVX2 adds pairs of uint8 x int8 products in 16 bits, which full-range weights can saturate.
_WEIGHT_RANGE = 63
# ONNX Runtime reads indices and shapes while it checks a graph, so small constants must stay inside it.
_INLINE_BYTES = 1024
_ALIGNMENT_BYTES = 64
# Runs of 32 round no better on XLM-R and are slower; runs of 128 round half again as badly.
_RUN = 64
_FUSED = ("DynamicQuantizeMatMul", "FastGelu", "Gelu", "MatMulNBits", "MultiHeadAttention")


class Graph:
    """A graph under construction. Values are named by strings; arrays become constants.

    Weights go to a file beside `path` as they come, so building holds one tensor at a time, and loading maps them.
    """

    def __init__(self, path: Path, *, quantized: bool) -> None:
        self.quantized = quantized
        self._path, self._data = path, path.with_name(f"{path.name}_data")
        self._model = helper.make_model(
            helper.make_graph([], "noulrank", [], []),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
            ir_version=8,
        )

    def input(self, name: str) -> str:
        """Declare an input with one whole number a token."""
        self._model.graph.input.append(helper.make_tensor_value_info(name, TensorProto.INT64, [1, f"{name}_length"]))
        return name

    def states(self, name: str) -> str:
        """Declare an input with one vector a token."""
        self._model.graph.input.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))
        return name

    def constant(self, value: Array | Sequence[int] | int) -> str:
        """Store a value in the graph. Python numbers are indices, so they become int64."""
        array = value if isinstance(value, np.ndarray) else np.array(value, np.int64)
        name = f"c{len(self._model.graph.initializer)}"
        tensor = numpy_helper.from_array(array, name) if array.nbytes < _INLINE_BYTES else self._set_aside(array, name)
        self._model.graph.initializer.append(tensor)
        return name

    def _set_aside(self, array: Array, name: str) -> TensorProto:
        with self._data.open("ab") as file:
            file.write(bytes(-file.tell() % _ALIGNMENT_BYTES))
            place = {"location": self._data.name, "offset": file.tell(), "length": array.nbytes}
            file.write(np.ascontiguousarray(array, array.dtype.newbyteorder("<")).data)
        return TensorProto(
            name=name,
            dims=array.shape,
            data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
            data_location=TensorProto.EXTERNAL,
            external_data=[StringStringEntryProto(key=key, value=str(value)) for key, value in place.items()],
        )

    def op(self, kind: str, *inputs: str | Array | Sequence[int] | int, **attributes: Any) -> str:
        """Add a node and return its output."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"v{len(self._model.graph.node)}"
        domain = "com.microsoft" if kind in _FUSED else ""
        self._model.graph.node.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def lookup(self, table: Array, rows: str) -> str:
        """Read rows of an embedding table. Most of a small model is this table, so int8 graphs halve it."""
        if not self.quantized:
            return self.op("Gather", table, rows)
        return self.op("Cast", self.op("Gather", table.astype(np.float16), rows), to=TensorProto.FLOAT)

    def linear(self, x: str, weight: Array, bias: Array | None = None, *, exact: bool = False) -> str:
        """Apply a PyTorch-style (outputs, inputs) matrix: in int8 with a scale a column, unless `exact`."""
        if exact or not self.quantized:
            product = self.op("MatMul", x, weight.T)
            return product if bias is None else self.op("Add", product, bias)
        scale = np.maximum(np.abs(weight).max(axis=1), 1e-12).astype(np.float32) / _WEIGHT_RANGE
        whole = np.rint(weight / scale[:, None]).astype(np.int8).T
        return self.op("DynamicQuantizeMatMul", x, whole, scale, "", "" if bias is None else bias)

    def linear_by_token(self, x: str, weight: Array, bias: Array | None = None) -> str:
        """Apply a matrix to states of which a few are so large that they would set the int8 scale for all.

        A scale a token cuts FLAN-T5's mean logit error from 1.1 to 0.16, and MPNet's cosine error from 0.09 to 0.01.
        """
        size = self.op("Add", self.op("ReduceMax", self.op("Abs", x), axes=[-1]), np.array(1e-9, np.float32))
        product = self.op("Mul", self.linear(self.op("Div", x, size), weight), size)
        return product if bias is None else self.op("Add", product, bias)

    def linear_by_run(self, x: str, weight: Array, bias: Array) -> str:
        """Apply a matrix with a scale for each short run of channels, in every token and every row of weights.

        A channel that is always large then coarsens only its own run. It takes twice as long as `linear`.
        """
        if not self.quantized:
            return self.linear(x, weight, bias)
        outputs, inputs = weight.shape
        runs = np.pad(weight, [(0, 0), (0, -inputs % _RUN)]).reshape(outputs, -1, _RUN)
        scale = np.maximum(np.abs(runs).max(axis=2, keepdims=True), 1e-12) / 127
        whole = (np.rint(runs / scale) + 128).astype(np.uint8)
        # Accuracy level 4 rounds the states to int8 too.
        layout = {"K": inputs, "N": outputs, "bits": 8, "block_size": _RUN, "accuracy_level": 4}
        return self.op("MatMulNBits", x, whole, scale.ravel(), "", "", bias, **layout)

    def save(self, output: str) -> None:
        """Write the model, with one value as its output."""
        self._model.graph.output.append(helper.make_tensor_value_info(output, TensorProto.FLOAT, None))
        self._path.write_bytes(self._model.SerializeToString())
