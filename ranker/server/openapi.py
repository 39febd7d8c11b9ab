"""The OpenAPI document. The replies that mirror a command follow from their dataclasses, and tests compare the two."""

import dataclasses
import functools
import operator
import types
import typing
from collections.abc import Callable, Collection, Mapping
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, TypeAdapter, create_model

from ranker.base.judgment import Scale, Usage
from ranker.base.verdict import Verdict
from ranker.server.native import VERSION
from splitters.block import Block, Skipped, Unread
from splitters.declared import flag

# mypy takes whatever stands in brackets for a type, and these are made at run time.
_List: Any = list
_Dict: Any = dict


class Route(NamedTuple):
    """`answer` takes the service, and the body too if there is one. Its docstring is the route's summary."""

    answer: Callable[..., Any]
    reply: Any
    body: type[BaseModel] | None = None


def document(routes: Mapping[str, Route], keyed: Collection[str]) -> dict[str, Any]:
    """Return the document. `keyed` are the paths that need the server's key."""
    kinds = [_Error, *(kind for route in routes.values() for kind in (route.body, route.reply) if kind)]
    wanted: list[Any] = [(kind, "validation", TypeAdapter(_shape(kind))) for kind in dict.fromkeys(kinds)]
    schemas, shared = TypeAdapter.json_schemas(wanted, ref_template="#/components/schemas/{model}")
    contents = {kind: {"content": {"application/json": {"schema": schema}}} for (kind, _), schema in schemas.items()}
    errors = {
        "4XX": contents[_Error] | {"description": "The request was refused. 413 and 429 come with Retry-After."},
        "5XX": contents[_Error] | {"description": "The server or its provider failed, or is not ready."},
    }
    paths = {}
    for path, (answer, reply, body) in routes.items():
        operation: dict[str, Any] = {"summary": answer.__doc__, "operationId": path[1:].replace("/", "_")}
        operation["responses"] = {"200": contents[reply] | {"description": "The answer."}, **errors}
        if path in keyed:
            operation["security"] = [{"HTTPBearer": []}]
        if body:
            operation["requestBody"] = {"required": True, **contents[body]}
        paths[path] = {"post" if body else "get": operation}
    parts = {"schemas": shared["$defs"], "securitySchemes": {"HTTPBearer": {"type": "http", "scheme": "bearer"}}}
    return {"openapi": "3.1.0", "info": {"title": "noulrank", "version": VERSION}, "paths": paths, "components": parts}


def _model(title: str, optional: Mapping[str, Any] = {}, /, **required: Any) -> Any:
    """Return the shape of an object, which admits further fields."""
    fields: dict[str, Any] = {name: (_shape(kind), ...) for name, kind in required.items()}
    fields |= {name: (_shape(kind), None) for name, kind in optional.items()}
    return create_model(title, __config__=ConfigDict(extra="allow"), **fields)


@functools.cache
def _shape(kind: Any) -> Any:
    """Return the type of a value's JSON form. A caller's own block may stand for any of ours."""
    origin, members = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return functools.reduce(operator.or_, map(_shape, members))
    if origin in (tuple, list):
        return _List[_shape(members[0])]
    if not (isinstance(kind, type) and dataclasses.is_dataclass(kind)):
        return kind
    hints = typing.get_type_hints(kind)
    is_block = issubclass(kind, Block)
    # Much of a block is only for judges to read, and is no part of its JSON form.
    required, optional = (dict(_IN_EVERY_BLOCK), dict(_IN_SOME_BLOCKS)) if is_block else ({}, {})
    for field in dataclasses.fields(kind):
        if not is_block or field.name in ("score", "verdict", "probabilities", "span"):
            # `usage` is spelt as services spell it.
            name = field.name if kind is Usage else flag(field.name).removeprefix("--")
            (required if field.default is dataclasses.MISSING else optional)[name] = hints[field.name]
    model = _model(kind.__name__, optional, **required)
    model.__doc__ = kind.__doc__
    return model | _GivenBlock if is_block else model


_IN_EVERY_BLOCK = {
    **dict.fromkeys(("id", "text", "kind", "digest"), str),
    **dict.fromkeys(("offset", "start", "end", "line", "endLine"), int),
    "pointer": bool,
}
_IN_SOME_BLOCKS = {**dict.fromkeys(("heading", "url", "source", "anchor", "link", "place", "key"), str), "page": int}
_GivenBlock = _model("GivenBlock", id=str | float, text=str)

_UNREAD = {"unread": list[Unread]}
Split = _model("Split", _UNREAD, blocks=list[Block], skipped=int, skippedSpans=list[Skipped])
Support = _model("Support", _UNREAD, supported=float, counts=dict[str, int], claims=list[Verdict], usage=Usage)
_LIMITS = dict.fromkeys(("maxBodyBytes", "maxBlocks", "maxJudged"), int)
Info = _model("Info", version=str, provider=str, model=str | None, index=bool, **_LIMITS)
Status = _model("Status", status=Literal["ok"])
_Fault = _model("Fault", loc=list[str | int], msg=str, type=str)
_Error = _model("Error", message=str, detail=_List[_Fault] | _model("Cause", error_type=str, message=str))

_Place = _model("RerankResult", {"document": dict}, index=int, relevance_score=float)
Reranking = _model("Reranking", id=str, results=_List[_Place], meta=dict, model=str, scale=Scale, answered=float | None)

_NUMBERS = dict.fromkeys(("noul", "score", "confidence"), float)
_BY_TYPE = {**_NUMBERS, "choice": str, "probabilities": dict[str, float], "legend": dict}
_Answer = _model("Answer", _BY_TYPE, type=Literal["noul", "choice", "score"])
Decision = _model("Decision", model=str, answers=_Dict[str, _Answer], usage=Usage, calibrated=bool)
Models = _model("Models", models=_List[_model("Model", name=str, description=str, release_date=str)])
