"""Read a safetensors file one tensor at a time, so that building a graph never holds the whole model."""

from pathlib import Path

import ml_dtypes  # noqa: F401  (teaches NumPy the bfloat16 type)
import numpy as np
from safetensors import safe_open

from ranker.providers.local.graph import Array


class Weights:
    """A checkpoint's tensors as float32, by their names without the architecture's prefix."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with safe_open(path, framework="numpy") as file:
            self._names = {_short(name): name for name in file.keys()}  # noqa: SIM118

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def __getitem__(self, name: str) -> Array:
        # Opened anew each time: pages of a mapping that stays open would count against the process's memory.
        with safe_open(self._path, framework="numpy") as file:
            return np.asarray(file.get_tensor(self._names[name]), dtype=np.float32)


def _short(name: str) -> str:
    name = name.removeprefix("bert.").removeprefix("roberta.")
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
