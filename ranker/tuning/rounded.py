"""Run a frozen matrix in int8, forwards and backwards. On a CPU that is three times as fast as float32."""

import tempfile
from pathlib import Path
from typing import Any

import torch

from ranker.models.backends.onnx_runtime import open_session
from ranker.models.graphs.graph import Array, Graph


class RoundedLinear(torch.nn.Module):
    """Stands in for a `Linear` that is not trained. Gradients pass through it as if nothing were rounded."""

    def __init__(self, linear: torch.nn.Linear, threads: int, *, backwards: bool) -> None:
        super().__init__()
        matrix, self.bias = linear.weight.detach().numpy(), linear.bias
        self._forward = _session(matrix, threads)
        self._backward = _session(matrix.T, threads) if backwards else None
        # T5 and PEFT ask a layer for its weight, to learn its number format.
        self.weight = torch.empty(0)

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        product: torch.Tensor = _Product.apply(states, self._forward, self._backward)  # type: ignore[no-untyped-call]
        return product if self.bias is None else product + self.bias


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, states: torch.Tensor, forward: Any, backward: Any) -> torch.Tensor:
        context.session = backward
        return _run(forward, states)

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor, None, None]:
        return _run(context.session, gradients[0]), None, None


def _session(matrix: Array, threads: int) -> Any:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        graph = Graph(path := Path(folder, "matrix.onnx"), quantized=True)
        graph.save(graph.linear_by_token(graph.states("states"), matrix))
        # Hundreds of sessions would each keep their largest batch.
        return open_session(path, "cpu", threads=threads, arena=False)


def _run(session: Any, states: torch.Tensor) -> torch.Tensor:
    return torch.from_numpy(session.run(None, {"states": states.detach().contiguous().numpy()})[0])
