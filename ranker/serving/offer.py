"""What an operator offers, over either protocol: one ranker, perhaps a collection, and pages from allowed hosts."""

from collections.abc import Mapping, Sequence
from typing import Any

from ranker.base.errors import InputError
from ranker.pipeline.grounding.checking import Text
from ranker.pipeline.options import Settings
from ranker.pipeline.ranker import Ranker
from ranker.providers.catalog import LOCAL, WITH_MODELS
from ranker.retrieval.store import Store
from ranker.serving.collection import Collection
from ranker.sources.web import WebPage, open_url

_UNRECORDED = {"log": None, "record": None}


class Offer:
    """Making one checks the settings, and reads no document and no model. Threads share it."""

    def __init__(self, paths: Sequence[str], index: str | None, keywords: Mapping[str, Any]) -> None:
        ranker = Ranker.of({"provider": "local", **keywords})
        self.settings, provider = ranker.settings, ranker.settings.provider
        if provider.api_key is not None and not provider.sends:
            raise InputError("--apiKey is sent to a remote provider; to protect this server, pass --serverKey")
        self._ranker = ranker.shared()
        self.scorer = self._ranker.scorer()
        self.collection = Collection(paths, index, self.settings) if paths or index is not None else None
        #: Whether `embed` may be called. A service would charge for it.
        self.embeds = self.scorer.name in WITH_MODELS

    def warm_up(self) -> None:
        """Read and embed the files, and load the models. A service, which may charge for it, is not called."""
        files = self.collection.readable() if self.collection and self.collection.is_files else None
        if self.scorer.name in LOCAL:
            self._ranker.overridden(_UNRECORDED).rehearsing().rank("Is it ready?", ["It is ready."])
        if files and self.embeds:
            self.embed(files)

    def embed(self, store: Store) -> None:
        """Make the vectors that the first question would otherwise wait for."""
        least = {"top": 1, "shortlist": 1, "by": "block", "neighbours": 0}
        self._ranker.overridden(_UNRECORDED | least).rehearsing().rank("Is it ready?", store)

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
