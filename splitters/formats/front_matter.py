"""Read the YAML or TOML header of a Markdown file."""

import contextlib
import math
import re
from functools import cache
from typing import Any

from splitters.lines import with_line_feeds

_FENCED = re.compile(
    r"(?:[ \t]*+(?>\r\n?|\n))*+(---|\+\+\+)[ \t]*+(?>\r\n?|\n)(.*?)(?<=[\r\n])(?:\1|\.\.\.)[ \t]*+(?![^\r\n])", re.S
)
_KEY = re.compile(r"""(?:[\w$@][\w$@./:-]*(?: [\w-]+){0,2}|"[^"]*+"|'[^']*+')[ \t]*+(?::(?:\s|$)|=)""")
_MARGIN_LINE = re.compile(r"(?<![^\r\n])\S[^\r\n]*+")
_CONTINUATION = re.compile(r"#|- |-$|[\[\]{}]")
_PLAIN_VALUES = {
    "null": "~|null|Null|NULL|",
    "bool": "true|True|TRUE|false|False|FALSE",
    "int": r"0|-?[1-9][0-9]{0,17}",
    "float": r"(?=.{3,16}\Z)-?(?:0|[1-9][0-9]*+)\.(?:0|[0-9]*[1-9])",
    "merge": "<<",
}
#: Every block carries the metadata, so its size multiplies the output.
_MOST_CHARS = 16_384
#: Each alias can double the value, so a few dozen would fill the memory.
_MOST_ALIASES = 12
_MOST_DEPTH = 20


def read_front_matter(text: str, start: int) -> tuple[int, dict[str, Any] | None]:
    """Return where the front matter ends (`start` if there is none) and its values, safe for JSON.

    The values are None when the header cannot be parsed or is too large.
    """
    found = _FENCED.match(text, start)
    if not found:
        return start, {}
    lines = [line[0] for line in _MARGIN_LINE.finditer(found[2]) if not _CONTINUATION.match(line[0])]
    is_toml = found[1] == "+++"
    # Prose between two thematic breaks has the same outline.
    if not lines or not _KEY.match(lines[0]):
        return start, {}
    if len(found[2]) <= _MOST_CHARS:
        with contextlib.suppress(ValueError, RecursionError):
            values = _json_safe(_load_toml(found[2]) if is_toml else _load_yaml(found[2]), 0)
            return (found.end(), values) if isinstance(values, dict) else (start, {})
    return (found.end(), None) if all(map(_KEY.match, lines)) else (start, {})


def _load_toml(source: str) -> object:
    import tomllib

    return tomllib.loads(with_line_feeds(source))


def _load_yaml(source: str) -> object:
    import yaml

    loader = _yaml_loader()
    try:
        depth = aliases = 0
        for event in yaml.parse(source, loader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            aliases += isinstance(event, yaml.AliasEvent)
            if depth > _MOST_DEPTH or aliases > _MOST_ALIASES:
                raise ValueError("the front matter is nested too deeply")
        return yaml.load(source, loader)
    # A wrong tag, as in `!!bool maybe`, escapes PyYAML as one of the built-in errors.
    except (yaml.YAMLError, LookupError, AttributeError, TypeError, OverflowError) as error:
        raise ValueError("the front matter is not YAML") from error


@cache
def _yaml_loader() -> Any:
    """Return a loader that keeps values as typed. PyYAML's reads `No` as false, `0123` as 83 and `12:30` as 750."""
    import yaml

    base = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    loader: Any = type("Loader", (base,), {"yaml_implicit_resolvers": {}})
    for kind, pattern in _PLAIN_VALUES.items():
        loader.add_implicit_resolver(f"tag:yaml.org,2002:{kind}", re.compile(rf"(?:{pattern})\Z"), None)
    return loader


def _json_safe(value: object, depth: int) -> Any:
    if depth > _MOST_DEPTH:
        raise ValueError("the front matter is nested too deeply")
    if isinstance(value, dict):
        return {str(key): _json_safe(inner, depth + 1) for key, inner in value.items()}
    if isinstance(value, list | tuple | set):
        members = sorted(value, key=str) if isinstance(value, set) else value
        return [_json_safe(inner, depth + 1) for inner in members]
    if hasattr(value, "isoformat"):
        return value.isoformat()
    is_safe = (isinstance(value, int) and abs(value) < 2**63) or (isinstance(value, float) and math.isfinite(value))
    return value if value is None or is_safe else str(value)
