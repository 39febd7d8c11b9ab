"""Give the page what there is to read: the collection's names a page at a time, and a document a part at a time."""

import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field

from ranker.server.desk.documents import Scope
from ranker.server.desk.passages import position, reference, text_digest
from ranker.server.desk.pieces import level, pieces
from ranker.server.fields import Count, Start
from splitters.block import Block

# A browser lays out a part of this size in well under a tenth of a second.
_PART_BLOCKS, _PART_CHARS = 1000, 200_000
_MOST_HEADINGS = 500

_Words = Annotated[str, Field(max_length=1000)]


def listing(scope: Scope, named: _Words = "", start: Start = 0, count: Count = 50) -> dict[str, Any]:
    """Return some of the collection's names that hold the words `named`, with how many do and how many there are."""
    names = scope.collection.sources()
    words = _folded(named).split()
    found = [name for name in names if all(word in _folded(name) for word in words)]
    return {"names": found[start : start + count], "found": len(found), "total": len(names)}


def part(scope: Scope, part: Start = 0, at: str | None = None) -> dict[str, Any]:
    """Return a part of a document, or the one with the reference `at`, laid out, with the headings of the whole."""
    blocks = scope.blocks
    starts = _part_starts(blocks, min(_PART_BLOCKS, scope.service.options.max_blocks))
    place = None if at is None else position(blocks, at)
    number = min(part, len(starts) - 1) if place is None else bisect_right(starts, place) - 1
    return {
        "digest": text_digest(blocks),
        "at": None if place is None else reference(blocks[place]),
        "part": number,
        "parts": len(starts),
        "pieces": list(pieces(blocks[starts[number] : [*starts, len(blocks)][number + 1]])),
        "contents": _contents(blocks),
        # A folder is not read whole to open one file. Its questions name what went unread.
        "unread": scope.unread() if scope.handles else [],
        "stale": not scope.handles and scope.collection.shelf.is_stale(scope.name),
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
        kept = [(depth, block) for depth, block in found if depth <= deepest]
        if len(kept) <= _MOST_HEADINGS or sum(depth < deepest for depth, _ in found) < 2:
            break
    spread = kept[:: len(kept) // _MOST_HEADINGS + 1]
    return [{"ref": reference(block), "level": depth, "title": block.plain[:100]} for depth, block in spread]
