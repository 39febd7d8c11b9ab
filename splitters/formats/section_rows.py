"""Find the rows that part a table into sections, such as "Europe" and "Worldwide", and put the others under them."""

from collections.abc import Sequence
from itertools import groupby

from splitters.formats.outline import LABEL_CHARS
from splitters.span import Span

#: In a longer table, a row with one cell filled is more likely a record whose values are missing.
_MOST_ROWS = 60
_MOST_POINTER_WORDS = 4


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
    is_broad = any(len(row.columns) > 2 for row in rows)
    opens = bool(lone) and lone[0] is rows[0] and (len(lone) > 1 or (is_broad and len(rows) <= _MOST_ROWS))
    is_parted = opens or (is_broad and len(rows) <= _MOST_ROWS and not rows[0].delimiter and not rows[-1].alone)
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


def _is_name(words: str) -> bool:
    return len(words) <= LABEL_CHARS and not (words.endswith(".") and len(words.split()) > _MOST_POINTER_WORDS)
