"""Compare two of the page's documents, as `ranker compare` does."""

from typing import Any

from pydantic import Field

from ranker.base.errors import InputError
from ranker.server.desk.documents import Documents, Scope
from ranker.server.desk.passages import passage
from ranker.server.desk.references import text_digest
from ranker.server.fields import MOST, Body
from ranker.versions.blocks import compare_blocks
from ranker.versions.changes import Change


class CompareRequest(Body):
    """Two dropped files or two of the collection's, the older first, and which of their changes are wanted."""

    handles: list[str] = Field([], max_length=2)
    sources: list[str] = Field([], max_length=2)
    start: int = Field(0, ge=0, le=MOST)
    count: int = Field(50, ge=1, le=1000)


def compare(documents: Documents, body: CompareRequest) -> dict[str, Any]:
    """Return some of the changes, in the newer document's order."""
    scopes = [Scope(handles=[handle]) for handle in body.handles] or [Scope(source=name) for name in body.sources]
    if len(scopes) != 2:
        raise InputError("a comparison is of two documents; give two handles, or two sources")
    old, new = (documents.opened(scope).blocks for scope in scopes)
    comparison, link_base = compare_blocks(old, new), documents.service.settings.rank.link_base

    def described(change: Change) -> dict[str, Any]:
        before, after = (block and passage(block, link_base) for block in (change.old, change.new))
        words = [run._asdict() for run in change.words]
        return {"op": change.op, "label": change.label, "old": before, "new": after, "words": words}

    return {
        "changes": list(map(described, comparison.changes[body.start : body.start + body.count])),
        "total": len(comparison.changes),
        "summary": comparison.summary,
        "digests": [text_digest(old), text_digest(new)],
        "unread": [one for scope in scopes for one in documents.unread(scope)],
    }
