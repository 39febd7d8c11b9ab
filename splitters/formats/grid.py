"""Find the header in a sheet of cells as people lay them out, and read each row through it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from statistics import median_low
from typing import NamedTuple

from splitters.formats.heads import MOST_HEAD_ROWS, alone, column_names, divides, has_amounts, head_of
from splitters.formats.inline import bare_url
from splitters.formats.outline import LABEL_CHARS
from splitters.formats.rows import row_text
from splitters.in_force import in_force
from splitters.span import Span

#: Titles and notes above a header take no more rows than this.
_OPENING_ROWS = 30


class GridRow(NamedTuple):
    """A row that is not empty: where it stands in the text, and what its cells say."""

    start: int
    end: int
    cells: Sequence[str]
    after_gap: bool = False
    #: True when its first cell is merged across the table or set in bold, as a section's name is.
    is_wide: bool = False


def grid_spans(rows: Iterable[GridRow], delimiter: str = "") -> Iterator[Span]:
    """Yield a span for each row. Titles above the header are paragraphs, and a further table may follow a gap."""
    rows = iter(rows)
    opening = list(islice(rows, _OPENING_ROWS))
    first, is_header = _first_row(opening)
    head = _whole_head(opening, first) if is_header else range(first, first)
    names = [row.cells for row in opening[head.start : head.stop]]
    columns = _column_names(names)
    has_figures = parted = False
    for number, (row, below) in enumerate(pairwise(chain(opening, rows, [GridRow(0, 0, ())]))):
        cells = row.cells
        is_lone = len(cells) - cells.count("") == 1
        parted = parted or row.after_gap
        # After a gap, words in a table of figures can only be another table's header.
        if parted and has_figures and not is_lone and not has_amounts(cells) and has_amounts(below.cells):
            names, columns = [cells], _column_names([cells])
        stands_apart = is_lone and row.after_gap and number >= head.stop and len(columns) > 2
        if number < head.start or (stands_apart and (below.after_gap or not has_amounts(below.cells))):
            yield text_row(row.start, row.end, (), cells, kind="paragraph" if is_lone else "row", delimiter=delimiter)
        else:
            span = text_row(row.start, row.end, () if cells in names else columns, cells, delimiter=delimiter)
            span.pointer, span.is_wide = cells in names, row.is_wide or stands_apart
            yield span
            parted, has_figures = False, has_amounts(cells)


def headed_rows(rows: Iterable[GridRow], head_rows: int, columns: Sequence[str] = ()) -> Iterator[Span]:
    """Yield a span for each row of a table that says itself how many of its first rows name the columns."""
    rows = iter(rows)
    opening = list(islice(rows, head_rows + 2 * MOST_HEAD_ROWS))
    cells = [row.cells for row in opening]
    head = head_of(cells, head_rows) if head_rows else range(0)
    columns = _column_names(cells[head.start : head.stop] if head_rows else [columns])
    for number, row in enumerate(chain(opening, rows)):
        span = text_row(row.start, row.end, columns if number >= head.stop else (), row.cells)
        span.pointer, span.is_wide = number in head, row.is_wide or number < head.start
        if number < head.stop:
            span.alone = "" if span.pointer else span.plain
        yield span


def text_row(
    start: int, end: int, columns: Sequence[str], cells: Sequence[str], *, kind: str = "row", delimiter: str = ""
) -> Span:
    """Return the span of a row whose cells have been read."""
    # A row whose values are struck out is no section's name.
    is_alone, cells = len(columns) > 1 and not any(cells[1:]), [_read(cell, bool(delimiter)) for cell in cells]
    span = Span(start, end, kind, "text", row_text(columns, cells), bare_url(" ".join(cells)), delimiter=delimiter)
    span.columns, span.alone = columns, alone(cells) if is_alone else ""
    return span


def _first_row(rows: Sequence[GridRow]) -> tuple[int, bool]:
    """Return the row at which the table starts, and whether that row names the columns."""
    filled = [[place for place, cell in enumerate(row.cells) if cell] for row in rows]
    wide = [number for number, places in enumerate(filled) if len(places) > 1]
    if not wide:
        return 0, len(rows) > 1 and not has_amounts(rows[0].cells) and len("".join(rows[0].cells).split()) <= 3
    # A header reaches the table's last column, which a note such as "Exported: May" does not.
    last = median_low(filled[number][-1] for number in wide[len(wide) // 2 :])
    count = median_low(len(filled[number]) for number in wide[len(wide) // 2 :])
    full = next((n for n in wide if filled[n][-1] >= last and 2 * len(filled[n]) >= count), wide[0])
    # Notes may spread as wide as the table. The header is then the fuller row that stands on the first figures.
    figures = next((number for number in wide if has_amounts(rows[number].cells)), 0)
    if figures - 1 > full and len(filled[figures - 1]) >= max(count, len(filled[full]) + 1):
        full = figures - 1
    for number in (full, wide[0]):
        if not has_amounts(rows[number].cells) and number + 1 < len(rows):
            return number, True
    return wide[0], False


def _whole_head(rows: Sequence[GridRow], header: int) -> range:
    """Return the header with the rows above it that name groups of columns, and those below that divide its names."""
    first, after = header, header + 1
    while after < min(len(rows) - 1, header + MOST_HEAD_ROWS) and divides(rows[after].cells, rows[after - 1].cells):
        after += 1
    while first and after - first < MOST_HEAD_ROWS and _names_groups(rows[first - 1].cells, rows[first]):
        first -= 1
    return range(first, after)


def _names_groups(cells: Sequence[str], below: GridRow) -> bool:
    filled = [cell for cell in cells if cell]
    # A note such as "Exported: | May" fills neighbouring cells from the first, and a title fills that alone.
    is_spread = any(not left and right for left, right in pairwise(cells)) or divides(below.cells, cells)
    is_note = any(len(cell) > LABEL_CHARS // 2 or ": " in f"{cell} " for cell in filled) or has_amounts(cells)
    return is_spread and not is_note and not below.after_gap and (len(filled) > 1 or not (cells[0] or below.cells[0]))


def _column_names(head: Sequence[Sequence[str]]) -> list[str]:
    return column_names([list(map(_read, cells)) for cells in head])


def _read(cell: str, is_typed: bool = False) -> str:
    return cell if cell.isascii() and "~" not in cell and "[" not in cell else in_force(cell, is_typed=is_typed)
