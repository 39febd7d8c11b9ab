"""One version's blocks and documents, and which of its documents are which of the other's."""

import functools
import os
from collections.abc import Callable, Hashable, Iterable
from itertools import accumulate, pairwise
from pathlib import PurePath

from ranker.versions.likeness import Features, best_pairs, candidates, equal_pairs, likeness
from ranker.versions.sequences import Pair
from ranker.versions.wording import numbers_in, words_of
from splitters.block import Block

# Unrelated documents share a heading or two.
_SAME_DOCUMENT = 0.15
_END_WORDS = 4


class Side:
    """Blocks by position, a document after another. What no reader sees, or is wholly struck out, is not there."""

    def __init__(self, blocks: Iterable[Block]) -> None:
        by_source: dict[str | None, list[Block]] = {}
        for block in blocks:
            by_source.setdefault(block.source, []).extend([block] if block.plain and block.kind != "definition" else [])
        self.sources = list(by_source)
        self.blocks = [block for own in by_source.values() for block in own]
        self.documents = [range(*ends) for ends in pairwise(accumulate(map(len, by_source.values()), initial=0))]
        self.document_of = [at for at, places in enumerate(self.documents) for _ in places]
        numbers = [number for own in by_source.values() for number in numbers_in(own)]
        self.numbers = [" ".join(words_of(number)) for number in numbers]
        #: Each block's words after its number, with a space between them.
        self.keys = [" ".join(words_of(b.plain[len(number) :])) for b, number in zip(self.blocks, numbers, strict=True)]

    def whole(self, at: int) -> str:
        """Return a block's key with its number."""
        return f"{self.numbers[at]} {self.keys[at]}".strip()

    def words(self, at: int) -> list[str]:
        """Return a block's words in lower case, without punctuation."""
        return [word for word in self.keys[at].casefold().split() if word[0].isalnum()]

    def features(self, at: int) -> Features:
        """Return a block's words, alone and two in a row."""
        return {*(words := self.words(at)), *pairwise(words)}

    def content(self, document: int) -> Hashable:
        return tuple(self.keys[at] for at in self.documents[document])

    def name(self, document: int) -> Hashable:
        """Return a document's path without its suffix, and without the folder that all are in."""
        return os.path.splitext(PurePath(self.sources[document] or "").as_posix())[0][len(self._folder) :]

    def outline(self, document: int) -> Features:
        """Return a document's name and blocks, and the blocks' ends, which most edits leave alone."""
        keys = [self.keys[at].split() for at in self.documents[document]]
        parts = (part for key in keys for part in (key, key[:_END_WORDS], key[-_END_WORDS:]))
        return {self.name(document), *(hash(tuple(part)) for part in parts)}

    @functools.cached_property
    def _folder(self) -> str:
        paths = [PurePath(source or "").as_posix() for source in self.sources]
        shared = os.path.commonprefix(paths)  # noqa: RUF071
        return shared[: shared.rfind("/") + 1]


def paired_documents(old: Side, new: Side) -> dict[int, int]:
    """Return the new document for each old one that has one. What they say counts for more than their names."""
    if len(old.sources) == len(new.sources) == 1:
        return {0: 0}
    paired: dict[int, int] = {}

    def rest() -> tuple[list[int], list[int]]:
        taken = set(paired.values())
        ours = [i for i in range(len(old.sources)) if i not in paired]
        return ours, [j for j in range(len(new.sources)) if j not in taken]

    def same(key: Callable[[Side, int], Hashable]) -> list[Pair]:
        ours, theirs = rest()
        return equal_pairs({i: key(old, i) for i in ours}, {j: key(new, j) for j in theirs})

    paired.update(same(lambda side, at: (side.content(at), side.name(at))))
    paired.update(same(Side.content))
    ours, theirs = ({at: side.outline(at) for at in left} for side, left in zip((old, new), rest(), strict=True))
    scores = {(i, j): likeness(ours[i], theirs[j]) for i, j in (*candidates(ours, theirs), *same(Side.name))}
    paired.update(best_pairs({pair: score for pair, score in scores.items() if score >= _SAME_DOCUMENT}))
    paired.update(same(Side.name))
    return paired
