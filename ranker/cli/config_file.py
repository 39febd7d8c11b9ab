"""Read a config file, YAML or JSON, into JSON values."""

import re
from typing import Any

import yaml

from ranker.base.errors import InputError
from ranker.decisions.documents import read_json
from ranker.sources.decoding import decode
from ranker.sources.json_text import loads

_MOST_BYTES = 2**20
# Aliases can make a short file stand for billions of values.
_MOST_VALUES = 200_000
_JSON_SCALAR = re.compile(r"true|false|null|-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_OWN_TAGS = re.compile(r"tag:yaml\.org,2002:(str|null|bool|int|float|timestamp|value|merge|seq|map)")


def read_config(path: str) -> Any:
    """Return the file's content. Only what JSON spells the same way is not text, so `no` and `007` are."""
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
    # The parser's own messages quote the line, which may hold a key, so only its place is given.
    try:
        root = yaml.compose(text, yaml.SafeLoader)
        return None if root is None else _Reader(path).value(root)
    except (yaml.YAMLError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        mark = getattr(error, "problem_mark", None)
        place = f" at line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        raise InputError(f"{path} is not valid YAML{place}; correct it") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply, or holds itself; flatten it") from None


class _Reader:
    def __init__(self, path: str) -> None:
        self._path, self._values = path, 0

    def value(self, node: yaml.Node) -> Any:
        self._values += 1
        if self._values > _MOST_VALUES:
            raise self._fault(node, f"its aliases expand to over {_MOST_VALUES} values; use fewer")
        if not _OWN_TAGS.fullmatch(node.tag):
            raise self._fault(node, "a tag is not supported; remove it")
        if isinstance(node, yaml.SequenceNode):
            return [self.value(item) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node)
        if node.tag.endswith(":null"):
            return None
        return loads(node.value) if not node.tag.endswith(":str") and _JSON_SCALAR.fullmatch(node.value) else node.value

    def _mapping(self, node: yaml.MappingNode) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, item in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self._fault(key, "a name must be text; put it in quotes")
            if key.value in own:
                raise self._fault(key, f"the name {key.value!r:.60} is repeated; keep one")
            value = self.value(item)
            if not key.tag.endswith(":merge"):
                own[key.value] = value
                continue
            for inherited in value if isinstance(value, list) else [value]:
                if not isinstance(inherited, dict):
                    raise self._fault(key, "<< must name a mapping; correct it")
                merged = inherited | merged
        return merged | own

    def _fault(self, node: yaml.Node, fault: str) -> InputError:
        return InputError(f"in {self._path}, line {node.start_mark.line + 1}, {fault}")
