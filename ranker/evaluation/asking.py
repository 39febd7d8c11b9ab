"""Ask labelled questions through the stages of a ranking, and keep what the measures need."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ranker.base.errors import InputError
from ranker.base.judgment import Scale, Usage
from ranker.calibration.cases import Origin, RankingCase, one_origin
from ranker.evaluation.questions import LabelledDocument, LabelledQuestion
from ranker.pipeline.checks import Scorer, check_question, open_scorer, unit
from ranker.pipeline.options import Settings
from ranker.pipeline.scoring import Scored, score_blocks, score_sentences, search
from ranker.providers.spending import rehearsal
from ranker.retrieval.memory import Corpus
from ranker.sources.reading import read_file, read_text
from splitters import sentences
from splitters.block import Block


@dataclass(frozen=True, slots=True, kw_only=True)
class Trial:
    """What one question got. `scores` and `right` cover every scored unit, best first."""

    document: str
    question: LabelledQuestion
    origin: Origin
    scale: Scale
    answered: float | None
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
    *,
    locating: bool = False,
    with_sentences: bool = True,
) -> Iterator[Trial]:
    """Yield a trial for each question, in order. `options` are those of `rank`.

    With `locating` the units are the sentences of `locate`. A document's own language holds unless `options` name one.
    """
    settings = Settings.from_keywords(options)
    # One scorer for all, so that a token budget covers the whole run.
    scorer = open_scorer(settings, locating=locating)
    for document in documents:
        for question in document.questions:
            check_question(question.question, settings)
    for document in documents:
        own = Settings.from_keywords({"language": document.language or settings.split.language, **options})
        corpus = _corpus(document, own)
        for question in document.questions:
            yield _trial(document, question, corpus, own, scorer, locating, with_sentences)


def origin_of(trials: Sequence[Trial]) -> Origin:
    """Return who scored the trials. One with no candidates never reached a model, and cannot say."""
    return one_origin([trial.origin for trial in trials if trial.candidates] or [trials[0].origin])


def _corpus(document: LabelledDocument, settings: Settings) -> Corpus:
    split, read = settings.split, settings.read
    whole = read_file(document.path, split, read) if document.path else read_text(document.text, split, read)
    if any(block.fields is not None for block in whole.blocks):
        raise InputError(f"{document.id} holds blocks, in which evidence has no place; give the document's text")
    return Corpus([whole], split)


def _trial(
    document: LabelledDocument,
    labelled: LabelledQuestion,
    corpus: Corpus,
    settings: Settings,
    scorer: Scorer,
    locating: bool,
    with_sentences: bool,
) -> Trial:
    def is_right(block: Block) -> bool:
        return labelled.is_answered_by(block.start, block.end)

    # The stages are called one by one, since `rank` and then `locate` would judge every block twice.
    question, judge = labelled.question, scorer.judge
    found = search(question, corpus, settings, judge)
    blocks = score_blocks(question, found, settings, judge)
    located: Scored | None = None
    if locating or (with_sentences and labelled.answerable):
        located = score_sentences(question, blocks, settings, judge)
    scored = located if located and locating else blocks
    if scorer.calibration and rehearsal() is None:
        calibrated = scorer.calibration.apply(scored.judgment, candidates=found.candidates)
        scored = dataclasses.replace(scored, judgment=calibrated)
    ranked, judgment = scored.best_first(), scored.judgment
    right_units = list(filter(is_right, corpus.blocks))
    if locating and settings.split.granularity != "sentence":
        language, segmenter = settings.split.language, settings.split.segmenter
        right_units = [s for b in right_units for s in sentences(b, language=language, segmenter=segmenter)]
    return Trial(
        document=document.id,
        question=labelled,
        origin=Origin(
            provider=scorer.name,
            model=judgment.model or scorer.model,
            requested_model=scorer.model,
            revision=judgment.revision,
            granularity=unit(settings, locating),
        ),
        scale=judgment.scale,
        answered=judgment.answered,
        scores=tuple(score for _, score in ranked),
        right=tuple(is_right(match.block) for match, _ in ranked),
        right_in_all=sum(map(is_right, right_units)),
        shortlisted=any(is_right(match.block) for match in blocks.matches[: settings.rank.shortlist or None]),
        sentence_right=any(is_right(match.block) for match, _ in located.best_first()[:1]) if located else None,
        best=ranked[0][0].block if ranked else None,
        expected=document.text[slice(*labelled.evidence[0])] if labelled.answerable else None,
        candidates=found.candidates,
        usage=(located or blocks).judgment.usage,
    )
