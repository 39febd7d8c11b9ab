"""Cohere's rerank format, versions 1 and 2."""

import math
import uuid
from typing import Any

from pydantic import Field

from ranker.base.errors import InputError
from ranker.base.ranking import Ranking
from ranker.decisions.questions import as_text
from ranker.retrieval.memory import Corpus
from ranker.server.fields import MOST, Body
from ranker.server.service import PLAIN_BLOCKS, Service
from ranker.sources.loading import load

_CHARS_A_TOKEN = 4
# The format promises a score for every document, whatever the operator's defaults for a ranking are.
_EVERY_DOCUMENT = {"granularity": "block", "keep_machine_data": True, "top": 0, "shortlist": 0, "per_source": None}


class RerankRequest(Body, extra="allow"):
    """A query and documents. Other fields are ignored, and `meta.warnings` says so."""

    query: str = Field(examples=["warranty length"])
    documents: list[str | dict[str, Any]] = Field(examples=[["Two years.", "Blue lid."]])
    model: str | None = Field(None, description="selects nothing; the reply names the model that answered")
    top_n: int | None = Field(None, ge=1, description="how many results to return; all by default")
    rank_fields: list[str] | None = Field(None, min_length=1, description='the fields to read, in order; ["text"]')
    return_documents: bool | None = None
    max_tokens_per_doc: int | None = Field(None, ge=1, le=MOST, description="read about this much of each; 4096")


def rerank(service: Service, body: RerankRequest) -> dict[str, Any]:
    """Rerank in Cohere's format. The reply also has `model`, `scale` and `answered`."""
    service.judged_limit.check(len(body.documents), "the documents", "send fewer")
    service.block_limit.check(len(body.documents), "the blocks", "send fewer")
    fields = dict.fromkeys(body.rank_fields or ["text"])
    blocks = [{"id": str(index), "text": _text(item, fields, index)} for index, item in enumerate(body.documents)]
    most_chars = _CHARS_A_TOKEN * (body.max_tokens_per_doc or 4096)
    options = PLAIN_BLOCKS | _EVERY_DOCUMENT | {"max_block_chars": most_chars}
    settings = service.ranker.settings.overridden(options)
    ranking = service.rank(body.query, Corpus(load(blocks, settings.split, settings.read), settings.split), options)
    scores = dict(zip((int(hit.id) for hit in ranking.blocks), _unit_scores(ranking), strict=True))
    # BM25 leaves out what shares no term with the query.
    scores |= {index: 0.0 for index in range(len(blocks)) if index not in scores}
    results: list[dict[str, Any]] = [{"index": index, "relevance_score": score} for index, score in scores.items()]
    if body.return_documents:
        for result in results:
            item = body.documents[result["index"]]
            result["document"] = {"text": item} if isinstance(item, str) else item
    meta: dict[str, Any] = {"tokens": {"input_tokens": ranking.usage.input_tokens, "output_tokens": 0}}
    if cut := sum(hit.truncated for hit in ranking.blocks):
        meta["warnings"] = [f"only the first {most_chars} characters of {cut} documents were read"]
    if ignored := [name for name, value in (body.model_extra or {}).items() if value is not None]:
        meta.setdefault("warnings", []).append(f"these fields were ignored: {', '.join(ignored):.200}")
    ours = {"model": ranking.model or ranking.provider, "scale": ranking.scale, "answered": ranking.answered}
    return {"id": str(uuid.uuid4()), "results": results[: body.top_n], "meta": meta, **ours}


def _unit_scores(ranking: Ranking) -> list[float]:
    """Return the scores from 0 to 1, as the format promises. Their order is kept."""
    scores = [hit.score for hit in ranking.blocks]
    if ranking.scale == "relative" and ranking.provider == "bm25":
        return [score / (1 + score) for score in scores]
    if all(0 <= score <= 1 for score in scores):
        return scores
    # Another service's logits. This is the logistic function, in a form that cannot overflow.
    return [(1 + math.tanh(score / 2)) / 2 for score in scores]


def _text(document: str | dict[str, Any], fields: dict[str, None], index: int) -> str:
    if isinstance(document, str):
        return document
    values = [as_text(document[name]) for name in fields if document.get(name) is not None]
    if not values:
        raise InputError(f"document {index} has no {' or '.join(fields):.100}; add it, or set rank_fields")
    return "\n".join(values)
