"""Read and write JSON so that a caller's numbers and strings pass through unchanged."""

import json
import math
import re
from collections.abc import Mapping
from itertools import accumulate
from json.encoder import encode_basestring
from typing import Any, NoReturn, Self

import orjson

from ranker.base.errors import InputError

# Python's own limit: turning more digits into an integer takes quadratic time.
_MOST_DIGITS = 4300
_NOT_A_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[^\[\]{}"]++', re.DOTALL)
_STEP = {"[": 1, "{": 1, "]": -1, "}": -1}
# Controls that JSON allows raw, characters that some readers take for line ends, and overrides of direction.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_SLIPS = (
    (("//", "/*", "#"), "a comment"),
    ("```", "a Markdown fence"),
    (("'", "“", "‘"), "quotes other than straight double ones"),
)
_OURS_TO_WRITE = orjson.OPT_PASSTHROUGH_DATACLASS | orjson.OPT_PASSTHROUGH_DATETIME | orjson.OPT_PASSTHROUGH_SUBCLASS


class JsonError(InputError):
    """Text is not valid JSON. `position` is where reading stopped, in characters."""

    def __init__(self, message: str, position: int = 0, *, cut_short: bool = False) -> None:
        super().__init__(message)
        self.position, self.cut_short = position, cut_short


class TypedNumber(float):
    """A number that Python would write another way than it was typed, such as 1.10, 1e400 or -0."""

    __slots__ = ("typed",)
    typed: str

    def __new__(cls, typed: str) -> Self:
        number = super().__new__(cls, typed)
        number.typed = typed
        return number

    def __reduce__(self) -> tuple[type[Self], tuple[str]]:
        return type(self), (self.typed,)

    def __str__(self) -> str:
        return self.typed


def loads(text: str | bytes, *, max_depth: int = 200) -> Any:
    """Return the value of a JSON text, or raise InputError naming the fault and its place."""
    if isinstance(text, bytes):
        try:
            text = text.decode()
        except UnicodeDecodeError as error:
            raise JsonError(f"the JSON is not UTF-8 at byte {error.start}; save it as UTF-8") from error
    if text.startswith("\ufeff"):
        text = " " + text[1:]
    if text.count("[") + text.count("{") > max_depth:
        brackets = _NOT_A_BRACKET.sub("", text)
        if max_depth + 1 in accumulate(map(_STEP.__getitem__, brackets)):
            raise InputError(f"the JSON is nested more than {max_depth} deep; flatten it or raise --maxJsonDepth")
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise JsonError(_explain(error), error.pos, cut_short=_is_cut_short(error)) from error
    except RecursionError as error:
        raise InputError("the JSON is nested too deeply to read; flatten it") from error


def dumps(value: Any, *, indent: bool = False) -> bytes:
    """Return the value as UTF-8 JSON, on one line unless `indent`, with no control character left raw."""
    try:
        try:
            _refuse_non_finite(value)
            options = _OURS_TO_WRITE | (orjson.OPT_INDENT_2 if indent else 0)
            data = orjson.dumps(value, default=_as_fragment, option=options)
            if data.isascii() and b"\x7f" not in data:
                return data
            text = data.decode()
        except TypeError:
            # orjson refuses lone surrogates, integers past 64 bits and deep nesting, all of them valid JSON.
            parts: list[str] = []
            _write(value, parts, "\n" if indent else "")
            text = "".join(parts)
    except RecursionError as error:
        raise InputError("a value holds itself or is nested too deeply to write as JSON; flatten it") from error
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text).encode()


def _float(typed: str) -> float:
    number = float(typed)
    # Writers differ in how they spell an exponent.
    return number if "e" not in typed and repr(number) == typed else TypedNumber(typed)


def _integer(typed: str) -> int | float:
    return TypedNumber(typed) if typed == "-0" or len(typed) > _MOST_DIGITS else int(typed)


def _constant(name: str) -> NoReturn:
    raise JsonError(f"{name} is not valid JSON; write null or a number in its place")


_DECODER = json.JSONDecoder(parse_float=_float, parse_int=_integer, parse_constant=_constant)


def _is_cut_short(error: json.JSONDecodeError) -> bool:
    rest = error.doc[error.pos :].rstrip()
    if error.msg.startswith("Invalid \\u"):
        return '"' not in rest
    inside_word = error.msg != "Extra data" and any(
        word.startswith(rest) for word in ("true", "false", "null", "-", ".")
    )
    return inside_word or error.msg.startswith("Unterminated")


def _explain(error: json.JSONDecodeError) -> str:
    place = f"line {error.lineno}, column {error.colno}" if "\n" in error.doc.strip() else f"column {error.colno}"
    if not error.doc.strip():
        return "the JSON is empty; give an object or an array"
    if _is_cut_short(error):
        return f"the JSON is cut short at {place}; supply the whole of it"
    fault, rest = error.msg.removesuffix(" at"), error.doc[error.pos : error.pos + 3]
    # Python 3.13 names this slip itself, and points at the comma where earlier versions point at the bracket.
    if "trailing comma" in fault or (rest.startswith(("]", "}")) and error.doc[: error.pos].rstrip().endswith(",")):
        fault = "a comma after the last item"
    elif fault.startswith("Expecting"):
        fault = next((slip for opening, slip in _SLIPS if rest.startswith(opening)), fault)
    return f"the JSON is malformed at {place} ({fault[0].lower()}{fault[1:]}); correct it there"


def _refuse_non_finite(value: Any) -> None:
    # orjson would write them as null.
    kind = type(value)
    if kind is dict or kind is list or kind is tuple:
        for item in value.values() if kind is dict else value:
            if type(item) is not str and type(item) is not int:
                _refuse_non_finite(item)
    elif kind is float and not math.isfinite(value):
        _scalar(value)


def _as_fragment(value: Any) -> orjson.Fragment:
    if not isinstance(value, TypedNumber):
        raise TypeError
    return orjson.Fragment(value.typed)


def _write(value: Any, parts: list[str], margin: str) -> None:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if not isinstance(value, Mapping | list | tuple):
        parts.append(_scalar(value))
        return
    named, inner = isinstance(value, Mapping), margin and margin + "  "
    parts.append("{" if named else "[")
    for place, item in enumerate(value):
        parts.append("," + inner if place else inner)
        if named:
            parts += encode_basestring(item if isinstance(item, str) else _scalar(item).strip('"')), ":"
            parts.append(" " if margin else "")
        _write(value[item] if named else item, parts, inner)
    parts += margin if value else "", "}" if named else "]"


def _scalar(value: Any) -> str:
    if isinstance(value, TypedNumber):
        return value.typed
    if isinstance(value, float) and not math.isfinite(value):
        raise InputError(f"{float(value)} cannot be written as JSON; use a finite number or null")
    try:
        return json.dumps(value.isoformat() if hasattr(value, "isoformat") else value, ensure_ascii=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"a value of type {type(value).__name__} cannot be written as JSON; convert it") from error
