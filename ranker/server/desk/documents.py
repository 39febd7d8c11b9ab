"""Turn what a request names, in the collection or among the dropped files, into blocks and stores."""

import functools
import weakref
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from pydantic import Field

from ranker.base.errors import InputError
from ranker.base.findings import Findings
from ranker.retrieval.filters import Filter
from ranker.retrieval.index.snapshot import Snapshot
from ranker.retrieval.memory import Corpus, KnownCodes
from ranker.retrieval.store import Store
from ranker.server.desk.preparing import Preparer
from ranker.server.desk.progress import Progress
from ranker.server.desk.references import digest, position, text_digest
from ranker.server.desk.uploads import Uploads
from ranker.server.fields import Body
from ranker.server.service import Service
from ranker.serving.collection import Collection
from splitters.block import Block, Document
from splitters.options import SplitOptions

# About 60 MB. Past it, vectors are made afresh.
_MOST_VECTORS = 100_000
_STORES_KEPT = 4


class Scope(Body):
    """Dropped files by their handles, one document of the collection, or with neither, all of the collection."""

    handles: list[str] = Field(default=[], max_length=1000)
    source: str | None = None


class Opened(NamedTuple):
    name: str
    blocks: Sequence[Block]


class Version(NamedTuple):
    """The digest of a whole store, and of those of its documents for which that costs nothing more."""

    whole: str
    sources: dict[str, str]


class Documents:
    """Everything that the page can read and ask. Threads share it."""

    def __init__(self, service: Service, progress: Progress) -> None:
        self.service, self.uploads, self.preparer = service, Uploads(service), Preparer(service, progress)
        self._codes: KnownCodes = {}
        self._versions: weakref.WeakKeyDictionary[Store, Version] = weakref.WeakKeyDictionary()
        # A table asks one document its questions in turn, and a reader asks the same files again.
        self._corpus = functools.lru_cache(_STORES_KEPT)(self._new_corpus)
        #: Of a question and a store. What is downloaded is then what was shown, and is not paid for again.
        self.findings: Callable[..., Findings] = functools.lru_cache(_STORES_KEPT)(
            lambda question, store: service.find(question, store, {})
        )

    @property
    def collection(self) -> Collection:
        if self.service.collection is None:
            raise InputError("this server has no collection; add a document of your own")
        return self.service.collection

    def opened(self, scope: Scope) -> Opened:
        """Return the one document that a scope names."""
        if len(scope.handles) == 1:
            [upload] = self.uploads.get(scope.handles)
            return Opened(upload.name, upload.document.blocks)
        if scope.handles or scope.source is None:
            raise InputError("this is done for one document; give one handle, or a source")
        return Opened(scope.source, self.collection.blocks(scope.source))

    def store(self, scope: Scope) -> Store:
        """Return a scope's blocks, ready to be searched."""
        if scope.handles:
            uploads = self.uploads.get(list(dict.fromkeys(scope.handles)))
            return self._corpus(tuple(upload.document for upload in uploads), self.service.settings.split, False)
        collection = self.collection
        if scope.source is None:
            return collection.store()
        document = Document(tuple(collection.blocks(scope.source)))
        return self._corpus((document,), collection.split, collection.is_files)

    def unread(self, scope: Scope) -> list[dict[str, Any]]:
        """Return what in a scope may hold text, and gave none."""
        if scope.handles or scope.source is None:
            return [one.to_dict() for one in self.store(scope).unread(Filter.of({}))]
        found = self.collection.store().unread(Filter.of({"source": [scope.source]}))
        return [one.to_dict() for one in found if one.source == scope.source]

    def digest(self, scope: Scope, store: Store) -> str:
        """Return what stands for the text in a scope's store."""
        if scope.source is not None and isinstance(store, Corpus):
            return text_digest(store.blocks)
        return self.version(store).whole

    def version(self, store: Store) -> Version:
        """Return the digests of a store. An index's is that of its last commit."""
        if isinstance(store, Snapshot):
            return Version(digest([str(store.commit.mark)]), {})
        if store not in self._versions and isinstance(store, Corpus):
            by_source: dict[str, list[Block]] = {}
            for block in store.blocks:
                by_source.setdefault(block.source or "", []).append(block)
            sources = {name: text_digest(blocks) for name, blocks in by_source.items()}
            whole = digest([*sources, *sources.values(), *(one.reason for one in store.unread(Filter.of({})))])
            # A file of blocks may name other sources, so its text is more than what goes by its name.
            own = {name: sources[name] for name, blocks in by_source.items() if blocks[0].fields is None}
            self._versions[store] = Version(whole, own)
        return self._versions[store]

    def _new_corpus(self, documents: tuple[Document, ...], split: SplitOptions, from_files: bool) -> Corpus:
        if sum(map(len, list(self._codes.values()))) > _MOST_VECTORS:
            self._codes = {}
        return Corpus(documents, split, from_files=from_files, codes=self._codes)


def referred(document: Opened, wanted: str) -> Block:
    """Return the block with this reference, or raise InputError."""
    if (at := position(document.blocks, wanted)) is None:
        raise InputError(f"{document.name} has changed, and no longer holds that passage; ask again")
    return document.blocks[at]
