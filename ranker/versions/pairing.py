"""Say which old block became which new one. Each step pairs some of those that the surer steps before it left."""

import functools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import chain

from ranker.versions.likeness import best_pairs, candidates, equal_pairs, likeness
from ranker.versions.sequences import Pair, in_order, matching
from ranker.versions.sides import Side, paired_documents

# How alike two blocks must be to count as one that was edited: clearly, or if it stands where the other stood.
_ALIKE, _ALIKE_IN_PLACE = 0.5, 0.25
# A block of this many words is no more than a name or a value, which an edit may replace whole.
_FEW_WORDS = 3
_NEARBY, _OPENING_CHARS, _MOST_PIECES = 2, 16, 100

_Gap = tuple[list[int], list[int]]


class Pairing:
    """The pairs of two versions' blocks, by position."""

    def __init__(self, old: Side, new: Side) -> None:
        self._old, self._new, self.documents = old, new, paired_documents(old, new)
        self.forward: dict[int, int] = {}
        self.backward: dict[int, int] = {}
        #: Old and new blocks that hold the same words, cut at other places. The first of each run is paired.
        self.recut: tuple[set[int], set[int]] = set(), set()
        self._ours, self._theirs = functools.cache(old.features), functools.cache(new.features)
        spans = [(old.documents[one], new.documents[other]) for one, other in self.documents.items()]
        for left, right in spans:
            found = matching(old.keys[left.start : left.stop], new.keys[right.start : right.stop])
            self._add((left[i], right[j]) for i, j in found)
            self._pair_equal(left, right, lambda side, at: (side.keys[at], side.blocks[at].headings[-1:]))
            self._pair_equal(left, right, lambda side, at: side.keys[at])
            self._pair_recut(left, right)
        self._pair_in_place(_ALIKE)
        for left, right in spans:
            self._pair_alike(left, right)
        everywhere = range(len(old.blocks)), range(len(new.blocks))
        self._pair_across(*everywhere)
        self._pair_in_place(_ALIKE_IN_PLACE)
        self._pair_alike(*everywhere)

    def unmoved(self) -> list[Pair]:
        """Return the pairs that kept their document and their order, so that as few as possible have moved."""
        return [pair for one in self.documents for pair in self._in_order(one)]

    def _in_order(self, document: int) -> list[Pair]:
        right = self._new.documents[self.documents[document]]
        pairs = [(i, self.forward[i]) for i in self._old.documents[document] if self.forward.get(i, -1) in right]
        # A paragraph that passes a heading has moved, and the heading has not. Else the shorter of two has.
        blocks = (self._old.blocks[i] for i, _ in pairs)
        return in_order(pairs, [10**6 + (10**4 if b.kind == "heading" else min(len(b.plain), 999)) for b in blocks])

    def _add(self, pairs: Iterable[Pair]) -> None:
        for i, j in pairs:
            self.forward[i], self.backward[j] = j, i

    def _left(self, left: Iterable[int], right: Iterable[int]) -> _Gap:
        return [i for i in left if self._is_free(i, 0)], [j for j in right if self._is_free(j, 1)]

    def _is_free(self, at: int, side: int) -> bool:
        return at not in (self.forward, self.backward)[side] and at not in self.recut[side]

    def _pair_equal(self, left: Iterable[int], right: Iterable[int], key: Callable[[Side, int], Hashable]) -> None:
        ours, theirs = self._left(left, right)
        self._add(equal_pairs({i: key(self._old, i) for i in ours}, {j: key(self._new, j) for j in theirs}))

    def _pair_across(self, left: range, right: range) -> None:
        """Pair what went to another document. Many have a "Contact", so a heading goes only with its text."""
        old, new = self._old, self._new
        self._pair_equal((i for i in left if not old.blocks[i].pointer), right, lambda side, at: side.keys[at])
        for i in reversed(self._left(left, ())[0]):
            j = self.forward.get(i + 1, 0) - 1
            if j >= 0 and self._is_free(j, 1) and old.keys[i] == new.keys[j]:
                self._add([(i, j)])

    def _pair_recut(self, left: range, right: range) -> None:
        """Pair runs that differ only in where blocks end, as when a page of a PDF ends within a paragraph."""
        ours, theirs = self._left(left, right)
        openings = {self._new.whole(j)[:_OPENING_CHARS]: j for j in reversed(theirs)}
        follows = right.start
        for i in ours:
            if self._is_free(i, 0):
                follows = self.forward[i - 1] + 1 if i - 1 in self.forward and i - 1 not in self.recut[0] else follows
                for j in (follows, openings.get(self._old.whole(i)[:_OPENING_CHARS], right.stop)):
                    if j in right and (ends := self._same_words(range(i, left.stop), range(j, right.stop))):
                        self._add([(i, j)])
                        self.recut[0].update(range(i, ends[0]))
                        self.recut[1].update(range(j, follows := ends[1]))
                        break

    def _same_words(self, left: range, right: range) -> Pair | None:
        """Return where two runs of free blocks first end together, if they have the same words until then."""
        spans, next_at, ahead = (left, right), [left.start, right.start], ["", ""]
        for _ in range(_MOST_PIECES):
            side = int(bool(ahead[0]))
            if (at := next_at[side]) not in spans[side] or not self._is_free(at, side):
                return None
            ahead[side], next_at[side] = (self._old, self._new)[side].whole(at) + " ", at + 1
            shared = min(map(len, ahead))
            if ahead[0][:shared] != ahead[1][:shared]:
                return None
            if not any(ahead := [text[shared:] for text in ahead]):
                return next_at[0], next_at[1]
        return None

    def _gaps(self) -> Iterator[_Gap]:
        """Yield the free blocks of both sides that lie between the same two unmoved ones."""
        for one, other in self.documents.items():
            left, right = self._old.documents[one], self._new.documents[other]
            i, j = left.start, right.start
            for next_i, next_j in [*self._in_order(one), (left.stop, right.stop)]:
                if next_i > i and next_j > j and all(gap := self._left(range(i, next_i), range(j, next_j))):
                    yield gap
                i, j = next_i + 1, next_j + 1

    def _pair_in_place(self, least: float) -> None:
        for ours, theirs in list(self._gaps()):
            # Rows may differ too little to be found by their words, so their places count, from either end.
            slips: dict[Pair, int] = defaultdict(lambda: _NEARBY + 1)
            for at, i in enumerate(ours):
                for middle in (at, at + len(theirs) - len(ours)):
                    for near in range(max(0, middle - _NEARBY), min(len(theirs), middle + _NEARBY + 1)):
                        slips[i, theirs[near]] = min(slips[i, theirs[near]], abs(near - middle))
            found = {*slips, *candidates({i: self._ours(i) for i in ours}, {j: self._theirs(j) for j in theirs})}
            scores = {(i, j): likeness(self._ours(i), self._theirs(j)) for i, j in found}
            if least == _ALIKE_IN_PLACE and len(ours) == len(theirs):
                scores |= {p: max(least, scores[p]) for p in zip(ours, theirs, strict=True) if self._is_a_value(*p)}
            self._add(best_pairs({pair: s - slips[pair] / 1000 for pair, s in scores.items() if s >= least}))

    def _is_a_value(self, i: int, j: int) -> bool:
        old, new = self._old, self._new
        is_short = max(len(old.words(i)), len(new.words(j))) <= _FEW_WORDS
        return old.blocks[i].text == new.blocks[j].text or (is_short and old.blocks[i].kind == new.blocks[j].kind)

    def _pair_alike(self, left: range, right: range) -> None:
        """Pair blocks that were both edited and moved. Sharing a formula's words is not enough for that."""
        ours, theirs = self._left(left, right)
        if ours and theirs:
            found = candidates({i: self._ours(i) for i in ours}, {j: self._theirs(j) for j in theirs})
            scores = {
                (i, j): min(likeness(self._ours(i), self._theirs(j)), self._in_rare_words(i, j)) for i, j in found
            }
            self._add(best_pairs({pair: score for pair, score in scores.items() if score > _ALIKE}))

    def _in_rare_words(self, i: int, j: int) -> float:
        def weight(words: set[str]) -> float:
            return math.fsum(math.log(1 + len(self._old.blocks) / (1 + self._holding[word])) for word in words)

        ours, theirs = set(self._old.words(i)), set(self._new.words(j))
        return 2 * weight(ours & theirs) / (weight(ours) + weight(theirs) or 1)

    @functools.cached_property
    def _holding(self) -> Counter[str]:
        """How many old blocks hold each word."""
        return Counter(chain.from_iterable(set(self._old.words(at)) for at in range(len(self._old.blocks))))
