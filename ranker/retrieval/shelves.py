"""A collection that may change between questions: files as they are on disk, or an index as last committed."""

import hashlib
import logging
import operator
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from ranker.base.errors import InputError
from ranker.retrieval.index import Index, store_of
from ranker.retrieval.memory import Corpus
from ranker.retrieval.store import Store
from ranker.sources.options import ReadOptions
from ranker.sources.reading import file_bytes, read_bytes
from ranker.sources.skipping import Skips
from ranker.sources.stamps import has_settled, stamp_of
from ranker.sources.walking import existing, find_files, unreadable
from splitters.block import Block, Document
from splitters.options import SplitOptions


class Shelf(Protocol):
    """Threads may share it. Only `store` reads more than one document."""

    def sources(self) -> list[str]:
        """Return the documents' names, in order."""
        ...

    def named(self, given: str) -> str:
        """Return a source, folder or glob as `sources` spells it."""
        ...

    def blocks(self, source: str) -> Sequence[Block]:
        """Return a document's blocks, or raise InputError."""
        ...

    def store(self) -> Store:
        """Return all the blocks as they are now."""
        ...

    def is_stale(self, source: str) -> bool:
        """Tell whether a document's file has changed since its blocks were made."""
        ...


class _Read(NamedTuple):
    stamp: str | None
    digest: bytes
    outcome: Document | InputError


class FileShelf:
    """The files under some paths, named from the folder that holds them all. No link leads out of the paths."""

    def __init__(self, paths: Sequence[str], split: SplitOptions, read: ReadOptions) -> None:
        self._roots = [Path(os.path.realpath(existing(path))) for path in paths]
        self._split, self._read = split, read
        self.home = Path(os.path.commonpath([root if root.is_dir() else root.parent for root in self._roots]))
        self._known: dict[str, _Read] = {}
        self._last: tuple[list[Document], Corpus] | None = None

    def sources(self) -> list[str]:
        return list(self._files())

    def named(self, given: str) -> str:
        # Nothing is opened by the result: it is only looked for among the files that a walk found.
        resolved = [os.path.realpath(given)] if os.path.isabs(given) and "\0" not in given else []
        for path in (os.path.normpath(self.home / given), *resolved):
            if Path(path).is_relative_to(self.home):
                return Path(path).relative_to(self.home).as_posix()
        raise InputError(f"{given:.200} is outside the collection, and is not read; list shows what is inside")

    def blocks(self, source: str) -> Sequence[Block]:
        files = self._files()
        if source in files:
            if isinstance(outcome := self._current(source, files[source]), InputError):
                raise InputError(str(outcome))
            return outcome.blocks
        # A file of blocks may name other sources.
        held = (read.outcome for name, read in self._known.copy().items() if name in files)
        if blocks := [b for one in held if isinstance(one, Document) for b in one.blocks if b.source == source]:
            return blocks
        raise _not_held(source)

    def store(self) -> Store:
        files = self._files()
        outcomes = [self._current(name, path) for name, path in files.items()]
        self._known = {name: read for name, read in self._known.copy().items() if name in files}
        documents = [outcome for outcome in outcomes if isinstance(outcome, Document)]
        if outcomes and not documents:
            raise InputError(f"none of the {len(outcomes)} files could be read: {outcomes[0]}")
        last = self._last
        if last is None or len(last[0]) != len(documents) or not all(map(operator.is_, last[0], documents)):
            last = self._last = documents, Corpus(documents, self._split, from_files=True)
        return last[1]

    def is_stale(self, source: str) -> bool:
        return False

    def _files(self) -> dict[str, Path]:
        roots = [root for root in self._roots if os.path.exists(root) and os.path.realpath(root) == str(root)]
        if not roots:
            raise InputError(f"{self._roots[0]} is no longer there; bring it back, or start again on another path")
        found = find_files(roots, self._read, lambda path, error: None, Skips(), confined=True)
        return {path.relative_to(self.home).as_posix(): path for path in found}

    def _current(self, name: str, path: Path) -> Document | InputError:
        old = self._known.get(name)
        try:
            status = path.stat()
            stamp = stamp_of(status)
            if old and old.stamp == stamp:
                return old.outcome
            settled = has_settled(status)
            data = file_bytes(path, self._read)
        except OSError as error:
            return unreadable(name, error)
        except InputError as error:
            return _passed_over(error)
        digest = hashlib.sha256(data).digest()
        try:
            outcome = old.outcome if old and old.digest == digest else read_bytes(data, name, self._split, self._read)
        except InputError as error:
            outcome = _passed_over(error)
        self._known[name] = _Read(stamp if settled else None, digest, outcome)
        return outcome


class IndexShelf:
    """An index, which is only read. Whoever updates it is seen at the next call."""

    def __init__(self, index: Index) -> None:
        self._index = index

    def sources(self) -> list[str]:
        return store_of(self._index).sources

    def named(self, given: str) -> str:
        return given

    def blocks(self, source: str) -> Sequence[Block]:
        if blocks := store_of(self._index).blocks_of(source):
            return blocks
        raise _not_held(source)

    def store(self) -> Store:
        return store_of(self._index)

    def is_stale(self, source: str) -> bool:
        return store_of(self._index).is_stale(source)


def _not_held(source: str) -> InputError:
    return InputError(f"{source:.200} is not in the collection, and is not read; list shows what is")


def _passed_over(error: InputError) -> InputError:
    logging.getLogger("ranker").warning(f"passed over: {error}")
    # Without its traceback, which holds the file's content.
    return InputError(str(error))
