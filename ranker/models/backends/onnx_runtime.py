"""Run our own graph, or the one that a model ships. This is the only importer of `onnxruntime`."""

import os
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from ranker.base.errors import InputError, ProviderError
from ranker.models.backends import POOLINGS, Floats, Tokens
from ranker.models.spec import GRAPH, TOKENIZER, PreparedModel

# Official builds upload usage events unless this is set before the library starts.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

_EXECUTION_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}


class OnnxBackend:
    """A session in which each input runs on one thread, and several run side by side."""

    def __init__(self, prepared: PreparedModel, device: str) -> None:
        self.tokenizer, self._pooling = Tokenizer.from_file(str(prepared.folder / TOKENIZER)), prepared.pooling
        self._keeps_length = prepared.measure is not None
        # Short sequences share out badly across threads, so each gets one and they run side by side.
        self._session = open_session(prepared.folder / GRAPH, device, threads=1)
        self._inputs = {
            value.name: np.int32 if "int32" in value.type else np.int64 for value in self._session.get_inputs()
        }

    def working(self, threads: int) -> nullcontext[int]:
        return nullcontext(threads)

    def run(self, tokens: Tokens) -> Floats:
        length = len(tokens.ids)
        values = {
            "input_ids": tokens.ids,
            "token_type_ids": tokens.segments or (0,) * length,
            "attention_mask": (1,) * length,
            "position_ids": range(length),
            "word_ids": tokens.words,
        }
        feed = {name: np.array([values[name]], kind) for name, kind in self._inputs.items()}
        output: Floats = self._session.run(None, feed)[0].astype(np.float32, copy=False)
        if self._pooling is not None:
            # A shipped graph gives each token's state, or has pooled them already.
            pooled = POOLINGS[self._pooling](output[0]) if output.ndim == 3 else output
            output = pooled if self._keeps_length else pooled / (np.linalg.norm(pooled) or 1)
        return output.ravel()


def open_session(graph: Path, device: str, *, threads: int, arena: bool = True) -> Any:
    """Return a session in which one run takes `threads` cores. An `arena` keeps a run's memory for the next."""
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = threads
    settings.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # Every run has another length, so a memory plan for one is of no use to the next.
    settings.enable_mem_pattern = False
    settings.enable_cpu_mem_arena = arena
    settings.log_severity_level = 4
    wanted = _EXECUTION_PROVIDERS[device]
    session = onnxruntime.InferenceSession(
        graph,
        settings,
        providers=[wanted],
        # On the CPU, the fused form of an addition and a layer norm makes a whole run 15% slower.
        disabled_optimizers=["SkipLayerNormFusion"],
        enable_fallback=False,
    )
    # Left alone, it answers a failure on the GPU by moving to the CPU. Older releases ignore the argument above.
    session.disable_fallback()
    if wanted not in session.get_providers():
        raise ProviderError("ONNX Runtime could not start CUDA; check the driver and cuDNN, or use --device cpu")
    return session


def check_device(device: str) -> None:
    """Refuse a device that this installation cannot use, rather than fall back to the CPU."""
    if _EXECUTION_PROVIDERS[device] not in onnxruntime.get_available_providers():
        raise InputError(
            "--device cuda needs ONNX Runtime's GPU build; "
            "run: pip uninstall onnxruntime && pip install onnxruntime-gpu, or use --device cpu"
        )
