"""What the adapters share: every framework holds a passage as text beside a mapping of metadata."""

import copy
import dataclasses
import os
from collections.abc import Iterable, Mapping
from typing import Any

from ranker.base.context import prompt_text
from ranker.base.ranking import Hit, Ranking
from ranker.pipeline.ranker import Ranker
from ranker.providers.options import ProviderOptions
from ranker.retrieval.index import Index
from splitters.block import Block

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


def as_blocks(passages: Iterable[tuple[str, Mapping[str, Any]]]) -> list[dict[str, Any]]:
    """Return texts that each come with metadata as blocks. `place_of` leads from a hit back to its passage."""
    return [_block(text, metadata) | {"id": str(place)} for place, (text, metadata) in enumerate(passages)]


def place_of(hit: Hit) -> int:
    """Return the position of the passage that a hit is, or is a sentence of."""
    return int(hit.block or hit.id)


def hit_metadata(hit: Hit, ranking: Ranking, given: Mapping[str, Any], offset_key: str | None = None) -> dict[str, Any]:
    """Return a copy of the caller's metadata with `answered` and `scale`. A sentence's offset is moved to it."""
    metadata = copy.deepcopy(dict(given))
    metadata.update(answered=ranking.answered, scale=ranking.scale)
    if hit.sentence_offset is None:
        return metadata
    if offset_key and isinstance(metadata.get(offset_key), int) and metadata[offset_key] >= 0:
        metadata[offset_key] += hit.sentence_offset
    return {name: value for name, value in metadata.items() if name not in BLOCK_KEYS}


class IndexSearch:
    """What a retriever does. Making one checks the options, and opens neither the index nor a model."""

    def __init__(self, index: Index | str | os.PathLike[str], options: Mapping[str, Any]) -> None:
        self.index = index if isinstance(index, Index) else Index(index)
        self._ranker = Ranker.of({"provider": "local", **options})
        self._ranker.scorer()

    def ranking(self, question: str, **options: Any) -> Ranking:
        """Rank the index as it is now. An option that is None stays as it was."""
        given = {name: value for name, value in options.items() if value is not None}
        return self._ranker.rank(question, self.index, **given)


def retrieved(hit: Hit, ranking: Ranking) -> tuple[str, str, dict[str, Any]]:
    """Return a hit's id in the index, its text for a prompt, and its fields beside its document's metadata."""
    fields = {name: value for name, value in hit.to_dict().items() if name not in ("text", "score", "plain")}
    document = fields.pop("metadata") if hit.fields is None and hit.metadata else {}
    metadata = {**document, **fields, "answered": ranking.answered, "scale": ranking.scale}
    if ranking.unread:
        metadata["unread"] = [one.reason for one in ranking.unread]
    return f"{hit.source}#{hit.key or hit.id}", prompt_text(hit), copy.deepcopy(metadata)


def _block(text: str, metadata: Mapping[str, Any]) -> dict[str, Any]:
    kind, context, start, end, line = map(metadata.get, BLOCK_KEYS)
    # Stores may hand whole numbers back as floats. Another splitter may have cut the block and kept its metadata.
    if isinstance(start, int | float) and end == start + len(text):
        as_split = {"kind": kind, "context": context, "offset": start, "start": start, "end": end, "endLine": line}
        return {**metadata, **as_split, "plain": None, "text": text}
    return {**metadata, "text": text}
