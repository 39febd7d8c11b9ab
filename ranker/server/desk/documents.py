"""Turn what a request names, in the collection or among the dropped files, into blocks and stores."""

import functools
import os
import weakref
from collections.abc import Callable, Sequence
from typing import Any

from ranker.base.errors import InputError
from ranker.base.findings import Findings
from ranker.retrieval.filters import Filter
from ranker.retrieval.index.snapshot import Snapshot
from ranker.retrieval.memory import Corpus, KnownCodes
from ranker.retrieval.store import Store
from ranker.server.desk.passages import digest, passage, text_digest
from ranker.server.desk.preparing import Preparer
from ranker.server.desk.uploads import Uploads
from ranker.server.service import Service
from ranker.serving.access import Refusal
from ranker.serving.offer import Collection
from splitters.block import Block, Document
from splitters.options import SplitOptions

# About 60 MB. Past it, vectors are made afresh.
_MOST_VECTORS = 100_000
_STORES_KEPT = 4


class Desk:
    """What is kept from one of the page's requests to the next. Threads share it."""

    def __init__(self, service: Service) -> None:
        self.service = service
        self.uploads = Uploads(service)
        self.preparer = Preparer(service)
        self._codes: KnownCodes = {}
        self._digests: weakref.WeakKeyDictionary[Store, tuple[str, dict[str, str]]] = weakref.WeakKeyDictionary()
        # A table asks one document its questions in turn, and a reader asks the same files again.
        self.corpus = functools.lru_cache(_STORES_KEPT)(self._new_corpus)
        #: What is downloaded is then what was shown, and is not paid for again.
        self.findings: Callable[..., Findings] = functools.lru_cache(_STORES_KEPT)(service.find)

    def digests(self, store: Store) -> tuple[str, dict[str, str]]:
        """Return the digest of a whole store, and of those of its documents for which that costs nothing more."""
        if isinstance(store, Snapshot):
            return digest([str(store.commit.mark)]), {}
        if store not in self._digests and isinstance(store, Corpus):
            by_source: dict[str, list[Block]] = {}
            for block in store.blocks:
                by_source.setdefault(block.source or "", []).append(block)
            each = {name: text_digest(blocks) for name, blocks in by_source.items()}
            whole = digest([*each, *each.values(), *(one.reason for one in store.unread(Filter.of({})))])
            # A file of blocks may name other sources, so its text is more than what goes by its name.
            self._digests[store] = whole, {name: each[name] for name in each if by_source[name][0].fields is None}
        return self._digests[store]

    def _new_corpus(self, documents: tuple[Document, ...], split: SplitOptions, from_files: bool) -> Corpus:
        if sum(map(len, list(self._codes.values()))) > _MOST_VECTORS:
            self._codes = {}
        return Corpus(documents, split, from_files=from_files, codes=self._codes)


class Scope:
    """Dropped files by their handles, one document of the collection, or with neither, all of the collection."""

    def __init__(self, desk: Desk, handles: Sequence[str] = (), source: str | None = None) -> None:
        self.desk = desk
        self.service = desk.service
        self.handles = handles
        self.source = source

    @property
    def collection(self) -> Collection:
        if self.service.collection is None:
            raise InputError("this server has no collection; add a document of your own")
        return self.service.collection

    @property
    def name(self) -> str:
        """What the one document is called."""
        return self.desk.uploads.get(self.handles)[0].name if self.handles else str(self.source)

    @functools.cached_property
    def blocks(self) -> Sequence[Block]:
        """Those of the one document. Any name but a document's gets the same refusal, whatever is on disk."""
        if len(self.handles) == 1:
            return self.desk.uploads.get(self.handles)[0].document.blocks
        if self.handles or self.source is None:
            raise InputError("this is done for one document; give one handle, or a source")
        collection = self.collection
        try:
            return collection.shelf.blocks(self.source)
        except InputError as error:
            if self.source not in collection.sources():
                raise Refusal(404, f"{self.source:.200} is not in the collection; it may have been moved") from None
            if not collection.is_files:
                return ()
            # Clients never learn where the collection lies.
            raise InputError(str(error).replace(os.path.join(collection.home, ""), "")) from error

    @functools.cached_property
    def store(self) -> Store:
        """All of its blocks, ready to be searched."""
        if self.handles:
            uploads = self.desk.uploads.get(list(dict.fromkeys(self.handles)))
            return self.desk.corpus(tuple(upload.document for upload in uploads), self.service.settings.split, False)
        if self.source is None:
            return self.collection.store()
        return self.desk.corpus((Document(tuple(self.blocks)),), self.collection.split, self.collection.is_files)

    def unread(self) -> list[dict[str, Any]]:
        """Return what may hold text, and gave none."""
        if self.handles or self.source is None:
            return [one.to_dict() for one in self.store.unread(Filter.of({}))]
        found = self.collection.store().unread(Filter.of({"source": [self.source]}))
        return [one.to_dict() for one in found if one.source == self.source]

    def searched(self) -> dict[str, Any]:
        """Return what every answer says of its text: the digest that stands for it, and what went unread."""
        mark = self.desk.digests(self.store)[0] if self.handles or self.source is None else text_digest(self.blocks)
        return {"digest": mark, "unread": self.unread()}

    def passage(self, block: Block, **more: Any) -> dict[str, Any]:
        """Return a block as the page quotes it."""
        return passage(block, self.service.settings.rank.link_base) | more
