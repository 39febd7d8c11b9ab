"""The rows that name others, in a table of any format: its head, and those that part it into sections."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from splitters.formats.outline import LABEL_CHARS
from splitters.span import Span

Cells = Sequence[str]

MOST_HEAD_ROWS = 4
_AMOUNT = re.compile(r"(?!(?:19|20)\d\d\Z)[-+(]?[$€£¥]?\s?[-+]?[.,]?\d[\d.,' ]*+[%$€£]?\)?")
#: In a longer table, a row with one cell filled is more likely a record whose values are missing.
_MOST_ROWS = 60
_MOST_POINTER_WORDS = 4
_MOST_INITIALS = 4


def head_of(rows: Sequence[Cells], count: int = 1) -> range:
    """Return the rows that name the columns, in a table that says its first `count` do.

    A note that is merged across the table may stand above them, and further rows may divide their names.
    """
    first = 0
    while first < min(MOST_HEAD_ROWS, len(rows) - 2) and alone(rows[first]):
        first += 1
    if first >= count:
        row, below = rows[first : first + 2]
        is_full = len(row) > 1 and (all(row[1:]) or divides(below, row)) and not has_amounts(row)
        # Two columns of words under a title are more often names and their values.
        first = first if is_full and (len(row) > 2 or has_amounts(below)) else 0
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


def _at(row: Cells, place: int) -> str:
    return row[place] if place < len(row) else ""


def section_rows(spans: Sequence[Span]) -> None:
    """Make each row that names a section, such as "Europe" or "Worldwide", the `parent` of the rows in it."""
    tables: dict[tuple[int, Span | None], list[Span]] = {}
    runs = groupby((span for span in spans if span.kind != "markup"), lambda span: span.kind == "row")
    for number, (is_row, run) in enumerate(runs):
        if not is_row:
            continue
        for row in run:
            tables.setdefault((number, row.parent), []).append(row)
    for rows in (rows for rows in tables.values() if any(row.alone for row in rows)):
        # A header ends the sections above it, and only a title that stands right over it leads what follows.
        title, body = None, list[Span]()
        for row in rows:
            if row.columns or row.alone or not row.pointer:
                body.append(row)
            elif body:
                over = body.pop() if body[-1].alone and body[-1].is_wide else None
                _put_under_sections(body, title)
                title, body = over, []
        _put_under_sections(body, title)


def _put_under_sections(rows: list[Span], title: Span | None) -> None:
    lone = [row for row in rows if row.alone and _is_name(row.alone)]
    is_parted = bool(lone) and _are_sections(set(lone), rows)
    sections = {row for row in lone if is_parted or row.is_wide or row.alone.endswith(":")}
    outer = inner = title
    for row, below in zip(rows, [*rows[1:], None], strict=False):
        if row not in sections or not below:
            row.parent = inner or row.parent
            continue
        row.plain, row.columns = row.alone, ()
        row.pointer = row.pointer or len(row.alone.split()) <= _MOST_POINTER_WORDS
        row.parent = (title if below in sections else outer) or row.parent
        if below in sections:
            outer = row
        inner = row


def _are_sections(lone: set[Span], rows: list[Span]) -> bool:
    """Say whether rows that nothing marks name sections. They may as well be records whose values are missing."""
    starts = [at for at, row in enumerate(rows) if row in lone]
    if starts[0] == 0 and len(starts) > 1:
        return True
    if len(rows) > _MOST_ROWS:
        return False
    parts = [rows[start + 1 : end] for start, end in pairwise([-1, *starts, len(rows)])]
    names = [[row.plain.partition("; ")[0].rpartition(": ")[2] for row in part] for part in parts]
    every = [name for part in names for name in part]
    # Only the sections tell rows of the same name apart.
    if len(set(every)) < len(every) == sum(len(set(part)) for part in names):
        return True
    if all(row.alone.isupper() and len(row.alone) > _MOST_INITIALS for row in lone):
        return not any(map(str.isupper, every))
    is_broad = any(len(row.columns) > 2 for row in rows) and not rows[0].delimiter
    return is_broad and len(starts) > 1 and all(len(part) > 1 for part in parts[1:])


def _is_name(words: str) -> bool:
    return len(words) <= LABEL_CHARS and not (words.endswith(".") and len(words.split()) > _MOST_POINTER_WORDS)
