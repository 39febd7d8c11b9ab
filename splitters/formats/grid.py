"""Find the header in a sheet of cells as people lay them out, and read each row through it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from statistics import median_low
from typing import NamedTuple

from splitters.formats.inline import bare_url
from splitters.formats.outline import LABEL_CHARS
from splitters.formats.rows import row_text
from splitters.in_force import in_force
from splitters.span import Span

#: Titles and notes above a header take no more rows than this.
_OPENING_ROWS = 30
_AMOUNT = re.compile(r"(?!(?:19|20)\d\d\Z)[-+(]?[$€£¥]?\s?[-+]?[.,]?\d[\d.,' ]*+[%$€£]?\)?")


class GridRow(NamedTuple):
    """A row that is not empty: where it stands in the text, and what its cells say."""

    start: int
    end: int
    cells: Sequence[str]
    after_gap: bool = False


def grid_spans(rows: Iterable[GridRow], delimiter: str = "") -> Iterator[Span]:
    """Yield a span for each row. Titles above the header are paragraphs, and a further table may follow a gap."""
    rows = iter(rows)
    opening = list(islice(rows, _OPENING_ROWS))
    first, is_header = _first_row(opening)
    header: Sequence[str] = ()
    columns: Sequence[str] = ()
    above: Sequence[str] = ()
    has_amounts = parted = False
    for number, (row, below) in enumerate(pairwise(chain(opening, rows, [GridRow(0, 0, ())]))):
        cells = row.cells
        is_lone = len(cells) - cells.count("") == 1
        parted = parted or row.after_gap
        # After a gap, words in a table of figures can only be another table's header.
        restarts = parted and has_amounts and not is_lone and _is_header(cells) and _has_amounts(below.cells)
        if (number == first and is_header) or (number > first and restarts):
            header, columns = cells, _column_names(cells, () if row.after_gap or number != first else above)
        if number < first or (is_lone and row.after_gap and number > first and len(header) > 2):
            yield text_row(row.start, row.end, (), cells, kind="paragraph" if is_lone else "row", delimiter=delimiter)
        else:
            span = text_row(row.start, row.end, () if cells == header else columns, cells, delimiter=delimiter)
            span.pointer = cells == header
            yield span
            parted, has_amounts = False, _has_amounts(cells)
        above = cells


def headed_rows(rows: Iterable[GridRow], has_header: bool, columns: Sequence[str] = ()) -> Iterator[Span]:
    """Yield a span for each row of a table that says itself whether its first row names the columns."""
    columns = _column_names(columns, ())
    for row in rows:
        span = text_row(row.start, row.end, () if has_header else columns, row.cells)
        if has_header:
            columns, span.pointer, has_header = _column_names(row.cells, ()), True, False
        yield span


def text_row(
    start: int, end: int, columns: Sequence[str], cells: Sequence[str], *, kind: str = "row", delimiter: str = ""
) -> Span:
    """Return the span of a row whose cells have been read."""
    plain = row_text(columns, list(map(_read, cells)))
    return Span(start, end, kind, "text", plain, bare_url(" ".join(cells)), columns=columns, delimiter=delimiter)


def _first_row(rows: Sequence[GridRow]) -> tuple[int, bool]:
    """Return the row at which the table starts, and whether that row names the columns."""
    filled = [[place for place, cell in enumerate(row.cells) if cell] for row in rows]
    wide = [number for number, places in enumerate(filled) if len(places) > 1]
    if not wide:
        return 0, len(rows) > 1 and _is_header(rows[0].cells) and len("".join(rows[0].cells).split()) <= 3
    # A header reaches the table's last column, which a note such as "Exported: May" does not.
    last = median_low(filled[number][-1] for number in wide[len(wide) // 2 :])
    count = median_low(len(filled[number]) for number in wide[len(wide) // 2 :])
    full = next((n for n in wide if filled[n][-1] >= last and 2 * len(filled[n]) >= count), wide[0])
    # Notes may spread as wide as the table. The header is then the fuller row that stands on the first figures.
    figures = next((number for number in wide if _has_amounts(rows[number].cells)), 0)
    if figures - 1 > full and len(filled[figures - 1]) >= max(count, len(filled[full]) + 1):
        full = figures - 1
    for number in (full, wide[0]):
        if _is_header(rows[number].cells) and number + 1 < len(rows):
            return number, True
    return wide[0], False


def _column_names(cells: Sequence[str], above: Sequence[str]) -> list[str]:
    """Return the columns' names, each after its group's if the row above spreads names over several."""
    groups, group = [""] * len(cells), ""
    if any(not left and right for left, right in pairwise(above)) and len(above) - above.count("") > 1:
        for place, cell in enumerate(cells):
            group = (above[place] if place < len(above) else "") or group
            groups[place] = "" if group == cell else group
    return [_read(f"{group} {cell}".strip())[:LABEL_CHARS] for group, cell in zip(groups, cells, strict=True)]


def _read(cell: str) -> str:
    return cell if cell.isascii() and "~" not in cell and "[" not in cell else in_force(cell)


def _is_header(cells: Sequence[str]) -> bool:
    return not _has_amounts(cells)


def _has_amounts(cells: Sequence[str]) -> bool:
    return any(map(_AMOUNT.fullmatch, cells))
