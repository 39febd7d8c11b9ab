"""Keep files' blocks, and the store that is made of them, for as long as the files stay the same."""

import hashlib
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from ranker.base.errors import InputError
from ranker.retrieval.memory import Corpus
from ranker.sources.options import ReadOptions
from ranker.sources.reading import file_bytes, read_bytes
from ranker.sources.stamps import has_settled, stamp_of
from ranker.sources.walking import unreadable
from splitters.block import Document
from splitters.options import SplitOptions


class _Read(NamedTuple):
    stamp: str | None
    digest: bytes
    #: The document, or why the content is none.
    outcome: Document | str


class KeptFiles:
    """The files that were last read with one set of options. Threads may share it."""

    def __init__(self, split: SplitOptions, read: ReadOptions) -> None:
        self._split, self._read = split, read
        self._known: dict[str, _Read] = {}
        self._last: tuple[list[Document], Corpus] | None = None

    def document(self, path: Path, name: str) -> Document:
        """Return a file's document as it is now, with `name` as its source, or raise InputError."""
        known = self._known.get(name)
        try:
            status = path.stat()
        except OSError as error:
            raise unreadable(name, error) from error
        if known is None or known.stamp != stamp_of(status):
            # A file that was written a moment ago can change again and keep its size and time.
            stamp, data = stamp_of(status) if has_settled(status) else None, file_bytes(path, self._read)
            digest = hashlib.sha256(data).digest()
            outcome = known.outcome if known and known.digest == digest else self._parsed(data, name)
            known = self._known[name] = _Read(stamp, digest, outcome)
        if isinstance(known.outcome, str):
            raise InputError(known.outcome)
        return known.outcome

    def documents(self, names: Collection[str]) -> list[Document]:
        """Return those of the named documents that have been read, without looking at their files."""
        known = (read.outcome for name, read in self._known.copy().items() if name in names)
        return [outcome for outcome in known if isinstance(outcome, Document)]

    def corpus(self, documents: Iterable[Document], names: Collection[str]) -> Corpus:
        """Return the documents' store, the last one if they are the same, and forget all but the named files."""
        now, last = list(documents), self._last
        self._known = {name: read for name, read in self._known.copy().items() if name in names}
        if last is None or len(last[0]) != len(now) or not all(map(_is_same, last[0], now)):
            last = self._last = now, Corpus(now, self._split, from_files=True)
        return last[1]

    def _parsed(self, data: bytes, name: str) -> Document | str:
        try:
            return read_bytes(data, name, self._split, self._read)
        except InputError as error:
            # Without its traceback, which holds the file's content.
            return str(error)


def _is_same(one: Document, other: Document) -> bool:
    # The list of unread files is made anew at each walk.
    return one is other or (not one.blocks and one == other)
