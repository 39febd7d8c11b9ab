"""Say which old block became which new one. Each step pairs some of those that the surer steps before it left."""

import functools
import math
from collections import Counter, defaultdict
from itertools import chain

from ranker.versions.pairs import Pairs, paired_documents
from ranker.versions.sequences import Pair, gaps, in_order, matching
from ranker.versions.sides import Side

# How alike two blocks must be to count as one that was edited: clearly, or if it stands where the other stood.
_ALIKE, _ALIKE_IN_PLACE = 0.5, 0.25
# A block of this many words is no more than a name or a value, which an edit may replace whole.
_FEW_WORDS = 3
_NEARBY, _OPENING_CHARS, _MOST_PIECES = 2, 16, 100


class Pairing(Pairs):
    """The pairs of two versions' blocks, by position."""

    def __init__(self, old: Side, new: Side) -> None:
        everywhere = range(len(old.blocks)), range(len(new.blocks))
        super().__init__(old, new, *everywhere, Side.features)
        self.documents = paired_documents(old, new)
        #: The new blocks that open a run with the same words as an old one, cut at other places.
        self.recut: set[int] = set()
        spans = [(old.documents[one], new.documents[other]) for one, other in self.documents.items()]
        for left, right in spans:
            found = matching(old.keys[left.start : left.stop], new.keys[right.start : right.stop])
            self.add((left[i], right[j]) for i, j in found)
            self.add(self.equal(left, right, lambda side, at: (side.keys[at], side.blocks[at].headings[-1:])))
            self.add(self.equal(left, right, lambda side, at: side.keys[at]))
            self._pair_recut(left, right)
            self._pair_in_place(left, right, _ALIKE)
            self._pair_alike(left, right)
        self._pair_across(*everywhere)
        for left, right in spans:
            self._pair_in_place(left, right, _ALIKE_IN_PLACE)
        self._pair_alike(*everywhere)

    def unmoved(self, left: range, right: range) -> list[Pair]:
        """Return the pairs of two documents that kept their order, so that as few as possible have moved."""
        pairs = [(i, self.forward[i]) for i in left if self.forward.get(i, -1) in right]
        # A paragraph that passes a heading has moved, and the heading has not. Else the shorter of two has.
        blocks = (self.old.blocks[i] for i, _ in pairs)
        return in_order(pairs, [10**6 + (10**4 if b.kind == "heading" else min(len(b.plain), 999)) for b in blocks])

    def _pair_across(self, left: range, right: range) -> None:
        """Pair what went to another document. Many have a "Contact", so a heading goes only with its text."""
        self.add(self.equal((i for i in left if not self.old.blocks[i].pointer), right, lambda side, at: side.keys[at]))
        for i in sorted(self.free[0], reverse=True):
            if (j := self.forward.get(i + 1, 0) - 1) >= 0 and self.old.keys[i] == self.new.keys[j]:
                self.add([(i, j)])

    def _pair_recut(self, left: range, right: range) -> None:
        """Pair runs that differ only in where blocks end, as when a page of a PDF ends within a paragraph."""
        ours, theirs = self.left(left, right)
        openings = {self.new.whole(j)[:_OPENING_CHARS]: j for j in reversed(theirs)}
        follows = right.start
        for i in filter(self.free[0].__contains__, ours):
            if (before := self.forward.get(i - 1)) is not None and before not in self.recut:
                follows = before + 1
            for j in (follows, openings.get(self.old.whole(i)[:_OPENING_CHARS], right.stop)):
                if j in right and (ends := self._same_words(range(i, left.stop), range(j, right.stop))):
                    self.forward[i] = j
                    follows = ends[1]
                    self.recut.add(j)
                    self.free[0].difference_update(range(i, ends[0]))
                    self.free[1].difference_update(range(j, ends[1]))
                    break

    def _same_words(self, left: range, right: range) -> list[int] | None:
        """Return where two runs of free blocks first end together, if they have the same words until then."""
        next_at = [left.start, right.start]
        ahead = ["", ""]
        for _ in range(_MOST_PIECES):
            side = int(bool(ahead[0]))
            if (at := next_at[side]) not in (left, right)[side] or at not in self.free[side]:
                break
            ahead[side] = (self.old, self.new)[side].whole(at) + " "
            next_at[side] = at + 1
            shared = min(ahead, key=len)
            if not all(text.startswith(shared) for text in ahead):
                break
            ahead = [text.removeprefix(shared) for text in ahead]
            if not any(ahead):
                return next_at
        return None

    def _pair_in_place(self, left: range, right: range, least: float) -> None:
        """Pair the blocks that lie between the same two unmoved ones."""
        for gap in gaps(left, right, self.unmoved(left, right)):
            ours, theirs = self.left(*gap)
            # Rows may differ too little to be found by their words, so their places count, from either end.
            slips: dict[Pair, int] = defaultdict(lambda: _NEARBY + 1)
            for at, i in enumerate(ours):
                for middle in (at, at + len(theirs) - len(ours)):
                    for near in range(max(0, middle - _NEARBY), min(len(theirs), middle + _NEARBY + 1)):
                        slips[i, theirs[near]] = min(slips[i, theirs[near]], abs(near - middle))
            scores = self.alike(ours, theirs, slips)
            if least == _ALIKE_IN_PLACE and len(ours) == len(theirs):
                scores |= {p: max(least, scores[p]) for p in zip(ours, theirs, strict=True) if self._is_a_value(*p)}
            self.add_best({pair: score - slips[pair] / 1000 for pair, score in scores.items() if score >= least})

    def _is_a_value(self, i: int, j: int) -> bool:
        one, other = self.old.blocks[i], self.new.blocks[j]
        is_short = max(len(self.old.words(i)), len(self.new.words(j))) <= _FEW_WORDS
        return one.text == other.text or (is_short and one.kind == other.kind)

    def _pair_alike(self, left: range, right: range) -> None:
        """Pair blocks that were both edited and moved. Sharing a formula's words is not enough for that."""
        scores = {pair: min(score, self._in_rare_words(*pair)) for pair, score in self.alike(left, right).items()}
        self.add_best({pair: score for pair, score in scores.items() if score > _ALIKE})

    def _in_rare_words(self, i: int, j: int) -> float:
        def weight(words: set[str]) -> float:
            return math.fsum(math.log(1 + len(self.old.blocks) / (1 + self._holding[word])) for word in words)

        ours, theirs = set(self.old.words(i)), set(self.new.words(j))
        return 2 * weight(ours & theirs) / (weight(ours) + weight(theirs) or 1)

    @functools.cached_property
    def _holding(self) -> Counter[str]:
        """How many old blocks hold each word."""
        return Counter(chain.from_iterable(set(self.old.words(at)) for at in range(len(self.old.blocks))))
