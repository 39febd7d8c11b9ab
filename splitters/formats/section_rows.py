"""Find the rows that part a table into sections, such as "Europe" and "Worldwide", and put the others under them."""

from collections.abc import Sequence
from itertools import groupby, pairwise

from splitters.formats.outline import LABEL_CHARS
from splitters.span import Span

#: In a longer table, a row with one cell filled is more likely a record whose values are missing.
_MOST_ROWS = 60
_MOST_POINTER_WORDS = 4
_MOST_INITIALS = 4


def section_rows(spans: Sequence[Span]) -> None:
    """Make each section row the `parent` of the rows in its section."""
    for is_row, run in groupby((span for span in spans if span.kind != "markup"), lambda span: span.kind == "row"):
        if is_row:
            tables: dict[Span | None, list[Span]] = {}
            for row in run:
                tables.setdefault(row.parent, []).append(row)
            for rows in tables.values():
                if any(row.alone for row in rows):
                    _divide(rows)


def _divide(rows: list[Span]) -> None:
    # A header ends the sections above it, and only a title that stands right over it leads what follows.
    title, body = None, list[Span]()
    for row in [*rows, None]:
        if row and (row.columns or row.alone or not row.pointer):
            body.append(row)
        elif body:
            over = body.pop() if row and body[-1].alone and body[-1].is_wide else None
            _put_under_sections(body, title)
            title, body = over, []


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
        if below in sections:
            row.parent, outer = title or row.parent, row
        else:
            row.parent = outer or row.parent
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
