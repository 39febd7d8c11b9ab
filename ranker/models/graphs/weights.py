"""Read safetensors files one tensor at a time, so that building a graph never holds the whole model."""

from pathlib import Path

import ml_dtypes  # noqa: F401  (teaches NumPy the bfloat16 type)
import numpy as np
from safetensors import safe_open

from ranker.models.adapter import Changes
from ranker.models.graphs.graph import Array

# Old checkpoints and MPNet have names of their own for BERT's tensors.
_BERT_NAMES = {
    "LayerNorm.gamma": "LayerNorm.weight",
    "LayerNorm.beta": "LayerNorm.bias",
    "attention.attn.q.": "attention.self.query.",
    "attention.attn.k.": "attention.self.key.",
    "attention.attn.v.": "attention.self.value.",
    "attention.attn.o.": "attention.output.dense.",
    "attention.LayerNorm.": "attention.output.LayerNorm.",
}


class Weights:
    """A checkpoint's tensors as float32, by their names without the architecture's prefix, with `changes` merged."""

    def __init__(self, shards: list[Path], changes: Changes | None = None) -> None:
        self._changes = changes or {}
        self._names: dict[str, tuple[Path, str]] = {}
        for path in shards:
            with safe_open(path, framework="numpy") as file:
                self._names |= {_short(name): (path, name) for name in file.keys()}  # noqa: SIM118

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def __getitem__(self, name: str) -> Array:
        # Opened anew each time: pages of a mapping that stays open would count against the process's memory.
        path, stored = self._names[name]
        with safe_open(path, framework="numpy") as file:
            tensor = np.asarray(file.get_tensor(stored), dtype=np.float32)
        change = self._changes.get(stored.removesuffix(".weight"))
        return tensor if change is None else tensor + change.up @ change.down


def _short(name: str) -> str:
    name = name.removeprefix("bert.").removeprefix("roberta.").removeprefix("mpnet.")
    for theirs, berts in _BERT_NAMES.items():
        name = name.replace(theirs, berts)
    return name
