"""Fit a calibration, measure it on held-out documents, and give the JSON that is both its report and its file."""

import dataclasses
import logging
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ranker.base.errors import InputError
from ranker.base.judgment import OUTCOMES
from ranker.calibration.artifact import FORMAT, VERSION, VERSION_WITHOUT_HEADS
from ranker.calibration.cases import DecisionCase, Origin, RankingCase, digest, one_origin, question_form
from ranker.calibration.curve import fit_curve
from ranker.calibration.held_out import FOLDS, Mask, Places, assign_folds, check, held_out, suggest_threshold
from ranker.calibration.reliability import Floats, auroc, brier, ece, reliability_table
from ranker.calibration.temperature import Scaling, fit_noul, fit_temperature, is_relative, log_scores, outcome_scores
from ranker.calibration.verdicts import VerdictCase, fit_scaling
from ranker.decisions.questions import Noul, as_text

if TYPE_CHECKING:
    from ranker.models.embedder import Embedder

_log = logging.getLogger("ranker")

_LEAST_LABELS = 30
_LEAST_OF_A_CLASS = 5
_MOST_CONFUSIONS = 10


def check_labels(labels: Sequence[object], what: str, *, learning: bool = False) -> None:
    """Raise InputError if the labels are too few, or too alike, to fit anything on. A head needs fewer."""
    least, least_others = (FOLDS, 2) if learning else (_LEAST_LABELS, _LEAST_OF_A_CLASS)
    if len(labels) < least:
        raise InputError(
            f"too few labels for {what}: there are {len(labels)}, and a calibration needs at least "
            f"{least}; label more, ideally 300"
        )
    commonest = max(dict.fromkeys(labels), key=labels.count)
    others = len(labels) - labels.count(commonest)
    if others < least_others:
        found = f"too few labels for {what} differ: all but {others}" if others else f"{what} has only one class: all"
        raise InputError(
            f"{found} of the {len(labels)} labels are {commonest}; add at least "
            f"{least_others - others} with another outcome"
        )


def check_answerable(answerable: Sequence[bool]) -> None:
    """Like `check_labels`, for whether each question is answered by its text."""
    check_labels(["answerable" if label else "unanswerable" for label in answerable], "`answered`")


def fit_rankings(cases: Sequence[RankingCase], target_precision: float) -> dict[str, Any]:
    """Return a calibration of `answered`, and of block scores where blocks are labelled."""
    check_answerable([case.answerable for case in cases])
    origin, relative = one_origin(case.origin for case in cases), cases[0].relative
    unit, groups = _groups([case.document for case in cases], [case.question for case in cases], "question")
    pairs = [(case.score, case.answerable) for case in cases]
    block_pairs = [pair for case in cases for pair in case.blocks or ()]
    block_groups = [group for case, group in zip(cases, groups, strict=True) for _ in case.blocks or ()]
    readings: tuple[str, ...] = ("logit", "linear")
    if relative:
        # Some rerankers' scores lie from 0 to 1. BM25's have no upper bound, whatever these happen to be.
        bounded = origin.provider not in ("bm25", "hybrid") and all(0 <= score <= 1 for score, _ in pairs + block_pairs)
        readings = readings if bounded else ("asinh", "linear")
    answered, blocks = _fit_scores(pairs, groups, readings, relative, target_precision), None
    try:
        check_labels([right for _, right in block_pairs], "block scores")
        if len(set(block_groups)) > 1:
            blocks = _fit_scores(block_pairs, block_groups, readings, relative, target_precision)
    except InputError:
        _log.warning("too few blocks are marked right or wrong, so only `answered` is fitted and checked")
    head = _opening("ranking", origin, [answered, *([blocks] if blocks else [])], target_precision)
    return head | {"heldOutBy": unit, "answered": answered, "blocks": blocks}


def fit_decisions(
    cases: Sequence[DecisionCase], target_precision: float, embedder: "Embedder | None" = None
) -> dict[str, Any]:
    """Return a temperature for each question with enough labels. Cases that no option fits play no part.

    With an `embedder`, a question also gets a head on its vectors, if that does better on held-out cases.
    """
    by_question: dict[str, list[DecisionCase]] = {}
    for case in cases:
        if case.outcome is not None:
            form = question_form(case.question, any_instructions=case.any_instructions)
            by_question.setdefault(digest(form), []).append(case)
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
    origin = one_origin(case.origin for group in usable for case in group)
    questions = [_fit_question(group, target_precision, embedder) for group in usable]
    fitted = _opening("decision", origin, questions, target_precision)
    if embedder and any("head" in part for part in questions):
        from ranker.calibration.head import vector_maker

        fitted |= {"version": VERSION, "vectors": vector_maker(embedder)}
    return fitted | {"questions": questions}


def fit_verdicts(cases: Sequence[VerdictCase], target_precision: float) -> dict[str, Any]:
    """Return a scaling of the three probabilities of a verdict."""
    check_labels([case.outcome for case in cases], "verdicts")
    raw = np.array([[case.chances[outcome] for outcome in OUTCOMES] for case in cases])
    labels = np.array([OUTCOMES.index(case.outcome) for case in cases], dtype=np.intp)
    unit, groups = _groups([case.document for case in cases], [case.claim for case in cases], "question")
    folds = assign_folds(groups)
    predicted = held_out(folds, lambda seen, unseen: fit_scaling(raw[seen], labels[seen])(raw[unseen]))
    claims = _claims(predicted, labels, False)
    part = {
        "scaling": dataclasses.asdict(fit_scaling(raw, labels)),
        "labels": len(cases),
        "groups": len(set(groups)),
        "before": _figures(*_claims(raw, labels, False), False),
        "after": _figures(*claims, False),
        "check": check(raw, predicted, labels, folds, claims),
        "threshold": suggest_threshold(*claims, target_precision),
    }
    origin = one_origin(case.origin for case in cases)
    return _opening("verdict", origin, [part], target_precision) | {"heldOutBy": unit, "verdicts": part}


def _opening(kind: str, origin: Origin, parts: Sequence[dict[str, Any]], target_precision: float) -> dict[str, Any]:
    verdict = {"passed": all(part["check"]["passed"] for part in parts), "targetPrecision": target_precision}
    return {"format": FORMAT, "version": VERSION_WITHOUT_HEADS, "kind": kind, **origin.to_dict(), **verdict}


def _groups(documents: Sequence[str | None], inputs: Sequence[str], unit: str) -> tuple[str, list[str]]:
    """Return what is held out together, and each case's group: its document, or failing that its input."""
    if len(set(documents) - {None}) > 1:
        return "document", [document or input for document, input in zip(documents, inputs, strict=True)]
    if len(set(inputs)) < 2:
        raise InputError(f"every label is for one {unit}, so nothing can be held out; label others too")
    if unit == "question":
        _log.warning("the labels name fewer than two documents, so the check says nothing about other documents")
    return unit, list(inputs)


def _fit_scores(
    pairs: Sequence[tuple[float, bool]], groups: Sequence[str], readings: Sequence[str], relative: bool, target: float
) -> dict[str, Any]:
    scores, truth = np.array(pairs, dtype=float).T
    folds = assign_folds(groups)
    after = held_out(folds, lambda seen, unseen: fit_curve(scores[seen], truth[seen], readings)(scores[unseen]))
    raw, predicted, claims = np.column_stack([-scores, scores]), np.column_stack([1 - after, after]), (after, truth > 0)
    return {
        "curve": dataclasses.asdict(fit_curve(scores, truth, readings)),
        "labels": len(pairs),
        "positives": int(truth.sum()),
        "groups": len(set(groups)),
        "before": _figures(scores, truth > 0, relative),
        "after": _figures(*claims, False),
        "check": check(raw, predicted, truth.astype(np.intp), folds, claims),
        "threshold": suggest_threshold(*claims, target),
    }


def _fit_question(cases: Sequence[DecisionCase], target: float, embedder: "Embedder | None") -> dict[str, Any]:
    first, noul = cases[0], isinstance(cases[0].question, Noul)
    # Options may have been offered in different orders.
    names, given = list(outcome_scores(first.answer)), [outcome_scores(case.answer) for case in cases]
    raw = np.array([[scores[name] for name in names] for scores in given])
    by_name = (dict(zip(s, log_scores(case.answer), strict=True)) for s, case in zip(given, cases, strict=True))
    logs = np.array([[scores[name] for name in names] for scores in by_name])
    labels = np.array([names.index(str(case.outcome)) for case in cases], dtype=np.intp)
    unit, groups = _groups([case.document for case in cases], [case.state_key for case in cases], "state")
    fit, folds = fit_noul if noul else fit_temperature, assign_folds(groups)
    too_few = len(cases) < _LEAST_LABELS
    if too_few:
        # Only --learn comes this far. So few labels would make the provider's own numbers worse.
        scaling = Scaling(temperature=1.0)
        predicted = scaling(logs)
    else:
        scaling = fit(logs, labels)
        predicted = held_out(folds, lambda seen, unseen: fit(logs[seen], labels[seen])(logs[unseen]))
    learned: dict[str, Any] = {}
    if embedder:
        from ranker.calibration.learning import Learner, balanced_folds

        own_folds = folds if unit == "document" else balanced_folds(groups, labels)
        learner = Learner(embedder, first.question, names, [case.state for case in cases], logs, labels, own_folds)
        with_head = learner.held_out()
        learned = {"learning": _comparison(names, labels, raw, predicted, with_head)}
        if learned["learning"]["kept"]:
            # The check asks whether the scores carry information, and they are now the head's.
            folds, predicted, learned["head"] = own_folds, with_head, learner.head().to_dict()
    claims = _claims(predicted, labels, noul)
    verdict = check(predicted if "head" in learned else raw, predicted, labels, folds, claims)
    if too_few:
        verdict |= {"passed": False, "faults": [f"{len(cases)} labels are too few to tell; it takes {_LEAST_LABELS}"]}
    return {
        "question": question_form(first.question, any_instructions=first.any_instructions),
        "scaling": dataclasses.asdict(scaling),
        "labels": len(cases),
        "heldOutBy": unit,
        "groups": len(set(groups)),
        "before": _figures(*_claims(raw, labels, noul), is_relative(first.answer)),
        "after": _figures(*claims, False),
        "check": verdict,
        "threshold": suggest_threshold(*claims, target),
        **learned,
    }


def _comparison(names: Sequence[str], labels: Places, raw: Floats, scaled: Floats, learned: Floats) -> dict[str, Any]:
    """Return whether a head's held-out distributions beat a temperature's, and what the winner gets wrong."""
    errors = [((each - np.eye(len(names))[labels]) ** 2).sum(axis=1) for each in (scaled, learned)]
    before, without, with_head = (float((each.argmax(axis=1) == labels).mean()) for each in (raw, scaled, learned))
    gains = errors[0] - errors[1]
    # By a standard error, or a head that has learned nothing would be kept half of the time.
    kept = bool(gains.mean() > gains.std() / np.sqrt(len(gains)) and with_head >= without)
    chosen = (learned if kept else scaled).argmax(axis=1)
    wrong = Counter((names[label], names[got]) for label, got in zip(labels, chosen, strict=True) if label != got)
    commonest = sorted(wrong, key=lambda pair: (-wrong[pair], pair))[:_MOST_CONFUSIONS]
    return {
        "kept": kept,
        "accuracy": {"before": before, "after": with_head if kept else without, "head": with_head},
        "brier": {"temperature": float(errors[0].mean()), "head": float(errors[1].mean())},
        "confusions": [{"expected": label, "got": got, "count": wrong[label, got]} for label, got in commonest],
        "unlabelled": [name for number, name in enumerate(names) if number not in labels],
    }


def _claims(distributions: Floats, labels: Places, noul: bool) -> tuple[Floats, Mask]:
    """Return the number that a caller acts on, and whether it came true: yes for a noul, else the best outcome."""
    if noul:
        return distributions[:, 1], labels == 1
    return distributions.max(axis=1), distributions.argmax(axis=1) == labels


def _figures(scores: Floats, came_true: Mask, relative: bool) -> dict[str, Any]:
    return {
        "auroc": auroc(scores, came_true),
        "brier": None if relative else brier(scores, came_true),
        "ece": None if relative else ece(scores, came_true),
        "reliability": None if relative else list(map(dataclasses.asdict, reliability_table(scores, came_true))),
    }
