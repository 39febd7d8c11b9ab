"""Read the rows of one commit. Every search of tantivy goes through here, and fails as a StorageError."""

import bisect
import contextlib
import functools
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import msgspec
from tantivy import DocAddress, FieldType, Occur, Query

from ranker.base.errors import StorageError
from ranker.retrieval.index.folder import Folder
from ranker.retrieval.index.rows import BLANK, DOCUMENT, FILE, SCHEMA, STATE, Part, block_of, file_term, row_term
from ranker.retrieval.index.state import Entry, State
from splitters.block import Block

T = TypeVar("T")
# Segments and vectors, which no update changes in place.
_MAPPED = re.compile(r"([0-9a-f]{32}\.[\w.]+|\.bin)$")


class Commit:
    """The index as it is when this is made. Later updates do not change what it sees, and threads may share it."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._guarded = functools.partial(folder.failures, "read")
        with self._guarded():
            self.mark = folder.state()
            self._mapped = {path: status for path, status in folder.files().items() if _MAPPED.search(path)}
            self.index = folder.open()
            self._searcher = self.index.searcher()
            self._segments = json.loads(self.mark)["segments"]
        self.rows: int = self._searcher.num_docs
        #: With the removed rows that no merge has dropped yet, which tantivy's own scores still count.
        self.stored_rows: int = sum(segment["max_doc"] for segment in self._segments)
        self.state = next(iter(self._records(self.addresses(having(mark=STATE), 1), State)), None)
        self.vectors = self.state.vectors if self.state else None
        self._metadata_at = functools.lru_cache(maxsize=64)(self._read_metadata)

    def check_whole(self) -> None:
        """Refuse to go on if a mapped file was cut short in place, since reading past its end kills the process."""
        for path, then in self._mapped.items():
            # A file that was deleted or replaced stays whole for those who have it mapped.
            with contextlib.suppress(OSError):
                if (now := os.stat(path)).st_ino == then.st_ino and now.st_size < then.st_size:
                    raise StorageError(
                        f"{path} was cut short while the index was open; "
                        "put a whole copy back, or delete the index and build it again"
                    )

    def neighbours(self, dropped: Sequence[Entry]) -> set[str] | None:
        """Return the paths of the files that fill the same segments as these, or None if some reach into others."""
        dirty = {address.segment_ord for address in self.addresses(having(file=map(file_term, dropped)))}
        entries = self._records([at for at in self.addresses(having(mark=FILE)) if at.segment_ord in dirty], Entry)
        segments = [self._segments[at] for at in dirty]
        alive = sum(one["max_doc"] - (one.get("deletes") or {}).get("num_deleted_docs", 0) for one in segments)
        alive -= sum(address.segment_ord in dirty for address in self.addresses(having(mark=STATE)))
        rows = self.addresses(having(file=map(file_term, entries)))
        is_closed = len(rows) == alive and all(address.segment_ord in dirty for address in rows)
        return {entry.path for entry in entries} if is_closed else None

    def count(self, query: Query) -> int:
        with self._guarded():
            return int(self._searcher.search(query, 1, count=True).count)  # type: ignore[attr-defined]

    def best(self, query: Query, limit: int) -> list[tuple[float, DocAddress]]:
        """Return up to `limit` rows with tantivy's scores, best first."""
        with self._guarded():
            return self._searcher.search(query, limit, count=False).hits if limit else []

    def addresses(self, query: Query, limit: int | None = None) -> list[DocAddress]:
        """Return the rows that match, in stored order."""
        hits = self.best(Query.const_score_query(query, 1.0), limit or self.count(query))
        return sorted((address for _, address in hits), key=stored_order)

    def numbers(self, addresses: list[DocAddress], field: str = "place") -> list[int]:
        with self._guarded():
            return [int(value or 0) for value in self._searcher.fast_field_values(field, addresses)]

    def placed(self, query: Query) -> list[tuple[int, DocAddress]]:
        """Return the rows that match, with their numbers and in the order of those."""
        addresses = self.addresses(query)
        return sorted(zip(self.numbers(addresses), addresses, strict=True), key=lambda pair: pair[0])

    def total(self, query: Query, field: str) -> int:
        with self._guarded():
            return int(self._searcher.aggregate(query, {"all": {"sum": {"field": field}}})["all"]["value"] or 0)

    def holders(self, field: str, word: str) -> tuple[int, int]:
        """Return how many rows hold a term, and how many as tantivy counts them, with removed ones."""
        with self._guarded():
            stored = self._searcher.doc_freq(field, word)
        return stored if self.rows == self.stored_rows or not stored else self.count(having(**{field: word})), stored

    def terms_from(self, field: str, start: str) -> list[str]:
        """Return a field's terms that start so. Some may be those of removed rows."""
        with self._guarded():
            return [found for found, _ in self._searcher.terms_with_prefix(field, start)]

    def block(self, address: DocAddress) -> Block:
        with self._guarded():
            return block_of(self._searcher.doc(address), self._metadata_at)

    def file_of(self, address: DocAddress) -> Query:
        """Return the query for all the rows of a row's file."""
        with self._guarded():
            return having(file=self._searcher.doc(address)["file"][0])

    def entries(self, *queries: Query, limit: int | None = None) -> list[Entry]:
        """Return the files whose last rows match."""
        return self._records(self.addresses(having(*queries, mark=FILE), limit), Entry)

    def parts(self, entry: Entry) -> Iterator[Part]:
        """Yield a file's documents as they were stored, so that they can be stored anew without the file."""
        file = having(file=file_term(entry))
        firsts = self.addresses(having(file, mark=DOCUMENT))
        placed = self.placed(blocks_in(file))
        skipped = dict(sorted(zip(self.numbers(firsts), self.numbers(firsts, "skipped"), strict=True)))
        starts = [bisect.bisect_left(placed, first, key=lambda pair: pair[0]) for first in skipped]
        for count, start, end in zip(skipped.values(), starts, [*starts[1:], len(placed)], strict=True):
            blocks = [self.block(address) for _, address in placed[start:end]]
            yield Part(blocks, count, blocks[0].metadata if blocks else None, entry.name)

    def _records(self, addresses: list[DocAddress], kind: type[T]) -> list[T]:
        with self._guarded():
            return [msgspec.convert(json.loads(self._searcher.doc(at)["entry"][0]), kind) for at in addresses]

    def _read_metadata(self, number: int) -> Mapping[str, Any] | None:
        return self.block(self.addresses(having(id=row_term(number)), 1)[0]).metadata


def stored_order(address: DocAddress) -> tuple[int, int]:
    """Return the key by which each compressed page of rows is read once."""
    return address.segment_ord, address.doc


def having(*queries: Query, **wanted: str | Iterable[str]) -> Query:
    """Return the query for the rows that match all the others, and hold in each field the term or one of the terms."""
    clauses = list(queries)
    for field, terms in wanted.items():
        if isinstance(terms, str):
            clauses.append(Query.term_query(SCHEMA, field, terms, "basic"))
        else:
            clauses.append(Query.term_set_query(SCHEMA, field, list(terms)))
    return clauses[0] if len(clauses) == 1 else Query.boolean_query([(Occur.Must, query) for query in clauses])


def any_of(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def without(query: Query, unwanted: Query) -> Query:
    return Query.boolean_query([(Occur.Must, query), (Occur.MustNot, unwanted)])


def blocks_in(query: Query | None) -> Query:
    """Return the query for those of the rows, or of all rows, that are blocks."""
    return without(query or Query.all_query(), having(mark=BLANK))


def in_range(field: str, least: int, most: int | None) -> Query:
    return Query.range_query(SCHEMA, field, FieldType.Unsigned, least, most)
