"""Read a table so that each row can be understood alone, beside the names of its columns."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

from ranker.sources.docx.elements import VALUE, child, outermost, value, whole
from ranker.sources.docx.markdown import Part, flat, labelled, set_aside, table

_MOST_COLUMNS = 64
#: Of a cell that is repeated in each row or column that it spans.
_MOST_REPEATED_CHARS = 200
_FIGURE = re.compile(r"[^\w\n]*+\d[\W\d]*+")


class _Cell(NamedTuple):
    """One place of the grid."""

    parts: list[Part]
    text: str = ""
    #: Whether it is only the rest of the cell above it, or of the one before it.
    is_from_above: bool = False
    is_from_before: bool = False


def table_parts(element: Any, read_cell: Callable[[Any], Iterable[Part]]) -> Iterator[Part]:
    """Yield a table after its title, or what its cells hold if it only lays out the page."""
    rows: list[list[_Cell]] = []
    titles: list[Part] = []
    every_part: list[Part] = []
    for row in outermost(element, "tr"):
        cells = _cells(row, rows[-1] if rows else [], read_cell)
        every_part += (part for cell in cells for part in cell.parts)
        if not rows and len(cells) > 1 and all(cell.is_from_before for cell in cells[1:]):
            titles += cells[0].parts
        elif any(cell.text for cell in cells):
            rows.append(cells)
    if len(rows) < 2 or max(map(len, rows)) < 2:
        yield from every_part
        return
    yield from set_aside(titles)
    head, count = _head(rows)
    yield table(head, [line for row in rows[count:] for line in _lines(row)])


def _cells(row: Any, above: list[_Cell], read_cell: Callable[[Any], Iterable[Part]]) -> list[_Cell]:
    cells = [_Cell([])] * min(whole(value(row, "trPr", "gridBefore")), _MOST_COLUMNS)
    for cell in outermost(row, "tc"):
        parts, settings = list(read_cell(cell)), child(cell, "tcPr")
        text, merged = flat(parts), child(settings, "vMerge")
        # A cell that spans rows belongs to each of them, since each row is read alone.
        if not text and merged is not None and merged.get(VALUE) != "restart" and len(cells) < len(above):
            cells.append(_Cell(parts, above[len(cells)].text[:_MOST_REPEATED_CHARS], is_from_above=True))
        else:
            cells.append(_Cell(parts, text))
        cells += [_Cell([], is_from_before=True)] * (min(whole(value(settings, "gridSpan"), 1), _MOST_COLUMNS) - 1)
    return cells


def _head(rows: list[list[_Cell]]) -> tuple[list[str], int]:
    """Return the names of the columns, and how many rows they take."""
    first, second = rows[:2]
    if len(own := [cell for cell in first if not cell.is_from_before]) == 2:
        # A form's first row is a name and its value, like the rest.
        name, given = own
        is_named = name.text.endswith(":") and not given.text.endswith(":")
        if is_named or (_is_bold(name) and given.text and not _is_bold(given)):
            return [], 0
    pairs = list(zip_longest(first, second, fillvalue=_Cell([])))
    is_divided = any(upper.is_from_before and lower.text for upper, lower in pairs)
    # A head has two rows where a cell spans both, or where the corner is empty in both.
    is_joined = any(cell.is_from_above for cell in second) or not (first[0].text or second[0].text)
    if len(rows) < 3 or not (is_divided and is_joined):
        return [cell.text for cell in first], 1
    names, group = [], ""
    for upper, lower in pairs:
        group = group[:_MOST_REPEATED_CHARS] if upper.is_from_before else upper.text
        is_named = not (upper.is_from_before and lower.is_from_before)
        names.append(f"{group} {'' if lower.is_from_above else lower.text}".strip() if is_named else "")
    return names, 2


def _lines(row: list[_Cell]) -> list[list[str]]:
    """Return the row, or a row for each line where names and figures were lined up with the Enter key."""
    stacks = ["\n".join(map(labelled, cell.parts)).rstrip().split("\n") if cell.text else [] for cell in row]
    filled = [stack for stack in stacks if stack]
    if len(filled) > 1 and len(filled[0]) > 2 and all(len(stack) == len(filled[0]) for stack in filled):
        figures = [bool(_FIGURE.fullmatch(line)) for stack in filled[1:] for line in stack if line]
        # A wide row with few lines filled would grow by the product of the two.
        if 2 * sum(figures) > len(figures) and len(row) <= _MOST_COLUMNS:
            return [list(line) for line in zip_longest(*stacks, fillvalue="") if any(line)]
    return [[cell.text for cell in row]]


def _is_bold(cell: _Cell) -> bool:
    return bool(cell.text) and all(part.look.is_bold for part in cell.parts if part.text)
