"""The working unit between a reader and a finished block."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

Syntax = Literal["markdown", "html", "text"]
Range = tuple[int, int]
STATEMENT = "MDX import or export"
_STRETCH = re.compile(r"\S.{0,50000}+\S*+", re.S)


class Reading(NamedTuple):
    """What a person sees in a piece of markup."""

    plain: str
    url: str | None = None
    #: True when every word is the label of a link.
    only_links: bool = False


InlineReader = Callable[[str], Reading]


@dataclass(slots=True, eq=False)
class Span:
    """One structural element. A reader creates it, and `outline` fills in its surroundings."""

    start: int
    end: int
    kind: str
    syntax: Syntax
    plain: str = ""
    url: str | None = None
    #: The list item, term or label that holds it.
    parent: "Span | None" = None
    pointer: bool = False
    #: A heading's level, from 1.
    level: int = 0
    #: Why it is left out, if it is.
    skip: str | None = None
    #: Navigation or a footer, which belongs to no section.
    furniture: bool = False
    #: A short line set in bold, which people use in place of a heading.
    bold: bool = False
    #: For a row, the name of each of its cells.
    columns: Sequence[str] = ()
    #: For a row of CSV, what stands between its cells.
    delimiter: str = ""
    #: For a row with only its first cell filled, what that says; and whether it is merged across the table, or bold.
    alone: str = ""
    is_wide: bool = False
    #: The number that it is cited by, such as `8.1(a)`.
    place: str | None = None
    #: For HTML, whether any of it is struck out.
    is_struck: bool = False
    headings: tuple[str, ...] = ()
    #: A reader sets a heading's own id, if it has one. `outline` then gives every span that of its section.
    anchor: str | None = None
    #: A heading's text as a browser holds it, where that differs from `plain`.
    shown: str | None = None
    lead: str | None = None
    #: True when it continues what the span before it began, as a list continues its lead-in.
    follows: bool = False


def trimmed(text: str, start: int, end: int) -> Range:
    """Return the range without the white space at its ends. It is empty if nothing else is there."""
    if start < end and (text[start].isspace() or text[end - 1].isspace()):
        rest = text[start:end].lstrip()
        start = end - len(rest)
        return start, start + len(rest.rstrip())
    return start, end


def between(text: str, cuts: Iterable[int]) -> Iterator[Range]:
    """Yield the trimmed range from each cut to the next, unless it is blank."""
    ranges = (trimmed(text, start, end) for start, end in pairwise(cuts))
    return ((start, end) for start, end in ranges if start < end)


def covering(text: str, done: int, spans: Iterable[Span], syntax: Syntax) -> list[Span]:
    """Return the spans, with one of markup for whatever else there is from `done`, such as a thematic break."""
    covered = []
    for span in [*spans, None]:
        start = span.start if span else len(text)
        if done < start and not text[done:start].isspace():
            covered.append(Span(*trimmed(text, done, start), "markup", syntax))
        if span:
            covered.append(span)
            done = span.end
    return covered


def has_words(text: str) -> bool:
    """Say whether the text holds a letter or a digit."""
    return any(map(str.isalnum, text))


def stacked(*parts: str | None) -> str:
    """Return the parts that say something, one a line."""
    return "\n".join(filter(None, parts))


def collapsed(text: str) -> str:
    """Return the text on one line, with single spaces."""
    if text.isprintable() and "  " not in text:
        return text.strip()
    if len(text) > 100_000:
        # A list of all the words would take many times the memory of the text.
        return " ".join(" ".join(stretch[0].split()) for stretch in _STRETCH.finditer(text))
    return " ".join(text.split())
