"""A collection that may change between questions: files as they are on disk, or an index as last committed."""

import os
from collections.abc import Sequence
from pathlib import Path

from ranker.base.errors import InputError
from ranker.base.notices import say_once
from ranker.retrieval.index import Index, store_of
from ranker.retrieval.kept import KeptFiles
from ranker.retrieval.store import Store
from ranker.sources.options import ReadOptions
from ranker.sources.skipping import FAULTY, Skips
from ranker.sources.walking import existing, find_files
from splitters.block import Block, Document
from splitters.options import SplitOptions


class FileShelf:
    """The files under some paths, named from the folder that holds them all. No link among them is followed."""

    def __init__(self, paths: Sequence[str], split: SplitOptions, read: ReadOptions) -> None:
        self._roots = [Path(os.path.realpath(existing(path))) for path in paths]
        self._read, self._kept = read, KeptFiles(split, read)
        self.home = Path(os.path.commonpath([root if root.is_dir() else root.parent for root in self._roots]))

    def sources(self) -> list[str]:
        """Return the documents' names, in order."""
        return list(self._files())

    def named(self, given: str) -> str:
        """Return a source, folder or glob as `sources` spells it."""
        # Nothing is opened by the result: it is only looked for among the files that a walk found.
        resolved = [os.path.realpath(given)] if os.path.isabs(given) and "\0" not in given else []
        for path in (os.path.normpath(self.home / given), *resolved):
            if Path(path).is_relative_to(self.home):
                return Path(path).relative_to(self.home).as_posix()
        raise InputError(f"{given:.200} is outside the collection, and is not read; list shows what is inside")

    def blocks(self, source: str) -> Sequence[Block]:
        """Return a document's blocks, or raise InputError."""
        files = self._files()
        if source in files:
            return self._kept.document(files[source], source).blocks
        # A file of blocks may name other sources.
        if blocks := [block for one in self._kept.documents(files) for block in one.blocks if block.source == source]:
            return blocks
        raise _not_held(source)

    def store(self) -> Store:
        """Return all the blocks as they are now."""
        skips = Skips()
        files, documents, failures = self._files(skips), [], []
        for name, path in files.items():
            try:
                documents.append(self._kept.document(path, name))
            except InputError as error:
                failures.append(str(error))
                skips.add(path, FAULTY, error)
                say_once(f"passed over: {error}")
        if failures and not documents:
            raise InputError(f"none of the {len(failures)} files could be read: {failures[0]}")
        if unread := skips.unread(self._name):
            documents.append(Document((), unread=tuple(unread.values())))
        return self._kept.corpus(documents, files)

    def is_stale(self, source: str) -> bool:
        return False

    def _files(self, skips: Skips | None = None) -> dict[str, Path]:
        roots = [root for root in self._roots if os.path.exists(root) and os.path.realpath(root) == str(root)]
        if not roots:
            raise InputError(f"{self._roots[0]} is no longer there; bring it back, or start again on another path")
        found = find_files(roots, self._read, lambda path, error: None, skips or Skips(), confined=True)
        return {self._name(path): path for path in found}

    def _name(self, path: Path) -> str:
        return path.relative_to(self.home).as_posix()


class IndexShelf:
    """The same over an index, which is only read. Whoever updates it is seen at the next call."""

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


#: Threads may share one. Only `store` reads more than one document.
Shelf = FileShelf | IndexShelf


def _not_held(source: str) -> InputError:
    return InputError(f"{source:.200} is not in the collection, and is not read; list shows what is")
