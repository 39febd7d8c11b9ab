"""The embedding that an update still has to do, on disk so that a killed run keeps what it had done."""

import contextlib
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ranker.retrieval.embedding import embed_each
from ranker.retrieval.index.folder import Folder
from ranker.retrieval.index.rows import hashed
from ranker.retrieval.index.vector_file import Stored
from ranker.retrieval.vectors import Codes, Rows, text_key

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
_WANT = """
insert into texts values (?, ?, ?, ?) on conflict (key)
do update set text = excluded.text, pieces = excluded.pieces, codes = excluded.codes where codes is null
"""


class Pending:
    """The rows that need vectors from one model. A text that `old` or an earlier run has embedded is not again."""

    def __init__(self, folder: Folder, embedder: "Embedder", old: Stored | None) -> None:
        self.embedder, self.version, self.old = embedder, embedder.version, old
        made_by = f"{embedder.spec.name} {embedder.fingerprint or embedder.spec.revision} {self.version}"
        self._path = folder.data / _PATTERN.replace("*", hashed(made_by))
        self._database: sqlite3.Connection | None = None
        self._by_key: tuple[Rows, Rows] | None = None

    def want(self, row: int, text: str) -> None:
        """Note that a row needs the vectors of a text."""
        key, database = text_key(text), self._opened()
        database.execute("insert into wanted values (?, ?)", (row, key))
        codes = self._old_codes(key)
        values = (text.encode(errors="surrogatepass"), None, None) if codes is None else (None, *_stored(codes))
        database.execute(_WANT, (key, *values))

    def forget(self, first_row: int) -> None:
        """Drop the rows from this one on."""
        self._opened().execute("delete from wanted where row >= ?", (first_row,))

    def embed(self) -> None:
        """Embed what is wanted and not yet there."""
        if (database := self._database) is None:
            return
        database.execute("delete from texts where key not in (select key from wanted)")
        database.commit()
        missing = [key for (key,) in database.execute("select key from texts where codes is null")]

        def text(key: int) -> tuple[int, str]:
            [stored] = database.execute("select text from texts where key = ?", (key,)).fetchone()
            return key, stored.decode(errors="surrogatepass")

        for batch in embed_each(self.embedder, map(text, missing), len(missing)):
            rows = ((*_stored(codes), key) for key, codes in batch.items())
            database.executemany("update texts set text = null, pieces = ?, codes = ? where key = ?", rows)
            database.commit()

    def chunks(self) -> Iterator[tuple[Rows, Rows, Codes]]:
        """Yield the wanted rows in rising order, with their keys and vectors. Call `embed` first."""
        if self._database is not None:
            found = self._database.execute(
                "select row, key, pieces, codes from wanted join texts using (key) order by row"
            )
            while chunk := found.fetchmany(_CHUNK):
                rows, keys, pieces, codes = zip(*chunk, strict=True)
                stacked = np.frombuffer(b"".join(codes), np.int8).reshape(sum(pieces), -1)
                yield np.repeat(rows, pieces), np.repeat(keys, pieces), stacked

    def close(self) -> None:
        if self._database is not None:
            self._database.close()

    def finish(self, *, with_others: bool) -> None:
        """Delete this work now that it is committed, and perhaps what other models' runs have left."""
        self.close()
        for path in self._path.parent.glob(f"{_PATTERN if with_others else self._path.name}*"):
            path.unlink()

    def _opened(self) -> sqlite3.Connection:
        if self._database is None:
            self._database = sqlite3.connect(self._path, timeout=60)
            self._database.executescript(_SCHEMA)
            self._database.execute("insert or ignore into model values (?)", (self.embedder.spec.name,))
        return self._database

    def _old_codes(self, key: int) -> Codes | None:
        if self.old is None:
            return None
        if self._by_key is None:
            order = np.argsort(self.old.keys, kind="stable")
            self._by_key = self.old.keys[order], order
        keys, order = self._by_key
        at = int(keys.searchsorted(key))
        if at == len(keys) or keys[at] != key:
            return None
        table, first = self.old.table, order[at]
        return table.codes[first : table.rows.searchsorted(table.rows[first], "right")]


def forget_texts(folder: Folder) -> None:
    """Erase the texts that killed runs had yet to embed. A run that goes on notes again those that are still held."""
    for path in folder.data.glob(_PATTERN):
        with contextlib.closing(sqlite3.connect(path, timeout=60)) as database:
            database.executescript(f"{_SCHEMA} update texts set text = null; vacuum;")


def unfinished(folder: Folder) -> dict[str, Any] | None:
    """Return how far the last run that is embedding, or was killed at it, has come."""
    paths: Sequence[Path] = list(folder.data.glob(_PATTERN))
    # The run may end, or hold the file, at any moment.
    with contextlib.suppress(OSError, sqlite3.Error):
        for path in sorted(paths, key=lambda path: -path.stat().st_mtime):
            with contextlib.closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True)) as database:
                for (name,) in database.execute("select name from model"):
                    total, done = database.execute("select count(*), count(codes) from texts").fetchone()
                    return {"embedder": name, "embedded": done, "left": total - done}
    return None


def _stored(codes: Codes) -> tuple[int, bytes]:
    return len(codes), codes.tobytes()
