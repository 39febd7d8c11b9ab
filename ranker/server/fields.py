"""What a request's JSON may hold. Its options are fields derived from their one declaration."""

import dataclasses
import re
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from ranker.pipeline.options import RankOptions, also_for
from ranker.serving.access import Refusal
from splitters.declared import accepted_types, declared, flag
from splitters.options import SplitOptions

# Free text could name a file or a model, so of that a request may set only the language.
SPLIT_FIELDS = tuple(
    name
    for name, field in declared(SplitOptions).items()
    if name == "language" or field.metadata["choices"] or accepted_types(field)[0] in (bool, int)
)
RANK_FIELDS = (*SPLIT_FIELDS, *also_for("request"))
#: No count in a request needs more, and Python's iterators refuse numbers past a machine word.
MOST = 2**31 - 1
#: Where a page of a list begins, and how long it is.
Start = Annotated[int, Field(ge=0, le=MOST)]
Count = Annotated[int, Field(ge=1, le=1000)]

_FLAGS = re.compile(rf"(?:{'|'.join(map(flag, RANK_FIELDS))})\b")
_MOST_FAULTS = 10
_REWORDED = {
    "extra_forbidden": "A request cannot set this; /openapi.json lists the fields",
    "model_type": "Input should be a JSON object",
}


class Body(BaseModel):
    """A JSON object whose values are never converted to another type."""

    model_config = ConfigDict(strict=True, hide_input_in_errors=True)


def with_options(base: type[Body], *names: str) -> Any:
    """Return a model that adds a camel-case field for each named option. Null stands for the operator's setting."""
    fields: dict[str, Any] = {name: _field(declared(SplitOptions, RankOptions)[name]) for name in names}
    return create_model("WithOptions", __base__=base, **fields)


def in_field_names(message: str) -> str:
    """Return one of the library's messages with the flags that are request fields written as fields."""
    return _FLAGS.sub(lambda match: match[0].removeprefix("--"), message)


def invalid(error: ValidationError) -> Refusal:
    """Return the refusal that says where a body breaks its model, and repeats none of its values."""
    faults = []
    for fault in error.errors(include_url=False, include_context=False, include_input=False)[:_MOST_FAULTS]:
        place = ["body", *(part[:60] if isinstance(part, str) else part for part in fault["loc"])]
        faults.append({"loc": place, "msg": _REWORDED.get(fault["type"], fault["msg"][:200]), "type": fault["type"]})
    return Refusal(422, f"{'.'.join(map(str, faults[0]['loc']))}: {faults[0]['msg']}", faults=faults)


def _field(field: "dataclasses.Field[Any]") -> tuple[Any, Any]:
    rules, kind = field.metadata, accepted_types(field)[0]
    most = MOST if kind is int and rules["most"] is None else rules["most"]
    if rules["choices"]:
        kind = Literal[tuple(rules["choices"])]
    elif kind is tuple:
        kind = list[str] | dict[str, Any]
    alias, help = flag(field.name).removeprefix("--"), in_field_names(rules["help"])
    return kind | None, Field(None, alias=alias, description=help, ge=rules["least"], le=most)
