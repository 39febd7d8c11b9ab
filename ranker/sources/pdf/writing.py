"""Write a PDF's paragraphs out as one text, and remember the page that each part came from."""

import re
from collections.abc import Sequence
from itertools import chain, takewhile

from ranker.sources.composing import Composer, Place
from ranker.sources.pdf.layout.lines import BULLETS
from ranker.sources.pdf.layout.paragraphs import Paragraph
from ranker.sources.pdf.page import Table
from ranker.sources.pdf.spelling import Spelling
from splitters.formats.grid import headed_rows
from splitters.span import Span, collapsed

_BULLET = re.compile(rf"(?:[{BULLETS}] ?|[-–—*] )(?=.)")
_BETWEEN_STRUCK = re.compile(r"(?<=[^\s~])~~(\s?)~~(?=[^\s~])")
_LEADER = re.compile(r"(?<![ .])(?: ?\.){4,}+$")


def write(paragraphs: Sequence[Paragraph], page_count: int, composer: Composer) -> None:
    """Add the text, with a form feed after all that starts on each page."""
    texts = list(map(_text, paragraphs))
    spelling = Spelling(texts)
    page = 1
    # The items that the next one may lie inside, each with its place on the page.
    holders: list[tuple[float, Span]] = []
    section: Span | None = None
    for paragraph, text in zip(paragraphs, texts, strict=True):
        if paragraph.page > page:
            composer.add_parsed("\f" * (paragraph.page - page), ())
            page = paragraph.page
        first = paragraph.lines[0]
        text = "" if first.table else spelling.mended(text)
        spans = _rows(first.table, spelling, composer) if first.table else _block(paragraph, text, composer)
        if not spans:
            continue
        if first.table:
            # The first rows lie in the section that the page before left open.
            if not first.table.goes_on:
                section = None
            for row in takewhile(lambda row: not row.is_wide, spans):
                row.parent = None if row.pointer else section
            section = next((row for row in reversed(spans) if row.is_wide), section)
        composer.move_to(Place("page", page), spans[0].start)
        for turn, number in zip(re.finditer("\f", text), paragraph.turns.values(), strict=False):
            composer.move_to(Place("page", number), spans[0].start + turn.end())
        for span in spans:
            span.pointer = span.pointer or paragraph.kind in ("furniture", "contents")
            span.furniture = paragraph.kind == "furniture"
        if paragraph.kind == "item":
            while holders and holders[-1][0] > first.left - 0.7 * first.size:
                holders.pop()
            spans[0].parent = holders[-1][1] if holders else None
            holders.append((first.left, spans[0]))
        elif paragraph.kind not in ("furniture", "aside"):
            holders.clear()
    composer.add_parsed("\f" * (page_count - page + 1), ())


def _text(paragraph: Paragraph) -> str:
    """Return a table's cells, or else the lines, with a form feed where the page turns."""
    if table := paragraph.lines[0].table:
        return "\n\n".join(chain(table.names, *table.rows))
    lines = (("\f" if at in paragraph.turns else "\n") + line.marked for at, line in enumerate(paragraph.lines))
    return _merged("".join(lines)[1:])


def _merged(text: str) -> str:
    """Return the text with one pair of marks around each stretch of struck words."""
    return _BETWEEN_STRUCK.sub(r"\1", text) if "~~" in text else text


def _block(paragraph: Paragraph, text: str, composer: Composer) -> list[Span]:
    if paragraph.kind == "code":
        margin = min(line.left for line in paragraph.lines)
        indented = (" " * min(40, round((one.left - margin) / (0.58 * one.size))) + one.text for one in paragraph.lines)
        text = "\n".join(indented)
    kind = paragraph.kind if paragraph.kind in ("code", "heading", "item") else "paragraph"
    span = composer.add(text.replace("\f", "\n"), kind, level=paragraph.level)
    if span and span.kind == "item" and (bullet := _BULLET.match(span.plain)):
        span.plain = span.plain[bullet.end() :]
    return [span] if span else []


def _rows(table: Table, spelling: Spelling, composer: Composer) -> list[Span]:
    names, *rows = ([collapsed(spelling.mended(_merged(cell))) for cell in row] for row in (table.names, *table.rows))
    has_header = bool(names) and not table.is_continued
    sections = set(map(collapsed, table.sections))
    placed = []
    for row in [names, *rows] if has_header else rows:
        # The dots that lead the eye to the next column stay in the text, but are not read.
        cells = [_LEADER.sub("", cell) for cell in row]
        placed.append(composer.row(row)._replace(cells=cells, is_wide=cells[0] in sections and not any(cells[1:])))
    spans = list(headed_rows(placed, has_header, names))
    composer.spans += spans
    return spans
