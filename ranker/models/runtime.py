"""A loaded model: its tokenizer and its ONNX Runtime session. This is the only importer of `onnxruntime`."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from ranker.base.errors import InputError, ProviderError
from ranker.models.spec import GRAPH, TOKENIZER, ModelSpec
from ranker.models.store import prepare
from splitters.surrogates import without_surrogates

# Official builds upload usage events unless this is set before the library starts.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

_EXECUTION_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}

Ids = tuple[int, ...]
Floats = NDArray[np.float32]


class Tokens(NamedTuple):
    """One input to a model."""

    ids: Ids
    #: For a pair, which text each token belongs to.
    segments: Ids = ()
    #: For a reader, the tokens whose logits are wanted.
    words: Ids = ()


class Model:
    """A graph and its tokenizer. Safe to use from several threads."""

    def __init__(self, spec: ModelSpec, device: str) -> None:
        self.name, self.prepared = spec.name, prepare(spec)
        self.tokenizer = Tokenizer.from_file(str(self.prepared.folder / TOKENIZER))
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        # A "[SEP]" or "</s>" in a user's text is text, not a command to the model.
        self.tokenizer.encode_special_tokens = True
        settings = onnxruntime.SessionOptions()
        # Short sequences share out badly across threads, so each gets one and they run side by side.
        settings.intra_op_num_threads = 1
        # Every run has another length, so a memory plan for one is of no use to the next.
        settings.enable_mem_pattern = False
        settings.log_severity_level = 4
        wanted = _EXECUTION_PROVIDERS[device]
        try:
            # On the CPU, the fused form of an addition and a layer norm makes a whole run 15% slower.
            self._session = onnxruntime.InferenceSession(
                self.prepared.folder / GRAPH,
                settings,
                providers=[wanted],
                disabled_optimizers=["SkipLayerNormFusion"],
                enable_fallback=False,
            )
        except Exception as error:  # Its errors share no base class.
            raise self._failure(error) from error
        # Left alone, it answers a failure on the GPU by moving to the CPU. Older releases ignore the argument above.
        self._session.disable_fallback()
        if wanted not in self._session.get_providers():
            raise ProviderError("ONNX Runtime could not start CUDA; check the driver and cuDNN, or use --device cpu")
        self._inputs = {
            value.name: np.int32 if "int32" in value.type else np.int64 for value in self._session.get_inputs()
        }

    def encode(self, texts: Sequence[str]) -> list[Ids]:
        """Return each text's token ids, without the model's special tokens."""
        # One at a time: the batch call would start a thread pool that ignores `threads`.
        clean = map(without_surrogates, texts)
        return [tuple(self.tokenizer.encode(text, add_special_tokens=False).ids) for text in clean]

    def run(self, inputs: Sequence[Tokens], threads: int) -> list[Floats]:
        """Return the model's output for each input.

        Each runs alone and unpadded, so its result does not depend on the others. Repeats run once.
        """
        # Longest first, so that no thread is left with a long one at the end.
        distinct = sorted(set(inputs), key=lambda tokens: -len(tokens.ids))
        with ThreadPoolExecutor(threads) as pool:
            outputs = dict(zip(distinct, pool.map(self._run_one, distinct), strict=True))
        return [outputs[tokens] for tokens in inputs]

    def _run_one(self, tokens: Tokens) -> Floats:
        length = len(tokens.ids)
        values = {
            "input_ids": tokens.ids,
            "token_type_ids": tokens.segments or (0,) * length,
            "attention_mask": (1,) * length,
            "word_ids": tokens.words,
        }
        try:
            feed = {name: np.array([values[name]], kind) for name, kind in self._inputs.items()}
            output: Floats = self._session.run(None, feed)[0].ravel()
        except Exception as error:
            raise self._failure(error) from error
        if not np.isfinite(output).all():
            raise ProviderError(f"{self.name} gave a number that is not finite; its weights may be damaged")
        return output

    def _failure(self, error: Any) -> ProviderError:
        reason = " ".join(str(error).split())[:200]
        return ProviderError(f"ONNX Runtime cannot run {self.name} ({reason}); choose another --model")


def check_device(device: str) -> None:
    """Refuse a device that this installation cannot use, rather than fall back to the CPU."""
    if _EXECUTION_PROVIDERS[device] not in onnxruntime.get_available_providers():
        raise InputError(
            "--device cuda needs ONNX Runtime's GPU build; "
            "run: pip uninstall onnxruntime && pip install onnxruntime-gpu, or use --device cpu"
        )


_loaded: dict[tuple[ModelSpec, str], Model] = {}
_loading = threading.Lock()


def load(spec: ModelSpec, device: str) -> Model:
    """Return a model, loading it once a process."""
    with _loading:
        if (spec, device) not in _loaded:
            _loaded[spec, device] = Model(spec, device)
        return _loaded[spec, device]
