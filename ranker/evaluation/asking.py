"""Ask labelled questions through the stages of a ranking, and keep what the measures need."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ranker.base.errors import InputError
from ranker.base.judgment import Scale, Usage
from ranker.calibration.cases import Origin, RankingCase, one_origin
from ranker.evaluation.questions import LabelledDocument, LabelledQuestion
from ranker.pipeline.options import Settings, View
from ranker.pipeline.ranker import Ranker
from ranker.pipeline.stages import Asked
from ranker.providers.spending import Estimate
from ranker.retrieval.memory import Corpus
from ranker.sources.reading import read_bytes, read_file, read_text
from splitters import sentences
from splitters.block import Block
from splitters.surrogates import without_surrogates


@dataclass(frozen=True, slots=True, kw_only=True)
class Trial:
    """What one question got. `blocks`, `scores` and `right` cover every scored unit, best first."""

    document: str
    question: LabelledQuestion
    origin: Origin
    scale: Scale
    answered: float | None
    blocks: tuple[Block, ...]
    scores: tuple[float, ...]
    right: tuple[bool, ...]
    #: How many of the document's units overlap the evidence, scored or not.
    right_in_all: int
    shortlisted: bool
    #: Whether `locate` put a right sentence first. None where it was not asked.
    sentence_right: bool | None
    best: Block | None
    #: The text of the first span of evidence.
    expected: str | None
    candidates: int
    usage: Usage

    @property
    def signal(self) -> float:
        """`answered`, or where there is none, the best score."""
        return max(self.scores, default=0.0) if self.answered is None else self.answered

    def to_case(self, top: int | None) -> RankingCase:
        """Return what a calibration is fitted on, with the best `top` units."""
        return RankingCase(
            origin=self.origin,
            document=self.document,
            question=self.question.question,
            relative=self.answered is None,
            score=self.signal,
            answerable=self.question.answerable,
            blocks=tuple(zip(self.scores[:top], self.right, strict=False)),
        )


def ask_questions(
    documents: Sequence[LabelledDocument],
    options: Mapping[str, Any],
    dry_run: Estimate | None = None,
    *,
    locating: bool = False,
    with_sentences: bool = True,
) -> Iterator[Trial]:
    """Yield a trial for each question, in order. `options` are those of `rank`.

    With `locating` the units are the sentences of `locate`. A document's own language holds unless `options` name one.
    """
    # Every scored unit is measured, however few a caller would be given.
    ranker = Ranker.of({**options, "top": 0}, dry_run, one_budget=True)
    view: View = "locate" if locating else "rank"
    ranker.scorer(view)
    for document in documents:
        for question in document.questions:
            ranker.settings.check_question(question.question)
    for document in documents:
        own = ranker.overridden(
            {"language": document.language} if document.language and "language" not in options else {}
        )
        corpus = _corpus(document, own.settings)
        for question in document.questions:
            asked = own.ask(question.question, corpus, view)
            yield _trial(document, question, corpus, asked, locating, with_sentences)


def origin_of(trials: Sequence[Trial]) -> Origin:
    """Return who scored the trials. One with no candidates never reached a model, and cannot say."""
    return one_origin([trial.origin for trial in trials if trial.candidates] or [trials[0].origin])


def _corpus(document: LabelledDocument, settings: Settings) -> Corpus:
    split, read = settings.split, settings.read
    if document.files:
        texts = ((name, document.text[start:end]) for name, (start, end) in document.files.items())
        as_utf8 = dataclasses.replace(read, encoding="utf-8")
        wholes = [read_bytes(without_surrogates(text).encode(), name, split, as_utf8) for name, text in texts]
    else:
        wholes = [read_file(document.path, split, read) if document.path else read_text(document.text, split, read)]
    if any(block.fields is not None for whole in wholes for block in whole.blocks):
        raise InputError(f"{document.id} holds blocks, in which evidence has no place; give the document's text")
    return Corpus(wholes, split, from_files=bool(document.path or document.files))


def _trial(
    document: LabelledDocument,
    labelled: LabelledQuestion,
    corpus: Corpus,
    asked: Asked,
    locating: bool,
    with_sentences: bool,
) -> Trial:
    def is_right(block: Block) -> bool:
        return labelled.is_answered_by(*document.span_of(block))

    settings, scored = asked.settings, asked.readings()
    located = asked.sentences if locating or (with_sentences and labelled.answerable) else None
    ranked, judgment = scored.best_first(), scored.judgment
    right_units = list(filter(is_right, corpus.blocks))
    if locating and settings.split.granularity != "sentence":
        language, segmenter = settings.split.language, settings.split.segmenter
        right_units = [s for b in right_units for s in sentences(b, language=language, segmenter=segmenter)]
    shortlisted = sorted(asked.blocks.picks, key=lambda pick: -pick.merit)[: settings.rank.shortlist or None]
    return Trial(
        document=document.id,
        question=labelled,
        origin=asked.origin(),
        scale=judgment.scale,
        answered=judgment.answered,
        blocks=tuple(reading.pick.block for reading in ranked),
        scores=tuple(reading.relevance for reading in ranked),
        right=tuple(is_right(reading.pick.block) for reading in ranked),
        right_in_all=sum(map(is_right, right_units)),
        shortlisted=any(is_right(pick.block) for pick in shortlisted),
        sentence_right=any(is_right(r.pick.block) for r in located.best_first()[:1]) if located else None,
        best=ranked[0].pick.block if ranked else None,
        expected=document.text[slice(*labelled.evidence[0])] if labelled.answerable else None,
        candidates=asked.search.candidates,
        usage=(located or asked.blocks).judgment.usage,
    )
