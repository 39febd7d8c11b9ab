"""Run any other embedder or cross-encoder with sentence-transformers, and any other reader with transformers."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import sentence_transformers
import torch
import transformers
from tokenizers import Tokenizer, processors

from ranker.models.backends import Floats, Ids, Tokens
from ranker.models.backends.pytorch import OWN_FILES_ONLY, cores, quiet, turn
from ranker.models.backends.template import MARKS, Template
from ranker.models.spec import PreparedModel, Task

_WEIGHTS: dict[str, Any] = {"use_safetensors": True, "dtype": torch.float32}

# Its notes are about how it was called, which the user cannot change.
logging.getLogger("sentence_transformers").addHandler(logging.NullHandler())


def open_backend(task: Task, prepared: PreparedModel, device: str) -> "_Backend":
    """Load a model that `copying` has left in its folder."""
    kinds: dict[Task, type[_Backend]] = {"embed": _Embedder, "score": _CrossEncoder, "read": _Reader}
    with turn, quiet():
        return kinds[task](prepared, device)


class _Backend(ABC):
    tokenizer: Tokenizer
    #: How the names of weights begin that this role never uses.
    _UNUSED: tuple[str, ...] = ()

    def __init__(self, prepared: PreparedModel, device: str) -> None:
        self._prepared, self._device = prepared, device
        self._load(str(prepared.folder))

    @contextmanager
    def working(self, threads: int) -> Iterator[int]:
        with turn, cores(threads), quiet():
            yield 1

    def run(self, tokens: Tokens) -> Floats:
        with torch.inference_mode():
            return np.array(self._forward(tokens).float().cpu().numpy(), np.float32).ravel()

    @abstractmethod
    def _load(self, folder: str) -> None: ...

    @abstractmethod
    def _forward(self, tokens: Tokens) -> Any: ...

    def _adopt(self, network: Any, tokenizer: Any, *, templated: bool) -> None:
        _, report = type(network).from_pretrained(
            self._prepared.folder, output_loading_info=True, use_safetensors=True, **OWN_FILES_ONLY
        )
        # Transformers fills missing weights with random numbers, and sentence-transformers does not say so.
        if missing := [key for key in report["missing_keys"] if not key.startswith(self._UNUSED)]:
            raise ValueError(f"its weights lack {min(missing)}")
        self.tokenizer = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        if templated:
            # The template brings the special tokens, so this only tells the two texts of a pair apart.
            self.tokenizer.post_processor = processors.TemplateProcessing(single="$A", pair="$A $B:1")

    def _features(self, sample: dict[str, Any], ids: Ids, segments: Ids = ()) -> dict[str, Any]:
        rows = {"input_ids": ids, "attention_mask": (1,) * len(ids), "token_type_ids": segments or (0,) * len(ids)}
        return sample | {key: torch.tensor([row], device=self._device) for key, row in rows.items() if key in sample}

    def _template(self, rendered: Any, texts: int) -> Template:
        template = Template(rendered[0].tolist(), self.tokenizer)
        if template.marks != set(MARKS[:texts]):
            raise ValueError("its chat template leaves out the text")
        return template


class _Embedder(_Backend):
    _UNUSED = ("pooler.",)

    def _load(self, folder: str) -> None:
        self._model: Any = sentence_transformers.SentenceTransformer(
            folder, device=self._device, model_kwargs=dict(_WEIGHTS), **OWN_FILES_ONLY
        ).eval()
        prefixes = sorted({self._prepared.question_prefix, self._prepared.passage_prefix, ""}, key=len, reverse=True)
        # A prefix may be left out of the pooling, or become a message of its own.
        samples = [dict(self._model.preprocess([MARKS[0]], prompt=prefix or None)) for prefix in prefixes]
        templated = samples[0].get("modality") == "message"
        self._adopt(self._model.transformers_model, self._model.tokenizer, templated=templated)
        self._opening = self.tokenizer.encode("a").sequence_ids.index(0)
        self._forms = [
            (
                tuple(self.tokenizer.encode(prefix.rstrip(), add_special_tokens=False).ids),
                sample,
                self._template(sample["input_ids"], 1) if templated else None,
            )
            for prefix, sample in zip(prefixes, samples, strict=True)
        ]

    def _forward(self, tokens: Tokens) -> Any:
        text = tokens.ids[self._opening :]
        prefix, sample, template = next(form for form in self._forms if text[: len(form[0])] == form[0])
        ids = template.fill(text[len(prefix) :]) if template else tokens.ids
        vector = self._model(self._features(sample, ids))["sentence_embedding"]
        return vector if self._prepared.measure else torch.nn.functional.normalize(vector)


class _CrossEncoder(_Backend):
    def _load(self, folder: str) -> None:
        self._model: Any = sentence_transformers.CrossEncoder(
            folder,
            device=self._device,
            activation_fn=torch.nn.Identity(),
            model_kwargs=dict(_WEIGHTS),
            **OWN_FILES_ONLY,
        ).eval()
        prompt = self._model.prompts.get(self._model.default_prompt_name)
        self._sample = dict(self._model.preprocess([MARKS], prompt=prompt))
        templated = self._sample.get("modality") == "message"
        self._adopt(self._model.transformers_model, self._model.tokenizer, templated=templated)
        self._chat = self._template(self._sample["input_ids"], 2) if templated else None

    def _forward(self, tokens: Tokens) -> Any:
        ids, segments = tokens.ids, tokens.segments
        if self._chat:
            cut = segments.count(0)
            ids, segments = self._chat.fill(ids[:cut], ids[cut:]), ()
        return self._model(self._features(self._sample, ids, segments))["scores"]


class _Reader(_Backend):
    def _load(self, folder: str) -> None:
        tokenizer: Any = transformers.AutoTokenizer.from_pretrained(folder, **OWN_FILES_ONLY)
        self._config = transformers.AutoConfig.from_pretrained(folder, **OWN_FILES_ONLY)
        two_parts = self._config.is_encoder_decoder
        kind: Any = transformers.AutoModelForSeq2SeqLM if two_parts else transformers.AutoModelForCausalLM
        if not two_parts and not tokenizer.chat_template:
            raise ValueError("it has no chat template, so it is not tuned to follow instructions")
        self._network = kind.from_pretrained(folder, **_WEIGHTS, **OWN_FILES_ONLY).to(self._device).eval()
        self._adopt(self._network, tokenizer, templated=not two_parts)
        self._chat = None
        if not two_parts:
            rendered = tokenizer.apply_chat_template(
                [{"role": "user", "content": MARKS[0]}],
                add_generation_prompt=True,
                enable_thinking=False,
                return_tensors="pt",
                return_dict=True,
            )
            self._chat = self._template(rendered["input_ids"], 1)

    def _forward(self, tokens: Tokens) -> Any:
        ids = torch.tensor([self._chat.fill(tokens.ids) if self._chat else tokens.ids], device=self._device)
        if self._chat:
            output = self._network(input_ids=ids, use_cache=False, logits_to_keep=1)
        else:
            start = torch.tensor([[self._config.decoder_start_token_id]], device=self._device)
            output = self._network(input_ids=ids, decoder_input_ids=start, use_cache=False)
        return output.logits[0, -1, list(tokens.words)]
