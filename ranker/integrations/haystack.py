"""A splitter, a ranker and a retriever for Haystack."""

import dataclasses
import os
import re
from typing import Any

import splitters
from ranker.base.errors import InputError, missing_extra
from ranker.integrations._passages import SECRETS, IndexSearch, block_metadata, passage_ranker, reranked
from ranker.retrieval.index import Index

try:
    from haystack import Document, component, default_to_dict
    from haystack.utils import Secret
except ModuleNotFoundError as error:
    raise ImportError(str(missing_extra("the Haystack adapter", "haystack"))) from error

__all__ = ["NoulrankRanker", "NoulrankRetriever", "NoulrankSplitter"]

_SPACE = re.compile(r"\s*")


class _Saved:
    _options: dict[str, Any]

    def to_dict(self) -> dict[str, Any]:
        """Return the form that a saved pipeline holds."""
        return default_to_dict(self, **self._options)


@component
class NoulrankSplitter(_Saved):
    """Splits into verbatim blocks, each with its exact `split_idx_start`. Options are those of `splitters.split`."""

    def __init__(self, **options: Any) -> None:
        splitters.split("", **options)
        self._options = options

    @component.output_types(documents=list[Document])
    def run(self, documents: list[Document]) -> dict[str, Any]:
        """Return one document a block.

        As in Haystack's own splitter, a form feed starts a new page, and a document keeps the white space that parts it
        from the next, since SentenceWindowRetriever joins neighbours with nothing between them.
        """
        parts = []
        for document in documents:
            if document.content is None:
                raise InputError(f"the document {document.id} has no text; convert it before splitting")
            page, counted = 1, 0
            blocks = splitters.split(document.content, **self._options)
            for number, block in enumerate(blocks):
                page, counted = page + document.content.count("\f", counted, block.start), block.start
                place = {"source_id": document.id, "split_id": number, "split_idx_start": block.start}
                meta = {"page_number": page} | block_metadata(block, document.meta) | place
                following = blocks[number + 1].start if number + 1 < len(blocks) else block.end
                gap = _SPACE.match(document.content, block.end, following)
                # Haystack derives the id from the block alone, so that the space after it does not make it a new one.
                part = Document(content=block.text, meta=meta)
                parts.append(dataclasses.replace(part, content=block.text + (gap[0] if gap else "")))
        return {"documents": parts}


@component
class NoulrankRanker(_Saved):
    """Keeps the documents that answer a query. Options are those of `ranker.rank`, with `provider="local"`.

    To save a pipeline, give any key or address as `Secret.from_env_var`. Haystack refuses to save one given as text.
    """

    def __init__(self, **options: Any) -> None:
        self._options = _guarded(options)
        self._ranker = passage_ranker(_resolved(self._options))

    @component.output_types(documents=list[Document], answered=float | None)
    def run(self, query: str, documents: list[Document], top_k: int | None = None) -> dict[str, Any]:
        """Return scored copies, best first, and `answered`, which comes even when no document is kept.

        As in Haystack's own rankers, documents with one id count once, and the one with the highest score is kept.
        """
        documents = list(map(_as_block, _distinct(documents)))
        passages = [(item.content or "", item.meta) for item in documents]
        hits, answered = reranked(self._ranker, query, passages, "split_idx_start", top_k)
        kept = []
        for place, hit, meta in hits:
            given = documents[place]
            if hit.sentence is None:
                kept.append(dataclasses.replace(given, score=hit.score, meta=meta))
            else:
                kept.append(Document(id=f"{given.id}.s{hit.sentence}", content=hit.text, score=hit.score, meta=meta))
        return {"documents": kept, "answered": answered}


@component
class NoulrankRetriever(_Saved):
    """Searches an index, or its folder. Options, keys among them, are as for NoulrankRanker, with `top_k` for `top`."""

    def __init__(self, index: Index | str | os.PathLike[str], top_k: int | None = None, **options: Any) -> None:
        options = _guarded(options if top_k is None else {**options, "top": top_k})
        self._search = IndexSearch(index, _resolved(options), top_k)
        # As it was given, so that a saved pipeline can move with its index.
        self._options = {"index": os.fspath(index.path if isinstance(index, Index) else index), **options}

    @component.output_types(documents=list[Document], answered=float | None)
    def run(self, query: str, top_k: int | None = None, where: dict[str, Any] | None = None) -> dict[str, Any]:
        """Return the best blocks, and `answered`, which is in their metadata too and comes even without any."""
        found, answered = self._search.found(query, top=top_k, where=where)
        documents = [Document(id=id, content=text, meta=meta, score=hit.score) for hit, id, text, meta in found]
        return {"documents": documents, "answered": answered}


def _guarded(options: dict[str, Any]) -> dict[str, Any]:
    return {
        name: Secret.from_token(value) if name in SECRETS and value and isinstance(value, str) else value
        for name, value in options.items()
    }


def _resolved(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value.resolve_value() if isinstance(value, Secret) else value for name, value in options.items()}


def _distinct(documents: list[Document]) -> list[Document]:
    copies: dict[str, list[Document]] = {}
    for document in documents:
        copies.setdefault(document.id, []).append(document)
    return [max(group, key=lambda copy: (copy.score is not None, copy.score or 0)) for group in copies.values()]


def _as_block(document: Document) -> Document:
    """Return one of our splitter's documents without the white space after its block, and any other as it is."""
    start, end, text = document.meta.get("block_start"), document.meta.get("block_end"), document.content or ""
    if isinstance(start, int | float) and end == start + len(text.rstrip()):
        return dataclasses.replace(document, content=text.rstrip())
    return document
