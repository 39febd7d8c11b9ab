"""The numbers that people cite clauses and list items by, such as 8.1(a), and the titles that run into a clause."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from splitters.span import Span

_NUMBER = re.compile(
    r"(?:(?P<dotted>\d{1,3}(?:\.\d{1,3}){1,5})\.?|(?P<open>\()?(?P<sign>\d{1,4}|[a-zA-Z]|[ivx]{2,6}|[IVX]{2,6})"
    r"(?(open)\)|[.)]))\s++"
)
_HEADING_NUMBER = re.compile(
    r"(?:(?:Article|Section|Clause|Rule|§) ?)?(\d{1,3}(?:\.\d{1,3}){0,5})[.):]?(?:\s|\Z)", re.I
)
_PLACE = re.compile(r"item \w++|\w++(?:\.\d++|\(\w++\))++")
_TITLE = re.compile(r"((?:[^\W\d_][\w'’/-]*+[,;]? |& ){0,7}[^\W\d_][\w'’/-]{2,}+)\.(?=\s|\Z)")
# A warning may be set in capitals too.
_VERB = re.compile(r"\b(?:is|are|was|were|be|has|have|do|does|may|must|shall|will|can|not)\b", re.I)
_SMALL_WORDS = re.compile("&|an?|and|as|at|by|for|from|in|of|on|or|the|to|upon|with")
_ROMAN = (("m", 1000), ("cm", 900), ("d", 500), ("cd", 400), ("c", 100), ("xc", 90), ("l", 50), ("xl", 40))
_ROMAN_UNITS = (("x", 10), ("ix", 9), ("v", 5), ("iv", 4), ("i", 1))
#: A longer clause leads its parts by its last sentence, as any paragraph does.
_LEADING_CHARS = 200
_MOST_DEPTH = 8


class _Level(NamedTuple):
    #: How it is counted, by its first sign: `1`, `(1`, `a`, `A`, `i` or `I`.
    style: str
    sign: str
    cited: str
    span: Span | None


def counted(number: int, style: str) -> str:
    """Return a number in the style whose first sign is `1`, `a`, `A`, `i` or `I`."""
    sign = ""
    if style in ("a", "A"):
        while number > 0:
            number, letter = divmod(number - 1, 26)
            sign = chr(ord("a") + letter) + sign
    elif style in ("i", "I") and 0 < number < 4000:
        for letters, value in _ROMAN + _ROMAN_UNITS:
            times, number = divmod(number, value)
            sign += letters * times
    return (sign.upper() if style.isupper() else sign) or str(number)


def number_of(plain: str) -> str:
    """Return the number that a text opens with, as it is written and with the space after it."""
    return found[0] if (found := _NUMBER.match(plain)) else ""


def with_number(part: str, whole: str) -> str:
    """Return the first part of an item with the number of the whole, which its markup need not show."""
    return part if number_of(part) else number_of(whole) + part


def is_clause(place: str | None) -> bool:
    """Say whether a block's `place` is only its number, beside which its line or page is still worth giving."""
    return place is not None and _PLACE.fullmatch(place) is not None


def run_in_title(plain: str) -> str:
    """Return the number and title that open a clause, as in `8.1 Liability Caps. Neither party…`, if it has one."""
    number = number_of(plain)
    found = _TITLE.match(plain, len(number))
    if not found or _VERB.search(found[1]):
        return ""
    words = found[1].split()
    # Without a number only title case tells a title from a short sentence, so its small words are known ones.
    is_cased = all(len(word) < 5 if number else _SMALL_WORDS.fullmatch(word) for word in words if not word[0].isupper())
    return plain[: found.end()] if is_cased and words[0][0].isupper() and words[-1][0].isupper() else ""


def number_clauses(spans: Sequence[Span]) -> None:
    """Give each numbered span, and whatever lies in it, its `place`. A part such as (a) is put under its clause."""
    numbered = {
        span: found for span in spans if span.kind in ("item", "paragraph") and (found := _NUMBER.match(span.plain))
    }
    if not numbered:
        return
    signs = {found["dotted"] or found["sign"] for found in numbered.values()}
    paths: dict[Span | None, list[_Level]] = {}
    section: list[_Level] = []
    path: list[_Level] = []
    for span in spans:
        found = numbered.get(span)
        if span.level:
            cited = _HEADING_NUMBER.match(span.plain)
            path = section = [_Level("1", cited[1], cited[1], None)] if cited else []
            signs.update(level.sign for level in section)
        elif found and not span.furniture and _is_meant(span, found, signs):
            path = _path(span, found, paths.get(span.parent), path, section)
            paths[span] = path
            span.place = f"item {path[-1].cited}" if path[-1].cited.isalnum() else path[-1].cited
            holder = path[-2].span if len(path) > 1 else None
            if holder and not span.parent and len(holder.plain) <= _LEADING_CHARS:
                span.parent = holder
        elif span.parent in paths and span.parent:
            span.place, paths[span] = span.parent.place, paths[span.parent]
        elif span.plain and not span.furniture and path:
            # Prose ends a list, but a clause such as 8.1 may go on after it.
            is_open = "." in path[0].cited
            path = [level._replace(span=None) for level in path] if is_open else section


def _is_meant(span: Span, found: re.Match[str], signs: set[str]) -> bool:
    """Prose may open with "1.5 million" or "A. Smith", which have no neighbours in their count."""
    sign = found["dotted"] or found["sign"]
    if found["dotted"]:
        if span.plain[found.end()].islower():
            return False
        above, _, last = sign.rpartition(".")
        return not signs.isdisjoint((above, f"{above}.{int(last) - 1}", f"{above}.{int(last) + 1}", f"{sign}.1"))
    if span.kind == "item" or found["open"]:
        return True
    near = (str(int(sign) + step) if sign.isdigit() else chr(ord(sign[-1]) + step) for step in (-1, 1))
    return not signs.isdisjoint((*near, f"{sign}.1"))


def _path(
    span: Span, found: re.Match[str], outer: list[_Level] | None, before: list[_Level], section: list[_Level]
) -> list[_Level]:
    """Return the levels of a span's number, given those of the span that holds it, or else of the one before it."""
    if dotted := found["dotted"]:
        return [_Level("1", dotted, dotted, span)]
    sign = found["sign"]
    letter, roman = ("A", "I") if sign.isupper() else ("a", "i")
    follows_letter = len(sign) == 1 and any(level[:2] == (letter, chr(ord(sign) - 1)) for level in before)
    style = roman if sign[0].lower() in "ivx" and not follows_letter else letter
    if sign.isdigit():
        style = "(1" if found["open"] else "1"
    if outer is None and style == "1":
        outer = []
    elif outer is None:
        styles = [level.style for level in before]
        outer = before[: styles.index(style)] if style in styles else before if sign == style[-1] else section
    outer = outer[: _MOST_DEPTH - 1]
    above = outer[-1].cited if outer else ""
    cited = sign if not above else f"{above}.{sign}" if style == "1" and above[-1].isdigit() else f"{above}({sign})"
    return [*outer, _Level(style, sign, cited, span)]
