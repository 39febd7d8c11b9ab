"""A service's answers on disk, one small file each. Any number of processes may share the folder."""

import hashlib
import logging
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from ranker.base.errors import InputError, RankerError, ReplyError, StorageError
from ranker.base.publishing import publish
from ranker.sources.json_text import dumps, loads

R = TypeVar("R")

_VERSION = 1


class Cache:
    """An entry is named by a hash of the service, the subject (a state or query) and the item asked about.

    With no folder it holds nothing.
    """

    def __init__(self, folder: str | os.PathLike[str] | None, service: Any, *, read_only: bool) -> None:
        self._folder, self._service = None if folder is None else Path(folder), service
        self._writing = self._folder is not None and not read_only

    def prepare(self) -> None:
        """Make the folder, so that a bad path is found before anything is paid for."""
        try:
            if self._folder is not None:
                self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StorageError(f"cannot keep a cache in {self._folder} ({error.strerror}); check --cache") from error

    def get(self, subject: Any, items: Sequence[Any], read: Callable[[int, Any], R]) -> dict[int, R]:
        """Return what `read` makes of each item's entry, by position. A damaged entry counts as absent."""
        found = {}
        for position, path in enumerate(self._paths(subject, items)):
            with suppress(OSError, InputError, ReplyError, LookupError, TypeError):
                entry = loads(path.read_bytes())
                if entry["version"] > _VERSION:
                    raise StorageError(
                        f"the cache in {self._folder} was written by a newer release of noulrank; "
                        "upgrade, or give --cache another folder"
                    )
                found[position] = read(position, entry)
        return found

    def put(self, subject: Any, items: Sequence[Any], entries: Iterable[dict[str, Any]]) -> None:
        """Keep an entry for each item. A failure only warns, since the answers are already paid for."""
        if not self._writing:
            return
        for path, entry in zip(self._paths(subject, items), entries, strict=True):
            try:
                path.parent.mkdir(exist_ok=True)
                publish(path, dumps({"version": _VERSION, **entry}))
            except (OSError, RankerError) as error:
                self._writing = False
                logging.getLogger("ranker").warning("answers are not being kept in %s: %s", self._folder, error)
                return

    def _paths(self, subject: Any, items: Sequence[Any]) -> list[Path]:
        if self._folder is None:
            return []
        start = hashlib.sha256(dumps([self._service, subject])).digest()
        names = (hashlib.sha256(start + dumps(item)).hexdigest() for item in items)
        return [self._folder / name[:2] / f"{name[2:]}.json" for name in names]
