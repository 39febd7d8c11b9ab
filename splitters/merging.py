"""Pack neighbouring blocks into passages of a given size."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from splitters.passages import BARE_HEADING, Passages
from splitters.span import Span


def merged(passages: Passages, units: Iterable[Span]) -> list[Span]:
    """Return passages that fit the limit. A limit in characters leaves a block that is larger by itself as it is."""
    packed = list(_packed(passages, passages.prepared(units)))
    if sum(not span.skip for span in packed) < 2:
        return packed
    # A heading with nothing under it, for which the passage before had no room.
    return [replace(span, skip=BARE_HEADING) if span.kind == "heading" and not span.skip else span for span in packed]


def _packed(passages: Passages, units: Iterable[Span]) -> Iterator[Span]:
    def fits(spans: list[Span]) -> bool:
        return passages.fits(spans[0].start, spans[-1].end)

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
            yield left if left is right else passages.between(left.start, right.end)
            first += count
        yield from skipped


def _runs(units: Iterable[Span]) -> Iterator[list[Span]]:
    """Yield stretches of one section. Machine data starts a new one, so that no passage holds it.

    A heading that is still by itself has no section, and stays with the one before.
    """
    run: list[Span] = []
    section: tuple[tuple[str, ...], bool] | None = None
    for unit in units:
        is_empty_heading = unit.kind == "heading" and not unit.skip and section and section[1] == unit.furniture
        if unit.skip != "markup" and not is_empty_heading:
            if unit.skip or unit.level or (unit.headings, unit.furniture) != section:
                yield run
                run = []
            section = unit.headings, unit.furniture
        run.append(unit)
    yield run


def _clusters(run: list[Span]) -> list[list[Span]]:
    """Return each lead-in with all that it leads."""
    clusters: list[list[Span]] = []
    for unit in run:
        if clusters and (unit.follows or unit.kind == "heading"):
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
        is_led = unit.lead != previous.lead and previous.kind not in ("code", "row")
        if (is_led or unit.kind == "heading") and fits([groups[-1][0], unit]):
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
