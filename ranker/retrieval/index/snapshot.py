"""Search one committed state of an index. Later updates do not change what it sees."""

import functools
import re
from collections.abc import Sequence

import tantivy
from tantivy import DocAddress, Occur, Query

from ranker.retrieval.bm25 import LEAD_WEIGHT
from ranker.retrieval.filters import Filter
from ranker.retrieval.index.rows import (
    BLANK,
    DOCUMENT,
    FILE,
    SCHEMA,
    Entry,
    block_of,
    entry_of,
    hashed,
    label_term,
    source_term,
)
from ranker.retrieval.store import Found, Match
from ranker.retrieval.terms import question_terms
from splitters.block import Block
from splitters.options import SplitOptions

_LITERAL_START = re.compile(r"[^*?\[]*")


class Snapshot:
    """Threads may share it. Queries are built from terms, so a question is never parsed as syntax."""

    def __init__(self, index: tantivy.Index, split_options: SplitOptions) -> None:
        self.split_options = split_options
        self._searcher = index.searcher()
        self._scopes: dict[Filter, tuple[Query, int, int]] = {}

    def search(self, question: str, limit: int, spare: bool, wanted: Filter) -> Found:
        scope, candidates, skipped = self.scope(wanted)
        limit = min(limit or candidates, candidates)
        sharing = self._sharing(question)
        filtered = wanted.sources is not None or wanted.conditions
        query = _all_of(sharing, Query.const_score_query(scope, 0.0)) if filtered else sharing
        hits = self._searcher.search(query, limit, count=False).hits if limit else []
        matches = [Match(self._block(address), score) for score, address in hits]
        matches.sort(key=lambda match: (-match.bm25, *_position(match.block)))
        others: list[Block] = []
        if spare and len(matches) < limit:
            rest = _without(scope, sharing, _term("mark", BLANK))
            others = sorted(map(self._block, self._addresses(rest, limit - len(matches))), key=_position)
        return Found(matches=matches, others=others, candidates=candidates, skipped=skipped)

    def around(self, block: Block, count: int) -> tuple[Sequence[Block], Sequence[Block]]:
        source = _term("source", source_term(block.source or ""))
        names = [hashed(name) for name in (block.id, block.block) if name is not None]
        for address in self._addresses(_all_of(source, Query.term_set_query(SCHEMA, "id", names))):
            if count and block.text in self._block(address).text:
                return self._neighbours(source, address, count)
        return (), ()

    def scope(self, wanted: Filter) -> tuple[Query, int, int]:
        """Return the query for the rows that pass a filter, and how many blocks and skipped spans they hold."""
        if (known := self._scopes.get(wanted)) is None:
            clauses = [
                Query.term_set_query(SCHEMA, "label", list(map(label_term, labels))) for labels in wanted.conditions
            ]
            if wanted.sources is not None:
                clauses.append(Query.term_set_query(SCHEMA, "source", self._sources(wanted)))
            scope = _all_of(*clauses) if clauses else Query.all_query()
            rows = self.count(scope) if clauses else self._searcher.num_docs
            skipping = Query.range_query(SCHEMA, "skipped", tantivy.FieldType.Unsigned, 1, None)
            skipped = self._searcher.aggregate(_all_of(scope, skipping), {"all": {"sum": {"field": "skipped"}}})
            known = scope, rows - self.count(_all_of(scope, _term("mark", BLANK))), int(skipped["all"]["value"] or 0)
            if len(self._scopes) >= 16:
                self._scopes.clear()
            self._scopes[wanted] = known
        return known

    def count(self, query: Query) -> int:
        return int(self._searcher.search(query, 1, count=True).count)  # type: ignore[attr-defined]

    def counts(self) -> dict[str, int]:
        """Return how many files, documents, blocks and skipped spans there are."""
        _, blocks, skipped = self.scope(Filter.of({}))
        files, documents = (self.count(_term("mark", mark)) for mark in (FILE, DOCUMENT))
        return {"files": files, "documents": documents, "blocks": blocks, "skipped": skipped}

    def fingerprint(self) -> str:
        """Return a hash of the settings and of each file's name and content."""
        files = sorted((entry.name, entry.digest, entry.reading) for entry in self.entries.values())
        return hashed(repr((self.split_options, files)))

    @functools.cached_property
    def entries(self) -> dict[str, Entry]:
        """The files in the index, by their path from it."""
        found = (entry_of(self._searcher.doc(address)) for address in self._addresses(_term("mark", FILE)))
        return {entry.path: entry for entry in found}

    def _sharing(self, question: str) -> Query:
        terms = question_terms(question, self.split_options.language)
        queries = [Query.term_query(SCHEMA, "terms", term, "freq") for term in terms]
        if self.split_options.granularity == "sentence":
            queries += (
                Query.boost_query(Query.term_query(SCHEMA, "lead", term, "freq"), LEAD_WEIGHT) for term in terms
            )
        return Query.boolean_query([(Occur.Should, query) for query in queries])

    def _sources(self, wanted: Filter) -> list[str]:
        patterns = tuple(map(source_term, wanted.sources or ()))
        # Only the sources that start as a pattern does can match it.
        starts = {"" if pattern == "." else _LITERAL_START.findall(pattern)[0] for pattern in patterns}
        held = {source for start in starts for source, _ in self._searcher.terms_with_prefix("source", start)}
        return list(filter(Filter(patterns, ()).accepts_source, held))

    def _neighbours(self, source: Query, address: DocAddress, count: int) -> tuple[list[Block], list[Block]]:
        place, count = self._places([address])[0], min(count, 2**24)
        near = Query.range_query(SCHEMA, "place", tantivy.FieldType.Unsigned, max(place - count, 0), place + count)
        file = _term("file", self._searcher.doc(address)["file"][0])
        addresses = self._addresses(_all_of(source, file, near))
        placed = sorted(
            zip(self._places(addresses), map(self._block, addresses), strict=True), key=lambda pair: pair[0]
        )
        return [block for at, block in placed if at < place], [block for at, block in placed if at > place]

    def _places(self, addresses: list[DocAddress]) -> list[int]:
        return [int(place or 0) for place in self._searcher.fast_field_values("place", addresses)]

    def _addresses(self, query: Query, limit: int | None = None) -> list[DocAddress]:
        limit = limit or self.count(query)
        constant = Query.const_score_query(query, 1.0)
        hits = self._searcher.search(constant, limit, count=False).hits if limit else []
        # In stored order, each compressed page of rows is read once.
        return sorted((address for _, address in hits), key=lambda address: (address.segment_ord, address.doc))

    def _block(self, address: DocAddress) -> Block:
        return block_of(self._searcher.doc(address))


def _term(field: str, value: str) -> Query:
    return Query.term_query(SCHEMA, field, value, "basic")


def _all_of(*queries: Query) -> Query:
    return Query.boolean_query([(Occur.Must, query) for query in queries])


def _without(query: Query, *unwanted: Query) -> Query:
    return Query.boolean_query([(Occur.Must, query), *((Occur.MustNot, other) for other in unwanted)])


def _position(block: Block) -> tuple[str, int, int]:
    return block.source or "", block.line, block.start
