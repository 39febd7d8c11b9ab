"""Fill in, from a section of a config file, whatever the command line did not set."""

import argparse
import difflib
import functools
import importlib
import logging
import os
import re
from collections.abc import Callable, Iterable
from typing import Any

from ranker.base.errors import InputError
from ranker.base.json_values import loads
from ranker.cli.flags import CONFIG_FILES, Parser
from ranker.cli.named_files import expanded, refuse_workbooks
from ranker.decisions.documents import read_json
from ranker.decisions.questions import as_text
from ranker.providers.options import FoundAddress
from ranker.sources.decoding import decode
from splitters.yaml_values import YamlError, YamlReader

_MOST_BYTES = 2**20
_JSON_SCALAR = re.compile(r"true|false|null|-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_ADDRESSES = ("base_url", "broker_url")
# Settings that take each other's place. One on the command line overrules all of its group in a file.
_ALTERNATIVES = (("paths", "text", "blocks", "index"), _ADDRESSES, ("state", "rows"))
_MAY_BE_MAPPINGS = ("questions", "options", "state", "blocks", "where")
_SWITCH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}

_log = logging.getLogger("ranker")


def apply_config(parser: Parser, arguments: argparse.Namespace) -> None:
    """Set each argument that was not given and that the chosen section holds."""
    refuse_workbooks(arguments)
    found = arguments.config_file is None
    path = next(filter(os.path.isfile, CONFIG_FILES), None) if found else arguments.config_file
    if path is None:
        raise InputError(
            f"--config needs a file, and this folder has no {' or '.join(CONFIG_FILES)}; pass --configFile"
        )
    actions, settings = _actions(parser), {}
    for key, value in _section(path, arguments.config).items():
        if (action := actions.get(_spelling(key))) is None:
            _pass_over(key, value, path, parser)
        elif value is not None or action.dest == "question":
            settings[action.dest] = _converted(action, "" if value is None else value, f"{key} in {path}")
    if "question" in settings:
        # With the question in the file, the first word on the command line is already an input.
        word = arguments.question
        if "paths" in arguments and word is not None and (word == "-" or os.path.exists(expanded(word)[0])):
            arguments.paths = [*expanded(word), *arguments.paths]
            arguments.question = None
        if arguments.question is None and not settings["question"].strip():
            raise InputError(f"the question in {path} is empty; write it there, in quotes if it starts with #")
    given = {name for name, value in vars(arguments).items() if not (value is None or value is False or value == [])}
    given |= {name for group in _ALTERNATIVES if given.intersection(group) for name in group}
    arguments.from_config = [name for name, value in settings.items() if name not in given and value is not None]
    for name in arguments.from_config:
        setattr(arguments, name, FoundAddress(settings[name]) if found and name in _ADDRESSES else settings[name])


def _content(path: str) -> Any:
    """Return the file's values. Only what JSON spells the same way is not text, so `no` and `007` are."""
    try:
        with open(path, "rb") as file:
            data = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read the config file {path} ({error.strerror}); check --configFile") from error
    if len(data) > _MOST_BYTES:
        raise InputError(f"the config file {path} is larger than 1 MiB; pass long texts as input instead")
    text = decode(data, path)
    if path.lower().endswith(".json"):
        return read_json(text, path)
    try:
        return YamlReader(typed=_typed, max_depth=200, max_values=200_000, refuses_repeats=True).read(text)
    except YamlError as error:
        raise InputError(f"{path} {error}") from None


def _typed(spelling: str) -> Any:
    return loads(spelling) if _JSON_SCALAR.fullmatch(spelling) else spelling


def _section(path: str, name: str | None) -> dict[str, Any]:
    content = _content(path)
    section = content.get("config") if isinstance(content, dict) else None
    if not isinstance(section, dict):
        raise InputError(f"{path} has no top-level `config` key with sections under it; add one")
    for step in () if name is None else [name] if name in section else name.split("/"):
        if not isinstance(section.get(step), dict):
            others = ", ".join(key for key, value in section.items() if isinstance(value, dict))
            remedy = f"choose from {others:.200}" if others else "add it under `config`"
            raise InputError(f"{path} has no section {name!r:.60}; {remedy}")
        section = section[step]
    return dict(section)


def _actions(parser: Parser) -> dict[str, argparse.Action]:
    return {_spelling(one.dest): one for one in parser._actions if one.dest not in ("help", "config", "config_file")}


def _spelling(key: str) -> str:
    return key.replace("-", "").replace("_", "").lower()


def _pass_over(key: str, value: Any, path: str, parser: Parser) -> None:
    """Allow a nested section, or a key that another command sharing the section takes. Refuse any other."""
    close = difflib.get_close_matches(_spelling(key), _MAY_BE_MAPPINGS, 1, 0.8)
    if command := _commands_by_key().get(_spelling(key)):
        _log.warning("%s in %s is for ranker %s, and is not used here", key, path, command)
    elif not _is_section(value, all if close else any):
        # "apiKey:sk-…" without its space is one long name, which must not be printed.
        remedy = f"did you mean {close[0]}?" if close else f"see {parser.prog} --help-all"
        raise InputError(f"{path} sets {re.split('[:= ]', key)[0]!r:.40}, which is not an option; {remedy}")
    elif close:
        _log.warning("%s in %s is taken for a section, and is not used; did you mean %s?", key, path, close[0])


def _is_section(value: Any, enough: Callable[[Iterable[bool]], bool]) -> bool:
    """Tell whether `value` is a mapping that is empty, or in which enough keys are options or sections."""
    if not isinstance(value, dict) or not value:
        return isinstance(value, dict)
    return enough(_spelling(key) in _commands_by_key() or _is_section(item, enough) for key, item in value.items())


@functools.cache
def _commands_by_key() -> dict[str, str]:
    commands: dict[str, str] = {}
    for command in ("rank", "run", "ask"):
        parser = Parser()
        importlib.import_module(f"ranker.cli.{command}").configure(parser)
        commands |= dict.fromkeys(_actions(parser), command)
    return commands


def _converted(action: argparse.Action, value: Any, what: str) -> Any:
    # These four hold JSON values, and their commands read them.
    if action.dest == "questions" or (action.dest == "options" and isinstance(value, dict)):
        return value
    if action.dest in ("options", "levels", "state"):
        return _listed(value)
    if action.nargs == 0:
        if as_text(value).lower() not in _SWITCH:
            raise InputError(f"{what} must be true or false")
        return action.const if _SWITCH[as_text(value).lower()] else None
    if action.nargs == "*" or isinstance(action, argparse._AppendAction):
        if isinstance(value, dict):
            return [f"{name}={as_text(item)}" for name, items in value.items() for item in _listed(items)]
        return [as_text(item) for item in _listed(value)]
    if isinstance(value, list | dict) and action.dest != "blocks":
        raise InputError(f"{what} must be a single value")
    try:
        return action.type(as_text(value)) if callable(action.type) else as_text(value)
    except ValueError:
        raise InputError(f"{what} must be {'a whole number' if action.type is int else 'a number'}") from None


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
