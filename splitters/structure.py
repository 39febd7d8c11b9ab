"""A text's spans, and what any range of it says."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from splitters import machine_data
from splitters.clauses import number_clauses, run_in_title, with_number
from splitters.formats.by_lines import READERS, line_spans
from splitters.formats.html import html_spans
from splitters.formats.html_looks import masked
from splitters.formats.inline import References, bare_url, read_fragment
from splitters.formats.outline import head, outline
from splitters.formats.plain import plain_spans
from splitters.formats.rows import cell_starts, markdown_cells, row_text
from splitters.formats.section_rows import section_rows
from splitters.formats.tags import STRUCK_OUT, read_html, tokens
from splitters.in_force import in_force, struck_ranges
from splitters.span import Range, Reading, Span, Syntax, trimmed

_FENCE_LINE = re.compile(r"\A[ \t>]*+(?:```|~~~)[^\r\n]*+|[\r\n][ \t>]*+(?:`{3,}+|~{3,}+)\Z")
_GROUP_KINDS = {frozenset(["item"]): "list", frozenset(["row"]): "table"}
#: The kinds of blocks that hold several spans.
GROUPS = ("section", "passage", *_GROUP_KINDS.values())


class Structure:
    """Spans in reading order and without overlaps, with machine data set apart and the outline applied."""

    def __init__(
        self, text: str, start: int, text_format: str, *, mdx: bool = False, spans: Iterable[Span] | None = None
    ) -> None:
        """Read the text from `start` in the named format, unless whoever composed it gives its `spans`."""
        self.text = text
        self.syntax: Syntax = "markdown" if text_format == "markdown" else "html" if text_format == "html" else "text"
        self.references: References | None = None
        self._read_inline: Callable[[str], Reading] | None = None
        # The tags and cells of the span that was cut last.
        self._tags: dict[Span, list[Range]] = {}
        self._cells: dict[Span, list[int]] = {}
        self._masks: dict[Span, str] = {}
        if spans is None:
            spans, self.references, self._read_inline = spans_of(text, start, text_format, mdx=mdx)
        self.spans: list[Span] = []
        for span in spans:
            found = None if span.skip else self._machine_data(span)
            self.spans += self._set_apart(span, found) if found else [span]
        section_rows(self.spans)
        number_clauses(self.spans)
        outline(self.spans)
        self._starts = [span.start for span in self.spans]

    def prepend(self, span: Span) -> None:
        """Add a span for what comes before the part that was read."""
        self.spans.insert(0, span)
        self._starts.insert(0, span.start)

    def keep_machine_data(self) -> None:
        """Make ordinary spans of those that would be skipped."""
        for span in self.spans:
            if span.skip:
                span.plain, span.skip = self.text[span.start : span.end], None

    def within(self, start: int, end: int) -> list[Span]:
        """Return the spans that a range touches."""
        first = max(0, bisect_right(self._starts, start) - 1)
        return [span for span in self.spans[first : bisect_left(self._starts, end)] if span.end > start]

    def describe(self, start: int, end: int) -> Span:
        """Return a span for any range: one of the text's own, a part of one, or several together."""
        spans = self.within(start, end)
        if len(spans) == 1:
            return self.part(spans[0], start, end)
        parts = [self.part(span, max(start, span.start), min(end, span.end)) for span in spans]
        read = [part for part in parts if part.kind != "markup" and not part.skip] or parts[:1]
        kind = read[0].kind if len(read) == 1 else _GROUP_KINDS.get(frozenset(one.kind for one in read), "passage")
        said = [one for one in read if one.kind != "definition"] or read
        return replace(
            read[0],
            start=start,
            end=end,
            kind=kind,
            syntax=read[0].syntax if len(read) == 1 else self.syntax,
            plain="\n".join(one.plain for one in said if one.plain),
            url=next((one.url for one in read if one.url), None),
            pointer=all(one.pointer or not one.plain for one in read),
            is_struck=any(one.is_struck for one in read),
            place=read[0].place if all(_lies_in(one.place, read[0].place) for one in read) else None,
        )

    def part(self, span: Span, start: int, end: int) -> Span:
        """Return a span for a range inside `span`, with the same surroundings."""
        if (start, end) == (span.start, span.end):
            return span
        first, last = self._outside_marks(span, start, end)
        plain, url, _ = self._read_slice(first, last, span)
        lead = span.lead
        if span.kind == "row":
            plain, is_in_first_cell = self._row_part(span, first, last)
            if not is_in_first_cell:
                lead = "\n".join(filter(None, (lead, head(span.plain).partition("; ")[0])))
        elif not span.plain and span.kind != "data":
            plain = ""
        elif plain and start > span.start:
            lead = "\n".join(filter(None, (lead, "" if span.kind == "code" else run_in_title(span.plain)))) or None
        elif plain and span.kind == "item":
            plain = with_number(plain, span.plain)
        is_struck = span.is_struck and STRUCK_OUT in self._masked(span, start, end)
        lead, pointer = lead if plain else None, span.pointer or not plain
        return replace(
            span, start=start, end=end, plain=plain, url=url, lead=lead, pointer=pointer, is_struck=is_struck
        )

    def _row_part(self, span: Span, start: int, end: int) -> tuple[str, bool]:
        """Return the named cells that a range touches, and whether the first cell is among them."""
        if span not in self._cells:
            row = (
                self._masked(span, span.start, span.end) if span.syntax == "html" else self.text[span.start : span.end]
            )
            self._cells = {span: [span.start + at for at in cell_starts(row, span)]}
        starts = self._cells[span]
        first = bisect_right(starts, start) - 1
        edges = [start, *starts[first + 1 : bisect_left(starts, end)], end]
        cells = [self._read_slice(left, right, span).plain for left, right in pairwise(edges)]
        if span.syntax == "text":
            cells = [cell.strip(f'{span.delimiter or "|"} "') for cell in cells]
        return row_text(span.columns[first : first + len(cells)], cells), first == 0

    def _read_slice(self, start: int, end: int, span: Span) -> Reading:
        if self._read_inline and span.kind not in ("code", "data", "markup"):
            return self._read_inline(self.text[start:end])
        if span.syntax == "html" and span.kind not in ("data", "markup"):
            return read_html(self._masked(span, start, end), code=span.kind == "code")
        return read_slice(self.text[start:end], span.kind, span.syntax, self.references)

    def _masked(self, span: Span, start: int, end: int) -> str:
        """Return a range of HTML in which nothing struck or hidden can be read, wherever its tags stand."""
        if self.syntax == "html":
            return self._masked_page[start:end]
        if span not in self._masks:
            self._masks = {span: masked(self.text[span.start : span.end])[0]}
        return self._masks[span][start - span.start : end - span.start]

    @cached_property
    def _masked_page(self) -> str:
        return masked(self.text)[0]

    def _outside_marks(self, span: Span, start: int, end: int) -> Range:
        """Leave out the halves of tags and of struck text, which would otherwise be read as words."""
        if span not in self._tags:
            source = self.text[span.start : span.end]
            if span.syntax == "html":
                marks = tokens(self._masked(span, span.start, span.end))
                found = [(token.start, token.end) for token in marks if token.kind != "text"]
            else:
                found = [] if span.kind in ("code", "data") else struck_ranges(source)
            self._tags = {span: [(span.start + left, span.start + right) for left, right in found]}
        tags = self._tags[span]
        if (index := bisect_left(tags, (start, 0))) and tags[index - 1][1] > start:
            start = tags[index - 1][1]
        if (index := bisect_left(tags, (end, 0))) and tags[index - 1][1] > end:
            end = tags[index - 1][0]
        return start, max(start, end)

    def _machine_data(self, span: Span) -> list[machine_data.Found]:
        source, code = self.text[span.start : span.end], span.kind == "code"
        if span.syntax != "html":
            return machine_data.find(source, code=code)
        # Attributes hold JSON and styles of their own, so the judgment is of what a person would see.
        if not code and (why := machine_data.reason(span.plain)) and why not in ("script", "style"):
            return [(0, len(source), why)]
        if "data:" in source or machine_data.find(span.plain, code=code):
            return machine_data.find(source, code=code)
        return []

    def _set_apart(self, span: Span, found: list[machine_data.Found]) -> Iterator[Span]:
        """Yield the machine data in a span and the text beside it. Bare marks beside it go with it."""
        pieces: list[Span] = []
        done = span.start
        for start, end, why in [*found, (span.end - span.start, 0, "")]:
            start, end = span.start + start, span.start + end
            left, right = trimmed(self.text, done, start)
            if left < right:
                beside = self.part(span, left, right)
                if any(map(str.isalnum, beside.plain)):
                    pieces.append(beside)
                elif why:
                    start = left
                else:
                    pieces[-1].end = right
            if why:
                pieces.append(Span(*trimmed(self.text, start, end), "data", span.syntax, skip=why))
                done = end
        kept = [piece for piece in pieces if not piece.skip]
        for piece in kept[1:]:
            piece.level = 0
        # Nested items name this span as their parent, and must not be led by a payload.
        span.plain = kept[0].plain if kept else ""
        yield from pieces


def spans_of(
    text: str, start: int, text_format: str, *, mdx: bool = False
) -> tuple[list[Span], References | None, Callable[[str], Reading] | None]:
    """Return the spans of a text in the named format, its link definitions, and its own reader of inline markup."""
    if text_format == "markdown":
        # markdown-it takes longer to import than the rest of the package.
        from splitters.formats.markdown import markdown_spans

        return *markdown_spans(text, start, mdx=mdx), None
    if text_format in READERS:
        spans, read_inline = line_spans(text_format, text, start)
        return spans, None, read_inline
    return (html_spans if text_format == "html" else plain_spans)(text, start), None, None


def _lies_in(place: str | None, outer: str | None) -> bool:
    inner, outer = ((one or "").removeprefix("item ") for one in (place, outer))
    return inner == outer or inner.startswith((f"{outer}.", f"{outer}("))


def read_slice(source: str, kind: str, syntax: Syntax, references: References | None = None) -> Reading:
    """Read part of a span of the given kind."""
    if kind == "markup":
        return Reading("")
    if kind == "data":
        return Reading(source)
    if syntax == "html":
        return read_html(masked(source)[0], code=kind == "code")
    if kind == "code":
        return Reading(_FENCE_LINE.sub("", source).strip())
    if syntax == "text":
        return Reading(in_force(source), bare_url(source))
    if kind == "row":
        source = row_text((), markdown_cells(source))
    return read_fragment(source, references)
