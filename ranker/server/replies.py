"""The replies' shapes, for the OpenAPI document. Ours follow from their dataclasses, and the tests compare the two."""

import dataclasses
import functools
import operator
import types
import typing
from typing import Any, Literal

from pydantic import ConfigDict, create_model

from ranker.base.judgment import Scale
from ranker.base.verdict import Verdict
from splitters.block import Block, Skipped, Unread
from splitters.declared import flag

_PLACED = dict.fromkeys(("offset", "start", "end", "line", "endLine"), int)
_OPTIONAL = (str | None, None)
# mypy takes whatever stands in brackets for a type, and these are made at run time.
_List: Any = list
_Dict: Any = dict


def _model(title: str, /, **fields: Any) -> Any:
    """Return an object's shape, which admits further fields. A field is a type, or a type and a default."""
    given: dict[str, Any] = {name: kind if isinstance(kind, tuple) else (kind, ...) for name, kind in fields.items()}
    return create_model(title, __config__=ConfigDict(extra="allow"), **given)


_GIVEN = _model("GivenBlock", id=str | float, text=str)


@functools.cache
def shape(kind: Any) -> Any:
    """Return the type of a value's JSON form. A caller's own block may stand for any of ours."""
    origin, members = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return functools.reduce(operator.or_, map(shape, members))
    if origin in (tuple, list):
        return _List[shape(members[0])]
    if not (isinstance(kind, type) and dataclasses.is_dataclass(kind)):
        return kind
    hints, fields = typing.get_type_hints(kind), {}
    if issubclass(kind, Block):
        own: dict[str, Any] = {name: hints[name] for name in ("score", "verdict", "probabilities") if name in hints}
        own |= {"span": (shape(hints["span"]), None)} if "span" in hints else {}
        own |= dict.fromkeys(("heading", "url", "source", "anchor", "link"), _OPTIONAL)
        return _model(kind.__name__, id=str, text=str, **_PLACED, kind=str, pointer=bool, digest=str, **own) | _GIVEN
    for field in dataclasses.fields(kind):
        # `usage` is spelt as services spell it.
        name = field.name if kind.__name__ == "Usage" else flag(field.name).removeprefix("--")
        fields[name] = (shape(hints[field.name]), ... if field.default is dataclasses.MISSING else None)
    return _model(kind.__name__, **fields)


_UNREAD = {"unread": (_List[shape(Unread)], None)}
Split = _model("Split", blocks=_List[shape(Block)], skipped=int, skippedSpans=_List[shape(Skipped)], **_UNREAD)
Support = _model("Support", supported=float, counts=dict[str, int], claims=_List[shape(Verdict)], **_UNREAD)
Info = _model(
    "Info", version=str, provider=str, model=str | None, index=bool, maxBodyBytes=int, maxBlocks=int, maxJudged=int
)
Status = _model("Status", status=Literal["ok"])
Error = _model("Error", message=str, detail=list[dict[str, Any]] | dict[str, str])

_Place = _model("RerankResult", index=int, relevance_score=float, document=(dict[str, Any], None))
Reranking = _model("Reranking", id=str, results=_List[_Place], meta=dict, model=str, scale=Scale, answered=float | None)

_NUMBERS = dict.fromkeys(("noul", "score", "confidence"), (float, None))
_MAPS = {"probabilities": (dict[str, float], None), "legend": (dict[str, Any], None)}
_Answer = _model("Answer", type=Literal["noul", "choice", "score"], choice=_OPTIONAL, **_NUMBERS, **_MAPS)
Decision = _model("Decision", model=str, answers=_Dict[str, _Answer], usage=dict[str, int], calibrated=bool)
Models = _model("Models", models=_List[_model("Model", name=str, description=str, release_date=str)])
