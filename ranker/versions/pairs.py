"""Pair two versions' blocks or documents, by a key or by likeness, without comparing each with every other."""

import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import chain

from ranker.versions.sequences import Pair
from ranker.versions.sides import Features, Side

# A feature that more texts share says little about any, and following it would take quadratic time.
_MOST_SHARING, _MOST_CANDIDATES = 12, 4
# Unrelated documents share a heading or two.
_SAME_DOCUMENT = 0.15


class Pairs:
    """Old positions with their new ones. Each has one partner at most, and methods look only at those still `free`."""

    def __init__(
        self, old: Side, new: Side, ours: range, theirs: range, features: Callable[[Side, int], Features]
    ) -> None:
        self.old = old
        self.new = new
        self._features = functools.cache(features)
        self.forward: dict[int, int] = {}
        self.free = set(ours), set(theirs)

    def add(self, pairs: Iterable[Pair]) -> None:
        for i, j in pairs:
            if i in self.free[0] and j in self.free[1]:
                self.forward[i] = j
                self.free[0].remove(i)
                self.free[1].remove(j)

    def add_best(self, scores: Mapping[Pair, float]) -> None:
        self.add(sorted(scores, key=lambda pair: (-scores[pair], pair)))

    def left(self, ours: Iterable[int], theirs: Iterable[int]) -> tuple[list[int], list[int]]:
        return [i for i in ours if i in self.free[0]], [j for j in theirs if j in self.free[1]]

    def equal(self, ours: Iterable[int], theirs: Iterable[int], key: Callable[[Side, int], Hashable]) -> list[Pair]:
        """Return pairs with the same key. Where several have one, the first goes with the first."""
        ours, theirs = self.left(ours, theirs)
        waiting = defaultdict(list)
        for j in reversed(theirs):
            waiting[key(self.new, j)].append(j)
        return [(i, found.pop()) for i in ours if (found := waiting[key(self.old, i)])]

    def alike(self, ours: Iterable[int], theirs: Iterable[int], also: Iterable[Pair] = ()) -> dict[Pair, float]:
        """Score each old text with the few new ones that share most of its rare features, by Dice's coefficient."""
        ours, theirs = self.left(ours, theirs)
        holders = defaultdict(list)
        pairs = set(also)
        if ours and theirs:
            for j in theirs:
                for feature in self._features(self.new, j):
                    holders[feature].append(j)
            for i in ours:
                lists = (holders.get(feature, ()) for feature in self._features(self.old, i))
                votes = Counter(chain.from_iterable(found for found in lists if len(found) <= _MOST_SHARING))
                pairs.update((i, j) for j in sorted(votes, key=lambda j: (-votes[j], j))[:_MOST_CANDIDATES])
        return {(i, j): _dice(self._features(self.old, i), self._features(self.new, j)) for i, j in pairs}


def _dice(one: Features, other: Features) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def paired_documents(old: Side, new: Side) -> dict[int, int]:
    """Return the new document for each old one that has one. What they say counts for more than their names."""
    if len(old.sources) == len(new.sources) == 1:
        return {0: 0}
    every = range(len(old.sources)), range(len(new.sources))
    pairs = Pairs(old, new, *every, Side.outline)
    pairs.add(pairs.equal(*every, lambda side, at: (side.content(at), side.names[at])))
    pairs.add(pairs.equal(*every, Side.content))
    scores = pairs.alike(*every, pairs.equal(*every, lambda side, at: side.names[at]))
    pairs.add_best({pair: score for pair, score in scores.items() if score >= _SAME_DOCUMENT})
    pairs.add(pairs.equal(*every, lambda side, at: side.names[at]))
    return pairs.forward
