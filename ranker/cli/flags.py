"""Derive command-line flags from option dataclasses, and read them back as keyword arguments."""

import argparse
import dataclasses
from collections.abc import Collection, Iterable, Mapping
from typing import Any, TypeVar

from ranker.base.errors import InputError
from splitters.declared import accepted_types, declared, flag

T = TypeVar("T")
Parser = argparse.ArgumentParser

CONFIG_FILES = ("config.yaml", "config.yml", "config.json")


def add_flag(parser: Any, name: str, **settings: Any) -> None:
    """Add the flag for `name` in camel case, and with hyphens as a spelling that help does not list."""
    parser.add_argument(flag(name), dest=name, **settings)
    if "_" in name:
        hidden = settings | {"help": argparse.SUPPRESS, "default": argparse.SUPPRESS}
        parser.add_argument("--" + name.replace("_", "-"), dest=name, **hidden)


def add_options(
    parser: Parser, title: str, options: Any, *, without: Collection[str] = (), helps: Mapping[str, str] = {}
) -> None:
    """Add one flag for each field of an options dataclass. A flag that is not given sets nothing."""
    group = parser.add_argument_group(title)
    for name, field in declared(options).items():
        if name not in without:
            add_flag(group, name, default=argparse.SUPPRESS, **_settings(field, helps.get(name)))


def add_config(parser: Parser) -> None:
    """Add --config and --configFile. `from_config` will name what they have set."""
    group = parser.add_argument_group("config")
    add_flag(group, "config", metavar="SECTION", help="take what no flag sets from this section of the config file")
    add_flag(group, "config_file", metavar="FILE", help=f"the config file (default: {', '.join(CONFIG_FILES)}, here)")
    parser.set_defaults(from_config=None)


def keywords(arguments: argparse.Namespace, *options: Any) -> dict[str, Any]:
    """Return the flags that were given and belong to any of the options dataclasses."""
    names = declared(*options)
    given = {name: value for name, value in vars(arguments).items() if name in names}
    return {name: tuple(value) if isinstance(value, list) else value for name, value in given.items()}


def read(arguments: argparse.Namespace, options: type[T]) -> T:
    """Return an options dataclass with the flags that were given."""
    return options(**keywords(arguments, options))


def refuse(names: Iterable[str], reason: str) -> None:
    """Raise InputError for the first of some flags that would be ignored without a word."""
    for name in names:
        raise InputError(f"{flag(name)} {reason}")


def _settings(field: "dataclasses.Field[Any]", help: str | None) -> dict[str, Any]:
    kind = accepted_types(field)[0]
    rules = field.metadata
    if kind is bool:
        return {"action": "store_true", "help": help or rules["help"]}
    help = help or rules["help"] + ("" if field.default in (None, ()) else f" (default: {field.default})")
    metavar = rules["metavar"] or ("{" + ",".join(rules["choices"]) + "}" if rules["choices"] else "N")
    settings = {"help": help, "metavar": metavar, "type": kind if kind in (int, float) else str}
    return settings | {"action": "append"} if kind is tuple else settings
