"""What the tables of Word, slides and OpenDocument share: heads of several rows, and tables inside cells."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from ranker.sources.docx.markdown import Part
from ranker.sources.office.shapes import shortened
from splitters.formats.rows import row_text

#: Of a cell that is repeated in each row or column that it spans.
REPEATED_CHARS = 200
MOST_COLUMNS = 64
_MOST_HEAD_ROWS = 5


class Cell(NamedTuple):
    """One place of the grid."""

    #: Its words, without those of the tables in it.
    text: str = ""
    #: The rows of those tables, each beside its own columns' names.
    inner: Sequence[str] = ()
    #: Whether it is only the rest of the cell above it, or of the one before it.
    is_from_above: bool = False
    is_from_before: bool = False
    #: In Word, all that it holds.
    parts: Sequence[Part] = ()

    def repeated(self) -> "Cell":
        """Return the cell as it stands in each further row that it spans, since each row is read alone."""
        return Cell(shortened(self.text, REPEATED_CHARS), is_from_above=True)


def head(rows: Sequence[Sequence[Cell]], marked: int) -> tuple[list[str], int]:
    """Return the columns' names, and how many rows they take. The first `marked` rows are said to be a head."""
    count = 1
    while count < min(_MOST_HEAD_ROWS, len(rows) - 1):
        upper, lower = rows[count - 1 : count + 1]
        is_divided = any(one.is_from_before and below.text for one, below in zip(upper, lower, strict=False))
        # A head goes on where a cell spans both rows, or where the corner is empty.
        is_joined = any(cell.is_from_above for cell in lower) or not lower[0].text
        is_marked = count < marked < len(rows) and any(cell.text for cell in lower[1:])
        if not (is_marked or (is_divided and is_joined)) or any(cell.inner for cell in lower):
            break
        count += 1
    names, groups = [], [""] * count
    for column in zip_longest(*rows[:count], fillvalue=Cell()):
        for level, cell in enumerate(column):
            own = "" if cell.is_from_above else " ".join((cell.text, *cell.inner)).strip()
            groups[level] = shortened(groups[level], REPEATED_CHARS) if cell.is_from_before else own
        names.append("" if all(cell.is_from_before for cell in column) else " ".join(filter(None, groups)))
    return names, count


def is_across(row: Sequence[Cell]) -> bool:
    """Say whether a row is one cell of words, merged across the table."""
    return len(row) > 1 and not row[0].inner and all(cell.is_from_before for cell in row[1:])


def unnested(row: Sequence[Cell]) -> Iterator[list[str]]:
    """Yield a row, then each row of a table inside it, in that table's column and beside the row's first cell."""
    texts = [cell.text for cell in row]
    name = next((at for at, text in enumerate(texts) if text), 0)
    # A name that is all of its row is repeated below, and would pass for a section's.
    if any(texts[name + 1 :]) or len(texts[name]) > (REPEATED_CHARS if any(cell.inner for cell in row) else 0):
        yield texts
    for at, cell in enumerate(row):
        for line in cell.inner:
            if at >= MOST_COLUMNS or name >= MOST_COLUMNS:
                # The empty cells before it would be written for every line.
                yield [f"{shortened(texts[name], REPEATED_CHARS)} {line}".strip()]
                continue
            cells = [""] * (max(at, name) + 1)
            cells[name] = shortened(texts[name], REPEATED_CHARS)
            cells[at] = f"{cells[at]} {line}".strip()
            yield cells


def named(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """Return the rows of a table that stands in a cell, for `Cell.inner`."""
    return [row_text([shortened(name, REPEATED_CHARS) for name in columns], row) for row in rows]
