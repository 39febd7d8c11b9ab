"""Sum up a decider's answers to examples."""

from collections.abc import Sequence
from typing import Any

from ranker.base.judgment import SCALES, Usage
from ranker.calibration.cases import DecisionCase, Origin, one_origin
from ranker.calibration.reliability import auroc
from ranker.calibration.temperature import is_relative, outcome_scores
from ranker.decisions.answers import ChoiceAnswer, NoulAnswer, ScoreAnswer
from ranker.decisions.decision import Decision
from ranker.decisions.questions import as_text
from ranker.evaluation.deciding import labelled_cases
from ranker.evaluation.examples import Example
from ranker.evaluation.intervals import figure, mean, resampling_groups, score_figures
from ranker.evaluation.measures import spearman
from ranker.evaluation.question_report import excerpt

_Decided = Sequence[tuple[Origin, Decision]]
_Labelled = Sequence[tuple[Example, DecisionCase]]


def decision_report(
    examples: Sequence[Example], decided: _Decided, *, again: _Decided = (), misses: int = 5
) -> dict[str, Any]:
    """Return the JSON of `ranker eval`. `again` holds the decisions with options reordered, if they were asked."""
    by_name: dict[tuple[str, str], list[tuple[Example, DecisionCase]]] = {}
    for example, (origin, decision) in zip(examples, decided, strict=True):
        for name, case in labelled_cases(example, origin, decision):
            by_name.setdefault((name, case.question.type), []).append((example, case))
    return {
        "kind": "decision",
        **one_origin(origin for origin, _ in decided).to_dict(),
        "scale": min((decision.scale for _, decision in decided), key=SCALES.index),
        "states": len(examples),
        "questions": [
            {"name": name, "type": type, **_question(labelled, misses)} for (name, type), labelled in by_name.items()
        ],
        "reorder": _reorder(decided, again) if again else None,
        "usage": sum((decision.usage for _, decision in (*decided, *again)), Usage()).to_dict(),
    }


def _question(labelled: _Labelled, misses: int) -> dict[str, Any]:
    every = [case for _, case in labelled]
    cases = [case for case in every if case.outcome is not None]
    groups, best = resampling_groups([case.document for case in cases]), list(map(_best, cases))
    right = [outcome == case.outcome for (outcome, _), case in zip(best, cases, strict=True)]
    figures: dict[str, Any] = {"labels": len(cases), "accuracy": mean(groups, right)}
    if nouls := [case.answer.noul for case in cases if isinstance(case.answer, NoulAnswer)]:
        scores = score_figures(groups, nouls, [case.outcome == "true" for case in cases], relative=False)
    else:
        scores = score_figures(groups, [score for _, score in best], right, relative=is_relative(every[0].answer))
    if positions := [case.answer.score for case in cases if isinstance(case.answer, ScoreAnswer)]:
        levels = [int(str(case.outcome)) for case in cases]
        figures["spearman"] = figure(spearman, groups, positions, levels)
        figures["meanAbsoluteError"] = mean(groups, [abs(a - b) for a, b in zip(positions, levels, strict=True)])
    if len(every) > len(cases):
        fits = [case.answer.fit for case in every if isinstance(case.answer, ChoiceAnswer)]
        in_scope, all_groups = [case.outcome is not None for case in every], resampling_groups([None] * len(every))
        figures["outOfScope"] = len(every) - len(cases)
        figures["fitAuroc"] = None if None in fits else figure(auroc, all_groups, fits, in_scope)  # type: ignore[arg-type]
    return figures | {"scores": scores, "misses": _misses(labelled, misses)}


def _best(case: DecisionCase) -> tuple[str, float]:
    """Return the likeliest outcome and its score. A noul of one half counts as yes."""
    if isinstance(case.answer, NoulAnswer) and case.answer.noul >= 0.5:
        return "true", case.answer.noul
    return max(outcome_scores(case.answer).items(), key=lambda pair: pair[1])


def _misses(labelled: _Labelled, count: int) -> list[dict[str, Any]]:
    wrong = [(example, case) for example, case in labelled if case.outcome not in (None, _best(case)[0])]
    return [
        {
            "place": example.place,
            "state": excerpt(as_text(example.request.state)),
            "expected": case.outcome,
            "got": _best(case)[0],
            "score": _best(case)[1],
        }
        for example, case in sorted(wrong, key=lambda pair: -_best(pair[1])[1])[:count]
    ]


def _reorder(decided: _Decided, again: _Decided) -> dict[str, Any]:
    groups, flips, shifts = [], [], []
    for number, ((_, first), (_, second)) in enumerate(zip(decided, again, strict=True)):
        for name, before in first.answers.items():
            if isinstance(before, ChoiceAnswer):
                after = second.choice(name)
                groups.append(str(number))
                flips.append(before.choice != after.choice)
                shifts.append(max(abs(score - after.scores[option]) for option, score in before.scores.items()))
    return {"choices": len(flips), "flips": sum(flips), "flipRate": mean(groups, flips), "largestShift": max(shifts)}
