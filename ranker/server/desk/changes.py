"""Tell the page how the documents are now: the digests of their texts, and which of its quotes they still hold."""

import functools
from typing import Any

from pydantic import Field

from ranker.base.errors import InputError
from ranker.server.desk.documents import Documents, Scope
from ranker.server.desk.passages import passage
from ranker.server.desk.references import position, text_digest
from ranker.server.fields import Body
from ranker.serving.refusal import Refusal
from ranker.tables.columns import MOST_COLUMNS
from splitters.block import Block
from splitters.sentence.units import sentences_of


class DigestsRequest(Body):
    sources: list[str] = Field(max_length=2000)


class _Quote(Body):
    ref: str
    #: Its words, by which it is still found when the rest of its block has changed.
    text: str | None = None


class QuotesRequest(Scope):
    quotes: list[_Quote] = Field(max_length=4 * MOST_COLUMNS)


def digests(documents: Documents, body: DigestsRequest) -> dict[str, Any]:
    """Return the digest of the whole collection, and of each source: "" if it cannot be read, None if it is gone."""
    collection = documents.collection
    whole, known = documents.version(collection.store())
    known = {source: known[source] for source in body.sources if source in known}
    listed = set(collection.sources()) if len(known) < len(body.sources) else set()
    for source in listed.intersection(body.sources) - known.keys():
        try:
            known[source] = text_digest(collection.blocks(source))
        except (InputError, Refusal):
            known[source] = ""
    return {"whole": whole, "digests": list(map(known.get, body.sources))}


def quotes(documents: Documents, body: QuotesRequest) -> dict[str, Any]:
    """Return each quote's passage as it stands now, with its sentences, or None for one that is gone."""
    blocks, settings = documents.opened(body).blocks, documents.service.settings

    def sentences(block: Block) -> list[str]:
        return [sentence.plain for sentence in sentences_of(block, settings.split) if sentence.plain]

    @functools.cache
    def found(ref: str, text: str | None) -> dict[str, Any] | None:
        if (at := position(blocks, ref)) is not None:
            holders = [blocks[at]]
        else:
            holders = [b for b in blocks if text and text in b.plain and (text == b.plain or text in sentences(b))]
        if len(holders) != 1:
            return None
        return passage(holders[0], settings.rank.link_base) | {"sentences": sentences(holders[0])}

    return {"digest": text_digest(blocks), "passages": [found(quote.ref, quote.text) for quote in body.quotes]}
