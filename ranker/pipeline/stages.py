"""One question's way through the stages, in their fixed order. Start here to follow a question to its result."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING

import splitters
from ranker.base.errors import InputError
from ranker.base.judgment import Chances, Judgment, Usage
from ranker.base.ranking import Hit, Ranking
from ranker.base.verdict import Verdict, likeliest
from ranker.pipeline.inquiry import Inquiry, Parents, Reading, Readings
from ranker.pipeline.options import Settings, View
from ranker.pipeline.scorer import Scorer
from ranker.pipeline.selection import select
from ranker.pipeline.spans import Extractor
from ranker.pipeline.verdicts import deciding_first, evidence, grounds
from ranker.providers.traits import Traits
from ranker.retrieval.shortlist import Demand, Pick, document_of, unjudged
from ranker.retrieval.store import Store
from splitters.block import Block
from splitters.links import linked

if TYPE_CHECKING:
    from ranker.calibration.cases import Origin

_SILENCE: Chances = {"yes": 0.0, "no": 0.0, "unstated": 1.0}
# As many as are shown as a document's evidence by default. No option changes it, so none changes an `answered`.
_DOCUMENT_BLOCKS = 3


class Asked(Inquiry):
    """A question whose passages have been read. Its sentences are read when first needed, and nothing twice."""

    def __init__(self, question: str, store: Store, settings: Settings, scorer: Scorer, view: View) -> None:
        super().__init__(question, store, settings, scorer)
        self._view = view
        self.blocks = self.read(self.choose())

    @functools.cached_property
    def sentences(self) -> Readings:
        """The sentences of the best few blocks. `answered` stays that of the blocks."""
        if self.settings.split.granularity == "sentence" or not self.blocks.picks:
            return self.blocks
        first = self.blocks.judgment
        picks, second = self._sentences_of(self.blocks.best_first()[: self.settings.rank.locate_blocks])
        spent = dataclasses.replace(first, windows=first.windows + second.windows, usage=first.usage + second.usage)
        return Readings(picks, dataclasses.replace(spent, scores=second.scores, chances=second.chances))

    @functools.cached_property
    def extractor(self) -> Extractor:
        return Extractor(self.question, self.settings)

    def with_span(self, hit: Hit) -> Hit:
        """Return a hit with the shortest words that answer, where the provider gives them."""
        return self.extractor.with_span(hit)

    def readings(self) -> Readings:
        """Return the view's blocks or sentences, with the numbers that a caller gets."""
        picks, judgment = self.sentences if self._view == "locate" else self.blocks
        return Readings(picks, self.calibrated(judgment))

    def calibrated(self, judgment: Judgment) -> Judgment:
        """Return a judgment of this question with the numbers that a caller gets."""
        if (fitted := self.scorer.calibration) is None:
            return judgment
        return fitted.apply(judgment, candidates=self.search.candidates, method=self.scorer.traits.method)

    def verdict(self) -> Verdict:
        """Return what the passages that were read say of the claim."""
        readings = self.readings()
        link_base = self.settings.rank.link_base
        chances = readings.judgment.together or _SILENCE
        verdict, ranked = likeliest(chances), readings.best_first()
        ordered, conflict = deciding_first(ranked, verdict)
        deciding = [] if verdict == "unstated" else ordered[: 1 + conflict]
        sentence, usage = self._deciding_sentence(deciding[0]) if deciding else (None, Usage())
        hits, _ = select(self.question, ordered, self.store, self.settings, judged=True)
        return Verdict(
            **self.provenance(readings.judgment),
            claim=str(self.question),
            verdict=verdict,
            probabilities=chances,
            conflict=conflict,
            blocks=evidence(hits, ordered, verdict),
            rests_on=tuple(linked(block, link_base) for block in grounds(deciding, ranked, self.store)),
            sentence=sentence and linked(sentence, link_base),
            usage=readings.judgment.usage + usage,
        )

    def ranking(self, *, order_only: bool = False) -> Ranking:
        """Return the result, and add it to any log. With `order_only` there is no span, nor documents' `answered`."""
        scored = self.readings()
        options = self.settings.rank
        judged = self.scorer.judge is not None
        judgment = scored.judgment
        usage = scored.judgment.usage
        if options.threshold is not None and judgment.scale == "relative":
            raise InputError(
                f"--threshold cannot apply to the relative scores that {self.scorer.model} gave; use --top"
            )
        hits, documents = select(self.question, scored.best_first(), self.store, self.settings, judged=judged)
        if hits and self._view == "locate" and not order_only:
            hits = (self.with_span(hits[0]), *hits[1:])
            if documents:
                documents = (dataclasses.replace(documents[0], blocks=hits[: len(documents[0].blocks)]), *documents[1:])
        if documents and not order_only:
            alone = [(document, self.calibrated(self._by_itself(document.source))) for document in documents]
            documents = tuple(dataclasses.replace(document, answered=own.answered) for document, own in alone)
            usage = sum((own.usage for _, own in alone), usage)
        ranking = Ranking(
            **self.provenance(judgment),
            **self.extent(),
            answered=judgment.answered,
            blocks=hits,
            documents=documents,
            judged=len(self.blocks.picks) if judged else 0,
            windows=judgment.windows,
            usage=usage,
        )
        if options.log is not None:
            from ranker.calibration.log import append_ranking

            append_ranking(options.log, ranking, self.origin(), judgment)
        return ranking

    def origin(self) -> "Origin":
        """Return who gave the scores, as a log or a calibration records it."""
        from ranker.calibration.cases import Origin

        return Origin(
            provider=self.scorer.name,
            model=self.blocks.judgment.model or self.scorer.model,
            requested_model=self.scorer.model,
            revision=self.blocks.judgment.revision,
            granularity=self.settings.unit(self._view),
            method=self.scorer.traits.method,
        )

    def _split(self, block: Block) -> list[Block]:
        split = self.settings.split
        return splitters.sentences(block, language=split.language, segmenter=split.segmenter)

    def _sentences_of(self, readings: Sequence[Reading]) -> Readings:
        # A table takes a sentence's score for the chance that it is right, so its block's rivals must count.
        share = self.blocks.judgment.best_share
        parents: Parents = {(pick.block.source, pick.block.id): share * score for pick, score, _ in readings}
        blocks = sorted((reading.pick.block for reading in readings), key=lambda b: (b.source or "", b.line, b.start))
        inner = self.among([sentence for block in blocks for sentence in self._split(block)])
        if self.scorer.judge:
            return inner.read(inner.choose(), parents)
        picks, judgment = inner.read(unjudged(inner.search, Demand(None), inner.stretch))
        return Readings(picks, dataclasses.replace(judgment, scores=_shares(picks, parents)))

    def _deciding_sentence(self, reading: Reading) -> tuple[Block, Usage]:
        """Return the best sentence of a block. A service is not paid for it, so there shared words choose."""
        block = reading.pick.block
        own = [block] if block.sentence is not None else self._split(block)
        if len(own) < 2:
            return own[0] if own else block, Usage()
        asked = self.by(self.scorer if self.scorer.name == "local" else Scorer(None, Traits()))
        asked.embedder = None
        read = asked._sentences_of([reading])
        return next((one.pick.block for one in read.best_first()), own[0]), read.judgment.usage

    def _by_itself(self, source: str | None) -> Judgment:
        """Return a judgment of one document's best blocks, with only the usage that it added.

        A local judge's scores fall when another document has a better block, so it reads these again by themselves.
        A service is not paid twice: its score for the best block stands for the document.
        """
        ranked = self.blocks.best_first()
        whole = self.blocks.judgment
        traits = self.scorer.traits
        own = [reading for reading in ranked if document_of(reading.pick.block) == source][:_DOCUMENT_BLOCKS]
        picks, scores = [reading.pick for reading in own], [reading.relevance for reading in own]
        judgment = dataclasses.replace(whole, scores=scores, windows=0, usage=Usage())
        if whole.answered is None or own[0] is ranked[0]:
            return judgment
        answered = scores[0]
        usage = Usage()
        texts = sorted(block.context for block in self.as_read(picks))
        if traits.scores_compete or texts in map(sorted, traits.shortlists.get(self.question, ())):
            alone = self.read(picks).judgment
            answered = alone.answered or 0.0
            usage = alone.usage
        # A part cannot be likelier to answer than the whole.
        return dataclasses.replace(judgment, answered=min(answered, whole.answered), usage=usage)


def _shares(sentences: Sequence[Pick], parents: Parents) -> list[float]:
    # Term weights from a handful of sentences are too poor to overrule those from the whole text,
    # so a block's best sentence gets the block's score, and the others their share of it.
    best = {(pick.block.source, pick.block.block): pick.merit for pick in sorted(sentences, key=lambda p: p.merit)}

    def share(pick: Pick) -> float:
        whole, top = (scores[pick.block.source, pick.block.block] for scores in (parents, best))
        # A cosine may be 0 or less.
        return whole * (pick.merit / top) if min(whole, top) > 0 else whole + pick.merit - top

    return list(map(share, sentences))
