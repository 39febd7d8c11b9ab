"""The `Store` of one committed state of an index."""

import functools
import json
import logging
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tantivy import DocAddress, Query

from ranker.base.errors import InputError
from ranker.models.spec import ModelSpec
from ranker.retrieval.bm25 import searched_texts
from ranker.retrieval.filters import Filter
from ranker.retrieval.index.commit import Commit, all_of, any_term, in_range, term, without
from ranker.retrieval.index.places import Places
from ranker.retrieval.index.rows import BLANK, DOCUMENT, FILE, PARTLY_READ, hashed, label_term, source_term
from ranker.retrieval.index.searching import IndexSearch, Lengths, Scope
from ranker.retrieval.index.vector_file import read_vectors
from ranker.retrieval.store import Search
from ranker.retrieval.terms import stemmer_version, terms
from ranker.retrieval.vectors import encoded
from ranker.sources.unread import shortened
from splitters.block import Block, Unread
from splitters.links import is_url
from splitters.options import SplitOptions

if TYPE_CHECKING:
    from ranker.models.embedder import Embedder

# The start of a pattern that no glob and no other spelling of an accent can change.
_LITERAL_START = re.compile(r"(?:(?![*?\[])[ -~](?![^ -~]))*")
# The first format does not count its terms, so their mean is taken from this many blocks.
_SAMPLED_BLOCKS = 2000
_FIRST_SETTINGS = [
    "split",
    "granularity",
    "max_block_chars",
    "keep_machine_data",
    "input_format",
    "language",
    "segmenter",
    "merge",
    "tokenizer",
]


class Snapshot:
    """Threads may share it. Later updates do not change what it sees."""

    def __init__(self, commit: Commit, split_options: SplitOptions) -> None:
        self.commit, self.split_options = commit, split_options
        self.vectors = commit.state.vectors if commit.state else None
        with commit.folder.failures("read"):
            # Mapped at once, since the next commit deletes the file.
            self._table = read_vectors(commit.folder, self.vectors).table if self.vectors else None
        self._scopes: dict[Filter, Scope] = {}

    def embedder(self, offered: ModelSpec | None, wanted: Filter) -> ModelSpec | None:
        return self.vectors.spec if self.vectors else None

    def without_vectors(self) -> str:
        path = self.commit.folder.path
        return f"the index at {path} has no vectors to search by meaning; add them with: ranker index add INDEX --embed"

    def count(self, wanted: Filter) -> int:
        return self._scope(wanted).candidates

    def unread(self, wanted: Filter) -> tuple[Unread, ...]:
        return self._scope(wanted).unread

    def query(self, question: str, wanted: Filter, embedder: "Embedder | None" = None) -> Search:
        meaning = None
        if embedder and self.vectors and self._table is not None:
            # Until an update makes them again, an earlier release's vectors are asked as it would have.
            embedder = embedder.at(self.vectors.version)
            asked = encoded(embedder.question(question))
            if not self.vectors.are_of(embedder) or self.vectors.width not in (0, len(asked)):
                raise InputError(
                    f"the vectors of the index at {self.commit.folder.path} were made in another way, "
                    f"or {embedder.spec.name} has changed since; "
                    "make them again with: ranker index add INDEX --embed"
                )
            meaning = self._table, asked
        return IndexSearch(question, self._scope(wanted), self._lengths, self.split_options, meaning)

    def around(self, block: Block, count: int) -> tuple[Sequence[Block], Sequence[Block]]:
        source = term("source", source_term(block.source or ""))
        names = [hashed(name) for name in (block.id, block.block) if name is not None]
        for address in self.commit.addresses(all_of(source, any_term("id", names))):
            if count and block.text in self.commit.blocks([address])[0].text:
                return self._neighbours(source, address, count)
        return (), ()

    def is_stale(self, source: str | None) -> bool:
        commit = self.commit
        rows = commit.addresses(term("source", source_term(source or "")), 1)
        return any(self._places.has_changed(entry) for row in rows for entry in commit.entries(commit.file_of(row), 1))

    @functools.cached_property
    def sources(self) -> list[str]:
        """The names of the documents, in order."""
        commit = self.commit
        if commit.rows == commit.stored_rows:
            held = commit.terms_from("source", "")
        else:
            held = [name for name in commit.terms_from("source", "") if commit.count(term("source", name))]
        # A source is indexed as a path, which leaves a URL one slash short.
        urls = {source_term(entry.name): entry.name for entry in commit.entries() if is_url(entry.name)}
        return sorted(urls.get(name, name) for name in held)

    def blocks_of(self, source: str) -> list[Block]:
        """Return a document's blocks in reading order, or none if it is not held."""
        commit = self.commit
        addresses = commit.addresses(without(term("source", source_term(source)), term("mark", BLANK)))
        placed = sorted(zip(commit.numbers(addresses), commit.blocks(addresses), strict=True), key=lambda pair: pair[0])
        return [block for _, block in placed]

    def counts(self) -> dict[str, int]:
        """Return how many files, documents, blocks and skipped spans there are."""
        scope = self._scope(Filter.of({}))
        files, documents = (self.commit.count(term("mark", mark)) for mark in (FILE, DOCUMENT))
        return {"files": files, "documents": documents, "blocks": scope.candidates, "skipped": scope.skipped}

    def fingerprint(self) -> str:
        """Return a hash of the settings, the embedder, and each file's name, content and reader."""
        entries = sorted(self.commit.entries(), key=lambda entry: (entry.name, entry.digest, entry.reading))
        settings = {name: getattr(self.split_options, name) for name in _FIRST_SETTINGS}
        if self.commit.state is None:
            # Batch jobs that began on such an index hold the hash of exactly this text.
            listed = ", ".join(f"{name}={value!r}" for name, value in settings.items())
            return hashed(f"(SplitOptions({listed}), {[(e.name, e.digest, e.reading) for e in entries]!r})")
        files = [(entry.name, entry.digest, entry.reading, entry.reader) for entry in entries]
        vectors = self.vectors and (
            self.vectors.model,
            self.vectors.fingerprint or self.vectors.revision,
            self.vectors.version,
        )
        return hashed(json.dumps([settings, self.commit.state.stemmer, vectors, files]))

    @functools.cached_property
    def _places(self) -> Places:
        return Places(self.commit)

    @functools.cached_property
    def _lengths(self) -> Lengths:
        commit, blocks = self.commit, self.count(Filter.of({}))
        if commit.state is None:
            addresses = commit.addresses(without(Query.all_query(), term("mark", BLANK)), _SAMPLED_BLOCKS)
            texts, language = list(map(searched_texts, commit.blocks(addresses))), self.split_options.language
            own, lead = (sum(len(terms(pair[at], language)) for pair in texts) / (len(texts) or 1) for at in (0, 1))
            return Lengths(blocks, (own or 1.0, lead))
        if commit.state.stemmer != stemmer_version():
            logging.getLogger("ranker").warning(
                f"the index at {commit.folder.path} was built with another stemmer ({commit.state.stemmer}), "
                "so some words may not be found; bring it up to date with: ranker index add INDEX"
            )
        return Lengths(blocks, (commit.state.terms / (blocks or 1), commit.state.lead_terms / (blocks or 1)))

    def _scope(self, wanted: Filter) -> Scope:
        if (known := self._scopes.get(wanted)) is None:
            commit = self.commit
            clauses = [any_term("label", map(label_term, labels)) for labels in wanted.conditions]
            if wanted.sources is not None:
                clauses.append(any_term("source", self._sources(wanted.sources)))
            query = all_of(*clauses) if clauses else Query.all_query()
            rows = commit.count(query) if clauses else commit.rows
            blocks = rows - commit.count(all_of(query, term("mark", BLANK)))
            skipped = commit.total(all_of(query, in_range("skipped", 1, None)), "skipped")
            partly = commit.entries(all_of(query, term("mark", PARTLY_READ)))
            unread = [Unread(entry.name, reason) for entry in partly for reason in entry.unread]
            unread += wanted.unread_among(commit.state.unread.values()) if commit.state else []
            known = Scope(commit, query if clauses else None, blocks, skipped, shortened(unread))
            if len(self._scopes) >= 16:
                self._scopes.clear()
            self._scopes[wanted] = known
        return known

    def _sources(self, patterns: Sequence[str]) -> set[str]:
        spelled = tuple(map(source_term, patterns))
        # Only the sources that start as a pattern does can match it.
        starts = {"" if pattern == "." else _LITERAL_START.findall(pattern)[0] for pattern in spelled}
        held = {source for start in starts for source in self.commit.terms_from("source", start)}
        held -= {pattern for pattern in spelled if not self.commit.count(term("source", pattern))}
        return Filter(spelled, ()).sources_among(held)

    def _neighbours(self, source: Query, address: DocAddress, count: int) -> tuple[list[Block], list[Block]]:
        commit = self.commit
        [place], count = commit.numbers([address]), min(count, 2**24)
        near = in_range("place", max(place - count, 0), place + count)
        addresses = commit.addresses(all_of(source, commit.file_of(address), near))
        placed = sorted(zip(commit.numbers(addresses), commit.blocks(addresses), strict=True), key=lambda pair: pair[0])
        return [block for at, block in placed if at < place], [block for at, block in placed if at > place]
