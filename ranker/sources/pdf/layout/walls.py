"""Find the places between the columns of a table that draws none, and which columns each cell lies in."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, chain, groupby, pairwise

from ranker.sources.pdf.layout.lines import Rows, joined
from ranker.sources.pdf.layout.tables import MOST_HEADER_ROWS, has_figures
from ranker.sources.pdf.page import Box, Run

_LEFT, _RIGHT, _MIDDLE = range(3)


def walls_of(rows: Rows) -> list[float]:
    """Return the places between columns: those that hardly any row writes across."""
    events = sorted(event for row in rows for run in row for event in ((run.left, 1), (run.right, -1)))
    depths = accumulate(change for _, change in events)
    levels = [(depth, at, until) for depth, ((at, _), (until, _)) in zip(depths, pairwise(events), strict=False)]
    # Spanning cells cross a few gaps, but a column that is nearly empty is still a column.
    few, walls = max(len(rows) > 2, int(0.15 * len(rows))), []
    for is_low, group in groupby(levels, lambda level: level[0] <= few):
        low = list(group) if is_low else []
        found = [level for level in low if level[0] == 0 and level[2] - level[1] > 1]
        if low and not found and low[0] is not levels[0] and low[-1] is not levels[-1]:
            found = [min(low, key=lambda level: (level[0], level[1] - level[2]))]
        walls += [(at + until) / 2 for _, at, until in found]
    return walls


def columns_under(run: Run, walls: Sequence[float]) -> tuple[int, int]:
    """Return the first and last columns that a run lies in."""
    slack = min(0.5 * run.size, (run.right - run.left) / 2)
    first = bisect_left(walls, run.left + slack)
    return first, max(first, bisect_left(walls, run.right - slack))


def edges_of(run: Run) -> set[tuple[int, int]]:
    """Return the run's left end, right end and middle, in steps of two points."""
    return {(_LEFT, round(run.left / 2)), (_RIGHT, round(run.right / 2)), (_MIDDLE, round((run.left + run.right) / 4))}


def near_edges(runs: Sequence[Run]) -> set[tuple[int, int]]:
    """Return the edges that line up with one of these runs."""
    return {(side, at + near) for run in runs for side, at in edges_of(run) for near in (-1, 0, 1)}


def fitted(rows: Rows, walls: list[float]) -> tuple[Rows, list[float]]:
    """Return the rows and walls, with what only seems to span columns put in the columns that it lines up with."""
    columns: dict[tuple[int, int], list[Run]] = defaultdict(list)
    for run in chain(*rows):
        columns[columns_under(run, walls)].append(run)
    edges = [near_edges(columns[column, column]) for column in range(len(walls) + 1)]
    rows = [[cell for run in row for cell in _cells(run, walls, edges)] for row in rows]
    for at, names in enumerate(rows[:MOST_HEADER_ROWS]):
        body = [row for row in rows[at + 1 :] if len(row) > 1]
        if has_figures(names) or not body:
            break
        is_last = has_figures(body[0]) or (names[0].bold and not body[0][-1].bold)
        own = walls_of(body) if is_last else []
        if not own:
            continue
        if len(names) == len(own) + 1:
            # Names may be centred where their cells are not.
            if [columns_under(name, walls)[0] for name in names] == list(range(len(walls) + 1)):
                break
            ends = [min(names[0].left, own[0]), *own, max(names[-1].right, own[-1])]
            return [*rows[:at], _placed(names, ends), *rows[at + 1 :]], own
        # A group's name that stands between two columns is no column of its own.
        if at and len({columns_under(name, own) for name in names}) == len(names) >= len(own):
            return rows, own
    return rows, walls


def _placed(cells: Sequence[Run], ends: Sequence[float]) -> list[Run]:
    return [replace(cell, left=left, right=right) for cell, left, right in zip(cells, ends, ends[1:], strict=False)]


def _cells(run: Run, walls: Sequence[float], edges: Sequence[set[tuple[int, int]]]) -> list[Run]:
    first, last = columns_under(run, walls)
    if first == last:
        return [run]
    # A name that is wider than its column sticks out on the side that it is not set against.
    if (_RIGHT, round(run.right / 2)) in edges[last] and walls[last - 1] < 0.7 * run.left + 0.3 * run.right:
        return [replace(run, left=walls[last - 1])]
    cells = []
    rest = run.all_words()
    is_whole = "".join(word.text for word in rest) == run.text.replace(" ", "")
    for column in range(first, last):
        cuts = [
            (rest[at].left - rest[at - 1].right, at)
            for at in range(1, len(rest))
            if {side for side, _ in edges_of(joined(rest[:at])) & edges[column]} - {_LEFT}
            or (_LEFT, round(rest[at].left / 2)) in edges[column + 1]
        ]
        if not (cuts and is_whole):
            return [run]
        cut = max(cuts)[1]
        cells.append(joined(rest[:cut]))
        rest = rest[cut:]
    cells.append(joined(rest))
    is_lined_up = all(edges_of(cell) & edges[column] for column, cell in enumerate(cells, first))
    return _placed(cells, [run.left, *walls[first:last], run.right]) if is_lined_up else [run]


def widen_groups(row: list[Run | None], rules: Sequence[Box], walls: Sequence[float]) -> None:
    """Let each name in a header's row stand over all of the columns that the rule beneath it takes in."""
    for rule in rules:
        middles = {}
        for column, (left, right) in enumerate(pairwise([rule.left, *walls, rule.right])):
            start, end = max(left, rule.left), min(right, rule.right)
            if end - start > max(min(5.0, (rule.right - rule.left) / 2), (right - left) / 3):
                middles[column] = (start + end) / 2
        names = [name for column in middles if (name := row[column])]
        if not names:
            continue
        for column, middle in middles.items():
            row[column] = row[column] or min(names, key=lambda name: abs(name.left + name.right - 2 * middle))
