"""Which provider answers, and how it is set up."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ranker.base.checks import Options
from splitters.declared import option

if TYPE_CHECKING:
    from ranker.models.loader import ModelLoader

REMOTE = ("jev", "openai", "rerank", "chat")
_PRECISIONS = ("int8", "float32", "float16", "bfloat16")
_SHORT_SPELLINGS = {"f32": "float32", "f16": "float16", "bf16": "bfloat16"}


class FoundAddress(str):
    """An address from a file that the user did not name. It is sent no other service's environment key."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ProviderOptions(Options):
    """The settings that every provider's constructor takes."""

    #: A name, or the caller's own Judge, Decider or callable.
    provider: Any = option(
        "bm25", "who scores: bm25, hybrid, local, gemma, lm, chat, jev, openai, rerank or static", metavar="NAME"
    )
    model: str | os.PathLike[str] | None = option(
        None, "balanced, best, fast, multilingual, a hub name, a folder or a service's model", metavar="NAME"
    )
    revision: str | None = option(None, "a hub model's branch, tag or commit", metavar="REV")
    embedder: str | os.PathLike[str] | None = option(
        None, "a hub name or a folder, in place of the preset's embedder", metavar="NAME"
    )
    reader: str | os.PathLike[str] | None = option(
        None, "a hub name, a folder, or chat:MODEL at --baseUrl, in place of the preset's reader", metavar="NAME"
    )
    escalate: bool = option(False, "with --reader chat:MODEL: send only what the local reader is unsure of")
    adapter: str | os.PathLike[str] | None = option(None, "rank and check with a file from ranker tune", metavar="FILE")
    device: str = option("cpu", "where a local model runs", choices=("cpu", "cuda"))
    precision: str | None = option(None, "a local model's number format", choices=(*_PRECISIONS, *_SHORT_SPELLINGS))
    threads: int | None = option(None, "cores for a local model; all that are allowed by default", least=1)
    chat_template: str = option("auto", "for lm: use the model's chat template", choices=("auto", "on", "off"))
    permutations: int = option(0, "for lm and chat: option orders to average; 0 means all rotations", least=0)
    no_prefill: bool = option(False, "for chat: do not begin the answer for the model, which some servers refuse")
    base_url: str | None = option(None, "a service's address", metavar="URL", secret=True)
    api_key: str | None = option(
        None, "a service's key; its usual environment variable is safer", metavar="KEY", secret=True
    )
    broker_url: str | None = option(
        None, "for jev: a proxy that takes the place of the address", metavar="URL", secret=True
    )
    broker_token: str | None = option(None, "for jev: the proxy's key", metavar="KEY", secret=True)
    rerank_format: str = option("cohere", "for rerank: the service's format", choices=("cohere", "tei"))
    timeout: float = option(
        60.0, "seconds that one attempt at a request may take", metavar="SECONDS", least=0.001, most=86_400
    )
    retries: int = option(2, "further attempts after a passing failure", least=0, most=20)
    concurrency: int = option(4, "requests under way at once", least=1, most=256)
    window_blocks: int | None = option(
        None, "the most blocks in one request; what the service allows by default", least=1
    )
    max_input_tokens: int | None = option(None, "stop before sending a service more than this", least=0)
    cache: str | os.PathLike[str] | None = option(
        None, "keep a service's answers in this folder and reuse them", metavar="DIR"
    )
    record: str | os.PathLike[str] | None = option(
        None, "add each request and its answers to this file, for static", metavar="FILE"
    )
    recording: str | os.PathLike[str] | None = option(None, "for static: the file that --record wrote", metavar="FILE")

    def __post_init__(self) -> None:
        Options.__post_init__(self)
        if self.precision in _SHORT_SPELLINGS:
            object.__setattr__(self, "precision", _SHORT_SPELLINGS[self.precision])

    @property
    def chat_reader(self) -> str | None:
        """The model that `reader` names on a chat server, which is "" if the server is to choose."""
        return self.reader[5:] if isinstance(self.reader, str) and self.reader.startswith("chat:") else None

    @property
    def sends(self) -> bool:
        """True if text goes to a service, which may charge for it."""
        return self.provider in REMOTE or self.chat_reader is not None

    def model_loader(self) -> "ModelLoader":
        """Return what loads local models on this device, in this precision."""
        from ranker.models.loader import ModelLoader

        return ModelLoader(device=self.device, precision=self.precision, threads=self.threads)
