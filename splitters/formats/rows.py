"""A table row's cells, and how they read beside their column names."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, repeat

from splitters.formats.tags import tokens
from splitters.in_force import with_box_applied
from splitters.span import Span

_WALL = re.compile(r"\|(?<!\\\|)")
_FIRST_WALL = re.compile(r"[\s>]*+\|")


def row_text(columns: Sequence[str], cells: Sequence[str]) -> str:
    """Return a row as `Column: cell; Column: cell`, without its empty cells."""
    named = zip(chain(columns, repeat("")), with_box_applied(columns, cells), strict=False)
    return "; ".join(f"{name.rstrip(':')}: {cell}" if name else cell for name, cell in named if cell)


def markdown_cells(row: str) -> list[str]:
    """Return the inline source of each cell."""
    cells = _WALL.split(row.strip())
    return [cell.strip().replace("\\|", "|") for cell in cells[not cells[0] : len(cells) - (not cells[-1])]]


def delimited_cells(text: str, start: int, end: int, delimiter: str) -> Iterator[re.Match[str]]:
    """Yield the cells of the CSV record at `start`, each with what it holds as `quoted` or `bare`."""
    other = rf"[^{re.escape(delimiter)}\r\n]"
    pattern = re.compile(rf' *+"(?P<quoted>(?:[^"]++|"")*+)" *+(?!{other})|(?P<bare>{other}*+)')
    while cell := pattern.match(text, start, end):
        yield cell
        if not text.startswith(delimiter, cell.end(), end):
            return
        start = cell.end() + 1


def cell_starts(row: str, span: Span) -> list[int]:
    """Return where each cell starts in a row's source, its wall or tag included. The first starts at 0."""
    if span.delimiter:
        return [max(0, cell.start() - 1) for cell in delimited_cells(row, 0, len(row), span.delimiter)]
    if span.syntax == "html":
        return [0, *[token.start for token in tokens(row) if token.kind == "open" and token.name in ("td", "th")][1:]]
    first = _FIRST_WALL.match(row)
    return [0, *(wall.start() for wall in _WALL.finditer(row, first.end() if first else 0, len(row) - 1))]
