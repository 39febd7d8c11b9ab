"""Keep the vectors of files' blocks on disk, by content and model, so that a folder is embedded once."""

import contextlib
import os
import sqlite3
import time
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ranker.base.errors import InputError, StorageError
from ranker.base.notices import say_once
from ranker.retrieval.vectors import Codes

_VERSION = 1
_DEFAULT_MEGABYTES = 512
_SCHEMA = f"""
pragma auto_vacuum = full;
create table if not exists vectors(model, key, pieces, codes, used, primary key (model, key));
create index if not exists by_use on vectors(used);
pragma user_version = {_VERSION};
"""


class VectorCache:
    """One SQLite file, which holds no text. When it is full, the vectors unused for longest go."""

    def __init__(self) -> None:
        default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "noulrank"
        self.path = Path(os.environ.get("RANKER_VECTOR_CACHE") or default) / "vectors.sqlite"
        limit = os.environ.get("RANKER_VECTOR_CACHE_MB") or str(_DEFAULT_MEGABYTES)
        if not limit.isdecimal():
            raise InputError(f"RANKER_VECTOR_CACHE_MB is {limit!r:.40}; set a whole number, or 0 to keep nothing")
        self._limit_bytes = int(limit) * 10**6

    def get(self, model: str, keys: Collection[int]) -> dict[int, Codes]:
        """Return the vectors that are there."""
        found: dict[int, Codes] = {}
        if self._limit_bytes and os.path.exists(self.path):
            with self._passing_over_failure(), self._opened() as database:
                hour, aged = int(time.time() // 3600), []
                for key in keys:
                    query = "select pieces, codes, used from vectors where model = ? and key = ?"
                    for pieces, codes, used in database.execute(query, (model, key)):
                        found[key] = np.frombuffer(codes, np.int8).reshape(pieces, -1)
                        aged += [(hour, model, key)] * (used < hour)
                database.executemany("update vectors set used = ? where model = ? and key = ?", aged)
        return found

    def put(self, model: str, vectors: Mapping[int, Codes]) -> None:
        """Add vectors, and drop others to stay within the limit."""
        if self._limit_bytes:
            with self._passing_over_failure(), self._opened() as database:
                hour = int(time.time() // 3600)
                rows = ((model, key, len(codes), codes.tobytes(), hour) for key, codes in vectors.items())
                database.executemany("insert or replace into vectors values (?, ?, ?, ?, ?)", rows)
                database.commit()
                while self.path.stat().st_size > self._limit_bytes:
                    oldest = "select rowid from vectors order by used, rowid limit 256"
                    database.execute(f"delete from vectors where rowid in ({oldest})")
                    database.commit()

    def info(self) -> dict[str, Any]:
        """Return the JSON of `ranker cache info`."""
        models: dict[str, int] = {}
        size = 0
        if os.path.exists(self.path):
            with self._opened() as database:
                models = dict(database.execute("select model, count(*) from vectors group by model"))
                size = self.path.stat().st_size
        return {"path": str(self.path), "bytes": size, "limitBytes": self._limit_bytes, "texts": models}

    def clear(self) -> None:
        """Delete the cache."""
        try:
            for suffix in ("-journal", ""):
                Path(f"{self.path}{suffix}").unlink(missing_ok=True)
        except OSError as error:
            raise StorageError(f"{self.path} cannot be deleted ({error.strerror}); check who owns it") from error

    @contextlib.contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with contextlib.closing(sqlite3.connect(self.path, timeout=60)) as database, database:
                [version] = database.execute("pragma user_version").fetchone()
                if version > _VERSION:
                    raise StorageError(
                        f"{self.path} is in a newer format; upgrade noulrank, or run: ranker cache clear"
                    )
                if not version:
                    database.executescript(_SCHEMA)
                yield database
        except (OSError, ValueError, sqlite3.Error) as error:
            raise StorageError(
                f"the vector cache {self.path} cannot be used ({error}); "
                "run: ranker cache clear, or set RANKER_VECTOR_CACHE to another folder"
            ) from error

    @contextlib.contextmanager
    def _passing_over_failure(self) -> Iterator[None]:
        # Without the cache an answer is slower, and the same.
        try:
            yield
        except StorageError as error:
            say_once(str(error))
