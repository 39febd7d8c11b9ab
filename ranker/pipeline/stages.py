"""One question's way through the stages, in their fixed order. Start here to follow a question to its ranking."""

import dataclasses
import functools
import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ranker.base.judgment import Judgment
from ranker.base.ranking import Ranking
from ranker.pipeline.by_document import judgment_of
from ranker.pipeline.finding import begin_search, choose
from ranker.pipeline.options import Settings
from ranker.pipeline.scorer import Scorer
from ranker.pipeline.scoring import Scored, score_blocks, score_sentences
from ranker.pipeline.selection import select
from ranker.retrieval.shortlist import Pick
from ranker.retrieval.store import Store

if TYPE_CHECKING:
    from ranker.calibration.cases import Origin

_log = logging.getLogger("ranker")


class Asked:
    """A question whose blocks are scored. Its sentences are scored when first needed, and no block twice."""

    def __init__(self, question: str, store: Store, settings: Settings, scorer: Scorer) -> None:
        self._question, self._store, self.settings, self.scorer = question, store, settings, scorer
        self.search, self._embedder = begin_search(question, store, settings, scorer)
        if settings.rank.conditions and not self.search.candidates:
            _log.warning("no block passes --where, so nothing was searched; check its names and values")
        picks = choose(question, self.search, settings, scorer, self._embedder)
        self.blocks = score_blocks(question, picks, settings, scorer, self._embedder)

    @functools.cached_property
    def sentences(self) -> Scored:
        return score_sentences(self._question, self.blocks, self.settings, self.scorer, self._embedder)

    def scored(self, *, locating: bool) -> Scored:
        """Return the blocks or their sentences, with the scores that a caller gets."""
        scored = self.sentences if locating else self.blocks
        return Scored(scored.picks, self._calibrated(scored.judgment))

    def ranking(self, *, locating: bool, order_only: bool = False) -> Ranking:
        """Return the result, and add it to the log if there is one. With `order_only`, documents get no `answered`."""
        scored, scorer, search, options = self.scored(locating=locating), self.scorer, self.search, self.settings.rank
        hits, documents = select(self._question, scored, self._store, self.settings, judged=scorer.judge is not None)
        usage = scored.judgment.usage
        if documents and not order_only:
            alone = [self._judgment_of(document.source) for document in documents]
            documents = tuple(
                dataclasses.replace(d, answered=j.answered) for d, j in zip(documents, alone, strict=True)
            )
            usage = sum((judgment.usage for judgment in alone), usage)
        # A caller's own block is never left out without saying which.
        listing = options.explain or any(span.start is None for span in search.skipped_spans)
        ranking = Ranking(
            provider=scorer.name,
            model=scored.judgment.model or scorer.model,
            revision=scored.judgment.revision,
            scale=scored.judgment.scale,
            question=self._question,
            answered=scored.judgment.answered,
            blocks=hits,
            documents=documents,
            candidates=search.candidates,
            judged=len(self.blocks.picks) if scorer.judge else 0,
            skipped=search.skipped,
            skipped_spans=tuple(search.skipped_spans) if listing else None,
            windows=scored.judgment.windows,
            usage=usage,
        )
        if options.log is not None:
            from ranker.calibration.log import append_ranking

            append_ranking(options.log, ranking, self.origin(locating=locating), scored.judgment)
        return ranking

    def origin(self, *, locating: bool) -> "Origin":
        """Return who gave the scores, as a log or a calibration records it."""
        from ranker.calibration.cases import Origin

        judgment = self.blocks.judgment
        return Origin(
            provider=self.scorer.name,
            model=judgment.model or self.scorer.model,
            requested_model=self.scorer.model,
            revision=judgment.revision,
            granularity=self.settings.unit(locating=locating),
            method=self.scorer.traits.method,
        )

    def _judgment_of(self, source: str | None) -> Judgment:
        def score(picks: Sequence[Pick]) -> Scored:
            return score_blocks(self._question, picks, self.settings, self.scorer, self._embedder)

        traits, limit = self.scorer.traits, self.settings.split.max_block_chars
        return self._calibrated(judgment_of(source, self._question, self.blocks, traits, limit, score))

    def _calibrated(self, judgment: Judgment) -> Judgment:
        if (fitted := self.scorer.calibration) is None:
            return judgment
        return fitted.apply(judgment, candidates=self.search.candidates, method=self.scorer.traits.method)
