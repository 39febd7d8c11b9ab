"""The embedding that an update still has to do, on disk so that a killed run keeps what it had done."""

import contextlib
import functools
import sqlite3
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from ranker.retrieval.embedding import Embedding
from ranker.retrieval.index.folder import Folder
from ranker.retrieval.index.rows import hashed
from ranker.retrieval.index.state import Entry, Vectors
from ranker.retrieval.index.vector_file import Chunk, read_vectors, write_vectors
from ranker.retrieval.vectors import Codes, text_key

if TYPE_CHECKING:
    from ranker.models.embedder import Embedder

_PATTERN = "pending-*.sqlite"
_CHUNK = 4096
_SCHEMA = """
create table if not exists model(name primary key);
create table if not exists texts(key integer primary key, text, pieces, codes);
create table if not exists wanted(row integer primary key, key);
delete from wanted;
"""
_WANT = "insert into texts(key, text) values (:k, :t) on conflict (key) do update set text = :t where codes is null"
_KEEP = "insert or replace into texts(key, pieces, codes) values (?, ?, ?)"


class Pending(Embedding):
    """The rows that need vectors from one model. A text that the index or an earlier run has embedded is not again."""

    def __init__(self, folder: Folder, embedder: "Embedder", held: Vectors | None) -> None:
        self._folder = folder
        self._made_by = (embedder.spec.revision, embedder.version, embedder.fingerprint)
        named = f"{embedder.spec.name} {embedder.fingerprint or embedder.spec.revision} {embedder.version}"
        self._path = folder.data / _PATTERN.replace("*", hashed(named))
        #: The index's vectors, if they are this model's.
        self.old = read_vectors(folder, held) if held and held.are_of(embedder) else None
        super().__init__(embedder)

    def want(self, row: int, text: str) -> None:
        """Note that a row needs the vectors of a text."""
        key = text_key(text)
        self._database.execute("insert into wanted values (?, ?)", (row, key))
        if (codes := self._old_codes(key)) is not None:
            self._database.execute(_KEEP, (key, len(codes), codes.tobytes()))
        elif self._database.execute(_WANT, {"k": key, "t": text.encode(errors="surrogatepass")}).rowcount:
            self.offer(key, text)

    def forget(self, first_row: int) -> None:
        """Drop the rows from this one on."""
        self._database.execute("delete from wanted where row >= ?", (first_row,))

    def written(self, entries: Iterable[Entry]) -> Vectors:
        """Embed what is wanted and not yet there, and write the vectors of these files' rows."""
        database = self._database
        database.execute("delete from texts where key not in (select key from wanted)")
        database.commit()
        missing = [key for (key,) in database.execute("select key from texts where codes is null")]
        for batch in self.batches(missing, self._text):
            database.executemany(_KEEP, ((key, len(codes), codes.tobytes()) for key, codes in batch.items()))
            database.commit()
        bounds = np.array(sorted((e.first_row or 0, (e.first_row or 0) + e.rows) for e in entries), np.int64).ravel()

        def alive(rows: Any, keys: Any, codes: Any) -> Chunk:
            # A row is inside a file's span when an odd number of bounds lie at or before it.
            inside = bounds.searchsorted(rows, "right") % 2 == 1
            return rows[inside], keys[inside], codes[inside]

        file = write_vectors(self._folder, (alive(*chunk) for chunk in self._chunks()))
        return Vectors(*file, self._embedder.spec.name, *self._made_by)

    def finish(self, *, with_others: bool) -> None:
        """Delete this work now that it is committed, and perhaps what other models' runs have left."""
        self.close()
        for path in self._path.parent.glob(f"{_PATTERN if with_others else self._path.name}*"):
            path.unlink()

    @functools.cached_property
    def _database(self) -> sqlite3.Connection:
        database = self.enter_context(contextlib.closing(sqlite3.connect(self._path, timeout=60)))
        database.executescript(_SCHEMA)
        database.execute("insert or ignore into model values (?)", (self._embedder.spec.name,))
        return database

    def _text(self, key: int) -> str:
        [stored] = self._database.execute("select text from texts where key = ?", (key,)).fetchone()
        return str(stored, errors="surrogatepass")

    def _chunks(self) -> Iterator[Chunk]:
        if self.old:
            for part in (slice(start, start + _CHUNK) for start in range(0, len(self.old.keys), _CHUNK)):
                yield self.old.table.rows[part], self.old.keys[part], self.old.table.codes[part]
        found = self._database.execute("select row, key, pieces, codes from wanted join texts using (key) order by row")
        while chunk := found.fetchmany(_CHUNK):
            rows, keys, pieces, codes = zip(*chunk, strict=True)
            stacked = np.frombuffer(b"".join(codes), np.int8).reshape(sum(pieces), -1)
            yield np.repeat(rows, pieces), np.repeat(keys, pieces), stacked

    @functools.cached_property
    def _old_order(self) -> Any:
        return self.old and np.argsort(self.old.keys, kind="stable")

    def _old_codes(self, key: int) -> Codes | None:
        if not self.old:
            return None
        table, keys = self.old
        order = self._old_order
        at = keys.searchsorted(key, sorter=order)
        if at == len(keys) or keys[order[at]] != key:
            return None
        first = order[at]
        return table.codes[first : table.rows.searchsorted(table.rows[first], "right")]


def forget_texts(folder: Folder) -> None:
    """Erase the texts that killed runs had yet to embed. A run that goes on notes again those that are still held."""
    for path in folder.data.glob(_PATTERN):
        with contextlib.closing(sqlite3.connect(path, timeout=60)) as database:
            database.executescript(f"{_SCHEMA} update texts set text = null; vacuum;")


def unfinished(folder: Folder) -> dict[str, Any] | None:
    """Return how far the last run that is embedding, or was killed at it, has come."""
    # The run may end, or hold the file, at any moment.
    with contextlib.suppress(OSError, sqlite3.Error):
        for path in sorted(folder.data.glob(_PATTERN), key=lambda path: -path.stat().st_mtime):
            with contextlib.closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True)) as database:
                for (name,) in database.execute("select name from model"):
                    total, done = database.execute("select count(*), count(codes) from texts").fetchone()
                    return {"embedder": name, "embedded": done, "left": total - done}
    return None
