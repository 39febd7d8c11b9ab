"""The routes of our own: those that mirror the commands, and those that tell of the server."""

import os
from importlib.metadata import version
from typing import Annotated, Any

from pydantic import Field, WithJsonSchema

from ranker.base.errors import InputError
from ranker.base.findings import Findings
from ranker.base.ranking import Ranking
from ranker.base.verdict import Verdict
from ranker.base.wordings import MOST_WORDINGS
from ranker.pipeline.claims import check_claim
from ranker.pipeline.options import RANKING_ONLY, Settings
from ranker.retrieval.memory import Corpus
from ranker.retrieval.store import Store
from ranker.server.fields import RANK_FIELDS, SPLIT_FIELDS, Body, with_options
from ranker.server.service import Service
from ranker.serving.access import Refusal
from ranker.serving.offer import fetch
from ranker.sources.loading import load
from splitters.block import Document

_WITH_TEXT = {"type": "object", "required": ["text"], "properties": {"text": {"type": "string"}}}
# The library checks each block, and says which is wrong.
_GivenBlock = Annotated[Any, WithJsonSchema({"anyOf": [{"type": "string"}, _WITH_TEXT]})]
VERSION = version("noulrank")


# A misspelt option must not pass for its default.
class _Input(Body, extra="forbid"):
    text: str | None = Field(None, description="Markdown, HTML or plain text; never a path", examples=["No dogs."])
    blocks: list[_GivenBlock] | None = Field(None, description="your own blocks, in place of text")
    url: str | None = Field(None, description="a page to fetch, in place of text, if the operator allows its host")

    @property
    def options(self) -> dict[str, Any]:
        return {name: value for name, value in self if name in RANK_FIELDS and value is not None}

    def document(self, service: Service, settings: Settings) -> Document | None:
        """Return what the request brought, if anything, in blocks."""
        if sum(given is not None for given in (self.text, self.blocks, self.url)) > 1:
            raise InputError("text, blocks and url cannot be combined; give one of them")
        remedy = "send less text, or ask for larger blocks"
        service.block_limit.check(len(self.blocks or ()), "the blocks", remedy)
        service.check_pieces(self.text or "", settings)
        given = self.blocks if self.text is None else self.text
        if self.url is not None:
            document = _fetched(service, self.url, settings)
        elif given is not None:
            [document] = load(given, settings.split, settings.read)
        else:
            return None
        service.block_limit.check(len(document.blocks) + len(document.skipped), "the blocks", remedy)
        return document


class _Asking(_Input):
    provider: str | None = Field(None, description="refuse the request unless this is the server's provider")
    model: str | None = Field(None, description="refuse the request unless this is the server's model")

    def store(self, service: Service) -> Store:
        """Return what the request brought or, if it brought nothing, the collection."""
        settings = service.ranker.settings.overridden(self.options)
        if self.provider not in (None, service.scorer.name):
            raise InputError(f"this server offers only the provider {service.scorer.name}; leave provider out")
        if self.model not in (None, service.scorer.model, os.fspath(settings.provider.model or "") or None):
            raise InputError("this server offers only the model that /v1/info names; leave model out")
        if document := self.document(service, settings):
            # Nothing of a request is written to disk, so its vectors stay in memory.
            return Corpus([document], settings.split, from_files=False)
        if service.collection is None:
            raise InputError("there is nothing to search, and this server has no index; give text or blocks")
        return service.collection.store()


class SplitRequest(with_options(_Input, *SPLIT_FIELDS)):  # type: ignore[misc]
    """Text or blocks, and how to split them. An option that is absent or null takes the operator's setting."""


class RankRequest(with_options(_Asking, *RANK_FIELDS)):  # type: ignore[misc]
    """A question over text, blocks or, with neither, the server's index."""

    question: str = Field(description="what you want to know", examples=["Can I bring a dog?"])
    wordings: list[str] | None = Field(None, max_length=MOST_WORDINGS, description="other ways to put the question")

    def store(self, service: Service) -> Any:
        # Nothing is fetched or split for a question that cannot be asked.
        service.settings.check_question(self.question)
        return super().store(service)


class CheckRequest(with_options(_Asking, *(name for name in RANK_FIELDS if name not in RANKING_ONLY))):  # type: ignore[misc]
    """A claim about text, blocks or, with neither, the server's index."""

    claim: str = Field(description="a statement, or a yes/no question", examples=["Dogs cost extra."])
    each: bool | None = Field(None, description="the claim is a whole text: check every sentence of it")


def rank(service: Service, body: RankRequest) -> Ranking:
    """Find the blocks that answer a question."""
    return service.rank(body.question, body.store(service), body.options, "rank", body.wordings or ())


def locate(service: Service, body: RankRequest) -> Ranking:
    """Find the sentences that answer a question."""
    return service.rank(body.question, body.store(service), body.options, "locate", body.wordings or ())


def find(service: Service, body: RankRequest) -> Findings:
    """Find every block that answers."""
    return service.find(body.question, body.store(service), body.options, body.wordings or ())


def check(service: Service, body: CheckRequest) -> Verdict | dict[str, Any]:
    """Say whether the text confirms a claim. With `each`, the reply has a verdict for each of its `claims`."""
    if not body.each:
        check_claim(body.claim, service.settings)
        return service.check(body.claim, body.store(service), body.options)
    claims = service.claims_in(body.claim)
    count = sum(len(statement.parts) for statement in claims.statements)
    service.judged_limit.check(count, "the text's claims", "send it in parts")
    store = body.store(service)
    support = claims.checked(service.bounded(store, body.options | RANKING_ONLY), store)
    service.check_hits(hit for claim in support.claims for hit in claim.verdict.blocks)
    return support.to_dict()


def split(service: Service, body: SplitRequest) -> dict[str, Any]:
    """Split text into `blocks`, which are the lines of `ranker split`, and say what was `skipped`."""
    if not (document := body.document(service, service.ranker.settings.overridden(body.options))):
        raise InputError("there is nothing to split; give text or blocks")
    service.check_reply(document.blocks)
    rows = [block.to_row() for block in document.blocks]
    spans = [span.to_dict() for span in document.skipped]
    unread = {"unread": [one.to_dict() for one in document.unread]} if document.unread else {}
    return {"blocks": rows, "skipped": len(spans), "skippedSpans": spans, **unread}


def info(service: Service) -> dict[str, Any]:
    """Show the provider and the limits."""
    limits = {limit.flag[2:]: limit.most for limit in (service.body_limit, service.block_limit, service.judged_limit)}
    scorer = service.scorer
    has_index = service.collection is not None
    return {"version": VERSION, "provider": scorer.name, "model": scorer.model, "index": has_index, **limits}


def health(service: Service) -> dict[str, str]:
    """Say that the server is up."""
    return {"status": "ok"}


def ready(service: Service) -> dict[str, str]:
    """Say whether the models are loaded."""
    if not service.is_ready:
        raise Refusal(503, "the models are still loading; wait", {"Retry-After": "1"})
    return health(service)


def _fetched(service: Service, url: str, settings: Settings) -> Document:
    try:
        page = fetch(url, settings.overridden({"max_document_bytes": service.options.max_body_bytes}))
        if not page.format.is_binary:
            service.check_pieces(page.fetched.data.decode("latin-1"), settings)
        return page.document()
    except InputError as error:
        raise InputError(str(error).replace("--maxDocumentBytes", "--maxBodyBytes")) from error
