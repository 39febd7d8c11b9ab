"""Ask labelled questions through the stages of a ranking, and sum up how they fared."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import compress
from statistics import fmean
from typing import Any

from ranker.base.errors import InputError
from ranker.calibration.cases import RankingCase
from ranker.calibration.reliability import auroc
from ranker.evaluation import measures
from ranker.evaluation.questions import LabelledDocument, LabelledQuestion
from ranker.evaluation.reports import Run, excerpt, mean, report, resampling_groups, score_figures
from ranker.pipeline.options import Settings, View
from ranker.pipeline.ranker import Ranker
from ranker.pipeline.stages import Asked
from ranker.providers.spending import Estimate
from ranker.retrieval.memory import Corpus
from ranker.sources.reading import read_bytes, read_file, read_text
from splitters import sentences
from splitters.block import Block
from splitters.surrogates import without_surrogates


class Trial:
    """What one question got. `blocks`, `scores` and `right` cover every scored unit, best first."""

    def __init__(
        self,
        document: LabelledDocument,
        question: LabelledQuestion,
        asked: Asked,
        units: Sequence[Block],
        locates: bool,
    ) -> None:
        def is_right(block: Block) -> bool:
            return question.is_answered_by(*document.span_of(block))

        scored = asked.readings()
        last = asked.sentences if locates else asked.blocks
        ranked = scored.best_first()
        shortlist = sorted(asked.blocks.picks, key=lambda pick: -pick.merit)
        self.document = document.id
        self.question = question
        self.candidates = asked.search.candidates
        self.run = Run(asked.origin(), last.judgment.usage, scored.judgment.scale, bool(self.candidates))
        self.answered = scored.judgment.answered
        self.blocks = tuple(reading.pick.block for reading in ranked)
        self.scores = tuple(reading.relevance for reading in ranked)
        self.right = tuple(map(is_right, self.blocks))
        #: `answered`, or where there is none, the best score.
        self.signal = max(self.scores, default=0.0) if self.answered is None else self.answered
        #: How many of the document's units overlap the evidence, scored or not.
        self.right_in_all = sum(map(is_right, units))
        self.shortlisted = any(is_right(pick.block) for pick in shortlist[: asked.settings.rank.shortlist or None])
        #: Whether `locate` was asked, and put a right sentence first.
        self.sentence_right = locates and any(is_right(reading.pick.block) for reading in last.best_first()[:1])
        #: The text of the first span of evidence.
        self.expected = document.text[slice(*question.evidence[0])] if question.answerable else None

    def to_case(self, top: int | None) -> RankingCase:
        """Return what a calibration is fitted on, with the best `top` units."""
        return RankingCase(
            origin=self.run.origin,
            document=self.document,
            question=self.question.question,
            relative=self.answered is None,
            score=self.signal,
            answerable=self.question.answerable,
            blocks=tuple(zip(self.scores[:top], self.right, strict=False)),
        )


_MEASURES: dict[str, Callable[[Trial], float]] = {
    "hit@1": lambda trial: measures.success(trial.right, 1),
    "hit@5": lambda trial: measures.success(trial.right, 5),
    "mrr": lambda trial: measures.reciprocal_rank(trial.right),
    "map": lambda trial: measures.average_precision(trial.right, [1] * trial.right_in_all),
    "shortlistRecall": lambda trial: trial.shortlisted,
    "sentenceHit@1": lambda trial: trial.sentence_right,
}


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
    for question in (question for document in documents for question in document.questions):
        ranker.settings.check_question(question.question)
    for document in documents:
        has_language = document.language and "language" not in options
        own = ranker.overridden({"language": document.language} if has_language else {})
        corpus = _corpus(document, own.settings)
        split = own.settings.split
        for question in document.questions:
            units = [block for block in corpus.blocks if question.is_answered_by(*document.span_of(block))]
            if locating and split.granularity != "sentence":
                units = [s for b in units for s in sentences(b, language=split.language, segmenter=split.segmenter)]
            locates = locating or (with_sentences and question.answerable)
            yield Trial(document, question, own.ask(question.question, corpus, view), units, locates)


def question_report(trials: Sequence[Trial], *, top: int | None = 5, misses: int = 5) -> dict[str, Any]:
    """Return the JSON of `ranker eval`. Block scores are those of each question's best `top` units."""
    documents = [trial.document for trial in trials]
    labels = [trial.question.answerable for trial in trials]
    groups = resampling_groups(documents)
    relative = any(trial.run.scale == "relative" for trial in trials)
    answerable = list(compress(trials, labels))
    their_groups = list(compress(groups, labels))
    figures = {
        "documents": len(set(documents)),
        "questions": len(trials),
        "answerable": len(answerable),
        "resampledBy": "document" if groups == documents else "question",
        "ranking": {name: mean(their_groups, list(map(measure, answerable))) for name, measure in _MEASURES.items()},
        "answered": score_figures(groups, [trial.signal for trial in trials], labels, relative=relative),
        "blocks": score_figures(
            [group for group, trial in zip(groups, trials, strict=True) for _ in trial.scores[:top]],
            [score for trial in trials for score in trial.scores[:top]],
            [right for trial in trials for right in trial.right[:top]],
            relative=relative,
        ),
        "byKind": {kind: _kind(kind, trials) for kind in sorted({t.question.kind for t in trials if t.question.kind})},
        "misses": {name: list(map(_miss, found[:misses])) for name, found in _worst(trials).items()},
    }
    return report("ranking", [trial.run for trial in trials], figures)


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


def _kind(kind: str, trials: Sequence[Trial]) -> dict[str, Any]:
    own = [trial for trial in trials if trial.question.kind == kind]
    answerable = [t for t in own if t.question.answerable]
    classes = {t.question.answerable for t in own}
    # A kind often has one class, as near misses do, and is then set against all of the other.
    compared = own + [trial for trial in trials if trial.question.answerable not in classes]
    return {
        "questions": len(own),
        "answerable": len(answerable),
        **{name: fmean(map(measure, answerable)) if answerable else None for name, measure in _MEASURES.items()},
        "meanAnswered": None if own[0].answered is None else fmean(trial.signal for trial in own),
        "auroc": auroc([trial.signal for trial in compared], [trial.question.answerable for trial in compared]),
    }


def _worst(trials: Sequence[Trial]) -> dict[str, list[Trial]]:
    surest = sorted(trials, key=lambda trial: -trial.signal)
    wrong = [trial for trial in surest if trial.question.answerable and not any(trial.right[:1])]
    judged = [trial for trial in surest if trial.answered is not None]
    return {
        "wrongBlock": sorted(wrong, key=_MEASURES["mrr"]),
        "falselyAnswered": [trial for trial in judged if trial.signal >= 0.5 and not trial.question.answerable],
        "falselyUnanswered": [trial for trial in judged[::-1] if trial.signal < 0.5 and trial.question.answerable],
    }


def _miss(trial: Trial) -> dict[str, Any]:
    got = (
        {"id": block.id, "source": block.source, "line": block.line, "score": score, "text": excerpt(block.text)}
        for block, score in zip(trial.blocks, trial.scores, strict=True)
    )
    return {
        "id": trial.question.id,
        "document": trial.document,
        "question": trial.question.question,
        "answered": trial.answered,
        "rank": measures.first_right(trial.right),
        "expected": excerpt(trial.expected),
        "got": next(got, None),
    }
