"""The four ways of dividing a text, and the length cap."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from splitters.chunks import cut
from splitters.lines import BLANK_LINE, LINE_END
from splitters.options import SplitOptions
from splitters.span import Range, Span, trimmed
from splitters.structure import GROUPS, Structure


def units(structure: Structure, options: SplitOptions) -> Iterator[Span]:
    """Yield what will become blocks and skipped spans, in order. A page's bare tags are neither."""
    return _shown(structure, _units(structure, options))


def pieces(structure: Structure, unit: Span, options: SplitOptions) -> Iterator[Span]:
    """Yield a unit cut to a smaller `max_block_chars` than it was made with."""
    return _shown(structure, _capped(structure, unit.start, unit.end, options))


def _shown(structure: Structure, found: Iterator[Span]) -> Iterator[Span]:
    return (
        (span for span in found if span.plain or span.skip or span.is_struck) if structure.syntax == "html" else found
    )


def _units(structure: Structure, options: SplitOptions) -> Iterator[Span]:
    text, mode = structure.text, options.split
    # A page's blank lines say nothing about its paragraphs.
    if structure.syntax == "html" and mode == "paragraph":
        mode = "auto"
    is_by_span = mode == "auto" or (structure.syntax == "html" and mode == "line")
    for run in ([span] for span in structure.spans) if is_by_span else _runs(structure.spans, mode):
        first, start, end = run[0], run[0].start, run[-1].end
        if first.skip:
            yield first
        elif mode in ("line", "paragraph"):
            for left, right in _between(text, start, end, LINE_END if mode == "line" else BLANK_LINE):
                yield from _capped(structure, left, right, options)
        elif first.kind == "markup" and all(span.kind == "markup" or span.skip for span in run):
            if any(map(str.isalnum, text[start:end])):
                yield Span(start, end, "markup", first.syntax, skip="markup")
        elif len(run) == 1 and end - start <= options.max_block_chars:
            yield first
        else:
            for span in _capped(structure, start, end, options):
                yield replace(span, kind="section") if span.kind in GROUPS else span


def _runs(spans: list[Span], mode: str) -> Iterator[list[Span]]:
    """Yield stretches that hold no machine data, and in the heading mode no second heading."""
    run: list[Span] = []
    comments: list[Span] = []
    for span in spans:
        # A comment does not cut a section in two: it stays in the text, unread.
        if mode == "heading" and span.skip == "comment" and run:
            comments.append(span)
            continue
        if run and (span.skip or span.furniture != run[-1].furniture or (mode == "heading" and span.level)):
            yield run
            yield from ([comment] for comment in comments)
            run = []
        comments = []
        if span.skip:
            yield [span]
        else:
            run.append(span)
    yield from filter(None, [run, *([comment] for comment in comments)])


def _between(text: str, start: int, end: int, separator: re.Pattern[str]) -> Iterator[Range]:
    for stop in chain(map(re.Match.end, separator.finditer(text, start, end)), [end]):
        left, right = trimmed(text, start, stop)
        if left < right:
            yield left, right
        start = stop


def _capped(structure: Structure, start: int, end: int, options: SplitOptions) -> Iterator[Span]:
    """Yield the range in pieces that fit, ending each with a whole span where one fits."""
    most = options.max_block_chars
    if end - start <= most:
        yield structure.describe(start, end)
        return
    pending: Range | None = None
    for span in structure.within(start, end):
        left, right = trimmed(structure.text, max(start, span.start), min(end, span.end))
        if span.skip and (not pending or right - pending[0] > most):
            if pending:
                yield structure.describe(*pending)
            pending = None
            yield span
            continue
        for piece in [(left, right)] if right - left <= most else cut(structure.text, left, right, span, options):
            if pending and piece[1] - pending[0] > most:
                yield structure.describe(*pending)
                pending = None
            pending = (pending or piece)[0], piece[1]
    if pending:
        yield structure.describe(*pending)
