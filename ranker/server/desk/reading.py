"""Give the page what there is to read: the collection's names a page at a time, and a document a part at a time."""

import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

from pydantic import Field

from ranker.server.desk.documents import Documents, Scope
from ranker.server.desk.pieces import level, pieces
from ranker.server.desk.references import position, reference, text_digest
from ranker.server.fields import MOST, Body
from splitters.block import Block

# A browser lays out a part of this size in well under a tenth of a second.
_PART_BLOCKS, _PART_CHARS = 1000, 200_000
_MOST_HEADINGS = 500


class ListRequest(Body):
    #: Words that a name must hold.
    named: str = Field("", max_length=1000)
    start: int = Field(0, ge=0, le=MOST)
    count: int = Field(50, ge=1, le=1000)


class PartRequest(Scope):
    part: int = Field(0, ge=0, le=MOST)
    #: A block's reference. The part that holds it is given, in place of `part`.
    at: str | None = None


def listing(documents: Documents, body: ListRequest) -> dict[str, Any]:
    """Return some of the collection's names, with how many match and how many there are."""
    names, words = documents.collection.sources(), _folded(body.named).split()
    found = [name for name in names if all(word in _folded(name) for word in words)] if words else names
    return {"names": found[body.start : body.start + body.count], "found": len(found), "total": len(names)}


def part(documents: Documents, body: PartRequest) -> dict[str, Any]:
    """Return one part of a document, laid out, with the headings of the whole."""
    name, blocks = documents.opened(body)
    starts = _part_starts(blocks, min(_PART_BLOCKS, documents.service.options.max_blocks))
    at = None if body.at is None else position(blocks, body.at)
    number = min(body.part, len(starts) - 1) if at is None else bisect_right(starts, at) - 1
    return {
        "digest": text_digest(blocks),
        "at": None if at is None else reference(blocks[at]),
        "part": number,
        "parts": len(starts),
        "pieces": list(pieces(blocks[starts[number] : [*starts, len(blocks)][number + 1]])),
        "contents": _contents(blocks),
        # A folder is not read whole to open one file. Its questions name what went unread.
        "unread": documents.unread(body) if body.handles else [],
        "stale": not body.handles and documents.collection.is_stale(name),
    }


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _part_starts(blocks: Sequence[Block], most: int) -> list[int]:
    starts, size = [0], 0
    for at, block in enumerate(blocks):
        full = max((at - starts[-1]) / most, size / _PART_CHARS)
        # A part that is nearly full ends before a heading.
        if full >= (0.8 if block.kind == "heading" else 1):
            starts.append(at)
            size = 0
        size += len(block.plain)
    return starts


def _contents(blocks: Sequence[Block]) -> list[dict[str, Any]]:
    """Return the headings down to the deepest level that fits, or if even the top level does not, a spread of it."""
    found = [(level(block), block) for block in blocks if block.kind == "heading" and block.heading]
    for deepest in (3, 2, 1):
        if len(kept := [(depth, block) for depth, block in found if depth <= deepest]) <= _MOST_HEADINGS:
            break
        if sum(depth < deepest for depth, _ in found) < 2:
            break
    spread = kept[:: len(kept) // _MOST_HEADINGS + 1]
    return [{"ref": reference(block), "level": depth, "title": block.plain[:100]} for depth, block in spread]
