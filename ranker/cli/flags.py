"""Derive command-line flags from option dataclasses, and read them back as keyword arguments."""

import argparse
import dataclasses
from collections.abc import Collection
from typing import Any

from splitters.declared import accepted_types, flag

Parser = argparse.ArgumentParser


def add_flag(parser: Any, name: str, **settings: Any) -> None:
    """Add the flag for `name` in camel case, and with hyphens as a spelling that help does not list."""
    parser.add_argument(flag(name), dest=name, **settings)
    if "_" in name:
        hidden = settings | {"help": argparse.SUPPRESS, "default": argparse.SUPPRESS}
        parser.add_argument("--" + name.replace("_", "-"), dest=name, **hidden)


def add_options(parser: Parser, title: str, options: Any, *, without: Collection[str] = ()) -> None:
    """Add one flag for each field of an options dataclass. A flag that is not given sets nothing."""
    group = parser.add_argument_group(title)
    for field in dataclasses.fields(options):
        if field.name not in without:
            add_flag(group, field.name, default=argparse.SUPPRESS, **_settings(field))


def keywords(arguments: argparse.Namespace, *options: Any) -> dict[str, Any]:
    """Return the flags that were given and belong to any of the options dataclasses."""
    names = {field.name for group in options for field in dataclasses.fields(group)}
    given = {name: value for name, value in vars(arguments).items() if name in names}
    return {name: tuple(value) if isinstance(value, list) else value for name, value in given.items()}


def _settings(field: "dataclasses.Field[Any]") -> dict[str, Any]:
    kind, help = accepted_types(field)[0], field.metadata["help"]
    if kind is bool:
        return {"action": "store_true", "help": help}
    if field.default not in (None, ()):
        help += f" (default: {field.default})"
    choices = field.metadata["choices"]
    metavar = field.metadata["metavar"] or ("{" + ",".join(choices) + "}" if choices else "N")
    settings = {"help": help, "metavar": metavar, "type": kind if kind in (int, float) else str}
    return settings | {"action": "append"} if kind is tuple else settings
