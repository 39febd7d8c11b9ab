"""Fetch, load and run a causal language model."""

import copy
import functools
import hashlib
import inspect
import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from typing import Any

import torch
import transformers

from ranker.base.errors import InputError, ProviderError
from ranker.base.judgment import Usage
from ranker.base.waiting import check_wanted
from ranker.models.backends.pytorch import OWN_FILES_ONLY, cores, quiet, turn
from ranker.models.hub import TOKENIZER_FILES, VOCABULARIES, WEIGHTS, ModelFiles
from ranker.providers.lm.ballot import LEAST_MASS
from splitters.hub import sha256

# Transformers 5 renamed this argument along the way.
_CACHE_NAMES = ("cache", "past_key_values")
_LENGTH_NAMES = ("max_position_embeddings", "max_seq_len", "seq_length", "context_length")
# For a model that states no length, such as a recurrent one.
_UNSTATED_WINDOW_TOKENS = 32_768
_PROGRESS_SECONDS = 5

_log = logging.getLogger("ranker")


class LanguageModel:
    """A network and its tokenizer. Safe to use from several threads."""

    def __init__(self, name: str, revision: str | None, device: str, precision: str) -> None:
        if device == "cuda" and not torch.cuda.is_available():
            raise InputError("PyTorch finds no CUDA device; install its CUDA build and a driver, or use --device cpu")
        if device == "cuda" and precision == "bfloat16" and not torch.cuda.is_bf16_supported():
            raise InputError("this CUDA device cannot run in bfloat16; use --precision float16 or float32")
        self.name, self._device = name, device
        folder, self.revision = _locate(name, revision)
        _log.info("loading %s in %s", name, precision)
        with self._translating("loaded"), quiet():
            self._network = self._load_network(folder, precision).to(device).eval()
            self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(folder, **OWN_FILES_ONLY)
        config = self._network.config.get_text_config()
        lengths = (getattr(config, length, None) or 0 for length in _LENGTH_NAMES)
        self.window_tokens: int = next((length for length in lengths if length > 0), _UNSTATED_WINDOW_TOKENS)
        takes = inspect.signature(self._network.forward).parameters
        self._last_only = {"logits_to_keep": 1} if "logits_to_keep" in takes else {}
        self._cache_name = next((word for word in _CACHE_NAMES if word in takes), "")
        self._resumes = bool(self._cache_name) and self._caches_only_attention()

    def next_token(
        self, head: list[int], prompts: Sequence[list[int]], wanted: list[int], threads: int
    ) -> tuple[list[list[float]], Usage]:
        """Return the log-probabilities of the `wanted` tokens after each prompt, and the work done.

        As much of `head` as opens every prompt is read once.
        """
        # A token can span the place where the head ends, so the tokens are compared.
        columns = zip(head if self._resumes else [], *(prompt[:-1] for prompt in prompts), strict=False)
        shared = len(list(takewhile(lambda tokens: len(set(tokens)) == 1, columns)))
        rows = []
        with turn, cores(threads), self._translating("run"), quiet(), torch.inference_mode():
            reported = time.monotonic()
            cache = self._forward(head[:shared], use_cache=True)[self._cache_name] if shared else None
            for number, prompt in enumerate(prompts, 1):
                check_wanted()
                # A pass adds to its cache, and a sliding window's cannot be cut back afterwards.
                past = {self._cache_name: copy.deepcopy(cache)} if shared else {}
                logits = self._forward(prompt[shared:], use_cache=bool(shared), **past).logits[0, -1]
                every = logits.double().log_softmax(-1)
                row = every[wanted]
                if not row.isfinite().all():
                    raise ProviderError(f"{self.name} gave a number that is not finite; try --precision float32")
                if row.exp().sum() < LEAST_MASS * every.max().exp():
                    raise ProviderError(
                        f"{self.name} would answer with another word, and hardly ever with a letter; "
                        "choose a --model that follows instructions and does not think first"
                    )
                rows.append(row.tolist())
                if time.monotonic() - reported > _PROGRESS_SECONDS:
                    _log.info("read %d of %d renderings", number, len(prompts))
                    reported = time.monotonic()
        tokens = shared + sum(len(prompt) - shared for prompt in prompts)
        return rows, Usage(tokens, forward_passes=bool(shared) + len(prompts))

    def _caches_only_attention(self) -> bool:
        # Recurrent layers go on from a cache one token at a time; given several, Mamba's give wrong numbers.
        with cores(1), self._translating("run"), quiet(), torch.inference_mode():
            layers = getattr(self._forward([0, 0], use_cache=True).get(self._cache_name), "layers", ())
        return bool(layers) and all(hasattr(layer, "keys") and not hasattr(layer, "conv_states") for layer in layers)

    def _forward(self, ids: list[int], **settings: Any) -> Any:
        return self._network(input_ids=torch.tensor([ids], device=self._device), **self._last_only, **settings)

    def _load_network(self, folder: Path, precision: str) -> Any:
        config = transformers.AutoConfig.from_pretrained(folder, **OWN_FILES_ONLY)
        kind = type(config)
        encoder = kind in transformers.MODEL_FOR_MASKED_LM_MAPPING and not getattr(config, "is_decoder", False)
        if encoder or config.is_encoder_decoder or kind not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
            raise ProviderError(
                f"{self.name} is a {config.model_type} model, not a causal language model; choose another --model"
            )
        # A configuration can name a pickle as its weights, and code on the hub as its attention.
        config.transformers_weights = None
        loader: Any = transformers.AutoModelForCausalLM
        network, report = loader.from_pretrained(
            folder,
            config=config,
            attn_implementation=None,
            dtype=getattr(torch, precision),
            use_safetensors=True,
            output_loading_info=True,
            **OWN_FILES_ONLY,
        )
        if report["missing_keys"]:
            # Transformers fills them with random numbers, which would give answers that mean nothing.
            raise ProviderError(
                f"the weights of {self.name} lack {min(report['missing_keys'])}; choose a whole causal language model"
            )
        return network

    @contextmanager
    def _translating(self, action: str) -> Iterator[None]:
        try:
            yield
        except (ProviderError, MemoryError):
            raise
        except Exception as error:  # The libraries' errors share no base class.
            reason = " ".join(str(error).split())[:200]
            if "trust_remote_code" in str(error):
                reason = "it needs code of its own, which is never run"
            raise ProviderError(
                f"{self.name} could not be {action} ({reason}); check its files and the free memory, "
                "or choose another --model"
            ) from error


def _locate(name: str, revision: str | None) -> tuple[Path, str]:
    """Return a model's folder, and its hub commit or else a hash of its weights. What is cached needs no network."""
    files = ModelFiles(name, revision, cached_only=True)
    if Path(name).is_dir():
        digests = "".join(map(sha256, _gather(ModelFiles(name, None))))
        return Path(name), hashlib.sha256(digests.encode()).hexdigest()[:16]
    weights = files.weights() if files.find("config.json") and any(map(files.find, VOCABULARIES)) else []
    if not weights:
        _log.info("first use: downloading %s", name)
        weights = _gather(ModelFiles(name, revision))
    return weights[0].parent, weights[0].parent.name


def _gather(files: ModelFiles) -> list[Path]:
    remedy = "check --model and --revision, and choose a model in the hub's layout, saved as safetensors"
    if files.find("config.json") is None:
        raise ProviderError(f"{files.name} has no config.json; {remedy}")
    for file in TOKENIZER_FILES:
        files.find(file)
    if weights := files.weights():
        return weights
    raise ProviderError(f"{files.name} has no {WEIGHTS} (pickled weights are never loaded); {remedy}")


_loaded = functools.cache(LanguageModel)


def load(name: str, revision: str | None, device: str, precision: str) -> LanguageModel:
    """Return a model, loading it once a process."""
    with turn:
        return _loaded(name, revision, device, precision)
