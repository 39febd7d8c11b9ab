"""Hold each request over HTTP to the operator's limits."""

import dataclasses
import functools
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ranker.base.errors import InputError
from ranker.base.findings import Findings
from ranker.base.ranking import Ranking
from ranker.base.support import Support
from ranker.base.verdict import Verdict
from ranker.decisions.decision import Decision
from ranker.pipeline.claims import check_claim
from ranker.pipeline.options import RANKING_ONLY, RankOptions, Settings
from ranker.pipeline.ranker import Ranker
from ranker.retrieval.filters import Filter
from ranker.retrieval.memory import Corpus
from ranker.retrieval.store import Store
from ranker.server.options import ServerOptions
from ranker.server.refusals import too_large
from ranker.serving.offer import Offer, fetch
from ranker.sources.json_text import dumps
from ranker.sources.loading import load
from ranker.sources.options import ReadOptions
from ranker.tables.columns import Column
from ranker.tables.filling import Table
from splitters.block import Block, Document


@dataclasses.dataclass(frozen=True, slots=True)
class Address:
    """A URL that a request wants fetched."""

    url: str


#: Text, the caller's own blocks, or where to fetch the text.
Given = str | Sequence[Any] | Address

# Every block repeats its headings and metadata, so a small body can ask for a vast reply.
_REPLY_TO_BODY = 16
# More than the evidence that a document gets by default, which is all that a bound needs.
_BLOCKS_A_DOCUMENT = 5
_PIECES_A_BLOCK, _QUICK_BLOCKS = 10, 5000


class Service(Offer):
    """Answers requests with the operator's settings. Making one checks them and loads no model. Threads share it."""

    def __init__(self, options: ServerOptions, keywords: Mapping[str, Any], paths: Sequence[str] = ()) -> None:
        # A text is bounded by its body, whereas a file may unpack to any size. `settings` are those for files.
        most = max(ReadOptions().max_document_bytes, options.file_bytes)
        defaults = {"shortlist": min(RankOptions().shortlist, options.max_judged), "max_document_bytes": most}
        super().__init__(paths, options.index, {**defaults, **keywords})
        self._ranker = self._ranker.overridden({"max_document_bytes": keywords.get("max_document_bytes", 2**62)})
        self.options, self.most_reply_bytes = options, _REPLY_TO_BODY * options.max_body_bytes

    @functools.cached_property
    def gives_verdicts(self) -> bool:
        """Whether the provider can weigh a claim, or only order blocks."""
        try:
            self._ranker.scorer("check")
        except InputError:
            return False
        return True

    @functools.cached_property
    def models(self) -> dict[str, str]:
        """The name of each model that answers, and what it is used for."""
        ranks = self.scorer.model or self.scorer.name
        try:
            decides = self._ranker.answerer().decider.model
        except InputError:
            decides = None
        if decides == ranks:
            return {ranks: "Answers typed questions, and ranks."}
        return ({decides: "Answers typed questions."} if decides else {}) | {ranks: "Ranks."}

    def check_offered(self, provider: str | None, model: str | None) -> None:
        """Refuse a request that names a provider or a model other than the operator's."""
        if provider not in (None, self.scorer.name):
            raise InputError(f"this server offers only the provider {self.scorer.name}; leave provider out")
        if model not in (None, self.scorer.model, os.fspath(self._ranker.settings.provider.model or "") or None):
            raise InputError("this server offers only the model that /v1/info names; leave model out")

    def split(self, given: Given, options: Mapping[str, Any]) -> Document:
        """Return the blocks of what a request brought."""
        document = self._read(given, self._ranker.overridden(options).settings)
        self._check_reply(document.blocks)
        return document

    def rank(
        self,
        question: str,
        given: Given | Store | None,
        options: Mapping[str, Any],
        *,
        locating: bool = False,
        wordings: Sequence[str] = (),
    ) -> Ranking:
        """Rank what a request brought or, if it brought nothing, the collection."""
        ranker = self._ranker.overridden(options)
        ranker.settings.check_question(question)
        ranker, store = self._searched(ranker, given)
        ranking = (ranker.locate if locating else ranker.rank)(question, store, wordings=wordings)
        self._check_reply(block for hit in ranking.blocks for block in hit.passage)
        return ranking

    def find(
        self, question: str, given: Given | Store | None, options: Mapping[str, Any], wordings: Sequence[str] = ()
    ) -> Findings:
        """Return every block that answers, of the first `max_judged` that are read."""
        ranker, most = self._ranker.finding_with(options), self.options.max_blocks
        ranker.settings.check_question(question)
        # Each hit's neighbours are fetched before the hits can be counted.
        if (passage := 1 + 2 * ranker.settings.rank.neighbours) > 1 and passage * self.options.max_judged > most:
            raise too_large("the blocks to return", most, "--maxBlocks", "lower neighbours")
        found = ranker.sweep(question, self._store(ranker, given), wordings, most_read=self.options.max_judged)
        self._check_reply(block for hit in found.blocks for block in hit.passage)
        return found

    def check(self, claim: str, given: Given | Store | None, options: Mapping[str, Any]) -> Verdict:
        """Check a claim against what a request brought or, if it brought nothing, the collection."""
        ranker = self._ranker.overridden({**options, **RANKING_ONLY})
        check_claim(claim, ranker.settings)
        ranker, store = self._searched(ranker, given)
        verdict = ranker.check(claim, store)
        self._check_reply(block for hit in verdict.blocks for block in hit.passage)
        return verdict

    def check_each(self, text: str, given: Given | Store | None, options: Mapping[str, Any]) -> Support:
        """Check every sentence of a text, as `check` does one claim."""
        claims, most = self.claims_in(text), self.options.max_judged
        if sum(len(statement.parts) for statement in claims.statements) > most:
            raise too_large("the text's claims", most, "--maxJudged", "send it in parts")
        support = claims.checked(*self._searched(self._ranker.overridden({**options, **RANKING_ONLY}), given))
        self._check_reply(b for claim in support.claims for hit in claim.verdict.blocks for b in hit.passage)
        return support

    def row(self, column: Column, store: Store) -> dict[str, Any]:
        """Return the row of `ranker table` with one column, for the document in `store`."""
        ranker, _ = self._searched(self._ranker.overridden({**RANKING_ONLY, "top": 2, "neighbours": 0}), store)
        return Table(ranker, [column]).row("", store)

    def _searched(self, ranker: Ranker, given: Given | Store | None) -> tuple[Ranker, Store]:
        """Return what is to be searched, and the ranker held to this server's limits."""
        ranker = ranker.over(store := self._store(ranker, given))
        return ranker.overridden({"shortlist": self._bounded_shortlist(store, ranker.settings.rank)}), store

    def _store(self, ranker: Ranker, given: Given | Store | None) -> Store:
        if isinstance(given, Store):
            return given
        if given is not None:
            # Nothing of a request is written to disk, so its vectors stay in memory.
            return Corpus([self._read(given, ranker.settings)], ranker.settings.split, from_files=False)
        if self.collection is None:
            raise InputError("there is nothing to search, and this server has no index; give text or blocks")
        return self.collection.store()

    def decide(self, state: Any, questions: Mapping[str, Any]) -> Decision:
        """Answer typed questions. The calibration applies if it was fitted on every one of them."""
        return self._ranker.decide(state, questions, explain=False)

    def _read(self, given: Given, settings: Settings) -> Document:
        most = self.options.max_blocks
        refusal = too_large("the blocks", most, "--maxBlocks", "send less text, or ask for larger blocks")
        if isinstance(given, str):
            self.check_pieces(given, settings)
        elif not isinstance(given, Address) and len(given) > most:
            raise refusal
        if isinstance(given, Address):
            document = self._fetched(given.url, settings)
        else:
            [document] = load(given, settings.split, settings.read)
        if len(document.blocks) + len(document.skipped) > most:
            raise refusal
        return document

    def _fetched(self, url: str, settings: Settings) -> Document:
        try:
            page = fetch(url, settings.overridden({"max_document_bytes": self.options.max_body_bytes}))
            if not page.format.is_binary:
                self.check_pieces(page.fetched.data.decode("latin-1"), settings)
            return page.document()
        except InputError as error:
            raise InputError(str(error).replace("--maxDocumentBytes", "--maxBodyBytes")) from error

    def check_pieces(self, text: str, settings: Settings) -> None:
        """Blocks can be counted only by splitting, which takes seconds for a text of very many short pieces."""
        pieces = max(*map(text.count, "\n\r<"), len(text) // settings.split.max_block_chars)
        if pieces > (most := _PIECES_A_BLOCK * max(self.options.max_blocks, _QUICK_BLOCKS)):
            raise too_large("the text's lines, tags or cuts", most, "--maxBlocks", "send less text")

    def _bounded_shortlist(self, store: Store, asked: RankOptions) -> int:
        """Return the shortlist, or refuse a request for which a judge or the reply would get too many blocks."""
        limits = self.options

        def candidates() -> int:
            return store.count(Filter.of(asked.conditions))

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
        return asked.shortlist

    def _check_reply(self, blocks: Iterable[Block]) -> None:
        most, size = self.most_reply_bytes, 0
        for block in blocks:
            size += len(block.text) + len(block.context)
            size += sum(len(dumps(dict(values))) for values in (block.metadata, block.fields) if values)
            if size > most:
                raise too_large("the reply's bytes", most, "--maxBodyBytes", "ask for fewer blocks")
