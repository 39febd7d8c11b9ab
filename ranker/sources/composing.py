"""Put a file's text together piece by piece, for formats whose structure is known before there is any text."""

import dataclasses
import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from ranker.sources.extracted import Extracted
from ranker.sources.options import ReadOptions
from splitters.block import Block, Document
from splitters.clauses import with_number
from splitters.formats.grid import GridRow, headed_rows
from splitters.formats.html import html_spans
from splitters.formats.html_looks import masked
from splitters.formats.inline import bare_url
from splitters.formats.rows import cell_starts, row_text
from splitters.formats.tags import read_html
from splitters.in_force import in_force, struck
from splitters.span import Span

_BOX = re.compile("<input|aria-checked|[☐☑☒]|&#(?:974[456]|x261[012]);", re.I)


class Place(NamedTuple):
    """Where a person finds something: `Place("row", 7, "sheet Rates, ")` reads `sheet Rates, row 7`."""

    unit: str
    name: int | str
    before: str = ""
    after: str = ""

    def up_to(self, last: "Place") -> str:
        if (self.before, self.name) == (last.before, last.name):
            return f"{self.before}{self.unit} {self.name}{self.after if self.after == last.after else ''}"
        if (self.before, self.unit) == (last.before, last.unit) and isinstance(self.name, int):
            return f"{self.before}{self.unit}s {self.name}-{last.name}"
        return f"{self.up_to(self)} to {last.up_to(last)}"


def piped(cells: Iterable[str]) -> str:
    """Return a table's row as every format writes it."""
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _marked(span: Span, shown: str, source: str) -> str:
    """Return a span of HTML as text that shows what is struck out, and its boxes."""
    edges = pairwise([*cell_starts(shown, span), len(shown)]) if span.kind == "row" else [(0, len(shown))]
    cells = [read_html(shown[start:end], unmasked=source[start:end]).plain for start, end in edges]
    return row_text(span.columns, cells) if span.kind == "row" else with_number(cells[0], span.plain)


class Composer:
    """The text so far, with its spans and places. Nothing in it needs escaping, since it is never parsed."""

    def __init__(self, name: str, read_options: ReadOptions) -> None:
        self.spans: list[Span] = []
        self._name, self._options = name, read_options
        self._parts: list[str] = []
        self._length = 0
        self._starts: list[int] = []
        self._places: list[Place] = []

    @property
    def room(self) -> int:
        """How many more characters the size limit allows."""
        return self._options.max_document_bytes - self._length

    def move_to(self, place: Place) -> None:
        """Say where the text that follows stands."""
        self._starts.append(self._length)
        self._places.append(place)

    def add(self, text: str, kind: str = "paragraph", *, level: int = 0, parent: Span | None = None) -> Span | None:
        """Add one paragraph, heading, item or listing, and return its span unless it is blank."""
        if not (text := text.strip()):
            return None
        start, plain = self._write(text), text if kind == "code" else in_force(text)
        url = None if kind == "code" else bare_url(plain)
        self.spans.append(span := Span(start, self._length, kind, "text", plain, url, parent, level=level))
        return span

    def add_parsed(self, text: str, spans: Iterable[Span]) -> int:
        """Add a text as it stands, with the spans that were read from it alone, and return where it starts."""
        base = self._write(text)
        for span in spans:
            span.start, span.end = span.start + base, span.end + base
            self.spans.append(span)
        return base

    def add_html(self, html: str) -> list[Span]:
        """Add the words of a page's body without their tags, and return their spans."""
        # In a book or a message, a header or an aside is content, as it is inside a page's <main>.
        html = f"<main>{html}"
        spans = [span for span in html_spans(html) if not span.skip and (span.plain.strip() or span.is_struck)]
        shown = masked(html)[0] if any(span.is_struck for span in spans) or _BOX.search(html) else ""
        for span in spans:
            text = span.plain.strip()
            if span.is_struck or (shown and _BOX.search(html, span.start, span.end)):
                text = _marked(span, shown[span.start : span.end], html[span.start : span.end]) or text
            span.start, span.end = self._write(text or struck("…")), self._length
            span.syntax, span.columns, span.is_struck = "text", (), False
        self.spans += spans
        return spans

    def row(self, cells: Sequence[str], *, after_gap: bool = False) -> GridRow:
        """Write a table's row, whose span the caller adds once the columns' names are known."""
        return GridRow(self._write(piped(cells)), self._length, cells, after_gap)

    def add_tables(self, tables: Iterable[Iterable[Sequence[str]]]) -> None:
        """Add tables whose first rows name their columns."""
        for rows in tables:
            self.spans += headed_rows(map(self.row, rows), 1)

    def finished(self, unread: Sequence[str] = ()) -> Extracted:
        return Extracted("".join(self._parts), "text", self._with_places if self._places else None, self.spans, unread)

    def _write(self, text: str) -> int:
        gap = "\n\n" if self._parts else ""
        self._parts += gap, text
        self._length += len(gap) + len(text)
        if self._length > self._options.max_document_bytes:
            raise self._options.too_large(f"the text of {self._name}")
        return self._length - len(text)

    def _with_places(self, document: Document) -> Document:
        return dataclasses.replace(document, blocks=tuple(map(self._with_place, document.blocks)))

    def _with_place(self, block: Block) -> Block:
        first, last = (bisect_right(self._starts, offset) - 1 for offset in (block.start, block.end - 1))
        if first < 0:
            return block
        place = self._places[first]
        # A slide is a deck's page, for whatever goes by pages.
        page = int(place.name) if place.unit == "slide" else None
        where = ", ".join(filter(None, (place.up_to(self._places[last]), block.place)))
        return dataclasses.replace(block, place=where, page=page)
