"""Find tables by the rules that are drawn around their cells."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise

from ranker.sources.pdf.layout.lines import rows_of, runs_of
from ranker.sources.pdf.layout.tables import cell_of, is_figure, table_of
from ranker.sources.pdf.layout.unruled import spaced_table
from ranker.sources.pdf.page import BY_ORDER, Box, Run, Table

# Rules that come this close, in points, meet.
_NEAR = 3.0
# Graph paper and plots have many more crossings than words.
_MOST_PLACES_A_WORD = 30

_Place = tuple[int, int]


def horizontal(rules: Iterable[Box]) -> list[Box]:
    """Return the horizontal rules from the top down, with those that continue one another made one."""
    level = -math.inf
    levelled = []
    for y, left, right in sorted((rule.middle.top, rule.left, rule.right) for rule in rules if rule.is_flat):
        level = level if y - level < _NEAR else y
        levelled.append((level, left, right))
    merged: list[Box] = []
    for y, left, right in sorted(levelled):
        if merged and merged[-1].top == y and left < merged[-1].right + _NEAR:
            previous = merged.pop()
            left, right = previous.left, max(right, previous.right)
        merged.append(Box(left, y, right, y))
    return [rule for rule in merged if rule.right - rule.left > 2 * _NEAR]


def ruled_tables(words: list[Run], across: list[Box], rules: list[Box]) -> tuple[list[Run], list[Run]]:
    """Return a run for each table, and the words that are in none. `across` are the `horizontal` rules."""
    tables = []
    taken: set[Run] = set()
    down = [rule.turned(1) for rule in horizontal(rule.turned(-1) for rule in rules if not rule.is_flat)]
    by_height = sorted(words, key=_middle) if across and down else []
    heights = list(map(_middle, by_height))
    for box, grid in sorted(_grids(across, down), key=lambda one: one[0].bottom - one[0].top):
        level = by_height[bisect_left(heights, box.top) : bisect_right(heights, box.bottom)]
        inside = [word for word in level if box.left < (word.left + word.right) / 2 < box.right and word not in taken]
        inside.sort(key=BY_ORDER)
        if len(inside) >= 4 and (table := _table(inside, box, grid)):
            size = inside[0].size
            order = inside[0].order
            y = box.top + inside[0].size
            tables.append(Run("table", box.left, box.right, y, order, size=size, words=inside, table=table))
            taken.update(inside)
    return tables, [word for word in words if word not in taken] if taken else words


def _middle(word: Run) -> float:
    return word.y - 0.3 * word.size


def _grids(across: Sequence[Box], down: Sequence[Box]) -> Iterator[tuple[Box, list[Box]]]:
    """Yield each set of rules that touch one another, from the top down, with the box around it."""
    heights = [rule.top for rule in across]
    linked = defaultdict(set)
    for wall in down:
        level = across[bisect_left(heights, wall.top - _NEAR) : bisect_right(heights, wall.bottom + _NEAR)]
        met = [rule for rule in level if rule.left - _NEAR < wall.left < rule.right + _NEAR]
        for one, other in pairwise([wall, *met]):
            linked[one].add(other)
            linked[other].add(one)
    for first in filter(linked.__contains__, across):
        found = [first]
        for rule in found:
            found += linked.pop(rule, ())
        lefts, tops, rights, bottoms = zip(*found, strict=True)
        yield Box(min(lefts), min(tops), max(rights), max(bottoms)), sorted(set(found), key=lambda rule: rule.top)


def _table(words: Sequence[Run], box: Box, rules: Sequence[Box]) -> Table | None:
    floors, walls = defaultdict(list), defaultdict(list)
    for rule in rules:
        if rule.is_flat and box.top + _NEAR < rule.top < box.bottom - _NEAR:
            floors[rule.top].append(rule)
        elif not rule.is_flat and box.left + _NEAR < rule.left < box.right - _NEAR:
            walls[rule.left].append(rule)
    ys, xs = sorted(floors), sorted(walls)
    if not (xs and ys) or len(xs) * len(ys) > _MOST_PLACES_A_WORD * len(words):
        return None
    # The cell that each place belongs to: that on its left or above it, unless a rule parts them.
    owners: list[list[_Place]] = []
    for row, (top, bottom) in enumerate(pairwise([box.top, *ys, box.bottom])):
        owners.append([])
        for column, (left, right) in enumerate(pairwise([box.left, *xs, box.right])):
            if column and not any(wall.top <= (top + bottom) / 2 <= wall.bottom for wall in walls[left]):
                owners[row].append(owners[row][-1])
            elif row and not any(floor.left <= (left + right) / 2 <= floor.right for floor in floors[top]):
                owners[row].append(owners[row - 1][column])
            else:
                owners[row].append((row, column))
    places = {word: (bisect_left(ys, _middle(word)), bisect_left(xs, (word.left + word.right) / 2)) for word in words}
    _part_stubs(owners, places)
    held: dict[_Place, list[Run]] = defaultdict(list)
    for word, (row, column) in places.items():
        held[owners[row][column]].append(word)
    runs = {place: runs_of(inside) for place, inside in held.items()}
    # A frame around a page of prose, with a rule between its columns, is no table.
    prose = max(sum(len(run.text) > 25 and run.text[0].islower() for run in inside) for inside in runs.values())
    if len(runs) < 3 or (len(ys) < 4 and prose > 12):
        return None
    if _hides_cells(runs):
        return spaced_table(rows_of(chain(*runs.values())), [rule for rule in rules if rule.is_flat])
    cells = {place: cell_of(inside) for place, inside in runs.items()}
    filled = [[cells.get(place) for place in row] for row in owners]
    if len(cells) < 0.15 * len(set(chain(*owners))) or not any(len(set(row) - {None}) > 1 for row in filled):
        return None
    # A row that adds no cell of its own is the space inside a double rule.
    return table_of([row for above, row in pairwise([[], *filled]) if set(row) - {None, *above}])


def _part_stubs(owners: list[list[_Place]], places: dict[Run, _Place]) -> None:
    """Divide a tall cell in which nearly every row has a label of its own, with no rule between them."""
    openers = {(owners[row][column], row): word.text for word, (row, column) in reversed(places.items())}
    labels = Counter(owner for (owner, _), text in openers.items() if not text[0].islower())
    heights = Counter(owner for row in owners for owner in set(row))
    for at, line in enumerate(owners):
        line[:] = [(at, owner[1]) if labels[owner] >= max(3, 0.8 * heights[owner]) else owner for owner in line]


def _hides_cells(runs: dict[_Place, list[Run]]) -> bool:
    """Tell whether the rules enclose whole groups of rows or columns, which only space parts further."""
    stacks: dict[int, list[Sequence[Run]]] = defaultdict(list)
    crowded = 0
    total = sum(map(len, runs.values()))
    bands = len({row for row, _ in runs})
    for (row, _), inside in runs.items():
        if (figures := sum(map(is_figure, inside))) > max(1, len(inside) / 3):
            crowded += figures
        if len(inside) > min(bands, 3) and sum(run.text[0].islower() for run in inside) < len(inside) / 5:
            stacks[row].append(inside)
    stacked = sum(len(inside) for stack in stacks.values() if stack[1:] for inside in stack if not inside[0].hangs)
    return crowded > 0.2 * total or (stacked > 0.6 * total and bands < 5)
