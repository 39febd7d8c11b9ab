"""What an index knows besides its blocks. It is stored in rows, so that one commit covers both."""

import dataclasses
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from ranker.models.spec import ModelSpec
from ranker.sources.options import ReadOptions
from splitters.block import Unread
from splitters.options import SplitOptions

if TYPE_CHECKING:
    from ranker.models.embedder import Embedder


class Entry(Struct, frozen=True, kw_only=True):
    """A file in the index."""

    #: Where the file is, seen from the index, so that the two can be moved together. Or its URL.
    path: str
    #: What the caller called it.
    name: str
    #: Its size and times. None if it changed too recently for them to show a further change.
    #: For a URL, the headers that ask whether it has changed, as JSON.
    stamp: str | None
    digest: str
    #: The options that decided how it was read: see `reading_of`.
    reading: str
    #: Where the caller found it, seen from the index, if a symbolic link led from there to `path`.
    link: str | None = None
    #: The versions of the readers that made its blocks. The first format has none of this and what follows.
    reader: str | None = None
    #: True if the caller named the file itself, so that no folder's rules apply to it.
    named: bool = False
    #: Its rows are numbered on from the first. No number is ever used twice.
    first_row: int | None = None
    rows: int = 0
    #: How many terms its blocks hold, and how many their leads.
    terms: int = 0
    lead_terms: int = 0
    #: Why parts of it went unread. The third format added this and what follows.
    unread: tuple[str, ...] = ()
    #: For a URL: a hash of where its redirects led, and whether it was fetched with a key, which is not stored.
    landed: str | None = None
    needs_key: bool = False

    def as_added(self, split: SplitOptions, read: ReadOptions) -> tuple[SplitOptions, ReadOptions]:
        """Return the options, with those that `reading` holds in their place."""
        reading, _, ocr = self.reading.partition(" ocr ")
        input_format, encoding = reading.split(" ", 1)
        read = dataclasses.replace(read, encoding=None if encoding == "None" else encoding, ocr=ocr or None)
        return dataclasses.replace(split, input_format=input_format), read


def reading_of(split: SplitOptions, read: ReadOptions, *, is_pdf: bool = False) -> str:
    """Return an entry's `reading`."""
    return f"{split.input_format} {read.encoding}" + (f" ocr {read.ocr}" if read.ocr and is_pdf else "")


class Root(Struct, frozen=True, kw_only=True):
    """A folder that was added, to be read again by an `add` without paths."""

    path: str
    name: str
    input_format: str
    #: The fields of ReadOptions that were given.
    options: dict[str, Any]


class Vectors(Struct, frozen=True):
    """The file of vectors that belongs to a commit, and the model that made them."""

    file: str
    count: int
    width: int
    model: str
    revision: str | None
    version: int
    #: Which model the name stood for, unless `revision` is a commit.
    fingerprint: str | None = None

    @property
    def spec(self) -> ModelSpec:
        return ModelSpec(self.model, self.revision, "embed")

    def are_of(self, embedder: "Embedder") -> bool:
        """Say whether an embedder would make these vectors now."""
        return (self.spec, self.version, self.fingerprint) == (embedder.spec, embedder.version, embedder.fingerprint)


class State(Struct, kw_only=True):
    """What holds for the whole index. The first format has none. A writer sets the fields of its own copy."""

    #: The folder from which files' paths are seen: the index's own, unless it has moved without them.
    home: str
    stemmer: str
    next_row: int = 0
    terms: int = 0
    lead_terms: int = 0
    roots: list[Root] = []
    #: Paths inside the roots that were removed, which reading the roots again must not bring back.
    removed: list[str] = []
    vectors: Vectors | None = None
    #: The files and folders inside the roots that gave nothing, by their paths as seen from the index.
    unread: dict[str, Unread] = {}
    #: The folders above its files on which a file system was mounted.
    mounts: list[str] = []
    #: True if the text of dropped rows may still be on disk, as the first two formats left it.
    has_remains: bool = True
