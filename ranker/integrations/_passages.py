"""What the adapters share: every framework holds a passage as text beside a mapping of metadata."""

import copy
import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any

from ranker.base.ranking import Hit, Ranking
from ranker.pipeline.ranker import FrontEndRanker, Ranker
from ranker.providers.options import ProviderOptions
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
    ranker = FrontEndRanker.of({**_RANK_DEFAULTS, **options})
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


def _block(text: str, metadata: Mapping[str, Any]) -> dict[str, Any]:
    kind, context, start, end, line = map(metadata.get, BLOCK_KEYS)
    # Stores may hand whole numbers back as floats. Another splitter may have cut the block and kept its metadata.
    if isinstance(start, int | float) and end == start + len(text):
        as_split = {"kind": kind, "context": context, "offset": start, "start": start, "end": end, "endLine": line}
        return {**metadata, **as_split, "plain": None, "text": text}
    return {**metadata, "text": text}
