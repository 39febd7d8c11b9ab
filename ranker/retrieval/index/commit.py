"""Read the rows of one commit. Every search of tantivy goes through here, and fails as a StorageError."""

import contextlib
import functools
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import tantivy
from tantivy import DocAddress, Occur, Query

from ranker.base.errors import StorageError
from ranker.retrieval.index.folder import Folder
from ranker.retrieval.index.rows import (
    DOCUMENT,
    FILE,
    SCHEMA,
    STATE,
    Part,
    block_of,
    entry_of,
    file_term,
    row_term,
)
from ranker.retrieval.index.state import Entry, State
from splitters.block import Block


class Commit:
    """The index as it is when this is made. Later updates do not change what it sees, and threads may share it."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        with folder.failures("read"):
            self.mark = folder.state()
            self._sizes = folder.mapped_sizes()
            self.index = folder.open()
            self._searcher = self.index.searcher()
            self.rows: int = self._searcher.num_docs
            #: With the removed rows that no merge has dropped yet, which tantivy's own scores still count.
            self.stored_rows: int = sum(segment["max_doc"] for segment in json.loads(self.mark)["segments"])
            found = self.addresses(term("mark", STATE), 1)
            self.state = State.from_bytes(self._searcher.doc(found[0])["entry"][0]) if found else None
        self._metadata_at = functools.lru_cache(maxsize=64)(self._read_metadata)

    def check_whole(self) -> None:
        """Refuse to go on if a mapped file was cut short in place, since reading past its end kills the process."""
        for path, (inode, size) in self._sizes.items():
            # A file that was deleted or replaced stays whole for those who have it mapped.
            with contextlib.suppress(OSError):
                if (now := os.stat(path)).st_ino == inode and now.st_size < size:
                    raise StorageError(
                        f"{path} was cut short while the index was open; "
                        "put a whole copy back, or delete the index and build it again"
                    )

    def neighbours(self, dropped: Sequence[Entry]) -> set[str] | None:
        """Return the paths of the files that fill the same segments as these, or None if some reach into others."""
        dirty = {address.segment_ord for address in self._rows_of(dropped)}
        lasts = [address for address in self.addresses(term("mark", FILE)) if address.segment_ord in dirty]
        with self.folder.failures("read"):
            entries = [entry_of(self._searcher.doc(address)) for address in lasts]
        segments = [one for at, one in enumerate(json.loads(self.mark)["segments"]) if at in dirty]
        alive = sum(one["max_doc"] - (one.get("deletes") or {}).get("num_deleted_docs", 0) for one in segments)
        alive -= sum(address.segment_ord in dirty for address in self.addresses(term("mark", STATE)))
        rows = self._rows_of(entries)
        is_closed = len(rows) == alive and all(address.segment_ord in dirty for address in rows)
        return {entry.path for entry in entries} if is_closed else None

    def count(self, query: Query) -> int:
        with self.folder.failures("read"):
            return int(self._searcher.search(query, 1, count=True).count)  # type: ignore[attr-defined]

    def best(self, query: Query, limit: int) -> list[tuple[float, DocAddress]]:
        """Return up to `limit` rows with tantivy's scores, best first."""
        with self.folder.failures("read"):
            return self._searcher.search(query, limit, count=False).hits if limit else []

    def addresses(self, query: Query, limit: int | None = None) -> list[DocAddress]:
        """Return the rows that match, in stored order."""
        hits = self.best(Query.const_score_query(query, 1.0), limit or self.count(query))
        return sorted((address for _, address in hits), key=stored_order)

    def numbers(self, addresses: list[DocAddress], field: str = "place") -> list[int]:
        with self.folder.failures("read"):
            return [int(value or 0) for value in self._searcher.fast_field_values(field, addresses)]

    def total(self, query: Query, field: str) -> int:
        with self.folder.failures("read"):
            return int(self._searcher.aggregate(query, {"all": {"sum": {"field": field}}})["all"]["value"] or 0)

    def holders(self, field: str, word: str) -> tuple[int, int]:
        """Return how many rows hold a term, and how many as tantivy counts them, with removed ones."""
        with self.folder.failures("read"):
            stored = self._searcher.doc_freq(field, word)
        return stored if self.rows == self.stored_rows or not stored else self.count(term(field, word)), stored

    def terms_from(self, field: str, start: str) -> list[str]:
        """Return a field's terms that start so. Some may be those of removed rows."""
        with self.folder.failures("read"):
            return [found for found, _ in self._searcher.terms_with_prefix(field, start)]

    def blocks(self, addresses: Iterable[DocAddress]) -> list[Block]:
        with self.folder.failures("read"):
            return [block_of(self._searcher.doc(address), self._metadata_at) for address in addresses]

    def file_of(self, address: DocAddress) -> Query:
        """Return the query for all the rows of a row's file."""
        with self.folder.failures("read"):
            return term("file", self._searcher.doc(address)["file"][0])

    def entries(self, query: Query | None = None, limit: int | None = None) -> list[Entry]:
        """Return the files that the rows belong to, or all files."""
        files = term("mark", FILE) if query is None else all_of(query, term("mark", FILE))
        with self.folder.failures("read"):
            return [entry_of(self._searcher.doc(address)) for address in self.addresses(files, limit)]

    def parts(self, entry: Entry) -> Iterator[Part]:
        """Yield a file's documents as they were stored, so that they can be stored anew without the file."""
        file = term("file", file_term(entry))
        firsts, addresses = self.addresses(all_of(file, term("mark", DOCUMENT))), self.addresses(file)
        skipped = dict(zip(self.numbers(firsts), self.numbers(firsts, "skipped"), strict=True))
        placed = sorted(zip(self.numbers(addresses), addresses, strict=True), key=lambda pair: pair[0])
        starts = [at for at, (place, _) in enumerate(placed) if place in skipped]
        for start, end in zip(starts, [*starts[1:], len(placed)], strict=True):
            with self.folder.failures("read"):
                rows = (self._searcher.doc(address) for _, address in placed[start:end])
                blocks = [block_of(row, self._metadata_at) for row in rows if row["block"]]
            yield Part(blocks, skipped[placed[start][0]], blocks[0].metadata if blocks else None, entry.name)

    def _rows_of(self, entries: Sequence[Entry]) -> list[DocAddress]:
        return self.addresses(any_term("file", map(file_term, entries)))

    def _read_metadata(self, number: int) -> Mapping[str, Any] | None:
        return self.blocks(self.addresses(term("id", row_term(number)), 1))[0].metadata


def stored_order(address: DocAddress) -> tuple[int, int]:
    """Return the key by which each compressed page of rows is read once."""
    return address.segment_ord, address.doc


def term(field: str, value: str) -> Query:
    return Query.term_query(SCHEMA, field, value, "basic")


def any_term(field: str, values: Iterable[str]) -> Query:
    return Query.term_set_query(SCHEMA, field, list(values))


def all_of(*queries: Query) -> Query:
    return Query.boolean_query([(Occur.Must, query) for query in queries])


def any_of(queries: Sequence[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def without(query: Query, *unwanted: Query) -> Query:
    return Query.boolean_query([(Occur.Must, query), *((Occur.MustNot, other) for other in unwanted)])


def in_range(field: str, least: int, most: int | None) -> Query:
    return Query.range_query(SCHEMA, field, tantivy.FieldType.Unsigned, least, most)
