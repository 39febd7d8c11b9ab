"""One version's blocks and documents, as they are compared."""

import os
from collections.abc import Hashable, Iterable, Set
from itertools import accumulate, pairwise
from pathlib import PurePath

from ranker.versions.wording import numbers_in, words_of
from splitters.block import Block

Features = Set[Hashable]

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
        paths = [PurePath(source or "").as_posix() for source in self.sources]
        folder = os.path.commonprefix(paths).rfind("/") + 1  # noqa: RUF071
        #: Each document's path without its suffix, and without the folder that all are in.
        self.names = [os.path.splitext(path)[0][folder:] for path in paths]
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

    def outline(self, document: int) -> Features:
        """Return a document's name and blocks, and the blocks' ends, which most edits leave alone."""
        keys = [self.keys[at].split() for at in self.documents[document]]
        parts = (part for key in keys for part in (key, key[:_END_WORDS], key[-_END_WORDS:]))
        return {self.names[document], *(hash(tuple(part)) for part in parts)}
