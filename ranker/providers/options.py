"""Which provider answers, and how it is set up."""

import os
from dataclasses import dataclass
from typing import Any

from ranker.errors import InputError
from splitters.declared import faults, option


@dataclass(frozen=True, slots=True, kw_only=True)
class ProviderOptions:
    """The settings that every provider's constructor takes."""

    #: A name, or the caller's own Judge, Decider or callable.
    provider: Any = option(
        "bm25", "who scores: bm25, local, lm, jev, openai, rerank or static", metavar="NAME"
    )
    model: str | os.PathLike[str] | None = option(
        None, "for local: balanced, fast, multilingual, a hub name or a folder", metavar="NAME"
    )
    revision: str | None = option(None, "a hub model's branch, tag or commit", metavar="REV")
    device: str = option("cpu", "where a local model runs", choices=("cpu", "cuda"))
    precision: str | None = option(
        None, "a local model's number format", choices=("int8", "float32", "float16", "bfloat16")
    )
    threads: int | None = option(None, "cores for a local model; all that are allowed by default", least=1)
    chat_template: str = option(
        "auto", "for lm: use the model's chat template", choices=("auto", "on", "off")
    )
    permutations: int = option(0, "for lm: option orders to average; 0 means all rotations", least=0)

    def __post_init__(self) -> None:
        for fault in faults(self):
            raise InputError(fault)
