"""Where lines start. Only CR, LF and CRLF end a line, unlike in `str.splitlines`."""

import re
from itertools import accumulate

LINE_END = re.compile(r"\r\n?|\n")
BLANK_LINE = re.compile(r"(?>\r\n?|\n)[^\S\r\n]*+(?>\r\n?|\n)|\f")


def line_starts(text: str) -> list[int]:
    """Return the offset of each line, so that `bisect_right(starts, offset)` is a line number from 1."""
    if "\r" in text:
        return [0, *(found.end() for found in LINE_END.finditer(text))]
    return list(accumulate([len(line) + 1 for line in text.split("\n")[:-1]], initial=0))


def with_line_feeds(text: str) -> str:
    """Return the text with LF for every line end."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
