"""Read YAML into JSON's values, as it was typed. PyYAML's own reading makes `No` false, `0123` 83 and `12:30` 750."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import yaml

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_OWN_TAGS = re.compile(r"tag:yaml\.org,2002:(str|null|bool|int|float|timestamp|value|merge|seq|map)")
#: A long text counts as several values.
_VALUE_CHARS = 50


class YamlError(ValueError):
    """What is wrong, as it would follow the source's name. It never quotes a value, which may be a key."""


@dataclass(slots=True, kw_only=True)
class YamlReader:
    """Reads one source, with its anchors and `<<`."""

    #: Gives the value of what YAML would take for a boolean, a number or a date, from its spelling.
    typed: Callable[[str], Any]
    max_depth: int
    #: Aliases can make a short source stand for billions of values.
    max_values: int
    refuses_repeats: bool = False
    _values: int = 0

    def read(self, source: str) -> Any:
        try:
            depth = 0
            # libyaml would overflow the stack.
            for event in yaml.parse(source, _LOADER):
                depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
                self._check_depth(depth)
            root = yaml.compose(source, _LOADER)
        except (yaml.YAMLError, UnicodeError) as error:
            mark = getattr(error, "problem_mark", None)
            place = f" at line {mark.line + 1}, column {mark.column + 1}" if mark else ""
            raise YamlError(f"is not valid YAML{place}; correct it") from None
        return None if root is None else self._value(root, 0)

    def _check_depth(self, depth: int) -> None:
        if depth > self.max_depth:
            raise YamlError("is nested too deeply, or holds itself; flatten it")

    def _value(self, node: yaml.Node, depth: int) -> Any:
        self._check_depth(depth)
        self._values += 1 + len(node.value) // _VALUE_CHARS
        if self._values > self.max_values:
            raise _fault(node, f"its aliases expand to over {self.max_values} values; use fewer")
        if not _OWN_TAGS.fullmatch(node.tag):
            raise _fault(node, "a tag is not supported; remove it")
        if isinstance(node, yaml.SequenceNode):
            return [self._value(item, depth + 1) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, depth + 1)
        if node.tag.endswith(":null"):
            return None
        return node.value if node.tag.endswith(":str") else self.typed(node.value)

    def _mapping(self, node: yaml.MappingNode, depth: int) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, item in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _fault(key, "a name must be text; put it in quotes")
            if self.refuses_repeats and key.value in own:
                raise _fault(key, f"the name {key.value!r:.60} is repeated; keep one")
            self._values += len(key.value) // _VALUE_CHARS
            value = self._value(item, depth)
            if not key.tag.endswith(":merge"):
                own[key.value] = value
                continue
            for inherited in value if isinstance(value, list) else [value]:
                if not isinstance(inherited, dict):
                    raise _fault(key, "<< must name a mapping; correct it")
                merged = inherited | merged
        return merged | own


def _fault(node: yaml.Node, fault: str) -> YamlError:
    return YamlError(f"cannot be read at line {node.start_mark.line + 1}: {fault}")
