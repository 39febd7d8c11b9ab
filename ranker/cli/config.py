"""Fill in, from a section of a config file, whatever the command line did not set."""

import argparse
import difflib
import functools
import importlib
import logging
import os
from collections.abc import Callable, Iterable
from typing import Any

from ranker.base.errors import InputError
from ranker.cli.flags import Parser, add_flag
from ranker.cli.named_files import expanded, refuse_workbooks
from ranker.decisions.questions import as_text
from ranker.providers.options import FoundAddress

_FILES = ("config.yaml", "config.yml", "config.json")
_COMMANDS = ("ask", "run", "rank")
# Settings that take each other's place. One on the command line overrules all of its group in a file.
_ALTERNATIVES = (("paths", "text", "blocks", "index"), ("base_url", "broker_url"), ("state", "rows"))
_ADDRESSES = ("base_url", "broker_url")
# These hold JSON values, and their commands read them.
_STRUCTURED = ("questions", "options", "levels", "state")
_MAY_BE_MAPPINGS = ("questions", "options", "state", "blocks", "where")
_SWITCH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def add_config(parser: Parser) -> None:
    """Add --config and --configFile."""
    group = parser.add_argument_group("config")
    add_flag(group, "config", metavar="SECTION", help="take what no flag sets from this section of the config file")
    add_flag(group, "config_file", metavar="FILE", help=f"the config file (default: {', '.join(_FILES)}, here)")


def apply_config(parser: Parser, arguments: argparse.Namespace) -> None:
    """Set each argument that was not given and that the chosen section holds. With neither flag, do nothing."""
    if arguments.config is None and arguments.config_file is None:
        return
    found = arguments.config_file is None
    path = _found_file() if found else arguments.config_file
    actions, settings = _actions(parser), {}
    for key, value in _section(path, arguments.config).items():
        action = actions.get(_spelling(key))
        if action is None:
            _pass_over(key, value, path, parser)
        elif action.dest == "question":
            settings["question"] = _converted(action, "" if value is None else value, f"{key} in {path}")
        elif value is not None:
            settings[action.dest] = _converted(action, value, f"{key} in {path}")
    if "question" in settings and _is_path(getattr(arguments, "question", None)) and "paths" in arguments:
        # With the question in the file, the first word on the command line is already an input.
        arguments.paths, arguments.question = [*expanded(arguments.question), *arguments.paths], None
    if "question" in settings and arguments.question is None and not settings["question"].strip():
        raise InputError(f"the question in {path} is empty; write it there, in quotes if it starts with #")
    given = {name for name, value in vars(arguments).items() if not (value is None or value is False or value == [])}
    given |= {name for group in _ALTERNATIVES if given.intersection(group) for name in group}
    for name, value in settings.items():
        if name not in given:
            setattr(arguments, name, FoundAddress(value) if found and name in _ADDRESSES else value)
    refuse_workbooks(arguments)


def _found_file() -> str:
    for name in _FILES:
        if os.path.isfile(name):
            return name
    raise InputError(f"--config needs a file, and this folder has no {' or '.join(_FILES)}; pass --configFile")


def _section(path: str, name: str | None) -> dict[str, Any]:
    from ranker.cli.config_file import read_config

    content = read_config(path)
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
    own = ("help", "config", "config_file")
    return {_spelling(action.dest): action for action in parser._actions if action.dest not in own}


def _spelling(key: str) -> str:
    return key.replace("-", "").replace("_", "").lower()


def _pass_over(key: str, value: Any, path: str, parser: Parser) -> None:
    """Allow a nested section, or a key that another command sharing the section takes. Refuse any other."""
    log = logging.getLogger("ranker")
    if command := _commands_by_key().get(_spelling(key)):
        log.warning("%s in %s is for ranker %s, and is not used here", key, path, command)
        return
    close = difflib.get_close_matches(_spelling(key), _MAY_BE_MAPPINGS, 1, 0.8)
    if _is_section(value, all if close else any):
        if close:
            log.warning("%s in %s is taken for a section, and is not used; did you mean %s?", key, path, close[0])
        return
    # "apiKey:sk-…" without its space is one long name, which must not be printed.
    name = key.partition(":")[0].partition("=")[0].partition(" ")[0]
    remedy = f"did you mean {close[0]}?" if close else f"see {parser.prog} --help-all"
    raise InputError(f"{path} sets {name!r:.40}, which is not an option; {remedy}")


def _is_section(value: Any, enough: Callable[[Iterable[bool]], bool]) -> bool:
    """Tell whether `value` is a mapping that is empty, or in which enough keys are options or sections."""
    return isinstance(value, dict) and (
        not value
        or enough(_spelling(key) in _commands_by_key() or _is_section(item, enough) for key, item in value.items())
    )


@functools.cache
def _commands_by_key() -> dict[str, str]:
    commands: dict[str, str] = {}
    for command in _COMMANDS:
        parser = Parser()
        importlib.import_module(f"ranker.cli.{command}").configure(parser)
        commands = dict.fromkeys(_actions(parser), command) | commands
    return commands


def _converted(action: argparse.Action, value: Any, what: str) -> Any:
    if action.dest == "questions":
        return {name: _with_typed_options(form) for name, form in value.items()} if isinstance(value, dict) else value
    if action.dest in _STRUCTURED:
        return value if isinstance(value, list) or (action.dest == "options" and isinstance(value, dict)) else [value]
    if action.nargs == 0:
        if as_text(value).lower() not in _SWITCH:
            raise InputError(f"{what} must be true or false")
        return _SWITCH[as_text(value).lower()]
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


def typed_options(given: list[Any] | dict[str, Any]) -> list[dict[str, Any]]:
    """Return each option as its name and description, from `name=description` entries or from mappings."""
    if isinstance(given, dict):
        return [{"name": name, "description": description} for name, description in given.items()]
    options = []
    for entry in given:
        if not isinstance(entry, dict):
            name, _, description = as_text(entry).partition("=")
            options.append({"name": name.strip(), "description": description})
        elif "name" in entry:
            options.append(entry | {"name": as_text(entry["name"])})
        else:
            options += typed_options(entry)
    return options


def _with_typed_options(question: Any) -> Any:
    """Return a question whose list of options is read as that of `ask` is."""
    if not isinstance(question, dict) or question.get("type") != "choice":
        return question
    listed = (name for name in ("options", "criteria") if isinstance(question.get(name), list))
    return question | {name: typed_options(question[name]) for name in listed}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _is_path(word: str | None) -> bool:
    return word is not None and (word == "-" or os.path.exists(expanded(word)[0]))
