"""Recover a row's cells, and the names of their columns, from its block alone. An index holds no more than that."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from splitters.block import Block
from splitters.formats.delimited import delimited_rows, sniffed
from splitters.formats.inline import read_inline
from splitters.formats.rows import markdown_cells
from splitters.formats.tags import attributes, read_html, tokens
from splitters.span import collapsed

_MOST_SPANNED = 200
_BEFORE_COLUMN = re.compile(r"; (?=[^;:]{1,80}: )")


class Cell(NamedTuple):
    text: str
    column: str = ""
    width: int = 1
    height: int = 1


def cells_of(row: Block) -> list[Cell]:
    """Return the cells of the first reading that accounts for the row's plain text, or else that text as one cell."""
    for cells in _readings(row):
        if (row.html or len(cells) > 1) and (named := _named(cells, row.plain)):
            return named
    # Such as reStructuredText's grids, where only the plain text tells the cells apart.
    parts = [part.partition(": ") for part in _BEFORE_COLUMN.split(row.plain)]
    if all(colon for _, colon, _ in parts):
        return [Cell(text, column) for column, _, text in parts]
    return [Cell(part) for part in row.plain.split("; ")] if row.pointer else [Cell(row.plain)]


def _readings(row: Block) -> Iterator[list[Cell]]:
    if row.html:
        yield _html_cells(row.text)
        return
    walled = list(map(collapsed, markdown_cells(row.text.lstrip("> "))))
    yield [Cell(cell if cell in row.plain else read_inline(cell).plain) for cell in walled]
    _, delimiter = sniffed(row.text, is_header=lambda cells: cells[1:] and _named([*map(Cell, cells)], row.plain))
    yield from ([*map(Cell, found.cells)] for found in delimited_rows(row.text, 0, len(row.text), delimiter))


def _html_cells(html: str) -> list[Cell]:
    openings = [token for token in tokens(html) if token.kind == "open" and token.name in ("td", "th")]
    edges = pairwise([*(token.start for token in openings), len(html)])
    cells = []
    for token, (start, end) in zip(openings, edges, strict=True):
        spans = (attributes(token.attributes).get(name, "") for name in ("colspan", "rowspan"))
        width, height = (min(int(n), _MOST_SPANNED) or 1 if n.isdecimal() and len(n) < 9 else 1 for n in spans)
        cells.append(Cell(read_html(html[start:end]).plain, "", width, height))
    return cells


def _named(cells: list[Cell], plain: str) -> list[Cell] | None:
    """Follow the cells through `Column: cell; Column: cell`. None if they are not what it was made from."""
    named, done, text = [], 0, f"{plain}; "
    for cell in cells:
        column = ""
        if cell.text and text.startswith(f"{cell.text}; ", done):
            done += len(cell.text) + 2
        elif cell.text and (at := text.find(f": {cell.text}; ", done)) >= 0:
            column, done = text[done:at].rpartition("; ")[2], at + len(cell.text) + 4
        elif cell.text and not done and text.startswith(f"{cell.text}: "):
            done = len(cell.text) + 2  # A row's own heading, in a table whose columns have none.
        elif cell.text:
            return None
        named.append(cell._replace(column=column))
    return named if done == len(text) else None
