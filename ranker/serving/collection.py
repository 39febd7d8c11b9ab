"""What the operator offers to be searched and read: files as they are on disk, or an index."""

import contextlib
import hashlib
import os
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from ranker.base.errors import InputError, StorageError
from ranker.pipeline.opening import settings_for
from ranker.pipeline.options import Settings
from ranker.retrieval.filters import Filter
from ranker.retrieval.index import Index
from ranker.retrieval.shelves import FileShelf, IndexShelf, Shelf
from ranker.retrieval.store import Store
from ranker.serving.refusal import Refusal
from ranker.sources.walking import is_index
from splitters.block import Block, Unread
from splitters.links import is_url


class Collection:
    """A shelf as clients may see it. They name only what it lists, and never learn where it lies. Threads share it."""

    def __init__(self, paths: Sequence[str], index: str | None, settings: Settings) -> None:
        self.shelf: Shelf
        if index is not None:
            if paths:
                raise InputError("--index takes the place of paths; give one or the other")
            stored = Index(index)
            self.shelf, self.home, settings = IndexShelf(stored), Path(index).resolve(), settings_for(stored, settings)
        elif any(map(is_url, paths)):
            raise InputError("only files and folders can be served; add a URL to an index, and pass that as --index")
        elif found := next(filter(is_index, paths), None):
            raise InputError(f"{found} is an index; pass it as --index")
        else:
            self.shelf = files = FileShelf(paths, settings.split, settings.read)
            self.home = files.home
        self.name, self.is_files, self.split = self.home.name or "Collection", index is None, settings.split
        #: Tells it from another collection that a browser met at the same address.
        self.id = hashlib.sha256(os.fsencode(self.home)).hexdigest()[:12]
        self._reading = threading.Lock()

    def readable(self) -> Store:
        """Return all the blocks as they are now, or raise InputError for the operator."""
        # Questions that come while the files are being read wait, and do not read them too.
        with self._reading:
            return self.shelf.store()

    def store(self) -> Store:
        """Return all the blocks as they are now, for a request."""
        with _operators_fault():
            return self.readable()

    def sources(self) -> list[str]:
        """Return the documents' names, in order."""
        with _operators_fault():
            return self.shelf.sources()

    def blocks(self, source: str) -> Sequence[Block]:
        """Return a document's blocks. Any name but a document's gets the same refusal, whatever is on disk."""
        try:
            return self.shelf.blocks(source)
        except InputError as error:
            if source not in self.sources():
                raise Refusal(404, f"{source:.200} is not in the collection; it may have been moved") from None
            if not self.is_files:
                return ()
            raise InputError(str(error).replace(os.path.join(self.home, ""), "")) from error

    def unread(self, source: str | None) -> tuple[Unread, ...]:
        """Return what gave no text, in a document, folder or glob or anywhere. It waits for no other reader."""
        if self._reading.locked():
            return (Unread(None, "the documents are still being read, so what cannot be is not yet known"),)
        try:
            return self.readable().unread(Filter.of({"source": source} if source else {}))
        except InputError as error:
            return (Unread(None, str(error)),)

    def is_stale(self, source: str) -> bool:
        """Tell whether a document's file has changed since an index read it."""
        return self.shelf.is_stale(source)


@contextlib.contextmanager
def _operators_fault() -> Iterator[None]:
    """If the collection no longer opens, no request is to blame, and the cause belongs in the log."""
    try:
        yield
    except InputError as error:
        raise StorageError(str(error)) from error
