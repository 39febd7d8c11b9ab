"""Bring an index up to date with files, in one commit."""

import contextlib
import dataclasses
import hashlib
import os
import stat
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import tantivy

from ranker.base.errors import InputError
from ranker.retrieval.filters import Filter
from ranker.retrieval.index.folder import Folder
from ranker.retrieval.index.rows import Entry, add_entry, hashed, rows
from ranker.sources.loading import read_each
from ranker.sources.options import ReadOptions
from ranker.sources.reading import read_file
from ranker.sources.records import is_corpus, read_records
from ranker.sources.walking import unreadable
from splitters.block import Document
from splitters.options import SplitOptions

_HEAP_BYTES = 256_000_000
# The coarsest clock of a common file system, FAT's. A file changed this recently may change again unseen.
_CLOCK_NS = 2_000_000_000


class Update:
    """Changes to an index, which readers see all at once or not at all. The caller holds the lock."""

    def __init__(self, folder: Folder, index: tantivy.Index, entries: Mapping[str, Entry]) -> None:
        self._folder, self._index, self._entries = folder, index, dict(entries)
        self._named: defaultdict[str, list[Entry]] = defaultdict(list)
        for entry in entries.values():
            self._named[entry.name].append(entry)
        self._home = os.path.realpath(folder.path)
        self._opened: tantivy.IndexWriter | None = None
        self.counts = Counter({"added": 0, "updated": 0, "unchanged": 0, "removed": 0})

    def add(
        self, paths: Sequence[Path], split: SplitOptions, read: ReadOptions, progress: Callable[[int], object]
    ) -> None:
        """Read what is new or changed under the paths, and drop what is no longer there."""
        # A path that is gone is no mistake if the index still holds something of it.
        present = [path for path in paths if os.path.lexists(path) or not self._under(path)]
        named = set(paths)

        def add_file(path: Path) -> str | None:
            return None if _is_beir_label(path) and path not in named else self._add_file(path, split, read, progress)

        found = set(read_each(present, read, add_file))
        for path in paths:
            for entry in self._under(path):
                # --include picks some files to add; it does not ask for the others to go.
                if entry.path not in found and not (read.include and self._exists(entry)):
                    self._drop(entry)

    def remove(self, paths: Sequence[Path]) -> None:
        """Drop the files that the paths name, hold or match as globs."""
        chosen: dict[str, Entry] = {}
        for path in paths:
            matches = Filter((path.as_posix(),), ()).accepts_source
            entries = self._under(path) or [entry for entry in self._entries.values() if matches(entry.name)]
            if not entries:
                raise InputError(f"the index holds no file at {path}; name a file or folder that was added")
            chosen |= {entry.path: entry for entry in entries}
        for entry in chosen.values():
            self._drop(entry)

    def commit(self) -> None:
        if self._opened:
            self._opened.commit()

    def close(self) -> None:
        """Let merges finish, and discard whatever was not committed."""
        writer, self._opened = self._opened, None
        if writer:
            # What was committed is safe whether or not these succeed.
            with contextlib.suppress(ValueError):
                writer.wait_merging_threads()
            with contextlib.suppress(OSError):
                self._folder.sweep()

    @property
    def _writer(self) -> tantivy.IndexWriter:
        # One thread keeps up with splitting, and keeps rows in the order in which they were read.
        self._opened = self._opened or self._index.writer(_HEAP_BYTES, num_threads=1)
        return self._opened

    def _add_file(self, path: Path, split: SplitOptions, read: ReadOptions, progress: Callable[[int], object]) -> str:
        key = self._key(path)
        if any(other.path != key and self._exists(other) for other in self._named[path.as_posix()]):
            # It was named from another working folder, and two files must not pass for one source.
            path = path.absolute()
        old, link = self._entries.get(key), self._from_home(os.path.abspath(path))
        entry = _entry(path, key, None if link == key else link, f"{split.input_format} {read.encoding}", old)
        if old and (old.digest, old.reading) == (entry.digest, entry.reading) and self._exists(old):
            self.counts["unchanged"] += 1
            return key
        if old:
            self._writer.delete_documents_by_term("file", hashed(key))
        try:
            self._write(entry, _documents(path, split, read), split.language, progress)
        except InputError:
            self._writer.delete_documents_by_term("file", hashed(key))
            if old:
                self._drop(old)
            raise
        self.counts["updated" if old else "added"] += 1
        return key

    def _write(
        self, entry: Entry, documents: Iterator[Document], language: str, progress: Callable[[int], object]
    ) -> None:
        file, first = hashed(entry.path), True
        for number, document in enumerate(documents):
            source = next((span.source for span in document.skipped if span.source), entry.name)
            for row in rows(file, number, document, language, source):
                if first:
                    add_entry(row, entry)
                    first = False
                self._add_row(row)
            progress(len(document.blocks))

    def _add_row(self, row: tantivy.Document) -> None:
        try:
            self._writer.add_document(row)
        except ValueError:
            # It only says that the indexing thread has died. Waiting for that thread gives the cause.
            self._writer.commit()
            raise

    def _drop(self, entry: Entry) -> None:
        self._writer.delete_documents_by_term("file", hashed(entry.path))
        del self._entries[entry.path]
        self.counts["removed"] += 1

    def _under(self, path: Path) -> list[Entry]:
        """Return the files at or below a path: by where they are, or by name if they are there no longer."""
        if path.is_file():
            keys = {self._key(path), *(entry.path for entry in self._named[path.as_posix()] if not self._exists(entry))}
            return [self._entries[key] for key in keys if key in self._entries]
        tops = os.path.join(os.path.realpath(path), ""), os.path.join(os.path.abspath(path), "")
        return [
            entry
            for entry in self._entries.values()
            if any(os.path.join(self._place(key), "").startswith(tops) for key in (entry.path, entry.link) if key)
            or (Path(entry.name).is_relative_to(path) and not self._exists(entry))
        ]

    def _key(self, path: Path) -> str:
        return self._from_home(os.path.realpath(path))

    def _from_home(self, place: str) -> str:
        try:
            return Path(os.path.relpath(place, self._home)).as_posix()
        except ValueError:  # They are on different drives.
            return place

    def _place(self, key: str) -> str:
        return os.path.normpath(os.path.join(self._home, key))

    def _exists(self, entry: Entry) -> bool:
        """Tell whether the file is still there, and any link by which it was found still leads to it."""
        try:
            return os.path.samefile(self._place(entry.path), self._place(entry.link or entry.path))
        except OSError:
            return False


def _is_beir_label(path: Path) -> bool:
    """Tell whether a file holds the queries or judgements of a BEIR folder, which are no part of its corpus."""
    part = path.parent if path.parent.name == "qrels" else path
    return part.name in ("qrels", "queries.jsonl", "queries.jsonl.gz") and any(part.parent.glob("corpus.jsonl*"))


def _entry(path: Path, key: str, link: str | None, reading: str, old: Entry | None) -> Entry:
    """Describe the file as it is now, without reading it if its size and times are as before."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{path} is not a regular file; save its content to one, and add that")
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        if old and old.stamp == stamp:
            return dataclasses.replace(old, name=path.as_posix(), link=link, reading=reading)
        settled = time.time_ns() - status.st_ctime_ns > _CLOCK_NS
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise unreadable(str(path), error) from error
    return Entry(
        path=key, name=path.as_posix(), link=link, stamp=stamp if settled else None, digest=digest, reading=reading
    )


def _documents(path: Path, split: SplitOptions, read: ReadOptions) -> Iterator[Document]:
    if is_corpus(path, split, read):
        yield from read_records(path, split, read)
    else:
        yield read_file(path, split, read)
