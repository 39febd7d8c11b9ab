"""What the operator offers: one provider, default options, perhaps an index, and limits on each request."""

import contextlib
import dataclasses
import functools
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ranker.base.errors import InputError, StorageError
from ranker.base.ranking import Ranking
from ranker.calibration.artifact import load as load_calibration
from ranker.decisions.decision import Decision
from ranker.decisions.questions import read_questions
from ranker.pipeline.checks import check_question, open_scorer, unit, with_split_of
from ranker.pipeline.decide import decide
from ranker.pipeline.options import RankOptions, Settings
from ranker.pipeline.rank import answer
from ranker.providers.catalog import LOCAL, REMOTE, open_decider
from ranker.providers.options import ProviderOptions
from ranker.retrieval.memory import Corpus
from ranker.retrieval.store import Collection
from ranker.server.options import ServerOptions
from ranker.server.refusals import too_large
from ranker.sources.json_text import dumps
from ranker.sources.loading import load
from splitters.block import Block, Document

#: Text or the caller's own blocks.
Given = str | Sequence[Any]

# Every block repeats its headings and metadata, so a small body can ask for a vast reply.
_REPLY_TO_BODY = 16
# More than the evidence that a document gets by default, which is all that a bound needs.
_BLOCKS_A_DOCUMENT = 5
_PIECES_A_BLOCK, _QUICK_BLOCKS = 10, 5000


class Service:
    """Answers requests with the operator's settings. Making one checks them and loads no model. Threads share it."""

    def __init__(self, options: ServerOptions, keywords: Mapping[str, Any]) -> None:
        self.options = options
        shortlist = min(RankOptions().shortlist, options.max_judged)
        self._keywords = {"provider": "local", "shortlist": shortlist, "max_document_bytes": 2**62, **keywords}
        path = self._keywords.pop("calibration", None)
        self._calibration = None if path is None else load_calibration(path)
        settings = self._settings({})
        if settings.provider.api_key is not None and settings.provider.provider not in REMOTE:
            raise InputError("--apiKey is sent to a remote provider; to protect this server, pass --serverKey")
        fitted = self._calibration
        if fitted and fitted.questions:
            decider = open_decider(settings.provider)
            fitted.check_questions(provider=decider.name, model=decider.model, questions={})
        elif fitted:
            judged = open_scorer(self._settings({"threshold": None}), locating=False)
            fitted.check_ranking(provider=judged.name, model=judged.model, granularity=fitted.origin.granularity or "")
        self.scorer = open_scorer(self._calibrated(settings, locating=False), locating=False)
        self.index: Collection | None = None
        if options.index is not None:
            from ranker.retrieval.index import Index

            self.index = Index(options.index)
            with_split_of(self.index, settings)

    @functools.cached_property
    def models(self) -> dict[str, str]:
        """The name of each model that answers, and what it is used for."""
        ranks = self.scorer.model or self.scorer.name
        try:
            decides = open_decider(self._settings({"record": None}).provider).model
        except InputError:
            decides = None
        if decides == ranks:
            return {ranks: "Answers typed questions, and ranks."}
        return ({decides: "Answers typed questions."} if decides else {}) | {ranks: "Ranks."}

    def warm_up(self) -> None:
        """Load the models that ranking needs. A service, which may charge for it, is not called."""
        if self.scorer.name in LOCAL:
            self.rank("Is it ready?", ["It is ready."], {"log": None, "record": None})

    def check_offered(self, provider: str | None, model: str | None) -> None:
        """Refuse a request that names a provider or a model other than the operator's."""
        if provider not in (None, self.scorer.name):
            raise InputError(f"this server offers only the provider {self.scorer.name}; leave provider out")
        if model not in (None, self.scorer.model, os.fspath(self._keywords.get("model") or "") or None):
            raise InputError("this server offers only the model that /v1/info names; leave model out")

    def split(self, given: Given, options: Mapping[str, Any]) -> Document:
        """Return the blocks of what a request brought."""
        document = self._read(given, self._settings(options))
        self._check_reply(document.blocks)
        return document

    def rank(
        self, question: str, given: Given | None, options: Mapping[str, Any], *, locating: bool = False
    ) -> Ranking:
        """Rank what a request brought or, if it brought nothing, the index."""
        settings = self._settings(options)
        check_question(question, settings)
        if given is not None:
            collection: Collection = Corpus([self._read(given, settings)], settings.split)
        elif self.index is not None:
            collection, settings = self.index, with_split_of(_opened(self.index), settings)
        else:
            raise InputError("there is nothing to search, and this server has no index; give text or blocks")
        settings = self._calibrated(self._bounded(question, collection, settings), locating=locating)
        ranking = answer(question, collection, settings, locating=locating)
        self._check_reply(block for hit in ranking.blocks for block in hit.passage)
        return ranking

    def decide(self, state: Any, questions: Mapping[str, Any]) -> Decision:
        """Answer typed questions. The calibration applies if it was fitted on every one of them."""
        names = {field.name for field in dataclasses.fields(ProviderOptions)} | {"language", "log"}
        options = {name: value for name, value in self._keywords.items() if name in names}
        if fitted := self._calibration:
            with contextlib.suppress(InputError):
                fitted.check_questions(provider=fitted.origin.provider, model=None, questions=read_questions(questions))
                options["calibration"] = fitted.name
        return decide(state, questions, **options)

    def _settings(self, options: Mapping[str, Any]) -> Settings:
        return Settings.from_keywords({**self._keywords, **options})

    def _calibrated(self, settings: Settings, *, locating: bool) -> Settings:
        """Add the calibration if it was fitted on this unit. Other requests keep the provider's own scale."""
        fitted = self._calibration
        if fitted is None or fitted.questions or fitted.origin.granularity != unit(settings, locating):
            return settings
        return dataclasses.replace(settings, rank=dataclasses.replace(settings.rank, calibration=fitted.name))

    def _read(self, given: Given, settings: Settings) -> Document:
        most = self.options.max_blocks
        refusal = too_large("the blocks", most, "--maxBlocks", "send less text, or ask for larger blocks")
        if isinstance(given, str):
            # Blocks can be counted only by splitting, which takes seconds for a text of very many short pieces.
            pieces = max(*map(given.count, "\n\r<"), len(given) // settings.split.max_block_chars)
            if pieces > (most_pieces := _PIECES_A_BLOCK * max(most, _QUICK_BLOCKS)):
                raise too_large("the text's lines, tags or cuts", most_pieces, "--maxBlocks", "send less text")
        elif len(given) > most:
            raise refusal
        [document] = load(given, settings.split, settings.read)
        if len(document.blocks) + len(document.skipped) > most:
            raise refusal
        return document

    def _bounded(self, question: str, collection: Collection, settings: Settings) -> Settings:
        """Return settings under which neither a judge nor the reply gets more blocks than the operator allows."""
        asked, limits = settings.rank, self.options

        def candidates() -> int:
            return collection.search(question, limit=1, spare=False, where=asked.conditions).candidates

        hits = asked.most_hits or asked.budget or candidates()
        if asked.by == "document":
            hits *= asked.per_source or _BLOCKS_A_DOCUMENT
        if self.scorer.judge:
            if not 0 < asked.shortlist <= limits.max_judged:
                if candidates() > limits.max_judged:
                    raise too_large("the blocks to judge", limits.max_judged, "--maxJudged", "lower shortlist")
                # This also bounds the sentences that `locate` goes on to judge.
                asked = dataclasses.replace(asked, shortlist=limits.max_judged)
            hits = min(hits, asked.shortlist)
        passage = 1 + 2 * asked.neighbours
        if hits * passage > limits.max_blocks:
            count = candidates()
            if min(hits, count) * min(passage, count) > limits.max_blocks:
                raise too_large("the blocks to return", limits.max_blocks, "--maxBlocks", "lower top or neighbours")
        return dataclasses.replace(settings, rank=asked)

    def _check_reply(self, blocks: Iterable[Block]) -> None:
        most, size = _REPLY_TO_BODY * self.options.max_body_bytes, 0
        for block in blocks:
            size += len(block.text) + len(block.context)
            size += sum(len(dumps(dict(values))) for values in (block.metadata, block.fields) if values)
            if size > most:
                raise too_large("the reply's bytes", most, "--maxBodyBytes", "ask for fewer blocks")


def _opened(index: Collection) -> Collection:
    """Return the index if it still opens. That it does not is the operator's fault, and not the request's."""
    try:
        _ = index.split_options
    except InputError as error:
        raise StorageError(str(error)) from error
    return index
