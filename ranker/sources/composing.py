"""Put a file's text together piece by piece, with all that its reader knows of it."""

import dataclasses
import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from ranker.sources.options import ReadOptions
from splitters.assemble import syntax_of
from splitters.block import Block
from splitters.clauses import with_number
from splitters.formats.front_matter import read_front_matter
from splitters.formats.grid import GridRow, headed_rows
from splitters.formats.html import html_spans
from splitters.formats.html_looks import masked
from splitters.formats.inline import bare_url
from splitters.formats.rows import cell_starts, row_text
from splitters.formats.tags import read_html
from splitters.in_force import in_force, struck
from splitters.options import SplitOptions
from splitters.span import Span
from splitters.structure import spans_of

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


class _Attached(NamedTuple):
    start: int
    end: int
    name: str
    #: Where the file's own text starts, to which its composer's places refer.
    base: int
    composer: "Composer"


class Composer:
    """A file's text so far, with its spans and places. Nothing in it needs escaping, since it is never parsed."""

    def __init__(self, name: str, options: ReadOptions) -> None:
        """`name` is what messages call the file."""
        self.name = name
        self.options = options
        #: How the text is split: an `--inputFormat` that the splitters know.
        self.syntax = "text"
        self.spans: list[Span] = []
        #: For each part that may hold text and gave none: what it is, why, and the remedy, as one sentence.
        self.unread: list[str] = []
        self._parts: list[str] = []
        self._length = 0
        self._places: list[tuple[int, Place]] = []
        self._attached: list[_Attached] = []

    @property
    def text(self) -> str:
        """What the blocks' offsets refer to."""
        return "".join(self._parts)

    @property
    def room(self) -> int:
        """How many more characters the size limit allows."""
        return self.options.max_document_bytes - self._length

    def move_to(self, place: Place, start: int | None = None) -> None:
        """Say where the text stands that follows, or that from `start` on."""
        self._places.append((self._length if start is None else start, place))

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

    def attach(self, file: "Composer", name: str, level: int, *, is_parsed: bool) -> None:
        """Add another file's text under a heading of this level. Unless it `is_parsed`, its spans are yet to find."""
        heading = self.add(name, "heading", level=level)
        text = file.text
        base = 0
        named = "text" if file.syntax == "blocks" or name.lower().endswith(".txt") else file.syntax
        syntax = syntax_of(text, SplitOptions(input_format=named), None)
        if not is_parsed and syntax == "html":
            spans = self.add_html(text)
        else:
            start = int(text.startswith("\ufeff"))
            start = read_front_matter(text, start)[0] if syntax == "markdown" else start
            spans = file.spans if is_parsed else spans_of(text, start, syntax)[0]
            base = self.add_parsed(text, spans)
        for span in spans:
            span.level += level if span.level else 0
        self.unread += file.unread
        if heading and spans:
            self._attached.append(_Attached(heading.start, spans[-1].end, name, base, file))

    def placed(self, blocks: tuple[Block, ...]) -> tuple[Block, ...]:
        """Return the text's blocks with their pages and places."""
        return tuple(map(self._placed, blocks)) if self._places or self._attached else blocks

    def _write(self, text: str) -> int:
        gap = "\n\n" if self._parts else ""
        self._parts += gap, text
        self._length += len(gap) + len(text)
        if self._length > self.options.max_document_bytes:
            raise self.options.too_large(f"the text of {self.name}")
        return self._length - len(text)

    def _placed(self, block: Block) -> Block:
        page, place = self._located(block.start, block.end)
        steps = [place]
        at = bisect_right(self._attached, block.start, key=itemgetter(0))
        file = self._attached[at - 1] if at else None
        if file and block.start < file.end:
            steps.append(f"attachment {file.name}")
            # A page of one file is none of the message.
            if block.end > file.base:
                own_page, own_place = file.composer._located(max(0, block.start - file.base), block.end - file.base)
                steps.append(own_place or (f"page {own_page}" if own_page else ""))
        return dataclasses.replace(block, page=page, place=", ".join(filter(None, [*steps, block.place])) or None)

    def _located(self, start: int, end: int) -> tuple[int | None, str]:
        """Return the page on which a range starts, and its place if a page does not say all."""
        first, last = (bisect_right(self._places, offset, key=itemgetter(0)) - 1 for offset in (start, end - 1))
        if first < 0:
            return None, ""
        place = self._places[first][1]
        # A slide is a deck's page, for whatever goes by pages.
        page = int(place.name) if place.unit in ("page", "slide") else None
        return page, "" if place.unit == "page" else place.up_to(self._places[last][1])
