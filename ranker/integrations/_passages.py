"""What the adapters share: every framework holds a passage as text beside a mapping of metadata."""

import copy
import dataclasses
import os
from collections.abc import Mapping, Sequence
from typing import Any

from ranker.base.context import prompt_text
from ranker.base.ranking import Hit
from ranker.pipeline.ranker import Ranker
from ranker.providers.options import ProviderOptions
from ranker.retrieval.index import Index
from splitters.block import Block

Passage = tuple[str, Mapping[str, Any]]

#: What a splitter records beside `heading`, so that a ranker can read a block as it stood in its document.
BLOCK_KEYS = ("block_kind", "block_context", "block_start", "block_end", "block_line")
SECRETS = tuple(field.name for field in dataclasses.fields(ProviderOptions) if field.metadata["secret"])

# A retriever's passages are few, chosen already, and often longer than our blocks.
_RANK_DEFAULTS = {"provider": "local", "keep_machine_data": True, "shortlist": 0, "max_block_chars": 16_384}


def block_metadata(block: Block, given: Mapping[str, Any]) -> dict[str, Any]:
    """Return a copy of the caller's metadata with the block's. Values are flat, as vector stores want them."""
    values = (block.kind, block.context, block.start, block.end, block.line)
    heading = {"heading": block.heading} if block.heading else {}
    return heading | copy.deepcopy(dict(given)) | dict(zip(BLOCK_KEYS, values, strict=True))


def passage_ranker(options: Mapping[str, Any]) -> Ranker:
    """Return the ranker of a retriever's passages, or raise InputError. No model is loaded."""
    ranker = Ranker.of({**_RANK_DEFAULTS, **options})
    ranker.scorer()
    return ranker


def reranked(
    ranker: Ranker, query: str, passages: Sequence[Passage], offset_key: str | None = None, top: int | None = None
) -> tuple[list[tuple[int, Hit, dict[str, Any]]], float | None]:
    """Return each hit with its passage's position and a copy of its metadata, best first, and then `answered`.

    A sentence's offset, under `offset_key`, is moved to it.
    """
    blocks = [_block(text, metadata) | {"id": str(place)} for place, (text, metadata) in enumerate(passages)]
    ranking = ranker.rank(query, blocks) if top is None else ranker.rank(query, blocks, top=top)
    kept = []
    for hit in ranking.blocks:
        place = int(hit.block or hit.id)
        metadata = copy.deepcopy(dict(passages[place][1]))
        metadata.update(answered=ranking.answered, scale=ranking.scale)
        if hit.sentence_offset is not None:
            if offset_key and isinstance(metadata.get(offset_key), int) and metadata[offset_key] >= 0:
                metadata[offset_key] += hit.sentence_offset
            metadata = {name: value for name, value in metadata.items() if name not in BLOCK_KEYS}
        kept.append((place, hit, metadata))
    return kept, ranking.answered


class IndexSearch:
    """What a retriever does. Making one checks the options, and opens neither the index nor a model."""

    def __init__(self, index: Index | str | os.PathLike[str], options: Mapping[str, Any], top: int | None) -> None:
        self._index = index if isinstance(index, Index) else Index(index)
        self._ranker = Ranker.of({"provider": "local", **options} | ({} if top is None else {"top": top}))
        self._ranker.scorer()

    def found(self, question: str, **options: Any) -> tuple[list[tuple[Hit, str, str, dict[str, Any]]], float | None]:
        """Return each hit with its id, its text for a prompt and its metadata, and then `answered`.

        The index is ranked as it is now. An option that is None stays as it was.
        """
        given = {name: value for name, value in options.items() if value is not None}
        ranking = self._ranker.rank(question, self._index, **given)
        found = []
        shared: dict[str, Any] = {"answered": ranking.answered, "scale": ranking.scale}
        if ranking.unread:
            shared["unread"] = [one.reason for one in ranking.unread]
        for hit in ranking.blocks:
            fields = {name: value for name, value in hit.to_dict().items() if name not in ("text", "score", "plain")}
            document = fields.pop("metadata") if hit.fields is None and hit.metadata else {}
            metadata = copy.deepcopy({**document, **fields, **shared})
            found.append((hit, f"{hit.source}#{hit.key or hit.id}", prompt_text(hit), metadata))
        return found, ranking.answered


def _block(text: str, metadata: Mapping[str, Any]) -> dict[str, Any]:
    kind, context, start, end, line = map(metadata.get, BLOCK_KEYS)
    # Stores may hand whole numbers back as floats. Another splitter may have cut the block and kept its metadata.
    if isinstance(start, int | float) and end == start + len(text):
        as_split = {"kind": kind, "context": context, "offset": start, "start": start, "end": end, "endLine": line}
        return {**metadata, **as_split, "plain": None, "text": text}
    return {**metadata, "text": text}
