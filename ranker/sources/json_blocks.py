"""Recognise a JSON array or JSON Lines of blocks, and tell them from text that only starts like one."""

import re
from typing import Any

from ranker.base.errors import InputError
from ranker.base.json_values import JsonError, loads
from splitters.lines import LINE_END

JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")

_FIRST = re.compile(r"[\s\ufeff]*+([^\r\n]*+)")
_ARRAY_OF_OBJECTS = re.compile(r"""\[\s*+\{\s*+(?:["'“]|\w++\s*+:\s*+["'])""")
_ARRAY_OF_STRINGS = re.compile(r'\[\s*+"(?:[^"\\]++|\\.)*+"\s*+[,"]')
_BLOCK_OBJECT = re.compile(r'\{\s*+".*?(?<=")text"\s*+:')

#: A block as the caller wrote it, and where it stood, for messages.
Placed = tuple[str, Any]


def json_blocks(text: str, name: str, *, expected: bool, max_depth: int) -> list[Placed] | None:
    """Return the blocks that `text` holds, or None when it is ordinary text and blocks are not `expected`."""
    first = _FIRST.match(text)
    line, start = (first[1], first.start(1)) if first else ("", 0)
    suffix = name.lower().removesuffix(".gz")
    if suffix.endswith(JSON_LINES_SUFFIXES):
        expected = True
    if line.startswith("["):
        return _array(text, start, name, expected or suffix.endswith(".json"), max_depth)
    if expected or _opens_json_lines(line, text[start + len(line) :], max_depth):
        return _lines(text, name, max_depth)
    if suffix.endswith(".json") and line.startswith(("//", "/*", "#", "```")):
        parse_line(line, name, max_depth)
    return None


def parse_line(line: str, place: str, max_depth: int) -> Any:
    """Return the value on one line of JSON Lines. An error starts with `place`."""
    try:
        return loads(line, max_depth=max_depth)
    except InputError as error:
        if line.strip() == "{":
            raise InputError(f"{place}: an object spans lines; give a JSON array, or one object a line") from error
        raise InputError(f"{place}: {error}") from error


def is_blank(line: str) -> bool:
    """Tell whether a line holds only white space, a byte-order mark or the end-of-file mark of DOS."""
    return not line.strip().strip("\ufeff\x1a")


def _array(text: str, start: int, name: str, expected: bool, max_depth: int) -> list[Placed] | None:
    try:
        items = loads(text.rstrip().removesuffix("\x1a"), max_depth=max_depth)
    except InputError as error:
        if expected or _was_meant_as_json(text, start, error):
            raise InputError(f"{name}: {error}, or give --inputFormat markdown to read it as text") from error
        return None
    return [(f"{name}, block {number}", item) for number, item in enumerate(items, 1)]


def _was_meant_as_json(text: str, start: int, error: InputError) -> bool:
    if _ARRAY_OF_OBJECTS.match(text, start):
        return True
    if not isinstance(error, JsonError):
        return text[start + 1 :].lstrip("[ \t\r\n")[:1] in ("", "]", '"', "{") or text.startswith("[[[", start)
    if error.cut_short:
        return True
    # `["a", "b",]` is a slip, whereas `["a", "b"] is a list` is prose.
    unclosed = not text[: error.position].rstrip().endswith("]")
    return unclosed and bool(_ARRAY_OF_STRINGS.match(text, start))


def _opens_json_lines(line: str, rest: str, max_depth: int) -> bool:
    if not _BLOCK_OBJECT.match(line):
        return False
    # A JSON example followed by prose is text, and so is a payload with a "text" somewhere inside it.
    following = rest.lstrip()[:1]
    try:
        return "text" in loads(line, max_depth=max_depth) and following in ("", "{", '"', "\x1a", "\ufeff")
    except InputError as error:
        cut_short = isinstance(error, JsonError) and error.cut_short
        return following == "{" or (cut_short and not following and line.startswith(('{"text"', '{"id"')))


def _lines(text: str, name: str, max_depth: int) -> list[Placed]:
    lines = enumerate(LINE_END.split(text), 1)
    placed = ((f"{name}, line {number}", line) for number, line in lines if not is_blank(line))
    return [(place, parse_line(line, place, max_depth)) for place, line in placed]
