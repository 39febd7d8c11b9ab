"""What the page may ask. These routes change with the page, so they are no part of the OpenAPI document."""

import hashlib
import inspect
import os
from collections.abc import Callable, Mapping
from typing import Any

from pydantic import Field, create_model

from ranker.base.json_values import loads
from ranker.server.desk import answers, changes, labels, reading, review
from ranker.server.desk.documents import Desk, Scope
from ranker.server.desk.passages import text_digest
from ranker.server.fields import Body
from ranker.server.service import Service
from ranker.sources.options import ReadOptions
from ranker.tables.columns import read_columns, shipped_sets

#: Each takes the scope that a body names, and then that body's other fields.
POSTS: dict[str, Callable[..., dict[str, Any] | bytes]] = {
    "/page/list": reading.listing,
    "/page/part": reading.part,
    "/page/digests": changes.digests,
    "/page/quotes": changes.quotes,
    "/page/compare": changes.compare,
    "/page/ask": answers.ask,
    "/page/prepared": answers.prepared,
    "/page/check": answers.check,
    "/page/sentence": answers.sentence,
    "/page/find": answers.find,
    "/page/found": answers.found,
    "/page/columns": review.columns,
    "/page/cell": review.cell,
    "/page/sheet": review.sheet,
    "/page/labels": labels.labels,
}


class _Named(Body):
    handles: list[str] = Field([], max_length=1000)
    source: str | None = None


class _File(Body):
    name: str = Field(min_length=1, max_length=500)


def answering(desk: Desk, answer: Callable[..., Any]) -> Callable[[bytes, Any], Any]:
    """Return what holds a body to the parameters of one of `POSTS`, and calls that."""
    _, *others = inspect.signature(answer).parameters.values()
    fields: dict[str, Any] = {p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in others}
    model = create_model(answer.__name__, __base__=_Named, **fields)

    def answered(data: bytes, query: Any) -> Any:
        body = dict(model.model_validate(loads(data)))
        return answer(Scope(desk, body.pop("handles"), body.pop("source")), **body)

    return answered


def upload(desk: Desk, data: bytes, query: Mapping[str, str]) -> dict[str, Any]:
    """Read a file, and return the handle by which it is asked, with the digest of its text."""
    handle, read = desk.uploads.add(data, _File.model_validate(dict(query)).name, pasted="pasted" in query)
    return {"handle": handle, "digest": text_digest(read.document.blocks)}


def offer(service: Service) -> dict[str, Any]:
    """Return what the page needs to know before it shows anything."""
    described = None
    if collection := service.collection:
        # The id tells it from another collection that a browser met at the same address.
        id = hashlib.sha256(os.fsencode(collection.home)).hexdigest()[:12]
        described = {"name": collection.home.name or "Collection", "id": id}
    sets = {name: [one.question for one in read_columns(path, ReadOptions())] for name, path in shipped_sets().items()}
    limits = {"tables": service.gives_verdicts, "maxFileBytes": service.file_limit.most}
    return {"collection": described, "provider": service.scorer.name, "sets": sets, **limits}


def progress(service: Service) -> dict[str, Any]:
    """Return how far embedding has come, which is the one step that can keep a reader waiting for minutes."""
    done, total = service.progress.counts()
    return {"ready": service.is_ready, "done": done, "total": total}
