"""Read and write JSON so that a caller's numbers and strings come back as they were given."""

import json
import os
import re
from collections.abc import Mapping
from itertools import accumulate
from typing import Any, NoReturn, Self

import orjson

from ranker.base.errors import InputError

# Python's own limit: turning more digits into an integer takes quadratic time.
_MOST_DIGITS = 4300
_NOT_A_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[^\[\]{}"]++', re.DOTALL)
_STEP = {"[": 1, "{": 1, "]": -1, "}": -1}
# What is left unread of a text that ends between values, or inside a word, a number or an escape.
_LAST_WORD = re.compile(r"(?:tr?u?|fa?l?s?|nu?l?|[-.]|(?<=\\)u[0-9a-fA-F]{0,4})?\s*")
# Controls that JSON allows raw, characters that some readers take for line ends, and overrides of direction.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# The encoder has no hook for numbers, so a typed one passes as a string between marks that no text can guess.
_MARK = os.urandom(16).hex()
_PLAIN_ONLY = orjson.OPT_PASSTHROUGH_DATACLASS | orjson.OPT_PASSTHROUGH_DATETIME | orjson.OPT_PASSTHROUGH_SUBCLASS


class JsonError(InputError):
    """Text is not valid JSON. `position` is where reading stopped, in characters."""

    def __init__(self, message: str, position: int = 0, *, cut_short: bool = False) -> None:
        super().__init__(message)
        self.position, self.cut_short = position, cut_short


class TypedNumber(float):
    """A number that Python would write another way than it was typed, such as 1.10, 1e400 or -0."""

    typed: str

    def __new__(cls, typed: str) -> Self:
        number = super().__new__(cls, typed)
        number.typed = typed
        return number

    def __str__(self) -> str:
        return self.typed


def loads(text: str | bytes, *, max_depth: int = 200) -> Any:
    """Return the value of a JSON text, or raise InputError naming the fault and its place."""
    try:
        text = text.decode("utf-8-sig") if isinstance(text, bytes) else text.removeprefix("\ufeff")
        might_be_deep = text.count("[") + text.count("{") > max_depth
        if might_be_deep and max_depth + 1 in accumulate(map(_STEP.__getitem__, _NOT_A_BRACKET.sub("", text))):
            raise InputError(f"the JSON is nested more than {max_depth} deep; flatten it or raise --maxJsonDepth")
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        at_end = error.msg != "Extra data" and _LAST_WORD.fullmatch(error.doc, error.pos)
        cut_short = bool(at_end) or error.msg.startswith("Unterminated")
        place = f"line {error.lineno}, column {error.colno}" if "\n" in error.doc.strip() else f"column {error.colno}"
        fault = f"cut short at {place}" if cut_short else f"malformed at {place} ({error.msg.removesuffix(' at')})"
        message = f"the JSON is {fault if error.doc.strip() else 'empty'}; correct it"
        raise JsonError(message, error.pos, cut_short=cut_short) from error
    except UnicodeDecodeError as error:
        raise JsonError(f"the JSON is not UTF-8 at byte {error.start}; save it as UTF-8") from error
    except RecursionError as error:
        raise InputError("the JSON is nested too deeply to read; flatten it") from error


def dumps(value: Any, *, indent: bool = False) -> bytes:
    """Return the value as UTF-8 JSON, on one line unless `indent`, with no control character left raw."""
    # orjson is seven times as fast, but refuses typed numbers and lone surrogates, and writes NaN as null.
    try:
        text = orjson.dumps(value, option=_PLAIN_ONLY | (orjson.OPT_INDENT_2 if indent else 0)).decode()
        is_exact = "null" not in text or orjson.loads(text) == value
    except TypeError:
        is_exact = False
    if not is_exact:
        try:
            text = (_INDENTED if indent else _COMPACT).encode(_plain(value))
        except (TypeError, ValueError, RecursionError) as error:
            raise InputError(f"a value cannot be written as JSON ({error}); convert it, or use null") from error
        text = text.replace(f'"{_MARK}', "").replace(f'{_MARK}"', "")
    is_safe = text.isascii() and "\x7f" not in text
    return (text if is_safe else _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)).encode()


def _plain(value: Any) -> Any:
    """Return a value in the types that the encoder knows, such as a list for NumPy's array or text for YAML's date."""
    if isinstance(value, Mapping):
        keys = (key if isinstance(key, float) else _plain(key) for key in value)
        return dict(zip(keys, map(_plain, value.values()), strict=True))
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, TypedNumber):
        return f"{_MARK}{value.typed}{_MARK}"
    if isinstance(value, float) and "e" in str(value):
        # Caches and recordings are looked up by these bytes, so both writers must spell an exponent alike.
        return f"{_MARK}{orjson.dumps(float(value)).decode()}{_MARK}"
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    return value.isoformat() if hasattr(value, "isoformat") else value


def _float(typed: str) -> float:
    number = float(typed)
    # Writers differ in how they spell an exponent.
    return number if "e" not in typed and repr(number) == typed else TypedNumber(typed)


def _integer(typed: str) -> int | float:
    return TypedNumber(typed) if typed == "-0" or len(typed) > _MOST_DIGITS else int(typed)


def _constant(name: str) -> NoReturn:
    raise JsonError(f"{name} is not valid JSON; write null or a number in its place")


_DECODER = json.JSONDecoder(parse_float=_float, parse_int=_integer, parse_constant=_constant)
_COMPACT = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))
_INDENTED = json.JSONEncoder(ensure_ascii=False, allow_nan=False, indent=2)
