"""Read text that has no markup."""

import re
from itertools import chain

from splitters.formats.inline import bare_url
from splitters.in_force import in_force
from splitters.lines import BLANK_LINE
from splitters.span import Span, between, collapsed

_MARK = r"(?:[•◦▪▫‣●○■□]|[-*–][ \t]|(?:\d{1,2}[.)]|\((?:[a-z]|[ivx]{2,4})\))[ \t])"
_BULLET = re.compile(_MARK)
# A wrapped line can start with a dash or a number by chance, so only a true bullet always starts an item.
_BREAK = re.compile(rf"{BLANK_LINE.pattern}|[\r\n](?=[ \t]*+[•◦▪▫‣●○■□])")
_NEXT_ITEM = re.compile(rf"[\r\n](?=[ \t]*+{_MARK})")
_FIRST_ITEM = re.compile(rf":[ \t]*+(?=[\r\n]++[ \t]*+{_MARK})")


def plain_spans(text: str, start: int = 0, *, is_typed: bool = False) -> list[Span]:
    """Return the paragraphs and list items. A form feed ends a paragraph, as a blank line does."""
    spans = []
    for first, last in between(text, chain([start], map(re.Match.end, _BREAK.finditer(text, start)), [len(text)])):
        opening = _BULLET.match(text, first, last) or _FIRST_ITEM.search(text, first, last)
        items = _NEXT_ITEM.finditer(text, opening.end(), last) if opening else ()
        for left, right in between(text, [first, *map(re.Match.end, items), last]):
            kind = "item" if _BULLET.match(words := collapsed(text[left:right])) else "paragraph"
            spans.append(Span(left, right, kind, "text", in_force(words, is_typed=is_typed), bare_url(words)))
    return spans
