"""The OpenAPI document. Each route's part follows from its function: the docstring, the `body` and what it returns."""

import dataclasses
import functools
import operator
import types
import typing
from collections.abc import Callable, Collection, Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, TypeAdapter, create_model

from ranker.server.native import VERSION
from splitters import Block, split
from splitters.declared import flag

_ERROR = {"content": {"application/json": {"schema": {"type": "object", "required": ["message", "detail"]}}}}
_ERRORS = {
    "4XX": _ERROR | {"description": "The request was refused. 413 and 429 come with Retry-After."},
    "5XX": _ERROR | {"description": "The server or its provider failed, or is not ready."},
}


class GivenBlock(BaseModel, extra="allow"):
    """A caller's own block, whose other fields come back untouched."""

    id: str | float
    text: str


def document(routes: Mapping[str, Callable[..., Any]], keyed: Collection[str]) -> dict[str, Any]:
    """Return the document. `keyed` are the paths that need the server's key."""
    kinds = {kind for answer in routes.values() for name, kind in answer.__annotations__.items() if name != "service"}
    wanted: list[Any] = [(kind, "validation", TypeAdapter(shape(kind))) for kind in kinds]
    schemas, shared = TypeAdapter.json_schemas(wanted, ref_template="#/components/schemas/{model}")
    contents = {kind: {"content": {"application/json": {"schema": schema}}} for (kind, _), schema in schemas.items()}
    paths = {}
    for path, answer in routes.items():
        responses = {"200": contents[answer.__annotations__["return"]] | {"description": "The answer."}, **_ERRORS}
        operation: dict[str, Any] = {"summary": answer.__doc__, "operationId": path[1:].replace("/", "_")}
        if path in keyed:
            operation["security"] = [{"HTTPBearer": []}]
        if body := answer.__annotations__.get("body"):
            operation["requestBody"] = {"required": True, **contents[body]}
        paths[path] = {"post" if body else "get": operation | {"responses": responses}}
    parts = {"schemas": shared["$defs"], "securitySchemes": {"HTTPBearer": {"type": "http", "scheme": "bearer"}}}
    return {"openapi": "3.1.0", "info": {"title": "noulrank", "version": VERSION}, "paths": paths, "components": parts}


@functools.cache
def shape(kind: Any) -> Any:
    """Return the type of a value's JSON form, which admits further fields."""
    origin, members = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return functools.reduce(operator.or_, map(shape, members))
    if origin is tuple:
        return types.GenericAlias(list, shape(members[0]))
    if not (isinstance(kind, type) and dataclasses.is_dataclass(kind)):
        return kind
    hints, fields = typing.get_type_hints(kind), dict[str, Any]()
    if is_block := issubclass(kind, Block):
        # Much of a block is only for judges to read, so its JSON form goes by one that is made here.
        sample = dataclasses.replace(split("# [a](b)")[0], source="a", link="a", page=1, place="a")
        fields = {name: (type(value), None) for name, value in sample.to_dict().items()}
    for field in dataclasses.fields(kind):
        if not is_block or field.name in ("score", "verdict", "probabilities", "span"):
            # `usage` is spelt as services spell it.
            name = field.name if kind.__name__ == "Usage" else flag(field.name).removeprefix("--")
            fields[name] = (shape(hints[field.name]), ... if field.default is dataclasses.MISSING else None)
    model = create_model(kind.__name__, __config__=ConfigDict(extra="allow"), **fields)
    return model | GivenBlock if is_block else model
