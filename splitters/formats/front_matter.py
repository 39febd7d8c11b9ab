"""Read the YAML or TOML header of a Markdown file."""

import contextlib
import json
import math
import re
from typing import Any

from splitters.lines import with_line_feeds

_FENCED = re.compile(
    r"(?:[ \t]*+(?>\r\n?|\n))*+(---|\+\+\+)[ \t]*+(?>\r\n?|\n)(.*?)(?<=[\r\n])(?:\1|\.\.\.)[ \t]*+(?![^\r\n])", re.S
)
_KEY = re.compile(r"""(?:[\w$@][\w$@./:-]*(?: [\w-]+){0,2}|"[^"]*+"|'[^']*+')[ \t]*+(?::(?:\s|$)|=)""")
_MARGIN_LINE = re.compile(r"(?<![^\r\n])\S[^\r\n]*+")
_CONTINUATION = re.compile(r"#|- |-$|[\[\]{}]")
# The numbers that are written back as they were typed.
_KEEPS_SPELLING = re.compile(r"0|-?[1-9][0-9]{0,17}|(?=.{3,16}\Z)-?(?:0|[1-9][0-9]*+)\.(?:0|[0-9]*[1-9])")
#: Every block carries the metadata, so its size multiplies the output.
_MOST_CHARS = 16_384
_MOST_VALUES = 10_000
_MOST_DEPTH = 20


def read_front_matter(text: str, start: int) -> tuple[int, dict[str, Any] | None]:
    """Return where the front matter ends (`start` if there is none) and its values, safe for JSON.

    The values are None when the header cannot be parsed or is too large.
    """
    found = _FENCED.match(text, start)
    if not found:
        return start, {}
    lines = [line[0] for line in _MARGIN_LINE.finditer(found[2]) if not _CONTINUATION.match(line[0])]
    # Prose between two thematic breaks has the same outline.
    if not lines or not _KEY.match(lines[0]):
        return start, {}
    if len(found[2]) <= _MOST_CHARS:
        with contextlib.suppress(ValueError, RecursionError):
            values = _load(found[2], is_toml=found[1] == "+++")
            return (found.end(), values) if isinstance(values, dict) else (start, {})
    return (found.end(), None) if all(map(_KEY.match, lines)) else (start, {})


def _load(source: str, *, is_toml: bool) -> object:
    if is_toml:
        import tomllib

        return _json_safe(tomllib.loads(with_line_feeds(source)), 0)
    from splitters.yaml_values import YamlReader

    return YamlReader(typed=_typed, max_depth=_MOST_DEPTH, max_values=_MOST_VALUES).read(source)


def _typed(spelling: str) -> object:
    if spelling.lower() in ("true", "false"):
        return spelling.lower() == "true"
    return json.loads(spelling) if _KEEPS_SPELLING.fullmatch(spelling) else spelling


def _json_safe(value: object, depth: int) -> Any:
    if depth > _MOST_DEPTH:
        raise ValueError("the front matter is nested too deeply")
    if isinstance(value, dict):
        return {str(key): _json_safe(inner, depth + 1) for key, inner in value.items()}
    if isinstance(value, list):
        return [_json_safe(inner, depth + 1) for inner in value]
    if hasattr(value, "isoformat"):
        return value.isoformat()
    is_safe = (isinstance(value, int) and abs(value) < 2**63) or (isinstance(value, float) and math.isfinite(value))
    return value if is_safe else str(value)
