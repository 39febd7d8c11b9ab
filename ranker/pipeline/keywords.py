"""The options as keyword arguments, for editors and type checkers. A test holds them to their declarations."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

_Path = str | os.PathLike[str]


class DecideKeywords(TypedDict, total=False):
    """The options of `decide`: the flags of `ranker run`, in snake case."""

    calibration: _Path | None
    log: _Path | None
    explain: bool
    language: str
    provider: Any
    model: _Path | None
    revision: str | None
    embedder: _Path | None
    reader: _Path | None
    adapter: _Path | None
    device: str
    precision: str | None
    threads: int | None
    chat_template: str
    permutations: int
    no_prefill: bool
    base_url: str | None
    api_key: str | None
    broker_url: str | None
    broker_token: str | None
    rerank_format: str
    timeout: float
    retries: int
    concurrency: int
    window_blocks: int | None
    max_input_tokens: int | None
    cache: _Path | None
    record: _Path | None
    recording: _Path | None


class RankKeywords(DecideKeywords, total=False):
    """The options of `rank` and `locate`: the flags of `ranker rank`, in snake case."""

    top: int | None
    threshold: float | None
    shortlist: int
    locate_blocks: int
    by: str
    per_source: int | None
    where: Mapping[str, Any] | Sequence[str]
    neighbours: int
    budget: int | None
    link_base: str | None
    max_question_chars: int
    split: str
    granularity: str
    max_block_chars: int
    keep_machine_data: bool
    input_format: str
    segmenter: str
    merge: int
    tokenizer: str | None
    encoding: str | None
    ocr: str | None
    include: Sequence[str]
    exclude: Sequence[str]
    no_ignore: bool
    fetch_timeout: float
    allow_host: Sequence[str]
    max_document_bytes: int
    max_json_depth: int
