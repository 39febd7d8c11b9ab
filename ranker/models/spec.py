"""Which model is wanted, and what it is once prepared."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

GRAPH, TOKENIZER = "model.onnx", "tokenizer.json"

Task = Literal["score", "embed", "read", "extract"]


@dataclass(frozen=True, slots=True)
class ModelSpec:
    """Which model is wanted, for which task, and in which number format."""

    name: str
    revision: str | None
    task: Task
    quantized: bool = True
    #: A file of low-rank changes that are merged into the weights.
    adapter: str | None = None


@dataclass(frozen=True, slots=True)
class PreparedModel:
    """A model that is ready to run: its folder in the cache, and what was learned in building it."""

    folder: Path
    #: The hub commit; for a folder, the start of `weights_sha256`.
    revision: str
    weights_sha256: str
    window_tokens: int
    #: False if the folder holds a copy of the model, for sentence-transformers, in place of GRAPH and TOKENIZER.
    onnx: bool = True
    #: How an embedder's output becomes one vector. None if the graph itself gives it.
    pooling: str | None = None
    #: What the model was trained to see before a question, and before a passage.
    question_prefix: str = ""
    passage_prefix: str = ""
    #: As in its `Recipe`. With a `measure`, an embedder's output keeps its length.
    prefixes_since: int = 1
    most_tokens: int | None = None
    measure: str | None = None
