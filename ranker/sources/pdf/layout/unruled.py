"""Find tables by the space between their columns, and tell a new row from a cell's next line."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median

from ranker.sources.pdf.layout.lines import CAPTION, CONTENTS_LINE, Rows, joined, with_marker
from ranker.sources.pdf.layout.tables import MOST_HEADER_ROWS, cell_of, has_figures, is_figure, table_of
from ranker.sources.pdf.layout.walls import columns_under, edges_of, fitted, near_edges, walls_of, widen_groups
from ranker.sources.pdf.page import Box, Run, Table

Gap = tuple[float, float]
#: A line's runs, by the first column that each touches.
_Line = dict[int, list[Run]]

_MOST_GROUP_ROWS = 3
_LONGEST_LABEL = 60


def lines_and_tables(column: Rows, rules: Sequence[Box], is_typed: bool) -> Iterator[Run]:
    """Yield a run for each table, and for each row that is in none. `rules` are the horizontal ones, from the top.

    `is_typed` is true where the prose too is in a font of fixed width, so that this does not mark code.
    """
    rows = list(map(with_marker, column))
    start = 0
    while start < len(rows):
        end = _end(rows, start) if _has_cells(rows[start]) and not CAPTION.match(rows[start][0].text) else start + 1
        found = rows[start:end]
        start = end
        table = spaced_table(found, rules) if len(found) > 1 and _is_tabular(found, is_typed) else None
        if table:
            yield replace(found[0][0], table=table)
        else:
            yield from map(joined, found)


def spaced_table(rows: Rows, rules: Sequence[Box]) -> Table | None:
    """Return the table that the rows make, if space parts them into columns."""
    full = [row for row in rows if len(row) > 1]
    # A header may have gaps of its own.
    if not (walls := walls_of(full[1:] if len(full) > 5 else full)):
        return None
    sections = {at for at in range(1, len(rows) - 1) if _is_section(rows, at)}
    rows, walls = fitted(rows, walls)
    lines: list[_Line] = [{} for _ in rows]
    for at, row in enumerate(rows):
        for run in row:
            lines[at].setdefault(0 if at in sections else columns_under(run, walls)[0], []).append(run)
    heights = [rule.top for rule in rules]
    gaps = [rules[bisect_left(heights, one[0].y) : bisect_right(heights, row[0].y)] for one, row in pairwise(rows)]
    stub = (min(row[0].left for row in rows) + walls[0]) / 2
    ruled = [False, *(any(rule.left < stub and rule.right > walls[-1] for rule in some) for some in gaps)]
    crossing = [[one for one in some if bisect_left(walls, one.left) < bisect_left(walls, one.right)] for some in gaps]
    found = _row_starts(lines, [row[0] for row in rows], [False, *map(bool, crossing)])
    head = _grouped_lines(rows)
    starts = sorted({*found, *range(head), *sections, *(at + 1 for at in sections)})
    cells: list[list[Run | None]] = []
    for start, end in pairwise([*starts, len(rows)]):
        cells.append([None] * (len(walls) + 1))
        for column in sorted({column for line in lines[start:end] for column in line}):
            runs = [run for line in lines[start:end] for run in line.get(column, ())]
            last = len(walls) if start in sections else max(columns_under(run, walls)[1] for run in runs)
            cells[-1][column : last + 1] = [cell_of(runs)] * (last + 1 - column)
        if len(cells) < _MOST_GROUP_ROWS and end < len(rows) and not any(ruled[: end + 1]):
            widen_groups(cells[-1], crossing[end - 1], walls)
    return table_of(cells, head or next((place for place, start in enumerate(starts) if ruled[start]), 0))


def _grouped_lines(rows: Rows) -> int:
    """Return how many lines a head takes whose last line repeats its names for each of the groups above it."""
    for at, (groups, names) in enumerate(pairwise(rows[:MOST_HEADER_ROWS])):
        if has_figures(groups) or has_figures(names):
            break
        if 1 < len({name.text for name in names}) <= len(names) - 2 and len(groups) < len(names):
            return at + 2
    return 0


def _is_section(rows: Rows, at: int) -> bool:
    """Tell whether a line labels the rows below it, and is not the next line of a cell above."""
    if len(rows[at]) > 1 or at + 1 == len(rows) or len(rows[at + 1]) < 2 or len(rows[at - 1]) < 2:
        return False
    label = rows[at][0]
    text = rows[at][0].text
    below = rows[at + 1]
    if len(text) > _LONGEST_LABEL or not text[0].isupper() or text[-1] in ".," or CAPTION.match(text):
        return False
    if label.size > 1.15 * below[0].size or all(run.bold for run in below) or below[0].y - label.y > 3 * label.size:
        return False
    look = label.bold, label.italic, text.isupper()
    is_marked = any(look) and all(look != (run.bold, run.italic, run.text.isupper()) for run in below)
    # A cell's next line stays in its column.
    is_across = sum(label.left < run.right and run.left < label.right for run in below) != 1
    return is_marked or (is_across and any(map(is_figure, below)) and abs(label.left - below[0].left) < 20)


def _has_cells(row: Sequence[Run]) -> bool:
    if len(row) < 2 or CONTENTS_LINE.search((row[-2].text[-12:] + row[-1].text)[-52:]):
        return len(row) > 2 and is_figure(row[-1]) and is_figure(row[-2])
    gaps = [run.left - before.right for before, run in pairwise(row)]
    # A justified line that is very loose has equal gaps, between words that are not capitalised.
    return not (len(gaps) > 1 and max(gaps) - min(gaps) < 0.5 and sum(run.text.islower() for run in row) > 1)


def _gaps(row: Sequence[Run]) -> list[Gap]:
    return [(before.right, run.left) for before, run in pairwise(row) if run.left > before.right]


def _left_open(gaps: Sequence[Gap], row: Sequence[Run]) -> list[Gap]:
    """Return what the row leaves of each gap that it does not close."""
    free = [(-1e9, row[0].left), *_gaps(row), (row[-1].right, 1e9)]
    ends = [end for _, end in free]
    least = 0.3 * row[0].size
    kept = []
    for left, right in gaps:
        first = bisect_right(ends, left)
        parts = [(max(left, start), min(right, end)) for start, end in free[first : bisect_left(ends, right) + 1]]
        kept += [part for part in parts if part[1] - part[0] > least]
    return kept


def _end(rows: Rows, start: int) -> int:
    """Return the end of the rows that keep the gaps of the first one open."""
    gaps, end, has_body = _gaps(rows[start]), start + 1, False
    for at in range(start + 1, len(rows)):
        row, above = rows[at], rows[at - 1]
        size = max(row[0].size, above[0].size)
        step = row[0].y - above[0].y
        if step <= 3.5 * size and _is_section(rows, at) and len(_left_open(gaps, rows[at + 1])) >= len(gaps):
            continue
        kept = _left_open(gaps, row)
        if step > 3.5 * size or at - end > 12 or 2 * len(kept) < len(gaps) + (len(row) == 1) or not kept:
            break
        is_bold = all(run.bold for run in row)
        if len(row) > 1:
            is_header = is_bold and has_body and step > 1.5 * size and not any(map(is_figure, row))
            if is_header or not _has_cells(row):
                break
            # A header's cell may span several of the columns below it.
            gaps = max(kept, _gaps(row), key=len)
            end, has_body = at + 1, has_body or not is_bold
        elif row[0].size > 1.15 * rows[start][0].size or (len(kept) < len(gaps) and step > 1.5 * size):
            break
        elif end == at and step < 1.45 * size and len(kept) >= len(gaps):
            # It may be the next line of a cell.
            end += row[0].left > gaps[0][0] or row[0].text[0].islower()
    return end


def _is_tabular(rows: Rows, is_typed: bool) -> bool:
    """Tell whether cells line up under one another, as words in prose, formulas and code do not."""
    full = [row for row in rows if len(row) > 1]
    runs = [run for row in full for run in row]
    is_code = not is_typed and all(run.mono for run in runs) and 2 * sum(map(is_figure, runs)) < len(runs)
    is_formula = 3 * sum(len(run.text) < 3 and not run.text.isalnum() for run in runs) > len(runs) and len(full) < 4
    if len(full) < 2 or is_code or is_formula:
        return False
    below = zip(map(near_edges, full), full[1:], strict=False)
    lined = [not edges.isdisjoint(edges_of(run)) for edges, row in below for run in row[1:]]
    widest = min(max(right - left for left, right in _gaps(row) or [(0, 0)]) for row in full)
    return (len(full) > 2 or widest > 1.5 * runs[0].size) and sum(lined) >= 0.4 * len(lined)


def _row_starts(lines: Sequence[_Line], firsts: Sequence[Run], ruled: Sequence[bool]) -> Iterator[int]:
    """Yield the lines that start a row."""
    steps = [run.y - above.y for above, run in pairwise(firsts)]
    size = median(run.size for run in firsts)
    tight = min((step for step in steps if step > 0.9 * size), default=size)
    wide = [step > max(1.2 * tight, 1.3 * size) or step > 1.9 * size for step in steps]
    breaks = sum(is_wide or is_ruled for is_wide, is_ruled in zip(wide, ruled[1:], strict=True))
    # Where most rows are set off by space or rules, lines that are not set off belong together.
    is_set_off = breaks >= max(2, 0.3 * sum(0 in line for line in lines[1:]))
    row: _Line = {}
    for at, line in enumerate(lines):
        # The first line of a cell that is centred on its row lies nearer to what follows it.
        leads = 0 < at < len(steps) and steps[at] < 0.85 * min(size, steps[at - 1])
        if at == 0 or ruled[at] or leads or not _continues(row, line, steps[at - 1] / size, wide[at - 1], is_set_off):
            yield at
            row = {}
        row |= line


def _continues(row: _Line, line: _Line, step: float, is_wide: bool, is_set_off: bool) -> bool:
    shared = [column for column in line if column in row]
    if any(is_figure(line[column][0]) and is_figure(row[column][-1]) for column in shared):
        return False
    if step < 0.85:
        return True  # Cells of different heights are centred on the row.
    texts = [line[column][0].text for column in shared]
    runs_on = bool(texts) and all(text[0].islower() or text[0] == "(" for text in texts)
    if is_wide:
        return step < 1.9 and 0 not in line and runs_on
    if len(row) == 1 and 0 in row:
        return runs_on or 0 not in line
    if 0 not in line:
        return not any(is_figure(runs[0]) for runs in line.values()) or not shared
    return (runs_on or is_set_off) if len(line) < len(row) else runs_on and not row[min(row)][0].text[0].islower()
