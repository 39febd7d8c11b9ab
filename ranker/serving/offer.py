"""What an operator offers, over either protocol: one ranker, perhaps a collection, and pages from allowed hosts."""

import contextlib
import threading
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ranker.base.errors import InputError, StorageError
from ranker.pipeline.grounding.checking import Text
from ranker.pipeline.opening import settings_for
from ranker.pipeline.options import Settings
from ranker.pipeline.ranker import Ranker
from ranker.providers.catalog import LOCAL, WITH_MODELS
from ranker.retrieval.filters import Filter
from ranker.retrieval.index import Index
from ranker.retrieval.shelves import FileShelf, IndexShelf, Shelf
from ranker.retrieval.store import Store
from ranker.sources.walking import is_index
from ranker.sources.web import WebPage, open_url
from splitters.block import Unread
from splitters.links import is_url


class Collection:
    """Files as they are on disk, or an index. Threads share it."""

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
        self.is_files = index is None
        self.split = settings.split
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

    def unread(self, source: str | None) -> tuple[Unread, ...]:
        """Return what gave no text, in a document, folder or glob or anywhere. It waits for no other reader."""
        if self._reading.locked():
            return (Unread(None, "the documents are still being read, so what cannot be is not yet known"),)
        try:
            return self.readable().unread(Filter.of({"source": source} if source else {}))
        except InputError as error:
            return (Unread(None, str(error)),)


@contextlib.contextmanager
def _operators_fault() -> Iterator[None]:
    """If the collection no longer opens, no request is to blame, and the cause belongs in the log."""
    try:
        yield
    except InputError as error:
        raise StorageError(str(error)) from error


class Offer:
    """Making one checks the settings, and reads no document and no model. Threads share it."""

    def __init__(self, paths: Sequence[str], index: str | None, keywords: Mapping[str, Any]) -> None:
        ranker = Ranker.of({"provider": "local", **keywords})
        self.settings, provider = ranker.settings, ranker.settings.provider
        if provider.api_key is not None and not provider.sends:
            raise InputError("--apiKey is sent to a remote provider; to protect this server, pass --serverKey")
        self.ranker = ranker.shared()
        self.scorer = self.ranker.scorer()
        self.collection = Collection(paths, index, self.settings) if paths or index is not None else None
        #: Whether `rehearse` may be called. A service would charge for it.
        self.embeds = self.scorer.name in WITH_MODELS

    def warm_up(self) -> None:
        """Read and embed the files, and load the models. A service, which may charge for it, is not called."""
        files = self.collection.readable() if self.collection and self.collection.is_files else None
        if self.scorer.name in LOCAL:
            self.rehearse(["It is ready."])
        if files and self.embeds:
            self.rehearse(files)

    def rehearse(self, source: Store | list[str]) -> None:
        """Load the models and make the vectors that the first question would otherwise wait for."""
        least = {"top": 1, "shortlist": 1, "by": "block", "neighbours": 0, "log": None, "record": None}
        self.ranker.overridden(least).rehearsing().rank("Is it ready?", source)

    def claims_in(self, text: str) -> Text:
        """Return a client's text, ready to be checked by sentence. Each costs a reading, so its length is bounded."""
        if len(text) > (most := self.settings.rank.max_question_chars):
            raise InputError(f"the text has over {most} characters; send it in parts, or raise --maxQuestionChars")
        return Text(text, self.settings)


def fetch(url: str, settings: Settings) -> WebPage:
    """Return the page at a URL that a client named. Unlike the command, a server fetches none unless told to."""
    if not settings.read.allow_host:
        raise InputError("this server fetches no URL; have its operator start it with --allowHost HOST")
    return open_url(url, settings.split, settings.read)
