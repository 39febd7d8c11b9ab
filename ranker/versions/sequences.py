"""Match two sequences in time that grows in step with their length, which difflib alone does not."""

import difflib
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from operator import itemgetter

Pair = tuple[int, int]

# Bounds on the passes over any item, and on what difflib is given at once.
_MOST_DEPTH, _WINDOW = 6, 64


def matching(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Pair]:
    """Return the positions of equal items, rising on both sides (Bram Cohen's patience diff)."""
    return sorted(_within(old, new, range(len(old)), range(len(new)), 0))


def in_order(pairs: Sequence[Pair], weights: Sequence[int] = ()) -> list[Pair]:
    """Return the heaviest choice of pairs that rises on both sides. They are given rising on the first."""
    # The chains that no other beats, each as its end, its weight and its last pair. Ends and weights both rise.
    chains = [(-1, 0, -1)]
    before = []
    for at, (_, end) in enumerate(pairs):
        place = bisect_left(chains, (end,))
        _, weight, last = chains[place - 1]
        weight += weights[at] if weights else 1
        chains[place : bisect_right(chains, weight, key=itemgetter(1))] = [(end, weight, at)]
        before.append(last)
    chosen = []
    at = chains[-1][2]
    while at >= 0:
        chosen.append(pairs[at])
        at = before[at]
    return chosen[::-1]


def gaps(left: range, right: range, pairs: Sequence[Pair]) -> Iterator[tuple[range, range]]:
    """Yield what lies before, between and after rising pairs, where both sides have something."""
    for (i, j), (next_i, next_j) in pairwise([(left.start - 1, right.start - 1), *pairs, (left.stop, right.stop)]):
        if next_i > i + 1 and next_j > j + 1:
            yield range(i + 1, next_i), range(j + 1, next_j)


def _within(old: Sequence[Hashable], new: Sequence[Hashable], left: range, right: range, depth: int) -> Iterator[Pair]:
    for end, rest in ((0, slice(1, None)), (-1, slice(-1))):
        while left and right and old[left[end]] == new[right[end]]:
            yield left[end], right[end]
            left, right = left[rest], right[rest]
    ours, theirs = Counter(old[i] for i in left), Counter(new[j] for j in right)
    once = {new[j]: j for j in right if ours[new[j]] == theirs[new[j]] == 1}
    if once and depth < _MOST_DEPTH:
        yield from (anchors := in_order([(i, once[old[i]]) for i in left if old[i] in once]))
        yield from (pair for gap in gaps(left, right, anchors) for pair in _within(old, new, *gap, depth + 1))
    elif ours.keys() & theirs.keys():
        yield from _by_windows(old, new, left, right)


def _by_windows(old: Sequence[Hashable], new: Sequence[Hashable], left: range, right: range) -> Iterator[Pair]:
    while left and right:
        ours, theirs = [old[i] for i in left[:_WINDOW]], [new[j] for j in right[:_WINDOW]]
        runs = difflib.SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks()
        found = [(i + step, j + step) for i, j, size in runs for step in range(size)]
        yield from ((left[i], right[j]) for i, j in found)
        i, j = found[-1] if found else (_WINDOW - 1, _WINDOW - 1)
        left, right = left[i + 1 :], right[j + 1 :]
