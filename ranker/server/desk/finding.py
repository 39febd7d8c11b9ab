"""List every passage that answers, as `ranker find` does."""

from typing import Any, Literal

from ranker.server.desk.answers import Question
from ranker.server.desk.documents import Documents
from ranker.server.desk.passages import passage
from ranker.tables import findings, sheets


class FindingsRequest(Question):
    format: Literal["csv", "xlsx"]


def find(documents: Documents, body: Question) -> dict[str, Any]:
    """Return the passages, a document's together and in its order, each with its own chance."""
    store, link_base = documents.store(body), documents.service.settings.rank.link_base
    found = documents.findings(body.question, store)
    hits = [hit for document in found.documents or () for hit in document.blocks]
    return {
        "digest": documents.digest(body, store),
        "unread": documents.unread(body),
        "state": "found",
        "scale": found.scale,
        "summary": found.summary,
        "passages": [passage(hit, link_base) | {"stale": hit.stale, "chance": hit.score} for hit in hits],
        "lit": len(hits),
        "usage": found.usage.to_dict(),
    }


def sheet(documents: Documents, body: FindingsRequest) -> bytes:
    """Return the file that `ranker find --output` writes."""
    sheets.check_format(name := f"found.{body.format}")
    return findings.encoded(name, documents.findings(body.question, documents.store(body)))
