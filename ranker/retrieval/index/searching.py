"""One question over an index. Queries are built from terms, so a question is never parsed as syntax."""

import functools
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from tantivy import DocAddress, Query

from ranker.retrieval.bm25 import LEAD_WEIGHT, rarity, score_terms, searched_texts
from ranker.retrieval.index.commit import Commit, all_of, any_of, any_term, stored_order, term, without
from ranker.retrieval.index.rows import BLANK, SCHEMA, SUBSTANCE, row_term, source_term
from ranker.retrieval.reading import recorded_as
from ranker.retrieval.store import EVERYWHERE, Among, Match
from ranker.retrieval.terms import question_terms, terms
from ranker.retrieval.vectors import Codes, VectorTable
from splitters.block import Block, Skipped, Unread
from splitters.options import SplitOptions

_FIELDS = (("terms", 1.0), ("lead", LEAD_WEIGHT))
# Blocks that tie with the last are followed this far and no further, since a million may.
_MOST_TIES = 2000


@dataclass(frozen=True)
class Scope:
    """The rows that pass a filter."""

    commit: Commit
    #: None for all rows.
    query: Query | None
    candidates: int
    skipped: int
    unread: tuple[Unread, ...]

    @functools.cached_property
    def rows(self) -> NDArray[np.int64]:
        return row_numbers(self.commit, self.query or Query.all_query())


@dataclass(frozen=True, slots=True)
class Lengths:
    """How many blocks an index holds, and their mean number of terms in each field."""

    blocks: int
    means: tuple[float, float]


class IndexSearch:
    """The `Search` of a stored index.

    tantivy rounds lengths and counts removed rows, so it only proposes blocks. Each is then scored as in memory.
    """

    skipped_spans: Sequence[Skipped] = ()

    def __init__(
        self,
        question: str,
        scope: Scope,
        lengths: Lengths,
        split: SplitOptions,
        meaning: tuple[VectorTable, Codes] | None,
    ) -> None:
        self._commit, self._scope, self._split, self._meaning = scope.commit, scope, split, meaning
        self.candidates, self.skipped = scope.candidates, scope.skipped
        self._means = lengths.means
        self._rarities: tuple[dict[str, float], dict[str, float]] = {}, {}
        self._read: dict[tuple[int, int], Match] = {}
        queries = []
        for (field, weight), rarities, mean in zip(_FIELDS, self._rarities, lengths.means, strict=True):
            for word in question_terms(question, split.language) if mean else ():
                holders, stored = self._commit.holders(field, word)
                if holders:
                    rarities[word] = rarity(holders, lengths.blocks)
                    boost = weight * rarities[word] / rarity(stored, max(stored, self._commit.stored_rows))
                    queries.append(Query.boost_query(Query.term_query(SCHEMA, field, word, "freq"), boost))
        self._sharing = any_of(queries)

    def matching(self, count: int, among: Among = EVERYWHERE) -> list[Match]:
        narrowed = self._narrowed(among)
        query = self._sharing if narrowed is None else all_of(self._sharing, Query.const_score_query(narrowed, 0.0))
        count = min(count or self.candidates, self.candidates)
        proposed, limit, matches, cut = [], 0, list[Match](), 0.0
        while len(matches) < count + _MOST_TIES:
            if len(matches) == limit:
                limit = 4 * max(limit, count)
                proposed = self._commit.best(query, limit)
            step = proposed[len(matches) : len(matches) + (count // 4 + 4 if matches else count)]
            if not step:
                break
            matches = self._matches([address for _, address in proposed[: len(matches) + len(step)]])
            cut = sorted(match.bm25 for match in matches)[-count] if len(matches) >= count else 0.0
            # No block further down can reach the cut, unless its score grows by more than any has so far.
            growth = max(1.0, *(match.bm25 / score for match, (score, _) in zip(matches, proposed, strict=False)))
            if len(matches) < len(proposed) and proposed[len(matches)][0] * growth * 1.00001 < cut:
                break
        return [match for match in matches if match.bm25 >= cut and match.bm25 > 0]

    def nearest(self, count: int, among: Among = EVERYWHERE) -> list[Match]:
        if self._meaning is None:
            return []
        table, question = self._meaning
        allowed = None if self._scope.query is None else np.isin(table.rows, self._scope.rows)
        if among != EVERYWHERE:
            inside = np.isin(table.rows, row_numbers(self._commit, _sources(among))) == among.inside
            allowed = inside if allowed is None else allowed & inside
        rows = table.nearest(question, count, allowed)[: count + _MOST_TIES if count else None]
        return self._matches(self._commit.addresses(any_term("id", map(row_term, rows)), len(rows)))

    def unmatched(self, count: int, among: Among = EVERYWHERE) -> list[Match]:
        rest = without(self._narrowed(among) or Query.all_query(), self._sharing, term("mark", BLANK))
        sizes = sorted(self._commit.terms_from("mark", SUBSTANCE), reverse=True) if count else []
        # The fewest of the largest sizes that give enough blocks. The first format has no sizes, and gives any blocks.
        low, high = 1, len(sizes)
        while low < high:
            middle = (low + high) // 2
            enough = self._commit.count(all_of(rest, any_term("mark", sizes[:middle]))) >= count
            low, high = (low, middle) if enough else (middle + 1, high)
        if not sizes:
            return self._matches(self._commit.addresses(rest, count + _MOST_TIES if count else None))
        larger = self._commit.addresses(all_of(rest, any_term("mark", sizes[: low - 1])))
        last = self._commit.addresses(all_of(rest, term("mark", sizes[low - 1])), count + _MOST_TIES)
        return self._matches(larger + last)

    def holding(self, contexts: Collection[str]) -> list[Match]:
        scope = without(self._scope.query or Query.all_query(), term("mark", BLANK))
        found: dict[tuple[int, int], DocAddress] = {}
        for context in contexts:
            # The last word may have been cut in two.
            words = sorted(set(terms(context.rpartition(" ")[0], self._split.language)), key=len)[-8:]
            query = all_of(scope, *(any_of([term(field, word) for field, _ in _FIELDS]) for word in words))
            found |= {stored_order(address): address for address in self._commit.addresses(query)}
        matches = self._matches(list(found.values()))
        limit = self._split.max_block_chars
        return [match for match in matches if any(text in contexts for text in recorded_as(match.block, limit))]

    def _narrowed(self, among: Among) -> Query | None:
        if among == EVERYWHERE:
            return self._scope.query
        scope = self._scope.query or Query.all_query()
        return all_of(scope, _sources(among)) if among.inside else without(scope, _sources(among))

    def _matches(self, addresses: list[DocAddress]) -> list[Match]:
        keys = list(map(stored_order, addresses))
        unread = dict(sorted((key, at) for key, at in zip(keys, addresses, strict=True) if key not in self._read))
        blocks, rows = self._commit.blocks(unread.values()), self._commit.numbers(list(unread.values()))
        cosines: Sequence[float | None] = [None] * len(rows)
        if self._meaning:
            cosines = self._meaning[0].similarities(self._meaning[1], rows)
        for key, block, row, cosine in zip(unread, blocks, rows, cosines, strict=True):
            # Files stand in the order in which a folder is read, whenever they were added.
            place = tuple((block.source or "").split("/")), row, key
            self._read[key] = Match(block, self._bm25(block), cosine, place)
        return [self._read[key] for key in keys]

    def _bm25(self, block: Block) -> float:
        own, lead = (
            score_terms(terms(text, self._split.language), rarities, mean) if rarities else 0.0
            for text, rarities, mean in zip(searched_texts(block), self._rarities, self._means, strict=True)
        )
        return own + LEAD_WEIGHT * lead


def row_numbers(commit: Commit, query: Query) -> NDArray[np.int64]:
    """Return the numbers of the blocks' rows that match."""
    blocks = without(query, term("mark", BLANK))
    hits = commit.best(Query.const_score_query(blocks, 1.0), commit.count(blocks))
    return np.array(commit.numbers([address for _, address in hits]), np.int64)


def _sources(among: Among) -> Query:
    return any_term("source", (source_term(source or "") for source in among.sources))
