"""Rerank services: Cohere's format, which Jina, Voyage, vLLM and llama.cpp share, and Text Embeddings Inference's."""

import math
import os
import re
from collections.abc import Sequence
from typing import Any

from ranker.base.checks import finite
from ranker.base.errors import InputError, ReplyError
from ranker.base.judgment import Judgment, Scale
from ranker.providers.options import ProviderOptions
from ranker.providers.remote.cache import Entry
from ranker.providers.remote.endpoint import Endpoint
from ranker.providers.remote.service import Service
from ranker.providers.spending import Estimate
from ranker.providers.windows import estimate_tokens, pack, send_all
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


class _Scored(Entry, frozen=True):
    score: float


class RerankJudge:
    """These services give logits, cosines or unit scores and do not say which, so the scale is relative."""

    name = "rerank"
    scale: Scale = "relative"

    def __init__(self, options: ProviderOptions, dry_run: Estimate | None = None) -> None:
        if not options.base_url:
            raise InputError("rerank needs a service's address; pass --baseUrl, such as https://api.cohere.com/v2")
        self._options, self._tei = options, options.rerank_format == "tei"
        self.model = os.fspath(options.model) if options.model else None
        endpoint = Endpoint(options.base_url, self._route, options.api_key, _HOSTED, None)
        self._service = Service(self.name, self.model, endpoint, options, dry_run)

    def judge(self, question: str, blocks: Sequence[Block]) -> Judgment:
        """Score each block. If any window fails, so does the ranking."""
        # A reranker cannot be told which part of a text is meant, so a sentence goes without those before it.
        whole = [searched_texts(block)[0] for block in blocks]
        pieces = [(at, piece) for at, text in enumerate(whole) for piece in (_pieces(text) if self._tei else [text])]
        texts = [piece for _, piece in pieces]
        replies = self._service.replies(question, texts, _Scored)
        most = self._options.window_blocks or _WINDOW_BLOCKS[self._options.rerank_format]
        windows = pack({at: estimate_tokens(texts[at]) for at in replies.missing}, most, _WINDOW_TOKENS)

        def payload(window: Sequence[int]) -> dict[str, Any]:
            documents = [texts[position] for position in window]
            if self._tei:
                # Left to itself, a server may refuse the whole window for one text that is longer than its model.
                return {"query": question, "texts": documents, "truncate": True}
            # Every service returns all results unless it is given a count, and Voyage refuses the name `top_n`.
            model = {"model": self.model} if self.model else {}
            return {**model, "query": question, "documents": documents}

        def send(window: Sequence[int]) -> None:
            owners = [blocks[pieces[at][0]] for at in window]
            zeros = [_Scored(None, 0.0)] * len(window)
            replies.add(window, *self._service.exchange(payload(window), lambda r: self._read(r, owners), zeros))

        self._service.check_affordable(map(payload, windows))
        sent = len(send_all(send, windows, self._options.concurrency))
        scores = [-math.inf] * len(blocks)
        for position, (at, _) in enumerate(pieces):
            scores[at] = max(scores[at], replies.known[position].score)
        model = replies.model
        return Judgment(scores=scores, answered=None, scale=self.scale, model=model, windows=sent, usage=replies.usage)

    def _read(self, reply: Any, blocks: Sequence[Block]) -> list[_Scored]:
        results = reply.get("results", reply.get("data")) if isinstance(reply, dict) else reply
        if not isinstance(results, list) or not all(isinstance(result, dict) for result in results):
            raise self._service.malformed("has no list of results")
        by_index = {result["index"]: result for result in results if type(result.get("index")) is int}
        if len(by_index) < len(results) or not set(by_index) <= set(range(len(blocks))):
            raise self._service.malformed("has a result whose index is missing, repeated or out of range")
        scored, model = [], self._service.model_in(reply)
        for index, block in enumerate(blocks):
            result = by_index.get(index, {})
            what = f"rerank's score for block {block.id!r:.60}"
            score = finite(result.get("relevance_score", result.get("score")), what)
            if score == _FAILED_SCORE:
                raise ReplyError(f"{what} is the server's mark for a failure; see its log")
            scored.append(_Scored(model, score))
        return scored

    def _route(self, path: str) -> str:
        if path.endswith(("/rerank", "/reranking")):
            return path
        return path + ("/rerank" if self._tei or re.search(r"/v\d+$", path) else "/v1/rerank")


def _pieces(text: str) -> list[str]:
    data = text.encode(errors="replace")
    starts = range(0, max(len(data) - _OVERLAP_BYTES, 1), _PIECE_BYTES - _OVERLAP_BYTES)
    return [data[start : start + _PIECE_BYTES].decode(errors="ignore") for start in starts]
