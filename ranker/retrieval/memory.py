"""Documents in memory, ready to be searched."""

import functools
import threading
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ranker.models.spec import ModelSpec
from ranker.retrieval.bm25 import LEAD_WEIGHT, Bm25, searched_texts
from ranker.retrieval.embedding import Embedding
from ranker.retrieval.filters import Filter
from ranker.retrieval.passages import as_read, recorded_as
from ranker.retrieval.store import EVERYWHERE, Among, Match, Search, substance
from ranker.retrieval.vectors import Codes, Meaning, VectorTable, encoded, highest, text_key
from ranker.sources.skipping import shortened
from splitters.block import Block, Document, Skipped, Unread
from splitters.options import SplitOptions

if TYPE_CHECKING:
    from ranker.models.embedder import Embedder

#: More blocks than this are not embedded unasked: it would take minutes, and an index answers them faster.
MOST_EMBEDDED = 20_000

#: By model, and then by the key of the text.
KnownCodes = dict[str, dict[int, Codes]]


class Corpus:
    """The in-memory `Store`. Threads may search it at the same time.

    Blocks are embedded when a search first needs them. Only with `from_files` do their vectors go to disk.
    Corpora that are given the same `codes` embed no text that one of them has.
    """

    def __init__(
        self,
        documents: Iterable[Document],
        split_options: SplitOptions,
        *,
        from_files: bool = False,
        codes: KnownCodes | None = None,
    ) -> None:
        self.split_options = split_options
        self._from_files = from_files
        self._documents = tuple(documents)
        self.blocks = tuple(block for document in self._documents for block in document.blocks)
        texts = [searched_texts(block) for block in self.blocks]
        leads = [lead for _, lead in texts]
        self._own = Bm25((own for own, _ in texts), split_options.language)
        self._leads = Bm25(leads, split_options.language) if any(leads) else None
        self._scope = functools.lru_cache(maxsize=2)(functools.partial(_Scope, self._documents, self.blocks))
        self._codes = {} if codes is None else codes
        self._embedding = threading.Lock()

    def embedder(self, offered: ModelSpec | None, wanted: Filter) -> ModelSpec | None:
        return offered if offered and self.count(wanted) <= MOST_EMBEDDED else None

    def without_vectors(self) -> str:
        return (
            f"more than {MOST_EMBEDDED:,} blocks are searched by meaning only in an index; "
            "build one with: ranker index add INDEX PATH --embed"
        )

    def count(self, wanted: Filter) -> int:
        return len(self._scope(wanted).places)

    def unread(self, wanted: Filter) -> tuple[Unread, ...]:
        return self._scope(wanted).unread

    def query(self, question: str, wanted: Filter, embedder: "Embedder | None" = None) -> Search:
        scores, scope = self._own.score_array(question), self._scope(wanted)
        if self._leads:
            scores += LEAD_WEIGHT * self._leads.score_array(question)
        if embedder is None or not len(scope.places):
            return _Search(self, scope, scores, None)
        return _Search(self, scope, scores, (self._table(embedder, scope), encoded(embedder.question(question))))

    def around(self, block: Block, count: int) -> tuple[Sequence[Block], Sequence[Block]]:
        """A sentence that is not itself a unit of the corpus stands where its parent does."""
        for name in (block.id, block.block):
            for blocks, place in self._places.get((block.source, name), ()):
                if block.text in blocks[place].text:
                    # A caller's list may hold the blocks of several sources.
                    sides = blocks[max(0, place - count) : place], blocks[place + 1 : place + 1 + count]
                    before, after = ([one for one in side if one.source == block.source] for side in sides)
                    return before, after
        return (), ()

    def is_stale(self, source: str | None) -> bool:
        return False

    def _table(self, embedder: "Embedder", scope: "_Scope") -> VectorTable:
        # The name of a prepared model stands for its weights, its graph and its number format.
        model = embedder.model.prepared.folder.name
        with self._embedding:
            if model not in scope.tables:
                texts = [as_read(self.blocks[at], self.split_options.max_block_chars).context for at in scope.places]
                keys, known = list(map(text_key, texts)), self._codes.setdefault(model, {})
                self._embed({k: text for k, text in zip(keys, texts, strict=True) if k not in known}, embedder, model)
                scope.tables[model] = VectorTable.of(scope.places.tolist(), [known[key] for key in keys])
            return scope.tables[model]

    def _embed(self, texts: dict[int, str], embedder: "Embedder", model: str) -> None:
        from ranker.retrieval.vector_cache import VectorCache

        known, stored_as = self._codes[model], f"{model} {embedder.version}"
        cache = VectorCache() if self._from_files else None
        known |= cache.get(stored_as, texts) if cache else {}
        with Embedding(embedder) as embedding:
            for batch in embedding.batches([key for key in texts if key not in known], texts.__getitem__):
                known |= batch
                if cache:
                    cache.put(stored_as, batch)

    @functools.cached_property
    def _places(self) -> dict[tuple[str | None, str | None], list[tuple[tuple[Block, ...], int]]]:
        places: dict[tuple[str | None, str | None], list[tuple[tuple[Block, ...], int]]] = {}
        for document in self._documents:
            for place, block in enumerate(document.blocks):
                places.setdefault((block.source, block.id), []).append((document.blocks, place))
        return places


class _Scope:
    """What passes a filter."""

    def __init__(self, documents: Sequence[Document], blocks: Sequence[Block], wanted: Filter) -> None:
        spans = [(span, document) for document in documents for span in document.skipped]
        sources = wanted.sources_among({block.source for block in blocks} | {span.source for span, _ in spans})
        passing = [block.source in sources and wanted.accepts_values(block.metadata, block.fields) for block in blocks]
        self.places = np.flatnonzero(passing)
        self.skipped = tuple(s for s, whole in spans if s.source in sources and wanted.accepts_values(whole.metadata))
        # Nothing is known of the metadata of what gave no blocks.
        wholes = (d for d in documents if d.unread and (not d.blocks or wanted.accepts_values(d.metadata)))
        self.unread = shortened(wanted.unread_among([one for whole in wholes for one in whole.unread]))
        self.tables: dict[str, VectorTable] = {}


class _Search:
    def __init__(self, corpus: Corpus, scope: _Scope, scores: NDArray[np.float64], meaning: Meaning | None) -> None:
        self._blocks, self._limit = corpus.blocks, corpus.split_options.max_block_chars
        self._places = scope.places
        self._scores = scores
        self._meaning = meaning
        self.candidates = len(scope.places)
        self.skipped = len(scope.skipped)
        self.skipped_spans: Sequence[Skipped] = scope.skipped

    def matching(self, count: int, among: Among = EVERYWHERE) -> list[Match]:
        places = self._among(among, self._places[self._scores[self._places] > 0])
        return self._matches(places[highest(self._scores[places], count)].tolist())

    def nearest(self, count: int, among: Among = EVERYWHERE) -> list[Match]:
        if self._meaning is None:
            return []
        table, question = self._meaning
        allowed = None if among == EVERYWHERE else np.isin(table.rows, self._among(among, self._places))
        return self._matches(table.nearest(question, count, allowed))

    def unmatched(self, count: int, among: Among = EVERYWHERE) -> list[Match]:
        places = self._among(among, self._places[self._scores[self._places] == 0])
        return self._matches(places[highest(np.array([substance(self._blocks[at]) for at in places]), count)].tolist())

    def holding(self, contexts: Collection[str]) -> list[Match]:
        places = self._places.tolist()
        return self._matches([at for at in places if recorded_as(self._blocks[at], self._limit, contexts) in contexts])

    def _among(self, among: Among, places: NDArray[np.intp]) -> NDArray[np.intp]:
        if among == EVERYWHERE:
            return places
        return places.compress([(self._blocks[at].source in among.sources) == among.inside for at in places])

    def _matches(self, places: list[int]) -> list[Match]:
        cosines = VectorTable.similarities(*self._meaning, places) if self._meaning else [None] * len(places)
        return list(map(Match, map(self._blocks.__getitem__, places), self._scores[places].tolist(), cosines, places))
