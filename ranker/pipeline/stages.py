"""One question's way through the stages, in their fixed order. Start here to follow a question to its ranking."""

import functools
import logging
from typing import TYPE_CHECKING

from ranker.base.ranking import Ranking
from ranker.pipeline.finding import begin_search, choose
from ranker.pipeline.options import Settings
from ranker.pipeline.scorer import Scorer
from ranker.pipeline.scoring import Scored, score_blocks, score_sentences
from ranker.pipeline.selection import select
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
        picks = choose(question, self.search, settings, scorer)
        self.blocks = score_blocks(question, picks, settings, scorer, self._embedder)

    @functools.cached_property
    def sentences(self) -> Scored:
        return score_sentences(self._question, self.blocks, self.settings, self.scorer, self._embedder)

    def scored(self, *, locating: bool) -> Scored:
        """Return the blocks or their sentences, with the scores that a caller gets."""
        scored, fitted = self.sentences if locating else self.blocks, self.scorer.calibration
        if fitted is None:
            return scored
        judgment = fitted.apply(scored.judgment, candidates=self.search.candidates, method=self.scorer.traits.method)
        return Scored(scored.picks, judgment)

    def ranking(self, *, locating: bool) -> Ranking:
        """Return the result, and add it to the log if there is one."""
        scored, scorer, search, options = self.scored(locating=locating), self.scorer, self.search, self.settings.rank
        hits, documents = select(self._question, scored, self._store, self.settings, judged=scorer.judge is not None)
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
            usage=scored.judgment.usage,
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
