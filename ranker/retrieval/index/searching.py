"""One question over an index. Queries are built from terms, so a question is never parsed as syntax."""

import bisect
import functools
import logging
import re
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray
from tantivy import DocAddress, Query

from ranker.retrieval.bm25 import LEAD_WEIGHT, rarity, saturation, searched_texts
from ranker.retrieval.filters import Filter
from ranker.retrieval.index.commit import Commit, any_of, blocks_in, having, in_range, stored_order, without
from ranker.retrieval.index.rows import BLANK, PARTLY_READ, SCHEMA, SUBSTANCE, label_term, row_term, source_term
from ranker.retrieval.passages import recorded_as
from ranker.retrieval.store import EVERYWHERE, Among, Match
from ranker.retrieval.terms import question_terms, stemmer_version, terms
from ranker.retrieval.vectors import Meaning, VectorTable
from ranker.sources.skipping import shortened
from splitters.block import Block, Skipped, Unread
from splitters.options import SplitOptions

_FIELDS = {"terms": 1.0, "lead": LEAD_WEIGHT}
# Blocks that tie with the last are followed this far and no further, since a million may.
_MOST_TIES = 2000
# The first format does not count its terms, so their mean is taken from this many blocks.
_SAMPLED_BLOCKS = 2000
# Most of a search is reading blocks, and later questions come back to many of them. About 10 MB.
_REMEMBERED_BLOCKS = 2048
# The start of a pattern that no glob and no other spelling of an accent can change.
_LITERAL_START = re.compile(r"(?:(?![*?\[])[ -~](?![^ -~]))*")


class Scope:
    """The rows that pass a filter."""

    def __init__(self, commit: Commit, wanted: Filter) -> None:
        self._commit = commit
        clauses = [having(label=map(label_term, labels)) for labels in wanted.conditions]
        if wanted.sources is not None:
            clauses.append(having(source=self._sources(wanted.sources)))
        self.is_whole = not clauses
        self.query = having(*clauses) if clauses else Query.all_query()
        rows = commit.rows if self.is_whole else commit.count(self.query)
        self.candidates = rows - commit.count(having(self.query, mark=BLANK))
        self.skipped = commit.total(having(self.query, in_range("skipped", 1, None)), "skipped")
        partly = commit.entries(self.query, having(mark=PARTLY_READ))
        unread = [Unread(entry.name, reason) for entry in partly for reason in entry.unread]
        self.unread = shortened(unread + wanted.unread_among(commit.state.unread.values() if commit.state else ()))

    @functools.cached_property
    def rows(self) -> NDArray[np.int64]:
        return _row_numbers(self._commit, self.query)

    def _sources(self, patterns: Sequence[str]) -> set[str]:
        spelled = tuple(map(source_term, patterns))
        # Only the sources that start as a pattern does can match it.
        starts = {"" if pattern == "." else _LITERAL_START.findall(pattern)[0] for pattern in spelled}
        held = {source for start in starts for source in self._commit.terms_from("source", start)}
        held -= {pattern for pattern in spelled if not self._commit.count(having(source=pattern))}
        return Filter(spelled, ()).sources_among(held)


class Lexicon:
    """The terms of a commit's blocks, in each of the searched fields."""

    def __init__(self, commit: Commit, split: SplitOptions, blocks: int) -> None:
        self.commit = commit
        self.split = split
        self.blocks = blocks
        self.read = functools.lru_cache(maxsize=_REMEMBERED_BLOCKS)(self._read)
        if commit.state is None:
            sample = [self.read(*stored_order(at))[1] for at in commit.addresses(blocks_in(None), _SAMPLED_BLOCKS)]
            own, lead = (sum(len(fields[at]) for fields in sample) / (len(sample) or 1) for at in (0, 1))
            self.mean_lengths = own or 1.0, lead
            return
        self.mean_lengths = commit.state.terms / (blocks or 1), commit.state.lead_terms / (blocks or 1)
        if commit.state.stemmer != stemmer_version():
            logging.getLogger("ranker").warning(
                f"the index at {commit.folder.path} was built with another stemmer ({commit.state.stemmer}), "
                "so some words may not be found; bring it up to date with: ranker index add INDEX"
            )

    def _read(self, segment: int, row: int) -> tuple[Block, list[list[str]]]:
        block = self.commit.block(DocAddress(segment, row))
        return block, [terms(text, self.split.language) for text in searched_texts(block)]


class IndexSearch:
    """The `Search` of a stored index.

    tantivy rounds lengths and counts removed rows, so it only proposes blocks. Each is then scored as in memory.
    """

    skipped_spans: Sequence[Skipped] = ()

    def __init__(self, question: str, scope: Scope, lexicon: Lexicon, meaning: Meaning | None) -> None:
        self._commit = lexicon.commit
        self._scope = scope
        self._lexicon = lexicon
        self._meaning = meaning
        self.candidates, self.skipped = scope.candidates, scope.skipped
        self._rarities: tuple[dict[str, float], dict[str, float]] = {}, {}
        self._read: dict[tuple[int, int], Match] = {}
        queries = []
        for (field, weight), rarities, mean in zip(_FIELDS.items(), self._rarities, lexicon.mean_lengths, strict=True):
            if not mean:
                continue
            for word in question_terms(question, lexicon.split.language):
                holders, stored = self._commit.holders(field, word)
                if holders:
                    rarities[word] = rarity(holders, lexicon.blocks)
                    boost = weight * rarities[word] / rarity(stored, max(stored, self._commit.stored_rows))
                    queries.append(Query.boost_query(Query.term_query(SCHEMA, field, word, "freq"), boost))
        self._sharing = any_of(queries)

    def matching(self, count: int, among: Among = EVERYWHERE) -> list[Match]:
        query = self._sharing
        count = min(count or self.candidates, self.candidates)
        if among != EVERYWHERE or not self._scope.is_whole:
            query = having(query, Query.const_score_query(self._narrowed(among), 0.0))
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
        allowed = None if self._scope.is_whole else np.isin(table.rows, self._scope.rows)
        if among != EVERYWHERE:
            inside = np.isin(table.rows, _row_numbers(self._commit, _sources(among))) == among.inside
            allowed = inside if allowed is None else allowed & inside
        rows = table.nearest(question, count, allowed)[: count + _MOST_TIES if count else None]
        return self._matches(self._commit.addresses(having(id=map(row_term, rows)), len(rows)))

    def unmatched(self, count: int, among: Among = EVERYWHERE) -> list[Match]:
        commit = self._commit
        rest = without(blocks_in(self._narrowed(among)), self._sharing)
        sizes = sorted(commit.terms_from("mark", SUBSTANCE), reverse=True) if count else []
        # The first format has no sizes, and gives any blocks.
        if not sizes:
            return self._matches(commit.addresses(rest, count + _MOST_TIES if count else None))
        # The largest size down to which there are enough blocks.
        last = bisect.bisect_left(range(1, len(sizes)), count, key=lambda n: commit.count(having(rest, mark=sizes[:n])))
        larger = commit.addresses(having(rest, mark=sizes[:last]))
        return self._matches(larger + commit.addresses(having(rest, mark=sizes[last]), count + _MOST_TIES))

    def holding(self, contexts: Collection[str]) -> list[Match]:
        found: dict[tuple[int, int], DocAddress] = {}
        for context in contexts:
            # The last word may have been cut in two.
            words = sorted(set(terms(context.rpartition(" ")[0], self._lexicon.split.language)), key=len)[-8:]
            query = having(blocks_in(self._scope.query), *(any_of([having(terms=w), having(lead=w)]) for w in words))
            found |= {stored_order(address): address for address in self._commit.addresses(query)}
        matches = self._matches(list(found.values()))
        limit = self._lexicon.split.max_block_chars
        return [match for match in matches if recorded_as(match.block, limit, contexts) in contexts]

    def _narrowed(self, among: Among) -> Query:
        if among == EVERYWHERE:
            return self._scope.query
        narrow = having if among.inside else without
        return narrow(self._scope.query, _sources(among))

    def _matches(self, addresses: list[DocAddress]) -> list[Match]:
        keys = list(map(stored_order, addresses))
        unread = sorted(key for key in keys if key not in self._read)
        rows = self._commit.numbers([DocAddress(*key) for key in unread])
        cosines = VectorTable.similarities(*self._meaning, rows) if self._meaning else [None] * len(rows)
        for key, row, cosine in zip(unread, rows, cosines, strict=True):
            block, fields = self._lexicon.read(*key)
            own, lead = map(_score, fields, self._rarities, self._lexicon.mean_lengths)
            # Files stand in the order in which a folder is read, whenever they were added.
            place = tuple((block.source or "").split("/")), row, key
            self._read[key] = Match(block, own + LEAD_WEIGHT * lead, cosine, place)
        return [self._read[key] for key in keys]


def _score(held: list[str], rarities: dict[str, float], mean_length: float) -> float:
    """Return the score of one text's terms, to the last bit as `Bm25` gives it."""
    total = 0.0
    for term, weight in rarities.items():
        if count := held.count(term):
            total += weight * saturation(count, len(held), mean_length)
    return total


def _row_numbers(commit: Commit, query: Query) -> NDArray[np.int64]:
    hits = commit.best(Query.const_score_query(blocks_in(query), 1.0), commit.count(blocks_in(query)))
    return np.array(commit.numbers([address for _, address in hits]), np.int64)


def _sources(among: Among) -> Query:
    return having(source=[source_term(source or "") for source in among.sources])
