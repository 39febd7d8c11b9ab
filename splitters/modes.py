"""Divide a text in one of the four modes, and cut what is too long.

A span is cut at sentence ends, code at line ends, failing those at words, and then anywhere.
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from splitters.formats.rows import cell_starts
from splitters.lines import BLANK_LINE, LINE_END, offsets
from splitters.options import SplitOptions
from splitters.sentence.boundaries import sentence_ends
from splitters.sentence.prose import Prose
from splitters.span import Range, Span, between, has_words, trimmed
from splitters.structure import GROUPS, Structure

_LAST_SPACE = re.compile(r".*\s", re.S)
_HTML_LINE_END = re.compile(rf"{LINE_END.pattern}|<br ?/?>")
_NOT_SPACE = re.compile(r"\S")


def units(structure: Structure, options: SplitOptions) -> Iterator[Span]:
    """Yield what may become blocks and skipped spans, in order."""
    text = structure.text
    is_page = structure.syntax == "html"
    # A page's blank lines say nothing about its paragraphs.
    mode = "auto" if is_page and options.split == "paragraph" else options.split
    is_by_span = mode == "auto" or (is_page and mode == "line")
    runs = ([span] for span in structure.spans) if is_by_span else _runs(structure.spans, mode == "heading")
    for run in runs:
        first, start, end = run[0], run[0].start, run[-1].end
        if first.skip:
            yield first
        elif mode in ("line", "paragraph"):
            breaks = (LINE_END if mode == "line" else BLANK_LINE).finditer(text, start, end)
            for left, right in between(text, chain([start], map(re.Match.end, breaks), [end])):
                yield from capped(structure, left, right, options)
        elif first.kind == "markup" and all(span.kind == "markup" or span.skip for span in run):
            if has_words(text[start:end]):
                yield Span(start, end, "markup", first.syntax, skip="markup")
        elif len(run) == 1 and end - start <= options.max_block_chars:
            yield first
        else:
            for span in capped(structure, start, end, options):
                yield replace(span, kind="section") if span.kind in GROUPS else span


def _runs(spans: list[Span], by_heading: bool) -> Iterator[list[Span]]:
    """Yield stretches that hold no machine data, and if `by_heading` no second heading."""
    run: list[Span] = []
    comments: list[list[Span]] = []
    for span in spans:
        # A comment does not cut a section in two: it stays in the text, unread.
        if by_heading and span.skip == "comment" and run:
            comments.append([span])
            continue
        if run and (span.skip or span.furniture != run[-1].furniture or (by_heading and span.level)):
            yield from (run, *comments)
            run = []
        comments = []
        if span.skip:
            yield [span]
        else:
            run.append(span)
    yield from filter(None, (run, *comments))


def capped(structure: Structure, start: int, end: int, options: SplitOptions) -> Iterator[Span]:
    """Yield the range in pieces of up to `max_block_chars`, ending each with a whole span where one fits."""
    most = options.max_block_chars
    if end - start <= most:
        yield structure.describe(start, end)
        return
    pending: Range | None = None
    for span in structure.within(start, end):
        whole = trimmed(structure.text, max(start, span.start), min(end, span.end))
        is_cut = not span.skip and whole[1] - whole[0] > most
        pieces = _cut(structure.text, *whole, span, options) if is_cut else [whole]
        for left, right in pieces:
            if pending and right - pending[0] > most:
                yield structure.describe(*pending)
                pending = None
            if span.skip and not pending:
                yield span
            else:
                pending = pending[0] if pending else left, right
    if pending:
        yield structure.describe(*pending)


def _cut(text: str, start: int, end: int, span: Span, options: SplitOptions) -> Iterator[Range]:
    """Yield the pieces of a range that lies within `span`. Only the white space between them is left out."""
    source, most = text[start:end], options.max_block_chars
    is_prose = span.kind not in ("code", "data", "markup")
    prose = Prose(source, span.syntax) if is_prose or (span.syntax, span.kind) == ("html", "code") else None
    ends: Sequence[int]
    if prose and is_prose:
        ends = sentence_ends(source, prose, options.language, options.segmenter)
        if span.kind == "row":
            ends = sorted([*ends, *cell_starts(source, span)])
    else:
        line_ends = map(re.Match.start, (_HTML_LINE_END if prose else LINE_END).finditer(source))
        ends = offsets(source, (end for end in line_ends if not (prose and prose.mark_at(end))))
    done = 0
    while found := _NOT_SPACE.search(source, done):
        first = found.start()
        limit, index = first + most, bisect_right(ends, first + most) - 1
        if limit >= len(source):
            done = len(source)
        elif index >= 0 and ends[index] > first:
            done = ends[index]
        else:
            done = _word_end(source, first, limit, prose)
        yield start + first, start + first + len(source[first:done].rstrip())


def _word_end(source: str, first: int, limit: int, prose: Prose | None) -> int:
    """Return the last place up to `limit` that breaks no word and no markup, or else the least harmful."""
    end = limit
    while space := _LAST_SPACE.match(source, first, end + 1):
        mark = prose.mark_at(space.end() - 1) if prose else None
        if not mark:
            return space.end() - 1
        end = mark[0]
    if prose and (mark := prose.mark_at(limit)) and mark[0] > first:
        return mark[0]
    if space := _LAST_SPACE.match(source, first, limit + 1):
        return space.end() - 1
    for end in range(limit, max(first, limit - 16), -1):
        if unicodedata.category(source[end])[0] != "M" and "\u200d" not in source[end - 1 : end + 1]:
            return end
    return limit
