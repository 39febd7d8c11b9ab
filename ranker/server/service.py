"""Hold each request over HTTP to the operator's limits."""

import contextlib
import functools
import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ranker.base.errors import InputError
from ranker.base.findings import Findings
from ranker.base.json_values import dumps
from ranker.base.ranking import Hit, Ranking
from ranker.base.verdict import Verdict
from ranker.pipeline.options import RANKING_ONLY, RankOptions, Settings, View
from ranker.pipeline.ranker import Ranker
from ranker.retrieval.filters import Filter
from ranker.retrieval.store import Store
from ranker.server.metrics import Progress
from ranker.server.options import Limit, ServerOptions
from ranker.serving.offer import Offer
from ranker.sources.options import ReadOptions
from splitters.block import Block

#: For a client that lists the blocks in its own way, whatever the operator's defaults are.
PLAIN_BLOCKS = {"by": "block", "neighbours": 0, "budget": None, "threshold": None, "explain": False}

# Every block repeats its headings and metadata, so a small body can ask for a vast reply.
_REPLY_TO_BODY = 16
# More than the evidence that a document gets by default, which is all that a bound needs.
_BLOCKS_A_DOCUMENT = 5
_PIECES_A_BLOCK, _QUICK_BLOCKS = 10, 5000


class Service(Offer):
    """Answers requests with the operator's settings. Making one checks them and loads no model. Threads share it."""

    def __init__(self, options: ServerOptions, keywords: Mapping[str, Any], paths: Sequence[str] = ()) -> None:
        self.options = options
        self.progress = Progress()
        self.is_ready = False
        self.body_limit = Limit(options.max_body_bytes, "--maxBodyBytes")
        self.reply_limit = Limit(_REPLY_TO_BODY * options.max_body_bytes, "--maxBodyBytes")
        # A PDF is many times the size of its text.
        self.file_limit = Limit(options.max_file_bytes or 8 * options.max_body_bytes, "--maxFileBytes")
        self.block_limit = Limit(options.max_blocks, "--maxBlocks")
        self.judged_limit = Limit(options.max_judged, "--maxJudged")
        # A text is bounded by its body, whereas a file may unpack to any size. `settings` are those for files.
        most = max(ReadOptions().max_document_bytes, self.file_limit.most)
        defaults = {"shortlist": min(RankOptions().shortlist, options.max_judged), "max_document_bytes": most}
        super().__init__(paths, options.index, {**defaults, **keywords})
        self.ranker = self.ranker.overridden({"max_document_bytes": keywords.get("max_document_bytes", 2**62)})

    def warm_up(self) -> None:
        with self.progress.followed():
            super().warm_up()
        self.is_ready = True
        logging.getLogger("ranker").info("ready")

    @functools.cached_property
    def gives_verdicts(self) -> bool:
        """Whether the provider can weigh a claim, or only order blocks."""
        with contextlib.suppress(InputError):
            return self.ranker.scorer("check") is not None
        return False

    def rank(
        self, question: str, store: Store, options: Mapping[str, Any], view: View = "rank", wordings: Sequence[str] = ()
    ) -> Ranking:
        """Return the best blocks, or for the view `locate` their sentences."""
        ranking = self.bounded(store, options).ask(question, store, view, wordings).ranking()
        self.check_hits(ranking.blocks)
        return ranking

    def find(
        self, question: str, store: Store, options: Mapping[str, Any] = {}, wordings: Sequence[str] = ()
    ) -> Findings:
        """Return every block that answers, of the first `max_judged` that are read."""
        ranker = self.ranker.finding_with(options)
        most = self.options.max_judged
        # Each hit's neighbours are fetched before the hits can be counted.
        if neighbours := ranker.settings.rank.neighbours:
            self.block_limit.check((1 + 2 * neighbours) * most, "the blocks to return", "lower neighbours")
        found = ranker.sweep(question, store, wordings, most_read=most)
        self.check_hits(found.blocks)
        return found

    def check(self, claim: str, store: Store, options: Mapping[str, Any]) -> Verdict:
        """Return the verdict on a claim."""
        verdict = self.bounded(store, {**options, **RANKING_ONLY}).check(claim, store)
        self.check_hits(verdict.blocks)
        return verdict

    def bounded(self, store: Store, options: Mapping[str, Any]) -> Ranker:
        """Return the ranker for a request, or refuse one for which a judge or the reply would get too many blocks."""
        ranker = self.ranker.overridden(options).over(store)
        asked = ranker.settings.rank
        shortlist = ranker.settings.rank.shortlist
        candidates = functools.cache(lambda: store.count(Filter.of(asked.conditions)))
        hits = asked.most_hits or asked.budget or candidates()
        passage = 1 + 2 * asked.neighbours
        if asked.by == "document":
            hits *= asked.per_source or _BLOCKS_A_DOCUMENT
        if self.scorer.judge:
            if not 0 < shortlist <= self.judged_limit.most:
                self.judged_limit.check(candidates(), "the blocks to judge", "lower shortlist")
                # This also bounds the sentences that `locate` goes on to judge.
                shortlist = self.judged_limit.most
            hits = min(hits, shortlist)
        if hits * passage > self.block_limit.most:
            returned = min(hits, candidates()) * min(passage, candidates())
            self.block_limit.check(returned, "the blocks to return", "lower top or neighbours")
        return ranker.overridden({"shortlist": shortlist})

    def check_pieces(self, text: str, settings: Settings) -> None:
        """Blocks can be counted only by splitting, which takes seconds for a text of very many short pieces."""
        pieces = max(*map(text.count, "\n\r<"), len(text) // settings.split.max_block_chars)
        limit = Limit(_PIECES_A_BLOCK * max(self.options.max_blocks, _QUICK_BLOCKS), "--maxBlocks")
        limit.check(pieces, "the text's lines, tags or cuts", "send less text")

    def check_hits(self, hits: Iterable[Hit]) -> None:
        """Refuse to reply with hits that are too large, with their neighbours."""
        self.check_reply(block for hit in hits for block in hit.passage)

    def check_reply(self, blocks: Iterable[Block]) -> None:
        """Refuse to reply with blocks that are too large together."""
        size = 0
        for block in blocks:
            size += len(block.text) + len(block.context)
            size += sum(len(dumps(dict(values))) for values in (block.metadata, block.fields) if values)
            self.reply_limit.check(size, "the reply's bytes", "ask for fewer blocks")
