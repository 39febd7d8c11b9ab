"""Sum up the trials of a question set."""

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

from ranker.base.judgment import SCALES, Usage
from ranker.calibration.reliability import auroc
from ranker.evaluation import measures
from ranker.evaluation.asking import Trial, origin_of
from ranker.evaluation.intervals import mean, resampling_groups, score_figures

_SHOWN_CHARS = 300

_MEASURES: dict[str, Callable[[Trial], float]] = {
    "hit@1": lambda trial: measures.success(trial.right, 1),
    "hit@5": lambda trial: measures.success(trial.right, 5),
    "mrr": lambda trial: measures.reciprocal_rank(trial.right),
    "map": lambda trial: measures.average_precision(trial.right, [1] * trial.right_in_all),
    "shortlistRecall": lambda trial: float(trial.shortlisted),
    "sentenceHit@1": lambda trial: float(bool(trial.sentence_right)),
}


def question_report(trials: Sequence[Trial], *, top: int | None = 5, misses: int = 5) -> dict[str, Any]:
    """Return the JSON of `ranker eval`. Block scores are those of each question's best `top` units."""
    scale = min((trial.scale for trial in trials), key=SCALES.index)
    groups, relative = resampling_groups([trial.document for trial in trials]), scale == "relative"
    answerable = [trial for trial in trials if trial.question.answerable]
    their_groups = [group for group, trial in zip(groups, trials, strict=True) if trial.question.answerable]
    labels = [trial.question.answerable for trial in trials]
    return {
        "kind": "ranking",
        **origin_of(trials).to_dict(),
        "scale": scale,
        "documents": len({trial.document for trial in trials}),
        "questions": len(trials),
        "answerable": len(answerable),
        "resampledBy": "document" if groups == [trial.document for trial in trials] else "question",
        "ranking": {name: mean(their_groups, list(map(measure, answerable))) for name, measure in _MEASURES.items()},
        "answered": score_figures(groups, [trial.signal for trial in trials], labels, relative=relative),
        "blocks": score_figures(
            [group for group, trial in zip(groups, trials, strict=True) for _ in trial.scores[:top]],
            [score for trial in trials for score in trial.scores[:top]],
            [right for trial in trials for right in trial.right[:top]],
            relative=relative,
        ),
        "byKind": {kind: _kind(kind, trials) for kind in sorted({t.question.kind for t in trials if t.question.kind})},
        "misses": _misses(trials, misses),
        "usage": sum((trial.usage for trial in trials), Usage()).to_dict(),
    }


def excerpt(text: str | None) -> str | None:
    """Return the start of a text, enough to recognise it by."""
    return text if text is None or len(text) <= _SHOWN_CHARS else text[:_SHOWN_CHARS] + "…"


def _kind(kind: str, trials: Sequence[Trial]) -> dict[str, Any]:
    own = [trial for trial in trials if trial.question.kind == kind]
    answerable = [trial for trial in own if trial.question.answerable]
    compared = own
    if len(answerable) in (0, len(own)):
        # A kind often has one class, as near misses do, and is then set against all of the other.
        compared = own + [trial for trial in trials if trial.question.answerable != bool(answerable)]
    return {
        "questions": len(own),
        "answerable": len(answerable),
        **{name: fmean(map(measure, answerable)) if answerable else None for name, measure in _MEASURES.items()},
        "meanAnswered": None if own[0].answered is None else fmean(trial.signal for trial in own),
        "auroc": auroc([trial.signal for trial in compared], [trial.question.answerable for trial in compared]),
    }


def _misses(trials: Sequence[Trial], count: int) -> dict[str, list[dict[str, Any]]]:
    surest = sorted(trials, key=lambda trial: -trial.signal)
    wrong = [trial for trial in surest if trial.question.answerable and not any(trial.right[:1])]
    judged = [trial for trial in surest if trial.answered is not None]
    worst = {
        "wrongBlock": sorted(wrong, key=_MEASURES["mrr"]),
        "falselyAnswered": [trial for trial in judged if trial.signal >= 0.5 and not trial.question.answerable],
        "falselyUnanswered": [trial for trial in judged[::-1] if trial.signal < 0.5 and trial.question.answerable],
    }
    return {name: list(map(_miss, found[:count])) for name, found in worst.items()}


def _miss(trial: Trial) -> dict[str, Any]:
    best = trial.best
    return {
        "id": trial.question.id,
        "document": trial.document,
        "question": trial.question.question,
        "answered": trial.answered,
        "rank": measures.first_right(trial.right),
        "expected": excerpt(trial.expected),
        "got": best
        and {
            "id": best.id,
            "source": best.source,
            "line": best.line,
            "score": trial.scores[0],
            "text": excerpt(best.text),
        },
    }
