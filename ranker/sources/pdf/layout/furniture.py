"""Set apart what belongs to the page and not to the text: running headers and footers, and page and line numbers."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from ranker.sources.pdf.layout.lines import chained, joined, rows_of
from ranker.sources.pdf.page import BY_HEIGHT, STYLE, Run, Sheet

_DIGITS = re.compile(r"(?<![0-9])[0-9]{1,5}(?![0-9])")
_PAGE_NUMBER = re.compile(
    r"[-–— ]*+(?:(?:page|seite|página|pagina|p\.) ?)?(?:\d{1,4}|[ivx]{1,6})(?: ?(?:of|von|de|sur|di|/) ?\d+)?[-–— ]*+",
    re.I,
)
_MOST_ROWS = 4
_FEWEST_LINE_NUMBERS = 10
# The share of the page's height, at each end, that they may stand in.
_MARGIN = 0.2


class _Edge(NamedTuple):
    """A row near the top or the foot of a page."""

    runs: list[Run]
    line: Run
    #: Its distance from that end of the page, negative at the foot.
    slot: int
    #: The space between it and the next row inwards, in ems.
    clearance: float
    #: True when it is set off from the next row inwards, by space or by its type.
    is_distinct: bool


def set_apart(sheets: Sequence[Sheet], body_size: float) -> None:
    """Move each sheet's furniture out of its runs."""
    ends = {sheet: [list(_edges(sheet, side)) for side in (1, -1)] for sheet in sheets}
    # Copies of one page do not make its first lines a header.
    distinct = {tuple(run.text for run in sheet.runs if not run.table): sheet for sheet in sheets}
    distinct.pop((), None)
    counts: Counter[Hashable] = Counter()
    for sheet in distinct.values():
        counts.update({key for edge in chain(*ends[sheet]) for key in _keys(edge, sheet.page, (-1, 0, 1))})
    pages = len({sheet.page for sheet in distinct.values()})
    needed = 2 if pages <= 5 else 3

    def repeated(side: Sequence[_Edge], page: int) -> Sequence[_Edge]:
        """Return the rows from the page's edge to the last that repeats and is set off from the text."""
        count = 0
        for place, edge in enumerate(side, 1):
            is_large = edge.slot > 0 and edge.line.size > 1.12 * body_size
            repeats = counts[edge.slot, edge.line.text] if is_large else max(counts[k] for k in _keys(edge, page, [0]))
            # Large type is a heading, such as a slide's, unless it stands on nearly every page after the first.
            is_heading = is_large and (page == 1 or repeats < 0.8 * pages)
            is_rare = repeats < needed or (repeats < 0.3 * pages and (place > 1 or edge.clearance < 1.7))
            if is_heading or (is_rare and not _PAGE_NUMBER.fullmatch(edge.line.text)):
                break
            if edge.is_distinct and repeats >= needed:
                count = place
        return side[:count]

    found = {sheet: [edge for side in sides for edge in repeated(side, sheet.page)] for sheet, sides in ends.items()}
    # A header that names its section changes too often to repeat, but keeps the place and type of the others.
    slots = Counter((edge.slot, edge.line.size) for edges in found.values() for edge in edges)
    for sheet, sides in ends.items():
        for edge in (side[0] for side in sides if side and side[0] not in found[sheet]):
            size = edge.line.size
            is_number = edge.is_distinct and _PAGE_NUMBER.fullmatch(edge.line.text)
            is_usual = slots[edge.slot, size] >= max(needed, 0.3 * pages) and edge.clearance > 1.7
            if (is_usual and size < 1.12 * body_size) or (is_number and size < 1.3 * body_size):
                found[sheet].append(edge)
        taken = {run for edge in found[sheet] for run in edge.runs}
        sheet.furniture += [edge.line.marked for edge in sorted(found[sheet], key=lambda edge: edge.line.y)]
        for numbers in _line_numbers([run for run in sheet.runs if not (run.table or run in taken)]):
            sheet.furniture.append(" ".join(run.text for run in numbers))
            taken.update(numbers)
        sheet.runs = [run for run in sheet.runs if run not in taken]


def _edges(sheet: Sheet, side: int) -> Iterator[_Edge]:
    """Yield the rows in one margin, from the outside in."""
    rows = rows_of(sheet.runs)[::side]
    top = sheet.box.top
    bottom = sheet.box.bottom
    for at, row in enumerate(rows[:_MOST_ROWS]):
        depth = row[0].y - top if side > 0 else bottom - row[0].y
        if depth > _MARGIN * (bottom - top) or any(run.table for run in row):
            return
        line, inner = joined(row), rows[at + 1 : at + 3]
        steps = [abs(one[0].y - other[0].y) / line.size for one, other in pairwise([row, *inner])] or [9.0]
        # A table's header is repeated on each of its pages, and belongs with it.
        if len(row) > 2 and inner and len(inner[0]) > 2 and steps[0] < 3 and max(len(row), len(inner[0])) > 3:
            return
        is_distinct = steps[0] > min(2.0, 1.15 * steps[-1]) or inner[0][0].size != line.size
        yield _Edge(row, line, side * round(depth / 3), steps[0], is_distinct)


def _keys(edge: _Edge, page: int, slack: Sequence[int]) -> Iterator[Hashable]:
    """Yield what a row would have in common with its like on other pages: its words, or a count of the pages."""
    text = edge.line.text
    for slot in (edge.slot + shift for shift in slack):
        yield slot, text
        for number in list(_DIGITS.finditer(text))[:6]:
            yield slot, text[: number.start()], int(number[0]) - page, text[number.end() :]
        for run in (edge.runs[0], edge.runs[-1]) if edge.clearance > 1.7 else ():
            if _DIGITS.fullmatch(run.text) and len(edge.runs) <= 3:
                yield slot, int(run.text) - page


def _line_numbers(runs: Sequence[Run]) -> Iterator[list[Run]]:
    """Yield the numbers that count every line of prose, or every fifth, beside a manuscript, a bill or a patent."""
    words = [run for run in runs if not _DIGITS.fullmatch(run.text)]
    if sum(len(run.text) > 30 and run.text[0].islower() for run in words) <= 0.2 * len(words):
        return
    figures = sorted((run for run in runs if _DIGITS.fullmatch(run.text)), key=lambda run: (STYLE(run), run.left))
    for stack in chained(figures, lambda stack, run: STYLE(run) == STYLE(stack[-1]) and run.left <= stack[-1].right):
        stack.sort(key=BY_HEIGHT)
        numbers = [int(run.text) for run in stack]
        middle = stack[-1].middle.left
        steps = Counter(number - above for above, number in pairwise(numbers))
        by_ones = steps[1] >= max(_FEWEST_LINE_NUMBERS - 1, 0.8 * len(numbers))
        by_fives = steps[5] >= max(1, 0.6 * steps.total()) and all(one % 5 == 0 or one == 1 for one in numbers)
        if (by_ones or by_fives) and sum(run.left < middle < run.right for run in words) <= 0.1 * len(words):
            yield stack
