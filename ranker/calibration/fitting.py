"""Fit a calibration, measure it on held-out documents, and give the JSON that is both its report and its file."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from ranker.base.errors import InputError
from ranker.base.judgment import OUTCOMES
from ranker.calibration.artifact import FORMAT, VERSION
from ranker.calibration.cases import DecisionCase, LabelledState, RankingCase, VerdictCase, digest, one_origin
from ranker.calibration.curve import fit_curve
from ranker.calibration.head import Learner, comparison, vector_maker
from ranker.calibration.held_out import FOLDS, assign_folds, balanced_folds, held_out, report
from ranker.calibration.reliability import Floats, Places
from ranker.calibration.temperature import Scaling, fit_scaling, is_relative, log_scores, outcome_scores
from ranker.decisions.questions import Noul, as_text, outcomes

if TYPE_CHECKING:
    from ranker.models.embedder import Embedder

_log = logging.getLogger("ranker")

_LEAST_LABELS = 30
_LEAST_OF_A_CLASS = 5
_Json = dict[str, Any]


def check_labels(labels: Sequence[object], what: str, *, learning: bool = False) -> None:
    """Raise InputError if the labels are too few, or too alike, to fit anything on. A head needs fewer."""
    least, least_others = (FOLDS, 2) if learning else (_LEAST_LABELS, _LEAST_OF_A_CLASS)
    if len(labels) < least:
        raise InputError(
            f"too few labels for {what}: there are {len(labels)}, and a calibration needs at least "
            f"{least}; label more, ideally 300"
        )
    [(commonest, count)] = Counter(labels).most_common(1)
    if (others := len(labels) - count) < least_others:
        found = f"too few labels for {what} differ: all but {others}" if others else f"{what} has only one class: all"
        raise InputError(
            f"{found} of the {len(labels)} labels are {commonest}; add at least "
            f"{least_others - others} with another outcome"
        )


def check_answerable(answerable: Sequence[bool]) -> None:
    """Like `check_labels`, for whether each question is answered by its text."""
    check_labels(["answerable" if label else "unanswerable" for label in answerable], "`answered`")


def fit_rankings(cases: Sequence[RankingCase], precision: float) -> _Json:
    """Return a calibration of `answered`, and of block scores where blocks are labelled."""
    check_answerable([case.answerable for case in cases])
    opening = _opening("ranking", cases, precision)
    unit, groups = _groups([case.document for case in cases], [case.question for case in cases], "question")
    pairs = [(case.score, case.answerable) for case in cases]
    relative = cases[0].relative
    block_pairs = [pair for case in cases for pair in case.blocks or ()]
    block_groups = [group for case, group in zip(cases, groups, strict=True) for _ in case.blocks or ()]
    # Some rerankers' scores lie from 0 to 1. BM25's have no upper bound, whatever these happen to be.
    bounded = cases[0].origin.provider not in ("bm25", "hybrid") and all(0 <= s <= 1 for s, _ in pairs + block_pairs)
    readings = ("asinh" if relative and not bounded else "logit", "linear")

    def fit(labelled: Sequence[tuple[float, bool]], groups: Sequence[str]) -> _Json:
        scores, truth = np.array(labelled, dtype=float).T
        folds = assign_folds(groups)
        after = held_out(folds, lambda seen, unseen: fit_curve(scores[seen], truth[seen], readings)(scores[unseen]))
        raw = np.column_stack([-scores, scores])
        predicted = np.column_stack([1 - after, after])
        part = {"curve": asdict(fit_curve(scores, truth, readings)), "groups": len(set(groups))}
        measured = report(raw, predicted, truth.astype(np.intp), folds, precision, binary=True, relative=relative)
        return {**part, "positives": int(truth.sum()), **measured}

    parts = {"answered": fit(pairs, groups)}
    try:
        check_labels([right for _, right in block_pairs], "block scores")
        if len(set(block_groups)) > 1:
            parts["blocks"] = fit(block_pairs, block_groups)
    except InputError:
        _log.warning("too few blocks are marked right or wrong, so only `answered` is fitted and checked")
    return opening | {"passed": _passed(parts.values()), "heldOutBy": unit, "blocks": None} | parts


def fit_verdicts(cases: Sequence[VerdictCase], precision: float) -> _Json:
    """Return a scaling of the three probabilities of a verdict."""
    check_labels([case.outcome for case in cases], "verdicts")
    raw = np.array([[case.chances[outcome] for outcome in OUTCOMES] for case in cases])
    labels = np.array([OUTCOMES.index(case.outcome) for case in cases])
    unit, groups = _groups([case.document for case in cases], [case.claim for case in cases], "question")
    folds = assign_folds(groups)
    predicted = held_out(folds, lambda seen, unseen: fit_scaling(raw[seen], labels[seen])(raw[unseen]))
    part: _Json = {"scaling": asdict(fit_scaling(raw, labels)), "groups": len(set(groups))}
    part |= report(raw, predicted, labels, folds, precision, binary=False, relative=False)
    return _opening("verdict", cases, precision) | {"passed": _passed([part]), "heldOutBy": unit, "verdicts": part}


def fit_decisions(cases: Sequence[LabelledState], precision: float, embedder: "Embedder | None" = None) -> _Json:
    """Return a temperature for each question with enough labels. Cases that no option fits play no part.

    With an `embedder`, a question also gets a head on its vectors, if that does better on held-out cases. States that
    the provider has not answered come last, and serve the head alone.
    """
    by_question: dict[str, list[LabelledState]] = {}
    for case in cases:
        if case.outcome is not None:
            by_question.setdefault(digest(case.form), []).append(case)
    usable, refusals = [], []
    for group in sorted(by_question.values(), key=len, reverse=True) or [[]]:
        try:
            what = f"{as_text(group[0].question.instructions)!r:.60}" if group else "any question"
            check_labels([case.outcome for case in group], what, learning=embedder is not None)
            usable.append(group)
        except InputError as error:
            refusals.append(error)
    if not usable:
        raise refusals[0]
    if refusals:
        _log.warning("%d of %d questions are left out; %s", len(refusals), len(by_question), refusals[0])
    fitted = _opening("decision", [case for case in chain(*usable) if isinstance(case, DecisionCase)], precision)
    questions = [_fit_question(group, precision, embedder) for group in usable]
    if embedder and any("head" in part for part in questions):
        fitted["vectors"] = vector_maker(embedder)
    return fitted | {"passed": _passed(questions), "questions": questions}


def _fit_question(cases: Sequence[LabelledState], precision: float, embedder: "Embedder | None") -> _Json:
    question = cases[0].question
    answers = [case.answer for case in cases if isinstance(case, DecisionCase)]
    # Options may have been offered in different orders.
    names = list(outcomes(question))
    noul = isinstance(question, Noul)
    raw = np.array([[scores[name] for name in names] for scores in map(outcome_scores, answers)])
    logs = np.array([log_scores(answer, names) for answer in answers])
    every_label = np.array([names.index(str(case.outcome)) for case in cases])
    unit, groups = _groups([case.document for case in cases], [digest(case.state) for case in cases], "state")
    labels = every_label[: len(answers)]
    folds = assign_folds(groups[: len(answers)])
    # Only --learn comes this far with so few labels, which would make the provider's own numbers worse.
    too_few = len(cases) < _LEAST_LABELS

    def fit(logs: Floats, labels: Places) -> Scaling:
        if too_few:
            return Scaling(temperature=1.0)
        return Scaling.for_noul(logs, labels) if noul else Scaling.fitted(logs, labels)

    scaled = held_out(folds, lambda seen, unseen: fit(logs[seen], labels[seen])(logs[unseen]))
    part: _Json = {"question": cases[0].form, "scaling": asdict(fit(logs, labels))}
    part |= {"heldOutBy": unit, "groups": len(set(groups))}
    part |= report(raw, scaled, labels, folds, precision, binary=noul, relative=is_relative(answers[0]))
    if embedder:
        folds = assign_folds(groups) if unit == "document" else balanced_folds(groups, every_label)
        learner = Learner(embedder, cases, logs, folds)
        learned = learner.held_out()
        part["learning"] = comparison(names, every_label, raw, scaled, learned)
        if part["learning"]["kept"]:
            # The check asks whether the scores carry information, and they are now the head's.
            measured = report(learned, learned, every_label, folds, precision, binary=noul, relative=False)
            part |= measured | {"before": part["before"], "head": learner.head().to_dict()}
    if too_few:
        fault = f"{len(cases)} labels are too few to tell; it takes {_LEAST_LABELS}"
        part["check"] |= {"passed": False, "faults": [fault]}
    return part


def _opening(kind: str, cases: Sequence[RankingCase | VerdictCase | DecisionCase], precision: float) -> _Json:
    origin = one_origin(case.origin for case in cases)
    return {"format": FORMAT, "version": VERSION, "kind": kind, **origin.to_dict(), "targetPrecision": precision}


def _passed(parts: Iterable[_Json]) -> bool:
    return all(part["check"]["passed"] for part in parts)


def _groups(documents: Sequence[str | None], inputs: Sequence[str], unit: str) -> tuple[str, list[str]]:
    """Return what is held out together, and each case's group: its document, or failing that its input."""
    if len(set(documents) - {None}) > 1:
        return "document", [document or input for document, input in zip(documents, inputs, strict=True)]
    if len(set(inputs)) < 2:
        raise InputError(f"every label is for one {unit}, so nothing can be held out; label others too")
    if unit == "question":
        _log.warning("the labels name fewer than two documents, so the check says nothing about other documents")
    return unit, list(inputs)
