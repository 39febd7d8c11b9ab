"""What the page may ask. These routes change with the page, so they are no part of the OpenAPI document."""

from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, Field

from ranker.server.desk import answers, changes, finding, labels, reading, review, versions
from ranker.server.desk.documents import Documents, Scope
from ranker.server.desk.references import text_digest
from ranker.server.fields import Body
from ranker.server.service import Service
from ranker.sources.options import ReadOptions
from ranker.tables.columns import read_columns, shipped_sets

#: By path: the body's model, and what answers with JSON or with a file's content.
POSTS: dict[str, tuple[type[BaseModel], Callable[[Documents, Any], dict[str, Any] | bytes]]] = {
    "/page/list": (reading.ListRequest, reading.listing),
    "/page/part": (reading.PartRequest, reading.part),
    "/page/digests": (changes.DigestsRequest, changes.digests),
    "/page/quotes": (changes.QuotesRequest, changes.quotes),
    "/page/ask": (answers.AskRequest, answers.ask),
    "/page/prepared": (Scope, answers.prepared),
    "/page/check": (answers.Question, answers.check),
    "/page/sentence": (answers.SentenceRequest, answers.sentence),
    "/page/find": (answers.Question, finding.find),
    "/page/found": (finding.FindingsRequest, finding.sheet),
    "/page/compare": (versions.CompareRequest, versions.compare),
    "/page/columns": (review.ColumnsRequest, review.columns),
    "/page/cell": (review.CellRequest, review.cell),
    "/page/sheet": (review.SheetRequest, review.sheet),
    "/page/labels": (labels.LabelsRequest, labels.labels),
}


class FileName(Body):
    """The query of an upload, whose body is the file itself."""

    name: str = Field(min_length=1, max_length=500)
    pasted: str | None = None


def upload(documents: Documents, named: FileName, data: bytes) -> dict[str, Any]:
    """Read a file, and return the handle by which it is asked, with the digest of its text."""
    handle, read = documents.uploads.add(data, named.name, pasted=named.pasted is not None)
    return {"handle": handle, "digest": text_digest(read.document.blocks)}


def offer(service: Service) -> dict[str, Any]:
    """Return what the page needs to know before it shows anything."""
    collection = service.collection
    return {
        "collection": collection and {"name": collection.name, "id": collection.id},
        "provider": service.scorer.name,
        "tables": service.gives_verdicts,
        "sets": {
            name: [c.question for c in read_columns(path, ReadOptions())] for name, path in shipped_sets().items()
        },
        "maxFileBytes": service.options.file_bytes,
    }
