"""One question's way through the stages, in their fixed order. Start here to follow a question to its result."""

import dataclasses
import functools
import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

import splitters
from ranker.base.errors import InputError
from ranker.base.judgment import Chances, Judgment, Usage
from ranker.base.ranking import Hit, Ranking
from ranker.base.verdict import Verdict, likeliest
from ranker.pipeline.by_document import judgment_of
from ranker.pipeline.finding import begin_search, choose
from ranker.pipeline.options import Settings, View
from ranker.pipeline.readings import Reading, Readings, read_blocks, read_sentences
from ranker.pipeline.scorer import Scorer
from ranker.pipeline.selection import select
from ranker.pipeline.spans import Extractor
from ranker.pipeline.verdicts import deciding_first, evidence, grounds
from ranker.providers.traits import Traits
from ranker.retrieval.filters import Filter
from ranker.retrieval.shortlist import Pick
from ranker.retrieval.store import Store
from splitters.block import Block
from splitters.links import linked

if TYPE_CHECKING:
    from ranker.calibration.cases import Origin

_SILENCE: Chances = {"yes": 0.0, "no": 0.0, "unstated": 1.0}

_log = logging.getLogger("ranker")


class Asked:
    """A question whose passages have been read. Its sentences are read when first needed, and nothing twice."""

    def __init__(self, question: str, store: Store, settings: Settings, scorer: Scorer, view: View) -> None:
        self._view = view
        self._question, self._store, self.settings, self.scorer = question, store, settings, scorer
        self.search, self._embedder = begin_search(question, store, settings, scorer)
        self.unread = store.unread(Filter.of(settings.rank.conditions))
        if settings.rank.conditions and not self.search.candidates:
            _log.warning("no block passes --where, so nothing was searched; check its names and values")
        picks = choose(question, self.search, settings, scorer, self._embedder)
        self.blocks = read_blocks(question, picks, settings, scorer, self._embedder)

    @functools.cached_property
    def sentences(self) -> Readings:
        return read_sentences(self._question, self.blocks, self.settings, self.scorer, self._embedder)

    @functools.cached_property
    def extractor(self) -> Extractor:
        return Extractor(self._question, self.settings)

    def with_span(self, hit: Hit) -> Hit:
        """Return a hit with the shortest words that answer, where the provider gives them."""
        return self.extractor.with_span(hit)

    def readings(self) -> Readings:
        """Return the view's blocks or sentences, with the numbers that a caller gets."""
        read = self.sentences if self._view == "locate" else self.blocks
        return Readings(read.picks, self.calibrated(read.judgment))

    def verdict(self) -> Verdict:
        """Return what the passages that were read say of the claim."""
        readings, scorer, link_base = self.readings(), self.scorer, self.settings.rank.link_base
        judgment = readings.judgment
        chances = judgment.together or _SILENCE
        verdict, ranked = likeliest(chances), readings.best_first()
        ordered, conflict = deciding_first(ranked, verdict)
        deciding = [] if verdict == "unstated" else ordered[: 1 + conflict]
        sentence, usage = self._deciding_sentence(deciding[0]) if deciding else (None, Usage())
        hits, _ = select(self._question, ordered, self._store, self.settings, judged=True)
        return Verdict(
            provider=scorer.name,
            model=judgment.model or scorer.model,
            revision=judgment.revision,
            scale=judgment.scale,
            claim=str(self._question),
            verdict=verdict,
            probabilities=chances,
            conflict=conflict,
            blocks=evidence(hits, ordered, verdict),
            rests_on=tuple(linked(block, link_base) for block in grounds(deciding, ranked, self._store)),
            sentence=sentence and linked(sentence, link_base),
            usage=judgment.usage + usage,
            unread=self.unread,
        )

    def ranking(self, *, order_only: bool = False) -> Ranking:
        """Return the result, and add it to any log. With `order_only` there is no span, nor documents' `answered`."""
        scored, scorer, search, options = self.readings(), self.scorer, self.search, self.settings.rank
        judged = scorer.judge is not None
        if options.threshold is not None and scored.judgment.scale == "relative":
            raise InputError(f"--threshold cannot apply to the relative scores that {scorer.model} gave; use --top")
        hits, documents = select(self._question, scored.best_first(), self._store, self.settings, judged=judged)
        usage = scored.judgment.usage
        if hits and self._view == "locate" and not order_only:
            hits = (self.with_span(hits[0]), *hits[1:])
            if documents:
                documents = (dataclasses.replace(documents[0], blocks=hits[: len(documents[0].blocks)]), *documents[1:])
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
            question=str(self._question),
            answered=scored.judgment.answered,
            blocks=hits,
            documents=documents,
            candidates=search.candidates,
            judged=len(self.blocks.picks) if scorer.judge else 0,
            skipped=search.skipped,
            skipped_spans=tuple(search.skipped_spans) if listing else None,
            windows=scored.judgment.windows,
            usage=usage,
            unread=self.unread,
        )
        if options.log is not None:
            from ranker.calibration.log import append_ranking

            append_ranking(options.log, ranking, self.origin(), scored.judgment)
        return ranking

    def origin(self) -> "Origin":
        """Return who gave the scores, as a log or a calibration records it."""
        from ranker.calibration.cases import Origin

        judgment = self.blocks.judgment
        return Origin(
            provider=self.scorer.name,
            model=judgment.model or self.scorer.model,
            requested_model=self.scorer.model,
            revision=judgment.revision,
            granularity=self.settings.unit(self._view),
            method=self.scorer.traits.method,
        )

    def _deciding_sentence(self, reading: Reading) -> tuple[Block, Usage]:
        """Return the best sentence of a block. A service is not paid for it, so there shared words choose."""
        block, split = reading.pick.block, self.settings.split
        own = splitters.sentences(block, language=split.language, segmenter=split.segmenter)
        if block.sentence is not None or len(own) < 2:
            return own[0] if own and block.sentence is None else block, Usage()
        alone = Readings([reading.pick], Judgment(scores=[reading.relevance], answered=None, scale="relative"))
        scorer = self.scorer if self.scorer.name == "local" else Scorer(None, Traits())
        read = read_sentences(self._question, alone, self.settings, scorer, None)
        return next((one.pick.block for one in read.best_first()), own[0]), read.judgment.usage

    def _judgment_of(self, source: str | None) -> Judgment:
        def score(picks: Sequence[Pick]) -> Readings:
            return read_blocks(self._question, picks, self.settings, self.scorer, self._embedder)

        traits, limit = self.scorer.traits, self.settings.split.max_block_chars
        return self.calibrated(judgment_of(source, self._question, self.blocks, traits, limit, score))

    def calibrated(self, judgment: Judgment) -> Judgment:
        """Return a judgment of this question with the numbers that a caller gets."""
        if (fitted := self.scorer.calibration) is None:
            return judgment
        return fitted.apply(judgment, candidates=self.search.candidates, method=self.scorer.traits.method)
