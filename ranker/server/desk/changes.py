"""Tell the page what has changed: in a text since it was asked, in the quotes from it, and between two versions."""

import functools
from typing import Annotated, Any

from pydantic import Field

from ranker.base.errors import InputError
from ranker.server.desk.documents import Scope
from ranker.server.desk.passages import position, text_digest
from ranker.server.fields import Body, Count, Start
from ranker.serving.access import Refusal
from ranker.tables.columns import MOST_COLUMNS
from ranker.versions.blocks import compare_blocks
from ranker.versions.changes import Change
from splitters.block import Block
from splitters.sentence.units import sentences_of

_Sources = Annotated[list[str], Field(max_length=2000)]


class _Quote(Body):
    ref: str
    #: Its words, by which it is still found when the rest of its block has changed.
    text: str | None = None


def digests(scope: Scope, sources: _Sources) -> dict[str, Any]:
    """Return the digest of the whole collection, and of each source: "" if it cannot be read, None if it is gone."""
    whole, known = scope.desk.digests(scope.collection.store())
    unknown = set(sources) - known.keys()
    read = {}
    served = unknown.intersection(scope.collection.sources()) if unknown else set()
    for source in served:
        try:
            read[source] = text_digest(Scope(scope.desk, source=source).blocks)
        except (InputError, Refusal):
            read[source] = ""
    return {"whole": whole, "digests": [known.get(source, read.get(source)) for source in sources]}


def quotes(scope: Scope, quotes: Annotated[list[_Quote], Field(max_length=4 * MOST_COLUMNS)]) -> dict[str, Any]:
    """Return each quote's passage as it stands now, with its sentences, or None for one that is gone."""
    blocks = scope.blocks

    def sentences(block: Block) -> list[str]:
        return [sentence.plain for sentence in sentences_of(block, scope.service.settings.split) if sentence.plain]

    @functools.cache
    def found(ref: str, text: str | None) -> dict[str, Any] | None:
        if (at := position(blocks, ref)) is not None:
            holders = [blocks[at]]
        else:
            holders = [b for b in blocks if text and text in b.plain and (text == b.plain or text in sentences(b))]
        return scope.passage(holders[0], sentences=sentences(holders[0])) if len(holders) == 1 else None

    return {"digest": text_digest(blocks), "passages": [found(quote.ref, quote.text) for quote in quotes]}


def compare(scope: Scope, sources: _Sources | None = None, start: Start = 0, count: Count = 50) -> dict[str, Any]:
    """Return some of the changes of `ranker compare`, between two dropped files or two sources, the older first."""
    sides = [Scope(scope.desk, [handle]) for handle in scope.handles]
    sides = sides or [Scope(scope.desk, source=source) for source in sources or ()]
    if len(sides) != 2:
        raise InputError("a comparison is of two documents; give two handles, or two sources")
    comparison = compare_blocks(sides[0].blocks, sides[1].blocks)

    def described(change: Change) -> dict[str, Any]:
        old, new = (block and scope.passage(block) for block in (change.old, change.new))
        words = [run._asdict() for run in change.words]
        return {"op": change.op, "label": change.label, "old": old, "new": new, "words": words}

    return {
        "changes": list(map(described, comparison.changes[start : start + count])),
        "total": len(comparison.changes),
        "summary": comparison.summary,
        "digests": [text_digest(side.blocks) for side in sides],
        "unread": [one for side in sides for one in side.unread()],
    }
