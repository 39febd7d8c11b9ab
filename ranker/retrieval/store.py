"""What the first stage finds, whether the blocks are in memory or in a stored index."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from splitters.block import Block, Skipped
from splitters.options import SplitOptions


@dataclass(frozen=True, slots=True)
class Match:
    """A block and its BM25 score, which is 0 when it shares no term with the question."""

    block: Block
    bm25: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Found:
    """The outcome of one search."""

    #: Blocks that share a term with the question: best first, then in document order.
    matches: Sequence[Match]
    #: Blocks that share none, in document order. They fill a judge's spare places.
    others: Sequence[Block]
    candidates: int
    skipped: int
    skipped_spans: Sequence[Skipped] = ()


@runtime_checkable
class Collection(Protocol):
    """Blocks that are ready to be searched many times."""

    @property
    def split_options(self) -> SplitOptions:
        """The settings that made the blocks."""
        ...

    def search(self, question: str, *, limit: int, spare: bool, where: Mapping[str, Any]) -> Found:
        """Return at least the best `limit` matches (0 means all) among the blocks that pass `where`.

        With `spare`, also return enough other blocks to make up `limit`, or more.
        """
        ...

    def around(self, block: Block, count: int) -> tuple[Sequence[Block], Sequence[Block]]:
        """Return up to `count` blocks of the same document before `block`, and as many after it."""
        ...
