"""Put a page's runs in reading order, by finding the gutters between its columns."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, groupby, pairwise
from statistics import median

from ranker.sources.pdf.layout.lines import LABEL, NUMBER, Rows, rows_of
from ranker.sources.pdf.page import BY_ORDER, Run

_MOST_DEPTH = 6
_MOST_EDGES = 4


def columns_of(runs: Sequence[Run], depth: int = 0) -> Iterator[Rows]:
    """Yield the rows of each column, and of what lies above and below the columns, in reading order."""
    rows = rows_of(runs)
    found = [(gutter, list(_stretches(rows, gutter))) for gutter in _gutters(runs)] if depth < _MOST_DEPTH else []
    gutter, stretches = max(found, key=lambda one: sum(end - start for start, end in one[1]), default=(0.0, []))
    if not stretches:
        yield from filter(None, [rows])
        return
    done = 0
    for start, end in [*stretches, (len(rows), len(rows))]:
        for part in ([run for row in rows[done:start] for run in row], *_sides(rows[start:end], gutter)):
            yield from columns_of(part, depth + 1)
        done = end


def _gutters(runs: Sequence[Run]) -> list[float]:
    """Return places just outside the edges that many lines share."""
    wide = [run for run in runs if run.right - run.left > 3 * run.size]
    if len(wide) < 4:
        return []
    size = median(run.size for run in wide)
    low, high = min(run.left for run in wide) + 5 * size, max(run.right for run in wide) - 5 * size
    gutters = []
    for edges, pick, margin in (([run.left for run in wide], min, -0.3), ([run.right for run in wide], max, 0.3)):
        shared = defaultdict(list)
        for edge in edges:
            if low < edge < high:
                shared[round(edge / 3)].append(edge)
        commonest = sorted(shared.values(), key=len, reverse=True)[:_MOST_EDGES]
        gutters += [pick(group) + margin * size for group in commonest if len(group) >= 2]
    return gutters


def _sides(rows: Rows, gutter: float) -> tuple[list[Run], list[Run]]:
    runs = [run for row in rows for run in row]
    return [run for run in runs if run.left < gutter], [run for run in runs if run.left >= gutter]


def _stretches(rows: Rows, gutter: float) -> Iterator[tuple[int, int]]:
    """Yield the ranges of rows that the gutter parts into two columns of text, and not into a table's cells."""
    end = 0
    for crossed, group in groupby(any(run.left < gutter < run.right for run in row) for row in rows):
        start, end = end, end + len(list(group))
        stretch = rows[start:end]
        if crossed or len(stretch) < 2 or min(map(len, _sides(stretch, gutter))) < 2:
            continue
        found = list(_drawn_as_columns(stretch, gutter))
        if not found and _read_as_columns(stretch, gutter):
            found = [(0, _before_what_follows(stretch, gutter) if end < len(rows) else len(stretch))]
        yield from ((start + first, start + last) for first, last in found)


def _drawn_as_columns(rows: Rows, gutter: float) -> Iterator[tuple[int, int]]:
    """Most programs draw a whole column before the next, and a table row by row."""
    latest = list(accumulate((max(run.order for run in row) for row in rows), max))
    earliest = list(accumulate((min(run.order for run in row) for row in reversed(rows)), min))[::-1]
    cuts = [0, *(at for at in range(1, len(rows)) if latest[at - 1] < earliest[at]), len(rows)]
    pieces = [(start, end) for start, end in pairwise(cuts) if all(_sides(rows[start:end], gutter))]
    done = 0
    for start, end in pieces:
        left, right = _sides(rows[start:end], gutter)
        order = [run.left < gutter for run in sorted(left + right, key=BY_ORDER)]
        if min(len(left), len(right)) < 2 or len(list(groupby(order))) > 3 + len(order) / 8:
            continue
        is_short = end - start < (12 if len(pieces) > 2 else 3)
        ours, theirs = rows_of(left), rows_of(right)
        if not _are_independent(ours, theirs) and (is_short or _is_table(ours, theirs, end - start)):
            continue
        while start > done and rows[start - 1][-1].left < gutter:
            start -= 1
        while end < len(rows) and rows[end][0].left >= gutter:
            end += 1
        yield start, end
        done = end


def _are_independent(ours: Rows, theirs: Rows) -> bool:
    """Tell a sidebar, or the blocks at the head of a letter, from the cells of a table's row."""
    if min(len(ours), len(theirs)) < 3 or abs(ours[0][0].y - theirs[0][0].y) > ours[0][0].size:
        return False
    level = {round(row[0].y) for row in ours} & {round(row[0].y) for row in theirs}
    is_prose = _is_prose(ours) or _is_prose(theirs)
    return (is_prose and len(level) <= 1) or all(len(row) == 1 and LABEL.match(row[0].text) for row in theirs)


def _is_table(left: Rows, right: Rows, height: int) -> bool:
    """Tell a table or a form that was drawn a column at a time. `height` counts the rows of both sides together."""
    if len(left) + len(right) - height < 0.7 * min(len(left), len(right)):
        return False
    if _are_mostly(left, NUMBER.fullmatch) or _are_mostly(right, NUMBER.fullmatch):
        return not (_is_prose(left, 0.6) or _is_prose(right, 0.6))
    if (_is_wordy(left) and _is_wordy(right)) or _is_prose(left) or _is_prose(right):
        return False
    return height < 20 or _are_mostly(left, lambda text: text.endswith(":"))


def _are_mostly(rows: Rows, test: Callable[[str], object]) -> bool:
    return sum(1 if test(run.text) else -1 for row in rows for run in row) > 0


def _read_as_columns(rows: Rows, gutter: float) -> bool:
    """Tell columns by their prose. In a table of prose, the paragraphs on both sides start level."""
    left, right = map(rows_of, _sides(rows, gutter))
    if not (_is_prose(left) and _is_prose(right)) or min(len(left), len(right)) < 2 or len(left + right) < 6:
        return False
    ours, theirs = _starts(left), _starts(right)
    return len(ours & theirs) < max(2, 0.6 * len(ours))


def _longest(rows: Rows) -> list[Run]:
    return [max(row, key=lambda run: run.right - run.left) for row in rows]


def _is_wordy(rows: Rows) -> bool:
    lines = _longest(rows)
    long = sum(run.right - run.left > 8 * run.size and not NUMBER.fullmatch(run.text) for run in lines)
    return long >= 0.5 * len(lines)


def _is_prose(rows: Rows, share: float = 0.3) -> bool:
    """Tell whether the lines are long, and this share of them start in the middle of a sentence."""
    lines = _longest(rows)
    running = sum(line.text[0].isalpha() and not line.text[0].isupper() for line in lines[1:])
    return _is_wordy(rows) and running >= max(1, share * len(lines)) and not all(line.mono for line in lines)


def _starts(rows: Rows) -> set[int]:
    """Return the heights of the lines that have more than the usual space above them."""
    steps = [(row[0].y - above[0].y, row[0].y) for above, row in pairwise(rows)]
    least = min(step for step, _ in steps)
    return {round(y) for step, y in steps if step > 1.2 * least}


def _before_what_follows(rows: Rows, gutter: float) -> int:
    """Return how many rows the columns have, without a heading below them that is too short to cross the gutter."""
    last = max(at for at, row in enumerate(rows) if row[-1].left >= gutter)
    below = range(max(last + 1, len(rows) - 2), len(rows))
    return next((at for at in below if rows[at][0].y - rows[at - 1][0].y > 2 * rows[at][0].size), len(rows))
