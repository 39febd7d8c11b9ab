"""Pack neighbouring blocks into passages of a given size."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from splitters.span import Span
from splitters.structure import Structure


def merged(structure: Structure, units: Iterable[Span], most: int, size: Callable[[str], int]) -> Iterator[Span]:
    """Yield passages whose `size` is at most `most`. A block that is larger by itself is left as it is."""
    text = structure.text

    def fits(spans: list[Span]) -> bool:
        return size(text[spans[0].start : spans[-1].end]) <= most

    for run in _runs(units):
        # Bare tags stay in a passage's text when they fall inside one.
        skipped = deque(unit for unit in run if unit.skip)
        clusters = _clusters([unit for unit in run if not unit.skip])
        groups = [group for cluster in clusters for group in _kept_together(cluster, fits)]
        first = 0
        while first < len(groups):
            count = _most_that_fit(groups, first, fits)
            left, right = groups[first][0], groups[first + count - 1][-1]
            while skipped and skipped[0].start < right.end:
                if (tag := skipped.popleft()).start < left.start:
                    yield tag
            yield left if left is right else structure.describe(left.start, right.end)
            first += count
        yield from skipped


def _runs(units: Iterable[Span]) -> Iterator[list[Span]]:
    """Yield stretches of one section. Machine data starts a new one, so that no passage holds it."""
    run: list[Span] = []
    section = None
    for unit in units:
        if unit.skip != "markup":
            if unit.skip or unit.level or (unit.heading, unit.furniture) != section:
                yield run
                run = []
            section = unit.heading, unit.furniture
        run.append(unit)
    yield run


def _clusters(run: list[Span]) -> list[list[Span]]:
    """Return each lead-in with all that it leads."""
    clusters: list[list[Span]] = []
    for unit in run:
        if clusters and unit.follows:
            clusters[-1].append(unit)
        else:
            clusters.append([unit])
    return clusters


def _kept_together(cluster: list[Span], fits: Callable[[list[Span]], bool]) -> list[list[Span]]:
    """Return the whole cluster if it fits. Otherwise no lead-in is parted from the first thing it leads."""
    if len(cluster) == 1 or fits(cluster):
        return [cluster]
    groups = [[cluster[0]]]
    for previous, unit in pairwise(cluster):
        if unit.lead != previous.lead and previous.kind not in ("code", "row") and fits([groups[-1][0], unit]):
            groups[-1].append(unit)
        else:
            groups.append([unit])
    return groups


def _most_that_fit(groups: list[list[Span]], first: int, fits: Callable[[list[Span]], bool]) -> int:
    """Tokens do not add up across a join, so whole slices are measured: doubling, then halving."""
    count, step, growing = 1, 1, True
    while step:
        last = first + count + step - 1
        if last < len(groups) and fits([groups[first][0], groups[last][-1]]):
            count += step
            step = step * 2 if growing else step // 2
        else:
            step, growing = step // 2, False
    return count
