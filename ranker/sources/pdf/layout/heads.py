"""Find the rows of a table without rules that are no data: its head, and the labels of its sections."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from ranker.sources.pdf.layout.lines import CAPTION
from ranker.sources.pdf.layout.tables import MOST_HEADER_ROWS, has_figures, is_figure
from ranker.sources.pdf.layout.walls import columns_under, walls_of
from ranker.sources.pdf.page import Run

_LONGEST_LABEL = 60


def is_section(row: Sequence[Run], below: Sequence[Run], above: Sequence[Run]) -> bool:
    """Tell whether a line labels the rows below it, and is not the next line of a cell above."""
    label, text = row[0], row[0].text
    if len(row) > 1 or len(below) < 2 or len(above) < 2 or len(text) > _LONGEST_LABEL:
        return False
    if (
        not text[0].isupper()
        or text[-1] in ".,"
        or CAPTION.match(text)
        or label.style.size > 1.15 * below[0].style.size
    ):
        return False
    if all(run.style.bold for run in below) or below[0].y - label.y > 3 * label.style.size:
        return False
    look = label.style.bold, label.style.italic, text.isupper()
    is_marked = any(look) and all(look != (run.style.bold, run.style.italic, run.text.isupper()) for run in below)
    # A cell's next line stays in its column.
    is_across = sum(label.left < run.right and run.left < label.right for run in below) != 1
    return is_marked or (is_across and any(map(is_figure, below)) and abs(label.left - below[0].left) < 20)


def under_head(rows: Sequence[list[Run]], walls: list[float]) -> tuple[Sequence[list[Run]], list[float]]:
    """Return the rows and walls, with each name in its column where names are centred and their cells are not."""
    for at, names in enumerate(rows[:MOST_HEADER_ROWS]):
        body = [row for row in rows[at + 1 :] if len(row) > 1]
        if has_figures(names) or not body:
            break
        own = walls_of(body)
        is_last = has_figures(body[0]) or (names[0].style.bold and not body[0][-1].style.bold)
        if is_last and len(names) == len(own) + 1 and own:
            if [columns_under(name, walls)[0] for name in names] == list(range(len(walls) + 1)):
                break
            ends = pairwise([min(names[0].left, own[0]), *own, max(names[-1].right, own[-1])])
            moved = [replace(name, left=left, right=right) for name, (left, right) in zip(names, ends, strict=True)]
            return [*rows[:at], moved, *rows[at + 1 :]], own
        # A group's name that stands between two columns is no column of its own.
        if is_last and at and len({columns_under(name, own) for name in names}) == len(names) >= len(own) > 0:
            return rows, own
    return rows, walls


def grouped_lines(rows: Sequence[list[Run]]) -> int:
    """Return how many lines a head takes whose last line repeats its names for each of the groups above it."""
    for at, (groups, names) in enumerate(pairwise(rows[:MOST_HEADER_ROWS])):
        if has_figures(groups) or has_figures(names):
            break
        if 1 < len({name.text for name in names}) <= len(names) - 2 and len(groups) < len(names):
            return at + 2
    return 0
