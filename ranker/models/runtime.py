"""A loaded model: its tokenizer, and the backend that runs it."""

import contextvars
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np

from ranker.base.errors import ProviderError, RankerError
from ranker.base.waiting import check_wanted
from ranker.models.backends import Backend, Floats, Ids, Tokens
from ranker.models.backends.onnx_runtime import OnnxBackend
from ranker.models.spec import ModelSpec
from ranker.models.store import prepare
from splitters.surrogates import without_surrogates

__all__ = ["Floats", "Ids", "Model", "Tokens", "load"]


class Model:
    """A backend and its tokenizer. Safe to use from several threads."""

    def __init__(self, spec: ModelSpec, device: str) -> None:
        self.name, self.prepared = spec.name, prepare(spec)
        with self._translating():
            self._backend = self._open(spec, device)
        self.tokenizer = self._backend.tokenizer
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        # A "[SEP]" or "</s>" in a user's text is text, not a command to the model.
        self.tokenizer.encode_special_tokens = True
        sample = self.tokenizer.encode("a")
        own = [at for at, owner in enumerate(sample.sequence_ids) if owner == 0]
        #: The special tokens that go before and after a single text.
        self.opening, self.closing = tuple(sample.ids[: own[0]]), tuple(sample.ids[own[-1] + 1 :])
        one, two, blank_line = self.encode(["a", "a a", "\n\n"])
        #: What keeps apart texts that were encoded apart. Some tokenizers begin each text with a space anyway.
        self.gap = () if two == one * 2 else blank_line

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
        with self._backend.working(threads) as at_once, ThreadPoolExecutor(at_once) as pool:
            contexts = [contextvars.copy_context() for _ in distinct]
            ran = pool.map(lambda context, tokens: context.run(self._run_one, tokens), contexts, distinct)
            outputs = dict(zip(distinct, ran, strict=True))
        return [outputs[tokens] for tokens in inputs]

    def _run_one(self, tokens: Tokens) -> Floats:
        check_wanted()
        with self._translating():
            output = self._backend.run(tokens)
        if not np.isfinite(output).all():
            raise ProviderError(f"{self.name} gave a number that is not finite; its weights may be damaged")
        return output

    def _open(self, spec: ModelSpec, device: str) -> Backend:
        if self.prepared.onnx:
            return OnnxBackend(self.prepared, device)
        from ranker.models.copying import require_extra

        require_extra(self.name)
        from ranker.models.backends.sentence import open_backend

        return open_backend(spec.task, self.prepared, device)

    @contextmanager
    def _translating(self) -> Iterator[None]:
        try:
            yield
        except RankerError:
            raise
        except Exception as error:  # The libraries' errors share no base class.
            library = "ONNX Runtime" if self.prepared.onnx else "PyTorch"
            reason = " ".join(str(error).split())[:200]
            raise ProviderError(f"{library} cannot run {self.name} ({reason}); choose another model") from error


_loaded: dict[tuple[ModelSpec, str], Model] = {}
_loading = threading.Lock()


def load(spec: ModelSpec, device: str) -> Model:
    """Return a model, loading it once a process."""
    with _loading:
        if (spec, device) not in _loaded:
            _loaded[spec, device] = Model(spec, device)
        return _loaded[spec, device]
