"""What the operator offers to be searched and read: files as they are on disk, or an index."""

import contextlib
import hashlib
import os
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from ranker.base.errors import InputError, StorageError
from ranker.retrieval.index import Index
from ranker.retrieval.shelves import FileShelf, IndexShelf, Shelf
from ranker.retrieval.store import Store
from ranker.server.refusals import Refusal
from ranker.sources.options import ReadOptions
from ranker.sources.walking import is_index
from splitters.block import Block
from splitters.links import is_url
from splitters.options import SplitOptions


class Collection:
    """A shelf as clients may see it. They name only what it lists, and never learn where it lies. Threads share it."""

    def __init__(self, shelf: Shelf, home: Path, split: SplitOptions) -> None:
        self._shelf, self._home, self.split = shelf, home, split
        self.name, self.is_files = home.name or "Collection", isinstance(shelf, FileShelf)
        #: Tells it from another collection that a browser met at the same address.
        self.id = hashlib.sha256(os.fsencode(home)).hexdigest()[:12]
        self._reading = threading.Lock()

    @classmethod
    def of_files(cls, paths: Sequence[str], split: SplitOptions, read: ReadOptions) -> "Collection":
        if any(map(is_url, paths)):
            raise InputError("only files and folders can be served; add a URL to an index, and pass that as --index")
        for path in paths:
            if is_index(path):
                raise InputError(f"{path} is an index; pass it as --index")
        shelf = FileShelf(paths, split, read)
        return cls(shelf, shelf.home, split)

    @classmethod
    def of_index(cls, index: Index, split: SplitOptions) -> "Collection":
        return cls(IndexShelf(index), Path(index.path).resolve(), split)

    def readable(self) -> Store:
        """Return all the blocks as they are now, or raise InputError for the operator."""
        # Questions that come while the files are being read wait, and do not read them too.
        with self._reading:
            return self._shelf.store()

    def store(self) -> Store:
        """Return all the blocks as they are now, for a request."""
        with _operators_fault():
            return self.readable()

    def sources(self) -> list[str]:
        """Return the documents' names, in order."""
        with _operators_fault():
            return self._shelf.sources()

    def blocks(self, source: str) -> Sequence[Block]:
        """Return a document's blocks. Any name but a document's gets the same refusal, whatever is on disk."""
        try:
            return self._shelf.blocks(source)
        except InputError as error:
            if source not in self.sources():
                raise Refusal(404, f"{source:.200} is not in the collection; it may have been moved") from None
            if not self.is_files:
                return ()
            raise InputError(str(error).replace(os.path.join(self._home, ""), "")) from error

    def is_stale(self, source: str) -> bool:
        """Tell whether a document's file has changed since an index read it."""
        return self._shelf.is_stale(source)


@contextlib.contextmanager
def _operators_fault() -> Iterator[None]:
    """If the collection no longer opens, no request is to blame, and the cause belongs in the log."""
    try:
        yield
    except InputError as error:
        raise StorageError(str(error)) from error
