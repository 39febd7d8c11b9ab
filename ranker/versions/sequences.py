"""Match two sequences in time that grows in step with their length, which difflib alone does not."""

import difflib
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

Pair = tuple[int, int]

# Bounds on the passes over any item, and on what difflib is given at once.
_MOST_DEPTH, _WINDOW = 6, 64


def matching(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Pair]:
    """Return the positions of equal items, rising on both sides (Bram Cohen's patience diff)."""
    return sorted(_within(old, new, range(len(old)), range(len(new)), 0))


def in_order(pairs: Sequence[Pair], weights: Sequence[int] | None = None) -> list[Pair]:
    """Return the heaviest choice of pairs that rises on both sides. They are given rising on the first."""
    ranks = {second: rank for rank, second in enumerate(sorted(second for _, second in pairs), 1)}
    if all(ranks[second] == rank for rank, (_, second) in enumerate(pairs, 1)):
        return list(pairs)
    # A Fenwick tree of the heaviest chain, and its last pair, up to each rank.
    tree, before = [(0, -1)] * (len(pairs) + 1), []
    for at, (_, second) in enumerate(pairs):
        best, rank = (0, -1), ranks[second]
        while rank:
            best, rank = max(best, tree[rank]), rank & (rank - 1)
        before.append(best[1])
        chain, rank = (best[0] + (weights[at] if weights else 1), at), ranks[second]
        while rank < len(tree):
            tree[rank] = max(tree[rank], chain)
            rank += rank & -rank
    chosen, at = [], max(tree)[1]
    while at >= 0:
        chosen.append(pairs[at])
        at = before[at]
    return chosen[::-1]


def _within(old: Sequence[Hashable], new: Sequence[Hashable], left: range, right: range, depth: int) -> Iterator[Pair]:
    while left and right and old[left[0]] == new[right[0]]:
        yield left[0], right[0]
        left, right = left[1:], right[1:]
    while left and right and old[left[-1]] == new[right[-1]]:
        yield left[-1], right[-1]
        left, right = left[:-1], right[:-1]
    if not (left and right):
        return
    ours, theirs = Counter(old[i] for i in left), Counter(new[j] for j in right)
    once = {new[j]: j for j in right if ours[new[j]] == theirs[new[j]] == 1}
    if not once or depth == _MOST_DEPTH:
        yield from _by_windows(old, new, left, right) if ours.keys() & theirs.keys() else ()
        return
    yield from (anchors := in_order([(i, once[old[i]]) for i in left if old[i] in once]))
    starts, ends = [(left.start - 1, right.start - 1), *anchors], [*anchors, (left.stop, right.stop)]
    for (i, j), (next_i, next_j) in zip(starts, ends, strict=True):
        if next_i > i + 1 and next_j > j + 1:
            yield from _within(old, new, range(i + 1, next_i), range(j + 1, next_j), depth + 1)


def _by_windows(old: Sequence[Hashable], new: Sequence[Hashable], left: range, right: range) -> Iterator[Pair]:
    while left and right:
        ours, theirs = [old[i] for i in left[:_WINDOW]], [new[j] for j in right[:_WINDOW]]
        runs = difflib.SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks()
        found = [(i + step, j + step) for i, j, size in runs for step in range(size)]
        yield from ((left[i], right[j]) for i, j in found)
        i, j = found[-1] if found else (_WINDOW - 1, _WINDOW - 1)
        left, right = left[i + 1 :], right[j + 1 :]
