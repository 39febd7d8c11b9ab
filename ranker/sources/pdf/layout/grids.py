"""Find tables by the rules that are drawn around their cells."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ranker.sources.pdf.layout.lines import rows_of, runs_of
from ranker.sources.pdf.layout.tables import Table, cell_of, is_figure, table_of
from ranker.sources.pdf.layout.unruled import spaced_table
from ranker.sources.pdf.page import Box, Run

# Rules that come this close, in points, meet.
_NEAR = 3.0
# Graph paper and plots have many more crossings than words.
_MOST_PLACES_A_WORD = 30


class _Rule(NamedTuple):
    at: float
    start: float
    end: float


_Place = tuple[int, int]


def horizontal(rules: Iterable[Box]) -> list[Box]:
    """Return the horizontal rules from the top down, with those that continue one another made one."""
    return [Box(start, at, end, at) for at, start, end in _directions(rules)[0]]


def ruled_tables(words: Sequence[Run], rules: Sequence[Box]) -> tuple[dict[Run, Table], list[Run], list[Run]]:
    """Return the tables, each under a run that holds its place on the page, the words in them, and the rest."""
    tables: dict[Run, Table] = {}
    taken: set[Run] = set()
    grids = list(_grids(*_directions(rules)))
    by_height = sorted(words, key=_middle) if grids else []
    heights = [_middle(word) for word in by_height]
    for box, across, down in sorted(grids, key=lambda grid: grid[0].bottom - grid[0].top):
        level = by_height[bisect_left(heights, box.top) : bisect_right(heights, box.bottom)]
        inside = [word for word in level if box.left < (word.left + word.right) / 2 < box.right and word not in taken]
        inside.sort(key=lambda word: word.order)
        if len(inside) >= 4 and (table := _table(inside, box, across, down)):
            first = inside[0]
            tables[Run("table", box.left, box.right, box.top + first.style.size, first.style, first.order)] = table
            taken.update(inside)
    return tables, [word for word in words if word in taken], [word for word in words if word not in taken]


def _middle(word: Run) -> float:
    return word.y - 0.3 * word.style.size


def _directions(rules: Iterable[Box]) -> tuple[list[_Rule], list[_Rule]]:
    across, down = [], []
    for left, top, right, bottom in rules:
        if right - left > bottom - top:
            across.append(_Rule((top + bottom) / 2, left, right))
        else:
            down.append(_Rule((left + right) / 2, top, bottom))
    return _merged(across), _merged(down)


def _merged(rules: Iterable[_Rule]) -> list[_Rule]:
    lines: list[list[_Rule]] = []
    for rule in sorted(rules):
        if lines and rule.at - lines[-1][0].at < _NEAR:
            lines[-1].append(rule)
        else:
            lines.append([rule])
    merged: list[_Rule] = []
    for line in lines:
        at = line[0].at
        for _, start, end in sorted(line, key=lambda rule: rule.start):
            if merged and merged[-1].at == at and start < merged[-1].end + _NEAR:
                merged[-1] = _Rule(at, merged[-1].start, max(end, merged[-1].end))
            else:
                merged.append(_Rule(at, start, end))
    return [rule for rule in merged if rule.end - rule.start > 2 * _NEAR]


def _grids(across: Sequence[_Rule], down: Sequence[_Rule]) -> Iterator[tuple[Box, list[_Rule], list[_Rule]]]:
    """Yield each set of rules that touch one another, with the box around it."""
    leaders = list(range(len(across)))

    def leader(index: int) -> int:
        while leaders[index] != index:
            leaders[index] = leaders[leaders[index]]
            index = leaders[index]
        return index

    heights, anchors = [rule.at for rule in across], []
    for rule in down:
        level = range(bisect_left(heights, rule.start - _NEAR), bisect_right(heights, rule.end + _NEAR))
        met = [index for index in level if across[index].start - _NEAR < rule.at < across[index].end + _NEAR]
        for index in met[1:]:
            leaders[leader(index)] = leader(met[0])
        anchors += [(index, rule) for index in met[:1]]
    grids: dict[int, tuple[list[_Rule], list[_Rule]]] = defaultdict(lambda: ([], []))
    for index, rule in enumerate(across):
        grids[leader(index)][0].append(rule)
    for index, rule in anchors:
        grids[leader(index)][1].append(rule)
    for rows, columns in grids.values():
        if columns:
            xs = [x for rule in rows for x in rule[1:]] + [rule.at for rule in columns]
            ys = [y for rule in columns for y in rule[1:]] + [rule.at for rule in rows]
            yield Box(min(xs), min(ys), max(xs), max(ys)), rows, columns


def _inner(rules: Iterable[_Rule], low: float, high: float) -> dict[float, list[_Rule]]:
    walls = defaultdict(list)
    for rule in rules:
        if low + _NEAR < rule.at < high - _NEAR:
            walls[rule.at].append(rule)
    return walls


def _table(words: Sequence[Run], box: Box, across: Sequence[_Rule], down: Sequence[_Rule]) -> Table | None:
    floors, walls = _inner(across, box.top, box.bottom), _inner(down, box.left, box.right)
    ys, xs = list(floors), list(walls)
    if not (xs and ys) or len(xs) * len(ys) > _MOST_PLACES_A_WORD * len(words):
        return None
    middles = [(left + right) / 2 for left, right in pairwise([box.left, *xs, box.right])]
    owners: list[list[_Place]] = []
    for row, (top, bottom) in enumerate(pairwise([box.top, *ys, box.bottom])):
        owners.append([])
        for column, middle in enumerate(middles):
            if column and not _passes(walls[xs[column - 1]], (top + bottom) / 2):
                owners[row].append(owners[row][-1])
            elif row and not _passes(floors[top], middle):
                owners[row].append(owners[row - 1][column])
            else:
                owners[row].append((row, column))
    places = {word: (bisect_left(ys, _middle(word)), bisect_left(xs, (word.left + word.right) / 2)) for word in words}
    _part_stubs(owners, places)
    held: dict[_Place, list[Run]] = defaultdict(list)
    for word, (row, column) in places.items():
        held[owners[row][column]].append(word)
    runs = {place: runs_of(inside) for place, inside in held.items()}
    if len(runs) < 3 or (len(ys) < 4 and any(map(_is_page_of_prose, runs.values()))):
        return None
    if _hides_cells(runs):
        rows = rows_of(run for inside in runs.values() for run in inside)
        return spaced_table(rows, [Box(start, at, end, at) for at, start, end in across])
    cells = {place: cell_of(inside) for place, inside in runs.items()}
    filled = [[cells.get(place) for place in row] for row in owners]
    is_sparse = len(cells) < 0.15 * len({place for row in owners for place in row})
    if is_sparse or not any(len(set(row) - {None}) > 1 for row in filled):
        return None
    # A row that adds no cell of its own is the space inside a double rule.
    return table_of([row for above, row in pairwise([[], *filled]) if set(row) - {None, *above}])


def _part_stubs(owners: list[list[_Place]], places: dict[Run, _Place]) -> None:
    """Divide a tall cell in which nearly every row has a label of its own, with no rule between them."""
    openers: dict[_Place, dict[int, str]] = defaultdict(dict)
    for word, (row, column) in places.items():
        openers[owners[row][column]].setdefault(row, word.text)
    heights = Counter(owner for row in owners for owner in set(row))
    stubs = {
        owner
        for owner, words in openers.items()
        if sum(not word[0].islower() for word in words.values()) >= max(3, 0.8 * heights[owner])
    }
    for at, line in enumerate(owners):
        line[:] = [(at, owner[1]) if owner in stubs else owner for owner in line]


def _passes(rules: Iterable[_Rule], place: float) -> bool:
    return any(rule.start <= place <= rule.end for rule in rules)


def _is_page_of_prose(runs: Sequence[Run]) -> bool:
    """A frame around a page, with a rule between its columns, is no table."""
    return sum(len(run.text) > 25 and run.text[0].islower() for run in runs) > 12


def _hides_cells(runs: dict[_Place, list[Run]]) -> bool:
    """Tell whether the rules enclose whole groups of rows or columns, which only space parts further."""
    stacks: dict[int, list[Sequence[Run]]] = defaultdict(list)
    crowded, bands = 0, len({row for row, _ in runs})
    for (row, _), inside in runs.items():
        if len(inside) > 1:
            figures = sum(map(is_figure, inside))
            crowded += figures if figures > max(1, len(inside) / 3) else 0
            stacks[row] += [inside] * (
                len(inside) > min(bands, 3) and sum(run.text[0].islower() for run in inside) < len(inside) / 5
            )
    total = sum(map(len, runs.values()))
    stacked = sum(len(inside) for stack in stacks.values() if len(stack) > 1 for inside in stack if not inside[0].hang)
    return crowded > 0.2 * total or (stacked > 0.6 * total and bands < 5)
