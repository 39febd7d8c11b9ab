"""A text's spans, and what any range of it says."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from splitters import machine_data
from splitters.clauses import number_clauses, run_in_title, with_number
from splitters.formats.by_lines import READERS, line_spans
from splitters.formats.heads import section_rows
from splitters.formats.html import html_spans
from splitters.formats.html_looks import masked
from splitters.formats.inline import bare_url, read_fragment
from splitters.formats.outline import head, outline
from splitters.formats.plain import plain_spans
from splitters.formats.rows import cell_starts, markdown_cells, row_text
from splitters.formats.tags import STRUCK_OUT, read_html, tokens
from splitters.in_force import in_force, struck_ranges
from splitters.span import InlineReader, Range, Reading, Span, Syntax, has_words, stacked, trimmed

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
        self._masked_page = masked(text)[0] if text_format == "html" else ""
        self._cut_last: dict[Span, tuple[str, list[Range], list[int]]] = {}
        self._read_inline: InlineReader | None = None
        if spans is None:
            spans, self._read_inline = spans_of(text, start, text_format, mdx=mdx)
        self.spans: list[Span] = []
        for span in spans:
            found = None if span.skip else self._machine_data(span)
            self.spans += self._set_apart(span, found) if found else [span]
        section_rows(self.spans)
        number_clauses(self.spans)
        outline(self.spans)

    def shows(self, span: Span) -> bool:
        """Tell whether a span becomes a block or a skipped span. A page's bare tags are neither."""
        return self.syntax != "html" or bool(span.plain or span.skip or span.is_struck)

    def within(self, start: int, end: int) -> list[Span]:
        """Return the spans that a range touches."""
        first, after = (bisect_left(self.spans, at, key=lambda span: span.start) for at in (start + 1, end))
        return [span for span in self.spans[max(0, first - 1) : after] if span.end > start]

    def describe(self, start: int, end: int) -> Span:
        """Return a span for any range: one of the text's own, a part of one, or several together."""
        spans = self.within(start, end)
        if len(spans) == 1:
            return self._part(spans[0], start, end)
        parts = [self._part(span, max(start, span.start), min(end, span.end)) for span in spans]
        read = [part for part in parts if part.kind != "markup" and not part.skip] or parts[:1]
        whole = replace(read[0], start=start, end=end, pointer=all(one.pointer or not one.plain for one in read))
        if len(read) > 1:
            said = [one for one in read if one.kind != "definition"] or read
            whole.kind = _GROUP_KINDS.get(frozenset(one.kind for one in read), "passage")
            whole.syntax = self.syntax
            whole.plain = stacked(*(one.plain for one in said))
            whole.is_struck = any(one.is_struck for one in read)
            if not all(_lies_in(one.place, whole.place) for one in read):
                whole.place = None
        whole.url = next((one.url for one in read if one.url), None)
        return whole

    def _part(self, span: Span, start: int, end: int) -> Span:
        """Return a span for a range inside `span`, with the same surroundings."""
        if (start, end) == (span.start, span.end):
            return span
        source, marks, cell_edges = self._layout(span)

        def read(left: int, right: int) -> Reading:
            is_masked = span.syntax == "html" and span.kind != "data"
            words = source[left - span.start : right - span.start] if is_masked else self.text[left:right]
            return read_slice(words, span.kind, span.syntax, self._read_inline)

        first, last = _outside(marks, start, end)
        plain, url, _ = read(first, last)
        lead = span.lead
        if span.kind == "row":
            column = bisect_right(cell_edges, first) - 1
            edges = [first, *cell_edges[column + 1 : bisect_left(cell_edges, last)], last]
            cells = [read(left, right).plain for left, right in pairwise(edges)]
            if span.syntax == "text":
                cells = [cell.strip(f'{span.delimiter or "|"} "') for cell in cells]
            plain = row_text(span.columns[column : column + len(cells)], cells)
            if column:
                lead = stacked(lead, head(span.plain).partition("; ")[0])
        elif not span.plain and span.kind != "data":
            plain = ""
        elif start > span.start and span.kind != "code":
            lead = stacked(lead, run_in_title(span.plain)) or None
        elif plain and span.kind == "item":
            plain = with_number(plain, span.plain)
        part = replace(span, start=start, end=end, plain=plain, url=url, lead=lead if plain else None)
        part.pointer = span.pointer or not plain
        part.is_struck = span.is_struck and STRUCK_OUT in source[start - span.start : end - span.start]
        return part

    def _layout(self, span: Span) -> tuple[str, list[Range], list[int]]:
        """Return a span's source, masked if it is HTML, and where the text has its tags or struck words and cells."""
        if span not in self._cut_last:
            base = span.start
            source = self.text[span.start : span.end]
            if span.syntax == "html":
                # The tags that strike or hide a part of a page may stand outside the span.
                source = self._masked_page[span.start : span.end] or masked(source)[0]
                marks = [(token.start, token.end) for token in tokens(source) if token.kind != "text"]
            else:
                marks = [] if span.kind in ("code", "data") else struck_ranges(source)
            cells = [base + at for at in cell_starts(source, span)] if span.kind == "row" else []
            self._cut_last = {span: (source, [(base + left, base + right) for left, right in marks], cells)}
        return self._cut_last[span]

    def _machine_data(self, span: Span) -> list[machine_data.Found]:
        source, code = self.text[span.start : span.end], span.kind == "code"
        # Attributes hold JSON and styles of their own, so HTML is judged by what a person would see.
        if span.syntax == "html":
            if "data:" not in source and not machine_data.find(span.plain, code=code):
                return []
            if not code and (why := machine_data.reason(span.plain)) and why not in ("script", "style"):
                return [(0, len(source), why)]
        return machine_data.find(source, code=code)

    def _set_apart(self, span: Span, found: list[machine_data.Found]) -> list[Span]:
        """Return the machine data in a span and the text beside it. Bare marks beside it go with it."""
        pieces: list[Span] = []
        done = span.start
        for start, end, why in [*found, (span.end - span.start, 0, "")]:
            start, end = span.start + start, span.start + end
            left, right = trimmed(self.text, done, start)
            if left < right:
                beside = self._part(span, left, right)
                if has_words(beside.plain):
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
        return pieces


def spans_of(text: str, start: int, text_format: str, *, mdx: bool = False) -> tuple[list[Span], InlineReader | None]:
    """Return the spans of a text in the named format, and its own reader of inline markup."""
    if text_format == "markdown":
        # markdown-it takes longer to import than the rest of the package.
        from splitters.formats.markdown import markdown_spans

        return markdown_spans(text, start, mdx=mdx)
    if text_format in READERS:
        return line_spans(text_format, text, start)
    return (html_spans if text_format == "html" else plain_spans)(text, start), None


def read_slice(source: str, kind: str, syntax: Syntax, read_inline: InlineReader | None = None) -> Reading:
    """Read part of a span of the given kind. HTML must have been masked."""
    if kind in ("data", "markup"):
        return Reading(source if kind == "data" else "")
    if syntax == "html":
        return read_html(source, code=kind == "code")
    if kind == "code":
        return Reading(_FENCE_LINE.sub("", source).strip())
    if syntax == "text":
        return read_inline(source) if read_inline else Reading(in_force(source), bare_url(source))
    return (read_inline or read_fragment)(row_text((), markdown_cells(source)) if kind == "row" else source)


def _outside(marks: list[Range], start: int, end: int) -> Range:
    """Leave out the halves of tags and of struck text, which would otherwise be read as words."""
    if (index := bisect_left(marks, (start, 0))) and marks[index - 1][1] > start:
        start = marks[index - 1][1]
    if (index := bisect_left(marks, (end, 0))) and marks[index - 1][1] > end:
        end = marks[index - 1][0]
    return start, max(start, end)


def _lies_in(place: str | None, outer: str | None) -> bool:
    inner, outer = ((one or "").removeprefix("item ") for one in (place, outer))
    return inner == outer or inner.startswith((f"{outer}.", f"{outer}("))
