"""Declare an option once, as a dataclass field. Flags, keywords and request fields all derive from it."""

import dataclasses
import math
import types
import typing
from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")

_TYPE_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "text", tuple: "a list"}


def option(
    default: T,
    help: str,
    *,
    metavar: str | None = None,
    choices: Sequence[str] | None = None,
    least: float | None = None,
    most: float | None = None,
    secret: bool = False,
    also_for: Sequence[str] = (),
    not_for: Sequence[str] = (),
) -> T:
    """Return a dataclass field that carries its own help and bounds. A secret stays out of `repr`.

    `also_for` names further uses that take the option, such as "request", and `not_for` those that have no use for it.
    """
    about = {"help": help, "also_for": also_for, "not_for": not_for}
    rules = {"metavar": metavar, "choices": choices, "least": least, "most": most, "secret": secret}
    return dataclasses.field(default=default, repr=not secret, metadata=about | rules)


def declared(*groups: Any) -> "dict[str, dataclasses.Field[Any]]":
    """Return the options of some dataclasses, by name."""
    return {field.name: field for group in groups for field in dataclasses.fields(group)}


def flag(name: str) -> str:
    """Return the flag for an option's name: `max_block_chars` gives `--maxBlockChars`."""
    first, *rest = name.split("_")
    return "--" + first + "".join(word.capitalize() for word in rest)


@cache
def accepted_types(field: "dataclasses.Field[Any]") -> tuple[Any, ...]:
    """Return the classes that a field's annotation allows."""
    union = typing.get_origin(field.type) in (types.UnionType, typing.Union)
    members = typing.get_args(field.type) if union else (field.type,)
    return tuple(typing.get_origin(member) or member for member in members)


def first_fault(options: Any) -> str | None:
    """Return a sentence about the first field of a dataclass that breaks its declared type or bounds."""
    for field in dataclasses.fields(options):
        value, accepted, rules = getattr(options, field.name), accepted_types(field), field.metadata
        if Any in accepted or (value is None and types.NoneType in accepted):
            continue
        name, shown = flag(field.name), "the value given" if rules["secret"] else f"{value!r:.60}"
        if not _is_one_of(value, accepted):
            return f"{name} must be {_TYPE_NAMES.get(accepted[0], 'a path')}, not {shown}"
        if rules["choices"] and value not in rules["choices"]:
            return f"{name} cannot be {shown}; choose from {', '.join(rules['choices'])}"
        if rules["least"] is not None and value < rules["least"]:
            return f"{name} must be at least {rules['least']}, not {shown}"
        if rules["most"] is not None and value > rules["most"]:
            return f"{name} must be at most {rules['most']}, not {shown}"
    return None


def _is_one_of(value: object, accepted: tuple[Any, ...]) -> bool:
    if isinstance(value, bool):
        return bool in accepted
    if isinstance(value, int) and float in accepted:
        return True
    return isinstance(value, accepted) and not (isinstance(value, float) and not math.isfinite(value))
