"""Make a table of cells, and name its columns."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median_low

from ranker.sources.pdf.layout.lines import NUMBER, joined, rows_of
from ranker.sources.pdf.page import Run, Table

#: A cell that spans several places stands in each of them.
Cells = Sequence[Sequence[Run | None]]

_YEAR = re.compile(r"(?:19|20)\d\d(?:[-–/]\d\d+)?")
MOST_HEADER_ROWS = 4
_LONGEST_NAME = 120
# A cell that spans rows is repeated in each, so its length is bounded.
_LONGEST_REPEATED = 80


def cell_of(runs: Sequence[Run]) -> Run:
    """Return one run for a cell's lines, with line feeds between them."""
    lines = [joined(row) for row in rows_of(runs)]
    text = "\n".join(line.marked for line in lines)
    bold = all(line.bold for line in lines)
    return replace(lines[0], text=text, bold=bold, struck=False) if lines[1:] else lines[0]


def is_figure(cell: Run | None) -> bool:
    return cell is not None and NUMBER.fullmatch(cell.text) is not None


def table_of(cells: Cells, ruled_off: int = 0) -> Table:
    """Return the table. `ruled_off` is the number of rows above a rule that may close its header."""
    rows, titles = [row for row in cells if any(row)], []
    while len(rows) > 2 and (title := rows[0][0]) and all(cell is title for cell in rows[0]):
        titles.append(title)
        rows = rows[1:]
    # A column goes if it has no cell of its own.
    columns = pairwise([[None] * len(rows), *zip(*rows, strict=True)])
    kept = [column for before, column in columns if set(column) - {None, *before}]
    rows = list(zip(*kept, strict=True))
    count, doubtful = _header_rows(rows, ruled_off - len(titles))
    for at in reversed(range(count - 1)):
        rows[at] = _spread(rows[at], rows[at + 1])
    heads = zip(*rows[:count], strict=True)
    names = [" ".join(dict.fromkeys(cell.marked for cell in head if cell)) for head in heads]
    size = median_low(cell.size for row in rows for cell in row if cell)
    if not count and titles and titles[-1].size < 1.12 * size:
        # With no header under it, it labels a section of a table that may have begun on the page before.
        rows.insert(0, [titles.pop()] * len(kept))
    body = []
    sections = set()
    seen: set[Run | None] = set()
    for first, *rest in rows[count:]:
        told = [None if cell is before or cell in seen else cell for before, cell in pairwise([None, first, *rest])]
        body.append([cell.marked if cell else "" for cell in told])
        seen.update(cell for cell in told if cell and len(cell.text) > _LONGEST_REPEATED)
        if first and (set(rest) == {first} or (not any(rest) and (first.bold or first.italic))):
            sections.add(first.marked)
    return Table(titles, names, body, doubtful, size, sections)


def _spread(groups: Sequence[Run | None], names: Sequence[Run | None]) -> Sequence[Run | None]:
    """Where names recur, as in Day, Night, Day, Night, put each set under its own group, and all groups under one."""
    texts = [name.text if name else "" for name in names]
    start = next((at for at, text in enumerate(texts) if text and text in texts[at + 1 :]), len(texts))
    found = [group for group in dict.fromkeys(groups[start:]) if group]
    if len(found) > 1 or (found and names[start] is names[start + 1] and names[-1] is names[-2]):
        one = texts[start:][: len(texts[start:]) // len(found)]
        if texts[start:] == one * len(found):
            return [*groups[:start], *(group for group in found for _ in one)]
    return groups


def _header_rows(rows: Cells, ruled_off: int) -> tuple[int, bool]:
    """Return how many rows name the columns, and whether that is only a guess."""
    first = rows[0]
    filled = [cell for cell in first if cell]
    if len(rows) < 2 or any(len(cell.text) > _LONGEST_NAME or cell.entered for cell in filled):
        return 0, False
    is_marked = _is_bold(first) and not all(map(_is_bold, rows))
    if not is_marked and (has_figures(first) or filled[0].text.endswith(":")):
        return 0, False
    over_figures = any(has_figures(row[1:]) for row in rows[1 : MOST_HEADER_ROWS + 2])
    if not is_marked and len(first) == 2:
        # Two columns are as often labels beside their values.
        is_numeric = sum(is_figure(row[1]) or is_figure(row[0]) for row in rows[1:]) >= 0.8 * (len(rows) - 1)
        if not (is_numeric or ruled_off == 1) or (filled[0].bold and not filled[-1].bold):
            return 0, False
    count = 1
    if 1 < ruled_off <= min(MOST_HEADER_ROWS, len(rows) - 1) and not any(map(has_figures, rows[:ruled_off])):
        count = ruled_off
    while count < min(MOST_HEADER_ROWS, len(rows) - 1) and _goes_on(rows[count - 1], rows[count], over_figures):
        count += 1
    return count, not (is_marked or over_figures)


def _goes_on(above: Sequence[Run | None], row: Sequence[Run | None], over_figures: bool) -> bool:
    """Tell whether a row names the columns under a header's spanning cells, or gives their units."""
    if not any(row[1:]) or any(len(cell.text) > _LONGEST_NAME for cell in row if cell):
        return False
    is_stub_open = row[0] is None or row[0] is above[0]
    is_spanned = len(set(above[1:]) - {None}) < len(set(row[1:]) - {None})
    if has_figures(row):
        return is_spanned and is_stub_open and (_is_bold(row) or row[0] is not None)
    return (is_spanned and (is_stub_open or over_figures or _is_bold(row))) or (is_stub_open and over_figures)


def _is_bold(row: Sequence[Run | None]) -> bool:
    marks = [cell.bold for cell in row if cell]
    return sum(marks) > 0.7 * len(marks)


def has_figures(row: Sequence[Run | None]) -> bool:
    return any(cell and is_figure(cell) and not _YEAR.fullmatch(cell.text) for cell in row)
