"""The options that a request may set, as fields derived from their one declaration."""

import dataclasses
import re
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, create_model

from ranker.pipeline.options import RANKING_ONLY, RankOptions, also_for
from splitters.declared import accepted_types, declared, flag
from splitters.options import SplitOptions

_DECLARED = declared(SplitOptions, RankOptions)
# Free text could name a file or a model, so of that a request may set only the language.
SPLIT_FIELDS = tuple(
    name
    for name, field in declared(SplitOptions).items()
    if name == "language" or field.metadata["choices"] or accepted_types(field)[0] in (bool, int)
)
RANK_FIELDS = (*SPLIT_FIELDS, *also_for("request"))
CHECK_FIELDS = tuple(name for name in RANK_FIELDS if name not in RANKING_ONLY)

#: No count in a request needs more, and Python's iterators refuse numbers past a machine word.
MOST = 2**31 - 1

_FLAGS = re.compile(rf"(?:{'|'.join(map(flag, RANK_FIELDS))})\b")


class Body(BaseModel):
    """A JSON object whose values are never converted to another type."""

    model_config = ConfigDict(strict=True, hide_input_in_errors=True)


def option_fields(title: str, names: tuple[str, ...]) -> Any:
    """Return a model with a camel-case field for each named option. Null stands for the operator's setting."""
    fields: dict[str, Any] = {name: _field(_DECLARED[name]) for name in names}
    return create_model(title, __base__=Body, **fields)


def given_options(body: BaseModel) -> dict[str, Any]:
    """Return the options that a request set, as keyword arguments."""
    return {name: value for name, value in body if name in RANK_FIELDS and value is not None}


def in_field_names(message: str) -> str:
    """Return one of the library's messages with the flags that are request fields written as fields."""
    return _FLAGS.sub(lambda match: match[0].removeprefix("--"), message)


def _field(field: "dataclasses.Field[Any]") -> tuple[Any, Any]:
    rules, kind = field.metadata, accepted_types(field)[0]
    most = MOST if kind is int and rules["most"] is None else rules["most"]
    if rules["choices"]:
        kind = Literal[tuple(rules["choices"])]
    elif kind is tuple:
        kind = list[str] | dict[str, Any]
    alias, help = flag(field.name).removeprefix("--"), in_field_names(rules["help"])
    return kind | None, Field(None, alias=alias, description=help, ge=rules["least"], le=most)
