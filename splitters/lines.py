"""Where lines start. Only CR, LF and CRLF end a line, unlike in `str.splitlines`."""

import re
from array import array
from collections.abc import Iterable
from itertools import islice

LINE_END = re.compile(r"\r\n?|\n")
_LINE_FEED = re.compile("\n")
BLANK_LINE = re.compile(r"(?>\r\n?|\n)[^\S\r\n]*+(?>\r\n?|\n)|\f")


def line_starts(text: str, start: int = 0) -> "array[int]":
    """Return the offset of each line, so that `bisect_right(starts, offset)` is a line number from 1."""
    starts = offsets(text, [start])
    starts.extend(map(re.Match.end, (LINE_END if "\r" in text else _LINE_FEED).finditer(text, start)))
    return starts


def offsets(text: str, numbers: Iterable[int]) -> "array[int]":
    """Return places or columns in the text, packed: in a list each would take ten times the memory."""
    # A tab counts for up to four columns.
    return array("i" if len(text) < 2**29 else "q", numbers)


def joined(lines: Iterable[str], separator: str = "") -> str:
    """Join like `str.join`, which would first keep an object for every line."""
    rest, parts = iter(lines), []
    while batch := list(islice(rest, 4096)):
        parts.append(separator.join(batch))
    return separator.join(parts)


def with_line_feeds(text: str) -> str:
    """Return the text with LF for every line end."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
