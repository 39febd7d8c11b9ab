"""Write a PDF's paragraphs out as one text, and remember the page that each part came from."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from ranker.sources.composing import Composer
from ranker.sources.extracted import Extracted
from ranker.sources.pdf.layout.lines import BULLETS
from ranker.sources.pdf.layout.paragraphs import Paragraph
from ranker.sources.pdf.layout.tables import Table
from ranker.sources.pdf.spelling import Spelling
from splitters.block import Document
from splitters.formats.grid import headed_rows
from splitters.span import Span, collapsed

_BULLET = re.compile(rf"(?:[{BULLETS}] ?|[-–—*] )(?=.)")
_BETWEEN_STRUCK = re.compile(r"(?<=[^\s~])~~(\s?)~~(?=[^\s~])")
_LEADER = re.compile(r"(?<![ .])(?: ?\.){4,}+$")


def written(paragraphs: Sequence[Paragraph], page_count: int, composer: Composer) -> Extracted:
    """Return the text, with a form feed after all that starts on each page."""
    spelling = Spelling("\n\n".join(text for paragraph in paragraphs for text in _texts(paragraph)))
    # Each offset from which the text is on another page, and that page.
    starts, pages = [0], [1]
    page = 1
    # The items that the next one may lie inside, each with its place on the page.
    holders: list[tuple[float, Span]] = []
    section: Span | None = None
    for paragraph in paragraphs:
        if paragraph.page > page:
            composer.add_parsed("\f" * (paragraph.page - page), ())
            page = paragraph.page
        text = "" if paragraph.table else spelling.mended(next(_texts(paragraph)))
        spans = _rows(paragraph.table, spelling, composer) if paragraph.table else _block(paragraph, text, composer)
        if not spans:
            continue
        if paragraph.table:
            section = _last_section(spans, section if paragraph.table.goes_on else None)
        starts += [spans[0].start, *(spans[0].start + turn.end() for turn in re.finditer("\f", text))]
        pages += [page, *paragraph.turns.values()]
        for span in spans:
            span.pointer = span.pointer or paragraph.kind in ("furniture", "contents")
            span.furniture = paragraph.kind == "furniture"
        if paragraph.kind == "item":
            first = paragraph.lines[0]
            while holders and holders[-1][0] > first.left - 0.7 * first.size:
                holders.pop()
            spans[0].parent = holders[-1][1] if holders else None
            holders.append((first.left, spans[0]))
        elif paragraph.kind not in ("furniture", "aside"):
            holders.clear()
    composer.add_parsed("\f" * (page_count - page + 1), ())

    def with_pages(document: Document) -> Document:
        blocks = (replace(block, page=pages[bisect_right(starts, block.start) - 1]) for block in document.blocks)
        return replace(document, blocks=tuple(blocks))

    return replace(composer.finished(), finish=with_pages)


def _texts(paragraph: Paragraph) -> Iterator[str]:
    """Yield a table's cells, or else the lines as one text, with a form feed where the page turns."""
    if paragraph.table:
        yield from (cell for row in (paragraph.table.names, *paragraph.table.rows) for cell in row)
    else:
        ends = ("\f" if at in paragraph.turns else "\n" for at in range(1, len(paragraph.lines) + 1))
        yield _merged("".join(line.marked + end for line, end in zip(paragraph.lines, ends, strict=True))[:-1])


def _merged(text: str) -> str:
    """Return the text with one pair of marks around each stretch of struck words."""
    return _BETWEEN_STRUCK.sub(r"\1", text) if "~~" in text else text


def _block(paragraph: Paragraph, text: str, composer: Composer) -> list[Span]:
    text = text.replace("\f", "\n")
    if paragraph.kind == "code":
        span = composer.add(_indented(paragraph), "code")
    elif paragraph.kind == "heading":
        span = composer.add(text, "heading", level=paragraph.level)
    else:
        span = composer.add(text, "item" if paragraph.kind == "item" else "paragraph")
    if span and span.kind == "item" and (bullet := _BULLET.match(span.plain)):
        span.plain = span.plain[bullet.end() :]
    return [span] if span else []


def _indented(code: Paragraph) -> str:
    margin = min(line.left for line in code.lines)
    indents = (min(40, round((line.left - margin) / (0.58 * line.size))) for line in code.lines)
    return "\n".join(" " * indent + line.text for indent, line in zip(indents, code.lines, strict=True))


def _rows(table: Table, spelling: Spelling, composer: Composer) -> list[Span]:
    names, *rows = ([collapsed(spelling.mended(_merged(cell))) for cell in row] for row in (table.names, *table.rows))
    has_header = bool(names) and not table.is_continued
    # The dots that lead the eye to the next column stay in the text, but are not read.
    placed = [
        composer.row(row)._replace(cells=[_LEADER.sub("", cell) for cell in row])
        for row in ([names, *rows] if has_header else rows)
    ]
    sections = {collapsed(name) for name in table.sections}
    placed = [row._replace(is_wide=row.cells[0] in sections and not any(row.cells[1:])) for row in placed]
    spans = list(headed_rows(placed, has_header, names))
    composer.spans += spans
    return spans


def _last_section(rows: Sequence[Span], earlier: Span | None) -> Span | None:
    """Put a table's first rows under the section that the page before left open, and return the one now open."""
    for row in takewhile(lambda row: not row.is_wide, rows):
        row.parent = None if row.pointer else earlier
    return next((row for row in reversed(rows) if row.is_wide), earlier)
