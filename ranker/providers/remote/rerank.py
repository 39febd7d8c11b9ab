"""Rerank services: Cohere's format, which Jina, Voyage, vLLM and llama.cpp share, and Text Embeddings Inference's."""

import math
import os
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from ranker.base.checks import finite
from ranker.base.errors import InputError, ReplyError
from ranker.base.judgment import Judgment, Scale, Usage
from ranker.providers.options import ProviderOptions
from ranker.providers.parallel import side_by_side
from ranker.providers.remote.endpoint import resolve
from ranker.providers.remote.service import Service
from ranker.providers.spending import Estimate
from ranker.providers.windows import estimate_tokens, halving, pack
from ranker.retrieval.bm25 import searched_texts
from splitters.block import Block

_HOSTED = {"api.cohere.com": "CO_API_KEY", "api.jina.ai": "JINA_API_KEY", "api.voyageai.com": "VOYAGE_API_KEY"}
# Cohere advises at most 1,000 documents. TEI takes 32 texts and 2 MB unless it is told otherwise.
_WINDOW_BLOCKS = {"cohere": 1000, "tei": 32}
_WINDOW_TOKENS = 500_000
# TEI cuts a text at its model's length, which is mostly 512 tokens.
_PIECE_BYTES, _OVERLAP_BYTES = 1500, 300
# What llama.cpp gives a document that it failed to score.
_FAILED_SCORE = -1e6


class _Scored(NamedTuple):
    score: float
    model: str | None


class RerankJudge:
    """These services give logits, cosines or unit scores and do not say which, so the scale is relative."""

    name = "rerank"
    scale: Scale = "relative"

    def __init__(self, options: ProviderOptions, dry_run: Estimate | None = None) -> None:
        if not options.base_url:
            raise InputError("rerank needs a service's address; pass --baseUrl, such as https://api.cohere.com/v2")
        self._options, self._tei = options, options.rerank_format == "tei"
        self.model = os.fspath(options.model) if options.model else None
        endpoint = resolve(options.base_url, self._route, options.api_key, hosted=_HOSTED, variable=None)
        self._service = Service(self.name, self.model, endpoint, options, dry_run)

    def judge(self, question: str, blocks: Sequence[Block]) -> Judgment:
        """Score each block. If any window fails, so does the ranking."""
        # A reranker cannot be told which part of a text is meant, so a sentence goes without those before it.
        whole = [searched_texts(block)[0] for block in blocks]
        pieces = [(at, piece) for at, text in enumerate(whole) for piece in (_pieces(text) if self._tei else [text])]
        texts, owners = [piece for _, piece in pieces], [blocks[at] for at, _ in pieces]
        known = self._service.cache.get(question, texts, _from_cache)
        unknown = [position for position in range(len(texts)) if position not in known]
        packed = pack(
            (estimate_tokens(texts[position]) for position in unknown),
            most_items=self._options.window_blocks or _WINDOW_BLOCKS[self._options.rerank_format],
            most_size=_WINDOW_TOKENS,
        )
        windows = [[unknown[place] for place in window] for window in packed]

        def payload(window: Sequence[int]) -> dict[str, Any]:
            documents = [texts[position] for position in window]
            if self._tei:
                # Left to itself, a server may refuse the whole window for one text that is longer than its model.
                return {"query": question, "texts": documents, "truncate": True}
            # Every service returns all results unless it is given a count, and Voyage refuses the name `top_n`.
            model = {"model": self.model} if self.model else {}
            return {**model, "query": question, "documents": documents}

        def send(window: Sequence[int]) -> Usage:
            replied = self._service.exchange(payload(window), lambda reply: self._read(reply, owners, window))
            scored, usage = replied or ([_Scored(0.0, None)] * len(window), Usage())
            self._service.cache.put(question, [texts[position] for position in window], map(_Scored._asdict, scored))
            known.update(zip(window, scored, strict=True))
            return usage

        self._service.check_affordable(map(payload, windows))
        sent = side_by_side(lambda window: halving(send, window), windows, self._options.concurrency)
        scores = [-math.inf] * len(blocks)
        for position, (at, _) in enumerate(pieces):
            scores[at] = max(scores[at], known[position].score)
        return Judgment(
            scores=scores,
            answered=None,
            scale=self.scale,
            model=", ".join(sorted({entry.model for entry in known.values() if entry.model})) or None,
            windows=sum(map(len, sent)),
            usage=sum((usage for usages in sent for usage in usages), Usage()),
        )

    def _read(self, reply: Any, blocks: Sequence[Block], window: Sequence[int]) -> list[_Scored]:
        results = reply.get("results", reply.get("data")) if isinstance(reply, dict) else reply
        if not isinstance(results, list) or not all(isinstance(result, dict) for result in results):
            raise self._service.malformed("has no list of results")
        by_index = {result["index"]: result for result in results if type(result.get("index")) is int}
        if len(by_index) < len(results) or not set(by_index) <= set(range(len(window))):
            raise self._service.malformed("has a result whose index is missing, repeated or out of range")
        scored, model = [], self._service.model_in(reply)
        for index, position in enumerate(window):
            result, what = by_index.get(index, {}), f"rerank's score for block {blocks[position].id!r:.60}"
            score = finite(result.get("relevance_score", result.get("score")), what)
            if score == _FAILED_SCORE:
                raise ReplyError(f"{what} is the server's mark for a failure; see its log")
            scored.append(_Scored(score, model))
        return scored

    def _route(self, path: str) -> str:
        if path.endswith(("/rerank", "/reranking")):
            return path
        return path + ("/rerank" if self._tei or re.search(r"/v\d+$", path) else "/v1/rerank")


def _pieces(text: str) -> list[str]:
    data = text.encode(errors="replace")
    starts = range(0, max(len(data) - _OVERLAP_BYTES, 1), _PIECE_BYTES - _OVERLAP_BYTES)
    return [data[start : start + _PIECE_BYTES].decode(errors="ignore") for start in starts]


def _from_cache(position: int, entry: Any) -> _Scored:
    return _Scored(finite(entry["score"], "a score"), entry["model"] and str(entry["model"]))
