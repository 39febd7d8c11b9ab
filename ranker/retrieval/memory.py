"""Documents in memory, ready to be searched."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ranker.retrieval.bm25 import LEAD_WEIGHT, Bm25, searched_texts
from ranker.retrieval.filters import Filter
from ranker.retrieval.store import Found, Match
from splitters.block import Block, Document, Skipped
from splitters.options import SplitOptions


class Corpus:
    """The in-memory `Collection`. Threads may search it at the same time."""

    def __init__(self, documents: Iterable[Document], split_options: SplitOptions) -> None:
        self.split_options = split_options
        self._documents = tuple(documents)
        self.blocks = tuple(block for document in self._documents for block in document.blocks)
        texts = [searched_texts(block) for block in self.blocks]
        leads = [lead for _, lead in texts]
        self._own = Bm25((own for own, _ in texts), split_options.language)
        self._leads = Bm25(leads, split_options.language) if any(leads) else None
        self._last_scope: tuple[Filter, NDArray[np.intp], tuple[Skipped, ...]] | None = None

    def search(self, question: str, *, limit: int, spare: bool, where: Mapping[str, Any]) -> Found:
        """Return every match that passes `where`, and with `spare` every other block that does.

        Nothing is cut at `limit`, so that the caller can settle ties at the edge of a shortlist.
        """
        scores = self._own.score_array(question)
        if self._leads:
            scores += LEAD_WEIGHT * self._leads.score_array(question)
        places, skipped = self._scope(Filter.of(where))
        matching = places[scores[places] > 0]
        best = matching[np.argsort(-scores[matching], kind="stable")]
        others = places[scores[places] == 0].tolist() if spare else []
        return Found(
            matches=list(map(Match, map(self.blocks.__getitem__, best.tolist()), scores[best].tolist())),
            others=[self.blocks[place] for place in others],
            candidates=len(places),
            skipped=len(skipped),
            skipped_spans=skipped,
        )

    def around(self, block: Block, count: int) -> tuple[Sequence[Block], Sequence[Block]]:
        """Return up to `count` blocks of the same document before `block`, and as many after it.

        A sentence that is not itself a unit of the corpus stands where its parent does.
        """
        for name in (block.id, block.block):
            for blocks, place in self._places.get((block.source, name), ()):
                if block.text in blocks[place].text:
                    # A caller's list may hold the blocks of several sources.
                    sides = blocks[max(0, place - count) : place], blocks[place + 1 : place + 1 + count]
                    before, after = ([one for one in side if one.source == block.source] for side in sides)
                    return before, after
        return (), ()

    def _scope(self, wanted: Filter) -> tuple[NDArray[np.intp], tuple[Skipped, ...]]:
        """Return the places of the blocks that pass a filter, and the skipped spans that do."""
        scope = self._last_scope
        if scope is None or scope[0] != wanted:
            passing = [wanted.accepts(block.source, block.metadata, block.fields) for block in self.blocks]
            spans = ((span, document) for document in self._documents for span in document.skipped)
            skipped = tuple(span for span, document in spans if wanted.accepts(span.source, document.metadata))
            scope = self._last_scope = wanted, np.flatnonzero(passing), skipped
        return scope[1:]

    @functools.cached_property
    def _places(self) -> dict[tuple[str | None, str | None], list[tuple[tuple[Block, ...], int]]]:
        places: dict[tuple[str | None, str | None], list[tuple[tuple[Block, ...], int]]] = {}
        for document in self._documents:
            for place, block in enumerate(document.blocks):
                places.setdefault((block.source, block.id), []).append((document.blocks, place))
        return places
