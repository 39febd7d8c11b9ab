"""Read a table so that each row can be understood alone, beside the names of its columns."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise, takewhile, zip_longest
from typing import Any

from ranker.sources.docx.markdown import Part, flat, labelled, set_aside, table
from ranker.sources.docx.styles import VALUE, child, has, outermost, value, whole
from ranker.sources.office.cells import MOST_COLUMNS, Cell, head, is_across, named, unnested

_FIGURE = re.compile(r"[^\w\n]*+\d[\W\d]*+")


def table_parts(element: Any, read_cell: Callable[[Any], Iterable[Part]]) -> Iterator[Part]:
    """Yield a table after its title, or what its cells hold if it only lays out the page."""
    rows: list[list[Cell]] = []
    titles: list[list[Cell]] = []
    every_part: list[Part] = []
    is_marked = []
    for row in outermost(element, "tr"):
        if has(row, "trPr", "del") or has(row, "trPr", "hidden"):
            continue
        cells = _cells(row, rows[-1] if rows else [], read_cell)
        every_part += (part for cell in cells for part in cell.parts)
        if not rows and is_across(cells):
            titles.append(cells)
        elif any(cell.text or cell.inner for cell in cells):
            rows.append(cells)
            is_marked.append(has(row, "trPr", "tblHeader"))
    if len(rows) < 2 or max(map(len, rows)) < 2:
        yield from every_part
        return
    names, count = ([], 0) if _is_form(rows[0]) else head(rows, len(list(takewhile(bool, is_marked))))
    # Where each section has the head under its name, the last title is the first section's name.
    first = [cell.text for cell in rows[0]] if count == 1 else None
    repeats = {
        at for at, (one, row) in enumerate(pairwise(rows), 1) if is_across(one) and [c.text for c in row] == first
    }
    body = [titles.pop()] if repeats and titles else []
    body += (row for at, row in enumerate(rows) if at >= count and at not in repeats)
    yield from set_aside(part for title in titles for part in title[0].parts)
    yield table(names, [line for row in body for line in _lines(row)])


def _cells(row: Any, above: list[Cell], read_cell: Callable[[Any], Iterable[Part]]) -> list[Cell]:
    cells = [Cell()] * min(whole(value(row, "trPr", "gridBefore")), MOST_COLUMNS)
    for cell in outermost(row, "tc"):
        settings = child(cell, "tcPr")
        parts = [] if has(settings, "cellDel") else list(read_cell(cell))
        text = flat(part for part in parts if not part.grid)
        inner = [line for part in parts if part.grid for line in named(part.grid[0], part.grid[1:])]
        if not (text or inner) and _goes_on(settings, "vMerge") and len(cells) < len(above):
            cells.append(above[len(cells)].repeated()._replace(parts=parts))
        else:
            cells.append(Cell(text, inner, is_from_before=not text and _goes_on(settings, "hMerge"), parts=parts))
        cells += [Cell(is_from_before=True)] * (min(whole(value(settings, "gridSpan"), 1), MOST_COLUMNS) - 1)
    return cells


def _goes_on(settings: Any, merge: str) -> bool:
    return (merged := child(settings, merge)) is not None and merged.get(VALUE) != "restart"


def _is_form(first: list[Cell]) -> bool:
    """A form's first row is a name and its value, like the rest."""
    if len(own := [cell for cell in first if not cell.is_from_before]) != 2:
        return False
    name, given = own
    is_named = name.text.endswith(":") and not given.text.endswith(":")
    return bool(is_named or given.inner or (_is_bold(name) and given.text and not _is_bold(given)))


def _lines(row: list[Cell]) -> list[list[str]]:
    """Return the row, or a row for each line where names and figures were lined up with the Enter key."""
    if any(cell.inner for cell in row):
        return list(unnested(row))
    if is_across(row) and row[0].text:
        # Bold is how Markdown marks a section's name.
        return [[f"**{row[0].text}**", *[""] * (len(row) - 1)]]
    stacks = ["\n".join(map(labelled, cell.parts)).rstrip().split("\n") if cell.text else [] for cell in row]
    filled = [stack for stack in stacks if stack]
    if len(filled) > 1 and len(filled[0]) > 2 and all(len(stack) == len(filled[0]) for stack in filled):
        figures = [bool(_FIGURE.fullmatch(line)) for stack in filled[1:] for line in stack if line]
        # A wide row with few lines filled would grow by the product of the two.
        if 2 * sum(figures) > len(figures) and len(row) <= MOST_COLUMNS:
            return [list(line) for line in zip_longest(*stacks, fillvalue="") if any(line)]
    return [[cell.text for cell in row]]


def _is_bold(cell: Cell) -> bool:
    return bool(cell.text) and all(part.look.is_bold for part in cell.parts if part.text)
