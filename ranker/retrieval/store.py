"""What the first stage asks of blocks, whether they are in memory or in a stored index."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, runtime_checkable

from ranker.models.spec import ModelSpec
from ranker.retrieval.filters import Filter
from splitters.block import Block, Skipped, Unread
from splitters.options import SplitOptions

if TYPE_CHECKING:
    from ranker.models.embedder import Embedder


class Match(NamedTuple):
    """A block and its BM25 score, which is 0 when it shares no term with the question."""

    block: Block
    bm25: float
    #: Its cosine with the question, in a search by meaning.
    similarity: float | None = None
    #: Tells the blocks of one store apart, and sorts them in document order.
    place: Any = None


class Among(NamedTuple):
    """Narrows a search to the blocks of some sources, or to those of all others."""

    sources: frozenset[str | None] = frozenset()
    inside: bool = False


EVERYWHERE = Among()


class Search(Protocol):
    """One question over the blocks that pass one filter. Each list is in no particular order.

    A `count` of 0 means all. A list also holds the blocks that tie with its last, so that the caller settles ties.
    """

    candidates: int
    skipped: int
    skipped_spans: Sequence[Skipped]

    def matching(self, count: int, among: Among = EVERYWHERE) -> list[Match]:
        """Return the blocks with the highest BM25 scores, of those that share a term with the question."""

    def nearest(self, count: int, among: Among = EVERYWHERE) -> list[Match]:
        """Return the blocks whose vectors are nearest to the question's, or none in a search without vectors."""

    def unmatched(self, count: int, among: Among = EVERYWHERE) -> list[Match]:
        """Return the blocks with the most `substance`, of those that share no term with the question."""

    def holding(self, contexts: Collection[str]) -> list[Match]:
        """Return the blocks that are read as one of these texts."""


@runtime_checkable
class Store(Protocol):
    """Blocks that are ready to be searched many times, and do not change."""

    @property
    def split_options(self) -> SplitOptions:
        """The settings that made the blocks."""

    def embedder(self, offered: ModelSpec | None, wanted: Filter) -> ModelSpec | None:
        """Return the model by which these blocks can be searched: that of stored vectors, or else the offered one."""

    def without_vectors(self) -> str:
        """Say why an offered model was turned down, and what to do about it."""

    def count(self, wanted: Filter) -> int:
        """Return how many blocks pass a filter."""

    def unread(self, wanted: Filter) -> tuple[Unread, ...]:
        """Return, `shortened`, what gave no blocks and might have passed a filter."""

    def query(self, question: str, wanted: Filter, embedder: "Embedder | None" = None) -> Search:
        """Begin a search. With the model that `embedder` named, it is by meaning too."""

    def around(self, block: Block, count: int) -> tuple[Sequence[Block], Sequence[Block]]:
        """Return up to `count` blocks of the same document before `block`, and as many after it."""

    def is_stale(self, source: str | None) -> bool:
        """Tell whether a source's file has changed or gone since it was read."""


def substance(block: Block) -> int:
    """Return how likely a block is to hold an answer, with nothing to go on but its length."""
    return 0 if block.pointer else min(len(block.plain), 9999)
