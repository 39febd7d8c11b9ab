"""A table's head, in any format: which rows it takes, and what it calls each column."""

import re
from collections.abc import Sequence
from itertools import pairwise

from splitters.formats.outline import LABEL_CHARS

Cells = Sequence[str]

MOST_HEAD_ROWS = 4
_AMOUNT = re.compile(r"(?!(?:19|20)\d\d\Z)[-+(]?[$€£¥]?\s?[-+]?[.,]?\d[\d.,' ]*+[%$€£]?\)?")


def head_of(rows: Sequence[Cells], count: int = 1) -> range:
    """Return the rows that name the columns, in a table that says its first `count` do.

    A note that is merged across the table may stand above them, and further rows may divide their names.
    """
    first = 0
    while first < min(MOST_HEAD_ROWS, len(rows) - 2) and alone(rows[first]):
        first += 1
    if first >= count and not _names_every_column(rows[first], rows[first + 1]):
        first = 0
    after = max(count, first + 1)
    while after < min(first + MOST_HEAD_ROWS, len(rows) - 1) and divides(rows[after], rows[after - 1]):
        after += 1
    return range(first, after)


def divides(row: Cells, above: Cells) -> bool:
    """Say whether a row names the columns under those that the row above it spreads over several."""
    if not row or not above or row[0] not in ("", above[0]) or has_amounts(row):
        return False
    first = next((place for place, cell in enumerate(above) if cell), len(row))
    return any(row[place] and not _at(above, place) for place in range(first + 1, len(row)))


def column_names(head: Sequence[Cells]) -> list[str]:
    """Return each column's name, after those of its groups. A cell that is merged across is followed by empty ones."""
    names, groups = [], [""] * len(head)
    for place in range(max(map(len, head), default=0)):
        cells = [_at(row, place) for row in head]
        first = next((level for level, cell in enumerate(cells) if cell), len(head))
        # Whatever is named anew ends the groups under it, and a name that has none under it is no group.
        said = groups[:first] + cells[first:] if any(cells) else cells
        groups = [cell if set(said[level + 1 :]) - {"", cell} else "" for level, cell in enumerate(said)]
        words = [cell for before, cell in pairwise(["", *filter(None, said)]) if cell != before]
        while len(words) > 1 and len(" ".join(words)) > LABEL_CHARS:
            del words[0]
        names.append(" ".join(words)[:LABEL_CHARS])
    return names


def alone(cells: Cells) -> str:
    """Return what a row's first cell says, if the rest are empty and it is no figure."""
    return cells[0] if cells and not any(cells[1:]) and not _AMOUNT.fullmatch(cells[0]) else ""


def has_amounts(cells: Cells) -> bool:
    """Say whether a row holds a figure that is not a year."""
    return any(map(_AMOUNT.fullmatch, cells))


def _names_every_column(row: Cells, below: Cells) -> bool:
    # Two columns of words under a title are more often names and their values.
    is_full = len(row) > 1 and (all(row[1:]) or divides(below, row))
    return is_full and not has_amounts(row) and (len(row) > 2 or has_amounts(below))


def _at(row: Cells, place: int) -> str:
    return row[place] if place < len(row) else ""
